//! Translates edges: the copies for phis, jumps, and the latches of loops.

use super::{Body, Translated, copy};
use crate::interp::Trap;
use crate::interp::code::{Action, Request};
use crate::{BlockId, Construct, Jump};

impl Body<'_, '_> {
    /// The first block of the loop just before `block`, if invocations meet in that loop.
    pub(super) fn loop_to_latch(&self, block: BlockId) -> Option<BlockId> {
        let meeting = self.last_meeting?;
        let Construct::Loop(id) = self.function[block].previous()? else { return None };
        Some(self.function[id].body().first).filter(|it| self.blocks[it.index()].start <= meeting)
    }

    /// Ends a loop with the one way back to its start, so that all begin each round together.
    pub(super) fn add_latch(&mut self, header: BlockId) {
        self.blocks[header.index()].latch = Some(self.outer.position());
        self.ask(Request::Wait);
        let start = self.blocks[header.index()].start;
        self.emit(Action::Goto(start));
        self.outer.code.loops.push(start..self.outer.position());
    }

    pub(super) fn place_phis(&mut self, block: BlockId) -> Translated {
        let function = self.function;
        let all = self.outer.allocate_for(function.phis(block).map(|phi| function[phi].ty()))?;
        self.blocks[block.index()].phis = all;
        let mut next_phi = self.outer.sizes.splitter(all);
        for phi in function.phis(block) {
            self.values[phi.index()] = Some(next_phi(function[phi].ty()));
            for (predecessor, source) in function[phi].phi_sources() {
                self.blocks[predecessor.index()].feeds.push((phi, source));
            }
        }
        Ok(())
    }

    /// The copies of one edge. Phis change all at once, so a source that is itself a phi of the
    /// target is saved before any is written.
    pub(super) fn feed_phis(&mut self, from: BlockId, target: BlockId) -> Translated {
        let written = self.blocks[target.index()].phis.range();
        let mut copies = Vec::new();
        for index in 0..self.blocks[from.index()].feeds.len() {
            let (phi, source) = self.blocks[from.index()].feeds[index];
            if self.function[phi].block() != target || source == phi.into() {
                continue;
            }
            let mut source = self.span(source)?;
            if written.contains(&(source.start as usize)) {
                let saved = self.outer.allocate(source.count)?;
                self.emit(copy(saved.start, source));
                source = saved;
            }
            copies.push(copy(self.slot(phi.into())?, source));
        }
        self.outer.code.actions.extend(copies);
        Ok(())
    }

    /// Takes control from the end of `block`, which the code of `following` comes after.
    pub(super) fn leave(&mut self, block: BlockId, following: Option<BlockId>) -> Translated {
        let function = self.function;
        match (function.jump(block), function[block].next()) {
            (Some(Jump::Return), _) => self.emit(Action::Return),
            (Some(Jump::Discard), _) => self.emit(Action::Discard),
            (None, Some(Construct::If(id))) => {
                let condition = self.slot(function[id].condition())?;
                let branch = Action::Branch { condition, otherwise: 0 };
                self.emit_jump(branch, function[id].else_list().first);
            }
            (Some(Jump::Break | Jump::Continue) | None, _) => {
                let target = function[block].successors().next();
                let target = target.ok_or(Trap::Malformed("a block has no successor"))?;
                self.feed_phis(block, target)?;
                if target == function.exit() {
                    self.emit(Action::Poison(self.callable.result));
                    self.emit(Action::Return);
                } else if Some(target) != following {
                    self.emit_jump(Action::Goto(0), target);
                }
            }
        }
        Ok(())
    }
}

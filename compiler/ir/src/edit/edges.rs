//! The unchecked steps that change edges. Each keeps both ends of an edge, and the sources of the
//! phis at its target, in step.

use crate::{
    BlockId, Constants, Construct, Function, Jump, Opcode, Operand, Parent, Use, User, Value,
};

impl Function {
    /// Adds an edge. Each phi of `target` gets poison as its new source.
    fn link(&mut self, constants: &mut Constants, source: BlockId, target: BlockId) {
        let successors = &mut self.blocks[source].successors;
        successors[usize::from(successors[0].is_some())] = Some(target);
        self.blocks[target].predecessors.push(source);
        self.for_each_phi(target, |function, phi| {
            let poison = constants.poison(function[phi].ty);
            function.push_phi_source(phi, source, poison.into());
        });
    }

    /// Removes every edge out of `source`, with the phi sources that came by it.
    pub(super) fn unlink_successors(&mut self, source: BlockId) {
        for target in std::mem::take(&mut self.blocks[source].successors).into_iter().flatten() {
            let predecessors = &mut self.blocks[target].predecessors;
            predecessors.swap_remove(position_of(predecessors, source));
            self.for_each_phi(target, |function, phi| function.remove_phi_source(phi, source));
        }
    }

    /// Makes the edges out of `old` leave from `new`, which has none. Phis keep their values.
    pub(super) fn move_successors(&mut self, old: BlockId, new: BlockId) {
        let successors = std::mem::take(&mut self.blocks[old].successors);
        self.blocks[new].successors = successors;
        let rename = |blocks: &mut [BlockId]| blocks[position_of(blocks, old)] = new;
        for target in successors.into_iter().flatten() {
            rename(&mut self.blocks[target].predecessors);
            self.for_each_phi(target, |function, phi| {
                if let Opcode::Phi(blocks) = &mut function.values[phi].opcode {
                    rename(blocks);
                }
            });
        }
    }

    /// The successors that a block's position dictates when it has no jump.
    fn fall_through(&self, block: BlockId) -> [Option<BlockId>; 2] {
        let target = match (self[block].next, self[block].parent) {
            (Some(Construct::If(id)), _) => {
                return [self[id].then_list.first, self[id].else_list.first].map(Some);
            }
            (Some(Construct::Loop(id)), _) | (None, Parent::Loop(id)) => Some(self[id].body.first),
            (None, Parent::Then(id) | Parent::Else(id)) => Some(self[id].after),
            (None, Parent::Body) => Some(self.exit),
            (None, Parent::Region(_) | Parent::Exit) => None,
        };
        [target, None]
    }

    /// Gives a block the successors that its position dictates. An edge that stays the same, as
    /// when the continue at the end of a loop goes, keeps its phi sources.
    pub(super) fn restore_fall_through(&mut self, constants: &mut Constants, block: BlockId) {
        self.set_successors(constants, block, self.fall_through(block));
    }

    /// Makes `target` the only successor of a block.
    pub(super) fn retarget(&mut self, constants: &mut Constants, block: BlockId, target: BlockId) {
        self.set_successors(constants, block, [Some(target), None]);
    }

    fn set_successors(
        &mut self,
        constants: &mut Constants,
        block: BlockId,
        targets: [Option<BlockId>; 2],
    ) {
        if self[block].successors != targets {
            // The old edges go first, so that no successor is ever linked twice.
            self.unlink_successors(block);
            for target in targets.into_iter().flatten() {
                self.link(constants, block, target);
            }
        }
    }

    /// Where `jump` leads from `block`; `None` if it needs a loop and there is none.
    pub(super) fn jump_target(&self, block: BlockId, jump: Jump) -> Option<BlockId> {
        Some(match jump {
            Jump::Break => self[self.enclosing_loop(block)?].after,
            Jump::Continue => self[self.enclosing_loop(block)?].body.first,
            Jump::Return | Jump::Discard => self.exit,
        })
    }

    pub(super) fn push_phi_source(&mut self, phi: Value, block: BlockId, operand: Operand) {
        if let Opcode::Phi(blocks) = &mut self.values[phi].opcode {
            blocks.push(block);
            self.push_operand(User::Instruction(phi), operand);
        }
    }

    fn remove_phi_source(&mut self, phi: Value, block: BlockId) {
        let Opcode::Phi(blocks) = &mut self.values[phi].opcode else { return };
        let index = position_of(blocks, block);
        blocks.swap_remove(index);
        let was_last = index == blocks.len();
        let user = User::Instruction(phi);
        if let Some(moved) = self.pop_operand(user).filter(|_| !was_last) {
            self.write_operand(Use { user, index: index as u32 }, moved);
        }
    }

    fn for_each_phi(&mut self, block: BlockId, mut action: impl FnMut(&mut Self, Value)) {
        let mut next = self[block].first;
        while let Some(phi) = next.filter(|&value| self[value].is_phi()) {
            action(self, phi);
            next = self[phi].next();
        }
    }
}

/// Searches from both ends: among many jumps to one block, the edge that changes is most often the
/// newest jump or the old fall-through.
fn position_of(blocks: &[BlockId], wanted: BlockId) -> usize {
    let mut inwards = (0..blocks.len()).flat_map(|offset| [offset, blocks.len() - 1 - offset]);
    inwards.find(|&index| blocks[index] == wanted).expect("an edge is recorded at both ends")
}

//! Lays a checked graph out as ifs and loops, with each block once.
//!
//! A block with one way in goes where that branch is. Any other *follows* the code of its immediate
//! dominator, and a branch to it just runs off the end of the ifs that it is in. Where branches to
//! several blocks arrive together, each first notes its target in a variable, and a guard lets only
//! the right ones into the block. That covers cases, fall-through, `continue` and a break from a
//! switch alike. Only a loop's exits and its back edge become jumps.

use spirv::Op;

use super::dominators::Dominators;
use super::{Blocks, Structure};
use crate::Feature;
use crate::error::{Read, ensure};
use crate::limits::MAX_NESTING;
use crate::module::Merge;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    /// The instructions of a block, with a terminator that leaves the function. That of a switch
    /// notes its target.
    Block(u32),
    /// Opens an if on the condition of the block just before.
    If(u32),
    /// Opens an if on whether this block is the noted target.
    Guard(u32),
    Else,
    EndIf,
    /// Opens the loop of this header.
    Loop(u32),
    EndLoop,
    Break,
    Continue,
    /// A branch to a block that follows.
    Leave {
        target: u32,
        is_noted: bool,
    },
}

/// What remains to be planned, so that no nesting deepens the stack.
#[derive(Clone, Copy)]
enum Task {
    Emit(Step),
    Visit(u32),
    Branch {
        from: u32,
        to: u32,
    },
    Follow(u32, Start),
    /// The way from the end of a loop to its merge block.
    AfterLoop(u32),
}

/// The state just before a block.
#[derive(Clone, Copy)]
struct Start {
    step: usize,
    under_way: u32,
}

#[derive(Clone, Default)]
struct Placement {
    /// The forward edges from blocks that can run.
    entries: u32,
    follows: bool,
    ends_loop: bool,
    /// The blocks that follow this one, in order.
    followers: Blocks,
    /// The branches to it that are planned and have not arrived.
    awaited: u32,
}

struct Planner<'a> {
    structure: &'a Structure<'a>,
    real: &'a Dominators,
    placements: Vec<Placement>,
    steps: Vec<Step>,
    tasks: Vec<Task>,
    /// The sum of all `awaited`.
    under_way: u32,
    /// The indices of the `Leave` steps that no guard has looked at.
    unnoted: Vec<usize>,
    depth: u32,
}

pub(super) fn plan(structure: &Structure<'_>, real: &Dominators) -> Read<Vec<Step>> {
    let mut planner = Planner {
        structure,
        real,
        placements: placements(structure, real),
        steps: Vec::with_capacity(3 * structure.order.len()),
        tasks: vec![Task::Visit(0)],
        under_way: 0,
        unnoted: Vec::new(),
        depth: 0,
    };
    while let Some(task) = planner.tasks.pop() {
        match task {
            Task::Emit(step) => planner.emit(step),
            Task::Visit(block) => planner.visit(block),
            Task::Branch { from, to } => planner.branch(from, to),
            Task::Follow(block, start) => planner.follow(block, start),
            Task::AfterLoop(merge) => planner.leave(merge),
        }
        ensure(planner.depth <= MAX_NESTING, Feature::Nesting)?;
    }
    Ok(planner.steps)
}

fn placements(structure: &Structure<'_>, real: &Dominators) -> Vec<Placement> {
    let mut all = vec![Placement::default(); structure.blocks.len()];
    for &index in structure.order.iter().filter(|&&index| real.reaches(index)) {
        let own = &mut all[index as usize];
        own.follows |= own.entries > 1;
        if let Some(parent) = structure.dominators.parent(index)
            && own.follows
            && !own.ends_loop
        {
            all[parent as usize].followers.push(index);
        }
        let block = structure.block(index);
        for &target in block.targets.iter().filter(|&&to| !structure.is_back_edge(index, to)) {
            all[target as usize].entries += 1;
            all[target as usize].follows |= block.site.op == Op::Switch;
        }
        for declared in block.declared().into_iter().flatten().filter(|&it| it != index) {
            all[declared as usize].follows = true;
        }
        if let Merge::Loop { merge, .. } = block.merge {
            all[merge as usize].ends_loop = true;
        }
    }
    all
}

impl Planner<'_> {
    fn emit(&mut self, step: Step) {
        match step {
            Step::If(_) | Step::Guard(_) | Step::Loop(_) => self.depth += 1,
            Step::EndIf | Step::EndLoop => self.depth -= 1,
            _ => {}
        }
        self.steps.push(step);
    }

    /// Schedules these to come next, in this order.
    fn next(&mut self, tasks: &[Task]) {
        self.tasks.extend(tasks.iter().rev());
    }

    fn visit(&mut self, index: u32) {
        use Task::Emit;

        let block = self.structure.block(index);
        let start = Start { step: self.steps.len(), under_way: self.under_way };
        if let Merge::Loop { merge, .. } = block.merge {
            if self.real.reaches(merge) {
                self.next(&[Task::AfterLoop(merge), Task::Follow(merge, start)]);
            }
            self.next(&[Emit(Step::EndLoop)]);
            self.emit(Step::Loop(index));
        }
        let followers = self.placements[index as usize].followers.iter().rev();
        self.tasks.extend(followers.map(|&follower| Task::Follow(follower, start)));
        self.emit(Step::Block(index));
        let branch = |to| Task::Branch { from: index, to };
        let (otherwise, end) = (Emit(Step::Else), Emit(Step::EndIf));
        match (block.site.op, &block.targets[..]) {
            (Op::Switch, targets) => targets.iter().for_each(|&target| self.await_at(target)),
            (_, &[target]) => self.next(&[branch(target)]),
            (_, &[yes, no]) => {
                self.emit(Step::If(index));
                // After an arm that jumps, the other needs no nesting.
                if self.jump(index, yes).is_some() {
                    self.next(&[branch(yes), end, branch(no)]);
                } else if self.jump(index, no).is_some() {
                    self.next(&[otherwise, branch(no), end, branch(yes)]);
                } else {
                    self.next(&[branch(yes), otherwise, branch(no), end]);
                }
            }
            _ => {}
        }
    }

    fn jump(&self, from: u32, to: u32) -> Option<Step> {
        if self.structure.is_back_edge(from, to) {
            return Some(Step::Continue);
        }
        self.placements[to as usize].ends_loop.then_some(Step::Break)
    }

    fn branch(&mut self, from: u32, to: u32) {
        match self.jump(from, to) {
            Some(jump) => self.emit(jump),
            None if self.placements[to as usize].follows => self.leave(to),
            None => self.visit(to),
        }
    }

    fn await_at(&mut self, target: u32) {
        self.placements[target as usize].awaited += 1;
        self.under_way += 1;
    }

    fn leave(&mut self, target: u32) {
        self.await_at(target);
        self.unnoted.push(self.steps.len());
        self.emit(Step::Leave { target, is_noted: false });
    }

    /// `start` is that of the block that this one follows.
    fn follow(&mut self, block: u32, start: Start) {
        let is_alone = self.under_way - start.under_way == self.placements[block as usize].awaited;
        if !is_alone {
            while let Some(index) = self.unnoted.pop_if(|index| *index >= start.step) {
                if let Step::Leave { target, is_noted } = &mut self.steps[index] {
                    *is_noted = self.placements[*target as usize].awaited > 0;
                }
            }
            self.emit(Step::Guard(block));
            self.next(&[Task::Emit(Step::EndIf)]);
        }
        self.under_way -= std::mem::take(&mut self.placements[block as usize].awaited);
        self.visit(block);
    }
}

//! Follows both ways from a branch whose condition is unknown, and joins them where they meet.
//!
//! Every implementation takes one of the ways, so each variable then has one of the two values.
//! That holds only while neither way does anything that another invocation or the pipeline can see.

use std::cmp::Ordering;

use super::{Flow, Invocation, Machine};
use crate::code::{Access, Instruction, MAX_CELLS, Space};
use crate::hazard::Doubt;

/// The most instructions on all ways from one branch. A loop may never be sure to end.
const MAX_INSTRUCTIONS: usize = 1 << 14;
/// The most ways that wait at one time.
const MAX_WAYS: usize = 16;

impl Machine<'_> {
    /// Finishes a branch whose unknown condition is on top of the stack.
    #[cold]
    pub(super) fn follow_both_ways(&mut self, target: u32) -> Flow {
        let condition = self.pop();
        let certain_hazards = self.journal.hazard_count();
        let met = condition.mere_doubt().and_then(|doubt| self.run_until_met(target, doubt));
        self.journal.doubt_hazards(certain_hazards);
        let decision = self.journal.decide(condition);
        if met.is_some() { Ok(()) } else { decision.map(drop) }
    }

    /// The way that is furthest behind goes on, so none passes the place where they can meet.
    fn run_until_met(&mut self, target: u32, doubt: Doubt) -> Option<()> {
        let mut waiting = Vec::new();
        self.fork(target, &mut waiting)?;
        for _ in 0..MAX_INSTRUCTIONS {
            for position in (0..waiting.len()).rev() {
                match waiting[position].progress(&self.current) {
                    Ordering::Less => std::mem::swap(&mut self.current, &mut waiting[position]),
                    Ordering::Equal => self.join(&waiting.swap_remove(position), doubt)?,
                    Ordering::Greater => {}
                }
            }
            if waiting.is_empty() {
                return Some(());
            }
            self.step(&mut waiting)?;
        }
        None
    }

    /// Lets a copy of the current invocation wait at `target`.
    fn fork(&mut self, target: u32, waiting: &mut Vec<Invocation>) -> Option<()> {
        let size = self.current.memory.len() + self.current.stack.len();
        let has_room = waiting.len() < MAX_WAYS && (waiting.len() + 1) * size <= MAX_CELLS as usize;
        // The check of operand order follows one way only, and an undefined condition has no ways.
        if !has_room || self.current.operands.is_open() || self.journal.has_hidden_hazard {
            return None;
        }
        self.journal.charge(size as u32);
        waiting.push(Invocation { next: target as usize, ..self.current.clone() });
        Some(())
    }

    fn join(&mut self, other: &Invocation, doubt: Doubt) -> Option<()> {
        let Invocation { stack, memory, iterations, .. } = &mut self.current;
        for (own, theirs) in [(stack, &other.stack), (memory, &other.memory)] {
            for (own, theirs) in own.iter_mut().zip(theirs) {
                *own = own.either(*theirs, doubt);
            }
        }
        // Which `continue`s were taken decides who runs a subgroup operation together.
        (*iterations == other.iterations).then_some(())
    }

    /// Runs one instruction that an implementation may not run at all.
    fn step(&mut self, waiting: &mut Vec<Invocation>) -> Option<()> {
        let is_open = self.current.stack.last().is_some_and(|it| it.mere_doubt().is_some());
        match self.program.code.instructions[self.current.next] {
            // Nor does it count as having run.
            Instruction::Statement(_) | Instruction::Trace { .. } => self.current.next += 1,
            Instruction::Branch { target, .. } if is_open => {
                self.current.next += 1;
                self.pop();
                self.fork(target, waiting)?;
            }
            ref instruction if self.may_try(instruction) => drop(self.run::<true>().ok()?),
            _ => return None,
        }
        Some(())
    }

    /// Whether an instruction changes nothing but the invocation itself.
    fn may_try(&mut self, instruction: &Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Load(access) => self.may_try_load(access),
            Store { access, .. } | CopyOut { access, .. } => {
                matches!(access.address.space, Space::Temporary | Space::Local | Space::Global)
            }
            Push(_) | Zeros(_) | Pop(_) | Duplicate(_) | Shuffle { .. } | PushFault { .. } => true,
            Compute(_) | Equal { .. } | Narrow { .. } | Limit { .. } | Texture(_) => true,
            Unset { .. } | Index { .. } | RuntimeLength { .. } => true,
            FirstOperand | SecondOperand | EndOperands => true,
            Jump(_) | Branch { .. } | Case(_) | Call(_) | Return => true,
            EnterLoop | NextIteration | ExitLoop | EnterSwitch | Detour => true,
            _ => false,
        }
    }

    /// The checks of races and aliases remember a load, which must not become a certain hazard.
    fn may_try_load(&mut self, Access { address, .. }: &Access) -> bool {
        let (code, in_buffer) = (&self.program.code, address.space == Space::Buffer);
        self.races.may_miss_order |=
            address.space == Space::Shared || in_buffer && !address.is_uniform;
        !(in_buffer && (code.blocks_share_a_buffer || code.follows_references))
    }
}

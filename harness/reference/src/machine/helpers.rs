//! Helper invocations that nothing needs. A driver may run them all the same, and one that reads
//! from a bad address may end the program.

use std::mem::{replace, take};

use super::drawing::Shading;
use super::{Flow, Machine};
use crate::code::{Address, Instruction, Space};
use crate::hazard::{Hazard, HazardCause};
use crate::shader::Shader;
use crate::value::Value;

/// The steps for which one such helper is followed.
const FUEL: u64 = 1 << 16;

fn is_of_address(hazard: &Hazard) -> bool {
    use HazardCause::{IndexOutOfRange, InvalidReference, NullReference, OutsideBuffer};
    matches!(hazard.cause, IndexOutOfRange | OutsideBuffer | NullReference | InvalidReference)
}

impl Machine<'_> {
    /// Runs a helper by itself. Nothing sees its values, so only its bad addresses count.
    pub(super) fn run_lone_helper(&mut self, shader: &Shader, shading: &mut Shading) -> Flow {
        let scratch = self.journal.scratch(self.program, FUEL);
        let journal = replace(self.journal, scratch);
        let seen = (take(&mut self.instances), take(&mut self.aliases));
        self.start_shading(shader, 0, shading);
        self.is_lone_helper = true;
        let ending = self.execute().map(drop);
        self.is_lone_helper = false;
        (self.instances, self.aliases) = seen;
        let run = replace(self.journal, journal).finish(ending, &[]);
        self.journal.charge(run.statistics.steps as u32);
        let mut hazards = run.hazards.into_iter().filter(is_of_address);
        hazards.try_for_each(|hazard| self.journal.decide(Value::Undefined(hazard)).map(drop))
    }

    /// Whether the index that is being put in `temporary` only serves a write to a buffer, which
    /// a lone helper does not make.
    pub(super) fn is_write_of_lone_helper(&self, base: &Address, mut temporary: u32) -> bool {
        if !self.is_lone_helper || base.space != Space::Buffer {
            return false;
        }
        for instruction in &self.program.code.instructions[self.current.next..] {
            let uses = |address: &Address| address.indexed_by == Some(temporary);
            match instruction {
                Instruction::Index { base, temporary: next, .. } if uses(base) => temporary = *next,
                Instruction::Load(access) if uses(&access.address) => return false,
                Instruction::Store { access, .. } | Instruction::CopyOut { access, .. }
                    if uses(&access.address) =>
                {
                    return true;
                }
                Instruction::Atomic { address, .. } if uses(address) => return true,
                _ => {}
            }
        }
        false
    }
}

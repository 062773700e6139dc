//! What instructions carry beside their meaning: precision, lines, and `NonUniform`.

use rustc_hash::FxHashSet;
use shakedown_ir::{DeviceFunction, Flags, Opcode, Operand, Root, SourceLine, Type, Value};
use spirv::{Capability, Decoration, Op};

use super::Body;
use crate::module::{Id, NO_ID, Target};

#[derive(Default)]
pub(super) struct Marks {
    /// The instruction that is being emitted, and its flags.
    pub(super) value: Option<Value>,
    pub(super) flags: Flags,
    /// The last result of that instruction, unless it has been marked as relaxed.
    pub(super) result: Id,
    /// The line that is in force. It ends with its block.
    pub(super) line: Option<SourceLine>,
    /// What depends on a `nonuniformEXT` in this function.
    non_uniform_values: FxHashSet<Value>,
    non_uniform_variables: FxHashSet<Root>,
    /// What has the decoration `NonUniform`.
    non_uniform_ids: FxHashSet<Id>,
}

impl Marks {
    pub(super) fn reset(&mut self) {
        self.line = None;
        self.non_uniform_values.clear();
        self.non_uniform_variables.clear();
    }

    pub(super) fn is_non_uniform(&self, operand: Operand) -> bool {
        !self.non_uniform_values.is_empty()
            && operand.value().is_some_and(|value| self.non_uniform_values.contains(&value))
    }
}

impl Body<'_, '_> {
    /// Starts on an instruction or a phi.
    #[inline]
    pub(super) fn begin_marks(&mut self, value: Value) {
        let instruction = &self.function[value];
        (self.marks.value, self.marks.result) = (Some(value), NO_ID);
        self.marks.flags = instruction.flags();
        if *instruction.opcode() == Opcode::Device(DeviceFunction::NonUniform) {
            self.marks.non_uniform_values.insert(value);
        } else if !self.marks.non_uniform_values.is_empty() {
            self.spread_non_uniform(value);
        }
    }

    fn spread_non_uniform(&mut self, value: Value) {
        let (instruction, marks) = (&self.function[value], &mut self.marks);
        let depends = instruction.operands().iter().any(|&operand| marks.is_non_uniform(operand));
        let inherits = match *instruction.opcode() {
            Opcode::Store(root) if depends => {
                marks.non_uniform_variables.insert(root);
                false
            }
            Opcode::Load(root) => depends || marks.non_uniform_variables.contains(&root),
            // A subgroup operation is how a shader makes such a value uniform again.
            Opcode::Device(_) | Opcode::Call(_) => false,
            _ => depends,
        };
        if inherits {
            marks.non_uniform_values.insert(value);
        }
    }

    pub(super) fn decorate_non_uniform(&mut self, id: Id) {
        if self.marks.non_uniform_ids.insert(id) {
            self.context.module.require(Capability::ShaderNonUniform);
            self.context.module.decorate(Target::Whole(id), Decoration::NonUniform, &[]);
        }
    }

    /// Decorates `id` if it is made from a descriptor that is not uniform.
    pub(super) fn inherit_non_uniform(&mut self, id: Id, sources: &[Id]) -> Id {
        let known = &self.marks.non_uniform_ids;
        if !known.is_empty() && sources.iter().any(|source| known.contains(source)) {
            self.decorate_non_uniform(id);
        }
        id
    }

    /// Decorates `id` if a relaxed instruction has just made it. Any other id may have exact users.
    #[inline]
    pub(super) fn relax_result(&mut self, id: Id, ty: Type) {
        if self.marks.flags.contains(Flags::RELAXED) && id == self.marks.result && id != NO_ID {
            self.marks.result = NO_ID;
            self.context.relax(Target::Whole(id), ty);
        }
    }

    #[inline]
    pub(super) fn set_line(&mut self, line: Option<SourceLine>) {
        if let Some(place) = line.filter(|_| line != self.marks.line)
            && let Some(file) = self.context.file(place.file())
        {
            self.code.push(Op::Line, &[file, place.line(), 0]);
            self.marks.line = line;
        }
    }
}

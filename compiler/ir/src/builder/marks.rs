//! Gives flags, lines and hints to what is being built.

use super::Builder;
use crate::instruction::Marks;
use crate::{BranchHint, Construct, Flags, LocalId, LoopHints, Operand, SourceLine};

impl Builder<'_> {
    /// Sets the flags of the instructions that follow, and returns those that held so far.
    #[inline]
    pub fn set_flags(&mut self, flags: Flags) -> Flags {
        let marks = Marks::new(flags, self.marks.line());
        std::mem::replace(&mut self.marks, marks).flags()
    }

    /// Sets the line of the instructions that follow, and returns the one that held so far.
    #[inline]
    pub fn set_line(&mut self, line: Option<SourceLine>) -> Option<SourceLine> {
        let marks = Marks::new(self.marks.flags(), line);
        std::mem::replace(&mut self.marks, marks).line()
    }

    /// Adds flags to the instruction that gave `operand`, unless that is a constant.
    pub fn add_flags(&mut self, operand: Operand, flags: Flags) {
        if let Operand::Value(value) = operand {
            self.editor.set_flags(value, self.function()[value].flags() | flags);
        }
    }

    /// Says whether a local may be held with `mediump`'s precision.
    pub fn set_relaxed(&mut self, local: LocalId, relaxed: bool) {
        self.editor.set_relaxed(local, relaxed);
    }

    /// Sets the hint of the innermost construct. Panics unless that is an if.
    pub fn hint_if(&mut self, hint: Option<BranchHint>) {
        let Some(&Construct::If(id)) = self.open.last() else { panic!("no if is open") };
        self.editor.set_branch_hint(id, hint);
    }

    /// Sets the hints of the innermost construct. Panics unless that is a loop.
    pub fn hint_loop(&mut self, hints: LoopHints) {
        let Some(&Construct::Loop(id)) = self.open.last() else { panic!("no loop is open") };
        self.editor.set_loop_hints(id, hints);
    }
}

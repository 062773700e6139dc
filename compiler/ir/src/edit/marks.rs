//! The edits of flags, lines and hints, which change no meaning.

use crate::instruction::Marks;
use crate::{BranchHint, Editor, Flags, IfId, LocalId, LoopHints, LoopId, SourceLine, Value};

/// Like indexing, these panic on a handle that is not the function's.
impl Editor<'_> {
    /// Replaces the flags of an instruction.
    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        let marks = &mut self.parts().0.values[value].marks;
        *marks = Marks::new(flags, marks.line());
    }

    /// Replaces the line of an instruction.
    pub fn set_line(&mut self, value: Value, line: Option<SourceLine>) {
        let marks = &mut self.parts().0.values[value].marks;
        *marks = Marks::new(marks.flags(), line);
    }

    /// Gives `value` the flags and the line of `original`, whose work it takes over.
    pub fn inherit(&mut self, value: Value, original: Value) {
        let values = &mut self.parts().0.values;
        values[value].marks = values[original].marks;
    }

    /// Says whether a local may be held with `mediump`'s precision.
    pub fn set_relaxed(&mut self, local: LocalId, relaxed: bool) {
        self.parts().0.locals[local].relaxed = relaxed;
    }

    /// Replaces the hint of an if.
    pub fn set_branch_hint(&mut self, id: IfId, hint: Option<BranchHint>) {
        self.parts().0.ifs[id].hint = hint;
    }

    /// Replaces the hints of a loop.
    pub fn set_loop_hints(&mut self, id: LoopId, hints: LoopHints) {
        self.parts().0.loops[id].hints = hints;
    }
}

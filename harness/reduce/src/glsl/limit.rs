//! The limits past which steps leave a part of a case as it is.

use std::fmt;

use shakedown_glsl_edit::{MAX_DEPTH, import};
use shakedown_reference::Program;
use shakedown_test_files::Command;
use shakedown_test_making::refit::BufferLayout;

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::front_end::FrontEnd;
use crate::glsl::{Analysis, Case};

/// Why [`shrink`](crate::glsl::shrink) cannot try all its steps on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// A shader is nested too deep, or has too long a sum or chain of `else if`.
    Depth,
    /// A buffer is too large for writes and probes to move with its members.
    BufferSize,
}

impl Limit {
    /// Those that `case` is past.
    pub fn all_met_by(case: Case) -> Vec<Self> {
        let case = AnalyzedCase::of(case, Analysis::Full);
        let is_too_deep = case.objects().iter().any(|object| {
            case.front_end
                .parse(object.origin, object.stage, &object.text)
                .is_some_and(|(sources, parsed)| import(&sources, &parsed).is_none())
        });
        let is_fixed = case.script.iter().any(|it| matches!(it, Command::CreateBuffer { .. }))
            && case.layout().is_none()
            && case.program(Program::of_interface).is_some();
        let met = [is_too_deep.then_some(Self::Depth), is_fixed.then_some(Self::BufferSize)];
        met.into_iter().flatten().collect()
    }
}

/// Whether all sources parse, and are within the depth that edits allow.
pub(crate) fn is_editable(case: &Case) -> bool {
    let front_end = FrontEnd::new(case, Analysis::SyntaxOnly);
    case.sources
        .iter()
        .all(|source| front_end.import(source.origin, source.stage, &source.text).is_some())
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Depth => write!(
                f,
                "a shader is nested over {MAX_DEPTH} deep, counting each term of a sum, so it was \
                 only cut as text"
            ),
            Self::BufferSize => write!(
                f,
                "a buffer has over {} KiB, so writes and probes did not move with its members",
                BufferLayout::MAX_BYTES >> 10
            ),
        }
    }
}

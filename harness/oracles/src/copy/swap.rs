//! Chooses, from a case's own text, how closely its copies are checked.

use shakedown_ir::{Shader, clone_shader};

use super::{Broken, Rule, SHADER_STEP, check_ownership, fingerprint};
use crate::pipeline::read_back;
use crate::{Failure, Observer, Step};

/// A shader with this comment always gets every oracle for copies.
pub const MARKER: &str = "// shakedown: check copies";

/// Whether the target `self` checks any copies of a case with these shaders. Without the marker,
/// that changes with their text.
pub fn checks_copies<'a>(sources: impl Iterator<Item = &'a str> + Clone) -> bool {
    Scrutiny::of(sources) != Scrutiny::None
}

/// What a case goes through besides the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scrutiny {
    None,
    /// After each pass that changes it, the shader is swapped for its clone.
    SwapForClone,
    /// Likewise, for what its printed text reads back as.
    SwapForText,
    /// Both swaps in turn, and every oracle for copies and builtins.
    Full,
}

impl Scrutiny {
    /// White space is ignored, since storing a case may change it.
    pub(crate) fn of<'a>(sources: impl Iterator<Item = &'a str> + Clone) -> Self {
        if sources.clone().any(|source| source.contains(MARKER)) {
            return Self::Full;
        }
        let text = sources.flat_map(str::bytes).filter(|byte| !byte.is_ascii_whitespace());
        match fingerprint(text) % 64 {
            0 => Self::Full,
            1..=4 => Self::SwapForClone,
            5..=8 => Self::SwapForText,
            _ => Self::None,
        }
    }

    /// Swaps a valid shader for one that must do as well, and names the step that did so.
    pub(crate) fn swap(
        self,
        shader: &mut Shader,
        earlier_swaps: usize,
        observer: &mut dyn Observer,
    ) -> Result<Option<&'static Step>, Failure> {
        match (self, earlier_swaps % 2) {
            (Self::None, _) => Ok(None),
            (Self::SwapForClone, _) | (Self::Full, 0) => {
                observer.step(SHADER_STEP);
                *shader = checked_clone(shader).map_err(|broken| broken.in_step(SHADER_STEP))?;
                Ok(Some(SHADER_STEP))
            }
            (Self::SwapForText | Self::Full, _) => {
                *shader = read_back(shader, observer)?;
                Ok(Some(&Step::IrText))
            }
        }
    }
}

fn checked_clone(shader: &Shader) -> Result<Shader, Broken> {
    let (copy, _) = clone_shader(shader)?;
    check_ownership(&copy)?;
    Rule::Equivalence.reads_as(&copy, &shader.to_string(), "the copy prints differently")?;
    Ok(copy)
}

//! Runs passes in turn until none of them changes anything.

use std::ops::ControlFlow;

use shakedown_ir::Shader;

use crate::Pass;

/// How often a pipeline may go through its passes, so that passes that undo each other end.
pub const MAX_ROUNDS: usize = 100;

/// Why a pipeline ended. If every pass is correct, the shader is valid in each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<Reason> {
    /// No pass changes the shader any more.
    FixedPoint,
    /// The observer stopped it.
    Stopped(Reason),
    /// The shader was still changing after [`MAX_ROUNDS`] rounds.
    RoundLimit,
}

/// Runs `passes` round after round, and shows `observer` the shader after each that changed it.
///
/// ```
/// use std::ops::ControlFlow;
/// use shakedown_opt::{Outcome, PASSES, run_to_fixed_point};
///
/// let text = "shader compute 450  fn @three(): int { %0: int = add 1, 2  return %0 }";
/// let mut shader = shakedown_ir::parse(text)?;
/// let outcome = run_to_fixed_point(&mut shader, PASSES, |pass, shader| {
///     match shakedown_ir::validate(shader) {
///         Ok(()) => ControlFlow::Continue(()),
///         Err(error) => ControlFlow::Break((pass.name, error)),
///     }
/// });
/// assert_eq!(outcome, Outcome::FixedPoint);
/// assert!(shader.to_string().contains("return 3"));
/// # Ok::<(), shakedown_ir::ParseError>(())
/// ```
pub fn run_to_fixed_point<Reason>(
    shader: &mut Shader,
    passes: &[Pass],
    mut observer: impl FnMut(&Pass, &Shader) -> ControlFlow<Reason>,
) -> Outcome<Reason> {
    let mut idle_steps = 0;
    for pass in passes.iter().cycle().take(passes.len() * MAX_ROUNDS) {
        if idle_steps == passes.len() {
            break;
        }
        idle_steps += 1;
        if (pass.run)(shader) {
            idle_steps = 0;
            if let ControlFlow::Break(reason) = observer(pass, shader) {
                return Outcome::Stopped(reason);
            }
        }
    }
    if idle_steps == passes.len() { Outcome::FixedPoint } else { Outcome::RoundLimit }
}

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

/// Runs `passes` round after round, and after each shows `observer` the pass, whether it says
/// that it changed anything, and the shader.
///
/// ```
/// use std::ops::ControlFlow;
/// use shakedown_opt::{Outcome, PASSES, run_to_fixed_point};
///
/// let text = "shader compute 450  fn @three(): int { %0: int = add 1, 2  return %0 }";
/// let mut shader = shakedown_ir::parse(text)?;
/// let outcome = run_to_fixed_point(&mut shader, PASSES, |pass, _changed, shader| {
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
    mut observer: impl FnMut(&Pass, bool, &Shader) -> ControlFlow<Reason>,
) -> Outcome<Reason> {
    let mut idle_steps = 0;
    for pass in passes.iter().cycle().take(passes.len() * MAX_ROUNDS) {
        if idle_steps == passes.len() {
            break;
        }
        let changed = (pass.run)(shader);
        idle_steps = if changed { 0 } else { idle_steps + 1 };
        if let ControlFlow::Break(reason) = observer(pass, changed, shader) {
            return Outcome::Stopped(reason);
        }
    }
    if idle_steps == passes.len() { Outcome::FixedPoint } else { Outcome::RoundLimit }
}

//! Runs passes in turn until none of them changes anything.

use shakedown_ir::Shader;

use crate::{PASSES, Pass};

/// Runs the standard passes to a fixed point.
pub fn optimize(shader: &mut Shader) {
    let (mut schedule, mut changed) = (Schedule::new(PASSES), true);
    while let Some(pass) = schedule.next_pass(changed) {
        changed = pass.apply(shader);
    }
}

/// Says which pass runs next. The caller runs it, and so can look at the shader before and after
/// each step, or stop.
///
/// ```
/// use shakedown_opt::{PASSES, Schedule};
///
/// let text = "shader compute 450  fn @three(): int { %0: int = add 1, 2  return %0 }";
/// let mut shader = shakedown_ir::parse(text)?;
/// let (mut schedule, mut changed) = (Schedule::new(PASSES), true);
/// while let Some(pass) = schedule.next_pass(changed) {
///     changed = pass.apply(&mut shader);
///     shakedown_ir::validate(&shader)?;
/// }
/// assert!(schedule.converged() && shader.to_string().contains("return 3"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schedule<'a> {
    passes: &'a [Pass],
    steps: usize,
    /// How many of the latest steps changed nothing.
    idle_steps: usize,
    repeats: bool,
}

impl<'a> Schedule<'a> {
    /// How often it goes through its passes at most, so that passes that undo each other end.
    pub const MAX_ROUNDS: usize = 100;

    /// Goes through `passes` round after round.
    pub fn new(passes: &'a [Pass]) -> Self {
        Self { passes, steps: 0, idle_steps: 0, repeats: true }
    }

    /// Goes through `passes` once.
    pub fn once(passes: &'a [Pass]) -> Self {
        Self { repeats: false, ..Self::new(passes) }
    }

    /// The next pass, given whether the last one changed the shader; the first call ignores that.
    /// `None` at the fixed point, or after [`Schedule::MAX_ROUNDS`].
    pub fn next_pass(&mut self, last_changed: bool) -> Option<&'a Pass> {
        if self.steps > 0 && !self.converged() {
            self.idle_steps = if last_changed { 0 } else { self.idle_steps + 1 };
        }
        if self.converged() || self.steps == self.passes.len() * Self::MAX_ROUNDS {
            return None;
        }
        self.steps += 1;
        Some(&self.passes[(self.steps - 1) % self.passes.len()])
    }

    /// Whether every pass has seen the present shader and left it alone, or its one round is over.
    pub fn converged(&self) -> bool {
        self.passes.len() == if self.repeats { self.idle_steps } else { self.steps }
    }
}

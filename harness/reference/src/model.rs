//! Where the APIs differ in what they promise of floats. `docs/reference/precision.md` gives the sources.
//!
//! OpenGL and OpenGL ES share one table of precisions. The precision qualifiers of OpenGL ES and
//! Vulkan are not here, since they come with each operation. Only Vulkan has `float16_t`, so its
//! table holds for that type on every target.

use shakedown_syntax::{Environment, Stage};

use crate::float::{Float, Format, power_of_two};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::program::Program;
use crate::run::{Mode, Options};
use crate::value::Value;

/// What one run may take for granted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Model {
    api: Environment,
    has_generous_bounds: bool,
    pub(crate) is_es: bool,
    /// Whether the program takes derivatives, and may take none of a higher order.
    pub(crate) follows_derivatives: bool,
}

impl Model {
    pub(crate) fn new(options: Options, program: &Program) -> Self {
        let fragment = program.shader(Stage::Fragment);
        Self {
            api: options.api,
            has_generous_bounds: options.mode != Mode::Strict,
            is_es: program.is_es(),
            follows_derivatives: program.is_es() && fragment.is_some_and(|it| it.needs_quads),
        }
    }

    /// Whether the trigonometric and inverse hyperbolic functions have a stated precision in `format`.
    pub(crate) fn states_trigonometry(self, format: Format) -> bool {
        match format {
            Format::Medium => false,
            Format::Half => true,
            Format::Single | Format::Double => self.api == Environment::Vulkan,
        }
    }

    /// Whether a result may be as far off to either side as its formula can be to one.
    pub(crate) fn mirrors_errors(self, format: Format) -> bool {
        self.api == Environment::Vulkan || format == Format::Half
    }

    /// Vulkan keeps them only under an execution mode that GLSL does not ask for.
    pub(crate) fn has_infinities(self) -> bool {
        self.api != Environment::Vulkan
    }

    /// `value`, if the API has such a value.
    pub(crate) fn admit(self, value: Value) -> Result<Value, Fault> {
        Fault::when(HazardCause::Infinity, !self.has_infinities() && value.is_infinite())?;
        Ok(value)
    }

    /// The result of a function with no stated precision. `usual` is what its usual formula gives,
    /// and no true result has a magnitude above `limit`.
    pub(crate) fn unstated(self, usual: Float, limit: f64) -> Result<Float, Fault> {
        let share = power_of_two(match usual.format() {
            Format::Medium | Format::Half => -5,
            Format::Single | Format::Double => -7,
        });
        let (low, high) = match self.has_generous_bounds {
            true => usual.bounds(),
            false if limit.is_finite() => (-limit, limit),
            false => return Err(Fault::Open(Reason::GenerousBound)),
        };
        let error = share * usual.magnitude().min(limit).max(1.0);
        let widened = usual.approximately(low.max(-limit), high.min(limit), 0.0, error)?;
        Ok(widened.because(Reason::GenerousBound))
    }
}

//! Invents the stages and inputs that make plain shaders a test.
//!
//! [`survey`] searches for inputs on which the reference knows the results, and which together run
//! the most code. [`one_test`] stops at the first. `docs/internals/inventing.md` has the method.
//!
//! This crate is unstable: depend on `shakedown` instead. It must never know the IR, targets or
//! processes, so callers bring the [`Checker`].

mod flow;
mod goals;
mod inputs;
mod plain;
mod random;
mod resources;
mod search;
mod stages;
mod subject;
mod survey;
mod trial;

pub use plain::{Place, Plain};
pub use search::{Effort, one_test, survey};
pub use shakedown_reference::{HazardCause, Reason};
pub use shakedown_test_making::Checker;
pub use survey::{Conclusion, Met, Obstacle, Survey};

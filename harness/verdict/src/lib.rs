//! What becomes of a case: verdicts, steps, failures and signatures.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows neither the generators nor the
//! compiler. What code needs to know of a failure is a field or a variant here; its words are for
//! people.

mod cause;
mod facts;
mod failure;
mod kind;
mod log;
mod step;
mod stored;
mod verdict;

pub use cause::Cause;
pub use facts::{Check, Complaint, Facts, Level, PassList};
pub use failure::Failure;
pub use kind::Kind;
pub use log::Log;
pub use step::Step;
pub use verdict::Verdict;

//! Makes defined mutants of users' shaders and tests. `docs/internals/mutation.md` describes how.
//!
//! An [`Original`] is read and run once. Each [mutant](Original::mutant) of it has several
//! [`Mutation`]s, and probes from the reference. It need not compute what the original does.
//!
//! This crate is unstable: depend on `shakedown` instead. It must never know the IR, targets or
//! processes, so callers bring the checker.

mod donor;
mod draft;
mod frame;
mod front_end;
mod mutations;
mod original;
mod portable;
mod reasons;
mod repair;
mod results;
mod variant;
mod window;

pub use donor::Donor;
pub use mutations::Mutation;
pub use original::{Mutant, Original};
pub use reasons::{Dropped, Unusable};

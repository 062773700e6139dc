//! Makes a failing case smaller; `docs/reducing.md` describes it for users.
//!
//! The process that calls [`Reduction::run`] holds the best case, runs the slow tests and cuts
//! text. It never runs the compiler, which may crash or hang on the very case at hand. Whatever
//! needs a parser, a checker or the reference happens in a helper process that calls [`serve`].
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of the command line.

mod bucket;
mod cuts;
mod directives;
mod files;
mod haste;
mod helper;
mod input;
mod order;
mod output;
mod reduction;
mod search;
mod trial;

pub use bucket::BucketReducer;
pub use files::Size;
pub use helper::serve;
pub use input::Input;
pub use output::Output;
pub use reduction::{Reduction, Test};
pub use search::Progress;
pub use trial::verdict_on;

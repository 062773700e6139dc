//! Makes a failing case smaller; `docs/reference/reducing.md` describes it for users.
//!
//! The process that calls [`Reduction::run`] holds the best case, runs the slow tests and cuts
//! text. It never runs the compiler, which may crash or hang on the very case at hand. Whatever
//! needs a parser, a checker or the reference happens in the analyzer, a process that calls [`serve`].
//! A [`Shrinker`] takes the same steps on two threads of the caller's own process.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of campaigns, targets
//! or drivers: its [`Test`] is a shell command or a closure.

mod analyzer;
mod cuts;
mod dialect;
mod directives;
mod files;
pub mod glsl;
mod hang;
mod includes;
mod input;
mod order;
mod output;
mod partner;
mod places;
mod reduction;
mod search;
mod shrinker;
mod slow_test;
mod start;

pub use analyzer::serve;
pub use dialect::{Api, Dialect};
pub use files::Size;
pub use input::{Input, Locate};
pub use output::{Output, ReducedCase};
pub use reduction::{Reduction, Test};
pub use search::Progress;
pub use shrinker::Shrinker;
pub use slow_test::{Runner, TargetTest, is_shell_code, paths_in};

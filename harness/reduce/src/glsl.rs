//! The steps that make a GLSL case smaller, and the order in which they are tried.
//! `docs/internals/reducer.md` describes both.
//!
//! This module does no I/O, and does not know how a candidate is tested. The analyzer runs it.

mod analyzed;
mod batching;
mod candidate;
mod case;
mod constant;
mod edit;
mod failed_edits;
mod front_end;
mod limit;
mod search;
mod size;
mod steps;
mod tester;
mod trace;

pub use crate::dialect::Setup;
pub use case::{Analysis, Case, Framebuffer, Source};
pub use limit::Limit;
pub(crate) use limit::is_editable;
pub use search::shrink;
pub use steps::commands::is_check;
pub use tester::{Answer, Tester};

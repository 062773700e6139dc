//! The checks that proptest, cargo-fuzz and the command line all run, unchanged.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows no fuzz engine and starts no
//! process; a panic or a hang of the compiler is for its caller to notice.

mod back_end;
mod builtin;
mod compile;
mod copy_checks;
mod fuzz_target;
mod generated;
mod implementation;
mod invalid;
mod link;
mod oracle;
mod order;
mod pipeline;
mod profiles;
mod reference;
mod requirements;
mod run;
mod source;
mod specialization;
mod spirv_bytes;
mod stages;

pub use copy_checks::{MARKER as COPIES_MARKER, checks_copies};
pub use fuzz_target::FuzzTarget;
pub use generated::{Choices, GeneratedCase, Unfinished};
pub use implementation::Implementation;
pub use link::model::options as link_options;
pub use oracle::Oracle;
pub use requirements::{require, require_known_commands};
pub use run::verdict_for;
pub use shakedown_generate::{MeetsNeeds, Need, Profile};
pub use shakedown_ir_fuzz::oracles::Observer;
pub use shakedown_opt::{Fired, PASSES, Pass};
use shakedown_verdict::{Cause, Failure, Kind, Step, Verdict};
pub use specialization::require_valid_specializations;
pub use spirv_bytes::check_spirv_bytes;
pub use stages::{StagesRun, read_stage, run_stages};

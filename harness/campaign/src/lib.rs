//! Runs cases in restartable worker processes, and keeps what a campaign finds.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of the command line.

mod campaign;
mod firings;
mod outside;
mod pool;
mod process;
mod protocol;
mod store;
mod worker;

pub use campaign::{Bucket, Campaign, Seeds, Shard, Summary};
pub use firings::Firings;
pub use pool::Pool;
pub use process::{Outcome, WorkerProcess};
pub use protocol::{Case, CaseFile, EditTally, Job, send};
pub use shakedown_targets::Target;
pub use store::write_atomically;
pub use worker::serve;

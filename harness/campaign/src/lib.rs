//! Runs cases on targets in workers, and sorts, reduces and keeps what a campaign finds.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of the command line.

mod baseline;
mod campaign;
pub mod check;
mod corpus;
mod decisions;
mod features;
mod firings;
mod jobs;
mod key;
mod merge;
pub mod plain;
mod process;
mod protocol;
mod question;
mod reasons;
mod record;
mod reduction;
mod report;
mod seeds;
mod store;
mod summary;
mod tally;
mod triage;
mod walk;
mod worker;

pub use baseline::Baseline;
pub use campaign::{Campaign, Start};
pub use corpus::{Corpus, CorpusTally, CorpusUse, Origin, TargetUse, Troubled};
pub use features::Features;
pub use firings::Firings;
pub use jobs::{describe, require, run_jobs};
pub use key::Key;
pub use merge::{Merged, MergedBucket};
pub use process::{Outcome, WorkerProcess};
pub use protocol::{Case, CaseFile, EditTally, Job};
pub use reasons::{Reason, Reasons};
pub use record::{Recording, record};
pub use reduction::{target_test, verdict_on};
pub use report::{report_on_command, report_on_target};
pub use seeds::{Seeds, Shard};
pub use store::files::best_case;
pub use store::{Finding, Run, RunTarget};
pub use summary::{Bucket, FindingStatus, Reduced, Summary, Undecided};
pub use tally::Tally;
pub use triage::Triage;
pub use walk::Walk;
pub use worker::serve;

//! The verdict on a case in which a driver's API reported an error.

use shakedown_drivers::Fault;
use shakedown_oracles::{Failure, Kind, Verdict};

/// The cause of a crash that a driver has reported, and lived through.
pub const LOST: &str = "the device is lost";
/// How the cause begins when a driver refuses a module. Only an error's name follows.
pub const NO_PIPELINE: &str = "the driver makes no pipeline";

/// None is a wrong result, since no result was seen. After any crash, the worker is replaced.
pub(crate) fn verdict(fault: &Fault, step: &str) -> Verdict {
    let detail = fault.to_string();
    let (kind, cause) = match fault {
        Fault::Lost(_) => (Kind::Crash, LOST.into()),
        Fault::NoPipeline(error) => (Kind::Rejected, format!("{NO_PIPELINE}: {error}")),
        // Nothing has checked that the script sets all that the program needs.
        Fault::NoRun(_) => (Kind::Mismatch, detail.clone()),
        Fault::OutOfMemory(_) | Fault::Other(_) => {
            return Verdict::Inconclusive(format!("in {step}, {detail}"));
        }
    };
    Failure::new(kind, step, &detail).caused_by(&cause).into()
}

//! Where `test` and `fuzz` put their results.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use shakedown_campaign::{Bucket, Tally};
use shakedown_output::{Output, Outputs};
use shakedown_report::TestResult;

/// The name of the JUnit case that says why a run cannot be trusted.
pub(crate) const WHOLE_RUN: &str = "the run as a whole";

#[derive(Args)]
pub(crate) struct Junit {
    /// Also write the results to this file, as JUnit XML; - is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Junit {
    pub(crate) fn open(&self, outputs: &mut Outputs, is_json: bool) -> Result<Results> {
        if is_json {
            outputs.claim("--json", Path::new("-"))?;
        }
        let junit = self.junit.as_ref().map(|path| outputs.claim("--junit", path)).transpose()?;
        Ok(Results { junit })
    }
}

pub(crate) struct Results {
    junit: Option<Output>,
}

impl Results {
    /// Call it once every output is settled, and before anything else can fail.
    pub(crate) fn clear(&self) -> Result<()> {
        self.junit.iter().try_for_each(Output::clear)
    }

    /// Prints a line, to standard error if the XML has standard output.
    pub(crate) fn print(&self, text: &str) -> Result<()> {
        match self.junit.as_ref().is_some_and(Output::is_standard_output) {
            true => Ok(writeln!(io::stderr(), "{text}")?),
            false => Ok(writeln!(io::stdout(), "{text}")?),
        }
    }

    pub(crate) fn write(&self, suite: &str, results: &[TestResult], time: Duration) -> Result<()> {
        let write = |junit: &Output| junit.write(shakedown_report::junit(suite, results, time));
        self.junit.iter().try_for_each(write)
    }
}

/// Why a campaign's cases neither passed nor failed, for each target.
pub(crate) fn reasons_as_json(tally: &Tally) -> Value {
    tally.reasons.iter().map(|(target, reasons)| (target, json!(reasons.sorted()))).collect()
}

pub(crate) fn bucket_as_json(bucket: &Bucket) -> Value {
    json!({
        "folder": bucket.folder.to_string_lossy(),
        "kind": bucket.failure.kind.name(),
        "step": bucket.failure.step,
        "signature": bucket.key.signature,
        "count": bucket.count(),
        "status": bucket.status().name(),
        "features": bucket.key.features,
        "flaky": bucket.key.flaky,
        "unsorted": bucket.is_unsorted,
        "reduced": bucket.reduced,
        "origins": bucket.origins,
    })
}

//! `shakedown targets`.

use std::io::{self, Write};
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use shakedown_targets::Target;

use crate::options::Workers;
use crate::{Status, printable};

pub(crate) fn run() -> Result<Status> {
    let targets = Target::all()?;
    let pool = Workers::ONE.pool()?;
    let width = targets.iter().map(|target| target.name().len()).fold(10, usize::max);
    for target in &targets {
        let state = match (pool.describe(target), target.own()) {
            (Ok(found), Some(own)) => format!("{}  {}", found.version, own.description()),
            (Ok(found), None) => found.version,
            (Err(error), _) => format!("missing: {error:#}").replace('\n', " "),
        };
        ensure!(!pool.stop.load(Ordering::Relaxed), "interrupted");
        writeln!(io::stdout(), "{:<width$} {}", target.name(), printable(&state))?;
    }
    Ok(Status::AllWell)
}

//! Gives the reducer a target as its test.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use shakedown_reduce::{Runner, TargetTest, Test};
use shakedown_targets::Target;
use shakedown_verdict::Verdict;
use shakedown_workers::Pool;
use tempfile::NamedTempFile;

use crate::{Case, Job, WorkerProcess, require};

/// The test that a case still fails on `target`. Each runner keeps a worker of `pool` from one
/// candidate to the next. An error is a target that is missing.
pub fn target_test(pool: &Pool, target: &Target) -> Result<Test> {
    require(pool, target)?;
    let shared = (pool.clone(), target.clone());
    let new_runner = move |stop: Arc<AtomicBool>| -> Runner {
        let ((pool, target), mut worker) = (shared.clone(), None);
        let mut pool = Pool { stop, ..pool };
        Box::new(move |extension, bytes, time_limit| {
            pool.time_limit = time_limit;
            verdict_on(&target, extension, bytes, &pool, &mut worker)
        })
    };
    Ok(Test::Target(TargetTest {
        name: target.name().to_owned(),
        api: target.api(),
        is_third_party: target.is_third_party(),
        is_our_compiler: target.is_our_compiler(),
        time_limit: pool.time_limit,
        new_runner: Box::new(new_runner),
    }))
}

/// Runs the test that a file with this extension and these bytes holds; `None` if the pool was
/// stopped.
pub fn verdict_on(
    target: &Target,
    extension: &str,
    bytes: &[u8],
    pool: &Pool,
    worker: &mut Option<WorkerProcess>,
) -> Result<Option<Verdict>> {
    let file = scratch_file(extension, bytes)?;
    let job = Job { case: Case::File(file.path().into()), target: target.clone() };
    Ok(job.run_believing_time_out(pool, worker)?.map(|outcome| outcome.verdict))
}

/// A file for a worker to read, which goes when it is dropped.
pub(crate) fn scratch_file(extension: &str, bytes: &[u8]) -> Result<NamedTempFile> {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile();
    let mut file = file.context("cannot create a temporary file")?;
    file.write_all(bytes).context("cannot write a temporary file")?;
    Ok(file)
}

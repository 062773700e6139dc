//! Files failures that no campaign has found, as a run of their own in a campaign folder.

use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use anyhow::Result;
use shakedown_output::stable_hash;
use shakedown_targets::Target;
use shakedown_verdict::Failure;
use shakedown_workers::Pool;

use super::backlog::Backlog;
use super::{PerThread, Repeats, Triager};
use crate::campaign::PlannedTarget;
use crate::store::files::Damage;
use crate::store::{FailedCase, Finding, Run, RunTarget, Store};
use crate::{Bucket, CaseFile, Key, Origin, Seeds, Shard, Triage};

/// What such cases have for a profile.
pub(crate) const PROFILE: &str = "check";

/// Stores, reduces and sorts each of `failures`, which this version of this target has had
/// with the user's `file`.
pub(crate) fn file_failures(
    options: &Triage,
    pool: &Pool,
    folder: &Path,
    (target, version): (&Target, &str),
    file: &str,
    failures: &[(&CaseFile, &Failure, Repeats)],
) -> Result<Vec<Bucket>> {
    let (name, count, started) = (target.name(), failures.len() as u64, Instant::now());
    let listed =
        RunTarget { name: name.into(), version: version.into(), profiles: vec![PROFILE.into()] };
    let mut run =
        Run::new(vec![listed], Seeds { first: 0, count: Some(count), shard: Shard::WHOLE });
    (run.tally.programs, run.tally.conclusive, run.tally.failed) = (count, count, count);
    let mut store = Store::open(folder)?;
    let run_file = store.start(&run)?;
    let plan = [PlannedTarget {
        target: target.clone(),
        version: version.into(),
        profiles: Vec::new(),
        subgroup_size: None,
    }];
    let triager = Triager::open(options, pool, &plan, store, (run, false), Damage::new(), None)?;
    // What earlier campaigns have left waiting is theirs to reduce.
    triager.state().backlog = Backlog::new(options.reduce_share, pool.workers);
    let mut local = PerThread::new(mpsc::channel().0);
    for &(case, failure, repeats) in failures {
        let key = Key { flaky: repeats != Repeats::Always, ..Key::of(name, failure) };
        // A folder tells cases apart by their seeds.
        let seed = stable_hash(case.text.as_bytes()).into();
        let mut finding = Finding::new(&key, version, failure, PROFILE, seed);
        finding.origins.push(Origin { seed, file: file.into(), mutations: Vec::new() });
        triager.record(FailedCase { finding, case: Some(case), failure }, repeats, &mut local)?;
    }
    while triager.reduce_next(true, &mut local)? {}
    run_file.write(triager.checkpoint(started.elapsed()))?;
    Ok(triager.close()?.buckets)
}

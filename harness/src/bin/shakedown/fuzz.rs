//! `shakedown fuzz`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use shakedown_campaign::{Bucket, Campaign, Pool, Seeds, Shard, Summary};
use shakedown_reduce::{Test, reduce_bucket};
use shakedown_targets::Target;

use crate::options::{Profiles, Workers, duration, duration_or_zero, random_seed};
use crate::status_line::StatusLine;
use crate::{Status, firings, note, printable, reduce};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(crate) struct Arguments {
    /// What to test, from `shakedown targets`; repeat it for several
    #[arg(long = "target", value_name = "T", default_value = "self")]
    targets: Vec<Target>,
    /// Start no case after this long, such as 90s or 8h [default: 30s, or no limit with --count]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    time: Option<Duration>,
    /// Stop after this many seeds, counted over all shards
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// The first seed [default: random, or 0 with --shard]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    workers: Workers,
    /// Run only every Nth seed, starting with the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How long to reduce the first case of each bucket, on top of --time; 0 reduces none
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration_or_zero)]
    reduce_time: Duration,
    /// The campaign folder; findings already in it are kept
    #[arg(long, value_name = "DIR", default_value = "shakedown-out")]
    out: PathBuf,
    /// End with one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { targets, time, count, seed, profiles, workers, shard, reduce_time, out, json } =
        arguments;
    let first = seed.or(shard.map(|_| 0)).unwrap_or_else(random_seed);
    let campaign = Campaign {
        targets: without_repeats(targets),
        profiles: profiles.chosen(),
        seeds: Seeds { first, count, shard: shard.unwrap_or(Shard::WHOLE) },
        time: time.or(count.is_none().then_some(DEFAULT_TIME)),
        folder: out,
    };
    let pool = workers.pool()?;
    let names: Vec<_> = campaign.targets.iter().map(|target| target.name()).collect();
    note(&format!("fuzzing {} from seed {first} with --jobs {}", names.join(", "), pool.workers));

    let (mut line, mut announced) = (StatusLine::new()?, 0);
    let summary = campaign.run(&pool, |summary| {
        for bucket in &summary.buckets[announced..] {
            line.note(&format!("seed {}: {}", bucket.seed, bucket.failure.signature()));
            if !reduce_time.is_zero() {
                reduce_new_bucket(bucket, &pool, reduce_time, &mut line);
            }
        }
        announced = summary.buckets.len();
        line.show(|| tally(summary));
    })?;
    drop(line);
    let interrupted = pool.stop.load(Ordering::Relaxed);
    if interrupted {
        note("interrupted; what was found is kept");
    }
    let text = if json { as_json(&summary, first, interrupted) } else { as_text(&summary) };
    writeln!(io::stdout(), "{text}")?;
    Ok(Status::failed_if(!summary.buckets.is_empty()))
}

fn without_repeats(mut targets: Vec<Target>) -> Vec<Target> {
    targets.sort_by(|a, b| a.name().cmp(b.name()));
    targets.dedup();
    targets
}

/// A bucket that cannot be reduced is still a finding, so the campaign goes on.
fn reduce_new_bucket(bucket: &Bucket, pool: &Pool, time: Duration, line: &mut StatusLine) {
    let reduction = reduce::reduction(Test::Target(bucket.target.clone()), pool, Some(time));
    let outcome = reduce_bucket(&bucket.folder, &reduction, &mut |progress| {
        line.show(|| format!("  reducing: {}", reduce::tally(progress)));
    });
    match outcome {
        Ok(None) => {}
        Ok(Some(ending)) => {
            let verb = if ending.finished { "reduced" } else { "partly reduced" };
            line.note(&format!("  {verb} to {}", reduce::tally(&ending)));
        }
        Err(error) => line.note(&format!("  not reduced: {error:#}")),
    }
}

fn tally(summary: &Summary) -> String {
    let Summary { programs, conclusive, edits, buckets, elapsed, .. } = summary;
    let seconds = elapsed.as_secs_f64();
    let rate = *programs as f64 / seconds;
    let share = 100.0 * *conclusive as f64 / (*programs).max(1) as f64;
    let plural = if buckets.len() == 1 { "" } else { "s" };
    let edits = match edits.applied + edits.refused {
        0 => String::new(),
        all => format!("{all} edits ({:.1}% applied), ", 100.0 * edits.applied as f64 / all as f64),
    };
    format!(
        "{programs} programs in {seconds:.1} s ({rate:.0} a second), \
         {conclusive} conclusive ({share:.1}%), {edits}{} finding{plural}",
        buckets.len()
    )
}

fn as_text(summary: &Summary) -> String {
    let buckets = summary.buckets.iter().map(|bucket| {
        let (failure, folder) = (&bucket.failure, bucket.folder.display());
        format!(
            "{failure}\n  cases: {}, first at seed {}\n  {folder}\n\n",
            bucket.count, bucket.seed
        )
    });
    let fired = firings::as_text(&summary.firings).map(|line| line + "\n");
    printable(&buckets.chain(fired).chain([tally(summary)]).collect::<String>())
}

fn as_json(summary: &Summary, first_seed: u64, interrupted: bool) -> String {
    let buckets = summary.buckets.iter().map(|bucket| {
        json!({
            "folder": bucket.folder.to_string_lossy(),
            "kind": bucket.failure.kind.name(),
            "step": bucket.failure.step,
            "signature": bucket.failure.signature(),
            "count": bucket.count,
        })
    });
    json!({
        "programs": summary.programs,
        "conclusive": summary.conclusive,
        "edits": summary.edits.applied + summary.edits.refused,
        "edits_applied": summary.edits.applied,
        "findings": summary.buckets.len(),
        "seconds": summary.elapsed.as_secs_f64(),
        "seed": first_seed,
        "interrupted": interrupted,
        "passes": firings::as_json(&summary.firings),
        "buckets": buckets.collect::<Vec<_>>(),
    })
    .to_string()
}

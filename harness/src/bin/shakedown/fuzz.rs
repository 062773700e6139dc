//! `shakedown fuzz`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use shakedown_campaign::{Campaign, Seeds, Shard, Summary};
use shakedown_targets::Target;

use crate::options::{Profiles, Workers, duration, random_seed};
use crate::{Status, note, printable};

const DEFAULT_TIME: Duration = Duration::from_secs(30);
/// How often progress is written when standard error is a log rather than a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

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
    /// The campaign folder; findings already in it are kept
    #[arg(long, value_name = "DIR", default_value = "shakedown-out")]
    out: PathBuf,
    /// End with one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { targets, time, count, seed, profiles, workers, shard, out, json } = arguments;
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

    let mut progress = Progress::new()?;
    let summary = campaign.run(&pool, |summary| progress.update(summary));
    progress.bar.finish_and_clear();
    let summary = summary?;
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

struct Progress {
    bar: ProgressBar,
    announced_buckets: usize,
    next_log: Duration,
}

impl Progress {
    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}")?;
        let bar = ProgressBar::new_spinner().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(100));
        Ok(Self { bar, announced_buckets: 0, next_log: LOG_INTERVAL })
    }

    fn update(&mut self, summary: &Summary) {
        for bucket in &summary.buckets[self.announced_buckets..] {
            let signature = bucket.failure.signature();
            self.bar.suspend(|| note(&format!("seed {}: {signature}", bucket.seed)));
        }
        self.announced_buckets = summary.buckets.len();
        if !self.bar.is_hidden() {
            self.bar.set_message(tally(summary));
        } else if summary.elapsed >= self.next_log {
            self.next_log = summary.elapsed + LOG_INTERVAL;
            note(&tally(summary));
        }
    }
}

fn tally(summary: &Summary) -> String {
    let Summary { programs, conclusive, edits, buckets, elapsed } = summary;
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
    printable(&buckets.chain([tally(summary)]).collect::<String>())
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
        "buckets": buckets.collect::<Vec<_>>(),
    })
    .to_string()
}

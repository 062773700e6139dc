//! `shakedown fuzz`.

mod corpus;
mod summary;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use shakedown_campaign::{Baseline, Campaign, Corpus, Seeds, Shard, Start, Triage};
use shakedown_output::Outputs;
use shakedown_targets::Target;
use shakedown_workers::Pool;

use crate::options::{Device, Profiles, Workers, duration, duration_or_zero, random_seed};
use crate::results::Junit;
use crate::status_line::StatusLine;
use crate::{Status, note, note_damage, reduce};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(crate) struct Arguments {
    /// What to test, from `shakedown targets`; repeat it for several
    #[arg(long = "target", value_name = "T", default_value = "self")]
    targets: Vec<Target>,
    #[command(flatten)]
    device: Device,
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
    #[command(flatten)]
    triage: TriageArguments,
    /// The campaign folder; findings already in it are kept
    #[arg(long, value_name = "DIR", default_value = "shakedown-out")]
    out: PathBuf,
    /// Go on with the folder's last run of this command, if it has one
    #[arg(long)]
    resume: bool,
    /// End with one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    junit: Junit,
    #[command(flatten)]
    corpus: corpus::Arguments,
}

#[derive(Args)]
struct TriageArguments {
    /// How long to reduce one case; 0 reduces none
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = duration_or_zero)]
    reduce_time: Duration,
    /// How much of the time reductions may take; at 100, or with --baseline, every failure is reduced
    #[arg(long, value_name = "PERCENT", default_value = "50", value_parser = clap::value_parser!(u8).range(1..=100))]
    reduce_share: u8,
    /// A file of known buckets, which do not fail the campaign
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Add the new buckets to that file, making it if need be, and exit with 0
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl TriageArguments {
    fn read(&self, pool: &Pool) -> Result<Triage> {
        if let Some(path) = self.baseline.as_ref().filter(|_| self.update_baseline) {
            // A file that cannot be made must show before the campaign, not after it.
            Baseline::extend_file(path, &[])?;
        }
        Ok(Triage {
            baseline: self.baseline.as_deref().map(Baseline::read).transpose()?,
            analyzer: (!self.reduce_time.is_zero()).then(|| reduce::analyzer(pool)),
            reduce_time: self.reduce_time,
            reduce_share: self.reduce_share,
        })
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<Status> {
    let Arguments {
        targets,
        device,
        time,
        count,
        seed,
        profiles,
        workers,
        shard,
        triage,
        out,
        resume,
        json,
        junit,
        corpus,
    } = arguments;
    let first = seed.or(shard.map(|_| 0)).unwrap_or_else(random_seed);
    let corpus = corpus.list();
    let files = corpus.iter().flatten().flat_map(Corpus::files);
    let mut outputs =
        Outputs::sparing(files.chain(&triage.baseline)).and(targets.iter().flat_map(Target::words));
    let results = junit.open(&mut outputs, json)?;
    results.clear()?;
    let (corpus, pool) = (corpus?, workers.pool()?);
    let targets = without_repeats(targets).into_iter().map(|target| device.apply(target));
    let campaign = Campaign {
        targets: targets.collect::<Result<_>>()?,
        profiles: profiles.chosen(),
        corpus,
        seeds: Seeds { first, count, shard: shard.unwrap_or(Shard::WHOLE) },
        start: match (resume, seed) {
            (false, _) => Start::Afresh,
            (true, None) => Start::ResumeLatest,
            (true, Some(_)) => Start::ResumeSameSeed,
        },
        time: time.or(count.is_none().then_some(DEFAULT_TIME)),
        folder: out,
        triage: triage.read(&pool)?,
    };
    let mut line = StatusLine::new()?;
    let summary = campaign.run(&pool, |summary, news| {
        news.into_iter().for_each(|news| line.note(news));
        line.show(|| summary::tally(summary));
    })?;
    drop(line);
    note_damage(&summary.damage);
    let interrupted = pool.stop.load(Ordering::Relaxed);
    if interrupted {
        note("interrupted; what was found is kept");
    }
    if let Some(path) = triage.baseline.as_ref().filter(|_| triage.update_baseline) {
        let added = Baseline::extend_file(path, &summary.buckets)?;
        note(&format!("buckets added to {}: {added}", path.display()));
    }
    let cases = summary::as_results(&summary, &campaign.targets, triage.update_baseline);
    results.write("shakedown fuzz", &cases, summary.elapsed)?;
    let text = match json {
        true => summary::as_json(&summary, interrupted),
        false => summary::as_text(&summary),
    };
    results.print(&text)?;
    let undecided: Vec<_> =
        summary.undecided.iter().map(|it| summary::explain(it, &summary)).collect();
    ensure!(undecided.is_empty(), "{}", undecided.join("\n"));
    Ok(Status::failed_if(summary.has_new_findings() && !triage.update_baseline))
}

fn without_repeats(mut targets: Vec<Target>) -> Vec<Target> {
    targets.sort_by(|a, b| a.name().cmp(b.name()));
    targets.dedup();
    targets
}

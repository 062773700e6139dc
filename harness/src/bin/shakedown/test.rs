//! `shakedown test`.

mod files;
mod record;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;
use shakedown_campaign::{Case, Job, Reasons, require, run_jobs};
use shakedown_output::Outputs;
use shakedown_report::{Counts, Ending, TestResult};
use shakedown_targets::{Target, is_only_compiled};
use shakedown_verdict::Verdict;

use crate::options::{Device, Workers};
use crate::results::{Junit, Results, WHOLE_RUN};
use crate::{Status, note, printable};

#[derive(Args)]
pub(crate) struct Arguments {
    /// .shader_test, .amber and .cfg_test files, shaders with a [config] comment, or folders to search for them
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Read more paths from this file, one a line; - is standard input
    #[arg(long, value_name = "F")]
    files_from: Option<PathBuf>,
    /// What to run them on, from `shakedown targets`
    #[arg(long, value_name = "T", default_value = "self")]
    target: Target,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    workers: Workers,
    /// Print one JSON object for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    junit: Junit,
    /// Write the first broken control-flow graph to this file, for Graphviz
    #[arg(long, value_name = "F")]
    graph: Option<PathBuf>,
    /// Run nothing on the target: write each test to -o, with probes that the reference passes
    #[arg(long, requires = "output", conflicts_with_all = ["junit", "graph", "device"])]
    record: bool,
    /// With --record, a file for one test, or a folder; - is standard output
    #[arg(short, long, value_name = "OUT", requires = "record")]
    output: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { paths, files_from, target, device, workers, json, junit, graph, .. } =
        arguments;
    let files = files::find(paths, files_from.as_deref());
    if let Some(out) = arguments.output.as_ref().filter(|_| arguments.record) {
        return record::run(arguments, &files?, out);
    }
    let mut outputs = Outputs::sparing(files.as_ref().unwrap_or(paths).iter().chain(files_from))
        .and(target.words());
    let out = junit.open(&mut outputs, *json)?;
    let mut graph_file = graph.as_ref().map(|path| outputs.claim("--graph", path)).transpose()?;
    out.clear()?;
    let (files, pool) = (files?, workers.pool()?);
    let target = &device.apply(target.clone())?;
    let version = require(&pool, target)?.version;
    if target.is_third_party() {
        note(&format!("{}: {version}", target.name()));
    }
    let jobs =
        files.iter().map(|file| Job { case: Case::File(file.into()), target: target.clone() });
    let result = |name, ending| TestResult { target: target.name().to_owned(), name, ending };
    let (mut results, mut reasons, started) = (Vec::new(), Reasons::default(), Instant::now());
    let (mut breakage, mut has_compiled) = (None, false);
    // Results wait here for their turn, so that the output does not depend on `--jobs`.
    let mut waiting = BTreeMap::new();
    run_jobs(&pool, jobs, |index, outcome| {
        waiting.insert(index, outcome.verdict);
        while let Some(verdict) = waiting.remove(&results.len()) {
            let file = &files[results.len()];
            print_result(&out, file, &verdict, *json)?;
            breakage = breakage.take().or_else(|| verdict.breakage());
            has_compiled |= is_only_compiled(&verdict);
            match &verdict {
                Verdict::Fail(failure) => {
                    if let Some(graph) = &failure.facts.graph {
                        graph_file.take().map(|output| output.write(&**graph)).transpose()?;
                    }
                }
                Verdict::Skip(_) | Verdict::Inconclusive(_) | Verdict::BrokenEnvironment(_) => {
                    reasons.count(&verdict)
                }
                Verdict::Pass | Verdict::Undefined(_) => {}
            }
            results.push(result(file.display().to_string(), ending(verdict)));
        }
        Ok(())
    })?;
    let Counts { passed, failed, skipped, .. } = Counts::of(&results);
    let doubt = match results.len() {
        ran if ran < files.len() => {
            Some(format!("interrupted after {ran} of {} files", files.len()))
        }
        _ if passed + failed == 0 && !has_compiled => {
            Some(format!("no test passed or failed{reasons}"))
        }
        _ => breakage,
    };
    results.extend(doubt.clone().map(|why| result(WHOLE_RUN.into(), Ending::Undecided { why })));
    out.write("shakedown test", &results, started.elapsed())?;
    if !json {
        if skipped > 0 && doubt.is_none() {
            out.print(&printable(&format!("skipped:{reasons}")))?;
        }
        out.print(&format!("{passed} passed, {failed} failed, {skipped} skipped"))?;
    }
    match doubt {
        Some(why) => bail!(why),
        None => Ok(Status::failed_if(failed > 0)),
    }
}

fn ending(verdict: Verdict) -> Ending {
    let kind = verdict.status();
    match verdict {
        Verdict::Pass => Ending::Passed,
        Verdict::Fail(failure) => Ending::Failed { kind, text: format!("{failure:#}") },
        Verdict::Undefined(text) => Ending::Failed { kind, text },
        Verdict::Inconclusive(_) | Verdict::BrokenEnvironment(_) | Verdict::Skip(_) => {
            Ending::Skipped { why: verdict.detail() }
        }
    }
}

fn print_result(out: &Results, file: &Path, verdict: &Verdict, json: bool) -> Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        status: &'a str,
        detail: &'a str,
    }

    let (file, status) = (&*file.to_string_lossy(), verdict.status());
    let text = match verdict {
        _ if json => serde_json::to_string(&Line { file, status, detail: &verdict.detail() })?,
        Verdict::Pass => return Ok(()),
        Verdict::Fail(failure) => printable(&format!("{status}: {file}: {failure:#}")),
        _ => printable(&format!("{status}: {file}: {}", verdict.detail())),
    };
    out.print(&text)
}

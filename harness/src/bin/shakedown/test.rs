//! `shakedown test`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;
use shakedown_campaign::{Case, Job};
use shakedown_cases::{TestFile, decode};
use shakedown_oracles::{Failure, Verdict};
use shakedown_output::Outputs;
use shakedown_report::{Counts, Ending, TestResult};
use shakedown_targets::Target;
use walkdir::WalkDir;

use crate::options::Workers;
use crate::results::{Junit, Results};
use crate::{Status, printable};

#[derive(Args)]
pub(crate) struct Arguments {
    /// .shader_test and .cfg_test files, shaders with a [config] comment, or folders to search for them
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Read more paths from this file, one a line; - is standard input
    #[arg(long, value_name = "F")]
    files_from: Option<PathBuf>,
    /// What to run them on, from `shakedown targets`
    #[arg(long, value_name = "T", default_value = "self")]
    target: Target,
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
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let files = find_files(arguments)?;
    let mut outputs = Outputs::sparing(files.iter().chain(&arguments.files_from));
    let out = arguments.junit.open(&mut outputs, arguments.json)?;
    let graph_file = arguments.graph.as_ref().map(|path| outputs.claim("--graph", path));
    let mut graph_file = graph_file.transpose()?;
    out.clear()?;
    let pool = arguments.workers.pool()?;
    pool.require(&arguments.target)?;
    let jobs = files
        .iter()
        .map(|file| Job { case: Case::File(file.into()), target: arguments.target.clone() });
    let (mut results, started) = (Vec::new(), Instant::now());
    // Results wait here for their turn, so that the output does not depend on `--jobs`.
    let mut waiting = BTreeMap::new();
    pool.run(jobs, |index, _, outcome| {
        waiting.insert(index, outcome.verdict);
        while let Some(verdict) = waiting.remove(&results.len()) {
            let file = &files[results.len()];
            print_result(&out, file, &verdict, arguments.json)?;
            if let Verdict::Fail(Failure { graph: Some(graph), .. }) = &verdict
                && let Some(output) = graph_file.take()
            {
                output.write(&**graph)?;
            }
            let target = arguments.target.name().to_owned();
            results.push(TestResult {
                target,
                name: file.display().to_string(),
                ending: ending(verdict),
            });
        }
        Ok(())
    })?;
    out.write("shakedown test", &results, started.elapsed())?;
    let Counts { passed, failed, skipped } = Counts::of(&results);
    if !arguments.json {
        out.print(&format!("{passed} passed, {failed} failed, {skipped} skipped"))?;
    }
    let printed = results.len();
    ensure!(printed == files.len(), "interrupted after {printed} of {} files", files.len());
    Ok(Status::failed_if(failed > 0))
}

fn ending(verdict: Verdict) -> Ending {
    let kind = verdict.status();
    match verdict {
        Verdict::Pass => Ending::Passed,
        Verdict::Fail(failure) => Ending::Failed { kind, text: format!("{failure:#}") },
        Verdict::Undefined(text) => Ending::Failed { kind, text },
        Verdict::Inconclusive(why) | Verdict::Skip(why) => Ending::Skipped { why },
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

fn find_files(arguments: &Arguments) -> Result<Vec<PathBuf>> {
    let mut paths = arguments.paths.clone();
    if let Some(list) = &arguments.files_from {
        let bytes = read_list(list).with_context(|| format!("cannot read {}", list.display()))?;
        let text = decode(&bytes);
        paths.extend(text.lines().filter(|line| !line.trim().is_empty()).map(PathBuf::from));
    }
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        if !fs::metadata(&path).with_context(cannot_read)?.is_dir() {
            files.push(path);
            continue;
        }
        for entry in WalkDir::new(&path).sort_by_file_name() {
            let file = entry.with_context(cannot_read)?.into_path();
            if file.is_file() && is_test_file(&file) {
                files.push(file);
            }
        }
    }
    ensure!(
        files.iter().any(|file| is_test_file(file)),
        "found no test file: a test is a .shader_test, a .cfg_test, or a shader with a `[config]` comment"
    );
    Ok(files)
}

/// A file that cannot be read counts, so that it is reported.
fn is_test_file(path: &Path) -> bool {
    !matches!(TestFile::read(path), Ok(None))
}

fn read_list(list: &Path) -> io::Result<Vec<u8>> {
    if list != Path::new("-") {
        return fs::read(list);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

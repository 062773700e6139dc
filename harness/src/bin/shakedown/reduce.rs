//! `shakedown reduce`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;
use shakedown_campaign::plain::IncludeFolders;
use shakedown_campaign::{CaseFile, report_on_command, report_on_target, target_test};
use shakedown_output::Outputs;
use shakedown_reduce::{Input, Output, Progress, Reduction, Size, Test, paths_in};
use shakedown_targets::Target;
use shakedown_test_files::Stage;
use shakedown_workers::Pool;

use crate::options::{Device, Workers, duration};
use crate::shader_options::ShaderOptions;
use crate::status_line::StatusLine;
use crate::{Status, artifact, note, printable};

/// The hidden command that runs [`shakedown_reduce::serve`].
pub(crate) const ANALYZER: &str = "reduce-helper";

#[derive(Args)]
#[command(group = ArgGroup::new("judge").required(true))]
#[command(mut_arg("device", |device| device.conflicts_with("test")))]
#[command(mut_arg("timeout", |timeout| timeout.help(
    "Time limit for one test [default: 10s on a target; for a script, 10 times its first run]"
)))]
#[command(mut_arg("stage", |stage| stage.help(
    "The stage of a shader whose name gives none, as an extension such as vert or rgen"
)))]
#[command(mut_arg("target_env", |api| api.help(
    "The API that the script compiles for [default: the one that the shaders compile for]"
)))]
pub(crate) struct Arguments {
    /// A test file, a cargo-fuzz artifact, or the shaders of one program and any headers; they are never changed
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Keep the failure that the case has on this target
    #[arg(long, value_name = "T", group = "judge")]
    target: Option<Target>,
    #[command(flatten)]
    device: Device,
    /// Keep what makes this script or shell command exit with 0, as in C-Reduce and C-Vise
    #[arg(long, value_name = "COMMAND", group = "judge")]
    test: Option<OsString>,
    /// With --test, let the reference refuse undefined candidates and recompute the probes
    #[arg(long, conflicts_with = "target")]
    guard: bool,
    #[command(flatten)]
    shader: ShaderOptions,
    /// Where the result goes [default: NAME.reduced.EXT, or for several files the folder `reduced`]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Also write a bug report of the result to this file, in Markdown; - is standard output
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The fuzz target of an artifact [default: the name of its folder]
    #[arg(long, value_name = "NAME", conflicts_with = "test", value_parser = artifact::fuzz_target_names())]
    fuzz_target: Option<String>,
    /// Stop after this long, with the best case so far
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    time: Option<Duration>,
    #[command(flatten)]
    workers: Workers,
    /// End with one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let pool = arguments.workers.pool()?;
    let (input, first_path) = read_input(arguments, &pool)?;
    let path = arguments.output.clone().unwrap_or_else(|| match arguments.files.len() {
        1 => beside(&first_path),
        _ => first_path.with_file_name("reduced"),
    });
    let target = arguments.target.clone().map(|it| arguments.device.apply(it)).transpose()?;
    let mut protected = arguments.files.clone();
    protected.extend(arguments.test.iter().flat_map(|command| paths_in(command)));
    let output = Output::new(&path, &input, &protected)?;
    ensure!(!(arguments.json && output.is_standard()), "`--json` and `-o -` would both write to -");
    let report = claim_report(arguments, &[&protected[..], input.paths()].concat(), &output)?;
    let dialect = arguments.shader.reading()?.dialect;
    let test = match &target {
        Some(target) => target_test(&pool, target)?,
        None => Test::Command {
            command: arguments.test.clone().expect("one of the two is required"),
            guard: arguments.guard,
        },
    };
    let reduction = Reduction {
        test,
        jobs: pool.workers,
        stop: Arc::clone(&pool.stop),
        analyzer: analyzer(&pool),
        dialect,
        time_limit: arguments.workers.timeout,
        time: arguments.time,
    };

    let (mut line, mut is_announced) = (StatusLine::new()?, false);
    let ending = reduction.run(&input, &output, &mut |progress| {
        if let Some(signature) = progress.signature.as_ref().filter(|_| !is_announced) {
            line.note(&format!("keeping: {signature}"));
            is_announced = true;
        }
        line.show(|| tally(progress));
    })?;
    drop(line);
    ending.gave_up.iter().for_each(|why| note(&format!("not finished: {why}")));
    let text = if arguments.json {
        as_json(&ending, output.path())
    } else {
        printable(&format!("{}: {}", output.path().display(), tally(&ending)))
    };
    output.finish()?;
    if output.is_standard() || report.as_ref().is_some_and(|it| it.is_standard_output()) {
        note(&text);
    } else {
        writeln!(io::stdout(), "{text}")?;
    }
    if let Some(report) = report {
        report.write(match (&target, &arguments.test) {
            (Some(target), _) => report_on_target(&pool, target, &ending)?,
            (None, command) => report_on_command(command.as_deref().unwrap_or_default(), &ending)?,
        })?;
    }
    Ok(Status::AllWell)
}

/// A place that will not do must show before the reduction, not after it.
fn claim_report(
    arguments: &Arguments,
    protected: &[PathBuf],
    output: &Output,
) -> Result<Option<shakedown_output::Output>> {
    let Some(path) = &arguments.report else { return Ok(None) };
    let scripts = arguments.target.iter().flat_map(Target::words);
    let mut outputs = Outputs::sparing(protected).and(scripts);
    if arguments.json {
        outputs.claim("--json", Path::new("-"))?;
    }
    let (report, result) = (path::absolute(path)?, path::absolute(output.path())?);
    ensure!(
        !report.starts_with(result),
        "`-o` and `--report` would both write to {}",
        output.path().display()
    );
    let report = outputs.claim("reduce --report", path)?;
    report.clear()?;
    Ok(Some(report))
}

/// The analyzer of a reduction is this program, as the pool's workers are.
pub(crate) fn analyzer(pool: &Pool) -> Vec<OsString> {
    vec![pool.command[0].clone(), ANALYZER.into()]
}

/// Also gives the path of the first file, which for an artifact is that of its test.
fn read_input(arguments: &Arguments, pool: &Pool) -> Result<(Input, PathBuf)> {
    let folders = IncludeFolders::new(&arguments.shader.include_folders);
    let locate = |path: &str, is_quoted, includers: &[&Path]| {
        folders.locate(path, is_quoted, includers).ok()
    };
    let input = Input::read_including(&arguments.files, arguments.shader.stage, &locate)?;
    let fuzz_target = arguments.fuzz_target.as_deref();
    // A script gets the bytes as they are, since it may well run the fuzz target itself.
    if let ([file], Some(_)) = (&arguments.files[..], &arguments.target)
        && (fuzz_target.is_some() || !input.has_known_format())
    {
        let job = artifact::job(file, fuzz_target).context("if it is a shader, give `--stage`")?;
        let outcome = job.run(pool, &mut None)?.context("interrupted")?;
        let CaseFile { text, extension } = artifact::test_of(file, outcome)?;
        let path = file.with_added_extension(extension);
        return Ok((Input::of_text(path.file_name().unwrap_or_default().into(), text), path));
    }
    Ok((input, arguments.files[0].clone()))
}

/// `a.frag.glsl` gives `a.reduced.frag.glsl`, so that the name still tells the format.
fn beside(input: &Path) -> PathBuf {
    let name = input.file_name().unwrap_or_default().as_bytes();
    let is_wrapped = Stage::from_path(input).is_some()
        && input.extension().is_some_and(|it| it.eq_ignore_ascii_case("glsl"));
    let mut dots = (1..name.len()).rev().filter(|&at| name[at] == b'.');
    let (stem, extension) = name.split_at(dots.nth(is_wrapped.into()).unwrap_or(name.len()));
    input.with_file_name(OsString::from_vec([stem, b".reduced", extension].concat()))
}

fn tally(progress: &Progress) -> String {
    let Progress { tests, original, best: Size { bytes, lines, tokens }, elapsed, .. } = progress;
    format!(
        "{lines} lines, {tokens} tokens, {bytes} bytes (from {}, {}, {}) after {tests} tests in {:.1} s",
        original.lines,
        original.tokens,
        original.bytes,
        elapsed.as_secs_f64()
    )
}

fn as_json(ending: &Progress, output: &Path) -> String {
    json!({
        "output": output.to_string_lossy(),
        "signature": ending.signature,
        "tests": ending.tests,
        "seconds": ending.elapsed.as_secs_f64(),
        "original": ending.original,
        "reduced": ending.best,
        "finished": ending.finished,
        "gave_up": ending.gave_up,
    })
    .to_string()
}

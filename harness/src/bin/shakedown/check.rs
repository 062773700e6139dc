//! `shakedown check`.

mod summary;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use shakedown_campaign::check::{Check, Request, Ruling};
use shakedown_campaign::plain::Source;
use shakedown_campaign::{CaseFile, Triage};
use shakedown_cases::TestFile;
use shakedown_output::write_new;
use shakedown_targets::Target;
use shakedown_test_files::{Stage, read_text_from};

use crate::options::{Device, Workers, create_folder, duration, duration_or_zero};
use crate::shader_options::ShaderOptions;
use crate::status_line::StatusLine;
use crate::{Status, note, printable, reduce};

/// All the tests of one check are held in memory, and sent in one message.
const MAX_COUNT: i64 = 10_000;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The shaders of one program; stages that it lacks are supplied. - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What to compare with the reference, from `shakedown targets`
    #[arg(long, value_name = "T", default_value = "self")]
    target: Target,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    shader: ShaderOptions,
    /// Try this many inputs, and run all conclusive ones on the target [default: a short search, and its best few]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: Option<u32>,
    /// Another number gives other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The campaign folder that gets a failure, with its reduced case and its bug report
    #[arg(long, value_name = "DIR", default_value = "shakedown-out")]
    out: PathBuf,
    /// Write the tests that were invented to this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Time limit for one input on the target [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// How long to reduce a failure; 0 reduces none
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = duration_or_zero)]
    reduce_time: Duration,
    /// End with one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let started = Instant::now();
    let target = arguments.device.apply(arguments.target.clone())?;
    let mut request = Request::new(read(&arguments.files)?, arguments.shader.reading()?, target);
    (request.seed, request.count) = (arguments.seed, arguments.count);
    let pool = Workers::one(arguments.timeout).pool()?;
    let triage = Triage {
        analyzer: (!arguments.reduce_time.is_zero()).then(|| reduce::analyzer(&pool)),
        reduce_time: arguments.reduce_time,
        reduce_share: 100,
        ..Triage::default()
    };
    let check = Check { request, folder: arguments.out.clone(), triage };
    let mut line = StatusLine::new()?;
    let checked = check.run(&pool, &mut |work| line.show(|| work.into()))?;
    drop(line);
    summary::diagnostics(&checked).iter().for_each(|text| note(&format!("{text}\n")));
    let text = match arguments.json {
        true => summary::as_json(&check.request, &checked, started.elapsed()),
        false => printable(&summary::as_text(&check.request, &checked)),
    };
    writeln!(io::stdout(), "{text}")?;
    if let Some(folder) = &arguments.save {
        save(folder, &arguments.files[0], &checked.survey.tests)?;
    }
    Ok(match checked.ruling {
        Ruling::Agrees | Ruling::NothingToCompare => Status::AllWell,
        Ruling::Invalid(_) | Ruling::Undefined(_) | Ruling::Target(_) => Status::Failures,
        Ruling::Inconclusive(_) => Status::Undecided,
    })
}

fn read(files: &[PathBuf]) -> Result<Vec<Source>> {
    let read = |(index, path): (usize, &PathBuf)| {
        let shown = path.display();
        ensure!(!files[..index].contains(path), "{shown} is given twice");
        if path == Path::new("-") {
            let text = read_text_from(io::stdin()).context("cannot read <stdin>")?;
            return Ok(Source { name: "<stdin>".into(), text });
        }
        let extension = TestFile::extension_of(path);
        ensure!(extension != "spv", "{shown} is SPIR-V, and the reference needs its GLSL");
        ensure!(
            Stage::from_path(path).is_some() || !TestFile::has_format(&extension),
            "{shown} is a test already; run it with `shakedown test`"
        );
        ensure!(!path.is_dir(), "{shown} is a folder; `shakedown fuzz --corpus` takes those");
        Source::read(path)
    };
    files.iter().enumerate().map(read).collect()
}

fn save(folder: &Path, first: &Path, tests: &[CaseFile]) -> Result<()> {
    create_folder(folder)?;
    let name = first.file_name().filter(|it| *it != "-").unwrap_or("stdin".as_ref()).display();
    (1..).zip(tests).try_for_each(|(number, CaseFile { text, extension })| {
        write_new(&folder.join(format!("{name}-{number}.{extension}")), text)
    })
}

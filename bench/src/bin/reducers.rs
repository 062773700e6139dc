//! Runs Shakedown's reducer, C-Vise and Shrink Ray on the cases in `bench/reducers`, with the same
//! scripts and one job each, and prints a Markdown table.
//!
//! A whole run takes up to 100 minutes, so each measurement is kept in the output folder and is
//! not taken again. Delete its folder to repeat one.

use std::error::Error;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CAP_SECONDS: &str = "300";
const SCRIPT: &str = "interesting.sh";
/// Every tool calls this, which counts the call and hands over to the case's script.
const COUNTING_SCRIPT: &str = "#!/bin/sh\necho >>\"$BENCH_COUNTER\"\nexec \"$BENCH_SCRIPT\"\n";

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Shakedown,
    CVise,
    ShrinkRay,
}

impl Tool {
    const ALL: [Tool; 3] = [Tool::Shakedown, Tool::CVise, Tool::ShrinkRay];

    fn program(self) -> &'static str {
        match self {
            Tool::Shakedown => "shakedown",
            Tool::CVise => "cvise",
            Tool::ShrinkRay => "shrinkray",
        }
    }

    /// The arguments that reduce `file` in the current folder, and where the result is left.
    fn arguments<'a>(self, script: &'a str, file: &'a str) -> (Vec<&'a str>, &'a str) {
        match self {
            Tool::Shakedown => {
                let mut arguments =
                    vec!["reduce", file, "--test", script, "--jobs", "1", "-o", "reduced"];
                // The scripts that ask the reference need probes that follow the shader.
                if file.ends_with(".shader_test") {
                    arguments.push("--guard");
                }
                (arguments, "reduced")
            }
            Tool::CVise => (vec!["--n", "1", "--not-c", "--skip-key-off", script, file], file),
            Tool::ShrinkRay => {
                let options = ["--parallelism=1", "--ui=basic", "--no-history", "--seed=0"];
                ([&options[..], &[script, file]].concat(), file)
            }
        }
    }
}

struct Case {
    name: String,
    script: PathBuf,
    file: PathBuf,
}

impl Case {
    fn read(folder: &Path) -> Result<Case> {
        let file = (sorted_entries(folder)?.into_iter().find(|path| !path.ends_with(SCRIPT)))
            .ok_or_else(|| format!("{} has no case", folder.display()))?;
        Ok(Case { name: name_of(folder).into(), script: folder.join(SCRIPT), file })
    }

    fn is_interesting(&self, text: &[u8], scratch: &Path) -> Result<bool> {
        fs::create_dir_all(scratch)?;
        fs::write(scratch.join(name_of(&self.file)), text)?;
        let status = command(&self.script, scratch).stderr(Stdio::null()).status()?;
        fs::remove_dir_all(scratch)?;
        Ok(status.success())
    }
}

struct Measurement {
    tests: f64,
    seconds: f64,
    tokens: f64,
    capped: bool,
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).expect("the benchmark's names are ASCII")
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn command(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
    command.env("PIGLIT_PLATFORM", "surfaceless_egl").env("MESA_SHADER_CACHE_DISABLE", "true");
    command.env("RUST_BACKTRACE", "0");
    command
}

/// Words, numbers and punctuation marks: a count that any text has, valid or not.
fn count_tokens(text: &[u8]) -> f64 {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = text.chunk_by(|left, right| in_word(left) && in_word(right));
    runs.filter(|run| !run[0].is_ascii_whitespace()).count() as f64
}

/// Reduces `case` in `folder`, and leaves there `result`, `tests` and, last of all, `seconds`.
fn reduce(tool: Tool, case: &Case, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    if !case.is_interesting(&fs::read(&case.file)?, &folder.join("check"))? {
        return Err(
            format!("{} does not fail here: see {}", case.name, case.script.display()).into()
        );
    }
    let file = name_of(&case.file);
    fs::copy(&case.file, folder.join(file))?;
    let script = folder.join("counted.sh");
    fs::write(&script, COUNTING_SCRIPT)?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;

    let (arguments, result) = tool.arguments(script.to_str().ok_or("a path is not UTF-8")?, file);
    let log = fs::File::create(folder.join("log"))?;
    let start = Instant::now();
    let status = command("timeout", folder)
        .args(["--signal=INT", "--kill-after=5", CAP_SECONDS, tool.program()])
        .args(arguments)
        .env("BENCH_COUNTER", folder.join("tests"))
        .env("BENCH_SCRIPT", &case.script)
        .stdout(log.try_clone()?)
        .stderr(log)
        .status()?;
    let seconds = start.elapsed().as_secs_f64().min(CAP_SECONDS.parse()?);

    let stopped_early = !status.success() && seconds < CAP_SECONDS.parse()?;
    if stopped_early
        || !case.is_interesting(&fs::read(folder.join(result))?, &folder.join("check"))?
    {
        return Err(format!("{} failed: see {}", tool.program(), folder.display()).into());
    }
    fs::copy(folder.join(result), folder.join("result"))?;
    Ok(fs::write(folder.join("seconds"), seconds.to_string())?)
}

fn measure(tool: Tool, case: &Case, output: &Path) -> Result<Measurement> {
    let folder = output.join(&case.name).join(tool.program());
    if !folder.join("seconds").exists() {
        eprintln!("{} on {}", tool.program(), case.name);
        reduce(tool, case, &folder)?;
    }
    let seconds: f64 = fs::read_to_string(folder.join("seconds"))?.parse()?;
    Ok(Measurement {
        tests: fs::metadata(folder.join("tests"))?.len() as f64,
        seconds,
        tokens: count_tokens(&fs::read(folder.join("result"))?),
        capped: seconds >= CAP_SECONDS.parse()?,
    })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn print_table(cases: &[Case], output: &Path) -> Result<()> {
    let (mut tests, mut times, mut tokens) = (Vec::new(), Vec::new(), Vec::new());
    println!("| case | tokens | Shakedown | C-Vise | Shrink Ray |\n|---|---|---|---|---|");
    for case in cases {
        let [ours, cvise, shrink_ray] = Tool::ALL.map(|tool| measure(tool, case, output));
        let (ours, cvise, shrink_ray) = (ours?, cvise?, shrink_ray?);
        tests.push(ours.tests / cvise.tests);
        times.push(ours.seconds / cvise.seconds);
        tokens.push(ours.tokens / cvise.tokens.min(shrink_ray.tokens));
        print!("| `{}` | {} |", case.name, count_tokens(&fs::read(&case.file)?));
        for Measurement { tests, seconds, tokens, capped } in [ours, cvise, shrink_ray] {
            let time = if capped { "cap".into() } else { format!("{seconds:.1} s") };
            print!(" {tokens} / {tests} / {time} |");
        }
        println!();
    }
    println!(
        "\nA cell is tokens left / tests / time. Median ratios: {:.3} of C-Vise's tests, {:.3} of \
         its time, {:.2} of the better peer's tokens.",
        median(tests),
        median(times),
        median(tokens)
    );
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (output, only) = arguments.split_first().ok_or("usage: reducers OUTPUT [TOOL]...")?;
    let output = std::path::absolute(output)?;
    let folders = sorted_entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("reducers"))?;
    let cases = folders.iter().map(|folder| Case::read(folder)).collect::<Result<Vec<_>>>()?;
    if only.is_empty() {
        return print_table(&cases, &output);
    }
    for name in only {
        let tool = Tool::ALL.into_iter().find(|tool| tool.program() == name);
        let tool = tool.ok_or_else(|| format!("no tool is called {name}"))?;
        for case in &cases {
            measure(tool, case, &output)?;
        }
    }
    Ok(())
}

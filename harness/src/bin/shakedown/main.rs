//! The `shakedown` command.

mod artifact;
mod check;
mod compile;
mod firings;
mod fuzz;
mod generate;
mod keep;
mod options;
mod reduce;
mod report;
mod results;
mod shader_options;
mod signals;
mod status_line;
mod targets;
mod test;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use shakedown_report::printable;

/// A GLSL compiler, and the fuzzers that test it.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 all is well; 1 a shader was rejected, a test failed or a \
                  campaign has findings; 2 wrong usage, a broken environment, or a run in which nothing \
                  passed or failed."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Is it my shader or the driver? Run plain shaders on invented inputs, and compare
    Check(check::Arguments),
    /// Generate programs, run them, and keep those that fail
    Fuzz(fuzz::Arguments),
    /// Write generated programs as self-checking .shader_test files
    Gen(generate::Arguments),
    /// Run test files, and folders of them
    Test(test::Arguments),
    /// Make a failing case as small as it can be
    Reduce(reduce::Arguments),
    /// File a reduced case under regressions/, where `cargo test` replays it
    Keep(keep::Arguments),
    /// Merge campaign folders into one HTML page
    Report(report::Arguments),
    /// Compile shaders
    Compile(compile::Arguments),
    /// Turn cargo-fuzz artifacts into files that `test` replays
    Artifact(artifact::Arguments),
    /// List the targets, with their versions or what to install
    Targets,
    /// Print a script that completes commands and options in a shell
    Completions { shell: Shell },
    /// Run cases for a parent `shakedown`
    #[command(hide = true)]
    Worker,
    /// Make and check candidates for a parent `shakedown`
    #[command(hide = true, name = reduce::ANALYZER)]
    ReduceAnalyzer,
}

/// How a command ended that could do its job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    AllWell,
    Failures,
    /// It has said why it cannot tell.
    Undecided,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failures } else { Self::AllWell }
    }
}

fn main() -> ExitCode {
    let status = match Arguments::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Fuzz(arguments) => fuzz::run(arguments),
        Command::Gen(arguments) => generate::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Keep(arguments) => keep::run(&arguments),
        Command::ReduceAnalyzer => shakedown_reduce::serve().map(|()| Status::AllWell),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Artifact(arguments) => artifact::run(&arguments),
        Command::Targets => targets::run(),
        Command::Report(arguments) => report::run(&arguments),
        Command::Completions { shell } => print_completions(shell),
        Command::Worker => {
            shakedown_campaign::serve(shakedown_oracles::PASSES).map(|()| Status::AllWell)
        }
    };
    match status {
        Ok(Status::AllWell) => ExitCode::SUCCESS,
        Ok(Status::Failures) => ExitCode::from(1),
        Ok(Status::Undecided) => ExitCode::from(2),
        Err(error) => {
            // As with `| head`: the reader left on purpose, and needs no message.
            let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
            if kind != Some(io::ErrorKind::BrokenPipe) {
                note(&format!("error: {error:#}"));
            }
            ExitCode::from(2)
        }
    }
}

fn print_completions(shell: Shell) -> anyhow::Result<Status> {
    let all = Arguments::command();
    // The generators would offer hidden commands too.
    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("shakedown").version(env!("CARGO_PKG_VERSION")).subcommands(public);
    // They panic if they cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "shakedown", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::AllWell)
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Says which parts of a campaign folder could not be read.
fn note_damage(damage: &BTreeSet<String>) {
    damage.iter().for_each(|why| note(&format!("warning: damaged, and left out: {why}")));
}

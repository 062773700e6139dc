//! Runs Shakedown's compiler beside glslang, naga and spirv-opt on the same shaders, and prints a
//! Markdown table. `docs/reference/performance.md` gives the method.

mod corpus;
mod in_process;
mod measure;
mod peers;
mod port;
mod scaling;
mod table;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shakedown_generate::Profile;

use corpus::Corpus;
use measure::Tool;
use peers::Bench;

/// How many times smaller the samples and the scaled shaders of a brief run are.
const BRIEF_DIVISOR: usize = 25;
const OPTIMIZED: usize = 100;

#[derive(Parser)]
#[command(about = "Times Shakedown's compiler beside its peers")]
struct Arguments {
    /// A release build of the same sources as this benchmark
    #[arg(long, value_name = "PROGRAM", default_value = "shakedown")]
    shakedown: PathBuf,
    /// Newer releases also call it glslang
    #[arg(long, value_name = "PROGRAM", default_value = "glslangValidator")]
    glslang: PathBuf,
    /// The optimiser of SPIRV-Tools
    #[arg(long, value_name = "PROGRAM", default_value = "spirv-opt")]
    spirv_opt: PathBuf,
    /// The folder with piglit's `tests` and `generated_tests`
    #[arg(long, value_name = "DIR", env = "PIGLIT_DIR")]
    #[arg(default_value = "/usr/lib/x86_64-linux-gnu/piglit")]
    piglit: PathBuf,
    /// Measure whole processes and the optimiser on the Vulkan shaders in this folder instead; may be repeated
    #[arg(long, value_name = "DIR", conflicts_with = "only")]
    shaders: Vec<PathBuf>,
    /// A folder in which those shaders' includes are found; may be repeated
    #[arg(short = 'I', value_name = "DIR", requires = "shaders")]
    include: Vec<PathBuf>,
    /// Measure only this work; may be repeated
    #[arg(long, value_name = "WORK")]
    only: Vec<Work>,
    /// How often each measurement is taken; the least counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Take every row once, on a few small shaders: a check that it runs, and no measurement
    #[arg(long, conflicts_with = "rounds")]
    brief: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Work {
    Check,
    Translate,
    Process,
    Optimize,
    Scale,
}

fn main() -> Result<()> {
    if let Ok(request) = env::var(scaling::REQUEST) {
        return scaling::answer(&request);
    }
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let (rounds, divisor) =
        if arguments.brief { (1, BRIEF_DIVISOR) } else { (arguments.rounds, 1) };
    let bench = Bench {
        shakedown: Tool::find(arguments.shakedown, "shakedown")?,
        glslang: Tool::find(arguments.glslang, "glslang")?,
        spirv_opt: Tool::find(arguments.spirv_opt, "spirv-opt")?,
        folder: folder.path(),
        rounds,
        optimized: if arguments.shaders.is_empty() { OPTIMIZED } else { usize::MAX },
    };
    if !arguments.shaders.is_empty() {
        let project = Corpus::project(&arguments.shaders, &arguments.include)?;
        println!("{}", table::HEADER);
        for compare in [Bench::whole_process, Bench::optimize] {
            compare(&bench, &project)?.iter().for_each(|row| println!("{row}"));
        }
        return Ok(());
    }
    let piglit = Corpus::piglit(&arguments.piglit, divisor)?;
    println!("{}", table::HEADER);
    let is_wanted = |work: &&Work| arguments.only.is_empty() || arguments.only.contains(work);
    for work in Work::value_variants().iter().filter(is_wanted) {
        let compare = match work {
            Work::Check => Bench::check,
            Work::Translate => Bench::translate,
            Work::Process => Bench::whole_process,
            Work::Optimize => Bench::optimize,
            Work::Scale => {
                scaling::rows(rounds, divisor)?.iter().for_each(|row| println!("{row}"));
                continue;
            }
        };
        // naga accepts about one full program in a thousand.
        let profile = if *work == Work::Translate { Profile::Basic } else { Profile::Compute };
        for corpus in [&Corpus::generated(profile, divisor), &piglit] {
            compare(&bench, corpus)?.iter().for_each(|row| println!("{row}"));
        }
    }
    Ok(())
}

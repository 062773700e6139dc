//! `shakedown gen`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use shakedown_cases::TestFile;
use shakedown_oracles::{Choices, Profile};
use shakedown_output::write_new;

use crate::options::{Profiles, create_folder, random_seed};
use crate::{Status, note};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The first seed [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many files to write
    #[arg(long, value_name = "K", default_value_t = 1)]
    count: u64,
    #[command(flatten)]
    profiles: Profiles,
    /// The size of a subgroup on your device [default: one for each case, at random]
    #[arg(long, value_name = "N", value_parser = subgroup_size)]
    subgroup_size: Option<u32>,
    /// Write files named PROFILE-SEED here, instead of one test to standard output
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Far more seeds in a row than ever stay inconclusive, unless the generator is broken.
const MAX_SEEDS_PASSED_OVER: usize = 100;

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut profiles = arguments.profiles.chosen();
    let is_for_piglit = profiles == Profile::ALL;
    if is_for_piglit {
        // Unless they are asked for by name, cases that piglit's desktop `shader_runner` cannot run
        // stay out, and so does `basic`, which is a part of `compute`.
        profiles
            .retain(|profile| matches!(profile, Profile::Compute | Profile::Const | Profile::Link));
    }
    let first = arguments.seed.unwrap_or_else(random_seed);
    let mut seeds = (0..).map(|offset| first.wrapping_add(offset));
    let plan = Plan { profiles, is_for_piglit, subgroup_size: arguments.subgroup_size };
    let Some(folder) = arguments.out.as_ref().filter(|out| *out != Path::new("-")) else {
        ensure!(arguments.count == 1, "only one test fits on standard output; give `--out DIR`");
        write!(io::stdout(), "{}", next_test(&plan, &mut seeds)?.1)?;
        return Ok(Status::AllWell);
    };
    create_folder(folder)?;
    for _ in 0..arguments.count {
        let (name, text) = next_test(&plan, &mut seeds)?;
        write_new(&folder.join(name), text)?;
    }
    Ok(Status::AllWell)
}

struct Plan {
    profiles: Vec<Profile>,
    /// Whether only what piglit's desktop runner takes is wanted.
    is_for_piglit: bool,
    subgroup_size: Option<u32>,
}

fn subgroup_size(text: &str) -> Result<u32> {
    let size: u32 = text.parse()?;
    ensure!(
        size.is_power_of_two() && (4..=128).contains(&size),
        "it must be 4, 8, 16, 32, 64 or 128"
    );
    Ok(size)
}

/// The file name and the text of the next seed that gives a test.
fn next_test(
    Plan { profiles, is_for_piglit, subgroup_size }: &Plan,
    seeds: &mut impl Iterator<Item = u64>,
) -> Result<(String, String)> {
    for seed in seeds.take(MAX_SEEDS_PASSED_OVER) {
        let mut choices = Choices::for_seed(profiles, seed);
        choices.config.subgroup_size = *subgroup_size;
        let (profile, version) =
            (Profile::for_seed(profiles, seed).name(), env!("CARGO_PKG_VERSION"));
        match choices.generate(&mut ()) {
            // As in `run`, the default is what the desktop runner takes.
            Ok(TestFile::Shader(test))
                if *is_for_piglit && test.glsl_version().is_some_and(|it| it.is_es()) => {}
            Ok(test) => {
                let (mark, extension) = (test.comment_mark(), test.extension());
                let size = subgroup_size.map(|size| format!(" --subgroup-size {size}"));
                let command = format!(
                    "shakedown gen --profile {profile} --seed {seed}{}",
                    size.unwrap_or_default()
                );
                let origin = format!("Made by Shakedown {version}: {command}");
                let text = match test {
                    // Nothing may come before the `#version` of GLSL ES.
                    TestFile::Compile(_) => format!("{test}{mark} {origin}\n"),
                    _ => test.with_comment(&origin),
                };
                return Ok((format!("{profile}-{seed}.{extension}"), text));
            }
            Err(unfinished) => {
                note(&format!("passing over seed {seed}: {}", unfinished.verdict.detail()));
            }
        }
    }
    bail!("{MAX_SEEDS_PASSED_OVER} seeds in a row gave no test")
}

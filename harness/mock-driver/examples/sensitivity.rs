//! The program behind `harness/bench/sensitivity`, which has its description.

use std::path::{Path, PathBuf};

use clap::Parser;
use shakedown_campaign::plain::{Reading, Source};
use shakedown_invent::Plain;
use shakedown_mock_driver::{Plan, Sensitivity};
use shakedown_syntax::Environment;

#[derive(Parser)]
#[command(name = "sensitivity")]
struct Arguments {
    /// Shaders, or folders to search for .vert, .frag and .comp files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// A folder for #include
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The most shaders to take
    #[arg(long, default_value_t = 100)]
    shaders: usize,
    /// The faults to plant in each
    #[arg(long, default_value_t = 2)]
    faults: u64,
    /// Pass over files with fewer lines
    #[arg(long, default_value_t = 0)]
    min_lines: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also run the tests on a conforming driver, and fail if they accuse it
    #[arg(long)]
    conforming: bool,
}

fn is_shader(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "vert" || it == "frag" || it == "comp")
}

fn main() -> anyhow::Result<()> {
    let Arguments { paths, include, shaders, faults, min_lines, seed, conforming } =
        Arguments::parse();
    let mut names = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if is_shader(&path) && Source::read(&path)?.text.lines().count() >= min_lines {
            names.push(path.display().to_string());
        }
    }
    let include_folders = include.into_iter().map(Into::into).collect();
    let reading = Reading { include_folders, ..Reading::default() };
    let read = |name: &str| {
        let source = Source::read(name.as_ref()).map_err(|error| error.to_string())?;
        let read = reading.read(&[source], &[Environment::Vulkan, Environment::OpenGl]);
        let program = read.map_err(|_| "it does not compile".to_owned())?;
        Ok(Plain { vulkan: program.vulkan, ..Plain::new(program.sections, program.environment) })
    };
    let plan = Plan { seed, shaders, faults, tries_conforming: conforming };
    let measured = Sensitivity::measure(names, read, plan);
    println!("{measured}");
    anyhow::ensure!(measured.shaders > 0, "no shader could be measured");
    anyhow::ensure!(measured.alarms.is_empty(), "the conforming driver does not pass");
    Ok(())
}

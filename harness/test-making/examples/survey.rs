//! Measures the generator over a range of seeds: `survey PROFILE FIRST COUNT [FOLDER]`. With a
//! folder, each test is also written there, whether or not it came out conclusive.

use std::time::Instant;

use arbitrary::Unstructured;
use shakedown_generate::{Profile, Tally, seed_bytes};
use shakedown_test_making::{Error, Generated, make_test};

const USAGE: &str = "usage: survey PROFILE FIRST COUNT [FOLDER]";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [profile, first, count, folder @ ..] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let profile = Profile::from_name(profile).ok_or(USAGE)?;
    let (first, count): (u64, u64) = (first.parse()?, count.parse()?);
    let (mut figures, mut sizes) = (Vec::new(), Vec::new());
    let start = Instant::now();
    for seed in first..first + count {
        let bytes = seed_bytes(seed);
        let test = match make_test(
            &mut Unstructured::new(&bytes),
            profile,
            shakedown_syntax::Environment::OpenGl,
            shakedown_check::analyze,
            &mut |_| {},
        ) {
            Ok(Generated { test, statistics, .. }) => {
                figures.push(statistics);
                test
            }
            Err(error) => {
                println!("seed {seed}: {error}");
                let (Error::Rejected { test, .. } | Error::Inconclusive { test, .. }) = error;
                *test
            }
        };
        sizes.push(test.shaders.iter().map(|shader| shader.source.len()).sum::<usize>());
        if let [folder] = folder {
            let extension = test.extension();
            std::fs::write(format!("{folder}/{seed}.{extension}"), test.to_string())?;
        }
    }
    println!(
        "{} of {count} conclusive, {:.2?} each",
        figures.len(),
        start.elapsed().div_f64(count as f64)
    );
    sizes.sort_unstable();
    let sizes = [1, 5, 9].map(|tenths| sizes[sizes.len() * tenths / 10]);
    println!("bytes of shader at the 10th, 50th and 90th percentile: {sizes:?}");
    let rounds: u32 = figures.iter().map(|one| one.rounds).sum();
    println!("runs of the reference: {:.2} each", f64::from(rounds) / figures.len() as f64);
    let (run, all) = figures
        .iter()
        .fold((0, 0), |sum, one| (sum.0 + one.statements_run, sum.1 + one.statements));
    println!("statements that run: {run} of {all}, {}%", 100 * run / all);
    for (index, name) in ["divisions", "shifts", "indices"].into_iter().enumerate() {
        let tallies = figures
            .iter()
            .map(|one| [one.census.divisions, one.census.shifts, one.census.indices][index]);
        let (bare, all) = tallies
            .fold((0, 0), |sum, Tally { total, guarded }| (sum.0 + total - guarded, sum.1 + total));
        println!("unguarded {name}: {bare} of {all}, {}%", 100 * bare / all.max(1));
    }
    Ok(())
}

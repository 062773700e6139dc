//! Tells how often each kind of mutation is kept, and writes mutants.
//!
//! `mutants TRIES [OUT] < FILES` reads the paths of tests, one a line. It writes `TRIES` mutants of each
//! to the folder `OUT`. With no folder it tries each kind of mutation alone, as many times.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use arbitrary::Unstructured;
use shakedown_check::analyze;
use shakedown_generate::seed_bytes;
use shakedown_mutate::{Donor, Mutation, Original};
use shakedown_syntax::Environment;
use shakedown_test_files::{ShaderTest, read_text};

fn read(path: &str) -> Option<ShaderTest> {
    let text = read_text(Path::new(path)).ok()?;
    let is_amber = path.ends_with(ShaderTest::AMBER_EXTENSION);
    if is_amber { ShaderTest::parse_amber(&text) } else { ShaderTest::parse(&text) }.ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let tries: u64 = arguments.next().ok_or("usage: mutants TRIES [OUT] < FILES")?.parse()?;
    let out = arguments.next();
    let paths = std::io::stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let tests: Vec<_> = paths.iter().filter_map(|path| Some((path, read(path)?))).collect();
    let donors: Vec<_> = tests.iter().map(|test| Donor::new(&test.1, analyze)).collect();
    let mut counts = BTreeMap::<String, BTreeMap<&str, u32>>::new();
    let mut count =
        |row: &str, what| *counts.entry(row.into()).or_default().entry(what).or_default() += 1;
    let (mut time, mut made, mut stacked) = (Duration::ZERO, 0, 0);
    for (index, (path, test)) in tests.iter().enumerate() {
        let original = Original::new(test, Environment::OpenGl, analyze);
        count("(originals)", original.as_ref().map_or_else(|why| why.cause(), |_| "usable"));
        let Ok(original) = original.inspect_err(|why| eprintln!("{path}: {why}")) else { continue };
        for seed in (0..tries).map(|attempt| index as u64 * tries + attempt) {
            let donors: Vec<_> =
                donors.iter().cycle().skip(seed as usize * 7 + 1).take(3).collect();
            let bytes = seed_bytes(seed);
            let Some(out) = &out else {
                for &mutation in Mutation::ALL {
                    let mutant = original.mutant_by(
                        &[mutation],
                        &mut Unstructured::new(&bytes),
                        &donors,
                        &mut |_| {},
                    );
                    if let Err(why) = &mutant {
                        eprintln!("{path}: {mutation}: {why}");
                    }
                    let kept = |repaired| if repaired > 0 { "kept after repair" } else { "kept" };
                    count(
                        &mutation.to_string(),
                        mutant.map_or_else(|why| why.cause(), |it| kept(it.repaired)),
                    );
                }
                continue;
            };
            let start = Instant::now();
            let mutant = original.mutant(&mut Unstructured::new(&bytes), &donors, &mut |_| {});
            time += start.elapsed();
            count("(mutants)", mutant.as_ref().map_or_else(|why| why.cause(), |_| "kept"));
            let Ok(mutant) = mutant else { continue };
            (made, stacked) = (made + 1, stacked + mutant.mutations.len());
            mutant.mutations.iter().for_each(|it| count(&it.to_string(), "kept"));
            mutant.undone.iter().for_each(|(it, why)| count(&it.to_string(), why.cause()));
            let name = format!("{index}-{seed}.{}", mutant.test.extension());
            std::fs::write(Path::new(out).join(name), mutant.test.to_string())?;
        }
    }
    counts.iter().for_each(|(row, counts)| println!("{row:15} {counts:?}"));
    println!("{made} mutants with {stacked} mutations in {time:.1?}");
    Ok(())
}

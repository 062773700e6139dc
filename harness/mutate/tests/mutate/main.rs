//! Mutants of a few tests, through the crate's public interface.

mod limits;
mod mutants;

use arbitrary::Unstructured;
use shakedown_check::analyze;
use shakedown_generate::seed_bytes;
use shakedown_mutate::{Donor, Dropped, Mutant, Mutation, Original, Unusable};
use shakedown_syntax::Environment;
use shakedown_test_files::ShaderTest;

const OLD: &str = include_str!("old.shader_test");
const ES: &str = include_str!("es.shader_test");
const VULKAN: &str = include_str!("compute.amber");

fn parse(text: &str) -> ShaderTest {
    let test = if text.starts_with("#!amber") {
        ShaderTest::parse_amber(text)
    } else {
        ShaderTest::parse(text)
    };
    test.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn original(text: &str) -> Result<Original, Unusable> {
    Original::new(&parse(text), Environment::OpenGl, analyze)
}

/// What one kind of mutation makes of `text` for each of `seeds`.
fn tries(
    text: &str,
    mutation: Mutation,
    donor: &str,
    seeds: u64,
) -> impl Iterator<Item = Result<Mutant, Dropped>> + use<> {
    let (original, donor) = (original(text).unwrap(), Donor::new(&parse(donor), analyze));
    (0..seeds).map(move |seed| {
        original.mutant_by(
            &[mutation],
            &mut Unstructured::new(&seed_bytes(seed)),
            &[&donor],
            &mut |_| {},
        )
    })
}

/// A compute test of these statements, with `int a = 6, b = 3` and a probe of `int result`.
fn computing(statements: &str, result: i32) -> String {
    format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\nlayout(local_size_x = 1) in;\n\
         layout(std430, binding = 0) buffer Data {{ int result, a, b; }};\nvoid main() {{ {statements} }}\n\
         [test]\nssbo 0 12\nssbo 0 subdata int 4 6 3\ncompute 1 1 1\nprobe ssbo int 0 0 == {result}\n"
    )
}

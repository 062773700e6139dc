//! Tests that need no checker. Those in `shakedown-test-making` show that programs are valid and defined.

mod coverage;
mod graphics;
mod guards;
mod layout;
mod look_ups;
mod parallel;
mod profiles;
mod vulkan;

use arbitrary::Unstructured;
use expect_test::expect;

use crate::{Profile, Program, generate, seed_bytes};

fn from_bytes(bytes: &[u8]) -> Program {
    generate(&mut Unstructured::new(bytes), Profile::Compute)
}

fn from_seed(seed: u64) -> Program {
    from_bytes(&seed_bytes(seed))
}

/// A change to the generator changes the digest: set `UPDATE_EXPECT=1` to accept it.
#[test]
fn a_seed_gives_the_same_program_on_every_machine() {
    let texts = (0..40)
        .map(from_seed)
        .map(|program| format!("{}{:?}", program.listing().text, program.interface()));
    let digest = texts
        .flat_map(String::into_bytes)
        .fold(0u64, |digest, byte| digest.wrapping_mul(131).wrapping_add(byte.into()));
    expect!["e8fecc225c558fc7"].assert_eq(&format!("{digest:016x}"));
}

#[test]
fn no_input_gives_the_smallest_program() {
    expect![[r#"
        #version 450
        layout(local_size_x = 1) in;

        layout(std430, binding = 0) buffer Results {
          uint r2;
        };
        layout(std430, binding = 1) buffer Inputs {
          int in0;
        };
        uint hash = 1u;

        void main() {
          r2 = hash;
        }
    "#]]
    .assert_eq(&from_bytes(&[]).listing().text);
}

#[test]
fn fewer_bytes_give_smaller_programs() {
    let total = |length| {
        (0..30)
            .map(|seed| from_bytes(&seed_bytes(seed)[..length]).listing().text.len())
            .sum::<usize>()
    };
    let sizes = [0, 300, 600, 1200, 8000].map(total);
    assert!(sizes.is_sorted_by(|smaller, larger| smaller < larger), "{sizes:?}");
}

#[test]
fn a_seed_has_bytes_to_spare() {
    for seed in 0..200 {
        let bytes = seed_bytes(seed);
        let mut input = Unstructured::new(&bytes);
        generate(&mut input, Profile::Compute);
        assert!(input.len() > bytes.len() / 4, "seed {seed} leaves {} bytes", input.len());
    }
}

/// A fuzzer's inputs are far from random, and may repeat one choice for ever.
#[test]
fn repetitive_input_gives_a_bounded_program() {
    for pattern in (0..=255).flat_map(|byte| [[byte, byte], [byte, 3]]) {
        let count = from_bytes(&pattern.repeat(50_000)).listing().parts.len();
        // At worst each expression starts a variable, which takes a dozen more to observe.
        assert!(count < 20_000, "{pattern:?} gives {count} expressions and declarations");
    }
}

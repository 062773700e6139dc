//! What the cargo-fuzz targets check, on random input.

use std::fs;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use shakedown_oracles::{Choices, Oracle, Profile};
use shakedown_verdict::Verdict;

use crate::{files_in, seeded};

/// The seed corpus of the target `source`, cut at spaces.
static SEED_WORDS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let words = |path| fs::read_to_string(path).unwrap().split(' ').map(str::to_owned).collect();
    files_in("corpus/source").into_iter().map(words).collect()
});

fn choices() -> impl Strategy<Value = Choices> {
    vec(any::<u8>(), 0..6000).prop_map(|bytes| Choices { config: Profile::Compute.config(), bytes })
}

/// A seed shader with a few of its words replaced by others of its words, or removed.
fn mutated_source() -> impl Strategy<Value = String> {
    let edits = vec(any::<(Index, Option<Index>)>(), 0..3);
    (select(SEED_WORDS.clone()), edits).prop_map(|(mut words, edits)| {
        for (place, replacement) in edits {
            let word = replacement.map(|index| index.get(&words).clone());
            *place.get_mut(&mut words) = word.unwrap_or_default();
        }
        words.join(" ")
    })
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn generated_programs_run_as_the_reference_says(choices in choices()) {
        if let Verdict::Fail(failure) = Oracle::default().check_generated(&choices, &mut ()) {
            prop_assert!(false, "{:#}", failure);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn so_do_those_for_vulkan(
        profile in select(&[Profile::VkCompute, Profile::VkGraphics]),
        bytes in vec(any::<u8>(), 0..6000),
    ) {
        let choices = Choices { config: profile.config(), bytes };
        if let Verdict::Fail(failure) = Oracle::default().check_generated(&choices, &mut ()) {
            prop_assert!(false, "{:#}", failure);
        }
    }
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn any_source_is_rejected_or_compiled_right(text in mutated_source()) {
        if let Err(failure) = Oracle::default().check_source(&text, &mut ()) {
            prop_assert!(false, "{:#}", failure);
        }
    }
}

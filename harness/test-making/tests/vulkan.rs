//! Programs for Vulkan become scripts that read back and pass, and whose pipeline matters.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use shakedown_generate::{Feature, Profile, seed_bytes};
use shakedown_reference::Options;
use shakedown_reference_machine::{ReferenceMachine, check};
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Scalar, ShaderTest, Stop, run_scene};
use shakedown_test_making::{Error, make_test};

const SEEDS: u64 = 60;

/// The conclusive tests. Their workgroups are small, so that they are quick.
static SAMPLE: LazyLock<Vec<ShaderTest>> = LazyLock::new(|| {
    let config = Profile::VkCompute.config();
    let config = config.without(Feature::Subgroups).without(Feature::LargeWorkgroups);
    let tests = (0..SEEDS).filter_map(|seed| {
        let bytes = seed_bytes(seed);
        let input = &mut Unstructured::new(&bytes);
        match make_test(input, config, Environment::Vulkan, shakedown_check::analyze, &mut |_| {}) {
            Ok(generated) => Some(generated.test),
            Err(Error::Inconclusive { .. }) => None,
            Err(rejected) => panic!("seed {seed}: {rejected}"),
        }
    });
    tests.collect()
});

fn judge(test: &ShaderTest) -> Result<(), Stop> {
    let shader = &test.shaders[0];
    let options = shakedown_syntax::Options::new(shader.stage);
    let (unit, _) =
        check(&shader.source, options, test.pipeline.as_ref(), shakedown_check::analyze);
    let options = Options { api: Environment::Vulkan, ..Options::default() };
    run_scene(test.scene(), &test.script, &mut ReferenceMachine::new(&[(shader, &unit)], options)?)
}

/// Asserts that `change` applies to some tests, and makes most of those fail.
fn assert_most_notice(change: impl Fn(&mut ShaderTest) -> bool) {
    let changed = SAMPLE.iter().cloned().filter_map(|mut test| change(&mut test).then_some(test));
    let outcomes: Vec<_> = changed.map(|test| judge(&test).is_err()).collect();
    let noticed = outcomes.iter().filter(|&&fails| fails).count();
    assert!(noticed >= 4 && noticed * 2 > outcomes.len(), "{noticed} of {}", outcomes.len());
}

#[test]
fn nearly_all_are_conclusive_and_pass_from_their_text() {
    assert!(SAMPLE.len() as u64 * 100 >= SEEDS * 95, "{} are conclusive", SAMPLE.len());
    for test in &*SAMPLE {
        assert_eq!(judge(&ShaderTest::parse_amber(&test.to_string()).unwrap()), Ok(()), "{test}");
    }
}

#[test]
fn results_depend_on_the_specializations() {
    assert_most_notice(|test| {
        !std::mem::take(&mut test.pipeline.as_mut().unwrap().specializations).is_empty()
    });
}

#[test]
fn results_depend_on_the_push_constants() {
    assert_most_notice(|test| {
        let pushed = test.pipeline.as_ref().unwrap().push_constants;
        test.script.retain(|line| {
            !matches!(line.command, Command::WriteBuffer { binding, .. } if Some(binding) == pushed)
        });
        pushed.is_some()
    });
}

#[test]
fn results_depend_on_the_high_halves_of_long_integers() {
    assert_most_notice(|test| {
        let mut has_any = false;
        for line in &mut test.script {
            if let Command::WriteBuffer { value, .. } = &mut line.command
                && matches!(value, Scalar::Int64(_) | Scalar::Uint64(_))
            {
                *value = Scalar::from_bits(value.kind(), value.to_bits() ^ 1 << 40);
                has_any = true;
            }
        }
        has_any
    });
}

//! The tests that are invented for shaders full of floats tell a wrong driver from an imprecise one.

use shakedown_invent::{Effort, Plain};
use shakedown_mock_driver::{Fate, Plan, Sensitivity, Subject};
use shakedown_syntax::{Environment, Stage};
use shakedown_test_files::Section;

const SHADERS: [(&str, Stage, &str); 3] = [
    ("lighting", Stage::Fragment, include_str!("shaders/lighting.frag")),
    ("noise", Stage::Fragment, include_str!("shaders/noise.frag")),
    ("marching", Stage::Compute, include_str!("shaders/marching.comp")),
];

fn plain(stage: Stage, source: &str, api: Environment) -> Plain {
    Plain::new(vec![Section::new(stage, source.into())], api)
}

#[test]
fn a_fault_in_lighting_noise_or_a_loop_is_caught_and_a_conforming_driver_is_not() {
    for api in [Environment::OpenGl, Environment::Vulkan] {
        let read = |name: &str| {
            let (_, stage, source) = SHADERS.into_iter().find(|it| it.0 == name).unwrap();
            Ok(plain(stage, source, api))
        };
        let plan = Plan { seed: 0, shaders: SHADERS.len(), faults: 15, tries_conforming: true };
        let found = Sensitivity::measure(SHADERS.map(|it| it.0.into()).into(), read, plan);
        assert!(found.unused.is_empty() && found.alarms.is_empty(), "{api:?}:\n{found}");
        assert!(found.caught() * 100 >= found.attempts.len() * 80, "{api:?}:\n{found}");
    }
}

fn subject(body: &str) -> Subject {
    let source = format!(
        "#version 450\nlayout(local_size_x = 1) in; layout(constant_id = 0) const float GAIN = 1.5;
        layout(std430, binding = 0) buffer Data {{ uint word; }};\nvoid main() {{ {body} }}"
    );
    let plain = plain(Stage::Compute, &source, Environment::Vulkan);
    Subject::new(&plain, Effort { inputs: 8, ..Effort::default() }).unwrap()
}

/// The fates of some faults in these statements.
fn fates(body: &str) -> Vec<Fate> {
    let subject = subject(body);
    (0..16).map(|seed| subject.attempt(seed).unwrap().1).collect()
}

#[test]
fn a_fault_that_changes_no_result_is_not_counted_as_caught() {
    let fates = fates("float unused = 3.0 * 5.0; word = 7u;");
    assert!(fates.contains(&Fate::Dead) && fates.contains(&Fate::Caught), "{fates:?}");
}

#[test]
fn code_that_never_ran_gets_no_fault() {
    let fates = fates("word = 7u; return; word = 3u * 5u;");
    assert!(fates.iter().all(|fate| *fate == Fate::Caught), "{fates:?}");
}

#[test]
fn the_conforming_driver_takes_a_specialised_float_and_mediump_in_desktop_glsl() {
    let subject = subject("mediump float gain = abs(GAIN); word = uint(gain * 4.0 + 0.3);");
    assert_eq!(subject.spares_a_conforming_driver(0), Ok(()));
}

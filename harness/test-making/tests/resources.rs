//! Look-ups, and memory in stages that draw, are defined by construction and reach the probes.

use arbitrary::Unstructured;
use shakedown_generate::{Config, Profile, Program, generate, seed_bytes};
use shakedown_reference::{HazardCause, Mode, Options, Run};
use shakedown_reference_machine::{ReferenceMachine, check};
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Pattern, ShaderTest, Stop, run_scene};
use shakedown_test_making::{draft, make_test};

/// The first draft and the finished test of the first `count` seeds whose draft has `piece`.
fn sample(config: Config, piece: &str, count: usize) -> Vec<(ShaderTest, ShaderTest)> {
    let config = config.max_statements(60);
    let both = |seed| {
        let bytes = seed_bytes(seed);
        let program: Program = generate(&mut Unstructured::new(&bytes), config);
        let first = Some(draft(&program)).filter(|test| occurrences(test, piece) > 0)?;
        let input = &mut Unstructured::new(&bytes);
        let made =
            make_test(input, config, Environment::OpenGl, shakedown_check::analyze, &mut |_| {});
        Some((first, made.unwrap_or_else(|error| panic!("seed {seed}: {error}")).test))
    };
    (0..).filter_map(both).take(count).collect()
}

fn occurrences(test: &ShaderTest, piece: &str) -> usize {
    test.shaders.iter().map(|shader| shader.source.matches(piece).count()).sum()
}

/// Runs a test on the reference, and reports the run.
fn judge(test: &ShaderTest, mode: Mode) -> (Result<(), Stop>, Run) {
    let pipeline = test.pipeline.as_ref();
    let units = test.shaders.iter().map(|shader| {
        let options = shakedown_syntax::Options::new(shader.stage);
        check(&shader.source, options, pipeline, shakedown_check::analyze).0
    });
    let units: Vec<_> = units.collect();
    let objects: Vec<_> = test.shaders.iter().zip(&units).collect();
    let api = if pipeline.is_some() { Environment::Vulkan } else { Environment::OpenGl };
    let mut machine =
        ReferenceMachine::new(&objects, Options { mode, api, ..Options::default() }).unwrap();
    let outcome = run_scene(test.scene(), &test.script, &mut machine);
    (outcome, machine.last_run().unwrap().clone())
}

#[test]
fn repairs_leave_nearly_every_look_up() {
    for profile in [Profile::Compute, Profile::Es, Profile::VkCompute, Profile::VkGraphics] {
        let tests = sample(profile.config(), "(tex", 6);
        let before: usize = tests.iter().map(|(first, _)| occurrences(first, "(tex")).sum();
        let after: usize = tests.iter().map(|(_, last)| occurrences(last, "(tex")).sum();
        assert!(after * 10 >= before * 9, "{profile:?} keeps {after} of {before}");
    }
}

#[test]
fn a_neighbouring_texel_would_show() {
    const LOOK_UP: &str = "= textureLod(";
    let mut tests = sample(Profile::VkCompute.config(), LOOK_UP, 64);
    // One in dead code shows nothing.
    tests.retain(|(_, test)| {
        let dead = judge(test, Options::default().mode).1.statistics.never_ran;
        let mut places = test.shaders[0].source.match_indices(LOOK_UP).map(|it| it.0 as u32);
        places.any(|at| !dead.iter().any(|span| (span.start..span.end).contains(&at)))
    });
    for step in tests.iter_mut().flat_map(|(_, test)| &mut test.script) {
        if let Command::CreateTexture { texture, .. } = &mut step.command
            && let Pattern::Texels(levels) = &texture.pattern
        {
            let mut levels = levels.to_vec();
            levels.iter_mut().for_each(|texels| texels.rotate_left(1));
            texture.pattern = Pattern::Texels(levels.into());
        }
    }
    let notices = |test| matches!(judge(test, Options::default().mode).0, Err(Stop::Mismatch(_)));
    let count = tests.iter().filter(|(_, test)| notices(test)).count();
    // Others read a border, or compare two depths with the same result.
    assert!(count >= 30 && count * 3 >= tests.len() * 2, "{count} of {} notice", tests.len());
}

#[test]
fn stages_that_write_memory_have_no_races_and_are_probed() {
    for profile in [Profile::Graphics, Profile::VkGraphics] {
        let mut changed = 0;
        for (first, last) in sample(profile.config(), "slot = ", 8) {
            let hazards = judge(&first, Mode::Survey).1.hazards;
            for cause in
                [HazardCause::DataRace, HazardCause::OperandOrder, HazardCause::DivergentDerivative]
            {
                assert!(hazards.iter().all(|it| it.cause != cause), "{first}\nhas {cause:?}");
            }
            assert_eq!(judge(&last, Options::default().mode).0, Ok(()), "{last}");
            let is_stored = |command: &Command| matches!(command, Command::ProbeBuffer { value, .. } if value.to_f64() != 0.0);
            changed += usize::from(last.script.iter().any(|step| is_stored(&step.command)));
        }
        assert!(changed >= 6, "{profile:?}: only {changed} tests see a store");
    }
}

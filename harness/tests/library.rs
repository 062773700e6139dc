//! Generating and judging, through the public API alone.

use std::panic::{RefUnwindSafe, UnwindSafe};

use arbitrary::Unstructured;
use shakedown::{
    Config, Dispatch, Failure, Feature, Input, Outcome, Preset, Profile, Stage, TargetEnv,
    TestCase, Value,
};
use shakedown_compiler::{Options, compile, link};

const FOR_VULKAN: [Profile; 6] = [
    Profile::Compute,
    Profile::Const,
    Profile::Es,
    Profile::Preprocessor,
    Profile::Basic,
    Profile::Cfg,
];

fn vulkan(profile: Profile) -> Config {
    Config::new(profile).target_env(TargetEnv::Vulkan)
}

fn cases(config: impl Into<Config>, count: u64) -> Vec<TestCase> {
    let config = config.into();
    let cases =
        Vec::from_iter((1..=count).filter_map(|seed| TestCase::from_seed(config, seed).ok()));
    assert!(cases.len() as u64 > count / 2, "{config:?}");
    cases
}

fn kind(outcome: &Outcome) -> Option<&str> {
    outcome.failure().map(Failure::kind)
}

/// Stands for the user's compiler.
fn build(case: &TestCase, api: TargetEnv) -> Result<shakedown_compiler::Program, String> {
    let options = Options::default().target_env(api);
    let objects = case.files().map(|(extension, glsl)| {
        compile("case", glsl, Stage::from_extension(extension).unwrap(), &options)
    });
    let program = objects.collect::<Result<Vec<_>, _>>().and_then(|it| link(&Vec::from_iter(&it)));
    program.map_err(|error| error.to_string())
}

/// Each instruction's first word, by its position.
fn instructions(module: &[u32]) -> impl Iterator<Item = usize> {
    const HEADER: usize = 5;
    std::iter::successors(Some(HEADER), |&at| {
        Some(at + (module[at] >> 16) as usize).filter(|&next| next < module.len())
    })
}

#[test]
fn a_case_crosses_threads_and_panics() {
    fn is_plain_data<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    is_plain_data::<TestCase>();
    is_plain_data::<Outcome>();
}

#[test]
fn a_right_module_passes_in_every_profile() {
    for profile in FOR_VULKAN {
        for case in cases(vulkan(profile), 4) {
            let outcome = case.judge_spirv(case.spirv().unwrap());
            assert!(outcome.is_pass(), "{outcome}\n{case}");
            assert!(case.self_check().is_pass(), "{case}");
            if profile != Profile::Cfg {
                let mut program = build(&case, TargetEnv::Vulkan).unwrap();
                program.optimize();
                let outcome = case.judge_spirv(&program.spirv(Stage::Compute).unwrap());
                assert!(outcome.is_pass(), "{outcome}\n{case}");
            }
        }
    }
}

#[test]
fn a_module_that_subtracts_for_adding_is_wrong_code() {
    const OP_I_ADD: u32 = 128;
    const OP_I_SUB: u32 = 130;
    for profile in [Profile::Compute, Profile::Cfg] {
        let caught = cases(vulkan(profile), 6).into_iter().filter(|case| {
            let mut module = case.spirv().unwrap().to_vec();
            for at in Vec::from_iter(instructions(&module)) {
                if module[at] & 0xffff == OP_I_ADD {
                    module[at] += OP_I_SUB - OP_I_ADD;
                }
            }
            kind(&case.judge_spirv(&module)) == Some("wrong-code")
        });
        assert!(caught.count() >= 4, "{profile:?}");
    }
}

#[test]
fn a_broken_module_is_invalid_and_an_unknown_one_inconclusive() {
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    const OP_TYPE_HIT_OBJECT: u32 = 2 << 16 | 5281;
    const OP_FUNCTION: u32 = 5 << 16 | 54;
    const REORDERING: u32 = 5383;
    let case = TestCase::from_seed(vulkan(Profile::Basic), 1).unwrap();
    let module = case.spirv().unwrap();
    for broken in [&[], &module[..5], &module[..module.len() - 1]] {
        assert_eq!(kind(&case.judge_spirv(broken)), Some("invalid-spirv"));
    }
    let code = instructions(module).find(|&at| module[at] == OP_FUNCTION).unwrap();
    let (capability, ty) = ([OP_CAPABILITY, REORDERING], [OP_TYPE_HIT_OBJECT, module[3]]);
    let mut unknown = [&module[..5], &capability, &module[5..code], &ty, &module[code..]].concat();
    unknown[3] += 1;
    assert!(matches!(case.judge_spirv(&unknown), Outcome::Inconclusive(_)));
}

#[test]
#[should_panic = "needs a case for `TargetEnv::Vulkan`"]
fn no_module_is_judged_against_a_case_for_opengl() {
    drop(TestCase::from_seed(Profile::Basic, 1).unwrap().judge_spirv(&[]));
}

#[test]
#[should_panic = "for OpenGL only"]
fn a_configuration_with_no_cases_is_refused() {
    let _ = vulkan(Profile::Graphics);
}

#[derive(Clone, Copy)]
enum Bound {
    Lower,
    Upper,
}

/// Does what a right device would, from the expected values alone.
fn fulfil(dispatch: &mut Dispatch, bound: Bound) {
    for expected in &dispatch.expected {
        let bytes = match (&expected.value, bound) {
            (Value::Int(value), _) => value.to_le_bytes().to_vec(),
            (Value::Uint(value), _) => value.to_le_bytes().to_vec(),
            (Value::True, _) => vec![0, 7, 0, 0],
            (Value::Float(range), Bound::Lower) => range.start().to_le_bytes().to_vec(),
            (Value::Float(range), Bound::Upper) => range.end().to_le_bytes().to_vec(),
            (Value::Double(range), Bound::Lower) => range.start().to_le_bytes().to_vec(),
            (Value::Double(range), Bound::Upper) => range.end().to_le_bytes().to_vec(),
            (other, _) => panic!("{other:?}"),
        };
        let buffer = &mut dispatch.storage[expected.buffer].bytes;
        buffer[expected.offset..][..bytes.len()].copy_from_slice(&bytes);
    }
}

#[test]
fn the_expected_values_are_what_the_buffers_are_held_to() {
    let for_opengl = [Profile::Basic, Profile::Preprocessor].map(Config::new);
    for config in FOR_VULKAN.map(vulkan).into_iter().chain(for_opengl) {
        let runnable =
            cases(config, 5).into_iter().filter_map(|case| Some((case.dispatch().ok()?, case)));
        let judged = runnable.map(|(mut dispatch, case)| {
            assert!(!case.judge_buffers(&dispatch.storage).is_pass(), "{case}");
            for bound in [Bound::Lower, Bound::Upper] {
                fulfil(&mut dispatch, bound);
                let outcome = case.judge_buffers(&dispatch.storage);
                assert!(outcome.is_pass(), "{outcome}\n{case}");
            }
            let is_exact = |value: &Value| matches!(value, Value::Int(_) | Value::Uint(_));
            let exact = dispatch.expected.iter().rfind(|it| is_exact(&it.value)).unwrap();
            dispatch.storage[exact.buffer].bytes[exact.offset] ^= 1;
            assert_eq!(kind(&case.judge_buffers(&dispatch.storage)), Some("wrong-code"), "{case}");
        });
        assert!(judged.count() >= 2, "{config:?}");
    }
}

#[test]
fn missing_repeated_and_resized_buffers_accuse_nobody() {
    let case = TestCase::from_seed(vulkan(Profile::Basic), 1).unwrap();
    let mut dispatch = case.dispatch().unwrap();
    fulfil(&mut dispatch, Bound::Lower);
    let right = dispatch.storage;
    let mut resized = right.clone();
    resized[0].bytes.pop();
    let repeated = [&right[..], &right[..1]].concat();
    for (buffers, why) in [(&right[1..], "missing"), (&repeated, "twice"), (&resized, "size")] {
        let outcome = case.judge_buffers(buffers);
        assert!(matches!(&outcome, Outcome::Inconclusive(it) if it.contains(why)), "{outcome}");
    }
}

#[test]
fn a_case_that_is_not_just_buffers_says_so() {
    for profile in [Profile::Graphics, Profile::Invalid, Profile::Const] {
        let case = TestCase::from_seed(profile, 1).unwrap();
        assert!(case.dispatch().is_err());
        assert!(matches!(case.judge_buffers(&[]), Outcome::Inconclusive(_)));
    }
}

#[test]
fn a_right_answer_to_a_build_passes_and_the_other_fails() {
    for (profile, count) in [(Profile::Link, 40), (Profile::Invalid, 10), (Profile::Graphics, 4)] {
        let mut conclusive = 0;
        for case in cases(profile, count) {
            let answer = build(&case, TargetEnv::OpenGl).map(drop);
            let outcome = case.judge_build(answer.as_ref().copied().map_err(String::as_str));
            assert!(outcome.failure().is_none(), "{outcome}\n{case}");
            let (wrong, expected) = match case.is_valid() {
                true => (Err("error: no"), "rejected"),
                false => (Ok(()), "accepted"),
            };
            conclusive +=
                u64::from(outcome.is_pass() && kind(&case.judge_build(wrong)) == Some(expected));
        }
        assert!(conclusive > count / 2, "{profile:?}: {conclusive}");
    }
}

#[test]
fn an_input_prints_its_case() {
    struct ForVulkan;
    impl Preset for ForVulkan {
        const CONFIG: Config = Config::new(Profile::Es).target_env(TargetEnv::Vulkan);
    }
    let bytes = Vec::from_iter((0..900_u32).map(|at| (at * at / 7) as u8));
    let input: Input<ForVulkan> = Unstructured::new(&bytes).arbitrary().unwrap();
    let case = TestCase::from_bytes(ForVulkan::CONFIG, &bytes).unwrap();
    assert_eq!(format!("{input:#?}"), case.to_string());
    assert!(input.self_check().is_pass());

    let plain: TestCase = Unstructured::new(&bytes).arbitrary().unwrap();
    let case = TestCase::from_bytes(Profile::Compute, &bytes).unwrap();
    assert_eq!(format!("{plain:?}"), case.to_string());
}

#[test]
fn loose_uniforms_do_not_come_back_as_a_block_that_was_turned_off() {
    let config = Config::new(Profile::Compute).without(Feature::UniformBlocks);
    let has_uniforms = |config: Config| {
        let small = config.without(Feature::Images).max_statements(20);
        let mut cases = (0..20).map(|seed| TestCase::from_seed(small, seed).unwrap());
        cases.any(|case| case.shaders().any(|glsl| glsl.contains("uniform")))
    };
    assert!(has_uniforms(config) && !has_uniforms(config.target_env(TargetEnv::Vulkan)));
}

const STORED: &str = "[require]\nGLSL >= 4.50\n[compute shader]\n#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int a; };
void main() { a *= 2; }
[test]\nssbo 0 16\n";

#[test]
fn a_case_that_doing_nothing_would_pass_is_inconclusive() {
    for (input, is_pass) in [(0, false), (3, true)] {
        let script = format!(
            "ssbo 0 subdata int 0 {input}\ncompute 1 1 1\nprobe ssbo int 0 0 == {}",
            input * 2
        );
        let case = TestCase::parse(vulkan(Profile::Basic), &format!("{STORED}{script}")).unwrap();
        let outcome = case.judge_spirv(case.spirv().unwrap());
        assert_eq!((outcome.is_pass(), kind(&outcome)), (is_pass, None));
    }
    assert!(!TestCase::from_seed(Profile::Cfg, 1).unwrap().judge_build(Ok(())).is_pass());
}

#[test]
fn a_stored_test_with_two_dispatches_or_a_wrong_probe_accuses_nobody() {
    for script in [
        "compute 1 1 1\ncompute 1 1 1\nprobe ssbo int 0 0 == 12",
        "compute 1 1 1\nprobe ssbo int 0 0 == 7",
    ] {
        let text = format!("{STORED}ssbo 0 subdata int 0 3\n{script}");
        let case = TestCase::parse(vulkan(Profile::Basic), &text).unwrap();
        assert_eq!(kind(&case.judge_spirv(case.spirv().unwrap())), None);
        let buffers = case.dispatch().map(|it| it.storage).unwrap_or_default();
        assert!(matches!(case.judge_buffers(&buffers), Outcome::Inconclusive(_)));
    }
}

#[test]
fn a_case_reads_back_from_its_text_as_an_editor_may_save_it() {
    let for_opengl = [Profile::Graphics, Profile::Link, Profile::Const].map(Config::new);
    for config in FOR_VULKAN.map(vulkan).into_iter().chain(for_opengl) {
        let case = TestCase::from_seed(config, 2).unwrap();
        let text = case.to_string();
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let read = TestCase::parse(config, &saved).unwrap();
            assert_eq!((read.to_string(), read.spirv()), (text.clone(), case.spirv()));
        }
        assert!(TestCase::parse(config, "no test").is_err());
    }
    let invalid = TestCase::from_seed(Profile::Invalid, 2).unwrap().to_string();
    assert!(!TestCase::parse(Profile::Invalid, &invalid).unwrap().is_valid());
}

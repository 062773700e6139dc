//! `self` and the reference both run what Vulkan's extensions add, and give the stated results.

use shakedown_cases::TestFile;
use shakedown_ir::{DeviceFunction, Editor, Environment, Opcode, Shader, Value};
use shakedown_oracles::{Fired, Implementation, Oracle, Pass, link_options};
use shakedown_reference_machine::checker_options;
use shakedown_test_files::{Module, ShaderTest};
use shakedown_verdict::{Kind, Verdict};

use crate::files_in;

#[test]
fn the_compiler_and_the_reference_pass_each_test() {
    let mut failures = Vec::new();
    for path in files_in("harness/oracles/tests/oracles/vulkan") {
        let test = TestFile::read(&path).unwrap().unwrap();
        for target in Implementation::ALL {
            let verdict = Oracle { target, ..Oracle::default() }.check_file(&test, &mut ());
            if verdict != Verdict::Pass {
                failures.push(format!("{path:?} on {target:?}: {verdict:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

const DESCRIPTORS: &str = include_str!("vulkan/descriptors.amber");

fn parse(text: &str) -> ShaderTest {
    ShaderTest::parse_amber(text).unwrap()
}

/// Replaces each use of `function` by its operand.
fn drop_all(shader: &mut Shader, function: DeviceFunction) -> bool {
    let main = shader.entry_point.unwrap();
    let editor = &mut Editor::new(shader, main);
    let is_one = |&it: &Value| *editor.function()[it].opcode() == Opcode::Device(function);
    let found: Vec<_> = editor.function().values().filter(is_one).collect();
    for &value in &found {
        editor.replace(value, editor.function()[value].operands()[0]).unwrap();
    }
    !found.is_empty()
}

#[test]
fn a_pass_that_loses_a_non_uniform_mark_is_named() {
    fn forget(shader: &mut Shader, _: &mut Fired) -> bool {
        drop_all(shader, DeviceFunction::NonUniform)
    }
    static PASSES: [Pass; 1] = [Pass::new("forget", forget)];
    let oracle = Oracle { passes: &PASSES, ..Oracle::default() };
    let verdict = oracle.check_shader_test(&parse(DESCRIPTORS), &mut ());
    let Verdict::Fail(failure) = verdict else { panic!("{verdict:?}") };
    assert_eq!((failure.kind, &*failure.step.to_string()), (Kind::WrongCode, "forget"));
}

#[test]
fn a_script_may_give_its_shader_as_a_module() {
    let verdict = |change: fn(&mut Shader, &mut ShaderTest)| {
        let mut test = parse(DESCRIPTORS);
        let section = test.shaders.pop().unwrap();
        let options = checker_options(section.stage, test.pipeline.as_ref());
        let object = shakedown_lower::lower(&shakedown_check::analyze(&section.source, &options).0);
        let mut program = shakedown_link::link_with(&[&object], &link_options(&test)).unwrap();
        change(&mut program.stages[0], &mut test);
        let words = shakedown_spirv::emit(&program.stages[0], Environment::Vulkan).unwrap();
        test.pipeline.as_mut().unwrap().modules.push(Module::new(section.stage, words));
        Oracle::default().check_shader_test(&parse(&test.to_string()), &mut ())
    };
    assert_eq!(verdict(|_, _| {}), Verdict::Pass);
    let unmarked = verdict(|shader, _| assert!(drop_all(shader, DeviceFunction::NonUniform)));
    assert!(
        matches!(&unmarked, Verdict::Undefined(why) if why.contains("non-uniform")),
        "{unmarked:?}"
    );
    let unspecialized = verdict(|_, test| test.pipeline.as_mut().unwrap().specializations.clear());
    assert!(!matches!(unspecialized, Verdict::Pass | Verdict::Skip(_)), "{unspecialized:?}");
}

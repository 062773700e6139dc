//! Reductions with a broken pass in the workers.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Trial};
use shakedown_campaign::{Campaign, Reduced, Seeds, Shard, Start, Triage, best_case, target_test};
use shakedown_cases::TestFile;
use shakedown_ir::{Editor, Op, Opcode, Shader};
use shakedown_oracles::{Choices, Implementation, Oracle, Pass, Profile};
use shakedown_reduce::{Dialect, Input, Output, Reduction};
use shakedown_verdict::Verdict;
use shakedown_workers::Pool;

const BROKEN: &[Pass] = &[Pass::new("forget", |shader, _| forget_subtractions(shader))];

const HANGING: &[Pass] = &[Pass::new("hang", |shader, _| {
    if forget_subtractions(shader) {
        thread::sleep(Duration::MAX);
    }
    // This outlasts the first short limit of a reduction, and not the second.
    static SLOW: Once = Once::new();
    SLOW.call_once(|| thread::sleep(Duration::from_millis(170)));
    false
})];

fn forget_subtractions(shader: &mut Shader) -> bool {
    let mut changed = false;
    for id in shader.functions.handles().collect::<Vec<_>>() {
        let mut editor = Editor::new(shader, id);
        for value in editor.function().values().collect::<Vec<_>>() {
            let instruction = &editor.function()[value];
            if let (Opcode::Op(Op::Sub), &[left, _]) =
                (instruction.opcode(), instruction.operands())
            {
                changed |= editor.replace(value, left).is_ok();
            }
        }
    }
    changed
}

fn this_program_as(role: &str) -> Vec<OsString> {
    vec![env::current_exe().unwrap().into(), role.into()]
}

fn pool(role: &str, time_limit: Duration) -> Pool {
    Pool {
        command: this_program_as(role),
        workers: NonZeroUsize::MIN,
        time_limit,
        stop: Arc::default(),
    }
}

/// The reduced case of the first failure whose detail has `symptom`. It must fail as the original
/// does, and only with the fault.
fn reduced_finding(profile: Profile, symptom: &str) -> TestFile {
    let folder = tempfile::tempdir().unwrap();
    let broken = || Oracle { passes: BROKEN, ..Oracle::default() };
    let shows_symptom = |&seed: &u64| {
        let Ok(test) = Choices::for_seed(&[profile], seed).generate(&mut ()) else { return false };
        matches!(broken().check_file(&test, &mut ()), Verdict::Fail(it) if it.detail.contains(symptom))
    };
    let first = (1..40).find(shows_symptom).expect("some case subtracts");
    let campaign = Campaign {
        corpus: None,
        targets: vec![Implementation::Compiler.into()],
        profiles: vec![profile],
        seeds: Seeds { first, count: Some(1), shard: Shard::WHOLE },
        start: Start::Afresh,
        time: None,
        folder: folder.path().to_owned(),
        triage: Triage {
            analyzer: Some(this_program_as("analyzer")),
            reduce_time: Duration::MAX,
            reduce_share: 100,
            ..Triage::default()
        },
    };
    let bucket = campaign
        .run(&pool("worker", Duration::from_secs(120)), |_, _| {})
        .unwrap()
        .buckets
        .pop()
        .unwrap();
    assert!(bucket.reduced == Reduced::Fully && bucket.key.features.is_some(), "{bucket:?}");

    let path = best_case(&bucket.folder).unwrap().unwrap();
    assert_eq!(path.file_stem().unwrap(), "reduced");
    let test = TestFile::read(&path).unwrap().unwrap();
    let verdict = broken().check_file(&test, &mut ());
    let Verdict::Fail(failure) = verdict else { panic!("{verdict:?}\n{test}") };
    assert_eq!(failure.signature(), bucket.failure.signature());
    assert_eq!(Oracle::default().check_file(&test, &mut ()), Verdict::Pass, "{test}");
    test
}

fn wrong_code_stays_a_true_report() {
    let test = reduced_finding(Profile::Compute, "");
    assert!(test.shaders()[0].source.lines().count() <= 15, "{test}");
    assert!(test.to_string().matches("probe").count() <= 2, "{test}");
    let reference = Oracle { target: Implementation::Reference, ..Oracle::default() };
    assert_eq!(reference.check_file(&test, &mut ()), Verdict::Pass, "{test}");
}

fn wrong_code_in_a_draw_comes_down_to_one_shader_and_one_probe() {
    // The fault also makes loops endless, and such a case needs no probe.
    let test = reduced_finding(Profile::Graphics, " of pixel ");
    let text = test.to_string();
    assert!(text.contains("[vertex shader passthrough]") && test.shaders().len() == 2, "{text}");
    // A result that shows only in a depth needs three lines to set up its test.
    let most_lines = if text.contains("gl_FragDepth") { 23 } else { 20 };
    assert!(text.lines().count() <= most_lines && text.matches("probe").count() == 1, "{text}");
    let reference = Oracle { target: Implementation::Reference, ..Oracle::default() };
    assert_eq!(reference.check_file(&test, &mut ()), Verdict::Pass, "{test}");
}

fn an_edit_script_and_its_shader_both_shrink() {
    let TestFile::Cfg(test) = reduced_finding(Profile::Cfg, "") else { panic!("it is no script") };
    assert!(test.steps.is_empty() && test.shader.lines().count() <= 20, "{test}");
}

fn a_hang_is_confirmed_with_the_whole_time_limit() {
    let pool = pool("hanging-worker", Duration::from_millis(1500));
    let reduction = Reduction {
        test: target_test(&pool, &Implementation::Compiler.into()).unwrap(),
        jobs: pool.workers,
        stop: pool.stop,
        analyzer: this_program_as("analyzer"),
        dialect: Dialect::default(),
        time_limit: None,
        time: None,
    };
    let source = "uniform float u, v;\nvoid main() { gl_FragDepth = sin(u) - u; }\n";
    let (input, folder) =
        (Input::of_text("a.frag".into(), source.into()), tempfile::tempdir().unwrap());
    let output = Output::new(folder.path(), &input, &[]).unwrap();
    let ending = reduction.run(&input, &output, &mut |_| {}).unwrap();
    let result = fs::read_to_string(output.path()).unwrap();
    assert_eq!(ending.signature.as_deref(), Some("timeout in hang"));
    assert!(result.contains('-') && ending.best.tokens < ending.original.tokens, "{result}");
}

fn main() -> anyhow::Result<()> {
    match env::args().nth(1).as_deref() {
        Some("worker") => return shakedown_campaign::serve(BROKEN),
        Some("hanging-worker") => return shakedown_campaign::serve(HANGING),
        Some("analyzer") => return shakedown_reduce::serve(),
        _ => {}
    }
    let tests: [(&str, fn()); 4] = [
        (
            "wrong_code_in_a_draw_comes_down_to_one_shader_and_one_probe",
            wrong_code_in_a_draw_comes_down_to_one_shader_and_one_probe,
        ),
        ("wrong_code_stays_a_true_report", wrong_code_stays_a_true_report),
        ("an_edit_script_and_its_shader_both_shrink", an_edit_script_and_its_shader_both_shrink),
        (
            "a_hang_is_confirmed_with_the_whole_time_limit",
            a_hang_is_confirmed_with_the_whole_time_limit,
        ),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit()
}

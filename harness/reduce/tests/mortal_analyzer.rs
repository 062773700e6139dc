//! Reductions with a front end that ends the analyzer.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use shakedown_cases::TestFile;
use shakedown_oracles::Oracle;
use shakedown_reduce::{Dialect, Input, Output, Progress, Reduction, Runner, TargetTest, Test};
use shakedown_syntax::Environment;

/// An analyzer that gets requests up to the first that contains `fatal`, and then does `death`.
fn mortal_analyzer(fatal: &str, death: &str) -> Vec<OsString> {
    let filter = format!(
        r#"while IFS= read -r line; do
            case $line in *{fatal}*) {death};; esac; printf '%s\n' "$line"
        done | "$0" "$1""#
    );
    ["sh", "-c", &filter]
        .map(OsString::from)
        .into_iter()
        .chain([env::current_exe().unwrap().into(), "analyzer".into()])
        .collect()
}

fn reduce(test: Test, analyzer: Vec<OsString>, source: &str) -> (String, Progress) {
    let reduction = Reduction {
        test,
        jobs: NonZeroUsize::MIN,
        stop: Arc::default(),
        analyzer,
        dialect: Dialect::default(),
        time_limit: None,
        time: None,
    };
    let (input, folder) =
        (Input::of_text("a.frag".into(), source.into()), tempfile::tempdir().unwrap());
    let output = Output::replacing(folder.path().join("result"));
    let ending = reduction.run(&input, &output, &mut |_| {}).unwrap();
    (fs::read_to_string(output.path()).unwrap(), ending)
}

/// Shakedown's compiler, in this process.
fn closure_test() -> Test {
    let new_runner = |_| -> Runner {
        Box::new(|extension, bytes, _| {
            let test = TestFile::parse(str::from_utf8(bytes)?, extension)?;
            Ok(test.map(|test| Oracle::default().check_file(&test, &mut ())))
        })
    };
    Test::Target(TargetTest {
        name: "closure".into(),
        api: Environment::OpenGl,
        is_third_party: false,
        is_our_compiler: true,
        time_limit: Duration::MAX,
        new_runner: Box::new(new_runner),
    })
}

fn is_finished_only_if_the_analyzer_lives() {
    let source = "#version 450\nint idle;\nvoid main() { absent; }\n";
    for (fatal, is_finished) in [("Next", false), ("Nothing", true)] {
        let (result, ending) = reduce(closure_test(), mortal_analyzer(fatal, "exit"), source);
        assert_eq!(ending.finished, is_finished, "{ending:?}");
        assert!(!result.contains("idle"), "{result}");
    }
}

fn survives(fatal: &str, death: &str) {
    let test = Test::Command { command: "grep -q cos".into(), guard: false };
    let source = "uniform float u;\nvoid main() { gl_FragColor = vec4(cos(u), u, 1.0, 2.0); }\n";
    let (result, ending) = reduce(test, mortal_analyzer(fatal, death), source);
    assert!(result.contains("cos") && !result.contains("2.0"), "{result}");
    assert!(!ending.finished && ending.gave_up[0].contains("helper"), "{ending:?}");
}

fn main() -> anyhow::Result<()> {
    if env::args().nth(1).as_deref() == Some("analyzer") {
        return shakedown_reduce::serve();
    }
    let tests: [(&str, fn()); 5] = [
        ("is_finished_only_if_the_analyzer_lives", is_finished_only_if_the_analyzer_lives),
        ("survives_a_crash_of_the_parser", || survives("Survey*Parses", "exit")),
        ("survives_a_hang_of_the_parser", || survives("Survey*Parses", "continue")),
        ("survives_a_crash_of_the_checker", || survives("Survey*Compiles", "exit")),
        ("survives_a_crash_in_a_step", || survives("Next", "exit")),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit()
}

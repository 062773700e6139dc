//! The profiles `es`, `preprocessor` and `invalid`: they raise no alarm, and their oracles can.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use shakedown_cases::TestFile;
use shakedown_generate::{BrokenShader, seed_bytes};
use shakedown_oracles::{Choices, Oracle, Profile};
use shakedown_test_files::{CompileTest, Stage};
use shakedown_verdict::Verdict;

use crate::seeded;

fn case(profile: Profile, seed: u64) -> TestFile {
    Choices::for_seed(&[profile], seed).generate(&mut ()).expect("the case is conclusive")
}

/// `None` for a pass.
fn signature(text: &str, extension: &str) -> Option<String> {
    let test = TestFile::parse(text, extension).unwrap().unwrap();
    match Oracle::default().check_file(&test, &mut ()) {
        Verdict::Pass => None,
        Verdict::Fail(failure) => Some(failure.signature()),
        other => Some(other.status().to_owned()),
    }
}

/// Whether one of the first seeds' cases stops passing once `from` is replaced by `to`.
fn is_noticed(profile: Profile, from: &str, to: &str) -> bool {
    let texts = (0..60).map(|seed| case(profile, seed).to_string());
    let mut texts = texts.filter(|text| text.contains(from));
    texts.any(|text| signature(&text.replace(from, to), "shader_test").is_some())
}

fn choices() -> impl Strategy<Value = Choices> {
    let profiles = select(&[Profile::Es, Profile::Preprocessor, Profile::Invalid]);
    (profiles, vec(any::<u8>(), 0..4000))
        .prop_map(|(profile, bytes)| Choices { config: profile.config(), bytes })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn no_case_fails(choices in choices()) {
        if let Verdict::Fail(failure) = Oracle::default().check_generated(&choices, &mut ()) {
            prop_assert!(false, "{:#}", failure);
        }
    }
}

/// A slip in a rare form would be a false alarm, so this takes many cases and only checks them.
#[test]
fn every_name_in_a_macro_shader_is_declared() {
    for seed in 0..300 {
        let test = case(Profile::Preprocessor, seed);
        let options = shakedown_syntax::Options::new(Stage::Compute);
        let (_, diagnostics) = shakedown_check::analyze(&test.shaders()[0].source, &options);
        assert!(!diagnostics.has_errors(), "{test}");
    }
}

#[test]
fn every_rule_is_refused_on_its_line_and_its_twin_compiles() {
    let mut unseen: BTreeSet<_> = BrokenShader::rules().collect();
    assert!(unseen.len() >= 150 && unseen.len() == BrokenShader::rules().count());
    let mut failures = BTreeSet::new();
    let noise = seed_bytes(0);
    let kinds = [(0, 0), (1, 0), (2, 3), (3, 0), (0, 3)];
    // These pick the language, the smallest program, OpenGL or Vulkan, and the rule.
    let starts = kinds.iter().flat_map(|it| (0..=255).map(|rule| [it.0, 0, it.1, rule, 0]));
    for (start, noise) in starts.zip(noise.windows(40).step_by(12)) {
        let choices =
            Choices { config: Profile::Invalid.config(), bytes: [&start, noise].concat() };
        let Ok(TestFile::Compile(test)) = choices.generate(&mut ()) else { panic!("{start:?}") };
        let rule = test.broken_rule().unwrap();
        unseen.remove(&*rule.name);
        if let Some(signature) = signature(&test.shader.source, "comp") {
            failures.insert(format!("{}: {signature}", rule.name));
        }
    }
    assert_eq!((unseen, failures), Default::default());
}

#[test]
fn the_oracle_of_broken_rules_can_fail() {
    let config = "// [config]\n// expect_result: fail\n// [end config]";
    for (line, mended, before, expected) in [
        ("int a = 1.0;", "int a = 1;", "", None),
        ("int a = 1;", "int a = 2;", "", Some("accepted in check: rule-2")),
        ("int a = 1.0;", "int a = ;", "", Some("rejected in check")),
        ("", "", "int a = 1.0;", Some("rejected in check")),
        ("int a;", "float b;", "", Some("rejected in error-place: rule-2")),
    ] {
        let after = if mended == "float b;" { "float c = b;" } else { "" };
        for line_end in ["\n", "\r\n", "\r"] {
            let comment = format!("// shakedown breaks rule-2; mended: {mended}");
            let text = format!("#version 450\n{before}\n{line} /**/\n{comment}\n{after}\n{config}");
            let text = text.replace('\n', line_end);
            assert!(
                CompileTest::parse(&text, Stage::Compute).unwrap().unwrap().broken_rule().is_some()
            );
            let found = signature(&text, "comp");
            let fits = |found: &String| expected.is_some_and(|start| found.starts_with(start));
            assert!(found.as_ref().map_or(expected.is_none(), fits), "{found:?} for {text}");
        }
    }
}

/// Each change stands for a fault of a preprocessor.
#[test]
fn probes_notice_a_wrong_expansion() {
    for (from, to) in [
        ("__LINE__", "(__LINE__ + 1)"),
        ("#ifndef", "#ifdef"),
        ("#elif", "#elif 0 &&"),
        ("XCAT(m", "CAT(m"),
        ("f EMPTY", "f"),
        ("#undef m", "#pragma m"),
    ] {
        assert!(is_noticed(Profile::Preprocessor, from, to), "{from}");
    }
}

#[test]
fn reduced_precisions_stay_and_matter() {
    let texts: Vec<_> = (0..16).map(|seed| case(Profile::Es, seed).to_string()).collect();
    for piece in
        ["310 es", "320 es", "precision mediump float;", "mediump i", "mediump vec", "lowp "]
    {
        assert!(texts.iter().any(|text| text.contains(piece)), "{piece}");
    }
    assert!(is_noticed(Profile::Es, "hash * 31u", "hash * 33u"));
    // On the reference, values that needed `mediump` do not fit `lowp`.
    let oracle =
        Oracle { target: shakedown_oracles::Implementation::Reference, ..Oracle::default() };
    let is_spoilt = |text: &&String| {
        let test = TestFile::parse(&text.replace("mediump", "lowp"), "shader_test");
        oracle.check_file(&test.unwrap().unwrap(), &mut ()) != Verdict::Pass
    };
    assert!(texts.iter().filter(is_spoilt).count() > 8);
}

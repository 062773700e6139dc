//! Shaders that break one rule: the profile `invalid`, and what is checked beyond their rejection.

use arbitrary::Unstructured;
use shakedown_cases::TestFile;
use shakedown_generate::{BrokenShader, Config};
use shakedown_syntax::Severity;
use shakedown_test_files::{BrokenRule, CompileTest, Stage};
use shakedown_test_making::language;

use crate::{Cause, Failure, Kind, Step, compile};

/// The case that `input` stands for.
pub(crate) fn generate(input: &mut Unstructured, config: Config) -> TestFile {
    let BrokenShader { rule, version, is_for_vulkan, before, broken_line, mended_line, after } =
        BrokenShader::new(input, config);
    let comment = BrokenRule::comment(rule, &mended_line);
    // It comes last, since nothing may come before the `#version` of GLSL ES.
    let config = CompileTest::failing_config(language(version), is_for_vulkan);
    let text = format!("{before}{broken_line}\n{comment}\n{after}\n{config}");
    let test = CompileTest::parse(&text, Stage::Compute).ok().flatten();
    TestFile::Compile(test.expect("the text has a `[config]` comment"))
}

/// The first error of a rejected shader must be on the line that breaks the rule.
pub(crate) fn check_place(test: &CompileTest, rule: &BrokenRule) -> Result<(), Failure> {
    let source = &test.shader.source;
    let options = compile::options(&test.shader, None, &test.requirements);
    let (_, diagnostics) = shakedown_check::analyze(source, &options);
    let first = diagnostics.iter().find(|found| found.severity == Severity::Error);
    let on_line = rule.line.start..=rule.line.end;
    if first.is_some_and(|error| on_line.contains(&error.span.range().start)) {
        return Ok(());
    }
    let detail = format!(
        "the first error is not on the line that breaks {}\n{}",
        rule.name,
        diagnostics.render("shader", source)
    );
    Err(Failure::new(Kind::Rejected, &Step::ErrorPlace, detail)
        .with_cause(Cause::verbatim(rule.name.clone())))
}

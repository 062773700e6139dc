//! Tests of the preprocessor and the parser through the crate's public interface.

mod grammar;
mod includes;
mod limits;
mod macros;
mod messages;
mod preprocessor;
mod source_map;
mod vulkan;
mod words;

use shakedown_syntax::{
    Diagnostics, Environment, Include, IncludedFile, Options, Parsed, Severity, Stage, preprocess,
};

fn options() -> Options<'static> {
    Options::new(Stage::Compute)
}

/// As `compile --target-env vulkan` has them.
fn lenient() -> Options<'static> {
    Options { environment: Environment::Vulkan, lenient: true, ..options() }
}

/// A resolver that has `files`, as name and text.
fn files<'a>(
    files: &'a [(&str, &str)],
) -> impl Fn(&Include<'_>) -> Result<IncludedFile, String> + 'a {
    |include| {
        let &(name, text) = files.iter().find(|it| it.0 == include.path).ok_or("no such file")?;
        Ok(IncludedFile::new(name, text))
    }
}

fn parse(source: &str) -> Parsed {
    shakedown_syntax::parse(source, &options())
}

#[track_caller]
fn parse_valid(source: &str) -> Parsed {
    let parsed = parse(source);
    assert!(!parsed.diagnostics.has_errors(), "{}", parsed.diagnostics.render("test", source));
    parsed
}

/// A GLSL 4.60 shader whose `main` holds `statements`.
fn in_main(statements: &str) -> String {
    format!("#version 460\nvoid main() {{\n{statements}\n}}\n")
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn messages(diagnostics: &Diagnostics, severity: Severity) -> Vec<&str> {
    diagnostics.iter().filter(|it| it.severity == severity).map(|it| &*it.message).collect()
}

/// Checks that each source has exactly one error, which contains the text beside it.
#[track_caller]
fn assert_rejected(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let parsed = parse(source);
        let errors = messages(&parsed.diagnostics, Severity::Error);
        assert!(
            matches!(errors[..], [only] if only.contains(expected)),
            "{source:.200}\n{errors:?}"
        );
    }
}

/// Checks what each source preprocesses to, without its `#version` line.
#[track_caller]
fn assert_expands(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let (text, diagnostics) = preprocess(source, &options());
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", source));
        assert_eq!(on_one_line(text.split_once('\n').unwrap().1), *expected, "{source}");
    }
}

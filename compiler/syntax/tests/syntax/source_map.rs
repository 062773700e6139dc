//! Spans, lines and diagnostics in a map of several files.

use expect_test::expect;
use shakedown_syntax::{
    Diagnostic, Environment, Options, Parsed, SourceFile, SourceMap, Span, parse_file,
    preprocess_file, render_across,
};

use crate::{files, options, parse};

const HEAD: &str = "#version 450\r\n#extension GL_GOOGLE_include_directive : require\n";

/// Parses `text` as `a.comp`, which may include `others`.
fn read<'a>(text: &'a str, others: &[(&str, &str)]) -> (SourceMap<'a>, Parsed) {
    let mut sources = SourceMap::new(SourceFile::new("a.comp", text));
    let parsed = parse_file(&mut sources, &Options { includes: Some(&files(others)), ..options() });
    (sources, parsed)
}

fn global_spans(parsed: &Parsed) -> Vec<Span> {
    parsed.tree.globals.iter().map(|&id| parsed.tree[id].span).collect()
}

#[test]
fn a_span_is_eight_bytes() {
    assert_eq!(size_of::<Span>(), 8);
}

#[test]
fn spans_grow_in_the_order_of_reading_and_keep_their_text() {
    let text = format!("{HEAD}int a;\n#inc\\\nlude <b>\n  int \\\n c;\n#include <b>\nint e;");
    let (sources, parsed) =
        read(&text, &[("b", "\u{feff}#include <d>\n/* é */ int b;"), ("d", "int d;")]);
    let spans = global_spans(&parsed);
    assert!(spans.is_sorted_by(|earlier, later| earlier.end < later.start));
    let describe = |span: &Span| {
        let (place, text) = (sources.locate(span.start), sources.text(*span).unwrap());
        format!("{}:{}:{} {text:?}\n", sources[place.file].name(), place.line, place.column)
    };
    expect![[r#"
        a.comp:3:1 "int a;"
        d:1:1 "int d;"
        b:2:9 "int b;"
        a.comp:6:3 "int \\\n c;"
        d:1:1 "int d;"
        b:2:9 "int b;"
        a.comp:9:1 "int e;"
    "#]]
    .assert_eq(&spans.iter().map(describe).collect::<String>());
    assert!(sources.files().iter().map(SourceFile::name).eq(["a.comp", "b", "d"]));
    assert_eq!(sources.text(sources.line_around(spans[3].start)), Some("  int \\"));
    assert_eq!(sources.text(spans[0].to(spans[3])), None);
}

#[test]
fn any_span_can_be_shown() {
    let text = "#include <b>\n#line 0 \"x\"\n#include <c>";
    let (sources, _) = read(text, &[("b", ""), ("c", "\ré")]);
    for (start, end) in (0..50).flat_map(|start| (0..50).map(move |end| (start, end))) {
        let text = Diagnostic::warning(Span::new(start, end), "odd").render_in(&sources);
        let (name, line) = sources.presumed(start);
        assert!(text.contains(&format!("┌─ {name}:{line}:")), "{text}");
    }
    assert_eq!(sources.presumed(u32::MAX), ("x", 1));
}

#[test]
fn an_included_file_gives_the_diagnostics_that_it_gives_alone() {
    let main = "#extension GL_GOOGLE_include_directive : require\n#include \"b.comp\"";
    for text in [
        "void main() { int a = 1 int b; }",
        "void main() {\n  int a = 1\n  int b;\n}",
        "#define N 1\n#def\\\nine N 2\nint a = \\\r\n @;",
        "\u{feff}#if 0\n#else\n#else\n#endif\n/* open",
        "#if 1\nint a;",
        "#endif",
        "void main() {\n#pragma debug(on)\n}",
        "int a; \0",
        "void main() {",
    ] {
        let (sources, included) = read(main, &[("b.comp", text)]);
        let alone = parse(text).diagnostics;
        assert!(alone.has_errors(), "{text}");
        assert_eq!(included.diagnostics.render_in(&sources), alone.render("b.comp", text));
    }
}

#[test]
fn an_error_of_the_options_is_at_the_start() {
    let mut sources = SourceMap::new(SourceFile::new("a.comp", "#version 110\n#define A 2"));
    let defines = [("GL_A", "1"), ("A", "1")].map(|(name, value)| (name.into(), value.into()));
    let options = Options { defines: &defines, environment: Environment::Vulkan, ..options() };
    let diagnostics = parse_file(&mut sources, &options).diagnostics;
    assert!(diagnostics.iter().map(|it| sources.locate(it.span.start).line).eq([1, 1, 2]));
    assert!(diagnostics.render_in(&sources).contains("defined before the shader was read"));
}

#[test]
fn the_preprocessor_counts_the_lines_of_its_own_text() {
    let text = "#version 450\n\n  int a = __LINE__;\n#line 20\nint b = __LINE__;";
    let mut sources = SourceMap::new(SourceFile::new("a.shader_test", text).starting_on_line(9));
    let (output, _) = preprocess_file(&mut sources, &options());
    assert_eq!(output, "#version 450\n\n  int a = 3;\n\nint b = 20;\n");
}

#[test]
fn a_name_from_line_lasts_until_a_number_replaces_it() {
    let text = format!(
        "{HEAD}#line 7 \"lib\\\\x.glsl\"\nint a;\n#include <b>\nint c;\n#line 30\nint d;\n#line 40 2\nint e;"
    );
    let (sources, parsed) = read(&text, &[("b", "\nint b;")]);
    let places: Vec<_> =
        global_spans(&parsed).iter().map(|it| sources.presumed(it.start)).collect();
    let named = "lib\\\\x.glsl";
    assert_eq!(places, [(named, 7), ("b", 2), (named, 9), (named, 30), ("a.comp", 10)]);
}

#[test]
fn each_label_quotes_its_own_file() {
    let text = format!("{HEAD}#include <b.glsl>\n#line 11 \"c.glsl\"\nint scale;");
    let (sources, parsed) = read(&text, &[("b.glsl", "\nfloat scale;")]);
    let spans = global_spans(&parsed);
    let error =
        Diagnostic::error(spans[1], "the types differ").with_note_at(spans[0], "declared here");
    expect![[r#"
        error: the types differ
           ┌─ c.glsl:11:1
           │
        11 │ int scale;
           │ ^^^^^^^^^^
           │
           ┌─ b.glsl:2:1
           │
         2 │ float scale;
           │ ------------ declared here
           │
           = without `#line`, this is line 5 of a.comp

    "#]]
    .assert_eq(&error.render_in(&sources));

    let other = SourceMap::new(SourceFile::new("d.comp", "bool scale;"));
    let text = render_across("they differ", [(&sources, spans[0]), (&other, Span::new(5, 10))]);
    assert!(text.contains("b.glsl:2:1") && text.contains("d.comp:1:6"), "{text}");
}

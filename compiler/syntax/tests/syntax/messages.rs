//! Syntax errors, recovery from them, and how they are shown.

use expect_test::expect;
use shakedown_syntax::{Diagnostic, SourceFile, SourceMap, Span};

use crate::{assert_rejected, in_main, parse};

fn error_lines(source: &str) -> Vec<u32> {
    let sources = SourceMap::new(SourceFile::new("a", source));
    parse(source).diagnostics.iter().map(|error| sources.locate(error.span.start).line).collect()
}

#[test]
fn a_broken_statement_gives_one_error_and_hides_no_other() {
    for (statement, expected) in [
        ("a = ;", "expected an expression, found `;`"),
        ("a = 1", "expected `;` after this"),
        ("f(a b);", "expected `,` or `)`"),
        ("f(a;", "expected `,` or `)`"),
        ("a[] = 1;", "expected an index"),
        ("a.length(1);", "takes no arguments"),
        ("a = vec2;", "expected `(`"),
        ("a = b ? c;", "expected `:`"),
        ("int if;", "found the keyword `if`"),
        ("int a[2] = { 1, , 2 }, b;", "expected an expression"),
        ("int a[1] = {,};", "expected an expression"),
        ("struct S { int a = 1; int b; } s;", "cannot have an initializer"),
        ("struct S {} s;", "at least one member"),
        ("if (a +) { b; } else { c; }", "expected an expression"),
        ("if (a) b; else if (c d) e; else f;", "expected `)`"),
        ("if (a { b; }", "expected `)`"),
        ("else { a; }", "has no `if`"),
        ("for (int i = ; i < 2; i++) { a; }", "expected an expression"),
        ("for (a; b) c;", "expected `;`"),
        ("while (bool b) {}", "expected `=`"),
        ("do { a; } until (b);", "expected `while`"),
        ("switch (a) { case 1 b; default: c; }", "expected `:`"),
        ("void inner() { a; }", "inside another"),
        ("goto end;", "reserved word"),
        ("a = b @ c;", "the character `@`"),
    ] {
        assert_rejected(&[(&in_main(&format!("{statement}\nb = 2;")), expected)]);
        assert_eq!(error_lines(&in_main(&format!("{statement}\nb = ;"))), [3, 4], "{statement}");
    }
}

#[test]
fn a_broken_declaration_gives_one_error_and_hides_no_other() {
    for (declaration, expected) in [
        ("}", "expected a declaration"),
        ("return;", "expected a declaration"),
        ("void f(int a int b) { a; }", "expected `,` or `)`"),
        ("layout() in;", "the name of a layout qualifier"),
        ("layout(a = ) uniform B { int x; } b[2];", "expected an expression"),
        ("uniform B { int; int y; };", "the name of a member"),
        ("precision float;", "expected `lowp`"),
        ("struct S { int a; }", "expected `;` after this"),
    ] {
        assert_rejected(&[(&format!("#version 460\n{declaration}\nint b;"), expected)]);
        assert_eq!(error_lines(&format!("#version 460\n{declaration}\nint b = ;")), [2, 3]);
    }
}

#[test]
fn a_shader_that_ends_early_gives_one_error() {
    assert_rejected(&[
        ("void main() { if (a) { { b;", "this `{` has no `}`"),
        ("void main() { f(a, ", "found the end of the shader"),
        ("void f() { a;\nvoid main() { b; }", "inside another"),
    ]);
}

#[test]
fn errors_show_their_lines_and_advice() {
    let source =
        "#version 330\n#define N 1\n#define N 2\nbuffer B { int n; };\n\t/* é */ double d;";
    let sources = SourceMap::new(SourceFile::new("a.comp", source).starting_on_line(11));
    expect![[r#"
        error: the macro `N` is defined again, differently
           ┌─ a.comp:13:9
           │
        13 │ #define N 2
           │         ^
           │
           ┌─ a.comp:12:9
           │
        12 │ #define N 1
           │         - the earlier definition

        error: expected `;`, found `{`
           ┌─ a.comp:14:10
           │
        14 │ buffer B { int n; };
           │          ^
           │
           = `buffer` needs GLSL 4.30 or the extension GL_ARB_shader_storage_buffer_object

        error: `double` is a reserved word in GLSL 3.30
           ┌─ a.comp:15:10
           │
        15 │     /* é */ double d;
           │             ^^^^^^
           │
           = `double` needs GLSL 4.00 or the extension GL_ARB_gpu_shader_fp64

    "#]]
    .assert_eq(&parse(source).diagnostics.render_in(&sources));
}

#[test]
fn huge_lines_and_control_characters_are_shown_short_and_harmless() {
    let padding = "é".repeat(100_000);
    let source =
        format!("/*{padding}\u{1b}[2J\u{202e}*/ @ /*\u{9b}{padding}*/\n#error \u{7}{padding}");
    let text = parse(&source).diagnostics.render("a\u{1b}.frag", &source);
    assert!(
        text.len() < 3000 && text.contains(".frag:1:100011") && text.contains("*/ @ /*"),
        "{text}"
    );
    assert!(!text.contains(['\u{1b}', '\u{202e}', '\u{9b}', '\u{7}']));
}

#[test]
fn any_span_can_be_shown() {
    let sources = SourceMap::new(SourceFile::new("a", "é\r\n\rb\n"));
    for (start, end) in (0..9).flat_map(|start| (0..9).map(move |end| (start, end))) {
        let text = Diagnostic::warning(Span::new(start, end), "odd").render_in(&sources);
        assert!(text.starts_with("warning: odd"));
    }
    let places = [2, 4, 5, 99].map(|offset| sources.locate(offset));
    assert_eq!(places.map(|it| (it.line, it.column)), [(1, 2), (2, 1), (3, 1), (4, 1)]);
}

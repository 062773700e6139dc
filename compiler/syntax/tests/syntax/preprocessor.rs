//! Characters, comments and every directive but `#define` and `#undef`.

use shakedown_syntax::{Extension, ExtensionSet, Options, Profile, Severity, Version, preprocess};

use crate::{assert_expands, assert_rejected, messages, options, parse, parse_valid};

#[test]
fn comments_continuations_and_line_endings() {
    assert_expands(&[
        ("a/**/b /*/ é */ c // d\ne", "a b c e"),
        ("a // b \\\n c \n d", "a d"),
        ("fl\\\noat +\\\r\n= /\\\r* x *\\\n/ y", "float += y"),
        ("#def\\\nine A 1 \\\n + 2\nA", "1 + 2"),
        ("#define A 1 /*\n*/ 2\nA", "1 2"),
        ("/* c */ # /**/ define A 1\rA", "1"),
        ("\u{feff}#version 450\r\n#\r\n__LINE__\r__LINE__\n\\\n__LINE__", "3 4 6"),
        ("#define UNUSED é @ \"\n", ""),
        ("#if 1\na\n#endif", "a"),
    ]);
    assert_rejected(&[
        ("void main() { /* never closed }", "no `*/`"),
        ("int é;", "U+00E9"),
        ("int a \\ \n;", "the character `\\`"),
        ("int a\0;", "U+0000"),
        ("// a\0b", "U+0000"),
        ("#\0v\0e\0", "UTF-16"),
        ("int a; # define B", "start of a line"),
    ]);
}

#[test]
fn conditions_follow_the_rules_of_cpp() {
    for condition in [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
        "7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1",
        "(6 & 3) == 2 && (6 | 3) == 7 && (6 ^ 3) == 5 && ~0 == -1 && +1 == !0",
        "1 << 40 > 0xFFFFFFFF && -8 >> 1 == -4 && 010 == 8",
        "1 <= 1 && 1 >= 1 && 0 < 1 && 2 != 1 && !(1 < 1) && !(1 > 1)",
        "-1 > 0u && -1 < 0",
        "1 || 1 / 0",
        "!(0 && 1 % 0)",
        "(-0x7FFFFFFFFFFFFFFF - 1) / -1 < 0",
        "UNKNOWN == 0",
        "defined TWO && defined(TWO) && !defined UNKNOWN && defined __LINE__",
        "TWICE(TWO) == 4",
        "HAS_TWO",
    ] {
        let macros = "#define TWO 2\n#define TWICE(a) 2 * a\n#define HAS_TWO defined(TWO)";
        let source =
            format!("{macros}\n#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif");
        assert_expands(&[(&source, "yes")]);
    }
}

#[test]
fn bad_conditions_are_errors() {
    for (condition, expected) in [
        ("", "where a value should be"),
        ("1 +", "where a value should be"),
        ("(1", "has no `)`"),
        ("1 2", "expected the end"),
        ("1 ? 2 : 3", "expected the end"),
        ("1 ^^ 0", "no operator `^^`"),
        ("1.0", "only with integers"),
        ("09", "octal"),
        ("1 / 0", "division by zero"),
        ("1 << 64", "0 to 63"),
        ("defined", "takes one name"),
        ("defined(A", "takes one name"),
    ] {
        assert_rejected(&[(&format!("#if {condition}\n#endif"), expected)]);
    }
    assert_rejected(&[("#version 300 es\n#if UNKNOWN\n#endif", "`UNKNOWN` is not a macro")]);
    parse_valid("#version 300 es\n#if defined UNKNOWN && UNKNOWN\n#endif");
}

#[test]
fn exactly_one_group_is_taken() {
    assert_expands(&[
        ("#if 0\na\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif", "b"),
        ("#ifdef A\na\n#else\nb\n#endif\n#ifndef A\nc\n#endif", "b c"),
        ("#if 1\na\n#elif 1 / 0\nb\n#endif", "a"),
        ("#if 0\n#if 1\na\n#else\nb\n#endif\n#else\nc\n#endif", "c"),
        ("#if 0\n#wrong é\n#error\n#version\n#if (\n#endif\nx # endif\n#endif\na", "a"),
        ("#if 0\n/*\n#else\n*/ a\n#endif\nb", "b"),
    ]);
    assert_rejected(&[
        ("#endif", "has no `#if`"),
        ("#else", "has no `#if`"),
        ("#elif 1", "has no `#if`"),
        ("#if 1", "has no `#endif`"),
        ("void main() {\n#if 0\n}", "has no `#endif`"),
        ("#if 1\n#else\n#else\n#endif", "cannot follow `#else`"),
        ("#if 0\n#else\n#elif 1\n#endif", "cannot follow `#else`"),
        ("#ifdef\n#endif", "expected the name"),
        ("#ifdef A B\n#endif", "expected the end"),
        ("#if 1\n#endif A", "expected the end"),
    ]);
}

#[test]
fn version_selects_the_language() {
    for (source, expected) in [
        ("", Version { number: 110, profile: Profile::Compatibility }),
        ("// first\n/* second */ #version 140", Version { number: 140, profile: Profile::Core }),
        ("#version 330 core", Version::desktop(330)),
        ("#version 460 compatibility", Version { number: 460, profile: Profile::Compatibility }),
        ("#version 100", Version::es(100)),
        ("#version 320 es", Version::es(320)),
    ] {
        assert_eq!(parse_valid(source).version, expected);
    }
    assert_rejected(&[
        ("#version", "needs a number"),
        ("#version 200\nuint a;", "no GLSL version 200"),
        ("#version 99999999999999999999", "no GLSL version"),
        ("#version 300", "`#version 300 es`"),
        ("#version 100 es", "takes no profile"),
        ("#version 140 core", "takes no profile"),
        ("#version 450 es", "`core` and `compatibility`"),
        ("#version 450 core 1", "expected the end"),
        ("#version 450\n#version 450", "must come once"),
        ("#define A\n#version 450\nlayout(std140) uniform;", "must come once"),
    ]);
}

#[test]
fn predefined_macros_depend_on_the_version() {
    let names = "__VERSION__ GL_ES GL_core_profile GL_compatibility_profile GL_ARB_gpu_shader5";
    for (version, expected) in [
        ("120", "120 GL_ES GL_core_profile GL_compatibility_profile 1"),
        ("450", "450 GL_ES 1 GL_compatibility_profile 1"),
        ("150 compatibility", "150 GL_ES 1 1 1"),
        ("310 es", "310 1 GL_core_profile GL_compatibility_profile GL_ARB_gpu_shader5"),
    ] {
        assert_expands(&[(&format!("#version {version}\n{names}"), expected)]);
    }
}

#[test]
fn line_renumbers_as_the_version_says() {
    assert_expands(&[
        ("#version 330\n#line 10\n__LINE__ __FILE__", "10 0"),
        ("#version 150\n#line 10\n__LINE__", "11"),
        ("#version 100\n#line 10\n__LINE__", "10"),
        ("#version 330\n#define N 5\n#line (N * 2) N\n\n__LINE__\n#line 1\n__FILE__", "11 5"),
        ("#version 330\n#line \\\n 10 /*\n*/\n__LINE__", "10"),
        ("#define HERE __LINE__\n\nHERE", "3"),
    ]);
    assert_rejected(&[
        ("#line", "where a value should be"),
        ("#line x", "not a macro"),
        ("#line 1 2 3", "expected the end"),
        ("#line -1", "from 0 to"),
    ]);
}

#[test]
fn extension_directives_change_the_state_in_order() {
    let parsed = parse_valid(
        "#version 150\n#extension all : warn\n#extension GL_ARB_gpu_shader5 : require\n\
         #extension GL_ARB_compute_shader : disable\n#extension all : disable\n",
    );
    let state_of = |extension| -> Vec<_> {
        let states = parsed.extensions.iter().map(|it| parsed.extensions_at(it.span.end));
        states.map(|it| (it.enabled.contains(extension), it.warned.contains(extension))).collect()
    };
    let (off, on, warned) = ((false, false), (true, false), (true, true));
    assert_eq!(state_of(Extension::ArbGpuShader5), [warned, on, on, off]);
    assert_eq!(state_of(Extension::ArbComputeShader), [warned, warned, off, off]);
    assert_eq!(state_of(Extension::OesGpuShader5), [off; 4]);
    assert!(!parsed.extensions_at(0).enabled.contains(Extension::ArbGpuShader5));

    let geometry = parse_valid("#version 310 es\n#extension GL_OES_geometry_shader : enable");
    assert!(geometry.extensions_at(u32::MAX).enabled.contains(Extension::OesShaderIoBlocks));
}

#[test]
fn an_unsupported_extension_fails_only_when_required() {
    for behavior in ["enable", "warn", "disable"] {
        let parsed = parse_valid(&format!("#extension GL_NO_such : {behavior}"));
        assert_eq!(messages(&parsed.diagnostics, Severity::Warning).len(), 1);
    }
    assert_rejected(&[
        ("#extension GL_NO_such : require", "not supported"),
        ("#version 300 es\n#extension GL_OES_gpu_shader5 : require", "not supported"),
        ("#extension all : enable", "only `warn` or `disable`"),
        ("#extension GL_ARB_gpu_shader5", "expected `#extension"),
        ("#define ON enable\n#extension GL_ARB_gpu_shader5 : ON", "the behavior must be"),
        ("int a;\n#extension GL_ARB_gpu_shader5 : enable", "before any code"),
    ]);
    let none = Options { extensions: ExtensionSet::EMPTY, ..options() };
    assert!(preprocess("#extension GL_ARB_gpu_shader5 : require", &none).1.has_errors());
}

#[test]
fn pragmas_are_recorded_unexpanded() {
    let parsed = parse("#define all 1\n#pragma STDGL  invariant ( all )\n#pragma");
    let texts: Vec<_> = parsed.pragmas.iter().map(|pragma| &*pragma.text).collect();
    assert_eq!(texts, ["STDGL invariant(all)", ""]);
    parse_valid("void f() {}\n#pragma debug(on)\nvoid main() {\n#pragma unroll\n}");
    parse_valid("#version 100\nvoid main() {\n#pragma debug(on)\n}");
    assert_rejected(&[("void main() {\n#pragma debug(on)\n}", "cannot be inside a function")]);
}

#[test]
fn other_directives_are_errors() {
    assert_rejected(&[
        ("#error it's  too late, 1+1", "#error it's too late, 1+1"),
        ("#include \"common.glsl\"", "cannot include"),
        ("#import x", "no directive `#import`"),
    ]);
}

#[test]
fn preprocessed_text_keeps_lines_and_the_directives_that_matter() {
    let source = "#version 310 es\n#extension all:warn\n#define N 2 // two\nint a[N];\n\
                  #pragma debug(on)\n  int b;";
    let expected =
        "#version 310 es\n#extension all : warn\n\nint a[2];\n#pragma debug(on)\n  int b;\n";
    assert_eq!(preprocess(source, &options()).0, expected);
}

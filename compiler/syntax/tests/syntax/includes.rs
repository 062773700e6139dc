//! `#include`, `#line` with a name, and the options and pragmas of the preprocessor.

use expect_test::expect;
use shakedown_syntax::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUDES};
use shakedown_syntax::{
    Include, IncludedFile, Options, Severity, SourceFile, SourceMap, Stage, preprocess,
    preprocess_file, stated_stage,
};

use crate::{files, lenient, messages, on_one_line, options};

const HEAD: &str = "#version 450\n#extension GL_GOOGLE_include_directive : require\n";

/// The preprocessed text of `main` after [`HEAD`], or else its rendered errors.
fn run(main: &str, others: &[(&str, &str)]) -> Result<String, String> {
    let text = format!("{HEAD}{main}");
    let mut sources = SourceMap::new(SourceFile::new("a.comp", &text));
    let (output, diagnostics) =
        preprocess_file(&mut sources, &Options { includes: Some(&files(others)), ..options() });
    if diagnostics.has_errors() { Err(diagnostics.render_in(&sources)) } else { Ok(output) }
}

fn code(text: &str) -> String {
    on_one_line(&text.lines().filter(|it| !it.starts_with('#')).collect::<Vec<_>>().join(" "))
}

#[test]
fn included_text_stands_in_place_of_the_directive() {
    let others = [
        ("plain", "p __LINE__"),
        ("macro", "#define M(x) x + N"),
        ("guarded", "#ifndef G\n#define G\ng\n#include <guarded>\n#endif"),
        ("once", "#pragma once\no\n#include \"once\""),
        ("dir//a b\\c.h", "odd"),
        ("name", "M"),
        ("renumbers", "#line 90 7\n"),
    ];
    for (main, expected) in [
        ("a\n#include \"plain\"\n__LINE__\n#include<plain> // again", "a p 1 5 p 1"),
        ("#define N 2\n#include <macro>\nM(1)", "1 + 2"),
        ("#include <guarded>\n#include <guarded>", "g"),
        ("#include <once>\n#include <once>", "o"),
        ("#include /* c */ <dir//a b\\c.h>", "odd"),
        ("#if 0\n#include \"missing/*\"\n#else\nb\n#endif", "b"),
        ("#if 1\n#include <plain>\n#endif", "p 1"),
        ("#include <macro>\n#include <name>\n(1)", "M (1)"),
        ("#include <renumbers>\n__LINE__ __FILE__", "4 0"),
    ] {
        assert_eq!(run(main, &others).map(|text| code(&text)).as_deref(), Ok(expected), "{main}");
    }
}

#[test]
fn a_bad_include_is_one_error() {
    let others =
        [("a", "#include <b>\n#include <b>"), ("b", "#include <a>"), ("v", "#version 450")];
    for (main, expected) in [
        ("#include <missing>\nS s;", "cannot include <missing>: no such file"),
        ("#include", "expected `#include \"FILE\"`"),
        ("#include \"\"", "expected `#include \"FILE\"`"),
        ("#include \"a\n\"", "expected `#include \"FILE\"`"),
        ("#define F <a>\n#include F", "expected `#include \"FILE\"`"),
        ("#include <a> x", "expected the end"),
        ("#include <a>", "a includes b includes a"),
        ("#include <v>", "must come once"),
        ("#define M(x) x\nM(\n#include <v>\n)", "among the arguments"),
    ] {
        let error = run(main, &others).unwrap_err();
        assert!(error.contains(expected) && error.matches("error:").count() == 1, "{error}");
    }
    assert!(preprocess(&format!("{HEAD}#include <a>"), &options()).1.has_errors());
}

#[test]
fn includes_are_limited_in_depth_number_and_size() {
    let errors = |levels: usize, copies: usize, padding: usize| {
        let resolver = |include: &Include<'_>| {
            let level: usize = include.path.parse().unwrap();
            let next = format!("#include <{}>\n", level + 1).repeat(copies);
            Ok(IncludedFile::new(
                include.path,
                if level < levels { next } else { " ".repeat(padding) },
            ))
        };
        let options = Options { includes: Some(&resolver), ..options() };
        let (_, diagnostics) = preprocess(&format!("{HEAD}#include <1>"), &options);
        messages(&diagnostics, Severity::Error).concat()
    };
    assert_eq!(errors(MAX_INCLUDE_DEPTH, 1, 0), "");
    assert!(errors(MAX_INCLUDE_DEPTH + 1, 1, 0).contains("nest deeper"));
    assert!(errors(40, 2, 0).contains(&format!("{MAX_INCLUDES} includes")));
    assert!(
        errors(2, 17, MAX_INCLUDED_BYTES / 16).contains(&format!("{MAX_INCLUDED_BYTES} bytes"))
    );
}

#[test]
fn the_resolver_is_told_who_asks_and_how() {
    let resolver = |include: &Include<'_>| {
        let Include { path, includer, outer, is_quoted, .. } = *include;
        match path {
            "b" => Ok(IncludedFile::new("dir/b", "#include \"c\"")),
            _ => Err(format!("{includer} {outer:?} {is_quoted}")),
        }
    };
    let options = Options { includes: Some(&resolver), ..options() };
    let reason = |main: &str| {
        let text = format!("{HEAD}{main}");
        let (_, diagnostics) =
            preprocess_file(&mut SourceMap::new(SourceFile::new("a", &text)), &options);
        messages(&diagnostics, Severity::Error).concat()
    };
    assert_eq!(reason("#include <c>"), "cannot include <c>: a [] false");
    assert_eq!(reason("#include <b>"), "cannot include \"c\": dir/b [\"a\"] true");
}

#[test]
fn preprocessed_text_names_each_file_and_reads_back() {
    let main = "#include <b>\n#extension all : disable\nint a;\n\n  int c;";
    let text = run(main, &[("b", "#pragma once\n#pragma fast")]).unwrap();
    expect![[r#"
        #version 450
        #extension GL_GOOGLE_cpp_style_line_directive : enable
        #line 2 "a.comp"
        #extension GL_GOOGLE_include_directive : require
        #line 2 "b"
        #pragma fast
        #line 4 "a.comp"
        #extension all : disable
        #extension GL_GOOGLE_cpp_style_line_directive : enable
        #line 5 "a.comp"
        int a;

          int c;
    "#]]
    .assert_eq(&text);
    let (again, diagnostics) = preprocess(&text, &options());
    assert!(again.ends_with("int a;\n\n  int c;\n") && diagnostics.iter().len() == 0);
}

#[test]
fn what_glslang_tolerates_is_one_warning_or_one_error() {
    let resolver = files(&[("b", "")]);
    for (body, expected) in [
        ("#include <b>\n#include <b>\n#line 1 \"c\"", "GL_GOOGLE_include_directive"),
        ("#line 1 \"c\"\n#line 2 \"d\"", "GL_GOOGLE_cpp_style_line_directive"),
        ("int a;\n#extension GL_EXT_multiview : enable", "before any code"),
        ("#extension GL_EXT_ray_query : require", "not supported in GLSL 4.50"),
        ("#extension GL_NV_shader_sm_builtins : require", "not supported by this compiler"),
        ("#define S(x) #x", "no `#` operator"),
    ] {
        for (lenient, severity) in [(true, Severity::Warning), (false, Severity::Error)] {
            let options = Options { lenient, includes: Some(&resolver), ..crate::lenient() };
            let (_, diagnostics) = preprocess(&format!("#version 450\n{body}"), &options);
            let found = messages(&diagnostics, severity);
            assert!(diagnostics.iter().len() == 1 && found[0].contains(expected), "{found:?}");
        }
    }
}

#[test]
fn a_misspelt_extension_cannot_be_required() {
    for name in ["GL_NV_shader_sm", "GL_EXT_shader_sm_builtins", "GL_NV_"] {
        let text = format!("#version 450\n#extension {name} : require");
        assert!(preprocess(&text, &crate::lenient()).1.has_errors(), "{name}");
    }
}

#[test]
fn options_and_the_api_decide_the_macros() {
    let defines = [("A", "1"), ("B", "2")].map(|(name, value)| (name.into(), value.into()));
    let undefines = ["A".to_owned(), "C".to_owned()];
    let text = "#version 450\nA B VULKAN GL_EXT_multiview GL_COMPUTE_SHADER GL_VERTEX_SHADER";
    let expand = |options| {
        code(&preprocess(text, &Options { defines: &defines, undefines: &undefines, ..options }).0)
    };
    assert_eq!(expand(lenient()), "A 2 100 1 1 GL_VERTEX_SHADER");
    assert_eq!(expand(options()), "A 2 VULKAN GL_EXT_multiview GL_COMPUTE_SHADER GL_VERTEX_SHADER");
}

#[test]
fn a_hash_makes_a_string_of_an_argument_as_written() {
    let text = "#version 450\n#define N 1\n#define S(x) f(#x, x)\nS( N  + \"\\n\" )";
    assert_eq!(code(&preprocess(text, &lenient()).0), r#"f("N + \"\\n\"", 1 + "\n")"#);
}

#[test]
fn a_pragma_states_the_stage() {
    let resolver = files(&[("b", "#pragma shader_stage( closest )")]);
    let stage = |text: &str| {
        let options = Options { includes: Some(&resolver), ..lenient() };
        stated_stage(&mut SourceMap::new(SourceFile::new("", text)), &options)
            .map_err(|it| it.message)
    };
    assert_eq!(stage("#include <b>"), Ok(Some(Stage::ClosestHit)));
    assert_eq!(stage("#if 0\n#pragma shader_stage(vertex)\n#endif"), Ok(None));
    assert!(stage("#pragma shader_stage(pixel)").unwrap_err().contains("names no stage"));
    assert!(
        stage("#pragma shader_stage(miss)\n#include <b>").unwrap_err().contains("two different")
    );
    assert!(stage("#include <c>").unwrap_err().contains("cannot include"));

    let warnings = |text| preprocess(text, &options()).1.iter().len();
    assert_eq!(warnings("#pragma shader_stage(compute)"), 0);
    assert_eq!(warnings("#pragma shader_stage(vertex)"), 1);
}

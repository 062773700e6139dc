//! The syntax of Vulkan's extensions, and included files.

use shakedown_glsl_edit::{
    AnalyzedShaders, Kind, Piece, Tree, Validity, import, import_verbatim, is_readable, reprint,
};
use shakedown_syntax::{
    Include, IncludedFile, Options, SourceFile, SourceMap, Stage, parse, parse_file,
};
use shakedown_typed_tree::Scalar;

use crate::for_vulkan;

/// As the printer writes them.
const EVERY_FORM: &str = r#"#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
#extension GL_EXT_ray_tracing : require
layout(buffer_reference) buffer Link;
layout(location = 0) rayPayloadEXT u8vec4 load;
coopmat<float16_t, gl_ScopeSubgroup, (2 * N), (a > b), 0>[2] tiles = {};
[[maximally_reconverges]] void main() {
  a = f(1s, 0x8000s, 2us, 3l, 0xffffffffffffffffl, 4ul, 0.5hf, "a \"b\"\n", nonuniformEXT(i));
  [[unroll, dependency_length(4)]] for (;;) demote;
  if (a) terminateInvocation;
  else
    [[flatten]] if (b) ignoreIntersectionEXT;
    else terminateRayEXT;
}
"#;

fn printed(globals: Vec<Piece>) -> String {
    let tree = Tree::new([Piece::new(Kind::Object { origin: 0, stage: Stage::Compute }, globals)]);
    AnalyzedShaders::new(tree, |_, _, _| (Validity::Parses, None)).objects()[0].text.clone()
}

#[test]
fn every_form_prints_as_it_was_written() {
    let parsed = parse(EVERY_FORM, &Options { stage: Stage::AnyHit, ..for_vulkan() });
    assert!(!parsed.diagnostics.has_errors(), "{}", parsed.diagnostics.render("", EVERY_FORM));
    assert_eq!(reprint(&parsed), EVERY_FORM);
}

#[test]
fn a_number_is_spelled_in_each_type() {
    for (scalar, number, expected) in [
        (Scalar::INT8, -3.0, "int8_t(-3)"),
        (Scalar::INT16, -32768.0, "0x8000s"),
        (Scalar::INT, -2147483648.0, "0x80000000"),
        (Scalar::INT64, -2.0, "-2l"),
        (Scalar::UINT16, 7.0, "7us"),
        (Scalar::UINT64, 7.0, "7ul"),
        (Scalar::FLOAT16, 0.5, "0.5hf"),
    ] {
        assert_eq!(printed(vec![Piece::literal(scalar, number)]).trim(), expected);
    }
}

#[test]
fn an_included_file_is_expanded_in_its_place_or_left_out_of_the_verbatim_text() {
    let source = "#version 450\nint a;\n#include \"h\"\nint c;\n";
    let header = "#extension GL_VENDOR_odd : require // why\nint b; /* é */\n";
    let resolver = |_: &Include| Ok(IncludedFile::new("h", header));
    let options = Options { includes: Some(&resolver), lenient: true, ..for_vulkan() };
    let mut sources = SourceMap::new(SourceFile::new("", source));
    let parsed = parse_file(&mut sources, &options);
    assert!(is_readable(&sources, &parsed));
    assert_eq!(
        printed(import(&sources, &parsed).unwrap()),
        "#version 450\nint a;\n#extension GL_VENDOR_odd : require\nint b;\nint c;\n"
    );
    let verbatim = import_verbatim(&sources, &parsed.tree);
    assert!(verbatim.children.iter().any(|part| &*part.text == "int c;"));
    assert_eq!(printed(vec![verbatim]), source);
}

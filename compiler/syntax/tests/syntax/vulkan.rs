//! The words, literals and grammar of Vulkan's extensions.

use shakedown_syntax::tree::{
    BuiltinType, DeclKind, Dimension, ExprKind, Scalar, StmtKind, TypeName,
};
use shakedown_syntax::{Extension, Options, Parsed, Severity, Stage, parse};

use crate::grammar::{first_expression, first_statement, shape};
use crate::{lenient, messages, options};

const EXTENSIONS: [&str; 8] = [
    "EXT_shader_explicit_arithmetic_types",
    "EXT_shader_image_int64",
    "KHR_cooperative_matrix",
    "EXT_nonuniform_qualifier",
    "EXT_ray_tracing",
    "EXT_ray_query",
    "EXT_demote_to_helper_invocation",
    "EXT_terminate_invocation",
];

fn read(globals: &str) -> Parsed {
    let directives = EXTENSIONS.map(|name| format!("#extension GL_{name} : require\n")).concat();
    parse(&format!("#version 460\n{directives}{globals}"), &lenient())
}

#[track_caller]
fn valid(globals: &str) -> Parsed {
    let parsed = read(globals);
    assert_eq!(messages(&parsed.diagnostics, Severity::Error), [""; 0], "{globals}");
    parsed
}

#[track_caller]
fn body(statements: &str) -> Parsed {
    valid(&format!("void main() {{ {statements} }}"))
}

#[test]
fn type_keywords_have_their_meaning() {
    use BuiltinType::{Image, Matrix, SubpassInput, Vector};
    for (word, expected, name) in [
        ("u8vec3", Vector(Scalar::UINT8, 3), "u8vec3"),
        ("int64_t", BuiltinType::Scalar(Scalar::INT64), "int64_t"),
        ("uint32_t", BuiltinType::Scalar(Scalar::UINT), "uint"),
        ("f16mat2x3", Matrix { scalar: Scalar::FLOAT16, columns: 2, rows: 3 }, "f16mat2x3"),
        ("f64mat4x4", Matrix { scalar: Scalar::DOUBLE, columns: 4, rows: 4 }, "dmat4"),
        (
            "u64image2DArray",
            Image { scalar: Scalar::UINT64, dimension: Dimension::Two, arrayed: true },
            "u64image2DArray",
        ),
        (
            "isubpassInputMS",
            SubpassInput { scalar: Scalar::INT, multisampled: true },
            "isubpassInputMS",
        ),
        ("rayQueryEXT", BuiltinType::RayQuery, "rayQueryEXT"),
    ] {
        let tree = valid(&format!("{word} a;")).tree;
        let DeclKind::Variables { ty, .. } = tree[tree.globals[0]].kind else { panic!("{word}") };
        assert_eq!((tree[ty.specifier].name, expected.name()), (TypeName::Builtin(expected), name));
    }
}

#[test]
fn a_word_is_a_keyword_only_while_its_extension_is_on() {
    for (extension, word) in [
        ("GL_EXT_shader_8bit_storage", "uint8_t"),
        ("GL_EXT_shader_subgroup_extended_types_float16", "f16mat2"),
        ("GL_KHR_memory_scope_semantics", "nonprivate"),
        ("GL_EXT_ray_query", "accelerationStructureEXT"),
        ("GL_EXT_mesh_shader", "perprimitiveEXT"),
        ("GL_EXT_demote_to_helper_invocation", "demote"),
    ] {
        let name = format!("int {word};\n");
        let [on, off] = ["enable", "disable"].map(|it| format!("#extension {extension} : {it}\n"));
        let errors = |text: String| {
            parse(&format!("#version 460\n{text}"), &lenient()).diagnostics.error_count()
        };
        assert_eq!(errors(format!("{name}{on}int a;\n{off}{name}")), 0, "{word}");
        assert_eq!(errors(format!("{name}{on}{name}")), 1, "{word}");
    }
    let parsed = parse("#version 450\nint float16_t;", &lenient());
    let advice = parsed.keyword_advice(parsed.interner.get("float16_t").unwrap()).unwrap();
    assert!(advice.ends_with("GL_EXT_shader_explicit_arithmetic_types_float16"), "{advice}");
}

#[test]
fn an_extension_brings_those_that_it_implies() {
    for (name, implied) in [
        ("GL_KHR_shader_subgroup_quad", Extension::KhrShaderSubgroupBasic),
        ("GL_EXT_buffer_reference_uvec2", Extension::ExtBufferReference),
        ("GL_EXT_geometry_shader", Extension::OesShaderIoBlocks),
        ("GL_GOOGLE_include_directive", Extension::GoogleCppStyleLineDirective),
    ] {
        let parsed = parse(&format!("#version 310 es\n#extension {name} : require"), &lenient());
        assert!(parsed.extensions_at(u32::MAX).enabled.contains(implied), "{name}");
    }
}

#[test]
fn opengl_has_neither_the_extensions_nor_the_stages() {
    let required = parse("#version 460\n#extension GL_EXT_multiview : require", &options());
    let mesh = parse("#version 460", &Options::new(Stage::Mesh));
    for parsed in [required, mesh] {
        assert!(
            messages(&parsed.diagnostics, Severity::Error).concat().contains("only for Vulkan")
        );
    }
}

#[test]
fn expressions_have_their_shape() {
    for (source, expected) in [
        ("f(1s, 0xFFFFS, 017us, 7US)", "f(Int16(1), Int16(-1), Uint16(15), Uint16(7))"),
        ("0xFFFFFFFFFFFFFFFFl + 5000000000UL", "(Int64(-1) + Uint64(5000000000))"),
        ("1.5hf * 1e2Hf", "(Float16(1.5) * Float16(100.0))"),
        ("0.5lF", "Double(0.5)"),
        (r#"f("a // \" /*", "")"#, r#"f("a // \" /*", "")"#),
        ("nonuniformEXT(a)[nonuniformEXT(i + j)]", "(nonuniform(a)[nonuniform((i + j))])"),
        ("coopmat<float, S, 2 * N, (a > b), U>(x).length()", "(new(x).length())"),
        ("coopmat<int8_t, S, N >> 1, N, U>[2](x, y)", "new(x, y)"),
    ] {
        let parsed = body(&format!("{source};"));
        assert_eq!(shape(&parsed, first_expression(&parsed)), expected);
    }
}

#[test]
fn statements_have_their_kind() {
    let kind = |source| first_statement(&body(source)).kind;
    assert_eq!(kind("demote;"), StmtKind::Demote);
    assert_eq!(kind("terminateInvocation;"), StmtKind::TerminateInvocation);
    assert_eq!(kind("ignoreIntersectionEXT;"), StmtKind::IgnoreIntersection);
    assert_eq!(kind("terminateRayEXT;"), StmtKind::TerminateRay);
    for source in ["nonuniformEXT int i;", "coopmat<float, S, M, N, U>[2] m;"] {
        assert!(matches!(kind(source), StmtKind::Declaration(_)), "{source}");
    }
    let parsed = body("S s = {};");
    let StmtKind::Declaration(id) = first_statement(&parsed).kind else { panic!() };
    let DeclKind::Variables { declarators, .. } = parsed.tree[id].kind else { panic!() };
    let value = parsed.tree[parsed.tree[declarators][0].initializer.unwrap()].kind;
    assert!(matches!(value, ExprKind::InitializerList(items) if items.is_empty()));
}

#[test]
fn attributes_keep_their_order_and_arguments() {
    let parsed = valid("[[a]] void main() [[b, c]] { [[d, e(n[0])]] [[f]] for (;;); }");
    let tree = &parsed.tree;
    let DeclKind::Function(main) = tree[tree.globals[0]].kind else { panic!() };
    let StmtKind::Attributed { attributes, statement } = first_statement(&parsed).kind else {
        panic!()
    };
    let texts = tree[main.attributes].iter().chain(&tree[attributes]).map(|it| {
        let argument = it.argument.map(|id| shape(&parsed, id)).unwrap_or_default();
        format!("{}{argument}", parsed.interner.resolve(it.name.symbol))
    });
    assert!(texts.eq(["a", "b", "c", "d", "e(n[Int(0)])", "f"]));
    assert!(matches!(tree[statement].kind, StmtKind::For { .. }));
}

#[test]
fn malformed_forms_are_one_error() {
    let deep = format!("{}0{};", "coopmat<int, 1, 1, 1, ".repeat(300), ">(0)".repeat(300));
    for (source, expected) in [
        ("65536s;", "16 bits"),
        ("1lu;", "suffixes of an integer"),
        ("1.0h;", "only suffixes"),
        ("f(\"open);\n;", "must end on its line"),
        ("[[unroll]] a = 1;", "a loop, an `if` or a `switch`"),
        ("[[]] for (;;);", "the name of an attribute"),
        ("coopmat<float, S, M> m;", "the matrix's columns"),
        ("coopmat<T, S, M, N, U> m;", "components"),
        ("coopmat m;", "expected `<`"),
        ("int a[1] = {,};", "an expression"),
        (&deep, "nests deeper"),
    ] {
        let parsed = read(&format!("void main() {{ {source} }}"));
        let errors = messages(&parsed.diagnostics, Severity::Error);
        assert!(
            matches!(errors[..], [only] if only.contains(expected)),
            "{source:.50}: {errors:?}"
        );
    }
    assert!(read("[[a]] int b;").diagnostics.has_errors());
    assert!(read("#pragma use_vulkan_memory_model on").diagnostics.has_errors());
}

//! What the checker records in the tree, and where its diagnostics point.

use shakedown_check::{analyze, check};
use shakedown_syntax::{
    Include, IncludedFile, Options, Severity, SourceFile, SourceMap, Stage, parse_file,
};
use shakedown_typed_tree::{
    BuiltinConstant, BuiltinUniform, ExprKind, MatrixOrder, Memory, Modifiers, Packing, Precision,
    Storage, Unit, Variable,
};

use crate::{compute, messages};

fn valid(text: &str) -> Unit {
    let (unit, diagnostics) = compute(text);
    assert_eq!(messages(&diagnostics), [""; 0]);
    unit
}

fn variable<'a>(unit: &'a Unit, name: &str) -> &'a Variable {
    let mut variables = unit.variables.iter().map(|(_, variable)| variable);
    variables.find(|variable| variable.name == unit.interner.get(name)).unwrap()
}

#[test]
fn conversions_are_nodes_with_the_span_of_their_operand() {
    let text = "#version 450\nint i; uint u; void main() { double d = max(i, 2.0) * u; i << u; }";
    let (unit, _) = analyze(text, &Options::new(Stage::Compute));
    let conversions =
        unit.exprs.iter().filter(|(_, expr)| matches!(expr.kind, ExprKind::Convert(_)));
    let found: Vec<_> = conversions
        .map(|(_, expr)| format!("{}: {}", &text[expr.span.range()], unit.type_name(expr.ty)))
        .collect();
    assert_eq!(found, ["i: float", "u: float", "max(i, 2.0) * u: double"]);
}

#[test]
fn implicit_sizes_reach_every_use() {
    let unit = valid(
        "float a[], unused[]; buffer B { int early[]; int late[]; };
         void main() { a[1] = a[4]; early[2] = late[9]; }",
    );
    assert_eq!(unit.type_name(variable(&unit, "unused").ty), "float[1]");
    assert!(variable(&unit, "a").qualifiers.modifiers.contains(Modifiers::IMPLICITLY_SIZED));
    let types = unit.exprs.iter().map(|(_, expr)| unit.type_name(expr.ty));
    let arrays: Vec<_> = types.filter(|name| name.ends_with(']')).collect();
    assert_eq!(arrays, ["float[5]", "float[5]", "int[3]", "int[]"]);
}

#[test]
fn members_inherit_from_their_block_and_the_defaults() {
    let unit = valid(
        "layout(std430, row_major) buffer;
         layout(align = 32) coherent buffer B { mat2 m; layout(column_major, align = 8) readonly mat2 n; } b;",
    );
    let block = variable(&unit, "b");
    assert_eq!(block.qualifiers.layout.packing, Some(Packing::Std430));
    let members = unit.types.block(block.ty).unwrap().fields.iter().map(|field| field.qualifiers);
    let found: Vec<_> =
        members.map(|each| (each.layout.matrix_order, each.layout.align, each.memory)).collect();
    let expected = [
        (Some(MatrixOrder::RowMajor), Some(32), Memory::COHERENT),
        (Some(MatrixOrder::ColumnMajor), Some(8), Memory::COHERENT | Memory::READONLY),
    ];
    assert_eq!(found, expected);
}

#[test]
fn only_a_constant_initialiser_makes_a_constant() {
    let unit = valid("uniform int n; void main() { const int a = 1 + 2, b = n; }");
    assert_eq!(variable(&unit, "a").storage, Storage::Const);
    assert!(matches!(
        unit[variable(&unit, "a").initializer.unwrap()].kind,
        ExprKind::Binary { .. }
    ));
    assert_eq!(variable(&unit, "b").storage, Storage::Local);
}

#[test]
fn precision_follows_the_operands() {
    use Precision::{High, Low, Medium};
    let cases = [
        ("1 + 2", None),
        ("low + 1", Some(Low)),
        ("low * medium", Some(Medium)),
        ("low << high", Some(Low)),
        ("ivec2(low, high).x", Some(High)),
        ("list[high]", Some(Low)),
        ("low = high", Some(Low)),
        ("int(high < low)", None),
        ("max(low, medium)", Some(Medium)),
        ("bitCount(high)", Some(Low)),
        ("bitfieldExtract(medium, high, high)", Some(Medium)),
    ];
    for (expression, precision) in cases {
        let text = format!(
            "#version 310 es\nlowp int low, list[2]; int high; precision mediump int; int medium;
             void main() {{ int result = {expression}; }}"
        );
        let (unit, _) = analyze(&text, &Options::new(Stage::Compute));
        let value = variable(&unit, "result").initializer.unwrap();
        assert_eq!(unit[value].precision, precision, "{expression}");
    }
}

#[test]
fn independent_errors_are_all_reported_at_their_text() {
    let text = "#version 450
        void again() { again(); }
        void main() { int i = true; float f = lost + gone(1); if (2.0) { break; } i++; }";
    let (_, diagnostics) = analyze(text, &Options::new(Stage::Compute));
    let places: Vec<_> = diagnostics.iter().map(|error| &text[error.span.range()]).collect();
    assert_eq!(places, ["again()", "true", "lost", "gone", "2.0", "break;"]);
}

#[test]
fn an_extension_set_to_warn_warns_of_each_use() {
    let text =
        "#version 430\n#extension GL_ARB_enhanced_layouts : warn\nlayout(local_size_x = 1 + 1) in;";
    let (unit, diagnostics) = analyze(text, &Options::new(Stage::Compute));
    let found: Vec<_> =
        diagnostics.iter().map(|each| (each.severity, &text[each.span.range()])).collect();
    assert_eq!(found, [(Severity::Warning, "1 + 1")]);
    assert_eq!(unit.local_size, Some([2, 1, 1]));
}

#[test]
fn an_error_and_its_note_are_each_in_their_own_file() {
    let resolver = |_: &Include<'_>| Ok(IncludedFile::new("b.glsl", "int count;"));
    let options = Options { includes: Some(&resolver), ..Options::new(Stage::Vertex) };
    let source = "#extension GL_GOOGLE_include_directive : require\n#include <b>\nfloat count;";
    let mut sources = SourceMap::new(SourceFile::new("a.vert", source));
    let (_, diagnostics) = check(parse_file(&mut sources, &options));
    let text = diagnostics.render_in(&sources);
    assert!(text.contains("a.vert:3:7") && text.contains("b.glsl:1:5"), "{text}");
}

#[test]
fn builtin_constants_and_uniforms_are_told_from_other_variables() {
    let constants = BuiltinConstant::ALL.iter().map(|it| it.name());
    let names: Vec<_> = constants.chain(BuiltinUniform::ALL.iter().map(|it| it.name())).collect();
    let text = format!(
        "#version 460 compatibility\nlayout(local_size_x = 2) in; const int a = 1; uniform int b;
        void main() {{ {}; }}",
        names.join("; ")
    );
    let (unit, diagnostics) = analyze(&text, &Options::new(Stage::Compute));
    // Only GLSL ES has these.
    let absent: Vec<_> = diagnostics.iter().map(|error| &text[error.span.range()]).collect();
    assert_eq!(absent, ["gl_MaxVertexOutputVectors", "gl_MaxFragmentInputVectors"]);
    let found = unit.globals.iter().filter_map(|&id| match unit[id].storage {
        Storage::Const => unit.builtin_constant(id).map(BuiltinConstant::name),
        _ => unit.builtin_uniform(id).map(BuiltinUniform::name),
    });
    assert!(found.eq(names.into_iter().filter(|name| !absent.contains(name))));
}

#[test]
fn the_options_can_leave_locations_to_the_linker() {
    use shakedown_syntax::{Environment, Options, Stage};
    for auto_locations in [false, true] {
        let environment = Environment::Vulkan;
        let options = Options { environment, auto_locations, ..Options::new(Stage::Fragment) };
        let (_, diagnostics) = shakedown_check::analyze("#version 450\nout vec4 color;", &options);
        assert_eq!(diagnostics.has_errors(), !auto_locations);
    }
}

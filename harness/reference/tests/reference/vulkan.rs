//! What Vulkan's extensions add: hazards, precision, layout, and what is refused.

use shakedown_reference::{
    Buffer, Doubt, Ending, HazardCause, Program, Reason, Resources, ScalarType, Value,
};
use shakedown_syntax::{Environment, Stage, VulkanVersion};

use crate::{Fixture, OUTPUT, check_with, int, shader};

const EXTENSIONS: [&str; 23] = [
    "EXT_shader_explicit_arithmetic_types",
    "EXT_integer_dot_product",
    "EXT_scalar_block_layout",
    "EXT_null_initializer",
    "EXT_shader_atomic_float",
    "EXT_shader_atomic_int64",
    "EXT_buffer_reference",
    "EXT_ray_query",
    "KHR_memory_scope_semantics",
    "KHR_shader_subgroup_vote",
    "KHR_shader_subgroup_arithmetic",
    "KHR_shader_subgroup_ballot",
    "KHR_shader_subgroup_shuffle",
    "KHR_shader_subgroup_shuffle_relative",
    "KHR_shader_subgroup_clustered",
    "KHR_shader_subgroup_quad",
    "KHR_shader_subgroup_rotate",
    "EXT_shader_subgroup_extended_types_int8",
    "EXT_maximal_reconvergence",
    "EXT_subgroup_uniform_control_flow",
    "EXT_shader_atomic_float2",
    "EXT_shared_memory_block",
    "EXT_expect_assume",
];

pub(crate) fn prepare(stage: Stage, source: &str) -> (String, Result<Program, Doubt>) {
    let extensions = EXTENSIONS.map(|name| format!("#extension GL_{name} : require\n")).concat();
    let text = format!("#version 460\n{extensions}{source}");
    let mut options = shakedown_syntax::Options::new(stage);
    (options.environment, options.vulkan) = (Environment::Vulkan, VulkanVersion::V1_4);
    let program = Program::new(&[&check_with(&options, &text)]);
    (text, program)
}

fn compute(invocations: u32, source: &str) -> (String, Result<Program, Doubt>) {
    let header = format!(
        "layout(local_size_x = {invocations}) in;
         layout(binding = 0) buffer Output {{ int i; float f; uint8_t bytes[8]; int64_t wide; }};"
    );
    prepare(Stage::Compute, &format!("{header}\n{}", shader(source)))
}

fn run(invocations: u32, source: &str) -> (Fixture, Ending) {
    let (text, program) = compute(invocations, source);
    let mut resources = Resources::default();
    resources.buffers.insert(OUTPUT, Buffer::new(24));
    let mut fixture = Fixture { text, program: program.unwrap(), resources };
    let ending = fixture.run_for(Environment::Vulkan).ending;
    (fixture, ending)
}

#[test]
fn each_hazard_has_its_cause_and_its_place() {
    use HazardCause::*;
    for (expression, cause) in [
        ("int8_t(-128) / int8_t(i - 1)", DivisionOverflow),
        ("1l / wide", DivisionByZero),
        ("-1s % int16_t(i + 2)", NegativeRemainder),
        ("1us << (i + 16)", ShiftOutOfRange),
        ("1l << int8_t(i - 1)", ShiftOutOfRange),
        ("1 << (wide + 0x100000000l)", ShiftOutOfRange),
        ("bitfieldExtract(bytes[0], int8_t(5), int8_t(4))", BitFieldOutOfRange),
        ("int8_t(f + 128.0)", ConversionOutOfRange),
        ("uint64_t(f - 1.0)", ConversionOutOfRange),
        ("float16_t(i + 70000)", Overflow),
        ("float16_t(f + 300.0) * 300.0hf", Overflow),
        ("uint16BitsToFloat16(uint16_t(i + 0x7e00))", NotANumber),
        ("uint16BitsToFloat16(uint16_t(i + 0x7c00))", Infinity),
        ("65520.0hf", Infinity),
        ("dotAccSatEXT(ivec2(65536, i), ivec2(32768), -1)", DotOverflow),
        ("dotAccSatEXT(u16vec2(i + 65535), u16vec2(65535), 0u)", DotOverflow),
        ("dotAccSatEXT(u64vec2(wide - 1l), u64vec2(-1l), 0ul)", DotOverflow),
    ] {
        let (fixture, _) = run(1, &format!("i = int({expression});"));
        let Value::Undefined(hazard) = fixture.int() else { panic!("{expression} is defined") };
        assert_eq!((hazard.cause, fixture.source(hazard.span)), (cause, expression));
    }
}

#[test]
fn what_depends_on_an_order_or_a_rounding_is_unknown() {
    for (expression, reason) in [
        (
            "dotAccSatEXT(ivec3(0x7fffffff, -1, 1), ivec3(i + 1), 0)",
            Reason::Possibly(HazardCause::DotOverflow),
        ),
        ("float16_t(f + 500.0) * 0.01hf * 250.0hf", Reason::Possibly(HazardCause::Overflow)),
        ("1.0hf / float16_t(f + 20000.0)", Reason::NoPrecision),
        ("float16BitsToInt16(float16_t(i + 2049))", Reason::Bits),
    ] {
        let value = run(1, &format!("i = int({expression});")).0.int();
        assert!(
            matches!(value, Value::Unknown(it) if it.reason == reason),
            "{expression}: {value:?}"
        );
    }
}

#[test]
fn halves_have_the_precision_of_vulkans_table() {
    let ulp = 1.0 / 1024.0;
    for (expression, exact, error) in [
        ("one + 2047.0hf", 2048.0, 0.0),
        ("one + 2048.0hf", 2049.0, 1.0),
        ("one * (1.0hf + 0.00048828125hf)", 1.0 + ulp / 2.0, ulp / 2.0),
        ("1.00048828125hf", 1.0 + ulp / 2.0, ulp / 2.0),
        ("(one * 40.0hf) * 40.0hf * 20.0hf", 32000.0, 0.0),
        ("1.0hf / one", 1.0, 2.5 * ulp),
        ("exp2(one)", 2.0, 6.0 * ulp),
        ("inversesqrt(one)", 1.0, 2.0 * ulp),
        ("log2(one)", 0.0, 1.0 / 128.0),
        ("sin(one)", 1_f64.sin(), 1.0 / 128.0),
        ("atan(one)", 1_f64.atan(), 2.5 * ulp),
    ] {
        let source = format!("float16_t one = float16_t(i + 1); f = float({expression});");
        let (low, high) = run(1, &source).0.float().bounds().unwrap();
        let reach = [exact - low, high - exact];
        assert!(
            reach.iter().all(|it| (error..=2.0 * error).contains(it)),
            "{expression}: {reach:?}"
        );
    }
}

#[test]
fn a_precision_does_not_narrow_a_type_that_names_its_width() {
    let source = "mediump int count = 40, small = int(((wide + 1l) << count) >> 38); i = small;";
    assert_eq!(run(1, source).0.int(), int(4));
}

#[test]
fn invocations_race_only_for_the_same_byte() {
    let (fixture, ending) =
        run(4, "bytes[gl_LocalInvocationIndex] = uint8_t(7); atomicAdd(wide, -1l);");
    let read = |offset, kind| fixture.resources.buffers[&OUTPUT].value_at(offset, kind);
    assert_eq!((ending, read(8, ScalarType::INT)), (Ending::Finished, int(0x0707_0707)));
    assert_eq!(read(16, ScalarType::INT64), Value::Bits((-4_i64).cast_unsigned()));
    let (_, ending) = run(4, "bytes[gl_LocalInvocationIndex / 2] = uint8_t(7);");
    assert!(matches!(ending, Ending::Undefined(it) if it.cause == HazardCause::DataRace));
}

#[test]
fn a_specialised_size_is_its_default() {
    let source =
        "layout(constant_id = 0) const int N = 2; void main() { int a[N + 1] = {}; i = a[3]; }";
    assert!(
        matches!(run(1, source).1, Ending::Undefined(it) if it.cause == HazardCause::IndexOutOfRange)
    );
}

#[test]
fn a_size_has_to_be_positive_at_the_defaults() {
    for (size, cause) in
        [("N - 2", HazardCause::EmptyArray), ("4 / (N - 2)", HazardCause::DivisionByZero)]
    {
        let source =
            format!("layout(constant_id = 0) const int N = 2; int a[{size}]; void main() {{}}");
        let (fixture, Ending::Undefined(hazard)) = run(1, &source) else {
            panic!("{size} is defined")
        };
        assert_eq!((hazard.cause, fixture.source(hazard.span)), (cause, size));
    }
}

#[test]
fn each_packing_has_its_offsets() {
    let members = "uint8_t a; f16vec3 b; S c[2]; uint8_t d; layout(row_major) mat2x3 e; int16_t g;";
    for (layout, offsets, size) in [
        ("scalar) buffer", [0, 2, 8, 16, 24, 32, 33, 36, 60], 62),
        ("scalar) uniform", [0, 2, 8, 16, 24, 32, 33, 36, 60], 62),
        ("std430) uniform", [0, 8, 16, 24, 32, 40, 48, 56, 80], 82),
        ("std140) uniform", [0, 8, 16, 24, 32, 40, 48, 64, 112], 114),
    ] {
        let source = format!(
            "struct S {{ int64_t x; int8_t y; }};
             layout(binding = 1, {layout} B {{ {members} }} block; void main() {{}}"
        );
        let program = compute(1, &source).1.unwrap();
        let block = &program.blocks()[1];
        let actual: Vec<_> = program.members(block, 0).iter().map(|it| it.offset).collect();
        assert_eq!((&actual[..], block.size), (&offsets[..], size), "{layout}");
    }
}

#[test]
fn a_block_ends_with_its_furthest_member() {
    let source =
        "layout(binding = 1) uniform B { layout(offset = 16) int a; layout(offset = 0) int b; };
        void main() {}";
    assert_eq!(compute(1, source).1.unwrap().blocks()[1].size, 20);
}

#[test]
fn what_it_lacks_is_refused_with_its_place() {
    let refused = |(text, program): (String, Result<Program, Doubt>)| {
        let doubt = program.unwrap_err();
        assert_eq!(doubt.reason, Reason::Unsupported);
        text[doubt.span.range()].to_owned()
    };
    let in_quads = "#extension GL_KHR_compute_shader_derivatives : require
        layout(local_size_x = 4, derivative_group_linearKHR) in;";
    for (stage, global, statement, place) in [
        (Stage::Vertex, "uniform U { int a; } anywhere;", "anywhere.a", "anywhere"),
        (Stage::Vertex, "layout(binding = 0) nonprivate buffer B { int a; } b;", "", "b"),
        (Stage::Fragment, "", "rayQueryEXT query", "query"),
        (Stage::Compute, in_quads, "dFdx(1.0)", "dFdx(1.0)"),
    ] {
        let source = format!("{global} void main() {{ {statement}; }}");
        assert_eq!(refused(prepare(stage, &source)), place);
    }
}

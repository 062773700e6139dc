//! Tests for Vulkan on the reference: what a pipeline binds, references, and helpers.

use shakedown_reference::{HazardCause, Mode, Options, Reason};
use shakedown_reference_machine::{ReferenceMachine, check, checker_options};
use shakedown_test_files::{ShaderTest, Stop, run_scene};
use shakedown_typed_tree::Unit;

const EXTENSIONS: [&str; 10] = [
    "EXT_shader_explicit_arithmetic_types",
    "EXT_nonuniform_qualifier",
    "EXT_buffer_reference",
    "EXT_buffer_reference2",
    "EXT_buffer_reference_uvec2",
    "EXT_demote_to_helper_invocation",
    "EXT_terminate_invocation",
    "EXT_maximal_reconvergence",
    "KHR_shader_subgroup_quad",
    "KHR_shader_subgroup_vote",
];

fn shader(stage: &str, source: &str) -> String {
    let extensions = EXTENSIONS.map(|name| format!("#extension GL_{name} : require\n")).concat();
    format!(
        "SHADER {stage} {stage} GLSL TARGET_ENV vulkan1.2\n#version 460\n{extensions}{source}\nEND\n"
    )
}

/// Two invocations, in which `id` is the local index. `r` is the result, `a` holds 10 to 17, `b` 20
/// to 27, and `table` the addresses of `a`, of `a` again, and of the fifth number of `b`.
fn compute(globals: &str, body: &str, pipeline: &str, expected: &str) -> ShaderTest {
    let source = format!(
        "layout(local_size_x = 2) in; layout(binding = 0) buffer Result {{ int r[2]; }}; {globals}
         void main() {{ int id = int(gl_LocalInvocationIndex); {body} }}"
    );
    let text = format!(
        "#!amber\nDEVICE_FEATURE SubgroupSizeControl.computeFullSubgroups
        DEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl\n{}BUFFER r DATA_TYPE int32 SIZE 2 FILL 0
        BUFFER a DATA_TYPE int32 SIZE 8 SERIES_FROM 10 INC_BY 1
        BUFFER b DATA_TYPE int32 SIZE 8 SERIES_FROM 20 INC_BY 1
        BUFFER table DATA_TYPE uint32 SIZE 8 FILL 0
        IMAGE image FORMAT R32_SINT DIM_2D WIDTH 2 HEIGHT 1 FILL 3
        PIPELINE compute p\nATTACH compute {pipeline}
        BIND BUFFER r AS storage DESCRIPTOR_SET 0 BINDING 0
        BIND BUFFER table AS storage DESCRIPTOR_SET 0 BINDING 9\nEND
        # shakedown ADDRESS table IDX 0 OF a IDX 0
        # shakedown ADDRESS table IDX 8 OF a IDX 0
        # shakedown ADDRESS table IDX 16 OF b IDX 16
        RUN p 1 1 1\nEXPECT r IDX 0 EQ {expected}\n",
        shader("compute", &source)
    );
    ShaderTest::parse_amber(&text).unwrap()
}

fn units(test: &ShaderTest) -> Vec<Unit> {
    Vec::from_iter(test.shaders.iter().map(|section| {
        let options = shakedown_syntax::Options::new(section.stage);
        let (unit, diagnostics) =
            check(&section.source, options, test.pipeline.as_ref(), shakedown_check::analyze);
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", &section.source));
        unit
    }))
}

fn machine<'a>(test: &'a ShaderTest, units: &[Unit], mode: Mode) -> ReferenceMachine<'a> {
    let objects = Vec::from_iter(test.shaders.iter().zip(units));
    ReferenceMachine::new(&objects, Options { mode, ..Options::default() }).unwrap()
}

fn run(test: &ShaderTest) -> Result<(), Stop> {
    run_scene(test.scene(), &test.script, &mut machine(test, &units(test), Mode::Judge))
}

/// Checks that `test` is undefined at the text `place`, and that a survey flags the same.
fn assert_undefined(test: &ShaderTest, cause: HazardCause, place: &str) {
    let outcome = run(test);
    let is_expected =
        |why: &str| why.starts_with("line ") && why.contains(&format!("{cause}: `{place}`"));
    assert!(
        matches!(&outcome, Err(Stop::Undefined(why)) if is_expected(why)),
        "{place}: {outcome:?}"
    );
    let mut survey = machine(test, &units(test), Mode::Survey);
    run_scene(test.scene(), &test.script, &mut survey).ok();
    assert_eq!(survey.last_run().unwrap().hazards[0].cause, cause);
}

fn assert_open(test: &ShaderTest, reason: Reason) {
    let outcome = run(test);
    let is_open =
        matches!(&outcome, Err(Stop::Inconclusive(why)) if why.contains(&reason.to_string()));
    assert!(is_open, "{outcome:?}\n{test}");
}

const BLOCKS: &str = "layout(set = 1, binding = 2) buffer S { int x[8]; } s[];
    layout(set = 2, binding = 2) uniform U { int first, second; } u[2];
    layout(push_constant) uniform P { int pushed[3]; };
    layout(binding = 2) buffer Absent { int absent; };";
const BOUND: &str = "
    BIND BUFFER_ARRAY b a b AS storage DESCRIPTOR_SET 1 BINDING 2
    BIND BUFFER_ARRAY a b AS uniform DESCRIPTOR_SET 2 BINDING 2
    BIND BUFFER table AS push_constant";

#[test]
fn descriptors_go_by_set_binding_and_element() {
    for (body, expected) in [
        ("r[id] = s[nonuniformEXT(id) + 1].x[3];", "13 23"),
        ("nonuniformEXT int n = id; r[id] = u[n].second;", "11 21"),
        ("for (int n = 0; n < 3; n++) r[id] += s[n].x[id];", "50 53"),
        ("int n = id * 2; s[nonuniformEXT(n)].x[id] = 1; r[id] = s[2].x[id] + s[0].x[id];", "2 2"),
    ] {
        assert_eq!(run(&compute(BLOCKS, body, BOUND, expected)), Ok(()), "{body}");
    }
    let pushed = compute(BLOCKS, "r[id] = pushed[2];", "\nBIND BUFFER b AS push_constant", "22 22");
    assert_eq!(run(&pushed), Ok(()));
}

#[test]
fn each_misuse_of_a_descriptor_has_its_cause() {
    use HazardCause::*;
    for (body, cause, place) in [
        ("r[id] = s[id].x[0];", NonUniformIndex, "s[id]"),
        ("r[id] = u[abs(nonuniformEXT(id))].first;", NonUniformIndex, "u[abs(nonuniformEXT(id))]"),
        ("r[id] = pushed[nonuniformEXT(id)];", NonUniformPushIndex, "pushed[nonuniformEXT(id)]"),
        ("int n = 3; r[id] = s[n].x[0];", IndexOutOfRange, "s[n]"),
        ("r[id] = absent;", UnboundDescriptor, "absent"),
        ("if (id == 0) { s[1].x[0] = 1; r[0] = u[0].first; }", UniformWritten, "u[0].first"),
    ] {
        assert_undefined(&compute(BLOCKS, body, BOUND, "0 0"), cause, place);
    }
}

#[test]
fn a_texel_outside_its_image_may_only_be_written() {
    let test = |body: &str| {
        let globals = "layout(binding = 1, r32i) uniform iimage2D image;";
        compute(
            globals,
            body,
            "\nBIND BUFFER image AS storage_image DESCRIPTOR_SET 0 BINDING 1",
            "0 3",
        )
    };
    let body =
        "imageStore(image, ivec2(2), ivec4(1)); r[id] = id * imageLoad(image, ivec2(1, 0)).x;";
    assert_eq!(run(&test(body)), Ok(()));
    let load = "imageLoad(image, ivec2(2, 0))";
    assert_undefined(&test(&format!("r[id] = {load}.x;")), HazardCause::OutsideImage, load);
}

#[test]
fn an_index_may_differ_between_subgroups() {
    let test = |size, body| {
        let subgroups =
            format!("{BOUND}\nSUBGROUP compute\nFULLY_POPULATED on\nREQUIRED_SIZE {size}\nEND");
        let mut test = compute(BLOCKS, body, &subgroups, "20 10");
        test.shaders[0].source = test.shaders[0].source.replace("size_x = 2", "size_x = 4");
        test
    };
    let body = "uint n = gl_SubgroupID; int x = s[n].x[0]; if (subgroupElect()) r[n] = x;";
    assert_eq!(run(&test(2, body)), Ok(()));
    assert_undefined(&test(1, body), HazardCause::NonUniformIndex, "s[n]");
}

#[test]
fn a_constant_takes_the_bits_of_its_specialisation() {
    let globals =
        "layout(constant_id = 1) const int N = 1; layout(constant_id = 2) const uint U = 0;
        layout(constant_id = 3) const float F = 0.0; layout(constant_id = 4) const bool B = false;";
    let body = "int a[N + 1]; r[id] = id == 0 ? a.length() + int(B) : int(U >> 28) + int(F);";
    let given = "SPECIALIZE 1 AS int32 4 SPECIALIZE 2 AS int32 -1 \
        SPECIALIZE 3 AS uint32 1073741824 SPECIALIZE 4 AS uint32 7";
    let test = compute(globals, body, given, "6 17");
    assert_eq!(run(&test), Ok(()));
    assert_eq!(run(&compute(globals, body, "", "2 0")), Ok(()));
    let section = &test.shaders[0];
    let options = checker_options(section.stage, test.pipeline.as_ref());
    let at_defaults = [shakedown_check::analyze(&section.source, &options).0];
    let outcome =
        run_scene(test.scene(), &test.script, &mut machine(&test, &at_defaults, Mode::Judge));
    assert!(matches!(outcome, Err(Stop::Unsupported(_))), "{outcome:?}");
}

#[test]
fn a_specialised_size_may_not_move_a_member() {
    let outcome = |members| {
        let globals = format!(
            "layout(constant_id = 1) const int N = 1; layout(binding = 1) buffer B {{ {members} }};"
        );
        let pipeline =
            "SPECIALIZE 1 AS int32 4\nBIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 1";
        run(&compute(&globals, "r[id] = x[3];", pipeline, "14 14"))
    };
    assert_eq!(outcome("int y, x[N];"), Ok(()));
    assert!(matches!(outcome("int x[N], y;"), Err(Stop::Unsupported(_))));
}

const REFERENCES: &str =
    "layout(buffer_reference, buffer_reference_align = 4) buffer One { int x; };
    layout(buffer_reference) buffer Many { int first, rest[]; };
    layout(buffer_reference, buffer_reference_align = 8) restrict buffer Only { int x; };
    layout(buffer_reference, buffer_reference_align = 32) buffer Wide { int x; };
    layout(binding = 9) buffer Table { One p; uvec2 again; uint64_t far; One null; };
    void set(One q) { q.x = 5; }";

#[test]
fn references_reach_their_buffers() {
    for (body, expected) in [
        ("r[id] = p[id + 1].x;", "11 12"),
        ("r[id] = Many(far).rest[id];", "25 26"),
        ("r[id] = (One(far) - id).x;", "24 23"),
        ("r[id] = Only(again)[id].x;", "10 12"),
        ("r[id] = Only(again).x + p.x;", "20 20"),
        ("One q = p; q += 3 * id; set(q); r[id] = One(again)[3 * id].x;", "5 5"),
        ("r[id] = One(uint64_t(p) + 8 * id).x;", "10 12"),
        ("r[id] = One(uvec2(p + id)).x;", "10 11"),
        ("r[id] = One(packUint2x32(again) + 4 * id).x;", "10 11"),
        (
            "uvec2 v = again; uint c; v.x = uaddCarry(v.x, 20u, c); v.y += c; r[id] = One(v).x;",
            "15 15",
        ),
        ("r[id] = int(One(again) - (p + id));", "0 -1"),
        ("r[id] = int(uint64_t(p + 5 + id) & 15);", "4 8"),
        ("r[id] = int(uint64_t(id == 0 ? p : null) != 0);", "1 0"),
        ("r[id] = int(uvec2(id == 0 ? p : null) == uvec2(0));", "0 1"),
        ("r[id] = int(uint64_t(p) < uint64_t(p + id)) + int(uint64_t(p) == far);", "0 1"),
        ("if (id == 0) { null = p + 2; r[0] = null.x; }", "12 0"),
    ] {
        assert_eq!(run(&compute(REFERENCES, body, "", expected)), Ok(()), "{body}");
    }
}

#[test]
fn each_misuse_of_a_reference_has_its_cause() {
    use HazardCause::*;
    for (body, cause, place) in [
        ("r[id] = null.x;", NullReference, "null.x"),
        ("r[id] = One(64ul).x;", InvalidReference, "One(64ul).x"),
        ("r[id] = p[8].x;", InvalidReference, "p[8].x"),
        ("r[id] = p[-1].x;", InvalidReference, "p[-1].x"),
        ("r[id] = Many(p + 1).first;", MisalignedReference, "Many(p + 1).first"),
        ("r[id] = Many(far).rest[3];", IndexOutOfRange, "Many(far).rest[3]"),
        ("p.x = id;", DataRace, "p.x = id"),
        ("if (id == 0) { p.x = 1; r[0] = Only(again).x; }", RestrictAliased, "Only(again).x"),
        ("if (id == 0) { One q = p; r[0] = q.x + q.x++; }", OperandOrder, "q.x + q.x++"),
    ] {
        assert_undefined(&compute(REFERENCES, body, "", "0 0"), cause, place);
    }
}

#[test]
fn the_number_of_an_address_is_not_known() {
    for body in [
        "r[id] = int(again.x);",
        "r[id] = int(far >> 4);",
        "r[id] = int(One(far) - p);",
        "r[id] = int(again.y != 0);",
        "r[id] = One(again + uvec2(16, 0)).x;",
    ] {
        assert_open(&compute(REFERENCES, body, "", "0 0"), Reason::Address);
    }
    let possibly = Reason::Possibly(HazardCause::MisalignedReference);
    assert_open(&compute(REFERENCES, "r[id] = Wide(p).x;", "", "10 10"), possibly);
}

/// One quad, in which `id` is the place of the fragment. Each leaves three bits in `result`.
/// The attribute at location 1 is 300 for all vertices.
fn quad(attribute: &str, body: &str, expected: [u8; 4]) -> ShaderTest {
    let vertex = "layout(location = 1) in int16_t given; layout(location = 0) out int64_t wide;
        layout(location = 1) out float16_t narrow;
        void main() { gl_Position = vec4(gl_VertexIndex % 2 * 8 - 2, gl_VertexIndex / 2 * 8 - 2, 0, 1);
            wide = int64_t(given) << 40; narrow = 0.75hf + float16_t(gl_InstanceIndex); }";
    let fragment = format!(
        "layout(location = 0) flat in int64_t wide; layout(location = 1) in float16_t narrow;
         layout(location = 0) out vec4 color;
         void main() {attribute} {{ int id = int(gl_FragCoord.x) + 2 * int(gl_FragCoord.y), result = 0;
             {body} color = vec4(ivec4(result) >> ivec4(0, 1, 2, 3) & 1); }}"
    );
    let probe = |id: usize| {
        let [r, g, b] = [0, 1, 2].map(|bit| 255 * (expected[id] >> bit & 1));
        format!("EXPECT frame IDX {} {} SIZE 1 1 EQ_RGB {r} {g} {b}\n", id % 2, id / 2)
    };
    let text = format!(
        "#!amber\n{}{}BUFFER frame FORMAT R8G8B8A8_UNORM
        BUFFER given DATA_TYPE int32 SIZE 3 FILL 300
        PIPELINE graphics p\nATTACH vertex\nATTACH fragment\nFRAMEBUFFER_SIZE 2 2
        VERTEX_DATA given LOCATION 1\nBIND BUFFER frame AS color LOCATION 0\nEND
        CLEAR p\nRUN p DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3\n{}",
        shader("vertex", vertex),
        shader("fragment", &fragment),
        [0, 1, 2, 3].map(probe).concat()
    );
    ShaderTest::parse_amber(&text).unwrap()
}

#[test]
fn fragments_know_their_quad_and_its_helpers() {
    for (body, expected) in [
        ("result = int(wide >> 46) + int(narrow > 0.7hf);", [5; 4]),
        ("result = subgroupQuadSwapVertical(id);", [2, 3, 0, 1]),
        (
            "if (id == 1) demote; result = 1 + int(subgroupQuadSwapHorizontal(helperInvocationEXT()));",
            [2, 0, 1, 1],
        ),
        ("if (id == 0) demote; result = int(dFdyFine(float16_t(id)));", [0, 2, 2, 2]),
        ("if (id == 3) terminateInvocation; result = 1;", [1, 1, 1, 0]),
    ] {
        assert_eq!(run(&quad("", body, expected)), Ok(()), "{body}");
    }
    let in_a_row = "if (id < 2) result = subgroupQuadSwapHorizontal(id);";
    assert_eq!(run(&quad("[[maximally_reconverges]]", in_a_row, [1, 0, 0, 0])), Ok(()));
    assert_open(&quad("", "if (subgroupAny(id == 7)) discard;", [0; 4]), Reason::Neighbours);
}

#[test]
fn each_misuse_of_a_quad_has_its_cause() {
    use HazardCause::*;
    let swap = "subgroupQuadSwapVertical(id)";
    let in_a_row = format!("if (id < 2) result = {swap};");
    assert_undefined(&quad("", &in_a_row, [0; 4]), DivergentSubgroup, swap);
    assert_undefined(&quad("[[maximally_reconverges]]", &in_a_row, [0; 4]), InactiveLane, swap);
    let stale = "if (id == 1) demote; result = int(subgroupQuadBroadcast(gl_HelperInvocation, 1));";
    assert_undefined(&quad("", stale, [0; 4]), HelperAfterDemote, "gl_HelperInvocation");
}

/// A point on the first pixel of a quad. `column` is 1 only in helpers, and `data` has one element.
fn point(body: &str) -> ShaderTest {
    let vertex = "void main() { gl_Position = vec4(-0.5, -0.5, 0, 1); gl_PointSize = 1.0; }";
    let fragment = format!(
        "layout(buffer_reference) buffer Node {{ int value; }};
         layout(binding = 0) buffer Data {{ Node null; ivec2 data[]; }};
         layout(location = 0) out vec4 color;
         void main() {{ int column = int(gl_FragCoord.x), local[1]; color = vec4(1); {body} }}"
    );
    let text = format!(
        "#!amber\n{}{}BUFFER frame FORMAT R8G8B8A8_UNORM
        BUFFER data DATA_TYPE int32 SIZE 4 FILL 0
        BUFFER unused DATA_TYPE int32 SIZE 1 FILL 0
        PIPELINE graphics p\nATTACH vertex\nATTACH fragment\nFRAMEBUFFER_SIZE 2 2
        BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
        VERTEX_DATA unused LOCATION 0\nBIND BUFFER frame AS color LOCATION 0\nEND
        RUN p DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT 1
        EXPECT frame IDX 0 0 SIZE 1 1 EQ_RGB 255 255 255\n",
        shader("vertex", vertex),
        shader("fragment", &fragment),
    );
    ShaderTest::parse_amber(&text).unwrap()
}

#[test]
fn a_helper_that_no_derivative_needs_may_not_read_from_a_bad_address() {
    use HazardCause::{IndexOutOfRange, NullReference};
    for (body, cause, place) in [
        ("color.a = data[column].x;", IndexOutOfRange, "data[column]"),
        ("data[column][column] += 1;", IndexOutOfRange, "data[column]"),
        ("local[column] = 1;", IndexOutOfRange, "local[column]"),
        ("if (column == 1) color.a = null.value;", NullReference, "null.value"),
    ] {
        assert_undefined(&point(body), cause, place);
        assert!(format!("{:?}", run(&point(body))).contains("in a helper invocation"));
    }
    for body in [
        "data[column][column] = 1;",
        "atomicAdd(data[column].x, 1);",
        "if (!gl_HelperInvocation) color.a = data[column].x;",
        "if (1 / (1 - column) == 1) color.a = data[column].x;",
    ] {
        assert_eq!(run(&point(body)), Ok(()), "{body}");
    }
}

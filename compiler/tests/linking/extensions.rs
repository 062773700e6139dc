//! The stages, storages and constants of Vulkan's extensions.

use shakedown_compiler::LinkOptions;

use super::{LINKS, check, link};

/// A program for Vulkan, in which `MESH` and `GROUP` stand for layouts and every extension is on.
fn program(objects: &str) -> String {
    let extensions = "EXT_mesh_shader EXT_ray_tracing EXT_buffer_reference EXT_nonuniform_qualifier \
        EXT_fragment_shader_barycentric EXT_shared_memory_block EXT_scalar_block_layout \
        EXT_shader_explicit_arithmetic_types EXT_shader_16bit_storage";
    let directives: String =
        extensions.split(' ').map(|it| format!("\n#extension GL_{it} : enable")).collect();
    let objects = objects
        .replace("MESH", "GROUP layout(triangles, max_vertices = 3, max_primitives = 1) out;")
        .replace("GROUP", "layout(local_size_x = 1) in;");
    format!("vulkan 460{directives}\n{objects}")
}

fn check_all(cases: &[(&str, &str)]) {
    for &(objects, expected) in cases {
        check(&[(&program(objects), expected)]);
    }
}

#[test]
fn stages_form_one_pipeline() {
    check_all(&[
        ("<frag> <mesh> MESH <task> GROUP", LINKS),
        ("<rgen> <rint> <rahit> <rchit> <rmiss> <rcall>", LINKS),
        ("<task> GROUP <frag>", "needs a mesh shader"),
        ("<vert> <mesh> MESH <frag>", "no pipeline has both"),
        ("<rgen> <frag>", "no pipeline has both"),
        ("<rgen> <comp> GROUP", "compute shader cannot"),
        ("<rmiss> void main() {} <rmiss> void main() {}", "more than one shader"),
        ("<mesh> GROUP layout(points, max_vertices = 1) out;", "`max_primitives`"),
        ("<mesh> MESH <mesh> layout(max_primitives = 2) out;", "`max_primitives`"),
        (
            "<task> GROUP <task> layout(local_size_x = 2) in; <mesh> MESH",
            "task shaders declare different",
        ),
    ]);
}

#[test]
fn arrays_for_vertices_and_primitives_match_their_elements() {
    let pair = |output: &str, input: &str| {
        format!("<mesh> MESH layout(location = 0) {output}; <frag> layout(location = 0) {input};")
    };
    check_all(&[
        (&pair("out vec2 v[]", "in vec2 v"), LINKS),
        (&pair("out B { vec2 v; } b[]", "in B { vec2 v; }"), LINKS),
        (&pair("perprimitiveEXT out vec2 v[]", "perprimitiveEXT in vec2 v"), LINKS),
        (&pair("perprimitiveEXT out vec2 v[]", "in vec2 v"), "`perprimitiveEXT`"),
        (&pair("out vec2 v[]", "pervertexEXT in vec2 v[]"), LINKS),
        (&pair("out vec2 v[]", "in vec2 v[3]"), "different"),
        (&pair("out f16vec2 v[]", "in vec2 v"), "types"),
    ]);
}

#[test]
fn locations_follow_the_width_and_not_the_limits_of_opengl() {
    let two = |first: &str, second: &str| {
        format!("<vert> layout(location = 0) out {first} a; layout({second}) out float16_t b;")
    };
    check_all(&[
        (&two("i64vec3", "location = 1"), "location 1"),
        (&two("i64vec2", "location = 1"), LINKS),
        (&two("f16vec3", "location = 0, component = 3"), LINKS),
        (&two("f16vec3", "location = 0, component = 2"), "overlap"),
        (&two("vec3", "location = 0, component = 3"), "kind of number"),
        ("<vert> layout(location = 0) out vec4 a[40]; void main() { a[0] = vec4(0); }", LINKS),
    ]);
}

#[test]
fn objects_share_their_specialisation_constants() {
    let with = |second: &str| {
        format!("<vert> layout(constant_id = 1) const int n = 2; shared_one <vert> {second}")
            .replace("shared_one", "int a[n + 1];")
    };
    check_all(&[
        (&with("layout(constant_id = 1) const int n = 2; int a[n + 1];"), LINKS),
        (&with("layout(constant_id = 1) const uint m = 5;"), LINKS),
        (&with("layout(constant_id = 2) const int n = 2;"), "`constant_id`"),
        (&with("layout(constant_id = 1) const int n = 3;"), "initialisers"),
        (&with("layout(constant_id = 1) const double d = 2;"), "same size"),
        (&with("int a[3];"), "array sizes"),
        (&with("int n;"), "storage qualifiers"),
        (&with("const int n = 2;"), "storage qualifiers"),
        (
            "<vert> layout(constant_id = 1) const int n = 2; <frag> layout(constant_id = 2) const int n = 3;",
            LINKS,
        ),
        ("<comp> layout(local_size_x_id = 1) in; <comp> layout(local_size_x_id = 1) in;", LINKS),
        ("<comp> layout(local_size_x_id = 1) in; <comp> layout(local_size_x_id = 2) in;", "_id`"),
    ]);
}

#[test]
fn referenced_blocks_are_joined_by_name() {
    let list =
        "layout(buffer_reference) buffer B; layout(buffer_reference) buffer A { B b; int x; };
        layout(buffer_reference) buffer B { A a; }; layout(push_constant) uniform P { A first; };";
    let caller = format!("{list} int f(A a); void main() {{ first.x = f(first.b.a); }}");
    let other = list.replace("int x", "uint x");
    check_all(&[
        (&format!("<vert> {caller} <vert> {list} int f(A a) {{ return a.x; }}"), LINKS),
        (&format!("<vert> {list} <frag> {other} void main() {{ first.b.a.x = 1u; }}"), LINKS),
        (&format!("<vert> {list} <vert> {other}"), "`A.x` is declared with different types"),
    ]);
}

#[test]
fn an_array_of_descriptors_has_no_size_unless_a_stage_declares_one() {
    let open = "<vert> uniform sampler2D s[]; void main() { textureSize(s[gl_VertexIndex], 0); }";
    for (other, expected) in [
        ("uniform sampler2D s[]; void main() { textureSize(s[2], 0); }", (None, true)),
        ("uniform sampler2D s[4];", (Some(4), false)),
    ] {
        let linked = link(&program(&format!("{open} <frag> {other}")), &LinkOptions::default());
        let uniform = linked.unwrap().reflection().uniforms[0].clone();
        assert_eq!((uniform.array_length, uniform.run_time_sized), expected);
    }
    check_all(&[(&format!("{open} <frag> uniform sampler3D s[4];"), "types")]);
}

#[test]
fn a_local_size_that_no_object_declares_is_one() {
    for (objects, size) in [("<comp>", 1), ("<comp> <comp> layout(local_size_x = 8) in;", 8)] {
        let linked = link(&program(objects), &LinkOptions::default()).unwrap();
        let shader = linked.shader(shakedown_compiler::Stage::Compute).unwrap();
        assert_eq!(shader.local_size(), Some([size, 1, 1]));
    }
    check(&[("450 <comp>", "a local size")]);
}

#[test]
fn a_stage_has_one_of_some_storages() {
    check_all(&[
        (
            "<rgen> layout(shaderRecordEXT) buffer A { int a; }; <rgen> layout(shaderRecordEXT) buffer B { int b; };",
            "only one",
        ),
        (
            "<rgen> layout(shaderRecordEXT) buffer A { int a; }; <rmiss> layout(shaderRecordEXT) buffer A { vec2 b; };",
            LINKS,
        ),
        ("<mesh> MESH taskPayloadSharedEXT int a; <mesh> taskPayloadSharedEXT int b;", "only one"),
        (
            "<rgen> layout(location = 0) rayPayloadEXT int a; <rgen> layout(location = 0) rayPayloadEXT int b;",
            "a location",
        ),
        (
            "<rgen> layout(location = 0) rayPayloadEXT int a; <rgen> layout(location = 0) rayPayloadEXT int a;",
            LINKS,
        ),
        ("<comp> GROUP shared A { int a; }; <comp> shared int b;", "must be in a block"),
    ]);
}

#[test]
fn the_reflection_lists_what_an_application_must_supply() {
    let source = program(
        "<rgen> layout(constant_id = 4) const int16_t n = -2s; layout(constant_id = 3) const uint m = 3;
        layout(buffer_reference, scalar) buffer Mesh { vec3 a; uint8_t b[m]; float16_t c; };
        layout(shaderRecordEXT) buffer Record { int id; Mesh mesh; };
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) uniform sampler2D textures[];
        layout(binding = 2) buffer Data { int x; } data[];
        void main() { data[id].x = textureSize(textures[id], 0).x; }",
    );
    let program = link(&source, &LinkOptions::default()).unwrap();
    let reflection = program.reflection();
    let stage = &reflection.stages[0];
    let constants = stage.specialization_constants.iter();
    let constants: Vec<_> =
        constants.map(|it| (it.id, &*it.name, it.size, it.default_bits)).collect();
    assert_eq!(constants, [(3, "m", 4, 3), (4, "n", 2, 0xfffe)]);
    let members =
        stage.shader_record.iter().chain(&stage.referenced_blocks).flat_map(|it| &it.members);
    let members: Vec<_> = members.map(|it| (&*it.name, &*it.type_name, it.offset)).collect();
    let expected = [
        ("id", "int", 0),
        ("mesh", "uint64_t", 8),
        ("a", "vec3", 0),
        ("b[0]", "uint8_t", 12),
        ("c", "float16_t", 16),
    ];
    assert_eq!(members, expected);
    let uniforms: Vec<_> =
        reflection.uniforms.iter().map(|it| (&*it.type_name, it.run_time_sized)).collect();
    assert_eq!(uniforms, [("accelerationStructureEXT", false), ("sampler2D", true)]);
    assert!(reflection.storage_blocks[0].run_time_sized);
}

//! Where inputs and outputs go.

use shakedown_compiler::reflection::Variable;
use shakedown_compiler::{LinkOptions, Stage};

use crate::{LINKS, check, check_with, link};

/// The inputs and then the outputs of every stage, as `name@location.component`.
fn places(program: &str, options: &LinkOptions) -> String {
    let place = |variable: &Variable| match (variable.location, variable.component) {
        (None, _) => variable.name.clone(),
        (Some(location), 0) => format!("{}@{location}", variable.name),
        (Some(location), component) => format!("{}@{location}.{component}", variable.name),
    };
    let program = link(program, options).unwrap();
    let stages = program.reflection().stages.iter();
    let variables = stages.flat_map(|stage| stage.inputs.iter().chain(&stage.outputs));
    variables.map(place).collect::<Vec<_>>().join(" ")
}

#[test]
#[rustfmt::skip]
fn declaration_order_is_kept_where_it_fits() {
    for (program, expected) in [
        ("450 <vert> in float z; in mat3 m; in dvec4 d; in vec2 a;", "z@0 m@1 d@4 a@5"),
        ("450 <frag> out float z; out vec4 m[3]; out int a;", "z@0 m[0]@1 a@4"),
        ("450 <vert> in float b; <vert> in float a, b, c;", "b@0 a@1 c@2"),
        ("450 <vert> in mat2 m; in float a; layout(location = 1) in float fixed_;", "m@2 a@0 fixed_@1"),
        // In order, `a` would split the only run of four.
        ("450 <frag> out float a, b, m[4]; layout(location = 4) out float x;", "a@5 b@6 m[0]@0 x@4"),
        ("450 <vert> in float a[10], b[10], c; float f; void main() { f = b[0] + c; }", "a[0] b[0]@0 c@10"),
    ] {
        assert_eq!(places(program, &LinkOptions::default()), expected, "{program}");
    }
}

#[test]
fn the_text_wins_over_the_application_and_that_over_the_order() {
    let options = LinkOptions::default()
        .bind_vertex_input("c", 9)
        .bind_vertex_input("c", 0)
        .bind_vertex_input("b", 7)
        .bind_vertex_input("absent", 1)
        .bind_fragment_output("y[0]", 0, 0)
        .bind_fragment_output("z", 0, 1);
    let program = "450 <vert> in float a; layout(location = 2) in float b; in float c;
        <frag> out vec4 x, y[2], z;";
    assert_eq!(places(program, &options), "a@1 b@2 c@0 x@2 y[0]@0 z@0");
    assert_eq!(link(program, &options).unwrap().reflection().stages[1].outputs[2].index, 1);
    let options = LinkOptions::default()
        .bind_vertex_input("m", 14)
        .bind_fragment_output("a", 1, 0)
        .bind_fragment_output("second", 1, 1)
        .bind_fragment_output("third", 0, 2);
    check_with(
        &options,
        &[
            ("450 <vert> in mat3 m;", "`m` does not fit in the 16 locations"),
            ("450 <frag> out vec4 a; layout(location = 1) out vec4 b;", "overlap in location 1"),
            ("450 <frag> out vec4 second;", "`second` must have index 0, or index 1 and"),
            ("450 <frag> out vec4 third;", "`third` must have index 0, or index 1 and"),
        ],
    );
}

#[test]
#[rustfmt::skip]
fn both_ends_of_a_varying_get_one_location() {
    for (program, expected) in [
        ("450 <vert> out mat2 a; out dvec3 b; out float c; <frag> in float c, lone; in mat2 a;", "a@0 b@2 c@4 c@4 lone@5 a@0"),
        ("450 <vert> out float a; <frag> layout(location = 0) in float b; in float a;", "a@1 b@0 a@1"),
        ("450 <vert> struct S { float x[2], y; }; out S s; out B { float m; } b[2]; out C { float n; };",
            "s.x[0]@0 s.y@2 B[0].m@3 B[1].m@4 n@5"),
        ("450 <vert> layout(location = 4) out B { float a; layout(location = 1, component = 2) float b; float c; };",
            "a@4 b@1.2 c@2"),
        ("450 <vert> out B { float m; } b; out float c; <geom> POINTS in float c[]; in B { float m; } b[];",
            "B.m@0 c@1 c@1 B.m@0"),
        ("450 <vert> out float a[40], b;", "a[0]@32 b@0"),
    ] {
        assert_eq!(places(program, &LinkOptions::default()), expected, "{program}");
    }
    let listing = link("450 <vert> out float a, b; <frag> in float b;", &LinkOptions::default()).unwrap().ir();
    assert!(listing.contains("input @b: float (location 1)"), "{listing}");
}

#[test]
#[rustfmt::skip]
fn varyings_are_packed_only_if_they_do_not_fit() {
    // `V` is `out` and then `in`. The fragment shader reads those that are listed.
    for (declarations, read, expected) in [
        ("V float a[30], b; V vec2 c;", "a, b, c", "a[0]@0 b@30 c@31"),
        ("V float a[31], b; V vec2 c;", "a, b, c", "a[0]@1 b@0.2 c@0"),
        ("V float a[32], b[32], c[32], d[32];", "a, b, c, d", "a[0]@0 b[0]@0.1 c[0]@0.2 d[0]@0.3"),
        ("V float a[30]; flat V float b; flat V int c; V float d;", "a, b, c, d", "a[0]@0 b@30 c@31 d@0.1"),
        ("flat V double a[20], b[20];", "a, b", "a[0]@0 b[0]@0.2"),
        ("V vec4 unread[30]; V vec4 a[3];", "a", "unread[0]@32 a[0]@0"),
        ("V mat2 a[16]; V float b;", "a, b", "a[0]@0 b@32"),
    ] {
        let [outputs, inputs] = ["out", "in"].map(|word| declarations.replace('V', word));
        let reads: String = read.split(", ").map(|name| format!("f({name}); ")).collect();
        let program = format!("450 <vert> {outputs} <frag> {inputs}\n#define f(x) if (x == x) discard\nvoid main() {{ {reads} }}");
        assert_eq!(places(&program, &LinkOptions::default()), format!("{expected} {expected}"), "{program}");
    }
    let program = "450 <vert> out float a[32], b; <frag> in float a[32], b;";
    let listing = link(program, &LinkOptions::default()).unwrap().ir();
    assert_eq!(listing.matches("component 1").count(), 2, "{listing}");
}

#[test]
#[rustfmt::skip]
fn locations_are_shared_only_by_what_is_alike() {
    let pair = |stage: &str, first: &str, place: &str, second: &str| {
        format!("450 <{stage}> layout(location = 0) {first} a; layout(location = {place}) {second} b;")
    };
    check(&[
        (&pair("vert", "out vec3", "0, component = 3", "out float"), LINKS),
        (&pair("vert", "out vec3", "0, component = 2", "out float"), "`a` and `b` overlap in location 0"),
        (&pair("vert", "out mat2", "1", "out float"), "overlap in location 1"),
        (&pair("vert", "out dvec3", "1, component = 2", "out double"), LINKS),
        (&pair("vert", "out dvec4", "1, component = 2", "out double"), "overlap in location 1"),
        (&pair("vert", "out int", "0, component = 1", "out uint"), LINKS),
        (&pair("vert", "out int", "0, component = 1", "out float"), "the same kind of number"),
        (&pair("vert", "out double", "0, component = 2", "out float"), "the same kind of number"),
        (&pair("frag", "flat in float", "0, component = 1", "in float"), "the same interpolation"),
        (&pair("frag", "out vec2", "0, component = 2", "out vec2"), LINKS),
        (&pair("frag", "out vec4", "0, index = 1", "out vec4"), LINKS),
        (&pair("frag", "out vec2", "0, component = 1", "out vec2"), "overlap"),
        (&pair("vert", "in vec4", "0", "in int"), LINKS),
        ("300 es <vert> layout(location = 0) in vec4 a; layout(location = 0) in vec4 b; <frag>", "overlap"),
        ("300 es <vert> <frag> layout(location = 0) out lowp vec4 a; out lowp vec4 b;", "`b` needs a location"),
        ("450 <vert> layout(location = 31) out mat2 a;", "`a` does not fit in the 32 locations"),
        ("450 <frag> out float a[8], b; void main() { a[0] = b = 0.0; }", "`b` does not fit in the 8 locations"),
    ]);
}

#[test]
fn spirv_numbers_a_varying_with_no_other_side_only_if_asked() {
    // Each program, with the stages that are refused and the varying that is named.
    let cases: [(&str, &[(Stage, &str)]); 8] = [
        ("450 <vert> in vec4 p; out vec4 a, b;", &[(Stage::Vertex, "`a`")]),
        (
            "450 <frag> in vec4 a, b; out vec4 c; void main() { c = b; }",
            &[(Stage::Fragment, "`b`")],
        ),
        (
            "450 <vert> layout(location = 0) out vec4 a; out B { vec4 b; };",
            &[(Stage::Vertex, "`B`")],
        ),
        (
            "450 <vert> out vec4 a; <geom> POINTS in vec4 a[]; out vec4 b;",
            &[(Stage::Geometry, "`b`")],
        ),
        (
            "450 <tesc> CONTROL in vec4 a[]; void main() { a[0]; } <tese> EVALUATION out vec4 b;",
            &[(Stage::TessControl, "`a`"), (Stage::TessEvaluation, "`b`")],
        ),
        ("450 <vert> in vec4 p; layout(location = 3) out vec4 a;", &[]),
        ("450 <frag> in vec4 unused; out vec4 c;", &[]),
        ("450 <vert> out vec4 a, b; <frag> in vec4 b; void main() { b; }", &[]),
    ];
    for (source, refused) in cases {
        for is_asked in [false, true] {
            let options = LinkOptions::default().separable(true).auto_locations(is_asked);
            let program = link(source, &options).unwrap();
            for stage in program.reflection().stages.iter().map(|it| it.stage) {
                let expected = refused.iter().find(|it| it.0 == stage && !is_asked);
                match (program.spirv(stage), expected) {
                    (Ok(_), None) => {}
                    (Err(error), Some((_, name))) => {
                        assert!(error.needs_locations() && error.to_string().contains(name));
                    }
                    (outcome, _) => panic!("{source}, {stage}: {:?}", outcome.err()),
                }
            }
        }
    }
}

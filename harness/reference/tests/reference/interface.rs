//! Block layout, uniforms by name, buffer words and images.

use shakedown_reference::Value;
use shakedown_reference::{
    Binding, Buffer, Ending, ExactValue, HazardCause, Image, ImageFormat, ScalarType, UniformError,
};

use crate::{Fixture, int};

/// The offset of the last component of the member `x`, and that of the member `after`.
fn offsets(layout: &str, members: &str) -> (u32, u32) {
    let fixture = Fixture::new(&format!(
        "struct S {{ float a; vec2 b; }}; struct M {{ mat2x3 m; }};
        layout({layout}, binding = 1) buffer B {{ float first; {members}; float after; }};
        void main() {{}}"
    ));
    let members = fixture.program.members(&fixture.program.blocks()[1], 0);
    let [.., last, after] = &members[..] else { panic!("too few members") };
    (last.offsets().last().expect("a component"), after.offset)
}

#[test]
fn members_lie_where_the_layout_rules_put_them() {
    let cases = [
        ("vec3 x", (24, 28), (24, 28)),
        ("bvec2 x", (12, 16), (12, 16)),
        ("dvec3 x", (48, 56), (48, 56)),
        ("float x[2]", (32, 48), (8, 12)),
        ("vec3 x[2]", (40, 48), (40, 48)),
        ("vec2 x[2][2]", (68, 80), (36, 40)),
        ("mat2 x", (36, 48), (20, 24)),
        ("mat3x2 x", (52, 64), (28, 32)),
        ("layout(row_major) mat3x2 x", (40, 48), (40, 48)),
        ("dmat2x3 x", (80, 96), (80, 96)),
        ("S x[2]", (44, 48), (36, 40)),
        ("layout(row_major) M x", (52, 64), (28, 32)),
        ("layout(offset = 40) float x", (40, 44), (40, 44)),
        ("layout(offset = 40, align = 32) float x", (64, 68), (64, 68)),
    ];
    for (members, std140, std430) in cases {
        assert_eq!(offsets("std140", members), std140, "{members}");
        assert_eq!(offsets("std430", members), std430, "{members}");
    }
}

#[test]
fn an_unspecified_layout_is_std430_only_in_a_buffer_block() {
    for layout in ["shared", "packed"] {
        assert_eq!(offsets(layout, "float x[2]"), offsets("std430", "float x[2]"));
        let fixture = Fixture::new(&format!(
            "layout({layout}) uniform U {{ float x[2]; float after; }}; void main() {{}}"
        ));
        assert_eq!(fixture.program.members(&fixture.program.blocks()[1], 0)[2].offset, 32);
    }
}

#[test]
fn a_shader_uses_the_layout_that_is_reported() {
    let mut fixture = Fixture::new(
        "struct S { int n; mat2x3 m; };
        layout(std430, row_major, binding = 1) buffer B { double d; S s[]; } b[2];
        void main() {
            i = b[1].s.length();
            S copy = b[list[0] + 1].s[1];
            b[1].s[0].m[list[0] + 1].zx = vec2(copy.m[1][2], b[1].d);
        }",
    );
    let block = &fixture.program.blocks()[2];
    assert_eq!((block.binding, block.size), (Binding::Storage(2), 8));
    let members = fixture.program.members(block, 100);
    let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
    assert_eq!(names, ["B.d", "B.s[0].n", "B.s[0].m", "B.s[1].n", "B.s[1].m"]);
    let offset = |member: usize, index| members[member].offsets().nth(index).expect("in range");
    let mut buffer = Buffer::new(100);
    buffer.write(0, ExactValue::double(0.5));
    buffer.write(offset(4, 5), ExactValue::float(7.0));
    fixture.resources.buffers.insert(Binding::Storage(2), buffer);
    assert_eq!(fixture.run_cleanly().int(), int(2));
    let read = |index| {
        fixture.resources.buffers[&Binding::Storage(2)].value_at(offset(2, index), ScalarType::INT)
    };
    assert_eq!([read(5), read(3)], [7.0_f32, 0.5].map(|number| Value::from_uint(number.to_bits())));
}

#[test]
fn words_hold_intervals_and_halves_of_doubles_across_dispatches() {
    let mut fixture = Fixture::new(
        "layout(std430, binding = 1) buffer B { double exact, rough; };
        void main() { exact += 1.0; rough = exact / 3.0; }",
    );
    fixture.resources.buffers.insert(Binding::Storage(1), Buffer::new(16));
    fixture.run_cleanly();
    let buffer = &fixture.run_cleanly().resources.buffers[&Binding::Storage(1)];
    assert_eq!(
        [0, 4].map(|offset| buffer.value_at(offset, ScalarType::UINT)),
        [int(0), int(0x4000_0000)]
    );
    assert!(buffer.value_at(8, ScalarType::DOUBLE).admits(ExactValue::double(2.0 / 3.0)));
    assert!(!buffer.value_at(8, ScalarType::DOUBLE).admits(ExactValue::double(0.6667)));
    assert!(matches!(buffer.value_at(12, ScalarType::UINT), Value::Unknown(_)));
}

#[test]
fn uniforms_are_set_by_name() {
    let mut fixture = Fixture::new(
        "struct T { bool b; mat2 m; }; struct S { int n; T a[3]; };
        uniform S s; uniform int given[2] = int[](5, 6);
        uniform Bare { int bare; }; uniform Named { int x; } named[2];
        void main() {
            list = int[](int(s.a[2].b) + s.n, int(s.a[1].m[1][0]), given[0] + given[1], bare);
            i = named[0].x * 10 + named[1].x;
        }",
    );
    let mut set = |name, element, values: &[ExactValue]| {
        fixture.program.set_uniform(&mut fixture.resources, name, element, values)
    };
    let matrix = [1.0, 2.0, 3.0, 4.0].map(ExactValue::float);
    assert_eq!(set("s.a[2].b", 0, &[ExactValue::int(9)]), Ok(()));
    assert_eq!(set("s.a[1].m", 0, &matrix), Ok(()));
    assert_eq!(set("given", 0, &[ExactValue::int(10)]), Ok(()));
    assert_eq!(set("bare", 1, &[ExactValue::int(7)]), Ok(()));
    assert_eq!(set("Named.x", 1, &[ExactValue::int(4)]), Ok(()));
    for name in ["t", "s", "s.a[3].b", "s.a[-1].b", "s.n.x", "s.a[1", "x", "named.x", "i", ""] {
        assert_eq!(set(name, 0, &[ExactValue::int(1)]), Err(UniformError::Unknown(name.into())));
    }
    for values in [&matrix[..1], &[], &[ExactValue::int(1); 2]] {
        assert_eq!(set("s.n", 0, values), Err(UniformError::WrongType("s.n".into())));
    }
    fixture.run_cleanly();
    assert_eq!((fixture.list(), fixture.int()), ([1, 3, 16, 7].map(int), int(4)));
    assert_eq!(fixture.program.uniforms()[6].name, "s.a[2].m");
}

fn with_image(declared: &str, bound: &str, body: &str) -> Fixture {
    let format = ImageFormat::from_qualifier(bound).expect("a format");
    let prefix = if format.kind() == ScalarType::INT { "i" } else { "" };
    let mut fixture = Fixture::new(&format!(
        "layout({declared}, binding = 2) uniform {prefix}image2D images[2];
        #define IMAGE images[1]\nvoid main() {{ const ivec2 at = ivec2(1, 0); {body} }}"
    ));
    fixture
        .resources
        .images
        .insert(3, Image::new(format, shakedown_reference::ImageShape::FLAT, [2, 1, 1], [], false));
    fixture
}

#[test]
fn a_stored_texel_is_converted_to_the_format() {
    // What is stored in the green channel, and a value that may come back and one that may not.
    let cases = [
        ("rgba32f", "0.3", 0.3, 0.300_001),
        ("rgba16f", "2049.0", 2050.0, 2051.0),
        ("r11f_g11f_b10f", "-1.0", 0.0, -1.0),
        ("rgba8", "0.5", 127.0 / 255.0, 129.0 / 255.0),
        ("rgba8", "7.0", 1.0, 0.999_999),
        ("rg8_snorm", "-7.0", -1.0, -1.01),
        ("r32f", "0.3", 0.0, 0.3),
    ];
    for (format, stored, allowed, refused) in cases {
        let body = format!("imageStore(IMAGE, at, vec4({stored})); f = imageLoad(IMAGE, at).y;");
        let mut fixture = with_image(format, format, &body);
        let loaded = fixture.run_cleanly().float();
        assert!(loaded.admits(ExactValue::float(allowed)), "{format}: {loaded:?}");
        assert!(!loaded.admits(ExactValue::float(refused)), "{format}: {loaded:?}");
        assert_eq!(
            fixture.resources.images[&3].texel([1, 0, 0]).map(|texel| texel[1]),
            Some(loaded)
        );
    }
}

#[test]
fn integer_images_and_their_edges() {
    let body = "imageStore(IMAGE, at, ivec4(5)); imageStore(IMAGE, -at, ivec4(9));
        list[0] = imageAtomicAdd(IMAGE, at, 2); list[1] = imageAtomicMax(IMAGE, at.yx, 2);
        list[2] = imageLoad(IMAGE, at).x + imageLoad(IMAGE, at).w + imageLoad(IMAGE, 2 * at).x;
        list[3] = imageSize(IMAGE).x; i = imageLoad(IMAGE, 2 * at).w;";
    let mut fixture = with_image("r32i", "r32i", body);
    assert_eq!(fixture.run_cleanly().list(), [5, 0, 8, 2].map(int));
    assert!(matches!(fixture.int(), Value::Unknown(_)));

    let run = with_image("r8i", "r8i", "imageStore(IMAGE, at, ivec4(128));").run();
    assert_eq!(run.hazards[0].cause, HazardCause::ConversionOutOfRange);
    let ending = with_image("r8i", "r32i", "imageStore(IMAGE, at, ivec4(1));").run().ending;
    assert!(
        matches!(ending, Ending::Undefined(hazard) if hazard.cause == HazardCause::ImageFormatMismatch)
    );
}

//! Programs for Vulkan.

use shakedown_compiler::LinkOptions;

use super::{LINKS, check, link};

#[test]
fn rules_between_objects() {
    check(&[
        ("450 <vert> <frag vulkan 450>", "cannot be linked with shaders for Vulkan"),
        (
            "vulkan 450 <vert> layout(set = 1) uniform sampler s; <frag> uniform sampler s;",
            "descriptor sets",
        ),
        ("vulkan 450 <vert> uniform lowp sampler2D s; <frag> uniform sampler2D s;", "precisions"),
        (
            "vulkan 450 <vert> layout(push_constant) uniform A { int a; }; \
             <frag> layout(push_constant) uniform B { int b; };",
            LINKS,
        ),
        (
            "vulkan 450 <vert> layout(push_constant) uniform A { int a; }; \
             <vert> layout(push_constant) uniform B { int b; };",
            "blocks of push constants",
        ),
        (
            "vulkan 450 <vert> layout(push_constant, std140) uniform A { int a; }; \
             <frag> uniform A { int a; };",
            "layouts",
        ),
        ("450 <vert> layout(location = 0) in vec4 a; layout(location = 0) in vec4 b;", LINKS),
        (
            "vulkan 450 <vert> layout(location = 0) in vec4 a; layout(location = 0) in vec4 b;",
            "location",
        ),
        (
            "vulkan 450 <vert> layout(location = 0) in dvec4 a; layout(location = 1) in vec4 b;",
            "location",
        ),
    ]);
}

#[test]
fn every_resource_gets_one_binding_in_its_set() {
    let source = "vulkan 450 <frag>
        uniform texture2D textures[2][3];
        layout(binding = 1) uniform samplerShadow depth;
        layout(set = 2, binding = 200) uniform Many { float a[2]; float b; } many[3];
        layout(push_constant) uniform Pushed { float a[2]; float b; } pushed;
        buffer Data { layout(offset = 32) int late; layout(offset = 0) int early; };
        layout(set = 2) buffer Other { int other; };
        void main() {}";
    let program = link(source, &LinkOptions::default()).unwrap();
    let reflection = program.reflection();
    let uniforms = reflection.uniforms.iter();
    let uniforms: Vec<_> =
        uniforms.map(|it| (it.type_name.as_str(), it.set, it.binding, it.location)).collect();
    let texture = ("texture2D", Some(0), Some(0), None);
    assert_eq!(uniforms, [texture, texture, ("samplerShadow", Some(0), Some(1), None)]);
    let blocks = reflection.uniform_blocks.iter().chain(&reflection.storage_blocks);
    let blocks: Vec<_> =
        blocks.map(|it| (it.set, &it.bindings[..], it.push_constant, it.size)).collect();
    let expected: [(_, &[u32], _, _); 4] = [
        (Some(2), &[200; 3], false, 48),
        (None, &[], true, 16),
        (Some(0), &[2], false, 48),
        (Some(2), &[0], false, 16),
    ];
    assert_eq!(blocks, expected);
    assert!(program.ir().starts_with("shader fragment 450 vulkan1.3 origin_upper_left\n"));
}

#[test]
fn a_specialised_array_of_structs_is_listed_at_its_default_length() {
    let source = "vulkan 450 <frag>
        layout(constant_id = 0) const int COUNT = 2;
        struct Light { vec4 color; };
        uniform Lights { Light lights[COUNT]; };
        void main() {}";
    let program = link(source, &LinkOptions::default()).unwrap();
    let reflection = program.reflection();
    let members = reflection.uniform_blocks[0].members.iter();
    let members: Vec<_> = members.map(|it| (it.name.as_str(), it.offset)).collect();
    assert_eq!(members, [("lights[0].color", 0), ("lights[1].color", 16)]);
}

#[test]
fn the_limits_of_opengl_do_not_apply() {
    for (object, limit) in [
        ("<frag> uniform sampler2D s[33]; void main() { textureSize(s[1], 0); }", "samplers"),
        ("<frag> writeonly uniform image2D i[33]; void main() { imageSize(i[1]); }", "images"),
        ("<frag> uniform U { int a; } u[97];", "96 bindings"),
        ("<frag> buffer B { int a; } b[97];", "96 bindings"),
        ("<frag> uniform U { vec4 a[65537]; };", "1048576 bytes"),
        ("<vert> layout(location = 0) out vec4 a[33];", "32 locations"),
        ("<frag> layout(location = 0) out vec4 a[9];", "8"),
        ("<vert> void main() { gl_ClipDistance[7] = gl_CullDistance[0] = 0.0; }", "distances"),
        ("<vert> layout(location = 63) in vec4 a;", "16"),
        (
            "<comp> layout(local_size_x = 1) in; shared int a[16385]; void main() { a[0] = 1; }",
            "`shared`",
        ),
    ] {
        check(&[(&format!("450 {object}"), limit), (&format!("vulkan 450 {object}"), LINKS)]);
    }
    check(&[
        ("vulkan 450 <frag> uniform texture2D t[500000]; buffer B { int a; } b[500000];", LINKS),
        ("vulkan 450 <frag> buffer B { int a; } b[5000000];", "4194304 bindings"),
        ("vulkan 450 <vert> layout(location = 64) in vec4 a;", "64"),
    ]);
}

//! `reduce` on today's Vulkan GLSL: its options, its headers and its extensions.

use std::fs;

use crate::Folder;
use crate::reduce::MOCK;

const MAIN: &str = r#"#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common/types.glsl"
#include <wave.glsl>
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { Light light; };
void main() { color = vec4(wave(light.power), light.tint); }
"#;
const TYPES: &str =
    "#ifndef TYPES\n#define TYPES\nstruct Light { vec3 tint; float power; };\n#endif\n";
const WAVE: &str = r#"#include "../common/types.glsl"
float idle(Light light) { return light.power; }
float wave(float x) {
#ifdef STEEP
    return sinh(x) + 2.0;
#else
    return x;
#endif
}
"#;
const PROJECT: [(&str, &str); 3] =
    [("src/main.frag", MAIN), ("common/types.glsl", TYPES), ("lib/wave.glsl", WAVE)];
const COMPILES: &str = r#""$SHAKEDOWN" compile --target-env vulkan -Ilib -DSTEEP"#;

fn project(code: &str) -> Folder {
    let folder = Folder::with(&[]);
    for (name, text) in PROJECT {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder.with_test(code)
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    for (name, text) in PROJECT {
        assert_eq!(folder.read(name), text);
    }
}

#[test]
fn headers_are_followed_and_end_up_in_the_shader() {
    for (path, macros) in [("src/main.frag", "-DSTEEP"), ("main.frag", ""), ("\"$1\"", "-DSTEEP")] {
        let code =
            format!("{COMPILES} {path} --emit preprocessed | grep -q sinh && {COMPILES} {path}");
        let folder = project(&code);
        let summary = folder.reduce(&format!("src/main.frag -I lib {macros} --test ./test"));
        let result = folder.read("src/main.reduced.frag");
        assert!(result.contains("sinh(1.0);") && result.lines().count() == 4, "{path}: {result}");
        assert!(summary["finished"] == true && summary["tests"].as_u64() < Some(40), "{summary}");
        assert_untouched(&folder);
    }
}

#[test]
fn a_header_that_the_failure_needs_is_reduced_if_it_is_listed() {
    let folder = project(&format!("grep -q idle lib/wave.glsl && {COMPILES} src/main.frag"));
    folder.run("reduce src/main.frag --test ./test").exits(2).says("wave.glsl was not found");
    let ran = folder.run("reduce src/main.frag -I lib --test ./test").exits(0);
    ran.says("wave.glsl; a header is reduced only if it is listed");
    assert!(!folder.read("src/main.reduced.frag").contains("color"));

    for _ in 0..2 {
        let summary = folder.reduce("lib/wave.glsl src/main.frag -I lib --test ./test -o small");
        let (main, header) =
            (folder.read("small/src/main.frag"), folder.read("small/lib/wave.glsl"));
        assert!(main.contains("<wave.glsl>") && !main.contains("color"), "{main}");
        assert!(header.contains("idle") && !header.contains("sinh"), "{header}");
        assert!(summary["reduced"]["tokens"].as_u64() < Some(60), "{summary}");
    }
    assert_untouched(&folder);
}

#[test]
fn a_listed_header_that_is_no_longer_included_becomes_empty() {
    let folder = project(&format!("{COMPILES} src/main.frag --emit preprocessed | grep -q sinh"));
    folder.reduce("src/main.frag lib/wave.glsl -I lib -DSTEEP --test ./test -o small");
    assert!(folder.read("small/src/main.frag").contains("sinh"));
    assert_eq!(folder.read("small/lib/wave.glsl"), "");
    assert!(!folder.path().join("small/common").exists());
}

#[test]
fn no_header_is_written_over() {
    let folder = project("grep -q main \"$1\"");
    folder.run("reduce src/main.frag -I lib --test ./test -o common/types.glsl").exits(2);
    folder.run("reduce src/main.frag lib/wave.glsl -I lib --test ./test -o .").exits(2);
    assert_untouched(&folder);
}

#[test]
fn a_target_gets_the_headers_in_its_shaders() {
    let shader = "#version 330\n#extension GL_GOOGLE_include_directive : require\n\
        #include \"h.glsl\"\nvoid main() { gl_FragDepth = arc(2.0); }\n";
    let header = "#ifndef OFF\nfloat arc(float x) { return atan(x); }\n#endif\n";
    let tool = r#"
        ! grep -q include "$1" && grep -q atan "$1" && kill -SEGV $$; exit 0"#;
    let folder = Folder::with_tool(MOCK, tool, &[("a.frag", shader), ("h.glsl", header)]);
    folder.reduce("a.frag --target mock -DOFF -UOFF");
    assert!(folder.read("a.reduced.frag").contains("atan(1.0)"));
    folder.run("reduce a.frag --target mock --target-env vulkan").exits(2).says("GLSL of OpenGL");
}

#[test]
fn candidates_are_for_the_api_and_as_strict_as_the_options_say() {
    let shader = "#version 450\n#pragma shader_stage(compute)\nlayout(local_size_x = 2) in;\n\
        layout(binding = 0) buffer B { int n; };\nvoid main() { n = findLSB(n) + 1; }\n";
    for options in ["--target-env vulkan1.2", "--target-env vulkan --strict"] {
        let code = format!(
            r#"[ -s "$1" ] || exit 1
            "$SHAKEDOWN" compile --stage comp {options} "$1" || touch "$HERE/invalid"
            grep -q findLSB "$1""#
        );
        let folder = Folder::with(&[("a.glsl", shader)]).with_test(&code);
        let summary = folder.reduce(&format!("a.glsl {options} --test ./test"));
        assert!(!folder.path().join("invalid").exists(), "{options}");
        assert!(summary["reduced"]["tokens"].as_u64() < Some(25), "{summary}");
    }
}

const RAYS: &str = "#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(constant_id = 0) const int BOUNCES = 2;
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar) buffer Node { Node next; f16vec3 tint; uint8_t mask; };
layout(push_constant) uniform Push { uint64_t address; };
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) uniform sampler2D maps[];
layout(location = 0) rayPayloadEXT vec3 radiance;
layout(location = 1) rayPayloadEXT bool shadowed;
void main() {
    Node node = Node(address);
    float weights[BOUNCES];
    [[unroll]] for (int i = 0; i < BOUNCES; i++) {
        traceRayEXT(scene, 0, uint(node.mask), 0, 0, 0, vec3(node.tint), 0.0, radiance, 9.0, 1);
        weights[i] = subgroupAdd(textureLod(maps[nonuniformEXT(i)], radiance.xy, 0.0).x);
        node.next.tint = floor(node.tint) * float16_t(weights[i]);
        node = node.next;
    }
}
";

#[test]
fn only_the_extensions_that_the_failure_needs_stay() {
    for (word, extensions, most_tokens) in [
        ("floor", 0, 20),
        ("traceRayEXT", 0, 75),
        ("subgroupAdd", 1, 25),
        ("'\\[\\[unroll'", 1, 30),
        ("'(buffer_reference'", 1, 35),
    ] {
        let code =
            format!(r#"grep -q {word} "$1" && "$SHAKEDOWN" compile --target-env vulkan1.2 "$1""#);
        let folder = Folder::with(&[("a.rgen", RAYS)]).with_test(&code);
        let (summary, result) =
            (folder.reduce("a.rgen --test ./test"), folder.read("a.reduced.rgen"));
        let others =
            result.lines().filter(|it| it.starts_with("#extension") && !it.contains("ray_"));
        assert_eq!(others.count(), extensions, "{result}");
        assert!(summary["reduced"]["tokens"].as_u64() <= Some(most_tokens), "{summary}\n{result}");
        assert!(summary["finished"] == true && summary["tests"].as_u64() < Some(60), "{summary}");
    }
}

#[test]
fn an_unknown_extension_leaves_the_shader_to_the_steps_that_know_its_syntax() {
    let shader = "#version 450\n#extension GL_VENDOR_odd : require\nlayout(location = 0) out vec4 c;\n\
        void main() { float a = 2.0; for (int i = 0; i < 3; i++) a += oddVENDOR(a); c = vec4(a); }\n";
    let code = r#"grep -q 'GL_VENDOR_odd : require' "$1" && grep -q 'oddVENDOR(' "$1" &&
        sed '/#extension GL_VENDOR_odd : require$/d; s/oddVENDOR/sin/' "$1" >b.frag && "$SHAKEDOWN" compile b.frag"#;
    let folder = Folder::with(&[("a.frag", shader)]).with_test(code);
    let (summary, result) = (folder.reduce("a.frag --test ./test"), folder.read("a.reduced.frag"));
    assert!(result.contains("void main() {\n  oddVENDOR(1.0);\n}"), "{result}");
    assert_eq!(summary["finished"], true, "{summary}");
}

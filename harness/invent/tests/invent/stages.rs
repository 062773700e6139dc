//! Each output of a shader that draws is compared: a wrong operand in it fails a probe.

use shakedown_invent::{Conclusion, HazardCause, Plain, Survey};
use shakedown_syntax::Environment::{self, OpenGl, Vulkan};
use shakedown_test_files::Stage::{self, Fragment, Geometry, TessEvaluation, Vertex};
use shakedown_test_files::{Section, ShaderTest};

use crate::{assert_shows, surveyed};

/// In a shader, `«right|wrong»` stands for `right`, and `wrong` is a mistake that must be caught.
fn spell(marked: &str) -> String {
    let parts = marked.split('»').map(|it| it.split_once('|').map_or(it, |split| split.0));
    parts.collect::<String>().replace('«', "")
}

fn plain(api: Environment, shaders: &[(Stage, &str)]) -> Plain {
    Plain::new(shaders.iter().map(|&(stage, text)| Section::new(stage, spell(text))).collect(), api)
}

#[track_caller]
fn assert_shown(api: Environment, shaders: &[(Stage, &str)]) -> Survey {
    let marks = shaders.iter().flat_map(|it| it.1.split('«').skip(1));
    let faults = marks.map(|it| it.split_once('»').unwrap().0.split_once('|').unwrap().into());
    let found = assert_shows(&plain(api, shaders), &faults.collect::<Vec<_>>());
    // Only some inputs draw all their triangles at once.
    assert!(found.hazards.iter().all(|it| it.cause == HazardCause::DivergentDerivative));
    found
}

#[test]
fn a_vertex_is_seen_wherever_it_lands() {
    let shader = "#version 450
        layout(location = 0) in vec3 position;
        layout(location = 1) in mat2 turn;
        layout(location = 3, component = 0) in vec2 near;
        layout(location = 3, component = 2) in vec2 far;
        layout(location = 4) in ivec2 joints;
        layout(location = 5) in vec4 unused;
        out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
        struct Pair { vec2 first; float second[2]; };
        layout(location = 0) out Block { noperspective vec3 normal; flat uint bits; } block;
        layout(location = 2) out int id;
        layout(location = 3) out Pair pair;
        layout(location = 6) out mat4 frames[2];
        layout(location = 14) out vec4 partly;
        void main() {
            gl_Position = vec4(position * 1000.0, «-50.0|-51.0»);
            gl_ClipDistance[0] = -1.0;
            gl_ClipDistance[1] = «near.x - far.y|near.x - far.x»;
            block.normal = «position.zxy|position.zyx»;
            block.bits = uint(joints.x) + «0x80000001u|0x80000000u»;
            id = «joints.y|joints.x» + «gl_InstanceIndex * 65536|0» + «gl_VertexIndex|0»;
            pair = Pair(«turn * near|near * turn», float[](1.0, «far.x + 3.0|far.x - 3.0»));
            frames = mat4[](mat4(1.0), mat4(«position.y|position.x»));
            partly.yw = «far.yx|far.xy»;
        }";
    assert_shown(Vulkan, &[(Vertex, shader)]);
}

#[test]
fn builtin_attributes_and_varyings_are_fed_and_seen_unclamped() {
    let vertex = "varying vec3 eye;
        void main() {
            gl_Position = ftransform() «* 2.0|* 3.0»;
            eye = «gl_NormalMatrix|2.0» * gl_Normal;
            gl_FrontColor = gl_Color «+ 7.0|+ 8.0»;
            gl_TexCoord[2] = gl_MultiTexCoord3«.yxwz|.xyzw»;
            gl_FogFragCoord = gl_FogCoord * «gl_LightSource[1].diffuse.g|gl_LightSource[1].diffuse.r»;
            gl_PointSize = «-9.0|-10.0»;
        }";
    assert_shown(OpenGl, &[(Vertex, vertex)]);
    let fragment = "#version 120
        invariant centroid varying vec2 uv[2];
        void main() {
            gl_FragData[0] = «gl_Color|gl_Color.bgra» * 100.0 «+ gl_TexCoord|- gl_TexCoord»[3];
            gl_FragData[2].rg = «uv[1] -|uv[1].yx -» gl_«PointCoord.ts|PointCoord.st»;
            gl_FragDepth = abs(gl_FogFragCoord) «+ 5.0|+ 6.0»;
        }";
    assert_shown(OpenGl, &[(Fragment, fragment)]);
}

#[test]
fn opengl_has_the_planes_enabled_whose_distances_are_seen() {
    let shader = "#version 130
        in vec4 position;
        void main() { gl_Position = position; gl_ClipDistance[0] = «-position.x|-position.y»; }";
    for test in assert_shown(OpenGl, &[(Vertex, shader)]).tests {
        assert!(test.to_string().contains("enable GL_CLIP_PLANE0"));
    }
}

#[test]
fn glsl_es_100_shows_one_colour_at_a_time() {
    let vertex = "#version 100
        precision mediump float;
        attribute vec4 position;
        varying mat2 turn;
        invariant varying lowp float shade;
        void main() {
            gl_Position = «position * 2.0|position * 3.0»;
            turn = mat2(«position.wzyx|position.wzxy»);
            «shade = 0.25|shade = 0.5»;
        }";
    assert_shown(OpenGl, &[(Vertex, vertex)]);
    let fragment = "#version 100
        varying mediump vec2 uv;
        void main() { gl_FragColor = vec4(«uv + gl_PointCoord|uv + gl_PointCoord.yx», 0.0, 1.0); }";
    assert_shown(OpenGl, &[(Fragment, fragment)]);
}

#[test]
fn a_fragment_gets_varyings_of_every_kind_and_shows_every_output() {
    let shader = "#version 450
        layout(location = 0) in Block { vec3 normal; flat ivec2 cell; };
        layout(location = 2) flat in dvec2 fine;
        layout(location = 3) in mat4 many[4];
        layout(location = 20) in vec2 unused;
        layout(location = 0) out vec4 color;
        layout(location = 2) out ivec2 cells;
        layout(location = 3, component = 1) out float slope;
        void main() {
            if («gl_FragCoord.x > 6.0|gl_FragCoord.x > 9.0») discard;
            color.rgb = «gl_FrontFacing|true» ? normal * 300.0 : «many[3][3].xyz|many[3][2].xyz»;
            cells = «cell.yx|cell.xy» + 0x40000000;
            slope = float(«fine.y|fine.x») «+ gl_ClipDistance|- gl_ClipDistance»[0];
        }";
    assert_shown(Vulkan, &[(Fragment, shader)]);
}

#[test]
fn derivatives_and_depths_are_seen() {
    let shader = "#version 450
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec2 color;
        void main() {
            color = «dFdx(uv)|dFdy(uv)»;
            gl_FragDepth = 0.5 + «uv.x / 8.0|uv.y / 8.0»;
        }";
    for api in [Vulkan, OpenGl] {
        assert_shown(api, &[(Fragment, shader)]);
    }
}

#[test]
fn a_look_up_under_a_branch_is_seen_in_several_pixels() {
    let shader = "#version 450
        layout(location = 0) in vec2 uv;
        layout(binding = 0) uniform sampler2D image;
        layout(location = 0) out vec4 color;
        void main() {
            color = uv.xyxy;
            if (!gl_FrontFacing) color = «texture(image, uv)|texture(image, uv.yx)»;
        }";
    let found = assert_shown(Vulkan, &[(Fragment, shader)]);
    assert_eq!(found.tests[0].script.iter().filter(|it| it.command.is_probe()).count(), 8);
}

#[test]
fn colours_that_no_attachment_would_get_are_seen() {
    let unlocated = "#version 130
        in vec4 value;
        out vec4 first;
        out uvec2 second;
        void main() { first = «value.wzyx|value»; second = uvec2(«70000u|70001u»); }";
    let second_source = "#version 330
        in vec4 value;
        layout(location = 0, index = 0) out vec4 color;
        layout(location = 0,
               index = 1) out vec4 factor;
        void main() { color = value; factor = «value * 2.0|value * 3.0»; }";
    let only_discards = "#version 300 es
        void main() { if («gl_FragCoord.y < 2.0|gl_FragCoord.x < 2.0») discard; }";
    for shader in [unlocated, second_source, only_discards] {
        assert_shown(OpenGl, &[(Fragment, shader)]);
    }
}

#[test]
fn each_emitted_vertex_and_the_end_of_each_strip_are_seen() {
    let shader = "#version 450
        layout(triangles, invocations = 2) in;
        layout(line_strip, max_vertices = 7) out;
        in gl_PerVertex { vec4 gl_Position; } gl_in[];
        layout(location = 0) in vec3 normal[];
        layout(location = 0) out vec3 color;
        void main() {
            for (int i = 0; «i < 3|i < 2»; i++) {
                for (int end = 0; end < 2; end++) {
                    gl_Position = gl_in[i].gl_Position + vec4(«normal[i]|normal[0]» * end, 0.0);
                    color = vec3(«gl_InvocationID, 4.0|0, 4.0», i);
                    gl_Layer = «i + 3|i + 4»;
                    EmitVertex();
                }
                if («i != 1|i != 0») EndPrimitive();
            }
        }";
    for api in [Vulkan, OpenGl] {
        assert_shown(api, &[(Geometry, shader)]);
    }
    let passes_on = "#version 450
        layout(lines) in;
        layout(points, max_vertices = 2) out;
        void main() {
            for (int i = 0; i < gl_in.length(); i++) {
                gl_Position = «gl_in[i]|gl_in[0]».gl_Position;
                EmitVertex();
            }
        }";
    assert_shown(Vulkan, &[(Geometry, passes_on)]);
}

#[test]
fn the_stages_of_a_program_are_seen_alone_and_together() {
    let vertex = "#version 330
        in vec2 position;
        out vec2 read, unread;
        vec2 twice(vec2 value);
        void main() { gl_Position = vec4(«position, 0.0, 1.0|position, 0.0, 1.5»); read = twice(position); }";
    let library = "#version 330
        out vec2 unread;
        vec2 twice(vec2 value) { unread = «value.yx|value.xy»; return «value * 2.0|value * 3.0»; }";
    let fragment = "#version 330
        in vec2 read;
        out vec4 color;
        void main() { color = «read.xyxy|read.xyyx»; }";
    let shaders = [(Vertex, vertex), (Vertex, library), (Fragment, fragment)];
    let found = assert_shown(OpenGl, &shaders);
    let is_whole = |test: &ShaderTest| {
        ["twice(position)", "read.xyxy"].iter().all(|it| test.to_string().contains(it))
    };
    assert!(found.tests.iter().any(is_whole));
}

#[test]
fn places_are_those_of_the_given_text() {
    let shader = "#version 120\n// main\nvoid main() {\n    gl_Position = gl_Vertex;\n    \
                  if (gl_Normal.x > gl_Normal.x + 9.0) gl_Position = -gl_Vertex;\n}";
    let found = surveyed(&plain(OpenGl, &[(Vertex, shader)]));
    let places = found.never_ran.iter().map(|it| (it.line, &shader[it.bytes.clone()]));
    assert_eq!(places.collect::<Vec<_>>(), [(5, "gl_Position = -gl_Vertex;")]);
}

#[test]
fn what_cannot_be_shown_is_named() {
    let tessellation = "#version 450\nlayout(quads) in;\nvoid main() { gl_Position = vec4(1); }";
    let streams = "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;
        void main() { EmitStreamVertex(1); }";
    let huge = "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 256) out;
        void main() { gl_Position = vec4(1); EmitVertex(); }";
    for (stage, shader, word) in [
        (TessEvaluation, tessellation, "tessellation"),
        (Geometry, streams, "streams"),
        (Geometry, huge, "max_vertices"),
    ] {
        let conclusion = surveyed(&plain(OpenGl, &[(stage, shader)])).conclusion;
        assert!(
            matches!(&conclusion, Conclusion::Inconclusive(it) if it.cause.contains(word)),
            "{conclusion:?}"
        );
    }
    let empty = surveyed(&plain(Vulkan, &[(Fragment, "#version 450\nvoid main() {}")]));
    assert_eq!(empty.conclusion, Conclusion::NoOutput);
}

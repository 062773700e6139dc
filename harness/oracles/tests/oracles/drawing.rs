//! Tests that draw, on the compiler: what each stage can do, and who is blamed.

use shakedown_ir::{Shader, Stage};
use shakedown_ir_machine::IrMachine;
use shakedown_oracles::{Oracle, Pass};
use shakedown_test_files::{Section, ShaderTest, Stop, run_scene};
use shakedown_verdict::Verdict;

/// Each stage adds 1 to its own channel of what it passes on.
const THREE_STAGES: &str = "[require]
GLSL >= 4.50
[vertex shader]
in vec4 piglit_vertex;
uniform int zero;
flat out int red;
flat out dvec3 wide;
void main() { gl_Position = piglit_vertex; red = zero + 1; wide = dvec3(0.1lf, 0.2lf, 0.3lf); }
[geometry shader]
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform int zero;
flat in dvec3 wide[];
flat in int red[];
layout(location = 4, component = 1) flat out ivec2 both;
void main() {
    for (uint i = 3u; i != 0u; i--) {
        gl_Position = gl_in[i - 1u].gl_Position;
        both = ivec2(wide[i - 1u] == dvec3(0.1lf, 0.2lf, 0.3lf) ? red[i - 1u] : 0, zero + 1);
        EmitVertex();
    }
}
[fragment shader]
uniform int zero;
layout(location = 4, component = 1) flat in ivec2 both;
out vec4 color;
void main() { color = vec4(both, zero + 1, 1); }
[test]
draw rect -1 -1 2 2
probe all rgba 1 1 1 1
";

fn verdict(oracle: Oracle, text: &str) -> Verdict {
    oracle.check_shader_test(&ShaderTest::parse(text).unwrap(), &mut ())
}

#[test]
fn the_guilty_pass_is_found_in_any_stage() {
    fn subtract_in(stage: Stage, shader: &mut Shader) -> bool {
        let text = shader.to_string();
        let changes = shader.stage == stage && text.contains("= add ");
        if changes {
            *shader = shakedown_ir::parse(&text.replace("= add ", "= sub ")).unwrap();
        }
        changes
    }
    assert_eq!(verdict(Oracle::default(), THREE_STAGES), Verdict::Pass);
    for (channel, bad) in [
        ("red", Pass::new("bad", |shader, _| subtract_in(Stage::Vertex, shader))),
        ("green", Pass::new("bad", |shader, _| subtract_in(Stage::Geometry, shader))),
        ("blue", Pass::new("bad", |shader, _| subtract_in(Stage::Fragment, shader))),
    ] {
        let passes = vec![Pass::new("idle", |_, _| false), bad].leak();
        let Verdict::Fail(failure) = verdict(Oracle { passes, ..Oracle::default() }, THREE_STAGES)
        else {
            panic!("nothing is wrong with {channel}")
        };
        assert_eq!(failure.signature(), "wrong-code in bad");
        assert!(failure.detail.contains(channel), "{failure}");
        assert!(failure.evidence.contains("= sub "), "{failure:#}");
    }
}

/// Runs the three stages with one variable moved to another location and component.
fn run_with_moved(stage: usize, name: &str, place: (u32, u32)) -> Result<(), Stop> {
    let test = ShaderTest::parse(THREE_STAGES).unwrap();
    let lower = |section: &Section| {
        let mut options = shakedown_syntax::Options::new(section.stage);
        options.default_version = test.glsl_version().unwrap();
        shakedown_lower::lower(&shakedown_check::analyze(&section.source, &options).0)
    };
    let objects = test.shaders.iter().map(lower).collect();
    let mut program = shakedown_link::link_owned(objects, &Default::default()).unwrap();
    let globals = &mut program.stages[stage].globals;
    let (id, _) = globals.iter().find(|(_, global)| global.name == name).unwrap();
    let decorations = &mut globals[id].decorations;
    (decorations.location, decorations.component) = (Some(place.0), Some(place.1));
    let stages: Vec<_> = program.stages.iter().collect();
    let mut machine = IrMachine::new(&stages, &program.reflection, 100_000);
    run_scene(test.scene(), &test.script, &mut machine)
}

#[test]
fn varyings_travel_by_location_and_component() {
    assert_eq!(run_with_moved(2, "both", (4, 1)), Ok(()));
    for (stage, name, place) in
        [(2, "both", (4, 2)), (2, "both", (5, 1)), (1, "red", (0, 1)), (0, "wide", (0, 0))]
    {
        assert!(run_with_moved(stage, name, place).is_err(), "{name} at {place:?}");
    }
}

#[test]
fn fragment_shaders_get_their_verdicts() {
    for (body, status, detail) in [
        ("color = vec4(dFdx(gl_FragCoord.xy), dFdy(gl_FragCoord.xy)).yxzw;", "pass", ""),
        ("color = texture(picture, vec2(0.75, 0.25));", "pass", ""),
        ("color = texelFetch(picture, textureSize(picture, 0) - ivec2(1, 8), 0);", "pass", ""),
        ("color = vec4(0, interpolateAtOffset(x, vec2(0.25)) - x, 0, 1) * 4;", "pass", ""),
        ("color = vec4(0, 1, 0, 1); if (x > 0) discard;", "fail", "saw 0.0 as green"),
        ("float unset; color = vec4(0, unset, 0, 1);", "undefined", "line 10: a variable"),
        ("color = vec4(0, 1, 0, 1); if (x > 1) color.g = dFdx(x);", "undefined", "derivative"),
        ("color = textureGather(picture, vec2(0));", "fail", "saw 1.0 as red"),
    ] {
        let text = format!(
            "[require]\nGLSL >= 4.50\nSIZE 4 4\n[vertex shader]\nin vec4 piglit_vertex; out float x;
             void main() {{ gl_Position = piglit_vertex; x = 2 * piglit_vertex.x + 2; }}
             [fragment shader]\nuniform sampler2D picture;\nin float x; out vec4 color;
             void main() {{ {body} }}
             [test]\ntexture rgbw 0 (8, 8)\nclear color 0 0 0 0\nclear\ndraw rect -1 -1 2 2
             probe all rgba 0 1 0 1\n"
        );
        let verdict = verdict(Oracle::default(), &text.replace("\n             ", "\n"));
        assert_eq!(verdict.status(), status, "{body}: {verdict:?}");
        assert!(verdict.detail().contains(detail), "{body}: {verdict:?}");
    }
}

#[test]
fn separable_stages_run_as_one_program_if_they_link_so() {
    let separable = THREE_STAGES.replace("[require]", "[require]\nSSO ENABLED");
    assert_eq!(verdict(Oracle::default(), &separable), Verdict::Pass);
    let wrong = separable.replace("rgba 1 1", "rgba 0 1");
    assert_eq!(verdict(Oracle::default(), &wrong).status(), "fail");
    let unmatched = separable.replace("out int red", "out int rose").replace("red =", "rose =");
    assert_eq!(verdict(Oracle::default(), &unmatched).status(), "skip");
}

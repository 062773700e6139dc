//! What is up to the implementation is not known, and what is not implemented ends the run.

use shakedown_reference::Value;
use shakedown_reference::{Ending, Reason};
use shakedown_syntax::Stage;

use crate::draws::Draw;
use crate::{Fixture, int, shader};

/// Why the run ended, if a doubt ended it.
fn obstacle(ending: Ending) -> Option<Reason> {
    match ending {
        Ending::Finished => None,
        Ending::Inconclusive(doubt) => Some(doubt.reason),
        Ending::Undefined(hazard) => panic!("{hazard:?}"),
    }
}

#[test]
fn the_limits_of_an_implementation_are_unknown() {
    let mut fixture = Fixture::new(&shader(
        "const int twice = 2 * gl_MaxDrawBuffers;
        list = int[](twice, gl_MinProgramTexelOffset, gl_MaxComputeWorkGroupSize.z, 0);
        list[3] = int(gl_WorkGroupSize.x);",
    ));
    let [limits @ .., size] = fixture.run_cleanly().list();
    for limit in limits {
        assert!(matches!(limit, Value::Unknown(doubt) if doubt.reason == Reason::Pipeline));
    }
    assert_eq!(size, int(1));
}

#[test]
fn only_fragments_are_promised_the_depth_range() {
    let ending = Fixture::new(&shader("f = gl_DepthRange.far;")).run().ending;
    assert_eq!(obstacle(ending), Some(Reason::Pipeline));
    for (stage, expected) in [(Stage::Vertex, Some(Reason::Pipeline)), (Stage::Fragment, None)] {
        let mut draw =
            Draw::new(stage, "460", "out float r; void main() { r = gl_DepthRange.far; }");
        assert_eq!(obstacle(draw.shade(&[0])), expected);
    }
}

#[test]
fn a_fragment_that_needs_what_is_not_implemented_ends_the_run() {
    for value in [
        "interpolateAtOffset(v, vec2(0.25))",
        "gl_SampleID",
        "gl_SamplePosition.x",
        "gl_SampleMaskIn[0]",
        "gl_NumSamples",
        "textureGather(plain, vec2(0)).x",
        "textureQueryLod(plain, vec2(0)).x",
        "textureLod(cube, vec3(1), 0).x",
        "texelFetch(layers, ivec3(0), 0).x",
        "imageLoad(samples, ivec2(0), 0).x",
    ] {
        let source = format!(
            "uniform sampler2D plain; uniform samplerCube cube; uniform sampler2DArray layers;
            layout(r32f) uniform image2DMS samples;
            in float v; out float r; void main() {{ r = {value}; }}"
        );
        let ending = Draw::new(Stage::Fragment, "450", &source).shade(&[0]);
        assert_eq!(obstacle(ending), Some(Reason::Unsupported), "{value}");
    }
}

#[test]
fn what_only_vulkans_extensions_have_is_unsupported() {
    let prepare = |extension: &str, global: &str, statement: &str| {
        let source = format!(
            "#version 460\n#extension GL_{extension} : require
            layout(local_size_x = 1) in; {global} void main() {{ {statement}; }}"
        );
        let mut options = shakedown_syntax::Options::new(Stage::Compute);
        options.environment = shakedown_syntax::Environment::Vulkan;
        options.vulkan = shakedown_syntax::VulkanVersion::V1_4;
        let (unit, diagnostics) = shakedown_check::analyze(&source, &options);
        assert!(!diagnostics.has_errors(), "{source}");
        shakedown_reference::Program::new(&[&unit]).err().map(|doubt| doubt.reason)
    };
    let (types, layout) = ("EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout");
    assert_eq!(prepare(types, "", "int32_t a = 1"), None);
    for (extension, global, statement) in [
        (types, "", "int a = int(1.0hf)"),
        (types, "struct S { int64_t a; }; layout(binding = 0) buffer B { S s[2]; };", ""),
        (types, "layout(constant_id = 0) const int A = 1;", "int a = A"),
        (layout, "layout(binding = 0, scalar) buffer B { vec3 v[2]; };", ""),
        ("KHR_shader_subgroup_basic", "", "subgroupElect()"),
        ("EXT_buffer_reference", "layout(buffer_reference) buffer R { int a; };", "R r"),
        ("EXT_ray_query", "", "rayQueryEXT query"),
    ] {
        let reason = prepare(extension, global, statement);
        assert_eq!(reason, Some(Reason::Unsupported), "{global} {statement}");
    }
}

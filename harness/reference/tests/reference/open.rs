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
        "gl_SampleMaskIn[0]",
        "gl_NumSamples",
        "texelFetch(coarse, ivec3(0), 0).x",
        "imageLoad(samples, ivec2(0), 0).x",
    ] {
        let source = format!(
            "uniform sampler2DMSArray coarse;
            layout(r32f) uniform image2DMS samples;
            in float v; out float r; void main() {{ r = {value}; }}"
        );
        let ending = Draw::new(Stage::Fragment, "450", &source).shade(&[0]);
        assert_eq!(obstacle(ending), Some(Reason::Unsupported), "{value}");
    }
}

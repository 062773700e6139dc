//! A shader is called undefined only for what no input of ours can be blamed for.

use shakedown_invent::{Conclusion, Effort, HazardCause, Plain, survey};
use shakedown_syntax::Environment::{OpenGl, Vulkan};

use crate::{compute, surveyed};

fn with_main(body: &str) -> Plain {
    let head = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) uniform In { uint count; float level; };
        layout(binding = 1) buffer Out { float fixed_size[4]; float results[]; };
        shared float tile[4];
        void main() { uint id = gl_GlobalInvocationID.x;";
    compute(Vulkan, &format!("{head}\n{body}\n}}"))
}

#[test]
fn what_every_input_meets_is_the_fault_of_the_shader() {
    for (body, cause) in [
        ("float sum; sum += level; results[id] = sum;", HazardCause::UninitializedVariable),
        ("if (id >= count) return; float x; results[id] = x;", HazardCause::UninitializedVariable),
        ("results[id] = tile[id % 4];", HazardCause::UninitializedShared),
        ("results[0] = level;", HazardCause::DataRace),
        ("results[id] = fixed_size[id + 1];", HazardCause::IndexOutOfRange),
        ("results[id] = sqrt(-1.0 - abs(level)); fixed_size[id] = 2.0;", HazardCause::Domain),
    ] {
        let Conclusion::Undefined(met) = surveyed(&with_main(body)).conclusion else {
            panic!("`{body}` is undefined");
        };
        assert_eq!(met.cause, cause, "`{body}`");
        assert_eq!(met.place.unwrap().line, 7);
    }
}

#[test]
fn what_some_input_avoids_is_only_noted() {
    for body in [
        "if (id >= count) return; barrier(); results[id] = level;",
        "fixed_size[id] = level;",
        "results[id * 50] = level;",
        "float x; if (count == 77) x = level; results[id] = x;",
        "float x; float y = x; results[id] = level;",
    ] {
        assert_eq!(surveyed(&with_main(body)).conclusion, Conclusion::Conclusive, "`{body}`");
    }
}

#[test]
fn groups_are_added_only_along_the_axes_that_a_shader_reads() {
    assert_eq!(surveyed(&with_main("results[id] = id > 5 ? level : 2.0;")).hazards, []);
}

#[test]
fn a_buffer_that_is_too_short_is_our_fault() {
    let found = surveyed(&with_main("results[id + 3000000] = level;"));
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)), "{:?}", found.conclusion);
}

#[test]
fn so_are_blocks_that_only_the_application_would_bind_apart() {
    let text = "#version 430
        layout(local_size_x = 2) in;
        layout(std430) buffer In { int given[]; };
        layout(std430) buffer Out { int results[]; };
        void main() { results[gl_LocalInvocationID.x] = given[1 - gl_LocalInvocationID.x]; }";
    let found = surveyed(&compute(OpenGl, text));
    assert!(!matches!(found.conclusion, Conclusion::Undefined(_)), "{:?}", found.conclusion);
}

#[test]
fn hazards_that_can_each_be_avoided_blame_nobody() {
    let found = surveyed(&with_main("results[id] = sqrt(level - 0.5) + sqrt(0.25 - level);"));
    assert_eq!(found.hazards.len(), 2);
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)), "{:?}", found.conclusion);
}

#[test]
fn a_hazard_that_an_idle_input_gets_past_blames_nobody() {
    let found = surveyed(&with_main("if (sqrt(level - 0.5) < -1.0) results[id] = level;"));
    assert_eq!(found.hazards[0].cause, HazardCause::Domain);
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)), "{:?}", found.conclusion);
}

#[test]
fn the_range_of_mediump_is_held_against_a_shader_and_that_of_lowp_is_not() {
    let with = |precision: &str, factor: &str| {
        let text = format!(
            "#version 310 es
            layout(local_size_x = 1) in;
            layout(std430, binding = 0) buffer Out {{ float result; }};
            void main() {{ {precision} float half_way = 0.5; result = half_way * {factor}; }}"
        );
        surveyed(&compute(OpenGl, &text)).conclusion
    };
    assert!(matches!(with("mediump", "1e6"), Conclusion::Undefined(_)));
    assert!(matches!(with("lowp", "8.0"), Conclusion::Inconclusive(_)));
}

#[test]
fn one_unlucky_input_blames_nobody() {
    let effort = Effort { inputs: 1, ..Effort::default() };
    let found =
        survey(&with_main("results[id] = sqrt(level - 3.0);"), effort, shakedown_check::analyze);
    assert_eq!(found.hazards[0].cause, HazardCause::Domain);
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)), "{:?}", found.conclusion);
}

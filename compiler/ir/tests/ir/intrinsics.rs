//! The typing and the text form of intrinsics and interpolation.

use shakedown_ir::{Opcode, parse, validate};

const GLOBALS: &str = "
global uniform @plain: sampler<int 2d>
global uniform @depth: sampler<float 2d arrayed shadow>
global uniform @cube: sampler<float cube>
global uniform @rect: sampler<float rect>
global uniform @many: sampler<float 2d multisampled>
global uniform @counter: atomic_uint
global uniform @alone: texture<float 2d> (set 1, binding 2)
global uniform @state: sampler_state
global uniform @scale: float
global input @color: vec2
global input @number: int
fn @f(vec2, vec3, ivec2, int) {
b0:
  %0: sampler<int 2d> = load @plain
  %1: sampler<float 2d arrayed shadow> = load @depth
  %2: sampler<float cube> = load @cube
  %3: sampler<float rect> = load @rect
  %4: sampler<float 2d multisampled> = load @many
  %5: atomic_uint = load @counter
  %6: vec2 = parameter.0
  %7: vec3 = parameter.1
  %8: ivec2 = parameter.2
  %9: int = parameter.3
  %10: texture<float 2d> = load @alone
  %11: sampler_state = load @state
";

fn text(stage: &str, instruction: &str) -> String {
    let head = if instruction.contains(" = ") { "%12: " } else { "" };
    format!("shader {stage} 450{GLOBALS}  {head}{instruction}\n}}")
}

#[test]
fn valid_instructions_print_as_they_are_written() {
    let cases = [
        ("fragment", true, "ivec4 = texture_sample %0, %6"),
        ("fragment", true, "ivec4 = texture_sample.projected.bias.offset %0, %7, 1.0, ivec2(1, 2)"),
        ("vertex", false, "float = texture_sample.gradients %1, %7, 0.5, %6, %6"),
        ("fragment", true, "vec4 = texture_sample.color %1, %7, 0.5"),
        ("vertex", false, "vec4 = texture_sample.level %2, %7, 1.0"),
        ("vertex", false, "ivec4 = texture_fetch.level %0, %8, %9"),
        ("vertex", false, "vec4 = texture_fetch %4, %8, %9"),
        ("vertex", false, "ivec4 = texture_gather.offset %0, %6, %8, 3"),
        ("vertex", false, "vec4 = texture_gather %1, %7, 0.5"),
        ("vertex", false, "ivec3 = texture_size %1, %9"),
        ("vertex", false, "ivec2 = texture_size %3"),
        ("fragment", true, "vec2 = texture_lod %1, %6"),
        ("fragment", true, "vec3 = derivative_y.coarse %7"),
        ("vertex", true, "bool = vote_equal true"),
        ("vertex", false, "uint = counter_atomic.compare_exchange %5, 1u, 2u"),
        ("vertex", false, "sampler<float 2d> = combine %10, %11"),
        ("vertex", false, "sampler<float 2d shadow> = combine_shadow %10, %11"),
        ("geometry", false, "emit_vertex 1"),
        ("fragment", false, "float = interpolate.centroid @color[1]"),
        ("fragment", false, "vec2 = interpolate.offset @color, %6"),
    ];
    for (stage, is_convergent, instruction) in cases {
        let shader = parse(&text(stage, instruction)).expect(instruction);
        assert!(validate(&shader).is_ok(), "{instruction}");
        assert!(shader.to_string().contains(&format!("{instruction}\n")), "{shader}");
        let (_, function) = shader.functions.iter().next().unwrap();
        let last = function[function.values().last().unwrap()].opcode();
        let converges = matches!(last, Opcode::Intrinsic(it) if it.is_convergent());
        assert_eq!(converges, is_convergent, "{instruction}");
    }
}

#[test]
fn each_typing_rule_can_fail() {
    let cases = [
        ("vertex", "ivec4 = texture_sample.bias %0, %6, 1.0", "stage"),
        ("vertex", "vec3 = derivative_x.any %7", "stage"),
        ("vertex", "vec2 = interpolate.centroid @color", "stage"),
        ("fragment", "end_primitive 0", "stage"),
        ("geometry", "emit_vertex %9", "must be a constant"),
        ("fragment", "ivec4 = texture_sample.offset %0, %6, %8", "must be a constant"),
        ("fragment", "ivec4 = texture_gather %0, %6, %9", "must be a constant"),
        ("fragment", "ivec4 = texture_sample %0, %6, 1.0", "number of operands"),
        ("fragment", "float = texture_sample %1, %7", "number of operands"),
        ("fragment", "ivec4 = texture_sample %0, %7", "does not fit"),
        ("fragment", "ivec4 = texture_sample.bias.level %0, %6, 1.0, 1.0", "does not fit"),
        ("fragment", "vec4 = texture_sample.offset %2, %7, ivec3(0, 0, 0)", "does not fit"),
        ("fragment", "float = texture_sample.projected %1, %7, 0.5", "does not fit"),
        ("fragment", "ivec4 = texture_sample.color %0, %6", "does not fit"),
        ("fragment", "vec4 = texture_sample.level %3, %6, 1.0", "does not fit"),
        ("fragment", "vec4 = texture_sample %4, %6", "does not fit"),
        ("fragment", "ivec4 = texture_fetch %0, %8", "does not fit"),
        ("fragment", "ivec4 = texture_gather.offsets %0, %6, ivec2(0, 0), 0", "does not fit"),
        ("fragment", "sampler<int 2d> = combine %0, %11", "does not fit"),
        ("fragment", "sampler<float 2d> = combine %10, %10", "does not fit"),
        ("fragment", "vec4 = texture_sample %10, %6", "does not fit"),
        ("fragment", "int = texture_samples %0", "does not fit"),
        ("fragment", "int = texture_levels %3", "does not fit"),
        ("fragment", "ivec2 = derivative_x.fine %8", "does not fit"),
        ("fragment", "int = interpolate.centroid @number", "does not fit"),
        ("fragment", "vec2 = interpolate.sample @color, %6", "does not fit"),
        ("fragment", "float = interpolate.centroid @scale", "only an input"),
        ("fragment", "ivec4 = texture_sample.sideways %0, %6", "expected an instruction"),
        ("fragment", "bool = vote_any.fine true", "expected an instruction"),
    ];
    for (stage, instruction, words) in cases {
        let message = match parse(&text(stage, instruction)) {
            Ok(shader) => validate(&shader).expect_err(instruction).to_string(),
            Err(error) => error.to_string(),
        };
        assert!(message.contains(words), "{instruction}: {message}");
    }
}

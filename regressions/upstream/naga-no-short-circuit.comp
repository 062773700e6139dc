#version 450
// naga 30.0.1: wrong code. The second operand of `||` or `&&` always runs: the module stores to
// `result` with no branch.
// GLSL 4.50, "Expressions": `||` evaluates its second operand only if the first is false.
//   naga --input-kind glsl --shader-stage compute naga-no-short-circuit.comp out.spv
//   spirv-dis out.spv | grep -E "OpStore|OpBranchConditional"
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { bool either = zero == 0 || ++result > 0; }

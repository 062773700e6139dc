#version 450
// naga 30.0.1: wrong code. `continue` goes to a continue target that has no test, so this loop does
// not end.
// GLSL 4.50, "Jumps": in a do-while loop, `continue` goes on with the condition.
//   naga --input-kind glsl --shader-stage compute naga-continue-skips-do-while-test.comp out.spv
//   spirv-dis out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
  do {
    if (zero == 0) continue;
  } while (false);
}

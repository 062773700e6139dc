#version 450
// glslang 12 and 16.6: wrong code. `count` is expanded a second time on its way through two macros,
// so 16.6 stores 12, not 11. In 12 it is 13.
// GLSL 4.50, "Preprocessor": macros are as in C++, where a name that was not replaced inside its
// own expansion is never replaced later.
//   glslangValidator -V glslang-recursive-macro-expanded-again.comp -o out.spv
//   spirv-dis out.spv | grep OpStore
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
const int count = 10;
#define count count + 1
#define ID(x) x
#define APPLY(f, x) f(x)
void main() { result = APPLY(ID, count); }

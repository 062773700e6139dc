#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL 4.50, "Assignments": `?:` is no l-value, and using it as one is a compile-time error. `(a,
// b)`, `(a = 1)` and `abs(a)` are taken too.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void main() {
  int a, b;
  (true ? a : b) = 1;
}

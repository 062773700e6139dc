#version 310 es
// glslang 16.6: an invalid shader is accepted.
// GLSL ES 3.20, "Selection": the labels must have the type of the selector.
// [config]
// expect_result: fail
// glsl_version: 3.10
// check_link: true
// [end config]
layout(local_size_x = 1) in;
void main() {
  switch (1) { case 1u: break; }
}

#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL 4.50, "Selection": a case label must be a scalar integer.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void main() {
  switch (1) { case ivec2(1): break; }
}

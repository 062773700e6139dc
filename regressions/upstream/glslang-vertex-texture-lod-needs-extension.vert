#version 120
// glslang 16.6: a valid shader is refused. It asks for GL_ARB_shader_texture_lod in a vertex shader.
// GLSL 1.20, "Texture Lookup Functions": vertex shaders have the functions that end in `Lod`.
//   glslangValidator glslang-vertex-texture-lod-needs-extension.vert
// [config]
// expect_result: pass
// glsl_version: 1.20
// [end config]
uniform sampler2D s;
void main() { gl_Position = texture2DLod(s, vec2(0.5), 0.0); }

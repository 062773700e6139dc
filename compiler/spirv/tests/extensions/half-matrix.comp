#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// for: 1.0 1.3
// has: OpCapability Float16
// lacks: OpFConvert
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { f16mat2x3 basis; };
void main() {
    basis = f16mat2x3(2.0);
}

#version 460
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability DotProductInput4x8BitPacked
// has: OpCapability DotProductInputAll
// has: OpSUDot %int % %7u PackedVectorFormat4x8Bit
// has: OpUDotAccSat
// has in 1.2: SPV_KHR_integer_dot_product
// lacks from 1.3: OpExtension
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int i; uint u; uvec2 pair; };
void main() {
    i = dotPacked4x8EXT(7u, i);
    u = dotAccSatEXT(pair, pair, u);
}

#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// for: 1.1 1.2 1.3
// validator: 2024
// has: OpMemoryModel Logical Vulkan
// has: OpTypeCooperativeMatrixKHR %int %3u %ROWS %16u %2u
// has: MATRIX_A_SIGNED_COMPONENTS_KHR | MATRIX_C_SIGNED_COMPONENTS_KHR | MATRIX_RESULT_SIGNED
// has: MakePointerVisible|NonPrivatePointer %2
// has: OpCooperativeMatrixLengthKHR
// has: OpMatrixTimesScalar
// has: OpConvertSToF
// has: OpCooperativeMatrixStoreKHR % % %1 %16
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint ROWS = 16u;
layout(binding = 0) buffer Data { uint words[256]; float results[]; };
shared uint tile[256];
void main() {
    coopmat<int8_t, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseA> a;
    coopmat<uint8_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b;
    coopmat<int, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator> c = coopmat<int, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator>(0);
    coopMatLoad(a, words, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, tile, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
    c = -coopMatMulAdd(a, b, c) * 2;
    for (int i = 0; i < c.length(); i++) c[i] += i;
    coopMatStore(coopmat<float, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator>(c), results, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
}

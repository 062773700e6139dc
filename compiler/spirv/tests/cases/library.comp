// has: OpFMod
// has: MatrixInverse
// has: OpIAddCarry
// has: OpSMulExtended
// has: ModfStruct
// has: NMin
// lacks: %refract
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec3 v; float f; dvec3 w; double d; dmat3 m; mat2x3 n; ivec3 i; uvec2 u; };

void main() {
    v = radians(v) + degrees(v) + mod(v, f) + modf(v, v) + mix(v, v, f) + step(f, v) + min(v, f);
    v = smoothstep(f, f, v) + frexp(v, i) + cross(v, v) + faceforward(v, v, v) + reflect(v, v);
    f = length(f) + distance(v, v) + normalize(f) + refract(f, f, f) + mod(f, f) + modf(f, f);
    w = refract(w, w, d) + frexp(w, i) + modf(w, w) + normalize(w) * determinant(inverse(m));
    n = outerProduct(v, v.xy);
    u = uaddCarry(u, u, u) + usubBorrow(u.x, u.y, u.x);
    imulExtended(i, i, i, i);
    umulExtended(u, u, u, u);
}

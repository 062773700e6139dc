// has: OpName %convert
// has: OpINotEqual
// has: OpSelect
#version 450
layout(local_size_x = 1) in;
struct Small { bvec2 flags[2]; mat2 turn; float a, b, c, d, e[9]; };
struct Wide { Small a, b, c, d, e; };
struct Wider { Wide left; bool flag; Wide right; };
struct Mixed { Wide wide; int many[20]; };
layout(std140, row_major, binding = 0) uniform In { Wider given; Mixed mixed; };
layout(std430, binding = 1) buffer Out { Wider kept; Mixed copies[]; };

void main() {
    if (given != kept) kept = given;
    copies[1] = mixed;
}

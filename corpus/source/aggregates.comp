#version 450
layout(local_size_x = 1) in;
struct Cell { ivec2 at; float weights[2]; };
layout(std140, binding = 0) uniform Input { layout(row_major) mat2x3 basis; Cell first; } given;
layout(std430, binding = 1) buffer Output { Cell cells[]; };
const int grid[2][3] = { { 1, 02, 0x3 }, int[](4, 5, 6), };

void main() {
    Cell[2] pair = Cell[](given.first, Cell(ivec2(grid[1][2]), float[2](1.0, 2.0)));
    pair[1].at.yx += grid[0].length();
    pair[0].weights[1] = given.basis[1].z;
    if (pair[0] != pair[1]) cells[cells.length() - 1] = pair[0];
}

#version 460
// for: 1.0 1.1 1.2 1.3
// has: OpDecorate %COUNT SpecId 3
// has: %COUNT = OpSpecConstant %int 4
// has: %IS_ON = OpSpecConstantTrue
// has: OpSpecConstantOp %int IMul %COUNT %2
// has: OpSpecConstantOp %uint IAdd %COUNT %0u
// has: OpTypeArray % %COUNT
// lacks: UNUSED
// has in 1.2: BuiltIn WorkgroupSize
// lacks from 1.3: WorkgroupSize
// has from 1.3: LocalSizeId
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 3) const int COUNT = 4;
layout(constant_id = 4) const bool IS_ON = true;
layout(constant_id = 5) const float SCALE = 0.5;
layout(constant_id = 6) const int UNUSED = 1;
const uvec2 PAIR = uvec2(COUNT, gl_WorkGroupSize.x);
shared float tile[COUNT * 2];
layout(binding = 0) buffer Data { uvec2 pair; int length; float values[COUNT]; };
void main() {
    tile[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex] * (SCALE + 1.0);
    barrier();
    if (IS_ON) values[0] = tile[1];
    pair = PAIR;
    length = tile.length();
}

#version 460
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_16bit_storage : require
// for: 1.2 1.3
// refused for 1.1: `vulkan1.2`
// has: OpCapability WorkgroupMemoryExplicitLayout16BitAccessKHR
// has: OpDecorate %words Aliased
// has: OpDecorate %halves Aliased
// has: OpMemberDecorate %Halves 1 Offset 2
// lacks: OpCapability Int16
layout(local_size_x = 1) in;
shared Words { uint whole; } words;
shared Halves { uint16_t low, high; } halves;
layout(binding = 0) buffer Data { uint result; };
void main() {
    words.whole = result;
    result = uint(halves.high);
}

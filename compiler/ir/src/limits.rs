//! The resources of the implementation. The front end shows them as the `gl_Max` constants, and
//! the linker enforces them. A limit for one stage is the same in all six.

/// Locations for vertex inputs.
pub const MAX_VERTEX_ATTRIBS: u32 = 16;
/// Locations for vertex inputs in Vulkan, where the device decides how many of them it has.
pub const MAX_VULKAN_VERTEX_ATTRIBS: u32 = 64;
/// Locations for fragment outputs.
pub const MAX_DRAW_BUFFERS: u32 = 8;
/// Locations for fragment outputs with `index = 1`.
pub const MAX_DUAL_SOURCE_DRAW_BUFFERS: u32 = 1;
/// Locations that a shader may name for what passes between stages.
pub const MAX_VARYING_LOCATIONS: u32 = 32;
/// Locations for varyings and fragment outputs in Vulkan, where the device decides how many it has.
pub const MAX_VULKAN_LOCATIONS: u32 = 4096;
/// Components that pass between two stages for each vertex. Builtins do not count.
pub const MAX_VARYING_COMPONENTS: u32 = 4 * MAX_VARYING_LOCATIONS;
/// Components that pass between the tessellation stages for each patch.
pub const MAX_PATCH_COMPONENTS: u32 = 120;
/// Clip distances and cull distances together.
pub const MAX_CLIP_AND_CULL_DISTANCES: u32 = 8;
/// Vertex streams that a geometry shader can emit to.
pub const MAX_STREAMS: u32 = 4;
/// Components in the stride of a transform feedback buffer.
pub const MAX_XFB_COMPONENTS: u32 = 128;
/// Components of the default uniform block that one stage uses.
pub const MAX_UNIFORM_COMPONENTS: u32 = 1 << 16;
/// Samplers that one stage uses.
pub const MAX_SAMPLERS: u32 = 32;
/// Images that one stage uses.
pub const MAX_IMAGES: u32 = 32;
/// Atomic counters that one stage uses.
pub const MAX_ATOMIC_COUNTERS: u32 = 4096;
/// Locations for the subroutine uniforms of one stage.
pub const MAX_SUBROUTINE_UNIFORM_LOCATIONS: u32 = 1024;
/// Bytes of `shared` variables that a compute shader uses.
pub const MAX_SHARED_BYTES: u32 = 1 << 16;

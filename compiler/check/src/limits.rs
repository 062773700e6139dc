//! The checker's limits, beside those of [`shakedown_syntax::limits`]. Past one comes an error.

use std::ops::RangeInclusive;

/// The most scalar components in any type. Only a buffer block can be this large.
pub const MAX_TYPE_COMPONENTS: u64 = 1 << 26;

/// The most scalar components in a value, or in a variable that is not a buffer block.
pub const MAX_VALUE_COMPONENTS: u64 = 1 << 20;

/// The most components of all scalar, vector and matrix expressions together. The size of the IR
/// follows this, where a token of matrix code can give many instructions.
pub const MAX_EXPRESSION_COMPONENTS: usize = 1 << 21;

/// The deepest nesting of arrays and structs in a type.
pub const MAX_TYPE_DEPTH: u32 = 64;

/// The largest block with `offset` or `align` qualifiers, in bytes.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;

/// The number of binding points for each of uniform blocks, buffer blocks, samplers and images.
pub const MAX_BINDINGS: u64 = 256;

/// The number of descriptor sets in Vulkan.
pub const MAX_DESCRIPTOR_SETS: u32 = 64;

/// The number of bindings in one descriptor set.
pub const MAX_SET_BINDINGS: u64 = 1 << 16;

/// The number of binding points for atomic counters.
pub const MAX_COUNTER_BINDINGS: u32 = 16;

/// The largest buffer of atomic counters, in bytes.
pub const MAX_COUNTER_BUFFER_BYTES: u32 = 1 << 14;

/// The offsets that a texture look-up may add to each component of its position.
pub const TEXEL_OFFSETS: RangeInclusive<i32> = -8..=7;

/// The constant offsets that a gather may add.
pub const GATHER_OFFSETS: RangeInclusive<i32> = -32..=31;

/// The most functions with subroutine types in one object, and the limit of their indices.
pub const MAX_SUBROUTINES: u32 = 256;

/// The number of locations for subroutine uniforms.
pub const MAX_SUBROUTINE_LOCATIONS: u64 =
    shakedown_ir::limits::MAX_SUBROUTINE_UNIFORM_LOCATIONS as u64;

/// The most overloads of one function name.
pub const MAX_OVERLOADS: usize = 1024;

/// The largest work group in each dimension.
pub const MAX_LOCAL_SIZE: [u32; 3] = [1024, 1024, 64];

/// The most invocations in a work group in OpenGL. In Vulkan each device has its own limit.
pub const MAX_LOCAL_INVOCATIONS: u32 = 1024;

/// The most vertices in a patch, and the size of a tessellation shader's input arrays.
pub const MAX_PATCH_VERTICES: u32 = 32;

/// The most primitives that a work group of a mesh shader may emit.
pub const MAX_MESH_PRIMITIVES: u32 = 256;

/// The most vertices that one invocation of a geometry shader, or a mesh shader's work group, may
/// emit.
pub const MAX_GEOMETRY_VERTICES: u32 = 256;

/// The most invocations of a geometry shader for one primitive.
pub const MAX_GEOMETRY_INVOCATIONS: u32 = 32;

/// The number of vertex streams.
pub const MAX_STREAMS: u32 = shakedown_ir::limits::MAX_STREAMS;

/// The number of fixed-function texture coordinates.
pub const MAX_TEXTURE_COORDS: u32 = 8;

/// The number of fixed-function texture units.
pub const MAX_TEXTURE_UNITS: u32 = 8;

/// The number of fixed-function lights.
pub const MAX_LIGHTS: u32 = 8;

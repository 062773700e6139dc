//! The checker's limits, beside those of [`shakedown_syntax::limits`]. Past one comes an error.

/// The most scalar components in any type. Only a buffer block can be this large.
pub const MAX_TYPE_COMPONENTS: u64 = 1 << 26;

/// The most scalar components in a value, or in a variable that is not a buffer block.
pub const MAX_VALUE_COMPONENTS: u64 = 1 << 20;

/// The deepest nesting of arrays and structs in a type.
pub const MAX_TYPE_DEPTH: u32 = 64;

/// The largest block with `offset` or `align` qualifiers, in bytes.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;

/// The number of binding points for each of uniform blocks, buffer blocks, samplers and images.
pub const MAX_BINDINGS: u64 = 256;

/// The number of binding points for atomic counters.
pub const MAX_COUNTER_BINDINGS: u32 = 16;

/// The largest buffer of atomic counters, in bytes.
pub const MAX_COUNTER_BUFFER_BYTES: u32 = 1 << 14;

/// The most overloads of one function name.
pub const MAX_OVERLOADS: usize = 1024;

/// The largest work group in each dimension.
pub const MAX_LOCAL_SIZE: [u32; 3] = [1024, 1024, 64];

/// The most invocations in a work group.
pub const MAX_LOCAL_INVOCATIONS: u32 = 1024;

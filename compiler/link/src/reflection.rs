//! What an application sees of a linked program, as plain data.
//!
//! Variables are flattened as OpenGL's program interface does it: structs and outer arrays are
//! spelt out, as in `s.a[2].b`, and an innermost array is one entry whose name ends in `[0]`.
//! Everything that is declared is listed, in order of declaration, whether or not it is used.

use shakedown_ir::{Numeric, Scalar, Stage, Type};

/// The resources of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reflection {
    /// The default uniform block, with images, samplers and atomic counters.
    pub uniforms: Vec<Uniform>,
    /// `uniform` blocks.
    pub uniform_blocks: Vec<Block>,
    /// `buffer` blocks.
    pub storage_blocks: Vec<Block>,
    /// The stages, in pipeline order.
    pub stages: Vec<StageInterface>,
}

/// What belongs to one stage. Builtins are not listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageInterface {
    /// The stage.
    pub stage: Stage,
    /// Its `in` variables and the members of its `in` blocks.
    pub inputs: Vec<Variable>,
    /// Its `out` variables and the members of its `out` blocks.
    pub outputs: Vec<Variable>,
    /// Its subroutine uniforms.
    pub subroutine_uniforms: Vec<SubroutineUniform>,
    /// Its specialisation constants.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// Its `shaderRecordEXT` block.
    pub shader_record: Option<Block>,
    /// The blocks that its buffer references point to. They have no bindings.
    pub referenced_blocks: Vec<Block>,
    /// The first of its varyings that the linker numbered with no stage on the other side. Only
    /// its name ties it to a stage of another program.
    pub unmatched_varying: Option<String>,
}

/// A constant that the application may set when it makes a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecializationConstant {
    /// Its name; empty if only a `local_size_*_id` declares it.
    pub name: String,
    /// Its `constant_id`.
    pub id: u32,
    /// Its type.
    pub ty: Scalar,
    /// The bits of its default value.
    pub default_bits: u64,
}

/// A subroutine uniform, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubroutineUniform {
    /// Its name in OpenGL.
    pub name: String,
    /// Its length, if it is an array. Elements have consecutive locations.
    pub array_length: Option<u32>,
    /// Its first location among the subroutine uniforms of its stage.
    pub location: u32,
}

/// One entry of a stage's inputs or outputs. The dimension of a per-vertex array is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name in OpenGL, which starts with the block name if its block has an instance name.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: Numeric,
    /// Its length, if it is an array.
    pub array_length: Option<u32>,
    /// Its first location. A vertex input or fragment output that the shader never uses has none
    /// if there is no room for all.
    pub location: Option<u32>,
    /// Its first component in each location.
    pub component: u32,
    /// For a fragment output, the input of the blend equation that it feeds; otherwise 0.
    pub index: u32,
    /// Whether there is one for each patch.
    pub patch: bool,
    /// Whether there is one for each primitive of a mesh.
    pub per_primitive: bool,
}

/// One entry of the default uniform block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniform {
    /// Its name in OpenGL.
    pub name: String,
    /// Its type, or that of its elements: numeric or opaque.
    pub ty: Type,
    /// Its length, if it is an array. Elements have consecutive locations.
    pub array_length: Option<u32>,
    /// Its first location; atomic counters and the uniforms of Vulkan have none.
    pub location: Option<u32>,
    /// Its descriptor set, in Vulkan.
    pub set: Option<u32>,
    /// Its first unit or, for an atomic counter, its buffer binding, if it declares one.
    pub binding: Option<u32>,
    /// For an atomic counter, its offset in bytes.
    pub offset: Option<u32>,
    /// Whether it is an array of descriptors with no size, or the first element of one.
    pub run_time_sized: bool,
    /// For a subpass input, its first attachment.
    pub input_attachment_index: Option<u32>,
}

/// A block, or an array of blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The block name, not the instance name.
    pub name: String,
    /// Its descriptor set, in Vulkan.
    pub set: Option<u32>,
    /// Whether it holds Vulkan's push constants, and so has no set and no binding.
    pub push_constant: bool,
    /// The binding of each element, with the last index changing fastest; one entry if it is not
    /// an array. A storage block that declares none has 0, as in OpenGL. Such a uniform block gets
    /// the lowest free bindings, as if the application had set them. In Vulkan all elements
    /// have the same one.
    pub bindings: Vec<u32>,
    /// Whether it is an array with no size, of which only the first element has an entry.
    pub run_time_sized: bool,
    /// The smallest buffer that holds it, in bytes, with one element for a run-time sized array.
    pub size: u32,
    /// Its members. Of a storage block's member that is an array, only element 0 is spelt out.
    pub members: Vec<BlockMember>,
}

/// A scalar, vector or matrix in a block, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockMember {
    /// Its name in OpenGL, which starts with the block name if the block has an instance name.
    pub name: String,
    /// Its type, or that of its elements. A buffer reference is a `uint64_t`.
    pub ty: Numeric,
    /// Its distance from the start of the block, in bytes.
    pub offset: u32,
    /// Present if it is an array.
    pub array: Option<ArrayLayout>,
    /// Present if the member of the block that it is, or is part of, is an array.
    pub top_level_array: Option<ArrayLayout>,
    /// For a matrix, the bytes from one column to the next, or from row to row if it is row-major.
    pub matrix_stride: Option<u32>,
    /// Whether it is a matrix that is stored row by row.
    pub row_major: bool,
}

/// The shape of an array in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayLayout {
    /// The number of elements; `None` if it is known only at run time.
    pub length: Option<u32>,
    /// The bytes from one element to the next.
    pub stride: u32,
}

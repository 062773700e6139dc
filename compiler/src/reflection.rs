//! What an application sees of a linked program.
//!
//! Variables are flattened as in OpenGL's program interface: structs and outer arrays are spelt
//! out, as in `s.a[2].b`, and an innermost array is one entry whose name ends in `[0]`. Everything
//! that is declared is listed, in order, whether or not it is used. Sizes, offsets and strides are
//! in bytes. When serialised, fields keep their names, except that `type_name` becomes `type`.

mod convert;

use serde::Serialize;

use crate::Stage;

/// The resources of a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageInterface {
    /// The stage.
    pub stage: Stage,
    /// Its `in` variables and the members of its `in` blocks.
    pub inputs: Vec<Variable>,
    /// Its `out` variables and the members of its `out` blocks.
    pub outputs: Vec<Variable>,
    /// Its subroutine uniforms.
    pub subroutine_uniforms: Vec<SubroutineUniform>,
    /// Its specialisation constants, in the order of their ids. They are not serialised if there
    /// are none. Sizes and offsets elsewhere are those that their defaults give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub specialization_constants: Vec<SpecializationConstant>,
    /// Its `shaderRecordEXT` block. It is not serialised if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader_record: Option<Block>,
    /// Its `buffer_reference` blocks, which have no bindings. They are not serialised if there are
    /// none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub referenced_blocks: Vec<Block>,
}

/// A constant that the application may set when it makes a Vulkan pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its name; empty if a `local_size_*_id` declares it.
    pub name: String,
    /// Its `constant_id`.
    pub id: u32,
    /// Its GLSL type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The size of its value in the specialisation data.
    pub size: u32,
    /// The bits of its default value, extended with zeros.
    pub default_bits: u64,
}

/// A subroutine uniform, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SubroutineUniform {
    /// Its name in OpenGL.
    pub name: String,
    /// Its length, if it is an array. Elements have consecutive locations.
    pub array_length: Option<u32>,
    /// Its first location among the subroutine uniforms of its stage.
    pub location: u32,
}

/// One entry of a stage's inputs or outputs. The dimension of a per-vertex array is left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in OpenGL, which starts with the block name if its block has an instance name.
    pub name: String,
    /// Its GLSL type, or that of its elements.
    #[serde(rename = "type")]
    pub type_name: String,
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
    /// Whether there is one for each primitive of a mesh. It is serialised only if true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub per_primitive: bool,
}

/// One entry of the default uniform block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uniform {
    /// Its name in OpenGL.
    pub name: String,
    /// Its GLSL type, or that of its elements.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its length, if it is an array. Elements have consecutive locations.
    pub array_length: Option<u32>,
    /// Its first location; an atomic counter has none, and nor has any uniform in Vulkan.
    pub location: Option<u32>,
    /// Its descriptor set, in Vulkan. It is not serialised if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    /// Its first unit or, for an atomic counter, its buffer binding, if it declares one.
    pub binding: Option<u32>,
    /// For an atomic counter, its offset.
    pub offset: Option<u32>,
    /// Whether it is an array of descriptors with no size. It is serialised only if true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub run_time_sized: bool,
    /// For a subpass input, its first attachment. It is not serialised if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_attachment_index: Option<u32>,
}

/// A block, or an array of blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// The block name, not the instance name.
    pub name: String,
    /// Its descriptor set, in Vulkan. It is not serialised if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    /// Whether it holds Vulkan's push constants, and so has no set and no binding. It is
    /// serialised only if true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub push_constant: bool,
    /// The binding of each element; one entry if it is not an array. If none is declared, a
    /// storage block has 0 and a uniform block gets the lowest that are free. In Vulkan all
    /// elements have the same one, by default the lowest that is free in the set.
    pub bindings: Vec<u32>,
    /// Whether it is an array with no size, which has the bindings of one element. It is serialised
    /// only if true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub run_time_sized: bool,
    /// The smallest buffer that holds it, with one element for a run-time sized array.
    pub size: u32,
    /// Its members. Of a storage block's member that is an array, only element 0 is spelt out.
    pub members: Vec<Member>,
}

/// A scalar, vector or matrix in a block, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its name in OpenGL, which starts with the block name if the block has an instance name.
    pub name: String,
    /// Its GLSL type, or that of its elements. A buffer reference is a `uint64_t`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its distance from the start of the block.
    pub offset: u32,
    /// Present if it is an array.
    pub array: Option<Array>,
    /// Present if the member of the block that it is, or is part of, is an array.
    pub top_level_array: Option<Array>,
    /// For a matrix, the distance from one column to the next, or one row if it is row-major.
    pub matrix_stride: Option<u32>,
    /// Whether it is a matrix that is stored row by row.
    pub row_major: bool,
}

/// The shape of an array in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Array {
    /// The number of elements; `None` if it is known only at run time.
    pub length: Option<u32>,
    /// The distance from one element to the next.
    pub stride: u32,
}

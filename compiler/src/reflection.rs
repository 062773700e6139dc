//! What an application sees of a linked program.
//!
//! Variables are flattened as in OpenGL's program interface: structs and outer arrays are spelt
//! out, as in `s.a[2].b`, and an innermost array is one entry whose name ends in `[0]`. Everything
//! that is declared is listed, in order, whether or not it is used. Sizes, offsets and strides are
//! in bytes. When serialised, fields keep their names, except that `type_name` becomes `type`.

use serde::Serialize;
use shakedown_ir::{Dimension, ImageShape, Numeric, Opaque, Type};
use shakedown_link as link;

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
    /// Its GLSL type, or that of its elements.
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

impl Reflection {
    pub(crate) fn new(source: &link::Reflection) -> Self {
        Self {
            uniforms: source.uniforms.iter().map(uniform).collect(),
            uniform_blocks: source.uniform_blocks.iter().map(block).collect(),
            storage_blocks: source.storage_blocks.iter().map(block).collect(),
            stages: source.stages.iter().map(stage_interface).collect(),
        }
    }
}

fn stage_interface(source: &link::StageInterface) -> StageInterface {
    StageInterface {
        stage: Stage::from_ir(source.stage),
        inputs: source.inputs.iter().map(variable).collect(),
        outputs: source.outputs.iter().map(variable).collect(),
        subroutine_uniforms: source.subroutine_uniforms.iter().map(subroutine_uniform).collect(),
    }
}

fn subroutine_uniform(source: &link::SubroutineUniform) -> SubroutineUniform {
    let &link::SubroutineUniform { ref name, array_length, location } = source;
    SubroutineUniform { name: name.clone(), array_length, location }
}

fn variable(source: &link::Variable) -> Variable {
    let &link::Variable { ref name, ty, array_length, location, component, index, patch } = source;
    let type_name = short_name(ty);
    Variable { name: name.clone(), type_name, array_length, location, component, index, patch }
}

fn uniform(source: &link::Uniform) -> Uniform {
    let &link::Uniform { ref name, ty, array_length, location, set, binding, offset } = source;
    let type_name = match ty {
        Type::Numeric(ty) => short_name(ty),
        Type::Opaque(Opaque::Image(shape)) => texture_name("image", shape),
        Type::Opaque(Opaque::Sampler(shape)) => texture_name("sampler", shape),
        Type::Opaque(Opaque::Texture(shape)) => texture_name("texture", shape),
        Type::Opaque(Opaque::SamplerState { shadow: false }) => "sampler".into(),
        Type::Opaque(Opaque::SamplerState { shadow: true }) => "samplerShadow".into(),
        Type::Opaque(Opaque::AtomicCounter) => "atomic_uint".into(),
        Type::Void | Type::Aggregate(_) => unreachable!("the linker flattens uniforms"),
    };
    Uniform { name: name.clone(), type_name, array_length, location, set, binding, offset }
}

fn block(source: &link::Block) -> Block {
    let &link::Block { ref name, set, push_constant, ref bindings, size, ref members } = source;
    let members = members.iter().map(member).collect();
    Block { name: name.clone(), set, push_constant, bindings: bindings.clone(), size, members }
}

fn member(source: &link::BlockMember) -> Member {
    let array = |link::ArrayLayout { length, stride }| Array { length, stride };
    Member {
        name: source.name.clone(),
        type_name: short_name(source.ty),
        offset: source.offset,
        array: source.array.map(array),
        top_level_array: source.top_level_array.map(array),
        matrix_stride: source.matrix_stride,
        row_major: source.row_major,
    }
}

/// A square matrix has its short name.
fn short_name(ty: Numeric) -> String {
    if ty.is_matrix() && ty.columns == ty.rows {
        format!("{}mat{}", ty.kind.prefix(), ty.rows)
    } else {
        ty.to_string()
    }
}

fn texture_name(family: &str, shape: ImageShape) -> String {
    let dimension = match shape.dimension {
        Dimension::D1 => "1D",
        Dimension::D2 => "2D",
        Dimension::D3 => "3D",
        Dimension::Cube => "Cube",
        Dimension::Rect => "2DRect",
        Dimension::Buffer => "Buffer",
        Dimension::External => "ExternalOES",
    };
    let suffixes = [(shape.multisampled, "MS"), (shape.arrayed, "Array"), (shape.shadow, "Shadow")];
    let suffixes = suffixes.into_iter().filter_map(|(present, suffix)| present.then_some(suffix));
    [shape.kind.prefix(), family, dimension].into_iter().chain(suffixes).collect()
}

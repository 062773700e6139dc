//! Makes the public reflection from the linker's.

use shakedown_ir::{Dimension, ImageShape, Numeric, Opaque, Type};
use shakedown_link as link;

use super::{
    Array, Block, Member, Reflection, SpecializationConstant, StageInterface, SubroutineUniform,
    Uniform, Variable,
};
use crate::Stage;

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
        specialization_constants: source.specialization_constants.iter().map(constant).collect(),
        shader_record: source.shader_record.as_ref().map(block),
        referenced_blocks: source.referenced_blocks.iter().map(block).collect(),
    }
}

fn constant(source: &link::SpecializationConstant) -> SpecializationConstant {
    let &link::SpecializationConstant { ref name, id, ty, default_bits } = source;
    let (name, type_name) = (name.clone(), ty.name().into());
    SpecializationConstant { name, id, type_name, size: ty.bytes(), default_bits }
}

fn subroutine_uniform(source: &link::SubroutineUniform) -> SubroutineUniform {
    let &link::SubroutineUniform { ref name, array_length, location } = source;
    SubroutineUniform { name: name.clone(), array_length, location }
}

fn variable(source: &link::Variable) -> Variable {
    let &link::Variable {
        ref name,
        ty,
        array_length,
        location,
        component,
        index,
        patch,
        per_primitive,
    } = source;
    let type_name = short_name(ty);
    Variable {
        name: name.clone(),
        type_name,
        array_length,
        location,
        component,
        index,
        patch,
        per_primitive,
    }
}

fn uniform(source: &link::Uniform) -> Uniform {
    let &link::Uniform {
        ref name,
        ty,
        array_length,
        location,
        set,
        binding,
        offset,
        run_time_sized,
        input_attachment_index,
    } = source;
    let type_name = match ty {
        Type::Numeric(ty) => short_name(ty),
        Type::Opaque(Opaque::Image(shape)) => texture_name("image", shape),
        Type::Opaque(Opaque::Sampler(shape)) => texture_name("sampler", shape),
        Type::Opaque(Opaque::Texture(shape)) => texture_name("texture", shape),
        Type::Opaque(Opaque::SamplerState { shadow: false }) => "sampler".into(),
        Type::Opaque(Opaque::SamplerState { shadow: true }) => "samplerShadow".into(),
        Type::Opaque(Opaque::AtomicCounter) => "atomic_uint".into(),
        Type::Opaque(Opaque::AccelerationStructure) => "accelerationStructureEXT".into(),
        Type::Opaque(Opaque::RayQuery | Opaque::String) => unreachable!("no uniform has this type"),
        Type::Void | Type::Aggregate(_) => unreachable!("the linker flattens uniforms"),
    };
    Uniform {
        name: name.clone(),
        type_name,
        array_length,
        location,
        set,
        binding,
        offset,
        run_time_sized,
        input_attachment_index,
    }
}

fn block(source: &link::Block) -> Block {
    let &link::Block {
        ref name,
        set,
        push_constant,
        ref bindings,
        run_time_sized,
        size,
        ref members,
    } = source;
    let members = members.iter().map(member).collect();
    Block {
        name: name.clone(),
        set,
        push_constant,
        bindings: bindings.clone(),
        run_time_sized,
        size,
        members,
    }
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
        Dimension::Subpass => "",
    };
    let family = if shape.dimension == Dimension::Subpass { "subpassInput" } else { family };
    let suffixes = [(shape.multisampled, "MS"), (shape.arrayed, "Array"), (shape.shadow, "Shadow")];
    let suffixes = suffixes.into_iter().filter_map(|(present, suffix)| present.then_some(suffix));
    [shape.kind.prefix(), family, dimension].into_iter().chain(suffixes).collect()
}

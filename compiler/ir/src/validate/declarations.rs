//! Checks types, constants, globals and signatures.

use super::{Locate, Site, SitedViolation, Violation, ensure};
use crate::{
    Aggregate, Constant, ConstantValue, Dimension, Function, Global, InterfaceBlock, Lane, Local,
    Member, Opaque, Qualifiers, Scalar, Shader, Spec, SpecId, SpecKind, Storage, Type, Types,
};

type Checked = Result<(), Violation>;

pub(super) fn check_shader(shader: &Shader) -> Result<(), SitedViolation> {
    let Shader {
        stage: _,
        version: _,
        environment: _,
        vulkan: _,
        files: _,
        layout,
        types,
        constants,
        globals,
        functions,
        entry_point,
    } = shader;
    for (_, aggregate) in types.aggregates().iter() {
        check_aggregate(shader, aggregate).at(Site::Shader)?;
    }
    for (_, constant) in constants.arena().iter() {
        check_constant(shader, constant).at(Site::Shader)?;
    }
    for (_, spec) in types.specs().iter() {
        check_spec(shader, spec).at(Site::Shader)?;
    }
    for &size in layout.local_size_ids.iter().flatten() {
        check_count(types, size).at(Site::Shader)?;
    }
    for (id, global) in globals.iter() {
        check_global(shader, global).at(Site::Global(id))?;
    }
    if let &Some(id) = entry_point {
        let main = functions.get(id).at(Site::Shader)?;
        let callable = main.defined && main.parameters.is_empty() && main.result == Type::Void;
        ensure(callable, Violation::EntryPoint).at(Site::Function(id))?;
    }
    Ok(())
}

/// Checks the type of a variable, a member or an element.
fn check_type(types: &Types, ty: Type) -> Checked {
    types.check_owner(ty)?;
    let well_formed = match ty {
        Type::Void => false,
        Type::Numeric(numeric) => numeric.is_valid(),
        Type::Opaque(Opaque::Texture(shape)) if shape.shadow => false,
        Type::Opaque(Opaque::Sampler(shape) | Opaque::Texture(shape)) => {
            shape.dimension != Dimension::Subpass
                && matches!(shape.kind, Scalar::FLOAT | Scalar::INT | Scalar::UINT)
        }
        Type::Opaque(Opaque::Image(shape)) => {
            shape.kind == Scalar::FLOAT || (shape.kind.is_integer() && !shape.kind.is_small())
        }
        // Only a constant can be one.
        Type::Opaque(Opaque::String) => false,
        Type::Opaque(
            Opaque::AtomicCounter
            | Opaque::SamplerState { .. }
            | Opaque::AccelerationStructure
            | Opaque::RayQuery,
        )
        | Type::Aggregate(_) => true,
    };
    ensure(well_formed, Violation::MalformedType)
}

fn check_sized_type(types: &Types, ty: Type) -> Checked {
    check_type(types, ty)?;
    ensure(types.is_sized(ty), Violation::MalformedType)
}

/// Checks a specialisation constant that is a size, or another parameter of a type.
fn check_count(types: &Types, count: SpecId) -> Checked {
    let ty = types.specs().get(count)?.ty.numeric();
    ensure(
        ty.is_some_and(|ty| ty.is_scalar() && ty.kind.is_integer()),
        Violation::MalformedSpecialization,
    )
}

fn check_spec(shader: &Shader, spec: &Spec) -> Checked {
    let Spec { ty, default, kind, default_length: _ } = spec;
    let default = shader.constants.arena().get(*default)?;
    let well_formed = match kind {
        SpecKind::Leaf { id: _, name: _ } => {
            ty.numeric().is_some_and(|ty| ty.is_scalar()) && !default.is_poison()
        }
        SpecKind::Constant => check_type(&shader.types, *ty).is_ok(),
        // Only `spec_operation` makes one, and has typed it.
        SpecKind::Operation { opcode: _, operands } => {
            operands.iter().all(|&operand| shader.types.specs().contains(operand))
        }
    };
    ensure(well_formed && default.ty == *ty, Violation::MalformedSpecialization)
}

fn check_aggregate(shader: &Shader, aggregate: &Aggregate) -> Checked {
    let types = &shader.types;
    match aggregate {
        &Aggregate::SpecializedArray { element, length } => {
            check_count(types, length)?;
            check_type(types, element)
        }
        &Aggregate::Reference { block } => ensure(
            shader.globals.get(block)?.storage == Storage::Referenced,
            Violation::MalformedType,
        ),
        &Aggregate::CooperativeMatrix { component, scope, rows, columns, usage } => {
            [scope, rows, columns, usage].into_iter().try_for_each(|it| check_count(types, it))?;
            ensure(component != Scalar::BOOL, Violation::MalformedType)
        }
        &Aggregate::Array { element, length } => {
            ensure(length != Some(0), Violation::MalformedType)?;
            check_type(types, element)
        }
        Aggregate::Struct { name: _, members } => {
            ensure(!members.is_empty(), Violation::MalformedType)?;
            members.iter().try_for_each(|&Member { name: _, ty }| check_type(types, ty))
        }
    }
}

fn check_constant(shader: &Shader, Constant { ty, value }: &Constant) -> Checked {
    if let ConstantValue::String(_) = value {
        return ensure(*ty == Type::Opaque(Opaque::String), Violation::MalformedConstant);
    }
    check_sized_type(&shader.types, *ty)?;
    let matches_type = match (value, ty) {
        (ConstantValue::Null, Type::Aggregate(_)) => true,
        (ConstantValue::Poison, _) => true,
        (ConstantValue::Numeric(lanes), Type::Numeric(ty)) => {
            let largest =
                if ty.kind == Scalar::BOOL { 1 } else { u64::MAX >> (64 - ty.kind.bits()) };
            let fits = |lane: &Lane| lane.bits().is_none_or(|bits| bits <= largest);
            lanes.len() == ty.components() && lanes.iter().all(fits)
        }
        (ConstantValue::Aggregate(parts), Type::Aggregate(_)) => {
            for (index, &part) in (0..).zip(parts) {
                let part = shader.constants.arena().get(part)?;
                ensure(
                    Some(part.ty) == shader.types.part(*ty, index),
                    Violation::MalformedConstant,
                )?;
            }
            shader.types.part_count(*ty) == u32::try_from(parts.len()).ok()
        }
        (
            ConstantValue::Numeric(_)
            | ConstantValue::Aggregate(_)
            | ConstantValue::Null
            | ConstantValue::String(_),
            _,
        ) => false,
    };
    ensure(matches_type, Violation::MalformedConstant)
}

fn check_global(shader: &Shader, global: &Global) -> Checked {
    let &Global { name: _, ty, storage, initializer, decorations, ref block } = global;
    let types = &shader.types;
    match storage {
        Storage::Private | Storage::Shared => check_sized_type(types, ty)?,
        _ => check_type(types, ty)?,
    }
    ensure(storage == Storage::Private || !shader.is_ray_query(global), Violation::MalformedType)?;
    if let Some(initializer) = initializer {
        ensure(shader.constants.arena().get(initializer)?.ty == ty, Violation::InitializerType)?;
    }
    let fits = match (block, storage) {
        (
            None,
            Storage::UniformBlock
            | Storage::BufferBlock
            | Storage::Referenced
            | Storage::ShaderRecord,
        ) => false,
        (Some(_), Storage::Referenced) if types.array_element(ty).is_some() => false,
        (Some(_), Storage::Private | Storage::Uniform | Storage::Subroutine) => false,
        (None, _) => true,
        (Some(InterfaceBlock { name: _, packing: _, members: decorated }), _) => {
            matches!(types.aggregate(types.without_arrays(ty)),
                Some(Aggregate::Struct { members, .. }) if members.len() == decorated.len())
        }
    };
    let is_pushed = decorations.qualifiers.contains(Qualifiers::PUSH_CONSTANT);
    ensure(fits && (!is_pushed || storage == Storage::UniformBlock), Violation::MalformedBlock)
}

pub(super) fn check_function(shader: &Shader, function: &Function) -> Checked {
    let Function {
        name: _,
        builtin: _,
        passing: _,
        parameters,
        result,
        defined,
        locals,
        values,
        // The structure's check covers these.
        blocks: _,
        ifs: _,
        loops: _,
        regions: _,
        exit: _,
        body,
    } = function;
    let result = Some(result).filter(|&&ty| ty != Type::Void);
    let locals = locals.iter().map(|(_, Local { name: _, ty, relaxed: _ })| ty);
    for &ty in parameters.iter().chain(result).chain(locals) {
        check_sized_type(&shader.types, ty)?;
    }
    let is_query = |ty| shader.types.without_arrays(ty) == Type::Opaque(Opaque::RayQuery);
    ensure(!function.locals.iter().any(|(_, local)| is_query(local.ty)), Violation::MalformedType)?;
    let is_empty = function.locals.is_empty() && values.is_empty() && body.first == body.last;
    ensure(*defined || is_empty, Violation::DeclarationWithBody)
}

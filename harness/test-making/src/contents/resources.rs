//! The features that show in how a shader uses its buffers, images and textures.

use shakedown_generate::Feature;
use shakedown_syntax::{Environment, Stage};
use shakedown_typed_tree::{
    Argument, Callee, ExprId, ExprKind, Storage, TextureArgument, TextureFunction,
    TextureOperation, Type, TypeId, Unit,
};

/// The feature that an expression has for that reason, if any.
pub(super) fn feature(unit: &Unit, kind: ExprKind) -> Option<Feature> {
    let stores = match unit.stage {
        Stage::Compute => None,
        Stage::Fragment => Some(Feature::FragmentStores),
        _ => Some(Feature::VertexStores),
    };
    match kind {
        ExprKind::Index { base, index } if unit.environment == Environment::Vulkan => {
            let is_computed = !unit[index].is_fixed() && holds_descriptors(unit, unit[base].ty);
            (is_computed && is_resource(unit, base)).then_some(Feature::DescriptorArrays)
        }
        ExprKind::Assign { target, .. } | ExprKind::Increment { target, .. } => {
            stores.filter(|_| storage(unit, target) == Some(Storage::Buffer))
        }
        ExprKind::Call { callee: Callee::Texture(function), arguments } => {
            has_extended_offset(unit, function, &unit[arguments]).then_some(Feature::GatherOffsets)
        }
        _ => None,
    }
}

/// Whether it is an image, a texture or a sampler, or an array of those.
pub(super) fn is_opaque(unit: &Unit, ty: TypeId) -> bool {
    matches!(
        unit[unit.types.innermost(ty)],
        Type::Sampler(_) | Type::Texture(_) | Type::Image(_) | Type::SamplerState { .. }
    )
}

/// Whether it is an array of blocks or of opaque types.
pub(super) fn holds_descriptors(unit: &Unit, ty: TypeId) -> bool {
    matches!(unit[ty], Type::Array { .. })
        && (is_opaque(unit, ty) || unit.types.block(ty).is_some())
}

fn is_resource(unit: &Unit, place: ExprId) -> bool {
    matches!(storage(unit, place), Some(Storage::Uniform | Storage::Buffer))
}

/// That of the variable which a place is a part of.
fn storage(unit: &Unit, place: ExprId) -> Option<Storage> {
    match unit[place].kind {
        ExprKind::Variable(variable) => Some(unit[variable].storage),
        ExprKind::Field { base, .. }
        | ExprKind::Index { base, .. }
        | ExprKind::Swizzle { base, .. } => storage(unit, base),
        _ => None,
    }
}

fn has_extended_offset(unit: &Unit, function: TextureFunction, arguments: &[Argument]) -> bool {
    let Type::Sampler(sampler) = unit.type_of(arguments[0].expr) else { return false };
    let is_extended = |(role, argument): (_, &Argument)| match role {
        TextureArgument::Offset => {
            unit.environment == Environment::Vulkan || !unit[argument.expr].is_constant
        }
        role => role == TextureArgument::Offsets,
    };
    function.operation == TextureOperation::Gather
        && function.arguments(sampler).zip(arguments).any(is_extended)
}

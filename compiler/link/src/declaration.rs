//! Questions about one global that several rules ask.

use shakedown_ir::{
    Aggregate, Decorations, Global, Member, Numeric, Qualifiers, Scalar, Shader, Stage, Storage,
    Type, Types,
};

/// The qualifiers that choose a kind of interpolation. `smooth` is what none of them means too.
pub(crate) const INTERPOLATION: Qualifiers =
    Qualifiers::SMOOTH.union(Qualifiers::FLAT).union(Qualifiers::NOPERSPECTIVE);

/// The name by which other shaders and the application know a global.
pub(crate) fn public_name(global: &Global) -> &str {
    global.block.as_ref().map_or(&global.name, |block| &block.name)
}

/// Whether the application supplies a global to the whole program.
pub(crate) fn is_resource(global: &Global) -> bool {
    matches!(global.storage, Storage::Uniform | Storage::UniformBlock | Storage::BufferBlock)
}

/// Whether these are the decorations of a block of push constants.
pub(crate) fn is_pushed(decorations: &Decorations) -> bool {
    decorations.qualifiers.contains(Qualifiers::PUSH_CONSTANT)
}

/// The element type and length of an array. A specialised length is its default.
pub(crate) fn as_array(types: &Types, ty: Type) -> Option<(Type, Option<u32>)> {
    match *types.aggregate(ty)? {
        Aggregate::Array { element, length } => Some((element, length)),
        Aggregate::SpecializedArray { element, .. } => {
            Some((element, types.default_part_count(ty)))
        }
        _ => None,
    }
}

/// The type of an element or member. Of a run-time sized array there is only the first.
pub(crate) fn part(types: &Types, ty: Type, index: u32) -> Option<Type> {
    match as_array(types, ty) {
        Some((element, length)) => (index < length.unwrap_or(1)).then_some(element),
        None => types.part(ty, index),
    }
}

/// What `ty` is an array of, however deeply, and the lengths from the outermost in.
pub(crate) fn dimensions(types: &Types, mut ty: Type) -> (Type, Vec<Option<u32>>) {
    let mut lengths = Vec::new();
    while let Some((element, length)) = as_array(types, ty) {
        lengths.push(length);
        ty = element;
    }
    (ty, lengths)
}

/// The members of a struct, or of the struct that `ty` is an array of.
pub(crate) fn members(types: &Types, ty: Type) -> &[Member] {
    match types.aggregate(ty) {
        Some(&(Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. })) => {
            members(types, element)
        }
        Some(Aggregate::Struct { members, .. }) => members,
        _ => &[],
    }
}

/// A variable that is not a block, or a member of a block.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: Type,
    pub(crate) decorations: &'a Decorations,
}

/// The members of a block; of any other global, itself.
pub(crate) fn items<'a>(types: &'a Types, global: &'a Global) -> impl Iterator<Item = Item<'a>> {
    let Global { name, ty, decorations, block, .. } = global;
    let itself = block.is_none().then_some(Item { name, ty: *ty, decorations });
    let pairs = match block {
        Some(block) => members(types, *ty).iter().zip(&block.members[..]),
        None => [].iter().zip(&[][..]),
    };
    pairs
        .map(|(Member { name, ty }, decorations)| Item { name, ty: *ty, decorations })
        .chain(itself)
}

/// The items of every global with this storage.
pub(crate) fn items_in(shader: &Shader, storage: Storage) -> impl Iterator<Item = Item<'_>> {
    let globals = shader.globals.iter().filter(move |(_, global)| global.storage == storage);
    globals.flat_map(|(_, global)| items(&shader.types, global))
}

/// Whether a global is an array with an element for each vertex of a primitive, patch or mesh,
/// or for each primitive of a mesh.
pub(crate) fn is_per_vertex(stage: Stage, global: &Global) -> bool {
    let is_input = match (global.storage, &global.block) {
        (Storage::Input, _) | (Storage::Builtin, Some(_)) => true,
        (Storage::Output, _) | (Storage::BuiltinOutput, Some(_)) => false,
        _ => return false,
    };
    let first_member = global.block.as_ref().and_then(|block| block.members.first());
    let has = |qualifier| {
        let mut decorations = first_member.into_iter().chain([&global.decorations]);
        decorations.any(|it| it.qualifiers.contains(qualifier))
    };
    match stage {
        Stage::TessControl => !has(Qualifiers::PATCH),
        Stage::TessEvaluation | Stage::Geometry => is_input && !has(Qualifiers::PATCH),
        Stage::Mesh => !is_input,
        Stage::Fragment => is_input && has(Qualifiers::PER_VERTEX),
        _ => false,
    }
}

/// What a value of type `ty` is in memory and between stages: a reference is its address.
pub(crate) fn as_numeric(types: &Types, ty: Type) -> Option<Numeric> {
    match types.aggregate(ty) {
        Some(Aggregate::Reference { .. }) => Some(Numeric::scalar(Scalar::UINT64)),
        _ => ty.numeric(),
    }
}

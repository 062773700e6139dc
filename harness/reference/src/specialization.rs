//! What the checker has made of specialisation constants.

use rustc_hash::FxHashSet;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{ExprKind, Literal, Storage, Type, TypeId, Unit};

use crate::object::Object;

/// A constant with a `constant_id`.
#[derive(Clone, Copy, Debug)]
pub struct SpecializationConstant {
    pub stage: Stage,
    pub id: u32,
    /// Those of its value, if that is a literal of 32 bits or a Boolean.
    pub bits: Option<u32>,
    pub is_bool: bool,
    pub span: Span,
    /// A member of a block in its stage that would move others if a size were specialised. Vulkan
    /// keeps the offsets of the defaults, which the checker has replaced.
    pub fragile_member: Option<Span>,
}

pub(crate) fn constants(object: Object) -> impl Iterator<Item = SpecializationConstant> {
    let unit = object.unit;
    let fragile_member = fragile_member(unit).map(|span| object.span(span));
    unit.variables.iter().filter_map(move |(_, variable)| {
        let id = variable.qualifiers.layout.constant_id?;
        let (bits, is_bool) = match unit[variable.initializer?].kind {
            ExprKind::Literal(Literal::Bool(value)) => (Some(value.into()), true),
            ExprKind::Literal(Literal::Int(value)) => (Some(value.cast_unsigned()), false),
            ExprKind::Literal(Literal::Uint(value)) => (Some(value), false),
            ExprKind::Literal(Literal::Float(value)) => (Some(value.to_bits()), false),
            _ => (None, false),
        };
        let span = object.span(variable.span);
        Some(SpecializationConstant { stage: unit.stage, id, bits, is_bool, span, fragile_member })
    })
}

fn fragile_member(unit: &Unit) -> Option<Span> {
    if unit.types.specialized_lengths().is_empty() {
        return None;
    }
    let variables = unit.variables.iter().map(|(_, variable)| variable);
    let bound = variables
        .filter(|it| matches!(it.storage, Storage::Uniform | Storage::Buffer))
        .filter_map(|it| unit.types.block(it.ty));
    let referents = unit.types.structs.iter().map(|(_, it)| it).filter(|it| it.referent.is_some());
    let seen = &mut FxHashSet::default();
    bound.chain(referents).find_map(|block| {
        let (last, others) = block.fields.split_last()?;
        let last_element = match unit[last.ty] {
            Type::Array { element, .. } => element,
            _ => last.ty,
        };
        let mut members =
            others.iter().map(|it| (it.ty, it.span)).chain([(last_element, last.span)]);
        members.find(|&(ty, _)| has_specialized_size(unit, ty, seen)).map(|(_, span)| span)
    })
}

/// `seen` has the types that are known to have none.
fn has_specialized_size(unit: &Unit, ty: TypeId, seen: &mut FxHashSet<TypeId>) -> bool {
    seen.insert(ty)
        && match unit[ty] {
            Type::Array { element, .. } => {
                unit.types.specialized_length(ty).is_some()
                    || has_specialized_size(unit, element, seen)
            }
            Type::Struct(id) => {
                unit[id].fields.iter().any(|it| has_specialized_size(unit, it.ty, seen))
            }
            _ => false,
        }
}

//! Measures what a copy of a function costs.

use shakedown_ir::{Aggregate, Function, Type, Types};

/// The sizes of a shader's arrays and structs, counted in scalars, vectors and matrices.
pub(super) struct Sizes(Vec<u64>);

impl Sizes {
    pub(super) fn new(types: &Types) -> Self {
        let mut sizes = Self(vec![0; types.aggregates().slot_count()]);
        for (id, aggregate) in types.aggregates().iter() {
            sizes.0[id.index()] = match aggregate {
                Aggregate::Array { element, length } => {
                    sizes.ty(*element).saturating_mul(length.unwrap_or(1).into())
                }
                Aggregate::SpecializedArray { element, length } => {
                    sizes.ty(*element).saturating_mul(types.default_length(*length).into())
                }
                Aggregate::Reference { .. } | Aggregate::CooperativeMatrix { .. } => 1,
                Aggregate::Struct { members, .. } => {
                    members.iter().map(|member| sizes.ty(member.ty)).fold(0, u64::saturating_add)
                }
            };
        }
        sizes
    }

    /// Blocks, instructions and locals. An aggregate counts by its parts, since every copy of it
    /// needs memory of its own.
    pub(super) fn function(&self, function: &Function) -> u64 {
        let values = function.value_arena().iter().map(|(_, value)| value.ty());
        let types = values.chain(function.locals.iter().map(|(_, local)| local.ty));
        types.map(|ty| self.ty(ty)).fold(function.block_arena().len() as u64, u64::saturating_add)
    }

    fn ty(&self, ty: Type) -> u64 {
        match ty {
            Type::Aggregate(id) => self.0[id.index()],
            Type::Void | Type::Numeric(_) | Type::Opaque(_) => 1,
        }
    }
}

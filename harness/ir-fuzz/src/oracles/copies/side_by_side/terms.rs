//! Compares the types, constants and specialisation constants of a source and a copy.

use std::collections::HashSet;

use shakedown_ir::{Aggregate, ConstantId, ConstantValue, Scalar, SpecId, SpecKind, Type};

use super::{SideBySide, pairwise, stands_for};

impl SideBySide<'_> {
    pub(super) fn same_spec(&self, old: SpecId, new: SpecId) -> bool {
        let (mut pending, mut met) = (vec![(old, new)], HashSet::new());
        while let Some((old, new)) = pending.pop() {
            if old == new || !met.insert((old, new)) {
                continue;
            }
            let (old, new) = (self.source.shader.spec(old), self.copy.shader.spec(new));
            let same_kind = match (&old.kind, &new.kind) {
                (
                    SpecKind::Operation { opcode: old, .. },
                    SpecKind::Operation { opcode: new, .. },
                ) => old == new,
                (old, new) => old == new,
            };
            if !same_kind
                || old.operands().len() != new.operands().len()
                || !self.same_constant(old.default, new.default)
            {
                return false;
            }
            pending.extend(old.operands().iter().copied().zip(new.operands().iter().copied()));
        }
        true
    }

    pub(super) fn same_constant(&self, old: ConstantId, new: ConstantId) -> bool {
        if old == new {
            return true;
        }
        let (old, new) = (&self.source.shader.constants[old], &self.copy.shader.constants[new]);
        self.same_type(old.ty, new.ty)
            && match (&old.value, &new.value) {
                (ConstantValue::Aggregate(old), ConstantValue::Aggregate(new)) => {
                    pairwise(old, new, |&old, &new| self.same_constant(old, new))
                }
                (old, new) => old == new,
            }
    }

    pub(super) fn same_type(&self, old: Type, new: Type) -> bool {
        old == new
            || match (
                self.source.shader.types.aggregate(old),
                self.copy.shader.types.aggregate(new),
            ) {
                (
                    Some(Aggregate::Array { element: old, length }),
                    Some(Aggregate::Array { element: new, length: new_length }),
                ) => length == new_length && self.same_type(*old, *new),
                (
                    Some(Aggregate::Struct { name, members: old }),
                    Some(Aggregate::Struct { name: new_name, members: new }),
                ) => {
                    name == new_name
                        && pairwise(old, new, |a, b| a.name == b.name && self.same_type(a.ty, b.ty))
                }
                (
                    Some(&Aggregate::SpecializedArray { element: old, length }),
                    Some(&Aggregate::SpecializedArray { element: new, length: new_length }),
                ) => self.same_spec(length, new_length) && self.same_type(old, new),
                (
                    Some(&Aggregate::Reference { block: old }),
                    Some(&Aggregate::Reference { block: new }),
                ) => stands_for(self.across.map(|remap| &remap.globals), old, new),
                (Some(old), Some(new)) => matrix(old).zip(matrix(new)).is_some_and(|(old, new)| {
                    old.0 == new.0 && pairwise(&old.1, &new.1, |&a, &b| self.same_spec(a, b))
                }),
                _ => false,
            }
    }
}

fn matrix(aggregate: &Aggregate) -> Option<(Scalar, [SpecId; 4])> {
    let &Aggregate::CooperativeMatrix { component, scope, rows, columns, usage } = aggregate else {
        return None;
    };
    Some((component, [scope, rows, columns, usage]))
}

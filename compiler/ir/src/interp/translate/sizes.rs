//! How values lie in lanes: one lane per scalar or opaque handle, with no padding.

use rustc_hash::FxHashMap;

use super::Translated;
use crate::interp::code::LaneRange;
use crate::{Aggregate, Lane, Shader, SpecId, Type, Types};

/// The lanes of one aggregate. Counts saturate, far above the memory limit.
struct AggregateSize {
    lanes: u32,
    /// Empty for an array.
    member_offsets: Vec<u32>,
    holds_cooperative_matrix: bool,
}

/// The sizes of a shader's types.
pub(super) struct Sizes<'a> {
    types: &'a Types,
    aggregates: Vec<AggregateSize>,
    /// Whether [`Sizes::is_unknown`] holds for any type.
    pub(super) has_unknown: bool,
    /// The value of each specialisation constant; empty if all keep their defaults.
    pub(super) specs: FxHashMap<SpecId, Vec<Lane>>,
    /// The lanes of all those.
    pub(super) spec_lanes: usize,
    /// Those that are the lengths of arrays.
    pub(super) lengths: FxHashMap<SpecId, u32>,
}

impl<'a> Sizes<'a> {
    /// `given` has the values for specialisation constants.
    pub(super) fn new(shader: &'a Shader, given: &[(u32, u32)]) -> Translated<Self> {
        let types = &shader.types;
        let mut sizes = Self {
            types,
            aggregates: Vec::new(),
            has_unknown: false,
            specs: FxHashMap::default(),
            spec_lanes: 0,
            lengths: FxHashMap::default(),
        };
        for (_, aggregate) in types.aggregates().iter() {
            let mut member_offsets = Vec::new();
            let holds_cooperative_matrix = match aggregate {
                Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. } => {
                    sizes.is_unknown(*element)
                }
                Aggregate::Struct { members, .. } => {
                    members.iter().any(|it| sizes.is_unknown(it.ty))
                }
                Aggregate::Reference { .. } => false,
                Aggregate::CooperativeMatrix { .. } => true,
            };
            sizes.has_unknown |= holds_cooperative_matrix;
            let lanes = match aggregate {
                Aggregate::SpecializedArray { element, length } => {
                    if !given.is_empty() {
                        sizes.specialize(shader, *length, given)?;
                        sizes.lengths.insert(*length, sizes.spec_size(shader, *length)?);
                    }
                    sizes.lanes(*element).saturating_mul(sizes.length(*length))
                }
                Aggregate::Reference { .. } => 1,
                Aggregate::CooperativeMatrix { .. } => 0,
                Aggregate::Array { element, length } => {
                    sizes.lanes(*element).saturating_mul(length.unwrap_or(0))
                }
                Aggregate::Struct { members, .. } => members.iter().fold(0, |offset, member| {
                    member_offsets.push(offset);
                    sizes.lanes(member.ty).saturating_add(offset)
                }),
            };
            sizes.aggregates.push(AggregateSize {
                lanes,
                member_offsets,
                holds_cooperative_matrix,
            });
        }
        for id in types.specs().handles().filter(|_| !given.is_empty()) {
            sizes.specialize(shader, id, given)?;
        }
        Ok(sizes)
    }

    fn length(&self, id: SpecId) -> u32 {
        self.lengths.get(&id).copied().unwrap_or_else(|| self.types.default_length(id))
    }

    /// As [`Types::part_count`], with the lengths that arrays are specialised to.
    pub(super) fn part_count(&self, ty: Type) -> Option<u32> {
        match self.types.aggregate(ty) {
            Some(&Aggregate::SpecializedArray { length, .. }) => Some(self.length(length)),
            _ => self.types.part_count(ty),
        }
    }

    /// Whether only a device knows the size of `ty`.
    pub(super) fn is_unknown(&self, ty: Type) -> bool {
        matches!(ty, Type::Aggregate(id) if self.aggregates[id.index()].holds_cooperative_matrix)
    }

    pub(super) fn lanes(&self, ty: Type) -> u32 {
        match ty {
            Type::Void => 0,
            Type::Numeric(numeric) => numeric.components() as u32,
            Type::Opaque(_) => 1,
            Type::Aggregate(id) => self.aggregates[id.index()].lanes,
        }
    }

    /// The lanes before part `index` of a value of type `ty`.
    pub(super) fn offset(&self, ty: Type, index: u32) -> u32 {
        match (self.types.element(ty), ty) {
            (Some(element), _) => self.lanes(element).saturating_mul(index),
            (None, Type::Aggregate(id)) => {
                self.aggregates[id.index()].member_offsets[index as usize]
            }
            (None, _) => 0,
        }
    }

    /// Hands out `whole` from its start, one value at a time.
    pub(super) fn splitter(&self, whole: LaneRange) -> impl FnMut(Type) -> LaneRange {
        let mut taken = 0;
        move |ty| {
            let part = whole.part(taken, self.lanes(ty));
            taken += part.count;
            part
        }
    }
}

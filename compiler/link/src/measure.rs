//! How much of each resource a type takes.

use shakedown_ir::{Aggregate, Opaque, Scalar, Type, Types};

use crate::declaration::as_array;

/// The size of the components in which OpenGL states its limits.
pub(crate) const COMPONENT_BYTES: u32 = 4;

/// What a type holds. The counts saturate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// Its size with no padding but that which puts each scalar at a multiple of its size.
    pub(crate) bytes: u32,
    pub(crate) samplers: u32,
    pub(crate) images: u32,
    pub(crate) counters: u32,
    /// In bytes; 0 if it has no scalar.
    widest_scalar: u32,
    pub(crate) has_matrix: bool,
}

impl Measure {
    /// This, followed by `count` times `part`.
    pub(crate) fn append(self, part: Self, count: u32) -> Self {
        let add = |total: u32, each: u32| total.saturating_add(each.saturating_mul(count));
        Self {
            bytes: add(part.align(self.bytes), part.bytes),
            samplers: add(self.samplers, part.samplers),
            images: add(self.images, part.images),
            counters: add(self.counters, part.counters),
            widest_scalar: self.widest_scalar.max(part.widest_scalar),
            has_matrix: self.has_matrix || part.has_matrix,
        }
    }

    /// The size of its widest scalar.
    pub(crate) fn alignment(self) -> u32 {
        self.widest_scalar.max(1)
    }

    fn align(self, offset: u32) -> u32 {
        offset.checked_next_multiple_of(self.alignment()).unwrap_or(u32::MAX)
    }
}

/// The measures of the types of one shader, each computed once.
#[derive(Default)]
pub(crate) struct Measures {
    known: Vec<Option<Measure>>,
    /// The fewest bytes that a scalar takes.
    narrowest_scalar: u32,
}

impl Measures {
    /// For the default uniform block, where no two scalars share a component.
    pub(crate) fn in_whole_components() -> Self {
        Self { known: Vec::new(), narrowest_scalar: COMPONENT_BYTES }
    }

    pub(crate) fn of(&mut self, types: &Types, ty: Type) -> Measure {
        let none = Measure::default();
        let id = match ty {
            Type::Aggregate(id) => id,
            Type::Void
            | Type::Opaque(
                Opaque::SamplerState { .. }
                | Opaque::AccelerationStructure
                | Opaque::RayQuery
                | Opaque::String,
            ) => return none,
            Type::Opaque(Opaque::Sampler(_) | Opaque::Texture(_)) => {
                return Measure { samplers: 1, ..none };
            }
            Type::Opaque(Opaque::Image(_)) => return Measure { images: 1, ..none },
            Type::Opaque(Opaque::AtomicCounter) => return Measure { counters: 1, ..none },
            Type::Numeric(ty) => {
                let widest_scalar = ty.kind.bytes().max(self.narrowest_scalar);
                let bytes = widest_scalar * u32::from(ty.columns * ty.rows);
                return Measure { bytes, widest_scalar, has_matrix: ty.is_matrix(), ..none };
            }
        };
        self.known.resize(types.aggregates().slot_count(), None);
        if let Some(known) = self.known[id.index()] {
            return known;
        }
        let mut measure = match &types[id] {
            Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. } => {
                let length = as_array(types, ty).and_then(|(_, length)| length);
                none.append(self.of(types, *element), length.unwrap_or(1))
            }
            Aggregate::Reference { .. } => self.of(types, Type::scalar(Scalar::UINT64)),
            Aggregate::CooperativeMatrix { .. } => none,
            Aggregate::Struct { members, .. } => {
                members.iter().fold(none, |sum, member| sum.append(self.of(types, member.ty), 1))
            }
        };
        measure.bytes = measure.align(measure.bytes);
        self.known[id.index()] = Some(measure);
        measure
    }
}

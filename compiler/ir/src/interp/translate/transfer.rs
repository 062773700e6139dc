//! Lists where the scalars of a value lie in a buffer.

use smallvec::SmallVec;

use super::{Translated, Translator};
use crate::interp::Trap;
use crate::interp::code::{BufferKind, LaneRange, ScalarPlace, Slot, Transfer};
use crate::{Field, Layouts, Scalar, Type};

impl<'a> Translator<'a> {
    /// A block keeps the offsets that its default lengths give.
    pub(super) fn layouts(&self, kind: BufferKind) -> &Layouts<'a> {
        let (types, lengths) = (&self.shader.types, &self.sizes.lengths);
        if kind == BufferKind::Shared && !lengths.is_empty() {
            return self
                .shared_layouts
                .get_or_init(|| Layouts::with_lengths(types, lengths.clone()));
        }
        self.layouts.get_or_init(|| Layouts::new(types))
    }

    pub(super) fn counter(&mut self, address: Slot, value: LaneRange) -> Transfer {
        let first_place = self.code.scalar_places.len() as u32;
        self.code.scalar_places.push(ScalarPlace { offset: 0, kind: Scalar::UINT });
        Transfer { kind: BufferKind::Counter, address, value, first_place }
    }

    pub(super) fn transfer(
        &mut self,
        kind: BufferKind,
        address: Slot,
        field: Field,
        value: LaneRange,
    ) -> Translated<Transfer> {
        Ok(Transfer { kind, address, value, first_place: self.first_place(kind, field)? })
    }

    /// Where the places of the scalars of a field start in the code's list.
    pub(super) fn first_place(&mut self, kind: BufferKind, mut field: Field) -> Translated<u32> {
        field.offset = 0;
        let fresh = self.code.scalar_places.len() as u32;
        let first_place = *self.first_places.entry((kind, field)).or_insert(fresh);
        if first_place == fresh {
            self.reserve(self.sizes.lanes(field.ty))?;
            self.add_scalar_places(kind, field)?;
        }
        Ok(first_place)
    }

    fn add_scalar_places(&mut self, kind: BufferKind, field: Field) -> Translated {
        let mut pending = SmallVec::<[Field; 8]>::from_slice(&[field]);
        while let Some(field) = pending.pop() {
            if let Some(count) = self.sizes.part_count(field.ty) {
                pending.extend((0..count).rev().filter_map(|i| self.layouts(kind).part(field, i)));
            } else if let Some(scalar) = field.ty.numeric() {
                self.code
                    .scalar_places
                    .push(ScalarPlace { offset: field.offset, kind: scalar.kind });
            } else if self.shader.types.referenced_block(field.ty).is_some() {
                self.code
                    .scalar_places
                    .push(ScalarPlace { offset: field.offset, kind: Scalar::UINT64 });
            } else if let Type::Opaque(_) = field.ty {
                return Err(Trap::Unsupported("opaque types in buffers and shared variables"));
            }
        }
        Ok(())
    }
}

//! Where `std140`, `std430` and `scalar` put things. The compiler and the reference each have their
//! own layout, which this one is there to test.

use crate::scalar::Scalar;
use crate::type_table::TypeTable;
use crate::types::{Base, Basic, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Std140,
    Std430,
    Scalar,
}

impl Packing {
    pub(crate) fn qualifier(self) -> &'static str {
        match self {
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
        }
    }
}

/// The rules for one member of a block.
#[derive(Clone, Copy)]
pub(crate) struct BlockLayout<'a> {
    pub(crate) types: &'a TypeTable,
    pub(crate) packing: Packing,
    pub(crate) is_row_major: bool,
}

/// In bytes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) alignment: u32,
    pub(crate) size: u32,
}

impl BlockLayout<'_> {
    pub(crate) fn extent(self, ty: Type) -> Extent {
        let ty = self.stored(ty);
        if let Some(Basic { scalar, rows, .. }) = ty.basic() {
            let (bytes, rows) = (scalar.bytes(), u32::from(rows));
            let lanes = if self.packing == Packing::Scalar { 1 } else { rows.next_power_of_two() };
            return Extent { alignment: bytes * lanes, size: bytes * rows };
        }
        if let Some((element, length)) = ty.indexed() {
            let element = self.extent(element);
            let Extent { alignment, size: stride } = self.padded(element);
            return self
                .ended(Extent { alignment, size: stride * u32::from(length - 1) + element.size });
        }
        let mut whole = Extent { alignment: 1, size: 0 };
        for member in self.types.members(ty) {
            let Extent { alignment, size } = self.extent(member.ty);
            whole.size = whole.size.next_multiple_of(alignment) + size;
            whole.alignment = whole.alignment.max(alignment);
        }
        self.ended(whole)
    }

    /// Where a member starts that comes after `end`, given its `offset` and `align` qualifiers.
    pub(crate) fn start(self, ty: Type, end: u32, offset: Option<u32>, align: Option<u32>) -> u32 {
        offset.unwrap_or(end).next_multiple_of(self.extent(ty).alignment.max(align.unwrap_or(1)))
    }

    /// From one element of an array, or one stored vector of a matrix, to the next.
    pub(crate) fn stride(self, ty: Type) -> u32 {
        let (element, _) = self.stored(ty).indexed().expect("it is an array or a matrix");
        self.padded(self.extent(element)).size
    }

    /// The offset of each element of an array, or member of a struct, that is at `start`.
    pub(crate) fn part_offsets(self, ty: Type, start: u32) -> Vec<u32> {
        if let Some((_, length)) = ty.indexed() {
            let stride = self.stride(ty);
            return (0..u32::from(length)).map(|index| start + index * stride).collect();
        }
        let mut end = start;
        let offsets = self.types.members(ty).iter().map(|member| {
            let offset = self.start(member.ty, end, None, None);
            end = offset + self.extent(member.ty).size;
            offset
        });
        offsets.collect()
    }

    /// Appends the offset of each scalar of a value at `start`, a matrix column by column.
    pub(crate) fn scalar_offsets(self, ty: Type, start: u32, scalars: &mut Vec<(u32, Scalar)>) {
        let Some(basic @ Basic { scalar, columns, rows }) = ty.basic() else {
            for (part, offset) in self.types.parts(ty).into_iter().zip(self.part_offsets(ty, start))
            {
                self.scalar_offsets(part, offset, scalars);
            }
            return;
        };
        let (column_step, row_step) = match basic.is_matrix() {
            true if self.is_row_major => (scalar.bytes(), self.stride(ty)),
            true => (self.stride(ty), scalar.bytes()),
            false => (0, scalar.bytes()),
        };
        for column in 0..u32::from(columns) {
            let first = start + column * column_step;
            scalars.extend((0..u32::from(rows)).map(|row| (first + row * row_step, scalar)));
        }
    }

    /// A matrix as the array of vectors that it is stored as, and a reference as its address.
    fn stored(self, ty: Type) -> Type {
        if let Base::Reference(_) = ty.base {
            return ty.with_base(Base::Basic(Basic::vector(Scalar::UINT64, 1)));
        }
        match ty.basic() {
            Some(Basic { scalar, columns: columns @ 2.., rows }) if self.is_row_major => {
                Type::vector(scalar, columns).array(rows)
            }
            Some(Basic { scalar, columns: columns @ 2.., rows }) => {
                Type::vector(scalar, rows).array(columns)
            }
            _ => ty,
        }
    }

    /// As a whole array or struct. In `scalar`, what follows may start right after its last byte.
    fn ended(self, extent: Extent) -> Extent {
        if self.packing == Packing::Scalar { extent } else { self.padded(extent) }
    }

    /// As an element of an array.
    fn padded(self, extent: Extent) -> Extent {
        let alignment = extent.alignment.max(if self.packing == Packing::Std140 { 16 } else { 1 });
        Extent { alignment, size: extent.size.next_multiple_of(alignment) }
    }
}

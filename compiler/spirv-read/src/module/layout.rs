//! Checks that a block says where each of its scalars lies, and that no two lie in one place.

use smallvec::SmallVec;
use spirv::Decoration;

use super::Parsed;
use crate::error::{Read, ensure};
use crate::limits::MAX_BLOCK_BYTES;
use crate::{Decorations, Feature, Rule, Type, TypeId};

const ADDRESS_BYTES: u32 = 8;

/// What a member says of the matrices in it, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct MatrixLayout {
    pub(crate) stride: u32,
    pub(crate) is_row_major: bool,
}

impl MatrixLayout {
    pub(crate) fn of(member: &Decorations) -> Self {
        let stride = member.get(Decoration::MatrixStride).unwrap_or(0);
        Self { stride, is_row_major: member.has(Decoration::RowMajor) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Up to the end of the last scalar, with one element for a run-time sized array.
    bytes: u32,
    /// The size of the largest scalar.
    pub(super) alignment: u32,
}

fn literal(decorations: &Decorations, decoration: Decoration) -> Read<u32> {
    Ok(decorations.get(decoration).ok_or(Rule::MissingDecoration(decoration))?)
}

impl Extent {
    fn repeated(self, count: u32, stride: u32) -> Read<Self> {
        ensure(stride >= self.bytes, Rule::Overlap)?;
        ensure(stride <= MAX_BLOCK_BYTES, Feature::BlockSize)?;
        ensure(stride.is_multiple_of(self.alignment), Rule::Misaligned)?;
        self.placed_at((count - 1).checked_mul(stride).ok_or(Feature::BlockSize)?)
    }

    fn placed_at(self, offset: u32) -> Read<Self> {
        ensure(offset.is_multiple_of(self.alignment), Rule::Misaligned)?;
        let bytes = offset.checked_add(self.bytes).filter(|&end| end <= MAX_BLOCK_BYTES);
        Ok(Self { bytes: bytes.ok_or(Feature::BlockSize)?, ..self })
    }
}

impl Parsed<'_> {
    /// `member` has the decorations of the innermost member that holds this `ty`.
    pub(super) fn check_layout(&mut self, ty: TypeId, member: &Decorations) -> Read<Extent> {
        match self.declarations[ty] {
            Type::Numeric(numeric) if numeric.kind.is_integer() || numeric.kind.is_floating() => {
                let size = numeric.kind.bytes();
                let vector = |count| Extent { bytes: size * u32::from(count), alignment: size };
                if !numeric.is_matrix() {
                    return Ok(vector(numeric.rows));
                }
                let stride = literal(member, Decoration::MatrixStride)?;
                if member.has(Decoration::RowMajor) {
                    return vector(numeric.columns).repeated(numeric.rows.into(), stride);
                }
                let order = Decoration::ColMajor;
                ensure(member.has(order), Rule::MissingDecoration(order))?;
                vector(numeric.rows).repeated(numeric.columns.into(), stride)
            }
            Type::Array { element, length, stride } => {
                let stride = stride.ok_or(Rule::MissingDecoration(Decoration::ArrayStride))?;
                self.check_layout(element, member)?.repeated(length.unwrap_or(1), stride)
            }
            Type::Struct { .. } => self.check_members(ty),
            Type::Pointer { .. } => Ok(Extent { bytes: ADDRESS_BYTES, alignment: ADDRESS_BYTES }),
            _ => Err(Rule::StorageClass.into()),
        }
    }

    fn check_members(&mut self, ty: TypeId) -> Read<Extent> {
        if let Some(&known) = self.struct_extents.get(&ty) {
            return Ok(known);
        }
        let mut whole = Extent { bytes: 0, alignment: 1 };
        let mut spans = SmallVec::<[(u32, u32); 8]>::new();
        for index in 0..self.declarations.members(ty).len() {
            let member = &self.declarations.members(ty)[index];
            let (ty, decorations) = (member.ty, member.decorations.clone());
            let offset = literal(&decorations, Decoration::Offset)?;
            let extent = self.check_layout(ty, &decorations)?.placed_at(offset)?;
            let is_endless = matches!(self.declarations[ty], Type::Array { length: None, .. });
            spans.push((offset, if is_endless { u32::MAX } else { extent.bytes }));
            whole.bytes = whole.bytes.max(extent.bytes);
            whole.alignment = whole.alignment.max(extent.alignment);
        }
        spans.sort_unstable();
        ensure(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), Rule::Overlap)?;
        self.struct_extents.insert(ty, whole);
        Ok(whole)
    }
}

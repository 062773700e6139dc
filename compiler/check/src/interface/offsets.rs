//! The rules for explicit `offset` and `align`, which need the standard sizes of types.
//!
//! The result is only a verdict, or a constant address. The
//! linker and the reference each lay blocks out themselves.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Diagnostic, Environment};
use shakedown_typed_tree::{
    Basic, MatrixOrder, Packing, Scalar, Struct, StructId, Type, TypeId, Unit,
};

use crate::checker::Checker;
use crate::limits::MAX_BLOCK_BYTES;

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

struct Measurer<'a> {
    unit: &'a Unit,
    /// That of the block being checked.
    packing: Packing,
    known: FxHashMap<(TypeId, bool, Packing), Extent>,
}

impl Measurer<'_> {
    fn vector(&self, scalar: Scalar, size: u8) -> Extent {
        let (component, size) = (u64::from(scalar.bytes()), u64::from(size));
        let aligned = if self.packing == Packing::Scalar { 1 } else { size.next_power_of_two() };
        Extent { size: component * size, alignment: component * aligned }
    }

    fn array(&self, element: Extent, length: u64) -> Extent {
        let least = if self.packing == Packing::Std140 { 16 } else { 1 };
        let alignment = element.alignment.max(least);
        let stride = element.size.next_multiple_of(alignment);
        let last = if self.packing == Packing::Scalar { element.size } else { stride };
        Extent { size: stride * (length - 1) + last, alignment }
    }

    fn extent(&mut self, ty: TypeId, row_major: bool) -> Extent {
        if let Some(&extent) = self.known.get(&(ty, row_major, self.packing)) {
            return extent;
        }
        let extent = match self.unit[ty] {
            Type::Basic(Basic { scalar, columns: 1, rows }) => self.vector(scalar, rows),
            Type::Reference(_) => self.vector(Scalar::UINT64, 1),
            Type::Basic(Basic { scalar, columns, rows }) => {
                let (count, size) = if row_major { (rows, columns) } else { (columns, rows) };
                self.array(self.vector(scalar, size), count.into())
            }
            Type::Array { element, length } => {
                let element = self.extent(element, row_major);
                self.array(element, length.unwrap_or(1).into())
            }
            Type::Struct(id) => {
                let mut whole = Extent { size: 0, alignment: 1 };
                for field in &self.unit[id].fields {
                    let member = self.extent(field.ty, row_major);
                    whole.size = whole.size.next_multiple_of(member.alignment) + member.size;
                    whole.alignment = whole.alignment.max(member.alignment);
                }
                self.array(whole, 1)
            }
            Type::Void
            | Type::Sampler(_)
            | Type::Image(_)
            | Type::Texture(_)
            | Type::SamplerState { .. }
            | Type::AtomicCounter
            | Type::CooperativeMatrix(_)
            | Type::AccelerationStructure
            | Type::RayQuery
            | Type::Subroutine(_) => {
                unreachable!("a block holds no such type")
            }
        };
        self.known.insert((ty, row_major, self.packing), extent);
        extent
    }

    /// Where the block ends, or the first member that is misplaced.
    fn check(&mut self, block: &Struct) -> Result<u64, Diagnostic> {
        let is_ordered = self.unit.environment == Environment::OpenGl;
        let (mut end, mut placed) = (0, Vec::new());
        for field in &block.fields {
            let layout = field.qualifiers.layout;
            let fail = |message: String| Err(Diagnostic::error(field.span, message));
            let Extent { size, alignment } =
                self.extent(field.ty, layout.matrix_order == Some(MatrixOrder::RowMajor));
            let start = match layout.offset.map(u64::from) {
                Some(offset) if offset % alignment != 0 => {
                    return fail(format!(
                        "offset {offset} is not a multiple of this member's alignment, {alignment}"
                    ));
                }
                Some(offset) if is_ordered && offset < end => {
                    return fail(format!(
                        "offset {offset} is before the end of the previous member, {end}"
                    ));
                }
                offset => offset.unwrap_or(end),
            };
            end = start.next_multiple_of(alignment.max(layout.align.unwrap_or(1).into())) + size;
            if end > MAX_BLOCK_BYTES {
                return fail(format!("a block may have at most {MAX_BLOCK_BYTES} bytes"));
            }
            let is_endless = matches!(self.unit[field.ty], Type::Array { length: None, .. });
            placed.push((end - size, if is_endless { u64::MAX } else { end }, field));
        }
        placed.sort_by_key(|&(start, ..)| start);
        let overlap = placed.array_windows().find(|[first, second]| second.0 < first.1);
        overlap.map_or(Ok(placed.last().map_or(0, |last| last.1)), |[(.., first), (.., second)]| {
            let message = format!("this member lies within `{}`", self.unit.name(first.name));
            Err(Diagnostic::error(second.span, message))
        })
    }
}

impl Checker<'_> {
    /// The bytes from one block behind a reference to the next, if the block is defined and right.
    pub(crate) fn reference_stride(&self, block: StructId) -> Option<u64> {
        let (unit, referent) = (&self.unit, self.unit[block].referent?);
        let packing = referent.qualifiers.layout.packing?;
        let end = Measurer { unit, packing, known: FxHashMap::default() }.check(&unit[block]);
        end.ok()?.checked_next_multiple_of(referent.alignment.into())
    }

    pub(crate) fn check_offsets(&mut self) {
        let unit = &self.unit;
        let mut measurer = Measurer { unit, packing: Packing::Std140, known: FxHashMap::default() };
        let variables = unit.globals.iter().map(|&id| &unit[id]);
        let declared = variables
            .filter_map(|it| Some((unit.types.block(it.ty)?, it.qualifiers.layout.packing?)));
        let structs = unit.types.structs.iter();
        let referred =
            structs.filter_map(|(_, it)| Some((it, it.referent?.qualifiers.layout.packing?)));
        for (block, packing) in declared.chain(referred) {
            let mut layouts = block.fields.iter().map(|field| field.qualifiers.layout);
            if layouts.any(|layout| layout.offset.is_some() || layout.align.is_some()) {
                measurer.packing = packing;
                self.diagnostics.extend(measurer.check(block).err());
            }
        }
    }
}

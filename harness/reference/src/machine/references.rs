//! Follows buffer references.

use rustc_hash::FxHashMap;
use shakedown_syntax::Span;

use super::{Flow, Machine};
use crate::code::{MAX_BLOCK_SIZE, MAX_CELLS, SHARED_SLOT};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::layout::{OFFSET_BITS, OFFSET_MASK, ShapeId};
use crate::pointer::{BUFFER_ALIGNMENT, Pointer};
use crate::resources::Binding;
use crate::value::Value;

/// The slot with which a survey goes on after a bad reference.
const NOWHERE: usize = SHARED_SLOT + 1;
const FIRST_SLOT: usize = NOWHERE + 1;

/// The blocks that references have reached. Each has a slot, as a declared block does, so that the
/// check of `restrict` can tell them apart.
#[derive(Debug, Default)]
pub(super) struct References {
    /// By the origin and the offset of the address, and the shape of the block.
    slots: FxHashMap<(u32, i64, ShapeId), usize>,
    /// From [`FIRST_SLOT`] on: the position of the buffer.
    buffers: Vec<u16>,
}

impl References {
    pub(super) fn buffer(&self, slot: usize) -> Option<u16> {
        self.buffers.get(slot.checked_sub(FIRST_SLOT)?).copied()
    }
}

impl Machine<'_> {
    pub(super) fn dereference(
        &mut self,
        shape: ShapeId,
        alignment: u32,
        temporary: u32,
        span: Span,
    ) -> Flow {
        let target = match self.pop() {
            Value::Pointer(pointer) => self.target(pointer, shape, alignment),
            Value::Bits(0) => Err(Fault::Undefined(HazardCause::NullReference)),
            Value::Bits(_) | Value::Float(_) => {
                Err(Fault::Undefined(HazardCause::InvalidReference))
            }
            open => self.journal.decide(open).map(|_| Ok((NOWHERE, 0)))?,
        };
        let (slot, offset) = match target {
            Ok(target) => target,
            Err(fault) => {
                self.journal.decide(Value::from_fault(fault, span)).map(|_| (NOWHERE, 0))?
            }
        };
        self.current.memory[temporary as usize] =
            Value::Bits(((slot as u64) << OFFSET_BITS) + offset);
        Ok(())
    }

    /// The slot of the block at an address, and its offset in its buffer.
    fn target(
        &mut self,
        pointer: Pointer,
        shape: ShapeId,
        alignment: u32,
    ) -> Result<(usize, u64), Fault> {
        let position = self.bindings.iter().position(|&it| it == Binding::Storage(pointer.buffer));
        let position = position.filter(|_| pointer.is_inside());
        let position = position.ok_or(Fault::Undefined(HazardCause::InvalidReference))?;
        let offset = pointer.offset.cast_unsigned();
        let is_off = !offset.is_multiple_of(alignment.min(BUFFER_ALIGNMENT).into());
        Fault::check(HazardCause::MisalignedReference, is_off, alignment > BUFFER_ALIGNMENT)?;
        let References { slots, buffers } = &mut self.references;
        if offset + u64::from(MAX_BLOCK_SIZE) > OFFSET_MASK || buffers.len() > MAX_CELLS as usize {
            return Err(Fault::Open(Reason::Memory));
        }
        let slot = *slots.entry((pointer.origin, pointer.offset, shape)).or_insert_with(|| {
            buffers.push(position as u16);
            FIRST_SLOT + buffers.len() - 1
        });
        Ok((slot, offset))
    }
}

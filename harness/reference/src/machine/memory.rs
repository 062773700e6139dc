//! Loads and stores.

use shakedown_syntax::Span;
use shakedown_typed_tree::Precision;

use super::cell::{Cell, SHARED_BUFFER};
use super::journal::GUESS;
use super::races::Touch;
use super::{Flow, Machine};
use crate::arithmetic::narrow;
use crate::buffer::Buffer;
use crate::code::{Access, Address, MAX_CELLS, SHARED_SLOT, Space};
use crate::hazard::{Fault, Hazard, HazardCause, Reason};
use crate::layout::{OFFSET_BITS, OFFSET_MASK, Part};
use crate::run::Ending;
use crate::scalar::{ScalarType, size_of_scalar};
use crate::shader::Shader;
use crate::value::Value;

/// Whether a variable holds this in place of a value, before any read has been blamed for it.
fn is_unset(hazard: &Hazard) -> bool {
    hazard.declaration.is_none()
        && matches!(
            hazard.cause,
            HazardCause::UninitializedVariable
                | HazardCause::UninitializedShared
                | HazardCause::UnwrittenOutParameter
                | HazardCause::SkippedInitializer
                | HazardCause::UnwrittenOutput
                | HazardCause::OutputAfterEmit
                | HazardCause::UnmatchedInput
                | HazardCause::UnboundDescriptor
                | HazardCause::HelperAfterDemote
        )
}

impl Machine<'_> {
    /// The offset of an address.
    pub(super) fn resolve(&self, address: &Address) -> u64 {
        match address.indexed_by.map(|temporary| &self.current.memory[temporary as usize]) {
            Some(Value::Bits(offset)) => address.offset + offset,
            _ => address.offset,
        }
    }

    /// The position of the buffer that an address is in.
    pub(super) fn buffer_at(&self, offset: u64) -> Option<u16> {
        match (offset >> OFFSET_BITS) as usize {
            SHARED_SLOT => Some(SHARED_BUFFER),
            slot => self.slots.get(slot).copied().unwrap_or_else(|| self.references.buffer(slot)),
        }
    }

    pub(super) fn buffer(&mut self, position: u16) -> &mut Buffer {
        match position {
            SHARED_BUFFER => &mut self.shared_block,
            _ => self.buffers[usize::from(position)],
        }
    }

    /// Notes an access to a block that has no buffer.
    pub(super) fn lack_buffer(&mut self, span: Span) -> Flow {
        let is_vulkan = self.program.is_vulkan();
        let cause =
            if is_vulkan { HazardCause::UnboundDescriptor } else { HazardCause::OutsideBuffer };
        self.journal.damage(cause, span)
    }

    /// The first cell of the scalar at an offset, unless that is in a block without a buffer.
    pub(super) fn cell(&self, space: Space, offset: u64) -> Option<Cell> {
        if space != Space::Buffer {
            return Some(Cell::Variable(space, offset as u32));
        }
        let buffer = self.buffer_at(offset)?;
        Some(Cell::Bytes { buffer, offset: (offset & OFFSET_MASK) as u32 })
    }

    /// All cells of a scalar that starts with `first`.
    #[inline]
    pub(super) fn cells(
        &self,
        first: Cell,
        kind: ScalarType,
    ) -> impl Iterator<Item = Cell> + use<> {
        first.spanning(size_of_scalar(kind), self.program.code.cell_size)
    }

    fn variables(&mut self, space: Space) -> &mut [Value] {
        match space {
            Space::Constant => &mut self.constants,
            Space::Shared => &mut self.shared,
            _ => &mut self.current.memory,
        }
    }

    /// The scalar that starts with a cell. A texel stands for its first channel.
    pub(super) fn peek(&mut self, cell: Cell, kind: ScalarType) -> Result<Value, Fault> {
        match cell {
            Cell::Variable(space, offset) => Ok(self.variables(space)[offset as usize]),
            Cell::Bytes { buffer, offset } => self.buffer(buffer).load(offset, kind),
            Cell::Texel { image, index } => {
                Ok(self.images[usize::from(image)].1.texels[index as usize][0])
            }
        }
    }

    /// Like [`Self::peek`], but `span` takes the blame if the cell has no value.
    pub(super) fn read(&mut self, cell: Cell, kind: ScalarType, span: Span) -> Value {
        match self.peek(cell, kind) {
            Ok(Value::Undefined(unset)) if is_unset(&unset) => {
                let hazard = Hazard { span, declaration: Some(unset.span), ..unset };
                self.journal.record(Value::Undefined(hazard))
            }
            result => self.journal.settle(result, span),
        }
    }

    pub(super) fn write(&mut self, cell: Cell, kind: ScalarType, value: Value, span: Span) -> Flow {
        match cell {
            Cell::Variable(space, offset) => self.variables(space)[offset as usize] = value,
            _ if self.current.is_helper => {}
            Cell::Bytes { buffer, offset } => {
                let value =
                    if buffer == SHARED_BUFFER { value } else { self.journal.expose(value) };
                if let Err(cause) = self.buffer(buffer).store(offset, size_of_scalar(kind), value) {
                    self.journal.damage(cause, span)?;
                }
            }
            Cell::Texel { image, index } => {
                self.images[usize::from(image)].1.texels[index as usize][0] = value;
            }
        }
        Ok(())
    }

    /// Tells the checks for operand order and data races of an access.
    pub(super) fn touch(&mut self, cell: Cell, touch: Touch, coherent: bool, span: Span) -> Flow {
        let current = &mut self.current;
        let writes = touch.writes();
        current.operands.log(cell, writes, current.frames.len());
        match cell {
            Cell::Variable(Space::Shared, _) => {}
            Cell::Variable(..) => return Ok(()),
            _ if current.is_helper => return Ok(()),
            Cell::Bytes { .. } | Cell::Texel { .. } => {}
        }
        if writes {
            current.pending.add(cell.kind());
        }
        if self.races.is_race(cell, touch, current.index, coherent) {
            let fault = match self.races.may_miss_order {
                true => Fault::Open(Reason::Possibly(HazardCause::DataRace)),
                false => Fault::Undefined(HazardCause::DataRace),
            };
            self.journal.decide(Value::from_fault(fault, span))?;
        }
        if self.races.len() > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, span));
        }
        Ok(())
    }

    /// Tells all checks of an access to the scalar that starts with `first`.
    #[inline]
    pub(super) fn touch_scalar(
        &mut self,
        first: Cell,
        kind: ScalarType,
        touch: Touch,
        address: &Address,
        span: Span,
    ) -> Flow {
        let may_alias = address.space == Space::Buffer
            && (self.program.code.blocks_share_a_buffer || self.program.code.follows_references);
        if !may_alias && !self.races.is_parallel && !self.current.operands.is_open() {
            return Ok(());
        }
        for cell in self.cells(first, kind) {
            if may_alias {
                self.reach_bytes(cell, address, touch, span)?;
            }
            self.touch(cell, touch, address.coherent, span)?;
        }
        Ok(())
    }

    fn part(&self, access: &Access, index: u32) -> Part {
        match access.parts {
            Some(first) => self.program.code.parts[(first + index) as usize],
            // Only buffers care for the type.
            None => Part { offset: index, kind: ScalarType::UINT, precision: None },
        }
    }

    /// Whether an access is a plain copy that no check has to see.
    fn is_plain(&self, access: &Access) -> bool {
        access.parts.is_none()
            && access.address.space != Space::Shared
            && !self.current.operands.is_open()
    }

    #[inline]
    pub(super) fn load(&mut self, access: &Access, span: Span) -> Flow {
        let Access { address, count, .. } = *access;
        if self.current.stack.len() > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, span));
        }
        let start = self.resolve(&address);
        self.journal.charge(count - 1);
        if self.is_plain(access) {
            let constant = address.space == Space::Constant;
            let memory = if constant { &self.constants } else { &self.current.memory };
            let values = &memory[start as usize..][..count as usize];
            match values {
                [value] if value.is_known() => self.current.stack.push(*value),
                _ if values.iter().all(Value::is_known) => {
                    self.current.stack.extend_from_slice(values)
                }
                _ => return self.load_scalars(access, start, span),
            }
            return Ok(());
        }
        self.load_scalars(access, start, span)
    }

    #[inline(never)]
    fn load_scalars(&mut self, access: &Access, start: u64, span: Span) -> Flow {
        let Access { address, count, .. } = *access;
        for index in 0..count {
            let Part { offset, kind, .. } = self.part(access, index);
            let value = match self.cell(address.space, start + u64::from(offset)) {
                Some(cell) => {
                    self.touch_scalar(cell, kind, Touch::Read, &address, span)?;
                    self.read(cell, kind, span)
                }
                None => self.lack_buffer(span).map(|()| GUESS)?,
            };
            // Such a read may end the program, even if nothing uses its value.
            if let Value::Undefined(hazard @ Hazard { cause: HazardCause::OutsideBuffer, .. }) =
                value
            {
                return Err(Ending::Undefined(hazard));
            }
            self.current.stack.push(value);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(&mut self, access: &Access, keep: bool, span: Span) -> Flow {
        let first = self.below(access.count);
        self.journal.charge(access.count - 1);
        let start = self.resolve(&access.address);
        if self.is_plain(access) && access.address.space != Space::Constant {
            let cells = &mut self.current.memory[start as usize..];
            match &self.current.stack[first..] {
                [value] => cells[0] = *value,
                values => cells[..values.len()].copy_from_slice(values),
            }
        } else {
            self.store_scalars(access, start, span)?;
        }
        if !keep {
            self.current.stack.truncate(first);
        }
        Ok(())
    }

    #[inline(never)]
    fn store_scalars(&mut self, access: &Access, start: u64, span: Span) -> Flow {
        let first = self.below(access.count);
        for index in 0..access.count {
            let value = self.current.stack[first + index as usize];
            self.store_scalar(access, start, self.part(access, index), value, span)?;
        }
        Ok(())
    }

    fn store_scalar(
        &mut self,
        access: &Access,
        start: u64,
        part: Part,
        value: Value,
        span: Span,
    ) -> Flow {
        let Some(cell) = self.cell(access.address.space, start + u64::from(part.offset)) else {
            return self.lack_buffer(span);
        };
        let precision = part.precision.unwrap_or(Precision::High);
        let value = self.journal.settle(narrow(value, part.kind, precision), span);
        self.touch_scalar(cell, part.kind, Touch::Write, &access.address, span)?;
        self.write(cell, part.kind, value, span)
    }

    /// Stores an output argument. Where another one went with another value, the result is undefined.
    pub(super) fn copy_out(&mut self, access: &Access, is_first: bool, span: Span) -> Flow {
        if is_first {
            self.copied_out.clear();
        }
        let first = self.below(access.count);
        let start = self.resolve(&access.address);
        for index in 0..access.count {
            let part = self.part(access, index);
            let Some(cell) = self.cell(access.address.space, start + u64::from(part.offset)) else {
                break;
            };
            let position = first + index as usize;
            let value = self.current.stack[position];
            let taken = self.cells(cell, part.kind).filter(|&it| !self.copied_out.insert(it));
            if taken.count() > 0 && self.peek(cell, part.kind) != Ok(value) {
                let clash = Err(Fault::Undefined(HazardCause::CopyOutOrder));
                self.current.stack[position] = self.journal.settle(clash, span);
            }
        }
        self.store(access, false, span)
    }

    pub(super) fn unset(&mut self, offset: u32, count: u32, cause: HazardCause, span: Span) {
        self.journal.charge(count);
        self.current.memory[offset as usize..][..count as usize].fill(Value::unset(cause, span));
    }

    /// Takes away the values of all outputs, as emitting a vertex does.
    pub(super) fn unset_outputs(&mut self, shader: &Shader) {
        let unset = Value::unset(HazardCause::OutputAfterEmit, self.span());
        let current = &mut self.current;
        for offset in shader.outputs.cells() {
            current.memory[offset] = unset;
            let cell = Cell::Variable(Space::Global, offset as u32);
            current.operands.log(cell, true, current.frames.len());
        }
    }
}

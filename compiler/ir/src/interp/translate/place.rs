//! Translates places to addresses, and reads and writes of them to actions.

use smallvec::SmallVec;

use super::variable::{Start, Variable};
use super::{Body, Translated, copy};
use crate::interp::Trap;
use crate::interp::code::{
    Action, BINDING_STRIDE, BufferKind, LaneRange, NOWHERE, Slot, Space, buffer_address,
};
use crate::{Field, Lane, Opcode, Operand, Root, Storage, Type};

/// A place whose address is known, or has been computed.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// In the frame, at a slot known now.
    Direct(Slot),
    Indirect {
        space: Space,
        address: Slot,
    },
    Buffer {
        kind: BufferKind,
        address: Slot,
        field: Field,
    },
    Counter {
        address: Slot,
    },
}

/// An address as a constant plus the indices that are not known yet.
struct Address {
    /// An address that is found at run time, and that the rest is added to.
    base: Option<Slot>,
    fixed: u64,
    /// An index, the length that it must stay below, and its stride.
    terms: SmallVec<[(Operand, u32, u64); 2]>,
}

impl Address {
    fn at(fixed: u64) -> Self {
        Self { base: None, fixed, terms: SmallVec::new() }
    }

    fn from(base: Slot) -> Self {
        Self { base: Some(base), ..Self::at(0) }
    }
}

/// Indices into arrays of blocks, each with the length if there is one.
type Picks = SmallVec<[(Operand, Option<u32>); 2]>;

const NO_SUCH_PART: Trap = Trap::Malformed("a path names no part");
/// A run-time sized array stops short of the addresses of the next binding.
const MAX_ARRAY_BYTES: u64 = 1 << 32;

impl Body<'_, '_> {
    /// The value of an index that is a constant below `length`.
    pub(super) fn known_index(&self, index: Operand, length: u32) -> Option<u32> {
        let shader = self.outer.shader;
        let index = match index {
            Operand::Constant(constant) => shader.constants[constant].integer()?.try_into().ok(),
            Operand::Value(value) => match *self.function[value].opcode() {
                Opcode::Specialized(spec) => self.outer.sizes.spec_number(shader, spec),
                _ => None,
            },
        };
        index.filter(|&index| index < length)
    }

    fn add_index(&self, address: &mut Address, index: Operand, length: u32, stride: u64) {
        match self.known_index(index, length) {
            Some(index) => {
                address.fixed = address.fixed.saturating_add(stride.saturating_mul(index.into()));
            }
            None => address.terms.push((index, length, stride)),
        }
    }

    fn compute(&mut self, address: Address) -> Translated<Slot> {
        let mut base = match address.base {
            None => self.outer.literal(Lane::from_bits(address.fixed))?,
            Some(base) if address.fixed == 0 => base,
            // One step of the whole distance.
            Some(base) => {
                let (to, index) = (self.outer.allocate(1)?.start, self.outer.literal(1.into())?);
                self.emit(Action::Index { to, base, index, length: 2, stride: address.fixed });
                to
            }
        };
        for (index, length, stride) in address.terms {
            let (to, index) = (self.outer.allocate(1)?.start, self.slot(index)?);
            self.emit(Action::Index { to, base, index, length, stride });
            base = to;
        }
        Ok(base)
    }

    /// A place that is about to be read or written.
    pub(super) fn place(&mut self, root: Root, path: &[Operand]) -> Translated<Place> {
        if let (Some(_), Root::Global(id)) = (self.outer.setup, root)
            && let global = &self.outer.shader.globals[id]
            && matches!(global.storage, Storage::UniformBlock | Storage::BufferBlock)
        {
            for (index, _) in self.block_indices(global.ty, path).0 {
                self.require_uniform_index(index)?;
            }
        }
        self.locate(root, path)
    }

    fn locate(&mut self, root: Root, path: &[Operand]) -> Translated<Place> {
        let (variable, ty) = match root {
            Root::Local(id) => {
                (Variable::Lanes(Space::Frame, self.locals[id.index()]), self.function[id].ty)
            }
            Root::Global(id) => (self.outer.variable(id)?, self.outer.shader.globals[id].ty),
        };
        match variable {
            Variable::Lanes(space, span) => self.place_in_lanes(space, span, ty, path),
            Variable::Shared(field) => {
                self.place_in_bytes(BufferKind::Shared, Address::at(0), field, path)
            }
            Variable::Block { kind, start, members } => {
                let (address, path) = self.block_address(start, ty, path)?;
                let (&member, path) =
                    path.split_first().ok_or(Trap::Unsupported("a whole block as a value"))?;
                let member = self.known_index(member, members.len() as u32).ok_or(NO_SUCH_PART)?;
                self.place_in_bytes(kind, address, members[member as usize], path)
            }
        }
    }

    pub(super) fn place_in_lanes(
        &mut self,
        space: Space,
        whole: LaneRange,
        mut ty: Type,
        path: &[Operand],
    ) -> Translated<Place> {
        let (types, sizes) = (&self.outer.shader.types, &self.outer.sizes);
        let mut address = Address::at(whole.start.into());
        for &index in path {
            let length = sizes.part_count(ty);
            if let Some(element) = types.element(ty) {
                let length = length.unwrap_or_else(|| whole.count / sizes.lanes(element).max(1));
                self.add_index(&mut address, index, length, sizes.lanes(element).into());
                ty = element;
            } else {
                let member = self.known_index(index, length.unwrap_or(0)).ok_or(NO_SUCH_PART)?;
                address.fixed += u64::from(sizes.offset(ty, member));
                ty = types.part(ty, member).ok_or(NO_SUCH_PART)?;
            }
        }
        Ok(if space == Space::Frame && address.terms.is_empty() {
            Place::Direct(address.fixed as Slot)
        } else {
            Place::Indirect { space, address: self.compute(address)? }
        })
    }

    /// The indices that pick a block from an array of them, and the rest of the path.
    fn block_indices<'p>(&self, mut ty: Type, mut path: &'p [Operand]) -> (Picks, &'p [Operand]) {
        let (types, mut picks) = (&self.outer.shader.types, Picks::new());
        while let (Some(element), [index, rest @ ..]) = (types.element(ty), path) {
            picks.push((*index, self.outer.sizes.part_count(ty)));
            (ty, path) = (element, rest);
        }
        (picks, path)
    }

    /// The address of the block that a path leads into, and the rest of the path.
    fn block_address<'p>(
        &mut self,
        start: Start,
        ty: Type,
        path: &'p [Operand],
    ) -> Translated<(Address, &'p [Operand])> {
        let (first, mut stride, count) = match start {
            Start::Offset(offset) => return Ok((Address::at(offset.into()), path)),
            Start::Reference => {
                let (&reference, path) = path.split_first().ok_or(NO_SUCH_PART)?;
                let (to, reference) = (self.outer.allocate(1)?.start, self.slot(reference)?);
                self.emit(Action::Dereference { to, reference });
                return Ok((Address::from(to), path));
            }
            Start::Binding(None) => (0, 0, 0),
            Start::Binding(Some(binding)) => (buffer_address(binding, 0), BINDING_STRIDE, 0),
            Start::Listed(table) => (table.start.into(), 1, table.count),
        };
        let (mut address, (picks, path)) = (Address::at(first), self.block_indices(ty, path));
        for (index, length) in picks.into_iter().rev() {
            let length = length.unwrap_or_else(|| (u64::from(count) / stride.max(1)) as u32);
            self.add_index(&mut address, index, length, stride);
            stride = stride.saturating_mul(length.into());
        }
        if !matches!(start, Start::Listed(_)) {
            return Ok((address, path));
        }
        if address.terms.is_empty() {
            let listed = self.outer.code.frame[address.fixed as usize];
            return Ok((Address::at(listed.bits().unwrap_or(NOWHERE)), path));
        }
        let (to, address) = (self.outer.allocate(1)?, self.compute(address)?);
        self.emit(Action::Load { to, space: Space::Frame, address });
        Ok((Address::from(to.start), path))
    }

    fn place_in_bytes(
        &mut self,
        kind: BufferKind,
        mut address: Address,
        mut field: Field,
        path: &[Operand],
    ) -> Translated<Place> {
        let layouts = self.outer.layouts(kind);
        for &index in path {
            let length = self.outer.sizes.part_count(field.ty);
            let part = if let Some(stride) = layouts.stride(field) {
                let most =
                    || (MAX_ARRAY_BYTES / u64::from(stride.max(1))).try_into().unwrap_or(u32::MAX);
                self.add_index(&mut address, index, length.unwrap_or_else(most), stride.into());
                Some(0)
            } else {
                length.and_then(|length| self.known_index(index, length))
            };
            field = part.and_then(|part| layouts.part(field, part)).ok_or(NO_SUCH_PART)?;
        }
        address.fixed = address.fixed.saturating_add(field.offset.into());
        Ok(Place::Buffer { kind, address: self.compute(address)?, field })
    }

    pub(super) fn read(&mut self, place: Place, to: LaneRange) -> Translated {
        let action = match place {
            Place::Direct(start) => copy(to.start, LaneRange { start, ..to }),
            Place::Indirect { space, address } => Action::Load { to, space, address },
            Place::Buffer { kind, address, field } => {
                Action::BufferLoad(self.outer.transfer(kind, address, field, to)?)
            }
            Place::Counter { address } => Action::BufferLoad(self.outer.counter(address, to)),
        };
        self.emit(action);
        Ok(())
    }

    pub(super) fn write(&mut self, place: Place, from: LaneRange) -> Translated {
        let action = match place {
            Place::Direct(to) => copy(to, from),
            Place::Indirect { space: Space::Frame, address } => Action::Store { from, address },
            Place::Indirect { space: Space::Uniforms, .. } => {
                return Err(Trap::Malformed("it writes to a uniform"));
            }
            Place::Buffer { kind, address, field } => {
                Action::BufferStore(self.outer.transfer(kind, address, field, from)?)
            }
            Place::Counter { address } => Action::BufferStore(self.outer.counter(address, from)),
        };
        self.emit(action);
        Ok(())
    }

    pub(super) fn array_length(&mut self, root: Root, path: &[Operand], to: Slot) -> Translated {
        let shader = self.outer.shader;
        let is_referenced =
            matches!(root, Root::Global(id) if shader.globals[id].storage == Storage::Referenced);
        let mut indices = path.iter().skip(is_referenced.into());
        let array = indices.try_fold(self.type_of_root(root), |ty, &index| {
            let member = || shader.types.part(ty, self.known_index(index, u32::MAX)?);
            shader.types.element(ty).or_else(member)
        });
        let array = array.ok_or(NO_SUCH_PART)?;
        if let Some(length) = self.outer.sizes.part_count(array) {
            let from = self.outer.literal(Lane::from(length))?;
            self.emit(Action::Move { to, from });
            return Ok(());
        }
        let Place::Buffer { kind, address, field } = self.locate(root, path)? else {
            return Err(Trap::Malformed("an array outside a block has no length"));
        };
        let stride = self.outer.layouts(kind).stride(field).ok_or(NO_SUCH_PART)?;
        self.emit(Action::Length { to, kind, address, stride });
        Ok(())
    }
}

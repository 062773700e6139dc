//! Translates places to addresses, and reads and writes of them to actions.

use smallvec::SmallVec;

use super::variable::{REFERENCES, Variable};
use super::{Body, Translated, Translator, copy};
use crate::interp::Trap;
use crate::interp::code::{
    Action, BINDING_STRIDE, BufferKind, LaneRange, ScalarPlace, Slot, Space, Transfer,
    buffer_address,
};
use crate::{Field, Lane, Layouts, Opcode, Operand, Root, Scalar, Storage, Type};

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
    fixed: u64,
    /// An index, the length that it must stay below, and its stride.
    terms: SmallVec<[(Operand, u32, u64); 2]>,
}

const NO_SUCH_PART: Trap = Trap::Malformed("a path names no part");
/// A run-time sized array stops short of the addresses of the next binding.
const MAX_ARRAY_BYTES: u64 = 1 << 32;

impl Body<'_, '_> {
    /// The value of an index that is a constant below `length`.
    pub(super) fn known_index(&self, index: Operand, length: u32) -> Option<u32> {
        let shader = self.outer.shader;
        let constant = match index {
            Operand::Constant(constant) => constant,
            Operand::Value(value) => match *self.function[value].opcode() {
                Opcode::Specialized(spec) => shader.spec(spec).default,
                _ => return None,
            },
        };
        let index = shader.constants[constant].integer()?;
        u32::try_from(index).ok().filter(|&index| index < length)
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
        let mut base = self.outer.literal(Lane::from_bits(address.fixed))?;
        for (index, length, stride) in address.terms {
            let (to, index) = (self.outer.allocate(1)?.start, self.slot(index)?);
            self.emit(Action::Index { to, base, index, length, stride });
            base = to;
        }
        Ok(base)
    }

    pub(super) fn place(&mut self, root: Root, path: &[Operand]) -> Translated<Place> {
        let (variable, ty) = match root {
            Root::Local(id) => {
                (Variable::Lanes(Space::Frame, self.locals[id.index()]), self.function[id].ty)
            }
            Root::Global(id) => (self.outer.variable(id)?, self.outer.shader.globals[id].ty),
        };
        match variable {
            Variable::Lanes(space, span) => self.place_in_lanes(space, span, ty, path),
            Variable::Shared(field) => {
                let address = Address { fixed: 0, terms: SmallVec::new() };
                self.place_in_bytes(BufferKind::Shared, address, field, path)
            }
            Variable::Block { kind, binding, members } => {
                let (address, path) = self.block_address(binding, ty, path);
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
        let mut address = Address { fixed: whole.start.into(), terms: SmallVec::new() };
        for &index in path {
            let length = types.default_part_count(ty).unwrap_or(0);
            if let Some(element) = types.element(ty) {
                self.add_index(&mut address, index, length, sizes.lanes(element).into());
                ty = element;
            } else {
                let member = self.known_index(index, length).ok_or(NO_SUCH_PART)?;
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

    /// Follows the indices that pick a block from an array of them, and gives the rest of the path.
    /// Without a declared binding, every element has binding 0.
    fn block_address<'p>(
        &self,
        binding: Option<u32>,
        mut ty: Type,
        mut path: &'p [Operand],
    ) -> (Address, &'p [Operand]) {
        let types = &self.outer.shader.types;
        let mut dimensions = SmallVec::<[(Operand, u32); 2]>::new();
        while let (Some(element), [index, rest @ ..]) = (types.element(ty), path) {
            dimensions.push((*index, types.default_part_count(ty).unwrap_or(0)));
            (ty, path) = (element, rest);
        }
        let fixed = buffer_address(binding.unwrap_or(0), 0);
        let mut address = Address { fixed, terms: SmallVec::new() };
        let mut stride = binding.map_or(0, |_| BINDING_STRIDE);
        for (index, length) in dimensions.into_iter().rev() {
            self.add_index(&mut address, index, length, stride);
            stride = stride.saturating_mul(length.into());
        }
        (address, path)
    }

    fn place_in_bytes(
        &mut self,
        kind: BufferKind,
        mut address: Address,
        mut field: Field,
        path: &[Operand],
    ) -> Translated<Place> {
        let layouts = self.outer.layouts();
        for &index in path {
            let length = self.outer.shader.types.default_part_count(field.ty);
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
        if matches!(root, Root::Global(id) if shader.globals[id].storage == Storage::Referenced) {
            return Err(REFERENCES);
        }
        let array = path.iter().try_fold(self.type_of_root(root), |ty, &index| {
            let member = || shader.types.part(ty, self.known_index(index, u32::MAX)?);
            shader.types.element(ty).or_else(member)
        });
        if let Some(length) = shader.types.default_part_count(array.ok_or(NO_SUCH_PART)?) {
            let from = self.outer.literal(Lane::from(length))?;
            self.emit(Action::Move { to, from });
            return Ok(());
        }
        let Place::Buffer { kind, address, field } = self.place(root, path)? else {
            return Err(Trap::Malformed("an array outside a block has no length"));
        };
        let stride = self.outer.layouts().stride(field).ok_or(NO_SUCH_PART)?;
        self.emit(Action::Length { to, kind, address, stride });
        Ok(())
    }
}

impl<'a> Translator<'a> {
    pub(super) fn layouts(&self) -> &Layouts<'a> {
        self.layouts.get_or_init(|| Layouts::new(&self.shader.types))
    }

    fn counter(&mut self, address: Slot, value: LaneRange) -> Transfer {
        let first_place = self.code.scalar_places.len() as u32;
        self.code.scalar_places.push(ScalarPlace { offset: 0, kind: Scalar::UINT });
        Transfer { kind: BufferKind::Counter, address, value, first_place }
    }

    fn transfer(
        &mut self,
        kind: BufferKind,
        address: Slot,
        field: Field,
        value: LaneRange,
    ) -> Translated<Transfer> {
        Ok(Transfer { kind, address, value, first_place: self.first_place(field)? })
    }

    /// Where the places of the scalars of a field start in the code's list.
    pub(super) fn first_place(&mut self, mut field: Field) -> Translated<u32> {
        field.offset = 0;
        let fresh = self.code.scalar_places.len() as u32;
        let first_place = *self.first_places.entry(field).or_insert(fresh);
        if first_place == fresh {
            self.reserve(self.sizes.lanes(field.ty))?;
            self.add_scalar_places(field)?;
        }
        Ok(first_place)
    }

    fn add_scalar_places(&mut self, field: Field) -> Translated {
        let mut pending = SmallVec::<[Field; 8]>::from_slice(&[field]);
        while let Some(field) = pending.pop() {
            if let Some(count) = self.shader.types.default_part_count(field.ty) {
                pending.extend((0..count).rev().filter_map(|i| self.layouts().part(field, i)));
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

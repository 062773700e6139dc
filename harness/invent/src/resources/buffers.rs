//! The buffers of blocks, and those that references point to.

use std::collections::BTreeMap;

use shakedown_reference::{BlockLayout, Member};
use shakedown_test_files::{Command, DescriptorKind, Scalar};
use shakedown_test_making::probes::BufferSlot;
use shakedown_typed_tree::{
    self as tree, Basic, ExprId, ExprKind, Memory, Modifiers, Storage, StructId, Type, TypeId, Unit,
};

use super::{Declared, Furnisher, count};
use crate::Obstacle;
use crate::flow::Keys;
use crate::inputs::key;

/// In bytes.
const MAX_SIZE: u32 = 1 << 20;
/// The numbers of a buffer beyond this many are 0.
const MAX_FILLED: usize = 1 << 14;
/// The elements of an array of blocks beyond this many share their buffers.
const MAX_DISTINCT: u32 = 16;
/// So do the references to one type of block.
const MAX_REFERENTS: usize = 4;
/// A run-time array has this many elements more than there are invocations, for their neighbours.
const SPARE_ELEMENTS: u32 = 7;
const SHORT_LENGTH: u32 = 5;

/// One buffer of a script.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    pub(super) number: u32,
    size: u32,
    /// By offset: each number that a declaration has there, and its first value.
    pub(super) slots: BTreeMap<u32, (BufferSlot, Scalar)>,
    /// By offset: the buffer whose address is there, or None for a null reference.
    addresses: BTreeMap<u32, Option<u32>>,
    pub(super) is_writable: bool,
    /// Whether some expression is known to write it, whether or not that runs.
    pub(super) is_written: bool,
    /// The unit and the block of the references that point to it.
    referent: Option<(usize, StructId)>,
    /// Whether its members are being filled, so that a reference to it would close a ring.
    is_open: bool,
}

pub(super) fn commands(buffers: &[Buffer]) -> impl Iterator<Item = Command> {
    let contents = buffers.iter().flat_map(|buffer| {
        let binding = buffer.number;
        let values = buffer.slots.iter().filter(|it| it.1.1.to_bits() != 0);
        let writes =
            values.map(move |(&offset, it)| Command::WriteBuffer { binding, offset, value: it.1 });
        [Command::CreateBuffer { binding, size: buffer.size }].into_iter().chain(writes)
    });
    contents.chain(buffers.iter().flat_map(|buffer| {
        buffer.addresses.iter().filter_map(|(&offset, &target)| {
            let (binding, target) = (buffer.number, target?);
            Some(Command::WriteAddress { binding, offset, target, target_offset: 0 })
        })
    }))
}

/// The type of the member of `block` with this name, without its dimensions.
fn member_type(unit: &Unit, block: TypeId, name: &str) -> Option<Type> {
    let ty = name.split('.').try_fold(block, |ty, part| {
        let fields = &unit[unit.types.fields_of(ty)?].fields;
        let field = fields.iter().find(|it| unit.name(it.name) == key(part))?;
        Some(unit.types.innermost(field.ty))
    });
    ty.map(|ty| unit[ty])
}

impl Furnisher<'_> {
    /// Any block of Vulkan, or a storage block of OpenGL.
    pub(super) fn block(&mut self, declared: Declared) -> Result<(), Obstacle> {
        let Declared { position, unit, variable, .. } = declared;
        let (layout, is_storage) =
            (variable.qualifiers.layout, variable.storage == Storage::Buffer);
        let count = self.element_count(unit, variable.ty)?;
        let known = match &self.pipeline {
            None => {
                (0..count).map(|at| layout.binding.map_or(0, |it| it.saturating_add(at))).collect()
            }
            Some(pipeline) if layout.is_push_constant => Vec::from_iter(pipeline.push_constants),
            Some(_) => self.descriptor(declared).map(|it| it.elements.clone()).unwrap_or_default(),
        };
        let ty = unit.types.innermost(variable.ty);
        let layout_of_block = BlockLayout::new(unit, ty, variable.storage, layout.packing);
        let mut numbers = Vec::new();
        for element in 0..count.min(MAX_DISTINCT) {
            let index = self.buffer(known.get(element as usize).copied());
            self.buffers[index].is_writable |=
                is_storage && !variable.qualifiers.memory.contains(Memory::READONLY);
            self.buffers[index].is_written |=
                variable.qualifiers.modifiers.contains(Modifiers::WRITTEN);
            self.fill(index, (position, ty), &layout_of_block, 0)?;
            numbers.push(self.buffers[index].number);
        }
        match &mut self.pipeline {
            Some(pipeline) if layout.is_push_constant => pipeline.push_constants = Some(numbers[0]),
            _ if known.len() >= count as usize => {}
            _ if is_storage => {
                self.bind(declared, DescriptorKind::StorageBuffer, (&numbers, count), None)
            }
            _ => self.bind(declared, DescriptorKind::UniformBuffer, (&numbers, count), None),
        }
        Ok(())
    }

    /// The position of the buffer with this number, or of a new one.
    fn buffer(&mut self, number: Option<u32>) -> usize {
        let number = number.unwrap_or(self.buffers.len() as u32);
        self.buffers.iter().position(|it| it.number == number).unwrap_or_else(|| {
            self.buffers.push(Buffer { number, ..Buffer::default() });
            self.buffers.len() - 1
        })
    }

    fn array_length(&mut self) -> u32 {
        self.inputs.length(count(self.extent).saturating_add(SPARE_ELEMENTS), 2)
    }

    /// An array that no invocation indexes by its own place is short, since a loop may walk it.
    fn runtime_length(&mut self, position: usize, block: TypeId) -> u32 {
        let unit = &self.units[position];
        let is_own = |array: ExprId| {
            let ExprKind::Field { base, .. } = unit[array].kind else { return false };
            matches!(unit.type_of(array), Type::Array { length: None, .. })
                && unit.types.fields_of(unit[base].ty) == unit.types.fields_of(block)
        };
        let is_by_place = unit.exprs.iter().any(|(_, expr)| {
            matches!(expr.kind, ExprKind::Index { base, index }
                if is_own(base) && self.flow.of(position, index).meets(Keys::PIPELINE))
        });
        if is_by_place { self.array_length() } else { self.inputs.length(SHORT_LENGTH, 2) }
    }

    /// Puts a block at the byte `start`. What another declaration has put there stays.
    fn fill(
        &mut self,
        index: usize,
        (position, block): (usize, TypeId),
        layout: &BlockLayout,
        start: u32,
    ) -> Result<(), Obstacle> {
        let mut length =
            if layout.has_runtime_array() { self.runtime_length(position, block) } else { 0 };
        while length > 1 && layout.size(length) > MAX_SIZE {
            length /= 2;
        }
        let end = start.saturating_add(layout.size(length));
        if end > MAX_SIZE {
            return Err(Obstacle::new(format!("a block of over {MAX_SIZE} bytes")));
        }
        let Buffer { number, size, .. } = &mut self.buffers[index];
        *size = end.next_multiple_of(4).max(*size);
        let number = *number;
        // Buffers whose members have the same names must still differ.
        let element = start + index as u32;
        for member in layout.members(length) {
            let member = Member { offset: member.offset + start, ..member };
            let buffer = &self.buffers[index];
            if buffer.slots.contains_key(&member.offset)
                || buffer.addresses.contains_key(&member.offset)
            {
                continue;
            }
            if let Some(referent) = self.referent_of(position, block, &member) {
                let target = self.referent(position, referent)?;
                self.buffers[index].addresses.insert(member.offset, target);
                continue;
            }
            let slots = &mut self.buffers[index].slots;
            let values = match slots.len() < MAX_FILLED {
                true => self.inputs.distinct_numbers(&member.name, member.ty, element),
                false => Vec::new(),
            };
            for (at, slot) in BufferSlot::all_of(number, &member).enumerate() {
                let value = values.get(at).copied().unwrap_or(Scalar::from_bits(slot.kind, 0));
                slots.entry(slot.offset).or_insert((slot, value));
            }
        }
        Ok(())
    }

    /// The block that a member points to, as a reference or as a number that is made into one.
    fn referent_of(&mut self, position: usize, block: TypeId, member: &Member) -> Option<StructId> {
        let addresses = [Basic::scalar(tree::Scalar::UINT64), Basic::vector(tree::Scalar::UINT, 2)];
        addresses.contains(&member.ty).then_some(())?;
        let unit = &self.units[position];
        if let Type::Reference(body) = member_type(unit, block, &member.name)? {
            return Some(body);
        }
        let own = self.flow.key(key(&member.name));
        let made = unit.exprs.iter().find_map(|(id, expr)| match (expr.kind, unit[expr.ty]) {
            (ExprKind::Construct(_), Type::Reference(body)) => {
                self.flow.of(position, id).meets(own).then_some(body)
            }
            _ => None,
        })?;
        // It may as well be an offset.
        (self.inputs.choice(&member.name, 3) < 2).then_some(made)
    }

    /// The number of a buffer that holds such a block. A list or a tree ends in null references.
    fn referent(&mut self, position: usize, body: StructId) -> Result<Option<u32>, Obstacle> {
        let unit = &self.units[position];
        let Some(referent) = unit[body].referent else { return Ok(None) };
        let alike = || self.buffers.iter().filter(|it| it.referent == Some((position, body)));
        if alike().count() >= MAX_REFERENTS {
            let is_recursive = alike().any(|it| it.is_open);
            return Ok(alike().next_back().filter(|_| !is_recursive).map(|it| it.number));
        }
        let index = self.buffer(None);
        let buffer = &mut self.buffers[index];
        (buffer.referent, buffer.is_open, buffer.is_writable) =
            (Some((position, body)), true, true);
        let packing = referent.qualifiers.layout.packing;
        let layout = BlockLayout::new(unit, referent.ty, Storage::Buffer, packing);
        let is_stepped = unit.exprs.iter().any(|(_, it)| {
            matches!(it.kind, ExprKind::Binary { .. }) && unit[it.ty] == Type::Reference(body)
        });
        let is_array = !layout.has_runtime_array() && (is_stepped || self.inputs.room > 0);
        let stride =
            layout.size(0).checked_next_multiple_of(referent.alignment).unwrap_or(u32::MAX);
        for at in 0..if is_array { self.array_length() } else { 1 } {
            self.fill(index, (position, referent.ty), &layout, at.saturating_mul(stride))?;
        }
        self.buffers[index].is_open = false;
        Ok(Some(self.buffers[index].number))
    }
}

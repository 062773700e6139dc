//! Once the blocks have all their members: arrays of blocks, and explicit offsets and alignments.

use super::Builder;
use super::resources::MAX_PUSH_BYTES;
use crate::Stage;
use crate::ast::BlockKind;
use crate::descriptors::Slot;
use crate::ingredients::Ingredient;

const ALIGNMENTS: [u32; 6] = [4, 8, 16, 32, 64, 256];

impl Builder<'_, '_> {
    pub(super) fn place_members(&mut self) {
        for index in 0..self.program.blocks.len() {
            if self.program.blocks[index].members.is_empty() {
                continue;
            }
            if self.program.blocks[index].kind == BlockKind::PushConstants {
                self.place_push_constants(index);
                continue;
            }
            if self.program.nodes(index).is_none() {
                self.program.blocks[index].slot = self.new_slot();
            }
            if self.program.reach(index).is_some() {
                self.finish_pool(index);
            } else if self.chance(Ingredient::BlockArray) {
                self.make_array(index);
            }
            if self.has(Ingredient::ExplicitOffset) {
                self.leave_gaps(index);
            }
        }
    }

    /// They may start at an offset, as where another stage has the bytes before them.
    fn place_push_constants(&mut self, index: usize) {
        let first = self.program.blocks[index].members[0];
        if self.program.buffer(index, 0).size + 32 <= MAX_PUSH_BYTES && self.choices.one_in(4) {
            self.program[first].placement.offset = Some(32);
        }
    }

    /// In Vulkan, a slot that is still free. Every device has four sets.
    pub(super) fn new_slot(&mut self) -> Option<Slot> {
        if !self.is_vulkan() {
            return None;
        }
        let set = self.choices.pick(&[0, 0, 0, 0, 1, 1, 2, 3]);
        let mut slot = Slot { set, binding: self.choices.pick(&[0, 0, 0, 1, 2, 3, 7, 12]) };
        while self.program.slots.contains(&slot) {
            slot.binding += 1;
        }
        self.program.slots.push(slot);
        Some(slot)
    }

    /// Two is the most that lets both storage blocks be arrays within the limits of OpenGL ES.
    fn make_array(&mut self, index: usize) {
        let block = &mut self.program.blocks[index];
        block.count = 2;
        block.instance = Some(block.name.to_lowercase());
        for member in block.members.clone() {
            let is_element_computed = self.stage == Stage::Compute
                && !self.is_es()
                && self.permits(Ingredient::Uint)
                && (!self.is_vulkan() || self.permits(Ingredient::DescriptorArray))
                && self.choices.one_in(4);
            if is_element_computed && self.is_vulkan() {
                self.need_dynamic_indexing(index);
            }
            let placement = &mut self.program[member].placement;
            placement.element = self.choices.within(0..=1);
            placement.is_element_computed = is_element_computed;
        }
    }

    fn leave_gaps(&mut self, index: usize) {
        if self.choices.one_in(4) {
            self.program.blocks[index].align = Some(self.choices.pick(&ALIGNMENTS));
        }
        let mut end = 0;
        for member in self.program.blocks[index].members.clone() {
            if self.chance(Ingredient::ExplicitOffset) {
                let step = self.program.base_alignment(&self.program.blocks[index], member);
                let offset = u32::next_multiple_of(end, step) + step * self.choices.below(4);
                self.program[member].placement.offset = Some(offset);
            }
            if self.chance(Ingredient::ExplicitOffset) {
                self.program[member].placement.align = Some(self.choices.pick(&ALIGNMENTS));
            }
            end = self.program.place(&self.program.blocks[index], member, end).end;
        }
    }
}

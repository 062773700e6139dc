//! Reads and writes memory whose type is not that of the value: see `context/stored.rs`.

use shakedown_ir::{Op as Operation, ScalarKind, Type};
use spirv::Op;

use super::Body;
use super::memory::Pointer;
use crate::context::Stored;
use crate::module::{Id, Words};

/// Anything larger is copied by loops, so that the code grows with the type and not with its size.
const MAX_UNROLLED_LEAVES: u32 = 16;

impl Body<'_, '_> {
    pub(super) fn read(&mut self, pointer: Pointer) -> Id {
        let Pointer { stored, .. } = pointer;
        if self.is_copied_whole(stored) {
            let ty = self.context.stored_type(stored);
            let held = self.emit_as(Op::Load, ty, &[pointer.id]);
            return self.unpack(stored, held);
        }
        if self.context.contents(stored.ty).is_only_resources() {
            return self.context.undefined(stored.ty);
        }
        let count = self.part_count(stored);
        if self.context.members(stored.ty).is_empty() {
            let copy = self.temporary(stored.ty);
            self.copy_elements(pointer, copy, count);
            return self.read(copy);
        }
        let member = |index| {
            let member = self.member_pointer(pointer, index);
            self.read(member)
        };
        let members: Words = (0..count).map(member).collect();
        self.emit(Op::CompositeConstruct, stored.ty, &members)
    }

    pub(super) fn write(&mut self, pointer: Pointer, value: Id) {
        let Pointer { stored, .. } = pointer;
        if self.is_copied_whole(stored) {
            let held = self.pack(stored, value);
            self.emit_effect(Op::Store, &[pointer.id, held]);
        } else if self.context.members(stored.ty).is_empty() {
            let copy = self.temporary(stored.ty);
            self.write(copy, value);
            self.copy_elements(copy, pointer, self.part_count(stored));
        } else {
            for index in 0..self.part_count(stored) {
                let member = self.member_pointer(pointer, index);
                let part = self.emit(Op::CompositeExtract, member.stored.ty, &[value, index]);
                self.write(member, part);
            }
        }
    }

    #[inline]
    fn is_copied_whole(&self, stored: Stored) -> bool {
        stored.is_plain() || {
            let contents = self.context.contents(stored.ty);
            contents.leaves <= MAX_UNROLLED_LEAVES && !contents.has_resources
        }
    }

    fn part_count(&self, stored: Stored) -> u32 {
        self.context.shader.types.part_count(stored.ty).expect("a value has a size")
    }

    fn copy_elements(&mut self, source: Pointer, target: Pointer, count: u32) {
        self.repeat(count, |body, index| {
            let [source, target] = [source, target].map(|array| body.part_pointer(array, 0, index));
            let element = body.read(source);
            body.write(target, element);
        });
    }

    fn member_pointer(&mut self, whole: Pointer, member: u32) -> Pointer {
        let index = self.context.int(member);
        self.part_pointer(whole, member, index)
    }

    fn part_pointer(&mut self, whole: Pointer, member: u32, index: Id) -> Pointer {
        let stored = self.context.stored_part(whole.stored, member);
        let ty = self.pointer_type(whole.class, stored);
        Pointer { id: self.shared(Op::AccessChain, ty, &[whole.id, index]), stored, ..whole }
    }

    /// The value of what memory holds.
    fn unpack(&mut self, stored: Stored, held: Id) -> Id {
        if stored.is_plain() {
            return held;
        }
        if let Type::Numeric(bools) = stored.ty {
            return self.operate(
                Operation::ToBool,
                bools,
                bools.with_kind(ScalarKind::Uint),
                &[held],
            );
        }
        let count = self.part_count(stored);
        let part = |index| {
            let stored = self.context.stored_part(stored, index);
            let ty = self.context.stored_type(stored);
            let held = self.emit_as(Op::CompositeExtract, ty, &[held, index]);
            self.unpack(stored, held)
        };
        let parts: Words = (0..count).map(part).collect();
        self.emit(Op::CompositeConstruct, stored.ty, &parts)
    }

    /// What memory holds for a value.
    fn pack(&mut self, stored: Stored, value: Id) -> Id {
        if stored.is_plain() {
            return value;
        }
        if let Type::Numeric(bools) = stored.ty {
            return self.operate(
                Operation::ToUint,
                bools.with_kind(ScalarKind::Uint),
                bools,
                &[value],
            );
        }
        let count = self.part_count(stored);
        let part = |index| {
            let stored = self.context.stored_part(stored, index);
            let value = self.emit(Op::CompositeExtract, stored.ty, &[value, index]);
            self.pack(stored, value)
        };
        let parts: Words = (0..count).map(part).collect();
        let ty = self.context.stored_type(stored);
        self.emit_as(Op::CompositeConstruct, ty, &parts)
    }
}

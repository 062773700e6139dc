//! Reads and writes memory whose type is not that of the value: see `context/stored.rs`.

use rustc_hash::FxHashMap;
use shakedown_ir::Scalar;
use spirv::Op;

use super::Body;
use super::pointer::Pointer;
use super::sync::Access;
use crate::context::{Length, Stored};
use crate::module::{Id, Words};

/// Anything larger is copied by loops, so that the code grows with the type and not with its size.
const MAX_UNROLLED_LEAVES: u32 = 16;
/// A larger struct is converted by a function, so that the code for it is not repeated at each copy.
const MAX_REPEATED_LEAVES: u32 = 64;

#[derive(Clone, Copy)]
enum Direction {
    /// From what memory holds to a value.
    Unpack,
    Pack,
}

/// The functions that convert large structs.
#[derive(Default)]
pub(super) struct Converters {
    /// By the types of the parameter and the result.
    by_types: FxHashMap<[Id; 2], Id>,
    waiting: Vec<(Id, Direction, Stored)>,
}

impl Body<'_, '_> {
    pub(super) fn read(&mut self, pointer: Pointer) -> Id {
        let Pointer { stored, .. } = pointer;
        if self.is_copied_whole(stored) {
            let ty = self.context.stored_type(stored);
            let mut operands = Words::from_slice(&[pointer.id]);
            self.add_memory_operands(&mut operands, pointer, Access::Read);
            let held = self.emit_as(Op::Load, ty, &operands);
            self.inherit_non_uniform(held, &[pointer.id]);
            return self.convert(Direction::Unpack, stored, held);
        }
        if self.context.contents(stored.ty).is_only_resources() || self.context.has_failed() {
            return self.context.undefined(stored.ty);
        }
        if self.context.members(stored.ty).is_empty() {
            let copy = self.temporary(stored.ty);
            self.copy_elements(pointer, copy);
            return self.read(copy);
        }
        let count = self.part_count(stored);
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
            let held = self.convert(Direction::Pack, stored, value);
            let mut operands = Words::from_slice(&[pointer.id, held]);
            self.add_memory_operands(&mut operands, pointer, Access::Write);
            self.emit_effect(Op::Store, &operands);
        } else if self.context.has_failed() {
            // The module is lost, and its copies could take more memory than there is.
        } else if self.context.members(stored.ty).is_empty() {
            let copy = self.temporary(stored.ty);
            self.write(copy, value);
            self.copy_elements(copy, pointer);
        } else {
            for index in 0..self.part_count(stored) {
                let member = self.member_pointer(pointer, index);
                let part = self.emit(Op::CompositeExtract, member.stored.ty, &[value, index]);
                self.write(member, part);
            }
        }
    }

    #[inline]
    fn is_copied_whole(&mut self, stored: Stored) -> bool {
        stored.is_plain() || self.differs_only_in_layout(stored) || {
            let contents = self.context.contents(stored.ty);
            let has_converter = contents.leaves > MAX_REPEATED_LEAVES
                && contents.largest_array <= MAX_UNROLLED_LEAVES;
            (contents.leaves <= MAX_UNROLLED_LEAVES || has_converter)
                && !contents.has_resources
                && !contents.has_specialized_length
        }
    }

    /// Whether `OpCopyLogical` can convert it.
    fn differs_only_in_layout(&mut self, stored: Stored) -> bool {
        self.context.module.is_at_least(4) && self.context.is_held_alike(stored.ty)
    }

    fn part_count(&self, stored: Stored) -> u32 {
        self.context.shader.types.part_count(stored.ty).expect("a value has a size")
    }

    fn copy_elements(&mut self, source: Pointer, target: Pointer) {
        let count = match self.context.array(source.stored.ty) {
            Some((_, Length::Specialized(length))) => {
                self.context.specialized_as(length, Scalar::INT)
            }
            _ => {
                let count = self.part_count(source.stored);
                self.context.int(count)
            }
        };
        self.repeat(count, |body, index| {
            let [source, target] =
                [source, target].map(|array| body.part_pointer(array, None, index));
            let element = body.read(source);
            body.write(target, element);
        });
    }

    fn member_pointer(&mut self, whole: Pointer, member: u32) -> Pointer {
        let index = self.context.int(member);
        self.part_pointer(whole, Some(member), index)
    }

    /// A pointer to a `member`, or else to any element.
    fn part_pointer(&mut self, whole: Pointer, member: Option<u32>, index: Id) -> Pointer {
        let stored = self.context.stored_part(whole.stored, member.unwrap_or(0));
        let alignment = whole.alignment | self.context.distance(whole.stored, member.unwrap_or(1));
        let ty = self.pointer_type(whole.class, stored);
        let id = self.shared(Op::AccessChain, ty, &[whole.id, index]);
        Pointer { id: self.inherit_non_uniform(id, &[whole.id]), stored, alignment, ..whole }
    }

    /// Converts between a value and what memory holds for it.
    fn convert(&mut self, direction: Direction, stored: Stored, source: Id) -> Id {
        if stored.is_plain() {
            return source;
        }
        if self.differs_only_in_layout(stored) {
            let [_, to] = self.converted_types(direction, stored);
            return self.emit_as(Op::CopyLogical, to, &[source]);
        }
        if self.context.contents(stored.ty).leaves <= MAX_REPEATED_LEAVES {
            return self.convert_parts(direction, stored, source);
        }
        let [from, to] = self.converted_types(direction, stored);
        let converter = *self.converters.by_types.entry([from, to]).or_insert_with(|| {
            let id = self.context.module.fresh_id();
            self.converters.waiting.push((id, direction, stored));
            id
        });
        self.emit_as(Op::FunctionCall, to, &[converter, source])
    }

    fn convert_parts(&mut self, direction: Direction, stored: Stored, source: Id) -> Id {
        if let Some(ty) = stored.ty.numeric().filter(|ty| !ty.is_matrix()) {
            let held = self.context.stored_type(stored);
            return match direction {
                Direction::Unpack => self.unpack_numeric(ty, source),
                Direction::Pack => self.pack_numeric(ty, held, source),
            };
        }
        let count = self.part_count(stored);
        let part = |index| {
            let stored = self.context.stored_part(stored, index);
            let [from, _] = self.converted_types(direction, stored);
            let part = self.emit_as(Op::CompositeExtract, from, &[source, index]);
            self.convert(direction, stored, part)
        };
        let parts: Words = (0..count).map(part).collect();
        let [_, to] = self.converted_types(direction, stored);
        self.emit_as(Op::CompositeConstruct, to, &parts)
    }

    /// The types before and after a conversion.
    fn converted_types(&mut self, direction: Direction, stored: Stored) -> [Id; 2] {
        let (held, plain) = (self.context.stored_type(stored), self.context.ty(stored.ty));
        match direction {
            Direction::Unpack => [held, plain],
            Direction::Pack => [plain, held],
        }
    }

    pub(super) fn emit_converters(&mut self) {
        while let Some((id, direction, stored)) = self.converters.waiting.pop()
            && !self.context.has_failed()
        {
            let [from, to] = self.converted_types(direction, stored);
            let [source, entry] = [(); 2].map(|()| self.context.module.fresh_id());
            self.begin_function(id, "convert", &[to, from], &[source]);
            let result = self.convert_parts(direction, stored, source);
            self.emit_effect(Op::ReturnValue, &[result]);
            self.end_function(entry);
        }
    }
}

//! The instructions that name a place.

use shakedown_ir::{AtomicOp, Instruction, Operand, Root, SamplePoint, Scalar, Type};
use spirv::{Capability, GlslStd450Op, Op};

use super::Body;
use super::pointer::Index;
use crate::context::{Length, Stored};
use crate::module::{Extension, Id, NO_ID};

impl Body<'_, '_> {
    pub(super) fn load(&mut self, ty: Type, root: Root, path: &[Operand]) -> Id {
        match self.place(root, path) {
            Some(pointer) => self.read(pointer),
            None => self.context.undefined(ty),
        }
    }

    pub(super) fn store(&mut self, root: Root, instruction: &Instruction) -> Id {
        let (path, data) = instruction.path_and_data();
        let contents = self.context.contents(self.type_of(data[0]));
        if contents.has_resources {
            self.bind(root, path, data[0]);
        }
        if !contents.is_only_resources()
            && let Some(pointer) = self.place(root, path)
        {
            let value = self.operand(data[0]);
            self.write(pointer, value);
        }
        NO_ID
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, root: Root, instruction: &Instruction) -> Id {
        let (path, data) = instruction.path_and_data();
        let Some(pointer) = self.place(root, path) else {
            return self.skipped(instruction.ty());
        };
        self.update(op, pointer, data)
    }

    pub(super) fn array_length(&mut self, root: Root, path: &[Operand]) -> Id {
        let (shader, path) = (self.context.shader, self.path(path));
        let start = match root {
            Root::Global(id) => shader.globals[id].ty,
            Root::Local(id) => self.function[id].ty,
        };
        let steps = &path[usize::from(self.is_referenced(root))..];
        let part = |whole, index: &Index| self.context.stored_part(whole, index.member());
        let array = steps.iter().fold(Stored::plain(start), part);
        if let Some((_, Length::Specialized(length))) = self.context.array(array.ty) {
            return self.context.specialized_as(length, Scalar::INT);
        }
        if let Some(length) = shader.types.part_count(array.ty) {
            return self.context.int(length);
        }
        // Only the last member of a buffer block is sized at run time.
        if let [block @ .., Index::Known(member)] = &path[..]
            && let Some(block) = self.pointer(root, block)
        {
            let length = self.emit(Op::ArrayLength, Type::UINT, &[block.id, *member]);
            return self.emit(Op::Bitcast, Type::INT, &[length]);
        }
        self.context.undefined(Type::INT)
    }

    pub(super) fn interpolate(
        &mut self,
        point: SamplePoint,
        root: Root,
        instruction: &Instruction,
    ) -> Id {
        let (path, data) = instruction.path_and_data();
        let Some(pointer) = self.place(root, path) else {
            return self.context.undefined(instruction.ty());
        };
        let op = match point {
            SamplePoint::Centroid => GlslStd450Op::InterpolateAtCentroid,
            SamplePoint::Sample => GlslStd450Op::InterpolateAtSample,
            SamplePoint::Offset => GlslStd450Op::InterpolateAtOffset,
        };
        self.context.module.require(Capability::InterpolationFunction);
        if instruction.ty().numeric().is_some_and(|ty| ty.kind.is_small()) {
            self.context.module.features.extend(Extension::HalfInterpolation);
        }
        let (ty, mut operands) = (self.context.ty(instruction.ty()), self.operands(data));
        operands.insert(0, pointer.id);
        self.emit_extended(op, ty, &operands)
    }
}

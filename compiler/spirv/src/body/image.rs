//! Accesses to storage images and subpass inputs. Each gives `None` if its image is poison.

use shakedown_ir::{AtomicOp, Lane, Numeric, Opaque, Operand, Scalar, Type};
use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::Body;
use super::pointer::Pointer;
use super::sync::Access;
use crate::context::Stored;
use crate::module::{Id, Words};

impl Body<'_, '_> {
    /// The kind of an image's components, and how many operands address one of its texels.
    fn addressing(&self, image: Operand) -> (Scalar, usize) {
        let Type::Opaque(Opaque::Image(shape)) = self.type_of(image) else {
            unreachable!("an image instruction takes an image first")
        };
        (shape.kind, 1 + usize::from(shape.multisampled))
    }

    pub(super) fn image_atomic(&mut self, op: AtomicOp, operands: &[Operand]) -> Option<Id> {
        let image = self.uniform_pointer(&self.resource(operands[0])?.place)?;
        let (kind, count) = self.addressing(operands[0]);
        let (address, data) = operands[1..].split_at(count);
        let mut words = Words::from_slice(&[image.id]);
        words.extend(self.operands(address));
        if count == 1 {
            words.push(self.context.int(0));
        }
        let (class, stored) = (StorageClass::Image, Stored::plain(Type::scalar(kind)));
        let ty = self.pointer_type(class, stored);
        let id = self.emit_as(Op::ImageTexelPointer, ty, &words);
        self.inherit_non_uniform(id, &[image.id]);
        Some(self.update(op, Pointer { id, class, stored, ..image }, data))
    }

    pub(super) fn image_query(&mut self, op: Op, ty: Type, image: Operand) -> Option<Id> {
        let image = self.load_resource(&self.resource(image)?.place)?;
        self.context.module.require(Capability::ImageQuery);
        Some(self.emit(op, ty, &[image]))
    }

    /// Reads or writes a texel.
    pub(super) fn image_access(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Option<Id> {
        let place = self.resource(operands[0])?.place;
        let mut words = Words::from_slice(&[self.load_resource(&place)?]);
        words.extend(self.operands(&operands[1..]));
        let (access, unformatted) = match op {
            Op::ImageWrite => (Access::Write, Capability::StorageImageWriteWithoutFormat),
            _ => (Access::Read, Capability::StorageImageReadWithoutFormat),
        };
        let own = &self.context.shader.globals[place.global?].decorations;
        if own.format.is_none() {
            self.context.module.require(unformatted);
        }
        // The IR has the sample after the coordinate, and SPIR-V has it after the texel.
        let sample = (self.addressing(operands[0]).1 > 1).then(|| words.remove(2));
        let (mut mask, scope) = self.texel_operands(own.qualifiers, access);
        mask.set(ImageOperands::SAMPLE, sample.is_some());
        if !mask.is_empty() {
            words.extend([mask.bits()].into_iter().chain(sample).chain(scope));
        }
        Some(self.emit_any(op, ty, &words))
    }

    pub(super) fn subpass_load(&mut self, ty: Type, operands: &[Operand]) -> Option<Id> {
        let image = self.load_resource(&self.resource(operands[0])?.place)?;
        let here = self.context.splat(Numeric::vector(Scalar::INT, 2), Lane::ZERO);
        let mut words = Words::from_slice(&[image, here]);
        if let Some(&sample) = operands.get(1) {
            words.extend([ImageOperands::SAMPLE.bits(), self.operand(sample)]);
        }
        Some(self.emit(Op::ImageRead, ty, &words))
    }
}

//! Cooperative matrices.

use shakedown_ir::{Numeric, Op as Operation, Operand, Scalar, Type};
use spirv::{CooperativeMatrixOperands as MatrixOperands, Op};

use super::Place;
use crate::body::Body;
use crate::body::sync::Access;
use crate::conversion;
use crate::instructions::{Form, form};
use crate::module::{Id, Words};

/// For the three operands of a product, and for its result.
const SIGNED: [MatrixOperands; 4] = [
    MatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR,
    MatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR,
    MatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR,
    MatrixOperands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
];

#[derive(Clone, Copy)]
pub(super) enum MatrixOperation {
    Componentwise(Operation),
    Scale,
    Convert,
    Length,
    MulAdd,
    Load,
    Store,
}

impl Body<'_, '_> {
    pub(super) fn cooperate(
        &mut self,
        operation: MatrixOperation,
        ty: Type,
        place: Place,
        operands: &[Operand],
    ) -> Option<Id> {
        let (types, first) = (&self.context.shader.types, self.type_of(operands[0]));
        let component = |ty| types.cooperative_component(ty);
        Some(match operation {
            MatrixOperation::Componentwise(op) => {
                let operands = self.operands(operands);
                self.emit_form(form(op, component(ty)?), ty, &operands)
            }
            MatrixOperation::Scale => {
                let operands = self.operands(operands);
                self.emit_form(Form::Core(Op::MatrixTimesScalar), ty, &operands)
            }
            MatrixOperation::Convert => {
                let mut id = self.operand(operands[0]);
                for (op, kind) in conversion::steps(component(first)?, component(ty)?) {
                    let ty = self.context.cooperative_type(ty, kind);
                    id = self.emit_as(op, ty, &[id]);
                }
                id
            }
            MatrixOperation::Length => {
                let matrix = self.context.ty(first);
                let length = self.emit(Op::CooperativeMatrixLengthKHR, Type::UINT, &[matrix]);
                self.convert_value(Numeric::UINT, ty.numeric()?.kind, length)
            }
            MatrixOperation::MulAdd => {
                let mut mask = self.known(operands[3]).unwrap_or(0);
                let all = [first, self.type_of(operands[1]), self.type_of(operands[2]), ty];
                for (ty, signed) in all.into_iter().zip(SIGNED) {
                    if let Some(Scalar::Int(_)) = component(ty) {
                        mask |= signed.bits();
                    }
                }
                let mut words = self.operands(&operands[..3]);
                words.extend((mask != 0).then_some(mask));
                self.emit(Op::CooperativeMatrixMulAddKHR, ty, &words)
            }
            MatrixOperation::Load => {
                let words = self.transfer(place, operands, Access::Read)?;
                self.emit(Op::CooperativeMatrixLoadKHR, ty, &words)
            }
            MatrixOperation::Store => {
                let mut words = self.transfer(place, &operands[1..], Access::Write)?;
                words.insert(1, self.operand(operands[0]));
                self.emit_effect(Op::CooperativeMatrixStoreKHR, &words)
            }
        })
    }

    /// The operands of a load or a store but the matrix, from the element, stride and layout.
    fn transfer(&mut self, array: Place, operands: &[Operand], access: Access) -> Option<Words> {
        let ((root, path), &[element, stride, layout]) = (array?, operands) else { return None };
        let mut path = self.path(path);
        path.extend(self.path(&[element]));
        let pointer = self.pointer(root, &path)?;
        let mut words =
            Words::from_slice(&[pointer.id, self.operand(layout), self.operand(stride)]);
        self.add_memory_operands(&mut words, pointer, access);
        Some(words)
    }
}

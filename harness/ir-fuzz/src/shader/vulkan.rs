//! Generates what only Vulkan's GLSL gives: other widths, and specialisation constants.

use shakedown_ir::{AtomicOp, Op, Opcode, Operand, Scalar, Type};

use super::{ALLOWED, Body};
use crate::instruction::{IVEC2, NewInstruction, constant};

/// The scalars that a device need not have.
pub(crate) const OTHER_WIDTHS: [Scalar; 7] = [
    Scalar::INT8,
    Scalar::UINT8,
    Scalar::INT16,
    Scalar::UINT16,
    Scalar::INT64,
    Scalar::UINT64,
    Scalar::FLOAT16,
];

/// The first two are exact for floats too.
const OPERATIONS: [Op; 10] = [
    Op::Min,
    Op::Max,
    Op::Add,
    Op::Sub,
    Op::Mul,
    Op::Div,
    Op::Rem,
    Op::BitXor,
    Op::ShiftLeft,
    Op::ShiftRight,
];

impl Body<'_, '_, '_> {
    /// Takes an `int` to another width, through an operation, and back.
    pub(super) fn change_width(&mut self) {
        let kind = OTHER_WIDTHS[self.choices.below(OTHER_WIDTHS.len())];
        let ty = Type::scalar(kind);
        let left = if kind.bits() == 64 && self.choices.one_in(3) {
            let operands = vec![self.picker(self.block).operand(IVEC2)];
            self.append(NewInstruction { opcode: Opcode::Reinterpret, operands, ty: Some(ty) })
                .into()
        } else {
            let number = self.picker(self.block).operand(Type::INT);
            self.operation(Op::conversion_to(kind), vec![number])
        };
        let right = self.picker(self.block).operand(ty);
        let op =
            OPERATIONS[self.choices.below(if kind.is_floating() { 2 } else { OPERATIONS.len() })];
        let result = self.operation(op, vec![left, right]);
        let result = self.operation(Op::ToInt, vec![result]);
        self.show(result);
    }

    /// Reads one of two specialisation constants, or an expression of it.
    pub(super) fn specialized(&mut self) {
        let id = self.choices.below(2);
        let default = self.shader.constants.int(id as i32);
        let mut spec = self.shader.spec_leaf(id as u32, ["zero", "one"][id], default);
        if let Some(&op) = [Op::Add, Op::Mul, Op::Less].get(self.choices.below(5)) {
            let number = constant(self.choices, self.shader, Type::INT);
            let operands = [spec, self.shader.spec_constant(number)];
            spec = self.shader.spec_operation(Opcode::Op(op), &operands, None).expect(ALLOWED);
        }
        let value = self.append(NewInstruction::new(Opcode::Specialized(spec), Vec::new()));
        if self.function()[value].ty() == Type::INT {
            self.show(value.into());
        }
    }

    /// Adds an `int` to a word of the buffer.
    fn show(&mut self, number: Operand) {
        if let Some((root, word)) = self.picker(self.block).buffer_word() {
            self.append(NewInstruction::new(
                Opcode::Atomic(AtomicOp::Add, root),
                vec![word, number],
            ));
        }
    }

    fn operation(&mut self, op: Op, operands: Vec<Operand>) -> Operand {
        self.append(NewInstruction::new(Opcode::Op(op), operands)).into()
    }
}

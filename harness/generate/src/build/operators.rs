//! Unary and binary operators on numbers.

use super::Builder;
use crate::ast::{Binary, ExprId, Op, Unary};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};
use crate::version::Since;

impl Builder<'_, '_> {
    pub(super) fn operator(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let basic = ty.basic()?;
        if basic.scalar == Scalar::BOOL {
            return if basic.is_scalar() {
                Some(self.logic(depth))
            } else {
                self.builtin(ty, depth)
            };
        }
        if self.chance(Ingredient::Prefix) {
            let (op, operand) = (self.prefix_operator(basic.scalar), self.expression(ty, depth));
            return Some(self.program.unary(op, operand));
        }
        let op = self.number_operator(basic.scalar);
        let (left, right) = self.operand_types(op, basic);
        let (left, right) = match op {
            // A signed remainder needs two operands that are not negative.
            Binary::Remainder if basic.scalar.is_signed_integer() && self.choices.one_in(2) => {
                (self.small_of(left.into(), 64), self.right_operand(op, right, depth))
            }
            Binary::Add | Binary::Subtract | Binary::Multiply if self.choices.one_in(4) => {
                (self.converted(left.into(), depth), self.expression(right.into(), depth))
            }
            _ => (self.expression(left.into(), depth), self.right_operand(op, right, depth)),
        };
        Some(self.program.add(Op::Binary(op), ty, vec![left, right]))
    }

    pub(super) fn prefix_operator(&mut self, scalar: Scalar) -> Unary {
        match self.choices.below(8) {
            0 => Unary::Plus,
            1..=3 if scalar.is_integer() && self.allows(Since::FULL_INTEGERS) => Unary::Complement,
            _ if scalar.is_unsigned() && !self.has(Ingredient::UnsignedNegation) => {
                Unary::Complement
            }
            _ => Unary::Negate,
        }
    }

    pub(super) fn number_operator(&mut self, scalar: Scalar) -> Binary {
        use Binary::*;
        let is_integer = scalar.is_integer() && self.allows(Since::FULL_INTEGERS);
        let group = self.choose(&[
            (Ingredient::Arithmetic, true),
            (Ingredient::Division, true),
            (Ingredient::Bitwise, is_integer),
            (Ingredient::Shift, is_integer),
        ]);
        self.choices.pick(match group {
            Some(Ingredient::Division) if is_integer => &[Divide, Remainder],
            Some(Ingredient::Division) => &[Divide],
            Some(Ingredient::Bitwise) => &[BitXor, BitXor, BitAnd, BitOr],
            Some(Ingredient::Shift) => &[ShiftLeft, ShiftRight],
            _ => &[Add, Add, Subtract, Multiply],
        })
    }

    fn operand_types(&mut self, op: Binary, result: Basic) -> (Basic, Basic) {
        let (scalar, inner) = (result.with_rows(1), self.choices.within(2..=4));
        let inner = if self.allows(Since::NON_SQUARE_MATRICES) { inner } else { result.rows };
        let is_product = op == Binary::Multiply && result.scalar.is_floating();
        match self.choices.below(6) {
            _ if result.is_scalar() => (result, result),
            0 => (result, scalar),
            1 if !matches!(op, Binary::ShiftLeft | Binary::ShiftRight) => (scalar, result),
            // A vector on the right is a matrix of one column.
            draw if is_product
                && (result.is_matrix() || draw == 2 && self.has(Ingredient::Matrix)) =>
            {
                (Basic { columns: inner, ..result }, Basic { rows: inner, ..result })
            }
            3 if is_product && self.has(Ingredient::Matrix) => {
                (result.with_rows(inner), Basic { columns: result.rows, rows: inner, ..result })
            }
            _ => (result, result),
        }
    }

    /// A constant divisor or shift count is always safe, since a compiler may reject others.
    pub(super) fn right_operand(&mut self, op: Binary, basic: Basic, depth: u8) -> ExprId {
        let ty = Type::from(basic);
        match op {
            Binary::ShiftLeft | Binary::ShiftRight => self.shift_count(basic),
            Binary::Divide | Binary::Remainder => {
                let computed = match self.choices.below(8) {
                    0..=2 => None,
                    3 | 4 if basic.scalar.is_integer() => {
                        let small = self.small_of(ty, 16);
                        Some(self.program.with_number(
                            Binary::Add,
                            small,
                            self.choices.within(1..=3),
                        ))
                    }
                    _ => Some(self.expression(ty, depth.min(1))),
                };
                match computed.filter(|&divisor| !self.program[divisor].is_constant) {
                    Some(any) if ty.is_integer() && self.is_specialized(any) => {
                        self.safe_divisor(any)
                    }
                    Some(any) => any,
                    None => self.divisor_literal(op, ty, basic.scalar),
                }
            }
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => self.expression(ty, depth),
            _ => self.converted(ty, depth),
        }
    }

    /// A count of the shape of `basic`, for shifting its component type.
    fn shift_count(&mut self, basic: Basic) -> ExprId {
        let bits = basic.scalar.bits();
        let scalar = self.scalar_where(Scalar::is_integer);
        let ty = Type::from(basic.with_scalar(scalar));
        if self.choices.one_in(4) {
            let counts = [0, 1, 1, 2, bits / 4, bits / 2, bits / 4 * 3, bits - 1];
            return self
                .literal_of(ty, &|builder| Value::wrapping(scalar, builder.choices.pick(&counts)));
        }
        if basic.is_scalar() && scalar.is_sized() {
            return self.small_of(ty, bits);
        }
        if basic.is_scalar() {
            return self.small(bits);
        }
        let counts = (0..basic.rows).map(|_| self.small(bits)).collect();
        self.program.add(Op::Construct, ty, counts)
    }
}

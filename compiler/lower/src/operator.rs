//! Lowers operators and assignments, on operands of every type that has them.

use shakedown_fold::operations::Arithmetic;
use shakedown_fold::{ChainLink, operator_chain};
use shakedown_ir::{DeviceFunction, Op, Operand, Type};
use shakedown_typed_tree::{BinaryOp, ExprId, LogicalOp, UnaryOp};

use crate::function::FunctionLowering;
use crate::marks::flags_for;

impl FunctionLowering<'_, '_> {
    pub(crate) fn unary(&mut self, op: UnaryOp, operand: ExprId) -> Operand {
        let operand = self.value(operand);
        match (self.builder.type_of(operand), op) {
            (Type::Numeric(_), _) => self.builder.unary(op, operand),
            (ty, UnaryOp::Negate) => {
                self.builder.device(DeviceFunction::CoopMatNegate, &[operand], ty)
            }
            _ => operand,
        }
    }

    pub(crate) fn chain(&mut self, expr: ExprId) -> Operand {
        let unit = self.unit;
        let is_in_table = |left| matches!(self.context.specs.get(&left), Some(Some(_)));
        let is_computed = |left: ExprId| !(unit[left].is_constant || is_in_table(left));
        let (head, links) = operator_chain(unit, expr, is_computed);
        links.into_iter().fold(self.value(head), |left, (node, link)| {
            self.as_part_of(node, |this| match link {
                ChainLink::Binary(op, right) => {
                    let right = this.value(right);
                    this.binary(op, left, right)
                }
                ChainLink::Logical(op, right) => this.short_circuit(op, left, right),
            })
        })
    }

    fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let (left_type, right_type) = (self.builder.type_of(left), self.builder.type_of(right));
        if let (Type::Numeric(_), Type::Numeric(_)) = (left_type, right_type) {
            return self.builder.binary(op, left, right);
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return self.compare(op, left, right);
        }
        if let Some(block) = self.builder.shader().types.referenced_block(left_type) {
            return self.reference_arithmetic(op, block, [left, right]);
        }
        let (function, operands) = match (op, left_type, right_type) {
            (_, Type::Numeric(_), _) => (DeviceFunction::CoopMatScale, [right, left]),
            (_, _, Type::Numeric(_)) => (DeviceFunction::CoopMatScale, [left, right]),
            (BinaryOp::Add, ..) => (DeviceFunction::CoopMatAdd, [left, right]),
            (BinaryOp::Subtract, ..) => (DeviceFunction::CoopMatSubtract, [left, right]),
            (BinaryOp::Divide, ..) => (DeviceFunction::CoopMatDivide, [left, right]),
            _ => (DeviceFunction::CoopMatMultiply, [left, right]),
        };
        self.builder.device(function, &operands, self.builder.type_of(operands[0]))
    }

    fn compare(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let equal = self.context.equal(&mut self.builder, [left, right]);
        if op == BinaryOp::Equal { equal } else { self.builder.op(Op::LogicalNot, &[equal]) }
    }

    fn short_circuit(&mut self, op: LogicalOp, left: Operand, right: ExprId) -> Operand {
        self.builder.push_if(left);
        let (if_true, if_false) = match op {
            LogicalOp::And => (self.value(right), self.builder.bool(false)),
            LogicalOp::Or => {
                self.builder.push_else();
                (self.builder.bool(true), self.value(right))
            }
        };
        self.builder.pop_if_with(if_true, if_false)
    }

    pub(crate) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    ) -> Operand {
        let precision = self.unit[target].precision.max(self.unit[value].precision);
        let target = self.access(target);
        let mut value = self.value(value);
        if let Some(op) = op {
            let old = self.read(&target);
            value = self.with_flags(flags_for(precision), |this| this.binary(op, old, value));
        }
        self.write(&target, value);
        value
    }

    /// Gives the old value and the new one.
    pub(crate) fn increment(&mut self, target: ExprId, op: Op) -> [Operand; 2] {
        let target = self.access(target);
        let old = self.read(&target);
        let one = self.builder.number(self.builder.shape(old), 1);
        let new = self.builder.op(op, &[old, one]);
        self.write(&target, new);
        [old, new]
    }
}

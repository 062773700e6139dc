//! Translates expressions other than calls.

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Basic, BinaryOp, Expr, ExprId, ExprKind, Literal, LogicalOp, Precision, Type, TypeId,
};
use smallvec::SmallVec;

use super::{Compiler, Effects};
use crate::arithmetic::{Function, Operation};
use crate::code::Instruction;
use crate::float::{Float, Format};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::scalar::ScalarType;
use crate::value::Value;

/// A larger value is left out of a trace.
const MAX_TRACED_SCALARS: u32 = 256;

impl Operation {
    /// An operation at full precision with one result.
    pub(crate) fn new(function: Function, operands: &[Basic], result: Basic) -> Self {
        let mut starts = [0; 5];
        for index in 0..4 {
            let size = operands.get(index).map_or(0, |operand| operand.components());
            starts[index + 1] = starts[index] + size as u8;
        }
        let first = operands[0];
        let is_row = function == Function::Binary(BinaryOp::MatrixMultiply) && first.is_vector();
        Self {
            function,
            kind: first.scalar,
            second_kind: operands.get(1).unwrap_or(&first).scalar,
            result_kind: result.scalar,
            precision: Precision::High,
            starts,
            rows: if is_row { 1 } else { first.rows },
            components: result.components() as u8,
            results: 1,
            is_constant: false,
        }
    }
}

/// The scalar, vector or matrix that the checker guarantees `ty` to be.
pub(super) fn basic(ty: TypeId) -> Basic {
    ty.basic().unwrap_or(Basic::scalar(ScalarType::INT))
}

/// A literal that is too large is an infinity, and none is a NaN.
fn literal_value(literal: Literal, span: Span) -> Value {
    match literal {
        Literal::Bool(value) => Value::from_bool(value),
        Literal::Int(value) => Value::from_int(value),
        Literal::Uint(value) => Value::from_uint(value),
        Literal::Float(value) => Value::Float(Float::exact(value.into(), Format::Single)),
        Literal::Double(value) => Value::Float(Float::exact(value, Format::Double)),
        Literal::Int16(value) => Value::Bits(value.cast_unsigned().into()),
        Literal::Uint16(value) => Value::Bits(value.into()),
        Literal::Int64(value) => Value::Bits(value.cast_unsigned()),
        Literal::Uint64(value) => Value::Bits(value),
        Literal::Float16(value) => {
            Value::Float(Float::half_literal(value).or_from(Reason::Inexact, span))
        }
    }
}

impl Compiler<'_> {
    /// Pushes the value of an expression.
    pub(super) fn value(&mut self, id: ExprId) {
        self.evaluate(id, true);
        self.trace(id);
    }

    /// Records the value on top of the stack as that of `id`, if the program is traced.
    fn trace(&mut self, id: ExprId) {
        if !self.code.traced.is_empty() && !self.is_counter(self.unit[id].ty) {
            let (expression, count) = (id.index() as u32, self.size(self.unit[id].ty));
            let trace =
                Instruction::Trace { object: self.object.position as u32, expression, count };
            self.emit_if(count <= MAX_TRACED_SCALARS, trace, self.unit[id].span);
        }
    }

    /// Evaluates an expression, and leaves its value on the stack if `keep` is set.
    pub(super) fn evaluate(&mut self, id: ExprId, keep: bool) {
        let (unit, expr) = (self.unit, &self.unit[id]);
        let span = expr.span;
        self.hand_down(id);
        match expr.kind {
            // A counter is a place here, so it cannot be passed to a user function.
            _ if self.is_counter(expr.ty) => {
                self.emit(Instruction::UNSUPPORTED, span);
                return;
            }
            ExprKind::String(_) => {
                self.emit(Instruction::UNSUPPORTED, span);
                return;
            }
            ExprKind::Assign { op, target, value } => {
                return self.assign(expr, op, target, value, keep);
            }
            ExprKind::Increment { target, decrement, postfix } => {
                return self.increment(expr, target, decrement, postfix, keep);
            }
            ExprKind::Sequence(operands) => {
                for (index, &operand) in unit[operands].iter().enumerate() {
                    self.evaluate(operand, keep && index + 1 == unit[operands].len());
                }
                return;
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let to_otherwise = self.branch(condition, false);
                self.value(then);
                let to_end = self.emit(Instruction::Jump(0), span);
                self.land(to_otherwise);
                self.value(otherwise);
                self.land(to_end);
            }
            ExprKind::Literal(literal) => {
                self.emit(Instruction::Push(literal_value(literal, self.object.span(span))), span);
            }
            ExprKind::Null => {
                let (shape, size) = (self.flat_shape(expr.ty), self.size(expr.ty));
                self.fits(0, size, span);
                self.emit(Instruction::Zeros(shape), span);
            }
            ExprKind::Variable(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. }
            | ExprKind::Swizzle { .. } => {
                // An index that changes the element it selects may run before or after the read.
                let unordered = self.has_effects(id);
                self.emit_if(unordered, Instruction::FirstOperand, span);
                let place = self.place(id);
                self.emit_if(unordered, Instruction::SecondOperand, span);
                self.load(place, span);
                self.emit_if(unordered, Instruction::EndOperands, span);
            }
            ExprKind::Length(operand) => self.length(expr, operand),
            ExprKind::Convert(operand) => {
                self.value(operand);
                let Expr { ty, is_constant, .. } = unit[operand];
                self.convert(basic(ty), basic(expr.ty).scalar, is_constant, span);
            }
            ExprKind::Construct(operands) => self.construct(expr, &unit[operands]),
            ExprKind::Unary { op, operand } => {
                self.value(operand);
                let ty = basic(expr.ty);
                let operation = Operation::new(Function::Unary(op), &[ty], ty);
                self.emit(Instruction::Compute(operation), span);
            }
            ExprKind::Binary { .. } | ExprKind::Logical { .. } => self.chain(id),
            ExprKind::Call { callee, arguments } => self.call(expr, callee, &unit[arguments], keep),
        }
        if keep {
            self.narrow(expr.ty, self.precision(id), span);
        } else {
            let count = self.size(expr.ty);
            self.emit_if(count > 0, Instruction::Pop(count), span);
        }
    }

    /// Evaluates a condition, and returns the jump that is taken if it is `when`.
    pub(super) fn branch(&mut self, condition: ExprId, when: bool) -> u32 {
        self.value(condition);
        self.emit(Instruction::Branch { when, target: 0 }, self.unit[condition].span)
    }

    /// Reduces the value on top of the stack to `mediump` or `lowp`, or to the integers that every
    /// implementation has before GLSL 1.30 and GLSL ES 3.00.
    pub(super) fn narrow(&mut self, ty: TypeId, precision: Option<Precision>, span: Span) {
        let Some(Basic { scalar: kind, .. }) = self.unit.types.innermost(ty).basic() else {
            return;
        };
        let precision = precision.unwrap_or(Precision::High);
        if kind == ScalarType::INT && !self.unit.version.at_least(130, 300) {
            let bits = match precision {
                Precision::Low => 8,
                Precision::Medium => 10,
                Precision::High => 16,
            };
            let count = self.size(ty);
            self.emit(Instruction::Limit { count, bits }, span);
        } else if precision != Precision::High {
            let count = self.size(ty);
            self.emit(Instruction::Narrow { count, kind, precision }, span);
        }
    }

    pub(super) fn convert(&mut self, from: Basic, to: ScalarType, is_constant: bool, span: Span) {
        let operation = Operation::new(Function::Convert(to), &[from], from.with_scalar(to));
        let operation = Operation { is_constant, ..operation };
        self.emit_if(from.scalar != to, Instruction::Compute(operation), span);
    }

    /// Rearranges the top `count` scalars.
    pub(super) fn shuffle(&mut self, count: usize, picks: impl Iterator<Item = usize>, span: Span) {
        let first = self.code.picks.len() as u32;
        self.code.picks.extend(picks.map(|pick| pick as u8));
        let picked = self.code.picks.len() as u32 - first;
        self.emit(Instruction::Shuffle { count: count as u32, first, picked }, span);
    }

    fn length(&mut self, expr: &Expr, operand: ExprId) {
        let effects = self.effects[operand.index()];
        if expr.is_fixed()
            && let Err(fault) = Fault::check(
                HazardCause::EffectInLength,
                effects == Effects::Certain,
                effects == Effects::Possible,
            )
        {
            self.emit(Instruction::Fault(fault), expr.span);
        }
        let place = (!expr.is_fixed()).then(|| self.place(operand));
        let length = match (self.unit.type_of(operand), place) {
            (Type::Array { length: Some(length), .. }, _) => length,
            (Type::Basic(matrix), _) if matrix.is_matrix() => matrix.columns.into(),
            (Type::Basic(vector), _) => vector.rows.into(),
            (_, Some(place)) => return self.runtime_length(place, expr.span),
            (_, None) => 0,
        };
        self.emit(Instruction::Push(Value::from_uint(length)), expr.span);
    }

    /// The checker gives an array one element if its specialised `size` allows none at the defaults.
    pub(super) fn require_positive(&mut self, size: ExprId) {
        let Expr { ty, span, .. } = self.unit[size];
        self.value(size);
        self.emit(Instruction::Push(Value::ZERO), span);
        let (greater, truth) =
            (Function::Binary(BinaryOp::Greater), Basic::scalar(ScalarType::BOOL));
        self.emit(Instruction::Compute(Operation::new(greater, &[basic(ty); 2], truth)), span);
        let to_end = self.emit(Instruction::Branch { when: true, target: 0 }, span);
        self.emit(Instruction::Fault(Fault::Undefined(HazardCause::EmptyArray)), span);
        self.land(to_end);
    }

    fn construct(&mut self, expr: &Expr, operands: &[ExprId]) {
        let span = expr.span;
        let takes_reference = || self.referent(self.unit[operands[0]].ty).is_some();
        if self.referent(expr.ty).is_some() || expr.ty.basic().is_some() && takes_reference() {
            return self.convert_reference(expr, operands[0]);
        }
        let Some(target) = expr.ty.basic() else {
            if matches!(self.unit[expr.ty], Type::Sampler(_)) {
                return self.combine(operands, span);
            }
            let size = self.size(expr.ty);
            self.fits(0, size, span);
            return operands.iter().for_each(|&operand| self.value(operand));
        };
        let (wanted, rows) = (target.components(), usize::from(target.rows));
        let first = basic(self.unit[operands[0]].ty);
        let push = |compiler: &mut Self, one| {
            compiler.emit(Instruction::Push(Value::zero_or_one(one, target.scalar)), span);
        };
        if operands.len() == 1 && first.is_matrix() && target.is_matrix() {
            self.value(operands[0]);
            let (size, first_rows) = (first.components(), usize::from(first.rows));
            self.convert(first, target.scalar, expr.is_constant, span);
            push(self, false);
            push(self, true);
            let pick = |index: usize| match (index / rows, index % rows) {
                (column, row) if column < first.columns.into() && row < first_rows => {
                    column * first_rows + row
                }
                (column, row) => size + usize::from(column == row),
            };
            return self.shuffle(size + 2, (0..wanted).map(pick), span);
        }
        let mut given = 0;
        for &operand in operands {
            self.value(operand);
            let ty = basic(self.unit[operand].ty);
            let used = ty.components().min(wanted - given);
            let surplus = (ty.components() - used) as u32;
            self.emit_if(surplus > 0, Instruction::Pop(surplus), span);
            let from = Basic::vector(ty.scalar, used as u8);
            self.convert(from, target.scalar, self.unit[operand].is_constant, span);
            given += used;
        }
        if given < wanted && target.is_matrix() {
            push(self, false);
            self.shuffle(
                2,
                (0..wanted).map(|index| usize::from(index / rows != index % rows)),
                span,
            );
        } else if given < wanted {
            self.shuffle(1, (0..wanted).map(|_| 0), span);
        }
    }

    /// A run of binary and logical operators that lean left, translated without recursion.
    fn chain(&mut self, top: ExprId) {
        let unit = self.unit;
        let mut links = SmallVec::<[ExprId; 8]>::new();
        let mut leftmost = top;
        while let kind @ (ExprKind::Binary { left, .. } | ExprKind::Logical { left, .. }) =
            unit[leftmost].kind
        {
            let unordered = matches!(kind, ExprKind::Binary { .. }) && self.has_effects(leftmost);
            self.emit_if(unordered, Instruction::FirstOperand, unit[leftmost].span);
            self.hand_down(leftmost);
            links.push(leftmost);
            leftmost = left;
        }
        self.value(leftmost);
        for &id in links.iter().rev() {
            let expr = &unit[id];
            match expr.kind {
                ExprKind::Binary { op, left, right } => {
                    self.binary(expr, op, left, right, self.has_effects(id));
                }
                ExprKind::Logical { op, left, right } => {
                    let decisive = op == LogicalOp::Or;
                    let branch = Instruction::Branch { when: decisive, target: 0 };
                    let to_decided = self.emit(branch, unit[left].span);
                    self.value(right);
                    let to_end = self.emit(Instruction::Jump(0), expr.span);
                    self.land(to_decided);
                    self.emit(Instruction::Push(Value::from_bool(decisive)), expr.span);
                    self.land(to_end);
                }
                _ => {}
            }
            if id != top {
                self.narrow(expr.ty, self.precision(id), expr.span);
                self.trace(id);
            }
        }
    }

    /// Finishes a binary operator whose left operand is on the stack.
    fn binary(&mut self, expr: &Expr, op: BinaryOp, left: ExprId, right: ExprId, unordered: bool) {
        let (unit, span) = (self.unit, expr.span);
        let precision = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.precision(left),
            _ => self.precision(left).max(self.precision(right)),
        };
        self.emit_if(unordered, Instruction::SecondOperand, span);
        self.value(right);
        self.emit_if(unordered, Instruction::EndOperands, span);
        if let Some(referent) = self.referent(unit[left].ty) {
            return self.count_blocks(op, referent, unit[right].ty, span);
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            let count = self.size(unit[left].ty);
            self.emit(Instruction::Equal { count, negated: op == BinaryOp::NotEqual }, span);
            return;
        }
        let operands = [basic(unit[left].ty), basic(unit[right].ty)];
        let is_twice = || operands[0].scalar.is_floating() && self.is_same_place(left, right);
        let function = match op {
            BinaryOp::Subtract if is_twice() => Function::Cancel,
            BinaryOp::Multiply if is_twice() => Function::Square,
            _ => Function::Binary(op),
        };
        let operation = Operation {
            precision: precision.unwrap_or(Precision::High),
            is_constant: expr.is_constant,
            ..Operation::new(function, &operands, basic(expr.ty))
        };
        self.emit(Instruction::Compute(operation), span);
    }

    /// Whether two expressions plainly name the same memory, or are the same literal.
    pub(super) fn is_same_place(&self, left: ExprId, right: ExprId) -> bool {
        use ExprKind::{Field, Index, Literal, Swizzle, Variable};
        match (self.unit[left].kind, self.unit[right].kind) {
            (Variable(left), Variable(right)) => left == right,
            (Literal(left), Literal(right)) => left == right,
            (Field { base, field }, Field { base: other_base, field: other }) => {
                field == other && self.is_same_place(base, other_base)
            }
            (Swizzle { base, swizzle }, Swizzle { base: other_base, swizzle: other }) => {
                swizzle == other && self.is_same_place(base, other_base)
            }
            (Index { base, index }, Index { base: other_base, index: other }) => {
                self.is_same_place(index, other) && self.is_same_place(base, other_base)
            }
            _ => false,
        }
    }

    fn assign(
        &mut self,
        expr: &Expr,
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
        keep: bool,
    ) {
        let (place, stored) = (self.place(target), &self.unit[target]);
        if let Some(op) = op {
            let unordered = self.has_effects(value);
            self.emit_if(unordered, Instruction::FirstOperand, expr.span);
            self.load(place, stored.span);
            self.narrow(stored.ty, stored.precision, stored.span);
            self.binary(expr, op, target, value, unordered);
        } else {
            self.value(value);
        }
        self.narrow(stored.ty, stored.precision, expr.span);
        self.store(place, keep, expr.span);
    }

    fn increment(&mut self, expr: &Expr, target: ExprId, down: bool, postfix: bool, keep: bool) {
        let (place, ty, span) = (self.place(target), basic(expr.ty), expr.span);
        let precision = self.unit[target].precision;
        self.load(place, self.unit[target].span);
        self.narrow(expr.ty, precision, span);
        self.emit_if(keep && postfix, Instruction::Duplicate(ty.components() as u32), span);
        self.emit(Instruction::Push(Value::zero_or_one(true, ty.scalar)), span);
        let function = Function::Binary(if down { BinaryOp::Subtract } else { BinaryOp::Add });
        let operation = Operation::new(function, &[ty, Basic::scalar(ty.scalar)], ty);
        self.emit(Instruction::Compute(operation), span);
        self.narrow(expr.ty, precision, span);
        self.store(place, keep && !postfix, span);
    }
}

//! Picks the form of an expression of a given type.

use super::places::{Place, Use};
use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Op, Unary};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::{Base, Basic, Type};
use crate::version::Since;

impl Builder<'_, '_> {
    /// An expression of exactly type `ty`, with about `depth` levels of operations.
    pub(super) fn expression(&mut self, ty: Type, depth: u8) -> ExprId {
        if let Base::Reference(block) = ty.base {
            return self.passed_node(block, depth);
        }
        self.work += self.frame.flow.repeats * self.program.types.scalar_count(ty).div_ceil(2);
        // Any operation may need a guard, which calls a builtin.
        let may_operate = self.mode > Mode::Constant || self.allows(Since::CONSTANT_CALLS);
        let operation = depth
            .checked_sub(1)
            .filter(|_| may_operate)
            .and_then(|depth| self.nested(|builder| builder.operation(ty, depth)));
        operation.inspect(|&operation| self.remember(operation)).unwrap_or_else(|| self.leaf(ty))
    }

    /// Likewise, but no constant of any kind.
    pub(super) fn run_time_expression(&mut self, ty: Type, depth: u8) -> ExprId {
        let value = self.expression(ty, depth);
        if !self.program[value].is_constant && !self.is_specialized(value) {
            return value;
        }
        let anchor = self.read(ANCHOR);
        let anchor = self.program.convert(anchor, ty);
        self.program.binary(Binary::Add, value, anchor)
    }

    /// An operation on operands of `depth`, or `None` for a leaf.
    fn operation(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let is_basic = ty.basic().is_some();
        let (is_run_time, has_effects) = (self.mode > Mode::Constant, self.mode == Mode::Any);
        let form = self.choose(&[
            (Ingredient::Leaf, true),
            (Ingredient::Operator, is_basic),
            (Ingredient::Builtin, is_basic),
            (Ingredient::Constructor, true),
            (Ingredient::Conditional, true),
            (Ingredient::Selection, is_basic),
            (Ingredient::Call, has_effects),
            (Ingredient::SideEffect, has_effects),
            (Ingredient::Sequence, has_effects),
            (Ingredient::Repeat, is_run_time),
            (Ingredient::Identity, is_basic),
            (Ingredient::ConstantExpression, is_basic && is_run_time),
            (Ingredient::Length, ty == Type::INT && is_run_time),
            (Ingredient::AtomicResult, has_effects && self.has_atomics_on(ty)),
            (Ingredient::Subgroup, is_basic && self.may_cooperate()),
            (Ingredient::ImageLoad, is_basic && is_run_time && self.has_storage()),
            (Ingredient::Texture, is_basic && is_run_time),
            (Ingredient::SpecConstant, is_basic && is_run_time),
            (Ingredient::DotProduct, ty.is_integer() && is_run_time),
            (Ingredient::NarrowAccess, is_basic && is_run_time),
        ]);
        match form {
            Some(Ingredient::Operator) => self.operator(ty, depth),
            Some(Ingredient::Builtin) => self.builtin(ty, depth),
            Some(Ingredient::Constructor) => Some(self.constructor(ty, depth)),
            Some(Ingredient::Conditional) => Some(self.conditional(ty, depth)),
            Some(Ingredient::Selection) => self.selection(ty, depth),
            Some(Ingredient::Call) => self.call(Some(ty), depth),
            Some(Ingredient::SideEffect) => self.place(ty).map(|place| self.update(place, depth)),
            Some(Ingredient::Sequence) => self.sequence(ty, depth),
            Some(Ingredient::Repeat) => self.repeat(ty),
            Some(Ingredient::Identity) => self.identity(ty, depth),
            Some(Ingredient::ConstantExpression) => {
                Some(self.in_mode(Mode::Constant, |builder| builder.expression(ty, depth + 1)))
            }
            Some(Ingredient::Length) => self.length(),
            Some(Ingredient::AtomicResult) => self.own_atomic(ty, depth),
            Some(Ingredient::Subgroup) => self.subgroup_operation(ty, depth),
            Some(Ingredient::Texture) => self.look_up(ty, depth),
            Some(Ingredient::SpecConstant) => self.specialized_value(ty, depth),
            Some(Ingredient::DotProduct) => self.dot_product(ty, depth),
            Some(Ingredient::NarrowAccess) => self.narrow_load(ty),
            Some(Ingredient::ImageLoad) => self.image_value(ty),
            _ => None,
        }
    }

    /// An expression for a place that converts implicitly to `ty`.
    pub(super) fn converted(&mut self, ty: Type, depth: u8) -> ExprId {
        let ty = self.convertible_to(ty);
        self.expression(ty, depth)
    }

    /// The depth for a whole statement's expression.
    pub(super) fn depth(&mut self) -> u8 {
        self.choices.pick(&[1, 1, 2, 2, 2, 2, 3, 3])
    }

    fn conditional(&mut self, ty: Type, depth: u8) -> ExprId {
        let (condition, (then, otherwise)) = self.in_order(
            |builder| builder.expression(Type::BOOL, depth.max(1)),
            |builder| builder.in_order(|b| b.expression(ty, depth), |b| b.converted(ty, depth)),
        );
        self.program.add(Op::Conditional, ty, vec![condition, then, otherwise])
    }

    fn sequence(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let (effect, value) = self.in_order(
            |builder| builder.any_place().map(|place| builder.update(place, depth)),
            |builder| builder.expression(ty, depth),
        );
        Some(self.program.add(Op::Sequence, ty, vec![effect?, value]))
    }

    fn selection(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let basic = ty.basic()?;
        let mut whole = self.any_type();
        if whole == ty || !self.contains(whole, ty, Use::Read) {
            whole = match basic.is_matrix() {
                true if self.allows(Since::ARRAY_VALUES) && self.permits(Ingredient::AnyArray) => {
                    self.array_of(ty)
                }
                true => return None,
                false => basic.with_rows(self.choices.within(2..=4)).into(),
            };
        }
        let whole = self.expression(whole, depth.max(1));
        Some(self.select(whole, ty, Use::Read))
    }

    fn length(&mut self) -> Option<ExprId> {
        let has_length = |ty: Type| {
            ty.is_array() || ty.indexed().is_some() && self.allows(Since::GENERAL_SELECTORS)
        };
        let sized =
            self.visible(|id, facts| facts.owner.is_none() && has_length(self.program[id].ty));
        let run_time = sized.iter().copied().find(|&id| self.program[id].is_run_time_array());
        let variable = run_time
            .filter(|_| self.choices.one_in(2))
            .or_else(|| self.choices.pick_any(&sized))?;
        let value = self.program.name(variable);
        Some(self.program.add(Op::Length, Type::INT, vec![value]))
    }

    fn constructor(&mut self, ty: Type, depth: u8) -> ExprId {
        let arguments = match ty.basic() {
            Some(basic) => self.constructor_arguments(basic, depth),
            None => {
                let parts = self.program.types.parts(ty);
                let depth = if parts.len() > 3 { 0 } else { depth };
                parts.into_iter().map(|part| self.converted(part, depth)).collect()
            }
        };
        self.program.add(Op::Construct, ty, arguments)
    }

    fn constructor_arguments(&mut self, basic: Basic, depth: u8) -> Vec<ExprId> {
        let other = self.scalar_where(|scalar| scalar != basic.scalar);
        let only = match self.choices.below(6) {
            0 | 1 if !basic.is_matrix() || other.is_floating() => basic.with_scalar(other),
            2 if basic.is_matrix() && self.allows(Since::NON_SQUARE_MATRICES) => Basic {
                columns: self.choices.within(2..=4),
                rows: self.choices.within(2..=4),
                ..basic
            },
            2 if !basic.is_matrix() => Basic::vector(other, self.choices.within(basic.rows..=4)),
            _ if basic.is_scalar() => basic.with_scalar(other),
            3 => basic.with_rows(1),
            _ => return self.pieces(basic, other, depth),
        };
        vec![self.expression(only.into(), depth)]
    }

    /// Scalars and vectors that together have all components. The last may have some to spare.
    fn pieces(&mut self, basic: Basic, other: Scalar, depth: u8) -> Vec<ExprId> {
        let depth = if basic.is_matrix() { 0 } else { depth };
        let mut missing = basic.components();
        let mut pieces = Vec::new();
        while missing > 0 {
            let widest = if self.choices.one_in(8) { 4 } else { missing.min(4) };
            let narrowest = if missing > 6 { 3 } else { 1 };
            let rows = self.choices.within(narrowest..=widest).min(basic.components() - 1);
            let scalar = if self.choices.one_in(5) { other } else { basic.scalar };
            pieces.push(self.expression(Type::vector(scalar, rows), depth));
            missing = missing.saturating_sub(rows);
        }
        pieces
    }

    /// An assignment, a compound assignment, `++` or `--`.
    pub(super) fn update(&mut self, place: Place, depth: u8) -> ExprId {
        let (target, ty) = (place.expression, self.program[place.expression].ty);
        let number = ty.basic().filter(|basic| basic.scalar != Scalar::BOOL);
        // A plain assignment would lose a value that nothing has used yet.
        let keeps_value = self.facts(place.root).is_unseen || self.frame.flow.repeats > 1;
        let update = match number.filter(|_| self.choices.below(4) < 2 + u32::from(keeps_value)) {
            Some(_) if self.choices.one_in(6) => {
                let steps = [
                    Unary::PostIncrement,
                    Unary::PreIncrement,
                    Unary::PostDecrement,
                    Unary::PreDecrement,
                ];
                self.program.unary(self.choices.pick(&steps), target)
            }
            Some(basic) => {
                let op = self.number_operator(basic.scalar);
                let right = match basic.is_scalar() || self.choices.one_in(3) {
                    true => basic.with_rows(1),
                    false if op == Binary::Multiply && basic.is_matrix() => {
                        Basic { rows: basic.columns, ..basic }
                    }
                    false => basic,
                };
                let value = self.right_operand(op, right, depth);
                self.program.assign(Some(op), target, value)
            }
            None => {
                let value = self.converted(ty, depth);
                self.program.assign(None, target, value)
            }
        };
        self.note_write(place.root);
        update
    }
}

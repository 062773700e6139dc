//! Integers that are likely to be small, for indices, shift counts and selectors. They are what
//! lets most such operations go without a guard. A constant one is always in range.

use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Op, Unary, VariableId};
use crate::ingredients::Ingredient;
use crate::types::Type;
use crate::version::Since;

impl Builder<'_, '_> {
    /// An `int` or `uint` that is probably in `0..limit`.
    pub(super) fn small(&mut self, limit: u8) -> ExprId {
        self.nested(|builder| builder.small_at_run_time(limit)).unwrap_or_else(|| {
            let value = self.choices.within(0..=limit - 1);
            self.known(value)
        })
    }

    fn small_at_run_time(&mut self, limit: u8) -> Option<ExprId> {
        match self.choices.below(16) {
            _ if self.mode == Mode::Constant => None,
            0..=3 => None,
            _ if !self.allows(Since::ANY_LOOP_OR_INDEX) => {
                let counters = self.visible(|_, facts| {
                    facts.is_local && facts.is_bounded && facts.below <= Some(limit)
                });
                self.choices.pick_recent(&counters).map(|counter| self.read(counter))
            }
            _ if self.chance(Ingredient::WildOperand) => self.wild(),
            4..=11 => self.small_variable(limit).map(|variable| self.use_small(variable)),
            _ if limit < 2 => None,
            _ => Some(self.small_operation(limit)),
        }
    }

    pub(super) fn small_of(&mut self, ty: Type, limit: u8) -> ExprId {
        let small = self.small(limit);
        match (self.program[small].op, ty.basic()) {
            (Op::Literal(value), Some(basic)) if basic.is_scalar() => {
                self.program.number(ty, value.number())
            }
            _ => self.program.convert(small, ty),
        }
    }

    fn wild(&mut self) -> Option<ExprId> {
        let ty = self.integer_type();
        let any = self.expression(ty, 1);
        (!self.program[any].is_constant).then_some(any)
    }

    /// A variable that is meant to be in `0..limit`; a new input if there are few.
    pub(super) fn small_variable(&mut self, limit: u8) -> Option<VariableId> {
        let fitting = self.visible(|id, facts| {
            facts.below.is_some_and(|below| below <= limit) && self.may_read(id)
        });
        if limit > 1
            && self.has_room_for_input(Type::INT)
            && self.choices.below(3) as usize >= fitting.len()
        {
            return Some(self.small_input(limit.min(8)));
        }
        self.choices.pick_recent(&fitting)
    }

    fn use_small(&mut self, variable: VariableId) -> ExprId {
        let steps = self.may_write(variable) && self.chance(Ingredient::SideEffect);
        let value = self.read(variable);
        if !steps {
            return value;
        }
        self.note_write(variable);
        self.program.unary(Unary::PostIncrement, value)
    }

    fn small_operation(&mut self, limit: u8) -> ExprId {
        let ty = self.integer_type();
        match self.choices.below(6) {
            0 => {
                let (last, rest) = (self.program.number(ty, limit - 1), self.small_of(ty, limit));
                self.program.binary(Binary::Subtract, last, rest)
            }
            1 | 2 => {
                let share = self.choices.within(1..=limit - 1);
                let (left, right) =
                    (self.small_of(ty, share + 1), self.small_of(ty, limit - share));
                self.program.binary(Binary::Add, left, right)
            }
            3 => {
                let half = self.small_of(ty, limit.div_ceil(2));
                self.program.with_number(Binary::Multiply, half, 2)
            }
            5 if self.permits(Ingredient::Conditional) => {
                let condition = self.expression(Type::BOOL, 1);
                let [then, otherwise] = self.apart(|it| [(); 2].map(|()| it.small_of(ty, limit)));
                self.program.add(Op::Conditional, ty, vec![condition, then, otherwise])
            }
            _ => {
                let condition = self.expression(Type::BOOL, 1);
                self.program.convert(condition, ty)
            }
        }
    }

    /// Gives a variable that serves as an index another small value.
    pub(super) fn index_update(&mut self) -> Option<ExprId> {
        let variables = self.visible(|id, facts| facts.below.is_some() && self.may_write(id));
        let variable = self.choices.pick_any(&variables)?;
        let (ty, limit) = (self.program[variable].ty, self.facts(variable).below?);
        let target = self.read(variable);
        let value = if !self.allows(Since::FULL_INTEGERS) || self.choices.one_in(2) {
            self.small_of(ty, limit)
        } else {
            let current = self.read(variable);
            let next = self.program.with_number(Binary::Add, current, 1);
            self.program.with_number(Binary::Remainder, next, limit)
        };
        self.note_write(variable);
        Some(self.program.assign(None, target, value))
    }
}

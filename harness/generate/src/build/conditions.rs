//! Boolean expressions, and conditions that lean one way so that most code runs.

use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Unary, VariableId};
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::Type;

const RELATIONS: [Binary; 4] =
    [Binary::Less, Binary::Greater, Binary::LessOrEqual, Binary::GreaterOrEqual];

/// How a condition is likely to come out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaning {
    True,
    False,
    /// Both ways, between passes of a loop or between invocations if possible.
    Both,
}

impl Builder<'_, '_> {
    /// A comparison or a logical operator.
    pub(super) fn logic(&mut self, depth: u8) -> ExprId {
        match self.choices.below(12) {
            0..=4 => {
                let ty = self.scalar_where(|scalar| scalar != Scalar::BOOL).into();
                self.comparison(&RELATIONS, ty, depth)
            }
            5..=7 => {
                let ty = self.any_type();
                let is_vector = ty.basic().is_some_and(|basic| !basic.is_matrix());
                let ty = if is_vector || self.has(Ingredient::CompositeEquality) {
                    ty
                } else {
                    Type::INT
                };
                self.comparison(&[Binary::NotEqual, Binary::Equal], ty, depth)
            }
            8 => {
                let operand = self.expression(Type::BOOL, depth.max(1));
                self.program.unary(Unary::Not, operand)
            }
            10.. if self.permits(Ingredient::ShortCircuit) => {
                let op = self.choices.pick(&[Binary::And, Binary::Or]);
                let operand = |builder: &mut Self| builder.expression(Type::BOOL, depth.max(1));
                let (left, right) = self.in_order(operand, operand);
                self.program.binary(op, left, right)
            }
            _ => self.comparison(&[Binary::Xor], Type::BOOL, depth),
        }
    }

    fn comparison(&mut self, operators: &[Binary], ty: Type, depth: u8) -> ExprId {
        let (left, right) = (self.expression(ty, depth), self.converted(ty, depth.min(1)));
        self.program.compare(self.choices.pick(operators), left, right)
    }

    /// The whole condition of a statement.
    pub(super) fn condition(&mut self, leaning: Leaning) -> ExprId {
        self.sequence_point();
        let condition = self.leaning(leaning);
        self.program.free_conditions.push(condition);
        condition
    }

    fn leaning(&mut self, leaning: Leaning) -> ExprId {
        let draw = self.choices.below(8);
        let (equality, junction) = match leaning {
            Leaning::True => (Binary::NotEqual, Binary::Or),
            Leaning::False => (Binary::Equal, Binary::And),
            Leaning::Both => {
                let varying = if draw < 5 { self.varying_test() } else { None };
                return varying.unwrap_or_else(|| self.logic(1));
            }
        };
        match draw {
            0..=2 => {
                let ty = self.integer_type();
                self.comparison(&[equality], ty, 1)
            }
            3..=5 if self.permits(Ingredient::ShortCircuit) => {
                let both = |builder: &mut Self| builder.leaning(Leaning::Both);
                let (left, right) = self.in_order(both, both);
                self.program.binary(junction, left, right)
            }
            _ => self.varying_test().unwrap_or_else(|| self.logic(0)),
        }
    }

    /// A loop counter, or a small value that differs between invocations.
    pub(super) fn varying(&mut self) -> Option<VariableId> {
        let varying = self.visible(|id, facts| {
            let is_numbering = facts.differs || Some(id) == self.invocation;
            let varies = facts.is_local || facts.owner.is_some() || is_numbering;
            varies && facts.is_bounded && facts.below > Some(1)
        });
        self.choices.pick_recent(&varying)
    }

    fn varying_test(&mut self) -> Option<ExprId> {
        let variable = self.varying()?;
        let (ty, limit) = (self.value_type(variable), self.facts(variable).below?);
        let mut left = self.read(variable);
        let (op, right) = match self.choices.below(4) {
            0 => {
                let noise = self.in_mode(Mode::Pure, |builder| builder.expression(ty, 0));
                let mixed = self.program.binary(Binary::Add, left, noise);
                left = self.program.below(mixed, 2);
                (self.choices.pick(&[Binary::Equal, Binary::NotEqual]), self.program.number(ty, 0))
            }
            1 => (self.choices.pick(&[Binary::Equal, Binary::NotEqual]), self.small_of(ty, limit)),
            2 => (Binary::Equal, self.program.number(ty, self.choices.within(1..=limit - 1))),
            _ => {
                let op = self.choices.pick(&[Binary::Less, Binary::GreaterOrEqual]);
                (op, self.program.number(ty, self.choices.within(1..=limit - 1)))
            }
        };
        Some(self.program.compare(op, left, right))
    }
}

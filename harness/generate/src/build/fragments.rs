//! What only a fragment does: it ends early, becomes a helper, or looks at the rest of its quad.

use super::Builder;
use super::conditions::Leaning;
use crate::Stage;
use crate::ast::{Binary, ExprId, Op, Statement};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::types::{Basic, Type};
use crate::version::Since;

const DERIVATIVES: [&str; 9] = [
    "dFdx",
    "dFdy",
    "fwidth",
    "dFdxFine",
    "dFdyFine",
    "fwidthFine",
    "dFdxCoarse",
    "dFdyCoarse",
    "fwidthCoarse",
];

impl Builder<'_, '_> {
    /// Whether `discard` is legal here. A derivative after it would be undefined.
    pub(super) fn may_discard(&self) -> bool {
        self.stage == Stage::Fragment
            && (self.is_late || !self.has(Ingredient::Derivative))
            && (self.stores.is_none() || self.may_write(self.checksum))
    }

    /// Ends a scope, and the invocation.
    pub(super) fn discard(&mut self, out: &mut Vec<Statement>) {
        let is_spelt_out = self.has(Ingredient::Terminate) && self.choices.one_in(2);
        if is_spelt_out {
            self.enable("GL_EXT_terminate_invocation");
            self.program.need(DeviceNeed::Extension("VK_KHR_shader_terminate_invocation"));
        }
        self.program.discards = true;
        let keyword = if is_spelt_out { "terminateInvocation" } else { "discard" };
        self.end_with(Statement::Discard(keyword), out);
        if self.stores.is_some() {
            self.note_write(self.checksum);
        }
    }

    /// `demote` under a condition, or a use of whether that has happened. The invocation goes on, so
    /// derivatives may follow. Both count as changes of the checksum, which puts them in order.
    pub(super) fn demotion(&mut self, out: &mut Vec<Statement>) {
        if !self.may_write(self.checksum) {
            return;
        }
        self.enable("GL_EXT_demote_to_helper_invocation");
        self.program.need(DeviceNeed::Extension("VK_EXT_shader_demote_to_helper_invocation"));
        if self.choices.one_in(3) {
            let is_helper = self.helper_test();
            return self.keep(Some(is_helper), out);
        }
        let leaning = if self.choices.one_in(2) { Leaning::Both } else { Leaning::False };
        let condition = self.condition(leaning);
        self.note_write(self.checksum);
        self.program.discards = true;
        let statements = self.scoped(|builder, out| {
            out.push(Statement::Demote);
            if builder.choices.one_in(3) {
                builder.statement(out);
            }
        });
        out.push(Statement::If { condition, then: self.arm(statements), otherwise: None });
        // Only a neighbour can show what a helper has computed.
        if self.frame.flow.is_lockstep && self.has(Ingredient::Derivative) && self.choices.one_in(2)
        {
            self.sequence_point();
            let is_helper = self.helper_test();
            let is_helper = self.program.convert(is_helper, Scalar::FLOAT.into());
            let name = self.choices.pick(&DERIVATIVES[3..6]);
            let slope = self.program.named(name, is_helper, &[]);
            self.keep(Some(slope), out);
        }
    }

    fn helper_test(&mut self) -> ExprId {
        self.note_write(self.checksum);
        self.program.add(Op::Subgroup("helperInvocationEXT"), Type::BOOL, Vec::new())
    }

    /// A value or two for which the whole quad has to be here.
    pub(super) fn quad_statements(&mut self, out: &mut Vec<Statement>) {
        for _ in 0..self.choices.within(1..=2) {
            self.sequence_point();
            let value = self.quad_value();
            self.keep(Some(value), out);
        }
    }

    fn quad_value(&mut self) -> ExprId {
        let other = match self.choices.below(5) {
            1 | 2 if self.has(Ingredient::Texture) => self.look_up_in_quad(),
            3 | 4 if self.has(Ingredient::SubgroupQuad) => {
                let ty = self.exchanged_type(|_| true);
                self.quad_operation(ty.into(), 2)
            }
            _ => None,
        };
        other.unwrap_or_else(|| self.derivative())
    }

    /// The derivative of any value, which often changes with the pixel's position.
    fn derivative(&mut self) -> ExprId {
        let count = if self.allows(Since::FINE_DERIVATIVES) { DERIVATIVES.len() } else { 3 };
        let name = self.choices.pick(&DERIVATIVES[..count]);
        let basic = Basic::vector(Scalar::FLOAT, self.choices.within(1..=4));
        let depth = self.choices.within(0..=2);
        let mut value = self.expression(basic.into(), depth);
        if self.choices.one_in(2) {
            let (position, axis) = (self.program.name(self.position), self.choices.within(0..=1));
            let along = self.program.part(position, axis);
            value = self.program.binary(Binary::Multiply, value, along);
        }
        self.program.add(Op::Named(name), basic.into(), vec![value])
    }
}

//! Once all functions are complete: attributes on their loops and branches.

use super::Builder;
use crate::ast::Statement;
use crate::ingredients::Ingredient;

/// None promises anything of the code. The last two need SPIR-V 1.4.
const LOOP_HINTS: [&str; 6] = [
    "unroll",
    "unroll",
    "dont_unroll",
    "loop",
    "unroll, peel_count(2)",
    "unroll, partial_count(2)",
];
const BRANCH_HINTS: [&str; 4] = ["flatten", "flatten", "dont_flatten", "branch"];

impl Builder<'_, '_> {
    pub(super) fn add_hints(&mut self) {
        if !self.has(Ingredient::FlowAttribute) {
            return;
        }
        let mut functions = std::mem::take(&mut self.program.functions);
        functions.iter_mut().flat_map(|it| &mut it.body).for_each(|it| self.hint(it));
        self.program.functions = functions;
    }

    fn hint(&mut self, statement: &mut Statement) {
        let tested = match statement {
            Statement::Block(inner) => return inner.iter_mut().for_each(|it| self.hint(it)),
            Statement::Loop(the_loop) => {
                the_loop.body.iter_mut().for_each(|it| self.hint(it));
                let count = if self.program.needs.vulkan_minor >= 2 { 6 } else { 4 };
                the_loop.hint = self.pick_hint(&LOOP_HINTS[..count]);
                return;
            }
            Statement::If { condition, then, otherwise } => {
                [then].into_iter().chain(otherwise).for_each(|arm| self.hint(arm));
                *condition
            }
            Statement::Switch { selector, cases } => {
                cases.iter_mut().flat_map(|case| &mut case.body).for_each(|it| self.hint(it));
                *selector
            }
            _ => return,
        };
        if let Some(hint) = self.pick_hint(&BRANCH_HINTS) {
            self.program.branch_hints.insert(tested, hint);
        }
    }

    fn pick_hint(&mut self, hints: &[&'static str]) -> Option<&'static str> {
        let hint = self.chance(Ingredient::FlowAttribute).then(|| self.choices.pick(hints))?;
        self.program.enable("GL_EXT_control_flow_attributes");
        if hint.contains('(') {
            self.program.enable("GL_EXT_control_flow_attributes2");
        }
        Some(hint)
    }
}

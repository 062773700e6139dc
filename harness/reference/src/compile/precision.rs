//! In GLSL ES and for Vulkan, an operand without a precision takes that of what consumes it.

use shakedown_syntax::Environment;
use shakedown_typed_tree::{Argument, Builtin, Callee, Expr, ExprId, ExprKind, Precision, Type};

use super::Compiler;
use crate::scalar::ScalarType;

impl Compiler<'_> {
    /// The precision of an expression whose consumer has been reached.
    pub(super) fn precision(&self, id: ExprId) -> Option<Precision> {
        self.precisions[id.index()]
    }

    /// Gives `operand` this precision, unless it has its own.
    pub(super) fn inherit(&mut self, operand: ExprId, precision: Option<Precision>) {
        let own = &mut self.precisions[operand.index()];
        *own = own.or(precision);
    }

    /// Passes the precision of an operation on to its operands. If there is none, they get the
    /// default of their type, but a constant expression is evaluated in full.
    pub(super) fn hand_down(&mut self, id: ExprId) {
        let (unit, expr) = (self.unit, &self.unit[id]);
        if !unit.version.is_es() && unit.environment == Environment::OpenGl {
            return;
        }
        let outer = self.precision(id);
        let is_bool = expr.ty.basic().is_some_and(|basic| basic.scalar == ScalarType::BOOL);
        let mut share = |operands: &[ExprId], precision: Option<Precision>| {
            for &operand in operands {
                let default = match unit[operand].ty.basic().map(|basic| basic.scalar) {
                    Some(ScalarType::FLOAT) => unit.lowest_defaults.float,
                    Some(ScalarType::INT | ScalarType::UINT) => unit.lowest_defaults.int,
                    _ => None,
                };
                self.inherit(operand, precision.or(default.filter(|_| !expr.is_constant)));
            }
        };
        match (expr.kind, unit[expr.ty]) {
            (ExprKind::Binary { left, right, .. }, _) if is_bool => {
                share(&[left, right], unit[left].precision.max(unit[right].precision));
            }
            (ExprKind::Binary { left, right, .. }, _) => share(&[left, right], outer),
            (ExprKind::Conditional { then, otherwise, .. }, _) => share(&[then, otherwise], outer),
            (
                ExprKind::Unary { operand, .. }
                | ExprKind::Assign { value: operand, .. }
                | ExprKind::Swizzle { base: operand, .. }
                | ExprKind::Index { base: operand, .. },
                _,
            ) => share(&[operand], outer),
            (ExprKind::Sequence(operands), _) => {
                share(&unit[operands][unit[operands].len() - 1..], outer);
            }
            (ExprKind::Construct(operands), Type::Struct(structure)) => {
                for (&operand, field) in unit[operands].iter().zip(&unit[structure].fields) {
                    share(&[operand], field.qualifiers.precision);
                }
            }
            (ExprKind::Construct(operands), _) => {
                let highest = unit[operands].iter().filter_map(|&it| unit[it].precision).max();
                share(&unit[operands], highest.or(outer));
            }
            (ExprKind::Call { callee: Callee::User(function), arguments }, _) => {
                for (argument, &formal) in unit[arguments].iter().zip(&unit[function].parameters) {
                    share(&[argument.expr], unit[formal].qualifiers.precision);
                }
            }
            (ExprKind::Call { callee: Callee::Builtin(_) | Callee::Device(_), arguments }, _) => {
                let highest = unit[arguments].iter().map(|it| unit[it.expr].precision).max();
                let precision = match (highest.flatten(), expr.precision) {
                    // The result has a fixed precision, which says nothing of the arguments.
                    (None, Some(_)) => Some(Precision::High),
                    (highest, _) if is_bool => highest,
                    (highest, own) => highest.max(own).or(outer),
                };
                unit[arguments].iter().for_each(|argument| share(&[argument.expr], precision));
            }
            _ => {}
        }
    }

    /// The precision at which a builtin works on its `inputs`.
    pub(super) fn of_call<'b>(
        &self,
        call: &Expr,
        builtin: Builtin,
        inputs: impl Iterator<Item = &'b Argument>,
    ) -> Precision {
        // The offset and the width of a bit field have no say.
        let count = match builtin {
            Builtin::BitfieldExtract => 1,
            Builtin::BitfieldInsert => 2,
            _ => usize::MAX,
        };
        let precisions = inputs.take(count).map(|input| self.precision(input.expr));
        precisions.fold(call.precision, Ord::max).unwrap_or(Precision::High)
    }
}

//! Shapes that make optimisers fire, and that independent choices would seldom produce.

use super::places::Use;
use super::scope::Facts;
use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Op, Statement, Unary, VariableId};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};
use crate::version::Since;

/// A formula copies its atoms, so formulas within large atoms would grow exponentially.
const MAX_ATOM_SIZE: u32 = 60;

impl Builder<'_, '_> {
    /// Keeps an expression for repeating, if it has no side effects.
    pub(super) fn remember(&mut self, id: ExprId) {
        let mut size = 0;
        let is_pure = self.program.all(id, &mut |expression| {
            size += 1;
            match expression.op {
                Op::Assign(_) | Op::Call(_) | Op::Named(_) | Op::Subgroup(_) => false,
                Op::Unary(op) => {
                    matches!(op, Unary::Plus | Unary::Negate | Unary::Not | Unary::Complement)
                }
                Op::Builtin(builtin) => !builtin.has_outputs(),
                _ => true,
            }
        });
        if is_pure && size <= 16 && !self.program[id].is_constant {
            self.frame.recent.push(id);
        }
    }

    fn variables_in(&self, id: ExprId) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.program.all(id, &mut |expression| {
            if let Op::Variable(variable) = expression.op {
                variables.push(variable);
            }
            true
        });
        variables
    }

    /// An earlier expression again, exactly or with one difference that a compiler could overlook.
    pub(super) fn repeat(&mut self, ty: Type) -> Option<ExprId> {
        let is_usable = |variable| !self.facts(variable).is_hidden && self.may_read(variable);
        let earlier = self.frame.recent.iter().copied().filter(|&id| self.program[id].ty == ty);
        let earlier: Vec<_> =
            earlier.filter(|&id| self.variables_in(id).into_iter().all(is_usable)).collect();
        let original = self.choices.pick_recent(&earlier)?;
        self.variables_in(original).into_iter().for_each(|variable| self.note_read(variable));
        Some(if self.choices.one_in(2) {
            self.near_copy(original)
        } else {
            self.program.copy(original)
        })
    }

    pub(super) fn near_copy(&mut self, original: ExprId) -> ExprId {
        let first = self.size();
        let copy = self.program.copy(original);
        // A constant may be an index or a divisor that has to keep its value.
        let nodes = (first..self.size()).map(ExprId).filter(|&id| !self.program[id].is_constant);
        let nodes: Vec<_> = nodes
            .filter(|&id| matches!(self.program[id].op, Op::Swizzle(..) | Op::Binary(_)))
            .collect();
        if let Some(id) = self.choices.pick_any(&nodes) {
            self.vary(id);
        }
        copy
    }

    /// Two calls side by side, which a compiler must not take for the same.
    pub(super) fn near_twins(&mut self, out: &mut Vec<Statement>) {
        let Some(call) = self.in_mode(Mode::Pure, |builder| builder.any_builtin(0)) else { return };
        let operands = self.program[call].operands.clone();
        let position = self.choices.below(operands.len() as u32) as usize;
        let operand = operands[position];
        if let Some(vector) = self.program[operand].ty.basic()
            && !vector.is_scalar()
            && !vector.is_matrix()
        {
            self.program[call].operands[position] =
                self.swizzle(operand, vector, vector.rows, Use::Read);
        }
        let twin = self.near_copy(call);
        self.keep(Some(call), out);
        self.keep(Some(twin), out);
    }

    fn vary(&mut self, id: ExprId) {
        use Binary::*;
        let rows = |id: ExprId| self.program[id].ty.basic().map_or(1, |basic| basic.rows);
        let (own_rows, source_rows) = (rows(id), rows(self.program[id].operands[0]));
        let node = &mut self.program[id];
        match &mut node.op {
            Op::Swizzle(components, _) => {
                let last = &mut components[usize::from(own_rows - 1)];
                *last = (*last + 1) % source_rows;
            }
            Op::Binary(op @ (Less | Greater)) if self.choices.one_in(2) => {
                *op = if *op == Less { LessOrEqual } else { GreaterOrEqual };
            }
            Op::Binary(op @ Equal) => *op = NotEqual,
            Op::Binary(Add | Subtract | Less | Greater | BitAnd | BitOr | BitXor) => {
                node.operands.swap(0, 1)
            }
            _ => {}
        }
    }

    /// A small formula in which two values and the neutral constants come up again and again. Most
    /// algebraic rules match such a formula, and so do their near misses.
    pub(super) fn identity(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let basic = ty.basic().filter(|basic| {
            !basic.is_matrix() && (basic.is_scalar() || basic.scalar != Scalar::BOOL)
        })?;
        if self.choices.one_in(2)
            && let Some(idiom) = self.idiom(basic)
        {
            return Some(idiom);
        }
        let depth = if ty == Type::BOOL { 1 } else { depth.min(1) };
        let before = self.size();
        let atoms = self.in_mode(Mode::Pure, |builder| {
            [builder.expression(ty, depth), builder.expression(ty, 0)]
        });
        Some(if self.size() - before > MAX_ATOM_SIZE {
            atoms[0]
        } else {
            self.formula(basic, atoms, 2)
        })
    }

    fn formula(&mut self, basic: Basic, atoms: [ExprId; 2], depth: u8) -> ExprId {
        let ty = Type::from(basic);
        if depth == 0 || depth == 1 && self.choices.one_in(3) {
            return self.program.copy(atoms[usize::from(self.choices.one_in(3))]);
        }
        let left = self.formula(basic, atoms, depth - 1);
        let is_bool = basic.scalar == Scalar::BOOL;
        let op = match self.choices.below(8) {
            0 | 1 => {
                let op = if is_bool { Unary::Not } else { self.prefix_operator(basic.scalar) };
                return self.program.unary(op, left);
            }
            _ if is_bool => {
                let first = if self.permits(Ingredient::ShortCircuit) { 0 } else { 2 };
                self.choices.pick(&[Binary::And, Binary::Or, Binary::Xor, Binary::Equal][first..])
            }
            2 if basic.scalar.is_floating() || self.allows(Since::FULL_INTEGERS) => {
                let right = self.formula_operand(basic, atoms, depth);
                let name = self.choices.pick(&["min", "max"]);
                return self.program.add(Op::Named(name), ty, vec![left, right]);
            }
            3 if basic.is_scalar() && self.permits(Ingredient::Conditional) => {
                let [first, second] = atoms.map(|atom| self.program.copy(atom));
                let op = self.choices.pick(&[Binary::Less, Binary::GreaterOrEqual, Binary::Equal]);
                let condition = self.program.compare(op, first, second);
                let right = self.formula_operand(basic, atoms, depth);
                return self.program.add(Op::Conditional, ty, vec![condition, left, right]);
            }
            _ => self.number_operator(basic.scalar),
        };
        let right = match op {
            Binary::ShiftLeft | Binary::ShiftRight | Binary::Divide | Binary::Remainder => {
                self.in_mode(Mode::Constant, |builder| builder.right_operand(op, basic, 0))
            }
            _ => self.formula_operand(basic, atoms, depth),
        };
        self.program.binary(op, left, right)
    }

    fn formula_operand(&mut self, basic: Basic, atoms: [ExprId; 2], depth: u8) -> ExprId {
        if !self.choices.one_in(3) {
            return self.formula(basic, atoms, depth - 1);
        }
        let number = self.choices.pick(&[0, 1, -1, 2]);
        let constant = self.program.literal(Value::wrapping(basic.scalar, number));
        self.program.convert(constant, basic.into())
    }

    /// Two variables take each other's values, or a vector takes its own components.
    pub(super) fn rotation(&mut self, out: &mut Vec<Statement>) {
        let targets = self.targets(|builder, id| builder.is_value(builder.value_type(id)));
        let Some(first) = self.choices.pick_recent(&targets) else { return };
        let ty = self.value_type(first);
        let partners = self.targets(|builder, id| id != first && builder.value_type(id) == ty);
        if let Some(vector) = ty.basic().filter(|basic| !basic.is_scalar() && !basic.is_matrix())
            && (partners.is_empty() || self.choices.one_in(2))
        {
            let rows = self.choices.within(2..=vector.rows);
            let target = self.place_in(first, vector.with_rows(rows).into()).expression;
            let source = self.read(first);
            let source = self.swizzle(source, vector, rows, Use::Read);
            self.note_write(first);
            out.push(Statement::Expression(self.program.assign(None, target, source)));
        } else if let Some(second) = self.choices.pick_recent(&partners) {
            self.rotate(first, second, out);
        }
    }

    /// A swap, or a step like that of the Fibonacci numbers.
    pub(super) fn rotate(
        &mut self,
        first: VariableId,
        second: VariableId,
        out: &mut Vec<Statement>,
    ) {
        let ty = self.value_type(first);
        let mut saved = self.read(first);
        if ty.scalar().is_some_and(|scalar| scalar != Scalar::BOOL) && self.choices.one_in(2) {
            let other = self.read(second);
            saved = self.program.binary(
                self.choices.pick(&[Binary::Add, Binary::Subtract]),
                saved,
                other,
            );
        }
        let temporary = self.declare("t", saved, Facts::default(), out);
        for (target, source) in [(first, second), (second, temporary)] {
            let value = self.read(source);
            out.push(self.set(target, value));
        }
    }

    /// `if (i < n) a[i] = x;` or `if (d != 0) x /= d;`: an operation that must not be hoisted.
    pub(super) fn checked_use(&mut self) -> Option<Statement> {
        let place = self.any_place()?;
        let ty = self.program[place.expression].ty;
        let indexed =
            ty.indexed().filter(|_| !matches!(self.program[place.expression].op, Op::Swizzle(..)));
        let fits = if indexed.is_some() { Scalar::is_int_or_uint } else { Scalar::is_integer };
        let own = ty.scalar().filter(|&scalar| fits(scalar));
        let operand_type = own.unwrap_or_else(|| self.int_or_uint()).into();
        let tested = self.in_mode(Mode::Pure, |builder| builder.expression(operand_type, 1));
        if self.program[tested].is_constant {
            return None;
        }
        let operand = self.program.copy(tested);
        let (condition, action) = match indexed {
            // As a `uint`, a negative index fails the same test.
            Some(_) if !self.permits(Ingredient::Uint) => return None,
            Some((element, count)) => {
                let (index, limit) = (
                    self.program.convert(tested, Type::UINT),
                    self.program.number(Type::UINT, count),
                );
                let target = self.program.index(Op::Index, place.expression, operand);
                let value = self.expression(element, 1);
                (
                    self.program.compare(Binary::Less, index, limit),
                    self.program.assign(None, target, value),
                )
            }
            None if ty.is_integer() => {
                let zero = self.program.number(operand_type, 0);
                let division = self.program.assign(Some(Binary::Divide), place.expression, operand);
                (self.program.compare(Binary::NotEqual, tested, zero), division)
            }
            None => return None,
        };
        self.note_write(place.root);
        Some(Statement::when(condition, Statement::Expression(action)))
    }
}

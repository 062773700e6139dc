//! Specialisation constants: as inputs, in expressions that a driver folds, and in sizes.
//!
//! Nothing that needs a true constant gets one. To the rest of the builder it is a read-only input.

use super::scope::Facts;
use super::{Builder, Mode};
use crate::ast::{
    Binary, Expr, ExprId, Op, SizeStyle, SpecializedSize, Statement, Storage, Unary, Variable,
    VariableId,
};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::Type;

impl Builder<'_, '_> {
    /// An ID that is still free. They need not be dense.
    fn constant_id(&mut self) -> u32 {
        self.next_constant_id += self.choices.pick(&[1, 1, 1, 2, 9]);
        self.next_constant_id - 1
    }

    /// A new constant of a scalar type. `values` gives its default, and what the test may give it.
    pub(super) fn specialization_constant(
        &mut self,
        ty: Type,
        facts: Facts,
        values: impl Fn(&mut Self, Type) -> Vec<Value>,
    ) -> VariableId {
        let default = values(self, ty)[0];
        // A script gives only values of 32 bits.
        let is_given = default.scalar().bits() == 32 && !self.choices.one_in(4);
        let given = is_given.then(|| values(self, ty)[0]);
        let constant = self.constant_with(default, given, facts);
        self.globals.push(constant);
        constant
    }

    fn constant_with(&mut self, default: Value, given: Option<Value>, facts: Facts) -> VariableId {
        let (storage, default) =
            (Storage::Specialized(self.constant_id()), self.program.literal(default));
        let constant = self.holding("K", default, storage, facts);
        self.program[constant].contents = given.into_iter().collect();
        self.program.globals.push(constant);
        constant
    }

    /// Now and then leaves one axis of the workgroup to the test.
    pub(super) fn specialize_local_size(&mut self) {
        // The size is a `uint`.
        let is_possible = self.has(Ingredient::SpecConstant) && self.permits(Ingredient::Uint);
        if !is_possible || !self.choices.one_in(3) {
            return;
        }
        let axis = self.program.local_size.iter().rposition(|&size| size > 1).unwrap_or(0);
        let (id, default) = (self.constant_id(), self.choices.pick(&[1, 1, 2, 7]));
        self.program.specialized_size = Some(SpecializedSize { axis, id, default });
        for variable in &mut self.program.variables {
            if variable.name == "gl_WorkGroupSize" {
                variable.storage = Storage::Builtin;
            }
        }
    }

    /// Once the program is complete: a shared array of which only single elements are used, by
    /// invocation, follows a specialised workgroup in its size.
    pub(super) fn specialize_shared_arrays(&mut self) {
        let Some(SpecializedSize { axis, .. }) = self.program.specialized_size else { return };
        let count = self.program.local_size[axis];
        for array in self.program.globals.clone() {
            let (variable, nodes) = (&self.program[array], &self.program.expressions);
            if variable.storage != Storage::Shared
                || variable.initializer.is_some()
                || variable.ty.sizes().next() != Some(count)
            {
                continue;
            }
            let names_it = |op| op == Op::Variable(array);
            let is_element =
                |it: &&Expr| it.op == Op::OwnElement && names_it(self.program[it.operands[0]].op);
            if nodes.iter().filter(|it| names_it(it.op)).count()
                == nodes.iter().filter(is_element).count()
            {
                let vector = Type::vector(Scalar::UINT, 3);
                let sizes = self.builtin_variable("gl_WorkGroupSize", vector, Facts::default());
                let sizes = self.program.name(sizes);
                self.program[array].size_style =
                    SizeStyle::Specialized(self.program.part(sizes, axis as u8));
            }
        }
    }

    /// An expression of specialisation constants, which may get a global name.
    pub(super) fn specialized_value(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let basic = ty.basic().filter(|it| !it.is_matrix())?;
        if basic.scalar != Scalar::BOOL && !basic.scalar.is_int_or_uint() {
            return None;
        }
        let value = self.specialized(ty, depth.clamp(1, 2));
        if self.choices.one_in(2) {
            return Some(value);
        }
        let constant = self.holding("K", value, Storage::Const, Facts::default());
        self.program.globals.push(constant);
        self.globals.push(constant);
        Some(self.read(constant))
    }

    /// Whether a driver may evaluate it when it makes the pipeline, even if it is in dead code.
    pub(super) fn is_specialized(&self, id: ExprId) -> bool {
        let Expr { op, ref operands, is_constant, .. } = self.program[id];
        let is_early = |&it: &ExprId| self.program[it].is_constant || self.is_specialized(it);
        self.has(Ingredient::SpecConstant)
            && !is_constant
            && match op {
                Op::Variable(variable) => match &self.program[variable] {
                    Variable { storage: Storage::Const, initializer, .. } => {
                        initializer.iter().any(is_early)
                    }
                    Variable { storage, name, .. } => {
                        matches!(storage, Storage::Specialized(_)) || name == "gl_WorkGroupSize"
                    }
                },
                _ => operands.iter().all(is_early),
            }
    }

    /// An integer from 1 to 64.
    pub(super) fn safe_divisor(&mut self, any: ExprId) -> ExprId {
        let masked = self.program.with_number(Binary::BitAnd, any, 63);
        self.program.with_number(Binary::Add, masked, 1)
    }

    /// It has only the operations that keep it a specialisation constant, and needs no guard.
    fn specialized(&mut self, ty: Type, depth: u8) -> ExprId {
        let basic = ty.basic().expect("only scalars and vectors are specialised");
        let below = depth.saturating_sub(1);
        match self.choices.below(8) {
            draw if !basic.is_scalar() && (depth == 0 || draw < 3 || !ty.is_integer()) => {
                let parts = (0..basic.rows).map(|_| self.specialized(basic.scalar.into(), 0));
                let parts = parts.collect();
                self.program.add(Op::Construct, ty, parts)
            }
            _ if depth == 0 => self.specialized_leaf(ty),
            0 if self.permits(Ingredient::Conditional) => {
                let operands = [Type::BOOL, ty, ty].map(|ty| self.specialized(ty, below));
                self.program.add(Op::Conditional, ty, operands.into())
            }
            1 => {
                let other = self.scalar_where(|it| it == Scalar::BOOL || it.is_int_or_uint());
                let value = self.specialized(basic.with_scalar(other).into(), below);
                self.program.convert(value, ty)
            }
            _ if ty == Type::BOOL => self.specialized_test(below),
            3 => {
                let vector = basic.with_rows(self.choices.within(2..=4));
                let value = self.specialized(vector.into(), below);
                self.swizzle(value, vector, basic.rows, super::places::Use::Read)
            }
            4 => {
                let operand = self.specialized(ty, below);
                self.program.unary(Unary::Negate, operand)
            }
            _ => self.specialized_arithmetic(ty, below),
        }
    }

    fn specialized_test(&mut self, depth: u8) -> ExprId {
        use Binary::*;
        let (ty, operators): (_, &[_]) = match self.choices.below(4) {
            0 if self.permits(Ingredient::ShortCircuit) => (Type::BOOL, &[And, Or]),
            1 => (Type::BOOL, &[Xor, Equal, NotEqual]),
            _ => (
                self.integer_type(),
                &[Less, Greater, LessOrEqual, GreaterOrEqual, Equal, NotEqual],
            ),
        };
        let (left, right) = (self.specialized(ty, depth), self.specialized(ty, 0));
        let test = self.program.compare(self.choices.pick(operators), left, right);
        if self.choices.one_in(4) { self.program.unary(Unary::Not, test) } else { test }
    }

    fn specialized_arithmetic(&mut self, ty: Type, depth: u8) -> ExprId {
        let op = self.number_operator(ty.scalar().expect("it is an integer"));
        let mut left = self.specialized(ty, depth);
        let mut right =
            if self.choices.one_in(3) { self.literal(ty) } else { self.specialized(ty, depth) };
        match op {
            Binary::ShiftLeft | Binary::ShiftRight => {
                right = self.program.with_number(Binary::BitAnd, right, 31);
            }
            Binary::Divide | Binary::Remainder => right = self.safe_divisor(right),
            _ => {}
        }
        if op == Binary::Remainder {
            left = self.program.with_number(Binary::BitAnd, left, i32::MAX);
        }
        self.program.binary(op, left, right)
    }

    fn specialized_leaf(&mut self, ty: Type) -> ExprId {
        let earlier = self.visible(|id, _| {
            matches!(self.program[id].storage, Storage::Specialized(_)) && self.program[id].ty == ty
        });
        let is_new = self.choices.below(3) as usize >= earlier.len();
        let constant = match self.choices.pick_any(&earlier) {
            Some(constant) if !is_new => constant,
            _ => self.specialization_constant(ty, Facts::default(), Self::values),
        };
        self.read(constant)
    }

    /// An array whose size the test decides. It is filled, changed and read, and then not used again,
    /// since it is no value as a whole.
    pub(super) fn specialized_array(&mut self, out: &mut Vec<Statement>) {
        let element = self.any_type();
        let element = Type::new(element.base);
        let (given, default) = (self.choices.within(1..=4), self.choices.within(1..=6));
        let [given_value, default] = [given, default].map(|it| Value::Int(it.into()));
        let constant = self.constant_with(default, Some(given_value), Facts::default());
        let name = self.program.name(constant);
        let (count, size) = match self.choices.below(3) {
            0 => (given, name),
            1 => (given + 2, self.program.with_number(Binary::Add, name, 2)),
            _ => (given * 2, self.program.with_number(Binary::Multiply, name, 2)),
        };
        let array = self.variable("a", element.array(count), Storage::Plain, Facts::default());
        self.program[array].size_style = SizeStyle::Specialized(size);
        if self.frame.call_depth == 0 && self.choices.one_in(3) {
            self.program.globals.push(array);
        } else {
            out.push(Statement::Declare(vec![array]));
        }
        let length = |builder: &mut Self| {
            let whole = builder.program.name(array);
            builder.program.add(Op::Length, Type::INT, vec![whole])
        };
        let assign = |builder: &mut Self, target| {
            let value = builder.expression(element, 1);
            Statement::Expression(builder.program.assign(None, target, value))
        };
        let mut filling = self.plain_for(count, |builder, counter, out| {
            let (whole, index) = (builder.program.name(array), builder.program.name(counter));
            let target = builder.program.index(Op::OwnElement, whole, index);
            out.push(assign(builder, target));
        });
        if let Statement::Loop(the_loop) = &mut filling {
            let (counter, bound) = (self.program.name(the_loop.counters[0]), length(self));
            the_loop.condition = Some(self.program.compare(Binary::Less, counter, bound));
        }
        out.push(filling);
        for is_written in [true, false, false] {
            self.sequence_point();
            let any = self.in_mode(Mode::Pure, |builder| builder.run_time_expression(Type::INT, 1));
            let (any, length) = (self.program.with_number(Binary::BitAnd, any, 0xff), length(self));
            let index = self.program.binary(Binary::Remainder, any, length);
            let whole = self.program.name(array);
            let place = self.program.index(Op::OwnElement, whole, index);
            if is_written {
                out.push(assign(self, place));
            } else {
                self.keep(Some(place), out);
            }
        }
    }
}

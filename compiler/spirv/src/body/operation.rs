//! The IR's pure operations.

use shakedown_ir::{Flags, Numeric, Op as Operation, Operand, Properties, Scalar, Type};
use spirv::{Decoration, Op};

use super::Body;
use crate::instructions::{CONTRACTIBLE, Form, form};
use crate::module::{Id, Set, Target, Words};

impl Body<'_, '_> {
    pub(super) fn operation(&mut self, op: Operation, ty: Type, operands: &[Operand]) -> Id {
        let (Type::Numeric(result), Type::Numeric(first)) = (ty, self.type_of(operands[0])) else {
            unreachable!("operations work on scalars, vectors and matrices")
        };
        if op == Operation::Mul
            && let Some((at, scalar)) = self.scaling(result, operands)
        {
            let op = if result.is_matrix() { Op::MatrixTimesScalar } else { Op::VectorTimesScalar };
            let factors = self.operands(&[operands[1 - at], scalar]);
            return self.emit_form(Form::Core(op), ty, &factors);
        }
        if !result.is_matrix() || !op.properties().contains(Properties::COMPONENTWISE) {
            let operands = self.operands(operands);
            return self.operate(op, result, first, &operands);
        }
        let mut columns = Words::new();
        for index in 0..result.columns {
            let parts = operands.iter().map(|&matrix| self.column(first.column(), matrix, index));
            let parts: Words = parts.collect();
            let column = self.operate(op, result.column(), first.column(), &parts);
            self.relax_result(column, result.column().into());
            columns.push(column);
        }
        self.emit(Op::CompositeConstruct, ty, &columns)
    }

    /// Does an operation whose first operand has the type `first`.
    fn operate(&mut self, op: Operation, result: Numeric, first: Numeric, ids: &[Id]) -> Id {
        if op.conversion_target().is_some() {
            return self.convert_value(first, result.kind, ids[0]);
        }
        let (form, ty) = (form(op, first.kind), result.into());
        match op {
            Operation::MulHigh => self.one_of_two(form, [first, first], 1, ids),
            Operation::FrexpSignificand | Operation::FrexpExponent => {
                let results = [first, first.with_kind(Scalar::INT)];
                self.one_of_two(form, results, (op == Operation::FrexpExponent).into(), ids)
            }
            _ => self.emit_form(form, ty, ids),
        }
    }

    /// Result `wanted` of an instruction that gives a struct of two.
    fn one_of_two(&mut self, form: Form, results: [Numeric; 2], wanted: u32, ids: &[Id]) -> Id {
        let types = results.map(|ty| self.context.numeric_type(ty));
        let pair = self.context.module.ty(Op::TypeStruct, &types);
        let both = match form {
            Form::Core(op) => self.shared(op, pair, ids),
            Form::Extended(op) => {
                let set = self.context.module.extended_set(Set::Glsl);
                self.shared(Op::ExtInst, pair, &[set, op as u32, ids[0]])
            }
        };
        self.emit_as(Op::CompositeExtract, types[wanted as usize], &[both, wanted])
    }

    #[inline]
    pub(super) fn emit_form(&mut self, form: Form, ty: Type, operands: &[Id]) -> Id {
        let ty = self.context.ty(ty);
        let id = match form {
            Form::Core(op) => self.emit_as(op, ty, operands),
            Form::Extended(op) => self.emit_extended(op, ty, operands),
        };
        if self.marks.flags.contains(Flags::PRECISE) && CONTRACTIBLE.contains(&form) {
            self.context.module.decorate(Target::Whole(id), Decoration::NoContraction, &[]);
        }
        id
    }
}

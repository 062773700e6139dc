//! Evaluates constant expressions with the IR's arithmetic, for the checker and for lowering.

use rustc_hash::FxHashMap;
use shakedown_ir::{Intrinsic, Lane, Numeric, Op, Scalar};
use shakedown_typed_tree::{
    Argument, BinaryOp, Builtin, Callee, ExprId, ExprKind, LogicalOp, Storage, Type, TypeId, Unit,
    VariableId,
};
use smallvec::SmallVec;

use crate::library::{Body, Implementation, implementation, on_words};
use crate::operations::{Arithmetic, numeric};
use crate::query::{ChainLink, literal_value, operator_chain, static_length};
use crate::values::{Folded, Number, Values};

/// Why an expression has no value at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldError {
    /// It depends on something that is known only at run time.
    NotConstant,
    /// GLSL leaves its value undefined, as for `1 / 0`.
    Undefined,
}

type Folding<T = Folded> = Result<T, FoldError>;

/// Folds the expressions of one unit, which may grow between calls. A specialised expression gives
/// the value that it has with every specialisation constant at its default.
#[derive(Default)]
pub struct Folder {
    values: Values,
    /// The value of every variable up to the last one needed, by id.
    variables: Vec<Folding>,
    /// Earlier answers, so that nested requests, as for `a[a[a[0]]]`, take linear time.
    answers: FxHashMap<ExprId, Folding>,
}

impl Folder {
    /// The value of an integer or a `bool`.
    pub fn integer(&mut self, unit: &Unit, expr: ExprId) -> Folding<i128> {
        let folded = self.fold(unit, expr);
        self.answers.insert(expr, folded);
        self.as_integer(folded?)
    }

    /// Every integer in a scalar, a vector or an array of those. `{}` gives a single 0.
    pub fn integers(&mut self, unit: &Unit, expr: ExprId) -> Folding<SmallVec<[i128; 8]>> {
        let whole = [self.fold(unit, expr)?];
        let elements = match whole {
            [Folded::Aggregate(parts)] => self.values.parts(parts),
            _ => &whole,
        };
        let mut integers = SmallVec::new();
        for &element in elements {
            if element == Folded::Null {
                integers.push(0);
                continue;
            }
            let Folded::Number(number) = element else { return Err(FoldError::Undefined) };
            let scalar = self.values.shape(number).kind;
            for &lane in self.values.components(number) {
                integers.push(lane.integer(scalar).ok_or(FoldError::Undefined)?);
            }
        }
        Ok(integers)
    }

    /// Where the results of [`Folder::fold`] live.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The value of an expression. Its undefined components are poison.
    pub fn fold(&mut self, unit: &Unit, expr: ExprId) -> Folding {
        if let Some(&known) = self.answers.get(&expr) {
            return known;
        }
        let ty = unit[expr].ty;
        let number = match unit[expr].kind {
            ExprKind::Literal(literal) => {
                let (ty, lane) = literal_value(literal);
                self.values.scalar(ty, lane)
            }
            ExprKind::Null => return Ok(self.values.null(ty)),
            ExprKind::Variable(variable) => return self.variable(unit, variable),
            ExprKind::Field { base, field } => {
                let base = self.fold(unit, base)?;
                return Ok(self.part(base, Some(field), ty));
            }
            ExprKind::Index { base, index } => {
                let (base, index) = (self.fold(unit, base)?, self.fold(unit, index)?);
                let index = self.as_integer(index).ok().and_then(|index| index.try_into().ok());
                return Ok(self.part(base, index, ty));
            }
            ExprKind::Swizzle { base, swizzle } => {
                let base = self.number(unit, base)?;
                self.values.pick(base, swizzle.components())
            }
            ExprKind::Length(operand) => {
                let length = static_length(unit, operand).ok_or(FoldError::NotConstant)?;
                self.values.scalar(Numeric::INT, length)
            }
            ExprKind::Convert(operand) => return self.construct(unit, ty, &[operand]),
            ExprKind::Construct(arguments) => return self.construct(unit, ty, &unit[arguments]),
            ExprKind::Unary { op, operand } => {
                let operand = self.number(unit, operand)?;
                self.values.unary(op, operand)
            }
            ExprKind::Binary { .. } | ExprKind::Logical { .. } => return self.chain(unit, expr),
            ExprKind::Conditional { condition, then, otherwise } => {
                let condition = self.fold(unit, condition)?;
                return match self.as_integer(condition) {
                    Ok(chosen) => self.fold(unit, if chosen != 0 { then } else { otherwise }),
                    Err(_) => Ok(self.values.undefined(ty)),
                };
            }
            ExprKind::Sequence(operands) => {
                let mut operands = unit[operands].iter();
                return operands.try_fold(Folded::Undefined, |_, &next| self.fold(unit, next));
            }
            ExprKind::Call { callee: Callee::Builtin(builtin), arguments } => {
                self.call(unit, builtin, &unit[arguments], ty)?
            }
            ExprKind::String(_)
            | ExprKind::Call { .. }
            | ExprKind::Assign { .. }
            | ExprKind::Increment { .. } => {
                return Err(FoldError::NotConstant);
            }
        };
        Ok(Folded::Number(number))
    }

    fn number(&mut self, unit: &Unit, expr: ExprId) -> Folding<Number> {
        match self.fold(unit, expr)? {
            Folded::Number(number) => Ok(number),
            Folded::Aggregate(_) | Folded::Null | Folded::Undefined => Err(FoldError::NotConstant),
        }
    }

    fn as_integer(&self, value: Folded) -> Folding<i128> {
        let Folded::Number(number) = value else { return Err(FoldError::NotConstant) };
        let (scalar, lane) = (self.values.shape(number).kind, self.values.components(number)[0]);
        let value =
            if scalar == Scalar::BOOL { lane.bits().map(i128::from) } else { lane.integer(scalar) };
        value.ok_or(FoldError::Undefined)
    }

    /// The value of a `const` variable.
    pub fn variable(&mut self, unit: &Unit, variable: VariableId) -> Folding {
        // In order, so that a long chain of variables needs no deep recursion.
        while self.variables.len() <= variable.index() {
            let next = VariableId::new(self.variables.len());
            // While its initialiser is folded a variable has no value, so no cycle can form.
            self.variables.push(Err(FoldError::NotConstant));
            if let (Storage::Const, Some(value)) = (unit[next].storage, unit[next].initializer) {
                self.variables[next.index()] = self.fold(unit, value);
            }
        }
        self.variables[variable.index()]
    }

    fn part(&mut self, whole: Folded, index: Option<u32>, ty: TypeId) -> Folded {
        if whole == Folded::Null && index.is_some() {
            return self.values.null(ty);
        }
        let part = index.and_then(|index| self.values.part(whole, index));
        part.unwrap_or_else(|| self.values.undefined(ty))
    }

    fn construct(&mut self, unit: &Unit, ty: TypeId, arguments: &[ExprId]) -> Folding {
        let arguments = arguments.iter();
        let Some(ty) = numeric(ty) else {
            if !matches!(unit[ty], Type::Array { .. } | Type::Struct(_)) {
                return Err(FoldError::NotConstant);
            }
            let parts: Folding<Vec<_>> = arguments.map(|&part| self.fold(unit, part)).collect();
            return Ok(self.values.aggregate(&parts?));
        };
        let arguments: Folding<SmallVec<[_; 4]>> =
            arguments.map(|&argument| self.number(unit, argument)).collect();
        Ok(Folded::Number(self.values.constructor(ty, &arguments?)))
    }

    fn chain(&mut self, unit: &Unit, expr: ExprId) -> Folding {
        let (head, links) = operator_chain(unit, expr, |_| true);
        links.into_iter().try_fold(self.fold(unit, head)?, |left, (_, link)| match link {
            ChainLink::Binary(op, right) => {
                let right = self.fold(unit, right)?;
                Ok(Folded::Number(self.binary(op, left, right)))
            }
            ChainLink::Logical(op, right) => match (op, self.as_integer(left)) {
                (LogicalOp::And, Ok(1)) | (LogicalOp::Or, Ok(0)) => self.fold(unit, right),
                _ => Ok(left),
            },
        })
    }

    fn binary(&mut self, op: BinaryOp, left: Folded, right: Folded) -> Number {
        if let (Folded::Number(left), Folded::Number(right)) = (left, right) {
            return self.values.binary(op, left, right);
        }
        let equal = self.values.equal(left, right);
        if op == BinaryOp::Equal { equal } else { self.values.apply(Op::LogicalNot, &[equal]) }
    }

    fn call(
        &mut self,
        unit: &Unit,
        builtin: Builtin,
        arguments: &[Argument],
        result: TypeId,
    ) -> Folding<Number> {
        let inputs = arguments.iter().map(|argument| self.number(unit, argument.expr));
        let mut inputs = inputs.collect::<Folding<SmallVec<[_; 4]>>>()?;
        match implementation(builtin, arguments, result) {
            Implementation::Op(op) => Ok(self.values.broadcast(op, &inputs)),
            Implementation::Reversed(op) => {
                inputs.reverse();
                Ok(self.values.broadcast(op, &inputs))
            }
            Implementation::OnWords(op) => Ok(on_words(&mut self.values, op, &inputs)),
            Implementation::Reinterpret(ty) => {
                let bits = self.values.lanes(inputs[0]).reinterpret(ty);
                Ok(self.values.constant(bits.expect("the checker has compared the sizes")))
            }
            Implementation::Body(formula, shape) => {
                let body = Body::get(formula, shape);
                let mut lanes = SmallVec::<[Lane; 16]>::new();
                for (input, parameter) in inputs.into_iter().zip(body.parameters()) {
                    let input = self.values.splat_scalar(input, parameter);
                    lanes.extend_from_slice(self.values.components(input));
                }
                Ok(self.values.constant(body.run(&lanes).ok_or(FoldError::NotConstant)?))
            }
            Implementation::Zero(ty) => Ok(self.values.number(ty, 0)),
            Implementation::Intrinsic(
                Intrinsic::DerivativeX(_)
                | Intrinsic::DerivativeY(_)
                | Intrinsic::DerivativeWidth(_),
            ) => Ok(self.values.number(self.values.shape(inputs[0]), 0)),
            Implementation::Atomic(_)
            | Implementation::ScopedAtomic(_)
            | Implementation::Intrinsic(_)
            | Implementation::OnFirstStream(_)
            | Implementation::CounterSubtract
            | Implementation::Interpolate(_) => Err(FoldError::NotConstant),
        }
    }
}

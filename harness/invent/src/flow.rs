//! Which inputs each expression is computed from.
//!
//! It ignores the order of statements and tells no two calls apart. That only costs the search some
//! tries: no result rests on it.

use std::collections::BTreeMap;
use std::ops::{BitOr, BitOrAssign};

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Callee, ExprId, ExprKind, Literal, Passing, StmtKind, Storage, Type, TypeId, UnaryOp, Unit,
    VariableId,
};

/// Values that pass through more variables than this, against the order of the text, are lost.
const MAX_PASSES: usize = 12;

/// A set of [keys](crate::inputs::key). In a large program several share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keys(u128);

impl Keys {
    pub(crate) const NONE: Self = Self(0);
    /// What no variable names: the size of a dispatch, or the shape of a draw.
    pub(crate) const PIPELINE: Self = Self(1);
    /// A struct, block or reference of the inputs, whose members have keys.
    const WHOLE: Self = Self(2);

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Keys {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Keys {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Debug, Default)]
pub(crate) struct Flow {
    names: BTreeMap<String, Keys>,
    /// By unit and expression.
    sources: Vec<Vec<Keys>>,
    /// Those of all conditions and selectors.
    pub(crate) deciding: Keys,
}

/// What is known of one unit so far.
struct Pass<'a> {
    unit: &'a Unit,
    exprs: Vec<Keys>,
    variables: Vec<Keys>,
    results: Vec<Keys>,
}

/// The value of a constant that is a literal, perhaps behind signs, conversions and names.
pub(crate) fn constant(unit: &Unit, mut id: ExprId) -> Option<f64> {
    let mut sign = 1.0;
    loop {
        unit[id].is_constant.then_some(())?;
        id = match unit[id].kind {
            ExprKind::Literal(literal) => return Some(sign * number(literal)),
            ExprKind::Convert(operand) => operand,
            ExprKind::Construct(list) if unit[list].len() == 1 => unit[list][0],
            ExprKind::Variable(variable) => unit[variable].initializer?,
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                sign = -sign;
                operand
            }
            _ => return None,
        };
    }
}

fn number(literal: Literal) -> f64 {
    match literal {
        Literal::Bool(value) => u8::from(value).into(),
        Literal::Int(value) => value.into(),
        Literal::Uint(value) => value.into(),
        Literal::Float(value) => value.into(),
        Literal::Double(value) | Literal::Float16(value) => value,
        Literal::Int16(value) => value.into(),
        Literal::Uint16(value) => value.into(),
        Literal::Int64(value) => value as f64,
        Literal::Uint64(value) => value as f64,
    }
}

fn root(unit: &Unit, mut place: ExprId) -> Option<VariableId> {
    loop {
        place = match unit[place].kind {
            ExprKind::Variable(variable) => return Some(variable),
            ExprKind::Field { base, .. }
            | ExprKind::Index { base, .. }
            | ExprKind::Swizzle { base, .. } => base,
            _ => return None,
        };
    }
}

fn has_members(unit: &Unit, ty: TypeId) -> bool {
    matches!(unit[unit.types.innermost(ty)], Type::Struct(_) | Type::Reference(_))
}

impl Flow {
    pub(crate) fn new(units: &[Unit]) -> Self {
        let mut flow = Self::default();
        for unit in units {
            let sources = flow.settle(unit);
            let conditions = unit.exprs.iter().filter(|it| it.1.ty == TypeId::BOOL).map(|it| it.0);
            let selectors = unit.stmts.iter().filter_map(|(_, stmt)| match stmt.kind {
                StmtKind::Switch { selector, .. } => Some(selector),
                _ => None,
            });
            conditions.chain(selectors).for_each(|id| flow.deciding |= sources[id.index()]);
            flow.sources.push(sources);
        }
        flow
    }

    /// That of a name which no expression uses is [`Keys::PIPELINE`].
    pub(crate) fn key(&self, name: &str) -> Keys {
        self.names.get(name).copied().unwrap_or(Keys::PIPELINE)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(crate) fn of(&self, position: usize, expr: ExprId) -> Keys {
        self.sources[position][expr.index()]
    }

    /// The sources of the expressions that have this span.
    pub(crate) fn at(&self, units: &[Unit], position: usize, span: Span) -> Keys {
        let found = units[position].exprs.iter().filter(|it| it.1.span == span);
        found.fold(Keys::NONE, |all, it| all | self.of(position, it.0))
    }

    fn name(&mut self, name: &str) -> Keys {
        if let Some(&known) = self.names.get(name) {
            return known;
        }
        let key = Keys(4 << (self.names.len() % (u128::BITS as usize - 2)));
        self.names.insert(name.to_owned(), key);
        key
    }

    fn settle(&mut self, unit: &Unit) -> Vec<Keys> {
        let none = |count| vec![Keys::NONE; count];
        let (exprs, results) = (none(unit.exprs.len()), none(unit.functions.len()));
        let mut pass = Pass { unit, exprs, variables: none(unit.variables.len()), results };
        let bodies = unit.functions.iter().filter_map(|(id, it)| Some((unit[it.body?].span, id)));
        let mut bodies: Vec<_> = bodies.collect();
        bodies.sort_by_key(|it| it.0.start);
        for _ in 0..MAX_PASSES {
            let before = (pass.variables.clone(), pass.results.clone());
            for id in unit.exprs.ids() {
                pass.exprs[id.index()] = self.expression(&mut pass, id);
            }
            for (id, variable) in unit.variables.iter() {
                let initial = variable.initializer.map(|it| pass.exprs[it.index()]);
                pass.variables[id.index()] |= initial.unwrap_or_default();
            }
            for (_, stmt) in unit.stmts.iter() {
                let StmtKind::Return(Some(value)) = stmt.kind else { continue };
                let started = bodies.partition_point(|it| it.0.start <= stmt.span.start);
                if let Some((_, function)) = bodies[..started].last() {
                    pass.results[function.index()] |= pass.exprs[value.index()];
                }
            }
            if before.0 == pass.variables && before.1 == pass.results {
                break;
            }
        }
        pass.exprs
    }

    fn expression(&mut self, pass: &mut Pass, id: ExprId) -> Keys {
        let unit = pass.unit;
        let operands = unit.value_operands(id).into_iter();
        let operands = operands.fold(Keys::NONE, |all, it| all | pass.exprs[it.index()]);
        match unit[id].kind {
            ExprKind::Variable(variable) => {
                self.variable(unit, variable) | pass.variables[variable.index()]
            }
            ExprKind::Field { base, field }
                if operands.meets(Keys::WHOLE) && !has_members(unit, unit[id].ty) =>
            {
                let Some(body) = unit.types.fields_of(unit[base].ty) else { return operands };
                let name = unit.name(unit[body].fields[field as usize].name);
                Keys(operands.0 & !Keys::WHOLE.0) | self.name(name)
            }
            ExprKind::Construct(_) if has_members(unit, unit[id].ty) => {
                let is_reference = matches!(unit.type_of(id), Type::Reference(_));
                if is_reference { operands | Keys::WHOLE } else { operands }
            }
            ExprKind::Length(_) if !unit[id].is_constant => Keys::PIPELINE,
            ExprKind::Increment { target, .. } => pass.exprs[target.index()],
            ExprKind::Assign { op, target, value } => {
                let value = pass.exprs[value.index()];
                pass.store(target, value);
                if op.is_some() { value | pass.exprs[target.index()] } else { value }
            }
            ExprKind::Call { callee: Callee::User(function), arguments }
                if unit[function].body.is_some() =>
            {
                for (argument, parameter) in unit[arguments].iter().zip(&unit[function].parameters)
                {
                    pass.variables[parameter.index()] |= pass.exprs[argument.expr.index()];
                    if argument.mode != Passing::In {
                        pass.store(argument.expr, pass.variables[parameter.index()]);
                    }
                }
                pass.results[function.index()]
            }
            ExprKind::Call { arguments, .. } => {
                let outputs = unit[arguments].iter().filter(|it| it.mode != Passing::In);
                outputs.for_each(|it| pass.store(it.expr, operands));
                operands
            }
            _ => operands,
        }
    }

    fn variable(&mut self, unit: &Unit, id: VariableId) -> Keys {
        let variable = &unit[id];
        let is_input = matches!(variable.storage, Storage::In | Storage::Uniform | Storage::Buffer)
            || variable.qualifiers.layout.constant_id.is_some();
        match variable.name {
            _ if !is_input => Keys::NONE,
            _ if variable.builtin.is_some() => Keys::PIPELINE,
            Some(name) if !has_members(unit, variable.ty) => self.name(unit.name(name)),
            _ => Keys::WHOLE,
        }
    }
}

impl Pass<'_> {
    fn store(&mut self, target: ExprId, value: Keys) {
        if let Some(variable) = root(self.unit, target) {
            self.variables[variable.index()] |= value;
        }
    }
}

//! Short ways to add nodes to a program. None of them makes a choice.

use std::collections::BTreeMap;

use crate::Version;
use crate::ast::{
    Binary, Expr, ExprId, Op, Program, SizeStyle, Storage, Unary, Variable, VariableId,
};
use crate::needs::Needs;
use crate::precision::Precisions;
use crate::scalar::{Scalar, Value};
use crate::type_table::TypeTable;
use crate::types::{Basic, Type};
use crate::version::Since;

impl Program {
    pub(crate) fn new(version: Version, local_size: [u8; 3], groups: [u8; 3]) -> Self {
        Self {
            version,
            drawing: None,
            stages: Vec::new(),
            discards: false,
            local_size,
            groups,
            types: TypeTable::default(),
            blocks: Vec::new(),
            pools: Vec::new(),
            images: Vec::new(),
            textures: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            expressions: Vec::new(),
            free_conditions: Vec::new(),
            precisions: Precisions::default(),
            needs: Needs::default(),
            slots: Vec::new(),
            subgroup_size: None,
            main_attribute: "",
            specialized_size: None,
            branch_hints: BTreeMap::new(),
        }
    }

    pub(crate) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    pub(crate) fn add(&mut self, op: Op, ty: Type, operands: Vec<ExprId>) -> ExprId {
        let is_constant = match op {
            Op::Variable(id) => self.is_constant(id),
            Op::Call(_) | Op::Sequence | Op::Subgroup(_) => false,
            Op::Length => !self.has_late_size(operands[0]),
            _ => operands.iter().all(|&operand| self[operand].is_constant),
        };
        self.expressions.push(Expr { op, ty, operands, is_constant, repairs: 0 });
        ExprId(self.expressions.len() as u32 - 1)
    }

    pub(crate) fn is_constant(&self, variable: VariableId) -> bool {
        let Variable { storage, initializer, .. } = self[variable];
        storage == Storage::Const && initializer.is_some_and(|id| self[id].is_constant)
    }

    /// Whether it is an array whose size the compiler does not know.
    fn has_late_size(&self, id: ExprId) -> bool {
        let Op::Variable(array) = self[id].op else { return false };
        self[array].is_run_time_array()
            || matches!(self[array].size_style, SizeStyle::Specialized(_))
    }

    pub(crate) fn literal(&mut self, value: Value) -> ExprId {
        self.add(Op::Literal(value), value.scalar().into(), Vec::new())
    }

    /// A scalar literal of the component type of `like`, which is a basic type.
    pub(crate) fn number(&mut self, like: Type, number: impl Into<f64>) -> ExprId {
        let scalar = like.scalar().expect("only basic types have literals");
        self.literal(Value::new(scalar, number.into()))
    }

    /// A constant of any type with `number` in each component, or each diagonal.
    pub(crate) fn filled(&mut self, ty: Type, number: f64) -> ExprId {
        if ty.basic().is_some() {
            let literal = self.number(ty, number);
            return self.convert(literal, ty);
        }
        let parts =
            self.types.parts(ty).into_iter().map(|part| self.filled(part, number)).collect();
        self.add(Op::Construct, ty, parts)
    }

    /// A constant with the next of `values` in each scalar.
    pub(crate) fn constant(
        &mut self,
        ty: Type,
        values: &mut impl Iterator<Item = Value>,
    ) -> ExprId {
        let parts = self.types.parts(ty);
        if parts.is_empty() {
            return self.literal(values.next().expect("there is a value for each scalar"));
        }
        let parts = parts.into_iter().map(|part| self.constant(part, values)).collect();
        self.add(Op::Construct, ty, parts)
    }

    /// One element, member, column or component.
    pub(crate) fn part(&mut self, whole: ExprId, index: u8) -> ExprId {
        let ty = self[whole].ty;
        let part = self.types.parts(ty)[usize::from(index)];
        match (ty.indexed(), ty.basic()) {
            (None, _) => self.add(Op::Member(index), part, vec![whole]),
            (_, Some(Basic { columns: 1, .. })) => {
                self.add(Op::Swizzle([index; 4], 0), part, vec![whole])
            }
            _ => {
                let index = self.number(Type::INT, index);
                self.index(Op::Index, whole, index)
            }
        }
    }

    pub(crate) fn name(&mut self, variable: VariableId) -> ExprId {
        self.add(Op::Variable(variable), self[variable].ty, Vec::new())
    }

    pub(crate) fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self[value].ty == ty { value } else { self.add(Op::Construct, ty, vec![value]) }
    }

    pub(crate) fn unary(&mut self, op: Unary, operand: ExprId) -> ExprId {
        self.add(Op::Unary(op), self[operand].ty, vec![operand])
    }

    /// An operator whose result has the type of `left`.
    pub(crate) fn binary(&mut self, op: Binary, left: ExprId, right: ExprId) -> ExprId {
        self.add(Op::Binary(op), self[left].ty, vec![left, right])
    }

    /// The same, with a literal on the right.
    pub(crate) fn with_number(
        &mut self,
        op: Binary,
        left: ExprId,
        right: impl Into<f64>,
    ) -> ExprId {
        let right = self.number(self[left].ty, right);
        self.binary(op, left, right)
    }

    pub(crate) fn compare(&mut self, op: Binary, left: ExprId, right: ExprId) -> ExprId {
        self.add(Op::Binary(op), Type::BOOL, vec![left, right])
    }

    pub(crate) fn assign(&mut self, op: Option<Binary>, target: ExprId, value: ExprId) -> ExprId {
        self.add(Op::Assign(op), self[target].ty, vec![target, value])
    }

    /// `base[index]`, where `op` is either kind of indexing.
    pub(crate) fn index(&mut self, op: Op, base: ExprId, index: ExprId) -> ExprId {
        let (element, _) = self[base].ty.indexed().expect("only indexable values are indexed");
        self.add(op, element, vec![base, index])
    }

    /// A builtin whose result has the type of `first`, with literals as its other arguments.
    /// Where the version has it only for floats, integers take that way.
    pub(crate) fn named(&mut self, name: &'static str, first: ExprId, rest: &[f64]) -> ExprId {
        let ty = self[first].ty;
        if let Some(basic) =
            ty.basic().filter(|_| ty.is_integer() && !self.version.has(Since::FULL_INTEGERS))
        {
            let real = self.convert(first, basic.with_scalar(Scalar::FLOAT).into());
            let result = self.named(name, real, rest);
            return self.convert(result, ty);
        }
        let mut operands = vec![first];
        operands.extend(rest.iter().map(|&number| self.number(ty, number)));
        self.add(Op::Named(name), ty, operands)
    }

    /// A deep copy, so that each place in the text can be repaired by itself.
    pub(crate) fn copy(&mut self, id: ExprId) -> ExprId {
        let Expr { op, ty, operands, .. } = self[id].clone();
        let operands = operands.into_iter().map(|operand| self.copy(operand)).collect();
        self.add(op, ty, operands)
    }

    /// Whether `holds` is true of an expression and of all that it contains.
    pub(crate) fn all(&self, id: ExprId, holds: &mut impl FnMut(&Expr) -> bool) -> bool {
        holds(&self[id]) && self[id].operands.iter().all(|&operand| self.all(operand, holds))
    }
}

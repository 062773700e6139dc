//! The sizes of arrays and cooperative matrices, which specialisation constants may give.

use std::iter::successors;

use rustc_hash::FxHashMap;
use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{
    BinaryOp, Expr, ExprId, ExprKind, LogicalOp, Size, Type, TypeId, UnaryOp, VariableId,
};

use crate::checker::{Checked, Checker};

/// One node of a specialised expression, without its operands.
#[derive(PartialEq, Eq, Hash)]
enum Node {
    Number(i128),
    Variable(VariableId),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Logical(LogicalOp),
    Conditional,
    Convert,
    Swizzle([u8; 4]),
    Index,
    /// Like no other.
    Unique(ExprId),
}

/// The number that expressions share if they are written alike.
type Shape = usize;

#[derive(Default)]
pub(crate) struct SpecializedSizes {
    /// By node, type and operands.
    shapes: FxHashMap<(Node, TypeId, Vec<Shape>), Shape>,
    known: FxHashMap<ExprId, Shape>,
    /// The first size of each shape.
    first: FxHashMap<Shape, ExprId>,
}

impl Checker<'_> {
    pub(super) fn array_length(&mut self, length: syntax::ExprId) -> Checked<Size> {
        self.positive_size(length, "an array size", false)
    }

    /// Checks `what`. A specialisation constant may have any default if `takes_placeholder`, and a
    /// size that is computed from one always may: the defaults need not make sense together.
    pub(super) fn positive_size(
        &mut self,
        size: syntax::ExprId,
        what: &str,
        takes_placeholder: bool,
    ) -> Checked<Size> {
        let (expr, default) = self.specializable_integer(size, what)?;
        let Expr { span, is_specialized, .. } = self.unit[expr];
        let is_leaf = self.constant_id(expr).is_some();
        let value = match u32::try_from(default) {
            Ok(value @ 1..) => value,
            _ if is_specialized && default <= 0 && (takes_placeholder || !is_leaf) => 1,
            Err(_) if default > 0 => return self.fail(span, format!("{what} is too large")),
            _ => return self.fail(span, format!("{what} must be positive, not {default}")),
        };
        Ok(Size { value, specialized: is_specialized.then(|| self.first_alike(expr)) })
    }

    /// Checks the type of a resource, an input or an output, or of a member of one. A stride or a
    /// location cannot follow a specialisation constant.
    pub(crate) fn refuse_inner_specialized(&mut self, mut ty: TypeId, span: Span) -> Checked<()> {
        while let Type::Array { element, .. } = self.unit[ty] {
            let is_fixed = self.unit.types.specialized_length(element).is_none();
            self.ensure(
                is_fixed,
                span,
                "here only the outermost size of an array may be specialised",
            )?;
            ty = element;
        }
        Ok(())
    }

    /// Whether a constant index must be less than the length of `ty`, even if that is a default.
    /// It must for a specialisation constant with the default that the source gives it.
    pub(crate) fn bounds_indices(&self, ty: TypeId) -> bool {
        self.unit.types.specialized_length(ty).is_none_or(|length| {
            let is_given = |id| self.parsed.specialization.iter().any(|(given, _)| *given == id);
            self.constant_id(length).is_some_and(|id| !is_given(id))
        })
    }

    fn constant_id(&self, expr: ExprId) -> Option<u32> {
        match self.unit[expr].kind {
            ExprKind::Variable(id) if self.unit[id].name.is_some() => {
                self.unit[id].qualifiers.layout.constant_id
            }
            _ => None,
        }
    }

    fn first_alike(&mut self, size: ExprId) -> ExprId {
        let shape = self.shape(size);
        if let Some(&first) = self.specialized_sizes.first.get(&shape) {
            return first;
        }
        let first = successors(Some(size), |&it| self.aliased(it)).last().unwrap_or(size);
        self.specialized_sizes.first.insert(shape, first);
        first
    }

    /// Visits an expression only once in a shader, since sizes share others through `length()`.
    fn shape(&mut self, size: ExprId) -> Shape {
        let mut pending = vec![size];
        while let Some(&expr) = pending.last() {
            if self.specialized_sizes.known.contains_key(&expr) {
                pending.pop();
                continue;
            }
            let mut operands = Vec::from_iter(self.aliased(expr));
            let node = operands.is_empty().then(|| self.node(expr, &mut operands));
            let SpecializedSizes { shapes, known, .. } = &mut self.specialized_sizes;
            let parts: Option<Vec<_>> = operands.iter().map(|it| known.get(it).copied()).collect();
            let Some(parts) = parts else {
                pending.extend(operands);
                continue;
            };
            let next = shapes.len();
            let shape = match node {
                Some(node) => *shapes.entry((node, self.unit[expr].ty, parts)).or_insert(next),
                None => parts[0],
            };
            known.insert(expr, shape);
        }
        self.specialized_sizes.known[&size]
    }

    /// Looks through the length of an array, or through a constant that only renames another.
    fn aliased(&self, expr: ExprId) -> Option<ExprId> {
        match self.unit[expr].kind {
            ExprKind::Length(array) => self.unit.types.specialized_length(self.unit[array].ty),
            ExprKind::Variable(id) => self.unit[id].initializer.filter(|&value| {
                let Expr { kind, is_specialized, .. } = self.unit[value];
                is_specialized && matches!(kind, ExprKind::Variable(_))
            }),
            _ => None,
        }
    }

    fn node(&mut self, expr: ExprId, operands: &mut Vec<ExprId>) -> Node {
        let Expr { kind, ty, is_constant, .. } = self.unit[expr];
        if is_constant && (ty == TypeId::INT || ty == TypeId::UINT) {
            return self.evaluate(expr).map_or(Node::Unique(expr), Node::Number);
        }
        let (node, parts): (_, &[ExprId]) = match kind {
            ExprKind::Variable(id) => (Node::Variable(id), &[]),
            ExprKind::Unary { op, operand } => (Node::Unary(op), &[operand]),
            ExprKind::Binary { op, left, right } => (Node::Binary(op), &[left, right]),
            ExprKind::Logical { op, left, right } => (Node::Logical(op), &[left, right]),
            ExprKind::Conditional { condition, then, otherwise } => {
                (Node::Conditional, &[condition, then, otherwise])
            }
            ExprKind::Convert(operand) => (Node::Convert, &[operand]),
            ExprKind::Construct(list) if self.unit[list].len() == 1 => {
                (Node::Convert, &self.unit[list])
            }
            ExprKind::Swizzle { base, swizzle } => (Node::Swizzle(swizzle.components), &[base]),
            ExprKind::Index { base, index } => (Node::Index, &[base, index]),
            _ => (Node::Unique(expr), &[]),
        };
        operands.extend_from_slice(parts);
        node
    }
}

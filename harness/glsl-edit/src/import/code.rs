//! Imports statements and expressions.

use shakedown_syntax::tree::{Condition, ExprId, ExprKind, IfArm, List, StmtId, StmtKind};

use super::Importer;
use crate::{Kind, Piece};

impl Importer<'_> {
    pub(super) fn compound(&self, statements: List<StmtId>) -> Piece {
        Piece::new(Kind::Compound, self.tree[statements].iter().map(|&id| self.statement(id)))
    }

    fn statement(&self, id: StmtId) -> Piece {
        let jump = |keyword| Piece::leaf(Kind::Jump, keyword);
        let empty = || Piece::new(Kind::Empty, []);
        let (value, inner) = (|id| self.expression(id), |id| self.statement(id));
        let test = |condition| match condition {
            Condition::Expr(expression) => self.expression(expression),
            Condition::Declaration(declaration) => self.declaration(declaration),
        };
        self.nested(1, || match self.tree[id].kind {
            StmtKind::Empty => empty(),
            StmtKind::Expr(expression) => Piece::new(Kind::Statement, [value(expression)]),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(statements) => self.compound(statements),
            StmtKind::If { arms, otherwise } => self.if_chain(&self.tree[arms], otherwise),
            StmtKind::Switch { selector, body } => {
                Piece::new(Kind::Switch, [value(selector), self.compound(body)])
            }
            StmtKind::Case(label) => Piece::new(Kind::Label, [value(label)]),
            StmtKind::Default => Piece::new(Kind::Label, []),
            StmtKind::While { condition, body } => {
                Piece::new(Kind::While, [test(condition), inner(body)])
            }
            StmtKind::DoWhile { body, condition } => {
                Piece::new(Kind::Do, [inner(body), value(condition)])
            }
            StmtKind::For { init, condition, step, body } => {
                let (condition, step) = (condition.map_or_else(empty, test), step.map(value));
                Piece::new(
                    Kind::For,
                    [inner(init), condition, step.unwrap_or_else(empty), inner(body)],
                )
            }
            StmtKind::Break => jump("break"),
            StmtKind::Continue => jump("continue"),
            StmtKind::Return(result) => Piece::named(Kind::Jump, "return", result.map(value)),
            StmtKind::Discard => jump("discard"),
            StmtKind::Demote => jump("demote"),
            StmtKind::TerminateInvocation => jump("terminateInvocation"),
            StmtKind::IgnoreIntersection => jump("ignoreIntersectionEXT"),
            StmtKind::TerminateRay => jump("terminateRayEXT"),
            StmtKind::Attributed { attributes, statement } => {
                Piece::new(Kind::Attributed, [self.attributes(attributes), inner(statement)])
            }
        })
    }

    fn if_chain(&self, arms: &[IfArm], otherwise: Option<StmtId>) -> Piece {
        let last = otherwise.map(|last| self.nested(arms.len() - 1, || self.statement(last)));
        self.chain(last, arms.iter().enumerate().rev(), |rest, arm| {
            let own = [self.expression(arm.condition), self.statement(arm.body)];
            Piece::new(Kind::If, own.into_iter().chain(rest))
        })
    }

    fn binary_chain(&self, root: ExprId) -> Piece {
        let (first, links) = self.tree.binary_chain(root);
        let links: Vec<_> = links.collect();
        let first = self.nested(links.len() - 1, || self.expression(first));
        self.chain(Some(first), (0..links.len()).rev().zip(links), |left, link| {
            let kind = Kind::Binary { precedence: link.op.precedence() };
            Piece::named(
                kind,
                link.op.text(),
                left.into_iter().chain([self.expression(link.right)]),
            )
        })
    }

    pub(super) fn expression(&self, id: ExprId) -> Piece {
        let all = |ids: &[ExprId]| ids.iter().map(|&id| self.expression(id)).collect::<Vec<_>>();
        self.nested(1, || match self.tree[id].kind {
            ExprKind::Name(symbol) => Piece::leaf(Kind::Name, self.parsed.interner.resolve(symbol)),
            ExprKind::NonUniform(value) => Piece::named(Kind::Call, "nonuniformEXT", all(&[value])),
            ExprKind::Unary { op, operand } => {
                let kind = if op.is_postfix() { Kind::Postfix } else { Kind::Prefix };
                Piece::named(kind, op.text(), all(&[operand]))
            }
            ExprKind::Binary { .. } => self.binary_chain(id),
            ExprKind::Assign { op, target, value } => {
                let operator = format!("{}=", op.map_or("", |op| op.text()));
                Piece::named(Kind::Assign, &operator, all(&[target, value]))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                Piece::new(Kind::Conditional, all(&[condition, then, otherwise]))
            }
            ExprKind::Sequence(items) => Piece::new(Kind::Sequence, all(&self.tree[items])),
            ExprKind::Index { base, index } => Piece::new(Kind::Index, all(&[base, index])),
            ExprKind::Field { base, name } => {
                Piece::named(Kind::Field, self.name(name), all(&[base]))
            }
            ExprKind::Method { base, name } => {
                Piece::named(Kind::Method, self.name(name), all(&[base]))
            }
            ExprKind::Call { name, arguments } => {
                Piece::named(Kind::Call, self.name(name), all(&self.tree[arguments]))
            }
            ExprKind::Construct { ty, arguments } => Piece::new(
                Kind::Construct,
                [self.ty(ty)].into_iter().chain(all(&self.tree[arguments])),
            ),
            ExprKind::InitializerList(items) => Piece::new(Kind::List, all(&self.tree[items])),
            literal @ (ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Uint(_)
            | ExprKind::Int16(_)
            | ExprKind::Uint16(_)
            | ExprKind::Int64(_)
            | ExprKind::Uint64(_)
            | ExprKind::Float16(_)
            | ExprKind::Float { .. }
            | ExprKind::Double(_)
            | ExprKind::String(_)) => self.literal(literal),
        })
    }

    /// Apart from [`Self::expression`], whose frame is on the stack once for each level.
    fn literal(&self, kind: ExprKind) -> Piece {
        let literal = |text: String| Piece::leaf(Kind::Literal, &text);
        match kind {
            ExprKind::Bool(value) => literal(value.to_string()),
            ExprKind::Int(value) if value < 0 => literal(format!("{value:#x}")),
            ExprKind::Int(value) => literal(value.to_string()),
            ExprKind::Uint(value) => literal(format!("{value}u")),
            ExprKind::Float { value, has_suffix } => {
                Piece::float_literal(value, if has_suffix { "f" } else { "" })
            }
            ExprKind::Double(value) => Piece::float_literal(value, "lf"),
            ExprKind::Int16(value) if value < 0 => literal(format!("{value:#x}s")),
            ExprKind::Int16(value) => literal(format!("{value}s")),
            ExprKind::Uint16(value) => literal(format!("{value}us")),
            ExprKind::Int64(value) if value < 0 => literal(format!("{value:#x}l")),
            ExprKind::Int64(value) => literal(format!("{value}l")),
            ExprKind::Uint64(value) => literal(format!("{value}ul")),
            ExprKind::Float16(value) => Piece::float_literal(value, "hf"),
            ExprKind::String(text) => literal(self.parsed.interner.resolve(text).into()),
            _ => unreachable!("`expression` imports all others"),
        }
    }
}

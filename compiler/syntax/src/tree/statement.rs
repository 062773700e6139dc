//! Statement nodes.

use super::{DeclId, ExprId, Ident, List, StmtId};
use crate::Span;

/// A statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// All of it.
    pub span: Span,
}

/// The forms of a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StmtKind {
    /// `;`
    Empty,
    /// An expression and a semicolon.
    Expr(ExprId),
    /// Any declaration but a function definition. The checker decides which may be local.
    Declaration(DeclId),
    /// `{ ... }`
    Block(List<StmtId>),
    /// `if`, each `else if` after it, and the final `else`. There is at least one arm.
    If { arms: List<IfArm>, otherwise: Option<StmtId> },
    /// `switch (selector) { body }`, with the labels among the statements of `body`.
    Switch { selector: ExprId, body: List<StmtId> },
    /// `case value:`. The grammar allows it wherever a statement may stand.
    Case(ExprId),
    /// `default:`. The grammar allows it wherever a statement may stand.
    Default,
    /// `while (condition) body`
    While { condition: Condition, body: StmtId },
    /// `do body while (condition);`
    DoWhile { body: StmtId, condition: ExprId },
    /// `for (init condition; step) body`, where `init` is empty, an expression or a declaration.
    For { init: StmtId, condition: Option<Condition>, step: Option<ExprId>, body: StmtId },
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `return;` or `return value;`
    Return(Option<ExprId>),
    /// `discard;`
    Discard,
    /// `demote;`
    Demote,
    /// `terminateInvocation;`
    TerminateInvocation,
    /// `ignoreIntersectionEXT;`
    IgnoreIntersection,
    /// `terminateRayEXT;`
    TerminateRay,
    /// `[[attributes]] statement`, where the statement is a loop, a `switch` or an `if`. Of an `if`
    /// they describe the first arm, so `else [[flatten]] if` starts a chain of its own.
    Attributed { attributes: List<Attribute>, statement: StmtId },
}

/// `name` or `name(argument)` between `[[` and `]]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute {
    /// Any name.
    pub name: Ident,
    /// The value in parentheses.
    pub argument: Option<ExprId>,
    /// All of it.
    pub span: Span,
}

/// One `if (condition) body` of a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IfArm {
    /// Tested when all earlier conditions were false.
    pub condition: ExprId,
    /// Runs when the condition is true.
    pub body: StmtId,
}

/// The test of a `while` or `for` loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    /// A plain expression.
    Expr(ExprId),
    /// `bool name = value`: [`DeclKind::Variables`](super::DeclKind::Variables) with exactly one
    /// declarator, which has an initialiser.
    Declaration(DeclId),
}

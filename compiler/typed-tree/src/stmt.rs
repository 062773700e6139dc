//! Typed statements and their evaluation rules.

use shakedown_language::{BranchHint, LoopHints};
use shakedown_syntax::Span;

use crate::{ExprId, Id, List, VariableId};

/// A statement.
pub type StmtId = Id<Stmt>;

/// A statement with its place in the source.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// The span of its syntax node.
    pub span: Span,
}

/// What a statement does.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Statements in order. Names are resolved, so it is no scope: it also stands for the empty
    /// statement, and for a declaration of several variables, which later statements use.
    Block(List<StmtId>),
    /// Gives a local the value of its initialiser, or makes it undefined if it has none, each time
    /// it runs. For a [`Storage::Const`](super::Storage::Const) variable it does nothing.
    Declare(VariableId),
    /// Evaluates an expression and drops the value.
    Expr(ExprId),
    /// An `if` with its chain of `else if`. Conditions are evaluated in order until one is true,
    /// and that arm runs.
    If {
        /// At least one.
        arms: List<Arm>,
        /// Runs if no condition is true.
        otherwise: Option<StmtId>,
    },
    /// `for`, `while` or `do`. The first clause of a `for` precedes it in an enclosing block.
    ///
    /// It repeats: test the condition, run the body, evaluate `step`. `continue` ends the body.
    Loop {
        /// The loop ends when it is false. `None` is always true.
        condition: Option<Condition>,
        /// False for `do`, which skips the first test.
        test_first: bool,
        /// The body.
        body: StmtId,
        /// The third clause of a `for`.
        step: Option<ExprId>,
        /// Its attributes, in [`Unit::loop_hints`](crate::Unit::loop_hints). No two contradict each
        /// other, and the target's SPIR-V has them all.
        hints: Option<Id<LoopHints>>,
    },
    /// Runs from the case whose label equals the selector, or else from `default` wherever that
    /// is, or else not at all. It falls through later cases until a `break`. A local whose
    /// declaration is jumped over is undefined.
    Switch {
        /// An `int` or `uint`, evaluated once.
        selector: ExprId,
        /// One per label, in source order; there may be none.
        cases: List<Case>,
        /// Its attribute.
        hint: Option<BranchHint>,
    },
    /// Leaves the innermost loop or switch.
    Break,
    /// Ends the body of the innermost loop, even from inside a switch.
    Continue,
    /// Leaves the function, with a value of exactly its return type unless that is `void`.
    Return(Option<ExprId>),
    /// Ends a fragment invocation and drops its outputs.
    Discard,
}

/// One `if` or `else if`.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// A `bool`.
    pub condition: ExprId,
    /// Runs if it is true.
    pub body: StmtId,
    /// The attribute of this `if`.
    pub hint: Option<BranchHint>,
}

/// The test of a loop.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// The [`StmtKind::Declare`] of `while (bool b = ...)`, which runs before each test.
    pub declaration: Option<StmtId>,
    /// A `bool`. With a declaration, it reads that variable.
    pub value: ExprId,
}

/// A label of a switch and the statements up to the next one.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// A constant expression of the selector's type, distinct from the others; `None` for `default`.
    pub label: Option<ExprId>,
    /// Empty if another label follows at once.
    pub body: List<StmtId>,
}

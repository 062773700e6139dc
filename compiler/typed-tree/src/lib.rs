//! The typed tree: one checked shader object, with names, overloads and conversions resolved.
//!
//! A [`Unit`] owns flat arenas and is indexed by ids and lists: `unit[expr]`, `unit[variable]`,
//! `unit[ty]`, `&unit[list]`. Each node's documentation is its evaluation rule. Expressions are
//! not folded; only array sizes and layout values have become numbers.
//!
//! The tree has no error nodes. If checking reported an error, the faulty parts are missing and
//! the unit must not be run or lowered.
//!
//! This crate is internal and its API is unstable. It must never know folding, lowering or the IR,
//! so that the reference can run the tree without them.
//!
//! # Depth
//!
//! A walk may recurse, since nesting is limited, with two exceptions. The `left` operand of
//! [`ExprKind::Binary`] and [`ExprKind::Logical`] may head a chain of any length, as in a sum of
//! 10,000 terms. And a [`Storage::Const`] variable may depend on any number of earlier ones, so
//! evaluate those in the order of their ids.

#![warn(missing_docs)]

mod arena;
mod basic;
mod builtin;
mod declaration;
mod expr;
mod operator;
mod stage_layout;
mod stmt;
mod texture;
mod type_name;
mod types;

use std::ops::Index;

use shakedown_syntax::{Environment, Interner, Stage, Symbol, Version};

pub use arena::{Arena, Id, List};
pub use basic::Basic;
pub use builtin::Builtin;
pub use declaration::{
    Function, FunctionId, Interpolation, Layout, MatrixOrder, Memory, Modifiers, Qualifiers,
    Storage, Variable, VariableId,
};
pub use expr::{Argument, Callee, Expr, ExprId, ExprKind, Literal, Swizzle};
pub use operator::{BinaryOp, LogicalOp, UnaryOp};
pub use shakedown_language::{
    BranchHint, BuiltinBlock, BuiltinConstant, BuiltinUniform, BuiltinVariable, DepthLayout,
    DeviceFunction, FloatWidth, ImageFormat, IntWidth, LoopHint, LoopHints, Packing, Passing,
    Precision, Primitive, Scalar, Spacing, VulkanVersion, Winding, scalars,
};
pub use shakedown_syntax::tree::Dimension;
pub use stage_layout::{Modes, StageLayout};
pub use stmt::{Arm, Case, Condition, Stmt, StmtId, StmtKind};
pub use texture::{TextureArgument, TextureFunction, TextureOperation};
pub use types::{
    CooperativeMatrix, CooperativeMatrixId, Field, Referent, Size, Struct, StructId, TextureType,
    Type, TypeId, Types,
};

/// What precision statements say of the numeric types, if anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultPrecisions {
    /// For `int` and `uint`.
    pub int: Option<Precision>,
    /// For `float`.
    pub float: Option<Precision>,
}

/// One checked shader object.
#[derive(Debug)]
pub struct Unit {
    /// The language version.
    pub version: Version,
    /// The stage it was checked for.
    pub stage: Stage,
    /// The API it was checked for.
    pub environment: Environment,
    /// The version of that API, if it is Vulkan.
    pub vulkan: VulkanVersion,
    /// The work group size, if this compute, task or mesh object declares it.
    pub local_size: Option<[u32; 3]>,
    /// For each `local_size_*_id`, a `uint` specialisation constant with no name, whose default is
    /// the number in [`Self::local_size`]. A named constant may have the same id.
    pub local_size_ids: [Option<VariableId>; 3],
    /// The layout of any other stage.
    pub layout: StageLayout,
    /// The lowest defaults that precision statements set, in any scope.
    pub lowest_defaults: DefaultPrecisions,
    /// The text of every name.
    pub interner: Interner,
    /// Every type.
    pub types: Types,
    /// Every variable: globals, parameters and locals.
    pub variables: Arena<Variable>,
    /// Every user function, in the order of first declaration. Recursion has been refused.
    pub functions: Arena<Function>,
    /// The global variables in declaration order, which is the order in which their initialisers
    /// run before `main`. A builtin variable appears where it is first used.
    pub globals: Vec<VariableId>,
    /// The definition of `main`, if this object has it.
    pub main: Option<FunctionId>,
    /// Every expression. Operands have lower ids than their user. Some are not part of any
    /// function, such as array sizes.
    pub exprs: Arena<Expr>,
    /// Every statement.
    pub stmts: Arena<Stmt>,
    /// The operands of constructors and of the comma operator.
    pub expr_lists: Arena<ExprId>,
    /// The statements of blocks and of cases.
    pub stmt_lists: Arena<StmtId>,
    /// The arguments of calls.
    pub arguments: Arena<Argument>,
    /// The arms of `if` chains.
    pub arms: Arena<Arm>,
    /// The cases of switches.
    pub cases: Arena<Case>,
    /// The attributes of the loops that have any.
    pub loop_hints: Arena<LoopHints>,
}

impl Unit {
    /// An object with no declarations.
    pub fn new(
        version: Version,
        stage: Stage,
        environment: Environment,
        interner: Interner,
    ) -> Self {
        Self {
            version,
            stage,
            environment,
            vulkan: VulkanVersion::default(),
            local_size: None,
            local_size_ids: [None; 3],
            layout: StageLayout::default(),
            lowest_defaults: DefaultPrecisions::default(),
            interner,
            types: Types::default(),
            variables: Arena::default(),
            functions: Arena::default(),
            globals: Vec::new(),
            main: None,
            exprs: Arena::default(),
            stmts: Arena::default(),
            expr_lists: Arena::default(),
            stmt_lists: Arena::default(),
            arguments: Arena::default(),
            arms: Arena::default(),
            cases: Arena::default(),
            loop_hints: Arena::default(),
        }
    }

    /// Makes room in the busiest arenas for what ordinary code with this syntax gives.
    pub fn reserve_for(&mut self, tree: &shakedown_syntax::tree::Tree) {
        let expressions = tree.expression_count();
        self.exprs.reserve(expressions * 3 / 2);
        self.expr_lists.reserve(expressions / 4);
        self.stmts.reserve(expressions / 4);
        self.stmt_lists.reserve(expressions / 4);
        self.variables.reserve(tree.declarator_count() + tree.globals.len());
        self.globals.reserve(tree.globals.len() * 2);
    }

    /// The text of a name.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        self.interner.resolve(symbol)
    }

    /// Which builtin constant this is. It is otherwise an ordinary [`Storage::Const`] variable.
    pub fn builtin_constant(&self, variable: VariableId) -> Option<BuiltinConstant> {
        BuiltinConstant::from_name(self.name(self[variable].name?))
    }

    /// Which builtin uniform this is. It is otherwise an ordinary uniform.
    pub fn builtin_uniform(&self, variable: VariableId) -> Option<BuiltinUniform> {
        BuiltinUniform::from_name(self.name(self[variable].name?))
    }

    /// The type of an expression, taken apart.
    pub fn type_of(&self, expr: ExprId) -> Type {
        self[self[expr].ty]
    }

    /// The operands whose values an expression is computed from. An assignment, `++`, `--` and
    /// `.length()` have none.
    pub fn value_operands(&self, id: ExprId) -> Vec<ExprId> {
        match self[id].kind {
            ExprKind::Literal(_)
            | ExprKind::String(_)
            | ExprKind::Null
            | ExprKind::Variable(_)
            | ExprKind::Length(_)
            | ExprKind::Assign { .. }
            | ExprKind::Increment { .. } => Vec::new(),
            ExprKind::Field { base: operand, .. }
            | ExprKind::Swizzle { base: operand, .. }
            | ExprKind::Convert(operand)
            | ExprKind::Unary { operand, .. } => vec![operand],
            ExprKind::Index { base: left, index: right }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::Logical { left, right, .. } => vec![left, right],
            ExprKind::Conditional { condition, then, otherwise } => {
                vec![condition, then, otherwise]
            }
            ExprKind::Construct(list) | ExprKind::Sequence(list) => self[list].to_vec(),
            ExprKind::Call { arguments, .. } => self[arguments].iter().map(|it| it.expr).collect(),
        }
    }
}

macro_rules! index_unit {
    ($($key:ty => $field:ident: $output:ty,)*) => {$(
        impl Index<$key> for Unit {
            type Output = $output;

            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}

index_unit! {
    TypeId => types: Type,
    StructId => types: Struct,
    CooperativeMatrixId => types: CooperativeMatrix,
    VariableId => variables: Variable,
    FunctionId => functions: Function,
    ExprId => exprs: Expr,
    StmtId => stmts: Stmt,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<Argument> => arguments: [Argument],
    List<Arm> => arms: [Arm],
    List<Case> => cases: [Case],
}

//! The tree of a generated program. Expressions, variables and functions are flat lists.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use crate::Version;
use crate::block_layout::Packing;
use crate::builtins::Builtin;
use crate::descriptors::Slot;
use crate::drawing::{Drawing, StageCode};
use crate::interface::Image;
use crate::needs::Needs;
use crate::pool::Pool;
use crate::precision::Precisions;
use crate::scalar::Value;
use crate::textures::BoundTexture;
use crate::type_table::TypeTable;
use crate::types::Type;

macro_rules! id {
    ($id:ident, $item:ty, $list:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) struct $id(pub(crate) u32);

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    };
}

id!(ExprId, Expr, expressions);
id!(VariableId, Variable, variables);
id!(FunctionId, Function, functions);

/// A valid program that terminates. Some of its operations may still be undefined for the values
/// that reach them; [`Program::repair`] guards those.
#[derive(Debug)]
pub struct Program {
    /// The language that it is written in.
    pub version: Version,
    /// What a graphics program draws.
    pub drawing: Option<Drawing>,
    /// The stages of a graphics program.
    pub(crate) stages: Vec<StageCode>,
    /// Whether it has `discard` or `demote` statements, and they are still in force.
    pub(crate) discards: bool,
    pub(crate) local_size: [u8; 3],
    pub(crate) groups: [u8; 3],
    pub(crate) types: TypeTable,
    pub(crate) blocks: Vec<Block>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) images: Vec<(VariableId, Image)>,
    pub(crate) textures: Vec<BoundTexture>,
    /// Global variables outside blocks, each after those that its initialiser reads.
    pub(crate) globals: Vec<VariableId>,
    /// Callees come before their callers, so `main` is the last of its stage.
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) expressions: Vec<Expr>,
    /// Conditions that nothing else relies on, so that they may still be negated.
    pub(crate) free_conditions: Vec<ExprId>,
    pub(crate) precisions: Precisions,
    pub(crate) needs: Needs,
    /// The slots that are taken.
    pub(crate) slots: Vec<Slot>,
    /// The size of a subgroup, if the program relies on it.
    pub(crate) subgroup_size: Option<u32>,
    /// What follows `main()`, with a space before it.
    pub(crate) main_attribute: &'static str,
    pub(crate) specialized_size: Option<SpecializedSize>,
    /// The attribute of each `if` or `switch` that has one, by what it tests.
    pub(crate) branch_hints: BTreeMap<ExprId, &'static str>,
}

/// An axis of the workgroup that gets its size from the test.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpecializedSize {
    pub(crate) axis: usize,
    pub(crate) id: u32,
    pub(crate) default: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    /// A storage block that the test probes.
    Results,
    Inputs,
    Uniform,
    PushConstants,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    pub(crate) name: String,
    pub(crate) instance: Option<String>,
    /// In Vulkan, unless it holds the push constants.
    pub(crate) slot: Option<Slot>,
    pub(crate) packing: Packing,
    pub(crate) is_row_major: bool,
    /// A memory qualifier with a space after it, or nothing.
    pub(crate) qualifier: &'static str,
    pub(crate) members: Vec<VariableId>,
    /// It is an array of this many blocks, if that is more than one.
    pub(crate) count: u8,
    /// The `align` of the members that have none of their own.
    pub(crate) align: Option<u32>,
}

/// Where a member of a block, an input or an output is, beyond what its type and order say.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub(crate) offset: Option<u32>,
    pub(crate) align: Option<u32>,
    /// In an array of blocks, the one whose member the program uses.
    pub(crate) element: u8,
    /// That index is computed at run time, alike in all invocations.
    pub(crate) is_element_computed: bool,
    pub(crate) location: Option<u32>,
    pub(crate) component: Option<u32>,
    /// Each is a qualifier with a space after it, or nothing. Only floats have this interpolation.
    pub(crate) interpolation: &'static str,
    pub(crate) auxiliary: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// A local or global variable, or a parameter, without a qualifier.
    Plain,
    Const,
    /// A constant with this `constant_id`.
    Specialized(u32),
    In,
    Out,
    InOut,
    Uniform,
    Shared,
    /// Of the stage.
    Input,
    Output,
    /// In the block of this index. Its own matrix layout, if any, is row-major or not.
    Member {
        block: u8,
        is_row_major: Option<bool>,
    },
    /// Declared by the language.
    Builtin,
}

/// How a declaration writes its array sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SizeStyle {
    AfterName,
    AfterType,
    /// Left out, for the initialiser or the buffer's size to decide.
    Implicit,
    /// The outermost size is this constant expression.
    Computed(ExprId),
    /// Likewise, of specialisation constants.
    Specialized(ExprId),
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) storage: Storage,
    pub(crate) size_style: SizeStyle,
    /// For an `out` parameter, a value that the function assigns first.
    pub(crate) initializer: Option<ExprId>,
    /// What the test puts in a block member, uniform or specialisation constant, scalar by scalar.
    pub(crate) contents: Vec<Value>,
    pub(crate) placement: Placement,
    pub(crate) is_precise: bool,
}

impl Variable {
    pub(crate) fn new(name: String, ty: Type, storage: Storage) -> Self {
        let (size_style, placement) = (SizeStyle::AfterName, Placement::default());
        Self {
            name,
            ty,
            storage,
            size_style,
            initializer: None,
            contents: Vec::new(),
            placement,
            is_precise: false,
        }
    }

    pub(crate) fn is_run_time_array(&self) -> bool {
        matches!(self.storage, Storage::Member { .. }) && self.size_style == SizeStyle::Implicit
    }
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) result: Type,
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) body: Vec<Statement>,
    /// Declared at the top, and defined after `main`.
    pub(crate) has_prototype: bool,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Empty,
    /// Variables of one type.
    Declare(Vec<VariableId>),
    Expression(ExprId),
    Block(Vec<Statement>),
    If {
        condition: ExprId,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    Loop(Box<Loop>),
    Break,
    Continue,
    /// With its keyword.
    Discard(&'static str),
    Demote,
    Return(Option<ExprId>),
}

impl Statement {
    pub(crate) fn when(condition: ExprId, then: Self) -> Self {
        Self::If { condition, then: Box::new(then), otherwise: None }
    }
}

#[derive(Debug)]
pub(crate) struct Case {
    /// `None` is `default`.
    pub(crate) label: Option<ExprId>,
    pub(crate) body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopForm {
    For,
    While,
    DoWhile,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) form: LoopForm,
    /// Variables that `for` declares.
    pub(crate) counters: Vec<VariableId>,
    /// Only `for` may lack it.
    pub(crate) condition: Option<ExprId>,
    /// The variable that holds the condition, as in `while (bool b = ...)`.
    pub(crate) condition_variable: Option<VariableId>,
    pub(crate) step: Option<ExprId>,
    pub(crate) body: Vec<Statement>,
    /// Print a body of one statement without braces.
    pub(crate) is_braceless: bool,
    /// Nothing bounds this loop yet, and it may make this many passes.
    pub(crate) needs_fuel: Option<u8>,
    /// Its attributes.
    pub(crate) hint: Option<&'static str>,
}

macro_rules! binary_operators {
    ($($name:ident $text:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Binary {
            $($name,)*
        }

        impl Binary {
            /// The spelling, and how tightly it binds.
            pub(crate) fn syntax(self) -> (&'static str, u8) {
                match self {
                    $(Self::$name => ($text, $precedence),)*
                }
            }
        }
    };
}

binary_operators! {
    Multiply "*" 14, Divide "/" 14, Remainder "%" 14,
    Add "+" 13, Subtract "-" 13,
    ShiftLeft "<<" 12, ShiftRight ">>" 12,
    Less "<" 11, Greater ">" 11, LessOrEqual "<=" 11, GreaterOrEqual ">=" 11,
    Equal "==" 10, NotEqual "!=" 10,
    BitAnd "&" 9, BitXor "^" 8, BitOr "|" 7,
    And "&&" 6, Xor "^^" 5, Or "||" 4,
}

impl Binary {
    /// The comparison that gives the same with its operands swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::LessOrEqual,
            equality => equality,
        }
    }

    /// The comparison that gives the opposite.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Less => Self::GreaterOrEqual,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::GreaterOrEqual => Self::Less,
            Self::Equal => Self::NotEqual,
            _ => Self::Equal,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

/// What an expression does with its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Literal(Value),
    Variable(VariableId),
    Unary(Unary),
    Binary(Binary),
    Assign(Option<Binary>),
    Conditional,
    Sequence,
    Construct,
    /// An initialiser in braces.
    List,
    Builtin(&'static Builtin),
    /// A builtin function that takes memory or an image, or that a guard calls.
    Named(&'static str),
    /// A subgroup operation, which is never a constant expression.
    Subgroup(&'static str),
    /// The constructor that joins this texture, or an element of it, to a sampler.
    Combine(VariableId),
    Call(FunctionId),
    Index,
    /// An index that picks the invocation's own element, and is always in range.
    OwnElement,
    Member(u8),
    /// A member of a pool: an index or a reference that picks a copy, and the variable.
    Pooled,
    /// The bytes from one node of the block at this index to the next.
    NodeSize(u8),
    /// The components, of which the expression's type says how many count, and the set of letters.
    Swizzle([u8; 4], u8),
    Length,
    /// Fixed text, in which `$0` and `$1` stand for operands. Each repair moves on to the next text.
    Template(&'static [&'static str]),
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) operands: Vec<ExprId>,
    /// Whether the language counts it as a constant expression.
    pub(crate) is_constant: bool,
    /// How often it has been repaired.
    pub(crate) repairs: u8,
}

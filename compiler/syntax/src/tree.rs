//! The syntax tree: flat arenas, addressed by indexing a [`Tree`] with an [`Id`] or a [`List`].
//!
//! The tree holds what the grammar of any version allows. The parser gates only words by version;
//! whether a construct, operator or literal suffix is allowed is for the checker to say.
//!
//! A walk may recurse into every child but one, and then goes no deeper than
//! [`MAX_NESTING`](crate::limits::MAX_NESTING). The exception is the left operand of
//! [`ExprKind::Binary`], which nests once per term of a sum: use [`Tree::binary_chain`].

mod declaration;
mod expression;
mod statement;
mod types;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Index;

pub use declaration::*;
pub use expression::*;
use smallvec::SmallVec;
pub use statement::*;
pub use types::*;

use crate::{Span, Symbol};

/// An expression of a [`Tree`].
pub type ExprId = Id<Expr>;
/// A statement of a [`Tree`].
pub type StmtId = Id<Stmt>;
/// A declaration of a [`Tree`].
pub type DeclId = Id<Decl>;
/// A type specifier of a [`Tree`].
pub type TypeId = Id<TypeSpecifier>;

/// One node: `tree[id]` is a `T`.
#[derive(PartialEq)]
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The position in its arena, for dense side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T: PartialEq> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.0)
    }
}

/// A run of nodes: `tree[list]` is a `[T]`.
#[derive(Clone, Copy, PartialEq)]
pub struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    /// The list of nothing, in any tree.
    pub const EMPTY: Self = Self { start: 0, end: 0, item: PhantomData };

    /// The number of items.
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether there is no item.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}..{}", self.start, self.end)
    }
}

/// A name where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    /// The name.
    pub symbol: Symbol,
    /// Its place.
    pub span: Span,
}

/// Something that a [`Tree`] has an arena for.
pub(crate) trait Node: Copy {
    /// The arena of `tree` that holds this kind of node.
    fn arena(tree: &mut Tree) -> &mut Vec<Self>;
}

macro_rules! arenas {
    ($($field:ident: $node:ty,)*) => {
        /// The syntax of one shader.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Tree {
            /// The declarations and function definitions at global scope, in order.
            pub globals: Vec<DeclId>,
            $($field: Vec<$node>,)*
        }

        $(impl Node for $node {
            fn arena(tree: &mut Tree) -> &mut Vec<Self> {
                &mut tree.$field
            }
        }

        impl Index<Id<$node>> for Tree {
            type Output = $node;

            #[inline]
            fn index(&self, id: Id<$node>) -> &$node {
                &self.$field[id.index()]
            }
        }

        impl Index<List<$node>> for Tree {
            type Output = [$node];

            #[inline]
            fn index(&self, list: List<$node>) -> &[$node] {
                &self.$field[list.start as usize..list.end as usize]
            }
        })*
    };
}

arenas! {
    expressions: Expr,
    statements: Stmt,
    declarations: Decl,
    types: TypeSpecifier,
    expression_ids: ExprId,
    statement_ids: StmtId,
    arms: IfArm,
    array_sizes: ArraySize,
    declarators: Declarator,
    members: Member,
    parameters: Parameter,
    qualifiers: Qualifier,
    layout_items: LayoutItem,
    names: Ident,
    attributes: Attribute,
}

impl Tree {
    /// Makes room in the busiest arenas for what `tokens` tokens of ordinary code give.
    pub(crate) fn reserve_for_tokens(&mut self, tokens: usize) {
        self.expressions.reserve(tokens * 2 / 3);
        self.expression_ids.reserve(tokens / 6);
        self.statements.reserve(tokens / 10);
        self.statement_ids.reserve(tokens / 10);
        self.types.reserve(tokens / 6);
        // These are denser in small shaders.
        let few = tokens / 16 + 8;
        self.globals.reserve(few);
        self.declarations.reserve(few);
        self.declarators.reserve(few);
        self.qualifiers.reserve(few);
        self.layout_items.reserve(8);
    }

    /// Stores `node`.
    pub(crate) fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let arena = T::arena(self);
        arena.push(node);
        Id(arena.len() as u32 - 1, PhantomData)
    }

    /// Stores `nodes` side by side.
    pub(crate) fn add_list<T: Node>(&mut self, nodes: &[T]) -> List<T> {
        let arena = T::arena(self);
        let start = arena.len() as u32;
        // Most lists are too short for a call of `memcpy` to pay.
        nodes.iter().for_each(|&node| arena.push(node));
        List { start, end: arena.len() as u32, item: PhantomData }
    }

    /// The number of expressions, which bounds [`Id::index`] of every [`ExprId`].
    pub fn expression_count(&self) -> usize {
        self.expressions.len()
    }

    /// The number of names that declarations of variables and members declare.
    pub fn declarator_count(&self) -> usize {
        self.declarators.len()
    }

    /// Flattens binary operators nested to the left, without recursion.
    ///
    /// `a * b + c - d` gives `a`, then the links `* b`, `+ c` and `- d` in order of evaluation. An
    /// expression of another kind gives itself and no links.
    pub fn binary_chain(&self, root: ExprId) -> (ExprId, impl Iterator<Item = ChainLink> + use<>) {
        let mut links = SmallVec::<[ChainLink; 4]>::new();
        let mut first = root;
        while let Expr { kind: ExprKind::Binary { op, left, right }, span } = self[first] {
            links.push(ChainLink { op, right, span });
            first = left;
        }
        (first, links.into_iter().rev())
    }
}

/// One step of [`Tree::binary_chain`].
#[derive(Clone, Copy, Debug)]
pub struct ChainLink {
    /// The operator, whose left operand is the chain so far.
    pub op: BinaryOp,
    /// The right operand.
    pub right: ExprId,
    /// Both operands and the operator.
    pub span: Span,
}

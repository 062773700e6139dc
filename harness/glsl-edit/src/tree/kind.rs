//! The kinds of node, and the children that each has.

use shakedown_syntax::Stage;

/// What a node is. The comments give its text, then its children in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `[Object...]`
    Program,
    /// `[declaration or Directive...]`, or `[Verbatim]`.
    Object {
        /// The caller's number for it.
        origin: usize,
        /// The stage that it is for.
        stage: Stage,
    },
    /// Source as the user wrote it: text, or `[Verbatim...]`.
    Verbatim,
    /// The whole line.
    Directive,
    /// `[Qualifiers, Type or Struct, Declarator...]`. Also a member or a parameter.
    Variables,
    /// name `[Sizes, initialiser?]`
    Declarator,
    /// `[Word, Layout or Attributes...]`. Only a function has attributes here.
    Qualifiers,
    /// keyword
    Word,
    /// `layout` or `subroutine` `[Item...]`
    Layout,
    /// `[Item...]`, between `[[` and `]]`
    Attributes,
    /// name `[value?]`
    Item,
    /// name `[Sizes]`, or `coopmat` `[Sizes, Type, scope, rows, columns, use]`
    Type,
    /// name or nothing `[Sizes, Members]`
    Struct,
    /// `[Size...]`
    Sizes,
    /// `[length?]`
    Size,
    /// `[Variables...]`
    Members,
    /// name `[Qualifiers, Members, Declarator?]`
    Block,
    /// `[Qualifiers, Name...]`. It also announces a buffer reference.
    Defaults,
    /// name `[Qualifiers, Type or Struct, Parameters, Compound?]`
    Function,
    /// `[Variables...]`
    Parameters,
    /// `;`, or a clause of `for` that is left out.
    Empty,
    /// `[expression]`
    Statement,
    /// `[statement...]`
    Compound,
    /// `[condition, statement, statement?]`
    If,
    /// `[selector, Compound]`
    Switch,
    /// `[value?]`
    Label,
    /// `[condition, statement]`
    While,
    /// `[statement, condition]`
    Do,
    /// `[statement, condition, step, statement]`
    For,
    /// `[Attributes, loop or branch]`
    Attributed,
    /// keyword `[value?]`. `demote` is one too.
    Jump,
    /// name
    Name,
    /// digits and suffix, `true`, `false`, or a string with its quotes
    Literal,
    /// operator `[operand]`
    Prefix,
    /// operator `[operand]`
    Postfix,
    /// operator `[left, right]`
    Binary {
        /// As [`BinaryOp::precedence`](shakedown_syntax::tree::BinaryOp::precedence) gives it.
        precedence: u8,
    },
    /// operator `[target, value]`
    Assign,
    /// `[condition, then, otherwise]`
    Conditional,
    /// `[operand...]`
    Sequence,
    /// `[base, index]`
    Index,
    /// name `[base]`
    Field,
    /// name `[base]`
    Method,
    /// name `[argument...]`
    Call,
    /// `[Type or Struct, argument...]`
    Construct,
    /// `[item...]`
    List,
    /// Only in an edit: stands for the node at this position, with the changes inside it.
    Moved(usize),
}

impl Kind {
    /// Whether it has a value.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        self.is_access()
            || matches!(self, Name | Literal | Prefix | Postfix | Binary { .. } | Assign)
            || matches!(self, Conditional | Sequence | Method | Call | Construct | List)
    }

    /// Whether it selects a part of its first child.
    pub fn is_access(self) -> bool {
        matches!(self, Self::Index | Self::Field)
    }

    /// Whether it can be the statement of an [`Attributed`](Self::Attributed).
    pub fn takes_attributes(self) -> bool {
        self.is_loop() || matches!(self, Self::If | Self::Switch)
    }

    /// Whether `continue` can belong to it.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::While | Self::Do | Self::For)
    }
}

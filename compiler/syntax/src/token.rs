//! Tokens, as the lexer, the preprocessor and the parser pass them on.

use shakedown_language::keywords;

use crate::tree::{BinaryOp, Precision, QualifierWord};
use crate::{Interner, Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) follows_space: bool,
    /// It named a macro while that macro was being expanded, and so is never expanded.
    pub(crate) is_hidden: bool,
    /// The text of a word, a number, a string or a stray character, and otherwise empty.
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// Any word while preprocessing; after that, one that is not a keyword.
    Identifier,
    /// Something that starts like a number. It is checked only when its value is needed.
    Number,
    /// Text in double quotes, on one line.
    String,
    Binary(BinaryOp),
    /// `+=` and the like.
    CompoundAssign(BinaryOp),
    Assign,
    Increment,
    Decrement,
    Bang,
    Tilde,
    Question,
    Colon,
    Semicolon,
    Comma,
    Dot,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// A character that GLSL has no use for.
    Stray,
    /// The end of the file, of a directive's line, or of a macro's argument.
    End,

    // Only the preprocessor knows these.
    /// A `#` that is first on its line.
    Directive,
    /// `##`
    Paste,
    /// In a macro's body, a use of the parameter in this position.
    Parameter(u8),
    /// In a macro's body, `#` and the parameter in this position.
    Stringify(u8),
    /// The place where the expansion of the macro `symbol` ends.
    EndOfMacro,

    // Only the parser knows these.
    Keyword(Keyword),
    BuiltinType,
    Qualifier(QualifierWord),
    Precision(Precision),
    /// Stands for text whose error has been reported.
    Error,
}

keywords! {
    /// A keyword that is not by itself a type or a qualifier.
    Keyword {
        Break = "break",
        Case = "case",
        Continue = "continue",
        CooperativeMatrix = "coopmat",
        Default = "default",
        Demote = "demote",
        Discard = "discard",
        Do = "do",
        Else = "else",
        False = "false",
        For = "for",
        If = "if",
        IgnoreIntersection = "ignoreIntersectionEXT",
        Layout = "layout",
        Precision = "precision",
        Return = "return",
        Struct = "struct",
        Subroutine = "subroutine",
        Switch = "switch",
        TerminateInvocation = "terminateInvocation",
        TerminateRay = "terminateRayEXT",
        True = "true",
        While = "while",
    }
}

impl TokenKind {
    /// The text, if every token of this kind has the same.
    pub(crate) fn fixed_text(self) -> Option<&'static str> {
        Some(match self {
            Self::Binary(op) => op.text(),
            Self::CompoundAssign(op) => return compound_assignment_text(op),
            Self::Keyword(keyword) => keyword.name(),
            Self::Assign => "=",
            Self::Increment => "++",
            Self::Decrement => "--",
            Self::Bang => "!",
            Self::Tilde => "~",
            Self::Question => "?",
            Self::Colon => ":",
            Self::Semicolon => ";",
            Self::Comma => ",",
            Self::Dot => ".",
            Self::OpenParen => "(",
            Self::CloseParen => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
            Self::Paste => "##",
            _ => return None,
        })
    }

    /// Whether the two could read as something else if no space came between them.
    pub(crate) fn must_be_apart_from(self, next: Self) -> bool {
        use TokenKind::*;
        let is_operator = |kind| {
            matches!(kind, Binary(_) | CompoundAssign(_) | Assign | Increment | Decrement | Bang)
        };
        match (self, next) {
            (Identifier | Number, Identifier | Number) | (Number, Dot) | (Dot, Number) => true,
            (Number, _) => is_operator(next),
            (Stray | Paste, Stray | Paste) => true,
            _ => is_operator(self) && is_operator(next),
        }
    }
}

fn compound_assignment_text(op: BinaryOp) -> Option<&'static str> {
    ["+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="]
        .into_iter()
        .find(|text| text.strip_suffix('=') == Some(op.text()))
}

impl Token {
    pub(crate) fn new(kind: TokenKind, symbol: Symbol, span: Span) -> Self {
        Self { kind, follows_space: false, is_hidden: false, symbol, span }
    }

    /// A token that has no text of its own.
    pub(crate) fn marker(kind: TokenKind, span: Span) -> Self {
        Self::new(kind, Symbol::EMPTY, span)
    }

    pub(crate) fn text(self, interner: &Interner) -> &str {
        self.kind.fixed_text().unwrap_or_else(|| interner.resolve(self.symbol))
    }
}

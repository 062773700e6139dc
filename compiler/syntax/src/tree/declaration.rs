//! Declaration nodes.

use super::{
    ArraySize, Attribute, ExprId, FullType, Ident, List, Precision, Qualifier, StmtId, TypeId,
};
use crate::Span;

/// A declaration or a function definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decl {
    /// What it is.
    pub kind: DeclKind,
    /// All of it.
    pub span: Span,
}

/// The forms of a declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclKind {
    /// `const int a = 1, b[2];`. There is no declarator in `struct S { ... };` or `int;`.
    Variables { ty: FullType, declarators: List<Declarator> },
    /// A prototype or a definition.
    Function(Function),
    /// An interface block.
    Block(InterfaceBlock),
    /// `precision highp float;`
    Precision { precision: Precision, ty: TypeId },
    /// Qualifiers with no type: `invariant a, b;`, or with no name `layout(std140) uniform;`.
    /// `layout(buffer_reference) buffer Name;`, which announces a reference type, has this form too.
    Qualifiers { qualifiers: List<Qualifier>, names: List<Ident> },
    /// A lone `;` at global scope.
    Empty,
}

/// One name of a declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Declarator {
    /// The name declared.
    pub name: Ident,
    /// Sizes after the name, outermost first. They are outside any sizes on the type.
    pub array: List<ArraySize>,
    /// The value after `=`. Members and block instances never have one.
    pub initializer: Option<ExprId>,
    /// From the name to the end of the initialiser.
    pub span: Span,
}

/// One line of a structure or an interface block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    /// The type shared by the names.
    pub ty: FullType,
    /// One name or more.
    pub declarators: List<Declarator>,
    /// All of it.
    pub span: Span,
}

/// `uniform Name { members } instance[2];`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterfaceBlock {
    /// One qualifier or more.
    pub qualifiers: List<Qualifier>,
    /// The block's name.
    pub name: Ident,
    /// One member or more.
    pub members: List<Member>,
    /// The instance name and its sizes.
    pub instance: Option<Declarator>,
}

/// A function's prototype or definition, or with the qualifier `subroutine` a subroutine type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function {
    /// The result, with all qualifiers that precede it.
    pub return_type: FullType,
    /// The function's name.
    pub name: Ident,
    /// The parameters. A bare `(void)` gives none.
    pub parameters: List<Parameter>,
    /// The attributes before the prototype and after it.
    pub attributes: List<Attribute>,
    /// The statements of a definition.
    pub body: Option<List<StmtId>>,
}

/// A parameter of a function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its qualifiers and type.
    pub ty: FullType,
    /// Its name, which may be left out.
    pub name: Option<Ident>,
    /// Sizes after the name, outermost first.
    pub array: List<ArraySize>,
    /// All of it.
    pub span: Span,
}

//! Qualifiers, type specifiers and structures.

use smallvec::SmallVec;

use super::{Parse, Parser};
use crate::limits::MAX_NESTING;
use crate::token::{Keyword, TokenKind};
use crate::tree::{
    ArraySize, BinaryOp, Declarator, ExprId, FullType, Ident, LayoutItem, List, Member, Node,
    Qualifier, QualifierKind, QualifierWord, TypeId, TypeName, TypeSpecifier,
};

impl Parser<'_> {
    /// One `item` or more, separated by commas.
    pub(super) fn comma_list<T: Node>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<List<T>> {
        let mut items = SmallVec::<[T; 4]>::new();
        loop {
            items.push(item(self)?);
            if !self.eat(TokenKind::Comma) {
                return Ok(self.tree.add_list(&items));
            }
        }
    }

    pub(super) fn full_type(&mut self) -> Parse<FullType> {
        Ok(FullType { qualifiers: self.qualifiers()?, specifier: self.type_specifier()? })
    }

    pub(super) fn qualifiers(&mut self) -> Parse<List<Qualifier>> {
        if matches!(self.kind(), TokenKind::BuiltinType | TokenKind::Identifier) {
            return Ok(List::EMPTY);
        }
        let mut qualifiers = SmallVec::<[Qualifier; 4]>::new();
        loop {
            let start = self.position;
            let kind = match self.kind() {
                TokenKind::Qualifier(word) => {
                    self.advance();
                    QualifierKind::Word(word)
                }
                TokenKind::Precision(precision) => {
                    self.advance();
                    QualifierKind::Precision(precision)
                }
                TokenKind::Keyword(Keyword::Layout) => {
                    self.advance();
                    QualifierKind::Layout(self.enclosed_list(Self::layout_item)?)
                }
                TokenKind::Keyword(Keyword::Subroutine) => {
                    self.advance();
                    QualifierKind::Subroutine(match self.kind() {
                        TokenKind::OpenParen => {
                            self.enclosed_list(|this| this.identifier("a subroutine type"))?
                        }
                        _ => List::EMPTY,
                    })
                }
                _ => return Ok(self.tree.add_list(&qualifiers)),
            };
            qualifiers.push(Qualifier { kind, span: self.span_from(start) });
        }
    }

    fn enclosed_list<T: Node>(&mut self, item: fn(&mut Self) -> Parse<T>) -> Parse<List<T>> {
        self.expect(TokenKind::OpenParen)?;
        let items = self.comma_list(item)?;
        self.close_list()?;
        Ok(items)
    }

    /// Takes the `)` of a list that could also have gone on.
    pub(super) fn close_list(&mut self) -> Parse<()> {
        if self.eat(TokenKind::CloseParen) { Ok(()) } else { Err(self.expected("`,` or `)`")) }
    }

    fn layout_item(&mut self) -> Parse<LayoutItem> {
        let name = if self.kind() == TokenKind::Qualifier(QualifierWord::Shared) {
            let token = self.advance();
            Ident { symbol: token.symbol, span: token.span }
        } else {
            self.identifier("the name of a layout qualifier")?
        };
        let value = self.eat(TokenKind::Assign).then(|| self.conditional()).transpose()?;
        Ok(LayoutItem { name, value })
    }

    pub(super) fn type_specifier(&mut self) -> Parse<TypeId> {
        let start = self.position;
        let name = if let Some(builtin) = self.builtin_type() {
            self.advance();
            TypeName::Builtin(builtin)
        } else if self.eat(TokenKind::Keyword(Keyword::Struct)) {
            TypeName::Struct {
                name: self.optional_identifier(),
                members: self.nested(Self::members)?,
            }
        } else if self.eat(TokenKind::Keyword(Keyword::CooperativeMatrix)) {
            self.nested(Self::cooperative_matrix)?
        } else {
            TypeName::Named(self.identifier("a type")?)
        };
        let array = self.array_sizes()?;
        Ok(self.tree.add(TypeSpecifier { name, array, span: self.span_from(start) }))
    }

    /// What follows `coopmat`.
    fn cooperative_matrix(&mut self) -> Parse<TypeName> {
        self.expect(TokenKind::Binary(BinaryOp::Less))?;
        if self.kind() != TokenKind::BuiltinType {
            return Err(self.expected("the type of the matrix's components"));
        }
        let component = self.type_specifier()?;
        let mut argument = |role: &str| {
            if !self.eat(TokenKind::Comma) {
                return Err(self.expected(&format!("`,` and the matrix's {role}")));
            }
            // A comparison would take the closing `>`.
            self.binary(BinaryOp::Greater.precedence())
        };
        let (scope, rows) = (argument("scope")?, argument("rows")?);
        let (columns, usage) = (argument("columns")?, argument("use")?);
        self.expect(TokenKind::Binary(BinaryOp::Greater))?;
        Ok(TypeName::CooperativeMatrix { component, scope, rows, columns, usage })
    }

    #[inline]
    pub(super) fn array_sizes(&mut self) -> Parse<List<ArraySize>> {
        if self.kind() != TokenKind::OpenBracket {
            return Ok(List::EMPTY);
        }
        let sizes = self.brackets(Self::conditional)?;
        Ok(self.tree.add_list(&sizes))
    }

    /// Any number of `[]` and `[content]`. Each counts as a level, since it nests a type or an index.
    pub(super) fn brackets(
        &mut self,
        content: fn(&mut Self) -> Parse<ExprId>,
    ) -> Parse<SmallVec<[ArraySize; 2]>> {
        let mut sizes = SmallVec::new();
        while self.kind() == TokenKind::OpenBracket {
            if self.depth + sizes.len() >= MAX_NESTING {
                return Err(self.too_deep());
            }
            let start = self.position;
            self.advance();
            let is_sized = self.kind() != TokenKind::CloseBracket;
            let size = is_sized.then(|| self.nested(content)).transpose()?;
            self.expect(TokenKind::CloseBracket)?;
            sizes.push(ArraySize { size, span: self.span_from(start) });
        }
        Ok(sizes)
    }

    /// The braces of a structure or an interface block, and what is between them.
    pub(super) fn members(&mut self) -> Parse<List<Member>> {
        let open = self.position;
        self.expect(TokenKind::OpenBrace)?;
        if self.eat(TokenKind::CloseBrace) {
            return Err(self.fail_at(self.span_from(open), "there must be at least one member"));
        }
        let mut members = SmallVec::<[Member; 4]>::new();
        while !matches!(self.kind(), TokenKind::CloseBrace | TokenKind::End) {
            let start = self.position;
            match self.member() {
                Ok(member) => members.push(member),
                Err(_) => self.skip_statement(start),
            }
        }
        self.expect(TokenKind::CloseBrace)?;
        Ok(self.tree.add_list(&members))
    }

    fn member(&mut self) -> Parse<Member> {
        let start = self.position;
        let ty = self.full_type()?;
        let declarators = self.comma_list(|this| this.bare_declarator("the name of a member"))?;
        if self.kind() == TokenKind::Assign {
            return Err(self.fail_at(self.token().span, "a member cannot have an initializer"));
        }
        self.semicolon()?;
        Ok(Member { ty, declarators, span: self.span_from(start) })
    }

    /// A name and its array sizes.
    pub(super) fn bare_declarator(&mut self, role: &str) -> Parse<Declarator> {
        let start = self.position;
        let (name, array) = (self.identifier(role)?, self.array_sizes()?);
        Ok(Declarator { name, array, initializer: None, span: self.span_from(start) })
    }
}

//! Declarations and function definitions.

use super::{Parse, Parser};
use crate::token::{Keyword, TokenKind};
use crate::tree::{
    Attribute, BinaryOp, Decl, DeclId, DeclKind, Declarator, FullType, Function, InterfaceBlock,
    List, Parameter, Qualifier, QualifierWord, TypeName,
};
use crate::{Diagnostic, Span};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Global,
    Local,
}

impl Parser<'_> {
    /// Whether a declaration starts here rather than an expression. After a name and its brackets,
    /// only a declaration can have a second name.
    pub(super) fn is_at_declaration(&self) -> bool {
        match self.kind() {
            TokenKind::Identifier => self.kind_after_brackets(1) == TokenKind::Identifier,
            TokenKind::BuiltinType => self.kind_after_brackets(1) != TokenKind::OpenParen,
            TokenKind::Keyword(Keyword::CooperativeMatrix) => {
                self.kind_after_brackets(self.type_arguments_end()) != TokenKind::OpenParen
            }
            TokenKind::Qualifier(QualifierWord::NonUniform) => {
                self.kind_ahead(1) != TokenKind::OpenParen
            }
            TokenKind::Qualifier(_) | TokenKind::Precision(_) => true,
            TokenKind::Keyword(keyword) => matches!(
                keyword,
                Keyword::Layout | Keyword::Precision | Keyword::Struct | Keyword::Subroutine
            ),
            _ => false,
        }
    }

    /// Looks past `skipped` tokens and their brackets. This is done once per statement and stays
    /// within it, so parsing remains linear.
    fn kind_after_brackets(&self, skipped: usize) -> TokenKind {
        let mut depth = 0_usize;
        for token in &self.tokens[self.position + skipped..] {
            match token.kind {
                TokenKind::OpenBracket => depth += 1,
                TokenKind::CloseBracket if depth > 0 => depth -= 1,
                kind if depth == 0 || kind == TokenKind::Semicolon => return kind,
                _ => {}
            }
        }
        TokenKind::End
    }

    /// The number of tokens of the `coopmat<...>` here, or up to the end of the statement.
    fn type_arguments_end(&self) -> usize {
        let mut depth = 0_usize;
        for (distance, token) in self.tokens[self.position..].iter().enumerate() {
            match token.kind {
                TokenKind::OpenParen | TokenKind::OpenBracket => depth += 1,
                TokenKind::CloseParen | TokenKind::CloseBracket if depth > 0 => depth -= 1,
                TokenKind::Binary(BinaryOp::Greater) if depth == 0 => return distance + 1,
                TokenKind::Semicolon => return distance,
                _ => {}
            }
        }
        self.tokens.len() - self.position
    }

    pub(super) fn declaration(&mut self, place: Place) -> Parse<DeclId> {
        let start = self.position;
        let kind = match self.kind() {
            TokenKind::Semicolon => DeclKind::Empty,
            TokenKind::Keyword(Keyword::Precision) => self.precision_statement()?,
            TokenKind::OpenBracket if self.is_at_attributes() => {
                let attributes = self.attributes(List::EMPTY)?;
                let return_type = self.full_type()?;
                self.function(attributes, return_type, place)?
            }
            _ if place == Place::Global
                && self.kind() != TokenKind::Identifier
                && !self.is_at_declaration() =>
            {
                return Err(self.expected("a declaration"));
            }
            _ => self.qualified_declaration(place)?,
        };
        if !matches!(kind, DeclKind::Function(Function { body: Some(_), .. })) {
            self.semicolon()?;
        }
        Ok(self.tree.add(Decl { kind, span: self.span_from(start) }))
    }

    fn precision_statement(&mut self) -> Parse<DeclKind> {
        self.advance();
        let TokenKind::Precision(precision) = self.kind() else {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        };
        self.advance();
        Ok(DeclKind::Precision { precision, ty: self.type_specifier()? })
    }

    /// Any declaration that starts with qualifiers or a type, without its `;`.
    fn qualified_declaration(&mut self, place: Place) -> Parse<DeclKind> {
        use TokenKind::{Comma, Identifier, OpenBrace, OpenParen, Semicolon};
        let qualifiers = self.qualifiers()?;
        match (self.kind(), self.kind_ahead(1)) {
            _ if qualifiers.is_empty() => {}
            (Semicolon, _) => return Ok(DeclKind::Qualifiers { qualifiers, names: List::EMPTY }),
            (Identifier, Semicolon | Comma) => {
                let names = self.comma_list(|this| this.identifier("the name of a variable"))?;
                return Ok(DeclKind::Qualifiers { qualifiers, names });
            }
            (Identifier, OpenBrace) => return self.interface_block(qualifiers),
            _ => {}
        }
        let ty = FullType { qualifiers, specifier: self.type_specifier()? };
        let defines_struct = matches!(self.tree[ty.specifier].name, TypeName::Struct { .. });
        let declarators = match (self.kind(), self.kind_ahead(1)) {
            (Identifier, OpenParen) => return self.function(List::EMPTY, ty, place),
            (Semicolon, _) => List::EMPTY,
            // Here a forgotten `;` is likelier than a bad name.
            (next, _) if defines_struct && !matches!(next, Identifier | Comma) => List::EMPTY,
            _ => {
                // The grammar lets the first declarator be left out, as in `int, a;`.
                self.eat(Comma);
                self.comma_list(Self::declarator)?
            }
        };
        Ok(DeclKind::Variables { ty, declarators })
    }

    fn declarator(&mut self) -> Parse<Declarator> {
        let start = self.position;
        let bare = self.bare_declarator("a name to declare")?;
        let initializer = self.eat(TokenKind::Assign).then(|| self.initializer()).transpose()?;
        Ok(Declarator { initializer, span: self.span_from(start), ..bare })
    }

    /// `bool name = value` as the test of a loop.
    pub(super) fn condition_declaration(&mut self) -> Parse<DeclId> {
        let start = self.position;
        let ty = self.full_type()?;
        let name = self.identifier("a name to declare")?;
        self.expect(TokenKind::Assign)?;
        let initializer = Some(self.initializer()?);
        let span = self.span_from(start);
        let own_span = Span::new(name.span.start, span.end);
        let declarator = Declarator { name, array: List::EMPTY, initializer, span: own_span };
        let kind = DeclKind::Variables { ty, declarators: self.tree.add_list(&[declarator]) };
        Ok(self.tree.add(Decl { kind, span }))
    }

    fn interface_block(&mut self, qualifiers: List<Qualifier>) -> Parse<DeclKind> {
        let name = self.identifier("the name of a block")?;
        let members = self.nested(Self::members)?;
        let is_named = self.kind() == TokenKind::Identifier;
        let instance = is_named.then(|| self.bare_declarator("an instance name")).transpose()?;
        Ok(DeclKind::Block(InterfaceBlock { qualifiers, name, members, instance }))
    }

    fn function(
        &mut self,
        attributes: List<Attribute>,
        return_type: FullType,
        place: Place,
    ) -> Parse<DeclKind> {
        let name = self.identifier("the name of a function")?;
        self.expect(TokenKind::OpenParen)?;
        let mut parameters = List::EMPTY;
        if !self.eat_empty_list() {
            parameters = self.comma_list(Self::parameter)?;
            self.close_list()?;
        }
        let attributes = self.attributes(attributes)?;
        let body = match (self.kind(), place) {
            (TokenKind::OpenBrace, Place::Global) => Some(self.braced_statements()?),
            (TokenKind::OpenBrace, Place::Local) => {
                let error =
                    Diagnostic::error(name.span, "a function cannot be defined inside another");
                return Err(self.fail(error.with_note("a `}` may be missing before it")));
            }
            _ => None,
        };
        Ok(DeclKind::Function(Function { return_type, name, parameters, attributes, body }))
    }

    fn parameter(&mut self) -> Parse<Parameter> {
        let start = self.position;
        let (ty, name, array) =
            (self.full_type()?, self.optional_identifier(), self.array_sizes()?);
        Ok(Parameter { ty, name, array, span: self.span_from(start) })
    }
}

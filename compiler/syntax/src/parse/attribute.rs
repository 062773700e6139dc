//! Attributes in double brackets, on statements and functions.

use super::{Parse, Parser};
use crate::token::{Keyword, TokenKind};
use crate::tree::{Attribute, List, StmtKind};

impl Parser<'_> {
    /// Any number of `[[a, b(c)]]`, as one list that starts with `earlier`.
    #[inline]
    pub(super) fn attributes(&mut self, earlier: List<Attribute>) -> Parse<List<Attribute>> {
        if self.is_at_attributes() { self.attribute_groups(earlier) } else { Ok(earlier) }
    }

    #[inline]
    pub(super) fn is_at_attributes(&self) -> bool {
        self.kind() == TokenKind::OpenBracket && self.kind_ahead(1) == TokenKind::OpenBracket
    }

    fn attribute_groups(&mut self, earlier: List<Attribute>) -> Parse<List<Attribute>> {
        let mut attributes = self.tree[earlier].to_vec();
        while self.is_at_attributes() {
            self.position += 2;
            attributes.push(self.attribute()?);
            while self.eat(TokenKind::Comma) {
                attributes.push(self.attribute()?);
            }
            self.expect(TokenKind::CloseBracket)?;
            self.expect(TokenKind::CloseBracket)?;
        }
        Ok(self.tree.add_list(&attributes))
    }

    fn attribute(&mut self) -> Parse<Attribute> {
        let start = self.position;
        let name = self.identifier("the name of an attribute")?;
        let has_argument = self.kind() == TokenKind::OpenParen;
        let argument = has_argument.then(|| self.enclosed(Self::conditional)).transpose()?;
        Ok(Attribute { name, argument, span: self.span_from(start) })
    }

    pub(super) fn attributed_statement(&mut self) -> Parse<StmtKind> {
        use Keyword::{Do, For, If, Switch, While};
        let attributes = self.attributes(List::EMPTY)?;
        if !matches!(self.kind(), TokenKind::Keyword(If | Switch | For | While | Do)) {
            return Err(self.expected("a loop, an `if` or a `switch` after the attributes"));
        }
        Ok(StmtKind::Attributed { attributes, statement: self.statement() })
    }
}

//! Expressions, by precedence climbing.

use smallvec::SmallVec;

use super::{Parse, Parser};
use crate::limits::MAX_NESTING;
use crate::literal::{self, Literal};
use crate::token::{Keyword, TokenKind};
use crate::tree::{
    ArraySize, BinaryOp, BuiltinType, Expr, ExprId, ExprKind, Ident, List, QualifierWord, TypeName,
    TypeSpecifier, UnaryOp,
};
use crate::words::Word;
use crate::{Diagnostic, Span};

type Operands = SmallVec<[ExprId; 8]>;

impl Parser<'_> {
    /// An expression that may contain the comma operator.
    pub(super) fn expression(&mut self) -> Parse<ExprId> {
        let start = self.position;
        let first = self.assignment()?;
        if self.kind() != TokenKind::Comma {
            return Ok(first);
        }
        let list = self.list_after(first)?;
        self.finish(start, ExprKind::Sequence(list))
    }

    fn list_after(&mut self, first: ExprId) -> Parse<List<ExprId>> {
        let mut operands = Operands::new();
        operands.push(first);
        while self.eat(TokenKind::Comma) {
            operands.push(self.assignment()?);
        }
        Ok(self.tree.add_list(&operands))
    }

    pub(super) fn initializer(&mut self) -> Parse<ExprId> {
        let start = self.position;
        if !self.eat(TokenKind::OpenBrace) {
            return self.assignment();
        }
        let mut items = Operands::new();
        while self.kind() != TokenKind::CloseBrace {
            items.push(self.nested(Self::initializer)?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::CloseBrace)?;
        let items = self.tree.add_list(&items);
        self.finish(start, ExprKind::InitializerList(items))
    }

    fn assignment(&mut self) -> Parse<ExprId> {
        let start = self.position;
        // A lone name or number need not go down through every level of precedence.
        if matches!(self.kind(), TokenKind::Identifier | TokenKind::Number)
            && self.is_last_of_expression()
        {
            return self.primary();
        }
        let target = self.conditional()?;
        let op = match self.kind() {
            TokenKind::Assign => None,
            TokenKind::CompoundAssign(op) => Some(op),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        self.finish(start, ExprKind::Assign { op, target, value })
    }

    fn is_last_of_expression(&self) -> bool {
        use TokenKind::{CloseBracket, CloseParen, Comma, Semicolon};
        matches!(self.kind_ahead(1), CloseBracket | CloseParen | Comma | Semicolon)
    }

    /// An expression with no assignment or comma outside parentheses.
    pub(super) fn conditional(&mut self) -> Parse<ExprId> {
        let start = self.position;
        let condition = self.binary(0)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::expression)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::assignment)?;
        self.finish(start, ExprKind::Conditional { condition, then, otherwise })
    }

    /// Operands joined by operators that bind tighter than `bound`.
    pub(super) fn binary(&mut self, bound: u8) -> Parse<ExprId> {
        let start = self.position;
        let mut left = self.unary()?;
        while let TokenKind::Binary(op) = self.kind()
            && op.precedence() > bound
        {
            self.advance();
            let right = self.nested(|this| this.binary(op.precedence()))?;
            left = self.finish(start, ExprKind::Binary { op, left, right })?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parse<ExprId> {
        let start = self.position;
        let op = match self.kind() {
            TokenKind::Binary(BinaryOp::Add) => UnaryOp::Plus,
            TokenKind::Binary(BinaryOp::Subtract) => UnaryOp::Negate,
            TokenKind::Bang => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::BitNot,
            TokenKind::Increment => UnaryOp::PreIncrement,
            TokenKind::Decrement => UnaryOp::PreDecrement,
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        self.finish(start, ExprKind::Unary { op, operand })
    }

    fn postfix(&mut self) -> Parse<ExprId> {
        use TokenKind::{Decrement, Dot, Increment, OpenBracket};
        let start = self.position;
        let mut base = self.primary()?;
        loop {
            let token = self.kind();
            if !matches!(token, OpenBracket | Dot | Increment | Decrement) {
                return Ok(base);
            }
            self.advance();
            let kind = match token {
                OpenBracket => {
                    let index = self.nested(Self::expression)?;
                    self.expect(TokenKind::CloseBracket)?;
                    ExprKind::Index { base, index }
                }
                Dot => self.selection(base)?,
                Increment => ExprKind::Unary { op: UnaryOp::PostIncrement, operand: base },
                _ => ExprKind::Unary { op: UnaryOp::PostDecrement, operand: base },
            };
            base = self.finish(start, kind)?;
        }
    }

    /// What follows a `.`.
    fn selection(&mut self, base: ExprId) -> Parse<ExprKind> {
        let name = self.identifier("the name of a field")?;
        if self.kind() != TokenKind::OpenParen {
            return Ok(ExprKind::Field { base, name });
        }
        if !self.arguments()?.is_empty() {
            return Err(self.fail_at(name.span, "a method takes no arguments"));
        }
        Ok(ExprKind::Method { base, name })
    }

    fn primary(&mut self) -> Parse<ExprId> {
        let (start, token) = (self.position, self.token());
        let kind = match token.kind {
            TokenKind::Identifier if self.kind_ahead(1) == TokenKind::OpenBracket => {
                return self.indexed_name();
            }
            TokenKind::Identifier => {
                self.advance();
                if self.kind() != TokenKind::OpenParen {
                    return self.store(ExprKind::Name(token.symbol), token.span);
                }
                let name = Ident { symbol: token.symbol, span: token.span };
                ExprKind::Call { name, arguments: self.arguments()? }
            }
            TokenKind::Number => self.number()?,
            TokenKind::BuiltinType | TokenKind::Keyword(Keyword::CooperativeMatrix) => {
                self.constructor()?
            }
            TokenKind::String => ExprKind::String(self.advance().symbol),
            TokenKind::Qualifier(QualifierWord::NonUniform) => {
                self.advance();
                ExprKind::NonUniform(self.nested(|this| this.enclosed(Self::assignment))?)
            }
            TokenKind::Keyword(keyword @ (Keyword::True | Keyword::False)) => {
                self.advance();
                ExprKind::Bool(keyword == Keyword::True)
            }
            TokenKind::OpenParen => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(TokenKind::CloseParen)?;
                return Ok(inner);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.finish(start, kind)
    }

    /// `name[a][b]`, which only a following `(` shows to be a type rather than an element.
    fn indexed_name(&mut self) -> Parse<ExprId> {
        let start = self.position;
        let name = self.identifier("a name")?;
        let brackets = self.brackets(Self::expression)?;
        if self.kind() == TokenKind::OpenParen {
            let (array, span) = (self.tree.add_list(&brackets), self.span_from(start));
            let ty = self.tree.add(TypeSpecifier { name: TypeName::Named(name), array, span });
            let arguments = self.arguments()?;
            return self.finish(start, ExprKind::Construct { ty, arguments });
        }
        let mut base = self.store(ExprKind::Name(name.symbol), name.span)?;
        for ArraySize { size, span } in brackets {
            let index =
                size.ok_or_else(|| self.fail_at(span, "expected an index between the brackets"))?;
            base = self.store(ExprKind::Index { base, index }, name.span.to(span))?;
        }
        Ok(base)
    }

    fn constructor(&mut self) -> Parse<ExprKind> {
        let ty = self.type_specifier()?;
        Ok(ExprKind::Construct { ty, arguments: self.arguments()? })
    }

    /// `(a, b)`, `()` or `(void)`.
    fn arguments(&mut self) -> Parse<List<ExprId>> {
        self.expect(TokenKind::OpenParen)?;
        if self.eat_empty_list() {
            return Ok(List::EMPTY);
        }
        let arguments = self.nested(|this| {
            let first = this.assignment()?;
            this.list_after(first)
        })?;
        self.close_list()?;
        Ok(arguments)
    }

    /// Takes `)` or `void)`.
    pub(super) fn eat_empty_list(&mut self) -> bool {
        if self.kind_ahead(1) == TokenKind::CloseParen
            && self.builtin_type() == Some(BuiltinType::Void)
        {
            self.advance();
        }
        self.eat(TokenKind::CloseParen)
    }

    /// The type that the current token names.
    pub(super) fn builtin_type(&self) -> Option<BuiltinType> {
        let token = self.token();
        if token.kind == TokenKind::BuiltinType {
            Word::of(token.symbol)?.builtin_type
        } else {
            None
        }
    }

    fn number(&mut self) -> Parse<ExprKind> {
        let token = self.token();
        let text = self.interner.resolve(token.symbol);
        let kind = literal::read(text).and_then(Literal::node).map_err(|rule| {
            self.fail_at(token.span, &format!("`{text}` is not a valid number: {rule}"))
        })?;
        if matches!(kind, ExprKind::Double(_))
            && (text.ends_with("lF") || text.ends_with("Lf"))
            && let Some(severity) = self.mixed_suffix
        {
            let message = "the suffixes of a `double` are `lf` and `LF`";
            self.diagnostics
                .push(Diagnostic { severity, ..Diagnostic::error(token.span, message) });
        }
        self.advance();
        Ok(kind)
    }

    /// Stores the expression that began at `start` and ends with the last token taken.
    #[inline(always)]
    fn finish(&mut self, start: usize, kind: ExprKind) -> Parse<ExprId> {
        self.store(kind, self.span_from(start))
    }

    /// A chain such as `a.x.x` grows without the parser recursing, so the limit on nesting is applied
    /// to each finished node as well.
    #[inline(always)]
    fn store(&mut self, kind: ExprKind, span: Span) -> Parse<ExprId> {
        let height = self.height(kind);
        if self.depth + usize::from(height) > MAX_NESTING {
            return Err(self.too_deep());
        }
        self.heights.push(height);
        Ok(self.tree.add(Expr { kind, span }))
    }

    #[inline(always)]
    fn height(&self, kind: ExprKind) -> u16 {
        let above = |child: ExprId| self.heights[child.index()] + 1;
        let above_all =
            |list: List<ExprId>| self.tree[list].iter().copied().map(above).fold(0, u16::max);
        match kind {
            ExprKind::Name(_)
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Uint(_)
            | ExprKind::Float { .. }
            | ExprKind::Double(_)
            | ExprKind::Int16(_)
            | ExprKind::Uint16(_)
            | ExprKind::Int64(_)
            | ExprKind::Uint64(_)
            | ExprKind::Float16(_)
            | ExprKind::String(_) => 0,
            ExprKind::Unary { operand: child, .. }
            | ExprKind::NonUniform(child)
            | ExprKind::Field { base: child, .. }
            | ExprKind::Method { base: child, .. } => above(child),
            ExprKind::Binary { left, right, .. } => {
                let continues_chain = matches!(self.tree[left].kind, ExprKind::Binary { .. });
                (above(left) - u16::from(continues_chain)).max(above(right))
            }
            ExprKind::Assign { target: first, value: second, .. }
            | ExprKind::Index { base: first, index: second } => above(first).max(above(second)),
            ExprKind::Conditional { condition, then, otherwise } => {
                above(condition).max(above(then)).max(above(otherwise))
            }
            ExprKind::Sequence(list)
            | ExprKind::InitializerList(list)
            | ExprKind::Call { arguments: list, .. } => above_all(list),
            ExprKind::Construct { ty, arguments } => {
                let sizes = self.tree[self.tree[ty].array].iter().filter_map(|array| array.size);
                let height = sizes.map(above).fold(above_all(arguments), u16::max);
                match self.tree[ty].name {
                    TypeName::CooperativeMatrix { scope, rows, columns, usage, .. } => {
                        [scope, rows, columns, usage].map(above).into_iter().fold(height, u16::max)
                    }
                    _ => height,
                }
            }
        }
    }
}

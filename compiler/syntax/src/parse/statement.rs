//! Statements.

use smallvec::SmallVec;

use super::declaration::Place;
use super::{Parse, Parser};
use crate::token::{Keyword, TokenKind};
use crate::tree::{Condition, ExprId, IfArm, List, Stmt, StmtId, StmtKind};

impl Parser<'_> {
    /// `{ statements }`
    pub(super) fn braced_statements(&mut self) -> Parse<List<StmtId>> {
        let open = self.token().span;
        self.expect(TokenKind::OpenBrace)?;
        let mut statements = SmallVec::<[StmtId; 16]>::new();
        while !self.eat(TokenKind::CloseBrace) {
            if self.kind() == TokenKind::End {
                return Err(self.fail_at(open, "this `{` has no `}`"));
            }
            statements.push(self.statement());
        }
        Ok(self.tree.add_list(&statements))
    }

    /// A statement, or after an error an empty one in its place.
    pub(super) fn statement(&mut self) -> StmtId {
        let start = self.position;
        let kind = self.nested(Self::statement_kind).unwrap_or_else(|_| {
            self.skip_statement(start);
            StmtKind::Empty
        });
        self.tree.add(Stmt { kind, span: self.span_from(start) })
    }

    fn statement_kind(&mut self) -> Parse<StmtKind> {
        let rule: fn(&mut Self) -> Parse<StmtKind> = match self.kind() {
            TokenKind::OpenBrace => return self.braced_statements().map(StmtKind::Block),
            TokenKind::Keyword(Keyword::If) => Self::if_chain,
            TokenKind::Keyword(Keyword::Switch) => Self::switch,
            TokenKind::Keyword(Keyword::While) => Self::while_loop,
            TokenKind::Keyword(Keyword::Do) => Self::do_loop,
            TokenKind::Keyword(Keyword::For) => Self::for_loop,
            TokenKind::Keyword(Keyword::Case) => Self::case_label,
            TokenKind::Keyword(Keyword::Default) => {
                |this| this.expect(TokenKind::Colon).map(|()| StmtKind::Default)
            }
            TokenKind::Keyword(Keyword::Return) => Self::return_statement,
            TokenKind::Keyword(Keyword::Break) => |this| this.terminated(StmtKind::Break),
            TokenKind::Keyword(Keyword::Continue) => |this| this.terminated(StmtKind::Continue),
            TokenKind::Keyword(Keyword::Discard) => |this| this.terminated(StmtKind::Discard),
            TokenKind::Keyword(Keyword::Demote) => |this| this.terminated(StmtKind::Demote),
            TokenKind::Keyword(Keyword::TerminateInvocation) => {
                |this| this.terminated(StmtKind::TerminateInvocation)
            }
            TokenKind::Keyword(Keyword::IgnoreIntersection) => {
                |this| this.terminated(StmtKind::IgnoreIntersection)
            }
            TokenKind::Keyword(Keyword::TerminateRay) => {
                |this| this.terminated(StmtKind::TerminateRay)
            }
            TokenKind::OpenBracket if self.is_at_attributes() => {
                return self.attributed_statement();
            }
            TokenKind::Keyword(Keyword::Else) => {
                return Err(self.fail_at(self.token().span, "this `else` has no `if` before it"));
            }
            _ => return self.simple_statement(),
        };
        // Each of these rules starts after its keyword.
        self.advance();
        rule(self)
    }

    fn terminated(&mut self, kind: StmtKind) -> Parse<StmtKind> {
        self.semicolon().map(|()| kind)
    }

    /// An empty statement, an expression or a declaration.
    fn simple_statement(&mut self) -> Parse<StmtKind> {
        if self.eat(TokenKind::Semicolon) {
            Ok(StmtKind::Empty)
        } else if self.is_at_declaration() {
            self.declaration(Place::Local).map(StmtKind::Declaration)
        } else {
            let expression = self.expression()?;
            self.terminated(StmtKind::Expr(expression))
        }
    }

    pub(super) fn enclosed<T>(&mut self, rule: fn(&mut Self) -> Parse<T>) -> Parse<T> {
        self.expect(TokenKind::OpenParen)?;
        let content = rule(self)?;
        self.expect(TokenKind::CloseParen)?;
        Ok(content)
    }

    /// An `else` goes to the innermost `if`, because that one looks for it first.
    fn if_chain(&mut self) -> Parse<StmtKind> {
        let mut arms = SmallVec::<[IfArm; 2]>::new();
        let otherwise = loop {
            arms.push(IfArm {
                condition: self.enclosed(Self::expression)?,
                body: self.statement(),
            });
            if !self.eat(TokenKind::Keyword(Keyword::Else)) {
                break None;
            }
            if !self.eat(TokenKind::Keyword(Keyword::If)) {
                break Some(self.statement());
            }
        };
        Ok(StmtKind::If { arms: self.tree.add_list(&arms), otherwise })
    }

    fn switch(&mut self) -> Parse<StmtKind> {
        let selector = self.enclosed(Self::expression)?;
        Ok(StmtKind::Switch { selector, body: self.braced_statements()? })
    }

    fn case_label(&mut self) -> Parse<StmtKind> {
        let value = self.expression()?;
        self.expect(TokenKind::Colon)?;
        Ok(StmtKind::Case(value))
    }

    fn while_loop(&mut self) -> Parse<StmtKind> {
        Ok(StmtKind::While { condition: self.enclosed(Self::condition)?, body: self.statement() })
    }

    fn do_loop(&mut self) -> Parse<StmtKind> {
        let body = self.statement();
        self.expect(TokenKind::Keyword(Keyword::While))?;
        let condition = self.enclosed(Self::expression)?;
        self.terminated(StmtKind::DoWhile { body, condition })
    }

    fn for_loop(&mut self) -> Parse<StmtKind> {
        self.expect(TokenKind::OpenParen)?;
        let start = self.position;
        let kind = self.simple_statement()?;
        let init = self.tree.add(Stmt { kind, span: self.span_from(start) });
        let has_condition = self.kind() != TokenKind::Semicolon;
        let condition = has_condition.then(|| self.condition()).transpose()?;
        self.expect(TokenKind::Semicolon)?;
        let step = self.expression_before(TokenKind::CloseParen)?;
        self.expect(TokenKind::CloseParen)?;
        Ok(StmtKind::For { init, condition, step, body: self.statement() })
    }

    fn condition(&mut self) -> Parse<Condition> {
        if self.is_at_declaration() {
            self.condition_declaration().map(Condition::Declaration)
        } else {
            self.expression().map(Condition::Expr)
        }
    }

    fn return_statement(&mut self) -> Parse<StmtKind> {
        let value = self.expression_before(TokenKind::Semicolon)?;
        self.terminated(StmtKind::Return(value))
    }

    /// An expression, or none if `end` comes at once.
    fn expression_before(&mut self, end: TokenKind) -> Parse<Option<ExprId>> {
        (self.kind() != end).then(|| self.expression()).transpose()
    }
}

//! Statements.

use super::Writer;
use super::expression::SEQUENCE;

impl Writer<'_, '_> {
    pub(super) fn block(&mut self) {
        let statements = |this: &mut Self| (0..this.below(5)).for_each(|_| this.statement());
        self.between("{", statements, "}");
    }

    fn statement(&mut self) {
        match if self.has_room() { self.below(16) } else { self.below(4) } {
            0 => self.put(";"),
            1 => {
                self.put_one_of("break continue discard return");
                self.put(";");
            }
            2..=5 => self.expression_statement(),
            6 => self.declaration(),
            7 => self.block(),
            8..=10 => {
                self.between("if (", |this| this.expression(SEQUENCE), ")");
                // With no braces added, an `else` may end up with an inner `if`.
                self.nested(Self::statement);
                self.sometimes(2, |this| this.between("else", Self::statement, ""));
            }
            11 => {
                self.between("switch (", |this| this.expression(SEQUENCE), ")");
                self.block();
            }
            12 if self.one_in(3) => self.put("default :"),
            12 => self.between("case", |this| this.expression(SEQUENCE), ":"),
            13 => self.between("return", |this| this.expression(SEQUENCE), ";"),
            _ => self.iteration(),
        }
    }

    fn expression_statement(&mut self) {
        let start = self.tokens.len();
        self.expression(SEQUENCE);
        // `glsl` takes `a;` and `a[1], b;` for declarations.
        if self.is_compared && starts_like_type(&self.tokens[start..]) {
            self.parenthesize_from(start);
        }
        self.put(";");
    }

    fn iteration(&mut self) {
        match self.below(3) {
            0 => self.between("while (", Self::condition, ")"),
            1 => self.between("for (", Self::for_header, ")"),
            _ => {
                self.between("do", Self::statement, "while");
                return self.between("(", |this| this.expression(SEQUENCE), ") ;");
            }
        }
        self.nested(Self::statement);
    }

    fn for_header(&mut self) {
        match self.below(4) {
            0 => self.put(";"),
            1 => self.expression_statement(),
            // `glsl` takes `int;` here for an expression.
            2 if !self.is_compared => self.declaration(),
            _ => self.variables(),
        }
        self.sometimes(2, Self::condition);
        self.put(";");
        self.sometimes(2, |this| this.expression(SEQUENCE));
    }

    fn condition(&mut self) {
        // `glsl` takes no declaration here.
        if !self.is_compared && self.one_in(2) {
            self.full_type();
            self.name();
            self.put("=");
            self.initializer();
        } else {
            self.expression(SEQUENCE);
        }
    }
}

/// Whether only brackets come between the first token and the end or a comma.
fn starts_like_type(tokens: &[String]) -> bool {
    let mut depth = 0;
    for token in &tokens[1..] {
        match token.as_str() {
            "[" => depth += 1,
            "]" => depth -= 1,
            other if depth == 0 => return other == ",",
            _ => {}
        }
    }
    true
}

//! Evaluates the expressions of `#if`, `#elif` and `#line` in 64 bits, as C++ does.

use crate::limits::MAX_MACRO_DEPTH;
use crate::literal::{self, Literal};
use crate::token::{Token, TokenKind};
use crate::tree::BinaryOp;
use crate::{Diagnostic, Interner, Span};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Self {
        Self { bits: holds.into(), is_unsigned: false }
    }
}

pub(super) struct Evaluator<'a> {
    rest: &'a [Token],
    directive: Span,
    interner: &'a Interner,
    /// Whether a name that is no macro is an error, rather than 0.
    rejects_names: bool,
    /// False in an operand that `&&` or `||` cuts off, where only syntax matters.
    is_live: bool,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    /// `tokens` are already expanded.
    pub(super) fn new(
        tokens: &'a [Token],
        directive: Span,
        interner: &'a Interner,
        rejects_names: bool,
    ) -> Self {
        Self { rest: tokens, directive, interner, rejects_names, is_live: true, depth: 0 }
    }

    /// The tokens not yet read.
    pub(super) fn rest(&self) -> &'a [Token] {
        self.rest
    }

    /// Reads the longest expression that it can.
    pub(super) fn expression(&mut self) -> Result<i64, Diagnostic> {
        Ok(self.binary(0)?.bits)
    }

    fn binary(&mut self, bound: u8) -> Result<Value, Diagnostic> {
        let mut left = self.nested(Self::operand)?;
        while let &[Token { kind: TokenKind::Binary(op), span, .. }, ref rest @ ..] = self.rest
            && op.precedence() > bound
        {
            self.rest = rest;
            let was_live = self.is_live;
            self.is_live &= match op {
                BinaryOp::LogicalAnd => left.bits != 0,
                BinaryOp::LogicalOr => left.bits == 0,
                _ => true,
            };
            let right = self.nested(|this| this.binary(op.precedence()))?;
            self.is_live = was_live;
            left =
                apply(op, left, right, was_live).map_err(|rule| Diagnostic::error(span, rule))?;
        }
        Ok(left)
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Value, Diagnostic>,
    ) -> Result<Value, Diagnostic> {
        if self.depth == MAX_MACRO_DEPTH {
            let message =
                format!("the expression nests deeper than the limit of {MAX_MACRO_DEPTH}");
            return Err(Diagnostic::error(self.directive, message));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn operand(&mut self) -> Result<Value, Diagnostic> {
        let Some(&token) = self.rest.split_off_first() else {
            return Err(Diagnostic::error(
                self.directive,
                "the directive ends where a value should be",
            ));
        };
        let text = token.text(self.interner);
        let fail = |message: String| Err(Diagnostic::error(token.span, message));
        let mut prefix = |change: fn(Value) -> Value| self.nested(Self::operand).map(change);
        match token.kind {
            TokenKind::Binary(BinaryOp::Add) => prefix(|value| value),
            TokenKind::Binary(BinaryOp::Subtract) => {
                prefix(|value| Value { bits: value.bits.wrapping_neg(), ..value })
            }
            TokenKind::Tilde => prefix(|value| Value { bits: !value.bits, ..value }),
            TokenKind::Bang => prefix(|value| Value::truth(value.bits == 0)),
            TokenKind::OpenParen => {
                let value = self.binary(0)?;
                match self.rest.split_off_first() {
                    Some(Token { kind: TokenKind::CloseParen, .. }) => Ok(value),
                    _ => fail("this `(` has no `)` after its expression".into()),
                }
            }
            TokenKind::Number => match literal::read(text) {
                Ok(Literal::Integer { value, is_unsigned, .. }) => {
                    let bits = value.cast_signed();
                    Ok(Value { bits, is_unsigned: is_unsigned || bits < 0 })
                }
                Ok(_) => {
                    fail(format!("the preprocessor computes only with integers, not `{text}`"))
                }
                Err(rule) => fail(format!("`{text}` is not a valid number: {rule}")),
            },
            TokenKind::Identifier if self.rejects_names && self.is_live => {
                fail(format!("`{text}` is not a macro that gives a number"))
            }
            TokenKind::Identifier => Ok(Value::truth(false)),
            _ => fail(format!("expected a value, found `{text}`")),
        }
    }
}

fn apply(op: BinaryOp, left: Value, right: Value, is_live: bool) -> Result<Value, &'static str> {
    let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    // In 128 bits one set of operations serves signed and unsigned values.
    let widen = |value: Value| -> i128 {
        if is_unsigned { value.bits.cast_unsigned().into() } else { value.bits.into() }
    };
    let (left, right) = (widen(left), widen(right));
    let undefined = |rule| if is_live { Err(rule) } else { Ok(0) };
    let number = match op {
        BinaryOp::LogicalXor => return Err("the preprocessor has no operator `^^`"),
        BinaryOp::LogicalOr => return Ok(Value::truth(left != 0 || right != 0)),
        BinaryOp::LogicalAnd => return Ok(Value::truth(left != 0 && right != 0)),
        BinaryOp::Equal => return Ok(Value::truth(left == right)),
        BinaryOp::NotEqual => return Ok(Value::truth(left != right)),
        BinaryOp::Less => return Ok(Value::truth(left < right)),
        BinaryOp::Greater => return Ok(Value::truth(left > right)),
        BinaryOp::LessEqual => return Ok(Value::truth(left <= right)),
        BinaryOp::GreaterEqual => return Ok(Value::truth(left >= right)),
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => undefined("division by zero")?,
        _ if is_shift && !(0..64).contains(&right) => undefined("a shift must be by 0 to 63 bits")?,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::BitAnd => left & right,
        BinaryOp::ShiftLeft => left << right,
        BinaryOp::ShiftRight => left >> right,
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left % right,
    };
    Ok(Value { bits: number as i64, is_unsigned })
}

//! Expressions and literals, with parentheses only where the grammar needs them or by chance.

use super::Writer;

/// How tightly an expression binds. The levels of [`BINARY`] lie between the last two here.
pub(super) type Level = usize;
pub(super) const SEQUENCE: Level = 0;
pub(super) const ASSIGNMENT: Level = 1;
pub(super) const CONDITIONAL: Level = 2;
const UNARY: Level = CONDITIONAL + 1 + BINARY.len();
const POSTFIX: Level = UNARY + 1;

/// The binary operators, loosest first.
const BINARY: [&str; 11] =
    ["||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];

const FIELDS: &str = "x xyzw length e1 f lf";

impl Writer<'_, '_> {
    /// An expression that binds at least as tightly as `context`.
    pub(super) fn expression(&mut self, context: Level) {
        match if self.has_room() { self.below(16) } else { self.below(2) } {
            0 | 2 | 3 => self.name(),
            1 | 4 | 5 => self.literal(),
            6..=9 => self.binary(context),
            10 => self.operation(context, UNARY, |this| {
                this.put_one_of("- + ! ~ ++ --");
                this.expression(UNARY);
            }),
            11 => self.operation(context, CONDITIONAL, |this| {
                this.expression(CONDITIONAL + 1);
                this.put("?");
                this.expression(SEQUENCE);
                this.put(":");
                this.expression(ASSIGNMENT);
            }),
            12 => self.operation(context, ASSIGNMENT, |this| {
                this.expression(UNARY);
                this.put_one_of("= *= /= %= += -= <<= >>= &= ^= |=");
                this.expression(ASSIGNMENT);
            }),
            13 if self.one_in(2) => self.between("(", |this| this.expression(SEQUENCE), ")"),
            13 => self.operation(context, SEQUENCE, |this| {
                // `glsl` groups commas to the right.
                this.expression(SEQUENCE + usize::from(this.is_compared));
                this.put(",");
                this.expression(ASSIGNMENT);
            }),
            14 => self.postfix(),
            _ => self.call(),
        }
    }

    fn operation(&mut self, context: Level, level: Level, rule: impl FnOnce(&mut Self)) {
        if level < context { self.between("(", rule, ")") } else { self.nested(rule) }
    }

    fn binary(&mut self, context: Level) {
        let row = self.below(BINARY.len());
        let (level, operator) = (CONDITIONAL + 1 + row, self.pick(BINARY[row]));
        // `glsl` groups these to the right.
        let is_misread = self.is_compared && matches!(operator, "|" | "^" | "&");
        self.operation(context, level, |this| {
            this.expression(level + usize::from(is_misread));
            this.put(operator);
            this.expression(level + 1);
        });
    }

    fn postfix(&mut self) {
        let start = self.tokens.len();
        self.nested(|this| this.expression(POSTFIX));
        match self.below(4) {
            0 => {
                self.put(".");
                self.put_one_of(FIELDS);
            }
            1 => self.put_one_of("++ --"),
            2 => {
                // `glsl` reads an index as if it were an array size.
                let level = if self.is_compared { CONDITIONAL } else { SEQUENCE };
                self.between("[", |this| this.expression(level), "]");
            }
            _ => {
                // `glsl` takes one call in each chain of postfix operators.
                if self.is_compared && self.tokens[start..].iter().any(|token| token == "(") {
                    self.parenthesize_from(start);
                }
                self.put(". length ( )");
            }
        }
    }

    pub(super) fn parenthesize_from(&mut self, start: usize) {
        self.tokens.insert(start, "(".to_owned());
        self.put(")");
    }

    fn call(&mut self) {
        if self.one_in(2) {
            self.builtin_type()
        } else {
            self.name()
        }
        self.array_sizes();
        match self.below(6) {
            0 => self.put("( )"),
            1 => self.put("( void )"),
            _ => self.between("(", |this| this.list(",", |this| this.expression(ASSIGNMENT)), ")"),
        }
    }

    fn literal(&mut self) {
        let text = match self.below(5) {
            0 | 1 => self.integer(),
            2 | 3 => self.float(),
            _ => self.pick("true false").to_owned(),
        };
        self.put(&text);
    }

    /// A number of any magnitude that fits in 32 bits.
    fn magnitude(&mut self) -> u32 {
        let limit = [1, 0xFF, 0xFFFF, u32::MAX][self.below(4)];
        self.choices.int_in_range(0..=limit).unwrap_or(0)
    }

    fn integer(&mut self) -> String {
        let value = self.magnitude();
        let digits = match self.below(5) {
            0 | 1 => value.to_string(),
            2 => format!("0{value:o}"),
            3 => format!("0x{value:x}"),
            _ => format!("0X0{value:X}"),
        };
        digits + ["", "", "u", "U"][self.below(4)]
    }

    fn float(&mut self) -> String {
        let (whole, fraction) = (self.magnitude(), self.magnitude());
        let mut text = match self.below(5) {
            0 => format!("{whole}.{fraction}"),
            1 => format!("0{whole}.0{fraction}"),
            2 => format!("{whole}."),
            3 => format!(".{fraction}"),
            // With no point, `glsl` takes no leading zero.
            _ => whole.max(self.is_compared.into()).to_string(),
        };
        if !text.contains('.') || self.one_in(3) {
            let limit = [10, 50, 330][self.below(3)];
            text += &format!("{}{}", self.pick("e E e+ e- E-0"), self.below(limit));
        }
        text + ["", "", "f", "F", "lf", "LF"][self.below(6)]
    }
}

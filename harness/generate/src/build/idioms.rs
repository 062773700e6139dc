//! Spells out the formulas that algebraic rules look for, and their near misses.

use std::cmp::Ordering;

use super::formulas::GROUPS;
use super::{Builder, Mode, sized_formulas};
use crate::ast::{Binary, ExprId, Op, Statement, Unary};
use crate::builtins::{BUILTINS, VULKAN_BUILTINS};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::scalar::named::{BOOL, DOUBLE, FLOAT, INT, UINT};
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};
use crate::version::Since;

const LETTERS: [&str; 7] = ["x", "y", "z", "a", "b", "k", "m"];
const OPERATORS: [Binary; 19] = {
    use Binary::*;
    [
        Multiply,
        Divide,
        Remainder,
        Add,
        Subtract,
        ShiftLeft,
        ShiftRight,
        Less,
        Greater,
        LessOrEqual,
        GreaterOrEqual,
        Equal,
        NotEqual,
        BitAnd,
        BitXor,
        BitOr,
        And,
        Xor,
        Or,
    ]
};

/// What is left of a formula, and what its letters stand for.
struct Formula {
    words: std::str::Split<'static, char>,
    basic: Basic,
    /// The types that `wide` and `narrow` convert to.
    wide: Scalar,
    narrow: Scalar,
    letters: [Option<ExprId>; LETTERS.len()],
}

impl Builder<'_, '_> {
    /// A run of formulas. There are hundreds, and expressions alone would try few in a program.
    pub(super) fn idioms(&mut self, out: &mut Vec<Statement>) {
        for _ in 0..self.choices.within(3..=7) {
            self.sequence_point();
            let scalar = self.scalar_where(|_| true);
            let formula = self.idiom(Basic::vector(scalar, 1));
            self.keep(formula, out);
        }
    }

    /// One formula of the table, converted to `wanted`, which is no matrix.
    pub(super) fn idiom(&mut self, wanted: Basic) -> Option<ExprId> {
        let has_sized = Scalar::ALL.iter().any(|&it| it.is_sized() && self.has_scalar(it));
        let groups =
            if has_sized && self.choices.one_in(2) { sized_formulas::GROUPS } else { GROUPS };
        let formulas =
            groups.iter().flat_map(|group| group.formulas.iter().map(move |it| (group, it)));
        let (group, text) = self.choices.pick(&formulas.collect::<Vec<_>>());
        let lacks = |word, has: bool| !has && text.contains(word);
        if self.mode == Mode::Constant
            || !group.scalars.iter().any(|&scalar| self.has_scalar(scalar))
            || lacks("double", self.has_scalar(DOUBLE))
            || BUILTINS.iter().any(|it| lacks(it.name, it.is_in(self.program.version)))
            || lacks("mat2", self.has(Ingredient::Matrix) && self.has(Ingredient::MatrixIdiom))
            || lacks("neg", self.has(Ingredient::UnsignedNegation))
        {
            return None;
        }
        let scalar = match group.scalars.contains(&wanted.scalar) {
            true => wanted.scalar,
            false => self.scalar_where(|scalar| group.scalars.contains(&scalar)),
        };
        let basic = Basic::vector(scalar, if group.takes_vectors { wanted.rows } else { 1 });
        let letters = [None; LETTERS.len()];
        let mut other = |word, order| {
            let fits = |it: Scalar| {
                it != BOOL
                    && it.is_floating() == scalar.is_floating()
                    && it.bits().cmp(&scalar.bits()) == order
            };
            let other =
                if text.contains(word) { self.scalar_where(fits) } else { return Some(scalar) };
            fits(other).then_some(other)
        };
        let (wide, narrow) = (other("wide", Ordering::Greater)?, other("narrow", Ordering::Less)?);
        let result =
            self.spell(&mut Formula { words: text.split(' '), basic, wide, narrow, letters });
        (self.is_in_version(result) && self.is_permitted(result))
            .then(|| self.program.convert(result, wanted.into()))
    }

    /// Whether the language has every type and operation of a formula.
    fn is_in_version(&self, formula: ExprId) -> bool {
        use Binary::*;
        self.program.all(formula, &mut |node| match node.op {
            Op::Builtin(builtin) => {
                builtin.has_overload(self.program.version, self.basic_of(node.operands[0]))
            }
            Op::Binary(Remainder | ShiftLeft | ShiftRight | BitAnd | BitXor | BitOr)
            | Op::Unary(Unary::Complement) => self.allows(Since::FULL_INTEGERS),
            _ => node.ty.scalar() != Some(UINT) || self.allows(Since::FULL_INTEGERS),
        })
    }

    /// Whether the configuration has them too.
    fn is_permitted(&self, formula: ExprId) -> bool {
        self.program.all(formula, &mut |node| {
            node.ty.basic().is_none_or(|basic| self.allowed.admits(basic))
                && match node.op {
                    Op::Binary(Binary::And | Binary::Or) => self.permits(Ingredient::ShortCircuit),
                    Op::Conditional => self.permits(Ingredient::Conditional),
                    _ => true,
                }
        })
    }

    fn letter(&mut self, name: &str, basic: Basic) -> ExprId {
        match name {
            "a" | "b" => self.literal(basic.into()),
            "k" | "m" => {
                let number = self.choices.within(1..=8);
                self.program.filled(basic.into(), number.into())
            }
            _ => {
                // A constant could be a divisor of zero, which a compiler may reject.
                let leaf = self.in_mode(Mode::Pure, |builder| builder.leaf(basic.into()));
                if !self.program[leaf].is_constant && !self.is_specialized(leaf) {
                    return leaf;
                }
                let anchor = self.program.name(ANCHOR);
                self.program.convert(anchor, basic.into())
            }
        }
    }

    /// The expression that starts at the next word.
    fn spell(&mut self, formula: &mut Formula) -> ExprId {
        let alternatives = formula.words.next().expect("a formula is complete").split(',');
        let word = self.choices.pick(&alternatives.collect::<Vec<_>>());
        if let Some(index) = LETTERS.iter().position(|&letter| letter == word) {
            let letter =
                formula.letters[index].get_or_insert_with(|| self.letter(word, formula.basic));
            return self.program.copy(*letter);
        }
        if word == "i" {
            return self.in_mode(Mode::Pure, |builder| builder.small(2));
        }
        let bits = formula.basic.scalar.bits();
        if let Some(at) = ["w", "h", "l"].iter().position(|&it| it == word) {
            return self
                .program
                .filled(formula.basic.into(), [bits, bits / 2, bits - 1][at].into());
        }
        if let Ok(number) = word.trim_end_matches(['i', 'u']).parse::<i32>() {
            let basic = match word.chars().last() {
                Some('i') => formula.basic.with_scalar(INT),
                Some('u') => formula.basic.with_scalar(UINT),
                _ => formula.basic,
            };
            let literal = self.program.literal(Value::wrapping(basic.scalar, number));
            return self.program.convert(literal, basic.into());
        }
        let first = self.spell(formula);
        if let Some(at) = ["own", "wide", "narrow"].iter().position(|&it| it == word) {
            let scalar = [formula.basic.scalar, formula.wide, formula.narrow][at];
            return self.program.convert(first, self.basic_of(first).with_scalar(scalar).into());
        }
        let (op, ty, arity) = meaning(word, self.basic_of(first));
        let operands: Vec<ExprId> =
            std::iter::once(first).chain((1..arity).map(|_| self.spell(formula))).collect();
        let ty = if op == Op::Conditional { self.program[operands[1]].ty } else { ty };
        if op == Op::Construct && arity == 1 {
            return self.program.convert(first, ty);
        }
        self.program.add(op, ty, operands)
    }

    fn basic_of(&self, id: ExprId) -> Basic {
        self.program[id].ty.basic().expect("a formula has only basic types")
    }
}

/// The operation that a word names, with its result and its number of operands.
fn meaning(word: &str, first: Basic) -> (Op, Type, usize) {
    let convert = |scalar| (Op::Construct, first.with_scalar(scalar), 1);
    let (op, result, arity) = match word {
        "neg" => (Op::Unary(Unary::Negate), first, 1),
        "~" => (Op::Unary(Unary::Complement), first, 1),
        "!" => (Op::Unary(Unary::Not), first, 1),
        "?" => (Op::Conditional, first, 3),
        "[]" => (Op::Index, first.with_rows(1), 2),
        "vec2" => (Op::Construct, first.with_rows(2), 2),
        "mat2" => (Op::Construct, Basic { columns: 2, rows: 2, ..first }, 4),
        "bool" => convert(BOOL),
        "int" => convert(INT),
        "uint" => convert(UINT),
        "float" => convert(FLOAT),
        "double" => convert(DOUBLE),
        _ => match OPERATORS.into_iter().find(|op| op.syntax().0 == word) {
            Some(op) if matches!(word, "<" | "<=" | ">" | ">=" | "==" | "!=") => {
                (Op::Binary(op), Basic::vector(BOOL, 1), 2)
            }
            Some(op) => (Op::Binary(op), first, 2),
            None => builtin(word, first),
        },
    };
    (op, result.into(), arity)
}

fn builtin(name: &str, first: Basic) -> (Op, Basic, usize) {
    let call =
        BUILTINS.iter().chain(&*VULKAN_BUILTINS).filter(|builtin| builtin.name == name).find_map(
            |builtin| {
                let fits = |generic: &&Basic| builtin.parameters[0].resolve(**generic) == first;
                let result = builtin.result.resolve(*builtin.overloads.iter().find(fits)?);
                Some((Op::Builtin(builtin), result, builtin.parameters.len()))
            },
        );
    call.expect("a formula calls only builtins that fit")
}

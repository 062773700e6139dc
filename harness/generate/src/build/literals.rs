//! Picks the values of literals and inputs, favouring those at which compilers have special cases.

use super::Builder;
use crate::ast::{Binary, ExprId, Op};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::Type;
use crate::version::Since;

const EDGE_INTEGERS: [u32; 12] = [
    0x8000_0000,
    0x7fff_ffff,
    0xffff_ffff,
    0x8000_0001,
    31,
    32,
    0xff,
    0xffff,
    0xff00,
    0xffff_0000,
    0x00ff_ffff,
    0x5555_5555,
];
const EDGE_FLOATS: [f64; 12] =
    [0.1, 0.3, -0.7, 1.1, 3.3, 0.001, 255.0, 1000.0, 65536.0, 0.0625, -100.5, 16_777_216.0];

impl Builder<'_, '_> {
    pub(super) fn value(&mut self, scalar: Scalar) -> Value {
        match scalar {
            Scalar::BOOL => Value::Bool(self.choices.one_in(2)),
            Scalar::INT if !self.allows(Since::FULL_INTEGERS) => {
                Value::Int(self.word(scalar).cast_signed() % 100)
            }
            Scalar::INT | Scalar::UINT => Value::wrapping(scalar, self.word(scalar)),
            Scalar::Signed(_) | Scalar::Unsigned(_) => self.sized_integer(scalar),
            Scalar::FLOAT16 => self.half(),
            Scalar::Floating(_) => Value::new(scalar, self.real_number()),
        }
    }

    /// The bits of an `int` or a `uint`.
    fn word(&mut self, scalar: Scalar) -> u32 {
        let choices = &mut self.choices;
        match choices.below(16) {
            0..=5 => 1 + choices.below(9),
            6 => choices.below(2),
            7 | 8 if scalar == Scalar::INT => (1 + choices.below(8)).wrapping_neg(),
            7..=10 => choices.below(200),
            11 => 1 << choices.below(32),
            12 => (1 << choices.below(32)) - 1,
            13 => choices.pick(&EDGE_INTEGERS),
            _ => choices.word() >> choices.pick(&[0, 0, 8, 16]),
        }
    }

    /// Mostly multiples of a quarter, with which arithmetic stays exact.
    pub(super) fn real_number(&mut self) -> f64 {
        let choices = &mut self.choices;
        match choices.below(16) {
            0..=3 => f64::from(1 + choices.below(6)),
            4..=6 => f64::from(1 + choices.below(7)) / 8.0,
            7..=9 => f64::from(1 + choices.below(24)) / 4.0,
            10..=12 => -f64::from(1 + choices.below(16)) / 4.0,
            13 | 14 => choices.pick(&[0.0, 1.0, -1.0, 0.5, 2.0]),
            _ => choices.pick(&EDGE_FLOATS),
        }
    }

    /// A value for each scalar of `ty`, in order.
    pub(super) fn values(&mut self, ty: Type) -> Vec<Value> {
        match ty.basic() {
            Some(basic) => (0..basic.components()).map(|_| self.value(basic.scalar)).collect(),
            None => self
                .program
                .types
                .parts(ty)
                .into_iter()
                .flat_map(|part| self.values(part))
                .collect(),
        }
    }

    /// Literals and constructors.
    pub(super) fn literal(&mut self, ty: Type) -> ExprId {
        match ty.basic() {
            Some(basic)
                if basic.is_scalar() || basic.components() > 6 || self.choices.one_in(3) =>
            {
                let value = self.value(basic.scalar);
                let value = self.program.literal(value);
                self.program.convert(value, ty)
            }
            _ => {
                let parts = self
                    .program
                    .types
                    .parts(ty)
                    .into_iter()
                    .map(|part| self.literal(part))
                    .collect();
                self.program.add(Op::Construct, ty, parts)
            }
        }
    }

    /// A literal or a constructor of literals, with each scalar from `value`.
    pub(super) fn literal_of(&mut self, ty: Type, value: &impl Fn(&mut Self) -> Value) -> ExprId {
        let values: Vec<_> =
            (0..self.program.types.scalar_count(ty)).map(|_| value(self)).collect();
        self.program.constant(ty, &mut values.into_iter())
    }

    /// A constant that is safe to the right of `op`, a division or a remainder.
    pub(super) fn divisor_literal(&mut self, op: Binary, ty: Type, scalar: Scalar) -> ExprId {
        self.literal_of(ty, &|builder| {
            let value = builder.value(scalar);
            match value.signed() {
                Some(number @ ..0) if op == Binary::Remainder => {
                    Value::wrapping(scalar, !number | 1)
                }
                _ if value.number() == 0.0 => Value::new(scalar, 2.0),
                _ => value,
            }
        })
    }

    /// A constant `int` expression whose value is `value`: a size, a label, an index or a bound.
    pub(super) fn known(&mut self, value: u8) -> ExprId {
        if !self.chance(Ingredient::ConstantExpression) {
            return self.program.number(Type::INT, value);
        }
        let named = self.visible(|id, facts| {
            let variable = &self.program[id];
            facts.known.is_some()
                || variable.ty.is_array()
                    && self.allows(Since::ARRAY_VALUES)
                    && facts.owner.is_none()
                    && !variable.is_run_time_array()
        });
        let (base, base_value) = match self.choices.pick_any(&named) {
            Some(variable) => {
                let name = self.program.name(variable);
                match self.program[variable].ty.indexed() {
                    Some((_, size)) => (self.program.add(Op::Length, Type::INT, vec![name]), size),
                    None => (name, self.facts(variable).known.unwrap_or_default()),
                }
            }
            None => {
                let number = self.choices.within(1..=9);
                (self.program.number(Type::INT, number), number)
            }
        };
        match value.checked_div(base_value) {
            _ if value == base_value => base,
            Some(factor @ 2..) if value.is_multiple_of(base_value) => {
                self.program.with_number(Binary::Multiply, base, factor)
            }
            _ if value > base_value => {
                self.program.with_number(Binary::Add, base, value - base_value)
            }
            _ => self.program.with_number(Binary::Subtract, base, base_value - value),
        }
    }
}

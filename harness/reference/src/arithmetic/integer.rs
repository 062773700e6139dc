//! Operators and builtins on integers and Booleans, computed in 128 bits and then wrapped.

use shakedown_typed_tree::{BinaryOp, Builtin, Precision};

use super::{Failure, Function, Operands, Operation, Outcome, UNSUPPORTED};
use crate::float::{Float, power_of_two};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::scalar::{Integer, ScalarType};
use crate::value::Value;

impl Integer {
    /// This with the fewest bits that it may have at `precision`.
    #[inline]
    pub(super) fn at(self, precision: Precision) -> Self {
        let width = match precision {
            // A type that names its width keeps it.
            _ if self.width != 32 => self.width,
            Precision::Low => 9,
            Precision::Medium => 16,
            Precision::High => self.width,
        };
        Self { width, ..self }
    }

    /// A binary operator on the bits of two integers or Booleans.
    #[inline]
    fn binary(
        self,
        op: BinaryOp,
        left: u64,
        right: u64,
        precision: Precision,
    ) -> Result<u64, Fault> {
        // A shift count has a type of its own. A negative one reads as too large.
        let count = right;
        let (left, right) = (self.number(left), self.number(right));
        let result = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide => {
                Fault::when(HazardCause::DivisionByZero, right == 0)?;
                Fault::when(HazardCause::DivisionOverflow, left == self.min() && right == -1)?;
                left / right
            }
            BinaryOp::Remainder => {
                Fault::when(HazardCause::DivisionByZero, right == 0)?;
                Fault::when(HazardCause::NegativeRemainder, left < 0 || right < 0)?;
                left % right
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                Fault::when(
                    HazardCause::ShiftOutOfRange,
                    count >= self.at(precision).width.into(),
                )?;
                if op == BinaryOp::ShiftLeft { left << count } else { left >> count }
            }
            BinaryOp::BitAnd => left & right,
            BinaryOp::BitOr => left | right,
            BinaryOp::BitXor | BinaryOp::LogicalXor => left ^ right,
            BinaryOp::Less => (left < right).into(),
            BinaryOp::LessEqual => (left <= right).into(),
            BinaryOp::Greater => (left > right).into(),
            BinaryOp::GreaterEqual => (left >= right).into(),
            BinaryOp::Equal => (left == right).into(),
            BinaryOp::NotEqual => (left != right).into(),
            BinaryOp::MatrixMultiply => return Err(UNSUPPORTED),
        };
        Ok(self.wrap(result))
    }
}

impl Operation {
    /// A binary operator on the bits of two integers or Booleans.
    #[inline]
    pub(crate) fn on_bits(&self, op: BinaryOp, left: u64, right: u64) -> Result<u64, Fault> {
        Integer::of(self.kind).binary(op, left, right, self.precision)
    }
}

impl Float {
    /// The bits of its whole part as an `integer`.
    pub(super) fn truncate(self, integer: Integer) -> Result<u64, Fault> {
        let (low, high) = self.bounds();
        // Unlike the greatest integer, this is a double at every width.
        let end = power_of_two((integer.width - u32::from(integer.is_signed)).cast_signed());
        let is_below = |x: f64| if integer.is_signed { libm::trunc(x) < -end } else { x < 0.0 };
        let (certain, possible) = (is_below(high) || low >= end, is_below(low) || high >= end);
        Fault::check(HazardCause::ConversionOutOfRange, certain, possible)?;
        if libm::trunc(low) != libm::trunc(high) {
            return Err(Fault::Open(Reason::Rounding));
        }
        Ok(integer.wrap(if low < 0.0 { (low as i64).into() } else { (low as u64).into() }))
    }
}

impl Operands<'_> {
    /// An operand of the same type as the first.
    pub(super) fn integer(self, operand: usize, index: usize) -> Outcome<i128> {
        Ok(Integer::of(self.operation.kind).number(self.bits(operand, index)?))
    }

    /// The second operand, in its own type.
    pub(super) fn second_integer(self, index: usize) -> Outcome<i128> {
        Ok(Integer::of(self.operation.second_kind).number(self.bits(1, index)?))
    }

    /// Whether an unknown integer result may be undefined for a cause that its doubt does not name.
    pub(crate) fn hides_hazard(self, index: usize) -> bool {
        use BinaryOp::{Divide, Remainder, ShiftLeft, ShiftRight};
        match (self.operation.function, self.operation.kind.is_floating()) {
            (Function::Binary(op @ (Divide | Remainder | ShiftLeft | ShiftRight)), false) => {
                match self.value(1, index) {
                    Value::Bits(right) => self.operation.on_bits(op, 0, right).is_err(),
                    _ => true,
                }
            }
            (Function::Convert(ScalarType::Int(_) | ScalarType::Uint(_)), true) => {
                !self.value(0, index).is_known()
            }
            _ => false,
        }
    }

    /// `number` in the type of the result.
    pub(super) fn wrapped(self, number: i128) -> Value {
        Value::Bits(Integer::of(self.operation.result_kind).wrap(number))
    }

    pub(super) fn integer_builtin(
        self,
        builtin: Builtin,
        result: usize,
        index: usize,
    ) -> Outcome<Option<Value>> {
        let operand = |operand| self.integer(operand, index);
        let integer @ Integer { width, is_signed } = Integer::of(self.operation.kind);
        let number = match builtin {
            Builtin::Any => self.contains(true)?.into(),
            Builtin::All => (!self.contains(false)?).into(),
            Builtin::Abs => operand(0)?.abs(),
            Builtin::Sign => operand(0)?.signum(),
            Builtin::Min => operand(0)?.min(operand(1)?),
            Builtin::Max => operand(0)?.max(operand(1)?),
            Builtin::Clamp => {
                let (least, greatest) = (operand(1)?, operand(2)?);
                Fault::when(HazardCause::CrossedBounds, least > greatest)?;
                operand(0)?.clamp(least, greatest)
            }
            Builtin::UaddCarry => (operand(0)? + operand(1)?) >> (width as usize * result),
            Builtin::UsubBorrow if result == 0 => operand(0)? - operand(1)?,
            Builtin::UsubBorrow => (operand(0)? < operand(1)?).into(),
            Builtin::UmulExtended | Builtin::ImulExtended => {
                operand(0)?.wrapping_mul(operand(1)?) >> (width as usize * (1 - result))
            }
            Builtin::BitfieldExtract => {
                let (offset, bits) = self.bit_field(1)?;
                let field = (operand(0)? >> offset) & ((1 << bits) - 1);
                let negative = is_signed && 2 * field >= 1 << bits;
                field - (i128::from(negative) << bits)
            }
            Builtin::BitfieldInsert => {
                let (offset, bits) = self.bit_field(2)?;
                let mask = ((1 << bits) - 1) << offset;
                operand(0)? & !mask | (operand(1)? << offset) & mask
            }
            Builtin::BitfieldReverse => {
                (self.bits(0, index)?.reverse_bits() >> (u64::BITS - width)).into()
            }
            // How many sign bits there are is up to the implementation.
            Builtin::BitCount
                if integer.at(self.operation.precision) != integer && operand(0)? < 0 =>
            {
                return Err(Fault::Open(Reason::Possibly(HazardCause::PrecisionRange)).into());
            }
            Builtin::BitCount => self.bits(0, index)?.count_ones().into(),
            Builtin::FindLsb => match operand(0)? {
                0 => -1,
                number => number.trailing_zeros().into(),
            },
            Builtin::FindMsb => {
                let number = operand(0)?;
                127 - i128::from(number.max(!number).leading_zeros())
            }
            _ => return Ok(None),
        };
        Ok(Some(self.wrapped(number)))
    }

    /// The offset and size of a bit field, which are the operands from `first` on.
    fn bit_field(self, first: usize) -> Outcome<(u64, u64)> {
        let (offset, bits) = (u64::from(self.word(first, 0)?), u64::from(self.word(first + 1, 0)?));
        let width = Integer::of(self.operation.kind).at(self.operation.precision).width.into();
        Fault::when(HazardCause::BitFieldOutOfRange, offset + bits > width)?;
        Ok((offset, bits))
    }

    /// Whether a Boolean vector has a component `wanted`. Then unknown ones do not matter.
    fn contains(self, wanted: bool) -> Outcome<bool> {
        let find = |test: fn(&Value) -> bool| self.values.iter().position(test);
        if let Some(position) = find(|value| matches!(value, Value::Undefined(_))) {
            return Err(Failure::Inherited(position));
        }
        if self.values.contains(&Value::from_bool(wanted)) {
            return Ok(true);
        }
        find(|value| !value.is_known()).map_or(Ok(false), |open| Err(Failure::Inherited(open)))
    }
}

#[cfg(test)]
mod tests {
    use shakedown_typed_tree::BinaryOp::{Add, Divide, Less, Multiply, ShiftLeft, ShiftRight};
    use shakedown_typed_tree::Precision;

    use crate::float::{Float, Format};
    use crate::hazard::Fault::Undefined;
    use crate::hazard::HazardCause::{ConversionOutOfRange, DivisionOverflow, ShiftOutOfRange};
    use crate::scalar::Integer;

    const I8: Integer = Integer { width: 8, is_signed: true };
    const I64: Integer = Integer { width: 64, is_signed: true };
    const U64: Integer = Integer { width: 64, is_signed: false };
    const TOP: u64 = 1 << 63;

    #[test]
    fn operators_follow_the_width() {
        for (integer, op, left, right, expected) in [
            (U64, Add, u64::MAX, 2, Ok(1)),
            (U64, Multiply, u64::MAX, u64::MAX, Ok(1)),
            (U64, Divide, u64::MAX, 2, Ok(TOP - 1)),
            (U64, Less, TOP, 1, Ok(0)),
            (I64, Less, TOP, 1, Ok(1)),
            (I64, Divide, TOP, u64::MAX, Err(Undefined(DivisionOverflow))),
            (I64, ShiftRight, TOP, 63, Ok(u64::MAX)),
            (U64, ShiftLeft, u64::MAX, 63, Ok(TOP)),
            (U64, ShiftLeft, 1, 64, Err(Undefined(ShiftOutOfRange))),
            (I8, Add, 0xff, 2, Ok(1)),
            (I8, Divide, 0x80, 0xff, Err(Undefined(DivisionOverflow))),
            (I8, ShiftLeft, 1, 0x100, Err(Undefined(ShiftOutOfRange))),
        ] {
            let actual = integer.binary(op, left, right, Precision::High);
            assert_eq!(actual, expected, "{integer:?} {left} {op:?} {right}");
        }
    }

    #[test]
    fn a_conversion_reaches_the_ends_of_its_width_and_no_further() {
        let outside = Err(Undefined(ConversionOutOfRange));
        for (integer, number, expected) in [
            (I8, -128.5, Ok(0x80)),
            (I8, -129.0, outside),
            (I8, 127.5, Ok(0x7f)),
            (I8, 128.0, outside),
            (I64, -(TOP as f64), Ok(TOP)),
            (I64, TOP as f64, outside),
            (U64, TOP as f64, Ok(TOP)),
            (U64, 2.0 * TOP as f64, outside),
            (U64, -0.5, outside),
        ] {
            let actual = Float::exact(number, Format::Double).truncate(integer);
            assert_eq!(actual, expected, "{integer:?} {number}");
        }
    }
}

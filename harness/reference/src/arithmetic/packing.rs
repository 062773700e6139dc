//! Builtins that turn numbers into bits and back.

use half::f16;
use shakedown_typed_tree::Builtin;

use super::{Operands, Outcome};
use crate::float::{Float, Format};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::image::small_float;
use crate::scalar::size_of_scalar;
use crate::value::{Value, from_bits, to_bits};

impl Operands<'_> {
    pub(super) fn packing(self, builtin: Builtin, index: usize) -> Outcome<Option<Value>> {
        Ok(Some(match builtin {
            Builtin::FloatBitsToInt | Builtin::FloatBitsToUint | Builtin::UnpackDouble2x32 => {
                self.reinterpret(index)?
            }
            Builtin::IntBitsToFloat | Builtin::UintBitsToFloat => {
                let value = self.reinterpret(index)?;
                Fault::when(HazardCause::Domain, self.model.is_es && value.is_infinite())?;
                value
            }
            Builtin::PackUnorm2x16 | Builtin::PackUnorm4x8 => self.pack_normalized(false)?,
            Builtin::PackSnorm2x16 | Builtin::PackSnorm4x8 => self.pack_normalized(true)?,
            Builtin::UnpackUnorm2x16 | Builtin::UnpackUnorm4x8 => self.unpack(false, index)?,
            Builtin::UnpackSnorm2x16 | Builtin::UnpackSnorm4x8 => self.unpack(true, index)?,
            Builtin::PackHalf2x16 => self.pack(|float| {
                let half = small_float(float, 16)?;
                half.point().ok_or(Fault::Open(Reason::Rounding))?;
                Ok(f16::from_f32(f32::from_bits(to_bits(half)? as u32)).to_bits().into())
            })?,
            Builtin::UnpackHalf2x16 => {
                let half = f16::from_bits((self.word(0, 0)? >> (16 * index)) as u16);
                Fault::when(HazardCause::NotANumber, half.is_nan())?;
                let float = Float::exact(half.to_f64(), Format::Single);
                let may_flush = half.is_finite() && !half.is_normal();
                Value::Float(if may_flush { float.hull(float.constant(0.0)) } else { float })
            }
            Builtin::PackDouble2x32 => {
                let value = self.reinterpret(index)?;
                Fault::when(HazardCause::Domain, value.is_infinite())?;
                value
            }
            _ if builtin.is_reinterpretation() => self.reinterpret(index)?,
            _ => return Ok(None),
        }))
    }

    /// A component of the operand's bytes, read as the type of the result.
    fn reinterpret(self, index: usize) -> Outcome {
        let (from, to) = (self.operation.kind, self.operation.result_kind);
        let [from_size, to_size] = [from, to].map(|kind| size_of_scalar(kind) as usize);
        let mut bits = 0;
        for byte in (index * to_size..(index + 1) * to_size).rev() {
            let source = match from.is_floating() {
                true => to_bits(self.float(0, byte / from_size)?)?,
                false => self.bits(0, byte / from_size)?,
            };
            bits = bits << 8 | source >> (8 * (byte % from_size)) & 0xff;
        }
        Ok(from_bits(bits, to)?)
    }

    /// Puts the encodings of all components side by side, the first in the lowest bits.
    fn pack(self, encode: impl Fn(Float) -> Result<u32, Fault>) -> Outcome {
        let width = 32 / self.size(0);
        let mut packed = 0;
        for index in 0..self.size(0) {
            packed |= (encode(self.number(0, index)?)? & ((1 << width) - 1)) << (index * width);
        }
        Ok(Value::from_uint(packed))
    }

    fn pack_normalized(self, signed: bool) -> Outcome {
        let (least, steps) = normalized_range(32 / self.size(0), signed);
        self.pack(|float| {
            let scaled = float.clamp(least, 1.0).times(float.constant(steps))?;
            let step = scaled.round()?.point().ok_or(Fault::Open(Reason::Rounding))?;
            Ok((step as i32).cast_unsigned())
        })
    }

    fn unpack(self, signed: bool, index: usize) -> Outcome {
        let width = 32 / usize::from(self.operation.components);
        let (least, steps) = normalized_range(width, signed);
        let at_top = self.word(0, 0)? << (32 - width * (index + 1));
        let field = if signed {
            f64::from(at_top.cast_signed() >> (32 - width))
        } else {
            f64::from(at_top >> (32 - width))
        };
        let field = Float::exact(field, Format::Single);
        let quotient = field.over(field.constant(steps))?;
        Ok(Value::Float(if signed { quotient.clamp(least, 1.0) } else { quotient }))
    }
}

/// The least value of a normalised integer of `width` bits, and its number of steps up to 1.
fn normalized_range(width: usize, signed: bool) -> (f64, f64) {
    (if signed { -1.0 } else { 0.0 }, f64::from((1 << (width - usize::from(signed))) - 1))
}

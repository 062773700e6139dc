//! The extended instructions of `GLSL.std.450`.

use shakedown_ir::{Op as Ir, Operand, SamplePoint, Stage};
use spirv::{Capability, GlslStd450Op as Glsl};

use super::Body;
use super::values::Held;
use crate::binary::{Id, leading};
use crate::error::{Read, ensure};
use crate::module::InstructionSet;
use crate::operations::Domain;
use crate::operations::Signedness::{Signed, Unsigned};
use crate::{Feature, Rule, TypeId};

/// The one instruction of `NonSemantic.DebugPrintf`.
const DEBUG_PRINTF: u32 = 1;

fn direct(op: Glsl) -> Option<(Ir, Domain)> {
    use Domain::{Bits, Integers, Reals};

    Some(match op {
        Glsl::Round => (Ir::Round, Reals),
        Glsl::RoundEven => (Ir::RoundEven, Reals),
        Glsl::Trunc => (Ir::Trunc, Reals),
        Glsl::Floor => (Ir::Floor, Reals),
        Glsl::Ceil => (Ir::Ceil, Reals),
        Glsl::Fract => (Ir::Fract, Reals),
        Glsl::FAbs => (Ir::Abs, Reals),
        Glsl::FSign => (Ir::Sign, Reals),
        Glsl::SAbs => (Ir::Abs, Integers(Signed)),
        Glsl::SSign => (Ir::Sign, Integers(Signed)),
        Glsl::Sin => (Ir::Sin, Reals),
        Glsl::Cos => (Ir::Cos, Reals),
        Glsl::Tan => (Ir::Tan, Reals),
        Glsl::Asin => (Ir::Asin, Reals),
        Glsl::Acos => (Ir::Acos, Reals),
        Glsl::Atan => (Ir::Atan, Reals),
        Glsl::Atan2 => (Ir::Atan2, Reals),
        Glsl::Sinh => (Ir::Sinh, Reals),
        Glsl::Cosh => (Ir::Cosh, Reals),
        Glsl::Tanh => (Ir::Tanh, Reals),
        Glsl::Asinh => (Ir::Asinh, Reals),
        Glsl::Acosh => (Ir::Acosh, Reals),
        Glsl::Atanh => (Ir::Atanh, Reals),
        Glsl::Pow => (Ir::Pow, Reals),
        Glsl::Exp => (Ir::Exp, Reals),
        Glsl::Log => (Ir::Log, Reals),
        Glsl::Exp2 => (Ir::Exp2, Reals),
        Glsl::Log2 => (Ir::Log2, Reals),
        Glsl::Sqrt => (Ir::Sqrt, Reals),
        Glsl::InverseSqrt => (Ir::InverseSqrt, Reals),
        Glsl::Fma => (Ir::Fma, Reals),
        // Of a NaN and a number, the `F` forms may give either, and the `N` forms give the number.
        Glsl::FMin | Glsl::NMin => (Ir::Min, Reals),
        Glsl::FMax | Glsl::NMax => (Ir::Max, Reals),
        Glsl::FClamp | Glsl::NClamp => (Ir::Clamp, Reals),
        Glsl::SMin => (Ir::Min, Integers(Signed)),
        Glsl::SMax => (Ir::Max, Integers(Signed)),
        Glsl::SClamp => (Ir::Clamp, Integers(Signed)),
        Glsl::UMin => (Ir::Min, Integers(Unsigned)),
        Glsl::UMax => (Ir::Max, Integers(Unsigned)),
        Glsl::UClamp => (Ir::Clamp, Integers(Unsigned)),
        Glsl::FindILsb => (Ir::FindLsb, Bits),
        Glsl::FindSMsb => (Ir::FindMsb, Integers(Signed)),
        Glsl::FindUMsb => (Ir::FindMsb, Integers(Unsigned)),
        Glsl::PackDouble2x32 => (Ir::PackDouble2x32, Integers(Unsigned)),
        Glsl::UnpackSnorm2x16 => (Ir::UnpackSnorm2x16, Integers(Unsigned)),
        Glsl::UnpackUnorm2x16 => (Ir::UnpackUnorm2x16, Integers(Unsigned)),
        Glsl::UnpackHalf2x16 => (Ir::UnpackHalf2x16, Integers(Unsigned)),
        Glsl::UnpackSnorm4x8 => (Ir::UnpackSnorm4x8, Integers(Unsigned)),
        Glsl::UnpackUnorm4x8 => (Ir::UnpackUnorm4x8, Integers(Unsigned)),
        _ => return None,
    })
}

/// Those that turn reals into bits, whose type may have either signedness.
fn encoding(op: Glsl) -> Option<Ir> {
    Some(match op {
        Glsl::PackSnorm4x8 => Ir::PackSnorm4x8,
        Glsl::PackUnorm4x8 => Ir::PackUnorm4x8,
        Glsl::PackSnorm2x16 => Ir::PackSnorm2x16,
        Glsl::PackUnorm2x16 => Ir::PackUnorm2x16,
        Glsl::PackHalf2x16 => Ir::PackHalf2x16,
        Glsl::UnpackDouble2x32 => Ir::UnpackDouble2x32,
        _ => return None,
    })
}

impl Body<'_> {
    pub(super) fn extended(&mut self, ty: TypeId, operands: &[u32]) -> Read<Held> {
        let ([set, number], ids) = leading(operands)?;
        match self.module.instruction_set(set)? {
            InstructionSet::Glsl => {}
            InstructionSet::Printf if self.module.is_rewritten() => {
                ensure(number == DEBUG_PRINTF, Rule::Literal)?;
                return self.print(ids).map(|()| Held::Nothing);
            }
            InstructionSet::Printf | InstructionSet::NonSemantic => return Ok(Held::Nothing),
            InstructionSet::Other => {
                return Err(Feature::Other("extended instructions outside GLSL.std.450").into());
            }
        }
        let result = self.glsl(Glsl::from_u32(number).ok_or(Rule::Literal)?, ty, ids)?;
        self.plain(ty, result)
    }

    fn glsl(&mut self, op: Glsl, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        if matches!(op, Glsl::NMin | Glsl::NMax | Glsl::NClamp) && self.module.is_rewritten() {
            return self.bound_numbers(op, ids);
        }
        if let Some((op, domain)) = direct(op) {
            let result = self.apply(op, domain, ty, ids)?;
            return self.extend_domain(op, ids[0], result);
        }
        if let Some(op) = encoding(op) {
            let bits = self.apply(op, Domain::Reals, ty, ids)?;
            return self.as_result(bits, ty);
        }
        match op {
            Glsl::Ldexp => {
                let [value, exponent] = self.operands(ids)?;
                let exponent = self.signed(exponent)?;
                self.op(Ir::Ldexp, &[value, exponent])
            }
            Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct => {
                self.split(op, ty, ids)
            }
            Glsl::InterpolateAtCentroid => self.interpolate_at(SamplePoint::Centroid, ids),
            Glsl::InterpolateAtSample => self.interpolate_at(SamplePoint::Sample, ids),
            Glsl::InterpolateAtOffset => self.interpolate_at(SamplePoint::Offset, ids),
            _ => self.formula(op, ids),
        }
    }

    /// The back end writes the `F` forms, which may give a NaN, so they are given none.
    fn bound_numbers(&mut self, op: Glsl, ids: &[Id]) -> Read<Operand> {
        let steps: &[Ir] = match op {
            Glsl::NMin => &[Ir::Min],
            Glsl::NMax => &[Ir::Max],
            _ => &[Ir::Max, Ir::Min],
        };
        ensure(ids.len() == 1 + steps.len(), Rule::WordCount)?;
        let values = self.operands_in(Domain::Reals, ids)?;
        steps.iter().zip(&values[1..]).try_fold(values[0], |value, (&step, &bound)| {
            let mut number = |one, other| {
                self.op(Ir::IsNan, &[one]).and_then(|it| self.op(Ir::Select, &[it, other, one]))
            };
            let numbers = [number(value, bound)?, number(bound, value)?];
            self.op(step, &numbers)
        })
    }

    /// Outside the domain of a function, the IR has poison and SPIR-V has a NaN or an infinity.
    fn extend_domain(&mut self, op: Ir, operand: Id, mut result: Operand) -> Read<Operand> {
        let (is_of_size, is_outside, bound) = match op {
            Ir::Sqrt | Ir::InverseSqrt | Ir::Log | Ir::Log2 => (false, Ir::Less, 0.0),
            Ir::Acosh => (false, Ir::Less, 1.0),
            Ir::Asin | Ir::Acos => (true, Ir::Greater, 1.0),
            Ir::Atanh => (true, Ir::GreaterEqual, 1.0),
            _ => return Ok(result),
        };
        let x = self.value(operand)?;
        let (bound, nan) = (self.real(x, bound)?, self.real(x, f64::NAN)?);
        let at_zero = match op {
            Ir::Log | Ir::Log2 => Some(self.real(x, f64::NEG_INFINITY)?),
            Ir::InverseSqrt => Some(self.real(x, 1.0).and_then(|it| self.op(Ir::Div, &[it, x]))?),
            _ => None,
        };
        if let Some(infinity) = at_zero {
            let is_zero = self.op(Ir::Equal, &[x, bound])?;
            result = self.op(Ir::Select, &[is_zero, infinity, result])?;
        }
        let tested = if is_of_size { self.op(Ir::Abs, &[x])? } else { x };
        let is_outside = self.op(is_outside, &[tested, bound])?;
        self.op(Ir::Select, &[is_outside, nan, result])
    }

    /// Those with a second result, which goes through a pointer or into a struct.
    fn split(&mut self, op: Glsl, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([value], rest) = leading(ids)?;
        let pointer = match (op, rest) {
            (Glsl::Modf | Glsl::Frexp, &[pointer]) => Some(self.pointer(pointer)?),
            (Glsl::ModfStruct | Glsl::FrexpStruct, []) => None,
            _ => return Err(Rule::WordCount.into()),
        };
        let second_type = match &pointer {
            Some(pointer) => pointer.pointee,
            None => self.module.part(ty, 1).map_err(|_| Rule::ResultType)?,
        };
        let value = self.operands_in(Domain::Reals, &[value])?[0];
        let [first, second] = if matches!(op, Glsl::Modf | Glsl::ModfStruct) {
            let whole = self.op(Ir::Trunc, &[value])?;
            let fraction = self.op(Ir::Sub, &[value, whole])?;
            // A whole number, or an infinity, leaves a zero with its own sign.
            let (low, high) = (self.real(value, -1.0)?, self.real(value, 1.0)?);
            let factors = [self.op(Ir::Clamp, &[value, low, high])?, self.real(value, 0.0)?];
            let (zero, is_whole) =
                (self.op(Ir::Mul, &factors)?, self.op(Ir::Equal, &[value, whole])?);
            [self.op(Ir::Select, &[is_whole, zero, fraction])?, whole]
        } else {
            let kind = self.result_numeric(second_type)?.kind;
            ensure(kind.is_integer(), Rule::ResultType)?;
            let exponent = self.op(Ir::FrexpExponent, &[value])?;
            [self.op(Ir::FrexpSignificand, &[value])?, self.convert(exponent, kind)?]
        };
        self.plain(second_type, second)?;
        match pointer {
            Some(pointer) => self.store(&pointer, second).map(|()| first),
            None => self.construct(self.value_type(ty)?, &[first, second]),
        }
    }

    fn interpolate_at(&mut self, point: SamplePoint, ids: &[Id]) -> Read<Operand> {
        self.module.require(Capability::InterpolationFunction)?;
        self.require_stage(Stage::Fragment)?;
        let ([input], rest) = leading(ids)?;
        ensure(rest.len() == usize::from(point != SamplePoint::Centroid), Rule::WordCount)?;
        let (input, mut extra) = (self.pointer(input)?, self.values_of(rest)?.pop());
        if let (SamplePoint::Sample, Some(sample)) = (point, &mut extra) {
            *sample = self.signed(*sample)?;
        }
        self.interpolate(point, &input, extra)
    }
}

//! Conversions and bit casts.

use shakedown_ir::{self as ir, Lane, Numeric, Opaque, Operand, Scalar};
use spirv::Op;

use super::Body;
use crate::binary::Id;
use crate::error::{Read, ensure};
use crate::operations::{Conversion, Signedness};
use crate::{Rule, TypeId};

/// Half floats below this are denormal.
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

impl Body<'_> {
    /// A constant stays one.
    pub(super) fn convert(&mut self, value: Operand, kind: Scalar) -> Read<Operand> {
        if self.numeric_of(value)?.kind == kind {
            return Ok(value);
        }
        let (op, constants) =
            (ir::Op::conversion_to(kind), &mut self.builder.shader_mut().constants);
        match value.constant().and_then(|it| op.evaluate(&[constants[it].lanes()?])) {
            Some(lanes) => Ok(constants.numeric(lanes).into()),
            None => self.op(op, &[value]),
        }
    }

    pub(super) fn reinterpret(&mut self, integer: Operand, to: Signedness) -> Read<Operand> {
        self.convert(integer, to.of(self.numeric_of(integer)?.kind)?)
    }

    /// For an index, a coordinate or an exponent, which the IR has only as `int` or `uint`.
    fn in_one_word(&mut self, integer: Operand, kind: Scalar) -> Read<Operand> {
        ensure(self.numeric_of(integer)?.kind.is_integer(), Rule::OperandType)?;
        self.convert(integer, kind)
    }

    pub(super) fn signed(&mut self, integer: Operand) -> Read<Operand> {
        self.in_one_word(integer, Scalar::INT)
    }

    /// An `int` or a `uint`, which keeps the value of a wider or narrower index if that is in range.
    pub(super) fn index(&mut self, integer: Operand) -> Read<Operand> {
        match self.numeric_of(integer)?.kind {
            Scalar::Int(_) => self.signed(integer),
            _ => self.unsigned(integer),
        }
    }

    pub(super) fn unsigned(&mut self, integer: Operand) -> Read<Operand> {
        self.in_one_word(integer, Scalar::UINT)
    }

    /// Gives an integer result the signedness of its stated type, whose width it must have.
    pub(super) fn as_result(&mut self, integer: Operand, ty: TypeId) -> Read<Operand> {
        let (found, wanted) = (self.numeric_of(integer)?.kind, self.result_numeric(ty)?.kind);
        let fits = wanted.is_integer() && found.is_integer() && found.bits() == wanted.bits();
        ensure(fits, Rule::ResultType)?;
        self.convert(integer, wanted)
    }

    /// A constant with the type of `like`.
    pub(super) fn real(&mut self, like: Operand, value: f64) -> Read<Operand> {
        let ty = self.numeric_of(like)?;
        let Scalar::Float(width) = ty.kind else { return Err(Rule::OperandType.into()) };
        Ok(self.splat(ty, Lane::from_real(value, width)))
    }

    pub(super) fn conversion(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        let result = match (op, Conversion::of(op)) {
            (_, Some(conversion)) => {
                let ([value], result) = (self.operands(ids)?, self.result_numeric(ty)?);
                let source = Some(self.numeric_of(value)?).filter(|it| !it.is_matrix());
                let steps = conversion.steps(source.ok_or(Rule::OperandType)?.kind, result.kind)?;
                steps.into_iter().try_fold(value, |value, kind| self.convert(value, kind))
            }
            (Op::Bitcast, _) => self.bitcast(ty, ids),
            (Op::ConvertPtrToU | Op::ConvertUToPtr | Op::ConvertUToAccelerationStructureKHR, _) => {
                self.address_cast(op, ty, ids)
            }
            (Op::QuantizeToF16, _) => self.quantize(ids),
            _ => return Ok(None),
        };
        result.map(Some)
    }

    fn bitcast(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([value], result) = (self.operands(ids)?, self.value_type(ty)?);
        let (Some(source), Some(result)) =
            (self.builder.type_of(value).numeric(), result.numeric())
        else {
            return self.cast_address(value, result);
        };
        let bits = |ty: Numeric| {
            (ty.kind != Scalar::BOOL && !ty.is_matrix())
                .then(|| ty.kind.bits() * u32::from(ty.rows))
        };
        ensure(bits(source).is_some() && bits(source) == bits(result), Rule::OperandType)?;
        match result.kind {
            _ if source == result => Ok(value),
            _ if source.rows != result.rows => self.cast(value, result.into()),
            Scalar::UINT => self.op(ir::Op::BitcastToUint, &[value]),
            Scalar::INT => self.op(ir::Op::BitcastToInt, &[value]),
            Scalar::FLOAT => self.op(ir::Op::BitcastToFloat, &[value]),
            _ => self.cast(value, result.into()),
        }
    }

    pub(super) fn cast(&mut self, value: Operand, ty: ir::Type) -> Read<Operand> {
        if self.builder.type_of(value) == ty {
            return Ok(value);
        }
        let result = self.builder.reinterpret(ty, value);
        self.accepted(result)
    }

    fn address_cast(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([value], result) = (self.operands(ids)?, self.value_type(ty)?);
        let (source, types) = (self.builder.type_of(value), &self.builder.shader().types);
        let is_integer =
            |ty: ir::Type| ty.numeric().is_some_and(|it| it.is_scalar() && it.kind.is_integer());
        let address = ir::Type::scalar(Scalar::UINT64);
        match op {
            Op::ConvertPtrToU => {
                ensure(types.referenced_block(source).is_some(), Rule::OperandType)?;
                ensure(is_integer(result), Rule::ResultType)?;
                let whole = self.cast(value, address)?;
                self.convert(whole, self.result_numeric(ty)?.kind)
            }
            Op::ConvertUToPtr => {
                ensure(is_integer(source), Rule::OperandType)?;
                ensure(types.referenced_block(result).is_some(), Rule::ResultType)?;
                let value = self.reinterpret(value, Signedness::Unsigned)?;
                self.convert(value, Scalar::UINT64).and_then(|whole| self.cast(whole, result))
            }
            _ => {
                ensure(
                    result == ir::Type::Opaque(Opaque::AccelerationStructure),
                    Rule::ResultType,
                )?;
                self.cast_address(value, result)
            }
        }
    }

    /// To or from a reference. The IR has addresses only as unsigned integers.
    fn cast_address(&mut self, mut value: Operand, result: ir::Type) -> Read<Operand> {
        if self.builder.type_of(value).numeric().is_some() {
            value = self.reinterpret(value, Signedness::Unsigned)?;
        }
        let Some(integers) = result.numeric() else { return self.cast(value, result) };
        let unsigned = integers.with_kind(Signedness::Unsigned.of(integers.kind)?);
        self.cast(value, unsigned.into()).and_then(|it| self.convert(it, integers.kind))
    }

    fn quantize(&mut self, ids: &[Id]) -> Read<Operand> {
        let [value] = self.operands(ids)?;
        let mut halves = self.parts(value)?;
        for half in &mut halves {
            let pair = self.construct(Numeric::vector(Scalar::FLOAT, 2), &[*half; 2])?;
            let packed = self.op(ir::Op::PackHalf2x16, &[pair])?;
            let pair = self.op(ir::Op::UnpackHalf2x16, &[packed])?;
            *half = self.extract(pair, 0)?;
        }
        let rounded = self.construct(self.numeric_of(value)?, &halves)?;
        let (smallest, zero) = (self.real(value, SMALLEST_NORMAL_HALF)?, self.real(value, 0.0)?);
        let size = self.op(ir::Op::Abs, &[rounded])?;
        let is_denormal = self.op(ir::Op::Less, &[size, smallest])?;
        let signed_zero = self.op(ir::Op::Mul, &[rounded, zero])?;
        self.op(ir::Op::Select, &[is_denormal, signed_zero, rounded])
    }
}

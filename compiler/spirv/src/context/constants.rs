//! Constants. A poison operand is `OpUndef`; poison inside a constant is zero.

use shakedown_ir::{ConstantId, ConstantValue, FloatWidth, Lane, Numeric, Scalar, Type};
use spirv::Op;

use super::{Context, Stored};
use crate::Cause;
use crate::module::{Id, NO_ID, Words};

impl Context<'_> {
    /// A constant as the operand of an instruction that takes any value.
    #[inline]
    pub(crate) fn operand(&mut self, constant: ConstantId) -> Id {
        if self.constants[constant.index()] == NO_ID {
            let known = &self.shader.constants[constant];
            self.constants[constant.index()] =
                if known.is_poison() { self.undefined(known.ty) } else { self.constant(constant) };
        }
        self.constants[constant.index()]
    }

    pub(crate) fn undefined(&mut self, ty: Type) -> Id {
        let ty = self.ty(ty);
        self.module.constant(Op::Undef, ty, &[])
    }

    /// A constant where nothing else is allowed.
    pub(crate) fn constant(&mut self, constant: ConstantId) -> Id {
        let known = &self.shader.constants[constant];
        match (&known.value, known.ty) {
            (ConstantValue::Numeric(lanes), Type::Numeric(ty)) => self.numbers(ty, lanes),
            (ConstantValue::Poison, Type::Numeric(ty)) => self.splat(ty, Lane::ZERO),
            (ConstantValue::Aggregate(parts), ty) => {
                if self.constants[constant.index()] == NO_ID {
                    let parts: Words = parts.iter().map(|&part| self.constant(part)).collect();
                    let ty = self.ty(ty);
                    self.constants[constant.index()] =
                        self.module.constant(Op::ConstantComposite, ty, &parts);
                }
                self.constants[constant.index()]
            }
            // SPIR-V has no null pointer into physical storage.
            (value, ty) if self.contents(ty).has_references => {
                if *value == ConstantValue::Null {
                    self.refuse(Cause::NullReference, "");
                }
                self.undefined(ty)
            }
            (_, ty) => {
                let ty = self.ty(ty);
                self.module.constant(Op::ConstantNull, ty, &[])
            }
        }
    }

    /// A constant in the form that memory holds.
    pub(super) fn stored_constant(&mut self, constant: ConstantId, stored: Stored) -> Id {
        if stored.is_plain() {
            return self.constant(constant);
        }
        let (known, ty) = (&self.shader.constants[constant], self.stored_type(stored));
        match (&known.value, known.ty) {
            (ConstantValue::Numeric(lanes), Type::Numeric(bools)) => {
                self.numbers(bools.with_kind(Scalar::UINT), lanes)
            }
            (ConstantValue::Aggregate(parts), _) => {
                let part = |(index, &part)| {
                    let stored = self.stored_part(stored, index);
                    self.stored_constant(part, stored)
                };
                let parts: Words = (0..).zip(parts).map(part).collect();
                self.module.constant(Op::ConstantComposite, ty, &parts)
            }
            _ => self.module.constant(Op::ConstantNull, ty, &[]),
        }
    }

    /// A scalar, vector or matrix with these components.
    pub(crate) fn numbers(&mut self, ty: Numeric, lanes: &[Lane]) -> Id {
        let id = self.numeric_type(ty);
        if !ty.is_scalar() {
            let part = if ty.is_matrix() { ty.column() } else { Numeric::scalar(ty.kind) };
            let parts = lanes.chunks(part.components()).map(|lanes| self.numbers(part, lanes));
            let parts: Words = parts.collect();
            return self.module.constant(Op::ConstantComposite, id, &parts);
        }
        let (op, words) = self.literal(ty.kind, lanes[0]);
        self.module.constant(op, id, &words)
    }

    /// The instruction and the operands that declare a scalar.
    #[inline]
    pub(super) fn literal(&mut self, kind: Scalar, lane: Lane) -> (Op, Words) {
        let mut bits = lane.bits().unwrap_or(0);
        if kind == Scalar::BOOL {
            return (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Words::new());
        }
        if kind == Scalar::FLOAT16 && self.held_kind(kind) != kind {
            bits = (lane.real(FloatWidth::W16).unwrap_or(0.0) as f32).to_bits().into();
        }
        // A signed integer that is narrower than a word fills it with its sign.
        let bits = lane.integer(kind).map_or(bits, |number| number as u64);
        let words = [bits as u32, (bits >> 32) as u32];
        (Op::Constant, Words::from_slice(&words[..kind.bits().div_ceil(32) as usize]))
    }

    /// The operands of one of the [steps](crate::conversion::steps) that convert `id`.
    pub(crate) fn conversion_operands(
        &mut self,
        op: Op,
        from: Numeric,
        to: Numeric,
        id: Id,
    ) -> Words {
        let mut words = Words::from_slice(&[id]);
        if op == Op::Select {
            words.extend([1, 0].map(|it| self.splat(to, Lane::from_number(it, to.kind))));
        } else if to.kind == Scalar::BOOL {
            words.push(self.splat(from, Lane::ZERO));
        }
        words
    }

    /// A scalar, vector or matrix whose components are all `lane`.
    pub(crate) fn splat(&mut self, ty: Numeric, lane: Lane) -> Id {
        self.numbers(ty, &[lane; 16][..ty.components()])
    }

    /// An index, a length or an enumerant. It is an `int` where that can hold it, since a shader is
    /// likelier to have that constant already.
    pub(crate) fn int(&mut self, value: u32) -> Id {
        let ty = if i32::try_from(value).is_ok() { Numeric::INT } else { Numeric::UINT };
        let ty = self.numeric_type(ty);
        self.module.constant(Op::Constant, ty, &[value])
    }
}

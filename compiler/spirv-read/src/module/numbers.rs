//! The types of scalars, vectors and matrices.

use shakedown_ir::{FloatWidth, IntWidth, Numeric, Scalar, Shader};
use spirv::{Capability, Op};

use super::Parsed;
use super::types::{Declared, TypeFacts, flag};
use crate::binary::{exactly, leading};
use crate::error::{Read, ensure};
use crate::{Feature, Rule, Type, TypeId};

pub(super) fn numeric(ty: Numeric, part: Option<TypeId>) -> Declared {
    let needs_flat = ty.kind.is_integer() || ty.kind.bits() > FloatWidth::W32.bits();
    (Type::Numeric(ty), TypeFacts { ir: Some(ty.into()), part, needs_flat, ..TypeFacts::default() })
}

impl Parsed<'_> {
    pub(super) fn cooperative_matrix_type(
        &self,
        operands: &[u32],
        shader: &mut Shader,
    ) -> Read<Declared> {
        self.require(Capability::CooperativeMatrixKHR)?;
        let ([component], parameters) = leading(operands)?;
        let component = self.ty(component)?;
        let scalar = self.numeric(component).filter(|it| it.is_scalar() && it.kind != Scalar::BOOL);
        let [scope, rows, columns, usage] = exactly(parameters)?.map(|id| {
            let ty = self.numeric(self.constant_type(id)?);
            ensure(matches!(ty, Some(Numeric::INT | Numeric::UINT)), Rule::MalformedType)?;
            self.parameter(id, shader)
        });
        let kind = scalar.ok_or(Rule::MalformedType)?.kind;
        let ir = Some(shader.cooperative_matrix(kind, [scope?, rows?, columns?, usage?]));
        let facts = TypeFacts { ir, part: Some(component), ..TypeFacts::default() };
        Ok((Type::CooperativeMatrix { component }, facts))
    }

    pub(super) fn scalar_type(&self, op: Op, operands: &[u32]) -> Read<Scalar> {
        let kind = match (op, operands) {
            (Op::TypeBool, []) => Scalar::BOOL,
            (Op::TypeInt, &[bits, is_signed]) => {
                let widths = [IntWidth::W8, IntWidth::W16, IntWidth::W32, IntWidth::W64];
                let width = widths.into_iter().find(|it| it.bits() == bits);
                let width = width.ok_or(Feature::IntegerWidth(bits))?;
                if flag(is_signed)? { Scalar::Int(width) } else { Scalar::Uint(width) }
            }
            (Op::TypeFloat, [16]) => Scalar::FLOAT16,
            (Op::TypeFloat, [32]) => Scalar::FLOAT,
            (Op::TypeFloat, [64]) => Scalar::DOUBLE,
            (Op::TypeFloat, &[bits]) => return Err(Feature::FloatWidth(bits).into()),
            (Op::TypeFloat, [8 | 16, _]) => {
                return Err(Feature::Other("floats with another encoding than IEEE's").into());
            }
            _ => return Err(Rule::WordCount.into()),
        };
        self.require_width(kind).map(|()| kind)
    }

    pub(super) fn vector_or_matrix(&self, op: Op, operands: &[u32]) -> Read<Declared> {
        let [part, count] = exactly(operands)?;
        let part = self.ty(part)?;
        let inner = self.numeric(part).ok_or(Rule::MalformedType)?;
        ensure((2..=4).contains(&count), Rule::MalformedType)?;
        let (fits, ty) = if op == Op::TypeVector {
            (inner.is_scalar(), Numeric::vector(inner.kind, count as u8))
        } else {
            (inner.is_vector(), Numeric::matrix(inner.kind, count as u8, inner.rows))
        };
        ensure(fits && ty.is_valid(), Rule::MalformedType).map(|()| numeric(ty, Some(part)))
    }
}

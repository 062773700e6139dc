//! Cooperative matrices. In the IR their types say whether they are signed, as in GLSL.

use shakedown_ir::{self as ir, Aggregate, DeviceFunction as F, Operand, Scalar};
use spirv::{CooperativeMatrixOperands, Op};

use super::memory::{Base, Pointer};
use super::{Body, Operands};
use crate::binary::{Id, exactly, leading};
use crate::error::{Read, ensure};
use crate::operations::Conversion;
use crate::{Feature, Rule, Type, TypeId};

const OTHER_SIGN: Feature =
    Feature::Other("cooperative matrices read with another sign than their type's");

impl Body<'_> {
    pub(super) fn cooperative(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        if op == Op::CooperativeMatrixLengthKHR {
            let matrix = self.module.ty(exactly::<1>(ids)?[0])?;
            let any = self.value_type(matrix).map(|it| self.builder.poison(it))?;
            return self.device_as(F::CoopMatLength, &[any], Some(Scalar::INT), ty).map(Some);
        }
        let Type::CooperativeMatrix { component } = self.module.declarations[ty] else {
            return Ok(None);
        };
        let kind = self.result_numeric(component)?.kind;
        let (function, fits) = match op {
            Op::CooperativeMatrixLoadKHR => return self.load_cooperative(ty, ids).map(Some),
            Op::CooperativeMatrixMulAddKHR => {
                return self.multiply_and_add(ty, kind, ids).map(Some);
            }
            _ if op == Op::Bitcast || Conversion::of(op).is_some() => {
                return self.convert_cooperative(op, kind, ids).map(Some);
            }
            Op::MatrixTimesScalar => (F::CoopMatScale, true),
            Op::FNegate => (F::CoopMatNegate, kind.is_floating()),
            Op::FAdd => (F::CoopMatAdd, kind.is_floating()),
            Op::FSub => (F::CoopMatSubtract, kind.is_floating()),
            Op::FMul => (F::CoopMatMultiply, kind.is_floating()),
            Op::FDiv => (F::CoopMatDivide, kind.is_floating()),
            Op::SNegate => (F::CoopMatNegate, kind.is_integer()),
            Op::IAdd => (F::CoopMatAdd, kind.is_integer()),
            Op::ISub => (F::CoopMatSubtract, kind.is_integer()),
            Op::IMul => (F::CoopMatMultiply, kind.is_integer()),
            Op::UDiv => (F::CoopMatDivide, matches!(kind, Scalar::Uint(_))),
            Op::SDiv => {
                ensure(!matches!(kind, Scalar::Uint(_)), OTHER_SIGN)?;
                (F::CoopMatDivide, kind.is_integer())
            }
            _ => return Ok(None),
        };
        ensure(fits, Rule::ResultType)?;
        let arguments = self.values_of(ids)?;
        self.device_as(function, &arguments, None, ty).map(Some)
    }

    fn component_of(&self, matrix: Operand) -> Read<Scalar> {
        let types = &self.builder.shader().types;
        Ok(types.cooperative_component(self.builder.type_of(matrix)).ok_or(Rule::OperandType)?)
    }

    fn convert_cooperative(&mut self, op: Op, result: Scalar, ids: &[Id]) -> Read<Operand> {
        let [matrix] = self.operands(ids)?;
        let source = self.component_of(matrix)?;
        let steps = match Conversion::of(op) {
            Some(conversion) => conversion.steps(source, result)?,
            None => {
                ensure(source.bits() == result.bits(), Rule::OperandType)?;
                let keeps_values = source.is_integer() && result.is_integer();
                ensure(keeps_values, Feature::Other("the bits of a cooperative matrix of floats"))?;
                [result; 3]
            }
        };
        steps.into_iter().try_fold(matrix, |matrix, kind| self.with_components(matrix, kind))
    }

    fn with_components(&mut self, matrix: Operand, kind: Scalar) -> Read<Operand> {
        let (ty, types) = (self.builder.type_of(matrix), &mut self.builder.shader_mut().types);
        let Some(&Aggregate::CooperativeMatrix { component, scope, rows, columns, usage }) =
            types.aggregate(ty)
        else {
            return Err(Rule::OperandType.into());
        };
        if component == kind {
            return Ok(matrix);
        }
        let converted = types.intern(Aggregate::CooperativeMatrix {
            component: kind,
            scope,
            rows,
            columns,
            usage,
        });
        self.device(F::CoopMatConvert, &[matrix], ir::Type::Aggregate(converted))
    }

    fn multiply_and_add(&mut self, ty: TypeId, result: Scalar, ids: &[Id]) -> Read<Operand> {
        use CooperativeMatrixOperands as Has;

        let (matrices, mask) = leading::<3>(ids)?;
        ensure(mask.len() <= 1, Rule::WordCount)?;
        let mask = Has::from_bits(mask.first().copied().unwrap_or(0)).ok_or(Rule::Literal)?;
        let [a, b, c] = self.operands(&matrices)?;
        for (kind, flag) in [
            (self.component_of(a)?, Has::MATRIX_A_SIGNED_COMPONENTS_KHR),
            (self.component_of(b)?, Has::MATRIX_B_SIGNED_COMPONENTS_KHR),
            (self.component_of(c)?, Has::MATRIX_C_SIGNED_COMPONENTS_KHR),
            (result, Has::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
        ] {
            ensure(matches!(kind, Scalar::Int(_)) == mask.contains(flag), OTHER_SIGN)?;
        }
        let keeps_type = self.builder.type_of(c) == self.value_type(ty)?;
        ensure(
            keeps_type,
            Feature::Other("cooperative products of another type than their addend"),
        )?;
        let options = self.builder.int((mask & Has::SATURATING_ACCUMULATION_KHR).bits() as i32);
        self.device_as(F::CoopMatMulAdd, &[a, b, c, options], None, ty)
    }

    /// The array that `element` points into, and then its index, the stride and the layout.
    fn placement(&mut self, element: Id, operands: &[u32]) -> Read<(Pointer, Operands)> {
        let &[layout, stride, ref access @ ..] = operands else {
            return Err(Feature::Other("cooperative matrices in memory with no stride").into());
        };
        let mut array = self.pointer(element)?;
        self.keep_access(&array, access)?;
        let index = array.path.pop().filter(|_| self.is_array_at(&array));
        let index = index.ok_or(Feature::Other("cooperative matrices outside an array"))?;
        let [stride, layout] = self.operands(&[stride, layout])?;
        Ok((
            array,
            Operands::from_slice(&[
                self.unsigned(index)?,
                self.unsigned(stride)?,
                self.signed(layout)?,
            ]),
        ))
    }

    /// Whether its path, which has been cut short, leads to an array.
    fn is_array_at(&self, pointer: &Pointer) -> bool {
        let shader = self.builder.shader();
        let (whole, path) = match pointer.base {
            Base::Referenced(block) => (Some(shader.globals[block].ty), pointer.path.get(1..)),
            Base::Variable(index) => (
                self.module.data_type(self.module.declarations.variables[index].ty).ok(),
                Some(&pointer.path[..]),
            ),
            _ => return false,
        };
        let step = |ty, &index| {
            shader.types.element(ty).or_else(|| shader.types.part(ty, self.known(index)?))
        };
        let end = whole.zip(path).and_then(|(whole, path)| path.iter().try_fold(whole, step));
        end.is_some_and(|ty| shader.types.array_element(ty).is_some())
    }

    fn load_cooperative(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([element], rest) = leading(ids)?;
        let (array, arguments) = self.placement(element, rest)?;
        self.device_access(F::CoopMatLoad, &array, &arguments, self.value_type(ty)?)
    }

    pub(super) fn store_cooperative(&mut self, ids: &[Id]) -> Read {
        let ([element, matrix], rest) = leading(ids)?;
        let (array, mut arguments) = self.placement(element, rest)?;
        self.require_writable(&array)?;
        arguments.insert(0, self.value(matrix)?);
        self.device_access(F::CoopMatStore, &array, &arguments, ir::Type::Void).map(drop)
    }
}

//! Conversions between kinds of component, and reinterpretations of bits.

use shakedown_ir::{Numeric, Opcode, Operand, Root, Scalar, Type, Use, User, Value};
use spirv::Op;

use super::Body;
use crate::context::{has_narrow_access, widened};
use crate::conversion;
use crate::module::Id;

impl Body<'_, '_> {
    /// Converts a scalar or a vector of type `from` to one with components of kind `to`.
    pub(super) fn convert_value(&mut self, from: Numeric, to: Scalar, mut id: Id) -> Id {
        let [held, wanted] = [from.kind, to].map(|kind| self.context.held_kind(kind));
        for (op, kind) in conversion::steps(held, wanted) {
            let (source, result) = (from.with_kind(held), from.with_kind(kind));
            let operands = self.context.conversion_operands(op, source, result, id);
            id = self.emit(op, result.into(), &operands);
        }
        if wanted == to || self.marks.value.is_some_and(|value| self.is_only_stored(value)) {
            return id;
        }
        self.drop_excess_bits(from.with_kind(to), id)
    }

    /// Whether every use of a value narrows it anyway.
    fn is_only_stored(&self, value: Value) -> bool {
        let globals = &self.context.shader.globals;
        let narrows = |used: Use| match used.user {
            User::Instruction(user) => matches!(
                *self.function[user].opcode(),
                Opcode::Store(Root::Global(id)) if has_narrow_access(&globals[id])
            ),
            User::If(_) => false,
        };
        self.function[value].uses().iter().all(narrows)
    }

    /// Gives 32 bits the value that the narrow type `ty` would have.
    fn drop_excess_bits(&mut self, ty: Numeric, id: Id) -> Id {
        let op = match ty.kind {
            Scalar::Float(_) => return self.emit(Op::QuantizeToF16, ty.into(), &[id]),
            Scalar::Int(_) => Op::BitFieldSExtract,
            _ => Op::BitFieldUExtract,
        };
        let [offset, count] = [0, ty.kind.bits()].map(|number| self.context.int(number));
        self.emit(op, ty.into(), &[id, offset, count])
    }

    /// From what memory holds for a `bool` or a widened type to its value.
    pub(super) fn unpack_numeric(&mut self, ty: Numeric, id: Id) -> Id {
        let (held, wanted) = storage_kinds(ty.kind);
        let op = only_step(held, wanted);
        let operands = self.context.conversion_operands(op, ty.with_kind(held), ty, id);
        self.emit(op, ty.into(), &operands)
    }

    /// From the value of a `bool` or a widened type to what memory holds, which has type `held`.
    pub(super) fn pack_numeric(&mut self, ty: Numeric, held: Id, id: Id) -> Id {
        let (wanted, value) = storage_kinds(ty.kind);
        let op = only_step(value, wanted);
        let operands = self.context.conversion_operands(op, ty, ty.with_kind(wanted), id);
        self.emit_as(op, held, &operands)
    }

    pub(super) fn reinterpret(&mut self, ty: Type, source: Operand) -> Id {
        let (from, id) = (self.type_of(source), self.operand(source));
        let address = Type::scalar(Scalar::UINT64);
        let op = match (from, ty) {
            _ if from == ty => return id,
            (Type::Aggregate(_), _) if ty == address => Op::ConvertPtrToU,
            (_, Type::Aggregate(_)) if from == address => Op::ConvertUToPtr,
            _ => Op::Bitcast,
        };
        self.emit(op, ty, &[id])
    }
}

/// The kinds in memory and in a value.
fn storage_kinds(kind: Scalar) -> (Scalar, Scalar) {
    if kind == Scalar::BOOL { (Scalar::UINT, kind) } else { (kind, widened(kind)) }
}

fn only_step(from: Scalar, to: Scalar) -> Op {
    conversion::steps(from, to).next().expect("the kinds differ").0
}

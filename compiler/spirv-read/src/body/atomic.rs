//! Atomic instructions, on buffers, shared variables, texels and counters.

use shakedown_ir::{
    self as ir, AtomicOp, Environment, Intrinsic, Modes, Numeric, Opcode, Operand, Root, Scalar,
};
use spirv::{Op, Scope, StorageClass};

use super::memory::Location;
use super::values::Held;
use super::{Body, Operands};
use crate::binary::{Id, exactly, leading};
use crate::error::{Read, ensure};
use crate::operations::Signedness;
use crate::{Feature, Rule, TypeId};

/// One scalar that can be updated, with the operands that name it.
struct Cell {
    access: Access,
    operands: Operands,
    kind: Scalar,
    /// The scope and semantics, if they have to be kept.
    ordering: Operands,
}

#[derive(Clone, Copy)]
enum Access {
    Place(Root),
    Texel,
    Counter,
}

impl Body<'_> {
    /// A buffer can be viewed as `wanted`; any other memory keeps its own type.
    fn cell(&mut self, id: Id, ty: TypeId, wanted: Scalar, writes: bool) -> Read<Cell> {
        let cell =
            |access, operands, kind| Ok(Cell { access, operands, kind, ordering: Operands::new() });
        let kind = self.result_numeric(ty)?.kind;
        let (held, pointer_type) = self.held(id)?;
        let (class, pointee) = self.module.pointer_type(pointer_type).ok_or(Rule::OperandType)?;
        ensure(pointee == ty, Rule::OperandType)?;
        let pointer = match held {
            Held::Texel(operands) => return cell(Access::Texel, operands, kind),
            held => self.as_pointer(id, held, pointer_type)?,
        };
        if writes {
            self.require_writable(&pointer)?;
        }
        match (self.locate(&pointer)?, class) {
            (Location::Buffer(address), _) => {
                let (root, mut paths) = self.cells(&address, wanted, 1)?;
                cell(Access::Place(root), paths.remove(0), wanted)
            }
            (
                Location::Place(root, operands),
                StorageClass::Workgroup
                | StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::PhysicalStorageBuffer
                | StorageClass::TaskPayloadWorkgroupEXT,
            ) => cell(Access::Place(root), operands, kind),
            (Location::Place(root, path), StorageClass::AtomicCounter) => {
                let operands = Operands::from_slice(&[self.append(Opcode::Load(root), &path)?]);
                cell(Access::Counter, operands, kind)
            }
            (_, StorageClass::Function) => Err(Rule::StorageClass.into()),
            _ if self.module.environment == Environment::Vulkan => Err(Rule::StorageClass.into()),
            _ => Err(Feature::Other("atomic operations on memory that is not shared").into()),
        }
    }

    /// Gives `cell` the ordering `ids`, unless the operation without a scope means the same.
    fn order(&mut self, cell: &mut Cell, op: AtomicOp, ids: &[Id]) -> Read {
        let ordering = self.ordering(&ids[..1], &ids[1..])?;
        let is_usual = self.option(ids[0])? == Scope::Device as u32
            && ordering[1..].iter().all(|&it| self.known(it) == Some(0))
            && !op.needs_scope()
            && !self.builder.shader().layout.modes.contains(Modes::VULKAN_MEMORY_MODEL);
        if self.module.is_rewritten() && !is_usual && !matches!(cell.access, Access::Counter) {
            cell.ordering = ordering;
        }
        Ok(())
    }

    fn fetch(&mut self, cell: &Cell) -> Read<Operand> {
        match cell.access {
            Access::Place(root) => self.append(Opcode::Load(root), &cell.operands),
            Access::Counter => self.intrinsic(Intrinsic::CounterLoad, &cell.operands),
            Access::Texel => {
                let texel = self.intrinsic(Intrinsic::ImageLoad, &cell.operands)?;
                self.extract(texel, 0)
            }
        }
    }

    fn update(&mut self, cell: &Cell, op: AtomicOp, data: &[Operand]) -> Read<Operand> {
        let mut operands = cell.operands.clone();
        for &value in data {
            operands.push(self.convert(value, cell.kind)?);
        }
        operands.extend_from_slice(&cell.ordering);
        let is_scoped = !cell.ordering.is_empty();
        let opcode = match cell.access {
            Access::Place(root) if is_scoped => Opcode::ScopedAtomic(op, root),
            Access::Texel if is_scoped => Opcode::Intrinsic(Intrinsic::ImageScopedAtomic(op)),
            Access::Place(root) => Opcode::Atomic(op, root),
            Access::Counter => Opcode::Intrinsic(Intrinsic::CounterAtomic(op)),
            Access::Texel => Opcode::Intrinsic(Intrinsic::ImageAtomic(op)),
        };
        self.append(opcode, &operands)
    }

    /// The minimum or maximum with the other signedness than the memory's.
    fn update_by_loop(&mut self, cell: &Cell, op: ir::Op, value: Operand) -> Read<Operand> {
        let is_plain = !self.module.is_rewritten();
        ensure(is_plain, Feature::Other("an atomic minimum or maximum of the other signedness"))?;
        self.builder.push_loop();
        let expected = self.fetch(cell)?;
        let old = self.convert(expected, self.numeric_of(value)?.kind)?;
        let new = self.op(op, &[old, value])?;
        let found = self.update(cell, AtomicOp::CompareExchange, &[expected, new])?;
        let is_done = self.op(ir::Op::Equal, &[found, expected])?;
        self.end_loop_if(is_done);
        Ok(found)
    }

    pub(super) fn atomic(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        use Signedness::{Signed, Unsigned};

        let (update, signedness, data_count) = match op {
            Op::AtomicLoad => (None, None, 0),
            Op::AtomicIIncrement | Op::AtomicIDecrement => (Some(AtomicOp::Add), None, 0),
            Op::AtomicIAdd | Op::AtomicISub => (Some(AtomicOp::Add), None, 1),
            Op::AtomicSMin => (Some(AtomicOp::Min), Some(Signed), 1),
            Op::AtomicUMin => (Some(AtomicOp::Min), Some(Unsigned), 1),
            Op::AtomicSMax => (Some(AtomicOp::Max), Some(Signed), 1),
            Op::AtomicUMax => (Some(AtomicOp::Max), Some(Unsigned), 1),
            Op::AtomicFAddEXT => (Some(AtomicOp::Add), None, 1),
            Op::AtomicFMinEXT => (Some(AtomicOp::Min), None, 1),
            Op::AtomicFMaxEXT => (Some(AtomicOp::Max), None, 1),
            Op::AtomicAnd => (Some(AtomicOp::And), None, 1),
            Op::AtomicOr => (Some(AtomicOp::Or), None, 1),
            Op::AtomicXor => (Some(AtomicOp::Xor), None, 1),
            Op::AtomicExchange => (Some(AtomicOp::Exchange), None, 1),
            Op::AtomicCompareExchange => (Some(AtomicOp::CompareExchange), None, 2),
            _ => return Ok(None),
        };
        // A scope and one semantics, or two for a comparison.
        let ([pointer], rest) = leading(ids)?;
        let ordering = 1 + data_count.max(1);
        ensure(rest.len() == ordering + data_count, Rule::WordCount)?;
        let result = self.atomic_type(ty, op)?;
        let kind = signedness.map_or(Ok(result.kind), |it| it.of(result.kind))?;
        let mut cell = self.cell(pointer, ty, kind, update.is_some())?;
        self.order(&mut cell, update.unwrap_or(AtomicOp::Load), &rest[..ordering])?;
        // The comparator comes last in SPIR-V, and first in the IR.
        let data = rest[ordering..].iter().rev().map(|&id| self.value_of_type(id, ty));
        let mut data: Operands = data.collect::<Read<_>>()?;
        if matches!(op, Op::AtomicIIncrement | Op::AtomicIDecrement) {
            data.push(self.splat(result, 1_u32.into()));
        }
        if matches!(op, Op::AtomicISub | Op::AtomicIDecrement) {
            data[0] = self.op(ir::Op::Neg, &data)?;
        }
        let old = match update {
            None if cell.ordering.is_empty() => self.fetch(&cell)?,
            None => self.update(&cell, AtomicOp::Load, &[])?,
            Some(update) if cell.kind == kind => self.update(&cell, update, &data)?,
            Some(update) => {
                let op = if update == AtomicOp::Min { ir::Op::Min } else { ir::Op::Max };
                let value = self.convert(data[0], kind)?;
                self.update_by_loop(&cell, op, value)?
            }
        };
        self.convert(old, result.kind).map(Some)
    }

    fn atomic_type(&self, ty: TypeId, op: Op) -> Read<Numeric> {
        let ty = self.result_numeric(ty)?;
        let fits = match op {
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => ty.kind.is_floating(),
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange => ty.kind != Scalar::BOOL,
            _ => ty.kind.is_integer(),
        };
        ensure(ty.is_scalar() && fits, Rule::ResultType)?;
        if matches!(ty.kind, Scalar::INT64 | Scalar::UINT64) {
            self.module.require(spirv::Capability::Int64Atomics)?;
        }
        ensure(AtomicOp::Exchange.accepts(ty), Feature::Other("atomic operations on this type"))
            .map(|()| ty)
    }

    pub(super) fn atomic_store(&mut self, ids: &[Id]) -> Read {
        let [pointer, scope, semantics, value] = exactly(ids)?;
        let (value, ty) = self.typed(value)?;
        let kind = self.atomic_type(ty, Op::AtomicStore)?.kind;
        let mut cell = self.cell(pointer, ty, kind, true)?;
        self.order(&mut cell, AtomicOp::Store, &[scope, semantics])?;
        let op = if cell.ordering.is_empty() { AtomicOp::Exchange } else { AtomicOp::Store };
        self.update(&cell, op, &[value]).map(drop)
    }
}

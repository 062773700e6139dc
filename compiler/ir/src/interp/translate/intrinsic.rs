//! Translates atomic operations and intrinsics.

use super::instruction::MISFIT;
use super::place::Place;
use super::request::{X, Y};
use super::{Body, Translated, copy};
use crate::interp::Trap;
use crate::interp::code::{Action, Axes, LaneRange, Request, Slot, Texel};
use crate::{AtomicOp, DeviceFunction, Dimension, Intrinsic, Op, Opaque, Operand, Scalar, Type};

impl Body<'_, '_> {
    /// A scope and semantics may follow the data. They order nothing that is not in order here.
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        place: Place,
        to: LaneRange,
        data: &[Operand],
    ) -> Translated {
        if op != AtomicOp::Store {
            self.read(place, to)?;
        }
        if op != AtomicOp::Load {
            let updated = self.outer.allocate(1)?;
            self.update(op, to.start, data, updated)?;
            self.write(place, updated)?;
        }
        Ok(())
    }

    /// What an atomic operation leaves in memory. Invocations take turns only where they meet, so
    /// a read, this and a write are indivisible.
    fn update(&mut self, op: AtomicOp, old: Slot, data: &[Operand], to: LaneRange) -> Translated {
        let kind = self.numeric(data[0])?.kind;
        let [first, second, _] = self.slots(data)?;
        let op = match op {
            AtomicOp::Add => Op::Add,
            AtomicOp::Min => Op::Min,
            AtomicOp::Max => Op::Max,
            AtomicOp::And => Op::BitAnd,
            AtomicOp::Or => Op::BitOr,
            AtomicOp::Xor => Op::BitXor,
            AtomicOp::Exchange | AtomicOp::Store => return self.concatenate(to, &data[..1]),
            AtomicOp::Load => return Err(MISFIT),
            AtomicOp::CompareExchange => {
                self.scalar(Op::Equal, kind, to, [old, first, 0])?;
                return self.scalar(Op::Select, kind, to, [to.start, second, old]);
            }
        };
        self.scalar(op, kind, to, [old, first, 0])
    }

    /// The texel that the first two operands name; for `ImageSize`, only its unit has a meaning.
    fn texel(&mut self, operands: &[Operand]) -> Translated<Texel> {
        let Type::Opaque(Opaque::Image(shape)) = self.type_of(operands[0]) else {
            return Err(MISFIT);
        };
        let axes = match shape.dimension {
            _ if shape.multisampled => return Err(Trap::Unsupported("multisampled images")),
            Dimension::D1 if shape.arrayed => Axes::Rows,
            Dimension::Cube => Axes::Cubes,
            _ => Axes::First(shape.coordinate_count()),
        };
        let [unit, position, _] = self.slots(operands)?;
        Ok(Texel { unit, position, kind: shape.kind, axes })
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        to: LaneRange,
        operands: &[Operand],
    ) -> Translated {
        if let Intrinsic::ImageLoad
        | Intrinsic::ImageStore
        | Intrinsic::ImageAtomic(_)
        | Intrinsic::ImageScopedAtomic(_) = intrinsic
        {
            self.require_uniform_handle(operands[0])?;
        }
        match intrinsic {
            Intrinsic::ImageLoad => {
                let texel = self.texel(operands)?;
                self.emit(Action::ImageLoad { to, texel });
            }
            Intrinsic::ImageStore => {
                let (texel, from) = (self.texel(operands)?, self.span(operands[2])?);
                self.emit(Action::ImageStore { from, texel });
            }
            Intrinsic::ImageSize => {
                let Texel { unit, axes, .. } = self.texel(operands)?;
                self.emit(Action::ImageSize { to, unit, axes });
            }
            Intrinsic::ImageSamples => return Err(Trap::Unsupported("multisampled images")),
            Intrinsic::SparseImageLoad => return Err(Trap::Unsupported("sparse images")),
            Intrinsic::ImageAtomic(op) | Intrinsic::ImageScopedAtomic(op) => {
                let (texel, held) = (self.texel(operands)?, self.outer.allocate(4)?);
                self.emit(Action::ImageLoad { to: held, texel });
                self.emit(copy(to.start, held.part(0, to.count)));
                if op != AtomicOp::Load {
                    self.update(op, to.start, &operands[2..], held.part(0, 1))?;
                    self.emit(Action::ImageStore { from: held, texel });
                }
            }
            Intrinsic::CounterLoad => {
                let counter = Place::Counter { address: self.slot(operands[0])? };
                self.read(counter, to)?;
            }
            Intrinsic::CounterIncrement => {
                let updated = self.outer.allocate(1)?;
                self.step_counter(operands[0], Op::Add, to, updated)?;
            }
            Intrinsic::CounterDecrement => self.step_counter(operands[0], Op::Sub, to, to)?,
            Intrinsic::CounterAtomic(op) => {
                let counter = Place::Counter { address: self.slot(operands[0])? };
                self.atomic(op, counter, to, &operands[1..])?;
            }
            Intrinsic::Combine | Intrinsic::CombineShadow => self.combine(to, operands)?,
            Intrinsic::TextureSample(_)
            | Intrinsic::TextureFetch(_)
            | Intrinsic::TextureGather(_)
            | Intrinsic::TextureSize
            | Intrinsic::TextureLevels
            | Intrinsic::TextureSamples
            | Intrinsic::TextureLod => self.look_up(intrinsic, to, operands)?,
            Intrinsic::DerivativeX(from) => self.differentiate(Some(X), from, to, operands[0])?,
            Intrinsic::DerivativeY(from) => self.differentiate(Some(Y), from, to, operands[0])?,
            Intrinsic::DerivativeWidth(from) => self.differentiate(None, from, to, operands[0])?,
            Intrinsic::VoteAny | Intrinsic::VoteAll | Intrinsic::VoteEqual
                if self.outer.setup.is_none() =>
            {
                return Err(Trap::Unsupported("votes"));
            }
            Intrinsic::VoteAny => self.collective(DeviceFunction::SubgroupAny, to, operands)?,
            Intrinsic::VoteAll => self.collective(DeviceFunction::SubgroupAll, to, operands)?,
            Intrinsic::VoteEqual => {
                self.collective(DeviceFunction::SubgroupAllEqual, to, operands)?
            }
            Intrinsic::EmitVertex => {
                self.ask(Request::EmitVertex { stream: self.stream(operands[0])? });
            }
            Intrinsic::EndPrimitive => {
                self.ask(Request::EndPrimitive { stream: self.stream(operands[0])? });
            }
            Intrinsic::ControlBarrier => self.barrier()?,
            // Every write is visible at once.
            Intrinsic::MemoryBarrier
            | Intrinsic::MemoryBarrierAtomicCounter
            | Intrinsic::MemoryBarrierBuffer
            | Intrinsic::MemoryBarrierImage
            | Intrinsic::MemoryBarrierShared
            | Intrinsic::GroupMemoryBarrier => {}
        }
        Ok(())
    }

    fn step_counter(
        &mut self,
        counter: Operand,
        op: Op,
        old: LaneRange,
        new: LaneRange,
    ) -> Translated {
        let counter = Place::Counter { address: self.slot(counter)? };
        let one = self.outer.literal(1.into())?;
        self.read(counter, old)?;
        self.scalar(op, Scalar::UINT, new, [old.start, one, 0])?;
        self.write(counter, new)
    }
}

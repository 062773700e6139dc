//! The intrinsics, but for those of textures and images.

use shakedown_ir::{Granularity, Intrinsic, Numeric, Opaque, Operand, Root, Scalar, Type};
use spirv::{Capability, MemorySemantics as Semantics, Op, Scope};

use super::Body;
use super::pointer::{Index, Pointer};
use super::resources::Place;
use super::sync::ALL_MEMORY;
use crate::context::Stored;
use crate::module::Id;

impl Body<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Operand]) -> Id {
        use Intrinsic::*;

        if intrinsic.is_sparse() {
            self.context.module.require(Capability::SparseResidency);
        }
        let widest = self.widest_scope();
        let result = match intrinsic {
            ImageLoad => self.image_access(Op::ImageRead, ty, operands),
            SparseImageLoad => self.image_access(Op::ImageSparseRead, ty, operands),
            ImageStore => self.image_access(Op::ImageWrite, ty, operands),
            ImageSize => self.image_query(Op::ImageQuerySize, ty, operands[0]),
            ImageSamples => self.image_query(Op::ImageQuerySamples, ty, operands[0]),
            ImageAtomic(op) | ImageScopedAtomic(op) => self.image_atomic(op, operands),
            Combine | CombineShadow => unreachable!("a resource is emitted where it is used"),
            TextureSample(options) => self.sample(options, ty, operands),
            TextureFetch(options) => self.fetch(options, ty, operands),
            TextureGather(options) => self.gather(options, ty, operands),
            TextureSize if operands.len() == 1 => self.query(Op::ImageQuerySize, ty, operands),
            TextureSize => self.query(Op::ImageQuerySizeLod, ty, operands),
            TextureLevels => self.query(Op::ImageQueryLevels, ty, operands),
            TextureSamples => self.query(Op::ImageQuerySamples, ty, operands),
            TextureLod => self.query(Op::ImageQueryLod, ty, operands),
            CounterLoad | CounterIncrement | CounterDecrement | CounterAtomic(_) => {
                self.counter_access(intrinsic, operands)
            }
            DerivativeX(from) => {
                self.derive(from, [Op::DPdx, Op::DPdxFine, Op::DPdxCoarse], operands)
            }
            DerivativeY(from) => {
                self.derive(from, [Op::DPdy, Op::DPdyFine, Op::DPdyCoarse], operands)
            }
            DerivativeWidth(from) => {
                self.derive(from, [Op::Fwidth, Op::FwidthFine, Op::FwidthCoarse], operands)
            }
            VoteAny => self.vote(Op::SubgroupAnyKHR, operands),
            VoteAll => self.vote(Op::SubgroupAllKHR, operands),
            VoteEqual => self.vote(Op::SubgroupAllEqualKHR, operands),
            EmitVertex => self.on_stream([Op::EmitVertex, Op::EmitStreamVertex], operands[0]),
            EndPrimitive => self.on_stream([Op::EndPrimitive, Op::EndStreamPrimitive], operands[0]),
            ControlBarrier => Some(self.work_group_barrier()),
            MemoryBarrier => self.memory_barrier(widest, ALL_MEMORY),
            MemoryBarrierAtomicCounter => {
                self.memory_barrier(widest, Semantics::ATOMIC_COUNTER_MEMORY)
            }
            MemoryBarrierBuffer => self.memory_barrier(widest, Semantics::UNIFORM_MEMORY),
            MemoryBarrierImage => self.memory_barrier(widest, Semantics::IMAGE_MEMORY),
            MemoryBarrierShared => self.memory_barrier(widest, Semantics::WORKGROUP_MEMORY),
            GroupMemoryBarrier => self.memory_barrier(Scope::Workgroup, ALL_MEMORY),
        };
        result.unwrap_or_else(|| self.skipped(ty))
    }

    pub(super) fn uniform_pointer(&mut self, place: &Place) -> Option<Pointer> {
        self.pointer(Root::Global(place.global?), &place.path)
    }

    /// Loads a sampler, an image or an acceleration structure.
    pub(super) fn load_resource(&mut self, place: &Place) -> Option<Id> {
        if let (None, &[Index::Computed { id, .. }]) = (place.global, &place.path[..]) {
            let ty = self.context.opaque_type(Opaque::AccelerationStructure, None);
            return Some(self.shared_in_block(Op::ConvertUToAccelerationStructureKHR, ty, &[id]));
        }
        let pointer = self.uniform_pointer(place)?;
        let ty = self.context.stored_type(pointer.stored);
        Some(self.shared_in_block(Op::Load, ty, &[pointer.id]))
    }

    fn counter_access(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Option<Id> {
        let place = self.resource(operands[0])?.place;
        let counter =
            Pointer { stored: Stored::plain(Type::UINT), ..self.uniform_pointer(&place)? };
        let op = match intrinsic {
            Intrinsic::CounterAtomic(op) => {
                self.context.module.require(Capability::AtomicStorageOps);
                return Some(self.update(op, counter, &operands[1..]));
            }
            Intrinsic::CounterIncrement => Op::AtomicIIncrement,
            Intrinsic::CounterDecrement => Op::AtomicIDecrement,
            _ => Op::AtomicLoad,
        };
        let [scope, relaxed] = [self.scope(Scope::Device), self.semantics(Semantics::RELAXED)];
        let old = self.emit(op, Type::UINT, &[counter.id, scope, relaxed]);
        if op != Op::AtomicIDecrement {
            return Some(old);
        }
        let one = self.context.splat(Numeric::UINT, 1_u32.into());
        Some(self.emit(Op::ISub, Type::UINT, &[old, one]))
    }

    fn derive(
        &mut self,
        from: Granularity,
        [any, fine, coarse]: [Op; 3],
        operands: &[Operand],
    ) -> Option<Id> {
        let op = match from {
            Granularity::Any => any,
            Granularity::Fine => fine,
            Granularity::Coarse => coarse,
        };
        if op != any {
            self.context.module.require(Capability::DerivativeControl);
        }
        // SPIR-V takes derivatives only of 32 bits.
        let (ty, value) = (self.type_of(operands[0]).numeric()?, self.operand(operands[0]));
        let (wide, value) =
            (ty.with_kind(Scalar::FLOAT), self.convert_value(ty, Scalar::FLOAT, value));
        let derivative = self.emit(op, wide.into(), &[value]);
        Some(self.convert_value(wide, ty.kind, derivative))
    }

    fn vote(&mut self, op: Op, operands: &[Operand]) -> Option<Id> {
        self.context.module.require(Capability::SubgroupVoteKHR);
        Some(self.apply(op, Type::BOOL, operands))
    }

    /// The instruction without a stream is only for shaders that have a single one.
    fn on_stream(&mut self, [single, chosen]: [Op; 2], stream: Operand) -> Option<Id> {
        let number = self.context.shader.constants[stream.constant()?].integer()?;
        if number == 0 && !self.context.has_streams {
            return Some(self.emit_effect(single, &[]));
        }
        self.context.module.require(Capability::GeometryStreams);
        let stream = self.operand(stream);
        Some(self.emit_effect(chosen, &[stream]))
    }
}

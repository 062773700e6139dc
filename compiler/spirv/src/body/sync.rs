//! Atomics, barriers, and the operands of accesses that the memory model asks for.

use shakedown_ir::{AtomicOp, Operand, Qualifiers, Scalar, Stage, Type};
use spirv::{
    Capability, ImageOperands, MemoryAccess, MemorySemantics as Semantics, Op, Scope, StorageClass,
};

use super::Body;
use super::pointer::Pointer;
use crate::module::{Extension, Id, Words};

pub(super) const ALL_MEMORY: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::ATOMIC_COUNTER_MEMORY);

const ORDERS: Semantics =
    Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);

/// The semantics that only the Vulkan memory model has.
const OF_MODEL: Semantics = Semantics::OUTPUT_MEMORY
    .union(Semantics::MAKE_AVAILABLE)
    .union(Semantics::MAKE_VISIBLE)
    .union(Semantics::VOLATILE);

/// The scope of each qualifier. Where there are several, the widest counts.
const COHERENCE: [(Qualifiers, Scope); 6] = [
    (Qualifiers::DEVICE_COHERENT, Scope::Device),
    (Qualifiers::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
    (Qualifiers::COHERENT.union(Qualifiers::VOLATILE), Scope::QueueFamily),
    (Qualifiers::WORKGROUP_COHERENT, Scope::Workgroup),
    (Qualifiers::SUBGROUP_COHERENT, Scope::Subgroup),
    (Qualifiers::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

/// What the Vulkan memory model asks of one access.
#[derive(Default)]
struct Coherence {
    /// Within which it is made available or visible.
    scope: Option<Id>,
    is_shared: bool,
    is_volatile: bool,
}

/// The instruction for an atomic operation on `kind`, and what it needs.
fn atomic_instruction(op: AtomicOp, kind: Scalar) -> (Op, Capability) {
    use Capability::*;

    let by_width = |[half, float, double]: [Capability; 3]| match kind.bits() {
        16 => half,
        32 => float,
        _ => double,
    };
    let sum = by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]);
    let bound = by_width([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]);
    let instruction = match (op, kind) {
        (AtomicOp::Add, Scalar::Float(_)) => return (Op::AtomicFAddEXT, sum),
        (AtomicOp::Min, Scalar::Float(_)) => return (Op::AtomicFMinEXT, bound),
        (AtomicOp::Max, Scalar::Float(_)) => return (Op::AtomicFMaxEXT, bound),
        (AtomicOp::Add, _) => Op::AtomicIAdd,
        (AtomicOp::Min, Scalar::Int(_)) => Op::AtomicSMin,
        (AtomicOp::Min, _) => Op::AtomicUMin,
        (AtomicOp::Max, Scalar::Int(_)) => Op::AtomicSMax,
        (AtomicOp::Max, _) => Op::AtomicUMax,
        (AtomicOp::And, _) => Op::AtomicAnd,
        (AtomicOp::Or, _) => Op::AtomicOr,
        (AtomicOp::Xor, _) => Op::AtomicXor,
        (AtomicOp::Exchange, _) => Op::AtomicExchange,
        (AtomicOp::CompareExchange, _) => Op::AtomicCompareExchange,
        (AtomicOp::Load, _) => Op::AtomicLoad,
        (AtomicOp::Store, _) => Op::AtomicStore,
    };
    (
        instruction,
        if matches!(kind, Scalar::INT64 | Scalar::UINT64) { Int64Atomics } else { Shader },
    )
}

impl Body<'_, '_> {
    /// Accesses the scalar at `pointer` indivisibly. `operands` are the data, and then perhaps a
    /// scope and semantics.
    pub(super) fn update(&mut self, op: AtomicOp, pointer: Pointer, operands: &[Operand]) -> Id {
        let ty = pointer.stored.ty;
        let kind = ty.numeric().expect("an atomic operation is on a scalar").kind;
        let (instruction, capability) = atomic_instruction(op, kind);
        self.context.module.require(capability);
        if capability == Capability::AtomicFloat16AddEXT {
            self.context.module.features.extend(Extension::FloatAdd);
        }
        let (data, ordering) = operands.split_at(op.arity());
        let scope = match ordering.first() {
            Some(&scope) => self.given_scope(scope),
            None if pointer.class == StorageClass::Workgroup => self.scope(Scope::Workgroup),
            None => self.scope(self.widest_scope()),
        };
        let is_volatile =
            self.context.has_memory_model && pointer.qualifiers.contains(Qualifiers::VOLATILE);
        let always = if is_volatile { Semantics::VOLATILE } else { Semantics::RELAXED };
        let mut words = Words::from_slice(&[pointer.id, scope]);
        for pair in 0..if op == AtomicOp::CompareExchange { 2 } else { 1 } {
            let given = ordering.get(1 + 2 * pair..3 + 2 * pair).unwrap_or_default();
            let semantics = self.given_semantics(given) | always;
            words.push(self.semantics(semantics));
        }
        // SPIR-V has the value to compare with last.
        words.extend(self.operands(data).into_iter().rev());
        self.emit_any(instruction, if op == AtomicOp::Store { Type::Void } else { ty }, &words)
    }

    /// The scope of what GLSL's plain atomics and barriers do.
    pub(super) fn widest_scope(&self) -> Scope {
        if self.context.has_memory_model { Scope::QueueFamily } else { Scope::Device }
    }

    /// A scope of memory.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        match scope {
            Scope::QueueFamily => self.context.module.require(Capability::VulkanMemoryModel),
            Scope::Device if self.context.has_memory_model => {
                self.context.module.require(Capability::VulkanMemoryModelDeviceScope);
            }
            _ => {}
        }
        self.context.int(scope as u32)
    }

    fn given_scope(&mut self, scope: Operand) -> Id {
        match self.known(scope).and_then(Scope::from_u32) {
            Some(known) => self.scope(known),
            None => self.operand(scope),
        }
    }

    /// Joins the constants for the kinds of storage and for the order.
    fn given_semantics(&self, parts: &[Operand]) -> Semantics {
        let bits = parts.iter().filter_map(|&part| self.known(part)).fold(0, |all, it| all | it);
        let (given, storage) =
            (Semantics::from_bits_retain(bits), ALL_MEMORY | Semantics::OUTPUT_MEMORY);
        // Either means nothing without the other, and Vulkan forbids it alone.
        let orders_memory = given.intersects(ORDERS) && given.intersects(storage);
        if orders_memory { given } else { given & Semantics::VOLATILE }
    }

    pub(super) fn semantics(&mut self, mut semantics: Semantics) -> Id {
        if self.context.is_vulkan() {
            semantics -= Semantics::ATOMIC_COUNTER_MEMORY;
        } else if semantics.contains(Semantics::ATOMIC_COUNTER_MEMORY) {
            self.context.module.require(Capability::AtomicStorage);
        }
        if semantics.intersects(OF_MODEL) {
            self.context.module.require(Capability::VulkanMemoryModel);
        }
        self.context.int(semantics.bits())
    }

    /// `barrier()`. It also orders shared memory, or the outputs of a tessellation control shader.
    pub(super) fn work_group_barrier(&mut self) -> Id {
        let (scope, memory) = match self.context.shader.stage {
            Stage::TessControl if self.context.has_memory_model => {
                (Scope::Workgroup, Semantics::ACQUIRE_RELEASE | Semantics::OUTPUT_MEMORY)
            }
            stage if stage.has_work_groups() => {
                (Scope::Workgroup, Semantics::ACQUIRE_RELEASE | Semantics::WORKGROUP_MEMORY)
            }
            _ => (Scope::Invocation, Semantics::RELAXED),
        };
        self.control_barrier(Scope::Workgroup, scope, memory)
    }

    pub(super) fn control_barrier(&mut self, group: Scope, scope: Scope, memory: Semantics) -> Id {
        let (scope, semantics) = (self.scope(scope), self.semantics(memory));
        let group = self.context.int(group as u32);
        self.emit_effect(Op::ControlBarrier, &[group, scope, semantics])
    }

    pub(super) fn memory_barrier(&mut self, scope: Scope, memory: Semantics) -> Option<Id> {
        if self.context.is_vulkan() && memory == Semantics::ATOMIC_COUNTER_MEMORY {
            return None;
        }
        let operands = [self.scope(scope), self.semantics(Semantics::ACQUIRE_RELEASE | memory)];
        Some(self.emit_effect(Op::MemoryBarrier, &operands))
    }

    /// A barrier whose `operands` are one or two scopes, the kinds of storage and the order.
    pub(super) fn scoped_barrier(&mut self, op: Op, operands: &[Operand]) -> Option<Id> {
        let (scopes, semantics) = operands.split_at(operands.len() - 2);
        let semantics = self.given_semantics(semantics) - Semantics::VOLATILE;
        if op == Op::MemoryBarrier && semantics.is_empty() {
            return None;
        }
        let mut words: Words = scopes.iter().map(|&scope| self.given_scope(scope)).collect();
        words.push(self.semantics(semantics));
        Some(self.emit_effect(op, &words))
    }

    fn coherence(&mut self, qualifiers: Qualifiers) -> Coherence {
        if !self.context.has_memory_model {
            return Coherence::default();
        }
        let scope = COHERENCE.iter().find(|row| qualifiers.intersects(row.0));
        Coherence {
            is_shared: scope.is_some() || qualifiers.contains(Qualifiers::NONPRIVATE),
            is_volatile: qualifiers.contains(Qualifiers::VOLATILE),
            scope: scope.map(|row| self.scope(row.1)),
        }
    }

    /// Adds the mask of a load or a store and what follows it, unless it is empty.
    #[inline]
    pub(super) fn add_memory_operands(&mut self, words: &mut Words, at: Pointer, access: Access) {
        use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};

        if !self.context.has_memory_model && at.class != PhysicalStorageBuffer {
            return;
        }
        let Coherence { scope, is_shared, is_volatile } = match at.class {
            Workgroup => self.coherence(at.qualifiers | Qualifiers::WORKGROUP_COHERENT),
            Uniform | StorageBuffer | PhysicalStorageBuffer => self.coherence(at.qualifiers),
            _ => {
                let is_volatile = at.qualifiers.contains(Qualifiers::VOLATILE);
                Coherence { is_volatile, ..Coherence::default() }
            }
        };
        // Vulkan promises no less than the alignment of the largest scalar.
        let alignment = (at.class == PhysicalStorageBuffer).then(|| {
            let least = self.context.contents(at.stored.ty).largest_scalar;
            (at.alignment & at.alignment.wrapping_neg()).max(least.into())
        });
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, is_volatile);
        mask.set(MemoryAccess::ALIGNED, alignment.is_some());
        mask.set(MemoryAccess::MAKE_POINTER_AVAILABLE, scope.is_some() && access == Access::Write);
        mask.set(MemoryAccess::MAKE_POINTER_VISIBLE, scope.is_some() && access == Access::Read);
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_shared);
        if !mask.is_empty() {
            words.extend([mask.bits()].into_iter().chain(alignment).chain(scope));
        }
    }

    /// The image operands that the memory model asks for, and the scope that goes with them.
    pub(super) fn texel_operands(
        &mut self,
        qualifiers: Qualifiers,
        access: Access,
    ) -> (ImageOperands, Option<Id>) {
        let Coherence { scope, is_shared, is_volatile } = self.coherence(qualifiers);
        let mut mask = ImageOperands::NONE;
        mask.set(ImageOperands::MAKE_TEXEL_AVAILABLE, scope.is_some() && access == Access::Write);
        mask.set(ImageOperands::MAKE_TEXEL_VISIBLE, scope.is_some() && access == Access::Read);
        mask.set(ImageOperands::NON_PRIVATE_TEXEL, is_shared);
        mask.set(ImageOperands::VOLATILE_TEXEL, is_volatile);
        (mask, scope)
    }
}

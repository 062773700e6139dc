//! What an instruction does beside computing its result: all that a pass has to respect.

use crate::{
    BuiltinFunction, BuiltinVariable, Global, Opaque, Opcode, Root, Shader, Storage, Type,
};

bitflags::bitflags! {
    /// Kinds of state that can change while a shader runs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Memory: u8 {
        /// Private globals and locals. Only a load or a store of it reaches a local.
        const PRIVATE = 1;
        /// Shared variables and the payload of a task.
        const SHARED = 1 << 1;
        /// Buffer blocks, and all that references reach.
        const BUFFER = 1 << 2;
        /// Images and atomic counters.
        const IMAGE = 1 << 3;
        /// Outputs.
        const OUTPUT = 1 << 4;
        /// Ray payloads, hit attributes and callable data.
        const PAYLOAD = 1 << 5;
        /// The state of ray queries.
        const RAY_QUERY = 1 << 6;
        /// Which invocations are helpers or share a subgroup, the extent of the ray, and the clocks.
        const INVOCATION = 1 << 7;
    }
}

impl Memory {
    /// An image or a counter may be a view of a buffer.
    const DEVICE: Self = Self::BUFFER.union(Self::IMAGE);
    /// What other invocations can see.
    const VISIBLE: Self = Self::DEVICE.union(Self::SHARED).union(Self::OUTPUT);
}

/// What an instruction does beside computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behavior {
    /// It must run even if nothing uses its result.
    pub has_effect: bool,
    /// It depends on which other invocations run it, so that no pass may move it into or out of
    /// control flow.
    pub is_convergent: bool,
    /// What it may read, or show to other invocations.
    pub reads: Memory,
    /// What it may write, or what others may have written once it has run.
    pub writes: Memory,
}

impl Behavior {
    /// Its result follows from its operands.
    pub const PURE: Self = Self::reading(Memory::empty());
    pub(crate) const CONVERGENT: Self = Self::PURE.convergent();
    /// Its result also depends on which of the invocations are helpers.
    pub(crate) const COLLECTIVE: Self = Self::reading(Memory::INVOCATION).convergent();
    pub(crate) const EFFECT: Self = Self::changing(Memory::empty());
    pub(crate) const READS_IMAGE: Self = Self::reading(Memory::DEVICE);
    pub(crate) const WRITES_IMAGE: Self = Self::changing(Memory::DEVICE);
    pub(crate) const OUTPUT_FENCE: Self = Self::changing(Memory::OUTPUT);
    /// Invocations hand data to each other by way of it.
    pub(crate) const FENCE: Self = Self::changing(Memory::VISIBLE);
    pub(crate) const BARRIER: Self = Self::FENCE.convergent();
    /// Other shaders run, or the invocation's own standing changes.
    pub(crate) const LEAVES: Self =
        Self::changing(Memory::VISIBLE.union(Memory::PAYLOAD).union(Memory::INVOCATION));

    pub(crate) const fn reading(reads: Memory) -> Self {
        Self { has_effect: false, is_convergent: false, reads, writes: Memory::empty() }
    }

    pub(crate) const fn changing(memory: Memory) -> Self {
        Self { has_effect: true, is_convergent: false, reads: memory, writes: memory }
    }

    pub(crate) const fn convergent(self) -> Self {
        Self { is_convergent: true, ..self }
    }
}

impl Shader {
    /// What an instruction does beside computing its result. A call may do anything, unless its
    /// callee is a builtin function.
    #[inline]
    pub fn behavior(&self, opcode: &Opcode) -> Behavior {
        match *opcode {
            Opcode::Load(root) => Behavior::reading(self.memory_of(root)),
            Opcode::Store(root) => Behavior { writes: self.memory_of(root), ..Behavior::EFFECT },
            Opcode::Atomic(..) => Behavior::changing(Memory::DEVICE | Memory::SHARED),
            Opcode::ScopedAtomic(..) => Behavior::FENCE,
            Opcode::Call(callee) => {
                let may_do_anything =
                    self.functions[callee].builtin.is_none_or(BuiltinFunction::has_effect);
                if may_do_anything {
                    Behavior::changing(Memory::all()).convergent()
                } else {
                    Behavior::PURE
                }
            }
            Opcode::Intrinsic(intrinsic) => intrinsic.behavior(),
            Opcode::Device(function) => crate::device::behavior(function),
            Opcode::DeviceAccess(function, root) => {
                let (mut behavior, memory) =
                    (crate::device::behavior(function), self.memory_of(root));
                behavior.reads |= memory;
                if behavior.has_effect {
                    behavior.writes |= memory;
                }
                behavior
            }
            Opcode::Jump(_) => Behavior::EFFECT,
            Opcode::Parameter(_)
            | Opcode::Op(_)
            | Opcode::Construct
            | Opcode::Extract(_)
            | Opcode::Insert(_)
            | Opcode::ExtractDynamic
            | Opcode::InsertDynamic
            | Opcode::Shuffle(_)
            | Opcode::Choose
            | Opcode::ArrayLength(_)
            | Opcode::Interpolate(..)
            | Opcode::Specialized(_)
            | Opcode::Reinterpret
            | Opcode::Phi(_) => Behavior::PURE,
        }
    }

    /// The memory that a load or a store of a variable reaches. It is empty if every load gives the
    /// same, as that of a uniform does, or that of a ray query, which is only its handle.
    #[inline]
    pub fn memory_of(&self, root: Root) -> Memory {
        let Root::Global(id) = root else { return Memory::PRIVATE };
        let global = &self.globals[id];
        match global.storage {
            Storage::Private if self.is_ray_query(global) => Memory::empty(),
            Storage::Private => Memory::PRIVATE,
            Storage::Shared | Storage::TaskPayload => Memory::SHARED,
            Storage::BufferBlock | Storage::Referenced => Memory::BUFFER,
            Storage::Output | Storage::BuiltinOutput => Memory::OUTPUT,
            Storage::RayPayload
            | Storage::IncomingRayPayload
            | Storage::HitAttribute
            | Storage::CallableData
            | Storage::IncomingCallableData => Memory::PAYLOAD,
            Storage::Builtin if self.is_volatile(global) => Memory::INVOCATION,
            Storage::Uniform
            | Storage::Subroutine
            | Storage::UniformBlock
            | Storage::Input
            | Storage::Builtin
            | Storage::ShaderRecord => Memory::empty(),
        }
    }

    /// Whether a global is a ray query, or an array of them.
    #[inline]
    pub fn is_ray_query(&self, global: &Global) -> bool {
        self.types.without_arrays(global.ty) == Type::Opaque(Opaque::RayQuery)
    }

    /// Whether a builtin input can change: by `demote`, by a reported hit, or since a device may
    /// put an invocation into another subgroup while it traces a ray.
    fn is_volatile(&self, global: &Global) -> bool {
        use BuiltinVariable::{
            HelperInvocation, HitT, RayTmax, SubgroupEqMask, SubgroupGeMask, SubgroupGtMask,
            SubgroupInvocationId, SubgroupLeMask, SubgroupLtMask, SubgroupSize,
        };

        if !self.stage.is_ray_tracing() {
            return global.name == HelperInvocation.name();
        }
        matches!(
            global.builtin(),
            Some(
                RayTmax
                    | HitT
                    | SubgroupSize
                    | SubgroupInvocationId
                    | SubgroupEqMask
                    | SubgroupGeMask
                    | SubgroupGtMask
                    | SubgroupLeMask
                    | SubgroupLtMask
            )
        )
    }
}

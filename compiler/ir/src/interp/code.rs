//! The flat code that the interpreter runs.

use std::ops::Range;

use super::subgroup::Collective;
use super::{ByteBuffer, Lookup, Port, Resources};
use crate::eval::{Kernel, Positions};
use crate::{BuiltinVariable, FloatWidth, Lane, Lanes, Numeric, Op, Opcode, Scalar};

/// The index of a lane in the frame.
pub(super) type Slot = u32;

/// The `uvec3` and `uint` inputs of a compute shader, which start every frame in this order.
pub(super) const INPUTS: [BuiltinVariable; 5] = [
    BuiltinVariable::NumWorkGroups,
    BuiltinVariable::WorkGroupId,
    BuiltinVariable::LocalInvocationId,
    BuiltinVariable::GlobalInvocationId,
    BuiltinVariable::LocalInvocationIndex,
];
/// The slots that each input takes.
pub(super) const INPUT_STRIDE: usize = 3;

/// An address is a lane. In a [`Space`] it is an index; in a buffer it is a binding times this,
/// plus the offset of a byte.
pub(super) const BINDING_STRIDE: u64 = 1 << 34;
/// The address that an index out of range gives. Nothing is there, and sums saturate to it.
pub(super) const NOWHERE: u64 = u64::MAX;

/// The address of a byte in the buffer at `binding`.
pub(super) fn buffer_address(binding: u32, offset: u64) -> u64 {
    BINDING_STRIDE.saturating_mul(binding.into()).saturating_add(offset)
}

/// The lanes of one value.
#[derive(Clone, Copy, Default)]
pub(super) struct LaneRange {
    pub(super) start: Slot,
    pub(super) count: u32,
}

impl LaneRange {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }

    pub(super) fn part(self, offset: u32, count: u32) -> Self {
        Self { start: self.start + offset, count }
    }
}

/// Memory that holds one lane per scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Frame,
    Uniforms,
}

/// Memory that holds bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BufferKind {
    Uniform,
    Storage,
    Counter,
    /// All the shared variables, as one buffer at binding 0.
    Shared,
    /// The same buffer, where a block gives the layout.
    SharedBlock,
}

/// Where one scalar of a value lies in a buffer.
#[derive(Clone, Copy)]
pub(super) struct ScalarPlace {
    /// Its distance from the value's address, in bytes.
    pub(super) offset: u32,
    pub(super) kind: Scalar,
}

/// Stores the scalars of a value whose address is `start`.
#[inline]
pub(super) fn write_scalars(
    buffer: &mut ByteBuffer,
    start: usize,
    places: &[ScalarPlace],
    value: &[Lane],
) {
    for (&lane, place) in value.iter().zip(places) {
        buffer.write(start + place.offset as usize, place.kind, lane);
    }
}

/// A value's way to or from a buffer.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) kind: BufferKind,
    pub(super) address: Slot,
    pub(super) value: LaneRange,
    /// The first of the value's entries in [`Code::scalar_places`].
    pub(super) first_place: u32,
}

/// One texel of the image on some unit.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    pub(super) unit: Slot,
    pub(super) position: Slot,
    /// What the shader takes the components to be.
    pub(super) kind: Scalar,
    pub(super) axes: Axes,
}

/// What the components of an image's coordinate, and of its size, stand for.
#[derive(Clone, Copy)]
pub(super) enum Axes {
    /// So many of x, y and z.
    First(u8),
    /// A place in a row, and a layer.
    Rows,
    /// x, y and a face. A size counts whole cubes.
    Cubes,
}

/// An operation without a kernel.
pub(super) struct WholeOp {
    pub(super) op: Op,
    pub(super) first: Numeric,
    pub(super) result: Numeric,
    pub(super) operands: [LaneRange; Op::MAX_ARITY],
}

/// An instruction that is too rare to have an action of its own.
pub(super) struct Evaluation {
    pub(super) opcode: Opcode,
    pub(super) operands: Vec<(Numeric, LaneRange)>,
    pub(super) result: Numeric,
}

impl Evaluation {
    #[cold]
    pub(super) fn result_in(&self, frame: &[Lane]) -> Option<Lanes> {
        let operands = self.operands.iter().map(|&(ty, span)| Lanes::new(ty, &frame[span.range()]));
        self.opcode.evaluate(&operands.collect::<Option<Vec<_>>>()?, self.result)
    }
}

/// What an invocation pauses for, other than a barrier.
pub(super) enum Request {
    /// It only waits for the rest of its subgroup, as at the end of a round of a loop.
    Wait,
    Collective(Collective),
    /// All must have the same index or handle in this slot.
    SameDescriptor(Slot),
    EmitVertex {
        stream: u32,
    },
    EndPrimitive {
        stream: u32,
    },
    Lookup {
        to: LaneRange,
        lookup: Lookup<LaneRange>,
    },
    /// Axis 0 is x, and 1 is y.
    Derivative {
        to: LaneRange,
        of: Slot,
        width: FloatWidth,
        axis: u8,
        is_coarse: bool,
    },
    /// The input at an address in the frame, at a `vec2` offset from the pixel's centre.
    Interpolate {
        to: LaneRange,
        address: Slot,
        offset: Slot,
    },
}

/// One step of the machine. Targets are indices into [`Code::actions`].
pub(super) enum Action {
    Componentwise(&'static Kernel, Positions),
    Whole {
        to: LaneRange,
        op: Box<WholeOp>,
    },
    Evaluate {
        to: LaneRange,
        what: Box<Evaluation>,
    },
    Move {
        to: Slot,
        from: Slot,
    },
    Copy {
        to: Slot,
        from: LaneRange,
    },
    Poison(LaneRange),
    Choose {
        to: LaneRange,
        condition: Slot,
        if_true: Slot,
        if_false: Slot,
    },
    /// Overwrites one component, or all with poison if the index is poison.
    Replace {
        vector: LaneRange,
        component: Slot,
        index: Slot,
    },
    /// The address `base + index * stride`, provided that `index < length`.
    Index {
        to: Slot,
        base: Slot,
        index: Slot,
        length: u32,
        stride: u64,
    },
    /// The address in a storage buffer that a reference points at.
    Dereference {
        to: Slot,
        reference: Slot,
    },
    Load {
        to: LaneRange,
        space: Space,
        address: Slot,
    },
    /// To the frame.
    Store {
        from: LaneRange,
        address: Slot,
    },
    BufferLoad(Transfer),
    BufferStore(Transfer),
    /// How many elements of `stride` bytes fit between an address and the end of its buffer.
    Length {
        to: Slot,
        kind: BufferKind,
        address: Slot,
        stride: u32,
    },
    ImageLoad {
        to: LaneRange,
        texel: Texel,
    },
    ImageStore {
        from: LaneRange,
        texel: Texel,
    },
    ImageSize {
        to: LaneRange,
        unit: Slot,
        axes: Axes,
    },
    Goto(u32),
    /// Goes on if the condition is true.
    Branch {
        condition: Slot,
        otherwise: u32,
    },
    Call(u32),
    Return,
    Barrier,
    Ask(Box<Request>),
    Demote,
    IsHelper(Slot),
    Discard,
    Halt,
}

impl Action {
    pub(super) fn componentwise(
        kernel: &'static Kernel,
        to: LaneRange,
        operands: [Slot; 3],
    ) -> Self {
        Self::Componentwise(kernel, Positions { result: to.start, operands, count: to.count })
    }

    /// Whether it changes something that outlives the run.
    pub(super) fn has_effect(&self) -> bool {
        matches!(self, Self::BufferStore(_) | Self::ImageStore { .. })
    }
}

/// The scalars that enter a stage, or those that leave it.
#[derive(Default)]
pub(super) struct Ports {
    pub(super) ports: Vec<Port>,
    /// One for each port, in rising order.
    pub(super) slots: Vec<Slot>,
}

/// A default-block uniform, or a part of one, that has a location to itself.
pub(super) struct UniformLeaf {
    pub(super) location: u32,
    /// Its place in [`Code::uniforms`].
    pub(super) span: LaneRange,
}

/// A function and its callees, translated.
#[derive(Default)]
pub(super) struct Code {
    pub(super) actions: Vec<Action>,
    /// The first action of an invocation.
    pub(super) entry: u32,
    /// A new frame: constants, and poison elsewhere.
    pub(super) frame: Vec<Lane>,
    /// Shared memory at the start of a work group.
    pub(super) shared: ByteBuffer,
    pub(super) shared_scalars: usize,
    /// The default values of uniforms.
    pub(super) uniforms: Vec<Lane>,
    pub(super) uniform_leaves: Vec<UniformLeaf>,
    pub(super) scalar_places: Vec<ScalarPlace>,
    pub(super) has_barrier: bool,
    /// The invocations of a subgroup or a quad need each other.
    pub(super) has_meetings: bool,
    /// They meet for more than to compare their descriptors.
    pub(super) exchanges_values: bool,
    /// The actions of each loop in which they do.
    pub(super) loops: Vec<Range<u32>>,
    /// A value may depend on who is in its subgroup.
    pub(super) has_collectives: bool,
    pub(super) has_lookups: bool,
    /// As specialised.
    pub(super) local_size: Option<[u32; 3]>,
    pub(super) subgroup_inputs: Vec<(BuiltinVariable, LaneRange)>,
    /// The slot of `gl_HelperInvocation`, if it has one.
    pub(super) helper_input: Option<Slot>,
    pub(super) inputs: Ports,
    pub(super) outputs: Ports,
    /// The parameters of the outermost function, end to end.
    pub(super) parameters: LaneRange,
    /// The result of the outermost function.
    pub(super) result: LaneRange,
}

impl Code {
    /// The default-block uniforms, with the values that the application has set.
    pub(super) fn uniform_values(&self, resources: &Resources) -> Vec<Lane> {
        let mut uniforms = self.uniforms.clone();
        for leaf in &self.uniform_leaves {
            if let Some(value) = resources.uniforms.get(&leaf.location) {
                let lanes = &mut uniforms[leaf.span.range()];
                if lanes.len() == value.len() {
                    lanes.copy_from_slice(value);
                } else {
                    lanes.fill(Lane::POISON);
                }
            }
        }
        uniforms
    }
}

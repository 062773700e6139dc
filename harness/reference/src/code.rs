//! The instructions of the stack machine that a typed tree is translated to.
//!
//! A value of any type is a run of scalars on the stack. GLSL has no recursion, so every variable
//! has one fixed address. Explicit state lets an invocation wait at a barrier.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{BuiltinVariable, Precision, TextureFunction, TextureType};

use crate::arithmetic::Operation;
use crate::collective::{BallotFunction, Exchange};
use crate::descriptors::MAX_BLOCKS;
use crate::hazard::{Fault, HazardCause, Reason};
use crate::image::{ImageFormat, ImageShape};
use crate::layout::{Part, ShapeId};
use crate::scalar::ScalarType;
use crate::scope::Writes;
use crate::value::Value;

/// The most scalars in one kind of memory.
pub(crate) const MAX_CELLS: u32 = 1 << 21;

/// The most bytes of a block, without its run-time array.
pub(crate) const MAX_BLOCK_SIZE: u32 = 8 << 20;
/// The slots of blocks are followed by that of all shared blocks, by one with no buffer, and by
/// those that references get as they are followed.
pub(crate) const SHARED_SLOT: usize = MAX_BLOCKS;

/// A kind of memory. The first three are parts of an invocation's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    /// Holds an address, or a value that is indexed but is no variable.
    Temporary,
    Local,
    Global,
    /// Constants and default-block uniforms.
    Constant,
    Shared,
    Buffer,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub(crate) space: Space,
    /// In scalars. In [`Space::Buffer`] it is in bytes, with the slot of the block above them.
    pub(crate) offset: u64,
    /// The temporary that holds a further offset.
    pub(crate) indexed_by: Option<u32>,
    pub(crate) coherent: bool,
    pub(crate) restrict: bool,
    /// Whether it is in a uniform block.
    pub(crate) is_uniform: bool,
}

/// A variable through which a buffer or an image is reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias {
    /// The position of a block, or the address of an image uniform.
    pub(crate) variable: u64,
    pub(crate) restrict: bool,
}

/// The scalars that a load or store moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) address: Address,
    pub(crate) count: u32,
    /// Where their offsets start in [`Code::parts`], unless they lie side by side.
    pub(crate) parts: Option<u32>,
}

/// How an index becomes an offset.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Steps {
    /// With no length it is a run-time array.
    Array {
        length: Option<u32>,
        stride: u32,
    },
    Components {
        count: u8,
        offsets: [u8; 4],
    },
    /// The elements that are bound to the resource at this position in the interface.
    Descriptors(u32),
}

/// Why the invocations that reach an index together have to agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uniformity {
    /// It chooses a block or an opaque value.
    Resource,
    PushConstant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareSwap,
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Atomic {
    pub(crate) op: AtomicOp,
    pub(crate) kind: ScalarType,
    /// Whether a scope lies on the stack, above the operands.
    pub(crate) has_scope: bool,
}

/// What the shader declares of an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageUse {
    pub(crate) kind: ScalarType,
    pub(crate) shape: ImageShape,
    pub(crate) format: Option<ImageFormat>,
    pub(crate) coherent: bool,
}

/// A texture function, and what lies on the stack above its unit, in this order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureUse {
    pub(crate) function: TextureFunction,
    pub(crate) sampler: TextureType,
    /// The number of scalars in its coordinate, after any projection.
    pub(crate) coordinates: u8,
    /// Whether the derivatives of the position follow those.
    pub(crate) is_implicit: bool,
    /// The number of scalars in all.
    pub(crate) operands: u8,
    /// The number of scalars that replace them.
    pub(crate) results: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slope {
    X,
    Y,
    /// `fwidth`
    Width,
}

/// Replaces the top `count` scalars by their derivatives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Derivative {
    pub(crate) slope: Slope,
    pub(crate) is_fine: bool,
    /// Whether it is part of a texture look-up, whose result may not depend on it.
    pub(crate) is_implicit: bool,
    pub(crate) count: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Instruction {
    Push(Value),
    /// Pushes a zero for each scalar of a shape.
    Zeros(ShapeId),
    Pop(u32),
    Duplicate(u32),
    /// Replaces the top `count` scalars by the `picked` ones that [`Code::picks`] names from `first`.
    Shuffle {
        count: u32,
        first: u32,
        picked: u32,
    },
    Compute(Operation),
    /// Compares two values of `count` scalars each.
    Equal {
        count: u32,
        negated: bool,
    },
    Narrow {
        count: u32,
        kind: ScalarType,
        precision: Precision,
    },
    /// Makes undefined those of the top `count` `int`s whose magnitude has more than `bits` bits.
    Limit {
        count: u32,
        bits: u32,
    },
    Input(BuiltinVariable),

    Load(Access),
    Store {
        access: Access,
        keep: bool,
    },
    /// One of several stores of output arguments, whose order is not defined.
    CopyOut {
        access: Access,
        is_first: bool,
    },
    /// Takes away the value of a variable, whose declaration is the span of the instruction.
    Unset {
        offset: u32,
        count: u32,
        cause: HazardCause,
    },
    /// Checks that all invocations that get here together have the same index on top.
    RequireUniform(Uniformity),
    /// Pops an index into the array or vector at `base`, and puts its offset in a temporary.
    Index {
        base: Address,
        steps: Steps,
        index_type: ScalarType,
        temporary: u32,
    },
    /// Pops a reference to a block of this shape, and puts the block's offset in a temporary.
    Dereference {
        shape: ShapeId,
        alignment: u32,
        temporary: u32,
    },
    RuntimeLength {
        base: Address,
        stride: u32,
    },
    Atomic {
        address: Address,
        atomic: Atomic,
        used: bool,
    },
    Texture(TextureUse),
    /// Notes that the top `count` scalars are the units of images that a uniform has named.
    ReachImages {
        alias: Alias,
        count: u32,
    },
    ImageSize(ImageShape),
    ImageLoad(ImageUse),
    ImageStore(ImageUse),
    ImageAtomic {
        image: ImageUse,
        atomic: Atomic,
        used: bool,
    },
    MemoryBarrier(Writes),
    Barrier,
    /// Pops the scope, the storage and the semantics of a memory barrier. Then it may wait for the
    /// invocations of the scope that lies below those.
    ScopedBarrier {
        waits: bool,
    },
    /// Waits for the invocations that run it together with this one.
    Exchange(Exchange),
    Ballot(BallotFunction),
    /// Waits for the other fragments of the quad.
    Derivative(Derivative),
    /// These two pop the number of a stream.
    Emit,
    EndPrimitive,
    Discard,
    Demote,
    IsHelper,

    /// These three surround two operands that may be evaluated in either order.
    FirstOperand,
    SecondOperand,
    EndOperands,

    /// Counts a run of the statement with this number.
    Statement(u32),
    /// Traces the top `count` scalars as the value of the expression with this index.
    Trace {
        object: u32,
        expression: u32,
        count: u32,
    },
    Jump(u32),
    /// Pops a condition and jumps if it is `when`.
    Branch {
        when: bool,
        target: u32,
    },
    /// Pops a label. If the selector below equals it, pops that too and jumps.
    Case(u32),
    /// These three count iterations, which tell one dynamic instance of an instruction from
    /// another.
    EnterLoop,
    NextIteration,
    ExitLoop,
    /// Like [`Self::EnterLoop`], but notes the selector on top of the stack.
    EnterSwitch,
    /// Notes a `continue`, after which invocations need not meet again within their loop.
    Detour,
    /// Calls the function with this index.
    Call(u32),
    Return,
    /// Pushes `count` scalars that are undefined or unknown.
    PushFault {
        fault: Fault,
        count: u32,
    },
    GiveUp(Reason),
    /// Behaviour that is undefined, or may be, whatever the values.
    Fault(Fault),
    Halt,
}

/// A variable that a workgroup shares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shared {
    /// Its declaration.
    pub(crate) span: Span,
    pub(crate) shape: ShapeId,
    /// The address past its end.
    pub(crate) end: u32,
    /// Whether it has the initialiser `{}`.
    pub(crate) is_zeroed: bool,
}

/// A translated program.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    /// The span of each instruction.
    pub(crate) spans: Vec<Span>,
    /// Where the parts start that run once per dispatch or draw, and fill [`Space::Constant`].
    pub(crate) setups: Vec<u32>,
    pub(crate) functions: Vec<u32>,
    pub(crate) parts: Vec<Part>,
    pub(crate) picks: Vec<u8>,
    pub(crate) statements: Vec<Span>,
    /// The number of expressions in each object, if they are traced.
    pub(crate) traced: Vec<usize>,
    /// [`Space::Constant`] before any initialiser has run.
    pub(crate) constants: Vec<Value>,
    pub(crate) private_size: u32,
    /// In the order of their addresses.
    pub(crate) shared: Vec<Shared>,
    pub(crate) uses_atomic_results: bool,
    pub(crate) uses_scoped_atomics: bool,
    pub(crate) blocks_share_a_buffer: bool,
    pub(crate) follows_references: bool,
    /// The bytes that all shared blocks start with, and what they hold at first.
    pub(crate) shared_block: Option<(u32, Value)>,
    /// The bytes of one cell of a buffer: those of the smallest scalar that the program can move.
    pub(crate) cell_size: u32,
    /// The stage of each object that has an [`Instruction::RequireUniform`].
    pub(crate) comparing_stages: Vec<Stage>,
}

impl AtomicOp {
    /// How many values it takes besides its memory.
    pub(crate) fn operands(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareSwap => 2,
            _ => 1,
        }
    }
}

impl Instruction {
    pub(crate) const UNSUPPORTED: Self = Self::GiveUp(Reason::Unsupported);
}

impl Code {
    /// Returns the position of the instruction.
    pub(crate) fn emit(&mut self, instruction: Instruction, span: Span) -> u32 {
        self.instructions.push(instruction);
        self.spans.push(span);
        self.instructions.len() as u32 - 1
    }
}

impl Steps {
    /// The offset of an element, if the length is known and `index` is below it.
    pub(crate) fn offset(self, index: u32) -> Option<u64> {
        match self {
            Self::Array { length, stride } => {
                (index < length?).then(|| u64::from(index) * u64::from(stride))
            }
            Self::Components { count, offsets } => {
                offsets[..usize::from(count)].get(index as usize).copied().map(u64::from)
            }
            Self::Descriptors(_) => None,
        }
    }
}

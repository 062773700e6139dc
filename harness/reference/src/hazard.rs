//! Why a value is undefined, or is defined but not known.

use std::fmt;

use shakedown_syntax::Span;

/// An operation that ran and whose behaviour or result the specification leaves undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hazard {
    pub cause: HazardCause,
    /// The expression at fault: the operator, call, index or read. For an unwritten `out`
    /// parameter it is the parameter, and for a missing return the function's name. Like every span
    /// that the reference reports, it is one of the [whole program](crate::Program::locate).
    pub span: Span,
    /// The name in the declaration of the variable that had no value, where that is the cause.
    /// It may be in an earlier stage. For [`HazardCause::OutputAfterEmit`] it is the call.
    pub declaration: Option<Span>,
}

/// The kinds of undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HazardCause {
    UninitializedVariable,
    UninitializedShared,
    UnwrittenOutParameter,
    SkippedInitializer,
    MissingReturn,
    IndexOutOfRange,
    NonUniformIndex,
    OutsideBuffer,
    RestrictAliased,
    DivisionByZero,
    DivisionOverflow,
    NegativeRemainder,
    ShiftOutOfRange,
    BitFieldOutOfRange,
    CrossedBounds,
    Domain,
    ConversionOutOfRange,
    NotANumber,
    InfiniteOperand,
    Infinity,
    Overflow,
    OperandOrder,
    CopyOutOrder,
    EffectInLength,
    PrecisionRange,
    ImageFormatMismatch,
    TextureLookup,
    UnfilledTexture,
    SamplerMismatch,
    TextureOffset,
    DataRace,
    DivergentBarrier,
    DivergentDerivative,
    HigherDerivative,
    UnwrittenOutput,
    OutputAfterEmit,
    UnmatchedInput,
    TooManyVertices,
    DotOverflow,
    EmptyArray,
    UnboundDescriptor,
    NonUniformPushIndex,
    UniformWritten,
    OutsideImage,
    NullReference,
    InvalidReference,
    MisalignedReference,
    DivergentSubgroup,
    InactiveLane,
    NonUniformOperand,
    ClusterSize,
    BallotRange,
    HelperAfterDemote,
    FalseAssumption,
}

impl fmt::Display for HazardCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UninitializedVariable => "a variable is read before it has a value",
            Self::UninitializedShared => "a shared variable is read before it has a value",
            Self::UnwrittenOutParameter => "an `out` parameter is used before it has a value",
            Self::SkippedInitializer => "a variable is read after a switch skipped its initialiser",
            Self::MissingReturn => "a function ends without returning a value",
            Self::IndexOutOfRange => "an index is out of range",
            Self::EmptyArray => "the size of an array is not positive at the constants' defaults",
            Self::NonUniformIndex => {
                "the index of a block or of an opaque type is not dynamically uniform"
            }
            Self::RestrictAliased => "memory is used through a `restrict` variable and another one",
            Self::OutsideBuffer => "a block member lies beyond the end of its buffer",
            Self::DivisionByZero => "a division by zero",
            Self::DivisionOverflow => "the lowest integer is divided by -1",
            Self::DotOverflow => "a saturating dot product overflows before its last addition",
            Self::NegativeRemainder => "`%` has a negative operand",
            Self::ShiftOutOfRange => "a shift count is negative or too large",
            Self::BitFieldOutOfRange => "a bit field does not fit in its integer",
            Self::CrossedBounds => "the lower bound is not below the upper bound",
            Self::Domain => "an argument is outside the function's domain",
            Self::ConversionOutOfRange => "a value does not fit the type it is converted to",
            Self::NotANumber => "a NaN is used",
            Self::InfiniteOperand => "arithmetic on an infinity",
            Self::Infinity => "an infinity is used, which Vulkan need not preserve",
            Self::Overflow => "a floating-point result overflows",
            Self::OperandOrder => "one operand changes a variable that another operand uses",
            Self::CopyOutOrder => "two output arguments give one variable different values",
            Self::EffectInLength => "the operand of a constant `length()` has a side effect",
            Self::PrecisionRange => "a value is outside the range that its precision guarantees",
            Self::ImageFormatMismatch => "an image is used with another format than its own",
            Self::TextureLookup => "the texture lacks this texel or level, or is of another kind",
            Self::UnfilledTexture => "a texel is read that was never given a value",
            Self::SamplerMismatch => "the sampler does not suit this texture or this look-up",
            Self::TextureOffset => "a texel offset is outside -8 to 7, which a device may lack",
            Self::DataRace => "two invocations use the same memory without synchronisation",
            Self::DivergentBarrier => "only part of a workgroup reaches a barrier",
            Self::DivergentDerivative => "a derivative is taken where fragments diverge",
            Self::HigherDerivative => "a derivative of a derivative is taken in GLSL ES",
            Self::UnwrittenOutput => "an output is used that was never written",
            Self::OutputAfterEmit => "an output is used that was not written after `EmitVertex()`",
            Self::UnmatchedInput => "an input is read that nothing before this stage matches",
            Self::TooManyVertices => "more than `max_vertices` vertices are emitted",
            Self::UnboundDescriptor => "a resource is used that has no descriptor of its kind",
            Self::NonUniformPushIndex => {
                "the index of an array in push constants is not dynamically uniform"
            }
            Self::UniformWritten => "memory is written that a uniform block reads",
            Self::OutsideImage => "a texel outside its image is used",
            Self::NullReference => "a null reference is followed",
            Self::InvalidReference => "a reference is followed that points into no buffer",
            Self::MisalignedReference => "a reference is followed that lacks its block's alignment",
            Self::DivergentSubgroup => {
                "a subgroup operation runs in control flow that is not uniform, without maximal \
                 reconvergence"
            }
            Self::InactiveLane => "a value is taken from an invocation that is not active",
            Self::NonUniformOperand => "invocations differ in an operand that has to be uniform",
            Self::ClusterSize => "the size of a cluster is no power of two within the subgroup's",
            Self::BallotRange => "a ballot has no such bit within the size of the subgroup",
            Self::HelperAfterDemote => "`gl_HelperInvocation` is read after `demote`",
            Self::FalseAssumption => "the condition of `assumeEXT` is false",
        })
    }
}

/// A place where the reference cannot tell what a conforming implementation computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    pub reason: Reason,
    /// The expression that raised the doubt. It is empty if no expression did.
    pub span: Span,
}

/// The kinds of [`Doubt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    /// The intervals of a comparison overlap.
    Comparison,
    /// An interval crosses a step of a conversion, `floor`, `sign`, a packing function or the like.
    Rounding,
    /// The bits of an interval, or of a zero, whose sign is not trusted.
    Bits,
    /// Part of an interval would be this hazard, or some path through a function would.
    Possibly(HazardCause),
    /// The specification gives no precision for these arguments.
    NoPrecision,
    /// The API states no precision for the function, so the reference has a bound of its own.
    GenerousBound,
    /// The result is as precise as the API asks, which is not exact.
    Inexact,
    Interpolation,
    /// The result is known, but to less than about two decimal digits.
    WideInterval,
    /// The result depends on the order in which invocations run.
    InvocationOrder,
    /// The alpha of a texel outside an image.
    MissingTexel,
    /// The API leaves this to the implementation, as it does the pixels on the edge of a primitive.
    Pipeline,
    /// Invocations with different selectors may or may not run a `case` together.
    SwitchTangle,
    /// The result depends on which invocation is in which subgroup and lane.
    SubgroupOrder,
    /// The test does not say how large a subgroup is.
    SubgroupSize,
    /// A stage that draws has subgroups of the implementation's choice.
    Neighbours,
    /// The result depends on where a buffer lies.
    Address,
    Fuel,
    Memory,
    /// The reference does not implement this.
    Unsupported,
    /// The objects lack a definition or a layout, or disagree on one.
    Unlinked,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Comparison => "rounding errors decide a comparison",
            Self::Rounding => "rounding errors decide a discrete result",
            Self::Bits => "the bits of a floating-point value are not fixed",
            Self::Possibly(cause) => return write!(f, "this may be undefined: {cause}"),
            Self::NoPrecision => "no precision is specified for these operands",
            Self::GenerousBound => "the API states no precision for this",
            Self::Inexact => "this need not be exact",
            Self::Interpolation => "an interpolated value need not be exact",
            Self::WideInterval => "rounding errors may be as large as the result",
            Self::InvocationOrder => "a result depends on the order of invocations",
            Self::MissingTexel => "the alpha of a texel outside the image is not fixed",
            Self::Pipeline => "the API leaves this to the implementation",
            Self::SwitchTangle => "invocations with different selectors need not run this together",
            Self::SubgroupOrder => "a result depends on how invocations are put into subgroups",
            Self::SubgroupSize => "the test does not state the size of a subgroup",
            Self::Neighbours => "the subgroups of a draw are up to the implementation",
            Self::Address => "a result depends on the address of a buffer",
            Self::Fuel => "the run took too many steps",
            Self::Memory => "the run needs too much memory",
            Self::Unsupported => "the reference does not implement this",
            Self::Unlinked => "the objects do not make a whole program",
        })
    }
}

/// Why an operation has no result. The interpreter adds the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Undefined(HazardCause),
    Open(Reason),
}

impl Fault {
    /// Fails if `cause` applies to all of an interval, or to part of it.
    pub(crate) fn check(cause: HazardCause, certain: bool, possible: bool) -> Result<(), Self> {
        if certain {
            Err(Self::Undefined(cause))
        } else if possible {
            Err(Self::Open(Reason::Possibly(cause)))
        } else {
            Ok(())
        }
    }

    /// Fails if `cause` applies to an exact value.
    pub(crate) fn when(cause: HazardCause, applies: bool) -> Result<(), Self> {
        Self::check(cause, applies, false)
    }

    /// What this fault of a part of an interval is for the whole.
    pub(crate) fn in_part(self) -> Self {
        if let Self::Undefined(cause) = self { Self::Open(Reason::Possibly(cause)) } else { self }
    }
}

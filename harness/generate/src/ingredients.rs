//! What a program may contain, in finer steps than the [`Feature`](crate::Feature)s that users name.
//! Each program switches some ingredients off and favours others (swarm testing), so that rare
//! combinations come up in strength.

mod set;

pub use set::Ingredients;

use crate::Version;
use crate::choices::Choices;
use crate::version::Since;

macro_rules! ingredients {
    ($($(#[$doc:meta])* $name:ident $(: $weight:literal, $quarters:literal)?;)*) => {
        /// A type, a resource, or a form of statement or expression.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Ingredient {
            $($(#[$doc])* $name,)*
        }

        /// Each ingredient, with its usual weight and in how many of four programs it is on, if it
        /// has those.
        const INGREDIENTS: &[(Ingredient, Option<(u32, u32)>)] =
            &[$((Ingredient::$name, ingredients!(@odds $($weight, $quarters)?)),)*];
    };
    (@odds) => { None };
    (@odds $weight:literal, $quarters:literal) => { Some(($weight, $quarters)) };
}

// A weight counts against those of its group. For an ingredient that is simply there or not at some
// point, it is the chance in 32.
ingredients! {
    // Scalar types.
    Int: 10, 4;
    Uint: 6, 3;
    Bool: 3, 4;
    Float: 7, 3;
    Double: 4, 1;

    // Shapes of types.
    Scalar: 14, 4;
    Vector: 8, 3;
    Matrix: 4, 2;
    Struct: 4, 2;
    Array: 5, 3;
    ArrayOfArrays: 2, 2;

    // Where inputs come from.
    StorageInput: 6, 4;
    UniformBlock: 5, 2;
    DefaultUniform: 3, 2;

    // Statements.
    Assignment: 14, 4;
    Declaration: 10, 4;
    Store: 4, 4;
    /// Records in the checksum that a place was reached.
    Trace: 4, 3;
    If: 10, 4;
    /// An index or a divisor that is tested before its use.
    CheckedUse: 2, 3;
    Switch: 4, 3;
    Loop: 9, 4;
    Block: 1, 2;
    Empty: 1, 1;
    Jump: 9, 4;
    CallStatement: 5, 3;
    /// A call that changes a global, which is read before it, after it and in its argument.
    WatchedCall: 5, 3;
    /// Variables that take each other's values.
    Rotation: 2, 3;
    /// Changes a variable that is used as an index.
    IndexUpdate: 2, 3;
    /// An expression whose value is dropped.
    Discarded: 1, 2;
    BuiltinStatement: 4, 3;
    /// Two calls of a builtin whose arguments differ in one detail.
    NearTwins: 3, 3;
    /// Several formulas that simplifiers look for.
    Idioms: 4, 3;
    AtomicStatement: 4, 1;
    ImageStore: 4, 1;
    SharedExchange: 8, 2;
    SharedReduction: 5, 2;
    LockstepLoop: 3, 2;
    MemoryBarrier: 1, 1;

    // Loops.
    For: 8, 4;
    While: 4, 3;
    DoWhile: 5, 3;
    Endless: 4, 3;
    /// A loop whose condition is any expression, so that it needs fuel.
    OpenLoop: 5, 3;
    /// A loop that never repeats, like `do { } while (false)`.
    SinglePass: 2, 3;

    // Jumps.
    Break: 4, 4;
    Continue: 5, 3;
    Return: 3, 3;

    // Expressions.
    Operator: 18, 4;
    Leaf: 6, 4;
    Builtin: 8, 3;
    Constructor: 3, 4;
    Conditional: 3, 3;
    Call: 3, 3;
    /// A component, element or member of a computed value.
    Selection: 2, 3;
    SideEffect: 2, 2;
    Sequence: 1, 2;
    Repeat: 4, 3;
    Identity: 3, 3;
    ConstantExpression: 2, 3;
    Length: 1, 3;
    AtomicResult: 2, 1;
    ImageLoad: 3, 1;

    // Operators.
    Arithmetic: 10, 4;
    Division: 4, 3;
    Bitwise: 6, 3;
    Shift: 4, 3;
    Prefix: 3, 3;

    // Chances.
    ImplicitConversion: 3, 2;
    ConstVariable: 4, 3;
    Global: 3, 3;
    Uninitialized: 4, 2;
    Shadowing: 5, 2;
    InitializerList: 10, 2;
    Overload: 14, 2;
    Prototype: 10, 2;
    OutParameter: 10, 3;
    /// A statement without braces as a body, which also gives the dangling `else`.
    Braceless: 14, 3;
    FallThrough: 10, 3;
    CodeAfterJump: 8, 2;
    RowMajor: 12, 2;
    RunTimeArray: 14, 2;
    /// An input that differs between invocations.
    Divergence: 14, 4;
    /// An index, shift count or loop bound computed from any integer.
    WildOperand: 3, 3;
    /// `offset` and `align` in a block.
    ExplicitOffset: 8, 1;
    BlockArray: 14, 1;

    // These have no odds: every program has them if its profile does.
    /// `==` and `!=` on matrices, arrays and structs.
    CompositeEquality;
    /// A global whose initialiser is more than literals.
    ComputedGlobal;
    /// The formulas of `Idioms` that have a matrix.
    MatrixIdiom;
    /// `-` before an unsigned integer, or in a formula of `Idioms`.
    UnsignedNegation;
    ScalarSwizzle;
    /// Such as `modf` and `uaddCarry`.
    BuiltinWithOutputs;
    MatrixCompMult;
    /// Such as `dot` and `normalize` on scalars.
    ScalarGeometry;
    /// `gl_WorkGroupSize`.
    WorkGroupSize;
    /// `memoryBarrierShared` before a barrier.
    SharedMemoryBarrier;
    /// A boolean as an input or a result.
    BoolInBlock;
    /// A memory qualifier on the block of results.
    QualifiedResults;
    /// Any array, such as one with an element for each invocation. `Array` is one as a value.
    AnyArray;
    /// `&&` and `||`.
    ShortCircuit;
    Geometry;

    // From here on, see `FIRST_OPTIONAL_DRAW`.
    Discard: 5, 2;
    Derivative: 20, 2;

    Precise: 16, 1;
    /// More invocations than a wave has lanes.
    LargeWorkgroup: 16, 1;

    // Look-ups, and memory in stages that draw.
    Texture: 4, 2;
    ArrayTexture;
    GatherOffset;
    VertexStores: 14, 2;
    FragmentStores: 16, 2;

    // From here on, see `Ingredients::VULKAN`. First the sized types, signed and unsigned.
    Int8: 7, 1;
    Int16: 7, 2;
    Int64: 8, 1;
    Float16: 12, 1;
    /// Blocks may hold numbers of this many bits.
    Storage8: 4, 3;
    Storage16: 4, 3;
    /// A load or a store of such a number with a conversion, which needs no arithmetic on it.
    NarrowAccess: 4, 1;
    /// Such as `bitCount` on those integers. Vulkan has few of them, so a compiler must widen.
    SizedBitFunction: 1, 1;
    DotProduct: 4, 1;

    SpecConstant: 4, 2;
    SpecializedArray: 2, 3;
    PushConstant: 5, 2;
    ScalarLayout: 16, 2;
    Std430Uniform: 16, 1;
    /// Such as `[[unroll]]`.
    FlowAttribute: 10, 2;
    /// `= {}`.
    NullInitializer: 4, 1;
    RelaxedPrecision: 4, 1;
    Demote: 14, 2;
    /// `terminateInvocation`.
    Terminate: 1, 2;
    CubeTexture: 1, 1;
    /// Numbers of 16 bits between stages.
    Varying16: 1, 2;

    BufferReference: 16, 1;
    DescriptorArray: 8, 1;
    NonUniformIndex: 16, 3;
    Atomic64: 4, 2;
    AtomicFloat: 4, 1;
    /// Atomic functions and barriers that state their scope and semantics.
    MemoryScope: 14, 2;

    /// The variables and the basic operations, which all other classes need.
    Subgroup: 14, 2;
    SubgroupVote: 4, 3;
    SubgroupArithmetic: 8, 3;
    SubgroupBallot: 6, 3;
    SubgroupShuffle: 5, 3;
    SubgroupShuffleRelative: 3, 3;
    SubgroupClustered: 3, 2;
    SubgroupQuad: 3, 2;
    SubgroupRotate: 3, 2;
    /// Operations on sized types.
    SubgroupExtendedTypes: 16, 3;
    SubgroupUniformFlow: 16, 2;
    MaximalReconvergence: 24, 3;
}

/// What only some versions have. Images in GLSL ES need storage that piglit's runner does not make.
const VERSIONED: [(Ingredient, Since); 18] = [
    (Ingredient::Uint, Since::FULL_INTEGERS),
    (Ingredient::Bitwise, Since::FULL_INTEGERS),
    (Ingredient::Shift, Since::FULL_INTEGERS),
    (Ingredient::Switch, Since::FULL_INTEGERS),
    (Ingredient::CheckedUse, Since::FULL_INTEGERS),
    (Ingredient::Double, Since::DOUBLES),
    (Ingredient::Length, Since::ARRAY_VALUES),
    (Ingredient::ArrayOfArrays, Since::ARRAYS_OF_ARRAYS),
    (Ingredient::ImplicitConversion, Since::CONVERSION_TO_FLOAT),
    (Ingredient::InitializerList, Since::GENERAL_INITIALIZERS),
    (Ingredient::UniformBlock, Since::UNIFORM_BLOCKS),
    (Ingredient::BlockArray, Since::BLOCK_INSTANCES),
    (Ingredient::ExplicitOffset, Since::ENHANCED_LAYOUTS),
    (Ingredient::ImageLoad, Since::DESKTOP),
    (Ingredient::ImageStore, Since::DESKTOP),
    (Ingredient::ScalarSwizzle, Since::GENERAL_SELECTORS),
    (Ingredient::Derivative, Since::DERIVATIVES),
    (Ingredient::Precise, Since::PRECISE),
];

/// The first of each pair cannot be without the second. What is needed has its own rows earlier.
const NEEDS: &[(Ingredient, Ingredient)] = {
    use Ingredient::*;
    &[
        (Double, Float),
        (Matrix, Float),
        (RowMajor, Matrix),
        (Array, AnyArray),
        (ArrayOfArrays, Array),
        (RunTimeArray, AnyArray),
        (BlockArray, AnyArray),
        (Divergence, AnyArray),
        (FallThrough, Switch),
        (DoWhile, Loop),
        (Continue, Loop),
        (OutParameter, Call),
        (CallStatement, Call),
        (WatchedCall, Call),
        (Geometry, AnyArray),
        (Geometry, Loop),
        // Invocations are numbered by a `uint`, and each has its own element of an array.
        (SharedExchange, Uint),
        (SharedExchange, AnyArray),
        (SharedReduction, SharedExchange),
        (MemoryBarrier, SharedExchange),
        (LockstepLoop, SharedExchange),
        (LockstepLoop, Loop),
        (LargeWorkgroup, Uint),
        (LargeWorkgroup, AnyArray),
        (Texture, Float),
        (CubeTexture, Texture),
        (ArrayTexture, Texture),
        (GatherOffset, Texture),
        (VertexStores, AnyArray),
        (FragmentStores, AnyArray),
        (Terminate, Discard),
        (Int8, Uint),
        (Int16, Uint),
        (Int64, Uint),
        (Float16, Float),
        (Storage8, Uint),
        (Storage16, Uint),
        (DotProduct, Uint),
        (SpecializedArray, AnyArray),
        (SpecializedArray, Loop),
        (Std430Uniform, UniformBlock),
        (Demote, Discard),
        (BufferReference, Uint),
        (DescriptorArray, AnyArray),
        (NonUniformIndex, DescriptorArray),
        (Atomic64, AtomicResult),
        (Atomic64, Int64),
        (AtomicFloat, AtomicResult),
        (AtomicFloat, Float),
        (Subgroup, Uint),
        (Subgroup, AnyArray),
        (SubgroupVote, Subgroup),
        (SubgroupArithmetic, Subgroup),
        (SubgroupBallot, Subgroup),
        (SubgroupShuffle, Subgroup),
        (SubgroupShuffleRelative, Subgroup),
        (SubgroupClustered, Subgroup),
        (SubgroupQuad, Subgroup),
        (SubgroupRotate, Subgroup),
        (SubgroupExtendedTypes, Subgroup),
        (SubgroupUniformFlow, Subgroup),
        (MaximalReconvergence, Subgroup),
    ]
};

/// The ingredients before this one take their choices even where they are left out. The others do not,
/// so a new ingredient at the end changes no seed of a profile that lacks it.
const FIRST_OPTIONAL_DRAW: Ingredient = Ingredient::Discard;

/// The weights of one program.
pub(crate) struct Weights(Vec<u32>);

impl Weights {
    pub(crate) fn draw(choices: &mut Choices, allowed: Ingredients, version: Version) -> Self {
        let weights = INGREDIENTS.iter().map(|&(ingredient, odds)| {
            let is_allowed = allowed.contains(ingredient);
            let is_drawn = is_allowed || (ingredient as u32) < FIRST_OPTIONAL_DRAW as u32;
            let Some((weight, quarters)) = odds.filter(|_| is_drawn) else {
                return is_allowed.into();
            };
            let is_on = choices.below(4) >= 4 - quarters;
            let doubled = choices.pick(&[2, 2, 2, 2, 1, 1, 4, 4]);
            if is_on && is_allowed { (weight * doubled).div_ceil(2) } else { 0 }
        });
        let mut weights: Vec<_> = weights.collect();
        for (ingredient, _) in VERSIONED.iter().filter(|row| !version.has(row.1)) {
            weights[*ingredient as usize] = 0;
        }
        Self(weights)
    }

    pub(crate) fn of(&self, ingredient: Ingredient) -> u32 {
        self.0[ingredient as usize]
    }
}

//! What a program may contain. Each program switches some features off and favours others (swarm
//! testing), so that rare combinations come up in strength.

use crate::choices::Choices;
use crate::version::Since;
use crate::{Profile, Version};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $weight:literal, $quarters:literal;)*) => {
        /// A type, a resource, or a form of statement or expression.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($(#[$doc])* $name,)*
        }

        /// Each feature's usual weight, and in how many of four programs it is on.
        const FEATURES: &[(u32, u32)] = &[$(($weight, $quarters),)*];
    };
}

// A weight counts against those of its group. For a feature that is simply there or not at some
// point, it is the chance in 32.
features! {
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

    // Only graphics programs draw these, so they come last.
    Discard: 5, 2;
    Derivative: 10, 2;
}

/// What only some versions have. Images in GLSL ES need storage that piglit's runner does not make.
const VERSIONED: [(Feature, Since); 16] = [
    (Feature::Uint, Since::FULL_INTEGERS),
    (Feature::Bitwise, Since::FULL_INTEGERS),
    (Feature::Shift, Since::FULL_INTEGERS),
    (Feature::Switch, Since::FULL_INTEGERS),
    (Feature::CheckedUse, Since::FULL_INTEGERS),
    (Feature::Double, Since::DOUBLES),
    (Feature::Length, Since::ARRAY_VALUES),
    (Feature::ArrayOfArrays, Since::ARRAYS_OF_ARRAYS),
    (Feature::ImplicitConversion, Since::CONVERSION_TO_FLOAT),
    (Feature::InitializerList, Since::GENERAL_INITIALIZERS),
    (Feature::UniformBlock, Since::UNIFORM_BLOCKS),
    (Feature::BlockArray, Since::BLOCK_INSTANCES),
    (Feature::ExplicitOffset, Since::ENHANCED_LAYOUTS),
    (Feature::ImageLoad, Since::DESKTOP),
    (Feature::ImageStore, Since::DESKTOP),
    (Feature::Derivative, Since::DERIVATIVES),
];

/// What needs memory that OpenGL does not promise to every graphics stage.
const COMPUTE_ONLY: [Feature; 7] = [
    Feature::StorageInput,
    Feature::RunTimeArray,
    Feature::AtomicStatement,
    Feature::AtomicResult,
    Feature::MemoryBarrier,
    Feature::ImageLoad,
    Feature::ImageStore,
];

/// What the profile `basic` leaves out.
const BEYOND_BASIC: [Feature; 20] = [
    Feature::Bool,
    Feature::Double,
    Feature::Array,
    Feature::ArrayOfArrays,
    Feature::Length,
    Feature::CodeAfterJump,
    Feature::DefaultUniform,
    Feature::AtomicStatement,
    Feature::AtomicResult,
    Feature::SharedReduction,
    Feature::MemoryBarrier,
    Feature::ImageLoad,
    Feature::ImageStore,
    Feature::ConstVariable,
    Feature::ConstantExpression,
    Feature::Prototype,
    Feature::RunTimeArray,
    Feature::RowMajor,
    Feature::ExplicitOffset,
    Feature::BlockArray,
];

/// The weights of one program.
pub(crate) struct Weights(Vec<u32>);

impl Weights {
    pub(crate) fn draw(choices: &mut Choices, profile: Profile, version: Version) -> Self {
        let (count, forbidden): (_, &[_]) = match profile {
            Profile::Compute | Profile::Es => (Feature::Discard as usize, &[]),
            Profile::Basic => (Feature::Discard as usize, &BEYOND_BASIC),
            Profile::Graphics => (FEATURES.len(), &COMPUTE_ONLY),
        };
        let weights = FEATURES[..count].iter().map(|&(weight, quarters)| {
            let is_on = choices.below(4) >= 4 - quarters;
            let doubled = choices.pick(&[2, 2, 2, 2, 1, 1, 4, 4]);
            if is_on { (weight * doubled).div_ceil(2) } else { 0 }
        });
        let mut weights: Vec<_> = weights.collect();
        weights.resize(FEATURES.len(), 0);
        let lacking = VERSIONED.iter().filter(|row| !version.has(row.1)).map(|row| &row.0);
        forbidden.iter().chain(lacking).for_each(|&feature| weights[feature as usize] = 0);
        Self(weights)
    }

    pub(crate) fn of(&self, feature: Feature) -> u32 {
        self.0[feature as usize]
    }
}

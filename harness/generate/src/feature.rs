//! The parts of GLSL that users turn on and off, and the ingredients that each stands for.

use std::fmt;
use std::str::FromStr;

use crate::ingredients::Ingredient;

macro_rules! features {
    ($($(#[$doc:meta])* $feature:ident $name:literal: $($ingredient:ident)+;)*) => {
        /// A part of GLSL that generated programs may use, and that a compiler may lack or get wrong.
        ///
        /// A feature that is off is nowhere in a program's text, and nor is any feature that needs it.
        // The crate `shakedown` exports this type, so its variants, names and public methods stay.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[$doc])* $feature,)*
        }

        impl Feature {
            /// Every feature. Later releases may have more.
            pub const ALL: &[Self] = &[$(Self::$feature),*];

            /// Its name in kebab case, such as `do-while`, which [`str::parse`] reads.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$feature => $name,)*
                }
            }

            /// A configuration has the feature if it has the first of these.
            pub(crate) const fn ingredients(self) -> &'static [Ingredient] {
                match self {
                    $(Self::$feature => &[$(Ingredient::$ingredient),+],)*
                }
            }
        }
    };
}

features! {
    /// `float`, and its vectors and matrices.
    Floats "floats": Float;
    /// `double`, and its vectors and matrices. It needs `Floats`.
    Doubles "doubles": Double;
    /// `uint` and its vectors. Without them, a compute shader has one invocation.
    Unsigned "unsigned": Uint;
    /// Matrices. It needs `Floats`.
    Matrices "matrices": Matrix;
    /// Structs.
    Structs "structs": Struct;
    /// Arrays, of blocks too. Without them, a compute shader has one invocation.
    Arrays "arrays": AnyArray Array Length;
    /// Arrays whose elements are arrays. It needs `Arrays`.
    ArraysOfArrays "arrays-of-arrays": ArrayOfArrays;
    /// An array at the end of a buffer block that takes its size from the buffer. It needs `Arrays`.
    RunTimeArrays "run-time-arrays": RunTimeArray;
    /// `switch`.
    Switch "switch": Switch;
    /// A case that does not end with a jump, even an empty one. It needs `Switch`.
    FallThrough "fall-through": FallThrough;
    /// `for`, `while` and `do`.
    Loops "loops": Loop;
    /// `do`. It needs `Loops`.
    DoWhile "do-while": DoWhile;
    /// `continue`. It needs `Loops`.
    Continue "continue": Continue;
    /// Functions other than `main` and the builtins.
    Functions "functions": Call;
    /// `out` and `inout` parameters of those functions. It needs `Functions`.
    OutParameters "out-parameters": OutParameter;
    /// `&&` and `||`.
    ShortCircuitOperators "short-circuit-operators": ShortCircuit;
    /// `?:`.
    ConditionalOperator "conditional-operator": Conditional;
    /// A value that changes its type without a constructor.
    ImplicitConversions "implicit-conversions": ImplicitConversion;
    /// Uniform blocks.
    UniformBlocks "uniform-blocks": UniformBlock;
    /// Uniforms outside blocks, other than images.
    LooseUniforms "loose-uniforms": DefaultUniform;
    /// Atomic functions, on images too.
    Atomics "atomics": AtomicResult AtomicStatement SharedReduction;
    /// Images.
    Images "images": ImageLoad ImageStore;
    /// `shared` variables, `barrier` and the memory barriers. It needs `Unsigned` and `Arrays`.
    SharedMemory "shared-memory": SharedExchange;
    /// `discard`.
    Discard "discard": Discard;
    /// `dFdx`, `dFdy`, `fwidth` and their variants.
    Derivatives "derivatives": Derivative;
    /// Geometry shaders. It needs `Arrays` and `Loops`.
    GeometryStage "geometry-stage": Geometry;
    /// The qualifier `precise`.
    Precise "precise": Precise;
    /// Workgroups of more than 16 invocations. It needs `Unsigned` and `Arrays`.
    LargeWorkgroups "large-workgroups": LargeWorkgroup;
    /// Samplers and look-ups. It needs `Floats`.
    Textures "textures": Texture;
    /// Cube maps. It needs `Textures`.
    CubeTextures "cube-textures": CubeTexture;
    /// Textures with layers. It needs `Textures`.
    ArrayTextures "array-textures": ArrayTexture;
    /// On a gather, an offset that is computed or one for each texel; in Vulkan any offset. It needs
    /// `Textures`.
    GatherOffsets "gather-offsets": GatherOffset;
    /// Stores and atomic functions in the vertex and geometry stages. It needs `Arrays`.
    VertexStores "vertex-stores": VertexStores;
    /// Stores and atomic functions in the fragment stage. It needs `Arrays`.
    FragmentStores "fragment-stores": FragmentStores;
    /// Arithmetic on `int8_t` and `uint8_t`. It needs `Unsigned`.
    Int8 "int8": Int8;
    /// Arithmetic on `int16_t` and `uint16_t`. It needs `Unsigned`.
    Int16 "int16": Int16;
    /// `int64_t` and `uint64_t`. It needs `Unsigned`.
    Int64 "int64": Int64;
    /// Arithmetic on `float16_t`. It needs `Floats`.
    Float16 "float16": Float16;
    /// Numbers of 8 bits in blocks. It needs `Unsigned`.
    Storage8 "storage8": Storage8;
    /// Numbers of 16 bits in blocks. It needs `Unsigned`.
    Storage16 "storage16": Storage16;
    /// `dotEXT` and its packed and saturating forms. It needs `Unsigned`.
    DotProducts "dot-products": DotProduct;
    /// Constants with a `constant_id`, and `local_size_x_id`.
    SpecializationConstants "specialization-constants": SpecConstant;
    /// A `push_constant` block.
    PushConstants "push-constants": PushConstant;
    /// The block layout `scalar`.
    ScalarLayout "scalar-layout": ScalarLayout;
    /// Uniform blocks in the layout `std430`. It needs `UniformBlocks`.
    Std430Uniforms "std430-uniforms": Std430Uniform;
    /// `[[unroll]]`, `[[flatten]]` and the other hints on loops and branches.
    ControlFlowAttributes "control-flow-attributes": FlowAttribute;
    /// `{}` as an initialiser.
    NullInitializers "null-initializers": NullInitializer;
    /// `demote` and `helperInvocationEXT`. It needs `Discard`.
    Demote "demote": Demote;
    /// `terminateInvocation`. It needs `Discard`.
    TerminateInvocation "terminate-invocation": Terminate;
    /// Numbers of 16 bits between stages.
    Varyings16 "varyings16": Varying16;
    /// Blocks that are reached by an address. It needs `Unsigned`.
    BufferReferences "buffer-references": BufferReference;
    /// Arrays of descriptors with computed indices or no size. It needs `Arrays`.
    DescriptorArrays "descriptor-arrays": DescriptorArray;
    /// `nonuniformEXT`. It needs `DescriptorArrays`.
    NonUniformIndexing "non-uniform-indexing": NonUniformIndex;
    /// Atomic functions on integers of 64 bits. It needs `Atomics` and `Int64`.
    Int64Atomics "int64-atomics": Atomic64;
    /// Atomic functions on floats. It needs `Atomics` and `Floats`.
    FloatAtomics "float-atomics": AtomicFloat;
    /// Atomic functions and barriers that state their scope and semantics.
    MemoryScopes "memory-scopes": MemoryScope;
    /// The variables and the basic operations of subgroups. It needs `Unsigned` and `Arrays`.
    Subgroups "subgroups": Subgroup;
    /// `subgroupAll` and its class. Like the other classes, it needs `Subgroups`.
    SubgroupVote "subgroup-vote": SubgroupVote;
    /// Reductions and scans.
    SubgroupArithmetic "subgroup-arithmetic": SubgroupArithmetic;
    /// Ballots, broadcasts and masks.
    SubgroupBallot "subgroup-ballot": SubgroupBallot;
    /// `subgroupShuffle` and `subgroupShuffleXor`.
    SubgroupShuffle "subgroup-shuffle": SubgroupShuffle;
    /// `subgroupShuffleUp` and `subgroupShuffleDown`.
    SubgroupShuffleRelative "subgroup-shuffle-relative": SubgroupShuffleRelative;
    /// Reductions over clusters.
    SubgroupClustered "subgroup-clustered": SubgroupClustered;
    /// Broadcasts and swaps within quads.
    SubgroupQuad "subgroup-quad": SubgroupQuad;
    /// `subgroupRotate` and `subgroupClusteredRotate`.
    SubgroupRotate "subgroup-rotate": SubgroupRotate;
    /// Subgroup operations on numbers of 8, 16 and 64 bits, other than `double`.
    SubgroupExtendedTypes "subgroup-extended-types": SubgroupExtendedTypes;
    /// `[[subgroup_uniform_control_flow]]`. It needs `Subgroups`.
    SubgroupUniformControlFlow "subgroup-uniform-control-flow": SubgroupUniformFlow;
    /// `[[maximally_reconverges]]`. It needs `Subgroups`.
    MaximalReconvergence "maximal-reconvergence": MaximalReconvergence;
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Feature {
    type Err = ParseFeatureError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().copied().find(|feature| feature.name() == name);
        found.ok_or_else(|| ParseFeatureError(name.to_owned()))
    }
}

/// A text that is not the name of a [`Feature`]. It displays with all the names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no feature `{0}`; the features are {names}", names = all_names())]
pub struct ParseFeatureError(String);

fn all_names() -> String {
    Feature::ALL.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(", ")
}

/// A set of features.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FeatureSet(u128);

impl FeatureSet {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) const fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature as u32)
    }

    pub(crate) const fn without(self, feature: Feature) -> Self {
        Self(self.0 & !(1 << feature as u32))
    }

    pub const fn contains(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    /// The first feature, and the others.
    pub(crate) const fn split_first(self) -> Option<(Feature, Self)> {
        if self.0 == 0 {
            return None;
        }
        let first = Feature::ALL[self.0.trailing_zeros() as usize];
        Some((first, self.without(first)))
    }
}

impl fmt::Debug for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(Feature::ALL.iter().filter(|&&it| self.contains(it))).finish()
    }
}

//! Why a program does not link.

mod names;

use shakedown_ir::limits::{MAX_DUAL_SOURCE_DRAW_BUFFERS, MAX_STREAMS};
use shakedown_ir::{CloneError, EditError, Stage, XFB_BUFFERS};

use crate::MAX_UNIFORM_LOCATIONS;

/// Why a program does not link. Names are as in the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The program may be valid, but needs something that the linker lacks.
    #[error("linking {0} is not supported yet")]
    Unsupported(&'static str),
    /// An object is not valid IR: a fault of the compiler, not of the program.
    #[error("an object is not valid IR: {0}")]
    InvalidObject(#[from] CloneError),
    /// The list of objects is empty.
    #[error("there is nothing to link")]
    NoObjects,
    /// A compute shader is linked with another stage.
    #[error("a compute shader cannot be linked with shaders of other stages")]
    ComputeWithOtherStages,
    /// No pipeline has both of these stages.
    #[error("{} shaders cannot be linked with {} shaders: no pipeline has both", words(*.0), words(*.1))]
    DifferentPipelines(Stage, Stage),
    /// The objects are for different versions of Vulkan.
    #[error("shaders for different versions of Vulkan cannot be linked")]
    MixedVulkanVersions,
    /// A GLSL ES object is linked with another of its stage.
    #[error("GLSL ES allows only one shader per stage")]
    SeveralEsObjects,
    /// Objects for OpenGL are mixed with objects for Vulkan.
    #[error("shaders for OpenGL cannot be linked with shaders for Vulkan")]
    MixedEnvironments,
    /// GLSL ES is mixed with desktop GLSL.
    #[error("GLSL ES shaders cannot be linked with desktop GLSL shaders")]
    EsWithDesktop,
    /// Two versions of GLSL ES are mixed.
    #[error("GLSL ES shaders must all have one version, not {0} and {1}")]
    EsVersions(u16, u16),
    /// A program that is not separable lacks a stage.
    #[error("a program with a {} shader needs a {} shader, unless it is separable", words(*.stage), words(*.needed))]
    MissingStage {
        /// The stage that it has.
        stage: Stage,
        /// The stage that it lacks.
        needed: Stage,
    },
    /// No object of this stage defines `main`.
    #[error("no {} shader defines `main`", words(*.0))]
    MissingMain(Stage),
    /// No object declares a layout qualifier that the stage needs.
    #[error("no {} shader declares {what}", words(*.stage))]
    MissingLayout {
        /// The stage.
        stage: Stage,
        /// What is missing.
        what: &'static str,
    },
    /// Two objects give a layout qualifier of their stage different values.
    #[error("the {} shaders declare different {what}", words(*.stage))]
    LayoutMismatch {
        /// The stage.
        stage: Stage,
        /// What differs.
        what: &'static str,
    },
    /// Two objects redeclare `gl_FragDepth` with different layouts.
    #[error("the fragment shaders declare different layouts for `gl_FragDepth`")]
    DepthLayoutMismatch,
    /// Two objects declare different sizes of the work group.
    #[error("the {} shaders declare different local sizes, {:?} and {:?}", words(*.0), .1, .2)]
    LocalSizeMismatch(Stage, [u32; 3], [u32; 3]),
    /// `main` can reach a call of a function that no object defines.
    #[error("`{0}` is called but never defined")]
    UndefinedFunction(String),
    /// Two objects define one overload.
    #[error("`{0}` is defined in more than one shader")]
    DuplicateFunction(String),
    /// A function calls itself.
    #[error("`{0}` calls itself, directly or through other functions")]
    Recursion(String),
    /// Two shaders disagree about a variable, a block or a function.
    #[error("`{name}` is declared with different {what} in two shaders")]
    Mismatch {
        /// What is declared.
        name: String,
        /// What differs.
        what: &'static str,
    },
    /// Two specialisation constants of a stage have one id and differ in size.
    #[error("`{first}` and `{second}` both have `constant_id` {id}, so they need the same size")]
    SharedConstantId {
        /// One of the two.
        first: String,
        /// The other.
        second: String,
        /// The id.
        id: u32,
    },
    /// A stage has two variables of a kind that it may have one of.
    #[error("a stage can have only one {what}, but has `{first}` and `{second}`")]
    Several {
        /// The kind.
        what: &'static str,
        /// One of the two.
        first: String,
        /// The other.
        second: String,
    },
    /// A stage has this `shared` block, and this `shared` variable outside any.
    #[error("`{0}` is a `shared` block, so `{1}` must be in a block too")]
    SharedOutsideBlock(String, String),
    /// Two objects initialise this global, and not both with constants.
    #[error("`{0}` is initialised in two shaders, so both initialisers must be constant")]
    SeveralInitializers(String),
    /// A member of a block with no instance name has the name of something else.
    #[error("`{0}` is a member of a block with no instance name, and is also declared outside it")]
    MemberNameTaken(String),
    /// This array in a buffer block has no size, and no index gives it one.
    #[error("`{0}` is not the last member of its buffer block, so it needs a size")]
    NeverSized(String),
    /// A per-vertex array does not fit the layout of its stage.
    #[error("`{name}` is sized or indexed for {length} vertices, but the layout has {vertices}")]
    VertexCount {
        /// The variable or block.
        name: String,
        /// Its declared size, or one more than its highest index.
        length: u32,
        /// The number of vertices.
        vertices: u32,
    },
    /// This must be a per-vertex array, and is not an array.
    #[error("`{0}` must be an array, with an element for each vertex")]
    NotPerVertex(String),
    /// This input or output is a sampler, an image or an atomic counter.
    #[error("`{0}` has an opaque type, so it cannot be an input or an output")]
    OpaqueInInterface(String),
    /// One shader redeclares this builtin, and another only uses it.
    #[error("`{0}` is redeclared in one shader, so every shader that uses it must redeclare it")]
    NotRedeclared(&'static str),
    /// Stages of a separable program pass builtins in a block that they do not redeclare.
    #[error("the shaders of a separable program must redeclare `gl_PerVertex` to use its members")]
    SeparableWithoutRedeclaration,
    /// An old vertex shader gives no position.
    #[error("before GLSL 1.40, the vertex shader must write `gl_Position`")]
    PositionNotWritten,
    /// A stage uses two outputs that rule each other out.
    #[error("a stage cannot use both `{0}` and `{1}`")]
    Exclusive(String, String),
    /// A builtin fragment input is invariant, and the output that it comes from is not.
    #[error("`{input}` can be invariant only if `{output}` is")]
    InvariantWithoutSource {
        /// The input.
        input: &'static str,
        /// The output.
        output: &'static str,
    },
    /// An input that is used has no output.
    #[error("the {} shader uses the input `{input}`, but the {} shader has no output that matches it", words(*.consumer), words(*.producer))]
    UnmatchedInput {
        /// The earlier stage.
        producer: Stage,
        /// The later stage.
        consumer: Stage,
        /// The input.
        input: String,
    },
    /// An output and its input disagree.
    #[error("the {} output `{output}` and the {} input `{input}` have different {what}", words(*.producer), words(*.consumer))]
    InterfaceMismatch {
        /// The earlier stage.
        producer: Stage,
        /// Its output.
        output: String,
        /// The later stage.
        consumer: Stage,
        /// Its input.
        input: String,
        /// What differs.
        what: &'static str,
    },
    /// An old fragment shader reads this varying, which nothing writes.
    #[error(
        "before GLSL 1.30, the vertex shader must write `{0}`, since the fragment shader reads it"
    )]
    VaryingNotWritten(String),
    /// This fragment input comes from a vertex stream that is not rasterised.
    #[error("the fragment shader reads `{0}`, but only the outputs of stream 0 reach it")]
    NotStreamZero(String),
    /// Something is past the last location of its kind, or too few are free.
    #[error("`{name}` does not fit in the {limit} locations of its kind")]
    NoRoom {
        /// The variable or block.
        name: String,
        /// The number of locations.
        limit: u32,
    },
    /// Two inputs or two outputs have a component in common.
    #[error("`{first}` and `{second}` overlap in location {location}")]
    ComponentOverlap {
        /// One of the two.
        first: String,
        /// The other.
        second: String,
        /// The location.
        location: u32,
    },
    /// Two inputs or two outputs in one location are not alike.
    #[error("`{first}` and `{second}` share location {location}, so they need the same {what}")]
    UnlikeAliases {
        /// One of the two.
        first: String,
        /// The other.
        second: String,
        /// The location.
        location: u32,
        /// What differs.
        what: &'static str,
    },
    /// This is one of several fragment outputs in GLSL ES, and has no location.
    #[error("`{0}` needs a location, since the fragment shader has several outputs")]
    OutputWithoutLocation(String),
    /// Blending has no input for this fragment output.
    #[error(
        "`{0}` must have index 0, or index 1 and a location below {MAX_DUAL_SOURCE_DRAW_BUFFERS}"
    )]
    BlendIndex(String),
    /// A geometry shader emits to this stream, which is out of range.
    #[error("there is no vertex stream {0}: streams are numbered from 0 and below {MAX_STREAMS}")]
    NoSuchStream(i64),
    /// A geometry shader emits lines or triangles to this stream.
    #[error("a geometry shader that emits to stream {0} must have the output primitive `points`")]
    StreamNeedsPoints(i64),
    /// Two captured outputs have a byte in common.
    #[error("`{first}` and `{second}` overlap in transform feedback buffer {buffer}")]
    CapturesOverlap {
        /// One of the two.
        first: String,
        /// The other.
        second: String,
        /// The buffer.
        buffer: u32,
    },
    /// One buffer captures two vertex streams.
    #[error(
        "`{first}` and `{second}` are in different streams, so buffer {buffer} cannot capture both"
    )]
    StreamsShareBuffer {
        /// One of the two.
        first: String,
        /// The other.
        second: String,
        /// The buffer.
        buffer: u32,
    },
    /// A captured output ends after the stride of its buffer.
    #[error("`{name}` does not fit in the `xfb_stride` of buffer {buffer}, which is {stride}")]
    PastStride {
        /// The variable or block.
        name: String,
        /// The buffer.
        buffer: u32,
        /// Its stride, in bytes.
        stride: u32,
    },
    /// A stride would misalign what its buffer captures.
    #[error("the `xfb_stride` of buffer {buffer} must be a multiple of {alignment}")]
    MisalignedStride {
        /// The buffer.
        buffer: u32,
        /// The size of its widest scalar, in bytes.
        alignment: u32,
    },
    /// This output is captured past the last buffer.
    #[error("`{0}` does not fit in the {XFB_BUFFERS} transform feedback buffers")]
    NoSuchBuffer(String),
    /// A stage is past one of [`shakedown_ir::limits`].
    #[error("the {} shader uses {count} {what}, but the limit is {limit}", words(*.stage))]
    Limit {
        /// The stage.
        stage: Stage,
        /// The resource.
        what: &'static str,
        /// How much of it the stage uses.
        count: u32,
        /// How much there is.
        limit: u32,
    },
    /// Two uniforms have a location in common, two atomic counters a word, or two members a byte.
    #[error("`{0}` overlaps `{1}`: each needs {2} of its own")]
    Overlap(String, String, &'static str),
    /// An explicit offset is not a multiple of the member's base alignment.
    #[error("the offset of `{member}` must be a multiple of {alignment}")]
    MisalignedOffset {
        /// The member.
        member: String,
        /// Its base alignment, in bytes.
        alignment: u32,
    },
    /// A block is past the limit for its kind.
    #[error("block `{block}` is larger than the limit of {limit} bytes")]
    BlockTooLarge {
        /// The block.
        block: String,
        /// The limit.
        limit: u32,
    },
    /// This block is past the limit on blocks, which follows its name.
    #[error("block `{0}` does not fit in the {1} bindings of its kind")]
    TooManyBlocks(String, u32),
    /// This uniform is past [`MAX_UNIFORM_LOCATIONS`].
    #[error("`{0}` does not fit in the {MAX_UNIFORM_LOCATIONS} uniform locations")]
    TooManyLocations(String),
    /// Listing the parts of this variable would make the reflection unreasonably large.
    #[error("`{0}` has too many members and elements to list")]
    TooManyNames(String),
}

impl LinkError {
    /// Whether this says nothing about the program, only about what the linker can do.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported(_))
    }

    pub(crate) fn check_limit(
        stage: Stage,
        what: &'static str,
        count: u32,
        limit: u32,
    ) -> Result<(), Self> {
        if count > limit { Err(Self::Limit { stage, what, count, limit }) } else { Ok(()) }
    }
}

fn words(stage: Stage) -> &'static str {
    match stage {
        Stage::TessControl => "tessellation control",
        Stage::TessEvaluation => "tessellation evaluation",
        Stage::RayGeneration => "ray generation",
        Stage::AnyHit => "any-hit",
        Stage::ClosestHit => "closest-hit",
        _ => stage.name(),
    }
}

impl From<EditError> for LinkError {
    fn from(error: EditError) -> Self {
        Self::InvalidObject(error.into())
    }
}

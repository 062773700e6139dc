//! Type specifiers and qualifiers.

pub use shakedown_language::{Precision, Scalar, scalars};

use shakedown_language::keywords;

use super::{ExprId, Ident, List, Member, TypeId};
use crate::Span;

/// A type with the qualifiers before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FullType {
    /// The qualifiers as written, with any repeats.
    pub qualifiers: List<Qualifier>,
    /// The type.
    pub specifier: TypeId,
}

/// A type as written, such as `vec4[2]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeSpecifier {
    /// The part before the sizes.
    pub name: TypeName,
    /// The sizes, outermost first.
    pub array: List<ArraySize>,
    /// All of it.
    pub span: Span,
}

/// A type without array sizes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeName {
    /// A keyword that the shader's version or extensions provide.
    Builtin(BuiltinType),
    /// An identifier, which should name a structure, a buffer reference or a subroutine type.
    Named(Ident),
    /// `struct name { members }`, with one member or more.
    Struct { name: Option<Ident>, members: List<Member> },
    /// `coopmat<component, scope, rows, columns, use>`
    CooperativeMatrix {
        component: TypeId,
        scope: ExprId,
        rows: ExprId,
        columns: ExprId,
        usage: ExprId,
    },
}

/// `[size]` or `[]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArraySize {
    /// The size, if given.
    pub size: Option<ExprId>,
    /// The brackets and what is between them.
    pub span: Span,
}

/// A type that a keyword names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinType {
    /// `void`
    Void,
    /// `float` and the like.
    Scalar(Scalar),
    /// A vector of 2 to 4 components.
    Vector(Scalar, u8),
    /// A matrix of floating-point components.
    Matrix { scalar: Scalar, columns: u8, rows: u8 },
    /// `isampler2DArray` and the like.
    Sampler { scalar: Scalar, dimension: Dimension, arrayed: bool, shadow: bool },
    /// `uimage2D`, `i64image2D` and the like.
    Image { scalar: Scalar, dimension: Dimension, arrayed: bool },
    /// `itexture2DArray` and the like, in Vulkan.
    Texture { scalar: Scalar, dimension: Dimension, arrayed: bool },
    /// `sampler` or `samplerShadow`, in Vulkan.
    SamplerState { shadow: bool },
    /// `atomic_uint`
    AtomicUint,
    /// `usubpassInputMS` and the like, in Vulkan.
    SubpassInput { scalar: Scalar, multisampled: bool },
    /// `accelerationStructureEXT`
    AccelerationStructure,
    /// `rayQueryEXT`
    RayQuery,
}

keywords! {
    /// The kind of texture behind a sampler or image, named as in the type's name.
    Dimension {
        One = "1D",
        Two = "2D",
        Three = "3D",
        Cube = "Cube",
        Rectangle = "2DRect",
        Buffer = "Buffer",
        Multisample = "2DMS",
        /// That of `subpassInput`, which is checked as an image.
        Subpass = "Subpass",
        /// That of `subpassInputMS`.
        SubpassMultisample = "SubpassMS",
    }
}

/// One qualifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Qualifier {
    /// Which one.
    pub kind: QualifierKind,
    /// All of it.
    pub span: Span,
}

/// The forms of a qualifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QualifierKind {
    /// A single word that is not a precision.
    Word(QualifierWord),
    /// `lowp`, `mediump` or `highp`.
    Precision(Precision),
    /// `layout(items)`, with one item or more.
    Layout(List<LayoutItem>),
    /// `subroutine`, or `subroutine(types)` when the list is not empty.
    Subroutine(List<Ident>),
}

/// `name` or `name = value` in a layout qualifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayoutItem {
    /// The name as written. `shared` comes as an identifier here.
    pub name: Ident,
    /// The value after `=`.
    pub value: Option<ExprId>,
}

keywords! {
    /// A storage, auxiliary, interpolation, variance or memory qualifier.
    #[derive(PartialOrd, Ord)]
    QualifierWord {
        Const = "const",
        In = "in",
        Out = "out",
        InOut = "inout",
        Attribute = "attribute",
        Varying = "varying",
        Uniform = "uniform",
        Buffer = "buffer",
        Shared = "shared",
        Centroid = "centroid",
        Sample = "sample",
        Patch = "patch",
        Smooth = "smooth",
        Flat = "flat",
        NoPerspective = "noperspective",
        Invariant = "invariant",
        Precise = "precise",
        Coherent = "coherent",
        Volatile = "volatile",
        Restrict = "restrict",
        ReadOnly = "readonly",
        WriteOnly = "writeonly",
        DeviceCoherent = "devicecoherent",
        QueueFamilyCoherent = "queuefamilycoherent",
        WorkgroupCoherent = "workgroupcoherent",
        SubgroupCoherent = "subgroupcoherent",
        ShaderCallCoherent = "shadercallcoherent",
        NonPrivate = "nonprivate",
        NonUniform = "nonuniformEXT",
        PerVertex = "pervertexEXT",
        PerPrimitive = "perprimitiveEXT",
        RayPayload = "rayPayloadEXT",
        IncomingRayPayload = "rayPayloadInEXT",
        HitAttribute = "hitAttributeEXT",
        CallableData = "callableDataEXT",
        IncomingCallableData = "callableDataInEXT",
        TaskPayload = "taskPayloadSharedEXT",
    }
}

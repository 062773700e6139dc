//! What a module declares, as plain data in SPIR-V's own terms.

use std::collections::BTreeSet;
use std::ops::Index;

use shakedown_ir::{ImageShape, Numeric, Scalar};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ImageFormat, StorageClass};

/// All that a module says of itself, but for its plain constants and its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    /// The major and minor version of SPIR-V.
    pub version: (u8, u8),
    /// Each capability that is written, once; not those that they imply.
    pub capabilities: Vec<Capability>,
    /// The extensions.
    pub extensions: BTreeSet<String>,
    /// The name of the entry point.
    pub entry_point: String,
    /// Its execution modes.
    pub modes: Vec<Mode>,
    /// The global variables, in order.
    pub variables: Vec<Variable>,
    /// The types, each after its parts. Only a pointer may come before what it points at.
    pub types: Vec<Type>,
    /// How many instructions of floating-point arithmetic that can be reached have `NoContraction`.
    /// Those of a function count once for each function of the IR that it becomes.
    pub uncontracted: usize,
    /// The scalars that are specialisation constants, in order.
    pub specializations: Vec<Specialization>,
}

/// A constant that the application may set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specialization {
    /// Its `SpecId`, without which it is always its default.
    pub id: Option<u32>,
    /// Its debug name, or empty.
    pub name: String,
    /// Its type.
    pub kind: Scalar,
    /// The bits of its default.
    pub default: u64,
}

/// An execution mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode {
    /// Which it is.
    pub mode: ExecutionMode,
    /// Its literals, or the values of the constants that it names.
    pub operands: Vec<u32>,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its debug name, or empty.
    pub name: String,
    /// Where it lives.
    pub class: StorageClass,
    /// The type of what it holds.
    pub ty: TypeId,
    /// Its own decorations. Those of a block's members are in its type.
    pub decorations: Decorations,
    /// The entry point lists it.
    pub is_listed: bool,
    /// Code that can be reached from the entry point names it.
    pub is_used: bool,
}

/// Names one of [`Declarations::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(crate) u32);

impl TypeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A type, with its layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `OpTypeVoid`.
    Void,
    /// A scalar, vector or matrix.
    Numeric(Numeric),
    /// An array.
    Array {
        /// The type of each element.
        element: TypeId,
        /// `None` if it is known only at run time. A specialised one has its default.
        length: Option<u32>,
        /// `ArrayStride`.
        stride: Option<u32>,
    },
    /// A struct or a block.
    Struct {
        /// Its debug name, or empty.
        name: String,
        /// `Block` or `BufferBlock`, say.
        decorations: Decorations,
        /// Its members, in order.
        members: Vec<Member>,
    },
    /// A storage image, or a texture without a sampler.
    Image(ImageType),
    /// A texture with its sampler.
    SampledImage(ImageType),
    /// A sampler alone.
    Sampler,
    /// An acceleration structure.
    AccelerationStructure,
    /// A ray query.
    RayQuery,
    /// A cooperative matrix.
    CooperativeMatrix {
        /// The type of each component.
        component: TypeId,
    },
    /// A pointer.
    Pointer {
        /// Where it points.
        class: StorageClass,
        /// What it points at.
        pointee: TypeId,
    },
    /// The type of a function.
    Function {
        /// What it returns.
        result: TypeId,
        /// What it takes.
        parameters: Vec<TypeId>,
    },
}

/// What `OpTypeImage` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    /// It is `shadow` if `Depth` is 1.
    pub shape: ImageShape,
    /// `Sampled` is 2.
    pub is_storage: bool,
    /// The format of its texels.
    pub format: ImageFormat,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its debug name, or empty.
    pub name: String,
    /// Its type.
    pub ty: TypeId,
    /// `Offset`, `MatrixStride` and `RowMajor`, say.
    pub decorations: Decorations,
}

/// The decorations of one target, each with its first literal if it has any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decorations(pub(crate) SmallVec<[(Decoration, Option<u32>); 3]>);

impl Decorations {
    /// Each of them once, in the module's order.
    pub fn iter(&self) -> impl Iterator<Item = (Decoration, Option<u32>)> {
        self.0.iter().copied()
    }

    /// Whether `decoration` is among them.
    pub fn has(&self, decoration: Decoration) -> bool {
        self.iter().any(|(it, _)| it == decoration)
    }

    /// The literal of `decoration`.
    pub fn get(&self, decoration: Decoration) -> Option<u32> {
        self.iter().find(|&(it, _)| it == decoration)?.1
    }

    /// The builtin that the target is.
    pub fn builtin(&self) -> Option<BuiltIn> {
        BuiltIn::from_u32(self.get(Decoration::BuiltIn)?)
    }
}

impl Declarations {
    /// What is inside all the arrays of `ty`, and how many arrays those are.
    pub fn innermost(&self, mut ty: TypeId) -> (TypeId, usize) {
        let mut arrays = 0;
        while let Type::Array { element, .. } = self[ty] {
            (ty, arrays) = (element, arrays + 1);
        }
        (ty, arrays)
    }

    /// The debug name of a struct or of those in an array; empty for any other type.
    pub(crate) fn struct_name(&self, ty: TypeId) -> &str {
        match &self[self.innermost(ty).0] {
            Type::Struct { name, .. } => name,
            _ => "",
        }
    }

    /// The members of a struct or of an array of them; none for any other type.
    pub fn members(&self, ty: TypeId) -> &[Member] {
        match &self[self.innermost(ty).0] {
            Type::Struct { members, .. } => members,
            _ => &[],
        }
    }
}

impl Index<TypeId> for Declarations {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.index()]
    }
}

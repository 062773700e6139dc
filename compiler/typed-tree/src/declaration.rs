//! Variables, functions and their qualifiers.

use bitflags::bitflags;
use shakedown_syntax::{Span, Symbol};

use crate::{
    BuiltinVariable, ExprId, Id, ImageFormat, Packing, Passing, Precision, StmtId, TypeId,
};

/// A global, parameter or local.
pub type VariableId = Id<Variable>;
/// One overload of a user function.
pub type FunctionId = Id<Function>;

/// A variable. An interface block is one variable, whose type is the block or an array of it.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// `None` for a block without an instance name and for an unnamed parameter.
    pub name: Option<Symbol>,
    /// Where it is declared, or where a builtin variable is first used.
    pub span: Span,
    /// Its type.
    pub ty: TypeId,
    /// Where it lives.
    pub storage: Storage,
    /// Its other qualifiers.
    pub qualifiers: Qualifiers,
    /// Has exactly the variable's type. It is a constant expression for [`Storage::Const`], where
    /// it is always present, and for [`Storage::Uniform`], where it is the value until the
    /// application sets another. Any other variable without one starts undefined.
    pub initializer: Option<ExprId>,
    /// Which builtin input or output this is. The members of `gl_PerVertex` are variables of their
    /// own, except in `gl_in` and `gl_out`. For the other builtins see
    /// [`Unit::builtin_constant`](crate::Unit::builtin_constant) and
    /// [`Unit::builtin_uniform`](crate::Unit::builtin_uniform).
    pub builtin: Option<BuiltinVariable>,
}

impl Variable {
    /// Whether this is a specialisation constant, or a [`Storage::Const`] that depends on one.
    pub fn is_specialized(&self) -> bool {
        self.qualifiers.modifiers.contains(Modifiers::SPECIALIZED)
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A global or local whose value is always that of its constant initialiser, whether or not
    /// its declaration has run. If it [is specialised](Variable::is_specialized), either it has a
    /// `constant_id` and the initialiser is its default, or the initialiser is specialised.
    Const,
    /// A local. That includes a `const` one whose initialiser is not a constant expression.
    Local,
    /// A function's own copy of an argument.
    Parameter(Passing),
    /// A global of which each invocation has its own copy.
    Global,
    /// An input of the stage.
    In,
    /// An output of the stage.
    Out,
    /// A uniform, or a uniform block.
    Uniform,
    /// A buffer block.
    Buffer,
    /// A variable or block that a work group shares. All such blocks start at the same address.
    Shared,
    /// `rayPayloadEXT`
    RayPayload,
    /// `rayPayloadInEXT`
    IncomingRayPayload,
    /// `hitAttributeEXT`
    HitAttribute,
    /// `callableDataEXT`
    CallableData,
    /// `callableDataInEXT`
    IncomingCallableData,
    /// A buffer block with `layout(shaderRecordEXT)`, which is only read.
    ShaderRecord,
    /// `taskPayloadSharedEXT`
    TaskPayload,
}

/// An interpolation qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// `smooth`
    Smooth,
    /// `flat`
    Flat,
    /// `noperspective`
    NoPerspective,
}

bitflags! {
    /// Memory qualifiers, of images and buffer variables.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Memory: u16 {
        /// `coherent`
        const COHERENT = 1;
        /// `volatile`
        const VOLATILE = 1 << 1;
        /// `restrict`
        const RESTRICT = 1 << 2;
        /// `readonly`
        const READONLY = 1 << 3;
        /// `writeonly`
        const WRITEONLY = 1 << 4;
        /// `devicecoherent`
        const DEVICE_COHERENT = 1 << 5;
        /// `queuefamilycoherent`
        const QUEUE_FAMILY_COHERENT = 1 << 6;
        /// `workgroupcoherent`
        const WORKGROUP_COHERENT = 1 << 7;
        /// `subgroupcoherent`
        const SUBGROUP_COHERENT = 1 << 8;
        /// `shadercallcoherent`
        const SHADER_CALL_COHERENT = 1 << 9;
        /// `nonprivate`
        const NONPRIVATE = 1 << 10;
    }

    /// The qualifiers that are either present or absent, and what the source does with a name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u16 {
        /// `const`
        const CONST = 1;
        /// `invariant`
        const INVARIANT = 1 << 1;
        /// `precise`
        const PRECISE = 1 << 2;
        /// `centroid`
        const CENTROID = 1 << 3;
        /// `sample`
        const SAMPLE = 1 << 4;
        /// `patch`
        const PATCH = 1 << 5;
        /// Not written in the source: the outer array size is one more than the highest index used.
        const IMPLICITLY_SIZED = 1 << 6;
        /// Some expression names it, whether or not that can run. Never set on a parameter.
        const USED = 1 << 7;
        /// Some expression writes it, whether or not that can run. Never set on a parameter.
        const WRITTEN = 1 << 8;
        /// It is a builtin that the source redeclares.
        const REDECLARED = 1 << 9;
        /// That redeclaration is a block with no instance name, such as `gl_PerVertex`.
        const IN_PER_VERTEX = 1 << 10;
        /// `pervertexEXT`: the outer array has an element for each vertex of the primitive.
        const PER_VERTEX = 1 << 11;
        /// `perprimitiveEXT`
        const PER_PRIMITIVE = 1 << 12;
        /// `nonuniformEXT`: each value that is read from it is as if given to `nonuniformEXT()`.
        const NONUNIFORM = 1 << 13;
        /// Not written in the source: see [`Variable::is_specialized`].
        const SPECIALIZED = 1 << 14;
    }
}

/// The qualifiers of a variable or member, apart from its storage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    /// In GLSL ES and Vulkan, the written or default precision of a type that has one. Always
    /// `None` in desktop OpenGL, where the qualifiers mean nothing.
    pub precision: Option<Precision>,
    /// The interpolation, if written.
    pub interpolation: Option<Interpolation>,
    /// The memory qualifiers.
    pub memory: Memory,
    /// The remaining keywords.
    pub modifiers: Modifiers,
    /// The contents of `layout(...)`.
    pub layout: Layout,
}

/// The layout qualifiers of a variable or member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// `location`
    pub location: Option<u32>,
    /// `component`
    pub component: Option<u32>,
    /// `index`
    pub index: Option<u32>,
    /// `set`
    pub set: Option<u32>,
    /// `constant_id`
    pub constant_id: Option<u32>,
    /// `input_attachment_index`
    pub input_attachment_index: Option<u32>,
    /// `push_constant`
    pub is_push_constant: bool,
    /// `binding`. In OpenGL the elements of an array take consecutive bindings.
    pub binding: Option<u32>,
    /// `offset`, in bytes. It is applied before `align`.
    pub offset: Option<u32>,
    /// `align`, in bytes: a power of two.
    pub align: Option<u32>,
    /// `stream`, written or inherited.
    pub stream: Option<u32>,
    /// `xfb_buffer`, written or inherited. It is present wherever `xfb_offset` is.
    pub xfb_buffer: Option<u32>,
    /// `xfb_offset`, in bytes. That of a block has been turned into those of its members.
    pub xfb_offset: Option<u32>,
    /// Present, written or by default, on every block variable that is in memory: uniform,
    /// buffer, shader record and `shared` blocks.
    pub packing: Option<Packing>,
    /// Present, written or inherited, on every member of a block with a packing. It applies to
    /// all matrices inside that member.
    pub matrix_order: Option<MatrixOrder>,
    /// An image's format.
    pub format: Option<ImageFormat>,
}

/// How a matrix is stored in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOrder {
    /// `column_major`
    ColumnMajor,
    /// `row_major`
    RowMajor,
}

/// One overload of a user function. Its prototypes and its definition are merged.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: Symbol,
    /// Where the name is: in the definition, or else in the first prototype.
    pub span: Span,
    /// The type it returns.
    pub return_type: TypeId,
    /// The precision of the result, as in [`Qualifiers::precision`].
    pub return_precision: Option<Precision>,
    /// Whether the result is `nonuniformEXT`.
    pub returns_nonuniform: bool,
    /// Whether the result is `precise`.
    pub returns_precise: bool,
    /// Variables with [`Storage::Parameter`].
    pub parameters: Vec<VariableId>,
    /// A block; `None` if this object has only a prototype, so that a call is left to the linker.
    /// Reaching the end returns, with an undefined value unless the type is `void`.
    pub body: Option<StmtId>,
    /// Present if this is a subroutine type, which has no body: the functions of that type, each
    /// with the index by which a uniform chooses it.
    pub implementations: Option<Vec<(u32, FunctionId)>>,
}

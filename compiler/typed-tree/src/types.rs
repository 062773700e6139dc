//! Interned GLSL types.

use std::ops::Index;

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Symbol};

use crate::basic::FIXED;
use crate::{Arena, Basic, Dimension, ExprId, FunctionId, Id, Qualifiers, Scalar};

/// An interned type: two ids of one unit are equal exactly when the types are.
pub type TypeId = Id<Type>;
/// A struct or the body of an interface block.
pub type StructId = Id<Struct>;
/// An interned cooperative matrix type.
pub type CooperativeMatrixId = Id<CooperativeMatrix>;

/// What a sampler or image type's name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureType {
    /// The type of a texel's components: `float`, `int` or `uint`, or a 64-bit integer.
    pub scalar: Scalar,
    /// The kind of texture.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a look-up compares depths. Set only for a sampler.
    pub shadow: bool,
}

impl TextureType {
    /// Whether this is the type of a subpass input.
    pub const fn is_subpass(self) -> bool {
        matches!(self.dimension, Dimension::Subpass | Dimension::SubpassMultisample)
    }
}

/// A number in a type, which a specialisation constant may give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// The number, with every specialisation constant at its default.
    pub value: u32,
    /// The specialised integer scalar that gives it. Sizes that are written alike share one.
    pub specialized: Option<ExprId>,
}

impl Size {
    /// A size that no specialisation changes.
    pub const fn fixed(value: u32) -> Self {
        Self { value, specialized: None }
    }
}

/// The parameters of a `coopmat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CooperativeMatrix {
    /// The type of each component, which is numeric.
    pub component: Scalar,
    /// The invocations that share it, as one of `gl_Scope*`.
    pub scope: Size,
    /// The number of rows.
    pub rows: Size,
    /// The number of columns.
    pub columns: Size,
    /// 0 for `gl_MatrixUseA`, 1 for `gl_MatrixUseB`, 2 for `gl_MatrixUseAccumulator`.
    pub usage: u32,
}

/// A type, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`
    Void,
    /// A scalar, vector or matrix.
    Basic(Basic),
    /// An array. In `float a[2][3]` the outer array has length 2.
    Array {
        /// The type of each element.
        element: TypeId,
        /// At least 1. `None` only for a run-time array, which ends a buffer block or holds
        /// descriptors: an implicitly sized array has been given its size. It is only the default
        /// if the type has a [`Types::specialized_length`].
        length: Option<u32>,
    },
    /// A struct or the body of an interface block.
    Struct(StructId),
    /// A sampler.
    Sampler(TextureType),
    /// An image, or a subpass input.
    Image(TextureType),
    /// A texture without a sampler, in Vulkan.
    Texture(TextureType),
    /// `sampler` or `samplerShadow`, in Vulkan.
    SamplerState {
        /// Whether it is the latter.
        shadow: bool,
    },
    /// `atomic_uint`
    AtomicCounter,
    /// A subroutine type, with the function that stands for it. Only a uniform has it, and holds
    /// the index of a function.
    Subroutine(FunctionId),
    /// The address of a block that has a [`Struct::referent`]. A field of it is a place.
    Reference(StructId),
    /// A `coopmat`.
    CooperativeMatrix(CooperativeMatrixId),
    /// `accelerationStructureEXT`
    AccelerationStructure,
    /// `rayQueryEXT`
    RayQuery,
}

/// A struct or the body of an interface block.
#[derive(Clone, Debug)]
pub struct Struct {
    /// The struct's or block's name; `None` for an anonymous struct.
    pub name: Option<Symbol>,
    /// Whether this is an interface block. A block is never a value: it is only the base of a
    /// field access, perhaps after indexing an array of blocks.
    pub is_block: bool,
    /// The members in declaration order; at least one.
    pub fields: Vec<Field>,
    /// Present if this block is declared with `buffer_reference`.
    pub referent: Option<Referent>,
}

/// What the declaration of a `buffer_reference` block says of the memory behind a reference.
#[derive(Clone, Copy, Debug)]
pub struct Referent {
    /// The type of the block itself, a [`Type::Struct`].
    pub ty: TypeId,
    /// Where its name is declared.
    pub span: Span,
    /// As those of a buffer block's variable: the packing and the memory qualifiers.
    pub qualifiers: Qualifiers,
    /// `buffer_reference_align`, or 16: a power of two that divides every address of the block.
    pub alignment: u32,
}

/// A member of a struct or block.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name.
    pub name: Symbol,
    /// Where the name is declared.
    pub span: Span,
    /// Its type.
    pub ty: TypeId,
    /// A struct's member has only a precision, and perhaps `precise`. A block's member has already inherited the matrix
    /// order, `align`, `stream`, `xfb_buffer`, `patch` and the memory qualifiers of its block.
    pub qualifiers: Qualifiers,
}

/// The types of one unit.
#[derive(Debug, Default)]
pub struct Types {
    /// Those that follow the fixed ones.
    declared: Vec<Type>,
    /// By type and specialised length.
    ids: FxHashMap<(Type, Option<ExprId>), TypeId>,
    specialized_lengths: FxHashMap<TypeId, ExprId>,
    matrices: Arena<CooperativeMatrix>,
    matrix_ids: FxHashMap<CooperativeMatrix, CooperativeMatrixId>,
    /// Every struct and block.
    pub structs: Arena<Struct>,
}

impl Types {
    /// One more than the highest [`TypeId::declared_index`].
    pub fn declared_count(&self) -> usize {
        self.declared.len()
    }

    /// The id of a type, which is added if it is new.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Void => TypeId::VOID,
            Type::Basic(basic) => basic.id(),
            _ => self.intern_declared(ty, None),
        }
    }

    fn intern_declared(&mut self, ty: Type, length: Option<ExprId>) -> TypeId {
        *self.ids.entry((ty, length)).or_insert_with(|| {
            self.declared.push(ty);
            Id::new(FIXED.len() + self.declared.len() - 1)
        })
    }

    /// The id of an array type. A specialised length makes it differ from that of its default.
    pub fn intern_array(&mut self, element: TypeId, length: Option<Size>) -> TypeId {
        let specialized = length.and_then(|length| length.specialized);
        let ty = Type::Array { element, length: length.map(|length| length.value) };
        let id = self.intern_declared(ty, specialized);
        self.specialized_lengths.extend(specialized.map(|length| (id, length)));
        id
    }

    /// The cooperative matrix type with these parameters.
    pub fn cooperative_matrix_type(&mut self, matrix: CooperativeMatrix) -> Type {
        let id = self.matrix_ids.entry(matrix).or_insert_with(|| self.matrices.push(matrix));
        Type::CooperativeMatrix(*id)
    }

    /// Every expression that is a [specialised length](Self::specialized_length), once and in order.
    pub fn specialized_lengths(&self) -> Vec<ExprId> {
        let mut all: Vec<_> = self.specialized_lengths.values().copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The specialised integer scalar that is the outer length of the array type `ty`, if one is.
    pub fn specialized_length(&self, ty: TypeId) -> Option<ExprId> {
        self.specialized_lengths.get(&ty).copied()
    }

    /// The outer length of `ty`, if that is an array with one.
    pub fn array_size(&self, ty: TypeId) -> Option<Size> {
        let Type::Array { length, .. } = self[ty] else { return None };
        Some(Size { value: length?, specialized: self.specialized_length(ty) })
    }

    /// The parameters of `ty`, if that is a cooperative matrix.
    pub fn cooperative_matrix(&self, ty: TypeId) -> Option<CooperativeMatrix> {
        match self[ty] {
            Type::CooperativeMatrix(id) => Some(self[id]),
            _ => None,
        }
    }

    /// The struct or block whose members a field access on a `ty` selects.
    pub fn fields_of(&self, ty: TypeId) -> Option<StructId> {
        match self[ty] {
            Type::Struct(id) | Type::Reference(id) => Some(id),
            _ => None,
        }
    }

    /// The type that is left when every array dimension is taken off.
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// The block that `ty` is, or is an array of.
    pub fn block(&self, ty: TypeId) -> Option<&Struct> {
        match self[self.innermost(ty)] {
            Type::Struct(id) if self[id].is_block => Some(&self[id]),
            _ => None,
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        id.declared_index().map_or_else(|| &FIXED[id.index()], |index| &self.declared[index])
    }
}

impl Index<CooperativeMatrixId> for Types {
    type Output = CooperativeMatrix;

    fn index(&self, id: CooperativeMatrixId) -> &CooperativeMatrix {
        &self.matrices[id]
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

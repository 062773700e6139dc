//! Types: small `Copy` values, with arrays and structs interned in their shader.

mod opaque;

pub use opaque::{Dimension, ImageShape, Opaque};

use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::spec::Specs;
use crate::{Arena, GlobalId, Handle, HandleError, Numeric, Scalar, Spec, SpecId};

/// The type of a value or a variable. Within one shader, equal types compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The result of an instruction or a function that gives none.
    Void,
    /// A scalar, vector or matrix.
    Numeric(Numeric),
    /// A reference to a resource.
    Opaque(Opaque),
    /// An array, a struct, a buffer reference or a cooperative matrix.
    Aggregate(AggregateId),
}

impl Type {
    /// `bool`.
    pub const BOOL: Self = Self::scalar(Scalar::BOOL);
    /// `int`.
    pub const INT: Self = Self::scalar(Scalar::INT);
    /// `uint`.
    pub const UINT: Self = Self::scalar(Scalar::UINT);
    /// `float`.
    pub const FLOAT: Self = Self::scalar(Scalar::FLOAT);

    /// A scalar.
    pub const fn scalar(kind: Scalar) -> Self {
        Self::vector(kind, 1)
    }

    /// A vector, or a scalar if `size` is 1.
    pub const fn vector(kind: Scalar, size: u8) -> Self {
        Self::Numeric(Numeric { kind, columns: 1, rows: size })
    }

    /// The shape of a scalar, vector or matrix.
    #[inline]
    pub fn numeric(self) -> Option<Numeric> {
        match self {
            Self::Numeric(numeric) => Some(numeric),
            Self::Void | Self::Opaque(_) | Self::Aggregate(_) => None,
        }
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

/// Names an interned type of a shader.
pub type AggregateId = Handle<Aggregate>;

/// A type that is interned in its shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// An array.
    Array {
        /// The type of each element.
        element: Type,
        /// The number of elements; `None` if it is known only at run time.
        length: Option<u32>,
    },
    /// A struct, or the members of an interface block.
    Struct {
        /// Its name in the source, or empty.
        name: String,
        /// Its members, in order.
        members: Vec<Member>,
    },
    /// An array whose length is chosen when the pipeline is made. It has no count of parts, and is
    /// laid out with its default length.
    SpecializedArray {
        /// The type of each element.
        element: Type,
        /// The number of elements, an integer scalar.
        length: SpecId,
    },
    /// The address of a block in a buffer. It has no parts.
    Reference {
        /// A global of [`Storage::Referenced`](crate::Storage::Referenced), which describes the
        /// block. Types can form cycles only through it.
        block: GlobalId,
    },
    /// A matrix that a group of invocations holds together. The elements are one invocation's
    /// share of its components, and only a device knows their number.
    CooperativeMatrix {
        /// The type of each component.
        component: Scalar,
        /// Which invocations hold it.
        scope: SpecId,
        /// The number of rows.
        rows: SpecId,
        /// The number of columns.
        columns: SpecId,
        /// Which operand of a product it can be.
        usage: SpecId,
    },
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its name in the source, or empty.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

/// The interned arrays and structs of one shader. Each comes after the types it is made of.
#[derive(Default)]
pub struct Types {
    aggregates: Arena<Aggregate>,
    /// By hash.
    known: FxHashMap<u64, AggregateId>,
    unsized_slots: Vec<bool>,
    /// Kept here since types and specialisation constants are made of each other.
    pub(crate) specs: Specs,
}

impl Types {
    /// The one handle of the type that `aggregate` describes.
    pub fn intern(&mut self, aggregate: Aggregate) -> AggregateId {
        // Types whose hashes collide take the next free numbers, so the table needs no copy of them.
        let mut hash = FxBuildHasher.hash_one(&aggregate);
        while let Some(&known) = self.known.get(&hash) {
            if self.aggregates[known] == aggregate {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
        self.unsized_slots.push(match &aggregate {
            Aggregate::Array { element, length } => length.is_none() || !self.is_sized(*element),
            Aggregate::Struct { members, .. } => members.iter().any(|it| !self.is_sized(it.ty)),
            Aggregate::SpecializedArray { element, .. } => !self.is_sized(*element),
            Aggregate::Reference { .. } | Aggregate::CooperativeMatrix { .. } => false,
        });
        let handle = self.aggregates.add(aggregate);
        self.known.insert(hash, handle);
        handle
    }

    /// An array type; `None` makes it run-time sized.
    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        Type::Aggregate(self.intern(Aggregate::Array { element, length }))
    }

    /// A struct type. Structs with the same name and members are one type.
    pub fn structure(&mut self, name: impl Into<String>, members: Vec<Member>) -> Type {
        Type::Aggregate(self.intern(Aggregate::Struct { name: name.into(), members }))
    }

    /// An array type whose length is a specialisation constant.
    pub fn specialized_array(&mut self, element: Type, length: SpecId) -> Type {
        Type::Aggregate(self.intern(Aggregate::SpecializedArray { element, length }))
    }

    /// The type of a reference to `block`, whose own type may be set later.
    pub fn reference(&mut self, block: GlobalId) -> Type {
        Type::Aggregate(self.intern(Aggregate::Reference { block }))
    }

    /// What a sparse look-up gives: the residency code, and then the texel.
    pub fn sparse_result(&mut self, texel: Type) -> Type {
        let member = |name: &str, ty| Member { name: name.into(), ty };
        self.structure("", vec![member("code", Type::INT), member("texel", texel)])
    }

    /// The block that `ty` refers to, if it is a reference.
    pub fn referenced_block(&self, ty: Type) -> Option<GlobalId> {
        match self.aggregate(ty)? {
            &Aggregate::Reference { block } => Some(block),
            _ => None,
        }
    }

    /// The type of the components of `ty`, if it is a cooperative matrix.
    pub fn cooperative_component(&self, ty: Type) -> Option<Scalar> {
        match self.aggregate(ty)? {
            &Aggregate::CooperativeMatrix { component, .. } => Some(component),
            _ => None,
        }
    }

    /// The type of the elements of `ty`, if it is an array of any kind.
    #[inline]
    pub fn array_element(&self, ty: Type) -> Option<Type> {
        match *self.aggregate(ty)? {
            Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. } => {
                Some(element)
            }
            _ => None,
        }
    }

    /// `ty` without the arrays around it.
    #[inline]
    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let Some(element) = self.array_element(ty) {
            ty = element;
        }
        ty
    }

    /// As [`Types::part_count`], but a specialised array has its default length.
    pub fn default_part_count(&self, ty: Type) -> Option<u32> {
        match self.aggregate(ty) {
            Some(&Aggregate::SpecializedArray { length, .. }) => Some(self.default_length(length)),
            _ => self.part_count(ty),
        }
    }

    /// The default of a specialisation constant as a length, which is at least 1.
    pub fn default_length(&self, length: SpecId) -> u32 {
        self.specs().get(length).map_or(1, |spec| spec.default_length)
    }

    /// Every specialisation constant, each after its parts.
    pub fn specs(&self) -> &Arena<Spec> {
        &self.specs.arena
    }

    /// Every interned type.
    pub fn aggregates(&self) -> &Arena<Aggregate> {
        &self.aggregates
    }

    /// The description of `ty`, if it is one of this shader's arrays or structs.
    #[inline]
    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        match ty {
            Type::Aggregate(handle) => self.aggregates.get(handle).ok(),
            Type::Void | Type::Numeric(_) | Type::Opaque(_) => None,
        }
    }

    /// Fails if `ty` is another shader's.
    pub fn check_owner(&self, ty: Type) -> Result<(), HandleError> {
        match ty {
            Type::Aggregate(handle) => self.aggregates.get(handle).map(drop),
            Type::Void | Type::Numeric(_) | Type::Opaque(_) => Ok(()),
        }
    }

    /// Whether `ty` holds no run-time sized array, so that a value can have it.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        !matches!(ty, Type::Aggregate(id) if self.unsized_slots.get(id.index()) == Some(&true))
    }

    /// The number of elements, members, columns or components of `ty`; `None` for a type
    /// without parts, and where the number is not known yet.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match ty {
            Type::Numeric(Numeric { columns: 1, rows: 1, .. }) => None,
            Type::Numeric(Numeric { columns: 1, rows, .. }) => Some(rows.into()),
            Type::Numeric(Numeric { columns, .. }) => Some(columns.into()),
            _ => match self.aggregate(ty)? {
                Aggregate::Array { length, .. } => *length,
                Aggregate::Struct { members, .. } => u32::try_from(members.len()).ok(),
                Aggregate::SpecializedArray { .. }
                | Aggregate::Reference { .. }
                | Aggregate::CooperativeMatrix { .. } => None,
            },
        }
    }

    /// The type of every element, column or component of an array, matrix or vector.
    #[inline]
    pub fn element(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Numeric(Numeric { columns: 1, rows: 1, .. }) => None,
            Type::Numeric(Numeric { kind, columns: 1, .. }) => Some(Type::scalar(kind)),
            Type::Numeric(Numeric { kind, rows, .. }) => Some(Type::vector(kind, rows)),
            _ => match self.aggregate(ty)? {
                Aggregate::Array { element, .. } | Aggregate::SpecializedArray { element, .. } => {
                    Some(*element)
                }
                Aggregate::CooperativeMatrix { component, .. } => Some(Type::scalar(*component)),
                Aggregate::Struct { .. } | Aggregate::Reference { .. } => None,
            },
        }
    }

    /// The type of part `index` of `ty`, if there is such a part.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        if let Some(Aggregate::Struct { members, .. }) = self.aggregate(ty) {
            return members.get(index as usize).map(|member| member.ty);
        }
        self.element(ty).filter(|_| self.part_count(ty).is_none_or(|count| index < count))
    }
}

impl Index<AggregateId> for Types {
    type Output = Aggregate;

    #[track_caller]
    fn index(&self, handle: AggregateId) -> &Aggregate {
        &self.aggregates[handle]
    }
}

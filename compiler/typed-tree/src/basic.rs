//! Scalars, vectors and matrices, whose ids are the same in every unit.

use crate::{Id, Scalar, Type, TypeId};

/// A scalar, vector or matrix type. Components are ordered column by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Basic {
    /// The type of each component.
    pub scalar: Scalar,
    /// 2 to 4 for a matrix, otherwise 1.
    pub columns: u8,
    /// The size of the vector or of one column; 1 for a scalar.
    pub rows: u8,
}

impl Basic {
    /// A scalar.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    /// A vector, or a scalar if `size` is 1.
    pub const fn vector(scalar: Scalar, size: u8) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix.
    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        Self { scalar, columns, rows }
    }

    /// The same shape with other components.
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// The number of components.
    pub const fn components(self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// Whether this is a scalar.
    pub const fn is_scalar(self) -> bool {
        self.rows == 1
    }

    /// Whether this is a vector.
    pub const fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    /// Whether this is a matrix.
    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// The id of this type, which is the same in every unit.
    pub const fn id(self) -> TypeId {
        let shape = (self.columns as usize - 1) * 4 + self.rows as usize - 1;
        Id::new(1 + self.scalar.index() * SHAPES + shape)
    }
}

const SHAPES: usize = 16;

/// `void` and the basic types, at the positions that [`Basic::id`] computes.
pub(crate) static FIXED: [Type; 1 + Scalar::ALL.len() * SHAPES] = {
    let mut types = [Type::Void; _];
    let mut index = 0;
    while index < Scalar::ALL.len() * SHAPES {
        let (scalar, shape) = (Scalar::ALL[index / SHAPES], (index % SHAPES) as u8);
        let basic = Basic::matrix(scalar, shape / 4 + 1, shape % 4 + 1);
        types[basic.id().index()] = Type::Basic(basic);
        index += 1;
    }
    types
};

impl TypeId {
    /// `void`
    pub const VOID: Self = Self::new(0);
    /// `bool`
    pub const BOOL: Self = Basic::scalar(Scalar::BOOL).id();
    /// `int`
    pub const INT: Self = Basic::scalar(Scalar::INT).id();
    /// `uint`
    pub const UINT: Self = Basic::scalar(Scalar::UINT).id();
    /// `float`
    pub const FLOAT: Self = Basic::scalar(Scalar::FLOAT).id();

    /// Its place among the types that are not `void` or basic, for dense side tables.
    #[inline]
    pub fn declared_index(self) -> Option<usize> {
        self.index().checked_sub(FIXED.len())
    }

    /// The scalar, vector or matrix that this id stands for, if it is one.
    #[inline]
    pub fn basic(self) -> Option<Basic> {
        match FIXED.get(self.index()) {
            Some(&Type::Basic(basic)) => Some(basic),
            _ => None,
        }
    }
}

//! The types that operations work on: scalars, vectors and matrices.

use std::fmt;

use crate::Scalar;

/// A scalar, vector or matrix type. A vector is one column; components are in column-major order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Numeric {
    /// The type of each component.
    pub kind: Scalar,
    /// 1 for scalars and vectors, 2 to 4 for matrices.
    pub columns: u8,
    /// 1 for scalars, 2 to 4 otherwise.
    pub rows: u8,
}

impl Numeric {
    /// The scalar `bool`.
    pub const BOOL: Self = Self::scalar(Scalar::BOOL);
    /// The scalar `int`.
    pub const INT: Self = Self::scalar(Scalar::INT);
    /// The scalar `uint`.
    pub const UINT: Self = Self::scalar(Scalar::UINT);
    /// The scalar `float`.
    pub const FLOAT: Self = Self::scalar(Scalar::FLOAT);
    /// The scalar `double`.
    pub const DOUBLE: Self = Self::scalar(Scalar::DOUBLE);

    /// One component.
    pub const fn scalar(kind: Scalar) -> Self {
        Self::vector(kind, 1)
    }

    /// One column; a scalar if `rows` is 1.
    pub const fn vector(kind: Scalar, rows: u8) -> Self {
        Self::matrix(kind, 1, rows)
    }

    /// `columns` vectors of `rows` components each.
    pub const fn matrix(kind: Scalar, columns: u8, rows: u8) -> Self {
        Self { kind, columns, rows }
    }

    /// The same shape with components of another kind.
    pub const fn with_kind(self, kind: Scalar) -> Self {
        Self { kind, ..self }
    }

    /// The type of one column.
    pub const fn column(self) -> Self {
        Self::vector(self.kind, self.rows)
    }

    /// The number of components.
    pub const fn components(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// How many of a location's four components one column takes, as an input or an output. A
    /// scalar takes one for each 32 bits, or part of them.
    pub const fn location_components(self) -> u32 {
        self.rows as u32 * self.kind.bits().div_ceil(32)
    }

    /// Whether there is a single component.
    pub const fn is_scalar(self) -> bool {
        self.columns == 1 && self.rows == 1
    }

    /// Whether this is one column of several components.
    pub const fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    /// Whether there are several columns.
    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// Whether both are scalars or vectors of numbers, with as many bits in all.
    pub fn can_be_reinterpreted_as(self, other: Self) -> bool {
        let bits = |ty: Self| {
            (!ty.is_matrix() && ty.kind != Scalar::BOOL)
                .then(|| u32::from(ty.rows) * ty.kind.bits())
        };
        bits(self).is_some() && bits(self) == bits(other)
    }

    /// Whether GLSL has this type.
    pub const fn is_valid(self) -> bool {
        matches!((self.columns, self.rows), (1, 1..=4))
            || (matches!((self.columns, self.rows), (2..=4, 2..=4)) && self.kind.is_floating())
    }
}

/// `int`, `uvec3` or `dmat2x2`.
impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.kind.prefix();
        match (self.columns, self.rows) {
            (1, 1) => formatter.write_str(self.kind.name()),
            (1, rows) => write!(formatter, "{prefix}vec{rows}"),
            (columns, rows) => write!(formatter, "{prefix}mat{columns}x{rows}"),
        }
    }
}

//! The types that operations work on: scalars, vectors and matrices.

use std::fmt;

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ScalarKind {
    /// Held as 0 or 1.
    Bool,
    /// 32 bits, two's complement.
    Int,
    /// 32 bits, unsigned.
    Uint,
    /// IEEE 754 binary32.
    Float,
    /// IEEE 754 binary64.
    Double,
}

impl ScalarKind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Bool, Self::Int, Self::Uint, Self::Float, Self::Double];

    /// The name of its scalar in GLSL.
    pub const fn name(self) -> &'static str {
        ["bool", "int", "uint", "float", "double"][self as usize]
    }

    /// What the names of its other types start with in GLSL.
    pub const fn prefix(self) -> &'static str {
        ["b", "i", "u", "", "d"][self as usize]
    }

    /// Whether this is `Int` or `Uint`.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    /// Whether this is `Float` or `Double`.
    pub const fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The size of one component in a buffer.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Double => 8,
            Self::Bool | Self::Int | Self::Uint | Self::Float => 4,
        }
    }
}

/// A scalar, vector or matrix type. A vector is one column; components are in column-major order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Numeric {
    /// The type of each component.
    pub kind: ScalarKind,
    /// 1 for scalars and vectors, 2 to 4 for matrices.
    pub columns: u8,
    /// 1 for scalars, 2 to 4 otherwise.
    pub rows: u8,
}

impl Numeric {
    /// The scalar `bool`.
    pub const BOOL: Self = Self::scalar(ScalarKind::Bool);
    /// The scalar `int`.
    pub const INT: Self = Self::scalar(ScalarKind::Int);
    /// The scalar `uint`.
    pub const UINT: Self = Self::scalar(ScalarKind::Uint);
    /// The scalar `float`.
    pub const FLOAT: Self = Self::scalar(ScalarKind::Float);
    /// The scalar `double`.
    pub const DOUBLE: Self = Self::scalar(ScalarKind::Double);

    /// One component.
    pub const fn scalar(kind: ScalarKind) -> Self {
        Self::vector(kind, 1)
    }

    /// One column; a scalar if `rows` is 1.
    pub const fn vector(kind: ScalarKind, rows: u8) -> Self {
        Self::matrix(kind, 1, rows)
    }

    /// `columns` vectors of `rows` components each.
    pub const fn matrix(kind: ScalarKind, columns: u8, rows: u8) -> Self {
        Self { kind, columns, rows }
    }

    /// The same shape with components of another kind.
    pub const fn with_kind(self, kind: ScalarKind) -> Self {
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

    /// Whether GLSL has this type.
    pub const fn is_valid(self) -> bool {
        matches!((self.columns, self.rows), (1, 1..=4))
            || (matches!((self.columns, self.rows), (2..=4, 2..=4)) && self.kind.is_real())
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

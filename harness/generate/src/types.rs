//! GLSL's types, as small values that need a table only for structs and blocks.

use std::fmt;

use crate::scalar::Scalar;

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Basic {
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
}

impl Basic {
    /// A vector, or a scalar if `rows` is 1.
    pub(crate) const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub(crate) fn components(self) -> u8 {
        self.columns * self.rows
    }

    /// The locations that it takes between two stages.
    pub(crate) fn locations(self) -> u32 {
        u32::from(self.columns * (self.rows * self.scalar.location_components()).div_ceil(4))
    }

    pub(crate) fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub(crate) fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub(crate) fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub(crate) fn with_rows(self, rows: u8) -> Self {
        Self::vector(self.scalar, rows)
    }
}

impl fmt::Display for Basic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.scalar.prefix();
        match (self.columns, self.rows) {
            (1, 1) => self.scalar.fmt(f),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{prefix}mat{rows}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}

/// What is left of a type without its array sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Void,
    Basic(Basic),
    /// An index into the structs of a `TypeTable`.
    Struct(u8),
    /// An index into its blocks between stages.
    Block(u8),
    /// To the `buffer_reference` block at this index.
    Reference(u8),
    /// A 2D image with texels of this type.
    Image(Scalar),
}

/// Any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub(crate) base: Base,
    /// Array sizes, outermost first, padded with zeros.
    sizes: [u8; 3],
}

impl Type {
    pub(crate) const VOID: Self = Self::new(Base::Void);
    pub(crate) const BOOL: Self = Self::vector(Scalar::BOOL, 1);
    pub(crate) const INT: Self = Self::vector(Scalar::INT, 1);
    pub(crate) const UINT: Self = Self::vector(Scalar::UINT, 1);

    pub(crate) const fn new(base: Base) -> Self {
        Self { base, sizes: [0; 3] }
    }

    pub(crate) const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::new(Base::Basic(Basic::vector(scalar, rows)))
    }

    /// An array of this type, which has at most two dimensions.
    pub(crate) fn array(self, size: u8) -> Self {
        Self { base: self.base, sizes: [size, self.sizes[0], self.sizes[1]] }
    }

    /// An array of this type if there is a `size`.
    pub(crate) fn array_if(self, size: Option<u8>) -> Self {
        size.map_or(self, |size| self.array(size))
    }

    /// With the same sizes.
    pub(crate) fn with_base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    /// Whether it is a block between stages, or an array of them.
    pub(crate) fn is_block(self) -> bool {
        matches!(self.base, Base::Block(_))
    }

    pub(crate) fn sizes(self) -> impl Iterator<Item = u8> {
        self.sizes.into_iter().take_while(|&size| size != 0)
    }

    pub(crate) fn is_array(self) -> bool {
        self.sizes[0] != 0
    }

    pub(crate) fn basic(self) -> Option<Basic> {
        match self.base {
            Base::Basic(basic) if !self.is_array() => Some(basic),
            _ => None,
        }
    }

    pub(crate) fn scalar(self) -> Option<Scalar> {
        self.basic().map(|basic| basic.scalar)
    }

    pub(crate) fn is_integer(self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    /// What `[]` gives on an array, a matrix or a vector, and how many of those there are.
    pub(crate) fn indexed(self) -> Option<(Self, u8)> {
        if self.is_array() {
            let element = Self { base: self.base, sizes: [self.sizes[1], self.sizes[2], 0] };
            return Some((element, self.sizes[0]));
        }
        match self.basic()? {
            Basic { rows: 1, .. } => None,
            Basic { scalar, columns: 1, rows } => Some((scalar.into(), rows)),
            Basic { scalar, columns, rows } => Some((Self::vector(scalar, rows), columns)),
        }
    }
}

impl From<Basic> for Type {
    fn from(basic: Basic) -> Self {
        Self::new(Base::Basic(basic))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }
}

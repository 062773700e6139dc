//! GLSL's types, as small values that need no table apart from the structs.

use std::fmt;

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Scalar {
    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    pub(crate) fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The types that convert to this one implicitly.
    pub(crate) fn narrower(self) -> &'static [Self] {
        match self {
            Self::Bool | Self::Int => &[],
            Self::Uint => &[Self::Int],
            Self::Float => &[Self::Int, Self::Uint],
            Self::Double => &[Self::Int, Self::Uint, Self::Float],
        }
    }

    /// The name, and the prefix of vector and matrix names.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::Int => ("int", "i"),
            Self::Uint => ("uint", "u"),
            Self::Float => ("float", ""),
            Self::Double => ("double", "d"),
        }
    }
}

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
        u32::from(self.columns) * if self.scalar == Scalar::Double && self.rows > 2 { 2 } else { 1 }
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
        let (name, prefix) = self.scalar.names();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(name),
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
    /// An index into the program's structs.
    Struct(u8),
    /// An index into its blocks between stages.
    Block(u8),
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
    pub(crate) const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub(crate) const INT: Self = Self::vector(Scalar::Int, 1);
    pub(crate) const UINT: Self = Self::vector(Scalar::Uint, 1);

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

/// One value of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
}

impl Value {
    /// `number`, which the type must be able to hold.
    pub(crate) fn new(scalar: Scalar, number: f64) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(number != 0.0),
            Scalar::Int => Self::Int(number as i32),
            Scalar::Uint => Self::Uint(number as u32),
            Scalar::Float => Self::Float(number as f32),
            Scalar::Double => Self::Double(number),
        }
    }

    /// The integer of type `scalar` with these bits.
    pub(crate) fn from_bits(scalar: Scalar, bits: u32) -> Self {
        if scalar == Scalar::Int { Self::Int(bits.cast_signed()) } else { Self::Uint(bits) }
    }

    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Float(_) => Scalar::Float,
            Self::Double(_) => Scalar::Double,
        }
    }

    pub(crate) fn number(self) -> f64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

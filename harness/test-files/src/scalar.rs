//! The numbers that test scripts write and probe. Their types are stated here and not taken from
//! the compiler, so that a probe cannot share its mistakes.

use std::cmp::Ordering;
use std::fmt;

use half::f16;

/// How many bits an integer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntWidth {
    W8,
    W16,
    W32,
    W64,
}

/// Which of IEEE 754's binary formats a floating-point number has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatWidth {
    W16,
    W32,
    W64,
}

/// The type of one number in a script: a kind and a width. Booleans are set as `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Signed(IntWidth),
    Unsigned(IntWidth),
    Floating(FloatWidth),
}

/// Declares everything that lists the types, so that none can be left out of one list.
macro_rules! scalar_types {
    ($($constant:ident = $value:expr, $name:literal, $prefix:literal;)*) => {
        impl ScalarType {
            $(pub const $constant: Self = $value;)*

            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$constant),*];

            /// Its name, and the prefix of its vector and matrix names.
            fn spelling(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$constant => ($name, $prefix),)*
                }
            }
        }
    };
}

scalar_types! {
    INT = Self::Signed(IntWidth::W32), "int", "i";
    UINT = Self::Unsigned(IntWidth::W32), "uint", "u";
    FLOAT = Self::Floating(FloatWidth::W32), "float", "";
    DOUBLE = Self::Floating(FloatWidth::W64), "double", "d";
    INT8 = Self::Signed(IntWidth::W8), "int8_t", "i8";
    UINT8 = Self::Unsigned(IntWidth::W8), "uint8_t", "u8";
    INT16 = Self::Signed(IntWidth::W16), "int16_t", "i16";
    UINT16 = Self::Unsigned(IntWidth::W16), "uint16_t", "u16";
    INT64 = Self::Signed(IntWidth::W64), "int64_t", "i64";
    UINT64 = Self::Unsigned(IntWidth::W64), "uint64_t", "u64";
    FLOAT16 = Self::Floating(FloatWidth::W16), "float16_t", "f16";
}

impl ScalarType {
    /// Those that piglit's scripts can name.
    pub const PIGLIT: [Self; 4] = [Self::INT, Self::UINT, Self::FLOAT, Self::DOUBLE];

    /// Size in a buffer, in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => match width {
                IntWidth::W8 => 1,
                IntWidth::W16 => 2,
                IntWidth::W32 => 4,
                IntWidth::W64 => 8,
            },
            Self::Floating(FloatWidth::W16) => 2,
            Self::Floating(FloatWidth::W32) => 4,
            Self::Floating(FloatWidth::W64) => 8,
        }
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Self::Floating(_))
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::PIGLIT.into_iter().find(|ty| ty.spelling().0 == name)
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spelling().0)
    }
}

/// One number. It prints so that it reads back to the same bits, NaN payloads aside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
    Int8(i8),
    Uint8(u8),
    Int16(i16),
    Uint16(u16),
    Int64(i64),
    Uint64(u64),
    Float16(f16),
}

impl Scalar {
    pub fn kind(self) -> ScalarType {
        match self {
            Self::Int(_) => ScalarType::INT,
            Self::Uint(_) => ScalarType::UINT,
            Self::Float(_) => ScalarType::FLOAT,
            Self::Double(_) => ScalarType::DOUBLE,
            Self::Int8(_) => ScalarType::INT8,
            Self::Uint8(_) => ScalarType::UINT8,
            Self::Int16(_) => ScalarType::INT16,
            Self::Uint16(_) => ScalarType::UINT16,
            Self::Int64(_) => ScalarType::INT64,
            Self::Uint64(_) => ScalarType::UINT64,
            Self::Float16(_) => ScalarType::FLOAT16,
        }
    }

    /// The bit pattern, zero-extended.
    pub fn to_bits(self) -> u64 {
        match self {
            Self::Int(value) => value.cast_unsigned().into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
            Self::Int8(value) => value.cast_unsigned().into(),
            Self::Uint8(value) => value.into(),
            Self::Int16(value) => value.cast_unsigned().into(),
            Self::Uint16(value) => value.into(),
            Self::Int64(value) => value.cast_unsigned(),
            Self::Uint64(value) => value,
            Self::Float16(value) => value.to_bits().into(),
        }
    }

    /// The inverse of [`Scalar::to_bits`].
    pub fn from_bits(kind: ScalarType, bits: u64) -> Self {
        match kind {
            ScalarType::INT => Self::Int(bits as i32),
            ScalarType::UINT => Self::Uint(bits as u32),
            ScalarType::FLOAT => Self::Float(f32::from_bits(bits as u32)),
            ScalarType::DOUBLE => Self::Double(f64::from_bits(bits)),
            ScalarType::INT8 => Self::Int8(bits as i8),
            ScalarType::UINT8 => Self::Uint8(bits as u8),
            ScalarType::INT16 => Self::Int16(bits as i16),
            ScalarType::UINT16 => Self::Uint16(bits as u16),
            ScalarType::INT64 => Self::Int64(bits as i64),
            ScalarType::UINT64 => Self::Uint64(bits),
            ScalarType::FLOAT16 => Self::Float16(f16::from_bits(bits as u16)),
        }
    }

    /// The value nearest to `number`. An integer type cuts off the fraction.
    pub fn from_f64(kind: ScalarType, number: f64) -> Self {
        match kind {
            ScalarType::INT => Self::Int(number as i32),
            ScalarType::UINT => Self::Uint(number as u32),
            ScalarType::FLOAT => Self::Float(number as f32),
            ScalarType::DOUBLE => Self::Double(number),
            ScalarType::INT8 => Self::Int8(number as i8),
            ScalarType::UINT8 => Self::Uint8(number as u8),
            ScalarType::INT16 => Self::Int16(number as i16),
            ScalarType::UINT16 => Self::Uint16(number as u16),
            ScalarType::INT64 => Self::Int64(number as i64),
            ScalarType::UINT64 => Self::Uint64(number as u64),
            ScalarType::FLOAT16 => Self::Float16(f16::from_f64(number)),
        }
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
            Self::Int8(value) => value.into(),
            Self::Uint8(value) => value.into(),
            Self::Int16(value) => value.into(),
            Self::Uint16(value) => value.into(),
            Self::Int64(value) => value as f64,
            Self::Uint64(value) => value as f64,
            Self::Float16(value) => value.into(),
        }
    }

    /// The value of an integer.
    fn to_integer(self) -> Option<i128> {
        let (bits, above) = (i128::from(self.to_bits()), i128::BITS - 8 * self.kind().size());
        match self.kind() {
            ScalarType::Signed(_) => Some(bits << above >> above),
            ScalarType::Unsigned(_) => Some(bits),
            ScalarType::Floating(_) => None,
        }
    }

    /// Orders two values, unless one is a NaN. Integers are never rounded to a double for it.
    pub(crate) fn compare(self, other: Self) -> Option<Ordering> {
        match (self.to_integer(), other.to_integer()) {
            (Some(own), Some(other)) => Some(own.cmp(&other)),
            _ => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }

    /// Reads a number as piglit does: `0x` gives the bit pattern, for floats too, and either
    /// integer kind takes the other's range and a suffix `u`.
    pub(crate) fn parse(kind: ScalarType, word: &str) -> Option<Self> {
        let word = word.strip_suffix('u').filter(|_| !kind.is_floating()).unwrap_or(word);
        if let Some(digits) = word.strip_prefix("0x") {
            let bits = u64::from_str_radix(digits, 16).ok()?;
            let value = Self::from_bits(kind, bits);
            return (value.to_bits() == bits).then_some(value);
        }
        match kind {
            ScalarType::Signed(_) | ScalarType::Unsigned(_) => {
                let value: i128 = match word.strip_prefix("-0x") {
                    Some(digits) => -i128::from(u64::from_str_radix(digits, 16).ok()?),
                    None => word.parse().ok()?,
                };
                let patterns = 1 << (8 * kind.size());
                let fits = (-patterns / 2..patterns).contains(&value);
                fits.then(|| Self::from_bits(kind, value as u64))
            }
            ScalarType::FLOAT => word.parse().ok().map(Self::Float),
            ScalarType::DOUBLE => word.parse().ok().map(Self::Double),
            ScalarType::FLOAT16 => word.parse().ok().map(Self::Float16),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `Debug` gives the shortest digits that read back exactly, with an exponent when long.
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Uint(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
            Self::Int8(value) => write!(f, "{value}"),
            Self::Uint8(value) => write!(f, "{value}"),
            Self::Int16(value) => write!(f, "{value}"),
            Self::Uint16(value) => write!(f, "{value}"),
            Self::Int64(value) => write!(f, "{value}"),
            Self::Uint64(value) => write!(f, "{value}"),
            Self::Float16(value) => write!(f, "{:?}", value.to_f32()),
        }
    }
}

/// The type in a `uniform` command. A vector has one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    pub kind: ScalarType,
    pub columns: u8,
    pub rows: u8,
}

impl ValueType {
    pub fn components(self) -> usize {
        usize::from(self.columns * self.rows)
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        if let Some(kind) = ScalarType::from_name(name) {
            return Some(Self { kind, columns: 1, rows: 1 });
        }
        let size = |digit: &str| digit.parse().ok().filter(|size| (2..=4).contains(size));
        ScalarType::PIGLIT.into_iter().find_map(|kind| {
            let shape = name.strip_prefix(kind.spelling().1)?;
            if let Some(rows) = shape.strip_prefix("vec") {
                return Some(Self { kind, columns: 1, rows: size(rows)? });
            }
            let sizes = shape.strip_prefix("mat")?;
            let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
            let matrix = Self { kind, columns: size(columns)?, rows: size(rows)? };
            kind.is_floating().then_some(matrix)
        })
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, prefix) = self.kind.spelling();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(name),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}

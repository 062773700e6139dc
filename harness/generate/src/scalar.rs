//! The generator's scalar types, each a kind and a width, and their values.
//!
//! Code elsewhere derives its answer from the kind and the width, or matches with no wildcard. A
//! list of types, such as the overloads of a builtin, has only those that it names.

use std::fmt;
use std::mem::discriminant;

use half::f16;

use crate::ingredients::{Ingredient, Ingredients};

/// How many bits an integer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntWidth {
    W8 = 8,
    W16 = 16,
    W32 = 32,
    W64 = 64,
}

/// How many bits a floating-point number has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatWidth {
    W16 = 16,
    W32 = 32,
    W64 = 64,
}

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Signed(IntWidth),
    Unsigned(IntWidth),
    Floating(FloatWidth),
}

struct Row {
    name: &'static str,
    /// Of the names of vectors, matrices and images.
    prefix: &'static str,
    ingredient: Ingredient,
}

macro_rules! scalars {
    ($($constant:ident = $scalar:expr, $name:literal, $prefix:literal, $ingredient:ident;)*) => {
        /// The constants of [`Scalar`], for tables to import.
        pub(crate) mod named {
            use super::Scalar::{self, *};
            use super::{FloatWidth, IntWidth};

            $(pub(crate) const $constant: Scalar = $scalar;)*
        }

        impl Scalar {
            $(pub const $constant: Self = named::$constant;)*

            pub(crate) const ALL: &[Self] = &[$(Self::$constant),*];

            fn row(self) -> Row {
                match self {
                    $(Self::$constant => Row {
                        name: $name,
                        prefix: $prefix,
                        ingredient: Ingredient::$ingredient,
                    },)*
                }
            }
        }
    };
}

scalars! {
    INT = Signed(IntWidth::W32), "int", "i", Int;
    UINT = Unsigned(IntWidth::W32), "uint", "u", Uint;
    BOOL = Bool, "bool", "b", Bool;
    FLOAT = Floating(FloatWidth::W32), "float", "", Float;
    DOUBLE = Floating(FloatWidth::W64), "double", "d", Double;
    INT8 = Signed(IntWidth::W8), "int8_t", "i8", Int8;
    UINT8 = Unsigned(IntWidth::W8), "uint8_t", "u8", Int8;
    INT16 = Signed(IntWidth::W16), "int16_t", "i16", Int16;
    UINT16 = Unsigned(IntWidth::W16), "uint16_t", "u16", Int16;
    INT64 = Signed(IntWidth::W64), "int64_t", "i64", Int64;
    UINT64 = Unsigned(IntWidth::W64), "uint64_t", "u64", Int64;
    FLOAT16 = Floating(FloatWidth::W16), "float16_t", "f16", Float16;
}

impl Scalar {
    /// The bits that it takes in a block.
    pub(crate) fn bits(self) -> u8 {
        match self {
            Self::Bool => 32,
            Self::Signed(width) | Self::Unsigned(width) => width as u8,
            Self::Floating(width) => width as u8,
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        u32::from(self.bits() / 8)
    }

    /// How many of the four components of a location it takes.
    pub(crate) fn location_components(self) -> u8 {
        self.bits().div_ceil(32)
    }

    /// Of an integer, for [`Value::wrapping`].
    pub(crate) fn top_bit(self) -> i64 {
        1 << (self.bits() - 1)
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned(_))
    }

    pub(crate) fn is_integer(self) -> bool {
        self.is_signed_integer() || self.is_unsigned()
    }

    pub(crate) fn is_int_or_uint(self) -> bool {
        matches!(self, Self::INT | Self::UINT)
    }

    /// Whether only Vulkan's extensions have it.
    pub(crate) fn is_sized(self) -> bool {
        self.bits() != 32 && self != Self::DOUBLE
    }

    pub(crate) fn is_floating(self) -> bool {
        matches!(self, Self::Floating(_))
    }

    /// Whether an input of the fragment stage must be `flat` if it has such a component.
    pub(crate) fn must_be_flat(self) -> bool {
        !self.is_floating() || self.bits() > 32
    }

    /// The types that convert to this one implicitly, as far as they are `allowed`.
    pub(crate) fn narrower(self, allowed: Ingredients) -> Vec<Self> {
        let all = Self::ALL.iter().copied().filter(|scalar| scalar.converts_to(self));
        all.filter(|scalar| allowed.contains(scalar.ingredient())).collect()
    }

    fn converts_to(self, other: Self) -> bool {
        match (self, other) {
            (Self::Bool, _) | (_, Self::Bool) => false,
            (Self::Floating(_), Self::Signed(_) | Self::Unsigned(_)) => false,
            (Self::Signed(_), Self::Unsigned(_))
            | (Self::Signed(_) | Self::Unsigned(_), Self::Floating(_)) => {
                self.bits() <= other.bits()
            }
            _ => self.bits() < other.bits(),
        }
    }

    /// The type of the same kind with that many bits, or this one if there is none.
    pub(crate) fn resized(self, bits: u8) -> Self {
        let is_alike = |it: &Self| discriminant(it) == discriminant(&self) && it.bits() == bits;
        Self::ALL.iter().copied().find(is_alike).unwrap_or(self)
    }

    /// What a program must have to pick this type.
    pub(crate) fn ingredient(self) -> Ingredient {
        self.row().ingredient
    }

    pub(crate) fn prefix(self) -> &'static str {
        self.row().prefix
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)
    }
}

/// One value of a scalar type. It displays as a literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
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
    Half(f16),
}

impl Value {
    /// `number`, which the type must be able to hold.
    pub(crate) fn new(scalar: Scalar, number: f64) -> Self {
        match scalar {
            Scalar::BOOL => Self::Bool(number != 0.0),
            Scalar::INT => Self::Int(number as i32),
            Scalar::UINT => Self::Uint(number as u32),
            Scalar::FLOAT => Self::Float(number as f32),
            Scalar::DOUBLE => Self::Double(number),
            Scalar::INT8 => Self::Int8(number as i8),
            Scalar::UINT8 => Self::Uint8(number as u8),
            Scalar::INT16 => Self::Int16(number as i16),
            Scalar::UINT16 => Self::Uint16(number as u16),
            Scalar::INT64 => Self::Int64(number as i64),
            Scalar::UINT64 => Self::Uint64(number as u64),
            Scalar::FLOAT16 => Self::Half(f16::from_f64_const(number)),
        }
    }

    /// `number`, of which an integer type keeps the bits that it has room for.
    pub(crate) fn wrapping(scalar: Scalar, number: impl Into<i64>) -> Self {
        let number = number.into();
        match scalar {
            Scalar::INT => Self::Int(number as i32),
            Scalar::UINT => Self::Uint(number as u32),
            Scalar::INT8 => Self::Int8(number as i8),
            Scalar::UINT8 => Self::Uint8(number as u8),
            Scalar::INT16 => Self::Int16(number as i16),
            Scalar::UINT16 => Self::Uint16(number as u16),
            Scalar::INT64 => Self::Int64(number),
            Scalar::UINT64 => Self::Uint64(number as u64),
            Scalar::Bool | Scalar::Floating(_) => Self::new(scalar, number as f64),
        }
    }

    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::BOOL,
            Self::Int(_) => Scalar::INT,
            Self::Uint(_) => Scalar::UINT,
            Self::Float(_) => Scalar::FLOAT,
            Self::Double(_) => Scalar::DOUBLE,
            Self::Int8(_) => Scalar::INT8,
            Self::Uint8(_) => Scalar::UINT8,
            Self::Int16(_) => Scalar::INT16,
            Self::Uint16(_) => Scalar::UINT16,
            Self::Int64(_) => Scalar::INT64,
            Self::Uint64(_) => Scalar::UINT64,
            Self::Half(_) => Scalar::FLOAT16,
        }
    }

    /// The nearest `f64`.
    pub(crate) fn number(self) -> f64 {
        match self {
            Self::Bool(value) => value.into(),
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
            Self::Half(value) => value.into(),
        }
    }

    /// Its exact value, if it is a signed integer.
    pub(crate) fn signed(self) -> Option<i64> {
        match self {
            Self::Int64(value) => Some(value),
            _ => self.scalar().is_signed_integer().then(|| self.number() as i64),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Large integers are easier to read in hexadecimal.
        let is_large = self.number() >= 4096.0;
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) if is_large => write!(f, "{value:#x}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Uint(value) if is_large => write!(f, "{value:#x}u"),
            Self::Uint(value) => write!(f, "{value}u"),
            // `Debug` always writes a point or an exponent.
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}lf"),
            // These two have no literals.
            Self::Int8(value) => write!(f, "int8_t({value})"),
            Self::Uint8(value) => write!(f, "uint8_t({value})"),
            // A minus sign is an operator, and its operand would be out of range.
            Self::Int16(value) if is_large || *value == i16::MIN => write!(f, "{value:#x}s"),
            Self::Int16(value) => write!(f, "{value}s"),
            Self::Uint16(value) if is_large => write!(f, "{value:#x}us"),
            Self::Uint16(value) => write!(f, "{value}us"),
            Self::Int64(value) if value.unsigned_abs() >= 4096 => write!(f, "{value:#x}l"),
            Self::Int64(value) => write!(f, "{value}l"),
            Self::Uint64(value) if is_large => write!(f, "{value:#x}ul"),
            Self::Uint64(value) => write!(f, "{value}ul"),
            // With all its digits, so that no rounding is left to the compiler.
            Self::Half(value) => write!(f, "{:?}hf", f64::from(*value)),
        }
    }
}

//! The compiler's scalar types: a kind, and a width that the kind can have.
//!
//! Code whose answer depends on the width matches on it with no wildcard, or asks a method here.
//! A new width is then a compile error wherever it needs a decision.

/// How many bits an integer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntWidth {
    /// `int8_t` and `uint8_t`.
    W8,
    /// `int16_t` and `uint16_t`.
    W16,
    /// `int` and `uint`.
    W32,
    /// `int64_t` and `uint64_t`.
    W64,
}

impl IntWidth {
    /// The number of bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::W8 => 8,
            Self::W16 => 16,
            Self::W32 => 32,
            Self::W64 => 64,
        }
    }
}

/// Which of IEEE 754's binary formats a floating-point number has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatWidth {
    /// `float16_t`
    W16,
    /// `float`
    W32,
    /// `double`
    W64,
}

impl FloatWidth {
    /// The number of bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::W16 => 16,
            Self::W32 => 32,
            Self::W64 => 64,
        }
    }
}

/// The type of one component. Its order is for sorting, and says nothing of what converts to what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    /// Held as 0 or 1.
    Bool,
    /// Two's complement.
    Int(IntWidth),
    /// Unsigned.
    Uint(IntWidth),
    /// Floating point.
    Float(FloatWidth),
}

/// Declares everything that lists the types, so that none can be left out of one list.
macro_rules! scalars {
    ($($constant:ident = $value:expr, $name:literal, $prefix:literal;)*) => {
        /// The constants of [`Scalar`], for tables to import.
        pub mod scalars {
            use super::Scalar;

            $(#[doc = concat!("`", $name, "`")] pub const $constant: Scalar = Scalar::$constant;)*
        }

        impl Scalar {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = $value;)*

            /// Every scalar type, in order.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$constant),*];

            /// Its place in [`Scalar::ALL`].
            pub const fn index(self) -> usize {
                #[expect(clippy::upper_case_acronyms, reason = "they are the constants' names")]
                enum Place { $($constant),* }
                match self {
                    $(Self::$constant => Place::$constant as usize,)*
                }
            }

            const fn spelling(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$constant => ($name, $prefix),)*
                }
            }
        }
    };
}

scalars! {
    BOOL = Self::Bool, "bool", "b";
    INT8 = Self::Int(IntWidth::W8), "int8_t", "i8";
    INT16 = Self::Int(IntWidth::W16), "int16_t", "i16";
    INT = Self::Int(IntWidth::W32), "int", "i";
    INT64 = Self::Int(IntWidth::W64), "int64_t", "i64";
    UINT8 = Self::Uint(IntWidth::W8), "uint8_t", "u8";
    UINT16 = Self::Uint(IntWidth::W16), "uint16_t", "u16";
    UINT = Self::Uint(IntWidth::W32), "uint", "u";
    UINT64 = Self::Uint(IntWidth::W64), "uint64_t", "u64";
    FLOAT16 = Self::Float(FloatWidth::W16), "float16_t", "f16";
    FLOAT = Self::Float(FloatWidth::W32), "float", "";
    DOUBLE = Self::Float(FloatWidth::W64), "double", "d";
}

impl Scalar {
    /// Its name in GLSL.
    pub const fn name(self) -> &'static str {
        self.spelling().0
    }

    /// What the names of its vectors and matrices start with in GLSL.
    pub const fn prefix(self) -> &'static str {
        self.spelling().1
    }

    /// Whether this is a signed or an unsigned integer.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int(_) | Self::Uint(_))
    }

    /// Whether this is a floating-point type of any width.
    pub const fn is_floating(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether it has 8 or 16 bits. A device may be able to store such a type but not to compute.
    pub const fn is_small(self) -> bool {
        self.bits() < 32
    }

    /// The bits of one component in a buffer, where a `bool` is stored as a `uint`.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 32,
            Self::Int(width) | Self::Uint(width) => width.bits(),
            Self::Float(width) => width.bits(),
        }
    }

    /// The size of one component in a buffer.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }
}

#[cfg(test)]
mod tests {
    use super::Scalar;

    #[test]
    fn all_is_in_order_and_index_finds_each() {
        assert!(Scalar::ALL.is_sorted());
        assert_eq!(Scalar::ALL.map(Scalar::index), std::array::from_fn(|index| index));
    }
}

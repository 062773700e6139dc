//! Run-time values: components that are either bits or poison.

use std::fmt;
use std::num::FpCategory;
use std::ops::Deref;

use half::f16;

use crate::{FloatWidth, Numeric, Scalar};

/// One component: the bits of a scalar of any type, or poison.
// Packed, since frames and constants are copied often, and padding would nearly double them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct Lane {
    /// Zero in poison, so that all poison is equal.
    bits: u64,
    is_defined: bool,
}

impl Lane {
    /// The result of undefined behaviour. A pass may replace it by any value.
    pub const POISON: Self = Self { bits: 0, is_defined: false };
    /// Zero of every type, and `false`.
    pub const ZERO: Self = Self::from_bits(0);

    /// A defined component. The bits above its type's width are zero; a bool is 0 or 1.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self { bits, is_defined: true }
    }

    /// `number` as a `scalar`. An integer wraps, a float rounds, and a bool is whether it is not 0.
    #[inline]
    pub fn from_number(number: i64, scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => (number != 0).into(),
            Scalar::Int(width) | Scalar::Uint(width) => {
                Self::from_bits(number.cast_unsigned() & u64::MAX >> (64 - width.bits()))
            }
            // By way of a double it would be rounded twice.
            Scalar::Float(FloatWidth::W32) => (number as f32).into(),
            Scalar::Float(width) => Self::from_real(number as f64, width),
        }
    }

    /// What a specialisation constant becomes when it is given these bits.
    pub fn from_specialization(bits: u32, scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => (bits != 0).into(),
            _ => Self::from_bits(u64::from(bits) & u64::MAX >> (64 - scalar.bits())),
        }
    }

    /// The float of this width that is nearest to `value`.
    #[inline]
    pub fn from_real(value: f64, width: FloatWidth) -> Self {
        match width {
            FloatWidth::W16 => nearest_half(value).into(),
            FloatWidth::W32 => (value as f32).into(),
            FloatWidth::W64 => value.into(),
        }
    }

    /// Its value as a float of this width, unless it is poison.
    #[inline]
    pub fn real(self, width: FloatWidth) -> Option<f64> {
        match width {
            FloatWidth::W16 => f16::read(self).map(f64::from),
            FloatWidth::W32 => f32::read(self).map(f64::from),
            FloatWidth::W64 => f64::read(self),
        }
    }

    /// The bits, unless this is poison.
    #[inline]
    pub const fn bits(self) -> Option<u64> {
        if self.is_defined { Some(self.bits) } else { None }
    }

    /// The low 32 bits, unless this is poison.
    #[inline]
    pub const fn word(self) -> Option<u32> {
        if self.is_defined { Some(self.bits as u32) } else { None }
    }

    /// Its value as a `scalar`, if that is an integer type and this is not poison.
    #[inline]
    pub fn integer(self, scalar: Scalar) -> Option<i128> {
        let (bits, unused) = (self.bits()?, 64 - scalar.bits());
        match scalar {
            Scalar::Int(_) => Some(((bits << unused).cast_signed() >> unused).into()),
            Scalar::Uint(_) => Some(bits.into()),
            Scalar::Bool | Scalar::Float(_) => None,
        }
    }

    /// What sort of number it is as a float of this width, unless it is poison.
    #[inline]
    pub fn category(self, width: FloatWidth) -> Option<FpCategory> {
        match width {
            FloatWidth::W16 => f16::read(self).map(f16::classify),
            FloatWidth::W32 => f32::read(self).map(f32::classify),
            FloatWidth::W64 => f64::read(self).map(f64::classify),
        }
    }

    /// The 64-bit scalar with this low and this high word; poison if either is missing.
    #[inline]
    pub fn from_words([low, high]: [Option<u32>; 2]) -> Self {
        let join = |(low, high)| Self::from_bits(u64::from(high) << 32 | u64::from(low));
        low.zip(high).map(join).into()
    }

    /// The low and the high 32 bits, unless this is poison.
    #[inline]
    pub fn words(self) -> [Option<u32>; 2] {
        [self.word(), self.bits().map(|bits| (bits >> 32) as u32)]
    }

    /// Whether this is poison.
    #[inline]
    pub const fn is_poison(self) -> bool {
        !self.is_defined
    }
}

/// `f16::from_f64` drops low bits before it rounds, so it only gets values that are exact.
pub(super) fn nearest_half(value: f64) -> f16 {
    let exponent = libm::ilogb(value).clamp(f16::MIN_EXP - 1, f16::MAX_EXP);
    let step = libm::ldexp(1.0, exponent + 1 - f16::MANTISSA_DIGITS as i32);
    f16::from_f64(libm::rint(value / step) * step)
}

impl fmt::Debug for Lane {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bits() {
            Some(bits) => write!(formatter, "{bits:#x}"),
            None => formatter.write_str("poison"),
        }
    }
}

/// A Rust type that stands for a [`Scalar`](crate::Scalar).
pub(crate) trait Component: Sized {
    /// The lane's value, unless it is poison.
    fn read(lane: Lane) -> Option<Self>;
}

macro_rules! components {
    ($($ty:ty: |$value:ident| $to_bits:expr, |$bits:ident| $from_bits:expr;)*) => {$(
        impl From<$ty> for Lane {
            #[inline]
            fn from($value: $ty) -> Self {
                Self::from_bits($to_bits)
            }
        }

        impl Component for $ty {
            #[inline]
            fn read(lane: Lane) -> Option<Self> {
                lane.bits().map(|$bits| $from_bits)
            }
        }
    )*};
}

components! {
    bool: |value| u64::from(value), |bits| bits != 0;
    i8: |value| u64::from(value as u8), |bits| bits as i8;
    u8: |value| u64::from(value), |bits| bits as u8;
    i16: |value| u64::from(value as u16), |bits| bits as i16;
    u16: |value| u64::from(value), |bits| bits as u16;
    i64: |value| value as u64, |bits| bits as i64;
    u64: |value| value, |bits| bits;
    f16: |value| u64::from(value.to_bits()), |bits| f16::from_bits(bits as u16);
    i32: |value| u64::from(value as u32), |bits| bits as i32;
    u32: |value| u64::from(value), |bits| bits as u32;
    f32: |value| u64::from(value.to_bits()), |bits| f32::from_bits(bits as u32);
    f64: |value| value.to_bits(), |bits| f64::from_bits(bits);
}

/// `None` is poison.
impl<T: Into<Lane>> From<Option<T>> for Lane {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::POISON, Into::into)
    }
}

/// A scalar, vector or matrix. It dereferences to its components, in column-major order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lanes {
    ty: Numeric,
    components: [Lane; Self::MAX],
}

impl Lanes {
    /// The components of the largest matrix.
    pub const MAX: usize = 16;

    /// A value of type `ty`, or `None` if `ty` is invalid or has another number of components.
    pub fn new(ty: Numeric, components: &[Lane]) -> Option<Self> {
        (ty.is_valid() && components.len() == ty.components())
            .then(|| Self::from_fn(ty, |index| components[index]))
    }

    pub(super) fn from_fn(ty: Numeric, mut component: impl FnMut(usize) -> Lane) -> Self {
        let mut components = [Lane::ZERO; Self::MAX];
        for (index, lane) in components[..ty.components()].iter_mut().enumerate() {
            *lane = component(index);
        }
        Self { ty, components }
    }

    /// The value's type.
    pub fn ty(&self) -> Numeric {
        self.ty
    }
}

impl Deref for Lanes {
    type Target = [Lane];

    #[inline]
    fn deref(&self) -> &[Lane] {
        &self.components[..self.ty.components()]
    }
}

impl fmt::Debug for Lanes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}{:?}", self.ty.kind, &**self)
    }
}

//! Numbers as Amber reads, stores and compares them.

use half::f16;

use crate::{Scalar, ScalarType};

/// What Amber takes the infinity of a half for.
pub(super) const HALF_INFINITY: f32 = 65536.0;

/// A number as it is written. Only a point makes it a float: `1e5` is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i128),
    /// A value like any other, and never the bits of a float.
    Hex(u64),
    Float(f64),
}

impl Number {
    pub(super) fn parse(word: &str) -> Option<Self> {
        if word.eq_ignore_ascii_case("nan") {
            return Some(Self::Float(f64::NAN));
        }
        word.strip_prefix(['-', '.'])
            .unwrap_or(word)
            .chars()
            .next()
            .filter(char::is_ascii_digit)?;
        if let Some(digits) = word.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().map(Self::Hex);
        }
        if word.contains('.') {
            return word.parse().ok().map(Self::Float);
        }
        let fits = |value: &i128| (i64::MIN.into()..=u64::MAX.into()).contains(value);
        word.parse().ok().filter(fits).map(Self::Integer)
    }

    pub(super) fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Hex(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// An integer wraps around, and takes no float.
    pub(super) fn to_scalar(self, kind: ScalarType) -> Option<Scalar> {
        match self {
            _ if kind == ScalarType::FLOAT16 => Some(truncated_half(self.to_f64() as f32)),
            _ if kind.is_floating() => Some(Scalar::from_f64(kind, self.to_f64())),
            Self::Integer(value) => Some(Scalar::from_bits(kind, value as u64)),
            Self::Hex(value) => Some(Scalar::from_bits(kind, value)),
            Self::Float(_) => None,
        }
    }
}

/// Amber cuts off the bits that a half has no room for.
fn truncated_half(value: f32) -> Scalar {
    let cut = f32::from_bits(value.to_bits() & !0x1fff);
    Scalar::Float16(if value.is_nan() { f16::NAN } else { f16::from_f32(cut) })
}

/// Whether Amber can be given this value in a list of data. It mangles the halves that are not
/// normal, and knows one NaN.
pub(super) fn is_storable(value: Scalar) -> bool {
    match value {
        Scalar::Float16(half) => half.is_normal() || half.to_f32() == 0.0,
        _ => !value.to_f64().is_nan(),
    }
}

/// The value that Amber compares for a half in a buffer.
pub(super) fn as_compared(value: Scalar) -> f64 {
    match value {
        Scalar::Float16(half) if half.is_infinite() => HALF_INFINITY.copysign(half.into()).into(),
        Scalar::Float16(half) if !half.is_normal() => 0.0,
        _ => value.to_f64(),
    }
}

/// The place of a value among those of its type, which rises with it. Both zeros have the same.
pub(super) fn rank(value: Scalar) -> i128 {
    let (bits, sign) = (i128::from(value.to_bits()), sign_bit(value.kind()));
    match value.kind() {
        ScalarType::Signed(_) if bits >= sign => bits - 2 * sign,
        ScalarType::Floating(_) if bits >= sign => sign - bits,
        _ => bits,
    }
}

/// The inverse of [`rank`].
pub(super) fn with_rank(kind: ScalarType, rank: i128) -> Scalar {
    let bits = if kind.is_floating() && rank < 0 { sign_bit(kind) - rank } else { rank };
    Scalar::from_bits(kind, bits as u64)
}

/// The ranks of the least and the greatest value of a type.
pub(super) fn ranks(kind: ScalarType) -> [i128; 2] {
    [f64::NEG_INFINITY, f64::INFINITY].map(|end| rank(Scalar::from_f64(kind, end)))
}

fn sign_bit(kind: ScalarType) -> i128 {
    1 << (8 * kind.size() - 1)
}

/// A value as AmberScript has it, but never in hexadecimal.
pub fn amber_decimal(value: Scalar) -> String {
    if value.kind().is_floating() { spell(value) } else { value.to_string() }
}

/// A value as Amber reads it back, which is by way of a double.
pub(super) fn spell(value: Scalar) -> String {
    let wide = value.to_f64();
    let digits = match value {
        Scalar::Uint(0x1_0000..) | Scalar::Uint64(0x1_0000..) => {
            return format!("{:#x}", value.to_bits());
        }
        _ if !value.kind().is_floating() => return value.to_string(),
        _ if wide.is_nan() => return "nan".into(),
        _ if wide.is_infinite() => return format!("{:?}e999", wide.signum()),
        _ => value.to_string(),
    };
    // Rounding twice can give the neighbour of a float.
    let is_kept = digits.parse().is_ok_and(|it: f64| it as f32 == wide as f32);
    let digits = if is_kept { digits } else { format!("{wide:?}") };
    if digits.contains('.') { digits } else { digits.replace('e', ".0e") }
}

/// The step of 8 bits that a channel is at, if it is at one.
pub(super) fn step(channel: f32) -> Option<u8> {
    Some((channel * 255.0).round() as u8).filter(|&step| f32::from(step) / 255.0 == channel)
}

/// The value of this type at the start of `bytes`.
pub(super) fn load(kind: ScalarType, bytes: &[u8]) -> Scalar {
    let bytes = bytes.iter().take(kind.size() as usize);
    Scalar::from_bits(kind, bytes.rfold(0, |all, &byte| all << 8 | u64::from(byte)))
}

/// The inverse of [`load`].
pub(super) fn store(value: Scalar, bytes: &mut [u8]) {
    let size = value.kind().size() as usize;
    bytes[..size].copy_from_slice(&value.to_bits().to_le_bytes()[..size]);
}

/// A number of less than 32 bits as one of 32. Either gives a vertex input the same value.
pub(super) fn widen(value: Scalar) -> Scalar {
    let kind = match value.kind() {
        kind if kind.size() >= 4 => return value,
        ScalarType::Signed(_) => ScalarType::INT,
        ScalarType::Unsigned(_) => ScalarType::UINT,
        ScalarType::Floating(_) => ScalarType::FLOAT,
    };
    Scalar::from_f64(kind, value.to_f64())
}

/// The integer that has the bits of a float.
pub(super) fn as_bits(value: Scalar) -> Scalar {
    let kind = match value.kind() {
        ScalarType::FLOAT16 => ScalarType::UINT16,
        ScalarType::FLOAT => ScalarType::UINT,
        ScalarType::DOUBLE => ScalarType::UINT64,
        integer => integer,
    };
    Scalar::from_bits(kind, value.to_bits())
}

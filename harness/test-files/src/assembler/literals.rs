//! Numbers and strings as words.

use std::fmt;

#[derive(Clone, Copy)]
pub(super) enum NumberType {
    Integer { bits: u32, is_signed: bool },
    Float { bits: u32 },
}

impl NumberType {
    pub(super) const WORD: Self = Self::Integer { bits: 32, is_signed: false };

    /// None if `text` is no number, or does not fit.
    pub(super) fn encode(self, text: &str) -> Option<Vec<u32>> {
        let (is_negative, digits) = match text.strip_prefix('-') {
            Some(digits) => (true, digits),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        digits.starts_with(|c: char| c.is_ascii_digit() || c == '.').then_some(())?;
        let hex = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"));
        let (Self::Integer { bits, .. } | Self::Float { bits }) = self;
        (1..=64).contains(&bits).then_some(())?;
        let pattern = match self {
            Self::Integer { is_signed, .. } => {
                let radix = if digits.starts_with('0') { 8 } else { 10 };
                let (digits, radix) = hex.map_or((digits, radix), |digits| (digits, 16));
                let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
                let (value, all) = (if is_negative { -size } else { size }, 1 << bits);
                // Hexadecimal digits give the bits, even of a signed number.
                let is_bits = !is_signed || (hex.is_some() && !is_negative);
                let allowed = if is_bits { 0..all } else { -all / 2..all / 2 };
                allowed.contains(&value).then_some(())?;
                (if is_signed && value >= all / 2 { value - all } else { value }) as u64
            }
            Self::Float { .. } => float(digits, hex, bits)? | u64::from(is_negative) << (bits - 1),
        };
        Some([pattern as u32, (pattern >> 32) as u32][..bits.div_ceil(32) as usize].into())
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer { bits, is_signed: true } => write!(f, "an integer of {bits} bits"),
            Self::Integer { bits, .. } => write!(f, "an unsigned integer of {bits} bits"),
            Self::Float { bits } => write!(f, "a float of {bits} bits"),
        }
    }
}

/// The bits of a number with no sign. `hex` is what follows its `0x`.
fn float(digits: &str, hex: Option<&str>, bits: u32) -> Option<u64> {
    if let Some(hex) = hex {
        let (mantissa, exponent) = hex.split_once(['p', 'P'])?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mantissa = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        return truncated(mantissa, exponent, bits);
    }
    let single = || digits.parse().ok().filter(|it: &f32| it.is_finite());
    match bits {
        // Whole multiples of the least half.
        16 => truncated((single().filter(|&it| it < 65536.0)? * 24_f32.exp2()) as u64, -24, bits),
        32 => Some(single()?.to_bits().into()),
        64 => digits.parse().ok().filter(|it: &f64| it.is_finite()).map(f64::to_bits),
        _ => None,
    }
}

/// `mantissa` times 2 to the `exponent`, rounded towards 0. The exponent after the greatest gives
/// infinity and the NaNs.
fn truncated(mantissa: u64, exponent: i64, bits: u32) -> Option<u64> {
    let (fraction_bits, bias) = match bits {
        16 => (10, 15),
        32 => (23, 127),
        64 => (52, 1023),
        _ => return None,
    };
    let Some(top) = mantissa.checked_ilog2() else { return Some(0) };
    let scale = (exponent + i64::from(top)).max(1 - bias);
    (scale <= bias + 1).then_some(())?;
    let shift = exponent - scale + fraction_bits;
    let distance = shift.unsigned_abs().min(64) as u32;
    let kept = if shift < 0 { mantissa.unbounded_shr(distance) } else { mantissa << distance };
    // The leading 1 of a normal number carries into the exponent.
    Some((((scale + bias - 1) as u64) << fraction_bits) + kept)
}

/// With its final zero.
pub(super) fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

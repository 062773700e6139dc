//! Floats stored in narrow fields, as the pack operations and image formats have them.

use half::f16;

/// How a float is held in a field of some width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// 0 to 1 in equal steps.
    Unorm,
    /// -1 to 1 in equal steps.
    Snorm,
    /// IEEE 754 binary16.
    Half,
}

/// The low `width` bits, for a width of 0 to 32.
pub(crate) fn low_bits(width: u32) -> u32 {
    ((1_u64 << width) - 1) as u32
}

/// The low `width` bits as a signed number, for a width of 1 to 32.
pub(crate) fn sign_extend(field: u32, width: u32) -> i32 {
    ((field << (32 - width)) as i32) >> (32 - width)
}

impl Encoding {
    /// The nearest field of `width` bits.
    pub(crate) fn encode(self, value: f32, width: u32) -> u32 {
        let steps = |lowest: f32, count: u32| libm::rintf(value.clamp(lowest, 1.0) * count as f32);
        match self {
            Self::Unorm => steps(0.0, low_bits(width)) as u32,
            Self::Snorm => steps(-1.0, low_bits(width - 1)) as i32 as u32 & low_bits(width),
            Self::Half => f16::from_f32(value).to_bits().into(),
        }
    }

    /// The value of a field of `width` bits.
    pub(crate) fn decode(self, field: u32, width: u32) -> f32 {
        match self {
            Self::Unorm => field as f32 / low_bits(width) as f32,
            Self::Snorm => {
                (sign_extend(field, width) as f32 / low_bits(width - 1) as f32).max(-1.0)
            }
            Self::Half => f16::from_bits(field as u16).to_f32(),
        }
    }
}

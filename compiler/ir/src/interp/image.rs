//! Images, and what each format does to a texel stored in it.

use crate::eval::{Encoding, low_bits};
use crate::{ImageFormat, Lane, Scalar};

/// How a format holds each component.
#[derive(Clone, Copy)]
enum Channel {
    Float,
    /// A float with five exponent bits and no sign.
    UnsignedFloat,
    Encoded(Encoding),
    Int,
    Uint,
}

/// A format's kind of channel, and the width of each channel that it has.
fn channels(format: ImageFormat) -> (Channel, &'static [u32]) {
    use Channel::{Float, Int, Uint, UnsignedFloat};
    use ImageFormat as F;
    const HALF: Channel = Channel::Encoded(Encoding::Half);
    const UNORM: Channel = Channel::Encoded(Encoding::Unorm);
    const SNORM: Channel = Channel::Encoded(Encoding::Snorm);
    match format {
        F::Rgba32f => (Float, &[32; 4]),
        F::Rg32f => (Float, &[32; 2]),
        F::R32f => (Float, &[32]),
        F::Rgba16f => (HALF, &[16; 4]),
        F::Rg16f => (HALF, &[16; 2]),
        F::R16f => (HALF, &[16]),
        F::R11fG11fB10f => (UnsignedFloat, &[11, 11, 10]),
        F::Rgba16 => (UNORM, &[16; 4]),
        F::Rg16 => (UNORM, &[16; 2]),
        F::R16 => (UNORM, &[16]),
        F::Rgb10A2 => (UNORM, &[10, 10, 10, 2]),
        F::Rgba8 => (UNORM, &[8; 4]),
        F::Rg8 => (UNORM, &[8; 2]),
        F::R8 => (UNORM, &[8]),
        F::Rgba16Snorm => (SNORM, &[16; 4]),
        F::Rg16Snorm => (SNORM, &[16; 2]),
        F::R16Snorm => (SNORM, &[16]),
        F::Rgba8Snorm => (SNORM, &[8; 4]),
        F::Rg8Snorm => (SNORM, &[8; 2]),
        F::R8Snorm => (SNORM, &[8]),
        F::Rgba32i => (Int, &[32; 4]),
        F::Rg32i => (Int, &[32; 2]),
        F::R32i => (Int, &[32]),
        F::Rgba16i => (Int, &[16; 4]),
        F::Rg16i => (Int, &[16; 2]),
        F::R16i => (Int, &[16]),
        F::Rgba8i => (Int, &[8; 4]),
        F::Rg8i => (Int, &[8; 2]),
        F::R8i => (Int, &[8]),
        F::Rgba32ui => (Uint, &[32; 4]),
        F::Rg32ui => (Uint, &[32; 2]),
        F::R32ui => (Uint, &[32]),
        F::Rgba16ui => (Uint, &[16; 4]),
        F::Rg16ui => (Uint, &[16; 2]),
        F::R16ui => (Uint, &[16]),
        F::Rgb10A2ui => (Uint, &[10, 10, 10, 2]),
        F::Rgba8ui => (Uint, &[8; 4]),
        F::Rg8ui => (Uint, &[8; 2]),
        F::R8ui => (Uint, &[8]),
        F::R64i => (Int, &[64]),
        F::R64ui => (Uint, &[64]),
    }
}

impl Channel {
    /// What a load gives after `bits` were stored in a channel of `width` bits.
    fn narrow(self, bits: u32, width: u32) -> u32 {
        let real = f32::from_bits(bits);
        match self {
            Self::Float => bits,
            Self::UnsignedFloat => unsigned_float(real, width - 5).to_bits(),
            Self::Encoded(encoding) => {
                encoding.decode(encoding.encode(real, width), width).to_bits()
            }
            Self::Int => {
                let highest = low_bits(width - 1) as i32;
                (bits as i32).clamp(-highest - 1, highest) as u32
            }
            Self::Uint => bits.min(low_bits(width)),
        }
    }
}

/// The nearest float that has the exponent of a half, `mantissa` bits and no sign.
fn unsigned_float(value: f32, mantissa: u32) -> f32 {
    if value <= 0.0 {
        return 0.0;
    }
    if !value.is_finite() {
        return value;
    }
    let step_at = |exponent: i32| libm::ldexpf(1.0, exponent.clamp(-14, 15) - mantissa as i32);
    let step = step_at(libm::ilogbf(value));
    (libm::rintf(value / step) * step).min(65536.0 - step_at(15))
}

/// An image. Its texels are held as a load gives them: four components.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    format: ImageFormat,
    size: [u32; 3],
    texels: Vec<[Lane; 4]>,
}

impl Image {
    /// An image of `size` texels, width first, that are all poison. Layers and the faces of cubes
    /// count as its depth.
    pub fn new(format: ImageFormat, size: [u32; 3]) -> Self {
        let count = size.into_iter().map(|length| length as usize).product();
        Self { format, size, texels: vec![[Lane::POISON; 4]; count] }
    }

    /// Its width, height and depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The kind of a texel's components.
    pub fn kind(&self) -> Scalar {
        self.format.scalar()
    }

    fn index(&self, position: [u32; 3]) -> Option<usize> {
        position.into_iter().zip(self.size).try_rfold(0, |outer, (at, length)| {
            (at < length).then(|| outer * length as usize + at as usize)
        })
    }

    /// The texel at `position`; zeros outside the image.
    pub fn load(&self, position: [u32; 3]) -> [Lane; 4] {
        self.index(position).map_or([Lane::ZERO; 4], |index| self.texels[index])
    }

    /// Stores `texel`, rounded and clamped to the format, unless `position` is outside the image.
    /// Channels that the format lacks read as 0, or as 1 for alpha.
    pub fn store(&mut self, position: [u32; 3], texel: [Lane; 4]) {
        let Some(index) = self.index(position) else { return };
        let (channel, widths) = channels(self.format);
        let one = if self.kind() == Scalar::FLOAT { 1.0_f32.into() } else { 1.into() };
        let mut narrowed = [Lane::ZERO, Lane::ZERO, Lane::ZERO, one];
        for ((stored, given), &width) in narrowed.iter_mut().zip(texel).zip(widths) {
            let narrowed = || given.word().map(|bits| channel.narrow(bits, width)).into();
            *stored = if width == u64::BITS { given } else { narrowed() };
        }
        self.texels[index] = narrowed;
    }
}

//! OpenGL's images in host memory, and the names of their formats.

use shakedown_test_files::{Scalar, Stop, TextureFormat};

/// How a format holds one component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    Float32,
    Int32,
    Unorm8,
}

impl Channel {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::Float32 | Self::Int32 => 4,
            Self::Unorm8 => 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) channel: Channel,
    pub(crate) channels: usize,
    pub(crate) gl: u32,
}

const FORMATS: [(&str, Channel, usize, u32); 7] = [
    ("r32f", Channel::Float32, 1, glow::R32F),
    ("rg32f", Channel::Float32, 2, glow::RG32F),
    ("rgba32f", Channel::Float32, 4, glow::RGBA32F),
    ("r32i", Channel::Int32, 1, glow::R32I),
    ("rg32i", Channel::Int32, 2, glow::RG32I),
    ("rgba32i", Channel::Int32, 4, glow::RGBA32I),
    ("rgba8", Channel::Unorm8, 4, glow::RGBA8),
];

/// A 2D image. `bytes` holds exactly its texels, row by row with no padding.
pub(crate) struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) format: Format,
    pub(crate) bytes: Vec<u8>,
}

impl Image {
    pub(crate) fn new(
        size: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<Self, Stop> {
        let row = FORMATS.into_iter().find(|row| row.0 == format.qualifier());
        let (_, channel, channels, gl) =
            row.ok_or_else(|| Stop::Unsupported(format!("the texture format {format}")))?;
        let mut bytes = Vec::new();
        for component in texels.flat_map(|texel| texel.into_iter().take(channels)) {
            match channel {
                Channel::Unorm8 => bytes.push((component.to_f64() * 255.0).round() as u8),
                Channel::Float32 | Channel::Int32 => {
                    bytes.extend((component.to_bits() as u32).to_ne_bytes())
                }
            }
        }
        bytes.resize(size[0] as usize * size[1] as usize * channels * channel.size(), 0);
        Ok(Self { size, format: Format { channel, channels, gl }, bytes })
    }

    /// A texel of a floating-point or normalised format.
    pub(crate) fn texel(&self, [x, y]: [u32; 2]) -> [f32; 4] {
        let Format { channel, channels, .. } = self.format;
        let first = (y as usize * self.size[0] as usize + x as usize) * channels;
        let stored = self.bytes.chunks(channel.size()).skip(first).take(channels);
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for (component, bytes) in texel.iter_mut().zip(stored) {
            *component = match channel {
                Channel::Float32 | Channel::Int32 => {
                    f32::from_ne_bytes(std::array::from_fn(|at| bytes[at]))
                }
                Channel::Unorm8 => f32::from(bytes[0]) / 255.0,
            };
        }
        texel
    }
}

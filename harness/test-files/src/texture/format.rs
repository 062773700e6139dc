//! The formats of textures: their names in each API, and their texels in memory.

use std::fmt;

use half::f16;

use crate::{Scalar, ScalarType};

/// A sized internal format, held as the GLSL format qualifier that matches it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextureFormat(String);

/// How a format holds one component, with its number of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Unorm(u8),
    Snorm(u8),
    Int(u8),
    Uint(u8),
    Float16,
    Float32,
}

/// The end of a qualifier, and that of Vulkan's name.
const CHANNELS: [(Channel, &str, &str); 12] = [
    (Channel::Unorm(8), "8", "UNORM"),
    (Channel::Unorm(16), "16", "UNORM"),
    (Channel::Snorm(8), "8_snorm", "SNORM"),
    (Channel::Snorm(16), "16_snorm", "SNORM"),
    (Channel::Int(8), "8i", "SINT"),
    (Channel::Int(16), "16i", "SINT"),
    (Channel::Int(32), "32i", "SINT"),
    (Channel::Uint(8), "8ui", "UINT"),
    (Channel::Uint(16), "16ui", "UINT"),
    (Channel::Uint(32), "32ui", "UINT"),
    (Channel::Float16, "16f", "SFLOAT"),
    (Channel::Float32, "32f", "SFLOAT"),
];
const DEPTH: &str = "depth_component";
/// The start of a qualifier, and the letters of Vulkan's name.
const COMPONENTS: [(&str, &str); 4] = [("r", "R"), ("rg", "RG"), ("rgba", "RGBA"), (DEPTH, "D")];

impl Channel {
    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Unorm(bits) | Self::Snorm(bits) | Self::Int(bits) | Self::Uint(bits) => {
                usize::from(bits / 8)
            }
            Self::Float16 => 2,
            Self::Float32 => 4,
        }
    }

    /// The integer that stands for 1, if it is normalised.
    pub fn steps(self) -> Option<f64> {
        match self {
            Self::Unorm(bits) => Some(steps(bits)),
            Self::Snorm(bits) => Some(steps(bits - 1)),
            _ => None,
        }
    }

    /// Only its low bytes count.
    fn encode(self, value: Scalar) -> u32 {
        let number = value.to_f64();
        match self {
            Self::Unorm(bits) => (number.clamp(0.0, 1.0) * steps(bits)).round() as u32,
            Self::Snorm(bits) => (number.clamp(-1.0, 1.0) * steps(bits - 1)).round() as i32 as u32,
            Self::Float16 => f16::from_f64(number).to_bits().into(),
            Self::Int(_) | Self::Uint(_) | Self::Float32 => value.to_bits() as u32,
        }
    }

    fn decode(self, word: u32) -> Scalar {
        let above = 32 - 8 * self.size();
        let (signed, unsigned) = ((word << above).cast_signed() >> above, word << above >> above);
        match self {
            Self::Unorm(bits) => Scalar::Float((f64::from(unsigned) / steps(bits)) as f32),
            Self::Snorm(bits) => {
                Scalar::Float((f64::from(signed) / steps(bits - 1)).max(-1.0) as f32)
            }
            Self::Int(_) => Scalar::Int(signed),
            Self::Uint(_) => Scalar::Uint(unsigned),
            Self::Float16 => Scalar::Float(f16::from_bits(word as u16).into()),
            Self::Float32 => Scalar::Float(f32::from_bits(word)),
        }
    }
}

fn steps(bits: u8) -> f64 {
    f64::from((1_u32 << bits) - 1)
}

impl TextureFormat {
    /// The format for a GLSL qualifier such as `rgba8` or `r32i`. One of depths is named as in
    /// OpenGL: `depth_component32f`.
    pub fn from_qualifier(qualifier: &str) -> Self {
        Self(qualifier.to_owned())
    }

    pub fn qualifier(&self) -> &str {
        &self.0
    }

    /// The kind of value that a shader reads from a texel.
    pub fn kind(&self) -> ScalarType {
        match self.0.as_bytes() {
            [.., b'u', b'i'] => ScalarType::UINT,
            [.., b'i'] => ScalarType::INT,
            _ => ScalarType::FLOAT,
        }
    }

    pub fn is_depth(&self) -> bool {
        self.0.starts_with(DEPTH)
    }

    pub(crate) fn from_gl_name(name: &str) -> Option<Self> {
        let sized = if name == "GL_RGBA" { "RGBA8" } else { name.strip_prefix("GL_")? };
        Some(Self(sized.to_ascii_lowercase()))
    }

    /// Its channel, and the two parts of Vulkan's name.
    fn parts(&self) -> Option<(Channel, &'static str, &'static str)> {
        let (start, end) = self.0.split_at(self.0.find(|it: char| it.is_ascii_digit())?);
        let (_, letters) = COMPONENTS.into_iter().find(|row| row.0 == start)?;
        let (channel, _, number) = CHANNELS.into_iter().find(|row| row.1 == end)?;
        let exists = start != DEPTH || matches!(channel, Channel::Unorm(16) | Channel::Float32);
        exists.then_some((channel, letters, number))
    }

    /// How it holds a component and how many it has, if its texels can be given in memory.
    pub fn storage(&self) -> Option<(Channel, usize)> {
        self.parts().map(|(channel, letters, _)| (channel, letters.len()))
    }

    /// Such as `R8G8B8A8_UNORM`, if it has a [`storage`](Self::storage).
    pub fn vulkan_name(&self) -> Option<String> {
        let (channel, letters, number) = self.parts()?;
        let sized = letters.chars().map(|letter| format!("{letter}{}", channel.size() * 8));
        Some(format!("{}_{number}", sized.collect::<String>()))
    }

    pub fn from_vulkan_name(name: &str) -> Option<Self> {
        let with_start = |start| CHANNELS.map(|(_, end, _)| Self(format!("{start}{end}")));
        let mut all = COMPONENTS.into_iter().flat_map(|(start, _)| with_start(start));
        all.find(|format| format.vulkan_name().is_some_and(|it| it == name))
    }

    /// Makes texels what a shader reads once they are stored. Numbers of another type stay.
    pub(crate) fn round(&self, texels: &mut [[Scalar; 4]]) {
        let Some((channel, count)) = self.storage() else { return };
        let (kind, missing) = (self.kind(), self.decode(&[]));
        for texel in texels.iter_mut().filter(|it| it.iter().all(|value| value.kind() == kind)) {
            *texel = std::array::from_fn(|at| match at < count {
                true => channel.decode(channel.encode(texel[at])),
                false => missing[at],
            });
        }
    }

    /// Appends a texel, lowest byte first. A format with no storage appends nothing.
    pub fn encode(&self, texel: [Scalar; 4], bytes: &mut Vec<u8>) {
        let Some((channel, count)) = self.storage() else { return };
        for &value in &texel[..count] {
            bytes.extend(&channel.encode(value).to_le_bytes()[..channel.size()]);
        }
    }

    /// The texel at the start of `bytes`. Components that are not there are 0, 0, 0 and 1.
    pub fn decode(&self, bytes: &[u8]) -> [Scalar; 4] {
        let mut texel = [0.0, 0.0, 0.0, 1.0].map(|it| Scalar::from_f64(self.kind(), it));
        let Some((channel, count)) = self.storage() else { return texel };
        for (value, bytes) in texel[..count].iter_mut().zip(bytes.chunks_exact(channel.size())) {
            *value = channel.decode(bytes.iter().rfold(0, |all, &it| all << 8 | u32::from(it)));
        }
        texel
    }
}

impl fmt::Display for TextureFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GL_{}", self.0.to_ascii_uppercase())
    }
}

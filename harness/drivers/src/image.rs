//! OpenGL's images in host memory, and the names of their formats.

use shakedown_test_files::{Channel, Scalar, Stop, TextureFormat};

/// The internal format, and the `format` and `type` of texels in memory.
pub(crate) fn formats(format: &TextureFormat) -> Result<[u32; 3], Stop> {
    let lacking = || Stop::unsupported_format(format);
    let (channel, channels) =
        format.storage().filter(|_| !format.is_depth()).ok_or_else(lacking)?;
    let (internal, ty) = match channel {
        Channel::Unorm(8) => ([glow::R8, glow::RG8, glow::RGBA8], glow::UNSIGNED_BYTE),
        Channel::Unorm(_) => ([glow::R16, glow::RG16, glow::RGBA16], glow::UNSIGNED_SHORT),
        Channel::Float32 => ([glow::R32F, glow::RG32F, glow::RGBA32F], glow::FLOAT),
        Channel::Int(32) => ([glow::R32I, glow::RG32I, glow::RGBA32I], glow::INT),
        Channel::Uint(32) => ([glow::R32UI, glow::RG32UI, glow::RGBA32UI], glow::UNSIGNED_INT),
        Channel::Int(_) | Channel::Uint(_) => return Err(lacking()),
    };
    let order = match format.kind().is_floating() {
        true => [glow::RED, glow::RG, glow::RGBA],
        false => [glow::RED_INTEGER, glow::RG_INTEGER, glow::RGBA_INTEGER],
    };
    Ok([internal[channels / 2], order[channels / 2], ty])
}

/// A 2D image. `bytes` holds exactly its texels, row by row with no padding.
pub(crate) struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) format: TextureFormat,
    pub(crate) channel: Channel,
    pub(crate) channels: usize,
    pub(crate) bytes: Vec<u8>,
}

impl Image {
    pub(crate) fn new(
        size: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<Self, Stop> {
        let (channel, channels) =
            format.storage().ok_or_else(|| Stop::unsupported_format(format))?;
        let mut bytes = Vec::new();
        texels.for_each(|texel| format.encode(texel, &mut bytes));
        bytes.resize(size[0] as usize * size[1] as usize * channels * channel.size(), 0);
        Ok(Self { size, format: format.clone(), channel, channels, bytes })
    }

    pub(crate) fn texel(&self, [x, y]: [u32; 2]) -> [Scalar; 4] {
        let index = y as usize * self.size[0] as usize + x as usize;
        self.format.decode(&self.bytes[index * self.channels * self.channel.size()..])
    }
}

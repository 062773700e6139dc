//! OpenGL's images in host memory, and the names of their formats.

use shakedown_test_files::{Channel, Scalar, Stop, Texture, TextureFormat};

/// The internal format, and the `format` and `type` of texels in memory.
pub(crate) fn formats(format: &TextureFormat) -> Result<[u32; 3], Stop> {
    use glow::{BYTE, FLOAT, HALF_FLOAT, INT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
    let (channel, channels) = format.storage().ok_or_else(|| Stop::unsupported_format(format))?;
    let (internal, ty) = match channel {
        Channel::Float32 if format.is_depth() => ([glow::DEPTH_COMPONENT32F; 3], FLOAT),
        _ if format.is_depth() => ([glow::DEPTH_COMPONENT16; 3], UNSIGNED_SHORT),
        Channel::Unorm(8) => ([glow::R8, glow::RG8, glow::RGBA8], UNSIGNED_BYTE),
        Channel::Unorm(_) => ([glow::R16, glow::RG16, glow::RGBA16], UNSIGNED_SHORT),
        Channel::Snorm(8) => ([glow::R8_SNORM, glow::RG8_SNORM, glow::RGBA8_SNORM], BYTE),
        Channel::Snorm(_) => ([glow::R16_SNORM, glow::RG16_SNORM, glow::RGBA16_SNORM], SHORT),
        Channel::Float16 => ([glow::R16F, glow::RG16F, glow::RGBA16F], HALF_FLOAT),
        Channel::Float32 => ([glow::R32F, glow::RG32F, glow::RGBA32F], FLOAT),
        Channel::Int(8) => ([glow::R8I, glow::RG8I, glow::RGBA8I], BYTE),
        Channel::Int(16) => ([glow::R16I, glow::RG16I, glow::RGBA16I], SHORT),
        Channel::Int(_) => ([glow::R32I, glow::RG32I, glow::RGBA32I], INT),
        Channel::Uint(8) => ([glow::R8UI, glow::RG8UI, glow::RGBA8UI], UNSIGNED_BYTE),
        Channel::Uint(16) => ([glow::R16UI, glow::RG16UI, glow::RGBA16UI], UNSIGNED_SHORT),
        Channel::Uint(_) => ([glow::R32UI, glow::RG32UI, glow::RGBA32UI], UNSIGNED_INT),
    };
    let order = match format.kind().is_floating() {
        _ if format.is_depth() => [glow::DEPTH_COMPONENT; 3],
        true => [glow::RED, glow::RG, glow::RGBA],
        false => [glow::RED_INTEGER, glow::RG_INTEGER, glow::RGBA_INTEGER],
    };
    Ok([internal[channels / 2], order[channels / 2], ty])
}

/// `bytes` holds exactly its texels, row by row and layer by layer with no padding.
pub(crate) struct Image {
    /// Its shape and its format.
    pub(crate) texture: Texture,
    texel_size: usize,
    pub(crate) bytes: Vec<u8>,
}

impl Image {
    pub(crate) fn new(
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<Self, Stop> {
        let format = &texture.format;
        let (channel, channels) =
            format.storage().ok_or_else(|| Stop::unsupported_format(format))?;
        let (texel_size, mut bytes) = (channels * channel.size(), Vec::new());
        texels.for_each(|texel| format.encode(texel, &mut bytes));
        bytes.resize(texture.texel_count(0) * texel_size, 0);
        Ok(Self { texture: texture.clone(), texel_size, bytes })
    }

    pub(crate) fn texel(&self, position: [u32; 3]) -> [Scalar; 4] {
        self.texture.format.decode(&self.bytes[self.texture.index(position) * self.texel_size..])
    }
}

//! Fills the textures that take no upload: buffer textures and multisampled ones.

use glow::HasContext;
use shakedown_test_files::{Rect, Stop, TextureFormat, TextureTarget};

use super::canvas::clear;
use super::objects::{Buffer, Framebuffer, Texture};
use crate::image::formats;

impl Texture<'_> {
    /// For the buffer texture that is bound.
    pub(super) fn fill_buffer(&mut self, format: &TextureFormat, bytes: &[u8]) -> Result<(), Stop> {
        type Attach = unsafe extern "system" fn(u32, u32, u32);
        let (target, [storage, ..]) = (glow::TEXTURE_BUFFER, formats(format)?);
        // SAFETY: this is the function's type.
        let attach: Attach = unsafe { self.gl.function("glTexBuffer") }?;
        let buffer = self.buffer.insert(Buffer::filled(self.gl, target, bytes)?);
        // SAFETY: the context is current, and has buffer textures, since one is bound.
        unsafe { attach(target, storage, buffer.name.0.get()) };
        self.gl.check(|| format!("a buffer texture of {format}"))
    }

    /// For the multisampled texture that is bound. It clears one texel after the other.
    pub(super) fn fill_samples(&self, source: &shakedown_test_files::Texture) -> Result<(), Stop> {
        let (gl, target) = (self.gl, glow::TEXTURE_2D_MULTISAMPLE);
        let [storage, ..] = formats(&source.format)?;
        let [samples, width, height] =
            [TextureTarget::SAMPLES, source.width, source.height].map(u32::cast_signed);
        let _framebuffer = Framebuffer::new(gl)?;
        // SAFETY: the context is current, and has multisampled textures, since one is bound.
        unsafe {
            if gl.is_es() {
                gl.calls.tex_storage_2d_multisample(target, samples, storage, width, height, true);
            } else {
                let storage = storage.cast_signed();
                gl.calls.tex_image_2d_multisample(target, samples, storage, width, height, true);
            }
            let point = glow::COLOR_ATTACHMENT0;
            gl.calls.framebuffer_texture_2d(glow::FRAMEBUFFER, point, target, Some(self.name), 0);
        }
        let positions = Rect::whole([source.width, source.height]).positions();
        for (position, texel) in positions.zip(source.texels(0)) {
            clear(gl, glow::COLOR, Rect::pixel(position), texel);
        }
        gl.check(|| format!("a multisampled texture of {}", source.format))
    }
}

//! Puts an image on its unit, and reads it back.

use glow::{HasContext, PixelPackData};
use shakedown_test_files::{Channel, Stop, TextureFormat, TextureTarget};

use super::Gl;
use super::objects::{Framebuffer, Texture};
use super::texels::{parts, target_of, upload_image};
use crate::image::{Image, formats};

impl<'a> Texture<'a> {
    /// A copy of `image`, on the texture unit and the image unit of this number.
    pub(super) fn new(gl: &'a Gl, unit: u32, image: &Image) -> Result<Self, Stop> {
        let (calls, target) = (&gl.calls, target_of(&image.texture));
        let [storage, ..] = formats(&image.texture.format)?;
        let mut texture = Self::empty(gl, unit, target)?;
        gl.check(|| format!("a {} image on unit {unit}", image.texture.target))?;
        let is_buffer = image.texture.target == TextureTarget::Buffer;
        match is_buffer {
            true => texture.fill_buffer(&image.texture.format, &image.bytes)?,
            false => upload_image(gl, &image.texture, &image.bytes)?,
        }
        let parameters = [
            (glow::TEXTURE_MIN_FILTER, glow::NEAREST),
            (glow::TEXTURE_MAG_FILTER, glow::NEAREST),
            (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
            (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
        ];
        let (name, is_layered) = (Some(texture.name), target != glow::TEXTURE_2D);
        // SAFETY: the context is current.
        unsafe {
            for (parameter, value) in parameters.into_iter().filter(|_| !is_buffer) {
                calls.tex_parameter_i32(target, parameter, value.cast_signed());
            }
            calls.bind_image_texture(unit, name, 0, is_layered, 0, glow::READ_WRITE, storage);
        }
        gl.check(|| format!("the image on unit {unit}"))?;
        Ok(texture)
    }

    /// Copies the texture into the image that it was made from.
    pub(super) fn read(&self, image: &mut Image) -> Result<(), Stop> {
        match &self.buffer {
            Some(buffer) => buffer.read(&mut image.bytes)?,
            None if self.gl.is_es() => self.read_layers(image)?,
            None => self.read_whole(image)?,
        }
        self.gl.check(|| "reading an image back".into())
    }

    fn read_whole(&self, Image { texture, bytes, .. }: &mut Image) -> Result<(), Stop> {
        let (calls, [_, format, ty]) = (&self.gl.calls, formats(&texture.format)?);
        let size = bytes.len() / parts(texture).count();
        // SAFETY: the context is current, and each part has room for rows with no padding.
        unsafe {
            calls.bind_texture(target_of(texture), Some(self.name));
            calls.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            for (target, part) in parts(texture).zip(bytes.chunks_mut(size)) {
                calls.get_tex_image(target, 0, format, ty, PixelPackData::Slice(Some(part)));
            }
        }
        Ok(())
    }

    /// OpenGL ES reads only a framebuffer, and that only in four channels of a few types.
    fn read_layers(&self, Image { texture, bytes, .. }: &mut Image) -> Result<(), Stop> {
        let (calls, target, point) =
            (&self.gl.calls, glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        let (qualifier, texel_size) = match texture.format.storage().map(|it| it.0) {
            Some(Channel::Unorm(8)) => ("rgba8", 4),
            Some(Channel::Snorm(8)) => ("rgba8_snorm", 4),
            Some(Channel::Int(_)) => ("rgba32i", 16),
            Some(Channel::Uint(_)) => ("rgba32ui", 16),
            _ => ("rgba32f", 16),
        };
        let wide = TextureFormat::from_qualifier(qualifier);
        let ([_, format, ty], [width, height, depth]) = (formats(&wide)?, texture.size(0));
        let mut layer = vec![0; width as usize * height as usize * texel_size];
        let (_framebuffer, name, mut all) =
            (Framebuffer::new(self.gl)?, Some(self.name), Vec::new());
        for z in 0..depth {
            let texels = PixelPackData::Slice(Some(&mut layer));
            // SAFETY: the context is current, and `layer` has four channels for every texel.
            unsafe {
                match texture.target {
                    TextureTarget::D2 | TextureTarget::Cube => {
                        let part = parts(texture).start() + z;
                        calls.framebuffer_texture_2d(target, point, part, name, 0);
                    }
                    _ => calls.framebuffer_texture_layer(target, point, name, 0, z.cast_signed()),
                }
                let [width, height] = [width, height].map(u32::cast_signed);
                calls.read_pixels(0, 0, width, height, format, ty, texels);
            }
            layer
                .chunks(texel_size)
                .for_each(|it| texture.format.encode(wide.decode(it), &mut all));
        }
        *bytes = all;
        Ok(())
    }
}

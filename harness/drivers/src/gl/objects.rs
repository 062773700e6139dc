//! Buffers, textures and framebuffers. Dropping one deletes it, which also unbinds it.

use glow::{HasContext, PixelPackData, PixelUnpackData};
use shakedown_test_files::Stop;

use super::Gl;
use crate::Fault;
use crate::image::{Image, formats};

pub(super) struct Buffer<'a> {
    gl: &'a Gl,
    name: glow::Buffer,
}

impl<'a> Buffer<'a> {
    /// A copy of `bytes`, bound at `binding` of `target`.
    pub(super) fn new(gl: &'a Gl, target: u32, binding: u32, bytes: &[u8]) -> Result<Self, Stop> {
        let buffer = Self::filled(gl, target, bytes)?;
        // SAFETY: the context is current.
        unsafe { gl.calls.bind_buffer_base(target, binding, Some(buffer.name)) };
        gl.check(|| format!("a buffer of {} bytes at binding {binding}", bytes.len()))?;
        Ok(buffer)
    }

    /// A copy of `bytes`, bound to `target`. The caller looks for an error.
    pub(super) fn filled(gl: &'a Gl, target: u32, bytes: &[u8]) -> Result<Self, Stop> {
        // SAFETY: the context is current.
        let name = unsafe { gl.calls.create_buffer() }.map_err(|why| gl.no_object(why))?;
        // SAFETY: the context is current, and the size is the slice's own.
        unsafe {
            gl.calls.bind_buffer(target, Some(name));
            gl.calls.buffer_data_u8_slice(target, bytes, glow::DYNAMIC_COPY);
        }
        Ok(Self { gl, name })
    }

    /// Fills `bytes` from the start of the buffer.
    pub(super) fn read(&self, bytes: &mut [u8]) -> Result<(), Stop> {
        let (calls, target) = (&self.gl.calls, glow::COPY_READ_BUFFER);
        let Ok(length @ 1..) = i32::try_from(bytes.len()) else { return Ok(()) };
        // SAFETY: the context is current. A mapping that is not null has `length` bytes, and
        // lasts until it is unmapped.
        let is_read = unsafe {
            calls.bind_buffer(target, Some(self.name));
            let mapped = calls.map_buffer_range(target, 0, length, glow::MAP_READ_BIT);
            if !mapped.is_null() {
                bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
                calls.unmap_buffer(target);
            }
            !mapped.is_null()
        };
        self.gl.insist("reading a buffer back")?;
        if is_read {
            Ok(())
        } else {
            Err(self.gl.note(Fault::Other("a buffer is not mapped".into())))
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_buffer(self.name) }
    }
}

pub(super) struct Texture<'a> {
    gl: &'a Gl,
    name: glow::Texture,
}

impl<'a> Texture<'a> {
    /// One with no texels, on `target` of a unit. The caller looks for an error.
    pub(super) fn empty(gl: &'a Gl, unit: u32, target: u32) -> Result<Self, Stop> {
        // SAFETY: the context is current.
        let name = unsafe { gl.calls.create_texture() }.map_err(|why| gl.no_object(why))?;
        // SAFETY: the context is current.
        unsafe {
            gl.calls.active_texture(glow::TEXTURE0 + unit);
            gl.calls.bind_texture(target, Some(name));
        }
        Ok(Self { gl, name })
    }

    /// A copy of `image`, on the texture unit and the image unit of this number.
    pub(super) fn new(gl: &'a Gl, unit: u32, image: &Image) -> Result<Self, Stop> {
        let (calls, target) = (&gl.calls, glow::TEXTURE_2D);
        let [storage, format, ty] = formats(&image.format)?;
        let texture @ Self { name, .. } = Self::empty(gl, unit, target)?;
        let [width, height] = image.size.map(u32::cast_signed);
        let texels = PixelUnpackData::Slice(Some(&image.bytes));
        // SAFETY: the context is current. The image has all its texels, and rows are read with no
        // padding.
        unsafe {
            calls.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            calls.tex_storage_2d(target, 1, storage, width, height);
            calls.tex_sub_image_2d(target, 0, 0, 0, width, height, format, ty, texels);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                calls.tex_parameter_i32(target, filter, glow::NEAREST.cast_signed());
            }
            for wrap in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T] {
                calls.tex_parameter_i32(target, wrap, glow::CLAMP_TO_EDGE.cast_signed());
            }
            let access = glow::READ_WRITE;
            calls.bind_image_texture(unit, Some(name), 0, false, 0, access, storage);
        }
        gl.check(|| format!("the image on unit {unit}"))?;
        Ok(texture)
    }

    /// Copies the texture into the image that it was made from.
    pub(super) fn read(&self, image: &mut Image) -> Result<(), Stop> {
        let (calls, target) = (&self.gl.calls, glow::READ_FRAMEBUFFER);
        let [width, height] = image.size.map(u32::cast_signed);
        // OpenGL ES reads all four channels or none.
        let (channel, channels) = (image.channel, image.channels);
        let [.., ty] = formats(&image.format)?;
        let format =
            if image.format.kind().is_floating() { glow::RGBA } else { glow::RGBA_INTEGER };
        let mut wide = vec![0; image.bytes.len() / channels * 4];
        let _framebuffer = Framebuffer::new(self.gl)?;
        // SAFETY: the context is current, and `wide` has four channels for every texel.
        unsafe {
            let attachment = glow::COLOR_ATTACHMENT0;
            calls.framebuffer_texture_2d(target, attachment, glow::TEXTURE_2D, Some(self.name), 0);
            let texels = PixelPackData::Slice(Some(&mut wide));
            calls.read_pixels(0, 0, width, height, format, ty, texels);
        }
        let texels = image.bytes.chunks_mut(channels * channel.size());
        for (texel, wide) in texels.zip(wide.chunks(4 * channel.size())) {
            texel.copy_from_slice(&wide[..texel.len()]);
        }
        self.gl.check(|| "reading an image back".into())
    }
}

impl Drop for Texture<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_texture(self.name) }
    }
}

pub(super) struct Framebuffer<'a> {
    gl: &'a Gl,
    name: glow::Framebuffer,
}

impl<'a> Framebuffer<'a> {
    /// One with nothing attached, bound for drawing and reading.
    pub(super) fn new(gl: &'a Gl) -> Result<Self, Stop> {
        // SAFETY: the context is current.
        let name = unsafe { gl.calls.create_framebuffer() }.map_err(|why| gl.no_object(why))?;
        // SAFETY: the context is current.
        unsafe { gl.calls.bind_framebuffer(glow::FRAMEBUFFER, Some(name)) };
        Ok(Self { gl, name })
    }
}

impl Drop for Framebuffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_framebuffer(self.name) }
    }
}

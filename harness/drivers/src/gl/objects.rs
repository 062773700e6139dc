//! Buffers, textures and framebuffers. Dropping one deletes it, which also unbinds it.

use glow::HasContext;
use shakedown_test_files::Stop;

use super::Gl;
use crate::Fault;

pub(super) struct Buffer<'a> {
    gl: &'a Gl,
    pub(super) name: glow::Buffer,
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
    pub(super) gl: &'a Gl,
    pub(super) name: glow::Texture,
    /// What holds the texels of a buffer texture.
    pub(super) buffer: Option<Buffer<'a>>,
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
        Ok(Self { gl, name, buffer: None })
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

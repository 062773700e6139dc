//! Draws into off-screen surfaces. All that a call binds or enables, it undoes before it returns.

use glow::{HasContext, PixelPackData};
use shakedown_test_files::{
    Canvas, DrawCall, Observed, Rect, Scalar, ScalarType, Stop, Surface, SurfaceFormat, Topology,
    Visit,
};

use super::objects::Framebuffer;
use super::sampled;
use super::state::Applied;
use super::vertices::VertexArray;
use super::{Gl, GlProgram};
use crate::DriverMachine;

/// What a [`Surface`] stands for.
pub(super) struct Renderbuffer<'a> {
    gl: &'a Gl,
    name: glow::Renderbuffer,
    format: SurfaceFormat,
}

impl Drop for Renderbuffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_renderbuffer(self.name) }
    }
}

impl<'a> GlProgram<'a> {
    /// Binds a framebuffer of these surfaces. Colours take the locations in their order.
    fn bind_surfaces(&self, surfaces: &[Surface]) -> Result<Framebuffer<'a>, Stop> {
        let (calls, target) = (&self.gl.calls, glow::FRAMEBUFFER);
        let framebuffer = Framebuffer::new(self.gl)?;
        let mut colors = Vec::new();
        for &Renderbuffer { name, format, .. } in surfaces.iter().map(|it| &self.surfaces[it.0]) {
            let mut point = glow::DEPTH_ATTACHMENT;
            if format != SurfaceFormat::Depth {
                point = glow::COLOR_ATTACHMENT0 + colors.len() as u32;
                colors.push(point);
            }
            // SAFETY: the context is current.
            unsafe { calls.framebuffer_renderbuffer(target, point, glow::RENDERBUFFER, Some(name)) }
        }
        // SAFETY: the context is current, and the list goes with its length.
        unsafe { calls.draw_buffers(&colors) };
        Ok(framebuffer)
    }
}

impl Canvas for DriverMachine<'_> {
    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<(), Stop> {
        let gl = self.device.gl;
        let [width, height] = size.map(u32::cast_signed);
        let storage = match format {
            SurfaceFormat::Rgba8 => glow::RGBA8,
            SurfaceFormat::Rgba32f => glow::RGBA32F,
            SurfaceFormat::Rgba32i => glow::RGBA32I,
            SurfaceFormat::Rgba32ui => glow::RGBA32UI,
            SurfaceFormat::Depth => glow::DEPTH_COMPONENT24,
        };
        // SAFETY: the context is current.
        let name = unsafe { gl.calls.create_renderbuffer() }.map_err(|why| gl.no_object(why))?;
        let surface = Surface(self.device.surfaces.len());
        self.device.surfaces.push(Renderbuffer { gl, name, format });
        // SAFETY: the context is current.
        unsafe {
            gl.calls.bind_renderbuffer(glow::RENDERBUFFER, Some(name));
            gl.calls.renderbuffer_storage(glow::RENDERBUFFER, storage, width, height);
        }
        gl.check(|| format!("a framebuffer of {width} by {height} in {format:?}"))?;
        // Its memory may hold the pixels of an earlier case.
        self.fill(surface, Rect::whole(size), [Scalar::from_f64(format.kind(), 0.0); 4])
    }

    fn fill(&mut self, surface: Surface, area: Rect, value: [Scalar; 4]) -> Result<(), Stop> {
        let gl = self.device.gl;
        let _framebuffer = self.device.bind_surfaces(&[surface])?;
        let is_depth = self.device.surfaces[surface.0].format == SurfaceFormat::Depth;
        clear(gl, if is_depth { glow::DEPTH } else { glow::COLOR }, area, value);
        gl.check(|| "clearing a framebuffer".into())
    }

    fn draw(&mut self, call: &DrawCall) -> Result<(), Stop> {
        let (gl, program) = (self.device.gl, self.device.name);
        let images = sampled::drawn_images(&self.device, call.state)?;
        let bound = self.device.bind(&mut self.memory, |unit| images.contains(&unit))?;
        let _textures = sampled::upload_all(gl, call.state)?;
        let _framebuffer =
            self.device.bind_surfaces(&[call.colors, call.depth.as_slice()].concat())?;
        let _vertices = VertexArray::new(gl, program, call)?;
        let _state = Applied::new(gl, call.state)?;
        let [width, height] = call.size.map(u32::cast_signed);
        let [first, count, instances] =
            [call.first, call.count, call.instances].map(u32::cast_signed);
        // SAFETY: the context is current, and every array of vertices is in a buffer object.
        unsafe {
            gl.calls.viewport(0, 0, width, height);
            match instances {
                1 => gl.calls.draw_arrays(mode(call.topology), first, count),
                _ => gl.calls.draw_arrays_instanced(mode(call.topology), first, count, instances),
            }
        }
        // A context need not have every topology, nor draw to every format.
        let is_lack = |it| matches!(it, glow::INVALID_ENUM | glow::INVALID_FRAMEBUFFER_OPERATION);
        gl.check_run(|| format!("drawing {}", call.topology), is_lack)?;
        bound.read_back(&mut self.memory)
    }

    fn read(&mut self, surface: Surface, area: Rect, visit: &mut Visit) -> Result<(), Stop> {
        let gl = self.device.gl;
        let _framebuffer = self.device.bind_surfaces(&[surface])?;
        let format = self.device.surfaces[surface.0].format;
        // These are the forms in which OpenGL ES gives them.
        let (channels, ty, size) = match format {
            SurfaceFormat::Rgba8 => (glow::RGBA, glow::UNSIGNED_BYTE, 4),
            SurfaceFormat::Rgba32f => (glow::RGBA, glow::FLOAT, 16),
            SurfaceFormat::Rgba32i => (glow::RGBA_INTEGER, glow::INT, 16),
            SurfaceFormat::Rgba32ui => (glow::RGBA_INTEGER, glow::UNSIGNED_INT, 16),
            SurfaceFormat::Depth => (glow::DEPTH_COMPONENT, glow::UNSIGNED_INT, 4),
        };
        let row_size = area.width as usize * size;
        let mut bytes = vec![0; row_size * area.height as usize];
        let [x, y, width, height] = signed(area);
        let pixels = PixelPackData::Slice(Some(&mut bytes));
        // SAFETY: the context is current, and `bytes` has room for rows that need no padding.
        unsafe { gl.calls.read_pixels(x, y, width, height, channels, ty, pixels) };
        gl.check(|| format!("reading a framebuffer in {format:?}"))?;
        for (y, row) in (area.y..).zip(bytes.chunks(row_size.max(1))) {
            let (pixels, mut x) = (row.chunks(size).collect::<Vec<_>>(), area.x);
            for run in pixels.chunk_by(PartialEq::eq) {
                let width = run.len() as u32;
                visit(Rect { x, y, width, height: 1 }, &decode(format, run[0]))?;
                x += width;
            }
        }
        Ok(())
    }
}

/// Clears part of the depths, or of the first colours, of the framebuffer that is bound.
pub(super) fn clear(gl: &Gl, buffer: u32, area: Rect, value: [Scalar; 4]) {
    let (calls, [x, y, width, height]) = (&gl.calls, signed(area));
    let words = value.map(|it| it.to_bits() as u32);
    // SAFETY: the context is current, and `words` has all four channels.
    unsafe {
        calls.enable(glow::SCISSOR_TEST);
        calls.scissor(x, y, width, height);
        match value[0].kind() {
            ScalarType::INT => {
                calls.clear_buffer_i32_slice(buffer, 0, &words.map(u32::cast_signed))
            }
            ScalarType::UINT => calls.clear_buffer_u32_slice(buffer, 0, &words),
            _ => calls.clear_buffer_f32_slice(buffer, 0, &words.map(f32::from_bits)),
        }
        calls.disable(glow::SCISSOR_TEST);
    }
}

fn signed(Rect { x, y, width, height }: Rect) -> [i32; 4] {
    [x, y, width, height].map(u32::cast_signed)
}

fn decode(format: SurfaceFormat, pixel: &[u8]) -> [Observed; 4] {
    let word = |index: usize| u32::from_ne_bytes(std::array::from_fn(|at| pixel[4 * index + at]));
    std::array::from_fn(|channel| {
        Observed::Exact(match format {
            SurfaceFormat::Rgba8 => Scalar::Float(f32::from(pixel[channel]) / 255.0),
            SurfaceFormat::Depth => Scalar::Float(word(0) as f32 / u32::MAX as f32),
            _ => Scalar::from_bits(format.kind(), word(channel).into()),
        })
    })
}

fn mode(topology: Topology) -> u32 {
    const QUAD_STRIP: u32 = 0x0008;
    const POLYGON: u32 = 0x0009;
    match topology {
        Topology::Points => glow::POINTS,
        Topology::Lines => glow::LINES,
        Topology::LineLoop => glow::LINE_LOOP,
        Topology::LineStrip => glow::LINE_STRIP,
        Topology::Triangles => glow::TRIANGLES,
        Topology::TriangleStrip => glow::TRIANGLE_STRIP,
        Topology::TriangleFan => glow::TRIANGLE_FAN,
        Topology::Quads => glow::QUADS,
        Topology::QuadStrip => QUAD_STRIP,
        Topology::Polygon => POLYGON,
        Topology::LinesAdjacency => glow::LINES_ADJACENCY,
        Topology::LineStripAdjacency => glow::LINE_STRIP_ADJACENCY,
        Topology::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
        Topology::TriangleStripAdjacency => glow::TRIANGLE_STRIP_ADJACENCY,
    }
}

//! Compiles, links and dispatches.

use glow::HasContext;
use shakedown_test_files::{DrawState, Scalar, Stage, Stop, ValueType};
use shakedown_verdict::Log;

use super::Gl;
use super::canvas::Renderbuffer;
use super::objects::{Buffer, Texture};
use super::uniforms::Uniforms;
use super::vertices::RECT_INPUTS;
use crate::Fault;
use crate::Missing;
use crate::machine::Memory;

/// A shader object.
pub struct GlShader<'a> {
    gl: &'a Gl,
    name: glow::Shader,
}

/// What an application sets before it links. No name holds a zero byte.
#[derive(Default)]
pub struct Linking<'a> {
    pub separable: bool,
    pub vertex_inputs: Vec<(&'a str, u32)>,
    /// Not in OpenGL ES.
    pub fragment_outputs: Vec<(&'a str, u32)>,
}

/// A program that linked.
pub struct GlProgram<'a> {
    pub(super) gl: &'a Gl,
    pub(super) name: glow::Program,
    /// Looked up on first use, since many programs are only linked.
    uniforms: Option<Uniforms<'a>>,
    pub(super) surfaces: Vec<Renderbuffer<'a>>,
}

/// Copies of a script's memory, which are bound while it lives.
pub(super) struct Bound<'a> {
    gl: &'a Gl,
    _blocks: Vec<Buffer<'a>>,
    /// The storage buffers, and then those of counters.
    buffers: Vec<Buffer<'a>>,
    images: Vec<(u32, Texture<'a>)>,
}

impl Gl {
    /// An empty shader; `None` if the context lacks the stage.
    pub fn shader(&self, stage: Stage) -> Option<GlShader<'_>> {
        let kind = match stage {
            Stage::Vertex => glow::VERTEX_SHADER,
            Stage::TessControl => glow::TESS_CONTROL_SHADER,
            Stage::TessEvaluation => glow::TESS_EVALUATION_SHADER,
            Stage::Geometry => glow::GEOMETRY_SHADER,
            Stage::Fragment => glow::FRAGMENT_SHADER,
            Stage::Compute => glow::COMPUTE_SHADER,
            _ => return None,
        };
        // SAFETY: the context is current.
        let name = unsafe { self.calls.create_shader(kind) }.ok();
        let shader = name.map(|name| GlShader { gl: self, name });
        let error = self.error();
        if error != Some(glow::INVALID_ENUM) && (error.is_some() || shader.is_none()) {
            self.note(Fault::Other(format!("it makes no {stage} shader")));
        }
        shader.filter(|_| error.is_none())
    }

    /// Links shaders that compiled. An error is the driver's log, unless there is a
    /// [fault](Self::fault).
    pub fn link<'s>(
        &self,
        shaders: impl IntoIterator<Item = &'s GlShader<'s>>,
        linking: &Linking,
    ) -> Result<GlProgram<'_>, Log> {
        let calls = &self.calls;
        let fault = |why: String| {
            self.no_object(why.clone());
            Log(why)
        };
        // SAFETY: the context is current.
        let name = unsafe { calls.create_program() }.map_err(fault)?;
        let program = GlProgram { gl: self, name, uniforms: None, surfaces: Vec::new() };
        if linking.separable {
            type SetParameter = unsafe extern "system" fn(u32, u32, i32);
            // SAFETY: this is the function's type.
            let set: SetParameter = unsafe { self.function("glProgramParameteri") }
                .map_err(|Missing(what)| fault(what))?;
            // SAFETY: the context is current.
            unsafe { set(name.0.get(), glow::PROGRAM_SEPARABLE, 1) };
        }
        // SAFETY: the context is current, and the shaders are its own.
        let is_linked = unsafe {
            shaders.into_iter().for_each(|shader| calls.attach_shader(name, shader.name));
            for (input, location) in
                RECT_INPUTS.into_iter().zip(0..).chain(linking.vertex_inputs.iter().copied())
            {
                calls.bind_attrib_location(name, location, input);
            }
            for &(output, location) in &linking.fragment_outputs {
                calls.bind_frag_data_location(name, location, output);
            }
            calls.link_program(name);
            calls.get_program_link_status(name)
        };
        self.insist("linking").map_err(|stop| Log(stop.detail().to_owned()))?;
        // SAFETY: the context is current.
        if is_linked { Ok(program) } else { Err(Log(unsafe { calls.get_program_info_log(name) })) }
    }

    /// Whether the context's limits allow so many work groups.
    fn allows(&self, groups: [u32; 3]) -> bool {
        // SAFETY: the context is current, and the limit is one integer for each axis.
        let most = |axis| unsafe {
            self.calls.get_parameter_indexed_i32(glow::MAX_COMPUTE_WORK_GROUP_COUNT, axis)
        };
        let fits = (0..).zip(groups).all(|(axis, count)| count <= most(axis).cast_unsigned());
        self.error().is_none() && fits
    }

    /// A function that `glow` lacks.
    ///
    /// # Safety
    /// `F` must be the pointer type of the function of this name.
    pub(super) unsafe fn function<F>(&self, name: &str) -> Result<F, Missing> {
        let address = self
            .display
            .egl
            .get_proc_address(name)
            .ok_or_else(|| Missing(format!("the function {name}")))?;
        // SAFETY: both are function pointers, and the caller answers for the type.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

impl GlShader<'_> {
    /// Compiles `source`. An error is the driver's log, unless there is a [fault](Gl::fault).
    pub fn compile(&self, source: &str) -> Result<(), Log> {
        let calls = &self.gl.calls;
        // SAFETY: the context is current, and the source goes with its length.
        unsafe {
            calls.shader_source(self.name, source);
            calls.compile_shader(self.name);
            let is_compiled = calls.get_shader_compile_status(self.name);
            if is_compiled { Ok(()) } else { Err(Log(calls.get_shader_info_log(self.name))) }
        }
    }
}

impl Drop for GlShader<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe { self.gl.calls.delete_shader(self.name) }
    }
}

impl<'a> GlProgram<'a> {
    /// Makes it the program in use.
    fn uniforms(&mut self) -> Result<&mut Uniforms<'a>, Stop> {
        // SAFETY: the context is current.
        unsafe { self.gl.calls.use_program(Some(self.name)) };
        let uniforms = self.uniforms.take().map_or_else(|| Uniforms::new(self.gl, self.name), Ok);
        Ok(self.uniforms.insert(uniforms?))
    }

    /// Readies a dispatch or a draw, with the images of the units that `needs_image`.
    pub(super) fn bind(
        &mut self,
        memory: &mut Memory,
        needs_image: impl Fn(u32) -> bool,
    ) -> Result<Bound<'a>, Stop> {
        let (gl, uniforms) = (self.gl, self.uniforms()?);
        for &(binding, size) in &uniforms.counters {
            let bytes = memory.counters.entry(binding).or_default();
            bytes.resize(size.max(bytes.len()), 0);
        }
        let kinds = [
            (glow::SHADER_STORAGE_BUFFER, &memory.buffers),
            (glow::ATOMIC_COUNTER_BUFFER, &memory.counters),
        ];
        let buffers = kinds.into_iter().flat_map(|(target, buffers)| {
            buffers.iter().map(move |(&binding, bytes)| Buffer::new(gl, target, binding, bytes))
        });
        let images = memory.images.iter().filter(|image| needs_image(*image.0));
        let images = images.map(|(&unit, image)| Ok((unit, Texture::new(gl, unit, image)?)));
        Ok(Bound {
            gl,
            _blocks: uniforms.bind_blocks()?,
            buffers: buffers.collect::<Result<_, _>>()?,
            images: images.collect::<Result<_, Stop>>()?,
        })
    }
}

impl Bound<'_> {
    /// Waits for the shaders, and copies what they wrote to the memory that was bound.
    pub(super) fn read_back(self, memory: &mut Memory) -> Result<(), Stop> {
        // SAFETY: the context is current.
        unsafe {
            if self.gl.has_compute() {
                self.gl.calls.memory_barrier(glow::ALL_BARRIER_BITS);
            }
            self.gl.calls.finish();
        }
        let buffers = memory.buffers.values_mut().chain(memory.counters.values_mut());
        self.buffers.iter().zip(buffers).try_for_each(|(from, to)| from.read(to))?;
        self.images.iter().try_for_each(|(unit, from)| {
            from.read(memory.images.get_mut(unit).expect("it was bound"))
        })
    }
}

impl GlProgram<'_> {
    pub(crate) fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        self.uniforms()?.set(name, block_element, ty, values)
    }

    /// Runs work groups on `memory`, and waits for them.
    pub(crate) fn dispatch(
        &mut self,
        [x, y, z]: [u32; 3],
        memory: &mut Memory,
        state: &DrawState,
    ) -> Result<(), Stop> {
        let images = super::sampled::dispatched_images(self, state);
        let bound = self.bind(memory, |unit| images.contains(&unit))?;
        let _textures = super::sampled::upload_all(self.gl, state)?;
        // SAFETY: the context is current.
        unsafe { self.gl.calls.dispatch_compute(x, y, z) };
        self.gl.check_run(|| format!("`compute {x} {y} {z}`"), |_| !self.gl.allows([x, y, z]))?;
        bound.read_back(memory)
    }
}

impl Drop for GlProgram<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current, and nothing else owns the name.
        unsafe {
            self.gl.calls.use_program(None);
            self.gl.calls.delete_program(self.name);
        }
    }
}

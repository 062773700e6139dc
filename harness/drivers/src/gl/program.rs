//! Compiles, links and dispatches.

use glow::HasContext;
use shakedown_cases::{Scalar, Stage, Stop, ValueType};

use super::Gl;
use super::objects::{Buffer, Texture};
use super::uniforms::Uniforms;
use crate::{Device, Memory};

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
        };
        // SAFETY: the context is current.
        let name = unsafe { self.calls.create_shader(kind) }.ok();
        let shader = name.map(|name| GlShader { gl: self, name });
        let is_refused = self.error().is_some();
        shader.filter(|_| !is_refused)
    }

    /// Links shaders that compiled. An error is the driver's log.
    pub fn link<'s>(
        &self,
        shaders: impl IntoIterator<Item = &'s GlShader<'s>>,
        linking: &Linking,
    ) -> Result<GlProgram<'_>, String> {
        let calls = &self.calls;
        // SAFETY: the context is current.
        let name = unsafe { calls.create_program() }?;
        let program = GlProgram { gl: self, name, uniforms: None };
        if linking.separable {
            type SetParameter = unsafe extern "system" fn(u32, u32, i32);
            // SAFETY: this is the function's type.
            let set: SetParameter = unsafe { self.function("glProgramParameteri") }?;
            // SAFETY: the context is current.
            unsafe { set(name.0.get(), glow::PROGRAM_SEPARABLE, 1) };
        }
        // SAFETY: the context is current, and the shaders are its own.
        let is_linked = unsafe {
            shaders.into_iter().for_each(|shader| calls.attach_shader(name, shader.name));
            for &(input, location) in &linking.vertex_inputs {
                calls.bind_attrib_location(name, location, input);
            }
            for &(output, location) in &linking.fragment_outputs {
                calls.bind_frag_data_location(name, location, output);
            }
            calls.link_program(name);
            calls.get_program_link_status(name)
        };
        match self.error() {
            Some(error) => Err(format!("linking gave the GL error {error:#06x}")),
            None if is_linked => Ok(program),
            // SAFETY: the context is current.
            None => Err(unsafe { calls.get_program_info_log(name) }),
        }
    }

    /// A function that `glow` lacks.
    ///
    /// # Safety
    /// `F` must be the pointer type of the function of this name.
    pub(super) unsafe fn function<F>(&self, name: &str) -> Result<F, String> {
        let address = self.egl.get_proc_address(name).ok_or(format!("the function {name}"))?;
        // SAFETY: both are function pointers, and the caller answers for the type.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

impl GlShader<'_> {
    /// Compiles `source`. An error is the driver's log.
    pub fn compile(&self, source: &str) -> Result<(), String> {
        let calls = &self.gl.calls;
        // SAFETY: the context is current, and the source goes with its length.
        unsafe {
            calls.shader_source(self.name, source);
            calls.compile_shader(self.name);
            let is_compiled = calls.get_shader_compile_status(self.name);
            if is_compiled { Ok(()) } else { Err(calls.get_shader_info_log(self.name)) }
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
}

impl Device for GlProgram<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        self.uniforms()?.set(name, block_element, ty, values)
    }

    fn dispatch(&mut self, [x, y, z]: [u32; 3], memory: &mut Memory) -> Result<(), Stop> {
        let gl = self.gl;
        let _blocks = self.uniforms()?.bind_blocks()?;
        let buffers = memory.buffers.iter();
        let buffers = buffers
            .map(|(&binding, bytes)| Buffer::new(gl, glow::SHADER_STORAGE_BUFFER, binding, bytes))
            .collect::<Result<Vec<_>, _>>()?;
        let textures = memory.images.iter().map(|(&unit, image)| Texture::new(gl, unit, image));
        let textures = textures.collect::<Result<Vec<_>, _>>()?;
        // SAFETY: the context is current.
        unsafe {
            gl.calls.dispatch_compute(x, y, z);
            gl.calls.memory_barrier(glow::ALL_BARRIER_BITS);
            gl.calls.finish();
        }
        gl.check(|| format!("`compute {x} {y} {z}`"))?;
        buffers.iter().zip(memory.buffers.values_mut()).try_for_each(|(from, to)| from.read(to))?;
        textures.iter().zip(memory.images.values_mut()).try_for_each(|(from, to)| from.read(to))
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

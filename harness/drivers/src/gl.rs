//! An OpenGL or OpenGL ES context on headless EGL, and what it supports.
//!
//! Every call of OpenGL needs a current context. A [`Gl`] makes its own current when it opens,
//! cannot leave its thread, and refuses to share that thread with another; the SAFETY comments
//! call this "the context is current".

/// Calls a function that `glow` lacks, given each argument with its type. If the function is
/// missing, it returns that error.
macro_rules! call {
    ($gl:expr, $name:ident($($argument:expr => $ty:ty),*)) => {
        $gl.function::<unsafe extern "system" fn($($ty),*)>(stringify!($name))?($($argument),*)
    };
}

mod canvas;
mod display;
mod errors;
mod images;
mod objects;
mod program;
mod resources;
mod sampled;
mod state;
mod texels;
mod uniforms;
mod unsampled;
mod vertices;

use std::cell::RefCell;

use anyhow::Result;
use glow::HasContext;
use khronos_egl as egl;
use shakedown_test_files::{Requirement, Version};

pub use display::Display;
pub use program::{GlProgram, GlShader, Linking};
pub use resources::Resource;

use crate::Fault;

macro_rules! limits {
    ($($name:ident)*) => { &[$((stringify!($name), glow::$name)),*] };
}

/// The limits that a test may require. Each is a single integer.
const LIMITS: &[(&str, u32)] = limits! {
    MAX_VERTEX_ATTRIBS MAX_VARYING_COMPONENTS MAX_VERTEX_OUTPUT_COMPONENTS
    MAX_GEOMETRY_INPUT_COMPONENTS MAX_GEOMETRY_OUTPUT_COMPONENTS MAX_FRAGMENT_INPUT_COMPONENTS
    MAX_VERTEX_UNIFORM_COMPONENTS MAX_FRAGMENT_UNIFORM_COMPONENTS MAX_COMPUTE_UNIFORM_COMPONENTS
    MAX_VERTEX_UNIFORM_BLOCKS MAX_FRAGMENT_UNIFORM_BLOCKS MAX_COMPUTE_UNIFORM_BLOCKS
    MAX_VERTEX_SHADER_STORAGE_BLOCKS MAX_FRAGMENT_SHADER_STORAGE_BLOCKS
    MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS
    MAX_GEOMETRY_SHADER_STORAGE_BLOCKS MAX_COMBINED_SHADER_STORAGE_BLOCKS
    MAX_COMPUTE_SHADER_STORAGE_BLOCKS MAX_SHADER_STORAGE_BUFFER_BINDINGS
    MAX_VERTEX_ATOMIC_COUNTERS MAX_FRAGMENT_ATOMIC_COUNTERS MAX_COMPUTE_ATOMIC_COUNTERS
    MAX_VERTEX_ATOMIC_COUNTER_BUFFERS MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS
    MAX_VERTEX_IMAGE_UNIFORMS MAX_FRAGMENT_IMAGE_UNIFORMS MAX_COMPUTE_IMAGE_UNIFORMS
    MAX_IMAGE_UNITS MAX_TEXTURE_IMAGE_UNITS MAX_VERTEX_TEXTURE_IMAGE_UNITS
    MAX_COMPUTE_TEXTURE_IMAGE_UNITS MAX_COMPUTE_SHARED_MEMORY_SIZE
    MAX_COMPUTE_WORK_GROUP_INVOCATIONS MAX_DRAW_BUFFERS MAX_CLIP_DISTANCES MAX_VERTEX_STREAMS
    MAX_GEOMETRY_UNIFORM_COMPONENTS MAX_GEOMETRY_UNIFORM_BLOCKS MAX_GEOMETRY_TEXTURE_IMAGE_UNITS
    MAX_GEOMETRY_IMAGE_UNIFORMS MAX_GEOMETRY_ATOMIC_COUNTERS
    MAX_TESS_CONTROL_UNIFORM_COMPONENTS MAX_TESS_CONTROL_UNIFORM_BLOCKS
    MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS MAX_TESS_CONTROL_IMAGE_UNIFORMS
    MAX_TESS_CONTROL_ATOMIC_COUNTERS MAX_TESS_EVALUATION_OUTPUT_COMPONENTS
    MAX_TESS_EVALUATION_UNIFORM_COMPONENTS MAX_TESS_EVALUATION_UNIFORM_BLOCKS
    MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS MAX_TESS_EVALUATION_IMAGE_UNIFORMS
    MAX_TESS_EVALUATION_ATOMIC_COUNTERS
    MAX_COMBINED_IMAGE_UNIFORMS MAX_COMBINED_SHADER_OUTPUT_RESOURCES
};

/// The extensions by which a desktop context takes GLSL ES, newest first, with its version.
const ES_EXTENSIONS: [(&str, u16); 3] = [
    ("GL_ARB_ES3_2_compatibility", 320),
    ("GL_ARB_ES3_1_compatibility", 310),
    ("GL_ARB_ES3_compatibility", 300),
];

/// Which OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Core,
    Compatibility,
    Es,
}

/// A context, current on the thread that opened it.
pub struct Gl {
    calls: glow::Context,
    display: Display,
    context: egl::Context,
    api: Api,
    /// Whether a desktop context stands in for one of OpenGL ES.
    is_stand_in: bool,
    /// The version of `api`, such as 450.
    version: u16,
    /// The newest GLSL, likewise.
    glsl: u16,
    description: String,
    renderer: String,
    reset_status: Option<errors::ResetStatus>,
    fault: RefCell<Option<Fault>>,
}

impl Gl {
    /// Opens the newest version that the driver has. An error says what is missing.
    pub fn open(display: &Display, api: Api) -> Result<Self> {
        Self::open_exactly(display, api).or_else(|why| match api {
            Api::Es => Self::open_stand_in(display).ok_or(why),
            Api::Core | Api::Compatibility => Err(why),
        })
    }

    /// A desktop context that takes GLSL ES, for a driver that was built without OpenGL ES.
    fn open_stand_in(display: &Display) -> Option<Self> {
        let mut gl = Self::open_exactly(display, Api::Core).ok()?;
        let (extension, version) = ES_EXTENSIONS.into_iter().find(|it| gl.has_extension(it.0))?;
        (gl.api, gl.is_stand_in, gl.version, gl.glsl) = (Api::Es, true, version, version);
        gl.description += &format!(", with no ES context: GLSL ES through {extension}");
        Some(gl)
    }

    fn open_exactly(display: &Display, api: Api) -> Result<Self> {
        let (egl, context) = (&display.egl, display.enter(api)?);
        let load = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
        // SAFETY: the context is current, and the functions come from its own loader.
        let calls = unsafe { glow::Context::from_loader_function(load) };
        let [version, renderer, glsl] =
            [glow::VERSION, glow::RENDERER, glow::SHADING_LANGUAGE_VERSION]
                // SAFETY: the context is current, and every version has these strings.
                .map(|name| unsafe { calls.get_parameter_string(name) });
        let mut gl = Self {
            api,
            is_stand_in: false,
            version: (calls.version().major * 100 + calls.version().minor * 10) as u16,
            glsl: glsl.split(' ').find_map(hundredths).unwrap_or(0),
            description: format!("{version}, {renderer}"),
            renderer,
            calls,
            display: display.clone(),
            context,
            reset_status: None,
            fault: RefCell::default(),
        };
        gl.reset_status = gl.find_reset_status();
        // `glow` may have asked for what this version lacks.
        gl.error();
        Ok(gl)
    }

    /// The driver's version and its renderer.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The name of the device.
    pub fn renderer(&self) -> &str {
        &self.renderer
    }

    /// The newest GLSL that it takes.
    pub fn language(&self) -> Version {
        if self.is_es() { Version::es(self.glsl) } else { Version::desktop(self.glsl) }
    }

    pub fn api(&self) -> Api {
        self.api
    }

    /// Whether it is a desktop context, though its [`api`](Self::api) is OpenGL ES.
    pub fn is_stand_in(&self) -> bool {
        self.is_stand_in
    }

    fn is_es(&self) -> bool {
        self.api == Api::Es
    }

    /// Whether the context has what a line of `[require]` asks for.
    pub fn meets(&self, requirement: &Requirement) -> bool {
        match requirement {
            Requirement::Glsl(version @ Version { number, .. }) => {
                version.is_es() == self.is_es() && *number <= self.glsl
            }
            Requirement::Context(text) => match text.split(' ').collect::<Vec<_>>()[..] {
                [">=", version] => !self.is_es() && self.is(version),
                ["CORE", ">=", version] => self.api == Api::Core && self.is(version),
                ["COMPAT", ">=", version] => self.api == Api::Compatibility && self.is(version),
                ["ES", ">=", version] => self.is_es() && self.is(version),
                _ => false,
            },
            Requirement::Extension { name, present } => self.has_extension(name) == *present,
            Requirement::Limit { name, minimum } => {
                let limit = LIMITS.iter().find(|row| name.strip_prefix("GL_") == Some(row.0));
                limit.is_some_and(|row| self.limit(row.1) >= *minimum)
            }
            Requirement::Separable | Requirement::SeparateStages => {
                self.is(if self.is_es() { "3.1" } else { "4.1" })
                    || self.has_extension("GL_ARB_separate_shader_objects")
            }
            Requirement::Setup(_) => true,
            Requirement::Other(_) => false,
        }
    }

    /// Whether the context's version is at least this.
    fn is(&self, version: &str) -> bool {
        hundredths(version).is_some_and(|it| self.version >= it)
    }

    /// Whether it has compute shaders, and so memory barriers and queries of program interfaces.
    fn has_compute(&self) -> bool {
        self.is(if self.is_es() { "3.1" } else { "4.3" })
    }

    fn has_extension(&self, name: &str) -> bool {
        self.calls.supported_extensions().contains(name)
    }

    /// One of [`LIMITS`]; 0 if the context does not have it.
    fn limit(&self, name: u32) -> u32 {
        // SAFETY: the context is current, and each of these limits is one integer.
        let value = unsafe { self.calls.get_parameter_i32(name) };
        if self.error().is_some() { 0 } else { value.cast_unsigned() }
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        self.display.leave(self.context);
    }
}

/// Reads `4.5` or `4.50` as 450.
fn hundredths(version: &str) -> Option<u16> {
    let (major, minor) = version.split_once('.')?;
    format!("{major}{minor:0<2}").parse().ok()
}

//! Shakedown's SPIR-V back end; `docs/spirv.md` describes what it emits.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL's syntax, the front end, the linker, the passes or the harness.

mod body;
mod context;
mod error;
mod module;

pub use error::{Cause, Error};

use shakedown_ir::Shader;

/// The API that will consume a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    /// OpenGL.
    OpenGl,
    /// Vulkan.
    Vulkan,
}

/// The words of a SPIR-V 1.0 module for one linked stage, which must be valid IR.
///
/// `environment` need not be the one that the source was written for.
pub fn emit(shader: &Shader, environment: Environment) -> Result<Vec<u32>, Error> {
    let mut context = context::Context::new(shader, environment);
    let Some(main) = shader.entry_point else {
        return Err(Error { cause: Cause::MissingBody, name: "main".into(), environment });
    };
    let entry_point = body::emit_functions(&mut context, main);
    context.finish(entry_point)
}

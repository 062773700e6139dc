//! Shakedown's SPIR-V back end; `docs/reference/spirv.md` describes what it emits.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL's syntax, the front end, the linker, the passes or the harness.

mod body;
mod context;
mod conversion;
mod error;
mod form;
mod instructions;
mod module;

pub use error::{Cause, Error};
pub use form::{Form, FormRequest, Subject};

use shakedown_ir::{Environment, Modes, Shader};

use context::Context;

/// The words of a SPIR-V module for one linked stage, which must be valid IR.
///
/// A shader that was compiled for OpenGL can be emitted for Vulkan too, with all its bindings in
/// set 0. One that was compiled for Vulkan is only for Vulkan.
pub fn emit(shader: &Shader, environment: Environment) -> Result<Vec<u32>, Error> {
    emit_in_forms(shader, environment, &mut [])
}

/// As [`emit`], with control flow in the forms asked for, wherever they fit.
pub fn emit_in_forms(
    shader: &Shader,
    environment: Environment,
    forms: &mut [FormRequest],
) -> Result<Vec<u32>, Error> {
    assert!(
        shader.environment == Environment::OpenGl || environment == Environment::Vulkan,
        "a shader for Vulkan cannot be emitted for OpenGL"
    );
    let Some(main) = shader.entry_point else {
        return Err(Error { cause: Cause::MissingBody, name: "main".into(), environment });
    };
    let asks_for_model = shader.layout.modes.contains(Modes::VULKAN_MEMORY_MODEL);
    let mut context = Context::new(shader, environment, asks_for_model);
    let mut entry_point = body::emit_functions(&mut context, main, forms);
    // The model changes every access to shared memory, also those before what needs it.
    if context.lacks_memory_model() {
        context = Context::new(shader, environment, true);
        entry_point = body::emit_functions(&mut context, main, forms);
    }
    context.finish(entry_point)
}

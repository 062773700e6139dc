//! Reads a SPIR-V module, and writes it again or as IR.

use shakedown_compiler::unstable::environment;
use shakedown_ir::Shader;
use shakedown_spirv_read::{Error, read_bytes_to_rewrite};
use shakedown_syntax::Environment;

use super::{Arguments, Built, Emit, little_endian};
use crate::note;

/// Shows what is wrong. If nothing is, gives what to emit.
pub(super) fn build(name: &str, bytes: &[u8], arguments: &Arguments) -> Option<Built> {
    let report = |error: &dyn std::fmt::Display| note(&format!("{name}: error: {error}"));
    let mut shader = read(bytes, arguments).inspect_err(|error| report(error)).ok()?;
    if arguments.level > 0 {
        shakedown_opt::optimize(&mut shader);
    }
    let piece = match arguments.emit() {
        Emit::Ir => shader.to_string().into(),
        Emit::Spirv => {
            let words = shakedown_spirv::emit(&shader, shader.environment);
            little_endian(words.inspect_err(|error| report(error)).ok()?)
        }
        Emit::None | Emit::Preprocessed | Emit::Reflection => Vec::new(),
    };
    Some(Built { pieces: vec![piece], ..Built::default() })
}

/// A module does not state its API. Without `--target-env` it is Vulkan's if it can be.
fn read(bytes: &[u8], arguments: &Arguments) -> Result<Shader, Error> {
    let read = |api| read_bytes_to_rewrite(bytes, api).map(|module| module.shader);
    let Some((api, vulkan)) = arguments.shader.target_env().map(environment) else {
        return read(Environment::Vulkan).or_else(|error| read(Environment::OpenGl).or(Err(error)));
    };
    let mut shader = read(api)?;
    shader.vulkan = vulkan;
    Ok(shader)
}

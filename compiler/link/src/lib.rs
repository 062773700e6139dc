//! Shakedown's GLSL linker: objects into stages, and stages into a program with its reflection.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL's syntax, the front end or the harness. So far it links compute shaders only.

mod blocks;
mod error;
mod merge;
mod names;
mod reflection;
mod set_uniform;
mod uniforms;

pub use error::LinkError;
pub use reflection::{ArrayLayout, Block, BlockMember, Reflection, Uniform};
pub use set_uniform::UniformError;

use shakedown_ir::{Shader, Stage};

/// The most locations that the default uniform block may use, and the bound on explicit ones.
pub const MAX_UNIFORM_LOCATIONS: u32 = 1 << 17;
/// The largest uniform block, in bytes.
pub const MAX_UNIFORM_BLOCK_SIZE: u32 = 1 << 20;
/// The largest shader storage block, in bytes, with one element for a run-time sized array.
pub const MAX_STORAGE_BLOCK_SIZE: u32 = 1 << 30;
/// The most blocks of each kind, counting every element of an array; and the bound on bindings.
pub const MAX_BLOCKS: u32 = 96;

/// A linked program. It shares nothing with the objects that it was made from.
pub struct Program {
    /// One shader for each stage that has objects, in pipeline order. Every uniform has its
    /// location, every uniform block its binding, and every block member its offset.
    pub stages: Vec<Shader>,
    /// What an application sees of the program. It stays true whatever passes run on the stages.
    pub reflection: Reflection,
}

impl Program {
    /// The shader of one stage.
    pub fn stage(&self, stage: Stage) -> Option<&Shader> {
        self.stages.iter().find(|shader| shader.stage == stage)
    }
}

/// Links objects, which must be valid IR, and leaves them unchanged.
pub fn link(objects: &[&Shader]) -> Result<Program, LinkError> {
    let is_compute = |object: &&Shader| object.stage == Stage::Compute;
    match (objects.iter().any(is_compute), objects.iter().all(is_compute)) {
        (true, true) => {}
        (true, false) => return Err(LinkError::ComputeWithOtherStages),
        (false, false) => return Err(LinkError::Unsupported("stages other than compute")),
        (false, true) => return Err(LinkError::NoObjects),
    }
    let mut shader = merge::merge(objects)?;
    if shader.layout.local_size.is_none() {
        return Err(LinkError::MissingLocalSize);
    }
    let mut names = names::Names::default();
    let reflection = Reflection {
        uniforms: uniforms::assign(&mut shader, &mut names)?,
        uniform_blocks: blocks::lay_out_uniform_blocks(&mut shader, &mut names)?,
        storage_blocks: blocks::lay_out_storage_blocks(&mut shader, &mut names)?,
    };
    Ok(Program { stages: vec![shader], reflection })
}

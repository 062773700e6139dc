//! Shakedown's GLSL linker: objects into stages, and stages into a program with its reflection.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL's syntax, the front end or the harness. `docs/reference/linking.md` gives the rules.

mod allocator;
mod bindable;
mod blocks;
mod builtins;
mod dead_calls;
mod declaration;
mod descriptors;
mod error;
mod feedback;
mod globals;
mod interfaces;
mod joiner;
mod locations;
mod measure;
mod merge;
mod names;
mod options;
mod pipeline;
mod ports;
mod reflection;
mod refusal;
mod resources;
mod set_uniform;
mod specialization;
mod stage_layout;
mod storages;
mod subroutines;
mod uniforms;
mod varyings;

pub use error::LinkError;
pub use options::{Options, OutputLocation};
pub use reflection::{
    ArrayLayout, Block, BlockMember, Reflection, SpecializationConstant, StageInterface,
    SubroutineUniform, Uniform, Variable,
};
pub use refusal::{Refusal, Subject};
pub use set_uniform::UniformError;

use shakedown_ir::{Shader, Stage, Version};

use refusal::Locate;

/// The most locations that the default uniform block may use, and the bound on explicit ones.
pub const MAX_UNIFORM_LOCATIONS: u32 = 1 << 17;
/// The largest uniform block of OpenGL, in bytes. In Vulkan it may be as large as a storage block.
pub const MAX_UNIFORM_BLOCK_SIZE: u32 = 1 << 20;
/// The largest shader storage block, in bytes, with one element for a run-time sized array.
pub const MAX_STORAGE_BLOCK_SIZE: u32 = 1 << 30;
/// The most blocks of each kind in OpenGL, counting every element of an array; and the bound on
/// bindings.
pub const MAX_BLOCKS: u32 = 96;
/// The most blocks of each kind in Vulkan. It only bounds the reflection, which lists each.
pub const MAX_VULKAN_BLOCKS: u32 = 1 << 22;

/// A linked program. It shares nothing with the objects that it was made from.
pub struct Program {
    /// One shader for each stage that has objects, in pipeline order. Every uniform, input and
    /// output has the location that the reflection gives, every uniform block its binding, and
    /// every block member its offset. In Vulkan, every resource but a block of push constants has
    /// a set and a binding, and none has a location.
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

/// [`link_with`] the default options.
pub fn link(objects: &[&Shader]) -> Result<Program, LinkError> {
    link_with(objects, &Options::default())
}

/// Links objects, which must be valid IR, and leaves them unchanged.
pub fn link_with(objects: &[&Shader], options: &Options) -> Result<Program, LinkError> {
    link_copies(objects, options).map_err(|refusal| refusal.error)
}

/// Gives what [`link_with`] does, but uses the objects up. If each is alone in its stage, none has
/// to be copied.
pub fn link_owned(objects: Vec<Shader>, options: &Options) -> Result<Program, LinkError> {
    link_or_explain(objects, options).map_err(|refusal| refusal.error)
}

/// [`link_owned`], for a caller that wants to show the declarations that an error is about.
pub fn link_or_explain(mut objects: Vec<Shader>, options: &Options) -> Result<Program, Refusal> {
    let borrowed: Vec<_> = objects.iter().collect();
    let version = pipeline::version(&borrowed)?;
    if pipeline::group(&borrowed, version, options.separable)?.len() < objects.len() {
        return link_copies(&borrowed, options);
    }
    objects.sort_by_key(|object| pipeline::position(object.stage));
    link_stages(objects.into_iter().map(|it| (it.stage, merge::adopt(it))), version, options)
}

fn link_copies(objects: &[&Shader], options: &Options) -> Result<Program, Refusal> {
    let version = pipeline::version(objects)?;
    let groups = pipeline::group(objects, version, options.separable)?;
    link_stages(groups.iter().map(|it| (it[0].stage, merge::merge(it))), version, options)
}

fn link_stages(
    merged: impl Iterator<Item = (Stage, Result<merge::Merged, LinkError>)>,
    version: Version,
    options: &Options,
) -> Result<Program, Refusal> {
    let check = |mut stage: merge::Merged| {
        builtins::check_stage(&stage.shader, version)?;
        storages::check(&stage)?;
        feedback::check_streams(&stage.shader)?;
        feedback::lay_out(&mut stage.shader)?;
        Ok(stage)
    };
    let stages = merged.map(|(stage, merged)| merged.and_then(check).within(stage));
    let mut stages = stages.collect::<Result<Vec<_>, _>>()?;
    let mut names = names::Names::default();
    let mut reflection = resources::link(&mut stages, version, &mut names)?;
    reflection.stages = interfaces::link(&mut stages, version, options, &mut names)?;
    Ok(Program { stages: stages.into_iter().map(|stage| stage.shader).collect(), reflection })
}

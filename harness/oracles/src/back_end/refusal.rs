//! Judges the back end's refusals, so that it cannot pass by writing nothing.

use shakedown_ir::limits::{MAX_VARYING_LOCATIONS, MAX_VULKAN_VERTEX_ATTRIBS};
use shakedown_ir::{
    BuiltinUniform, BuiltinVariable, Dimension, Environment, Opaque, Stage, Type, VulkanVersion,
};
use shakedown_link::{Uniform, Variable};
use shakedown_spirv::{Cause, Error};
use shakedown_spirv_read::spirv::BuiltIn;
use shakedown_typed_tree::Modes;

use super::Source;
use super::path::below;
use super::ports::is_builtin_for;
use crate::{Failure, Kind, Step, Verdict};

/// Holds if the source has what the back end says it has, and its API cannot express that.
pub(super) fn check(error: &Error, source: &Source) -> Result<(), Verdict> {
    let (name, is_vulkan) = (&*error.name, error.environment == Environment::Vulkan);
    let has_uniform = |test: fn(&Uniform) -> bool| {
        source.reflection.uniforms.iter().any(|it| below(&it.name, name).is_some() && test(it))
    };
    let is_for = |version| source.units.iter().all(|unit| unit.vulkan >= version);
    let is_warranted = match error.cause {
        Cause::Subroutine => !source.interface.subroutine_uniforms.is_empty(),
        Cause::Builtin => has_no_builtin(name, source.stage(), error.environment),
        Cause::BuiltinUniform => BuiltinUniform::from_name(name).is_some(),
        Cause::LooseUniform => is_vulkan && has_uniform(|it| it.name.contains('.')),
        Cause::AtomicCounter => is_vulkan && has_uniform(|it| it.offset.is_some()),
        Cause::Rectangle => is_vulkan && has_uniform(is_rectangle),
        Cause::PixelCenterInteger => is_vulkan && source.has(Modes::PIXEL_CENTER_INTEGER),
        Cause::AdvancedBlending => !is_vulkan && source.has(Modes::BLEND_SUPPORT),
        Cause::AliasedInput => is_vulkan && has_aliased_inputs(source),
        Cause::Location => has_port_past_the_end(source),
        Cause::NeedsVulkan1_1 if is_vulkan && is_for(VulkanVersion::V1_1) => false,
        Cause::NeedsVulkan1_2 if is_vulkan && is_for(VulkanVersion::V1_2) => false,
        // Only the back end can tell these.
        Cause::UntracedResource
        | Cause::NeedsVulkan1_1
        | Cause::NeedsVulkan1_2
        | Cause::UnsizedRecord
        | Cause::NullReference
        | Cause::SpecializedGrid
        | Cause::MissingBody
        | Cause::LongInstruction
        | Cause::DeepControlFlow
        | Cause::DeepType
        | Cause::ManyMembers
        | Cause::ManyParameters
        | Cause::ManyVariables
        | Cause::ManyIds => return Err(Verdict::Inconclusive(error.to_string())),
    };
    if is_warranted {
        return Ok(());
    }
    let failure = Failure::new(Kind::Rejected, &Step::Spirv, error.to_string());
    Err(failure.caused_by(&error.cause.to_string()).into())
}

/// Whether SPIR-V for `api` lacks a builtin input or output of GLSL.
pub(super) fn has_no_builtin(name: &str, stage: Stage, api: Environment) -> bool {
    let core = BuiltIn::Position as u32..=BuiltIn::InstanceIndex as u32;
    let of_extensions = BuiltIn::SubgroupEqMask as u32..=BuiltIn::CullMaskKHR as u32;
    let mut builtins = core.chain(of_extensions).filter_map(BuiltIn::from_u32);
    match BuiltinVariable::from_name(name) {
        Some(BuiltinVariable::InstanceId | BuiltinVariable::InstanceIdArb) => {
            api == Environment::Vulkan && !stage.is_ray_tracing()
        }
        Some(BuiltinVariable::FragColor | BuiltinVariable::FragData) => false,
        _ => !builtins.any(|builtin| is_builtin_for(name, builtin)),
    }
}

fn is_rectangle(uniform: &Uniform) -> bool {
    matches!(
        uniform.ty,
        Type::Opaque(Opaque::Image(shape) | Opaque::Sampler(shape))
            if shape.dimension == Dimension::Rect
    )
}

/// The locations of an entry, by SPIR-V's count. One that has none counts as the first.
fn locations(entry: &Variable) -> std::ops::Range<u32> {
    let columns = entry.array_length.unwrap_or(1).saturating_mul(entry.ty.columns.into());
    let first = entry.location.unwrap_or(0);
    first..first.saturating_add(columns.saturating_mul(entry.ty.location_components().div_ceil(4)))
}

fn has_aliased_inputs(source: &Source) -> bool {
    let mut ranges: Vec<_> = source.interface.inputs.iter().map(locations).collect();
    ranges.sort_by_key(|range| range.start);
    source.stage() == Stage::Vertex && ranges.windows(2).any(|pair| pair[0].end > pair[1].start)
}

fn has_port_past_the_end(source: &Source) -> bool {
    let is_vertex = source.stage() == Stage::Vertex;
    let input_limit = if is_vertex { MAX_VULKAN_VERTEX_ATTRIBS } else { MAX_VARYING_LOCATIONS };
    let exceeds = |entries: &[Variable], limit| entries.iter().any(|it| locations(it).end > limit);
    exceeds(&source.interface.inputs, input_limit)
        || exceeds(&source.interface.outputs, MAX_VARYING_LOCATIONS)
}

//! The uniforms and blocks of a program, which all its stages share, and each stage's limits.

use shakedown_ir::limits::{
    MAX_ATOMIC_COUNTERS, MAX_IMAGES, MAX_SAMPLERS, MAX_SHARED_BYTES, MAX_UNIFORM_COMPONENTS,
};
use shakedown_ir::{
    Cloner, Decorations, Environment, GlobalId, Remap, Shader, Storage, Usage, Version,
};

use crate::declaration::{is_pushed, is_resource, items_in};
use crate::globals::{Globals, check_member_names};
use crate::measure::{COMPONENT_BYTES, Measure, Measures};
use crate::merge::Merged;
use crate::names::Names;
use crate::{LinkError, Reflection, blocks, descriptors, uniforms};

/// Joins the resources of several stages in a shader of their own, lays them out there, and copies
/// the result back. The reflection that it gives lists no stages yet.
pub(crate) fn link(
    stages: &mut [Merged],
    version: Version,
    names: &mut Names,
) -> Result<Reflection, LinkError> {
    if let [only] = stages {
        let reflection = lay_out(&mut only.shader, names)?;
        return check_limits(only).map(|()| reflection);
    }
    let mut shared = Shader { version, ..stages[0].shader.empty_like() };
    let mut globals = Globals::default();
    let mut pairs_by_stage = Vec::new();
    for Merged { shader, .. } in stages.iter() {
        let (mut remap, mut pairs) = (Remap::default(), Vec::new());
        globals.bind_referenced(shader, &mut remap);
        for (id, global) in shader.globals.iter() {
            // Only an address passes between stages, so each may read its own members there.
            if global.storage == Storage::Referenced {
                pairs.push((id, globals.add_unless_known(shader, id, &mut shared, &mut remap)?));
            } else if is_resource(global) {
                pairs.push((id, globals.add(shader, id, &mut shared, &mut remap)?));
            }
        }
        pairs_by_stage.push(pairs);
    }
    check_member_names(&shared)?;
    let reflection = lay_out(&mut shared, names)?;
    for (stage, pairs) in stages.iter_mut().zip(pairs_by_stage) {
        copy_back(&shared, &mut stage.shader, &pairs)?;
        check_limits(stage)?;
    }
    Ok(reflection)
}

fn lay_out(shader: &mut Shader, names: &mut Names) -> Result<Reflection, LinkError> {
    check_buffer_arrays(shader)?;
    if shader.environment == Environment::Vulkan {
        descriptors::assign(shader);
    }
    Ok(Reflection {
        uniforms: uniforms::assign(shader, names)?,
        uniform_blocks: blocks::lay_out_uniform_blocks(shader, names)?,
        storage_blocks: blocks::lay_out_buffers(shader, Storage::BufferBlock, names)?,
        stages: Vec::new(),
    })
}

/// Only the last member of a buffer block can wait until run time for its size.
fn check_buffer_arrays(shared: &Shader) -> Result<(), LinkError> {
    let size_and_use = Usage::IMPLICITLY_SIZED | Usage::USED;
    let never_sized = items_in(shared, Storage::BufferBlock)
        .find(|member| member.decorations.usage & size_and_use == Usage::IMPLICITLY_SIZED);
    never_sized.map_or(Ok(()), |member| Err(LinkError::NeverSized(member.name.into())))
}

/// `pairs` holds each resource and referenced block of `stage` with what it became in `shared`.
fn copy_back(
    shared: &Shader,
    stage: &mut Shader,
    pairs: &[(GlobalId, GlobalId)],
) -> Result<(), LinkError> {
    let mut remap = Remap::default();
    for &(own, joined) in pairs {
        remap.globals.insert(joined, own);
    }
    for &(own, joined) in pairs.iter().filter(|pair| is_resource(&shared.globals[pair.1])) {
        let joined = &shared.globals[joined];
        let mut cloner = Cloner::new(shared, stage, &mut remap);
        let ty = cloner.ty(joined.ty)?;
        let initializer = joined.initializer.map(|id| cloner.constant(id)).transpose()?;
        let own = &mut stage.globals[own];
        (own.ty, own.initializer) = (ty, initializer);
        copy_layout(&joined.decorations, &mut own.decorations);
        if let (Some(joined), Some(own)) = (&joined.block, &mut own.block) {
            joined
                .members
                .iter()
                .zip(&mut own.members)
                .for_each(|(from, to)| copy_layout(from, to));
        }
    }
    Ok(())
}

fn copy_layout(from: &Decorations, to: &mut Decorations) {
    (to.set, to.binding) = (from.set, from.binding);
    (to.location, to.offset) = (from.location, from.offset);
}

/// In OpenGL only what `main` can reach counts. In Vulkan those limits are the device's to set.
fn check_limits(Merged { shader, active }: &Merged) -> Result<(), LinkError> {
    if shader.environment == Environment::Vulkan {
        let pushed = shader.globals.iter().filter(|(_, it)| is_pushed(&it.decorations)).count();
        return LinkError::check_limit(shader.stage, "blocks of push constants", pushed as u32, 1);
    }
    let total = |storage, mut measures: Measures| {
        let used =
            shader.globals.iter().filter(|(id, it)| it.storage == storage && active.contains(id));
        used.fold(Measure::default(), |sum, (_, it)| {
            sum.append(measures.of(&shader.types, it.ty), 1)
        })
    };
    let uniforms = total(Storage::Uniform, Measures::in_whole_components());
    let shared = total(Storage::Shared, Measures::default());
    let components = uniforms.bytes / COMPONENT_BYTES;
    [
        ("components of uniforms outside blocks", components, MAX_UNIFORM_COMPONENTS),
        ("samplers", uniforms.samplers, MAX_SAMPLERS),
        ("images", uniforms.images, MAX_IMAGES),
        ("atomic counters", uniforms.counters, MAX_ATOMIC_COUNTERS),
        ("bytes of `shared` variables", shared.bytes, MAX_SHARED_BYTES),
    ]
    .into_iter()
    .try_for_each(|(what, count, limit)| LinkError::check_limit(shader.stage, what, count, limit))
}

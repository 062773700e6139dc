//! Keeps a pipeline in step with the resources that its shaders declare.

use std::collections::BTreeSet;

use shakedown_test_files::{Command, Descriptor, DescriptorKind, Pipeline, Specialization, Stage};
use shakedown_typed_tree::{Storage, Type, Unit};

use super::needs::Vocabulary;
use super::{PathChange, Refit, path};

/// A variable or a block that takes a descriptor.
struct Resource<'a> {
    /// That of a block, or else that of the variable.
    name: &'a str,
    variable: &'a str,
    /// Its set and its binding.
    slot: (u32, u32),
    /// None for an array with no size.
    length: Option<u32>,
}

fn resources<'a>(units: &[&'a Unit]) -> Vec<Resource<'a>> {
    let globals =
        units.iter().flat_map(|&unit| unit.globals.iter().map(move |&id| (unit, &unit[id])));
    let resources = globals.filter_map(|(unit, it)| {
        let layout = it.qualifiers.layout;
        let takes_one = matches!(it.storage, Storage::Uniform | Storage::Buffer);
        (takes_one && !layout.is_push_constant).then_some(())?;
        let name = unit.types.block(it.ty).and_then(|block| block.name).or(it.name)?;
        Some(Resource {
            name: unit.name(name),
            variable: it.name.map_or("", |name| unit.name(name)),
            slot: (layout.set.unwrap_or(0), layout.binding.unwrap_or(0)),
            length: if let Type::Array { length, .. } = unit[it.ty] { length } else { Some(1) },
        })
    });
    resources.collect()
}

impl Refit<'_> {
    /// `pipeline` without what the new shaders, whose texts are `sources`, have no use for. `None`
    /// if they would use it wrongly.
    pub fn pipeline(self, pipeline: &Pipeline, sources: &[&str]) -> Option<Pipeline> {
        let layouts =
            |unit: &Unit| Vec::from_iter(unit.variables.iter().map(|it| it.1.qualifiers.layout));
        let is_declared = |given: &Specialization| {
            let mut units = self.new.iter().filter(|unit| unit.stage == given.stage);
            units.any(|unit| {
                layouts(unit).iter().any(|it| it.constant_id == Some(given.id))
                    || sources.iter().any(|text| text.contains(&format!("_id = {}", given.id)))
            })
        };
        let pushes = self.new.iter().flat_map(|unit| layouts(unit)).any(|it| it.is_push_constant);
        let vocabulary = Vocabulary::of(self.new, sources);
        let mut fitted = Pipeline {
            descriptors: self.descriptors(pipeline)?,
            push_constants: pipeline.push_constants.filter(|_| pushes),
            specializations: pipeline.specializations.iter().copied().filter(is_declared).collect(),
            subgroups: pipeline.subgroups.filter(|_| vocabulary.has_subgroups()),
            ..pipeline.clone()
        };
        fitted.needs.retain(|need| vocabulary.may_need(need));
        drop_idle_samplers(&mut fitted);
        // A pipeline that asks for full subgroups is invalid unless they fill each row.
        let size = fitted.subgroups.filter(|it| it.is_full).and_then(|it| it.size);
        let mut compute = self.new.iter().filter(|unit| unit.stage == Stage::Compute);
        let fills = |unit: &&Unit| {
            size.is_none_or(|size| unit.local_size.map_or(1, |it| it[0]).is_multiple_of(size))
        };
        compute.all(fills).then_some(fitted)
    }

    /// Each follows its variable, whose set and binding may have changed.
    fn descriptors(self, pipeline: &Pipeline) -> Option<Vec<Descriptor>> {
        let (old, new) = (resources(self.old), resources(self.new));
        let mut descriptors: Vec<Descriptor> = Vec::new();
        for descriptor in &pipeline.descriptors {
            let slot = (descriptor.set, descriptor.binding);
            let mut heirs = Vec::new();
            for before in old.iter().filter(|it| it.slot == slot) {
                let name = path::rewrite(before.name, self.paths);
                let named = new.iter().filter(|it| Some(it.name) == name.as_deref());
                // Stages may give one name to different things.
                let has_stayed = named.clone().any(|it| it.slot == slot);
                let named = named.filter(|it| it.slot == slot || !has_stayed);
                heirs.extend(named.map(|after| (before, after)));
            }
            let Some(&(before, after)) =
                heirs.iter().max_by_key(|it| it.1.length.unwrap_or(u32::MAX))
            else {
                continue;
            };
            let is_taken = descriptors.iter().any(|it| (it.set, it.binding) == after.slot);
            (!is_taken && heirs.iter().all(|it| it.1.slot == after.slot)).then_some(())?;
            let chosen = self.paths.iter().find_map(|change| match change {
                PathChange::Element { array, index } if array == before.variable => Some(*index),
                _ => None,
            });
            let first =
                chosen.map_or(0, |it| it as usize).min(descriptor.elements.len().saturating_sub(1));
            let count = after.length.map_or(usize::MAX, |length| length as usize);
            let elements = descriptor.elements.iter().copied().skip(first).take(count).collect();
            let (set, binding) = after.slot;
            descriptors.push(Descriptor { set, binding, elements, ..descriptor.clone() });
        }
        Some(descriptors)
    }
}

fn drop_idle_samplers(pipeline: &mut Pipeline) {
    let all = std::mem::take(&mut pipeline.samplers);
    let mut kept = Vec::new();
    for descriptor in &mut pipeline.descriptors {
        let own = (descriptor.kind == DescriptorKind::Sampler).then_some(&mut descriptor.elements);
        for index in own.into_iter().flatten().chain(&mut descriptor.sampler) {
            let Some(sampling) = all.get(*index as usize) else { continue };
            if !kept.contains(sampling) {
                kept.push(*sampling);
            }
            *index = kept.iter().take_while(|it| *it != sampling).count() as u32;
        }
    }
    pipeline.samplers = kept;
}

/// Drops the commands about buffers and textures that `pipeline` does not reach.
pub fn drop_unbound(pipeline: &Pipeline, script: &mut Vec<Command>) {
    let (mut buffers, mut units) = (BTreeSet::from_iter(pipeline.push_constants), BTreeSet::new());
    for Descriptor { kind, elements, .. } in &pipeline.descriptors {
        match kind {
            DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                buffers.extend(elements)
            }
            DescriptorKind::Sampler => {}
            _ => units.extend(elements.iter().copied()),
        }
    }
    let reaches_more = |buffers: &mut BTreeSet<u32>| {
        script.iter().any(|command| {
            matches!(*command, Command::WriteAddress { binding, target, .. }
                if buffers.contains(&binding) && buffers.insert(target))
        })
    };
    while reaches_more(&mut buffers) {}
    for command in script.iter() {
        if let Command::BindFramebuffer { units: attached, .. } = command {
            units.extend(attached);
        }
    }
    script.retain(|command| match command {
        Command::CreateBuffer { binding, .. }
        | Command::WriteBuffer { binding, .. }
        | Command::WriteAddress { binding, .. }
        | Command::ProbeBuffer { binding, .. } => buffers.contains(binding),
        Command::CreateTexture { unit, .. }
        | Command::BindImage { unit, .. }
        | Command::ProbeTexel { unit, .. } => units.contains(unit),
        _ => true,
    });
}

//! Gives a program all that it declares: uniforms, buffers, textures, images and constants.

mod buffers;
mod constants;
mod dispatch;
mod needs;
mod results;
mod textures;
mod uniforms;

use std::collections::BTreeMap;

use shakedown_syntax::Environment;
use shakedown_test_files::{
    Command, Descriptor, DescriptorKind, Pipeline, ShaderTest, Stage, Texture,
};
use shakedown_typed_tree::{Modifiers, Storage, Type, TypeId, Unit, Variable};

use crate::Obstacle;
use crate::flow::Flow;
use crate::inputs::Inputs;
use crate::stages::{Free, OWN_PREFIX};
pub(crate) use needs::bare_test;
pub(crate) use results::Results;

/// About as many vertices or fragments as a draw has, along each axis.
const DRAWN: [u32; 3] = [8, 4, 1];
/// An array of descriptors with no size has at least this many.
const LEAST_DESCRIPTORS: u32 = 4;
const MAX_DESCRIPTORS: u32 = 1 << 12;

/// Writes the part of a test that comes before its dispatch or its draws.
struct Furnisher<'a> {
    units: &'a [Unit],
    flow: &'a Flow,
    inputs: &'a mut Inputs,
    /// How many invocations there are along each axis.
    extent: [u32; 3],
    pipeline: Option<&'a mut Pipeline>,
    script: Vec<Command>,
    buffers: Vec<buffers::Buffer>,
    /// The storage images, with their units.
    images: Vec<(u32, Texture)>,
    /// The units that have a texture.
    taken_units: Vec<u32>,
    /// The first values of the atomic counters that a script can probe.
    counters: Vec<u32>,
    /// The uniforms of OpenGL that have been set, which several objects may declare.
    set_uniforms: Vec<&'a str>,
}

/// A global variable that takes something from outside.
#[derive(Clone, Copy)]
struct Declared<'a> {
    /// That of its unit.
    position: usize,
    unit: &'a Unit,
    variable: &'a Variable,
    /// That of its block, if it is one.
    name: &'a str,
}

impl Declared<'_> {
    fn innermost(self) -> Type {
        self.unit[self.unit.types.innermost(self.variable.ty)]
    }

    fn slot(self) -> (u32, u32) {
        let layout = self.variable.qualifiers.layout;
        (layout.set.unwrap_or(0), layout.binding.unwrap_or(0))
    }
}

fn declarations(units: &[Unit]) -> impl Iterator<Item = Declared<'_>> {
    units.iter().enumerate().flat_map(|(position, unit)| {
        unit.globals.iter().filter_map(move |&id| {
            let variable = &unit[id];
            let name = unit.types.block(variable.ty).map_or(variable.name, |it| it.name);
            let name = unit.name(name?);
            let is_wanted = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
                && variable.qualifiers.modifiers.contains(Modifiers::USED)
                && !name.starts_with(OWN_PREFIX)
                && !name.starts_with("gl_");
            is_wanted.then_some(Declared { position, unit, variable, name })
        })
    })
}

/// Whether two storage blocks of OpenGL share a buffer only because nothing has bound them.
pub(crate) fn has_unbound_blocks(units: &[Unit]) -> bool {
    let blocks = || declarations(units).filter(|it| it.variable.storage == Storage::Buffer);
    let mut unbound = blocks().filter(|it| it.variable.qualifiers.layout.binding.is_none());
    unbound.any(|one| blocks().any(|other| other.name != one.name && other.slot() == one.slot()))
}

/// The reference gives uniform blocks of OpenGL one buffer if they have one binding, whereas a
/// driver's runner gives each its own.
fn refuse_shared_bindings(all: &[Declared]) -> Result<(), Obstacle> {
    let mut owners = BTreeMap::new();
    for Declared { unit, variable, name, .. } in all {
        let is_block =
            variable.storage == Storage::Uniform && unit.types.block(variable.ty).is_some();
        let first = variable.qualifiers.layout.binding;
        let Some(first) = first.filter(|_| is_block && unit.environment == Environment::OpenGl)
        else {
            continue;
        };
        let count = uniforms::elements(unit, variable.ty).min(MAX_DESCRIPTORS);
        if (first..first.saturating_add(count)).any(|it| owners.entry(it).or_insert(name) != &name)
        {
            return Err(Obstacle::new("no script can give two uniform blocks one binding"));
        }
    }
    Ok(())
}

/// Adds to a [bare test](bare_test) the resources of `units`, and the dispatch if they compute.
pub(crate) fn furnish(
    test: &mut ShaderTest,
    units: &[Unit],
    flow: &Flow,
    inputs: &mut Inputs,
) -> Result<(Results, Free), Obstacle> {
    let computes = units.iter().any(|unit| unit.stage == Stage::Compute);
    let local = units.iter().find_map(|unit| unit.local_size).unwrap_or([1; 3]);
    let groups = computes.then(|| dispatch::groups(units, local, inputs));
    let mut furnisher = Furnisher {
        units,
        flow,
        inputs,
        extent: groups.map_or(DRAWN, |it| [0, 1, 2].map(|axis| it[axis] * local[axis])),
        pipeline: test.pipeline.as_mut(),
        script: Vec::new(),
        buffers: Vec::new(),
        images: Vec::new(),
        taken_units: Vec::new(),
        counters: Vec::new(),
        set_uniforms: Vec::new(),
    };
    let mut all: Vec<_> = declarations(units).collect();
    // An image of OpenGL cannot change its unit, whereas a sampler can.
    all.sort_by_key(|it| !matches!(it.innermost(), Type::Image(_)));
    refuse_shared_bindings(&all)?;
    furnisher.counters(&all);
    for declared in all {
        furnisher.declared(declared)?;
    }
    furnisher.specialize();
    let Furnisher { script, buffers, images, taken_units, counters, .. } = furnisher;
    let free = Free { unit: taken_units.iter().max().map_or(0, |it| it.saturating_add(1)) };
    let script = buffers::commands(&buffers).chain(script).chain(groups.map(Command::Compute));
    test.script.extend(script.map(Into::into));
    Ok((Results { buffers, images, counters }, free))
}

fn count(extent: [u32; 3]) -> u32 {
    extent.into_iter().fold(1, u32::saturating_mul)
}

impl<'a> Furnisher<'a> {
    fn declared(&mut self, declared: Declared<'a>) -> Result<(), Obstacle> {
        let (is_vulkan, layout) = (self.pipeline.is_some(), declared.variable.qualifiers.layout);
        match declared.innermost() {
            Type::AtomicCounter => Ok(()),
            _ if is_vulkan && layout.binding.is_none() && !layout.is_push_constant => {
                Err(Obstacle::new(
                    "a resource has no `binding`, and compilers differ in the one that they give it",
                ))
            }
            _ if !is_vulkan && declared.variable.storage == Storage::Uniform => {
                self.uniform(declared)
            }
            Type::Struct(_) => self.block(declared),
            _ => self.opaque_descriptor(declared),
        }
    }

    /// How many elements an array of descriptors has, or 1.
    fn element_count(&mut self, unit: &Unit, mut ty: TypeId) -> Result<u32, Obstacle> {
        let mut count = 1_u32;
        while let Type::Array { element, length } = unit[ty] {
            let length = length.unwrap_or_else(|| self.inputs.length(LEAST_DESCRIPTORS, 1));
            (ty, count) = (element, count.saturating_mul(length));
        }
        let too_many = || Obstacle::new(format!("an array of over {MAX_DESCRIPTORS} descriptors"));
        (count <= MAX_DESCRIPTORS).then_some(count).ok_or_else(too_many)
    }

    fn descriptor(&self, declared: Declared) -> Option<&Descriptor> {
        let (set, binding) = declared.slot();
        self.pipeline.as_ref()?.descriptor(set, binding)
    }

    /// Binds `count` elements, which take turns among the `distinct` ones.
    fn bind(
        &mut self,
        declared: Declared,
        kind: DescriptorKind,
        (distinct, count): (&[u32], u32),
        sampler: Option<u32>,
    ) {
        let (set, binding) = declared.slot();
        let elements = distinct.iter().copied().cycle().take(count as usize).collect();
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.descriptors.retain(|it| (it.set, it.binding) != (set, binding));
            pipeline.descriptors.push(Descriptor { set, binding, kind, elements, sampler });
        }
    }
}

//! Follows samplers, images and counters from their uniforms to their uses.
//!
//! SPIR-V cannot keep one in a variable, a phi or a composite. So no instruction is emitted for it
//! until it is used, and then it is loaded from its uniform.

use rustc_hash::FxHashMap;
use shakedown_ir::{
    DeviceFunction, GlobalId, Intrinsic, Opcode, Operand, Root, Storage, Type, Value,
};

use super::Body;
use super::control::Scope;
use super::pointer::{Index, Path};
use crate::Cause;
use crate::module::Id;

/// A part of a uniform or of a variable of ray queries.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    /// `None` for an acceleration structure whose address is the one step of the path.
    pub(super) global: Option<GlobalId>,
    pub(super) path: Path,
}

/// Where the resources in a value come from. Poison comes from nowhere, and has no such record.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Resource {
    pub(super) place: Place,
    /// The sampler that a texture has been combined with.
    pub(super) sampler: Option<Place>,
}

impl Resource {
    /// The indices that are known only at run time, with their types.
    pub(super) fn computed_indices(&mut self) -> impl Iterator<Item = (&mut Id, Type)> {
        self.steps().filter_map(|index| match index {
            Index::Known(_) => None,
            Index::Computed { id, ty, .. } => Some((id, (*ty).into())),
        })
    }

    fn steps(&mut self) -> impl Iterator<Item = &mut Index> {
        let places = [&mut self.place].into_iter().chain(&mut self.sampler);
        places.flat_map(|place| &mut place.path)
    }

    fn non_uniform(mut self) -> Self {
        for index in self.steps() {
            if let Index::Computed { is_non_uniform, .. } = index {
                *is_non_uniform = true;
            }
        }
        self
    }

    fn part(mut self, path: &[Index]) -> Self {
        self.place.path.extend_from_slice(path);
        self
    }
}

#[derive(Default)]
pub(super) struct Resources {
    parameters: Vec<(u32, Resource)>,
    values: FxHashMap<Value, Resource>,
    /// What each variable was last given, and where.
    variables: FxHashMap<Root, (Resource, Scope)>,
}

impl Resources {
    pub(super) fn reset(&mut self, parameters: impl IntoIterator<Item = (u32, Resource)>) {
        self.parameters.clear();
        self.parameters.extend(parameters);
        self.values.clear();
        self.variables.clear();
    }
}

impl Body<'_, '_> {
    pub(super) fn resource(&self, operand: Operand) -> Option<Resource> {
        self.resources.values.get(&operand.value()?).cloned()
    }

    /// Records where the resources in `value` come from.
    pub(super) fn trace(&mut self, value: Value) {
        let instruction = &self.function[value];
        let operands = instruction.operands();
        let resource = match *instruction.opcode() {
            Opcode::Parameter(index) => {
                let mut parameters = self.resources.parameters.iter();
                parameters.find(|pair| pair.0 == index).map(|pair| pair.1.clone())
            }
            Opcode::Load(root) => self.trace_load(root, operands),
            Opcode::Extract(index) => {
                self.resource(operands[0]).map(|whole| whole.part(&[Index::Known(index)]))
            }
            Opcode::Insert(index) => {
                let around = self.whole_around(operands[1], &[Index::Known(index)]);
                self.common_resource([self.resource(operands[0]), around])
            }
            Opcode::Construct => {
                let parts = (0..).zip(operands);
                let wholes = parts.map(|(at, &part)| self.whole_around(part, &[Index::Known(at)]));
                let wholes: Vec<_> = wholes.collect();
                self.common_resource(wholes)
            }
            Opcode::Choose | Opcode::Phi(_) => self.common_source(value),
            Opcode::Intrinsic(Intrinsic::Combine | Intrinsic::CombineShadow) => {
                let pair = self.resource(operands[0]).zip(self.resource(operands[1]));
                pair.map(|(texture, state)| Resource { sampler: Some(state.place), ..texture })
            }
            Opcode::Device(DeviceFunction::NonUniform) => {
                self.resource(operands[0]).map(Resource::non_uniform)
            }
            Opcode::Reinterpret => {
                let path = Path::from_slice(&[self.computed_index(operands[0])]);
                Some(Resource { place: Place { global: None, path }, sampler: None })
            }
            _ => self.untraced(),
        };
        self.resources.values.extend(resource.map(|resource| (value, resource)));
    }

    /// Checks a phi of a loop's header again, now that its back edges are known.
    pub(super) fn check_loop_resource(&mut self, phi: Value) {
        if self.common_source(phi) != self.resource(phi.into())
            && !self.function[phi].uses().is_empty()
        {
            self.untraced();
        }
    }

    fn common_source(&mut self, value: Value) -> Option<Resource> {
        let instruction = &self.function[value];
        let sources: Vec<_> = instruction.operands().iter().map(|&it| self.resource(it)).collect();
        if instruction.uses().is_empty() { None } else { self.common_resource(sources) }
    }

    fn trace_load(&mut self, root: Root, path: &[Operand]) -> Option<Resource> {
        let path = self.path(path);
        if let Root::Global(global) = root
            && let variable = &self.context.shader.globals[global]
            && (variable.storage == Storage::Uniform || self.context.shader.is_ray_query(variable))
        {
            return Some(Resource { place: Place { global: Some(global), path }, sampler: None });
        }
        let (resource, scope) = self.resources.variables.get(&root)?;
        if self.flow.is_within(*scope) {
            Some(resource.clone().part(&path))
        } else {
            self.untraced()
        }
    }

    /// Records that a variable now holds the resources of `value`.
    pub(super) fn bind(&mut self, root: Root, path: &[Operand], value: Operand) {
        let path = self.path(path);
        let Some(whole) = self.whole_around(value, &path) else { return };
        if let Some((held, scope)) = self.resources.variables.get(&root)
            && self.flow.is_within(*scope)
        {
            if *held == whole {
                return;
            }
            // The other parts, or the loads earlier in this loop, would keep the old resources.
            if !path.is_empty() || self.flow.loop_scope() > Some(*scope) {
                self.untraced();
            }
        }
        self.resources.variables.insert(root, (whole, self.flow.scope()));
    }

    /// The part of a uniform that has `part` at the end of `path`.
    fn whole_around(&mut self, part: Operand, path: &[Index]) -> Option<Resource> {
        let mut resource = self.resource(part)?;
        let Some(length) = resource.place.path.strip_suffix(path).map(<[_]>::len) else {
            return self.untraced();
        };
        resource.place.path.truncate(length);
        Some(resource)
    }

    fn common_resource(
        &mut self,
        all: impl IntoIterator<Item = Option<Resource>>,
    ) -> Option<Resource> {
        let mut known = all.into_iter().flatten();
        let first = known.next()?;
        if known.all(|other| other == first) { Some(first) } else { self.untraced() }
    }

    fn untraced(&mut self) -> Option<Resource> {
        self.context.refuse(Cause::UntracedResource, &self.function.name);
        None
    }
}

//! Gives each variable its memory. A global gets it once, for all of its declarations.

use shakedown_syntax::Environment;
use shakedown_typed_tree::{Dimension, Layout, Storage, Type};
use smallvec::SmallVec;

use super::Compiled;
use super::globals::Declaration;
use super::place::Place;
use crate::code::{Address, MAX_BLOCK_SIZE, MAX_CELLS, SHARED_SLOT, Shared, Space};
use crate::descriptors::{MAX_BLOCKS, Resource, ResourceKind};
use crate::hazard::{Doubt, HazardCause, Reason};
use crate::interface::{Block, Uniform};
use crate::layout::{Form, OFFSET_BITS, Rules, ShapeId};
use crate::resources::Binding;
use crate::value::Value;

/// A layout qualifier, which only some of the declarations need to have.
pub(super) fn given(
    declarations: &[Declaration],
    qualifier: fn(&Layout) -> Option<u32>,
) -> Option<u32> {
    declarations.iter().find_map(|it| qualifier(&it.variable.qualifiers.layout))
}

fn resource_kind(Declaration { object, variable, .. }: Declaration) -> Option<ResourceKind> {
    let unit = object.unit;
    Some(match (variable.storage, unit[unit.types.innermost(variable.ty)]) {
        _ if variable.qualifiers.layout.is_push_constant => ResourceKind::PushConstants,
        (Storage::Buffer, _) => ResourceKind::StorageBlock,
        (Storage::Uniform, Type::Struct(id)) if unit[id].is_block => ResourceKind::UniformBlock,
        (Storage::Uniform, Type::Image(it)) if it.is_subpass() => ResourceKind::InputAttachment,
        (Storage::Uniform, Type::Image(it)) if it.dimension == Dimension::Buffer => {
            ResourceKind::StorageTexelBuffer
        }
        (Storage::Uniform, Type::Sampler(it) | Type::Texture(it))
            if it.dimension == Dimension::Buffer =>
        {
            ResourceKind::UniformTexelBuffer
        }
        (Storage::Uniform, Type::Image(_)) => ResourceKind::Image,
        (Storage::Uniform, Type::Sampler(_)) => ResourceKind::Sampler,
        (Storage::Uniform, Type::Texture(_)) => ResourceKind::Texture,
        (Storage::Uniform, Type::SamplerState { .. }) => ResourceKind::SamplerState,
        _ => return None,
    })
}

impl Compiled {
    pub(super) fn allocate(
        &mut self,
        declarations: &[Declaration],
    ) -> Result<(Place, ShapeId), Doubt> {
        let first = declarations[0];
        let (unit, variable) = (first.object.unit, first.variable);
        let is_counter = variable.storage == Storage::Uniform
            && unit[unit.types.innermost(variable.ty)] == Type::AtomicCounter;
        let rules = match variable.storage {
            _ if is_counter => Rules::Std430,
            Storage::Uniform | Storage::Buffer | Storage::Shared if first.is_block() => {
                Rules::of_block(variable.storage, variable.qualifiers.layout.packing)
            }
            _ => Rules::Flat,
        };
        let doubt = |reason| Doubt { reason, span: first.span() };
        let declared: SmallVec<[_; 2]> = declarations.iter().map(|it| it.declared()).collect();
        let shape = self.interface.shapes.merged(&declared, rules);
        let shape = shape.ok_or_else(|| doubt(Reason::Unlinked))?;
        let before = [self.interface.blocks.len(), self.code.constants.len()].map(|it| it as u32);
        let place = match rules {
            _ if is_counter => self.allocate_counters(declarations, shape),
            Rules::Flat => self.allocate_cells(declarations, shape),
            _ if variable.storage == Storage::Shared => self.allocate_shared_block(first, shape),
            Rules::Std140 | Rules::Std430 | Rules::Scalar => {
                self.allocate_block(declarations, shape)
            }
        };
        let mut place = place.ok_or_else(|| doubt(Reason::Memory))?;
        if unit.environment == Environment::Vulkan
            && let Some(kind) = resource_kind(first)
        {
            let resource = self.resource(declarations, kind, before);
            if resource.is_unsized {
                place = place.of_descriptors(self.interface.resources.len() as u32);
            }
            self.interface.resources.push(resource);
        }
        Ok((place, shape))
    }

    /// The variable that has just been allocated, after so many `blocks` and `constants`.
    fn resource(
        &mut self,
        declarations: &[Declaration],
        kind: ResourceKind,
        [blocks, constants]: [u32; 2],
    ) -> Resource {
        let first @ Declaration { object, variable, .. } = declarations[0];
        let is_unsized = matches!(object.unit[variable.ty], Type::Array { length: None, .. });
        let block = self.interface.blocks.get(blocks as usize).cloned();
        if is_unsized {
            self.interface.blocks.truncate(blocks as usize);
        }
        Resource {
            kind,
            set: given(declarations, |layout| layout.set).unwrap_or(0),
            binding: given(declarations, |layout| layout.binding).unwrap_or(0),
            span: first.span(),
            elements: match block {
                Some(_) => blocks..self.interface.blocks.len() as u32,
                None => constants..self.code.constants.len() as u32,
            },
            is_unsized,
            block,
        }
    }

    fn allocate_cells(&mut self, declarations: &[Declaration], shape: ShapeId) -> Option<Place> {
        let (code, storage) = (&mut self.code, declarations[0].variable.storage);
        let (space, used) = match storage {
            Storage::Const | Storage::Uniform | Storage::Buffer => {
                (Space::Constant, code.constants.len() as u32)
            }
            Storage::Shared => (Space::Shared, code.shared.last().map_or(0, |last| last.end)),
            Storage::Local | Storage::Parameter(_) => (Space::Local, code.private_size),
            Storage::Global | Storage::In | Storage::Out => (Space::Global, code.private_size),
            // Only the stages of rays and meshes have the others.
            _ => return None,
        };
        let end = used.checked_add(self.interface.shapes[shape].size)?;
        match space {
            _ if end > MAX_CELLS => return None,
            Space::Constant if storage == Storage::Uniform => {
                self.allocate_uniform(declarations, shape);
            }
            Space::Constant => code.constants.resize(end as usize, Value::ZERO),
            Space::Shared => {
                let is_zeroed = declarations.iter().any(|it| it.variable.initializer.is_some());
                code.shared.push(Shared { span: declarations[0].span(), shape, end, is_zeroed });
            }
            _ => code.private_size = end,
        }
        Some(Place::new(Address::new(space, used.into()), shape))
    }

    /// A uniform starts as zero, and a sampler or image as its binding.
    fn allocate_uniform(&mut self, declarations: &[Declaration], shape: ShapeId) {
        let (name, offset) = (declarations[0].name().to_owned(), self.code.constants.len() as u32);
        self.interface.uniforms.push(Uniform { name, shape, offset });
        let mut parts = Vec::new();
        self.interface.shapes.parts(shape, 0, None, &mut parts);
        let binding = given(declarations, |layout| layout.binding);
        self.code.constants.extend(parts.iter().map(|part| match binding {
            Some(binding) => Value::from_uint(binding.saturating_add(part.offset)),
            None => Value::zero_or_one(false, part.kind),
        }));
    }

    fn allocate_block(&mut self, declarations: &[Declaration], shape: ShapeId) -> Option<Place> {
        let (shapes, variable) = (&self.interface.shapes, declarations[0].variable);
        let (mut body, mut count) = (shape, 1_usize);
        while let Form::Array { element, length, .. } = shapes[body].form {
            (body, count) = (element, count.saturating_mul(length.unwrap_or(1) as usize));
        }
        let first = self.interface.blocks.len();
        if first.saturating_add(count) > MAX_BLOCKS || shapes[body].size > MAX_BLOCK_SIZE {
            return None;
        }
        let has_runtime_array = matches!(&shapes[body].form, Form::Struct(fields) if fields
            .iter()
            .any(|field| matches!(shapes[field.shape].form, Form::Array { length: None, .. })));
        let binding = given(declarations, |layout| layout.binding);
        for element in 0..count as u32 {
            let number = binding.map(|binding| binding.saturating_add(element));
            let binding = match (variable.storage, number) {
                (Storage::Buffer, _) => Binding::Storage(number.unwrap_or(0)),
                (_, Some(number)) => Binding::Uniform(number),
                (_, None) => Binding::Unbound(first as u32 + element),
            };
            self.interface.blocks.push(Block {
                name: declarations[0].name().to_owned(),
                has_runtime_array,
                is_uniform: variable.storage == Storage::Uniform,
                has_instance_name: variable.name.is_some(),
                element,
                binding,
                size: shapes[body].size,
                shape: body,
            });
        }
        let mut address = Address::new(Space::Buffer, (first as u64) << OFFSET_BITS);
        address.is_uniform = variable.storage == Storage::Uniform;
        Some(Place::new(address, shape).qualified(variable.qualifiers))
    }

    fn allocate_shared_block(&mut self, block: Declaration, shape: ShapeId) -> Option<Place> {
        let size = Some(self.interface.shapes[shape].size).filter(|&it| it <= MAX_CELLS)?;
        let unset = Value::unset(HazardCause::UninitializedShared, block.span());
        let (most, _) = self.code.shared_block.get_or_insert((0, unset));
        *most = size.max(*most);
        Some(Place::new(Address::new(Space::Buffer, (SHARED_SLOT as u64) << OFFSET_BITS), shape))
    }

    fn allocate_counters(&mut self, declarations: &[Declaration], shape: ShapeId) -> Option<Place> {
        let position = Some(self.interface.blocks.len()).filter(|&it| it < MAX_BLOCKS)?;
        let offset = given(declarations, |layout| layout.offset).unwrap_or(0);
        self.interface.blocks.push(Block {
            name: declarations[0].name().to_owned(),
            has_runtime_array: false,
            is_uniform: false,
            has_instance_name: false,
            element: 0,
            binding: Binding::Counters(given(declarations, |layout| layout.binding).unwrap_or(0)),
            size: offset.saturating_add(self.interface.shapes[shape].size),
            shape,
        });
        let address =
            Address::new(Space::Buffer, ((position as u64) << OFFSET_BITS) + u64::from(offset));
        Some(Place::new(address, shape))
    }
}

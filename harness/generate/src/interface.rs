//! What a test has to set up for a program and where it finds the results.

use std::ops::Range;

use crate::Stage;
use crate::ast::{Block, BlockKind, Program, Storage, Variable, VariableId};
use crate::block_layout::BlockLayout;
use crate::descriptors::{Descriptor, DescriptorKind, Slot};
use crate::needs::DeviceNeed;
use crate::pool::Address;
use crate::scalar::{Scalar, Value};
use crate::textures::{Format, Texture};
use crate::types::{Basic, Type};

/// The resources of a program, with their first contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    /// The number of workgroups to dispatch.
    pub groups: [u32; 3],
    /// In OpenGL, default-block uniforms and members of uniform blocks.
    pub uniforms: Vec<Uniform>,
    /// The storage buffers, and in Vulkan all other buffers too.
    pub buffers: Vec<Buffer>,
    /// The images, in order of their units.
    pub images: Vec<Image>,
    /// Their elements have the units that follow.
    pub textures: Vec<Texture>,
    /// These and the rest are only for Vulkan.
    pub descriptors: Vec<Descriptor>,
    pub addresses: Vec<Address>,
    /// The binding of the buffer that holds them.
    pub push_constants: Option<u32>,
    pub specializations: Vec<Specialization>,
    /// The size that subgroups must have, all of them full.
    pub subgroup_size: Option<u32>,
    pub needs: Vec<DeviceNeed>,
    /// It is compiled for Vulkan 1 and this.
    pub vulkan_minor: u8,
}

/// The value that one stage gets for a specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specialization {
    pub stage: Stage,
    pub id: u32,
    pub value: Value,
}

/// One uniform of a basic type, named as the API names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    pub name: String,
    pub ty: Basic,
    /// Column by column.
    pub values: Vec<Value>,
    /// In an array of uniform blocks, the one that it is in; otherwise 0.
    pub element: u8,
}

/// A buffer. It starts out as zeros, apart from `inputs`.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    /// In Vulkan, a number that only the test knows.
    pub binding: u32,
    pub size: u32,
    /// Values to write first, by byte offset.
    pub inputs: Vec<(u32, Value)>,
    /// The scalars that the program may write, by byte offset.
    pub results: Vec<(u32, Scalar)>,
}

/// A 2D image. In OpenGL it has the test runner's pattern for its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub format: Format,
    pub width: u8,
    pub height: u8,
    /// What decides its texels.
    pub seed: u32,
    /// It is declared so.
    pub is_read_only: bool,
    /// In Vulkan.
    pub slot: Option<Slot>,
}

impl Program {
    /// The resources that the program needs. Repairs do not change them.
    pub fn interface(&self) -> Interface {
        let mut uniforms = Vec::new();
        let mut buffers = Vec::new();
        for variable in self.globals.iter().map(|&id| &self[id]) {
            self.list_uniform(&variable.name, variable, &mut uniforms);
        }
        for (index, block) in self.blocks.iter().enumerate() {
            if block.kind == BlockKind::Uniform && !self.version.is_vulkan() {
                let prefix = block.instance.as_ref().map(|_| format!("{}.", block.name));
                for member in block.members.iter().map(|&id| &self[id]) {
                    let name = prefix.clone().unwrap_or_default() + &member.name;
                    self.list_uniform(&name, member, &mut uniforms);
                }
            } else if !block.members.is_empty() {
                let copies = (0..block.count).map(|element| self.buffer(index, element));
                buffers.extend(self.joined(index, copies.collect()));
            }
        }
        let images = self.images.iter().map(|image| image.1).collect();
        let is_pushed = |it: &Block| it.kind == BlockKind::PushConstants && !it.members.is_empty();
        Interface {
            groups: self.groups.map(u32::from),
            uniforms,
            buffers,
            images,
            textures: self.textures.iter().map(|it| it.texture).collect(),
            descriptors: self.descriptors(),
            addresses: self.addresses(),
            push_constants: self.blocks.iter().position(is_pushed).map(|at| self.binding(at)),
            specializations: self.specializations(),
            subgroup_size: self.subgroup_size,
            needs: self.needs.device().to_vec(),
            vulkan_minor: self.needs.vulkan_minor,
        }
    }

    fn specializations(&self) -> Vec<Specialization> {
        let size = self.specialized_size.map(|it| {
            let value = Value::Uint(self.local_size[it.axis].into());
            Specialization { stage: Stage::Compute, id: it.id, value }
        });
        let constants = self.stages().into_iter().flat_map(|stage| {
            self.globals[self.code_of(stage).globals].iter().filter_map(move |&constant| {
                let Storage::Specialized(id) = self[constant].storage else { return None };
                Some(Specialization { stage, id, value: *self[constant].contents.first()? })
            })
        });
        size.into_iter().chain(constants).collect()
    }

    fn descriptors(&self) -> Vec<Descriptor> {
        let blocks = self.blocks.iter().enumerate().filter_map(|(index, block)| {
            let kind = match block.kind {
                BlockKind::Uniform => DescriptorKind::UniformBuffer,
                _ => DescriptorKind::StorageBuffer,
            };
            let elements = (self.binding(index)..).take(block.count.into()).collect();
            Some(Descriptor { slot: block.slot?, kind, elements })
        });
        let images = (0..).zip(&self.images).filter_map(|(unit, (_, image))| {
            let kind = DescriptorKind::StorageImage;
            Some(Descriptor { slot: image.slot?, kind, elements: vec![unit] })
        });
        blocks.chain(images).chain(self.texture_descriptors()).collect()
    }

    fn list_uniform(&self, name: &str, variable: &Variable, uniforms: &mut Vec<Uniform>) {
        if !variable.contents.is_empty() && !self.version.is_vulkan() {
            let first = uniforms.len();
            self.flatten(name.to_owned(), variable.ty, &mut &variable.contents[..], uniforms);
            uniforms[first..].iter_mut().for_each(|it| it.element = variable.placement.element);
        }
    }

    fn flatten(&self, name: String, ty: Type, values: &mut &[Value], uniforms: &mut Vec<Uniform>) {
        if let Some(ty) = ty.basic() {
            let (own, rest) = values.split_at(ty.components().into());
            *values = rest;
            return uniforms.push(Uniform { name, ty, values: own.to_vec(), element: 0 });
        }
        for (name, part) in self.types.named_parts(&name, ty) {
            self.flatten(name, part, values, uniforms);
        }
    }

    /// The first binding of the block at `index`.
    pub(crate) fn binding(&self, index: usize) -> u32 {
        self.blocks[..index].iter().map(|block| u32::from(block.count)).sum()
    }

    pub(crate) fn layout(&self, block: &Block, member: VariableId) -> BlockLayout<'_> {
        let is_row_major = match self[member].storage {
            Storage::Member { is_row_major: Some(own), .. } => own,
            _ => block.is_row_major,
        };
        BlockLayout { types: &self.types, packing: block.packing, is_row_major }
    }

    pub(crate) fn base_alignment(&self, block: &Block, member: VariableId) -> u32 {
        self.layout(block, member).extent(self[member].ty).alignment
    }

    fn written_alignment(&self, block: &Block, member: VariableId) -> Option<u32> {
        self[member].placement.align.or(block.align)
    }

    /// The bytes of a member that comes after `end`.
    pub(crate) fn place(&self, block: &Block, member: VariableId, end: u32) -> Range<u32> {
        let (layout, Variable { ty, placement, .. }) = (self.layout(block, member), &self[member]);
        let start = layout.start(*ty, end, placement.offset, self.written_alignment(block, member));
        start..start + layout.extent(*ty).size
    }

    /// The buffer for one element of the block at `index`.
    pub(crate) fn buffer(&self, index: usize, element: u8) -> Buffer {
        let (block, binding) = (&self.blocks[index], self.binding(index) + u32::from(element));
        let mut buffer = Buffer { binding, size: 0, inputs: Vec::new(), results: Vec::new() };
        let mut alignment = 16;
        for &member in &block.members {
            let bytes = self.place(block, member, buffer.size);
            buffer.size = bytes.end;
            let written = self.written_alignment(block, member).unwrap_or(1);
            alignment = alignment.max(self.base_alignment(block, member)).max(written);
            let is_pooled = self.reach(index).is_some();
            if self[member].placement.element != element && !is_pooled {
                continue;
            }
            let mut scalars = Vec::new();
            self.layout(block, member).scalar_offsets(self[member].ty, bytes.start, &mut scalars);
            let earlier = if is_pooled { usize::from(element) * scalars.len() } else { 0 };
            let inputs = scalars.iter().zip(self[member].contents.iter().skip(earlier));
            buffer.inputs.extend(inputs.map(|(&(offset, _), &value)| (offset, value)));
            if block.kind == BlockKind::Results {
                buffer.results.extend(scalars);
            }
        }
        // A driver may pad the block, and a smaller buffer than it asks for is undefined.
        buffer.size = buffer.size.next_multiple_of(alignment);
        buffer
    }
}

//! Compares a module's uniforms and blocks with the reflection and with the source's qualifiers.

use shakedown_ir::{self as ir, Dimension, Environment, ImageShape, Numeric, Opaque};
use shakedown_link::{Block, BlockMember, Uniform};
use shakedown_spirv_read::spirv::{Capability, Decoration, ImageFormat, StorageClass};
use shakedown_spirv_read::{Declarations, Decorations, Type, TypeId, Variable};
use shakedown_typed_tree::{Memory, Qualifiers, Storage};

use super::path::{Part, below, block_name, stored};
use super::{Checked, Source, difference, letters, same, same_sets};

const MEMORY: [(Memory, Decoration); 6] = [
    (Memory::COHERENT, Decoration::Coherent),
    // What is volatile is coherent too.
    (Memory::VOLATILE, Decoration::Coherent),
    (Memory::VOLATILE, Decoration::Volatile),
    (Memory::RESTRICT, Decoration::Restrict),
    (Memory::READONLY, Decoration::NonWritable),
    (Memory::WRITEONLY, Decoration::NonReadable),
];

struct Resources<'a> {
    module: &'a Declarations,
    source: &'a Source<'a>,
    api: Environment,
}

pub(super) fn check(module: &Declarations, source: &Source, api: Environment) -> Checked {
    let resources = Resources { module, source, api };
    module.variables.iter().try_for_each(|variable| match variable.class {
        StorageClass::Uniform
        | StorageClass::PushConstant
        | StorageClass::StorageBuffer
        | StorageClass::ShaderRecordBufferKHR => resources.check_block(variable),
        StorageClass::UniformConstant | StorageClass::AtomicCounter => {
            resources.check_uniform(variable)
        }
        _ => Ok(()),
    })?;
    module.types.iter().try_for_each(|ty| match *ty {
        Type::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee } => {
            resources.check_referenced(pointee)
        }
        _ => Ok(()),
    })
}

impl Resources<'_> {
    fn check_block(&self, variable: &Variable) -> Checked {
        let (module, reflection) = (self.module, self.source.reflection);
        let name = block_name(module, variable).unwrap_or(&variable.name);
        let mut whole = Part::whole(module, variable);
        whole.ty = module.innermost(variable.ty).0;
        let (storage, blocks) = match (variable.class, &module[whole.ty]) {
            (StorageClass::ShaderRecordBufferKHR, _) => {
                (Storage::ShaderRecord, self.source.interface.shader_record.as_slice())
            }
            (StorageClass::StorageBuffer, _) => (Storage::Buffer, &reflection.storage_blocks[..]),
            (_, Type::Struct { decorations, .. }) if decorations.has(Decoration::BufferBlock) => {
                (Storage::Buffer, &reflection.storage_blocks[..])
            }
            _ => (Storage::Uniform, &reflection.uniform_blocks[..]),
        };
        let Some(block) = blocks.iter().find(|it| it.name == name) else {
            return Err(difference("kind of block", name, "is not that of the reflection"));
        };
        self.check_bindings(variable, block)?;
        check_members(block, whole)?;
        module.members(whole.ty).iter().enumerate().try_for_each(|(index, member)| {
            let qualifiers = self.source.qualifiers(storage, name, Some(index));
            self.check_memory(
                &member.name,
                &qualifiers,
                &[&variable.decorations, &member.decorations],
            )
        })
    }

    /// Any other type that such a pointer points at is a part of a block.
    fn check_referenced(&self, ty: TypeId) -> Checked {
        let Type::Struct { name, decorations, .. } = &self.module[ty] else { return Ok(()) };
        let mut blocks = self.source.interface.referenced_blocks.iter();
        if !decorations.has(Decoration::Block) {
            return same("decoration Block", name, blocks.any(|it| it.name == *name), false);
        }
        let whole = Part::of(self.module, ty, decorations);
        // A reference with qualifiers of its own points at a nameless copy of its block.
        match blocks
            .find(|it| it.name == *name || name.is_empty() && check_members(it, whole).is_ok())
        {
            Some(block) => check_members(block, whole),
            None => Err(difference("kind of block", name, "is not that of the reflection")),
        }
    }

    fn check_memory(&self, name: &str, source: &[&Qualifiers], module: &[&Decorations]) -> Checked {
        let memory: Memory = source.iter().map(|it| it.memory).collect();
        // In Vulkan's memory model each access says these, and no declaration may.
        let is_per_access = self.module.capabilities.contains(&Capability::VulkanMemoryModel);
        let is_declared =
            |it| !is_per_access || !matches!(it, Decoration::Coherent | Decoration::Volatile);
        let wanted = MEMORY
            .iter()
            .filter(|it| memory.intersects(it.0) && is_declared(it.1))
            .map(|it| (it.1, None));
        let found = module.iter().flat_map(|it| it.iter());
        let found = found.filter(|found| MEMORY.iter().any(|it| it.1 == found.0));
        same_sets("decoration", name, &wanted.collect::<Vec<_>>(), &found.collect::<Vec<_>>())
    }

    fn is_run_time_sized(&self, variable: &Variable) -> bool {
        matches!(self.module[variable.ty], Type::Array { length: None, .. })
    }

    fn check_bindings(&self, variable: &Variable, block: &Block) -> Checked {
        let (name, is_pushed) = (&block.name, variable.class == StorageClass::PushConstant);
        same("storage class PushConstant", name, block.push_constant, is_pushed)?;
        if is_pushed || variable.class == StorageClass::ShaderRecordBufferKHR {
            return Ok(());
        }
        same("run-time size", name, block.run_time_sized, self.is_run_time_sized(variable))?;
        same("number of elements", name, block.bindings.len(), self.element_count(variable.ty))?;
        self.check_binding(variable, name, block.set, block.bindings.first().copied())
    }

    fn check_binding(
        &self,
        variable: &Variable,
        name: &str,
        set: Option<u32>,
        binding: Option<u32>,
    ) -> Checked {
        let found = |decoration| variable.decorations.get(decoration);
        let set = (self.api == Environment::Vulkan).then(|| set.unwrap_or(0));
        same("decoration DescriptorSet", name, set, found(Decoration::DescriptorSet))?;
        same("decoration Binding", name, Some(binding.unwrap_or(0)), found(Decoration::Binding))
    }

    fn element_count(&self, ty: TypeId) -> usize {
        match self.module[ty] {
            Type::Array { element, length, .. } => {
                self.element_count(element).saturating_mul(length.unwrap_or(1) as usize)
            }
            _ => 1,
        }
    }

    fn check_uniform(&self, variable: &Variable) -> Checked {
        let Variable { name, decorations, .. } = variable;
        let uniforms = self.source.reflection.uniforms.iter();
        let entries: Vec<_> =
            uniforms.filter_map(|it| Some((it, below(&it.name, name)?))).collect();
        let Some(&(first, _)) = entries.first() else {
            return Err(difference("type", name, "is not in the reflection"));
        };
        let location = first.location.filter(|_| self.api == Environment::OpenGl);
        same("decoration Location", name, location, decorations.get(Decoration::Location))?;
        same("decoration Offset", name, first.offset, decorations.get(Decoration::Offset))?;
        let qualifiers = self.source.qualifiers(Storage::Uniform, name, None);
        self.check_memory(name, &qualifiers, &[decorations])?;
        let attachment = decorations.get(Decoration::InputAttachmentIndex);
        same("decoration InputAttachmentIndex", name, first.input_attachment_index, attachment)?;
        same("run-time size", name, first.run_time_sized, self.is_run_time_sized(variable))?;

        let innermost = self.module.innermost(variable.ty).0;
        if let Type::Image(image) = self.module[innermost] {
            check_format(name, &qualifiers, image.format)?;
        }
        let is_struct = matches!(self.module[innermost], Type::Struct { .. });
        if first.ty.numeric().is_none() && !is_struct {
            // An array of arrays of resources may have been made one array.
            let count = entries.iter().map(|it| it.0.array_length.unwrap_or(1) as usize).sum();
            same("number of elements", name, count, self.element_count(variable.ty))?;
            self.check_type(first, Some(innermost))?;
            return self.check_binding(variable, name, first.set, first.binding);
        }
        entries.into_iter().try_for_each(|(entry, path)| {
            let part = Part::whole(self.module, variable).follow(path);
            self.check_type(entry, part.map(|it| it.ty))?;
            let length = part.and_then(|it| it.array_length());
            same("number of elements", &entry.name, entry.array_length, length)
        })
    }

    fn check_type(&self, entry: &Uniform, found: Option<TypeId>) -> Checked {
        let is_alike = |wanted: ImageShape, found| match wanted.dimension {
            Dimension::External => ImageShape { dimension: Dimension::D2, ..wanted } == found,
            _ => wanted == found,
        };
        let found = found.map(|ty| &self.module[ty]);
        let fits = match (entry.ty, found) {
            (ir::Type::Numeric(wanted), Some(&Type::Numeric(found))) => stored(wanted) == found,
            (ir::Type::Opaque(wanted), Some(found)) => match (wanted, found) {
                (Opaque::Image(shape), Type::Image(it)) => it.is_storage && shape == it.shape,
                (Opaque::Texture(shape), Type::Image(it)) => !it.is_storage && shape == it.shape,
                (Opaque::Sampler(shape), Type::SampledImage(it)) => is_alike(shape, it.shape),
                (Opaque::SamplerState { .. }, Type::Sampler) => true,
                (Opaque::AccelerationStructure, Type::AccelerationStructure) => true,
                (Opaque::AtomicCounter, &Type::Numeric(it)) => it == Numeric::UINT,
                _ => false,
            },
            _ => false,
        };
        if fits {
            Ok(())
        } else {
            Err(difference("type", &entry.name, format_args!("is {found:?}")))
        }
    }
}

fn check_members(block: &Block, whole: Part) -> Checked {
    block.members.iter().try_for_each(|member| {
        let named = below(&member.name, &block.name).and_then(|path| whole.follow(path));
        let part = named.or_else(|| whole.follow_member(&member.name));
        check_member(member, part.ok_or_else(|| difference("type", &member.name, "differs"))?)
    })
}

fn check_member(member: &BlockMember, part: Part) -> Checked {
    let BlockMember { name, array, .. } = member;
    same("type", name, Some(stored(member.ty)), part.numeric())?;
    same("number of elements", name, array.map(|it| it.length), part.array.map(|it| it.0))?;
    same(
        "decoration ArrayStride",
        name,
        array.map(|it| it.stride),
        part.array.and_then(|it| it.1),
    )?;
    same("decoration Offset", name, member.offset, part.offset)?;
    same(
        "decoration RowMajor",
        name,
        member.row_major,
        part.decorations.has(Decoration::RowMajor),
    )?;
    let stride = part.decorations.get(Decoration::MatrixStride);
    same("decoration MatrixStride", name, member.matrix_stride, stride)?;
    let top_level = member.top_level_array.map(|it| (it.length, Some(it.stride)));
    same("outermost array", name, top_level, part.top_level_array.flatten())
}

fn check_format(name: &str, source: &[&Qualifiers], found: ImageFormat) -> Checked {
    let fits = match source.iter().find_map(|it| it.layout.format) {
        Some(wanted) => letters(wanted.name()).eq(letters(&format!("{found:?}"))),
        None => found == ImageFormat::Unknown,
    };
    if fits { Ok(()) } else { Err(difference("image format", name, format_args!("is {found:?}"))) }
}

//! The blocks that have a layout in memory.

use shakedown_ir::{Global, InterfaceBlock, Modes, Qualifiers, Storage};
use spirv::{Capability, Decoration, StorageClass};

use super::{Context, Indexing, Stored, Variable};
use crate::Cause;
use crate::module::{Extension, Target};

const UNIFORM_BUFFERS: Indexing = Indexing {
    dynamic: Capability::UniformBufferArrayDynamicIndexing,
    non_uniform: Capability::UniformBufferArrayNonUniformIndexing,
};

const STORAGE_BUFFERS: Indexing = Indexing {
    dynamic: Capability::StorageBufferArrayDynamicIndexing,
    non_uniform: Capability::StorageBufferArrayNonUniformIndexing,
};

impl Context<'_> {
    pub(super) fn declare_block(&mut self, global: &Global, block: &InterfaceBlock) -> Variable {
        let is_buffer = global.storage != Storage::UniformBlock;
        let class = self.block_class(global);
        let is_old_buffer = is_buffer && class == StorageClass::Uniform;
        let decoration = if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block };
        let stored = self.block_type(global, block, decoration);
        self.require_storage(class, is_buffer, global.ty);
        if let StorageClass::Uniform | StorageClass::StorageBuffer = class {
            let indexing = if is_buffer { STORAGE_BUFFERS } else { UNIFORM_BUFFERS };
            return self.declare_resource(global, class, stored, Some(indexing));
        }
        let stored = self.within_arrays(global.ty, stored);
        let initializer = self.null_initializer(global, stored);
        self.declare(&global.name, class, stored, initializer)
    }

    fn block_class(&mut self, global: &Global) -> StorageClass {
        // Only the newer class can hold 8-bit types.
        let is_new = self.module.is_at_least(3)
            || self.shader.layout.modes.contains(Modes::STORAGE_BUFFER)
            || self.has_bytes(global.ty);
        match global.storage {
            Storage::ShaderRecord => {
                if !self.shader.types.is_sized(global.ty) {
                    self.refuse(Cause::UnsizedRecord, &global.name);
                }
                StorageClass::ShaderRecordBufferKHR
            }
            Storage::Shared => {
                self.module.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
                StorageClass::Workgroup
            }
            Storage::BufferBlock if is_new => {
                self.module.features.extend(Extension::StorageBuffer);
                StorageClass::StorageBuffer
            }
            _ if global.decorations.qualifiers.contains(Qualifiers::PUSH_CONSTANT) => {
                StorageClass::PushConstant
            }
            _ => StorageClass::Uniform,
        }
    }

    /// The struct of a block, or of each block in an array.
    pub(super) fn block_type(
        &mut self,
        global: &Global,
        block: &InterfaceBlock,
        decoration: Decoration,
    ) -> Stored {
        let stored = self.stored_block(global, self.dimensions(global.ty).0, &block.name);
        let ty = self.stored_type(stored);
        self.module.decorate(Target::Whole(ty), decoration, &[]);
        for ((index, own), member) in (0..).zip(&block.members).zip(self.members(stored.ty)) {
            self.decorate_memory(Target::Member(ty, index), own.qualifiers);
            self.decorate_precision(Target::Member(ty, index), member.ty, own);
        }
        stored
    }

    /// All shared blocks start at one address.
    pub(super) fn alias_shared_blocks(&mut self) {
        if !self.module.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR) {
            return;
        }
        let declared = self.variables.iter().flatten();
        let shared = declared.filter(|variable| variable.class == StorageClass::Workgroup);
        if shared.clone().count() > 1 {
            shared.for_each(|it| {
                self.module.decorate(Target::Whole(it.id), Decoration::Aliased, &[])
            });
        }
    }
}

//! Declares global variables, and checks their decorations.

use shakedown_ir::{Environment, InterfaceBlock, Numeric, Stage, Storage};
use spirv::{Capability, Decoration, StorageClass};

use super::builtins::holder;
use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, leading};
use crate::error::{Read, ensure};
use crate::{Decorations, Feature, Rule, Site, Type, TypeId, Variable};

/// What the translation needs of a global variable, beyond its declaration.
pub(crate) struct Global {
    pub(crate) site: Site,
    pub(crate) pointer: TypeId,
    pub(crate) initializer: Option<Id>,
    pub(crate) memory: Memory,
    /// For [`Memory::Block`].
    pub(crate) block: Option<InterfaceBlock>,
}

/// How the IR holds a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    /// As one global of the same type.
    Plain(Storage),
    /// Likewise, with qualifiers that give it the same layout.
    Block(Storage),
    /// As scalars at the addresses that its decorations give, after `arrays` indices that pick
    /// the block.
    Buffer { storage: Storage, arrays: usize },
    /// As one global for each builtin in it. In a mesh, a primitive counts as a vertex here.
    Builtins { is_per_vertex: bool, is_block: bool },
    /// As handles of atomic counters.
    Counters,
}

impl Parsed<'_> {
    pub(super) fn declare_variable(&mut self, instruction: Instruction<'_>, stage: Stage) -> Read {
        use StorageClass::{Output, Private, UniformConstant, Workgroup};

        let ([pointer, id, class], initializer) = leading(instruction.operands)?;
        let (pointer, class) = (self.ty(pointer)?, self.storage_class(class)?);
        let (pointed_class, ty) = self.pointer_type(pointer).ok_or(Rule::ResultType)?;
        ensure(class == pointed_class, Rule::StorageClass)?;
        self.data_type(ty)?;
        let initializer = match *initializer {
            [] => None,
            [id] => {
                ensure(self.constant_type(id)? == ty, Rule::OperandType)?;
                let can_have_one = matches!(class, Private | Output | Workgroup | UniformConstant);
                ensure(can_have_one, Rule::StorageClass)?;
                Some(id)
            }
            _ => return Err(Rule::WordCount.into()),
        };
        let (name, decorations) =
            (self.annotations.name(id, None), self.annotations.decorations(id, None));
        // The back end says this only of blocks in shared memory.
        let loses_aliasing = decorations.has(Decoration::Aliased) && class != Workgroup;
        ensure(!(loses_aliasing && self.is_rewritten()), Feature::Decoration(Decoration::Aliased))?;
        let variable = Variable { name, class, ty, decorations, is_listed: false, is_used: false };
        let memory = self.memory(&variable, stage)?;
        self.define(id, Definition::Variable(self.globals.len()))?;
        self.globals.push(Global {
            site: instruction.site,
            pointer,
            initializer,
            memory,
            block: None,
        });
        self.declarations.variables.push(variable);
        Ok(())
    }

    fn memory(&mut self, variable: &Variable, stage: Stage) -> Read<Memory> {
        let &Variable { class, ty, .. } = variable;
        let (inner, arrays) = self.declarations.innermost(ty);
        let is_unbounded = matches!(self.declarations[ty], Type::Array { length: None, .. });
        if is_unbounded {
            self.require(Capability::RuntimeDescriptorArray)?;
        }
        Ok(match class {
            StorageClass::Private => Memory::Plain(Storage::Private),
            StorageClass::Workgroup if self.is_decorated(inner, Decoration::Block) => {
                self.require(Capability::WorkgroupMemoryExplicitLayoutKHR)?;
                self.check_block(inner).map(|()| Memory::Block(Storage::Shared))?
            }
            StorageClass::Workgroup => Memory::Plain(Storage::Shared),
            StorageClass::TaskPayloadWorkgroupEXT => Memory::Plain(Storage::TaskPayload),
            StorageClass::RayPayloadKHR => Memory::Plain(Storage::RayPayload),
            StorageClass::IncomingRayPayloadKHR => Memory::Plain(Storage::IncomingRayPayload),
            StorageClass::HitAttributeKHR => Memory::Plain(Storage::HitAttribute),
            StorageClass::CallableDataKHR => Memory::Plain(Storage::CallableData),
            StorageClass::IncomingCallableDataKHR => Memory::Plain(Storage::IncomingCallableData),
            StorageClass::ShaderRecordBufferKHR => {
                self.check_block(inner).map(|()| Memory::Block(Storage::ShaderRecord))?
            }
            StorageClass::UniformConstant => {
                let fits = self.environment == Environment::OpenGl || self.facts(ty).has_opaque;
                ensure(fits, Rule::StorageClass).map(|()| Memory::Plain(Storage::Uniform))?
            }
            StorageClass::AtomicCounter => {
                ensure(self.numeric(inner) == Some(Numeric::UINT), Rule::StorageClass)?;
                Memory::Counters
            }
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
                let is_old_buffer = class == StorageClass::Uniform
                    && self.is_decorated(inner, Decoration::BufferBlock);
                self.check_block(inner)?;
                let is_block = is_old_buffer || self.is_decorated(inner, Decoration::Block);
                ensure(is_block, Rule::MissingDecoration(Decoration::Block))?;
                let is_buffer = is_old_buffer || class == StorageClass::StorageBuffer;
                let storage = if is_buffer { Storage::BufferBlock } else { Storage::UniformBlock };
                // A cooperative matrix is loaded from an array of any type.
                let keeps_type = self.is_rewritten() || self.has(Capability::CooperativeMatrixKHR);
                if keeps_type { Memory::Block(storage) } else { Memory::Buffer { storage, arrays } }
            }
            StorageClass::Input | StorageClass::Output => {
                let is_buffer = self.is_decorated(inner, Decoration::BufferBlock);
                ensure(!is_buffer && !self.facts(ty).has_opaque, Rule::StorageClass)?;
                let members = self.declarations.members(ty);
                let first = members.first().and_then(|member| member.decorations.builtin());
                match first.or(variable.decorations.builtin()) {
                    Some(builtin) => {
                        let is_per_vertex = holder(builtin, class, stage).is_some();
                        let is_block = first.is_some();
                        let fits = if is_block {
                            arrays == usize::from(is_per_vertex)
                        } else {
                            arrays >= usize::from(is_per_vertex)
                        };
                        ensure(fits, Rule::BuiltinType)?;
                        Memory::Builtins { is_per_vertex, is_block }
                    }
                    None if class == StorageClass::Input => Memory::Plain(Storage::Input),
                    None => Memory::Plain(Storage::Output),
                }
            }
            _ => return Err(Rule::StorageClass.into()),
        })
    }

    fn check_block(&mut self, ty: TypeId) -> Read {
        let is_block = [Decoration::Block, Decoration::BufferBlock]
            .iter()
            .any(|&it| self.is_decorated(ty, it));
        ensure(is_block, Rule::MissingDecoration(Decoration::Block))?;
        self.check_layout(ty, &Decorations::default()).map(drop)
    }

    pub(crate) fn is_decorated(&self, ty: TypeId, decoration: Decoration) -> bool {
        let Type::Struct { decorations, .. } = &self.declarations[ty] else { return false };
        decorations.has(decoration)
    }

    /// For a variable that code names.
    pub(crate) fn check_use(&self, index: usize, stage: Stage) -> Read {
        use StorageClass as S;

        let Variable { class, ref decorations, is_listed, .. } = self.declarations.variables[index];
        let must_be_listed = self.is_at_least(4) || matches!(class, S::Input | S::Output);
        ensure(is_listed || !must_be_listed, Rule::Interface)?;
        let is_in_stage = match class {
            S::Workgroup => stage.has_work_groups(),
            S::TaskPayloadWorkgroupEXT => matches!(stage, Stage::Task | Stage::Mesh),
            S::RayPayloadKHR
            | S::IncomingRayPayloadKHR
            | S::HitAttributeKHR
            | S::CallableDataKHR
            | S::IncomingCallableDataKHR
            | S::ShaderRecordBufferKHR => stage.is_ray_tracing(),
            _ => true,
        };
        ensure(is_in_stage, Rule::Stage)?;
        let needed: &[Decoration] = match (self.environment, class) {
            (Environment::Vulkan, S::Uniform | S::StorageBuffer | S::UniformConstant) => {
                &[Decoration::DescriptorSet, Decoration::Binding]
            }
            (Environment::OpenGl, S::Uniform | S::StorageBuffer) => &[Decoration::Binding],
            _ => &[],
        };
        needed.iter().try_for_each(|&it| ensure(decorations.has(it), Rule::MissingDecoration(it)))
    }
}

//! What accesses say of their order. The interpreter orders all of them anyway.
//!
//! The IR has coherence on declarations, as GLSL has. So what one access asks for goes to its
//! variable or member, and other accesses may get more than they need.

use shakedown_ir::{Opcode, Operand, Qualifiers, Root};
use spirv::{MemoryAccess, MemorySemantics, Scope};

use super::memory::{Base, Location, Pointer};
use super::{Body, Operands};
use crate::binary::{Id, leading};
use crate::error::Read;
use crate::{Feature, Rule};

/// The bits of a semantics that GLSL passes apart.
const STORAGE: MemorySemantics = MemorySemantics::UNIFORM_MEMORY
    .union(MemorySemantics::SUBGROUP_MEMORY)
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::CROSS_WORKGROUP_MEMORY)
    .union(MemorySemantics::ATOMIC_COUNTER_MEMORY)
    .union(MemorySemantics::IMAGE_MEMORY)
    .union(MemorySemantics::OUTPUT_MEMORY);

impl Body<'_> {
    /// A scope, a semantics or the like.
    pub(super) fn option(&self, id: Id) -> Read<u32> {
        Ok(self.module.integer(id, self.builder.shader())? as u32)
    }

    /// As the IR takes them: each scope, then the storage and the rest of each semantics.
    pub(super) fn ordering(&mut self, scopes: &[Id], semantics: &[Id]) -> Read<Operands> {
        let mut numbers = scopes.iter().map(|&id| self.option(id)).collect::<Read<Vec<_>>>()?;
        for &id in semantics {
            let bits = self.option(id)?;
            numbers.extend([bits & STORAGE.bits(), bits & !STORAGE.bits()]);
        }
        Ok(numbers.into_iter().map(|it| self.builder.int(it as i32)).collect())
    }

    /// The qualifier that makes accesses available and visible within a scope.
    pub(super) fn coherence(&self, scope: Id) -> Read<Qualifiers> {
        Ok(match Scope::from_u32(self.option(scope)?).ok_or(Rule::Literal)? {
            Scope::Device => Qualifiers::DEVICE_COHERENT,
            Scope::QueueFamily => Qualifiers::QUEUE_FAMILY_COHERENT,
            Scope::Workgroup => Qualifiers::WORKGROUP_COHERENT,
            Scope::Subgroup | Scope::Invocation => Qualifiers::SUBGROUP_COHERENT,
            Scope::ShaderCallKHR => Qualifiers::SHADER_CALL_COHERENT,
            Scope::CrossDevice => return Err(Feature::Other("coherence across devices").into()),
        })
    }

    /// Takes one mask of memory operands, if there is any, and gives what follows them.
    pub(super) fn keep_access<'o>(
        &mut self,
        pointer: &Pointer,
        operands: &'o [u32],
    ) -> Read<&'o [u32]> {
        let Some((&mask, mut rest)) = operands.split_first().filter(|_| self.module.is_rewritten())
        else {
            return Ok(&[]);
        };
        let mut qualifiers = Qualifiers::empty();
        for flag in MemoryAccess::from_bits(mask).ok_or(Rule::Literal)?.iter() {
            match flag {
                MemoryAccess::VOLATILE => qualifiers |= Qualifiers::VOLATILE,
                MemoryAccess::NON_PRIVATE_POINTER => qualifiers |= Qualifiers::NONPRIVATE,
                MemoryAccess::NONTEMPORAL => {}
                MemoryAccess::ALIGNED => rest = leading::<1>(rest)?.1,
                MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE => {
                    let ([scope], after) = leading(rest)?;
                    (qualifiers, rest) = (qualifiers | self.coherence(scope)?, after);
                }
                _ => return Err(Feature::Other("the memory operands of vendors").into()),
            }
        }
        if !qualifiers.is_empty()
            && let Location::Place(root, path) = self.locate(pointer)?
        {
            let member_at = match pointer.base {
                Base::Variable(index) => {
                    let declarations = &self.module.declarations;
                    declarations.innermost(declarations.variables[index].ty).1
                }
                _ => 1,
            };
            self.qualify(root, path.get(member_at).and_then(|&it| self.known(it)), qualifiers)?;
        }
        Ok(rest)
    }

    pub(super) fn qualify_image(&mut self, image: Operand, qualifiers: Qualifiers) -> Read {
        if qualifiers.is_empty() || !self.module.is_rewritten() {
            return Ok(());
        }
        match image.value().map(|it| self.builder.function()[it].opcode()) {
            Some(&Opcode::Load(root @ Root::Global(_))) => self.qualify(root, None, qualifiers),
            _ => Err(Feature::Other("coherent accesses to an image that was passed on").into()),
        }
    }

    fn qualify(&mut self, root: Root, member: Option<u32>, qualifiers: Qualifiers) -> Read {
        let Root::Global(id) = root else { return Ok(()) };
        let global = &mut self.builder.shader_mut().globals[id];
        let members = global.block.as_mut().map_or(&mut [][..], |block| &mut block.members);
        if let Some(member) = member.and_then(|index| members.get_mut(index as usize)) {
            member.qualifiers |= qualifiers;
            return Ok(());
        }
        members.iter_mut().for_each(|member| member.qualifiers |= qualifiers);
        global.decorations.qualifiers |= qualifiers;
        self.progress.budget.spend(members.len())
    }
}

//! Pointers to blocks in physical storage, which are the IR's references.

use shakedown_ir::{self as ir, Global, GlobalId, Shader, Storage};
use spirv::{Decoration, StorageClass};

use super::types::TypeFacts;
use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, exactly};
use crate::error::{Read, ensure};
use crate::{Decorations, Feature, Rule, Site, Type, TypeId};

const CLASS: StorageClass = StorageClass::PhysicalStorageBuffer;

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) site: Site,
    pointer: TypeId,
    pub(super) block: GlobalId,
}

impl Parsed<'_> {
    pub(super) fn declare_forward_pointer(
        &mut self,
        it: Instruction<'_>,
        shader: &mut Shader,
    ) -> Read {
        let [id, class] = exactly(it.operands)?;
        ensure(self.storage_class(class)? == CLASS, Rule::StorageClass)?;
        // Until it is declared, it points at itself.
        self.add_reference(id, TypeId(self.facts.len() as u32), it.site, shader)
    }

    /// One that points into a block, and so is only ever the result of an access chain, is no value.
    pub(super) fn declare_physical_pointer(
        &mut self,
        id: Id,
        pointee: TypeId,
        site: Site,
        shader: &mut Shader,
    ) -> Read {
        let pointer = Type::Pointer { class: CLASS, pointee };
        match self.definition(id) {
            Ok(Definition::Type(ty)) if self.pointer_type(ty) == Some((CLASS, ty)) => {
                let is_struct = matches!(self.declarations[pointee], Type::Struct { .. });
                ensure(is_struct, Feature::Other("stored pointers to anything but a struct"))?;
                self.declarations.types[ty.index()] = pointer;
                Ok(())
            }
            _ if self.is_decorated(pointee, Decoration::Block) => {
                self.add_reference(id, pointee, site, shader)
            }
            _ => self.add_type(id, (pointer, TypeFacts::default())).map(drop),
        }
    }

    fn add_reference(&mut self, id: Id, pointee: TypeId, site: Site, shader: &mut Shader) -> Read {
        let block = shader.globals.add(Global::new("", ir::Type::Void, Storage::Referenced));
        let facts = TypeFacts { ir: Some(shader.types.reference(block)), ..TypeFacts::default() };
        let pointer = self.add_type(id, (Type::Pointer { class: CLASS, pointee }, facts))?;
        self.references.push(Reference { site, pointer, block });
        Ok(())
    }

    /// Gives the block its type, once all types are declared. Returns that type.
    pub(super) fn complete_reference(
        &mut self,
        reference: Reference,
        shader: &mut Shader,
    ) -> Read<TypeId> {
        let pointee = self.pointer_type(reference.pointer).map(|it| it.1);
        let pointee = pointee.filter(|&it| it != reference.pointer).ok_or(Rule::IdUndefined)?;
        // Every access may count on this much, whatever more each of the module's own claims.
        let alignment = self.check_layout(pointee, &Decorations::default())?.alignment;
        let block = &mut shader.globals[reference.block];
        (block.ty, block.decorations.reference_align) = (self.data_type(pointee)?, Some(alignment));
        Ok(pointee)
    }
}

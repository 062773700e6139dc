//! Buffer references, which are pointers into physical storage.

use rustc_hash::FxHashMap;
use shakedown_ir::{GlobalId, Type};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Context, Stored, Variable};
use crate::module::{Id, NO_ID, Target};

const CLASS: StorageClass = StorageClass::PhysicalStorageBuffer;

#[derive(Default)]
pub(super) struct References {
    /// By block: the type of a pointer to it, and whether that is defined or announced.
    pointers: FxHashMap<GlobalId, (Id, bool)>,
    /// While a block is being declared: the others that it leads to. They come after it, since
    /// references can form cycles and chains of any length.
    waiting: Option<Vec<GlobalId>>,
}

impl Context<'_> {
    pub(super) fn reference_type(&mut self, block: GlobalId) -> Id {
        let References { pointers, waiting } = &mut self.references;
        let (id, is_usable) = pointers.entry(block).or_insert_with(|| {
            waiting.iter_mut().for_each(|waiting| waiting.push(block));
            (self.module.fresh_id(), false)
        });
        let id = *id;
        if *is_usable {
            return id;
        }
        let is_nested = waiting.is_some();
        // `spirv-val` takes the narrow types behind any other pointer for a part of its holder.
        if is_nested || self.types.contents(self.shader.globals[block].ty).narrow != 0 {
            *is_usable = true;
            self.module.declarations.push(Op::TypeForwardPointer, &[id, CLASS as u32]);
        }
        if is_nested {
            return id;
        }
        *waiting = Some(vec![block]);
        self.module.require(Capability::PhysicalStorageBufferAddresses);
        while let Some(next) = self.references.waiting.as_mut().and_then(Vec::pop) {
            self.define_reference(next);
        }
        self.references.waiting = None;
        id
    }

    fn define_reference(&mut self, block: GlobalId) {
        let global = &self.shader.globals[block];
        self.check_depth(global.ty);
        let stored = match &global.block {
            Some(members) => self.block_type(global, members, Decoration::Block),
            None => Stored::plain(global.ty),
        };
        self.require_storage(CLASS, false, global.ty);
        let pointee = self.stored_type(stored);
        let (id, is_usable) = self.references.pointers.get_mut(&block).expect("it has waited");
        *is_usable = true;
        self.module.declarations.push(Op::TypePointer, &[*id, CLASS as u32, pointee]);
        let qualifiers = global.decorations.qualifiers;
        self.variables[block.index()] =
            Some(Variable { qualifiers, ..Variable::new(NO_ID, CLASS, stored) });
    }

    /// A referenced block as a variable, which lacks only the id of a reference.
    pub(super) fn referenced(&mut self, block: GlobalId) -> Variable {
        self.reference_type(block);
        self.variables[block.index()].expect("it is defined with its reference")
    }

    /// Whether `ty` is a reference or an array of them.
    fn holds_references(&self, ty: Type) -> bool {
        let types = &self.shader.types;
        self.contents(ty).has_references
            && types.referenced_block(types.without_arrays(ty)).is_some()
    }

    /// A variable that holds references must say whether they can alias.
    pub(crate) fn decorate_aliasing(&mut self, variable: Id, ty: Type) {
        if self.holds_references(ty) {
            self.module.decorate(Target::Whole(variable), Decoration::AliasedPointer, &[]);
        }
    }
}

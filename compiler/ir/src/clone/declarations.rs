//! Copies what a shader owns beside functions: types, constants, specialisation constants, globals
//! and its layout.

use super::{CloneError, Cloner};
use crate::{
    Aggregate, Constant, ConstantId, ConstantValue, Global, GlobalId, Member, Spec, SpecId,
    SpecKind, StageLayout, Type,
};

type Copied<T> = Result<T, CloneError>;

impl Cloner<'_> {
    /// The target's equal of a type. The block of a reference is copied with it, unless it is bound.
    pub fn ty(&mut self, ty: Type) -> Copied<Type> {
        self.completed(|cloner| cloner.copy_type(ty))
    }

    /// The target's equal of a constant.
    pub fn constant(&mut self, id: ConstantId) -> Copied<ConstantId> {
        self.completed(|cloner| cloner.copy_constant(id))
    }

    /// The target's equal of a specialisation constant.
    pub fn spec(&mut self, id: SpecId) -> Copied<SpecId> {
        self.completed(|cloner| cloner.copy_spec(id))
    }

    /// Copies a global.
    pub fn global(&mut self, id: GlobalId) -> Copied<GlobalId> {
        self.completed(|cloner| cloner.announce_global(id))
    }

    /// Copies globals, in this order even if the type of one refers to a later one.
    pub fn globals(&mut self, ids: impl IntoIterator<Item = GlobalId>) -> Copied<()> {
        self.completed(|cloner| {
            ids.into_iter().try_for_each(|id| cloner.announce_global(id).map(drop))
        })
    }

    /// The source's layout, in the target's terms.
    pub fn layout(&mut self) -> Copied<StageLayout> {
        let mut layout = self.source.layout;
        for size in layout.local_size_ids.iter_mut().flatten() {
            *size = self.spec(*size)?;
        }
        Ok(layout)
    }

    /// Runs `copy`, and then gives their types to the globals that it announced. So neither a cycle
    /// nor a long chain of references is followed by recursion.
    #[inline]
    fn completed<T>(&mut self, copy: impl FnOnce(&mut Self) -> Copied<T>) -> Copied<T> {
        let result = copy(self);
        if self.announced.is_empty() {
            return result;
        }
        let result = result.and_then(|copy| self.complete_globals().map(|()| copy));
        for (source, copy) in std::mem::take(&mut self.announced) {
            if result.is_err() {
                self.remap.globals.remove(source);
                self.target.globals.discard(copy);
            }
        }
        result
    }

    fn complete_globals(&mut self) -> Copied<()> {
        let mut done = 0;
        while let Some(&(source, copy)) = self.announced.get(done) {
            let &Global { ty, initializer, .. } = &self.source.globals[source];
            let ty = self.copy_type(ty)?;
            let initializer = initializer.map(|it| self.copy_constant(it)).transpose()?;
            let copy = &mut self.target.globals[copy];
            (copy.ty, copy.initializer) = (ty, initializer);
            done += 1;
        }
        Ok(())
    }

    fn announce_global(&mut self, id: GlobalId) -> Copied<GlobalId> {
        if let Some(&copy) = self.remap.globals.get(id) {
            return Ok(copy);
        }
        let Global { name, ty: _, storage, initializer: _, decorations, block } =
            self.source.globals.get(id)?;
        let copy = self.target.globals.add(Global {
            name: name.clone(),
            ty: Type::Void,
            storage: *storage,
            initializer: None,
            decorations: *decorations,
            block: block.clone(),
        });
        self.remap.globals.insert(id, copy);
        self.announced.push((id, copy));
        Ok(copy)
    }

    fn copy_type(&mut self, ty: Type) -> Copied<Type> {
        let Type::Aggregate(id) = ty else { return Ok(ty) };
        if let Some(&copy) = self.remap.aggregates.get(id) {
            return Ok(Type::Aggregate(copy));
        }
        let aggregate = match self.source.types.aggregates().get(id)? {
            &Aggregate::Array { element, length } => {
                Aggregate::Array { element: self.copy_type(element)?, length }
            }
            Aggregate::Struct { name, members } => {
                let members = members.iter().map(|Member { name, ty }| {
                    self.copy_type(*ty).map(|ty| Member { name: name.clone(), ty })
                });
                Aggregate::Struct { name: name.clone(), members: members.collect::<Copied<_>>()? }
            }
            &Aggregate::SpecializedArray { element, length } => Aggregate::SpecializedArray {
                element: self.copy_type(element)?,
                length: self.copy_spec(length)?,
            },
            &Aggregate::Reference { block } => {
                Aggregate::Reference { block: self.announce_global(block)? }
            }
            &Aggregate::CooperativeMatrix { component, scope, rows, columns, usage } => {
                Aggregate::CooperativeMatrix {
                    component,
                    scope: self.copy_spec(scope)?,
                    rows: self.copy_spec(rows)?,
                    columns: self.copy_spec(columns)?,
                    usage: self.copy_spec(usage)?,
                }
            }
        };
        let copy = self.target.types.intern(aggregate);
        self.remap.aggregates.insert(id, copy);
        Ok(Type::Aggregate(copy))
    }

    fn copy_constant(&mut self, id: ConstantId) -> Copied<ConstantId> {
        if let Some(&copy) = self.remap.constants.get(id) {
            return Ok(copy);
        }
        let Constant { ty, value } = self.source.constants.arena().get(id)?;
        let value = match value {
            ConstantValue::Poison
            | ConstantValue::Numeric(_)
            | ConstantValue::Null
            | ConstantValue::String(_) => value.clone(),
            ConstantValue::Aggregate(parts) => ConstantValue::Aggregate(
                parts.iter().map(|&part| self.copy_constant(part)).collect::<Copied<_>>()?,
            ),
        };
        let ty = self.copy_type(*ty)?;
        let copy = self.target.constants.intern(ty, value);
        self.remap.constants.insert(id, copy);
        Ok(copy)
    }

    fn copy_spec(&mut self, id: SpecId) -> Copied<SpecId> {
        let specs = self.source.types.specs();
        specs.get(id)?;
        for part in self.source.types.spec_parts_first(id, |it| self.remap.specs.get(it).is_some())
        {
            let Spec { ty: _, default, kind, default_length: _ } = &specs[part];
            let mut kind = kind.clone();
            if let SpecKind::Operation { opcode: _, operands } = &mut kind {
                operands.iter_mut().for_each(|operand| *operand = self.copied_spec(*operand));
            }
            let default = self.copy_constant(*default)?;
            let copy = self.target.intern_spec(kind, default);
            self.remap.specs.insert(part, copy);
        }
        Ok(self.copied_spec(id))
    }

    fn copied_spec(&self, id: SpecId) -> SpecId {
        *self.remap.specs.get(id).expect("parts are copied first")
    }
}

//! Arrays that are declared with no size, and get one from a redeclaration or from their indices.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_syntax::Span;
use shakedown_syntax::tree::Ident;
use shakedown_typed_tree::{
    ExprId, ExprKind, Modifiers, StmtKind, Storage, StructId, Type, TypeId, Variable, VariableId,
};

use crate::checker::{Checked, Checker};
use crate::declarations::scope::Meaning;
use crate::features::Feature;
use crate::types::facts::Contents;

/// The declaration of an array that has no size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum UnsizedArray {
    Variable(VariableId),
    Member(StructId, u32),
}

#[derive(Default)]
pub(crate) struct ImplicitSizes {
    /// Whether any array type lacks a size.
    pub(crate) are_used: bool,
    highest_index: FxHashMap<UnsizedArray, u32>,
    /// The arrays of descriptors that have a variable index, and so take their size from the API.
    run_time: FxHashSet<VariableId>,
    /// The globals whose first place in the list of globals is to be dropped.
    listed_twice: FxHashSet<VariableId>,
}

impl Checker<'_> {
    fn declaration_of(&self, array: ExprId) -> Option<UnsizedArray> {
        match self.unit[array].kind {
            ExprKind::Variable(variable) => Some(UnsizedArray::Variable(variable)),
            ExprKind::Field { base, field } => {
                Some(UnsizedArray::Member(self.unit.types.fields_of(self.unit[base].ty)?, field))
            }
            _ => None,
        }
    }

    /// Whether `array`, which has no size, is the last member of a buffer block.
    pub(crate) fn is_run_time_array(&self, array: ExprId) -> bool {
        let Some(UnsizedArray::Member(block, field)) = self.declaration_of(array) else {
            return false;
        };
        field as usize + 1 == self.unit[block].fields.len() && self.blocks.is_buffer(block)
    }

    /// Checks an index that is not constant into an array with no size, which ends no buffer.
    pub(crate) fn index_unsized(&mut self, array: ExprId, span: Span) -> Checked<()> {
        if self.allows_variable_index(array) {
            return Ok(());
        }
        match self.unit[array].kind {
            ExprKind::Variable(id) if self.is_vulkan() && self.is_descriptor(id) => {
                self.implicit_sizes.run_time.insert(id);
                self.require(Feature::DescriptorArrays, span)
            }
            _ => self.fail(span, "an array with no size needs a constant index"),
        }
    }

    fn is_descriptor(&self, id: VariableId) -> bool {
        matches!(self.unit[id].storage, Storage::Uniform | Storage::Buffer)
    }

    /// Notes a constant index into an implicitly sized array.
    pub(crate) fn note_index(&mut self, array: ExprId, index: u32) {
        if let Some(owner) = self.declaration_of(array) {
            let highest = self.implicit_sizes.highest_index.entry(owner).or_default();
            *highest = index.max(*highest);
        }
    }

    /// Whether `new` is a redeclaration that gives an earlier array its size, which it then does.
    pub(crate) fn resize_array(&mut self, name: Ident, new: &Variable) -> Checked<bool> {
        let meaning = self.scopes.local(name.symbol).map(|binding| binding.meaning);
        let Some(Meaning::Variable(id)) = meaning else { return Ok(false) };
        let old = self.unit[id];
        let (Type::Array { element, length: None }, Type::Array { element: new_element, .. }) =
            (self.unit[old.ty], self.unit[new.ty])
        else {
            return Ok(false);
        };
        if element != new_element || old.storage != new.storage {
            return Ok(false);
        }
        self.resize(id, new.ty, name.span)?;
        if let Some(value) = new.initializer {
            self.initialize_late(id, value, name.span);
        }
        Ok(true)
    }

    /// Gives an array the type `ty`, which must hold the indices that have been used.
    pub(crate) fn resize(&mut self, id: VariableId, ty: TypeId, span: Span) -> Checked<()> {
        if let Some(&highest) = self.implicit_sizes.highest_index.get(&UnsizedArray::Variable(id))
            && matches!(self.unit[ty], Type::Array { length: Some(length), .. } if length <= highest)
        {
            let message = format!("this size is too small, since index {highest} is already used");
            return self.fail(span, message);
        }
        self.unit.variables[id].ty = ty;
        Ok(())
    }

    /// The initialiser of a redeclaration runs there, and not at the first declaration.
    fn initialize_late(&mut self, id: VariableId, value: ExprId, span: Span) {
        if self.scopes.is_global() {
            self.unit.variables[id].initializer = Some(value);
            self.unit.globals.push(id);
            self.implicit_sizes.listed_twice.insert(id);
        } else {
            let target = self.variable_use(id, span);
            let assignment =
                self.add_side_effect(ExprKind::Assign { op: None, target, value }, target, span);
            self.emit(StmtKind::Expr(assignment), span);
        }
    }

    /// Sizes every such array, in its declaration and in the expressions that name it.
    pub(crate) fn size_implicit_arrays(&mut self) {
        if !self.implicit_sizes.are_used {
            return;
        }
        self.unit.globals.retain(|id| !self.implicit_sizes.listed_twice.remove(id));
        for id in self.unit.variables.ids() {
            let _reported = self.size_variable(id);
        }
        for block in self.unit.types.structs.ids() {
            if self.unit[block].is_block {
                let _reported = self.size_members(block);
            }
        }
        for id in self.unit.exprs.ids() {
            if let ExprKind::Length(array) = self.unit[id].kind
                && matches!(self.unit.type_of(array), Type::Array { length: None, .. })
                && matches!(self.unit[array].kind, ExprKind::Variable(_))
            {
                let message = "an array of descriptors with a variable index has no `length()`";
                self.diagnostics.error(self.unit[id].span, message);
            }
            self.unit.exprs[id].ty = match self.declaration_of(id) {
                Some(UnsizedArray::Variable(variable)) => self.unit[variable].ty,
                Some(UnsizedArray::Member(block, field)) => {
                    self.unit[block].fields[field as usize].ty
                }
                None => continue,
            };
        }
    }

    fn size_variable(&mut self, id: VariableId) -> Checked<()> {
        let Variable { ty, span, .. } = self.unit[id];
        if !self.holds(ty, Contents::UNSIZED) || self.implicit_sizes.run_time.contains(&id) {
            return Ok(());
        }
        if let Some(sized) = self.implied_type(UnsizedArray::Variable(id), ty, span)? {
            let variable = &mut self.unit.variables[id];
            variable.ty = sized;
            variable.qualifiers.modifiers |= Modifiers::IMPLICITLY_SIZED;
            if self.holds(sized, Contents::OPAQUE) {
                self.limit_bindings(self.unit[id].qualifiers.layout.binding, sized, span)?;
            }
        }
        Ok(())
    }

    fn size_members(&mut self, block: StructId) -> Checked<()> {
        let run_time = usize::from(self.blocks.is_buffer(block));
        for position in 0..self.unit[block].fields.len().saturating_sub(run_time) {
            let field = self.unit[block].fields[position];
            let owner = UnsizedArray::Member(block, position as u32);
            if let Some(sized) = self.implied_type(owner, field.ty, field.span)? {
                let field = &mut self.unit.types.structs[block].fields[position];
                field.ty = sized;
                field.qualifiers.modifiers |= Modifiers::IMPLICITLY_SIZED;
            }
        }
        Ok(())
    }

    /// The sized type for `ty`, if that is an array with no size.
    fn implied_type(
        &mut self,
        owner: UnsizedArray,
        ty: TypeId,
        span: Span,
    ) -> Checked<Option<TypeId>> {
        let Type::Array { element, length: None } = self.unit[ty] else { return Ok(None) };
        let highest = self.implicit_sizes.highest_index.get(&owner).copied().unwrap_or(0);
        let sized = self.array_of(element, Some(highest.saturating_add(1)), span)?;
        if !self.holds(sized, Contents::BLOCK) {
            self.limit_value_size(sized, span)?;
        }
        Ok(Some(sized))
    }
}

//! Declares builtin variables and struct types where they are first used.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_syntax::tree::Ident;
use shakedown_syntax::{Span, Stage, Symbol};
use shakedown_typed_tree::{
    BuiltinBlock, BuiltinConstant, BuiltinUniform, BuiltinVariable, Field, Modifiers, Precision,
    Qualifiers, Storage, Struct, Type, TypeId, Variable, VariableId,
};

use crate::builtins::{self, Declaration, Element, Size, Structure, Uniform};
use crate::checker::{Checked, Checker};
use crate::features::Feature;

/// The builtins that the shader has used or redeclared.
#[derive(Default)]
pub(crate) struct Builtins {
    pub(crate) variables: FxHashMap<Symbol, VariableId>,
    structs: FxHashMap<&'static str, TypeId>,
    /// The blocks with no instance name, whose members are variables of their own.
    pub(crate) redeclared_blocks: FxHashSet<BuiltinBlock>,
}

impl Checker<'_> {
    /// The variable for a name that the shader has not declared.
    pub(crate) fn builtin_variable(&mut self, name: Ident) -> Checked<VariableId> {
        if let Some(&id) = self.builtins.variables.get(&name.symbol) {
            return Ok(id);
        }
        let text = self.unit.name(name.symbol);
        let variable = if let Some(builtin) = BuiltinVariable::from_name(text) {
            self.builtin_in_out(builtin, name)?
        } else if let Some(constant) = BuiltinConstant::from_name(text) {
            self.builtin_constant(constant, name)?
        } else if let Some((value, feature)) = builtins::enumerant(text) {
            self.enumerant(value, feature, name)?
        } else if let Some(uniform) = BuiltinUniform::from_name(text) {
            self.builtin_uniform(builtins::uniform(uniform), name)?
        } else {
            return self.report_misused_name(name, "variable");
        };
        Ok(self.add_builtin(name, variable))
    }

    pub(crate) fn add_builtin(&mut self, name: Ident, variable: Variable) -> VariableId {
        let id = self.add_variable(variable);
        self.unit.globals.push(id);
        self.builtins.variables.insert(name.symbol, id);
        id
    }

    pub(crate) fn require_builtin(&mut self, name: Ident, feature: Feature) -> Checked<()> {
        self.require_for(feature, name.span, |unit| format!("`{}`", unit.name(name.symbol)))
    }

    pub(crate) fn absent_from_stage<T>(&mut self, name: Ident) -> Checked<T> {
        let (text, stage) = (self.unit.name(name.symbol), self.unit.stage);
        self.fail(name.span, format!("a {stage} shader has no `{text}`"))
    }

    /// The row for `builtin`, if this stage and version have it and no redeclaration took it away.
    pub(crate) fn builtin_declaration(
        &mut self,
        builtin: BuiltinVariable,
        name: Ident,
    ) -> Checked<&'static Declaration> {
        let Some(row) = builtins::variable(builtin, self.unit.stage) else {
            return self.absent_from_stage(name);
        };
        self.require_builtin(name, row.feature)?;
        if let Some(block) = row.block.filter(|it| self.builtins.redeclared_blocks.contains(it)) {
            let (member, block) = (builtin.name(), block.name());
            let message = format!("the redeclaration of `{block}` leaves out `{member}`");
            return self.fail(name.span, message);
        }
        Ok(row)
    }

    fn builtin_in_out(&mut self, builtin: BuiltinVariable, name: Ident) -> Checked<Variable> {
        let (storage, ty, qualifiers) = match builtins::block_array(builtin) {
            Some((block, storage, modifiers)) => {
                let ty = self.block_array(block, storage, modifiers, name)?;
                (storage, ty, Qualifiers { modifiers, ..Qualifiers::default() })
            }
            None => {
                let row = self.builtin_declaration(builtin, name)?;
                let field = self.builtin_field(row, name)?;
                (row.storage, field.ty, field.qualifiers)
            }
        };
        let variable = self.predeclared(name, ty, storage, Precision::High);
        Ok(Variable { builtin: Some(builtin), qualifiers, ..variable })
    }

    /// The type and qualifiers that `row` gives to `name`.
    pub(crate) fn builtin_field(&mut self, row: &Declaration, name: Ident) -> Checked<Field> {
        let ty = match row.size {
            Size::Single => row.ty,
            Size::Fixed(length) => self.array_of(row.ty, Some(length), name.span)?,
            Size::AtMost(_) => self.array_of(row.ty, None, name.span)?,
            Size::Primitives => {
                self.array_of(row.ty, self.unit.layout.max_primitives, name.span)?
            }
        };
        // In GLSL ES 1.00 no builtin input or output but the position is `highp`.
        let is_reduced = !self.unit.version.at_least(110, 300)
            && !row.variables.contains(&BuiltinVariable::Position);
        let mut qualifiers =
            self.builtin_qualifiers(ty, if is_reduced { Precision::Medium } else { row.precision });
        qualifiers.modifiers.set(Modifiers::PATCH, row.is_patch);
        Ok(Field { name: name.symbol, span: name.span, ty, qualifiers })
    }

    /// The type of `gl_in` and the like. In desktop GLSL `gl_PerVertex` has the members of every
    /// version, so that objects of different versions agree on it.
    fn block_array(
        &mut self,
        block: BuiltinBlock,
        storage: Storage,
        modifiers: Modifiers,
        name: Ident,
    ) -> Checked<TypeId> {
        let (stage, span) = (self.unit.stage, name.span);
        let is_of_mesh = block != BuiltinBlock::PerVertex;
        if !self.is_per_vertex(storage, modifiers) || is_of_mesh != (stage == Stage::Mesh) {
            return self.absent_from_stage(name);
        }
        let mut fields = Vec::new();
        for &member in BuiltinVariable::ALL {
            if let Some(row) = builtins::per_vertex_member(member, stage)
                && row.block == Some(block)
                && (!self.unit.version.is_es() || self.has(row.feature))
            {
                let symbol = self.unit.interner.intern(member.name());
                let mut field = self.builtin_field(row, Ident { symbol, span })?;
                field.qualifiers.modifiers |= modifiers;
                fields.push(field);
            }
        }
        let name = Some(self.unit.interner.intern(block.name()));
        let block =
            self.add_struct(Struct { name, is_block: true, fields, referent: None }, span)?;
        let array = self.array_of(block, None, span)?;
        self.size_per_vertex(storage, modifiers, array, span)
    }

    /// Checks that this version has `member`, if that is a member of `gl_in` or `gl_out`.
    pub(crate) fn require_builtin_member(&mut self, member: Ident) -> Checked<()> {
        let builtin = BuiltinVariable::from_name(self.unit.name(member.symbol));
        let row = builtin.and_then(|it| builtins::per_vertex_member(it, self.unit.stage));
        row.map_or(Ok(()), |row| self.require_builtin(member, row.feature))
    }

    fn builtin_uniform(&mut self, uniform: Uniform, name: Ident) -> Checked<Variable> {
        self.require_builtin(name, uniform.feature)?;
        let mut ty = match uniform.element {
            Element::Basic(ty) => ty,
            Element::Struct(structure) => self.builtin_struct(structure, name.span)?,
        };
        if uniform.length.is_some() {
            ty = self.array_of(ty, uniform.length, name.span)?;
        }
        Ok(self.predeclared(name, ty, Storage::Uniform, uniform.precision))
    }

    /// The builtin struct type called `name`, if there is one.
    pub(crate) fn builtin_type_named(&mut self, name: Ident) -> Option<Checked<TypeId>> {
        let structure = builtins::structure(self.unit.name(name.symbol))?;
        let available = self.require_builtin(name, structure.feature);
        Some(available.and_then(|()| self.builtin_struct(structure, name.span)))
    }

    fn builtin_struct(&mut self, structure: &Structure, span: Span) -> Checked<TypeId> {
        if let Some(&ty) = self.builtins.structs.get(structure.name) {
            return Ok(ty);
        }
        let mut fields = Vec::new();
        for &(ty, names) in structure.members {
            let qualifiers = self.builtin_qualifiers(ty, Precision::High);
            let names = names.split(' ').map(|name| self.unit.interner.intern(name));
            fields.extend(names.map(|name| Field { name, span, ty, qualifiers }));
        }
        let name = Some(self.unit.interner.intern(structure.name));
        let ty = self.add_struct(Struct { name, is_block: false, fields, referent: None }, span)?;
        self.builtins.structs.insert(structure.name, ty);
        Ok(ty)
    }

    fn builtin_qualifiers(&self, ty: TypeId, precision: Precision) -> Qualifiers {
        let has_precision = self.has(Feature::Precisions) && self.precision_key(ty).is_some();
        let precision = if self.unit.version.is_es() { precision } else { Precision::High };
        Qualifiers { precision: has_precision.then_some(precision), ..Qualifiers::default() }
    }

    pub(super) fn predeclared(
        &self,
        name: Ident,
        ty: TypeId,
        storage: Storage,
        precision: Precision,
    ) -> Variable {
        Variable {
            name: Some(name.symbol),
            span: name.span,
            ty,
            storage,
            qualifiers: self.builtin_qualifiers(ty, precision),
            initializer: None,
            builtin: None,
        }
    }

    /// Checks the sizes that the shader has given to arrays like `gl_ClipDistance`.
    pub(crate) fn limit_builtin_arrays(&mut self) {
        let unit = &self.unit;
        for variable in unit.globals.iter().map(|&id| &unit[id]) {
            let Some(builtin) = variable.builtin else { continue };
            let own = (builtin.name(), builtins::variable(builtin, unit.stage), variable.ty);
            let fields = unit.types.block(variable.ty).into_iter().flat_map(|it| &it.fields);
            let members = fields.map(|field| {
                let name = unit.name(field.name);
                let row = BuiltinVariable::from_name(name)
                    .and_then(|it| builtins::per_vertex_member(it, unit.stage));
                (name, row, field.ty)
            });
            for (name, row, ty) in members.chain([own]) {
                if let Some(&Declaration { size: Size::AtMost(limit), .. }) = row
                    && matches!(unit[ty], Type::Array { length, .. } if length > Some(limit))
                {
                    let message = format!("`{name}` may have at most {limit} elements");
                    self.diagnostics.error(variable.span, message);
                }
            }
        }
    }
}

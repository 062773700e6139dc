//! `invariant`, and the declarations that add it or `precise` to existing variables.

use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{BuiltinVariable, Modes, Modifiers, Storage, Type, Variable};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::QualifierSet;
use crate::declarations::scope::Meaning;
use crate::features::Feature;

impl Checker<'_> {
    pub(crate) fn check_invariant(&mut self, storage: Storage, span: Span) -> Checked<()> {
        match (storage, self.unit.stage) {
            (Storage::Out, Stage::Fragment) => self.require(Feature::InvariantColors, span),
            (Storage::Out, _) => Ok(()),
            // An input may repeat the qualifier of its source.
            (Storage::In, stage)
                if !matches!(stage, Stage::Vertex | Stage::Compute)
                    && self.has(Feature::InvariantInputs) =>
            {
                Ok(())
            }
            _ => self.fail(span, "only an output can be `invariant`"),
        }
    }

    /// `invariant a, b;` or `precise a, b;`
    pub(crate) fn requalify(
        &mut self,
        qualifiers: syntax::List<syntax::Qualifier>,
        names: syntax::List<Ident>,
    ) -> Checked<()> {
        let written = self.qualifiers(qualifiers)?;
        if written.has(QualifierSet::REFERENCE) {
            return self.announce_references(&written, names);
        }
        if let Some(id) = written.qualifiers.layout.constant_id {
            self.allow_only(&written, QualifierSet::CONSTANT_ID, "a builtin constant")?;
            return self.tree[names].iter().try_for_each(|&name| self.specialize_builtin(name, id));
        }
        self.allow_only(
            &written,
            QualifierSet::INVARIANT | QualifierSet::PRECISE,
            "an existing variable",
        )?;
        let added = written.qualifiers.modifiers;
        self.check_each(&self.tree[names], |checker, name| checker.add_modifiers(name, added))
            .map(drop)
    }

    fn add_modifiers(&mut self, name: Ident, added: Modifiers) -> Checked<()> {
        let (id, member) = match self.scopes.meaning(name.symbol) {
            Some(Meaning::Member { block, field }) => (block, Some(field as usize)),
            _ => (self.named_variable(name)?, None),
        };
        let is_here = self.scopes.is_global() || self.scopes.local(name.symbol).is_some();
        self.ensure(is_here, name.span, "a variable must be qualified in its own scope")?;
        let Variable { ty, storage, builtin, .. } = self.unit[id];
        if added.contains(Modifiers::INVARIANT) {
            self.check_invariant(storage, name.span)?;
            let is_facing = builtin == Some(BuiltinVariable::FrontFacing);
            self.ensure(!is_facing, name.span, "`gl_FrontFacing` cannot be `invariant`")?;
        }
        let qualifiers = match (self.element_kind(ty), member) {
            (Type::Struct(block), Some(member)) => {
                &mut self.unit.types.structs[block].fields[member].qualifiers
            }
            (Type::Struct(block), None) if self.unit[block].is_block => {
                return self.fail(name.span, "a block cannot be qualified after its declaration");
            }
            _ => &mut self.unit.variables[id].qualifiers,
        };
        qualifiers.modifiers |= added;
        if qualifiers.modifiers.contains(Modifiers::USED) {
            let text = self.unit.name(name.symbol);
            return self
                .fail(name.span, format!("`{text}` must be qualified before its first use"));
        }
        Ok(())
    }

    /// `#pragma STDGL invariant(all)` makes every output invariant.
    pub(crate) fn apply_invariant_pragma(&mut self) {
        let mut pragmas = self.parsed.pragmas.iter();
        let Some(pragma) = pragmas.find(|pragma| pragma.text == "STDGL invariant(all)") else {
            return;
        };
        if self.unit.stage == Stage::Fragment && !self.has(Feature::InvariantInputs) {
            self.diagnostics
                .error(pragma.span, "`invariant(all)` is not allowed in a fragment shader");
        }
        self.unit.layout.modes |= Modes::INVARIANT_ALL;
    }
}

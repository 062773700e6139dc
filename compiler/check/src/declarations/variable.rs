//! Declarations of variables and their initialisers.

use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{
    ExprId, Field, Qualifiers, StmtKind, Storage, Type, TypeId, Variable, VariableId,
};

use crate::checker::{Checked, Checker, Reported};
use crate::declarations::qualifier::WrittenQualifiers;
use crate::declarations::scope::Meaning;
use crate::features::Feature;
use crate::types::facts::Contents;

/// What the declarators of one declaration share.
struct DeclarationHead {
    written: WrittenQualifiers,
    ty: TypeId,
    storage: Storage,
    span: Span,
}

impl Checker<'_> {
    pub(crate) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.unit.variables.push(variable)
    }

    pub(crate) fn variables(
        &mut self,
        ty: syntax::FullType,
        declarators: syntax::List<syntax::Declarator>,
        span: Span,
    ) -> Checked<()> {
        let head = self.declaration_head(ty, span);
        for declarator in &self.tree[declarators] {
            let result = head.as_ref().map_err(|_| Reported);
            if result.and_then(|head| self.declarator(head, declarator)).is_err() {
                self.scopes.invalidate(declarator.name);
            }
        }
        let head = head?;
        if declarators.is_empty() && head.written.qualifiers.precision.is_some() {
            self.precision(head.written.qualifiers.precision, head.ty, span)?;
        }
        Ok(())
    }

    fn declaration_head(&mut self, full: syntax::FullType, span: Span) -> Checked<DeclarationHead> {
        let written = self.qualifiers(full.qualifiers);
        let ty = self.specified_type(full.specifier)?;
        let mut written = written?;
        let storage = self.storage(&written, span)?;
        self.drop_reference_qualifiers(&mut written, ty);
        if storage == Storage::Local {
            self.tolerate_memory_qualifiers(&mut written, "a local variable")?;
        }
        self.storage_qualifiers(&written, storage, ty, span)?;
        Ok(DeclarationHead { written, ty, storage, span })
    }

    fn declarator(
        &mut self,
        head: &DeclarationHead,
        declarator: &syntax::Declarator,
    ) -> Checked<()> {
        let syntax::Declarator { name, array, initializer, span } = *declarator;
        self.ensure(head.ty != TypeId::VOID, span, "a variable cannot be `void`")?;
        let mut ty = self.with_sizes(head.ty, array)?;
        self.check_stored_type(ty, head.storage, span)?;
        let (mut storage, qualifiers) = (head.storage, head.written.qualifiers);
        if let Some(builtin) = self.redeclared_builtin(name).filter(|_| initializer.is_none()) {
            let new = Field { name: name.symbol, span: name.span, ty, qualifiers };
            return self.redeclare_variable(builtin, &head.written, storage, new);
        }
        let initializer = match initializer {
            Some(initializer) => {
                let value = self.variable_initializer(initializer, ty, &mut storage)?;
                ty = self.unit[value].ty;
                Some(value)
            }
            None => {
                self.ensure(storage != Storage::Const, span, "a constant needs an initialiser")?;
                match self.unit[ty] {
                    Type::Array { element, .. }
                        if self.is_per_vertex(storage, qualifiers.modifiers) =>
                    {
                        self.check_inner_sizes(element, span)?;
                    }
                    _ => self.check_unsized(ty, span)?,
                }
                None
            }
        };
        let mut declared = Field { name: name.symbol, span, ty, qualifiers };
        if matches!(storage, Storage::In | Storage::Out) {
            self.in_out_variable(&head.written, storage, &mut declared)?;
        }
        let Field { ty, qualifiers, .. } = declared;
        self.limit_value_size(ty, span)?;
        let precision = self.precision(qualifiers.precision, ty, head.span)?;
        let mut variable = Variable {
            name: Some(name.symbol),
            span: name.span,
            ty,
            storage,
            qualifiers: Qualifiers { precision, ..qualifiers },
            initializer,
            builtin: None,
        };
        self.bind_opaque(&mut variable)?;
        if storage == Storage::Const {
            self.specialize(&mut variable)?;
        }
        if self.resize_array(name, &variable)? {
            return Ok(());
        }
        let id = self.add_variable(variable);
        self.declare(name, Meaning::Variable(id))?;
        if self.scopes.is_global() {
            self.unit.globals.push(id);
            return self.place_payload(id);
        }
        self.emit(StmtKind::Declare(id), head.span);
        Ok(())
    }

    /// Checks a type that no initialiser completes.
    pub(crate) fn check_unsized(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        let Type::Array { element, length } = self.unit[ty] else { return Ok(()) };
        self.check_inner_sizes(element, span)?;
        length.map_or_else(|| self.require(Feature::ImplicitArraySize, span), |_| Ok(()))
    }

    fn check_inner_sizes(&mut self, element: TypeId, span: Span) -> Checked<()> {
        let message = "only the outermost size of an array may be left out";
        self.ensure(!self.holds(element, Contents::UNSIZED), span, message)
    }

    /// Checks an initialiser. A `const` local whose value is not constant becomes a plain local.
    fn variable_initializer(
        &mut self,
        initializer: syntax::ExprId,
        ty: TypeId,
        storage: &mut Storage,
    ) -> Checked<ExprId> {
        let syntax::Expr { kind, span } = self.tree[initializer];
        let is_null = matches!(kind, syntax::ExprKind::InitializerList(items) if items.is_empty());
        match storage {
            Storage::Const | Storage::Local | Storage::Global => {}
            Storage::Uniform => self.require(Feature::UniformInitializer, span)?,
            Storage::Shared if is_null => {}
            Storage::Shared if self.has(Feature::NullInitializer) => {
                return self.fail(span, "the only initialiser of a shared variable is `{}`");
            }
            Storage::In | Storage::Out | Storage::Shared => {
                return self
                    .fail(span, "an input, output or shared variable cannot have an initialiser");
            }
            _ => return self.fail(span, "what goes between shaders cannot have an initialiser"),
        }
        self.check_copyable(ty, span, "initialised")?;
        let value = self.initializer(initializer, ty)?;
        if self.unit[value].is_fixed() {
            return Ok(value);
        }
        match storage {
            Storage::Local => {}
            Storage::Global => self.require(Feature::RunTimeGlobalInitializer, span)?,
            Storage::Const if !self.scopes.is_global() => {
                if !self.has(Feature::RunTimeConst) {
                    self.blame_builtin_calls(value)?;
                }
                self.require(Feature::RunTimeConst, span)?;
                *storage = Storage::Local;
            }
            _ => {
                self.blame_builtin_calls(value)?;
                let message =
                    "the initialiser of a uniform or global constant must be a constant expression";
                return self.fail(span, message);
            }
        }
        Ok(value)
    }
}

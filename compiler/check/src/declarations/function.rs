//! Prototypes and definitions of functions.

use shakedown_syntax::tree::{self as syntax, Ident, QualifierWord as Word};
use shakedown_syntax::{Diagnostic, NEVER, Span, Symbol};
use shakedown_typed_tree::{
    Function, FunctionId, Modifiers, Passing, Qualifiers, StmtId, Storage, Type, TypeId, Variable,
    VariableId,
};

use crate::builtins::{self, Overload};
use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::QualifierSet;
use crate::declarations::scope::Meaning;
use crate::features::Feature;
use crate::limits::MAX_OVERLOADS;
use crate::statements::FunctionState;
use crate::types::facts::Contents;

impl Checker<'_> {
    pub(crate) fn function(&mut self, function: syntax::Function, span: Span) -> Checked<()> {
        let is_local_prototype = self.unit.version.number == 110 && function.body.is_none();
        if !self.scopes.is_global() && !is_local_prototype {
            let is_tolerated = function.body.is_none() && !self.unit.version.is_es();
            let report = if is_tolerated { Self::tolerate } else { Self::fail };
            report(self, span, "a function must be declared at global scope")
                .inspect_err(|_| self.scopes.invalidate(function.name))?;
        }
        self.function_attributes(&function);
        let was_invalid = self.scopes.meaning(function.name.symbol) == Some(Meaning::Invalid);
        let subroutine = self.subroutine_qualifier(function.return_type);
        let result = self.return_type(function.return_type, subroutine);
        let parameters: Vec<_> =
            self.tree[function.parameters].iter().map(|each| self.parameter(each)).collect();
        let id = result.and_then(|(return_type, qualifiers)| {
            let new = Function {
                name: function.name.symbol,
                span: function.name.span,
                return_type,
                return_precision: qualifiers.precision,
                returns_nonuniform: qualifiers.modifiers.contains(Modifiers::NONUNIFORM),
                returns_precise: qualifiers.modifiers.contains(Modifiers::PRECISE),
                parameters: parameters.iter().copied().collect::<Checked<_>>()?,
                body: None,
                implementations: None,
            };
            match (subroutine, function.body.is_some()) {
                (None, is_definition) => self.declare_function(function.name, new, is_definition),
                (Some(types), false) if types.is_empty() => {
                    let is_global = self.scopes.is_global();
                    self.ensure(is_global, span, "a subroutine type must be at global scope")?;
                    self.subroutine_type(function.name, new)
                }
                (Some(types), true) if !types.is_empty() => {
                    let id = self.declare_function(function.name, new, true)?;
                    self.join_subroutine_types(id, types, qualifiers.layout.index).map(|()| id)
                }
                (Some(_), true) => self.fail(span, "a subroutine type cannot have a body"),
                (Some(_), false) => {
                    self.fail(span, "a function with subroutine types needs a body")
                }
            }
        });
        // A call might have been meant for the overload that is missing.
        if id.is_err() || was_invalid {
            self.scopes.invalidate(function.name);
        }
        let body = self.scoped(|checker| {
            for (parameter, variable) in checker.tree[function.parameters].iter().zip(parameters) {
                if let Some(name) = parameter.name {
                    let _reported =
                        checker.declare(name, variable.map_or(Meaning::Invalid, Meaning::Variable));
                }
            }
            let body = FunctionState::of(id.ok(), result.map(|(ty, _)| ty).ok());
            function
                .body
                .map(|statements| checker.function_body(body, statements, function.name, span))
        });
        let id = id?;
        if body.is_some() {
            self.unit.functions[id].body = body;
            if function.name.symbol == Symbol::MAIN {
                self.unit.main = Some(id);
            }
        }
        Ok(())
    }

    fn function_body(
        &mut self,
        body: FunctionState,
        statements: syntax::List<syntax::StmtId>,
        name: Ident,
        span: Span,
    ) -> StmtId {
        self.current_function = body;
        let block = self.block(statements, span);
        self.refuse_conditional_barriers(block);
        let body = std::mem::take(&mut self.current_function);
        if body.return_type.is_some_and(|ty| ty != TypeId::VOID) && !body.has_return {
            let message = format!(
                "`{}` must return a value, but has no `return`",
                self.unit.name(name.symbol)
            );
            self.diagnostics.error(name.span, message);
        }
        block
    }

    fn return_type(
        &mut self,
        full: syntax::FullType,
        subroutine: Option<syntax::List<Ident>>,
    ) -> Checked<(TypeId, Qualifiers)> {
        let span = self.tree[full.specifier].span;
        let written = self.qualifiers(full.qualifiers)?;
        let mut allowed = QualifierSet::PRECISION
            | QualifierSet::PRECISE
            | QualifierSet::SUBROUTINE
            | QualifierSet::NONUNIFORM;
        allowed.set(QualifierSet::INDEX, subroutine.is_some_and(|types| !types.is_empty()));
        self.allow_only(&written, allowed, "a return type")?;
        let ty = if self.unit.version.at_least(NEVER, 300) {
            self.existing_type(full.specifier, "a return type")?
        } else {
            self.specified_type(full.specifier)?
        };
        self.ensure(!self.holds(ty, Contents::UNSIZED), span, "a returned array needs a size")?;
        self.check_copyable(ty, span, "returned")?;
        self.expect_arithmetic(ty, span)?;
        self.limit_value_size(ty, span)?;
        let precision = self.precision(written.qualifiers.precision, ty, span)?;
        Ok((ty, Qualifiers { precision, ..written.qualifiers }))
    }

    fn parameter(&mut self, parameter: &syntax::Parameter) -> Checked<VariableId> {
        let span = parameter.span;
        let mut written = self.qualifiers(parameter.ty.qualifiers)?;
        let ty = self.existing_type(parameter.ty.specifier, "a parameter list")?;
        let ty = self.with_sizes(ty, parameter.array)?;
        self.ensure(ty != TypeId::VOID, span, "a parameter cannot be `void`")?;
        self.ensure(!self.holds(ty, Contents::UNSIZED), span, "an array parameter needs a size")?;
        self.limit_value_size(ty, span)?;
        self.require_arithmetic(ty, span)?;
        self.drop_reference_qualifiers(&mut written, ty);
        if !matches!(self.element_kind(ty), Type::Image(image) if !image.is_subpass()) {
            self.tolerate_memory_qualifiers(&mut written, "this parameter")?;
        }
        let allowed = QualifierSet::CONST
            | QualifierSet::STORAGE
            | QualifierSet::PRECISION
            | QualifierSet::PRECISE
            | QualifierSet::NONUNIFORM
            | QualifierSet::MEMORY;
        self.allow_only(&written, allowed, "this parameter")?;
        let mode = match written.storage {
            None | Some(Word::In) => Passing::In,
            Some(Word::Out) => Passing::Out,
            Some(Word::InOut) => Passing::InOut,
            Some(word) => {
                return self.fail(span, format!("`{}` is not allowed on a parameter", word.name()));
            }
        };
        if mode != Passing::In {
            self.ensure(
                !written.is_const(),
                span,
                "an `out` or `inout` parameter cannot be `const`",
            )?;
            let is_opaque = self.holds(ty, Contents::OPAQUE);
            self.ensure(
                !is_opaque,
                span,
                "an opaque type cannot be an `out` or `inout` parameter",
            )?;
            if let Type::Array { .. } = self.unit[ty] {
                self.require(Feature::ArrayOutParameters, span)?;
            }
        }
        let precision = self.precision(written.qualifiers.precision, ty, span)?;
        Ok(self.add_variable(Variable {
            name: parameter.name.map(|name| name.symbol),
            span: parameter.name.map_or(span, |name| name.span),
            ty,
            storage: Storage::Parameter(mode),
            qualifiers: Qualifiers { precision, ..written.qualifiers },
            initializer: None,
            builtin: None,
        }))
    }

    fn declare_function(
        &mut self,
        name: Ident,
        new: Function,
        is_definition: bool,
    ) -> Checked<FunctionId> {
        if name.symbol == Symbol::MAIN {
            let is_plain = new.return_type == TypeId::VOID && new.parameters.is_empty();
            self.ensure(is_plain, name.span, "`main` must be declared as `void main()`")?;
        }
        self.refuse_builtin_redefinition(&new)?;
        if self.has(Feature::OneNameSpace)
            || matches!(self.scopes.meaning(name.symbol), Some(Meaning::Struct(_)))
        {
            self.declare(name, Meaning::Function)?;
        } else {
            self.refuse_reserved(name)?;
        }
        let unit = &self.unit;
        let overloads = self.overloads.entry(name.symbol).or_default();
        let type_of = |&parameter: &VariableId| unit[parameter].ty;
        let is_same = |&old: &FunctionId| {
            unit[old].parameters.iter().map(type_of).eq(new.parameters.iter().map(type_of))
        };
        if let Some(id) = overloads.iter().copied().find(is_same) {
            self.compare_with_earlier(id, &new, is_definition)?;
            if is_definition {
                self.unit.functions[id] = new;
            } else if self.unit[id].body.is_none() {
                self.require(Feature::RepeatedPrototype, name.span)?;
            }
            return Ok(id);
        }
        if overloads.len() == MAX_OVERLOADS {
            return self
                .fail(name.span, format!("a function may have at most {MAX_OVERLOADS} overloads"));
        }
        let id = self.add_function(new);
        self.overloads.entry(name.symbol).or_default().push(id);
        Ok(id)
    }

    pub(crate) fn add_function(&mut self, function: Function) -> FunctionId {
        self.calls.push(Vec::new());
        self.unit.functions.push(function)
    }

    fn compare_with_earlier(
        &mut self,
        old: FunctionId,
        new: &Function,
        is_definition: bool,
    ) -> Checked<()> {
        let old = &self.unit[old];
        let qualifiers = |&id: &VariableId| (self.unit[id].storage, self.unit[id].qualifiers);
        let problem = if is_definition && old.body.is_some() {
            "is already defined"
        } else if old.return_type != new.return_type
            || (old.return_precision != new.return_precision && !self.is_lenient())
        {
            "was declared with another return type"
        } else if !old.parameters.iter().map(qualifiers).eq(new.parameters.iter().map(qualifiers)) {
            "was declared with other parameter qualifiers"
        } else {
            let agrees = old.return_precision == new.return_precision;
            return self.expect(
                agrees,
                new.span,
                "this function was declared with another return type",
            );
        };
        let error =
            Diagnostic::error(new.span, format!("`{}` {problem}", self.unit.name(new.name)));
        self.report(error.with_note_at(old.span, "the earlier declaration"))
    }

    /// From GLSL ES 3.00 the builtin functions are in the global scope, so nothing else there can
    /// have one of their names.
    pub(crate) fn refuse_builtin_function_name(&mut self, name: Ident) -> Checked<()> {
        if !self.scopes.is_global() || !self.unit.version.at_least(NEVER, 300) {
            return Ok(());
        }
        let clashes = self.available_builtins(name.symbol).next().is_some();
        if clashes { self.builtin_redeclared(name.symbol, name.span) } else { Ok(()) }
    }

    /// GLSL ES 1.00 can overload a builtin, but not replace it.
    fn refuse_builtin_redefinition(&mut self, new: &Function) -> Checked<()> {
        let types = || new.parameters.iter().map(|&id| self.unit[self.unit[id].ty]);
        let clashes = self.unit.version.is_es()
            && self
                .available_builtins(new.name)
                .any(|overload| overload.parameters.iter().map(|&(ty, _)| ty).eq(types()));
        if clashes { self.builtin_redeclared(new.name, new.span) } else { Ok(()) }
    }

    fn available_builtins(&self, name: Symbol) -> impl Iterator<Item = &Overload> {
        let overloads = builtins::function(self.unit.name(name)).unwrap_or_default();
        overloads.iter().filter(move |overload| self.is_available(overload))
    }

    fn builtin_redeclared(&mut self, name: Symbol, span: Span) -> Checked<()> {
        let (version, name) = (self.unit.version, self.unit.name(name));
        self.fail(span, format!("{version} cannot redeclare the builtin `{name}`"))
    }
}

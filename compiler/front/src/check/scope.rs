//! Nested scopes: what each name means, and the default precisions.

use rustc_hash::FxHashMap;
use shakedown_syntax::tree::Ident;
use shakedown_syntax::{Diagnostic, Span, Symbol};

use super::{Checked, Checker};
use crate::tree::{FunctionId, Precision, TypeId, VariableId};

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member {
        block: VariableId,
        field: u32,
    },
    Struct(TypeId),
    Function,
    SubroutineType(FunctionId),
    /// The name of a block, which nothing can use.
    Block,
    /// Its declaration, or the lack of one, has been reported.
    Invalid,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) meaning: Meaning,
    span: Span,
    depth: u32,
}

/// How to restore the enclosing scope.
enum Undo {
    Scope,
    Name(Symbol, Option<Binding>),
    Precision(TypeId, Option<Precision>),
}

pub(super) struct Scopes {
    /// By symbol: its innermost binding.
    bindings: Vec<Option<Binding>>,
    precisions: FxHashMap<TypeId, Option<Precision>>,
    undo: Vec<Undo>,
    depth: u32,
}

impl Scopes {
    pub(super) fn new(symbol_count: usize) -> Self {
        let bindings = vec![None; symbol_count];
        Self { bindings, precisions: FxHashMap::default(), undo: Vec::new(), depth: 0 }
    }

    /// Makes room for a name that the source does not have.
    pub(super) fn admit(&mut self, symbol: Symbol) {
        self.bindings.resize(self.bindings.len().max(symbol.index() + 1), None);
    }

    pub(super) fn is_global(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn meaning(&self, symbol: Symbol) -> Option<Meaning> {
        self.bindings[symbol.index()].map(|binding| binding.meaning)
    }

    /// The binding of `symbol` in the innermost scope itself.
    pub(super) fn local(&self, symbol: Symbol) -> Option<Binding> {
        self.bindings[symbol.index()].filter(|binding| binding.depth == self.depth)
    }

    pub(super) fn bind(&mut self, name: Ident, meaning: Meaning) {
        let binding = Binding { meaning, span: name.span, depth: self.depth };
        let hidden = self.bindings[name.symbol.index()].replace(binding);
        self.undo.push(Undo::Name(name.symbol, hidden));
    }

    /// Silences the uses of a name whose declaration failed.
    pub(super) fn invalidate(&mut self, name: Ident) {
        self.bind(name, Meaning::Invalid);
    }

    pub(super) fn precision(&self, ty: TypeId) -> Option<Precision> {
        self.precisions.get(&ty).copied().flatten()
    }

    pub(super) fn set_precision(&mut self, ty: TypeId, precision: Precision) {
        let hidden = self.precisions.insert(ty, Some(precision)).flatten();
        self.undo.push(Undo::Precision(ty, hidden));
    }

    fn enter(&mut self) {
        self.depth += 1;
        self.undo.push(Undo::Scope);
    }

    fn leave(&mut self) {
        self.depth -= 1;
        while let Some(undo) = self.undo.pop() {
            match undo {
                Undo::Scope => break,
                Undo::Name(symbol, hidden) => self.bindings[symbol.index()] = hidden,
                Undo::Precision(ty, hidden) => drop(self.precisions.insert(ty, hidden)),
            }
        }
    }
}

impl Checker<'_> {
    /// Runs `check` in a new scope.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = check(self);
        self.scopes.leave();
        result
    }

    /// Adds a name to the innermost scope.
    pub(super) fn declare(&mut self, name: Ident, meaning: Meaning) -> Checked<()> {
        self.refuse_reserved(name)?;
        self.refuse_builtin_function_name(name)?;
        if let Some(earlier) = self.scopes.local(name.symbol) {
            // Overloads share a name, and so may blocks of different interfaces.
            let may_repeat = matches!(meaning, Meaning::Function | Meaning::Block);
            if may_repeat && earlier.meaning == meaning {
                return Ok(());
            }
            if earlier.meaning != Meaning::Invalid {
                let text = self.unit.name(name.symbol);
                let message = format!("`{text}` is already declared in this scope");
                let error = Diagnostic::error(name.span, message);
                return self.report(error.with_note_at(earlier.span, "first declared here"));
            }
        }
        self.scopes.bind(name, meaning);
        Ok(())
    }

    pub(super) fn refuse_reserved(&mut self, name: Ident) -> Checked<()> {
        let is_reserved = self.unit.name(name.symbol).starts_with("gl_");
        self.ensure(!is_reserved, name.span, "names that start with `gl_` are reserved")
    }

    /// Reports a name that is not a `kind`. An undeclared one is reported once in its scope.
    #[cold]
    pub(super) fn misused<T>(&mut self, name: Ident, kind: &str) -> Checked<T> {
        let text = self.unit.name(name.symbol);
        let actual = match self.scopes.meaning(name.symbol) {
            Some(Meaning::Invalid) => return Err(super::Reported),
            None => {
                self.scopes.invalidate(name);
                return self.fail(name.span, format!("the {kind} `{text}` is not declared"));
            }
            Some(Meaning::Variable(_) | Meaning::Member { .. }) => "a variable",
            Some(Meaning::Struct(_)) => "a type",
            Some(Meaning::SubroutineType(_)) => "a subroutine type",
            Some(Meaning::Function) => "a function",
            Some(Meaning::Block) => "the name of a block",
        };
        self.fail(name.span, format!("`{text}` is {actual}, not a {kind}"))
    }
}

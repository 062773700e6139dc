//! Which variables may be read or written at the current point.
//!
//! GLSL leaves the order of most operands open, so a statement may write a variable only if none of
//! its unordered parts uses that variable too.

use super::{Builder, Mode};
use crate::ast::{ExprId, Op, Statement, Storage, Variable, VariableId};
use crate::types::Type;

/// What the builder knows about a variable beyond its declaration.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub(super) is_writable: bool,
    /// Out of scope, or shadowed.
    pub(super) is_hidden: bool,
    pub(super) is_local: bool,
    /// No statement that is added around generated ones needs its name.
    pub(super) may_be_shadowed: bool,
    pub(super) shadows: Option<VariableId>,
    /// Its latest value has not gone anywhere yet.
    pub(super) is_unseen: bool,
    /// It is an array of which an invocation uses only the element at this index.
    pub(super) owner: Option<VariableId>,
    /// It is an integer that is meant to be in `0..below`.
    pub(super) below: Option<u8>,
    /// It never strays far from that range, so it can bound a loop.
    pub(super) is_bounded: bool,
    /// It is a global that differs between invocations.
    pub(super) differs: bool,
    /// Only the code for references may use it.
    pub(super) holds_reference: bool,
    /// It is a constant with this value.
    pub(super) known: Option<u8>,
}

impl Facts {
    /// Those of an ordinary variable that has just got a value.
    pub(super) fn mutable() -> Self {
        Self { is_writable: true, may_be_shadowed: true, is_unseen: true, ..Self::default() }
    }

    pub(super) fn bounded(below: u8) -> Self {
        Self { below: Some(below), is_bounded: true, ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Accesses {
    pub(super) reads: Vec<VariableId>,
    pub(super) writes: Vec<VariableId>,
}

fn insert(set: &mut Vec<VariableId>, variable: VariableId) {
    if !set.contains(&variable) {
        set.push(variable);
    }
}

impl Accesses {
    pub(super) fn extend(&mut self, other: &Self) {
        other.reads.iter().for_each(|&variable| insert(&mut self.reads, variable));
        other.writes.iter().for_each(|&variable| insert(&mut self.writes, variable));
    }

    fn contains(&self, variable: VariableId) -> bool {
        self.reads.contains(&variable) || self.writes.contains(&variable)
    }
}

impl Builder<'_, '_> {
    /// A variable that no expression can pick yet, named `prefix` and a number.
    pub(super) fn variable(
        &mut self,
        prefix: &str,
        ty: Type,
        storage: Storage,
        facts: Facts,
    ) -> VariableId {
        let name = format!("{prefix}{}", self.facts.len());
        self.facts.push(Facts { holds_reference: self.program.holds_reference(ty), ..facts });
        self.program.add_variable(Variable::new(name, ty, storage))
    }

    pub(super) fn named_variable(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        facts: Facts,
    ) -> VariableId {
        let variable = self.variable("", ty, storage, facts);
        self.program[variable].name = name.to_owned();
        variable
    }

    pub(super) fn builtin_variable(&mut self, name: &str, ty: Type, facts: Facts) -> VariableId {
        self.named_variable(name, ty, Storage::Builtin, facts)
    }

    pub(super) fn facts(&self, variable: VariableId) -> Facts {
        self.facts[variable.0 as usize]
    }

    pub(super) fn facts_mut(&mut self, variable: VariableId) -> &mut Facts {
        &mut self.facts[variable.0 as usize]
    }

    /// Brings a variable into the innermost scope.
    pub(super) fn enter(&mut self, variable: VariableId) {
        if let Some(outer) = self.facts(variable).shadows {
            self.facts_mut(outer).is_hidden = true;
        }
        self.facts_mut(variable).is_local = true;
        self.frame.locals.push(variable);
    }

    /// Takes the locals from `start` on out of scope.
    pub(super) fn leave(&mut self, start: usize) {
        for variable in self.frame.locals.split_off(start) {
            self.facts_mut(variable).is_hidden = true;
            if let Some(outer) = self.facts(variable).shadows {
                self.facts_mut(outer).is_hidden = false;
            }
        }
    }

    /// Builds statements in a scope of their own, under a branch.
    pub(super) fn scoped(
        &mut self,
        build: impl FnOnce(&mut Self, &mut Vec<Statement>),
    ) -> Vec<Statement> {
        let (outer_start, outer_flow) = (self.frame.scope_start, self.frame.flow);
        let outer_accesses = std::mem::take(&mut self.frame.unordered);
        self.frame.scope_start = self.frame.locals.len();
        self.frame.flow.nesting += 1;
        self.frame.flow.is_lockstep = false;
        self.frame.flow.lanes = self.diverged();
        let mut statements = Vec::new();
        build(self, &mut statements);
        self.observe_scope(&mut statements);
        self.leave(self.frame.scope_start);
        (self.frame.scope_start, self.frame.flow) = (outer_start, outer_flow);
        self.frame.unordered = outer_accesses;
        statements
    }

    /// Starts an expression that is evaluated after all earlier ones.
    pub(super) fn sequence_point(&mut self) {
        self.frame.unordered.reads.clear();
        self.frame.unordered.writes.clear();
    }

    /// Builds `first`, and then `second` as evaluated after it, if at all.
    pub(super) fn in_order<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> A,
        second: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        let before = self.frame.unordered.clone();
        let first = first(self);
        let after_first = std::mem::replace(&mut self.frame.unordered, before);
        let second = self.apart(second);
        self.frame.unordered.extend(&after_first);
        (first, second)
    }

    pub(super) fn may_read(&self, variable: VariableId) -> bool {
        !self.frame.unordered.writes.contains(&variable)
            && !self.frame.callers.writes.contains(&variable)
            && (self.mode > Mode::Constant || self.program.is_constant(variable))
    }

    pub(super) fn may_write(&self, variable: VariableId) -> bool {
        let facts = self.facts(variable);
        facts.is_writable
            && self.mode == Mode::Any
            && (facts.is_local || !self.frame.is_pure)
            && !self.frame.unordered.contains(variable)
            && !self.frame.callers.contains(variable)
    }

    pub(super) fn note_read(&mut self, variable: VariableId) {
        insert(&mut self.frame.unordered.reads, variable);
        insert(&mut self.frame.touched.reads, variable);
    }

    pub(super) fn note_write(&mut self, variable: VariableId) {
        insert(&mut self.frame.unordered.writes, variable);
        insert(&mut self.frame.touched.writes, variable);
        self.facts_mut(variable).is_unseen = true;
    }

    /// The variables in scope of which `holds` is true, innermost last.
    pub(super) fn visible(&self, holds: impl Fn(VariableId, Facts) -> bool) -> Vec<VariableId> {
        let all = self.globals.iter().chain(&self.frame.locals).copied();
        let is_usable = |facts: Facts| !facts.is_hidden && !facts.holds_reference;
        all.filter(|&id| is_usable(self.facts(id)) && holds(id, self.facts(id))).collect()
    }

    /// The type of what [`Self::read`] gives.
    pub(super) fn value_type(&self, variable: VariableId) -> Type {
        let ty = self.program[variable].ty;
        match (self.facts(variable).owner, ty.indexed()) {
            (Some(_), Some((element, _))) => element,
            _ => ty,
        }
    }

    /// The variable, or the invocation's own element of it.
    pub(super) fn read(&mut self, variable: VariableId) -> ExprId {
        self.note_read(variable);
        let whole = self.path_to(variable);
        let Some(owner) = self.facts(variable).owner else { return whole };
        let index = self.program.name(owner);
        self.program.index(Op::OwnElement, whole, index)
    }
}

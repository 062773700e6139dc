//! Declarations of local and global variables.

use super::conditions::Leaning;
use super::scope::Facts;
use super::{Builder, Mode};
use crate::ast::{ExprId, Op, SizeStyle, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::types::Type;
use crate::version::Since;

impl Builder<'_, '_> {
    pub(super) fn declare_globals(&mut self) {
        for _ in 0..6 {
            let variable = if self.has(Ingredient::ConstVariable) && self.choices.one_in(4) {
                self.must_fold = self.is_vulkan() || self.is_helper;
                let constant = self.constant_variable();
                self.must_fold = false;
                constant
            } else if self.has(Ingredient::Global) && self.choices.one_in(3) {
                let mode = self.choices.pick(&[Mode::Constant, Mode::Constant, Mode::Pure]);
                let mode = if self.has_constant_globals() { Mode::Constant } else { mode };
                self.in_mode(mode, |builder| builder.initialized_variable("g"))
            } else {
                continue;
            };
            self.program.globals.push(variable);
            self.globals.push(variable);
        }
    }

    /// Shared memory that starts as zeros, of which each invocation uses its own element.
    pub(super) fn declare_zeroed_shared(&mut self) {
        let size: u8 = self.program.local_size.iter().product();
        if !self.has(Ingredient::NullInitializer)
            || !self.has(Ingredient::SharedExchange)
            || size == 1
        {
            return;
        }
        let element = Type::vector(self.scalar_where(|_| true), self.choices.within(1..=2));
        let zeros = self.null_initializer(element.array(size));
        let facts = Facts { is_writable: true, owner: Some(self.local_index), ..Facts::default() };
        let shared = self.holding("s", zeros, Storage::Shared, facts);
        self.program.globals.push(shared);
        self.globals.push(shared);
        self.program.need(DeviceNeed::Extension("VK_KHR_zero_initialize_workgroup_memory"));
        self.program.need(DeviceNeed::Feature(
            "ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory",
        ));
    }

    fn null_initializer(&mut self, ty: Type) -> ExprId {
        self.enable("GL_EXT_null_initializer");
        self.program.add(Op::List, ty, Vec::new())
    }

    /// Declares a local that starts as `value`.
    pub(super) fn declare(
        &mut self,
        prefix: &str,
        value: ExprId,
        facts: Facts,
        out: &mut Vec<Statement>,
    ) -> VariableId {
        let variable = self.holding(prefix, value, Storage::Plain, facts);
        self.enter(variable);
        out.push(Statement::Declare(vec![variable]));
        variable
    }

    /// A variable that is not in scope yet.
    pub(super) fn holding(
        &mut self,
        prefix: &str,
        value: ExprId,
        storage: Storage,
        facts: Facts,
    ) -> VariableId {
        let variable = self.variable(prefix, self.program[value].ty, storage, facts);
        self.program[variable].initializer = Some(value);
        variable
    }

    pub(super) fn declaration(&mut self, out: &mut Vec<Statement>) {
        self.sequence_point();
        if self.chance(Ingredient::Uninitialized) {
            return self.declare_then_assign(out);
        }
        let first = if self.chance(Ingredient::ConstVariable) {
            self.constant_variable()
        } else {
            self.initialized_variable("v")
        };
        if self.chance(Ingredient::Shadowing) {
            self.shadow(first);
        }
        self.enter(first);
        let mut variables = vec![first];
        let (ty, storage) = (self.program[first].ty, self.program[first].storage);
        self.program[first].is_precise = storage == Storage::Plain
            && ty.scalar().is_some_and(Scalar::is_floating)
            && self.happens(Ingredient::Precise);
        if ty.basic().is_some() && storage == Storage::Plain && self.choices.one_in(8) {
            self.sequence_point();
            let value = self.expression(ty, 1);
            variables.push(self.holding("v", value, storage, Facts::mutable()));
            self.enter(variables[1]);
        }
        out.push(Statement::Declare(variables));
    }

    /// Gives a variable the name of one from an outer scope, which its initialiser may still read.
    fn shadow(&mut self, variable: VariableId) {
        let own_scope = &self.frame.locals[self.frame.scope_start..];
        // `main` stores the globals at its end, so there they have to stay visible.
        let is_outermost = self.frame.call_depth == 0 && self.frame.flow.nesting == 0;
        let outer = self.visible(|id, facts| {
            facts.may_be_shadowed && !own_scope.contains(&id) && !is_outermost
        });
        if let Some(outer) = self.choices.pick_recent(&outer) {
            self.program[variable].name = self.program[outer].name.clone();
            self.facts_mut(variable).shadows = Some(outer);
        }
    }

    fn initialized_variable(&mut self, prefix: &str) -> VariableId {
        if self.has(Ingredient::IndexUpdate) && self.choices.one_in(6) {
            let (ty, limit) = (self.integer_type(), self.choices.within(2..=4));
            let value = self.small_of(ty, limit);
            let facts = Facts { below: Some(limit), ..Facts::mutable() };
            return self.holding("k", value, Storage::Plain, facts);
        }
        if self.happens(Ingredient::NullInitializer) {
            let ty = self.any_type();
            let zeros = self.null_initializer(ty);
            return self.holding(prefix, zeros, Storage::Plain, Facts::mutable());
        }
        // A plain variable with a literal value is a constant that only the optimiser sees.
        let (ty, depth) = (self.any_type(), if self.choices.one_in(6) { 0 } else { self.depth() });
        let depth = if prefix == "g" && !self.has(Ingredient::ComputedGlobal) { 0 } else { depth };
        let value = if depth == 0 { self.literal(ty) } else { self.initializer(ty, depth) };
        self.typed_variable(prefix, ty, value, Storage::Plain, Facts::mutable())
    }

    fn constant_variable(&mut self) -> VariableId {
        let facts = Facts { is_writable: false, ..Facts::mutable() };
        if self.choices.one_in(3) {
            let number = self.choices.within(1..=6);
            let value = self.known(number);
            return self.holding(
                "N",
                value,
                Storage::Const,
                Facts { known: Some(number), ..Facts::default() },
            );
        }
        // Only a local `const` may be computed at run time.
        let mode = if self.mode == Mode::Any
            && self.allows(Since::GENERAL_INITIALIZERS)
            && self.choices.one_in(4)
        {
            Mode::Any
        } else {
            Mode::Constant
        };
        let (ty, depth) = (self.any_type(), self.depth());
        let value = self.in_mode(mode, |builder| builder.initializer(ty, depth));
        self.typed_variable("c", ty, value, Storage::Const, facts)
    }

    fn typed_variable(
        &mut self,
        prefix: &str,
        ty: Type,
        value: ExprId,
        storage: Storage,
        facts: Facts,
    ) -> VariableId {
        let variable = self.variable(prefix, ty, storage, facts);
        self.program[variable].initializer = Some(value);
        if let Some(size) = ty.sizes().next() {
            self.program[variable].size_style = match self.choices.below(6) {
                0 | 1 => SizeStyle::AfterName,
                2 => SizeStyle::AfterType,
                3 => SizeStyle::Implicit,
                _ => SizeStyle::Computed(self.known(size)),
            };
        }
        variable
    }

    fn initializer(&mut self, ty: Type, depth: u8) -> ExprId {
        let parts = self.program.types.parts(ty);
        if parts.is_empty() || !self.chance(Ingredient::InitializerList) {
            return self.converted(ty, depth);
        }
        let depth = if self.program.types.scalar_count(ty) > 4 { 0 } else { depth - depth.min(1) };
        let parts = parts.into_iter().map(|part| self.initializer(part, depth)).collect();
        self.program.add(Op::List, ty, parts)
    }

    /// A variable without an initialiser, and mostly some way of giving it a value.
    fn declare_then_assign(&mut self, out: &mut Vec<Statement>) {
        let mut ty = self.any_type();
        if !self.allows(Since::ARRAY_VALUES) && self.has(Ingredient::Array) {
            // Here no other declaration can give an array its values.
            ty = self.array_of(ty);
        }
        let variable = self.variable("v", ty, Storage::Plain, Facts::mutable());
        out.push(Statement::Declare(vec![variable]));
        match (self.choices.below(6), ty.indexed()) {
            (_, Some((_, count))) if !self.is_value(ty) => self.fill_elements(variable, count, out),
            (0, _) => {}
            (1..=3, Some((_, count))) => self.fill_elements(variable, count, out),
            (1..=4, _) if self.has_levels(1) => {
                let condition = self.condition(Leaning::Both);
                self.sequence_point();
                let first = self.in_mode(Mode::Pure, |builder| builder.expression(ty, 1));
                let second = if self.choices.one_in(2) {
                    self.near_copy(first)
                } else {
                    self.apart(|builder| builder.expression(ty, 1))
                };
                let [then, otherwise] =
                    [first, second].map(|value| Box::new(self.set(variable, value)));
                out.push(Statement::If { condition, then, otherwise: Some(otherwise) });
            }
            _ => {
                let value = self.expression(ty, 2);
                out.push(self.set(variable, value));
            }
        }
        self.enter(variable);
    }

    pub(super) fn set(&mut self, variable: VariableId, value: ExprId) -> Statement {
        let target = self.read(variable);
        self.note_write(variable);
        Statement::Expression(self.program.assign(None, target, value))
    }
}

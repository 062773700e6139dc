//! Picks statements, and builds branches, switches and jumps.

use super::Builder;
use super::conditions::Leaning;
use super::lanes::Lanes;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{Binary, Case, ExprId, Statement};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::Type;
use crate::version::Since;

const MAX_NESTING: u8 = 6;

/// Whether a case ends with a jump. A `discard` does not count, since the repair step may take it out.
fn leaves(body: &[Statement]) -> bool {
    matches!(body.last(), Some(Statement::Break | Statement::Continue | Statement::Return(_)))
}

impl Builder<'_, '_> {
    /// Adds one statement, with any that belong to it.
    pub(super) fn statement(&mut self, out: &mut Vec<Statement>) {
        let flow = self.frame.flow;
        let may_nest = self.may_nest();
        let has_effects = !self.frame.is_pure;
        let may_store = has_effects && self.stores.is_some();
        let may_share = may_nest && self.may_share();
        let may_be_atomic = has_effects && self.stage == Stage::Compute;
        let form = self.choose(&[
            (Ingredient::Assignment, true),
            (Ingredient::Declaration, true),
            (Ingredient::Store, has_effects),
            (Ingredient::NarrowAccess, has_effects),
            (
                Ingredient::SpecializedArray,
                may_nest && self.has(Ingredient::SpecConstant) && self.can_afford(80),
            ),
            (Ingredient::Trace, has_effects && flow.nesting > 0),
            (Ingredient::If, may_nest),
            (Ingredient::CheckedUse, self.has_levels(1)),
            (Ingredient::Switch, may_nest && (self.runs_often() || flow.nesting == 0)),
            (Ingredient::Loop, may_nest && self.can_afford(40)),
            (Ingredient::Block, may_nest),
            (Ingredient::Empty, true),
            (Ingredient::Jump, may_nest && (flow.may_break || flow.may_return)),
            (Ingredient::CallStatement, true),
            (Ingredient::WatchedCall, has_effects && flow.repeats > 1),
            (Ingredient::Rotation, true),
            (Ingredient::IndexUpdate, true),
            (Ingredient::Discarded, true),
            (Ingredient::BuiltinStatement, true),
            (Ingredient::NearTwins, true),
            (Ingredient::Idioms, true),
            (Ingredient::AtomicStatement, has_effects),
            (Ingredient::Atomic64, may_be_atomic && self.has(Ingredient::Int64)),
            (Ingredient::AtomicFloat, may_be_atomic && self.has(Ingredient::Float)),
            (Ingredient::BufferReference, !self.program.pools.is_empty()),
            (Ingredient::DescriptorArray, true),
            (Ingredient::Subgroup, self.may_cooperate()),
            (Ingredient::ImageStore, has_effects),
            (Ingredient::SharedExchange, may_share),
            (Ingredient::SharedReduction, may_share),
            (Ingredient::LockstepLoop, may_share && self.can_afford(80)),
            (Ingredient::MemoryBarrier, has_effects),
            (Ingredient::Texture, true),
            (Ingredient::VertexStores, may_store && self.stage != Stage::Fragment),
            (Ingredient::FragmentStores, may_store && self.stage == Stage::Fragment),
            (Ingredient::Demote, has_effects && may_nest && self.stage == Stage::Fragment),
            (Ingredient::Derivative, self.stage == Stage::Fragment && flow.is_lockstep),
        ]);
        self.sequence_point();
        let before = out.len();
        self.statement_of(form.unwrap_or(Ingredient::Assignment), out);
        if out.len() == before {
            self.declaration(out);
        }
    }

    pub(super) fn may_nest(&self) -> bool {
        self.frame.flow.nesting + self.frame.call_depth < MAX_NESTING
            && self.has_levels(1)
            && self.has_room()
    }

    /// Adds nothing if the form turns out to be impossible here.
    fn statement_of(&mut self, form: Ingredient, out: &mut Vec<Statement>) {
        let depth = self.depth();
        match form {
            Ingredient::Declaration => self.declaration(out),
            Ingredient::Store => out.extend(self.store(depth)),
            Ingredient::NarrowAccess => out.extend(self.narrow_store(depth)),
            Ingredient::SpecializedArray => self.specialized_array(out),
            Ingredient::Trace => out.extend(self.trace()),
            Ingredient::If => out.push(self.branch()),
            Ingredient::CheckedUse => out.extend(self.apart(Self::checked_use)),
            Ingredient::Switch => out.push(self.switch()),
            Ingredient::Loop => self.apart(|builder| builder.any_loop(out)),
            Ingredient::Block => out.push(Statement::Block(self.scoped(Self::statements))),
            Ingredient::Empty => out.push(Statement::Empty),
            Ingredient::Jump => out.push(self.conditional_jump()),
            Ingredient::CallStatement => {
                let call = self.call(None, depth - 1);
                self.keep(call, out);
            }
            Ingredient::WatchedCall => self.watched_call(out),
            Ingredient::Idioms => self.idioms(out),
            Ingredient::Rotation => self.rotation(out),
            Ingredient::IndexUpdate => out.extend(self.index_update().map(Statement::Expression)),
            Ingredient::Discarded => {
                let ty = self.any_type();
                out.push(Statement::Expression(self.expression(ty, depth)));
            }
            Ingredient::BuiltinStatement => {
                let call = self.any_builtin(depth - 1);
                self.keep(call, out);
            }
            Ingredient::NearTwins => self.near_twins(out),
            Ingredient::Texture => {
                let value = self.any_look_up(None, depth);
                self.keep(value, out);
            }
            Ingredient::Demote => self.demotion(out),
            Ingredient::VertexStores
            | Ingredient::FragmentStores
            | Ingredient::AtomicStatement
            | Ingredient::ImageStore
                if self.stage != Stage::Compute =>
            {
                self.memory_statement(depth, out);
            }
            Ingredient::AtomicStatement => out.extend(self.contended_atomic()),
            Ingredient::Atomic64 => {
                let scalar = self.choices.pick(&[Scalar::UINT64, Scalar::INT64]);
                self.atomic_on(scalar, out);
            }
            Ingredient::AtomicFloat => self.atomic_on(Scalar::FLOAT, out),
            Ingredient::BufferReference => self.reference_statement(out),
            Ingredient::DescriptorArray => self.pool_access(out),
            Ingredient::Subgroup => self.subgroup_statement(out),
            Ingredient::ImageStore => self.image_write(out),
            Ingredient::SharedExchange => self.shared_exchange(out),
            Ingredient::SharedReduction => self.shared_reduction(out),
            Ingredient::LockstepLoop => out.push(self.lockstep_loop()),
            Ingredient::MemoryBarrier => out.push(self.memory_barrier()),
            Ingredient::Derivative => self.quad_statements(out),
            _ => out.extend(self.assignment(depth)),
        }
    }

    /// Declares a variable for a value, or just evaluates a call that has none.
    pub(super) fn keep(&mut self, value: Option<ExprId>, out: &mut Vec<Statement>) {
        match value {
            Some(call) if self.program[call].ty == Type::VOID => {
                out.push(Statement::Expression(call))
            }
            Some(value) => _ = self.declare("v", value, Facts::mutable(), out),
            None => {}
        }
    }

    fn assignment(&mut self, depth: u8) -> Option<Statement> {
        self.sequence_point();
        let place = self.any_place()?;
        Some(Statement::Expression(self.update(place, depth)))
    }

    fn store(&mut self, depth: u8) -> Option<Statement> {
        let ty = self.any_type();
        let result = self.open_result(ty)?;
        self.note_read(result);
        let value = self.converted(ty, depth);
        Some(self.set(result, value))
    }

    fn trace(&mut self) -> Option<Statement> {
        self.sequence_point();
        let mark = self.program.number(self.checksum_type(), self.choices.within(1..=99));
        self.mix_in(mark)
    }

    /// A few statements.
    pub(super) fn statements(&mut self, out: &mut Vec<Statement>) {
        self.statement(out);
        let most = if self.frame.flow.nesting < 3 { 3 } else { 1 };
        for _ in 0..self.choices.within(0..=most) {
            if self.has_room() {
                self.statement(out);
            }
        }
    }

    /// The arm of a branch: a block, or its only statement.
    pub(super) fn arm(&mut self, mut statements: Vec<Statement>) -> Box<Statement> {
        let may_stand_alone =
            matches!(&statements[..], [only] if !matches!(only, Statement::Declare(_)));
        let only = statements.pop_if(|_| may_stand_alone && self.chance(Ingredient::Braceless));
        Box::new(only.unwrap_or(Statement::Block(statements)))
    }

    /// Whether the current point may run more than once, so that several arms can have their turn.
    fn runs_often(&self) -> bool {
        self.frame.flow.repeats > 1 || self.invocations > 1
    }

    fn branch(&mut self) -> Statement {
        let varies = self.runs_often();
        let has_else = self.choices.one_in(if varies { 2 } else { 4 });
        let is_even = varies && (has_else || self.choices.one_in(2));
        let condition = self.condition(if is_even { Leaning::Both } else { Leaning::True });
        let then = self.branch_arm(is_even);
        let otherwise = has_else.then(|| {
            if self.may_nest() && self.has_levels(2) && self.choices.one_in(4) {
                self.frame.flow.nesting += 1;
                let chained = self.apart(Self::branch);
                self.frame.flow.nesting -= 1;
                Box::new(chained)
            } else {
                self.branch_arm(true)
            }
        });
        Statement::If { condition, then, otherwise }
    }

    fn branch_arm(&mut self, may_jump: bool) -> Box<Statement> {
        let statements = self.scoped(|builder, out| {
            match builder.choices.below(8) {
                0..=2 => builder.statement(out),
                // Without braces, the `else` of this branch dangles.
                3 if builder.may_nest() => out.push(builder.branch()),
                _ => builder.statements(out),
            }
            if may_jump && builder.choices.one_in(6) {
                builder.jump(out);
            }
        });
        self.arm(statements)
    }

    pub(super) fn conditional_jump(&mut self) -> Statement {
        let is_even = self.frame.flow.may_continue && self.choices.one_in(2);
        let condition = self.condition(if is_even { Leaning::Both } else { Leaning::False });
        let statements = self.scoped(|builder, out| {
            if builder.choices.one_in(3) {
                builder.statement(out);
            }
            builder.jump(out);
        });
        Statement::If { condition, then: self.arm(statements), otherwise: None }
    }

    /// Ends a scope with one of the jumps that are legal, if any is.
    pub(super) fn jump(&mut self, out: &mut Vec<Statement>) {
        let flow = self.frame.flow;
        let jumps = [
            (Ingredient::Break, flow.may_break),
            (Ingredient::Continue, flow.may_continue),
            (Ingredient::Return, flow.may_return),
            (Ingredient::Discard, self.may_discard()),
        ];
        match self.choose(&jumps) {
            Some(Ingredient::Break) => self.end_with(Statement::Break, out),
            Some(Ingredient::Continue) => {
                self.frame.has_continued = true;
                self.end_with(Statement::Continue, out);
            }
            Some(Ingredient::Discard) => self.discard(out),
            Some(_) => self.end_with_return(out),
            None => out.extend(self.trace()),
        }
    }

    pub(super) fn end_with_return(&mut self, out: &mut Vec<Statement>) {
        let (result, depth) = (self.frame.result, self.depth());
        self.sequence_point();
        let value = (result != Type::VOID).then(|| {
            let converted = self.convertible_to(result);
            self.expression(
                if self.allows(Since::CONVERSION_ON_RETURN) { converted } else { result },
                depth,
            )
        });
        if self.frame.call_depth == 0 {
            self.observe_scope(out);
            out.extend(self.store_checksum());
        }
        self.end_with(Statement::Return(value), out);
        self.frame.has_returned = true;
    }

    pub(super) fn end_with(&mut self, jump: Statement, out: &mut Vec<Statement>) {
        self.observe_scope(out);
        if !self.chance(Ingredient::CodeAfterJump) {
            return out.push(jump);
        }
        // Stores on both sides of the jump tempt a compiler to drop the one that runs.
        let before = self.assignment(1);
        let root = self
            .frame
            .last_target
            .filter(|&root| before.is_some() && self.is_value(self.value_type(root)));
        out.extend(before);
        self.observe_scope(out);
        out.push(jump);
        self.sequence_point();
        match root.filter(|_| self.choices.one_in(2)) {
            Some(root) => {
                self.note_read(root);
                let value = self.expression(self.value_type(root), 0);
                out.push(self.set(root, value));
            }
            None => self.statement(out),
        }
    }

    fn switch(&mut self) -> Statement {
        let (ty, range) = (self.integer_type(), self.choices.within(2..=4));
        let selector = self.selector(ty, range);
        let mut labels = self.labels(self.program[selector].ty, range);
        let mut cases = Vec::new();
        while !labels.is_empty() {
            let label = labels.swap_remove(self.choices.below(labels.len() as u32) as usize);
            let is_stacked = self.permits(Ingredient::FallThrough)
                && !labels.is_empty()
                && self.choices.one_in(4);
            let is_alone = label.is_some() && cases.last().is_none_or(|it: &Case| leaves(&it.body));
            let body = if is_stacked { Vec::new() } else { self.case_body(is_alone) };
            cases.push(Case { label, body });
        }
        Statement::Switch { selector, cases }
    }

    /// An integer in about `0..range`, which changes from one execution to the next if it can.
    fn selector(&mut self, ty: Type, range: u8) -> ExprId {
        let Some(variable) = self.varying().filter(|_| !self.choices.one_in(8)) else {
            let any = self.expression(ty, 2);
            return self.program.below(any, range);
        };
        let mut selector = self.read(variable);
        if self.facts(variable).below <= Some(range + 1) && self.choices.one_in(2) {
            return selector;
        }
        let word = self.word_type();
        selector = self.program.convert(selector, word);
        if self.choices.one_in(2) {
            let noise = self.expression(word, 1);
            selector = self.program.binary(Binary::Add, selector, noise);
        }
        selector = self.program.below(selector, range);
        self.program.convert(selector, ty)
    }

    /// Most values of `0..range`, and sometimes a default and one that is far off.
    fn labels(&mut self, ty: Type, range: u8) -> Vec<Option<ExprId>> {
        let mut labels = Vec::new();
        for value in 0..range {
            if !self.choices.one_in(4) {
                labels.push(Some(if ty == Type::INT {
                    self.known(value)
                } else {
                    self.program.number(ty, value)
                }));
            }
        }
        if labels.len() < range.into() || self.choices.one_in(4) {
            labels.push(None);
        }
        if let Some(scalar) = ty.scalar().filter(|_| self.choices.one_in(8)) {
            let far = self.choices.pick(&[-1, scalar.top_bit(), 100]);
            labels.push(Some(self.program.literal(Value::wrapping(scalar, far))));
        }
        labels
    }

    /// Lanes are known to be together only where one value of the selector leads, if `is_alone`.
    fn case_body(&mut self, is_alone: bool) -> Vec<Statement> {
        let mut body = self.scoped(|builder, out| {
            builder.frame.flow.may_break = true;
            if !is_alone {
                builder.frame.flow.lanes = Lanes::Open;
            }
            if builder.choices.one_in(3) {
                builder.statements(out)
            } else {
                builder.statement(out)
            }
            if builder.choices.one_in(6) {
                builder.jump(out);
            } else if !builder.chance(Ingredient::FallThrough) {
                builder.end_with(Statement::Break, out);
            }
        });
        if !leaves(&body) && !self.permits(Ingredient::FallThrough) {
            body.push(Statement::Break);
        }
        // All cases share one scope, so without braces a name would be shadowed in later ones too.
        let shadows = |statement: &Statement| matches!(statement, Statement::Declare(variables) if self.facts(variables[0]).shadows.is_some());
        if body.iter().any(shadows) || self.choices.one_in(6) {
            vec![Statement::Block(body)]
        } else {
            body
        }
    }
}

//! Loops of every form. A counted loop ends by construction, since its body cannot write the
//! counter and its bound is small; any other is marked for the termination step.

use super::conditions::Leaning;
use super::scope::Facts;
use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Loop, LoopForm, Op, Statement, Storage, Unary, VariableId};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::Type;
use crate::version::Since;

/// How often one invocation may run a statement, over all loops around it.
const MAX_REPEATS: u32 = 64;
const FORMS: [LoopForm; 3] = [LoopForm::For, LoopForm::While, LoopForm::DoWhile];

/// A counter that is not in scope yet, and how it moves.
#[derive(Clone, Copy)]
struct Count {
    counter: VariableId,
    /// The loop goes on while `counter relation bound`.
    relation: Binary,
    bound: ExprId,
    /// Each pass applies this operator with this number.
    step: (Binary, f64),
}

impl Loop {
    fn new(form: LoopForm, condition: Option<ExprId>, body: Vec<Statement>) -> Self {
        Self {
            form,
            counters: Vec::new(),
            condition,
            condition_variable: None,
            step: None,
            body,
            is_braceless: false,
            needs_fuel: None,
            hint: None,
        }
    }
}

impl From<Loop> for Statement {
    fn from(the_loop: Loop) -> Self {
        Self::Loop(Box::new(the_loop))
    }
}

impl Builder<'_, '_> {
    pub(super) fn any_loop(&mut self, out: &mut Vec<Statement>) {
        let most = (MAX_REPEATS / self.frame.flow.repeats).clamp(1, 9) as u8;
        let passes = self.choices.pick(&[2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 9, 1]).min(most);
        if !self.allows(Since::ANY_LOOP_OR_INDEX) {
            return out.push(self.plain_for(passes, |builder, _, out| builder.statements(out)));
        }
        let carried = (self.has(Ingredient::Rotation) && self.choices.one_in(5)).then(|| {
            let ty = self.any_type();
            [(); 2].map(|()| {
                let value = self.expression(ty, 0);
                self.declare("v", value, Facts { may_be_shadowed: false, ..Facts::mutable() }, out)
            })
        });
        // Two forms may end through an `if` in their body.
        let forms = [
            (Ingredient::For, true),
            (Ingredient::While, true),
            (Ingredient::DoWhile, true),
            (Ingredient::Endless, self.has_levels(2)),
            (Ingredient::OpenLoop, self.has_levels(2)),
            (Ingredient::SinglePass, true),
        ];
        let mut the_loop = match self.choose(&forms) {
            Some(Ingredient::While) => self.counted_while(LoopForm::While, passes, out),
            Some(Ingredient::DoWhile) => self.counted_while(LoopForm::DoWhile, passes, out),
            Some(Ingredient::Endless) => self.counted_endless(passes, out),
            Some(Ingredient::OpenLoop) => self.open_loop(passes),
            Some(Ingredient::SinglePass) => self.single_pass(),
            _ => self.counted_for(passes),
        };
        if let Some([first, second]) = carried {
            let rotation = self.scoped(|builder, out| builder.rotate(first, second, out));
            the_loop.body.splice(0..0, rotation);
        }
        the_loop.is_braceless = self.chance(Ingredient::Braceless);
        out.push(the_loop.into());
    }

    /// A body that runs up to `passes` times, and whether it has a `continue`.
    fn loop_body(
        &mut self,
        passes: u8,
        counters: &[VariableId],
        build: impl FnOnce(&mut Self, &mut Vec<Statement>),
    ) -> (Vec<Statement>, bool) {
        let outer_has_continued = std::mem::take(&mut self.frame.has_continued);
        let body = self.scoped(|builder, out| {
            counters.iter().for_each(|&counter| builder.enter(counter));
            let flow = &mut builder.frame.flow;
            (flow.may_break, flow.may_continue) = (true, true);
            flow.repeats *= u32::from(passes);
            build(builder, out);
        });
        (body, std::mem::replace(&mut self.frame.has_continued, outer_has_continued))
    }

    fn count(&mut self, passes: u8) -> Count {
        self.sequence_point();
        let ty = self.integer_type();
        let mut facts = Facts::bounded(passes);
        let sized = self.sized_integer_type(|_| true).filter(|_| self.choices.one_in(3));
        let draw = match self.choices.below(16) {
            _ if sized.is_some() => 15,
            13.. if !self.allows(Since::FULL_INTEGERS) => {
                if self.has(Ingredient::Float) {
                    14
                } else {
                    0
                }
            }
            draw => draw,
        };
        let (start, relation, bound, step) = match draw {
            0..=6 => {
                let bound = self.bound(ty, passes);
                (
                    self.program.number(self.program[bound].ty, 0),
                    Binary::Less,
                    bound,
                    (Binary::Add, 1.0),
                )
            }
            7..=9 => {
                let start = self.bound(Type::INT, passes - 1);
                let start = self.program.convert(start, Type::INT);
                let relation = self.choices.pick(&[Binary::GreaterOrEqual, Binary::Greater]);
                (start, relation, self.program.number(Type::INT, 0), (Binary::Subtract, 1.0))
            }
            // The first test may fail, and a stride may step over the bound.
            10..=12 => {
                let (start, stride) = (self.choices.within(0..=3), self.choices.within(1..=3));
                let last = self.choices.within(0..=(passes - 1) * stride);
                facts.below = Some(last.max(start) + 1);
                let relation = self.choices.pick(&[Binary::Less, Binary::LessOrEqual]);
                (
                    self.program.number(ty, start),
                    relation,
                    self.program.number(ty, last),
                    (Binary::Add, stride.into()),
                )
            }
            13 => {
                facts = Facts::default();
                let step = self.choices.pick(&[(Binary::Multiply, 2.0), (Binary::ShiftLeft, 1.0)]);
                (
                    self.program.number(ty, 1),
                    Binary::Less,
                    self.program.number(ty, 1 << passes),
                    step,
                )
            }
            14 if self.has(Ingredient::Float) => {
                facts = Facts::default();
                let ty = Scalar::FLOAT.into();
                let bound = self.program.number(ty, f64::from(passes) / 2.0);
                (self.program.number(ty, 0), Binary::Less, bound, (Binary::Add, 0.5))
            }
            // Counts across an end of an integer type.
            _ => {
                facts = Facts::default();
                let scalar = sized.or(ty.scalar()).unwrap_or(Scalar::INT);
                let first = self.choices.pick(&[0, scalar.top_bit()]);
                let first = first.wrapping_sub(self.choices.below(4).into());
                let [start, end] = [0, passes]
                    .map(|offset| Value::wrapping(scalar, first.wrapping_add(offset.into())));
                // Within the range of a sized type, it may still cross that of its twin.
                let is_ordered =
                    sized.is_some() && start.number() < end.number() && self.choices.one_in(2);
                (
                    self.program.literal(start),
                    if is_ordered { Binary::Less } else { Binary::NotEqual },
                    self.program.literal(end),
                    (Binary::Add, 1.0),
                )
            }
        };
        Count { counter: self.holding("i", start, Storage::Plain, facts), relation, bound, step }
    }

    /// An integer that is at most about `most`, and not far below zero. It need not have type `ty`.
    fn bound(&mut self, ty: Type, most: u8) -> ExprId {
        let bounded = self.visible(|_, facts| {
            facts.is_bounded && facts.below.is_some_and(|below| below <= most + 1)
        });
        match (self.choices.below(8), self.choices.pick_recent(&bounded)) {
            (4..=6, Some(variable)) => {
                let value = self.read(variable);
                let room = most + 1 - self.facts(variable).below.unwrap_or_default();
                if room == 0 { value } else { self.program.with_number(Binary::Add, value, room) }
            }
            (7, _) if most > 1 => {
                let any = self.in_mode(Mode::Pure, |builder| builder.expression(ty, 1));
                let limited = self.program.below(any, most);
                self.program.with_number(Binary::Add, limited, 1)
            }
            _ if ty == Type::INT => self.known(most),
            _ => self.program.number(ty, most),
        }
    }

    fn step(&mut self, Count { counter, step, .. }: Count) -> ExprId {
        let target = self.program.name(counter);
        let short_forms = match step {
            (Binary::Add, 1.0) => Some([Unary::PostIncrement, Unary::PreIncrement]),
            (Binary::Subtract, 1.0) => Some([Unary::PostDecrement, Unary::PreDecrement]),
            _ => None,
        };
        match short_forms.filter(|_| !self.choices.one_in(6)) {
            Some([postfix, _]) if !self.allows(Since::ANY_LOOP_OR_INDEX) => {
                self.program.unary(postfix, target)
            }
            Some(forms) => self.program.unary(self.choices.pick(&forms), target),
            None => {
                let amount = self.program.number(self.program[counter].ty, step.1);
                self.program.assign(Some(step.0), target, amount)
            }
        }
    }

    /// Compares `value`, which is the counter or its step, with the bound, either way round.
    fn test(&mut self, value: ExprId, relation: Binary, bound: ExprId) -> ExprId {
        if self.allows(Since::ANY_LOOP_OR_INDEX) && self.choices.one_in(6) {
            self.program.compare(relation.mirrored(), bound, value)
        } else {
            self.program.compare(relation, value, bound)
        }
    }

    fn goes_on(&mut self, count: Count) -> ExprId {
        let counter = self.program.name(count.counter);
        let test = self.test(counter, count.relation, count.bound);
        if !self.choices.one_in(8) || !self.permits(Ingredient::ShortCircuit) {
            return test;
        }
        let also = self.condition(Leaning::True);
        self.program.binary(Binary::And, test, also)
    }

    fn counted_for(&mut self, passes: u8) -> Loop {
        let count = self.count(passes);
        let (condition, mut step) = (self.goes_on(count), self.step(count));
        let mut counters = vec![count.counter];
        if self.choices.one_in(6) {
            let ty = self.program[count.counter].ty;
            self.sequence_point();
            let (start, amount) =
                self.in_mode(Mode::Pure, |builder| (builder.leaf(ty), builder.leaf(ty)));
            let second = self.holding(
                "j",
                start,
                Storage::Plain,
                Facts { is_unseen: true, ..Facts::default() },
            );
            let target = self.program.name(second);
            let second_step = self.program.assign(Some(Binary::Add), target, amount);
            step = self.program.add(Op::Sequence, ty, vec![step, second_step]);
            counters.push(second);
        }
        let (body, _) = self.loop_body(passes, &counters, Self::statements);
        Loop { counters, step: Some(step), ..Loop::new(LoopForm::For, Some(condition), body) }
    }

    /// Declares a counter before its loop. Later code may read where it stopped.
    fn declare_counter(&mut self, counter: VariableId, out: &mut Vec<Statement>) {
        self.enter(counter);
        out.push(Statement::Declare(vec![counter]));
    }

    fn release_counter(&mut self, counter: VariableId) {
        let is_unseen = self.choices.one_in(2);
        *self.facts_mut(counter) = Facts { is_local: true, is_unseen, ..Facts::default() };
    }

    fn counted_while(&mut self, form: LoopForm, passes: u8, out: &mut Vec<Statement>) -> Loop {
        let count = self.count(passes);
        self.declare_counter(count.counter, out);
        let step = self.step(count);
        let steps_in_test = self.choices.one_in(if form == LoopForm::DoWhile { 2 } else { 4 });
        let condition = if steps_in_test {
            self.test(step, count.relation, count.bound)
        } else {
            self.goes_on(count)
        };
        let (mut body, has_continued) = self.loop_body(passes, &[], Self::statements);
        if !steps_in_test {
            body.insert(if has_continued { 0 } else { body.len() }, Statement::Expression(step));
        }
        self.release_counter(count.counter);
        Loop::new(form, Some(condition), body)
    }

    fn loop_form(&mut self) -> LoopForm {
        let forms = if self.permits(Ingredient::DoWhile) { &FORMS[..] } else { &FORMS[..2] };
        self.choices.pick(forms)
    }

    /// `for (;;)` or a loop on `true`.
    fn endless(&mut self, body: Vec<Statement>) -> Loop {
        let form = self.loop_form();
        let condition = (form != LoopForm::For).then(|| self.program.literal(Value::Bool(true)));
        Loop::new(form, condition, body)
    }

    /// An endless loop that tests its counter somewhere in the body.
    fn counted_endless(&mut self, passes: u8, out: &mut Vec<Statement>) -> Loop {
        let count = self.count(passes);
        self.declare_counter(count.counter, out);
        let counter = self.program.name(count.counter);
        let is_done = self.test(counter, count.relation.negated(), count.bound);
        let exit = Statement::If {
            condition: is_done,
            then: self.arm(vec![Statement::Break]),
            otherwise: None,
        };
        let step = self.step(count);
        let (mut body, has_continued) = self.loop_body(passes + 1, &[], Self::statements);
        // The test and the step stay together before any `continue`, and before any name that the
        // bound uses is shadowed.
        let is_declaration = |statement: &&Statement| matches!(statement, Statement::Declare(_));
        let last =
            if has_continued { 0 } else { body.iter().take_while(|s| !is_declaration(s)).count() };
        let position = self.choices.below(last as u32 + 1) as usize;
        body.splice(position..position, [exit, Statement::Expression(step)]);
        self.release_counter(count.counter);
        self.endless(body)
    }

    fn open_loop(&mut self, passes: u8) -> Loop {
        let mut the_loop = if self.choices.one_in(3) {
            let (body, _) = self.loop_body(passes, &[], |builder, out| {
                builder.statements(out);
                out.push(builder.conditional_jump());
            });
            self.endless(body)
        } else {
            let (form, condition) = (self.loop_form(), self.condition(Leaning::True));
            self.sequence_point();
            let step = if form == LoopForm::For {
                self.any_place().map(|place| self.update(place, 1))
            } else {
                None
            };
            let is_declared = form != LoopForm::DoWhile && self.choices.one_in(5);
            let condition_variable = is_declared
                .then(|| self.variable("go", Type::BOOL, Storage::Plain, Facts::default()));
            let (body, _) = self.loop_body(passes, condition_variable.as_slice(), Self::statements);
            Loop { step, condition_variable, ..Loop::new(form, Some(condition), body) }
        };
        the_loop.needs_fuel = Some(passes);
        the_loop
    }

    fn single_pass(&mut self) -> Loop {
        if self.choices.one_in(2) && self.permits(Ingredient::DoWhile) {
            let (body, _) = self.loop_body(1, &[], Self::statements);
            return Loop::new(
                LoopForm::DoWhile,
                Some(self.program.literal(Value::Bool(false))),
                body,
            );
        }
        self.loop_ending_with(|builder, out| builder.end_with(Statement::Break, out))
    }

    /// An endless loop whose body ends with a jump out of it, and has no `continue`.
    pub(super) fn loop_ending_with(
        &mut self,
        end: impl FnOnce(&mut Self, &mut Vec<Statement>),
    ) -> Loop {
        self.loop_until(1, |builder, out| {
            if !builder.choices.one_in(6) {
                builder.statements(out);
            }
            end(builder, out);
        })
    }

    /// An endless loop that `build` makes sure to leave within `passes`. It has no `continue`.
    pub(super) fn loop_until(
        &mut self,
        passes: u8,
        build: impl FnOnce(&mut Self, &mut Vec<Statement>),
    ) -> Loop {
        let (body, _) = self.loop_body(passes, &[], |builder, out| {
            builder.frame.flow.may_continue = false;
            build(builder, out);
        });
        self.endless(body)
    }

    /// `for (int i = 0; i < passes; i++)` around what `build` adds, which gets the counter.
    pub(super) fn plain_for(
        &mut self,
        passes: u8,
        build: impl FnOnce(&mut Self, VariableId, &mut Vec<Statement>),
    ) -> Statement {
        let (start, bound) = (self.program.number(Type::INT, 0), self.known(passes));
        let counter = self.holding("i", start, Storage::Plain, Facts::bounded(passes));
        let name = self.program.name(counter);
        let condition = self.test(name, Binary::Less, bound);
        let step =
            self.step(Count { counter, relation: Binary::Less, bound, step: (Binary::Add, 1.0) });
        self.for_loop(counter, condition, step, passes, |builder, out| build(builder, counter, out))
    }

    /// A loop that declares `counter`, and that ends by itself within `passes`.
    pub(super) fn for_loop(
        &mut self,
        counter: VariableId,
        condition: ExprId,
        step: ExprId,
        passes: u8,
        build: impl FnOnce(&mut Self, &mut Vec<Statement>),
    ) -> Statement {
        let (body, _) = self.loop_body(passes, &[counter], build);
        let the_loop = Loop::new(LoopForm::For, Some(condition), body);
        Loop { counters: vec![counter], step: Some(step), ..the_loop }.into()
    }

    /// Assigns each element of a variable that has `count` of them, in a loop if there may be one.
    pub(super) fn fill_elements(
        &mut self,
        variable: VariableId,
        count: u8,
        out: &mut Vec<Statement>,
    ) {
        let assign = |builder: &mut Self, whole, index| {
            let target = builder.program.index(Op::Index, whole, index);
            let value = builder.expression(builder.program[target].ty, 2);
            Statement::Expression(builder.program.assign(None, target, value))
        };
        if self.may_loop() {
            return out.push(self.plain_for(count, |builder, counter, out| {
                let (whole, index) =
                    (builder.program.name(variable), builder.program.name(counter));
                out.push(assign(builder, whole, index));
            }));
        }
        for index in 0..count {
            self.sequence_point();
            let (whole, index) =
                (self.program.name(variable), self.program.number(Type::INT, index));
            out.push(assign(self, whole, index));
        }
    }
}

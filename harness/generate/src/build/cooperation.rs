//! Statements in which the lanes of a subgroup work together, as they do in real shaders.

use super::Builder;
use super::lanes::{Lanes, Reconvergence};
use super::scope::Facts;
use crate::ast::{Binary, BlockKind, ExprId, Op, Statement, Storage, VariableId};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::Type;

const FENCES: [&str; 4] = [
    "subgroupMemoryBarrier",
    "subgroupMemoryBarrierBuffer",
    "subgroupMemoryBarrierShared",
    "subgroupMemoryBarrierImage",
];

impl Builder<'_, '_> {
    /// Adds nothing if the form that it picks is impossible here.
    pub(super) fn subgroup_statement(&mut self, out: &mut Vec<Statement>) {
        type Form<'a, 'data> = fn(&mut Builder<'a, 'data>, &mut Vec<Statement>);
        let (may_nest, has_effects) = (self.may_nest(), !self.frame.is_pure);
        let may_loop = may_nest && self.may_loop() && self.has_levels(2) && self.can_afford(60);
        let (has_all, is_maximal) = (self.lanes() == Lanes::All, self.diverged() > Lanes::Open);
        let (has_ballot, has_sums) =
            (self.has(Ingredient::SubgroupBallot), self.has(Ingredient::SubgroupArithmetic));
        let may_share = may_nest && self.permits(Ingredient::SharedExchange) && self.may_share();
        let has_atomics = may_nest && has_effects && self.permits(Ingredient::AtomicResult);
        let runs_once = self.frame.flow.nesting == 0 && self.frame.call_depth == 0;
        let forms: [(Form, u32, bool); 13] = [
            (Self::keep_operation, 14, true),
            (Self::uniform_branch, 2, may_nest && has_all),
            (Self::uniform_loop, 2, may_loop && has_all),
            (Self::divergent_loop, 4, may_loop && is_maximal),
            (Self::scalarization, 3, may_loop && is_maximal && has_ballot),
            (Self::repeated_operation, 4, may_nest && is_maximal),
            (Self::elected_branch, 1, may_nest),
            (
                Self::scan_step,
                2,
                may_nest && has_all && self.has(Ingredient::SubgroupShuffleRelative),
            ),
            (Self::reservation, 2, has_atomics && has_ballot),
            (Self::compaction, 2, may_nest && runs_once && has_ballot),
            (Self::two_level_reduction, 3, may_share && has_sums),
            (Self::subgroup_exchange, 1, may_share),
            (Self::subgroup_fence, 1, has_effects && self.has(Ingredient::MemoryBarrier)),
        ];
        let forms =
            forms.iter().map(|&(form, weight, is_legal)| (form, weight * u32::from(is_legal)));
        if let Some(form) = self.choices.weighted(forms) {
            form(self, out);
        }
    }

    fn keep_operation(&mut self, out: &mut Vec<Statement>) {
        self.sequence_point();
        let ty = match self.choices.below(8) {
            0 => Type::BOOL,
            1 => Type::UINT,
            _ => self.exchanged_type(|_| true).into(),
        };
        let depth = self.depth() - 1;
        let value = self.subgroup_operation(ty, depth);
        self.keep(value, out);
    }

    /// The body of a branch or a loop that all lanes enter and leave together.
    fn stay_together(&mut self, out: &mut Vec<Statement>) {
        let flow = &mut self.frame.flow;
        (flow.may_break, flow.may_continue, flow.may_return) = (false, false, false);
        flow.lanes = Lanes::All;
        self.keep_operation(out);
        self.statement(out);
    }

    fn uniform_branch(&mut self, out: &mut Vec<Statement>) {
        let may_differ = self.waves().reconvergence != Reconvergence::OfWorkgroups;
        let condition =
            if may_differ && self.has(Ingredient::SubgroupVote) && self.choices.one_in(2) {
                self.vote(1)
            } else {
                let word = if may_differ { self.uniform_word() } else { self.read(ANCHOR) };
                let (low, zero) =
                    (self.program.below(word, 2), self.program.number(self.program[word].ty, 0));
                self.program.compare(Binary::NotEqual, low, zero)
            };
        self.frame.relies_on = Lanes::All;
        self.program.free_conditions.push(condition);
        let has_else = self.choices.one_in(2);
        let mut arm = || Box::new(Statement::Block(self.scoped(Self::stay_together)));
        out.push(Statement::If { condition, then: arm(), otherwise: has_else.then(arm) });
    }

    fn uniform_loop(&mut self, out: &mut Vec<Statement>) {
        self.frame.relies_on = Lanes::All;
        let passes = self.choices.within(2..=3);
        out.push(self.plain_for(passes, |builder, _, out| builder.stay_together(out)));
    }

    /// Lanes leave at different times, and those that are left meet again.
    fn divergent_loop(&mut self, out: &mut Vec<Statement>) {
        let passes = self.choices.within(2..=4);
        out.push(self.plain_for(passes, |builder, counter, out| {
            if builder.choices.one_in(2) {
                builder.keep_operation(out);
                builder.observe_scope(out);
            }
            let (lot, pass) = (builder.scatter(passes + 1), builder.read(counter));
            let pass = builder.program.convert(pass, Type::UINT);
            let condition = builder.program.compare(Binary::Equal, lot, pass);
            let leaving = builder.scoped(|builder, out| {
                if !builder.choices.one_in(3) {
                    builder.keep_operation(out);
                }
                builder.jump(out);
            });
            out.push(Statement::when(condition, Statement::Block(leaving)));
            builder.keep_operation(out);
        }));
    }

    /// The same operation on the same value, before a branch and in it. The two must not be merged.
    fn repeated_operation(&mut self, out: &mut Vec<Statement>) {
        let class = Ingredient::SubgroupArithmetic;
        let name = self.has(class).then(|| self.combiner(Scalar::UINT).reduction);
        let value = self.lane_value(Type::UINT, 1);
        let value = self.declare("v", value, Facts::default(), out);
        let operate = |builder: &mut Self, out: &mut Vec<Statement>| {
            builder.sequence_point();
            let result = match name {
                Some(name) => {
                    let operand = builder.read(value);
                    builder.cooperate(class, name, Type::UINT, vec![operand])
                }
                None => builder.elect(),
            };
            builder.keep(Some(result), out);
        };
        operate(self, out);
        let (lot, zero) = (self.scatter(3), self.program.number(Type::UINT, 0));
        let condition = self.program.compare(Binary::NotEqual, lot, zero);
        out.push(Statement::when(condition, Statement::Block(self.scoped(operate))));
    }

    /// Each pass serves the lanes whose key is that of the first, so the key is uniform there.
    fn scalarization(&mut self, out: &mut Vec<Statement>) {
        let limit = self.choices.within(2..=4);
        let key = self.lane_value(Type::UINT, 1);
        let key = self.program.below(key, limit);
        let key = self.declare("key", key, Facts::bounded(limit), out);
        out.push(
            self.loop_until(limit, |builder, out| {
                let own = builder.read(key);
                let first = builder.first_value(own);
                let first = builder.declare("first", first, Facts::bounded(limit), out);
                let (own, first) = (builder.read(key), builder.read(first));
                let condition = builder.program.compare(Binary::Equal, own, first);
                let served = builder.scoped(|builder, out| {
                    builder.keep_operation(out);
                    builder.statement(out);
                    builder.end_with(Statement::Break, out);
                });
                out.push(Statement::when(condition, Statement::Block(served)));
            })
            .into(),
        );
    }

    /// One lane acts for all, often to add their sum to a total.
    fn elected_branch(&mut self, out: &mut Vec<Statement>) {
        self.keep_operation(out);
        let condition = self.elect();
        let adds = !self.frame.is_pure && self.permits(Ingredient::AtomicStatement);
        let body = self.scoped(|builder, out| {
            out.extend(adds.then(|| builder.contended_atomic()).flatten());
            builder.statement(out);
        });
        out.push(Statement::when(condition, Statement::Block(body)));
    }

    /// `t = subgroupShuffleUp(v, d); if (lane >= d) v += t;`, where only some lanes get a `t`.
    fn scan_step(&mut self, out: &mut Vec<Statement>) {
        self.frame.relies_on = Lanes::All;
        let ty = self.exchanged_type(|it| it != Scalar::BOOL).into();
        let (start, is_up) = (self.lane_value(ty, 1), self.choices.one_in(2));
        let sum = self.declare("v", start, Facts::mutable(), out);
        for _ in 0..self.choices.within(1..=2) {
            let distance = 1 + self.choices.below(u32::from(self.waves().size) - 1)
                / self.choices.pick(&[1, 4]);
            let [step, least] = [(); 2].map(|()| self.program.number(Type::UINT, distance));
            let own = self.read(sum);
            let other = self.shuffle_by(is_up, own, step);
            let other = self.holding("t", other, Storage::Plain, Facts::default());
            let room = self.lanes_beyond(is_up);
            let has_other = self.program.compare(Binary::GreaterOrEqual, room, least);
            let (target, value) = (self.read(sum), self.read(other));
            let update = self.program.assign(Some(Binary::Add), target, value);
            out.push(Statement::Declare(vec![other]));
            out.push(Statement::when(has_other, Statement::Expression(update)));
        }
    }

    /// Declares a test that some lanes pass, and its ballot.
    fn passing_lanes(&mut self, out: &mut Vec<Statement>) -> (VariableId, VariableId) {
        let test = self.lane_value(Type::BOOL, 1);
        let test = self.declare("passes", test, Facts::default(), out);
        let passes = self.read(test);
        let ballot = self.ballot_of(passes);
        let ballot = self.declare("ballot", ballot, Facts::default(), out);
        self.sequence_point();
        (test, ballot)
    }

    fn count_of(&mut self, name: &'static str, ballot: VariableId) -> ExprId {
        let ballot = self.read(ballot);
        self.ballot_word(name, ballot)
    }

    /// One lane reserves room for all, and tells them where. It uses a counter of its own, so the
    /// order of subgroups does not matter.
    fn reservation(&mut self, out: &mut Vec<Statement>) {
        let (_, ballot) = self.passing_lanes(out);
        let wanted = self.count_of("subgroupBallotBitCount", ballot);
        let wanted = self.declare("v", wanted, Facts::default(), out);
        let zero = self.program.number(Type::UINT, 0);
        let base = self.declare("base", zero, Facts::default(), out);
        let Some(counter) = self.apart(|builder| builder.memory_place(Type::UINT)) else { return };
        let operands = vec![counter.expression, self.read(wanted)];
        let (old, is_first) = (self.atomic("atomicAdd", counter.root, operands), self.elect());
        out.push(Statement::when(is_first, self.set(base, old)));
        let before = self.count_of("subgroupBallotExclusiveBitCount", ballot);
        let own = self.read(base);
        let base = self.first_value(own);
        let position = self.program.binary(Binary::Add, base, before);
        self.keep(Some(position), out);
    }

    /// The lanes that pass a test store a value each, side by side. Nothing else uses that array.
    fn compaction(&mut self, out: &mut Vec<Statement>) {
        let Some(invocation) = self.invocation.filter(|_| self.has_room_for_result(Type::UINT))
        else {
            return;
        };
        let (test, ballot) = self.passing_lanes(out);
        let (passes, before) =
            (self.read(test), self.count_of("subgroupBallotExclusiveBitCount", ballot));
        let (id, lane) = (self.read(invocation), self.own_lane());
        let first = self.program.binary(Binary::Subtract, id, lane);
        let position = self.program.binary(Binary::Add, first, before);
        let position = self.declare("v", position, Facts::default(), out);
        let ty = self.integer_type();
        let facts = Facts { is_writable: true, owner: Some(invocation), ..Facts::default() };
        let packed = self.member(BlockKind::Results, "packed", ty, facts);
        self.facts_mut(packed).owner = Some(position);
        let value = self.apart(|builder| builder.lane_value(ty, 1));
        out.push(Statement::when(passes, self.set(packed, value)));
    }

    /// Each subgroup publishes its result, and after a barrier all combine those.
    fn two_level_reduction(&mut self, out: &mut Vec<Statement>) {
        let (waves, class) = (self.waves(), Ingredient::SubgroupArithmetic);
        let basic = self.exchanged_type(|it| it != Scalar::BOOL);
        let (ty, name) = (basic.into(), self.combiner(basic.scalar).reduction);
        let value = self.lane_value(ty, 2);
        let partial = self.cooperate(class, name, ty, vec![value]);
        let partial = self.declare("v", partial, Facts::default(), out);
        let facts = Facts { owner: Some(waves.index), ..Facts::default() };
        let shared = self.shared_variable(ty.array(self.local_invocations() / waves.size), facts);
        let (is_first, partial) = (self.elect(), self.read(partial));
        out.push(Statement::when(is_first, self.set(shared, partial)));
        self.barrier(out);
        let (whole, count) = (self.program.name(shared), self.program.name(waves.count));
        let lane = self.own_lane();
        let index = self.program.binary(Binary::Remainder, lane, count);
        let other = self.program.index(Op::OwnElement, whole, index);
        let total = self.cooperate(class, name, ty, vec![other]);
        self.keep(Some(total), out);
    }

    /// Lanes trade values through shared memory, with no barrier for the whole workgroup.
    fn subgroup_exchange(&mut self, out: &mut Vec<Statement>) {
        let shared = self.publish(out);
        out.push(self.subgroup_procedure("subgroupBarrier"));
        let (whole, own) = (self.program.name(shared), self.program.name(self.local_index));
        let mask = self.choices.within(1..=self.waves().size - 1);
        let partner = self.program.with_number(Binary::BitXor, own, mask);
        let value = self.program.index(Op::OwnElement, whole, partner);
        self.keep(Some(value), out);
    }

    fn subgroup_fence(&mut self, out: &mut Vec<Statement>) {
        let name = self.choices.pick(&FENCES);
        out.push(self.subgroup_procedure(name));
    }

    fn subgroup_procedure(&mut self, name: &'static str) -> Statement {
        Statement::Expression(self.cooperate(Ingredient::Subgroup, name, Type::VOID, Vec::new()))
    }
}

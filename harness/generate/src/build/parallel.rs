//! Several invocations: their numbering, and shared memory.
//!
//! There are no races by construction. At any time a variable is read-only, or split into an element
//! for each invocation, or updated only by one commutative atomic function whose result is dropped.

use super::Builder;
use super::scope::Facts;
use crate::ast::{Binary, ExprId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};

/// So many variables of this size, with their padding, fit in the least shared memory of any API.
const MAX_SHARED_VARIABLES: usize = 8;
const MAX_SHARED_BYTES: u32 = 1536;

impl Builder<'_, '_> {
    pub(super) fn local_invocations(&self) -> u8 {
        self.program.local_size.iter().product()
    }

    pub(super) fn declare_invocation_variables(&mut self) {
        let (local, all) = (self.local_invocations(), self.invocations);
        self.local_index = match self.program.subgroup_size {
            Some(size) => {
                let index = self.declare_waves(size as u8);
                self.numbering("slot", index, local)
            }
            None => {
                self.builtin_variable("gl_LocalInvocationIndex", Type::UINT, Facts::bounded(local))
            }
        };
        if all == 1 {
            return;
        }
        let vector = Type::vector(Scalar::UINT, 3);
        let mut index = self.program.name(self.local_index);
        if let Some(axis) = (0..3).find(|&axis| self.program.groups[usize::from(axis)] > 1) {
            let group = self.builtin_variable("gl_WorkGroupID", vector, Facts::default());
            let group = self.program.name(group);
            let group = self.program.add(Op::Swizzle([axis; 4], 0), Type::UINT, vec![group]);
            let first = self.program.with_number(Binary::Multiply, group, local);
            index = self.program.binary(Binary::Add, first, index);
        }
        let invocation = self.numbering("id", index, all);
        self.invocation = Some(invocation);
        let names =
            ["gl_GlobalInvocationID", "gl_LocalInvocationID", "gl_WorkGroupID", "gl_NumWorkGroups"];
        let name = self.choices.pick(if self.waves.is_some() { &names[2..] } else { &names });
        let position = self.builtin_variable(name, vector, Facts::default());
        let mut sizes = self.program.local_size.map(|size| Value::Uint(size.into())).into_iter();
        let sizes = self.program.constant(vector, &mut sizes);
        let size = self.holding("", sizes, Storage::Const, Facts::default());
        self.program[size].name = "gl_WorkGroupSize".to_owned();
        let is_used = self.choices.one_in(4) && self.has(Ingredient::WorkGroupSize);
        self.globals.extend(is_used.then_some(size));
        self.globals.extend([position, invocation]);
        if self.is_crowded() {
            self.program.precisions.keep_high(invocation);
            let limit = self.choices.within(2..=5);
            let lot = self.scatter(limit);
            self.lot = Some(self.numbering("lot", lot, limit));
            self.globals.extend(self.lot);
        }
    }

    /// A global below `limit` that tells invocations apart.
    fn numbering(&mut self, name: &str, value: ExprId, limit: u8) -> VariableId {
        let facts = Facts { differs: true, ..Facts::bounded(limit) };
        let variable = self.holding("", value, Storage::Plain, facts);
        self.program[variable].name = name.to_owned();
        self.program.globals.push(variable);
        variable
    }

    /// A `uint` below `limit` that follows from the invocation's number: in turn, in runs that may be
    /// as long as a wave, or with no pattern.
    pub(super) fn scatter(&mut self, limit: u8) -> ExprId {
        let mut number = self.program.name(self.invocation.unwrap_or(self.local_index));
        match self.choices.below(4) {
            0 => {}
            1 => {
                let runs = [2, 3, 4, 8, 16, 32].into_iter().filter(|&it| it < self.invocations);
                let run = self.choices.pick_any(&Vec::from_iter(runs)).unwrap_or(1);
                number = self.program.with_number(Binary::Divide, number, run);
            }
            _ => {
                let factor = self.choices.word() | 0x1000_0001;
                number = self.program.with_number(Binary::Multiply, number, factor);
                number = self.program.with_number(Binary::ShiftRight, number, 21);
            }
        }
        self.program.below(number, limit)
    }

    /// Where the initialiser of a global must be constant, `main` computes the numbers instead.
    pub(super) fn number_invocation(&mut self) -> Vec<Statement> {
        let slot = self.waves.map(|_| self.local_index);
        let mut numbers = Vec::from_iter([slot, self.invocation, self.lot].into_iter().flatten());
        numbers.retain(|_| self.has_constant_globals());
        let compute = |variable: VariableId| {
            let value = self.program[variable].initializer.take()?;
            Some(self.set(variable, value))
        };
        numbers.into_iter().filter_map(compute).collect()
    }

    pub(super) fn procedure(&mut self, name: &'static str) -> Statement {
        Statement::Expression(self.program.add(Op::Named(name), Type::VOID, Vec::new()))
    }

    pub(super) fn barrier(&mut self, out: &mut Vec<Statement>) {
        if self.choices.one_in(3) && self.has(Ingredient::SharedMemoryBarrier) {
            out.push(self.procedure("memoryBarrierShared"));
        }
        out.push(self.control_barrier());
        // An earlier expression may read shared memory in a way that would now be a race.
        self.frame.recent.clear();
    }

    /// Whether a barrier is legal here, and there is room for another shared variable.
    pub(super) fn may_share(&self) -> bool {
        let shared =
            self.program.globals.iter().filter(|&&id| self.program[id].storage == Storage::Shared);
        self.frame.flow.is_lockstep
            && self.local_invocations() > 1
            && shared.count() < MAX_SHARED_VARIABLES
    }

    pub(super) fn shared_variable(&mut self, ty: Type, facts: Facts) -> VariableId {
        let variable = self.variable("s", ty, Storage::Shared, facts);
        self.program.globals.push(variable);
        variable
    }

    /// A new shared array, to which each invocation writes its own element.
    pub(super) fn publish(&mut self, out: &mut Vec<Statement>) -> VariableId {
        let (ty, size) = (self.any_type(), self.local_invocations());
        let mut ty = self.as_element(ty);
        let bytes = |it: Basic| u32::from(it.components()) * it.scalar.bytes();
        while self.program.types.total(ty, bytes) * u32::from(size) > MAX_SHARED_BYTES {
            ty = self.choices.pick(&self.program.types.parts(ty));
        }
        let private =
            Facts { is_writable: true, owner: Some(self.local_index), ..Facts::default() };
        let value = self.expression(ty, 2);
        let shared = self.shared_variable(ty.array(size), private);
        out.push(self.set(shared, value));
        shared
    }

    /// Each invocation publishes a value and reads a neighbour's. The array is then like a local:
    /// either read-only, or after another barrier private again.
    pub(super) fn shared_exchange(&mut self, out: &mut Vec<Statement>) {
        let (shared, size) = (self.publish(out), self.local_invocations());
        let private = Facts { is_unseen: false, ..self.facts(shared) };
        self.barrier(out);
        *self.facts_mut(shared) = Facts::default();
        self.enter(shared);
        let (whole, own) = (self.program.name(shared), self.program.name(self.local_index));
        let next = self.program.with_number(Binary::Add, own, self.choices.within(1..=size - 1));
        let next = self.program.with_number(Binary::Remainder, next, size);
        let neighbour = self.program.index(Op::OwnElement, whole, next);
        self.keep(Some(neighbour), out);
        if self.choices.one_in(2) {
            self.statement(out);
            self.barrier(out);
            *self.facts_mut(shared) = Facts { is_local: true, ..private };
        }
    }

    /// The invocations of a workgroup update one number atomically, and then all read it.
    pub(super) fn shared_reduction(&mut self, out: &mut Vec<Statement>) {
        let ty = self.atomic_type();
        let total = self.shared_variable(ty, Facts { is_writable: true, ..Facts::default() });
        let (own, first) =
            (self.program.name(self.local_index), self.program.number(Type::UINT, 0));
        let is_first = self.program.compare(Binary::Equal, own, first);
        let start = if ty.is_integer() { self.literal(ty) } else { self.program.number(ty, 2) };
        out.push(Statement::when(is_first, self.set(total, start)));
        self.barrier(out);
        let name = self.commutative_atomic(ty);
        self.contended.push((total, name));
        self.statement(out);
        self.sequence_point();
        out.push(self.atomic_update(total, name));
        self.contended.retain(|entry| entry.0 != total);
        self.barrier(out);
        *self.facts_mut(total) = Facts { is_unseen: true, ..Facts::default() };
        self.enter(total);
    }

    /// A loop that no invocation leaves early, so that it may hold barriers.
    pub(super) fn lockstep_loop(&mut self) -> Statement {
        let (passes, lanes) = (self.choices.within(2..=3), self.lanes());
        self.plain_for(passes, |builder, _, out| {
            let flow = &mut builder.frame.flow;
            (flow.may_break, flow.may_continue, flow.is_lockstep) = (false, false, true);
            flow.lanes = lanes;
            builder.shared_exchange(out);
            builder.statements(out);
            builder.observe_scope(out);
            builder.barrier(out);
        })
    }
}

//! Removes the ifs and loops on which no effect depends.
//!
//! It marks what is needed, starting from the effects. So it also finds an if whose result is read
//! only by itself in the next round, or by other unused ifs.

use shakedown_ir::{
    BlockId, Construct, Editor, Function, Jump, Lane, LoopId, Opcode, Operand, Shader, Use, User,
    Value,
};

use super::Rule;
use crate::Fired;
use crate::control::{Positions, block_of, construct_around, inner_first};
use crate::dead_code::remove_dead;
use crate::induction::{Counter, Induction, TripCount};
use crate::rewrite::{allowed, has_effect};

pub(super) fn remove(editor: &mut Editor<'_>, fired: &mut Fired) -> bool {
    let constructs = inner_first(editor.function());
    if constructs.is_empty() {
        return false;
    }
    let positions = Positions::new(editor.function());
    let (mut needed, mut changed) = (Needed::new(editor.shader(), editor.function()), false);
    for &construct in &constructs {
        let Construct::Loop(id) = construct else { continue };
        let (shader, function) = (editor.shader(), editor.function());
        let induction = Induction { shader, function, positions: &positions, id };
        match induction.trips() {
            Some(TripCount::Exactly(trips)) => {
                for (at, ty_of, count) in final_counts(&induction, trips) {
                    let ty = editor.function()[ty_of].ty().numeric().expect("it is an integer");
                    let count = Lane::from_number(count.cast_signed(), ty.kind);
                    let constant = editor.shader_mut().constants.splat(ty, count);
                    allowed(editor.set_operand(at, constant.into()));
                    fired.rule(Rule::FinalCount);
                    changed = true;
                }
            }
            Some(TripCount::Finite) => {}
            None => needed.constructs.push(construct),
        }
    }
    needed.spread(editor.function());
    if constructs.iter().any(|&construct| !needed.has(construct)) {
        remove_unused_reads(editor, &needed);
    }
    for construct in constructs {
        let function = editor.function();
        let around = construct_around(function, function.block_before(construct));
        if !needed.has(construct) && around.is_none_or(|around| needed.has(around)) {
            allowed(editor.remove_construct(construct));
            fired.rule(match construct {
                Construct::If(_) => Rule::UnusedIf,
                Construct::Loop(_) => Rule::UnusedLoop,
            });
            changed = true;
        }
    }
    changed
}

/// What a removed construct gave becomes poison, and no read may stay that has it in its address.
fn remove_unused_reads(editor: &mut Editor<'_>, needed: &Needed) {
    let function = editor.function();
    let is_unused_read = |&value: &Value| {
        !needed.is_value[value.index()]
            && function[value].opcode().root().is_some()
            && function[value].operands().iter().any(|operand| operand.value().is_some())
    };
    let reads: Vec<_> = function.values().filter(is_unused_read).collect();
    reads.into_iter().for_each(|read| remove_dead(editor, read));
}

/// Each use outside a loop of a counter, or of a counter plus a constant: the value that it reads,
/// and what that is in the last round.
fn final_counts(induction: &Induction<'_>, trips: u32) -> Vec<(Use, Value, u64)> {
    let (function, mut finals) = (induction.function, Vec::new());
    let body = function[induction.id].body();
    let is_outside = |user| !induction.positions.is_inside(block_of(function, user), body);
    for phi in function.phis(body.first) {
        let Some(Counter { start: Some(start), step }) = induction.counter(phi) else { continue };
        let last = start.wrapping_add(step.wrapping_mul(trips.into()));
        let users = function[phi].uses().iter().filter_map(|at| match at.user {
            User::Instruction(user) if user != phi && !is_outside(at.user) => Some(user),
            _ => None,
        });
        for value in users.chain([phi]) {
            let (base, offset) = induction.base_and_offset(value.into());
            if base == phi.into() {
                let uses = function[value].uses().iter().filter(|at| is_outside(at.user));
                finals.extend(uses.map(|at| (at, value, last.wrapping_add(offset))));
            }
        }
    }
    finals
}

struct Needed {
    is_value: Vec<bool>,
    is_if: Vec<bool>,
    is_loop: Vec<bool>,
    /// Needed, and not yet followed.
    values: Vec<Value>,
    constructs: Vec<Construct>,
}

impl Needed {
    fn new(shader: &Shader, function: &Function) -> Self {
        // A break or a continue is needed only if its loop is.
        let effects = function.values().filter(|&value| match function[value].opcode() {
            Opcode::Jump(Jump::Break | Jump::Continue) => false,
            opcode => has_effect(shader, opcode),
        });
        Self {
            is_value: vec![false; function.value_arena().slot_count()],
            is_if: vec![false; function.if_arena().slot_count()],
            is_loop: vec![false; function.loop_arena().slot_count()],
            values: effects.collect(),
            constructs: Vec::new(),
        }
    }

    fn has(&self, construct: Construct) -> bool {
        match construct {
            Construct::If(id) => self.is_if[id.index()],
            Construct::Loop(id) => self.is_loop[id.index()],
        }
    }

    fn spread(&mut self, function: &Function) {
        loop {
            if let Some(construct) = self.constructs.pop() {
                self.follow_construct(function, construct);
            } else if let Some(value) = self.values.pop() {
                self.follow_value(function, value);
            } else {
                return;
            }
        }
    }

    fn follow_value(&mut self, function: &Function, value: Value) {
        if std::mem::replace(&mut self.is_value[value.index()], true) {
            return;
        }
        let instruction = &function[value];
        self.values.extend(instruction.operands().iter().copied().filter_map(Operand::value));
        self.need_block(function, instruction.block());
        if instruction.is_phi() {
            self.constructs.extend(function[instruction.block()].previous());
        }
    }

    fn follow_construct(&mut self, function: &Function, construct: Construct) {
        if self.has(construct) {
            return;
        }
        self.need_block(function, function.block_before(construct));
        match construct {
            Construct::If(id) => {
                self.is_if[id.index()] = true;
                self.values.extend(function[id].condition().value());
            }
            Construct::Loop(id) => self.need_jumps(function, id),
        }
    }

    fn need_jumps(&mut self, function: &Function, id: LoopId) {
        self.is_loop[id.index()] = true;
        for target in [function[id].body().first, function.block_after(Construct::Loop(id))] {
            function[target].predecessors().iter().for_each(|&it| self.need_block(function, it));
        }
    }

    fn need_block(&mut self, function: &Function, block: BlockId) {
        self.constructs.extend(construct_around(function, block));
    }
}

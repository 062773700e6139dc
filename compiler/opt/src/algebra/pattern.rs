//! Matches a rule's pattern against an instruction.

use std::num::FpCategory;

use shakedown_ir::{
    ConstantValue, Editor, Flags, Instruction, Lane, Op, Opcode, Operand, Properties, Scalar, Value,
};

use super::rule::{SLOTS, Term};

/// An operation to rewrite, with enough about its operands to pass over most rules at once.
pub(super) struct Subject {
    pub(super) value: Value,
    pub(super) op: Op,
    is_commutative: bool,
    heads: [Head; Op::MAX_ARITY],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Head {
    Constant,
    Operation(Op),
    Other,
}

impl Subject {
    /// `None` for what is no operation, and for one that is left to constant folding.
    pub(super) fn of(editor: &Editor<'_>, value: Value) -> Option<Self> {
        let function = editor.function();
        let instruction = &function[value];
        let (op, mut heads) = (operation(instruction)?, [Head::Constant; Op::MAX_ARITY]);
        for (head, operand) in heads.iter_mut().zip(instruction.operands()) {
            if let Some(value) = operand.value() {
                // One on constants is left to folding too: regrouped, `c - c` would not be exact.
                let inner = &function[value];
                let varies = inner.operands().iter().any(|it| it.value().is_some());
                *head = operation(inner).filter(|_| varies).map_or(Head::Other, Head::Operation);
            }
        }
        let subject = Self { value, op, is_commutative: is_commutative(op), heads };
        // On a constant condition, the rules that put constants into the arms would never stop.
        let deciding = if op == Op::Select { &heads[..1] } else { &heads[..] };
        deciding.iter().any(|&head| head != Head::Constant).then_some(subject)
    }

    fn may_match(&self, pattern: &Term) -> bool {
        let &Term::Apply(op, terms) = pattern else { return false };
        let fits = |term: usize, operand: usize| match terms[term] {
            Term::Variable(_) => true,
            Term::Constant(_) | Term::Number(_) => self.heads[operand] == Head::Constant,
            Term::Apply(op, _) => self.heads[operand] == Head::Operation(op),
        };
        op == self.op
            && ((0..terms.len()).all(|index| fits(index, index))
                || (self.is_commutative && fits(0, 1) && fits(1, 0)))
    }
}

fn operation(instruction: &Instruction) -> Option<Op> {
    match *instruction.opcode() {
        Opcode::Op(op) => Some(op),
        Opcode::Choose => Some(Op::Select),
        _ => None,
    }
}

fn is_commutative(op: Op) -> bool {
    op.properties().contains(Properties::COMMUTATIVE)
}

/// What a pattern's variables and constants stand for.
#[derive(Default)]
pub(super) struct Match {
    slots: [Option<Operand>; SLOTS],
    /// How many of the operations inside the pattern have other users too.
    pub(super) shared_count: u32,
    /// Those of all its operations, merged.
    pub(super) flags: Flags,
}

impl Match {
    pub(super) fn operand(&self, slot: usize) -> Option<Operand> {
        self.slots[slot]
    }
}

/// The first way in which `pattern` matches and that `accept` takes.
#[inline]
pub(super) fn find(
    editor: &Editor<'_>,
    pattern: &Term,
    subject: &Subject,
    accept: &dyn Fn(&Match) -> bool,
) -> Option<Match> {
    if !subject.may_match(pattern) {
        return None;
    }
    let found = Match { flags: editor.function()[subject.value].flags(), ..Match::default() };
    let mut search = Search { editor, root: subject.value, accept, found };
    search.term(pattern, subject.value.into(), None).then_some(search.found)
}

/// Terms that have yet to match their operands, and what has to match after them.
#[derive(Clone, Copy)]
struct Goals<'a> {
    terms: &'a [Term],
    operands: &'a [Operand],
    next: Option<&'a Goals<'a>>,
}

/// A search that backtracks over the orders of commutative operands.
struct Search<'a, 'shader> {
    editor: &'a Editor<'shader>,
    root: Value,
    accept: &'a dyn Fn(&Match) -> bool,
    found: Match,
}

impl Search<'_, '_> {
    fn goals(&mut self, goals: Option<&Goals<'_>>) -> bool {
        match goals {
            None => (self.accept)(&self.found),
            Some(&Goals { terms: [term, terms @ ..], operands: [first, operands @ ..], next }) => {
                self.term(term, *first, Some(&Goals { terms, operands, next }))
            }
            Some(done) => self.goals(done.next),
        }
    }

    fn term(&mut self, term: &Term, operand: Operand, next: Option<&Goals<'_>>) -> bool {
        let editor = self.editor;
        let all_lanes = |holds: &dyn Fn(Lane, Scalar) -> bool| {
            let constant = operand.constant().map(|it| &editor.shader().constants[it]);
            match constant.map(|it| (&it.value, it.ty.numeric())) {
                Some((ConstantValue::Numeric(lanes), Some(ty))) => {
                    lanes.iter().all(|&lane| holds(lane, ty.kind))
                }
                _ => false,
            }
        };
        match *term {
            Term::Variable(slot) => self.bind(slot, operand, next),
            Term::Constant(slot) => {
                all_lanes(&|lane, _| !lane.is_poison()) && self.bind(slot, operand, next)
            }
            Term::Number(number) => {
                all_lanes(&|lane, kind| is_number(lane, kind, number)) && self.goals(next)
            }
            Term::Apply(op, terms) => {
                operand.value().is_some_and(|value| self.operation(op, terms, value, next))
            }
        }
    }

    fn bind(&mut self, slot: usize, operand: Operand, next: Option<&Goals<'_>>) -> bool {
        let before = self.found.slots[slot].replace(operand);
        let matches = before.is_none_or(|bound| bound == operand) && self.goals(next);
        if !matches {
            self.found.slots[slot] = before;
        }
        matches
    }

    fn operation(
        &mut self,
        op: Op,
        terms: &[Term],
        value: Value,
        next: Option<&Goals<'_>>,
    ) -> bool {
        let instruction = &self.editor.function()[value];
        if operation(instruction) != Some(op) {
            return false;
        }
        let is_shared = value != self.root && instruction.uses().len() > 1;
        self.found.shared_count += u32::from(is_shared);
        let (flags, operands) = (self.found.flags, instruction.operands());
        self.found.flags = flags.merged(instruction.flags());
        let matches = self.goals(Some(&Goals { terms, operands, next }))
            || is_commutative(op) && {
                let rest = Goals { terms: &terms[2..], operands: &operands[2..], next };
                let swapped = [operands[1], operands[0]];
                self.goals(Some(&Goals { terms, operands: &swapped, next: Some(&rest) }))
            };
        if !matches {
            self.found.shared_count -= u32::from(is_shared);
            self.found.flags = flags;
        }
        matches
    }
}

/// A zero may have either sign.
fn is_number(lane: Lane, kind: Scalar, number: i32) -> bool {
    match kind {
        Scalar::Float(width) if number == 0 => lane.category(width) == Some(FpCategory::Zero),
        _ => lane == Lane::from_number(number.into(), kind),
    }
}

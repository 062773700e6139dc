//! Loop analysis: counters, and how often a loop repeats.
//!
//! Counters wrap, so a loop such as `for (uint i = 1u; i != 0u; i += 3u)` has an exact count too.

use std::iter::successors;

use shakedown_ir::{
    Construct, Function, IfId, Jump, List, LoopId, Op, Opcode, Operand, Shader, Type, Value,
};

use crate::control::{Positions, arms, back_edges, is_dead, negated, source};

/// How many values an `int` or a `uint` has.
const MODULUS: u64 = 1 << 32;
/// How many additions of constants a step may be made of.
const MAX_ADDITIONS: usize = 8;

/// What is proved about how a loop ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trips {
    /// It repeats this often, and then takes its only break.
    Exactly(u32),
    /// It ends.
    Finite,
}

/// A phi of the header, to which each round adds the same constant.
pub(crate) struct Counter {
    pub(crate) start: Option<u32>,
    pub(crate) step: u32,
}

/// Questions about one loop of a tidy function.
pub(crate) struct Induction<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) function: &'a Function,
    pub(crate) positions: &'a Positions,
    pub(crate) id: LoopId,
}

impl Induction<'_> {
    /// Looks at each test that every round must pass, at the top, in the middle or at the bottom.
    pub(crate) fn trips(&self) -> Option<Trips> {
        let function = self.function;
        let first_back_edge = back_edges(function, self.id).map(|it| self.positions.of(it)).min();
        let Some(first_back_edge) = first_back_edge else { return Some(Trips::Finite) };
        let constructs = successors(function[self.body().first].next(), |&construct| {
            function[function.block_after(construct)].next()
        });
        let passed = constructs.take_while(|&construct| {
            self.positions.of(function.block_after(construct)) <= first_back_edge
        });
        let trips = passed.filter_map(|construct| match construct {
            Construct::If(test) => self.trips_by(test),
            Construct::Loop(_) => None,
        });
        let exits = function[function.block_after(Construct::Loop(self.id))].predecessors();
        trips.min().map(|trips| if exits.len() == 1 { trips } else { Trips::Finite })
    }

    pub(crate) fn counter(&self, phi: Value) -> Option<Counter> {
        let function = self.function;
        if function[phi].block() != self.body().first || !is_integer(function[phi].ty()) {
            return None;
        }
        let before = function.block_before(Construct::Loop(self.id));
        let start = self.word(source(function, phi, before)?);
        let repeats = function[phi].phi_sources();
        let repeats = repeats.filter(|&(block, _)| block != before && !is_dead(function, block));
        let mut steps = repeats.map(|(_, operand)| self.base_and_offset(operand));
        let (base, step) = steps.next()?;
        (base == phi.into() && steps.all(|other| other == (base, step)))
            .then_some(Counter { start, step })
    }

    /// Splits an operand into another and the constant that is added to it.
    pub(crate) fn base_and_offset(&self, operand: Operand) -> (Operand, u32) {
        let chain = successors(Some((operand, 0u32)), |&(operand, offset)| {
            let instruction = &self.function[operand.value()?];
            let (base, added) = match (instruction.opcode(), instruction.operands()) {
                (Opcode::Op(Op::Add), &[constant @ Operand::Constant(_), base])
                | (Opcode::Op(Op::Add), &[base, constant]) => (base, self.word(constant)?),
                (Opcode::Op(Op::Sub), &[base, constant]) => {
                    (base, self.word(constant)?.wrapping_neg())
                }
                _ => return None,
            };
            Some((base, offset.wrapping_add(added)))
        });
        chain.take(MAX_ADDITIONS).last().unwrap_or((operand, 0))
    }

    fn body(&self) -> List {
        self.function[self.id].body()
    }

    fn word(&self, operand: Operand) -> Option<u32> {
        self.shader.constants[operand.constant()?].integer().map(|it| it as u32)
    }

    /// When the loop ends if `test` is its only way out.
    fn trips_by(&self, test: IfId) -> Option<Trips> {
        let function = self.function;
        let leaves = arms(function, test).map(|arm| function.jump(arm.last) == Some(Jump::Break));
        let (mut condition, mut leaves_if) = (function[test].condition(), leaves[0]);
        if let Some(inner) = negated(function, condition) {
            (condition, leaves_if) = (inner, !leaves_if);
        }
        let comparison = &function[condition.value().filter(|_| leaves[0] != leaves[1])?];
        let (&Opcode::Op(op), &[left, right]) = (comparison.opcode(), comparison.operands()) else {
            return None;
        };
        let [below, equal, above] = outcomes(op)?.map(|outcome| outcome == leaves_if);
        self.trips_until(left, right, [below, equal, above])
            .or_else(|| self.trips_until(right, left, [above, equal, below]))
    }

    /// `leaves` tells whether the loop ends when `tested` is below, equal to or above `bound`.
    fn trips_until(&self, tested: Operand, bound: Operand, leaves: [bool; 3]) -> Option<Trips> {
        let (base, offset) = self.base_and_offset(tested);
        let Counter { start, step } = self.counter(base.value()?)?;
        // With an odd step, a counter takes every value.
        let meets_all = step % 2 == 1;
        let Some(bound) = self.word(bound) else {
            let is_fixed =
                !self.positions.is_inside(self.function[bound.value()?].block(), self.body());
            let can_hold = leaves[1] || (leaves[0] && leaves[2]);
            return (is_fixed && meets_all && can_hold).then_some(Trips::Finite);
        };
        // This bias turns signed order into unsigned order.
        let bias = u32::from(self.shader.type_of(self.function, tested) == Type::INT) << 31;
        let bound = u64::from(bound.wrapping_add(bias));
        let ranges = [0..bound, bound..bound + 1, bound + 1..MODULUS].into_iter().zip(leaves);
        let mut exits = ranges.filter(|(range, leaves)| *leaves && !range.is_empty());
        let Some(start) = start else {
            return (meets_all && exits.next().is_some()).then_some(Trips::Finite);
        };
        let first = u64::from(start.wrapping_add(offset).wrapping_add(bias));
        let rounds = exits.filter_map(|(range, _)| {
            let distance = |to| (to + MODULUS - first) % MODULUS;
            if range.contains(&first) {
                return Some(0);
            }
            first_multiple_in(step.into(), MODULUS, distance(range.start), distance(range.end - 1))
        });
        rounds.min().map(|rounds| Trips::Exactly(rounds as u32))
    }
}

fn is_integer(ty: Type) -> bool {
    ty == Type::INT || ty == Type::UINT
}

/// What a comparison gives if its left operand is below, equal to and above its right.
fn outcomes(op: Op) -> Option<[bool; 3]> {
    Some(match op {
        Op::Less => [true, false, false],
        Op::LessEqual => [true, true, false],
        Op::Equal => [false, true, false],
        Op::NotEqual => [true, false, true],
        Op::GreaterEqual => [false, true, true],
        Op::Greater => [false, false, true],
        _ => return None,
    })
}

/// The least `n` for which `n * step % modulus` is in `low..=high`, where `0 < low <= high <
/// modulus`. If the first lap steps over the range, the number of laps solves the same problem
/// modulo `step`, as in Euclid's algorithm.
fn first_multiple_in(step: u64, modulus: u64, low: u64, high: u64) -> Option<u64> {
    if step == 0 {
        return None;
    }
    let count = low.div_ceil(step);
    if count * step <= high {
        return Some(count);
    }
    let laps = first_multiple_in(modulus % step, step, step - high % step, step - low % step)?;
    Some((low + laps * modulus).div_ceil(step))
}

#[cfg(test)]
mod tests {
    use super::first_multiple_in;

    #[test]
    fn the_first_multiple_is_the_one_that_counting_finds() {
        for modulus in [16, 21, 32] {
            let ranges = (1..modulus).flat_map(|low| (low..modulus).map(move |high| (low, high)));
            for (low, high) in ranges {
                for step in 0..modulus {
                    let counted =
                        (0..modulus).find(|n| (low..=high).contains(&(n * step % modulus)));
                    assert_eq!(first_multiple_in(step, modulus, low, high), counted);
                }
            }
        }
    }
}

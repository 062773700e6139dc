//! The operations that the invocations of a subgroup do together.
//!
//! Each invocation runs until it needs the others. Those that are furthest behind go on first, and
//! all wait at the end of each round of a loop. So the ones that meet at an operation are those
//! that maximal reconvergence keeps together.

use super::Trap;
use super::code::{LaneRange, Slot};
use super::invocation::Invocation;
use super::setup::NON_UNIFORM;
use crate::Lane;
use crate::eval::Kernel;

/// The invocations of a quad: x is the low bit of an invocation's number, and y the high one.
pub(super) const QUAD: u32 = 4;

/// Some invocations of a subgroup, one bit for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tangle(pub(super) u128);

impl Tangle {
    /// Those that have paused at the earliest place, unless all have ended.
    pub(super) fn furthest_behind(subgroup: &[Invocation]) -> Option<Self> {
        let (mut earliest, mut members): (&[u32], u128) = (&[], 0);
        for (number, place) in subgroup.iter().map(Invocation::paused_at).enumerate() {
            if place.is_empty() {
                continue;
            }
            if place == earliest {
                members |= 1 << number;
            } else if members == 0 || place < earliest {
                (earliest, members) = (place, 1 << number);
            }
        }
        (members != 0).then_some(Self(members))
    }

    pub(super) fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub(super) fn members(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let first = (self.0 != 0).then(|| self.first());
            self.0 &= self.0.wrapping_sub(1);
            first
        })
    }

    fn has(self, number: u32) -> bool {
        self.0.checked_shr(number).is_some_and(|rest| rest & 1 == 1)
    }

    /// Its members in each run of `size` invocations that has any.
    fn clusters(mut self, size: u32) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let start = (self.0 != 0).then(|| self.first() as u32 / size * size)?;
            let cluster = self.0 & below(size) << start;
            self.0 &= !cluster;
            Some(Self(cluster))
        })
    }
}

/// The bits of the invocations before `number`.
pub(super) fn below(number: u32) -> u128 {
    1_u128.checked_shl(number).map_or(u128::MAX, |bit| bit - 1)
}

/// Which invocations count for the result of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scan {
    All,
    Inclusive,
    Exclusive,
}

/// How an invocation finds the one whose value it takes.
#[derive(Clone, Copy)]
pub(super) enum Partner {
    First,
    /// The argument, which must be the same for all.
    Broadcast,
    Shuffle,
    Xor,
    Up,
    Down,
    Rotate,
}

/// What is asked of a ballot.
#[derive(Clone, Copy)]
pub(super) enum Question {
    OwnBit,
    Bit,
    Count(Scan),
    Lowest,
    Highest,
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Elect,
    Ballot,
    AllEqual(&'static Kernel),
    Combine { kernel: &'static Kernel, identity: Lane, scan: Scan },
    Take(Partner),
    Examine(Question),
}

/// One operation with its operands.
pub(super) struct Collective {
    pub(super) operation: Operation,
    pub(super) to: LaneRange,
    pub(super) value: LaneRange,
    /// An index, a mask or a distance, if it has one.
    pub(super) argument: Slot,
    /// The size of the parts of a subgroup that it works in, if not the whole.
    pub(super) cluster: Option<u32>,
}

impl Collective {
    pub(super) fn run(&self, subgroup: &mut [Invocation], tangle: Tangle, subgroup_size: u32) {
        let size = self.cluster.unwrap_or(subgroup_size);
        if !size.is_power_of_two() || size > subgroup_size {
            return self.give_all(subgroup, tangle, &[Lane::POISON; 4]);
        }
        for tangle in tangle.clusters(size) {
            match self.operation {
                Operation::Elect => {
                    self.give_all(subgroup, tangle, &[false.into()]);
                    self.give(&mut subgroup[tangle.first()], &[true.into()]);
                }
                Operation::Ballot => self.ballot(subgroup, tangle),
                Operation::AllEqual(equal) => self.all_equal(subgroup, tangle, equal),
                Operation::Combine { kernel, identity, scan } => {
                    self.combine(subgroup, tangle, kernel, identity, scan);
                }
                Operation::Take(partner) => self.take(subgroup, tangle, size, partner),
                Operation::Examine(question) => self.examine(subgroup, tangle, size, question),
            }
        }
    }

    fn value_of(&self, invocation: &Invocation) -> [Lane; 4] {
        let mut value = [Lane::ZERO; 4];
        value[..self.value.count as usize].copy_from_slice(&invocation.frame[self.value.range()]);
        value
    }

    fn give(&self, invocation: &mut Invocation, result: &[Lane]) {
        invocation.frame[self.to.range()].copy_from_slice(&result[..self.to.count as usize]);
    }

    fn give_all(&self, subgroup: &mut [Invocation], tangle: Tangle, result: &[Lane]) {
        tangle.members().for_each(|number| self.give(&mut subgroup[number], result));
    }

    fn ballot(&self, subgroup: &mut [Invocation], tangle: Tangle) {
        let mut words = [Some(0_u32); 4];
        for number in tangle.members() {
            let (word, vote) = (&mut words[number / 32], self.value_of(&subgroup[number])[0]);
            *word = word.zip(vote.word()).map(|(word, vote)| word | vote << (number % 32));
        }
        self.give_all(subgroup, tangle, &words.map(Lane::from));
    }

    fn all_equal(&self, subgroup: &mut [Invocation], tangle: Tangle, equal: &Kernel) {
        let (first, mut all) = (self.value_of(&subgroup[tangle.first()]), Some(1));
        for number in tangle.members() {
            for (own, first) in self.value_of(&subgroup[number]).into_iter().zip(first) {
                all = all.zip((equal.apply)(own, first, own).word()).map(|(all, one)| all & one);
            }
        }
        self.give_all(subgroup, tangle, &[all.into()]);
    }

    fn combine(
        &self,
        subgroup: &mut [Invocation],
        tangle: Tangle,
        kernel: &Kernel,
        identity: Lane,
        scan: Scan,
    ) {
        let mut total = [identity; 4];
        for number in tangle.members() {
            let (before, own) = (total, self.value_of(&subgroup[number]));
            total = own;
            // The identity is not one for -0 and NaN.
            if number != tangle.first() {
                for at in 0..self.value.count as usize {
                    total[at] = (kernel.apply)(before[at], own[at], own[at]);
                }
            }
            self.give(
                &mut subgroup[number],
                if scan == Scan::Exclusive { &before } else { &total },
            );
        }
        if scan == Scan::All {
            self.give_all(subgroup, tangle, &total);
        }
    }

    fn take(&self, subgroup: &mut [Invocation], tangle: Tangle, size: u32, partner: Partner) {
        let argument = LaneRange { start: self.argument, count: 1 };
        let is_defined = !matches!(partner, Partner::Broadcast | Partner::Rotate)
            || is_uniform(subgroup, tangle, argument);
        let start = tangle.first() as u32 / size * size;
        for number in tangle.members() {
            let (own, given) = (number as u32 - start, subgroup[number].frame[argument.range()][0]);
            let other = match partner {
                Partner::First => Some(tangle.first() as u32 - start),
                Partner::Broadcast | Partner::Shuffle => given.word(),
                Partner::Xor => given.word().map(|mask| own ^ mask),
                Partner::Up => given.word().and_then(|distance| own.checked_sub(distance)),
                Partner::Down => given.word().and_then(|distance| own.checked_add(distance)),
                Partner::Rotate => given.word().map(|distance| own.wrapping_add(distance) % size),
            };
            let other = other.filter(|&it| is_defined && it < size && tangle.has(start + it));
            let value = other.map(|it| self.value_of(&subgroup[(start + it) as usize]));
            self.give(&mut subgroup[number], &value.unwrap_or([Lane::POISON; 4]));
        }
    }

    fn examine(&self, subgroup: &mut [Invocation], tangle: Tangle, size: u32, question: Question) {
        let is_defined =
            !matches!(question, Question::OwnBit) || is_uniform(subgroup, tangle, self.value);
        for number in tangle.members() {
            let (own, invocation) = (number as u32, &mut subgroup[number]);
            let ballot = self.value_of(invocation);
            // Only the words that hold a bit of `mask` need to be defined.
            let bits = |mask: u128| {
                (0..4).try_fold(0, |bits, at| match (mask >> (32 * at)) as u32 {
                    0 => Some(bits),
                    wanted => Some(bits | u128::from(ballot[at].word()? & wanted) << (32 * at)),
                })
            };
            let bit =
                |index: u32| (index < size).then(|| Some(u32::from(bits(1 << index)? != 0)))?;
            let some_bits = || bits(below(size)).filter(|&bits| bits != 0);
            let answer = match question {
                Question::OwnBit => bit(own).filter(|_| is_defined),
                Question::Bit => invocation.frame[self.argument as usize].word().and_then(bit),
                Question::Count(Scan::All) => bits(below(size)).map(u128::count_ones),
                Question::Count(Scan::Inclusive) => bits(below(own + 1)).map(u128::count_ones),
                Question::Count(Scan::Exclusive) => bits(below(own)).map(u128::count_ones),
                Question::Lowest => some_bits().map(u128::trailing_zeros),
                Question::Highest => some_bits().map(u128::ilog2),
            };
            self.give(invocation, &[answer.into()]);
        }
    }
}

fn is_uniform(subgroup: &[Invocation], tangle: Tangle, value: LaneRange) -> bool {
    let of = |number: usize| &subgroup[number].frame[value.range()];
    tangle.members().all(|number| of(number) == of(tangle.first()))
}

/// Fails if the index or the handle at `slot` differs between those that have not marked it.
/// Otherwise gives their value, if there are any.
pub(super) fn check_descriptor(
    subgroup: &[Invocation],
    tangle: Tangle,
    slot: Slot,
) -> Result<Option<u64>, Trap> {
    let all = tangle.members().map(|number| &subgroup[number]).filter(|it| !it.is_helper);
    let all = all.filter_map(|invocation| invocation.frame[slot as usize].bits());
    let mut unmarked = all.filter(|bits| bits & NON_UNIFORM == 0);
    let first = unmarked.next();
    unmarked.all(|bits| Some(bits) == first).then_some(first).ok_or(Trap::DivergentDescriptor)
}

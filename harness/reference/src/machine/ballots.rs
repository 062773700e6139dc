//! Ballots: a bit for each lane of a subgroup, in four words.

use shakedown_syntax::Span;

use super::{Flow, Machine};
use crate::collective::{Among, BallotFunction};
use crate::hazard::{Fault, HazardCause};
use crate::value::Value;

/// The bits of the lanes below `end`.
pub(super) fn below(end: u32) -> u128 {
    1_u128.checked_shl(end).unwrap_or(0).wrapping_sub(1)
}

pub(super) fn words(bits: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
}

/// The `wanted` bits of a ballot, or the first word with one of them that is not known.
pub(super) fn bits(ballot: &[Value], wanted: u128) -> Result<u128, Value> {
    let mut needed =
        ballot.iter().zip(words(wanted)).enumerate().filter(|(_, (_, mask))| *mask != 0);
    needed.try_fold(0, |all, (position, (&word, mask))| match word {
        Value::Bits(bits) => Ok(all | u128::from(bits as u32 & mask) << (32 * position)),
        open => Err(open),
    })
}

impl Machine<'_> {
    pub(super) fn on_ballot(&mut self, function: BallotFunction, span: Span) -> Flow {
        let lanes = self.lanes(span)?;
        let (lane, all) = (lanes.lane(self.current.index), below(lanes.size));
        let wanted = match function {
            BallotFunction::Extract => match self.pop() {
                Value::Bits(index) => Ok(1_u128.checked_shl(index as u32).unwrap_or(0) & all),
                open => Err(open),
            },
            BallotFunction::Count(Among::Inclusive) => Ok(below(lane + 1)),
            BallotFunction::Count(Among::Exclusive) => Ok(below(lane)),
            _ => Ok(all),
        };
        let start = self.below(4);
        let found = wanted.and_then(|wanted| bits(&self.current.stack[start..], wanted));
        let missing = Err(Fault::Undefined(HazardCause::BallotRange));
        let result = match (function, found) {
            (_, Err(open)) => open.as_operand(),
            (BallotFunction::Extract, _) if wanted == Ok(0) => missing,
            (BallotFunction::Extract, Ok(bits)) => Ok(Value::from_bool(bits != 0)),
            (BallotFunction::Count(_), Ok(bits)) => Ok(Value::from_uint(bits.count_ones())),
            (_, Ok(0)) => missing,
            (BallotFunction::Lowest, Ok(bits)) => Ok(Value::from_uint(bits.trailing_zeros())),
            (BallotFunction::Highest, Ok(bits)) => Ok(Value::from_uint(bits.ilog2())),
        };
        self.current.stack.truncate(start);
        self.current.stack.push(self.journal.settle(result, span));
        Ok(())
    }
}

//! The subgroup operations of the ballot class: sets of lanes, and broadcasts.

use super::Builder;
use super::lanes::BALLOT;
use super::places::Use;
use crate::ast::{Binary, ExprId};
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::{Basic, Type};

const BALLOT_COUNTS: [&str; 3] = [
    "subgroupBallotBitCount",
    "subgroupBallotInclusiveBitCount",
    "subgroupBallotExclusiveBitCount",
];

impl Builder<'_, '_> {
    pub(super) fn ballot_of(&mut self, condition: ExprId) -> ExprId {
        self.cooperate(Ingredient::SubgroupBallot, "subgroupBallot", BALLOT, vec![condition])
    }

    pub(super) fn ballot(&mut self) -> ExprId {
        let condition = self.lane_value(Type::BOOL, 1);
        self.ballot_of(condition)
    }

    /// A count or a search on a ballot.
    pub(super) fn ballot_word(&mut self, name: &'static str, ballot: ExprId) -> ExprId {
        self.cooperate(Ingredient::SubgroupBallot, name, Type::UINT, vec![ballot])
    }

    pub(super) fn first_value(&mut self, value: ExprId) -> ExprId {
        let ty = self.program[value].ty;
        self.cooperate(Ingredient::SubgroupBallot, "subgroupBroadcastFirst", ty, vec![value])
    }

    /// Any set of lanes. It may have bits beyond the last lane, which must not count.
    fn lane_set(&mut self, depth: u8) -> ExprId {
        match self.choices.below(6) {
            0 => self.expression(BALLOT, depth),
            1 => self.lane_mask(None),
            2 => {
                let (ballot, mask) = (self.ballot(), self.lane_mask(None));
                let op = self.choices.pick(&[Binary::BitAnd, Binary::BitOr, Binary::BitXor]);
                self.program.binary(op, ballot, mask)
            }
            _ => self.ballot(),
        }
    }

    pub(super) fn ballot_operation(&mut self, basic: Basic, depth: u8) -> ExprId {
        let (class, ty, size) = (Ingredient::SubgroupBallot, basic.into(), self.waves().size);
        match (self.choices.below(8), ty) {
            (0 | 1, Type::BOOL) => {
                // All lanes must give the same set.
                let set = if self.choices.one_in(3) { self.literal(BALLOT) } else { self.ballot() };
                self.cooperate(class, "subgroupInverseBallot", ty, vec![set])
            }
            (2 | 3, Type::BOOL) => {
                let (set, index) = (self.lane_set(depth), self.lane_value(Type::UINT, 0));
                let operands = vec![set, self.program.below(index, size)];
                self.cooperate(class, "subgroupBallotBitExtract", ty, operands)
            }
            (0..=2, Type::UINT) => {
                let (name, set) = (self.choices.pick(&BALLOT_COUNTS), self.lane_set(depth));
                self.ballot_word(name, set)
            }
            (3 | 4, Type::UINT) => {
                let (set, own) = (self.lane_set(depth), self.lane_mask(Some("Eq")));
                let not_empty = self.program.binary(Binary::BitOr, set, own);
                let name = self.choices.pick(&["subgroupBallotFindLSB", "subgroupBallotFindMSB"]);
                self.ballot_word(name, not_empty)
            }
            (0..=5, _) if basic.scalar == Scalar::UINT => {
                let set = self.lane_set(depth);
                self.select(set, ty, Use::Read)
            }
            _ => self.broadcast(ty, depth),
        }
    }

    fn broadcast(&mut self, ty: Type, depth: u8) -> ExprId {
        let (value, size) = (self.lane_value(ty, depth), self.waves().size);
        let lane = match self.choices.below(6) {
            0 | 1 if self.takes_all_lanes() => {
                self.program.number(Type::UINT, self.choices.below(size.into()))
            }
            // From SPIR-V 1.5 on, it is enough that all lanes name the same one.
            2 if self.program.needs.vulkan_minor >= 2 => {
                let is_first = self.choices.one_in(2);
                self.end_lane(is_first)
            }
            _ => return self.first_value(value),
        };
        self.cooperate(Ingredient::SubgroupBallot, "subgroupBroadcast", ty, vec![value, lane])
    }
}

//! Which lanes of a subgroup are known to run together, and the numbers that name them.
//!
//! Plain Vulkan keeps a subgroup together only where its whole workgroup is.
//! `[[subgroup_uniform_control_flow]]` does so wherever the whole subgroup is, and under
//! `[[maximally_reconverges]]` the source also decides which lanes are together when some are not.

use super::scope::Facts;
use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Op, VariableId};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::types::Type;

pub(super) const BALLOT: Type = Type::vector(Scalar::UINT, 4);
const MASKS: [&str; 5] = [
    "gl_SubgroupEqMask",
    "gl_SubgroupLtMask",
    "gl_SubgroupLeMask",
    "gl_SubgroupGtMask",
    "gl_SubgroupGeMask",
];

/// The lanes that run one point of a program together.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lanes {
    /// The device decides.
    #[default]
    Open,
    /// Those that the source leads there.
    Some,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reconvergence {
    OfWorkgroups,
    OfSubgroups,
    Maximal,
}

/// What a compute shader with subgroup operations knows of its subgroups.
#[derive(Clone, Copy)]
pub(super) struct Waves {
    pub(super) size: u8,
    pub(super) reconvergence: Reconvergence,
    /// `gl_SubgroupInvocationID`, `gl_SubgroupID` and `gl_NumSubgroups`.
    pub(super) lane: VariableId,
    pub(super) index: VariableId,
    pub(super) count: VariableId,
}

impl Builder<'_, '_> {
    /// Returns an invocation's index in its workgroup. Vulkan does not relate lanes to local IDs,
    /// so such a program never reads those.
    pub(super) fn declare_waves(&mut self, size: u8) -> ExprId {
        self.use_class(Ingredient::Subgroup);
        self.program.need(DeviceNeed::Feature("SubgroupSizeControl.subgroupSizeControl"));
        self.program.need(DeviceNeed::Feature("SubgroupSizeControl.computeFullSubgroups"));
        let subgroups = self.local_invocations() / size;
        let [lane, index, size_variable, count] = [
            ("gl_SubgroupInvocationID", Facts { differs: true, ..Facts::bounded(size) }),
            ("gl_SubgroupID", Facts { differs: true, ..Facts::bounded(subgroups) }),
            ("gl_SubgroupSize", Facts::default()),
            ("gl_NumSubgroups", Facts::default()),
        ]
        .map(|(name, facts)| self.builtin_variable(name, Type::UINT, facts));
        let uniform = self.choices.pick(&[size_variable, count]);
        self.globals.extend([uniform, index, lane]);
        let reconvergence = self.choose_reconvergence();
        self.waves = Some(Waves { size, reconvergence, lane, index, count });
        let [index, size, lane] = [index, size_variable, lane].map(|it| self.program.name(it));
        let first = self.program.binary(Binary::Multiply, index, size);
        self.program.binary(Binary::Add, first, lane)
    }

    fn choose_reconvergence(&mut self) -> Reconvergence {
        let (reconvergence, attribute, extension, need) =
            if self.has(Ingredient::MaximalReconvergence) {
                (
                    Reconvergence::Maximal,
                    " [[maximally_reconverges]]",
                    "GL_EXT_maximal_reconvergence",
                    "VK_KHR_shader_maximal_reconvergence",
                )
            } else if self.has(Ingredient::SubgroupUniformFlow) {
                (
                    Reconvergence::OfSubgroups,
                    " [[subgroup_uniform_control_flow]]",
                    "GL_EXT_subgroup_uniform_control_flow",
                    "VK_KHR_shader_subgroup_uniform_control_flow",
                )
            } else {
                return Reconvergence::OfWorkgroups;
            };
        self.program.main_attribute = attribute;
        self.enable(extension);
        self.program.need(DeviceNeed::Extension(need));
        reconvergence
    }

    pub(super) fn waves(&self) -> Waves {
        self.waves.expect("the lanes are open in a program without subgroups")
    }

    /// At the current point.
    pub(super) fn lanes(&self) -> Lanes {
        if self.frame.has_returned { self.diverged() } else { self.frame.flow.lanes }
    }

    /// Under any branch at the current point.
    pub(super) fn diverged(&self) -> Lanes {
        match self.waves {
            Some(Waves { reconvergence: Reconvergence::Maximal, .. }) => {
                self.frame.flow.lanes.min(Lanes::Some)
            }
            _ => Lanes::Open,
        }
    }

    /// Builds what only some invocations may evaluate.
    pub(super) fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.diverged();
        let outer = std::mem::replace(&mut self.frame.flow.lanes, inner);
        let built = build(self);
        self.frame.flow.lanes = outer;
        built
    }

    /// Whether an expression may have a subgroup operation. A pure one may be copied to elsewhere.
    pub(super) fn may_cooperate(&self) -> bool {
        self.mode == Mode::Any && self.lanes() > Lanes::Open
    }

    /// Whether all lanes are here. If so, the current function may be called only where they are.
    pub(super) fn takes_all_lanes(&mut self) -> bool {
        let has_all = self.lanes() == Lanes::All;
        if has_all {
            self.frame.relies_on = Lanes::All;
        }
        has_all
    }

    pub(super) fn own_lane(&mut self) -> ExprId {
        self.program.name(self.waves().lane)
    }

    /// One of the masks, which is its name without `gl_Subgroup` and `Mask`, or any.
    pub(super) fn lane_mask(&mut self, relation: Option<&str>) -> ExprId {
        self.use_class(Ingredient::SubgroupBallot);
        let named = relation.and_then(|it| MASKS.into_iter().find(|name| name.contains(it)));
        let name = named.unwrap_or_else(|| self.choices.pick(&MASKS));
        let mask = self.builtin_variable(name, BALLOT, Facts::default());
        self.program.name(mask)
    }

    /// A `uint` that is the same in all lanes.
    pub(super) fn uniform_word(&mut self) -> ExprId {
        match self.choices.below(6) {
            0 | 1 => self.program.number(Type::UINT, self.choices.below(9)),
            2 => self.literal(Type::UINT),
            3 => self.program.name(self.waves().index),
            4 if self.has(Ingredient::SubgroupBallot) => {
                let value = self.lane_value(Type::UINT, 0);
                self.first_value(value)
            }
            _ => {
                let anchor = self.read(ANCHOR);
                self.program.convert(anchor, Type::UINT)
            }
        }
    }

    /// The index of a lane that is here.
    pub(super) fn active_lane(&mut self) -> ExprId {
        let size = self.waves().size;
        if !self.choices.one_in(6) && self.takes_all_lanes() {
            let any = match self.choices.below(6) {
                0 => return self.program.number(Type::UINT, self.choices.below(size.into())),
                1 => self.uniform_word(),
                2 | 3 => self.lane_value(Type::UINT, 1),
                _ => {
                    let op = self.choices.pick(&[Binary::Add, Binary::Subtract, Binary::BitXor]);
                    let (own, distance) = (self.own_lane(), self.uniform_word());
                    self.program.binary(op, own, distance)
                }
            };
            return self.program.below(any, size);
        }
        match self.choices.below(4) {
            0 => self.end_lane(true),
            1 => self.end_lane(false),
            // The nearest earlier lane that passes a test, or else the first.
            _ if self.has(Ingredient::SubgroupBallot) => {
                let (passing, earlier) = (self.ballot(), self.lane_mask(Some("Lt")));
                let candidates = self.program.binary(Binary::BitAnd, passing, earlier);
                let is_first = self.elect();
                let first = self.ballot_of(is_first);
                let lanes = self.program.binary(Binary::BitOr, candidates, first);
                self.ballot_word("subgroupBallotFindMSB", lanes)
            }
            _ => self.end_lane(false),
        }
    }

    /// The first or the last lane that is here, or the invocation's own if nothing can find those.
    pub(super) fn end_lane(&mut self, is_first: bool) -> ExprId {
        let classes = [(Ingredient::SubgroupBallot, true), (Ingredient::SubgroupArithmetic, true)];
        match self.choose(&classes) {
            Some(Ingredient::SubgroupBallot) => {
                let always = self.program.number(Type::BOOL, 1);
                let here = self.ballot_of(always);
                let name = if is_first { "subgroupBallotFindLSB" } else { "subgroupBallotFindMSB" };
                self.ballot_word(name, here)
            }
            Some(class) => {
                let (name, own) =
                    (if is_first { "subgroupMin" } else { "subgroupMax" }, self.own_lane());
                self.cooperate(class, name, Type::UINT, vec![own])
            }
            None => self.own_lane(),
        }
    }

    /// An operand for a subgroup operation. Most differ between lanes; drivers have shorter ways for
    /// those that do not.
    pub(super) fn lane_value(&mut self, ty: Type, depth: u8) -> ExprId {
        let draw = self.choices.below(8);
        if draw == 0 {
            return self.literal(ty);
        }
        let value = self.expression(ty, depth);
        let Some(basic) = ty.basic().filter(|_| draw > 2 && self.invocation.is_some()) else {
            return value;
        };
        if basic.scalar == Scalar::BOOL {
            let limit = self.choices.pick(&[2, 3, 5, 11]);
            let (lot, zero) = (self.scatter(limit), self.program.number(Type::UINT, 0));
            let is_odd_one = self.program.compare(Binary::Equal, lot, zero);
            let is_odd_one = self.program.convert(is_odd_one, ty);
            let op =
                if basic.is_scalar() { Op::Binary(Binary::Xor) } else { Op::Named("notEqual") };
            return self.program.add(op, ty, vec![value, is_odd_one]);
        }
        let limit = self.choices.pick(&[3, 7, 16, 101]);
        let lot = self.scatter(limit);
        let lot = self.program.convert(lot, basic.scalar.into());
        // A product spreads the differences over all the bits, and makes sums carry.
        let operators = [Binary::Add, Binary::Subtract, Binary::Multiply];
        self.program.binary(self.choices.pick(&operators), value, lot)
    }
}

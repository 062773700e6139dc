//! Calls of the subgroup operations. Each reads only lanes that are known to be with it.

use super::Builder;
use super::lanes::Lanes;
use crate::Stage;
use crate::ast::{Binary, ExprId, Op};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::types::{Basic, Type};

macro_rules! classes {
    ($($class:ident $extension:literal $feature:literal,)*) => {
        [$((
            Ingredient::$class,
            concat!("GL_KHR_shader_subgroup_", $extension),
            DeviceNeed::Feature(concat!("SubgroupSupportedOperations.", $feature)),
        ),)* (
            Ingredient::SubgroupRotate,
            "GL_KHR_shader_subgroup_rotate",
            DeviceNeed::Extension("VK_KHR_shader_subgroup_rotate"),
        )]
    };
}

const CLASSES: [(Ingredient, &str, DeviceNeed); 9] = classes! {
    Subgroup "basic" "basic",
    SubgroupVote "vote" "vote",
    SubgroupArithmetic "arithmetic" "arithmetic",
    SubgroupBallot "ballot" "ballot",
    SubgroupShuffle "shuffle" "shuffle",
    SubgroupShuffleRelative "shuffle_relative" "shuffleRelative",
    SubgroupClustered "clustered" "clustered",
    SubgroupQuad "quad" "quad",
};

/// The functions that combine the values of lanes with one operator.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    pub(super) reduction: &'static str,
    inclusive: &'static str,
    exclusive: &'static str,
    clustered: &'static str,
}

macro_rules! combiners {
    ($($name:literal)*) => {
        [$(Combiner {
            reduction: concat!("subgroup", $name),
            inclusive: concat!("subgroupInclusive", $name),
            exclusive: concat!("subgroupExclusive", $name),
            clustered: concat!("subgroupClustered", $name),
        }),*]
    };
}

/// Floats take the first five, and booleans the last three.
const COMBINERS: [Combiner; 8] = combiners!("Add" "Add" "Mul" "Min" "Max" "And" "Or" "Xor");
const QUAD_SWAPS: [&str; 3] =
    ["subgroupQuadSwapHorizontal", "subgroupQuadSwapVertical", "subgroupQuadSwapDiagonal"];

fn extension_for(scalar: Scalar) -> Option<&'static str> {
    match scalar {
        Scalar::INT8 | Scalar::UINT8 => Some("GL_EXT_shader_subgroup_extended_types_int8"),
        Scalar::INT16 | Scalar::UINT16 => Some("GL_EXT_shader_subgroup_extended_types_int16"),
        Scalar::INT64 | Scalar::UINT64 => Some("GL_EXT_shader_subgroup_extended_types_int64"),
        Scalar::FLOAT16 => Some("GL_EXT_shader_subgroup_extended_types_float16"),
        Scalar::BOOL | Scalar::INT | Scalar::UINT | Scalar::FLOAT | Scalar::DOUBLE => None,
    }
}

impl Builder<'_, '_> {
    pub(super) fn use_class(&mut self, class: Ingredient) {
        self.program.need_vulkan(1);
        for (_, extension, need) in CLASSES.into_iter().filter(|row| row.0 == class) {
            self.enable(extension);
            self.program.need(need);
        }
    }

    /// A call of a function of `class`, whose first operand is the value that lanes exchange.
    pub(super) fn cooperate(
        &mut self,
        class: Ingredient,
        name: &'static str,
        ty: Type,
        operands: Vec<ExprId>,
    ) -> ExprId {
        self.use_class(class);
        let scalar = operands.first().and_then(|&value| self.program[value].ty.scalar());
        if let Some(extension) = scalar.and_then(extension_for) {
            self.enable(extension);
            let feature = "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes";
            self.program.need(DeviceNeed::Feature(feature));
        }
        self.frame.relies_on = self.frame.relies_on.max(Lanes::Some);
        self.work += 4 * self.frame.flow.repeats;
        self.program.add(Op::Subgroup(name), ty, operands)
    }

    fn lanes_exchange(&self, scalar: Scalar) -> bool {
        extension_for(scalar).is_none() || self.has(Ingredient::SubgroupExtendedTypes)
    }

    /// A scalar or a vector that subgroup operations take, of which `holds` is true.
    pub(super) fn exchanged_type(&mut self, holds: fn(Scalar) -> bool) -> Basic {
        let takes_all = self.has(Ingredient::SubgroupExtendedTypes);
        let scalar =
            self.scalar_where(|it| holds(it) && (takes_all || extension_for(it).is_none()));
        Basic::vector(scalar, self.choices.pick(&[1, 1, 1, 1, 2, 2, 3, 4]))
    }

    /// An operation of any class that gives `ty`.
    pub(super) fn subgroup_operation(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let basic = ty.basic().filter(|it| !it.is_matrix() && self.lanes_exchange(it.scalar))?;
        let has_all = self.lanes() == Lanes::All;
        if ty == Type::BOOL && self.choices.one_in(8) {
            return Some(self.elect());
        }
        Some(
            match self.choose(&[
                (Ingredient::SubgroupVote, ty == Type::BOOL),
                (Ingredient::SubgroupVote, ty == Type::BOOL),
                (Ingredient::SubgroupArithmetic, true),
                (Ingredient::SubgroupBallot, true),
                (Ingredient::SubgroupBallot, basic.scalar == Scalar::UINT),
                (Ingredient::SubgroupShuffle, true),
                (Ingredient::SubgroupShuffleRelative, true),
                (Ingredient::SubgroupClustered, true),
                (Ingredient::SubgroupQuad, has_all),
                (Ingredient::SubgroupRotate, has_all),
            ])? {
                Ingredient::SubgroupVote => self.vote(depth),
                Ingredient::SubgroupArithmetic => self.reduction_or_scan(basic, depth),
                Ingredient::SubgroupBallot => self.ballot_operation(basic, depth),
                Ingredient::SubgroupShuffle => self.shuffle(ty, depth),
                Ingredient::SubgroupShuffleRelative => self.relative_shuffle(ty, depth),
                Ingredient::SubgroupClustered => self.clustered(basic, depth),
                Ingredient::SubgroupQuad => return self.quad_operation(ty, depth),
                _ => self.rotate_lanes(ty, depth),
            },
        )
    }

    pub(super) fn elect(&mut self) -> ExprId {
        self.cooperate(Ingredient::Subgroup, "subgroupElect", Type::BOOL, Vec::new())
    }

    pub(super) fn vote(&mut self, depth: u8) -> ExprId {
        let name = self.choices.pick(&["subgroupAll", "subgroupAny", "subgroupAllEqual"]);
        let is_equality = name == "subgroupAllEqual";
        let ty = if is_equality { self.exchanged_type(|_| true).into() } else { Type::BOOL };
        let value = self.lane_value(ty, depth);
        self.cooperate(Ingredient::SubgroupVote, name, Type::BOOL, vec![value])
    }

    pub(super) fn combiner(&mut self, scalar: Scalar) -> Combiner {
        self.choices.pick(match scalar {
            Scalar::Bool => &COMBINERS[5..],
            Scalar::Floating(_) => &COMBINERS[..5],
            Scalar::Signed(_) | Scalar::Unsigned(_) => &COMBINERS,
        })
    }

    fn reduction_or_scan(&mut self, basic: Basic, depth: u8) -> ExprId {
        let Combiner { reduction, inclusive, exclusive, .. } = self.combiner(basic.scalar);
        // The first lane of these would get an infinity, which Vulkan need not keep.
        let is_infinite =
            basic.scalar.is_floating() && matches!(reduction, "subgroupMin" | "subgroupMax");
        let names = [reduction, inclusive, if is_infinite { inclusive } else { exclusive }];
        let (name, value) = (self.choices.pick(&names), self.lane_value(basic.into(), depth));
        self.cooperate(Ingredient::SubgroupArithmetic, name, basic.into(), vec![value])
    }

    fn cluster_size(&mut self) -> ExprId {
        let exponent = self.choices.below(self.waves().size.ilog2() + 1);
        self.program.number(Type::UINT, 1u32 << exponent)
    }

    fn clustered(&mut self, basic: Basic, depth: u8) -> ExprId {
        let name = self.combiner(basic.scalar).clustered;
        let operands = vec![self.lane_value(basic.into(), depth), self.cluster_size()];
        self.cooperate(Ingredient::SubgroupClustered, name, basic.into(), operands)
    }

    fn shuffle(&mut self, ty: Type, depth: u8) -> ExprId {
        let value = self.lane_value(ty, depth);
        let (name, operand) = match self.choices.below(4) {
            0 | 1 => ("subgroupShuffle", self.active_lane()),
            // Where all lanes are here, any lane's number is also a mask.
            _ if self.takes_all_lanes() => ("subgroupShuffleXor", self.active_lane()),
            _ => {
                let (own, other) = (self.own_lane(), self.active_lane());
                ("subgroupShuffleXor", self.program.binary(Binary::BitXor, own, other))
            }
        };
        self.cooperate(Ingredient::SubgroupShuffle, name, ty, vec![value, operand])
    }

    fn relative_shuffle(&mut self, ty: Type, depth: u8) -> ExprId {
        let (value, is_up) = (self.lane_value(ty, depth), self.choices.one_in(2));
        let distance = if self.takes_all_lanes() {
            let (room, wanted) = (self.lanes_beyond(is_up), self.uniform_word());
            self.program.add(Op::Named("min"), Type::UINT, vec![room, wanted])
        } else {
            let (own, end) = (self.own_lane(), self.end_lane(is_up));
            let (high, low) = if is_up { (own, end) } else { (end, own) };
            self.program.binary(Binary::Subtract, high, low)
        };
        self.shuffle_by(is_up, value, distance)
    }

    /// How many lanes come before the invocation's own, or after it.
    pub(super) fn lanes_beyond(&mut self, is_before: bool) -> ExprId {
        let own = self.own_lane();
        if is_before {
            return own;
        }
        let last = self.program.number(Type::UINT, self.waves().size - 1);
        self.program.binary(Binary::Subtract, last, own)
    }

    pub(super) fn shuffle_by(&mut self, is_up: bool, value: ExprId, distance: ExprId) -> ExprId {
        let name = if is_up { "subgroupShuffleUp" } else { "subgroupShuffleDown" };
        let ty = self.program[value].ty;
        self.cooperate(Ingredient::SubgroupShuffleRelative, name, ty, vec![value, distance])
    }

    fn rotate_lanes(&mut self, ty: Type, depth: u8) -> ExprId {
        self.frame.relies_on = Lanes::All;
        let mut operands = vec![self.lane_value(ty, depth), self.uniform_word()];
        let is_clustered = self.choices.one_in(2);
        operands.extend(is_clustered.then(|| self.cluster_size()));
        let name = if is_clustered { "subgroupClusteredRotate" } else { "subgroupRotate" };
        self.cooperate(Ingredient::SubgroupRotate, name, ty, operands)
    }

    /// A broadcast or a swap, for a point that all four invocations of a quad reach together.
    pub(super) fn quad_operation(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        ty.basic().filter(|it| !it.is_matrix() && self.lanes_exchange(it.scalar))?;
        self.frame.relies_on = Lanes::All;
        let mut operands = if self.stage == Stage::Compute {
            vec![self.lane_value(ty, depth)]
        } else {
            self.program.need(DeviceNeed::Feature("SubgroupSupportedStages.fragment"));
            vec![self.expression(ty, depth)]
        };
        let name = if self.choices.one_in(3) {
            operands.push(self.program.number(Type::UINT, self.choices.below(4)));
            "subgroupQuadBroadcast"
        } else {
            self.choices.pick(&QUAD_SWAPS)
        };
        Some(self.cooperate(Ingredient::SubgroupQuad, name, ty, operands))
    }
}

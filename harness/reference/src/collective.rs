//! What the functions of `GL_KHR_shader_subgroup` do, as data.

use shakedown_typed_tree::{BinaryOp, Builtin, DeviceFunction};

use crate::arithmetic::{Function, Operation};

/// What the invocations that reach a call together make of their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Elect,
    AllEqual,
    Ballot,
    InverseBallot,
    /// Each gets the value of one invocation.
    Move(Source),
    /// Each gets the values of some invocations, combined.
    Combine(Function, Among),
}

/// Whose value an invocation gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    First,
    Broadcast,
    Shuffle,
    Xor,
    Up,
    Down,
    /// Within the subgroup, or within a cluster whose size is the last argument.
    Rotate,
    QuadBroadcast,
    /// The invocation whose lane differs in these bits.
    QuadSwap(u8),
}

/// Whose values are combined for an invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Among {
    All,
    Inclusive,
    Exclusive,
    Cluster,
    Quad,
}

/// A call of a [`Collective`], whose arguments are on the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exchange {
    pub(crate) collective: Collective,
    /// How two components are combined, if they are.
    pub(crate) step: Operation,
    /// The scalars of the first argument, and the number of the others.
    pub(crate) components: u8,
    pub(crate) extras: u8,
    pub(crate) results: u8,
}

/// A function of a ballot, which needs no other invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BallotFunction {
    Extract,
    Count(Among),
    Lowest,
    Highest,
}

impl BallotFunction {
    pub(crate) fn of(function: DeviceFunction) -> Option<Self> {
        Some(match function {
            DeviceFunction::SubgroupBallotBitExtract => Self::Extract,
            DeviceFunction::SubgroupBallotBitCount => Self::Count(Among::All),
            DeviceFunction::SubgroupBallotInclusiveBitCount => Self::Count(Among::Inclusive),
            DeviceFunction::SubgroupBallotExclusiveBitCount => Self::Count(Among::Exclusive),
            DeviceFunction::SubgroupBallotFindLsb => Self::Lowest,
            DeviceFunction::SubgroupBallotFindMsb => Self::Highest,
            _ => return None,
        })
    }
}

pub(crate) const AND: Function = Function::Binary(BinaryOp::BitAnd);
const OR: Function = Function::Binary(BinaryOp::BitOr);

/// The arithmetic functions, in the order of [`RANGES`].
const ARITHMETIC: [(Function, [DeviceFunction; 4]); 7] = {
    use DeviceFunction::*;
    [
        (
            Function::Binary(BinaryOp::Add),
            [SubgroupAdd, SubgroupInclusiveAdd, SubgroupExclusiveAdd, SubgroupClusteredAdd],
        ),
        (
            Function::Binary(BinaryOp::Multiply),
            [SubgroupMul, SubgroupInclusiveMul, SubgroupExclusiveMul, SubgroupClusteredMul],
        ),
        (
            Function::Builtin(Builtin::Min),
            [SubgroupMin, SubgroupInclusiveMin, SubgroupExclusiveMin, SubgroupClusteredMin],
        ),
        (
            Function::Builtin(Builtin::Max),
            [SubgroupMax, SubgroupInclusiveMax, SubgroupExclusiveMax, SubgroupClusteredMax],
        ),
        (AND, [SubgroupAnd, SubgroupInclusiveAnd, SubgroupExclusiveAnd, SubgroupClusteredAnd]),
        (OR, [SubgroupOr, SubgroupInclusiveOr, SubgroupExclusiveOr, SubgroupClusteredOr]),
        (
            Function::Binary(BinaryOp::BitXor),
            [SubgroupXor, SubgroupInclusiveXor, SubgroupExclusiveXor, SubgroupClusteredXor],
        ),
    ]
};
const RANGES: [Among; 4] = [Among::All, Among::Inclusive, Among::Exclusive, Among::Cluster];

impl Collective {
    pub(crate) fn of(function: DeviceFunction) -> Option<Self> {
        use DeviceFunction::*;
        Some(match function {
            SubgroupElect => Self::Elect,
            SubgroupAll => Self::Combine(AND, Among::All),
            SubgroupAny => Self::Combine(OR, Among::All),
            SubgroupAllEqual => Self::AllEqual,
            SubgroupBallot => Self::Ballot,
            SubgroupInverseBallot => Self::InverseBallot,
            SubgroupBroadcastFirst => Self::Move(Source::First),
            SubgroupBroadcast => Self::Move(Source::Broadcast),
            SubgroupShuffle => Self::Move(Source::Shuffle),
            SubgroupShuffleXor => Self::Move(Source::Xor),
            SubgroupShuffleUp => Self::Move(Source::Up),
            SubgroupShuffleDown => Self::Move(Source::Down),
            SubgroupRotate | SubgroupClusteredRotate => Self::Move(Source::Rotate),
            SubgroupQuadBroadcast => Self::Move(Source::QuadBroadcast),
            SubgroupQuadSwapHorizontal => Self::Move(Source::QuadSwap(1)),
            SubgroupQuadSwapVertical => Self::Move(Source::QuadSwap(2)),
            SubgroupQuadSwapDiagonal => Self::Move(Source::QuadSwap(3)),
            SubgroupQuadAll => Self::Combine(AND, Among::Quad),
            SubgroupQuadAny => Self::Combine(OR, Among::Quad),
            _ => ARITHMETIC.iter().find_map(|(step, all)| {
                Some(Self::Combine(*step, RANGES[all.iter().position(|&it| it == function)?]))
            })?,
        })
    }

    /// Whether it looks no further than a quad.
    pub(crate) fn is_of_quads(self) -> bool {
        matches!(
            self,
            Self::Move(Source::QuadBroadcast | Source::QuadSwap(_)) | Self::Combine(_, Among::Quad)
        )
    }
}

//! Translates the operations of subgroups and quads.

use super::instruction::MISFIT;
use super::{Body, Translated};
use crate::eval::kernel;
use crate::interp::Trap;
use crate::interp::code::{LaneRange, Request};
use crate::interp::subgroup::{Collective, Operation, Partner, QUAD, Question, Scan};
use crate::{DeviceFunction as F, Lane, Op, Operand, Scalar};

/// The whole, inclusive, exclusive and clustered form of each way to combine values.
#[rustfmt::skip]
const COMBINATIONS: [(Op, [F; 4]); 7] = [
    (Op::Add, [F::SubgroupAdd, F::SubgroupInclusiveAdd, F::SubgroupExclusiveAdd, F::SubgroupClusteredAdd]),
    (Op::Mul, [F::SubgroupMul, F::SubgroupInclusiveMul, F::SubgroupExclusiveMul, F::SubgroupClusteredMul]),
    (Op::Min, [F::SubgroupMin, F::SubgroupInclusiveMin, F::SubgroupExclusiveMin, F::SubgroupClusteredMin]),
    (Op::Max, [F::SubgroupMax, F::SubgroupInclusiveMax, F::SubgroupExclusiveMax, F::SubgroupClusteredMax]),
    (Op::BitAnd, [F::SubgroupAnd, F::SubgroupInclusiveAnd, F::SubgroupExclusiveAnd, F::SubgroupClusteredAnd]),
    (Op::BitOr, [F::SubgroupOr, F::SubgroupInclusiveOr, F::SubgroupExclusiveOr, F::SubgroupClusteredOr]),
    (Op::BitXor, [F::SubgroupXor, F::SubgroupInclusiveXor, F::SubgroupExclusiveXor, F::SubgroupClusteredXor]),
];

/// Where the size of a cluster comes from.
#[derive(Clone, Copy)]
enum Cluster {
    Whole,
    Quad,
    LastOperand,
}

fn identity(op: Op, kind: Scalar) -> Lane {
    let sign = 1_i64 << (kind.bits() - 1);
    match (op, kind) {
        (Op::Min, Scalar::Float(width)) => Lane::from_real(f64::INFINITY, width),
        (Op::Max, Scalar::Float(width)) => Lane::from_real(f64::NEG_INFINITY, width),
        (Op::Min, Scalar::Int(_)) => Lane::from_number(!sign, kind),
        (Op::Max, Scalar::Int(_)) => Lane::from_number(sign, kind),
        (Op::Min | Op::BitAnd, _) => Lane::from_number(-1, kind),
        (Op::Mul, _) => Lane::from_number(1, kind),
        _ => Lane::ZERO,
    }
}

fn combination(op: Op, kind: Scalar, scan: Scan) -> Option<Operation> {
    // A bool is one bit of a word.
    let kernel = kernel(op, if kind == Scalar::BOOL { Scalar::UINT } else { kind })?;
    Some(Operation::Combine { kernel, identity: identity(op, kind), scan })
}

/// `None` for a function that is not of subgroups. `kind` is that of its first operand.
fn decode(function: F, kind: Scalar) -> Option<(Operation, Cluster)> {
    use Cluster::{LastOperand, Quad, Whole};
    use Operation::{Examine, Take};

    Some(match function {
        F::SubgroupElect => (Operation::Elect, Whole),
        F::SubgroupBallot => (Operation::Ballot, Whole),
        F::SubgroupAllEqual => (Operation::AllEqual(kernel(Op::Equal, kind)?), Whole),
        F::SubgroupAll => (combination(Op::BitAnd, kind, Scan::All)?, Whole),
        F::SubgroupAny => (combination(Op::BitOr, kind, Scan::All)?, Whole),
        F::SubgroupQuadAll => (combination(Op::BitAnd, kind, Scan::All)?, Quad),
        F::SubgroupQuadAny => (combination(Op::BitOr, kind, Scan::All)?, Quad),
        F::SubgroupBroadcastFirst => (Take(Partner::First), Whole),
        F::SubgroupBroadcast => (Take(Partner::Broadcast), Whole),
        F::SubgroupShuffle => (Take(Partner::Shuffle), Whole),
        F::SubgroupShuffleXor => (Take(Partner::Xor), Whole),
        F::SubgroupShuffleUp => (Take(Partner::Up), Whole),
        F::SubgroupShuffleDown => (Take(Partner::Down), Whole),
        F::SubgroupRotate => (Take(Partner::Rotate), Whole),
        F::SubgroupClusteredRotate => (Take(Partner::Rotate), LastOperand),
        F::SubgroupQuadBroadcast => (Take(Partner::Broadcast), Quad),
        F::SubgroupQuadSwapHorizontal
        | F::SubgroupQuadSwapVertical
        | F::SubgroupQuadSwapDiagonal => (Take(Partner::Xor), Quad),
        F::SubgroupInverseBallot => (Examine(Question::OwnBit), Whole),
        F::SubgroupBallotBitExtract => (Examine(Question::Bit), Whole),
        F::SubgroupBallotBitCount => (Examine(Question::Count(Scan::All)), Whole),
        F::SubgroupBallotInclusiveBitCount => (Examine(Question::Count(Scan::Inclusive)), Whole),
        F::SubgroupBallotExclusiveBitCount => (Examine(Question::Count(Scan::Exclusive)), Whole),
        F::SubgroupBallotFindLsb => (Examine(Question::Lowest), Whole),
        F::SubgroupBallotFindMsb => (Examine(Question::Highest), Whole),
        _ => {
            let form_in = |forms: &[F]| forms.iter().position(|&it| it == function);
            let (op, form) = COMBINATIONS.iter().find_map(|it| Some((it.0, form_in(&it.1)?)))?;
            let (scan, cluster) = [
                (Scan::All, Whole),
                (Scan::Inclusive, Whole),
                (Scan::Exclusive, Whole),
                (Scan::All, LastOperand),
            ][form];
            (combination(op, kind, scan)?, cluster)
        }
    })
}

impl Body<'_, '_> {
    /// Refuses any other function by name. Only a Vulkan pipeline has subgroups.
    pub(super) fn collective(
        &mut self,
        function: F,
        to: LaneRange,
        operands: &[Operand],
    ) -> Translated {
        let first = operands.first().and_then(|&it| self.type_of(it).numeric());
        let decoded = decode(function, first.map_or(Scalar::BOOL, |it| it.kind));
        let (operation, cluster) = decoded
            .filter(|_| self.outer.setup.is_some())
            .ok_or(Trap::Unsupported(function.name()))?;
        let value = operands.first().map(|&it| self.span(it)).transpose()?.unwrap_or_default();
        let argument = match function {
            F::SubgroupQuadSwapHorizontal => self.outer.literal(1.into())?,
            F::SubgroupQuadSwapVertical => self.outer.literal(2.into())?,
            F::SubgroupQuadSwapDiagonal => self.outer.literal(3.into())?,
            _ => self.slots(operands)?[1],
        };
        let cluster = match cluster {
            Cluster::Whole => None,
            Cluster::Quad => Some(QUAD),
            Cluster::LastOperand => {
                Some(self.known_index(*operands.last().ok_or(MISFIT)?, u32::MAX).unwrap_or(0))
            }
        };
        self.outer.code.has_collectives = true;
        self.meet(Request::Collective(Collective { operation, to, value, argument, cluster }));
        Ok(())
    }
}

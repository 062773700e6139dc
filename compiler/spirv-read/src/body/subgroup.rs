//! The operations of subgroups and quads.

use shakedown_ir::{DeviceFunction as F, Operand, Scalar};
use spirv::{Capability, GroupOperation, Op, Scope};

use super::Body;
use crate::binary::{Id, leading};
use crate::error::{Read, ensure};
use crate::operations::Domain;
use crate::operations::Signedness::{Signed, Unsigned};
use crate::{Feature, Rule, TypeId};

/// Those that take a value, and then only unsigned integers.
fn plain(op: Op) -> Option<(F, Capability)> {
    use Capability as C;

    Some(match op {
        Op::GroupNonUniformElect => (F::SubgroupElect, C::GroupNonUniform),
        Op::GroupNonUniformAll => (F::SubgroupAll, C::GroupNonUniformVote),
        Op::GroupNonUniformAny => (F::SubgroupAny, C::GroupNonUniformVote),
        Op::GroupNonUniformAllEqual => (F::SubgroupAllEqual, C::GroupNonUniformVote),
        Op::GroupNonUniformBroadcast => (F::SubgroupBroadcast, C::GroupNonUniformBallot),
        Op::GroupNonUniformBroadcastFirst => (F::SubgroupBroadcastFirst, C::GroupNonUniformBallot),
        Op::GroupNonUniformBallot => (F::SubgroupBallot, C::GroupNonUniformBallot),
        Op::GroupNonUniformInverseBallot => (F::SubgroupInverseBallot, C::GroupNonUniformBallot),
        Op::GroupNonUniformBallotBitExtract => {
            (F::SubgroupBallotBitExtract, C::GroupNonUniformBallot)
        }
        Op::GroupNonUniformBallotBitCount => (F::SubgroupBallotBitCount, C::GroupNonUniformBallot),
        Op::GroupNonUniformBallotFindLSB => (F::SubgroupBallotFindLsb, C::GroupNonUniformBallot),
        Op::GroupNonUniformBallotFindMSB => (F::SubgroupBallotFindMsb, C::GroupNonUniformBallot),
        Op::GroupNonUniformShuffle => (F::SubgroupShuffle, C::GroupNonUniformShuffle),
        Op::GroupNonUniformShuffleXor => (F::SubgroupShuffleXor, C::GroupNonUniformShuffle),
        Op::GroupNonUniformShuffleUp => (F::SubgroupShuffleUp, C::GroupNonUniformShuffleRelative),
        Op::GroupNonUniformShuffleDown => {
            (F::SubgroupShuffleDown, C::GroupNonUniformShuffleRelative)
        }
        Op::GroupNonUniformRotateKHR => (F::SubgroupRotate, C::GroupNonUniformRotateKHR),
        Op::GroupNonUniformQuadBroadcast => (F::SubgroupQuadBroadcast, C::GroupNonUniformQuad),
        Op::GroupNonUniformQuadSwap => (F::SubgroupQuadSwapHorizontal, C::GroupNonUniformQuad),
        _ => return None,
    })
}

/// By [`GroupOperation`].
type Forms = [F; 4];

fn arithmetic(op: Op) -> Option<(Forms, Domain)> {
    use Domain::{Bits, Bools, Integers, Reals};

    const ADD: Forms =
        [F::SubgroupAdd, F::SubgroupInclusiveAdd, F::SubgroupExclusiveAdd, F::SubgroupClusteredAdd];
    const MUL: Forms =
        [F::SubgroupMul, F::SubgroupInclusiveMul, F::SubgroupExclusiveMul, F::SubgroupClusteredMul];
    const MIN: Forms =
        [F::SubgroupMin, F::SubgroupInclusiveMin, F::SubgroupExclusiveMin, F::SubgroupClusteredMin];
    const MAX: Forms =
        [F::SubgroupMax, F::SubgroupInclusiveMax, F::SubgroupExclusiveMax, F::SubgroupClusteredMax];
    const AND: Forms =
        [F::SubgroupAnd, F::SubgroupInclusiveAnd, F::SubgroupExclusiveAnd, F::SubgroupClusteredAnd];
    const OR: Forms =
        [F::SubgroupOr, F::SubgroupInclusiveOr, F::SubgroupExclusiveOr, F::SubgroupClusteredOr];
    const XOR: Forms =
        [F::SubgroupXor, F::SubgroupInclusiveXor, F::SubgroupExclusiveXor, F::SubgroupClusteredXor];
    Some(match op {
        Op::GroupNonUniformIAdd => (ADD, Bits),
        Op::GroupNonUniformFAdd => (ADD, Reals),
        Op::GroupNonUniformIMul => (MUL, Bits),
        Op::GroupNonUniformFMul => (MUL, Reals),
        Op::GroupNonUniformSMin => (MIN, Integers(Signed)),
        Op::GroupNonUniformUMin => (MIN, Integers(Unsigned)),
        Op::GroupNonUniformFMin => (MIN, Reals),
        Op::GroupNonUniformSMax => (MAX, Integers(Signed)),
        Op::GroupNonUniformUMax => (MAX, Integers(Unsigned)),
        Op::GroupNonUniformFMax => (MAX, Reals),
        Op::GroupNonUniformBitwiseAnd => (AND, Bits),
        Op::GroupNonUniformBitwiseOr => (OR, Bits),
        Op::GroupNonUniformBitwiseXor => (XOR, Bits),
        Op::GroupNonUniformLogicalAnd => (AND, Bools),
        Op::GroupNonUniformLogicalOr => (OR, Bools),
        Op::GroupNonUniformLogicalXor => (XOR, Bools),
        _ => return None,
    })
}

/// The form that a number picks.
fn pick(forms: &[F], number: u32) -> Read<F> {
    Ok(*forms.get(number as usize).ok_or(Rule::Literal)?)
}

impl Body<'_> {
    pub(super) fn subgroup(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        if let Some((forms, domain)) = arithmetic(op) {
            return self.combine(forms, domain, ty, self.after_scope(ids)?).map(Some);
        }
        let Some((function, capability)) = plain(op) else { return Ok(None) };
        self.module.require(capability)?;
        let (function, ids) = match (function, self.after_scope(ids)?) {
            (F::SubgroupBallotBitCount, [form, ids @ ..]) => {
                let forms = [
                    function,
                    F::SubgroupBallotInclusiveBitCount,
                    F::SubgroupBallotExclusiveBitCount,
                ];
                (pick(&forms, *form)?, ids)
            }
            (F::SubgroupQuadSwapHorizontal, [ids @ .., direction]) => {
                let forms = [function, F::SubgroupQuadSwapVertical, F::SubgroupQuadSwapDiagonal];
                (pick(&forms, self.option(*direction)?)?, ids)
            }
            (F::SubgroupRotate, ids @ [_, _, _]) => (F::SubgroupClusteredRotate, ids),
            other => other,
        };
        let mut arguments = self.values_of(ids)?;
        for argument in arguments.iter_mut().skip(1) {
            *argument = self.unsigned(*argument)?;
        }
        let counts = matches!(
            op,
            Op::GroupNonUniformBallotBitCount
                | Op::GroupNonUniformBallotFindLSB
                | Op::GroupNonUniformBallotFindMSB
        );
        self.device_as(function, &arguments, counts.then_some(Scalar::UINT), ty).map(Some)
    }

    fn after_scope<'o>(&self, ids: &'o [Id]) -> Read<&'o [Id]> {
        let ([scope], rest) = leading(ids)?;
        let is_of_subgroup = self.option(scope)? == Scope::Subgroup as u32;
        ensure(is_of_subgroup, Feature::Other("group operations beyond a subgroup")).map(|()| rest)
    }

    fn combine(&mut self, forms: Forms, domain: Domain, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([form, value], cluster) = leading(ids)?;
        let is_clustered = form == GroupOperation::ClusteredReduce as u32;
        self.module.require_any(&[
            Capability::GroupNonUniformArithmetic,
            Capability::GroupNonUniformClustered,
        ])?;
        ensure(cluster.len() == usize::from(is_clustered), Rule::WordCount)?;
        let mut arguments = self.operands_in(domain, &[value])?;
        for &size in cluster {
            arguments.push(self.value(size).and_then(|it| self.unsigned(it))?);
        }
        let kind = Some(self.numeric_of(arguments[0])?.kind).filter(|it| it.is_integer());
        self.device_as(pick(&forms, form)?, &arguments, kind, ty)
    }
}

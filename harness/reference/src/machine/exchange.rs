//! Subgroup operations, for a *tangle*: the invocations of one subgroup that run a call together.

use shakedown_syntax::Span;
use shakedown_typed_tree::{Basic, BinaryOp, Builtin};

use super::arrangement::Lanes;
use super::ballots::bits;
use super::instances::came_one_way;
use super::{Flow, Invocation, Machine};
use crate::arithmetic::{Function, Operation};
use crate::collective::{AND, Among, Collective, Exchange, Source};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::scalar::{Integer, ScalarType};
use crate::value::Value;

/// Why an implementation need not run these invocations together, or with no others. Without maximal
/// reconvergence, all those must be here that control flow `is_uniform` over.
pub(super) fn tangle_fault(
    tangle: &[Invocation],
    is_maximal: bool,
    is_uniform: bool,
) -> Option<Fault> {
    match (is_maximal, came_one_way(tangle)) {
        (true, true) => None,
        (true, false) => Some(Fault::Open(Reason::SwitchTangle)),
        (false, true) if is_uniform => None,
        (false, _) => Some(Fault::Undefined(HazardCause::DivergentSubgroup)),
    }
}

/// One active invocation at a call.
struct Member {
    lane: u32,
    /// Its first argument, and then its result.
    value: [Value; 4],
    extras: [Value; 2],
}

/// What combining no values gives. Vulkan has no infinity, but that harms only where it is used.
fn identity(step: &Operation, span: Span) -> Value {
    let integer = Integer::of(step.kind);
    match step.function {
        Function::Binary(BinaryOp::Multiply) => Value::zero_or_one(true, step.kind),
        AND if step.kind == ScalarType::BOOL => Value::from_bool(true),
        AND => Value::Bits(integer.wrap(-1)),
        Function::Builtin(_) if step.kind.is_floating() => {
            Value::unset(HazardCause::Infinity, span)
        }
        Function::Builtin(Builtin::Min) => Value::Bits(integer.wrap(integer.max())),
        Function::Builtin(_) => Value::Bits(integer.wrap(integer.min())),
        _ => Value::zero_or_one(false, step.kind),
    }
}

impl Machine<'_> {
    /// Replaces the arguments of each invocation by its result. The tangle is in the order of lanes.
    pub(super) fn exchange(
        &mut self,
        call: &Exchange,
        tangle: &mut [Invocation],
        lanes: Lanes,
        fault: Option<Fault>,
        span: Span,
    ) -> Flow {
        let (components, extras) = (usize::from(call.components), usize::from(call.extras));
        let take = |invocation: &mut Invocation| {
            let (lane, stack) = (lanes.lane(invocation.index), &mut invocation.stack);
            let mut member = Member { lane, value: [Value::ZERO; 4], extras: [Value::ZERO; 2] };
            let start = stack.len() - components - extras;
            member.value[..components].copy_from_slice(&stack[start..][..components]);
            member.extras[..extras].copy_from_slice(&stack[start + components..]);
            stack.truncate(start);
            member
        };
        let mut members: Vec<_> = tangle.iter_mut().map(take).collect();
        self.journal.charge((members.len() * components) as u32);
        match fault {
            None => self.collect(call, &mut members, lanes, span)?,
            Some(fault) => {
                let open = self.journal.settle(Err(fault), span);
                members.iter_mut().for_each(|member| member.value = [open; 4]);
            }
        }
        for (invocation, member) in tangle.iter_mut().zip(&members) {
            invocation.stack.extend_from_slice(&member.value[..call.results.into()]);
        }
        Ok(())
    }

    fn collect(
        &mut self,
        call: &Exchange,
        members: &mut [Member],
        lanes: Lanes,
        span: Span,
    ) -> Flow {
        match call.collective {
            Collective::Elect => {
                let first = members[0].lane;
                members.iter_mut().for_each(|it| it.value[0] = Value::from_bool(it.lane == first));
            }
            Collective::AllEqual => {
                let all_equal = self.all_equal(call, members, span);
                members.iter_mut().for_each(|member| member.value[0] = all_equal);
            }
            Collective::Ballot => {
                let mut ballot = [Value::ZERO; 4];
                for &Member { lane, value: [vote, ..], .. } in &*members {
                    let word = &mut ballot[lane as usize / 32];
                    *word = match (*word, vote) {
                        (Value::Bits(word), Value::Bits(vote)) => {
                            Value::Bits(word | vote << (lane % 32))
                        }
                        (Value::Bits(_), open) | (open, _) => open,
                    };
                }
                members.iter_mut().for_each(|member| member.value = ballot);
            }
            Collective::InverseBallot => {
                for word in 0..4 {
                    self.require_same(members.iter().map(|member| member.value[word]), span)?;
                }
                for Member { lane, value, .. } in members {
                    let bit = bits(value, 1 << *lane).map(|bit| Value::from_bool(bit != 0));
                    value[0] = self.journal.settle(bit.or_else(Value::as_operand), span);
                }
            }
            Collective::Move(source) => self.move_values(call, source, members, lanes, span)?,
            Collective::Combine(_, among) => {
                let cluster = match among {
                    Among::Cluster => self.cluster_size(members[0].extras[0], lanes, span)?,
                    Among::Quad => 4,
                    Among::All | Among::Inclusive | Among::Exclusive => lanes.size,
                };
                for cluster in members.chunk_by_mut(|a, b| a.lane ^ b.lane < cluster) {
                    (0..call.components.into())
                        .for_each(|it| self.scan(&call.step, among, cluster, it, span));
                }
            }
        }
        Ok(())
    }

    fn all_equal(&mut self, call: &Exchange, members: &[Member], span: Span) -> Value {
        let truth = Basic::scalar(ScalarType::BOOL);
        let and = Operation::new(AND, &[truth; 2], truth);
        let mut all = Value::from_bool(true);
        for member in &members[1..] {
            for (&first, &own) in
                members[0].value.iter().zip(&member.value[..call.components.into()])
            {
                let equal = self.combine(&call.step, first, own, span);
                all = self.combine(&and, all, equal, span);
            }
        }
        all
    }

    /// Combines one component of the values of a cluster. The interval of a float holds for any order.
    fn scan(
        &mut self,
        step: &Operation,
        among: Among,
        members: &mut [Member],
        component: usize,
        span: Span,
    ) {
        let mut so_far = None;
        for member in &mut *members {
            let value = &mut member.value[component];
            let inclusive =
                so_far.map_or(*value, |so_far| self.combine(step, so_far, *value, span));
            *value = match among {
                Among::Exclusive => so_far.unwrap_or_else(|| identity(step, span)),
                _ => inclusive,
            };
            so_far = Some(inclusive);
        }
        if let (Some(total), Among::All | Among::Cluster | Among::Quad) = (so_far, among) {
            members.iter_mut().for_each(|member| member.value[component] = total);
        }
    }

    fn move_values(
        &mut self,
        call: &Exchange,
        source: Source,
        members: &mut [Member],
        lanes: Lanes,
        span: Span,
    ) -> Flow {
        let cluster = match source {
            Source::Rotate if call.extras == 2 => {
                self.cluster_size(members[0].extras[1], lanes, span)?
            }
            Source::QuadBroadcast => 4,
            _ => lanes.size,
        };
        if matches!(source, Source::Broadcast | Source::Rotate | Source::QuadBroadcast) {
            let agreeing = if source == Source::QuadBroadcast { 4 } else { lanes.size };
            for part in members.chunk_by(|a, b| a.lane ^ b.lane < agreeing) {
                self.require_same(part.iter().map(|member| member.extras[0]), span)?;
            }
        }
        let mut results = Vec::with_capacity(members.len());
        for &Member { lane, extras: [operand, _], .. } in &*members {
            let Value::Bits(operand) = operand else {
                results.push([self.journal.settle(operand.as_operand(), span); 4]);
                continue;
            };
            let (operand, start) = (operand as u32, lane & !(cluster - 1));
            let from = match source {
                Source::First => Some(members[0].lane),
                Source::Broadcast | Source::Shuffle => Some(operand),
                Source::Xor => Some(lane ^ operand),
                Source::Up => lane.checked_sub(operand),
                Source::Down => lane.checked_add(operand),
                Source::Rotate => Some(start + lane.wrapping_add(operand) % cluster),
                Source::QuadBroadcast => (operand < cluster).then(|| start + operand),
                Source::QuadSwap(bits) => Some(lane ^ u32::from(bits)),
            };
            let found =
                from.and_then(|from| members.binary_search_by_key(&from, |it| it.lane).ok());
            let inactive = [Value::unset(HazardCause::InactiveLane, span); 4];
            results.push(found.map_or(inactive, |position| members[position].value));
        }
        members.iter_mut().zip(results).for_each(|(member, result)| member.value = result);
        Ok(())
    }

    fn cluster_size(&mut self, size: Value, lanes: Lanes, span: Span) -> Flow<u32> {
        let size = self.journal.decide(size)? as u32;
        if size.is_power_of_two() && size <= lanes.size {
            return Ok(size);
        }
        self.journal.damage(HazardCause::ClusterSize, span).map(|()| lanes.size)
    }

    fn require_same(&mut self, operands: impl Iterator<Item = Value>, span: Span) -> Flow {
        let mut first = None;
        for operand in operands {
            let own = self.journal.decide(operand)?;
            if *first.get_or_insert(own) != own {
                return self.journal.damage(HazardCause::NonUniformOperand, span);
            }
        }
        Ok(())
    }
}

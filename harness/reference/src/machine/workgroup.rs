//! Runs the workgroups of a dispatch: each invocation alone, up to the next place where it meets
//! others.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::Modes;

use super::exchange::tangle_fault;
use super::instances::{Instances, came_one_way, take_last};
use super::{Flow, Invocation, Machine, Pause};
use crate::buffer::Buffer;
use crate::code::{Instruction, Shared};
use crate::hazard::{HazardCause, Reason};
use crate::scope::{ACQUIRE_RELEASE, ONE_SIDED, Scope, Writes};
use crate::shader::Shader;
use crate::value::Value;

/// The writes of an invocation that no memory barrier has followed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pending {
    for_workgroup: Writes,
    for_subgroup: Writes,
}

impl Pending {
    pub(super) fn add(&mut self, writes: Writes) {
        self.for_workgroup = self.for_workgroup.with(writes);
        self.for_subgroup = self.for_subgroup.with(writes);
    }

    pub(super) fn complete(&mut self, writes: Writes, scope: Scope) {
        if scope >= Scope::Workgroup {
            self.for_workgroup = self.for_workgroup.without(writes);
        }
        if scope >= Scope::Subgroup {
            self.for_subgroup = self.for_subgroup.without(writes);
        }
    }
}

fn pending(met: &[Invocation], of: fn(Pending) -> Writes) -> Writes {
    met.iter().map(|invocation| of(invocation.pending)).fold(Writes::NONE, Writes::with)
}

impl Machine<'_> {
    pub(super) fn run_groups(&mut self, groups: [u32; 3]) -> Flow {
        let Some(shader) = self.program.shader(Stage::Compute) else {
            return Err(self.journal.give_up(Reason::Unlinked, Span::default()));
        };
        self.groups = groups;
        self.races.order.set_subgroup_width(self.arrangement.lanes.map_or(1, |it| it.width));
        self.set_constants()?;
        if groups.contains(&0) {
            return Ok(());
        }
        for z in 0..groups[2] {
            for y in 0..groups[1] {
                for x in 0..groups[0] {
                    self.group = [x, y, z];
                    self.run_group(shader)?;
                }
            }
        }
        Ok(())
    }

    fn start_group(&mut self) -> Flow {
        let code = &self.program.code;
        self.shared.clear();
        for &Shared { span, shape, end, is_zeroed } in &code.shared {
            self.journal.burn(end - self.shared.len() as u32, span)?;
            if is_zeroed {
                self.shared.extend(self.program.interface.shapes.zeros(shape));
            } else {
                self.shared
                    .resize(end as usize, Value::unset(HazardCause::UninitializedShared, span));
            }
        }
        if let Some((size, unset)) = code.shared_block {
            self.journal.charge(size);
            self.shared_block = Buffer::filled(size, unset);
        }
        self.races.order.start_group();
        self.instances = Instances::default();
        Ok(())
    }

    fn run_group(&mut self, shader: &Shader) -> Flow {
        self.start_group()?;
        let (code, count) = (&self.program.code, self.program.invocations());
        let mut waiting = Vec::new();
        for index in 0..count {
            self.start(index, shader.entry);
            self.run_to_meeting(&mut waiting)?;
        }
        // A survey blames one barrier for those that have ended, and not all later ones too.
        let mut running = count as usize;
        while !waiting.is_empty() {
            let mut met = take_last(&mut waiting);
            self.journal.charge(waiting.len() as u32);
            let (position, is_whole) = (met[0].next - 1, met.len() == count as usize);
            let (instruction, span) = (&code.instructions[position], code.spans[position]);
            let scope = match instruction {
                Instruction::Exchange(_) => Scope::Subgroup,
                Instruction::ScopedBarrier { .. } => {
                    let scope = met.iter_mut().fold(None, |_, it| it.stack.pop());
                    Scope::numbered(self.journal.decide(scope.unwrap_or(Value::ZERO))? as u32)
                }
                _ => Scope::Workgroup,
            };
            if scope == Scope::Subgroup {
                self.meet_in_subgroups(shader, instruction, &mut met, is_whole, span)?;
            } else {
                if met.len() < running {
                    self.journal.damage(HazardCause::DivergentBarrier, span)?;
                }
                running = met.len() + waiting.len();
                self.pass_barrier(&met, span)?;
            }
            for invocation in met {
                self.spare.push(std::mem::replace(&mut self.current, invocation));
                self.run_to_meeting(&mut waiting)?;
            }
        }
        Ok(())
    }

    fn pass_barrier(&mut self, met: &[Invocation], span: Span) -> Flow {
        let for_workgroup = pending(met, |it| it.for_workgroup);
        self.races.order.pass_barrier(for_workgroup);
        // A memory barrier with a narrower scope still counts within each subgroup.
        if pending(met, |it| it.for_subgroup) != for_workgroup {
            let lanes = self.lanes(span)?;
            for tangle in met.chunk_by(|a, b| lanes.subgroup(a.index) == lanes.subgroup(b.index)) {
                self.pass_subgroup_barrier(tangle, true);
            }
        }
        Ok(())
    }

    fn pass_subgroup_barrier(&mut self, tangle: &[Invocation], is_whole: bool) {
        let indices: Vec<_> = tangle.iter().map(|invocation| invocation.index).collect();
        let pending = pending(tangle, |it| it.for_subgroup);
        self.races.order.pass_subgroup_barrier(&indices, is_whole, pending);
    }

    fn run_to_meeting(&mut self, waiting: &mut Vec<Invocation>) -> Flow {
        if self.execute()? == Pause::Barrier { self.set_aside(waiting) } else { Ok(()) }
    }

    /// Finishes a subgroup's operation or barrier for the invocations of any subgroups.
    fn meet_in_subgroups(
        &mut self,
        shader: &Shader,
        instruction: &Instruction,
        met: &mut [Invocation],
        is_whole_group: bool,
        span: Span,
    ) -> Flow {
        let (lanes, modes) = (self.lanes(span)?, shader.layout.modes);
        let is_uniform_in_group = is_whole_group && came_one_way(met);
        for tangle in met.chunk_by_mut(|a, b| lanes.subgroup(a.index) == lanes.subgroup(b.index)) {
            let before = lanes.subgroup(tangle[0].index) * lanes.width;
            let is_whole =
                tangle.len() as u32 == lanes.width.min(self.program.invocations() - before);
            let is_uniform = is_uniform_in_group
                || is_whole && modes.contains(Modes::SUBGROUP_UNIFORM_CONTROL_FLOW);
            let fault =
                tangle_fault(tangle, modes.contains(Modes::MAXIMAL_RECONVERGENCE), is_uniform);
            if let Instruction::Exchange(exchange) = instruction {
                self.exchange(exchange, tangle, lanes, fault, span)?;
                continue;
            }
            if let Some(fault) = fault {
                self.journal.decide(Value::from_fault(fault, span))?;
            }
            self.pass_subgroup_barrier(tangle, is_whole);
        }
        Ok(())
    }

    /// Does the part of a barrier that concerns memory. Returns whether the invocation has to wait,
    /// and then leaves the scope of that on the stack.
    pub(super) fn scoped_barrier(&mut self, waits: bool) -> Flow<bool> {
        let (semantics, storage, scope) = (self.pop_word()?, self.pop_word()?, self.pop_word()?);
        self.races.may_miss_order |= semantics & ONE_SIDED != 0;
        if semantics & ACQUIRE_RELEASE != 0 {
            self.current.pending.complete(Writes(storage), Scope::numbered(scope));
        }
        // In a draw nothing is known of those that it waits for.
        if waits && self.stage != Stage::Compute {
            self.pop();
        }
        Ok(waits && self.stage == Stage::Compute)
    }
}

//! Builds the ifs and loops of a function's plan. A phi is a local that its predecessors write.

use shakedown_ir::{
    self as ir, BranchHint, DeviceFunction, Jump, Lane, LocalId, LoopHint, LoopHints, Opcode,
    Operand, Root, Stage,
};
use spirv::{Decoration, Op, SelectionControl};

use super::Body;
use crate::binary::{Id, number};
use crate::cfg::Step;
use crate::error::{Read, ensure};
use crate::module::{Block, Merge};
use crate::{Feature, Rule, Site, Type, TypeId};

/// What a block gives to a phi of one of its successors.
#[derive(Clone, Copy)]
pub(super) struct Feed {
    local: LocalId,
    ty: TypeId,
    value: Id,
    site: Site,
}

fn branch_hint(control: u32) -> Option<BranchHint> {
    match SelectionControl::from_bits_truncate(control) {
        SelectionControl::FLATTEN => Some(BranchHint::Flatten),
        SelectionControl::DONT_FLATTEN => Some(BranchHint::DontFlatten),
        _ => None,
    }
}

/// Those of vendors come last, and are dropped.
fn loop_hints(control: u32, counts: &[u32]) -> Read<LoopHints> {
    let (mut hints, mut counts) = (LoopHints::default(), counts.iter());
    for (_, &hint) in (0..).zip(LoopHint::ALL).filter(|(bit, _)| control >> bit & 1 != 0) {
        hints
            .set(hint, if hint.takes_count() { *counts.next().ok_or(Rule::WordCount)? } else { 0 });
    }
    Ok(hints)
}

impl<'a> Body<'a> {
    fn merge_operands(&self, header: &Block) -> &'a [u32] {
        self.module.instructions[header.merge_instruction].operands
    }

    pub(super) fn follow_plan(&mut self) -> Read {
        let (module, function) = (self.module, self.function);
        for phi in function.blocks.iter().flat_map(|block| module.phis(block)) {
            self.declare_phi(phi.site, phi.operands).map_err(|error| error.at(phi.site))?;
        }
        for &step in &function.graph.steps {
            self.step(step).map_err(|error| error.at(function.blocks[self.block as usize].site))?;
        }
        Ok(())
    }

    fn declare_phi(&mut self, site: Site, operands: &[u32]) -> Read {
        self.progress.budget.spend(operands.len())?;
        let (ty, slot) = (self.module.ty(operands[0])?, self.slot(operands[1])?);
        let local = self.builder.local("phi", self.value_type(ty)?);
        self.builder.set_relaxed(
            local,
            self.module.has_decoration(operands[1], Decoration::RelaxedPrecision),
        );
        self.phi_locals[slot] = Some(local);
        for &[value, parent] in operands[2..].as_chunks().0 {
            let parent = self.module.label(parent, self.function_index)?;
            self.feeds[parent as usize].push(Feed { local, ty, value, site });
        }
        Ok(())
    }

    pub(super) fn phi(&mut self, ty: TypeId, id: Id) -> Read<Operand> {
        let is_combined = matches!(self.module.declarations[ty], Type::SampledImage(_));
        ensure(!is_combined, Feature::Other("phis of sampled images"))?;
        let local = self.phi_locals[self.slot(id)?].ok_or(Rule::BlockShape)?;
        self.append(Opcode::Load(Root::Local(local)), &[])
    }

    fn target(&mut self) -> Root {
        Root::Local(
            *self.target.get_or_insert_with(|| self.builder.local("target", ir::Type::UINT)),
        )
    }

    fn note_target(&mut self, block: Operand) -> Read {
        let target = self.target();
        self.append(Opcode::Store(target), &[block]).map(drop)
    }

    fn open_if(&mut self, condition: Operand) -> Read {
        ensure(self.builder.type_of(condition) == ir::Type::BOOL, Rule::OperandType)?;
        self.builder.push_if(condition);
        self.open_scope();
        Ok(())
    }

    fn step(&mut self, step: Step) -> Read {
        match step {
            Step::Block(index) => self.translate_block(index)?,
            Step::If(index) => {
                let block = &self.function.blocks[index as usize];
                let condition =
                    self.value(self.module.instructions[block.terminator].operands[0])?;
                self.open_if(condition)?;
                if let Merge::Selection(_) = block.merge {
                    self.builder.hint_if(branch_hint(self.merge_operands(block)[1]));
                }
            }
            Step::Guard(index) => {
                let (target, index) = (self.target(), self.uint(index));
                let target = self.append(Opcode::Load(target), &[])?;
                let is_meant = self.op(ir::Op::Equal, &[target, index])?;
                self.open_if(is_meant)?;
            }
            Step::Else => {
                self.close_scope();
                self.builder.push_else();
                self.open_scope();
            }
            Step::EndIf => {
                self.close_scope();
                self.builder.pop_if();
            }
            Step::Loop(index) => {
                let controls = &self.merge_operands(&self.function.blocks[index as usize])[2..];
                self.builder.push_loop();
                self.builder.hint_loop(loop_hints(controls[0], &controls[1..])?);
                self.open_scope();
            }
            Step::EndLoop => {
                self.close_scope();
                self.builder.pop_loop();
            }
            Step::Break => self.builder.jump(Jump::Break, None),
            Step::Continue => self.builder.jump(Jump::Continue, None),
            Step::Leave { target, is_noted: true } => {
                let target = self.uint(target);
                self.note_target(target)?;
            }
            Step::Leave { is_noted: false, .. } => {}
        }
        Ok(())
    }

    fn translate_block(&mut self, index: u32) -> Read {
        let (module, block) = (self.module, &self.function.blocks[index as usize]);
        self.block = index;
        for &instruction in &module.instructions[block.body.clone()] {
            self.instruction(instruction).map_err(|error| error.at(instruction.site))?;
        }
        // A phi is read once, where its block starts, so a write for a way not taken does no harm.
        for Feed { local, ty, value, site } in std::mem::take(&mut self.feeds[index as usize]) {
            let value = self.value_of_type(value, ty).map_err(|error| error.at(site))?;
            self.append(Opcode::Store(Root::Local(local)), &[value])?;
        }
        self.terminator(block)
    }

    fn terminator(&mut self, block: &Block) -> Read {
        let (operands, result) =
            (self.module.instructions[block.terminator].operands, self.function.result);
        match block.site.op {
            Op::Return => {
                ensure(self.module.declarations[result] == Type::Void, Rule::OperandType)?;
                self.leave_function(None)
            }
            Op::ReturnValue => {
                let value = self.value_of_type(operands[0], result)?;
                self.leave_function(Some(value))
            }
            op @ (Op::Kill | Op::TerminateInvocation) => {
                self.require_stage(Stage::Fragment)?;
                if op == Op::TerminateInvocation {
                    self.module.require_version_or(6, "SPV_KHR_terminate_invocation")?;
                    // The interpreter's `discard` ends the invocation at once, but a device's need not.
                    if self.module.is_rewritten() {
                        return self
                            .device(DeviceFunction::TerminateInvocation, &[], ir::Type::Void)
                            .map(drop);
                    }
                }
                self.builder.jump(Jump::Discard, None);
                Ok(())
            }
            op @ (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT) => {
                self.device_statement(op, operands)
            }
            // To get here is undefined behaviour, which the IR has only as a branch on poison.
            Op::Unreachable => {
                let condition = self.builder.poison(ir::Type::BOOL);
                self.builder.push_if(condition);
                self.builder.pop_if();
                let ty = Some(self.builder.function().result).filter(|&ty| ty != ir::Type::Void);
                let result = ty.map(|ty| self.builder.poison(ty));
                self.builder.jump(Jump::Return, result);
                Ok(())
            }
            Op::Switch => self.switch(operands, &block.targets),
            _ => Ok(()),
        }
    }

    fn switch(&mut self, operands: &'a [u32], targets: &[u32]) -> Read {
        let selector = self.value(operands[0])?;
        let ty = self.numeric_of(selector)?;
        let mut chosen = self.uint(targets[0]);
        for ((literal, _), &target) in
            self.module.cases(operands[0], &operands[2..])?.zip(&targets[1..]).rev()
        {
            let literal = Lane::from_bits(number(literal, ty.kind.bits())?);
            let (literal, target) = (self.splat(ty, literal), self.uint(target));
            let matches = self.op(ir::Op::Equal, &[selector, literal])?;
            chosen = self.op(ir::Op::Select, &[matches, target, chosen])?;
        }
        self.note_target(chosen)
    }
}

//! Cuts functions into blocks, and defines the ids in them.

use std::ops::Range;

use smallvec::SmallVec;
use spirv::Op;

use super::{Definition, Parsed, Section, section};
use crate::binary::{Id, Instruction, exactly, leading};
use crate::cfg::Graph;
use crate::error::{Read, ensure};
use crate::{Feature, Rule, Site, Type, TypeId};

pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) result: TypeId,
    /// Their slots are the first.
    pub(crate) parameters: Vec<TypeId>,
    pub(crate) slot_count: u32,
    pub(crate) blocks: Vec<Block>,
    pub(crate) graph: Graph,
}

pub(crate) struct Block {
    /// Indices of instructions: from after the label up to the merge instruction or terminator.
    pub(crate) body: Range<usize>,
    /// The start of `body` that holds all the phis.
    pub(crate) phis: Range<usize>,
    pub(crate) terminator: usize,
    /// Of the terminator.
    pub(crate) site: Site,
    pub(crate) merge: Merge,
    /// The index of the merge instruction, if there is one.
    pub(crate) merge_instruction: usize,
    /// The blocks that the terminator names, in its order and with its repeats.
    pub(crate) targets: SmallVec<[u32; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Merge {
    None,
    Selection(u32),
    Loop { merge: u32, continue_target: u32 },
}

/// Whether it is from before the numbers that extensions take.
pub(super) fn is_core(op: Op) -> bool {
    op as u32 <= Op::PtrDiff as u32
}

fn is_terminator(op: Op) -> bool {
    matches!(op, Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue)
        || matches!(op, Op::Kill | Op::TerminateInvocation | Op::Unreachable)
        || matches!(op, Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT)
}

/// Whether an instruction inside a block starts with a type and a result.
fn has_result(op: Op) -> Read<bool> {
    Ok(match op {
        Op::Nop | Op::Line | Op::NoLine | Op::Store | Op::CopyMemory | Op::AtomicStore => false,
        Op::ImageWrite | Op::ControlBarrier | Op::MemoryBarrier => false,
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => false,
        Op::Label | Op::Function | Op::FunctionParameter | Op::FunctionEnd => {
            return Err(Rule::BlockShape.into());
        }
        _ if op.is_type() || op.is_constant() || section(op) != Section::Globals => {
            return Err(Rule::SectionOrder.into());
        }
        _ if is_core(op) => true,
        _ => crate::body::has_result(op).ok_or(Feature::Instruction(op))?,
    })
}

/// Where the cutting of one function has got to.
struct Cutter {
    next: usize,
    function: u32,
    block: u32,
    slots: u32,
}

impl<'a> Parsed<'a> {
    pub(super) fn cut_functions(&mut self, mut next: usize) -> Read {
        while let Some(&Instruction { site, operands }) = self.instructions.get(next) {
            next += 1;
            if matches!(site.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
                self.declare_debug_info(operands).map_err(|error| error.at(site))?;
            } else if !matches!(site.op, Op::Line | Op::NoLine) {
                let function = self.functions.len() as u32;
                let mut cutter = Cutter { next, function, block: 0, slots: 0 };
                self.cut_function(site.op, operands, &mut cutter)
                    .map_err(|error| error.at(self.instructions[cutter.next - 1].site))?;
                next = cutter.next;
            }
        }
        Ok(())
    }

    /// The next instruction that is not a debug line.
    fn take(&self, cutter: &mut Cutter) -> Read<Instruction<'a>> {
        loop {
            let instruction = *self.instructions.get(cutter.next).ok_or(Rule::BlockShape)?;
            cutter.next += 1;
            if !matches!(instruction.site.op, Op::Line | Op::NoLine) {
                return Ok(instruction);
            }
        }
    }

    fn define_local(&mut self, [ty, id]: [Id; 2], cutter: &mut Cutter) -> Read {
        let &mut Cutter { function, block, slots: slot, .. } = cutter;
        cutter.slots += 1;
        self.define(id, Definition::Local { function, block, slot, ty })
    }

    fn cut_function(&mut self, op: Op, operands: &[u32], cutter: &mut Cutter) -> Read {
        ensure(op == Op::Function, Rule::SectionOrder)?;
        let [stated, id, _, ty] = exactly(operands)?;
        let Type::Function { result, parameters } = self.declarations[self.ty(ty)?].clone() else {
            return Err(Rule::OperandType.into());
        };
        ensure(self.ty(stated)? == result, Rule::ResultType)?;
        self.define(id, Definition::Function(self.functions.len()))?;
        for &parameter in &parameters {
            let instruction = self.take(cutter)?;
            ensure(instruction.site.op == Op::FunctionParameter, Rule::BlockShape)?;
            let [stated, id] = exactly(instruction.operands)?;
            ensure(self.ty(stated)? == parameter, Rule::ResultType)?;
            self.define_local([stated, id], cutter)?;
        }
        let mut blocks = Vec::new();
        loop {
            let Instruction { site, operands } = self.take(cutter)?;
            match site.op {
                Op::Label => blocks.push(self.cut_block(exactly::<1>(operands)?[0], cutter)?),
                Op::FunctionEnd if !blocks.is_empty() => break,
                _ => return Err(Rule::BlockShape.into()),
            }
            cutter.block += 1;
        }
        for block in &mut blocks {
            self.resolve_labels(block, cutter.function).map_err(|error| error.at(block.site))?;
        }
        let (name, graph) = (self.annotations.name(id, None), Graph::new(&blocks)?);
        self.check_phis(&blocks, &graph, cutter.function)?;
        let slot_count = cutter.slots;
        self.functions.push(Function { name, result, parameters, slot_count, blocks, graph });
        Ok(())
    }

    /// The block that it gives still holds the ids of the labels in its merge instruction.
    fn cut_block(&mut self, label: Id, cutter: &mut Cutter) -> Read<Block> {
        self.define(label, Definition::Label { function: cutter.function, block: cutter.block })?;
        let (mut body, mut merge) = (cutter.next..cutter.next, Merge::None);
        let (mut phis, mut is_at_start) = (body.clone(), true);
        let mut merge_instruction = 0;
        loop {
            let Instruction { site, operands } = self.take(cutter)?;
            let fits_merge = match merge {
                Merge::None => true,
                Merge::Selection(_) => matches!(site.op, Op::BranchConditional | Op::Switch),
                Merge::Loop { .. } => matches!(site.op, Op::Branch | Op::BranchConditional),
            };
            ensure(fits_merge, Rule::MergePlacement)?;
            match site.op {
                Op::SelectionMerge => {
                    merge = Merge::Selection(exactly::<2>(operands)?[0]);
                    merge_instruction = cutter.next - 1;
                }
                Op::LoopMerge => {
                    let ([target, continue_target, _], _) = leading(operands)?;
                    merge = Merge::Loop { merge: target, continue_target };
                    merge_instruction = cutter.next - 1;
                }
                op if is_terminator(op) => {
                    let (terminator, targets) = (cutter.next - 1, SmallVec::new());
                    return Ok(Block {
                        body,
                        phis,
                        terminator,
                        site,
                        merge,
                        merge_instruction,
                        targets,
                    });
                }
                op => {
                    body.end = cutter.next;
                    match op {
                        Op::Phi => {
                            ensure(is_at_start && cutter.block > 0, Rule::BlockShape)?;
                            phis.end = body.end;
                        }
                        Op::Variable => ensure(is_at_start && cutter.block == 0, Rule::BlockShape)?,
                        // Debug information may come anywhere.
                        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                            let ([_, _, set], _) = leading(operands)?;
                            is_at_start &=
                                self.instruction_set(set)? != super::InstructionSet::Glsl;
                        }
                        _ => is_at_start = false,
                    }
                    if has_result(op)? {
                        self.define_local(leading(operands)?.0, cutter)?;
                    }
                }
            }
        }
    }

    pub(crate) fn label(&self, id: Id, within: u32) -> Read<u32> {
        match self.definition(id)? {
            Definition::Label { function, block } if function == within => Ok(block),
            _ => Err(Rule::IdKind.into()),
        }
    }

    fn resolve_labels(&self, block: &mut Block, function: u32) -> Read {
        let label = |id| self.label(id, function);
        block.merge = match block.merge {
            Merge::None => Merge::None,
            Merge::Selection(merge) => Merge::Selection(label(merge)?),
            Merge::Loop { merge, continue_target } => {
                Merge::Loop { merge: label(merge)?, continue_target: label(continue_target)? }
            }
        };
        match (block.site.op, self.instructions[block.terminator].operands) {
            (Op::Branch, &[target]) => block.targets.push(label(target)?),
            (Op::BranchConditional, &[_, yes, no] | &[_, yes, no, _, _]) => {
                ensure(yes != no || !self.is_at_least(6), Rule::Version)?;
                block.targets.extend([label(yes)?, label(no)?]);
            }
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let labels = self.cases(selector, cases)?.map(|case| case.1);
                block.targets =
                    [default].into_iter().chain(labels).map(label).collect::<Read<_>>()?;
            }
            (Op::ReturnValue, [_]) | (Op::EmitMeshTasksEXT, [_, _, _] | [_, _, _, _]) => {}
            (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR, []) => {}
            (Op::Return | Op::Kill | Op::TerminateInvocation | Op::Unreachable, []) => {}
            _ => return Err(Rule::WordCount.into()),
        }
        Ok(())
    }

    /// The literal and the label of each case of a switch. A literal is as wide as the selector.
    pub(crate) fn cases(
        &self,
        selector: Id,
        cases: &'a [u32],
    ) -> Read<impl DoubleEndedIterator<Item = (&'a [u32], Id)> + ExactSizeIterator + use<'a>> {
        let ty = match self.definition(selector)? {
            Definition::Local { ty, .. } => self.ty(ty)?,
            other => other.constant_type().ok_or(Rule::OperandType)?,
        };
        let ty = self.numeric(ty).filter(|it| it.is_scalar() && it.kind.is_integer());
        let words = ty.ok_or(Rule::OperandType)?.kind.bits().div_ceil(u32::BITS) as usize;
        ensure(cases.len().is_multiple_of(words + 1), Rule::WordCount)?;
        Ok(cases.chunks(words + 1).map(move |case| (&case[..words], case[words])))
    }

    pub(crate) fn phis(&self, block: &Block) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions[block.phis.clone()].iter().filter(|it| it.site.op == Op::Phi)
    }

    fn check_phis(&self, blocks: &[Block], graph: &Graph, function: u32) -> Read {
        let mut parents = SmallVec::<[u32; 8]>::new();
        for (index, block) in (0..).zip(blocks) {
            for phi in self.phis(block) {
                let mut check = || {
                    let (pairs, []) = phi.operands[2..].as_chunks() else {
                        return Err(Rule::WordCount.into());
                    };
                    parents.clear();
                    for &[value, parent] in pairs {
                        self.definition(value)?;
                        parents.push(self.label(parent, function)?);
                    }
                    parents.sort_unstable();
                    ensure(*parents == *graph.predecessors(index), Rule::PhiParents)
                };
                check().map_err(|error| error.at(phi.site))?;
            }
        }
        Ok(())
    }
}

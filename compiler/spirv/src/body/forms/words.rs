//! Takes the words of a function's blocks apart, and puts them together again.

use spirv::Op;

use super::graph::{Block, Exit, Graph, Merge, Phi};
use crate::module::{Id, Section, Words};

/// The instructions that end a block and have no successor.
const LEAVING: [Op; 8] = [
    Op::Return,
    Op::ReturnValue,
    Op::Kill,
    Op::Unreachable,
    Op::TerminateInvocation,
    Op::IgnoreIntersectionKHR,
    Op::TerminateRayKHR,
    Op::EmitMeshTasksEXT,
];

#[derive(PartialEq)]
pub(super) struct Instruction {
    pub(super) op: Op,
    pub(super) operands: Words,
}

impl Instruction {
    pub(super) fn new(op: Op, operands: &[u32]) -> Self {
        Self { op, operands: Words::from_slice(operands) }
    }
}

/// `words` are the back end's own, and start after the `OpLabel` of the `entry`.
pub(super) fn read(entry: Id, mut words: &[u32]) -> Graph {
    let mut blocks = vec![Block::new(entry, Exit::unreachable())];
    while let Some(&first) = words.first() {
        let instruction;
        (instruction, words) = words.split_at((first >> 16) as usize);
        let op = Op::from_u32(first & 0xFFFF).expect("the back end wrote it");
        let block = blocks.last_mut().expect("there is the entry");
        match (op, &instruction[1..]) {
            (Op::Label, &[label]) => blocks.push(Block::new(label, Exit::unreachable())),
            (Op::Phi, &[ty, id, ref sources @ ..]) => {
                block.phis.push(Phi { ty, id, sources: sources.as_chunks().0.to_vec() });
            }
            (Op::SelectionMerge, &[merge, _]) => block.merge = Merge::Selection(merge),
            (Op::LoopMerge, &[merge, continue_target, ..]) => {
                block.merge = Merge::Loop { merge, continue_target };
            }
            (Op::Branch, &[target]) => block.exit = Exit::Branch(target),
            (Op::BranchConditional, &[condition, then, otherwise]) => {
                block.exit = Exit::conditional(condition, [then, otherwise]);
            }
            (_, operands) if LEAVING.contains(&op) => {
                block.exit = Exit::Leave(Instruction::new(op, operands));
            }
            (_, operands) => block.code.push(Instruction::new(op, operands)),
        }
    }
    Graph { blocks, sites: Vec::new() }
}

/// Leaves out the `OpLabel` of the entry.
pub(super) fn write(graph: &Graph, section: &mut Section) {
    for (position, block) in graph.blocks.iter().enumerate() {
        if position > 0 {
            section.push(Op::Label, &[block.label]);
        }
        for phi in &block.phis {
            section.push_joined(Op::Phi, &[phi.ty, phi.id], phi.sources.as_flattened());
        }
        block.code.iter().for_each(|it| section.push(it.op, &it.operands));
        match block.merge {
            Merge::None => {}
            Merge::Selection(merge) => section.push(Op::SelectionMerge, &[merge, block.control]),
            Merge::Loop { merge, continue_target } => {
                section.push(Op::LoopMerge, &[merge, continue_target, block.control]);
            }
        }
        let Instruction { op, operands } = terminator(&block.exit);
        section.push(op, &operands);
    }
}

pub(super) fn terminator(exit: &Exit) -> Instruction {
    match *exit {
        Exit::Branch(target) => Instruction::new(Op::Branch, &[target]),
        Exit::Conditional { condition, targets, weights } => {
            let operands =
                [condition].into_iter().chain(targets).chain(weights.into_iter().flatten());
            Instruction { op: Op::BranchConditional, operands: operands.collect() }
        }
        Exit::Switch { selector, default, ref cases } => {
            let cases = cases.iter().flat_map(|&(literal, target)| [literal, target]);
            Instruction {
                op: Op::Switch,
                operands: [selector, default].into_iter().chain(cases).collect(),
            }
        }
        Exit::Leave(ref instruction) => Instruction::new(instruction.op, &instruction.operands),
    }
}

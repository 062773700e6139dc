//! Walks the tree and the instruction lists without trusting a link, and notes from the nesting
//! alone where each block would lead.

use super::{Violation, ensure};
use crate::{
    Block, BlockId, Construct, Function, If, IfId, Instruction, List, Loop, Parent, Region,
};

/// What a sound walk found.
pub(super) struct Structure {
    /// The blocks of the body in text order, then the exit, then those of the regions.
    pub(super) blocks: Vec<PlacedBlock>,
    /// Every if.
    pub(super) ifs: Vec<IfId>,
    /// By instruction: its rank in text order, from 1.
    pub(super) value_ranks: Vec<u32>,
    /// By block: a rank after its instructions and before those of later blocks.
    pub(super) end_ranks: Vec<u32>,
    last_rank: u32,
    loop_count: usize,
}

/// A block with its surroundings.
#[derive(Clone, Copy)]
pub(super) struct PlacedBlock {
    pub(super) block: BlockId,
    /// Where it leads without a jump.
    pub(super) fall_through: [Option<BlockId>; 2],
    /// The header of the innermost loop, and the block after that loop.
    pub(super) innermost_loop: Option<(BlockId, BlockId)>,
    pub(super) detached: bool,
}

/// The part of a list that is still to be walked.
#[derive(Clone, Copy)]
struct Pending {
    rest: List,
    parent: Parent,
    previous: Option<Construct>,
    /// Where the list's last block falls through to.
    continuation: Option<BlockId>,
    innermost_loop: Option<(BlockId, BlockId)>,
}

impl Pending {
    fn outermost(rest: List, parent: Parent, continuation: Option<BlockId>) -> Self {
        Self { rest, parent, previous: None, continuation, innermost_loop: None }
    }
}

impl Structure {
    pub(super) fn of(function: &Function) -> Result<Self, Violation> {
        let mut structure = Self {
            blocks: Vec::with_capacity(function.blocks.len()),
            ifs: Vec::with_capacity(function.ifs.len()),
            value_ranks: vec![0; function.values.slot_count()],
            end_ranks: vec![0; function.blocks.slot_count()],
            last_rank: 0,
            loop_count: 0,
        };
        let exit = function.exit;
        let stack = &mut vec![
            Pending::outermost(List { first: exit, last: exit }, Parent::Exit, None),
            Pending::outermost(function.body, Parent::Body, Some(exit)),
        ];
        structure.walk(function, stack, false)?;
        ensure(function[exit].first.is_none(), Violation::BrokenTree)?;
        // Saved sources are hints that may be stale by design.
        for (id, &Region { list, saved_sources: _ }) in function.regions.iter() {
            stack.push(Pending::outermost(list, Parent::Region(id), None));
        }
        structure.walk(function, stack, true)?;

        let value_count = structure.last_rank as usize - structure.blocks.len();
        let met = [value_count, structure.blocks.len(), structure.ifs.len(), structure.loop_count];
        let Function { values, blocks, ifs, loops, .. } = function;
        ensure(met == [values.len(), blocks.len(), ifs.len(), loops.len()], Violation::Leak)?;
        Ok(structure)
    }

    fn walk(
        &mut self,
        function: &Function,
        stack: &mut Vec<Pending>,
        in_region: bool,
    ) -> Result<(), Violation> {
        while let Some(pending) = stack.pop() {
            let block = pending.rest.first;
            let &Block {
                parent,
                previous,
                next,
                first: _,
                last: _,
                predecessors: _,
                successors: _,
                detached,
            } = function.blocks.get(block)?;
            let sound = self.end_ranks[block.index()] == 0
                && (parent, previous, detached) == (pending.parent, pending.previous, in_region)
                && next.is_none() == (block == pending.rest.last);
            ensure(sound, Violation::BrokenTree)?;
            self.rank_instructions(function, block)?;
            let fall_through = match next {
                Some(construct) => self.enter(function, construct, pending, stack)?,
                None => [pending.continuation, None],
            };
            let innermost_loop = pending.innermost_loop;
            self.blocks.push(PlacedBlock { block, fall_through, innermost_loop, detached });
        }
        Ok(())
    }

    /// Schedules a construct's lists and what follows it. Returns the blocks at which it starts.
    fn enter(
        &mut self,
        function: &Function,
        construct: Construct,
        outer: Pending,
        stack: &mut Vec<Pending>,
    ) -> Result<[Option<BlockId>; 2], Violation> {
        let resume = |before, after| {
            ensure(before == outer.rest.first, Violation::BrokenTree).map(|()| {
                let rest = List { first: after, ..outer.rest };
                Pending { rest, previous: Some(construct), ..outer }
            })
        };
        match construct {
            Construct::If(id) => {
                let &If { condition: _, hint: _, then_list, else_list, before, after } =
                    function.ifs.get(id)?;
                self.ifs.push(id);
                stack.push(resume(before, after)?);
                for (rest, parent) in [(else_list, Parent::Else(id)), (then_list, Parent::Then(id))]
                {
                    let continuation = Some(after);
                    stack.push(Pending { rest, parent, previous: None, continuation, ..outer });
                }
                Ok([Some(then_list.first), Some(else_list.first)])
            }
            Construct::Loop(id) => {
                let &Loop { hints: _, body, before, after } = function.loops.get(id)?;
                self.loop_count += 1;
                stack.push(resume(before, after)?);
                stack.push(Pending {
                    innermost_loop: Some((body.first, after)),
                    ..Pending::outermost(body, Parent::Loop(id), Some(body.first))
                });
                Ok([Some(body.first), None])
            }
        }
    }

    /// A cycle cannot go unnoticed: the instruction where it closes has two predecessors in the
    /// list, and only one `previous`.
    fn rank_instructions(&mut self, function: &Function, id: BlockId) -> Result<(), Violation> {
        let (mut behind, mut ahead) = (None, function[id].first);
        while let Some(value) = ahead {
            // The check of values covers the other fields.
            let instruction = function.values.get(value)?;
            let &Instruction {
                block,
                previous: _,
                next: _,
                opcode: _,
                ty: _,
                marks: _,
                operands: _,
                uses: _,
            } = instruction;
            let (previous, next) = (instruction.previous(), instruction.next());
            ensure(block == id && previous == behind, Violation::BrokenInstructionList)?;
            self.last_rank += 1;
            self.value_ranks[value.index()] = self.last_rank;
            (behind, ahead) = (ahead, next);
        }
        self.last_rank += 1;
        self.end_ranks[id.index()] = self.last_rank;
        ensure(function[id].last == behind, Violation::BrokenInstructionList)
    }
}

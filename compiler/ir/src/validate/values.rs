//! Checks operands: types, use lists, phi sources and dominance.

use super::structure::Structure;
use super::{Locate, Site, SitedViolation, Violation, ensure};
use crate::instruction::Operands;
use crate::typing::Typing;
use crate::{
    BlockId, Dominance, Function, Instruction, Jump, Opcode, Operand, Shader, Type, TypeError, Use,
    User, Uses, Value,
};

type Checked = Result<(), Violation>;

pub(super) fn check(
    shader: &Shader,
    function: &Function,
    structure: &Structure,
    with_dominance: bool,
) -> Result<(), SitedViolation> {
    let mut checker = Checker {
        typing: Typing { shader, function },
        function,
        structure,
        dominance: with_dominance.then(|| Dominance::new(function)),
        awaited_by: vec![None; function.blocks.slot_count()],
    };
    for placed in &structure.blocks {
        for value in function.instructions(placed.block) {
            checker.instruction(value).at(Site::Instruction(value))?;
        }
    }
    for &id in &structure.ifs {
        checker
            .condition(User::If(id), &function[id].condition, function[id].before)
            .at(Site::If(id))?;
    }
    Ok(())
}

struct Checker<'a> {
    typing: Typing<'a>,
    function: &'a Function,
    structure: &'a Structure,
    /// Absent if it is not to be checked.
    dominance: Option<Dominance>,
    /// By block: the phi being checked, until that has shown its source for the block.
    awaited_by: Vec<Option<Value>>,
}

impl Checker<'_> {
    fn instruction(&mut self, value: Value) -> Checked {
        let instruction = &self.function[value];
        let Instruction { opcode, ty, marks, operands, uses: _, block, previous: _, next: _ } =
            instruction;
        let (list, uses, previous) = (operands.list(), instruction.uses(), instruction.previous());
        self.typing.result(opcode, list, Some(*ty))?;
        let files = self.typing.shader.files.len();
        ensure(marks.line().is_none_or(|it| (it.file() as usize) < files), Violation::UnknownFile)?;
        // Edits may part the two for a while, as they may a use from its definition.
        if matches!(opcode, Opcode::Device(it) if it.ends_invocation()) && self.dominance.is_some()
        {
            let next = instruction.next().map(|next| &self.function[next].opcode);
            ensure(next == Some(&Opcode::Jump(Jump::Discard)), Violation::MissingDiscard)?;
        }
        self.operands_are_listed(User::Instruction(value), operands)?;
        self.uses_are_operands(value, uses)?;
        if let Opcode::Phi(sources) = opcode {
            ensure(previous.is_none_or(|it| self.function[it].is_phi()), Violation::PhiNotFirst)?;
            self.one_source_per_predecessor(value, *block, sources)?;
            let mut sources = sources.iter().zip(list);
            return sources
                .try_for_each(|(&source, &operand)| self.available_at_end(operand, source));
        }
        let rank = self.structure.value_ranks[value.index()];
        list.iter().try_for_each(|&operand| self.available(operand, *block, rank))
    }

    fn condition(&self, user: User, operands: &Operands, before: BlockId) -> Checked {
        let &[condition] = operands.list() else { return Err(TypeError::OperandCount.into()) };
        self.typing.expect(condition, Type::BOOL)?;
        self.operands_are_listed(user, operands)?;
        self.available_at_end(condition, before)
    }

    fn operands_are_listed(&self, user: User, operands: &Operands) -> Checked {
        let (list, positions) = (operands.list(), operands.positions());
        ensure(list.len() == positions.len(), Violation::MissingUse)?;
        for (index, (operand, &position)) in (0..).zip(list.iter().zip(positions)) {
            if let &Operand::Value(value) = operand {
                let listed = self.function.values.get(value)?.uses().get(position);
                ensure(listed == Some(Use { user, index }), Violation::MissingUse)?;
            }
        }
        Ok(())
    }

    fn uses_are_operands(&self, value: Value, uses: Uses<'_>) -> Checked {
        for (position, Use { user, index }) in (0..).zip(uses.iter()) {
            let operands = match user {
                User::Instruction(user) => self.function.values.get(user).map(|it| &it.operands),
                User::If(user) => self.function.ifs.get(user).map(|it| &it.condition),
            };
            let reads_value = operands.is_ok_and(|operands| {
                operands.list().get(index as usize) == Some(&Operand::Value(value))
                    && operands.positions().get(index as usize) == Some(&position)
            });
            ensure(reads_value, Violation::SurplusUse)?;
        }
        Ok(())
    }

    fn one_source_per_predecessor(
        &mut self,
        phi: Value,
        block: BlockId,
        sources: &[BlockId],
    ) -> Checked {
        let predecessors = &self.function[block].predecessors;
        for predecessor in predecessors {
            self.awaited_by[predecessor.index()] = Some(phi);
        }
        for &source in sources {
            self.function.blocks.get(source)?;
            let awaited = self.awaited_by[source.index()].take() == Some(phi);
            ensure(awaited, Violation::SurplusPhiSource(source))?;
        }
        let missing = predecessors.iter().find(|block| self.awaited_by[block.index()].is_some());
        missing.map_or(Ok(()), |&block| Err(Violation::MissingPhiSource(block)))
    }

    fn available_at_end(&self, operand: Operand, block: BlockId) -> Checked {
        self.available(operand, block, self.structure.end_ranks[block.index()])
    }

    /// Whether `operand` may be read in `block`, at `rank`.
    ///
    /// In unreachable code dominance means nothing, but text order still holds, so no pass ever
    /// meets a value that is made of itself. What a region may read depends on where it will go.
    fn available(&self, operand: Operand, block: BlockId, rank: u32) -> Checked {
        let (Operand::Value(value), Some(dominance)) = (operand, &self.dominance) else {
            return Ok(());
        };
        if self.function[block].detached {
            return Ok(());
        }
        let home = self.function[value].block;
        ensure(!self.function[home].detached, Violation::DetachedValue)?;
        ensure(self.structure.value_ranks[value.index()] < rank, Violation::UseBeforeDefinition)?;
        let dominated = dominance.dominates(home, block) || !dominance.is_reachable(block);
        ensure(dominated, Violation::NotDominated)
    }
}

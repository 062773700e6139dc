//! The unchecked steps that keep instruction lists and use lists linked.

use smallvec::SmallVec;

use super::Position;
use crate::instruction::Operands;
use crate::{BlockId, Function, Instruction, Opcode, Operand, Type, Use, User, Value};

impl Function {
    pub(super) fn add_instruction(
        &mut self,
        at: Position,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
    ) -> Value {
        let value = self.values.upcoming();
        let block = &mut self.blocks[at.block];
        let previous = match at.next {
            Some(next) => self.values[next].previous.replace(value),
            None => block.last.replace(value),
        };
        match previous {
            Some(previous) => self.values[previous].next = Some(value),
            None => block.first = Some(value),
        }
        // Filling it in where it lies saves a copy of the whole instruction.
        let Position { block, next } = at;
        self.values.add_with(|| Instruction {
            opcode,
            ty,
            operands: Operands::default(),
            uses: SmallVec::new(),
            block,
            previous,
            next,
        });
        for (index, &operand) in (0..).zip(operands) {
            let mut position = 0;
            if let Operand::Value(used) = operand {
                let uses = &mut self.values[used].uses;
                position = uses.len() as u32;
                uses.push(Use { user: User::Instruction(value), index });
            }
            let linked = &mut self.values[value].operands;
            linked.list.push(operand);
            linked.use_positions.push(position);
        }
        value
    }

    /// Deletes an instruction that has no uses but its own.
    pub(super) fn delete_instruction(&mut self, value: Value) {
        self.clear_operands(User::Instruction(value));
        let Instruction { block, previous, next, .. } = self[value];
        self.chain(block, previous, next);
        self.values.discard(value);
    }

    /// Makes two instructions neighbours; `None` stands for an end of the block.
    fn chain(&mut self, block: BlockId, previous: Option<Value>, next: Option<Value>) {
        match previous {
            Some(previous) => self.values[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.values[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Moves the instructions from `first` up to `end`, or else to the end of their block, into
    /// another block.
    pub(super) fn move_instructions(
        &mut self,
        first: Option<Value>,
        end: Option<Value>,
        to: Position,
    ) {
        let mut remaining = first;
        while let Some(value) = remaining.filter(|_| remaining != end) {
            let Instruction { block, previous, next, .. } = self[value];
            self.chain(block, previous, next);
            self.place(value, to);
            remaining = next;
        }
    }

    fn place(&mut self, value: Value, at: Position) {
        let previous = at.next.map_or(self[at.block].last, |next| self[next].previous);
        self.values[value].block = at.block;
        self.chain(at.block, previous, Some(value));
        self.chain(at.block, Some(value), at.next);
    }

    fn operands_mut(&mut self, user: User) -> &mut Operands {
        match user {
            User::Instruction(value) => &mut self.values[value].operands,
            User::If(id) => &mut self.ifs[id].condition,
        }
    }

    pub(super) fn push_operand(&mut self, user: User, operand: Operand) {
        let operands = self.operands_mut(user);
        let index = operands.list.len() as u32;
        operands.list.push(operand);
        operands.use_positions.push(0);
        self.record_use(Use { user, index }, operand);
    }

    pub(super) fn write_operand(&mut self, at: Use, operand: Operand) {
        self.forget_use(at);
        self.operands_mut(at.user).list[at.index as usize] = operand;
        self.record_use(at, operand);
    }

    pub(super) fn pop_operand(&mut self, user: User) -> Option<Operand> {
        let index = self.operands_mut(user).list.len().checked_sub(1)? as u32;
        self.forget_use(Use { user, index });
        let operands = self.operands_mut(user);
        operands.use_positions.pop();
        operands.list.pop()
    }

    pub(super) fn clear_operands(&mut self, user: User) {
        while self.pop_operand(user).is_some() {}
    }

    /// Makes every use of `value` read `replacement`, which is something else.
    pub(super) fn redirect_uses(&mut self, value: Value, replacement: Operand) {
        for at in std::mem::take(&mut self.values[value].uses) {
            self.operands_mut(at.user).list[at.index as usize] = replacement;
            self.record_use(at, replacement);
        }
    }

    fn record_use(&mut self, at: Use, operand: Operand) {
        if let Operand::Value(value) = operand {
            let uses = &mut self.values[value].uses;
            let position = uses.len() as u32;
            uses.push(at);
            self.operands_mut(at.user).use_positions[at.index as usize] = position;
        }
    }

    fn forget_use(&mut self, at: Use) {
        let operands = self.operands_mut(at.user);
        let position = operands.use_positions[at.index as usize];
        let Operand::Value(value) = operands.list[at.index as usize] else { return };
        let uses = &mut self.values[value].uses;
        uses.swap_remove(position as usize);
        if let Some(&moved) = uses.get(position as usize) {
            self.operands_mut(moved.user).use_positions[moved.index as usize] = position;
        }
    }
}

//! The unchecked steps that keep instruction lists and use lists linked.

use smallvec::SmallVec;

use crate::instruction::Operands;
use crate::{BlockId, Function, Instruction, Opcode, Operand, Type, Use, User, Value};

impl Function {
    /// Creates an instruction in `block`, before `next` or else last.
    pub(crate) fn add_instruction(
        &mut self,
        block: BlockId,
        next: Option<Value>,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
    ) -> Value {
        let previous = next.map_or(self[block].last, |next| self[next].previous);
        let value = self.values.add(Instruction {
            opcode,
            ty,
            operands: Operands::default(),
            uses: SmallVec::new(),
            block,
            previous,
            next,
        });
        self.chain(block, previous, Some(value));
        self.chain(block, Some(value), next);
        for &operand in operands {
            self.push_operand(User::Instruction(value), operand);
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
    pub(super) fn chain(&mut self, block: BlockId, previous: Option<Value>, next: Option<Value>) {
        match previous {
            Some(previous) => self.values[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.values[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Moves `first` and the instructions after it to the end of another block.
    pub(super) fn move_instructions(&mut self, first: Value, target: BlockId) {
        let Instruction { block: source, previous, .. } = self[first];
        let last = self[source].last;
        self.chain(source, previous, None);
        self.chain(target, self[target].last, Some(first));
        self.blocks[target].last = last;
        let mut next = Some(first);
        while let Some(value) = next {
            self.values[value].block = target;
            next = self[value].next;
        }
    }

    fn operands_mut(&mut self, user: User) -> &mut Operands {
        match user {
            User::Instruction(value) => &mut self.values[value].operands,
            User::If(id) => &mut self.ifs[id].condition,
        }
    }

    pub(crate) fn push_operand(&mut self, user: User, operand: Operand) {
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

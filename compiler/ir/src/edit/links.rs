//! The unchecked steps that keep instruction lists and use lists linked.

use smallvec::SmallVec;

use super::Position;
use crate::handle::Slot;
use crate::instruction::{Marks, Operands};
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
        let Position { block, next } = at;
        let previous = match next {
            Some(next) => {
                let previous = self.values[next].previous.replace(value.into());
                previous.map(|slot| slot.beside(value))
            }
            None => self.blocks[block].last.replace(value),
        };
        match previous {
            Some(previous) => self.values[previous].next = Some(value.into()),
            None => self.blocks[block].first = Some(value),
        }
        let user = User::Instruction(value);
        let operands =
            Operands::new(operands, |index, operand| self.list_use(Use { user, index }, operand));
        self.values.add(Instruction {
            opcode,
            ty,
            marks: Marks::default(),
            operands,
            uses: SmallVec::new(),
            block,
            previous: previous.map(Slot::from),
            next: next.map(Slot::from),
        })
    }

    /// Deletes an instruction that has no uses but its own.
    pub(super) fn delete_instruction(&mut self, value: Value) {
        self.clear_operands(User::Instruction(value));
        let deleted = self.values.discard(value);
        self.chain(deleted.block, deleted.previous(), deleted.next());
    }

    /// Makes two instructions neighbours; `None` stands for an end of the block.
    fn chain(&mut self, block: BlockId, previous: Option<Value>, next: Option<Value>) {
        match previous {
            Some(previous) => self.values[previous].next = next.map(Slot::from),
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.values[next].previous = previous.map(Slot::from),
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
            let moved = &self[value];
            remaining = moved.next();
            self.chain(moved.block, moved.previous(), remaining);
            self.place(value, to);
        }
    }

    fn place(&mut self, value: Value, at: Position) {
        let previous = at.next.map_or(self[at.block].last, |next| self[next].previous());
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
        let index = self.operands_mut(user).grow();
        self.record_use(Use { user, index }, operand);
    }

    pub(super) fn write_operand(&mut self, at: Use, operand: Operand) {
        self.forget_use(at);
        self.record_use(at, operand);
    }

    pub(super) fn pop_operand(&mut self, user: User) -> Option<Operand> {
        let index = self.operands_mut(user).list().len().checked_sub(1)? as u32;
        self.forget_use(Use { user, index });
        self.operands_mut(user).pop()
    }

    pub(super) fn clear_operands(&mut self, user: User) {
        for index in (0..self.operands_mut(user).list().len() as u32).rev() {
            self.forget_use(Use { user, index });
        }
        *self.operands_mut(user) = Operands::NONE;
    }

    /// Makes every use of `value` read `replacement`, which is something else.
    pub(super) fn redirect_uses(&mut self, value: Value, replacement: Operand) {
        let Instruction { ref mut uses, block, .. } = self.values[value];
        for stored in std::mem::take(uses) {
            self.record_use(stored.beside(block), replacement);
        }
    }

    /// Sets an operand that no use list records, and records it.
    fn record_use(&mut self, at: Use, operand: Operand) {
        let position = self.list_use(at, operand);
        let stored = self.operands_mut(at.user).at(at.index);
        (*stored.0, *stored.1) = (operand, position);
    }

    /// Adds to a value's use list, and gives the position there. A constant has no list.
    #[inline]
    fn list_use(&mut self, at: Use, operand: Operand) -> u32 {
        let Operand::Value(value) = operand else { return 0 };
        let uses = &mut self.values[value].uses;
        let position = uses.len() as u32;
        uses.push(at.into());
        position
    }

    fn forget_use(&mut self, at: Use) {
        let (&mut operand, &mut position) = self.operands_mut(at.user).at(at.index);
        let Operand::Value(value) = operand else { return };
        let used = &mut self.values[value];
        used.uses.swap_remove(position as usize);
        if let Some(moved) = used.uses().get(position) {
            *self.operands_mut(moved.user).at(moved.index).1 = position;
        }
    }
}

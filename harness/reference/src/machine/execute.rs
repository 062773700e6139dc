//! The instruction loop, and control flow.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use shakedown_syntax::Span;

use super::{Flow, Frame, Machine, Nest, Pause};
use crate::code::Instruction;
use crate::hazard::HazardCause;
use crate::scope::{Scope, Writes};
use crate::value::Value;

impl Machine<'_> {
    /// Runs the current invocation until it ends, or needs the pipeline or other invocations.
    pub(super) fn execute(&mut self) -> Flow<Pause> {
        self.run::<false>()
    }

    /// With `IS_ONE` it runs one instruction, and says that the invocation waits.
    pub(super) fn run<const IS_ONE: bool>(&mut self) -> Flow<Pause> {
        let code = &self.program.code;
        loop {
            let (instruction, span) =
                (&code.instructions[self.current.next], code.spans[self.current.next]);
            self.current.next += 1;
            self.journal.burn(1, span)?;
            match *instruction {
                Instruction::Push(value) => self.push_literal(value, span),
                Instruction::Zeros(shape) => self.push_zeros(shape),
                Instruction::Pop(count) => self.current.stack.truncate(self.below(count)),
                Instruction::Duplicate(count) => self.duplicate(count),
                Instruction::Shuffle { count, first, picked } => {
                    self.shuffle(count, &code.picks[first as usize..][..picked as usize]);
                }
                Instruction::Compute(ref operation) => self.compute(operation, span),
                Instruction::Equal { count, negated } => self.equal(count, negated, span),
                Instruction::Narrow { count, kind, precision } => {
                    self.narrow(count, kind, precision, span);
                }
                Instruction::Limit { count, bits } => self.limit(count, bits, span),
                Instruction::Input(builtin) => self.input(builtin, span)?,
                Instruction::Load(ref access) => {
                    self.load(access, span)?;
                    self.admit(access.count, span);
                }
                Instruction::Store { ref access, keep } => self.store(access, keep, span)?,
                Instruction::CopyOut { ref access, is_first } => {
                    self.copy_out(access, is_first, span)?;
                }
                Instruction::Unset { offset, count, cause } => {
                    self.unset(offset, count, cause, span)
                }
                Instruction::RequireUniform(why) => self.require_uniform(why, span)?,
                Instruction::Index { ref base, steps, index_type, temporary } => {
                    self.index(base, steps, index_type, temporary, span)?;
                }
                Instruction::RuntimeLength { ref base, stride } => self.push_length(base, stride),
                Instruction::Atomic { ref address, atomic, used } => {
                    self.memory_atomic(address, atomic, used, span)?;
                }
                Instruction::Texture(texture) => self.texture(texture, span)?,
                Instruction::ReachImages { alias, count } => {
                    self.reach_images(alias, count, span)?
                }
                Instruction::ImageSize(shape) => self.image_size(shape)?,
                Instruction::ImageLoad(image) => self.image_load(image, span)?,
                Instruction::ImageStore(image) => self.image_store(image, span)?,
                Instruction::ImageAtomic { image, atomic, used } => {
                    self.image_atomic(image, atomic, used, span)?;
                }
                Instruction::Dereference { shape, alignment, temporary } => {
                    self.dereference(shape, alignment, temporary, span)?;
                }
                Instruction::MemoryBarrier(writes) => {
                    self.current.pending.complete(writes, Scope::Device)
                }
                Instruction::ScopedBarrier { waits } if self.scoped_barrier(waits)? => break,
                Instruction::ScopedBarrier { .. } => {}
                Instruction::Ballot(function) => self.on_ballot(function, span)?,
                Instruction::Demote => self.demote(span),
                Instruction::IsHelper => self.push_is_helper(),
                Instruction::FirstOperand => self.current.operands.begin(self.current.frames.len()),
                Instruction::SecondOperand => self.current.operands.switch(),
                Instruction::EndOperands => self.end_operands(span)?,
                Instruction::Statement(number) => self.journal.counts[number as usize] += 1,
                Instruction::Trace { object, expression, count } => {
                    self.trace(object, expression, count)
                }
                Instruction::Jump(target) => self.current.next = target as usize,
                Instruction::Branch { when, target } => self.branch(when, target)?,
                Instruction::Case(target) => self.case(target)?,
                Instruction::EnterLoop => self.enter(0),
                Instruction::EnterSwitch => self.enter_switch(),
                Instruction::Detour => self.detour(),
                Instruction::NextIteration => self.next_iteration(),
                Instruction::ExitLoop => drop(self.current.iterations.pop()),
                Instruction::Call(function) => self.call(code.functions[function as usize]),
                Instruction::Return => self.leave(),
                Instruction::PushFault { fault, count } => self.push_fault(fault, count, span),
                Instruction::GiveUp(reason) => return Err(self.journal.give_up(reason, span)),
                Instruction::Fault(fault) => {
                    self.journal.decide(Value::from_fault(fault, span))?;
                }
                Instruction::Barrier => {
                    self.current.pending.complete(Writes::SHARED, Scope::Workgroup);
                    break;
                }
                Instruction::Derivative(_) | Instruction::Exchange(_) => break,
                Instruction::Emit => return Ok(Pause::Emit),
                Instruction::EndPrimitive => return Ok(Pause::EndPrimitive),
                Instruction::Discard => return Ok(Pause::Discard),
                Instruction::Halt => return Ok(Pause::Halt),
            }
            if IS_ONE {
                break;
            }
        }
        Ok(Pause::Barrier)
    }

    #[inline(always)]
    fn branch(&mut self, when: bool, target: u32) -> Flow {
        if let Some(Value::Unknown(_)) = self.current.stack.last()
            && !self.journal.is_survey()
        {
            return self.follow_both_ways(target);
        }
        if (self.pop_decided()? != 0) == when {
            self.current.next = target as usize;
        }
        Ok(())
    }

    fn enter(&mut self, way: u64) {
        self.current.iterations.push(Nest { start: self.current.next as u32, iteration: 0, way });
    }

    fn enter_switch(&mut self) {
        match self.current.stack.last() {
            Some(&Value::Bits(selector)) => self.enter(selector),
            _ => self.enter(0),
        }
    }

    fn detour(&mut self) {
        if let Some(Nest { iteration, way, .. }) = self.current.iterations.last_mut() {
            *way = FxBuildHasher.hash_one((*way, *iteration, self.current.next));
        }
    }

    fn next_iteration(&mut self) {
        if let Some(Nest { iteration, .. }) = self.current.iterations.last_mut() {
            *iteration = iteration.wrapping_add(1);
        }
    }

    fn case(&mut self, target: u32) -> Flow {
        let (label, selector) = (self.pop_decided()?, self.pop_decided()?);
        if label == selector {
            self.current.next = target as usize;
        } else {
            self.current.stack.push(Value::Bits(selector));
        }
        Ok(())
    }

    fn call(&mut self, entry: u32) {
        let current = &mut self.current;
        current.frames.push(Frame { return_to: current.next, loops: current.iterations.len() });
        current.next = entry as usize;
    }

    fn leave(&mut self) {
        if let Some(Frame { return_to, loops }) = self.current.frames.pop() {
            self.current.next = return_to;
            self.current.iterations.truncate(loops);
        }
    }

    fn end_operands(&mut self, span: Span) -> Flow {
        self.journal.charge(self.current.operands.open_entries() as u32);
        if self.current.operands.end() {
            self.journal.damage(HazardCause::OperandOrder, span)?;
        }
        Ok(())
    }
}

//! The instruction loop, and the instructions that use only the stack.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use shakedown_syntax::Span;
use shakedown_typed_tree::Precision;

use super::{Flow, Frame, Machine, Nest, Pause};
use crate::arithmetic::{Failure, Function, Operands, Operation, all_equal, narrow};
use crate::code::Instruction;
use crate::hazard::{Doubt, Fault, HazardCause, Reason};
use crate::layout::ShapeId;
use crate::scalar::{Integer, ScalarType};
use crate::scope::{Scope, Writes};
use crate::value::Value;

impl Machine<'_> {
    /// Runs the current invocation until it ends, or needs the pipeline or other invocations.
    pub(super) fn execute(&mut self) -> Flow<Pause> {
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
                Instruction::Duplicate(count) => {
                    let start = self.below(count);
                    self.current.stack.extend_from_within(start..);
                }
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
                    self.journal.charge(count);
                    let unset = Value::unset(cause, span);
                    self.current.memory[offset as usize..][..count as usize].fill(unset);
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
                Instruction::ImageSize => self.image_size()?,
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
                Instruction::ScopedBarrier { waits } => {
                    if self.scoped_barrier(waits)? {
                        return Ok(Pause::Barrier);
                    }
                }
                Instruction::Ballot(function) => self.on_ballot(function, span)?,
                Instruction::Demote => self.demote(span),
                Instruction::IsHelper => {
                    self.current.stack.push(Value::from_bool(self.current.is_helper))
                }
                Instruction::FirstOperand => self.current.operands.begin(self.current.frames.len()),
                Instruction::SecondOperand => self.current.operands.switch(),
                Instruction::EndOperands => self.end_operands(span)?,
                Instruction::Statement(number) => self.journal.counts[number as usize] += 1,
                Instruction::Trace { object, expression, count } => {
                    self.trace(object, expression, count)
                }
                Instruction::Jump(target) => self.current.next = target as usize,
                Instruction::Branch { when, target } => {
                    if (self.pop_decided()? != 0) == when {
                        self.current.next = target as usize;
                    }
                }
                Instruction::Case(target) => self.case(target)?,
                Instruction::EnterLoop => self.enter(0),
                Instruction::EnterSwitch => match self.current.stack.last() {
                    Some(&Value::Bits(selector)) => self.enter(selector),
                    _ => self.enter(0),
                },
                Instruction::Detour => {
                    if let Some(Nest { iteration, way, .. }) = self.current.iterations.last_mut() {
                        *way = FxBuildHasher.hash_one((*way, *iteration, self.current.next));
                    }
                }
                Instruction::NextIteration => {
                    if let Some(Nest { iteration, .. }) = self.current.iterations.last_mut() {
                        *iteration = iteration.wrapping_add(1);
                    }
                }
                Instruction::ExitLoop => drop(self.current.iterations.pop()),
                Instruction::Call(function) => self.call(code.functions[function as usize]),
                Instruction::Return => self.leave(),
                Instruction::PushFault { fault, count } => {
                    let value = self.journal.settle(Err(fault), span);
                    self.push_copies(value, count);
                }
                Instruction::GiveUp(reason) => return Err(self.journal.give_up(reason, span)),
                Instruction::Fault(fault) => {
                    self.journal.decide(Value::from_fault(fault, span))?;
                }
                Instruction::Barrier => {
                    self.current.pending.complete(Writes::SHARED, Scope::Workgroup);
                    return Ok(Pause::Barrier);
                }
                Instruction::Derivative(_) | Instruction::Exchange(_) => return Ok(Pause::Barrier),
                Instruction::Emit => return Ok(Pause::Emit),
                Instruction::EndPrimitive => return Ok(Pause::EndPrimitive),
                Instruction::Discard => return Ok(Pause::Discard),
                Instruction::Halt => return Ok(Pause::Halt),
            }
        }
    }

    /// Where the top `count` scalars of the stack start.
    pub(super) fn below(&self, count: u32) -> usize {
        self.current.stack.len() - count as usize
    }

    pub(super) fn pop(&mut self) -> Value {
        self.current.stack.pop().unwrap_or(Value::ZERO)
    }

    pub(super) fn pop_decided(&mut self) -> Flow<u64> {
        let value = match self.pop() {
            Value::Pointer(_) => Value::from_fault(crate::pointer::OPEN, self.span()),
            value => value,
        };
        self.journal.decide(value)
    }

    /// Pops a unit, a coordinate or a level, which is an `int` wherever GLSL takes one.
    pub(super) fn pop_word(&mut self) -> Flow<u32> {
        self.pop_decided().map(|bits| bits as u32)
    }

    fn push_copies(&mut self, value: Value, count: u32) {
        self.journal.charge(count);
        self.current.stack.extend(std::iter::repeat_n(value, count as usize));
    }

    fn push_zeros(&mut self, shape: ShapeId) {
        let shapes = &self.program.interface.shapes;
        self.journal.charge(shapes[shape].scalars);
        self.current.stack.extend(shapes.zeros(shape));
    }

    #[inline]
    fn push_literal(&mut self, value: Value, span: Span) {
        self.current.stack.push(value);
        self.admit(1, span);
    }

    /// Takes from the top `count` scalars those values that the API does not have.
    #[inline]
    fn admit(&mut self, count: u32, span: Span) {
        let model = self.journal.model;
        if !model.has_infinities() {
            let start = self.below(count);
            for value in &mut self.current.stack[start..] {
                if let Err(fault) = model.admit(*value) {
                    *value = self.journal.settle(Err(fault), span);
                }
            }
        }
    }

    /// Removes the scalars from `start` to `end`, which those above have replaced.
    fn close_gap(&mut self, start: usize, end: usize) {
        let stack = &mut self.current.stack;
        stack.copy_within(end.., start);
        stack.truncate(stack.len() - (end - start));
    }

    fn trace(&mut self, object: u32, expression: u32, count: u32) {
        let start = self.below(count);
        let first = &mut self.journal.traces[object as usize][expression as usize];
        if first.is_empty() {
            first.extend(&self.current.stack[start..]);
        }
    }

    fn shuffle(&mut self, count: u32, picks: &[u8]) {
        let (start, end) = (self.below(count), self.below(0));
        for &pick in picks {
            self.current.stack.push(self.current.stack[start + usize::from(pick)]);
        }
        self.close_gap(start, end);
    }

    /// An operation on two scalars that are not on the stack.
    pub(super) fn combine(
        &mut self,
        operation: &Operation,
        left: Value,
        right: Value,
        span: Span,
    ) -> Value {
        self.current.stack.extend([left, right]);
        self.compute(operation, span);
        self.pop()
    }

    /// Most operations are on two known integers, so those are done in place.
    #[inline(always)]
    fn compute(&mut self, operation: &Operation, span: Span) {
        if let Function::Binary(op) = operation.function
            && operation.starts[4] == 2
            && !operation.kind.is_floating()
            && let [.., Value::Bits(left), Value::Bits(right)] = &mut self.current.stack[..]
            && let Ok(result) = operation.on_bits(op, *left, *right)
        {
            *left = result;
            self.current.stack.pop();
        } else {
            self.compute_components(operation, span);
        }
    }

    #[inline(never)]
    fn compute_components(&mut self, operation: &Operation, span: Span) {
        let (start, end) = (self.below(operation.starts[4].into()), self.below(0));
        for result in 0..usize::from(operation.results) {
            for index in 0..usize::from(operation.components) {
                let values = &self.current.stack[start..end];
                let operands = Operands { operation, values, model: self.journal.model };
                let value = match operands.compute(result, index, span) {
                    Ok(value) => value,
                    Err(Failure::Inherited(position)) => values[position],
                    Err(Failure::Fault(fault)) => {
                        self.journal.settle_from(fault, operands.sources(index), span)
                    }
                };
                if let Value::Float(float) = &value {
                    let is_wide = |value: &Value| matches!(value, Value::Float(x) if x.is_wide());
                    if operation.function.has_steps() && float.point().is_none() {
                        self.journal.note(Reason::Rounding, span);
                    } else if float.origin() == (Doubt { reason: Reason::Comparison, span }) {
                        self.journal.note(Reason::Comparison, span);
                    } else if float.is_wide() && !values.iter().any(is_wide) {
                        self.journal.note(Reason::WideInterval, span);
                    }
                }
                self.current.stack.push(value);
            }
        }
        self.journal.charge(u32::from(operation.components) - 1);
        self.close_gap(start, end);
    }

    fn equal(&mut self, count: u32, negated: bool, span: Span) {
        let start = self.below(2 * count);
        let values = &self.current.stack[start..];
        let value = match all_equal(values) {
            Ok(equal) => Value::from_bool(equal != negated),
            Err(Failure::Inherited(position)) => values[position],
            Err(Failure::Fault(fault)) => {
                self.journal.settle_from(fault, values.iter().filter_map(Value::float), span)
            }
        };
        self.current.stack.truncate(start);
        self.current.stack.push(value);
    }

    fn narrow(&mut self, count: u32, kind: ScalarType, precision: Precision, span: Span) {
        let start = self.below(count);
        for value in &mut self.current.stack[start..] {
            *value = match narrow(*value, kind, precision) {
                Ok(Value::Float(float)) => Value::Float(float.or_from(Reason::Inexact, span)),
                Ok(other) => other,
                Err(fault) => self.journal.settle_from(fault, value.float().into_iter(), span),
            };
        }
    }

    fn limit(&mut self, count: u32, bits: u32, span: Span) {
        let start = self.below(count);
        for value in &mut self.current.stack[start..] {
            if matches!(*value, Value::Bits(int) if Integer::of(ScalarType::INT).number(int).unsigned_abs() >> bits != 0)
            {
                *value =
                    self.journal.settle(Err(Fault::Undefined(HazardCause::PrecisionRange)), span);
            }
        }
    }

    fn enter(&mut self, way: u64) {
        self.current.iterations.push(Nest { start: self.current.next as u32, iteration: 0, way });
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

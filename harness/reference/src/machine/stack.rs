//! The instructions that use only the stack.

use shakedown_syntax::Span;
use shakedown_typed_tree::Precision;

use super::{Flow, Machine};
use crate::arithmetic::{Common, Failure, Function, Operands, Operation, all_equal, narrow};
use crate::hazard::{Doubt, Fault, HazardCause, Reason};
use crate::layout::ShapeId;
use crate::pointer;
use crate::scalar::{Integer, ScalarType};
use crate::value::Value;

impl Machine<'_> {
    /// Where the top `count` scalars of the stack start.
    #[inline]
    pub(super) fn below(&self, count: u32) -> usize {
        self.current.stack.len() - count as usize
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Value {
        self.current.stack.pop().unwrap_or(Value::ZERO)
    }

    #[inline]
    pub(super) fn pop_decided(&mut self) -> Flow<u64> {
        match self.pop() {
            Value::Bits(bits) => Ok(bits),
            Value::Pointer(_) => self.journal.decide(Value::from_fault(pointer::OPEN, self.span())),
            value => self.journal.decide(value),
        }
    }

    /// Pops a unit, a coordinate or a level, which is an `int` wherever GLSL takes one.
    pub(super) fn pop_word(&mut self) -> Flow<u32> {
        self.pop_decided().map(|bits| bits as u32)
    }

    #[inline]
    pub(super) fn duplicate(&mut self, count: u32) {
        let start = self.below(count);
        self.current.stack.extend_from_within(start..);
    }

    pub(super) fn push_fault(&mut self, fault: Fault, count: u32, span: Span) {
        let value = self.journal.settle(Err(fault), span);
        self.journal.charge(count);
        self.current.stack.extend(std::iter::repeat_n(value, count as usize));
    }

    pub(super) fn push_zeros(&mut self, shape: ShapeId) {
        let shapes = &self.program.interface.shapes;
        self.journal.charge(shapes[shape].scalars);
        self.current.stack.extend(shapes.zeros(shape));
    }

    #[inline]
    pub(super) fn push_literal(&mut self, value: Value, span: Span) {
        self.current.stack.push(value);
        self.admit(1, span);
    }

    /// Takes from the top `count` scalars those values that the API does not have.
    #[inline]
    pub(super) fn admit(&mut self, count: u32, span: Span) {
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

    pub(super) fn trace(&mut self, object: u32, expression: u32, count: u32) {
        let start = self.below(count);
        let first = &mut self.journal.traces[object as usize][expression as usize];
        if first.is_empty() {
            first.extend(&self.current.stack[start..]);
        }
    }

    pub(super) fn shuffle(&mut self, count: u32, picks: &[u8]) {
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
    pub(super) fn compute(&mut self, operation: &Operation, span: Span) {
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
        let (model, common) = (self.journal.model, &Common::default());
        for result in 0..usize::from(operation.results) {
            for index in 0..usize::from(operation.components) {
                let values = &self.current.stack[start..end];
                let operands = Operands { operation, values, model, common };
                let value = match operands.compute(result, index, span) {
                    Ok(value) => value,
                    Err(fault) => {
                        let sources = operands.sources(index).copied();
                        let read = operands.positions(index).map(|position| &values[position]);
                        self.journal.settle_from(fault, sources, span).worsened_by(read)
                    }
                };
                if let Value::Unknown(_) = value {
                    self.journal.has_hidden_hazard |=
                        value.mere_doubt().is_some() && operands.hides_hazard(index);
                }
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

    pub(super) fn equal(&mut self, count: u32, negated: bool, span: Span) {
        let start = self.below(2 * count);
        let values = &self.current.stack[start..];
        let value = match all_equal(values) {
            Ok(equal) => Value::from_bool(equal != negated),
            Err(Failure::Inherited(position)) => values[position],
            Err(Failure::Fault(fault)) => {
                self.journal.settle_from(fault, values.iter().filter_map(Value::float), span)
            }
        };
        let value = value.worsened_by(values.iter());
        self.current.stack.truncate(start);
        self.current.stack.push(value);
    }

    pub(super) fn narrow(
        &mut self,
        count: u32,
        kind: ScalarType,
        precision: Precision,
        span: Span,
    ) {
        let start = self.below(count);
        for value in &mut self.current.stack[start..] {
            *value = match narrow(*value, kind, precision) {
                Ok(Value::Float(float)) => Value::Float(float.or_from(Reason::Inexact, span)),
                Ok(other) => other,
                Err(fault) => self.journal.settle_from(fault, value.float().into_iter(), span),
            };
        }
    }

    pub(super) fn limit(&mut self, count: u32, bits: u32, span: Span) {
        let start = self.below(count);
        for value in &mut self.current.stack[start..] {
            if matches!(*value, Value::Bits(int) if Integer::of(ScalarType::INT).number(int).unsigned_abs() >> bits != 0)
            {
                *value =
                    self.journal.settle(Err(Fault::Undefined(HazardCause::PrecisionRange)), span);
            }
        }
    }
}

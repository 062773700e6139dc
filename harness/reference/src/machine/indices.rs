//! Turns indices into offsets, and checks them against lengths.

use shakedown_syntax::Span;

use super::{Flow, Machine};
use crate::code::{Address, Space, Steps};
use crate::hazard::{Hazard, HazardCause};
use crate::layout::{OFFSET_BITS, OFFSET_MASK};
use crate::run::Ending;
use crate::scalar::{Integer, ScalarType};
use crate::value::Value;

impl Machine<'_> {
    /// The number of elements that fit between `start` and the end of its buffer.
    fn runtime_length(&mut self, start: u64, stride: u32) -> u32 {
        let size = self.buffer_at(start).map_or(0, |buffer| self.buffer(buffer).size());
        size.min(OFFSET_MASK as u32).saturating_sub((start & OFFSET_MASK) as u32) / stride
    }

    pub(super) fn push_length(&mut self, base: &Address, stride: u32) {
        let length = self.runtime_length(self.resolve(base), stride);
        self.current.stack.push(Value::from_uint(length));
    }

    pub(super) fn index(
        &mut self,
        base: &Address,
        steps: Steps,
        index_type: ScalarType,
        temporary: u32,
        span: Span,
    ) -> Flow {
        let index = u32::try_from(Integer::of(index_type).number(self.pop_decided()?));
        let mut start = self.resolve(base);
        let steps = match steps {
            Steps::Descriptors(resource) => {
                let elements = &self.program.interface.resources[resource as usize].elements;
                if elements.is_empty() {
                    let cause = HazardCause::UnboundDescriptor;
                    // Not even a survey has an element to go on with.
                    self.journal.damage(cause, span)?;
                    return Err(Ending::Undefined(Hazard { cause, span, declaration: None }));
                }
                let stride = if base.space == Space::Buffer { 1 << OFFSET_BITS } else { 1 };
                start = u64::from(elements.start) * u64::from(stride);
                Steps::Array { length: Some(elements.end - elements.start), stride }
            }
            Steps::Array { length: None, stride } => {
                Steps::Array { length: Some(self.runtime_length(start, stride)), stride }
            }
            _ => steps,
        };
        let offset = match index.ok().and_then(|index| steps.offset(index)) {
            Some(offset) => offset,
            None if self.is_write_of_lone_helper(base, temporary) => 0,
            None => {
                // Even a read may end the program. A survey goes on with the first element.
                self.journal.damage(HazardCause::IndexOutOfRange, span)?;
                steps.offset(0).unwrap_or(0)
            }
        };
        self.current.memory[temporary as usize] = Value::Bits(start - base.offset + offset);
        Ok(())
    }
}

//! Translates single instructions.

use super::{Body, Translated, copy};
use crate::eval::kernel;
use crate::interp::Trap;
use crate::interp::code::{Action, LaneRange, Slot, Space, WholeOp};
use crate::{FunctionId, Numeric, Op, Opcode, Operand, SamplePoint, Scalar, Swizzle, Type, Value};

pub(super) const MISFIT: Trap = Trap::Malformed("an instruction does not fit its operands");

impl Body<'_, '_> {
    pub(super) fn instruction(&mut self, value: Value) -> Translated {
        let instruction = &self.function[value];
        let (operands, ty) = (instruction.operands(), instruction.ty());
        // Every use of a value follows its latest definition, so a part can share its slots.
        let shared = match *instruction.opcode() {
            Opcode::Parameter(index) => Some(self.parameters[index as usize]),
            Opcode::Specialized(spec) => Some(self.outer.spec(spec)?),
            Opcode::Extract(index) if self.is_past_the_end(self.type_of(operands[0]), index) => {
                None
            }
            Opcode::Extract(index) => {
                let (whole, sizes) = (self.span(operands[0])?, &self.outer.sizes);
                Some(whole.part(sizes.offset(self.type_of(operands[0]), index), sizes.lanes(ty)))
            }
            _ => None,
        };
        if shared.is_some() {
            self.values[value.index()] = shared;
        }
        let to = self.span(value.into())?;
        let (path, data) = instruction.path_and_data();
        match *instruction.opcode() {
            Opcode::Parameter(_) | Opcode::Extract(_) | Opcode::Specialized(_) | Opcode::Phi(_) => {
            }
            Opcode::Reinterpret => self.evaluate(instruction, to)?,
            Opcode::Device(function) | Opcode::DeviceAccess(function, _) => {
                self.device(function, instruction, to)?
            }
            Opcode::Op(op) => self.operation(op, ty, to, operands)?,
            Opcode::Construct => self.concatenate(to, operands)?,
            Opcode::Insert(index) => {
                self.concatenate(to, &operands[..1])?;
                if !self.is_past_the_end(ty, index) {
                    let part = self.span(operands[1])?;
                    self.emit(copy(to.start + self.outer.sizes.offset(ty, index), part));
                }
            }
            Opcode::ExtractDynamic => {
                let (vector, vector_type) = (self.span(operands[0])?, self.type_of(operands[0]));
                let place =
                    self.place_in_lanes(Space::Frame, vector, vector_type, &operands[1..])?;
                self.read(place, to)?;
            }
            Opcode::InsertDynamic => {
                self.concatenate(to, &operands[..1])?;
                let [_, component, index] = self.slots(operands)?;
                self.emit(Action::Replace { vector: to, component, index });
            }
            Opcode::Shuffle(swizzle) => self.shuffle(swizzle, to, operands)?,
            Opcode::Choose => {
                let [condition, if_true, if_false] = self.slots(operands)?;
                self.emit(Action::Choose { to, condition, if_true, if_false });
            }
            // A pixel has one sample, at its centre.
            Opcode::Load(root)
            | Opcode::Interpolate(SamplePoint::Centroid | SamplePoint::Sample, root) => {
                self.place(root, path).and_then(|place| self.read(place, to))?;
            }
            Opcode::Store(root) => {
                let (place, from) = (self.place(root, path)?, self.span(data[0])?);
                self.write(place, from)?;
            }
            Opcode::Atomic(op, root) | Opcode::ScopedAtomic(op, root) => {
                self.place(root, path).and_then(|place| self.atomic(op, place, to, data))?;
            }
            Opcode::Interpolate(SamplePoint::Offset, root) => {
                let (input, offset) = (self.place(root, path)?, self.slot(data[0])?);
                self.interpolate_at(input, to, offset)?;
            }
            Opcode::ArrayLength(root) => self.array_length(root, path, to.start)?,
            Opcode::Call(callee) => self.call(callee, to, operands)?,
            Opcode::Intrinsic(intrinsic) => self.intrinsic(intrinsic, to, operands)?,
            // Only a return has an operand. Control moves when the block is left.
            Opcode::Jump(_) => self.concatenate(self.callable.result, operands)?,
        }
        self.spread_marks(value, to)
    }

    /// Only a specialised array can be too short for a constant index. The slots of a value that
    /// nothing writes stay poison.
    fn is_past_the_end(&self, ty: Type, index: u32) -> bool {
        self.outer.sizes.part_count(ty).is_some_and(|count| index >= count)
    }

    /// The first slot of each operand. Missing ones get slot 0.
    pub(super) fn slots(&mut self, operands: &[Operand]) -> Translated<[Slot; 3]> {
        let mut slots = [0; 3];
        for (slot, &operand) in slots.iter_mut().zip(operands) {
            *slot = self.slot(operand)?;
        }
        Ok(slots)
    }

    pub(super) fn numeric(&self, operand: Operand) -> Translated<Numeric> {
        self.type_of(operand).numeric().ok_or(MISFIT)
    }

    pub(super) fn concatenate(&mut self, to: LaneRange, parts: &[Operand]) -> Translated {
        let mut next = to.start;
        for &part in parts {
            let part = self.span(part)?;
            self.emit(copy(next, part));
            next += part.count;
        }
        Ok(())
    }

    fn operation(
        &mut self,
        op: Op,
        result: Type,
        to: LaneRange,
        operands: &[Operand],
    ) -> Translated {
        let first = self.numeric(operands[0])?;
        let action = match kernel(op, first.kind) {
            Some(kernel) => Action::componentwise(kernel, to, self.slots(operands)?),
            None => {
                let mut spans = [LaneRange::default(); Op::MAX_ARITY];
                for (span, &operand) in spans.iter_mut().zip(operands) {
                    *span = self.span(operand)?;
                }
                let result = result.numeric().ok_or(MISFIT)?;
                Action::Whole { to, op: Box::new(WholeOp { op, first, result, operands: spans }) }
            }
        };
        self.emit(action);
        Ok(())
    }

    pub(super) fn scalar(
        &mut self,
        op: Op,
        kind: Scalar,
        to: LaneRange,
        operands: [Slot; 3],
    ) -> Translated {
        let kernel = kernel(op, kind).ok_or(MISFIT)?;
        self.emit(Action::componentwise(kernel, to, operands));
        Ok(())
    }

    fn shuffle(&mut self, swizzle: Swizzle, to: LaneRange, operands: &[Operand]) -> Translated {
        let (first, last) = (self.span(operands[0])?, self.span(operands[operands.len() - 1])?);
        for (to, &component) in (to.start..).zip(swizzle.components()) {
            let from = match u32::from(component).checked_sub(first.count) {
                None => first.start + u32::from(component),
                Some(in_last) => last.start + in_last,
            };
            self.emit(Action::Move { to, from });
        }
        Ok(())
    }

    fn call(&mut self, callee: FunctionId, to: LaneRange, arguments: &[Operand]) -> Translated {
        let callee = self.outer.callables[&callee];
        self.concatenate(callee.parameters, arguments)?;
        if callee.has_meetings {
            self.last_meeting = Some(self.outer.position());
        }
        self.emit(Action::Call(callee.start));
        if to.count > 0 {
            self.emit(copy(to.start, callee.result));
        }
        Ok(())
    }
}

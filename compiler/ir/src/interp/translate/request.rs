//! Translates the instructions that need the pipeline or the rest of a quad.

use super::instruction::MISFIT;
use super::place::Place;
use super::{Body, Translated};
use crate::eval::kernel;
use crate::interp::code::{Action, LaneRange, Request, Slot};
use crate::interp::{Lookup, Trap};
use crate::{
    Granularity, Intrinsic, Lane, Op, Opaque, Operand, Scalar, Stage, TextureOptions, Type,
};

pub(super) const X: u8 = 0;
pub(super) const Y: u8 = 1;

impl Body<'_, '_> {
    pub(super) fn ask(&mut self, request: Request) {
        self.emit(Action::Ask(Box::new(request)));
    }

    pub(super) fn stream(&self, operand: Operand) -> Translated<u32> {
        self.known_index(operand, u32::MAX).ok_or(MISFIT)
    }

    pub(super) fn derivative(&mut self, axis: u8, from: Granularity, to: LaneRange, of: Slot) {
        self.ask(Request::Derivative { to, of, axis, is_coarse: from == Granularity::Coarse });
    }

    pub(super) fn derivative_width(
        &mut self,
        from: Granularity,
        to: LaneRange,
        of: Slot,
    ) -> Translated {
        let in_y = self.outer.allocate(to.count)?;
        for (axis, to) in [(X, to), (Y, in_y)] {
            self.derivative(axis, from, to, of);
            self.on_floats(Op::Abs, to, [to.start; 2])?;
        }
        self.on_floats(Op::Add, to, [to.start, in_y.start])
    }

    fn on_floats(&mut self, op: Op, to: LaneRange, [a, b]: [Slot; 2]) -> Translated {
        let kernel = kernel(op, Scalar::FLOAT).ok_or(MISFIT)?;
        self.emit(Action::componentwise(kernel, to, [a, b, 0]));
        Ok(())
    }

    pub(super) fn interpolate_at(
        &mut self,
        input: Place,
        to: LaneRange,
        offset: Slot,
    ) -> Translated {
        let address = match input {
            Place::Direct(slot) => self.outer.literal(Lane::from(slot))?,
            Place::Indirect { address, .. } => address,
            Place::Buffer { .. } | Place::Counter { .. } => return Err(MISFIT),
        };
        self.ask(Request::Interpolate { to, address, offset });
        Ok(())
    }

    pub(super) fn look_up(
        &mut self,
        operation: Intrinsic,
        to: LaneRange,
        operands: &[Operand],
    ) -> Translated {
        use TextureOptions as Options;

        let Type::Opaque(Opaque::Sampler(shape)) = self.type_of(operands[0]) else {
            return Err(Trap::Unsupported("separate textures and samplers"));
        };
        let stage = self.outer.shader.stage;
        if stage == Stage::Compute {
            return Err(Trap::Unsupported("textures in compute shaders"));
        }
        let (options, compares) = match operation {
            Intrinsic::TextureSample(options)
            | Intrinsic::TextureFetch(options)
            | Intrinsic::TextureGather(options) => (options, shape.shadow),
            Intrinsic::TextureSize => (Options::LEVEL, false),
            _ => (Options::empty(), false),
        };
        if options.intersects(Options::SPARSE | Options::MIN_LEVEL) {
            return Err(Trap::Unsupported("sparse or clamped look-ups"));
        }
        let spans: Vec<_> = operands.iter().map(|&it| self.span(it)).collect::<Translated<_>>()?;
        let mut spans = spans.into_iter();
        let mut take =
            |is_there: bool| is_there.then(|| spans.next()).flatten().unwrap_or_default();
        let mut lookup = Lookup {
            operation,
            shape,
            unit: take(true),
            coordinate: take(operation != Intrinsic::TextureSize),
            depth: take(compares),
            bias: take(options.contains(Options::BIAS)),
            level: take(options.contains(Options::LEVEL)),
            gradients: [X, Y].map(|_| take(options.contains(Options::GRADIENTS))),
            offsets: take(options.intersects(Options::OFFSET | Options::OFFSETS)),
            selector: take(true),
        };
        let count = u32::from(shape.position_count());
        if options.contains(Options::PROJECTED) {
            let divisor = lookup.coordinate.start + count;
            lookup.coordinate = self.divide(lookup.coordinate.part(0, count), divisor)?;
            lookup.depth = self.divide(lookup.depth, divisor)?;
        }
        if stage == Stage::Fragment && operation.is_convergent() {
            for (axis, gradient) in [X, Y].into_iter().zip(&mut lookup.gradients) {
                *gradient = self.outer.allocate(count)?;
                self.derivative(axis, Granularity::Any, *gradient, lookup.coordinate.start);
            }
        }
        self.ask(Request::Lookup { to, lookup });
        Ok(())
    }

    fn divide(&mut self, floats: LaneRange, divisor: Slot) -> Translated<LaneRange> {
        let quotients = self.outer.allocate(floats.count)?;
        for at in 0..floats.count {
            self.on_floats(Op::Div, quotients.part(at, 1), [floats.start + at, divisor])?;
        }
        Ok(quotients)
    }
}

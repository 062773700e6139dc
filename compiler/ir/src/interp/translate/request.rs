//! Translates the instructions that need the pipeline or the rest of a quad.

use super::instruction::MISFIT;
use super::place::Place;
use super::{Body, Translated};
use crate::interp::code::{Action, LaneRange, Request, Slot};
use crate::interp::{Lookup, Trap};
use crate::{
    FloatWidth, Granularity, Intrinsic, Lane, Op, Opaque, Operand, Scalar, Stage, TextureOptions,
    Type,
};

pub(super) const X: u8 = 0;
pub(super) const Y: u8 = 1;

const IN_WORK_GROUPS: Trap = Trap::Unsupported("derivatives in work groups");

impl Body<'_, '_> {
    pub(super) fn ask(&mut self, request: Request) {
        self.emit(Action::Ask(Box::new(request)));
    }

    /// Asks for what the invocations that get here together do at once.
    pub(super) fn meet(&mut self, request: Request) {
        self.last_meeting = Some(self.outer.position());
        self.outer.code.has_meetings = true;
        self.outer.code.exchanges_values |= !matches!(request, Request::SameDescriptor(_));
        self.ask(request);
    }

    pub(super) fn stream(&self, operand: Operand) -> Translated<u32> {
        self.known_index(operand, u32::MAX).ok_or(MISFIT)
    }

    fn derivative(&mut self, axis: u8, from: Granularity, to: LaneRange, of: (Slot, FloatWidth)) {
        let ((of, width), is_coarse) = (of, from == Granularity::Coarse);
        self.meet(Request::Derivative { to, of, width, axis, is_coarse });
    }

    /// Without an `axis`, the sum of the magnitudes of both.
    pub(super) fn differentiate(
        &mut self,
        axis: Option<u8>,
        from: Granularity,
        to: LaneRange,
        operand: Operand,
    ) -> Translated {
        if self.outer.shader.stage != Stage::Fragment {
            return Err(IN_WORK_GROUPS);
        }
        let kind @ Scalar::Float(width) = self.numeric(operand)?.kind else { return Err(MISFIT) };
        let of = (self.slot(operand)?, width);
        if let Some(axis) = axis {
            self.derivative(axis, from, to, of);
            return Ok(());
        }
        let in_y = self.outer.allocate(to.count)?;
        for (axis, to) in [(X, to), (Y, in_y)] {
            self.derivative(axis, from, to, of);
            self.scalar(Op::Abs, kind, to, [to.start; 3])?;
        }
        self.scalar(Op::Add, kind, to, [to.start, in_y.start, 0])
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
        self.meet(Request::Interpolate { to, address, offset });
        Ok(())
    }

    pub(super) fn look_up(
        &mut self,
        operation: Intrinsic,
        to: LaneRange,
        operands: &[Operand],
    ) -> Translated {
        use TextureOptions as Options;

        let shape = match self.type_of(operands[0]) {
            Type::Opaque(Opaque::Sampler(shape)) => shape,
            Type::Opaque(Opaque::Image(shape)) if shape.multisampled => {
                return Err(Trap::Unsupported("multisampled subpass inputs"));
            }
            Type::Opaque(Opaque::Texture(shape) | Opaque::Image(shape))
                if self.outer.setup.is_some() =>
            {
                shape
            }
            _ => return Err(Trap::Unsupported("separate textures and samplers")),
        };
        let stage = self.outer.shader.stage;
        if stage == Stage::Compute
            && self.outer.shader.has_derivatives()
            && operation.is_convergent()
        {
            return Err(IN_WORK_GROUPS);
        }
        if !matches!(
            operation,
            Intrinsic::TextureSize | Intrinsic::TextureLevels | Intrinsic::TextureSamples
        ) {
            self.require_uniform_handle(operands[0])?;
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
                self.derivative(
                    axis,
                    Granularity::Any,
                    *gradient,
                    (lookup.coordinate.start, FloatWidth::W32),
                );
            }
        }
        self.outer.code.has_lookups = true;
        self.ask(Request::Lookup { to, lookup });
        Ok(())
    }

    fn divide(&mut self, floats: LaneRange, divisor: Slot) -> Translated<LaneRange> {
        let quotients = self.outer.allocate(floats.count)?;
        for at in 0..floats.count {
            self.scalar(
                Op::Div,
                Scalar::FLOAT,
                quotients.part(at, 1),
                [floats.start + at, divisor, 0],
            )?;
        }
        Ok(quotients)
    }
}

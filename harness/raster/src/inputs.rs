//! The inputs of a primitive's fragments: which of them vary, and their values at a pixel.

use std::array::from_fn;

use shakedown_test_files::{Capability, DrawCall};

use crate::bounds::{Bounds, weighted};
use crate::shape::{Linear, Shape};
use crate::{Builtin, FragmentLayout, Interpolation, Number};

/// The relative error of interpolating: the one part in 10⁵ that OpenGL asks of its arithmetic.
const PRECISION: f64 = 1e-5;
/// The same at `mediump`: four roundings of 2⁻¹⁰.
const REDUCED_PRECISION: f64 = 1.0 / 256.0;

/// A point, a line or a triangle that is to be painted.
pub(crate) struct Primitive<'a, N> {
    pub(crate) shape: &'a Shape,
    /// A point or a line repeats its last vertex.
    pub(crate) vertices: [&'a [N]; 3],
    pub(crate) positions: [[Bounds; 4]; 3],
    pub(crate) provoking: &'a [N],
    /// None if a geometry shader has emitted it.
    pub(crate) id: Option<u32>,
    pub(crate) is_front: bool,
}

/// Where a fragment gets one number from.
#[derive(Clone, Copy)]
pub(crate) enum Source<N> {
    Constant(N),
    /// A function of the window position, and its error.
    Plane(Linear, f64),
    Interpolated {
        values: [Bounds; 3],
        has_perspective: bool,
        precision: f64,
        /// The number of the provoking vertex.
        source: N,
    },
}

impl<N: Number> Primitive<'_, N> {
    /// The source of each input that the fragment stage reads.
    pub(crate) fn sources(&self, layout: &FragmentLayout, call: &DrawCall) -> Vec<Source<N>> {
        let is_vulkan = call.state.is_vulkan;
        let source = |&(slot, interpolation): &(usize, Interpolation)| {
            let is_back = !self.is_front && call.state.is_enabled(Capability::TwoSidedColor);
            let is_reduced = layout.reduced.iter().any(|slots| slots.contains(&slot));
            let precision = if is_reduced { REDUCED_PRECISION } else { PRECISION };
            let color = |front: Builtin, back: Builtin, channel: usize| {
                let slot = if is_back { back } else { front }.slots().start + channel;
                let clamp =
                    |number| Bounds::of(number).map_or(number, |it| it.saturated().to_number());
                self.varying(|vertex| clamp(vertex[slot]), interpolation, precision, call)
            };
            let centre = if layout.pixel_center_integer { -0.5 } else { 0.0 };
            match Builtin::at(slot) {
                Some((Builtin::Color, at)) => color(Builtin::FrontColor, Builtin::BackColor, at),
                Some((Builtin::SecondaryColor, at)) => {
                    color(Builtin::FrontSecondaryColor, Builtin::BackSecondaryColor, at)
                }
                Some((Builtin::FragCoord, 0)) => Source::Plane(Linear::new(1.0, 0.0, centre), 0.0),
                Some((Builtin::FragCoord, 1)) if layout.origin_upper_left && !is_vulkan => {
                    Source::Plane(Linear::new(0.0, -1.0, f64::from(call.size[1]) + centre), 0.0)
                }
                Some((Builtin::FragCoord, 1)) => Source::Plane(Linear::new(0.0, 1.0, centre), 0.0),
                Some((Builtin::FragCoord, 2)) => self.depth(call),
                Some((Builtin::FragCoord, _)) => self.over_w([Bounds::exact(1); 3]),
                Some((Builtin::PointCoord, axis)) => match self.shape.point_coordinates {
                    Some(all) => {
                        // In Vulkan t grows with the row.
                        let flipped =
                            Linear::sum([all[axis], Linear::new(0.0, 0.0, 1.0)], [-1.0, 1.0]);
                        let plane = if is_vulkan && axis == 1 { flipped } else { all[axis] };
                        Source::Plane(plane, plane.slope() * 2.0 * self.shape.slack)
                    }
                    None => Source::Constant(N::undefined()),
                },
                Some((Builtin::FrontFacing, _)) => {
                    Source::Constant(N::integer(self.is_front.into()))
                }
                Some((Builtin::HelperInvocation, _)) => Source::Constant(N::integer(0)),
                Some((Builtin::PrimitiveId, _)) => Source::Constant(
                    self.id.map_or(self.provoking[slot], |id| N::integer(id.cast_signed())),
                ),
                Some((Builtin::Layer | Builtin::ViewportIndex, _))
                    if self.provoking[slot] == N::undefined() || self.id.is_some() =>
                {
                    Source::Constant(N::integer(0))
                }
                // Which vertex they come from is up to the implementation.
                Some((Builtin::Layer | Builtin::ViewportIndex, _))
                    if N::IS_RANGE
                        && self.vertices.iter().any(|it| it[slot] != self.provoking[slot]) =>
                {
                    Source::Constant(N::unknown())
                }
                Some((Builtin::Layer | Builtin::ViewportIndex, _)) => {
                    Source::Constant(self.provoking[slot])
                }
                _ => self.varying(|vertex| vertex[slot], interpolation, precision, call),
            }
        };
        layout.inputs.iter().map(source).collect()
    }

    fn varying(
        &self,
        read: impl Fn(&[N]) -> N,
        interpolation: Interpolation,
        precision: f64,
        call: &DrawCall,
    ) -> Source<N> {
        let is_flat = interpolation == Interpolation::Flat
            || (interpolation == Interpolation::ShadeModel && call.state.is_flat_shaded);
        if is_flat {
            return Source::Constant(read(self.provoking));
        }
        let numbers = self.vertices.map(&read);
        let values: [Bounds; 3] = match Bounds::of_each(&numbers) {
            Ok(values) => values,
            Err(lost) => return Source::Constant(lost),
        };
        if numbers.iter().all(|&number| number == numbers[0]) {
            if !N::IS_RANGE {
                return Source::Constant(numbers[0]);
            }
            // The weights need not add up to exactly 1.
            let rounded = values[0].widened::<N>(values[0].magnitude() * precision);
            return Source::Constant(rounded.to_number::<N>().derived_from(numbers[0]));
        }
        let has_perspective = interpolation != Interpolation::NoPerspective;
        // Such a vertex has no place in the window to measure from.
        if !has_perspective && N::IS_RANGE && self.is_behind_the_eye() {
            return Source::Constant(N::unknown());
        }
        Source::Interpolated { values, has_perspective, precision, source: read(self.provoking) }
    }

    fn is_behind_the_eye(&self) -> bool {
        self.positions.iter().any(|[.., w]| w.low <= 0.0)
    }

    /// `gl_FragCoord.z`.
    pub(crate) fn depth(&self, call: &DrawCall) -> Source<N> {
        let scaled = |[.., z, w]: [Bounds; 4]| if call.state.is_vulkan { z } else { (z + w) * 0.5 };
        self.over_w(self.positions.map(scaled))
    }

    /// The quotient of an interpolated value and the interpolated `w`.
    fn over_w(&self, values: [Bounds; 3]) -> Source<N> {
        let ws = self.positions.map(|position| position[3]);
        let errors = (0..3).map(|at| {
            let relative = PRECISION + ws[at].radius() / ws[at].low.abs();
            (values[at].radius() + values[at].magnitude() * relative) / ws[at].low.abs()
        });
        let error = errors.fold(0.0, f64::max);
        match self.shape.weights {
            _ if values == [values[0]; 3] && ws == [ws[0]; 3] => {
                let quotient = Bounds::exact(values[0].middle() / ws[0].middle());
                Source::Constant(quotient.widened::<N>(error).to_number())
            }
            Some(weights) => {
                let plane = Linear::sum(weights, values.map(Bounds::middle));
                Source::Plane(plane, error + plane.slope() * self.shape.slack)
            }
            None => Source::Constant(N::unknown()),
        }
    }

    /// The number that a source gives at a window position.
    pub(crate) fn evaluate(&self, source: Source<N>, centre: [f64; 2]) -> N {
        let (values, has_perspective, precision, source) = match source {
            Source::Constant(number) => return number,
            Source::Plane(plane, error) => {
                return Bounds::exact(plane.at(centre)).widened::<N>(error).to_number();
            }
            Source::Interpolated { values, has_perspective, precision, source } => {
                (values, has_perspective, precision, source)
            }
        };
        let Some(weights) = self.shape.weights else { return N::unknown() };
        let ws = self.positions.map(|position| position[3]);
        let at = |point: [f64; 2]| {
            let over_w = weights.map(|weight| weight.at(point));
            let sum: f64 = over_w.iter().sum();
            let weight = |at: usize| {
                if has_perspective { over_w[at] / sum } else { over_w[at] * ws[at].middle() }
            };
            (sum > 0.0 || !N::IS_RANGE).then(|| weighted(values, from_fn(weight)))
        };
        if !N::IS_RANGE {
            return at(centre).map_or_else(N::undefined, Bounds::to_number);
        }
        // A vertex that moves changes the value as much as a pixel that moves the other way.
        let around = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|step| at(from_fn(|axis| centre[axis] + step[axis] * self.shape.slack)));
        let hull = around.into_iter().reduce(|all, one| Some(all?.hull(one?))).flatten();
        let all = values[0].hull(values[1]).hull(values[2]);
        let doubt_of_w = ws.iter().map(|w| w.radius() / w.low.abs()).fold(0.0, f64::max);
        let error = all.magnitude() * precision + all.radius() * 4.0 * doubt_of_w;
        hull.map_or_else(N::unknown, |hull| hull.widened::<N>(error).to_number())
            .derived_from(source)
    }
}

//! The level of detail of a look-up.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use shakedown_test_files::Sampling;

use super::cube::{self, Face};
use super::source::Source;
use super::{Detail, Lookup};
use crate::Number;
use crate::bounds::Bounds;

/// How far, in levels, a level of detail that comes from derivatives may stray.
const DETAIL_ERROR: f64 = 0.25;
/// Vulkan may clamp a bias, to this or to more.
const LEAST_MAX_BIAS: f64 = 2.0;
/// A query may clamp a level of detail that is further from 0.
const QUERY_RANGE: f64 = 16.0;

impl Source<'_> {
    /// How far, in texels or in levels, an implementation's fixed-point arithmetic may stray.
    pub(super) fn grain(&self) -> f64 {
        if self.is_vulkan { 1.0 / 16.0 } else { 1.0 / 64.0 }
    }

    /// The level of detail, from 0, which magnifies, to just past the last level.
    pub(super) fn detail<N: Number>(
        &self,
        detail: Detail<N>,
        face: Option<Face>,
    ) -> Result<Bounds, N> {
        let Sampling { minify, magnify, .. } = *self.sampling;
        let matters = minify.is_linear() != magnify.is_linear()
            || (minify.between_levels().is_some() && self.level_count > 1);
        if !matters && !self.is_vulkan {
            return Ok(Bounds::ZERO);
        }
        match self.computed_detail(detail, face) {
            Err(lost) if lost.is_undefined() => Err(lost),
            _ if !matters => Ok(Bounds::ZERO),
            computed => Ok(self.clamped::<N>(computed.unwrap_or(Bounds::ALL))),
        }
    }

    fn clamped<N: Number>(&self, computed: Bounds) -> Bounds {
        let [least, greatest] = self.sampling.detail_range.map(f64::from);
        let detail = computed.map(|it| it.max(least).min(greatest));
        // Fixed point holds a whole number as it is.
        let stray =
            |bound: f64| if N::IS_RANGE && bound.fract() != 0.0 { self.grain() } else { 0.0 };
        let detail =
            Bounds { low: detail.low - stray(detail.low), high: detail.high + stray(detail.high) };
        detail.map(|it| if it > 0.0 { it.min(self.level_count.into()) } else { 0.0 })
    }

    /// With its biases, and not clamped.
    fn computed_detail<N: Number>(
        &self,
        detail: Detail<N>,
        face: Option<Face>,
    ) -> Result<Bounds, N> {
        let (base, bias) = match detail {
            Detail::Level(level) => (Bounds::of(level)?, Bounds::ZERO),
            Detail::Gradients { gradients, bias } => {
                let count = if face.is_some() { 3 } else { self.texture.target.axes() };
                let operands = gradients.iter().flat_map(|it| &it[..count]).chain([&bias]);
                if let Some(&lost) = operands.into_iter().find(|it| it.is_undefined()) {
                    return Err(lost);
                }
                let mut footprint = Bounds::ZERO;
                for gradient in gradients {
                    let gradient = Bounds::of_each(&gradient[..count])?;
                    let speeds = face.map_or(gradient, |face| face.speeds::<N>(gradient));
                    let Bounds { low, high } = self.step_length::<N>(speeds);
                    footprint =
                        Bounds { low: footprint.low.max(low), high: footprint.high.max(high) };
                }
                (footprint.map(f64::log2).widened::<N>(DETAIL_ERROR), Bounds::of(bias)?)
            }
        };
        let mut bias = bias + Bounds::exact(self.sampling.level_bias);
        if N::IS_RANGE && self.is_vulkan {
            bias = bias.hull(bias.map(|it| it.clamp(-LEAST_MAX_BIAS, LEAST_MAX_BIAS)));
        }
        Ok(base + bias)
    }

    /// The length in texels of a step of one pixel. Both APIs allow any estimate from its longest
    /// part to the sum of the parts, and Vulkan somewhat more.
    fn step_length<N: Number>(&self, speeds: [Bounds; 3]) -> Bounds {
        let steps: [Bounds; 3] = from_fn(|axis| speeds[axis] * self.scale(0)[axis]);
        let [x, y, z] = steps.map(Bounds::magnitude);
        if !N::IS_RANGE {
            return Bounds::exact(x.hypot(y).hypot(z));
        }
        let low = steps.map(Bounds::least_magnitude).into_iter().fold(0.0, f64::max);
        Bounds { low, high: (x + y + z) * if self.is_vulkan { SQRT_2 } else { 1.0 } }
    }

    /// The two results of `textureQueryLod`.
    pub(super) fn query_detail<N: Number>(&self, lookup: &Lookup<N>) -> Result<[N; 2], N> {
        let computed = if self.texture.target.is_cube() {
            let direction = Bounds::of_each(&lookup.coordinates[..3])?;
            let faces = cube::faces::<N>(direction).ok_or_else(N::unknown)?.into_iter().flatten();
            let each = faces.map(|face| self.computed_detail(lookup.detail, Some(face)));
            each.reduce(|all, one| Ok(all?.hull(one?))).unwrap_or_else(|| Err(N::unknown()))?
        } else {
            self.computed_detail(lookup.detail, None)?
        };
        let detail = self.clamped::<N>(computed).map(|it| it.min((self.level_count - 1).into()));
        let read = match self.sampling.minify.between_levels() {
            None => Bounds::ZERO,
            Some(false) => detail.map(|it| (it - 0.5).ceil().abs()),
            Some(true) => detail,
        };
        let computed = match N::IS_RANGE {
            true if computed.magnitude() > QUERY_RANGE => N::unknown(),
            _ => computed.map(|it| it.max(f32::MIN.into())).to_number(),
        };
        Ok([read.to_number(), computed])
    }
}

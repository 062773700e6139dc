//! Chooses texels, compares them with a reference, and mixes them.

use std::array::from_fn;

use shakedown_test_files::{CompareFunction, Sampling, Wrap};

use super::cube::{self, Face};
use super::source::{CONVERSION_ERROR, Source};
use super::{Color, Lookup};
use crate::Number;
use crate::bounds::{Bounds, weighted};

/// The error of a filter's result: one step of an 8-bit channel.
const FILTER_ERROR: f64 = 1.0 / 255.0;
/// A range of coordinates that spans more texels or layers on one axis gives an unknown result.
const MAX_SPAN: f64 = 16.0;
/// The relative error of scaling a coordinate to texels.
const SCALING_ERROR: f64 = 2.0 * f32::EPSILON as f64;

/// One layer or face that a look-up may read, and where.
#[derive(Clone, Copy)]
struct Place {
    position: [Bounds; 3],
    /// In a cube array, that of the cube's first face.
    layer: u32,
    face: Option<Face>,
    /// What its texels are compared with.
    reference: Option<Bounds>,
}

/// The ends of a range and the multiples of a half in it. Filters bend or step only there.
fn turning_points(range: Bounds) -> impl Iterator<Item = f64> + Clone {
    let (first, last) = ((range.low * 2.0).floor() as i64, (range.high * 2.0).ceil() as i64);
    let between = (first + 1..last).map(|halves| halves as f64 / 2.0);
    [range.low].into_iter().chain(between).chain((range.low < range.high).then_some(range.high))
}

fn either(first: Color, second: Color) -> Color {
    from_fn(|channel| first[channel].hull(second[channel]))
}

fn hull(colors: impl Iterator<Item = Color>) -> Color {
    colors.reduce(either).expect("a range has a point")
}

fn mix<N: Number>(first: Color, second: Color, weight: f64) -> Color {
    from_fn(|channel| {
        let both @ [first, second] = [first[channel], second[channel]];
        let magnitude = first.hull(second).magnitude();
        if N::IS_RANGE && magnitude.is_infinite() {
            Bounds::ALL
        } else if first == second {
            // The weights need not add up to exactly 1.
            first.widened::<N>(magnitude * CONVERSION_ERROR)
        } else {
            weighted(both, [1.0 - weight, weight]).widened::<N>(magnitude.max(1.0) * FILTER_ERROR)
        }
    })
}

/// None beyond the border.
fn wrapped(index: i64, size: u32, wrap: Wrap) -> Option<u32> {
    let size = i64::from(size);
    let mirrored = |index: i64| if index < 0 { -1 - index } else { index };
    let index = match wrap {
        Wrap::ClampToEdge => index.clamp(0, size - 1),
        Wrap::ClampToBorder => Some(index).filter(|it| (0..size).contains(it))?,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::MirroredRepeat => size - 1 - mirrored(index.rem_euclid(2 * size) - size),
        Wrap::MirrorClampToEdge => mirrored(index).min(size - 1),
    };
    Some(index as u32)
}

impl Source<'_> {
    pub(super) fn sample<N: Number>(&self, lookup: &Lookup<N>) -> Result<Color, N> {
        let Sampling { minify, magnify, .. } = *self.sampling;
        // OpenGL may go on magnifying for half a level, so that the filter does not get sharper.
        let may_lag = N::IS_RANGE
            && !self.is_vulkan
            && magnify.is_linear()
            && !minify.is_linear()
            && minify.between_levels().is_some();
        self.at_each_place(lookup, |place| {
            let in_level = |level: f64, is_linear| {
                let level = (level as u32).min(self.level_count - 1);
                self.in_level::<N>(place, level, lookup.offset, is_linear)
            };
            let minified = |detail: f64| match minify.between_levels() {
                None => in_level(0.0, minify.is_linear()),
                Some(false) => in_level((detail - 0.5).ceil(), minify.is_linear()),
                Some(true) => {
                    let [finer, coarser] =
                        [0.0, 1.0].map(|step| in_level(detail + step, minify.is_linear()));
                    mix::<N>(finer, coarser, detail.fract())
                }
            };
            let details = self.detail(lookup.detail, place.face)?;
            Ok(hull(turning_points(details).map(|detail| {
                let magnified = || in_level(0.0, magnify.is_linear());
                if details.high <= 0.0 && minify.between_levels() == Some(true) {
                    // It may still be mixed with none of the next level.
                    let color = magnified();
                    mix::<N>(color, color, 0.0)
                } else if details.high <= 0.0 {
                    magnified()
                } else if detail <= 0.0 || (may_lag && detail <= 0.5) {
                    either(magnified(), minified(detail))
                } else {
                    minified(detail)
                }
            })))
        })
    }

    /// The texels at these steps from the lower left one of the four that a linear filter reads.
    pub(super) fn gather<N: Number>(
        &self,
        lookup: &Lookup<N>,
        steps: [[i32; 2]; 4],
    ) -> Result<[Color; 4], N> {
        let mut texels = [[Bounds::ZERO; 4]; 4];
        for (texel, [right, up]) in texels.iter_mut().zip(steps) {
            *texel = self.at_each_place(lookup, |place| {
                let [columns, rows] = [0, 1].map(|axis| {
                    let Bounds { low, high } = self.in_texels::<N>(place, 0, axis);
                    (low - 0.5).floor() as i64..=(high - 0.5).floor() as i64
                });
                let corners = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
                let indices = corners.map(|[x, y]| [x + i64::from(right), y + i64::from(up), 0]);
                Ok(hull(indices.map(|index| self.reach::<N>(place, 0, index))))
            })?;
        }
        Ok(texels)
    }

    /// The hull of what `read` gives in each layer and on each face that a look-up may meet.
    fn at_each_place<N: Number>(
        &self,
        lookup: &Lookup<N>,
        read: impl Fn(Place) -> Result<Color, N>,
    ) -> Result<Color, N> {
        let target = self.texture.target;
        let (count, stride) = if target.is_cube() { (3, 6) } else { (target.axes(), 1) };
        let position: [Bounds; 3] = Bounds::of_each(&lookup.coordinates[..count])?;
        let reference = self.sampling.compares.then(|| Bounds::of(lookup.reference)).transpose()?;
        let reference = reference.map(|it| if self.is_float() { it } else { it.saturated() });
        let (mut first, mut last) = (0, 0);
        if target.is_array() {
            let Bounds { low, high } = Bounds::of(lookup.coordinates[count])?;
            let layer = |rounded: f64| (rounded as u32).min(self.texture.depth / stride - 1);
            // A tie may go either way, and adding a half rounds.
            let error = if N::IS_RANGE { high.abs().max(1.0) * SCALING_ERROR } else { 0.0 };
            (first, last) =
                (layer((low + 0.5 - error).floor()), layer((high + 0.5 + error).floor()));
        }
        let faces = match target.is_cube() {
            true => cube::faces::<N>(position).ok_or_else(N::unknown)?.map(|it| it.map(Some)),
            false => from_fn(|index| (index == 0).then_some(None)),
        };
        let mut all = None;
        for face in faces.into_iter().flatten() {
            let position = face.map_or(position, |face| face.position());
            let place = Place { position, layer: 0, face, reference };
            let is_wide = |axis| self.in_texels::<N>(place, 0, axis).radius() * 2.0 > MAX_SPAN;
            if f64::from(last - first) > MAX_SPAN || (0..target.axes()).any(is_wide) {
                return Err(N::unknown());
            }
            for layer in first..=last {
                let color = read(Place { layer: layer * stride, ..place })?;
                all = Some(all.map_or(color, |all| either(all, color)));
            }
        }
        // Vulkan says no more than this of a comparison with a linear filter.
        if N::IS_RANGE && self.is_vulkan && reference.is_some() && self.mixes() {
            return Ok([Bounds { low: 0.0, high: 1.0 }; 4]);
        }
        all.ok_or_else(N::unknown)
    }

    fn in_texels<N: Number>(&self, place: Place, level: u32, axis: usize) -> Bounds {
        if axis >= self.texture.target.axes() {
            return Bounds::ZERO;
        }
        let texels = place.position[axis] * self.scale(level)[axis];
        let strayed = texels.widened::<N>(self.grain() + texels.magnitude() * SCALING_ERROR);
        // A range that far out is too wide to be read. The clamp keeps an infinity from the integers.
        if N::IS_RANGE { strayed } else { strayed.map(|at| at.clamp(-1e15, 1e15)) }
    }

    fn in_level<N: Number>(
        &self,
        place: Place,
        level: u32,
        offset: [i32; 3],
        is_linear: bool,
    ) -> Color {
        let [along_x, along_y, along_z] = from_fn(|axis| {
            let texels = self.in_texels::<N>(place, level, axis) + Bounds::exact(offset[axis]);
            // On a cube, only a linear filter reaches other faces.
            let last = f64::from(self.size(level)[0]) - 0.5;
            let is_kept = place.face.is_some() && !is_linear;
            turning_points(if is_kept { texels.map(|at| at.clamp(0.0, last)) } else { texels })
        });
        let rows = along_z.flat_map(|z| along_y.clone().map(move |y| (y, z)));
        let points = rows.flat_map(|(y, z)| along_x.clone().map(move |x| [x, y, z]));
        let linear_axes = if is_linear { self.texture.target.axes() } else { 0 };
        hull(points.map(|at| self.filter::<N>(place, level, at, linear_axes)))
    }

    /// Filters at a point given in texels, linearly along the first `linear_axes`.
    fn filter<N: Number>(
        &self,
        place: Place,
        level: u32,
        mut point: [f64; 3],
        linear_axes: usize,
    ) -> Color {
        let Some(axis) = linear_axes.checked_sub(1) else {
            return self.reach::<N>(place, level, point.map(|at| at.floor() as i64));
        };
        let between_centres = point[axis] - 0.5;
        let [first, second] = [0.5, 1.5].map(|step| {
            point[axis] = between_centres.floor() + step;
            self.filter::<N>(place, level, point, axis)
        });
        mix::<N>(first, second, between_centres - between_centres.floor())
    }

    /// The texel at an index that may lie beyond the edges, after any comparison.
    fn reach<N: Number>(&self, place: Place, level: u32, index: [i64; 3]) -> Color {
        let size = self.size(level);
        let compared = |texel: Color| {
            place.reference.map_or(texel, |it| [compare(self.sampling.compare, it, texel[0]); 4])
        };
        let Some(face) = place.face else {
            let mut position = [0, 0, place.layer];
            for axis in 0..self.texture.target.axes() {
                match wrapped(index[axis], size[axis], self.sampling.wrap[axis]) {
                    Some(inside) => position[axis] = inside,
                    None => return compared(self.border::<N>()),
                }
            }
            return compared(self.texel::<N>(level, position));
        };
        let on_cube = |at: [i64; 2]| {
            let [x, y, face] = cube::across_edge(face.index, at, size[0]);
            compared(self.texel::<N>(level, [x, y, place.layer + face]))
        };
        let [x, y, _] = index;
        let [near_x, near_y] = [x, y].map(|at| at.clamp(0, i64::from(size[0]) - 1));
        if x == near_x || y == near_y {
            return on_cube([x, y]);
        }
        // Beyond a corner there is no texel. The mean of the three that meet there is only advised.
        let three = [[near_x, near_y], [x, near_y], [near_x, y]].map(on_cube);
        match N::IS_RANGE {
            true => hull(three.into_iter()),
            false => from_fn(|channel| weighted(three.map(|it| it[channel]), [1.0 / 3.0; 3])),
        }
    }
}

/// 1 if the comparison holds, 0 if not, and both if the ranges leave it open.
fn compare(function: CompareFunction, reference: Bounds, depth: Bounds) -> Bounds {
    // Whether it holds when the reference is less, equal and greater.
    let holds = match function {
        CompareFunction::Never => [false, false, false],
        CompareFunction::Less => [true, false, false],
        CompareFunction::Equal => [false, true, false],
        CompareFunction::LessOrEqual => [true, true, false],
        CompareFunction::Greater => [false, false, true],
        CompareFunction::NotEqual => [true, false, true],
        CompareFunction::GreaterOrEqual => [false, true, true],
        CompareFunction::Always => [true, true, true],
    };
    let Bounds { low, high } = reference - depth;
    let is_possible = [low < 0.0, low <= 0.0 && high >= 0.0, high > 0.0];
    let results = (0..3).filter(|&order| is_possible[order]).map(|it| Bounds::exact(holds[it]));
    results.reduce(Bounds::hull).unwrap_or(Bounds::ZERO)
}

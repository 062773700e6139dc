//! The pixels that a primitive covers.
//!
//! Nothing is cut up for clipping. A triangle's weights are linear functions of the window
//! position even where `w` is negative, and so is each clip distance divided by `w`. So every
//! primitive is the intersection of a few half-planes.

use std::array::from_fn;
use std::ops::Range;

use crate::Number;
use crate::bounds::{Bounds, weighted};

/// Larger points are drawn at this size.
pub(crate) const MAX_POINT_SIZE: f64 = 255.0;
/// The steps in a pixel to which vertices snap here, and the fewest that OpenGL allows.
const SNAP_STEPS: f64 = 256.0;
const COARSEST_STEPS: f64 = 16.0;
/// How far, in pixels, arithmetic alone may move a vertex near the window.
const LEAST_SLACK: f64 = 1.0 / 1024.0;

/// A function of the window position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    pub(crate) per_x: f64,
    pub(crate) per_y: f64,
    pub(crate) constant: f64,
}

impl Linear {
    pub(crate) const fn new(per_x: f64, per_y: f64, constant: f64) -> Self {
        Self { per_x, per_y, constant }
    }

    pub(crate) fn at(self, [x, y]: [f64; 2]) -> f64 {
        self.per_x * x + (self.per_y * y + self.constant)
    }

    /// The most that it changes with a step of one pixel in x and in y.
    pub(crate) fn slope(self) -> f64 {
        self.per_x.abs() + self.per_y.abs()
    }

    pub(crate) fn sum<const COUNT: usize>(terms: [Self; COUNT], factors: [f64; COUNT]) -> Self {
        let sum = |part: fn(Self) -> f64| (0..COUNT).map(|at| part(terms[at]) * factors[at]).sum();
        Self::new(sum(|it| it.per_x), sum(|it| it.per_y), sum(|it| it.constant))
    }
}

const ONE: Linear = Linear::new(0.0, 0.0, 1.0);
const AXES: [Linear; 2] = [Linear::new(1.0, 0.0, 0.0), Linear::new(0.0, 1.0, 0.0)];

/// The ends of a triangle's edge, as x, y and w, with the triangle on the left.
pub(crate) type Edge = [[f64; 3]; 2];

/// The half-plane where `inside` is positive.
struct Side {
    inside: Linear,
    /// Where `inside` is this close to 0, implementations may differ.
    margin: f64,
    edge: Option<Edge>,
}

/// A vertex in clip coordinates.
#[derive(Clone, Debug)]
pub(crate) struct Corner {
    pub(crate) position: [Bounds; 4],
    /// Its distances from the near plane, the far plane, and the user's planes.
    pub(crate) distances: Vec<Bounds>,
}

impl Corner {
    fn w(&self) -> f64 {
        self.position[3].middle()
    }

    /// Its window position times `w`, and `w`.
    fn homogeneous(&self, size: [u32; 2]) -> [f64; 3] {
        let scaled =
            |axis: usize| (self.position[axis].middle() + self.w()) * f64::from(size[axis]);
        [scaled(0) / 2.0, scaled(1) / 2.0, self.w()]
    }

    fn window(&self, size: [u32; 2]) -> [f64; 2] {
        from_fn(|axis| self.homogeneous(size)[axis] / self.w())
    }

    /// [`Self::homogeneous`] after snapping. A range does not snap, but allows for it.
    fn snapped<N: Number>(&self, size: [u32; 2]) -> [f64; 3] {
        if N::IS_RANGE || self.w() <= 0.0 {
            return self.homogeneous(size);
        }
        let [x, y] = self.window(size).map(|at| (at * SNAP_STEPS).round() / SNAP_STEPS);
        [x, y, 1.0]
    }

    /// How far from the viewport's sides it is inside them.
    fn in_viewport(&self) -> [Bounds; 4] {
        let [x, y, _, w] = self.position;
        [w - x, w + x, w - y, w + y]
    }

    fn is_unclipped(&self) -> bool {
        self.in_viewport().iter().chain(&self.distances).all(|distance| distance.low >= 0.0)
    }

    /// How far, in pixels, an implementation may move it.
    fn slack(&self, size: [u32; 2], is_clipped: bool) -> f64 {
        let [x, y, _, w] = self.position;
        let is_exact = x.radius() + y.radius() + w.radius() == 0.0;
        if w.low <= 0.0 {
            return if is_exact { 2.0 / COARSEST_STEPS } else { f64::INFINITY };
        }
        let reach = x.magnitude().max(y.magnitude()) / w.low;
        let spread = (x.radius().max(y.radius()) + reach * w.radius()) / w.low;
        let rounding = (reach + 1.0) * f64::from(f32::EPSILON) * 4.0;
        // Only a power of two has an exact reciprocal.
        let is_on_grid = is_exact
            && w.low.log2().fract() == 0.0
            && self.window(size).iter().all(|at| (at * COARSEST_STEPS).fract() == 0.0);
        let snap = if is_on_grid && !is_clipped { 0.0 } else { 1.0 / COARSEST_STEPS };
        (spread + rounding) * f64::from(size[0].max(size[1])) / 2.0 + snap + LEAST_SLACK
    }
}

/// The part of the window that a primitive covers.
pub(crate) struct Shape {
    sides: Vec<Side>,
    pub(crate) rows: Range<u32>,
    /// For each vertex, its weight divided by the fragment's `w`. None if that is left open.
    pub(crate) weights: Option<[Linear; 3]>,
    /// How far, in pixels, the vertices may be from where `weights` has them.
    pub(crate) slack: f64,
    /// `gl_PointCoord`, if it is a point.
    pub(crate) point_coordinates: Option<[Linear; 2]>,
    pub(crate) is_front: bool,
}

fn slack<N: Number>(corners: &[&Corner], size: [u32; 2]) -> f64 {
    if !N::IS_RANGE {
        return 0.0;
    }
    let is_clipped = !corners.iter().all(|corner| corner.is_unclipped());
    corners.iter().map(|corner| corner.slack(size, is_clipped)).fold(0.0, f64::max)
}

/// The line through two points, which is positive on its left.
fn through([[x0, y0, w0], [x1, y1, w1]]: Edge) -> Linear {
    Linear::new(y0 * w1 - w0 * y1, w0 * x1 - x0 * w1, x0 * y1 - y0 * x1)
}

/// The edge opposite each vertex, and twice the area times each `w`.
fn edges(points: [[f64; 3]; 3]) -> ([Edge; 3], f64) {
    let edges: [Edge; 3] = from_fn(|at| [points[(at + 1) % 3], points[(at + 2) % 3]]);
    let (line, [x, y, w]) = (through(edges[0]), points[0]);
    (edges, line.per_x * x + line.per_y * y + line.constant * w)
}

impl Shape {
    /// The box round the vertices, `reach` pixels wider each way, in which all is left open.
    fn blur(corners: &[&Corner], reach: f64, size: [u32; 2]) -> Self {
        let is_bounded = reach.is_finite() && corners.iter().all(|it| it.position[3].low > 0.0);
        let [across, upward] = from_fn(|axis| {
            let each = corners.iter().map(|corner| Bounds::exact(corner.window(size)[axis]));
            match each.reduce(Bounds::hull).filter(|_| is_bounded) {
                Some(all) => Bounds { low: all.low - reach, high: all.high + reach },
                None => Bounds { low: 0.0, high: size[axis].into() },
            }
        });
        let mut shape = Self {
            sides: Vec::new(),
            rows: (upward.low - 0.5).ceil() as u32..(upward.high + 0.5).floor() as u32,
            weights: None,
            slack: 0.0,
            point_coordinates: None,
            is_front: true,
        };
        shape.confine(AXES[0], across.middle(), across.radius() + LEAST_SLACK, 0.0);
        shape
    }

    /// Keeps the part where `value` is within `half` of `centre`.
    fn confine(&mut self, value: Linear, centre: f64, half: f64, slack: f64) {
        for sign in [1.0, -1.0] {
            let inside = Linear::sum([value, ONE], [sign, half - sign * centre]);
            self.sides.push(Side { inside, margin: slack * value.slope(), edge: None });
        }
    }

    pub(crate) fn triangle<N: Number>(corners: [&Corner; 3], size: [u32; 2]) -> Option<Self> {
        let slack = slack::<N>(&corners, size);
        let mut shape = Self { slack, ..Self::blur(&corners, slack + 1.0 / SNAP_STEPS, size) };
        let (exact_edges, volume) = edges(corners.map(|corner| corner.homogeneous(size)));
        let (snapped_edges, snapped_volume) = edges(corners.map(|it| it.snapped::<N>(size)));
        let weights = exact_edges.map(|edge| Linear::sum([through(edge)], [1.0 / volume]));
        if N::IS_RANGE {
            let repeats_vertex =
                (0..3).any(|at| corners[at].position == corners[(at + 1) % 3].position);
            let is_thick = |at: usize| weights[at].slope() * corners[at].w().abs() * slack < 0.25;
            if repeats_vertex {
                return None;
            } else if !(0..3).all(is_thick) {
                return Some(shape);
            }
        }
        if !(volume * snapped_volume).is_normal() {
            return None;
        }
        (shape.weights, shape.is_front) = (Some(weights), snapped_volume > 0.0);
        for [from, to] in snapped_edges {
            let edge = if shape.is_front { [from, to] } else { [to, from] };
            let inside = through(edge);
            shape.sides.push(Side { inside, margin: slack * inside.slope(), edge: Some(edge) });
        }
        let least_w = corners.iter().map(|corner| corner.w()).fold(f64::INFINITY, f64::min);
        for plane in 0..corners[0].distances.len() {
            let distances = corners.map(|corner| corner.distances[plane]);
            if distances.iter().any(|distance| distance.low < 0.0) {
                let inside = Linear::sum(weights, distances.map(Bounds::middle));
                let radius = distances.map(Bounds::radius).into_iter().fold(0.0, f64::max);
                let spread = if radius > 0.0 { radius / least_w.max(0.0) } else { 0.0 };
                shape.sides.push(Side {
                    inside,
                    margin: slack * inside.slope() + spread,
                    edge: None,
                });
            }
        }
        Some(shape)
    }

    /// A line one pixel wide. OpenGL lets its fragments stray by a pixel, so no range is sure of one.
    pub(crate) fn line<N: Number>(corners: [&Corner; 2], size: [u32; 2]) -> Option<Self> {
        let stray = if N::IS_RANGE { 1.0 + slack::<N>(&corners, size) } else { 0.0 };
        let reach = stray + 0.5 + 1.0 / SNAP_STEPS;
        // The least move of a vertex can move the place where the line meets a plane by any length.
        if N::IS_RANGE && !corners.iter().all(|corner| corner.is_unclipped() && corner.w() > 0.0) {
            return Some(Self::blur(&corners, reach, size));
        }
        let mut kept = [0.0_f64, 1.0_f64];
        let [first, second] =
            corners.map(|it| it.in_viewport().into_iter().chain(it.distances.iter().copied()));
        for (first, second) in first.zip(second).map(|(first, second)| (first.high, second.high)) {
            if first < 0.0 {
                kept[0] = kept[0].max(first / (first - second).min(0.0));
            }
            if second < 0.0 {
                kept[1] = kept[1].min(first / (first - second).max(0.0));
            }
        }
        let ends = kept.map(|along| Corner {
            position: from_fn(|axis| {
                weighted(corners.map(|corner| corner.position[axis]), [1.0 - along, along])
            }),
            distances: Vec::new(),
        });
        if !(0.0 <= kept[0] && kept[0] < kept[1] && ends.iter().all(|end| end.w() > 0.0)) {
            return None;
        }
        let mut shape = Self { slack: stray, ..Self::blur(&ends.each_ref(), reach, size) };
        let [start, end] =
            ends.each_ref().map(|end| end.snapped::<N>(size)).map(|[x, y, w]| [x / w, y / w]);
        let step = [end[0] - start[0], end[1] - start[1]];
        let major = usize::from(step[1].abs() > step[0].abs());
        if step[major].abs() <= 4.0 * stray {
            return N::IS_RANGE.then_some(shape);
        }
        let (minor, slope) = (1 - major, step[1 - major] / step[major]);
        let across = Linear::sum([AXES[minor], AXES[major]], [1.0, -slope]);
        shape.confine(across, across.at(start), 0.5, stray);
        shape.confine(
            AXES[major],
            start[major].midpoint(end[major]),
            step[major].abs() / 2.0,
            stray,
        );
        let direction = Linear::new(step[0], step[1], 0.0);
        let length = direction.at(step);
        let along = Linear::sum([direction, ONE], [1.0 / length, -direction.at(start) / length]);
        let of_ends = [Linear::sum([ONE, along], [1.0, -1.0]), along];
        let of_second = Linear::sum(of_ends, from_fn(|at| kept[at] / ends[at].w()));
        let of_first = Linear::sum(of_ends, from_fn(|at| (1.0 - kept[at]) / ends[at].w()));
        shape.weights = Some([of_first, of_second, Linear::new(0.0, 0.0, 0.0)]);
        Some(shape)
    }

    pub(crate) fn point<N: Number>(corner: &Corner, width: Bounds, size: [u32; 2]) -> Option<Self> {
        let width = width.map(|width| if width > 1.0 { width.min(MAX_POINT_SIZE) } else { 1.0 });
        // The compatibility profile rounds the size, in some drivers not to the nearest.
        let rounded = Bounds { low: width.low.floor(), high: width.high.ceil() };
        let widths = if N::IS_RANGE { rounded } else { width };
        let slack = slack::<N>(&[corner], size) + widths.radius() / 2.0;
        let half = widths.middle() / 2.0;
        let mut shape = Self { slack, ..Self::blur(&[corner], half + slack + 1.0, size) };
        // Some implementations draw the part of a point that reaches into the viewport.
        if !corner.is_unclipped() || corner.w() <= 0.0 {
            return N::IS_RANGE.then_some(shape);
        }
        let [x, y, w] = corner.snapped::<N>(size);
        shape.confine(AXES[0], x / w, half, slack);
        shape.confine(AXES[1], y / w, half, slack);
        let scale = 0.5 / half;
        shape.point_coordinates = Some([
            Linear::new(scale, 0.0, 0.5 - x / w * scale),
            Linear::new(0.0, -scale, 0.5 + y / w * scale),
        ]);
        shape.weights = Some([1.0 / corner.w(), 0.0, 0.0].map(|it| Linear::new(0.0, 0.0, it)));
        Some(shape)
    }

    /// Of these pixels in row `y`, those that may be covered, and those of them that must be.
    /// A centre on a left or a bottom side is inside.
    pub(crate) fn cover(&self, y: u32, columns: Range<u32>) -> [Range<u32>; 2] {
        let [outer, inner] = [1.0, -1.0].map(|outward| {
            let Range { mut start, mut end } = columns;
            for Side { inside, margin, .. } in &self.sides {
                let rest = inside.at([0.0, f64::from(y) + 0.5]) + outward * margin;
                let crossing = (-rest / inside.per_x - 0.5).ceil() as u32;
                if inside.per_x > 0.0 {
                    start = start.max(crossing);
                } else if inside.per_x < 0.0 {
                    end = end.min(crossing);
                } else if !(rest > 0.0 || (rest == 0.0 && inside.per_y > 0.0)) {
                    end = start;
                }
            }
            start..end.max(start)
        });
        let is_sure = self.weights.is_some() && !inner.is_empty();
        let inner = if is_sure { inner } else { outer.end..outer.end };
        [outer, inner]
    }

    /// The edge of a triangle that is the only reason to doubt that a pixel is covered.
    pub(crate) fn only_edge_near(&self, centre: [f64; 2]) -> Option<Edge> {
        let mut near = self.sides.iter().filter(|side| side.inside.at(centre) <= side.margin);
        near.next()?.edge.filter(|_| near.next().is_none())
    }
}

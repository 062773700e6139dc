//! From primitives to pixels: finds those that are covered and probed, tests depths, and stores.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_test_files::{Capability, DrawCall, Rect, Stop, Surface, SurfaceFormat};

use crate::inputs::{Primitive, Source};
use crate::shader::{Outcome, Shaded, Shader};
use crate::shape::Edge;
use crate::surface::{Pixel, Pixels, bounds_of, either, open_pixel};
use crate::{Context, Layout, Stages};

/// One pixel of each surface that a draw writes, with the depth last.
type Layers = Vec<Pixel>;

/// A pixel on an edge of a triangle. If another triangle has the same edge, exactly one covers it.
struct Seam {
    edge: Edge,
    before: Layers,
    /// If the first triangle is the one.
    after: Layers,
}

/// One draw in progress.
pub(crate) struct Painter<'a, S: Stages> {
    pub(crate) call: &'a DrawCall<'a>,
    pub(crate) context: &'a Context<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) shader: Shader<'a, S>,
    surfaces: &'a mut [Pixels],
    /// The depth surface, if depths are tested.
    depth: Option<Surface>,
    /// The row and the columns of each run of pixels to be painted, in order.
    pub(crate) wanted: Vec<(u32, Range<u32>)>,
    seams: BTreeMap<[u32; 2], Seam>,
    work_left: &'a mut usize,
}

/// What stays the same over one primitive, and the quads of the current two rows.
struct Brush<'a, N> {
    primitive: &'a Primitive<'a, N>,
    sources: Vec<Source<N>>,
    depth: Source<N>,
    /// Whether all its fragments are alike.
    is_plain: bool,
    quads: BTreeMap<[u32; 2], Vec<Outcome>>,
}

/// The runs of pixels that the rectangles have in the viewport.
fn runs(rects: &[Rect], [width, height]: [u32; 2]) -> Vec<(u32, Range<u32>)> {
    let within =
        |start: u32, length: u32, limit: u32| start..start.saturating_add(length).min(limit);
    let rows = |it: &Rect| {
        let columns = within(it.x, it.width, width);
        within(it.y, it.height, height).map(move |y| (y, columns.clone()))
    };
    let mut runs: Vec<_> = rects.iter().flat_map(rows).filter(|run| !run.1.is_empty()).collect();
    runs.sort_unstable_by_key(|run| (run.0, run.1.start));
    runs.dedup_by(|next, run| {
        let touches = next.0 == run.0 && next.1.start <= run.1.end;
        if touches {
            run.1.end = run.1.end.max(next.1.end);
        }
        touches
    });
    runs
}

fn either_of(first: &Layers, second: &Layers) -> Layers {
    first.iter().zip(second).map(|(first, second)| either(first, second)).collect()
}

/// How two depths compare, if their ranges are apart.
fn certain_order(first: &Pixel, second: &Pixel) -> Option<Ordering> {
    let (first, second) = (bounds_of(&first[0])?, bounds_of(&second[0])?);
    (first.high < second.low)
        .then_some(Ordering::Less)
        .or((first.low > second.high).then_some(Ordering::Greater))
}

impl<'a, S: Stages> Painter<'a, S> {
    pub(crate) fn new(
        stages: &'a mut S,
        call: &'a DrawCall<'a>,
        context: &'a Context<'a>,
        layout: &'a Layout,
        surfaces: &'a mut [Pixels],
        work_left: &'a mut usize,
    ) -> Result<Self, Stop> {
        let formats = call.colors.iter().map(|surface| surfaces[surface.0].format).collect();
        let shader = Shader::new(stages, layout, formats, call.scope);
        let depth = call.depth.filter(|_| call.state.is_enabled(Capability::DepthTest));
        let whole = [Rect::whole(call.size)];
        let rects = match shader.layout.has_side_effects {
            true if depth.is_some() && shader.layout.tests_early && shader.layout.needs_quads => {
                return Err(Stop::Unsupported(
                    "an early depth test of fragments that write memory and take derivatives"
                        .into(),
                ));
            }
            false if shader.is_lazy => call.probed,
            _ => &whole,
        };
        let (wanted, seams) = (Vec::new(), BTreeMap::new());
        let mut painter =
            Self { call, context, layout, shader, surfaces, depth, wanted, seams, work_left };
        painter.spend(rects.iter().map(|it| it.height.min(call.size[1]) as usize).sum())?;
        painter.wanted = runs(rects, call.size);
        Ok(painter)
    }

    /// Counts work, in pixels that are painted one by one.
    pub(crate) fn spend(&mut self, work: usize) -> Result<(), Stop> {
        let exhausted = || Stop::Inconclusive("the script draws too much to be followed".into());
        *self.work_left = self.work_left.checked_sub(work).ok_or_else(exhausted)?;
        Ok(())
    }

    pub(crate) fn paint(&mut self, primitive: &Primitive<S::Number>) -> Result<(), Stop> {
        let sources = primitive.sources(&self.shader.layout, self.call);
        let is_plain = self.depth.is_none()
            && !self.shader.tells_helpers()
            && !self.call.state.has_input_attachments
            && sources.iter().all(|source| matches!(source, Source::Constant(_)));
        let depth = primitive.depth(self.call);
        let mut brush = Brush { primitive, sources, depth, is_plain, quads: BTreeMap::new() };
        let rows = &primitive.shape.rows;
        let [first, end] =
            [rows.start, rows.end].map(|y| self.wanted.partition_point(|it| it.0 < y));
        for index in first..end {
            let (y, columns) = self.wanted[index].clone();
            let [outer, inner] = primitive.shape.cover(y, columns);
            let one_by_one = outer.len() - if is_plain { inner.len() } else { 0 };
            self.spend(1 + (one_by_one + inner.len() / 64) * self.call.colors.len())?;
            for x in (outer.start..inner.start).chain(inner.end..outer.end) {
                self.paint_in_doubt(&mut brush, [x, y])?;
            }
            if !is_plain {
                for x in inner {
                    let after = self.after(&mut brush, [x, y], self.layers([x, y]))?;
                    self.store(x..x + 1, y, &after);
                }
            } else if !inner.is_empty()
                && let Some(shaded) = self.shade(&mut brush, [inner.start, y])?
            {
                self.store(inner, y, &shaded.colors);
            }
        }
        Ok(())
    }

    /// Paints a pixel that implementations may or may not cover.
    fn paint_in_doubt(
        &mut self,
        brush: &mut Brush<S::Number>,
        position @ [x, y]: [u32; 2],
    ) -> Result<(), Stop> {
        if self.shader.layout.has_side_effects {
            let why = format!("the API leaves open which fragment writes memory at ({x}, {y})");
            return Err(Stop::Inconclusive(why));
        }
        let (shape, now) = (brush.primitive.shape, self.layers(position));
        if shape.weights.is_none() {
            self.store(x..x + 1, y, &vec![open_pixel(); now.len()]);
            return Ok(());
        }
        let edge = shape.only_edge_near(position.map(|at| f64::from(at) + 0.5));
        let is_other_side = |seam: &Seam| edge == Some([seam.edge[1], seam.edge[0]]);
        if let Some(seam) = self.seams.remove(&position).filter(is_other_side) {
            let after = self.after(brush, position, seam.before)?;
            self.store(x..x + 1, y, &either_of(&seam.after, &after));
        } else {
            let after = self.after(brush, position, now.clone())?;
            self.store(x..x + 1, y, &either_of(&now, &after));
            self.seams.extend(edge.map(|edge| (position, Seam { edge, before: now, after })));
        }
        Ok(())
    }

    fn layers(&self, position: [u32; 2]) -> Layers {
        let surfaces = self.call.colors.iter().chain(&self.depth);
        surfaces.map(|surface| self.surfaces[surface.0].get(position).clone()).collect()
    }

    fn store(&mut self, columns: Range<u32>, y: u32, layers: &[Pixel]) {
        for (surface, pixel) in self.call.colors.iter().chain(&self.depth).zip(layers) {
            self.surfaces[surface.0].set(columns.clone(), y, pixel);
        }
        if !self.seams.is_empty() {
            columns.for_each(|x| drop(self.seams.remove(&[x, y])));
        }
    }

    /// What a pixel that holds `before` holds if the primitive covers it.
    fn after(
        &mut self,
        brush: &mut Brush<S::Number>,
        position: [u32; 2],
        before: Layers,
    ) -> Result<Layers, Stop> {
        if self.depth.is_some() && self.shader.layout.tests_early {
            return self.after_early_test(brush, position, before);
        }
        let Some(shaded) = self.shade(brush, position)? else { return Ok(before) };
        let Shaded { colors, depth } = &*shaded;
        let mut after = colors.clone();
        let Some(old) = before.get(colors.len()) else { return Ok(after) };
        let interpolated = || self.interpolated_depth(brush, position);
        let new = depth.clone().unwrap_or_else(interpolated);
        after.push(new.clone());
        // The test of a depth that breaks the shader's promise may go either way.
        let is_excluded = |&order: &Ordering| certain_order(&new, &interpolated()) == Some(order);
        if self.shader.layout.excluded_depths.iter().any(is_excluded) {
            return Ok(either_of(&before, &after));
        }
        Ok(match (bounds_of(&new[0]), bounds_of(&old[0])) {
            (Some(new), Some(old)) if new.high < old.low => after,
            (Some(new), Some(old)) if new.low >= old.high => before,
            (Some(_), Some(_)) => either_of(&before, &after),
            (None, _) => vec![new; before.len()],
            (_, None) => vec![old.clone(); before.len()],
        })
    }

    /// The same if only a fragment that passes the depth test runs. Its depth is then written
    /// whatever the shader does.
    fn after_early_test(
        &mut self,
        brush: &mut Brush<S::Number>,
        position @ [x, y]: [u32; 2],
        before: Layers,
    ) -> Result<Layers, Stop> {
        let (new, last) = (self.interpolated_depth(brush, position), before.len() - 1);
        let bounds = bounds_of(&new[0]).zip(bounds_of(&before[last][0]));
        if bounds.is_some_and(|(new, old)| new.low >= old.high) {
            return Ok(before);
        }
        let passes = bounds.is_some_and(|(new, old)| new.high < old.low);
        if !passes && self.shader.layout.has_side_effects {
            let why = format!("a depth test that may go either way decides a write at ({x}, {y})");
            return Err(Stop::Inconclusive(why));
        }
        let shaded = self.shade(brush, position)?;
        let mut after = shaded.map_or_else(|| before[..last].to_vec(), |it| it.colors.clone());
        after.push(new);
        Ok(if passes { after } else { either_of(&before, &after) })
    }

    fn interpolated_depth(&self, brush: &Brush<S::Number>, position: [u32; 2]) -> Pixel {
        let depth = brush.primitive.evaluate(brush.depth, position.map(|at| f64::from(at) + 0.5));
        self.shader.pixel(SurfaceFormat::Depth, [depth; 4])
    }

    fn shade(&mut self, brush: &mut Brush<S::Number>, position: [u32; 2]) -> Result<Outcome, Stop> {
        let Brush { primitive, sources, quads, is_plain, .. } = brush;
        let needs_quads = self.shader.layout.needs_quads;
        let checks_helpers = self.shader.layout.checks_helpers && !*is_plain;
        let corner @ [x, y] = position.map(|at| at & !1);
        if (needs_quads || checks_helpers) && !quads.contains_key(&corner) {
            if quads.keys().next().is_some_and(|other| other[1] != y) {
                quads.clear();
            }
            let (tells_helpers, [width, height]) = (self.shader.tells_helpers(), self.call.size);
            let is_outside = |[x, y]: [u32; 2]| {
                let shape = primitive.shape;
                !(y < height && shape.rows.contains(&y) && shape.cover(y, 0..width)[0].contains(&x))
            };
            let mut outcomes = Vec::new();
            let mut run = |at, is_helper: &dyn Fn([u32; 2]) -> bool| {
                let shaded = self.shader.run(self.context, primitive, sources, at, is_helper);
                shaded.map(|it| outcomes.extend_from_slice(it))
            };
            if needs_quads {
                run(corner, &|at| tells_helpers && is_outside(at))?;
            } else {
                let quad = [corner, [x + 1, y], [x, y + 1], [x + 1, y + 1]].into_iter();
                quad.filter(|&at| is_outside(at)).try_for_each(|at| run(at, &|_| true))?;
            }
            quads.insert(corner, outcomes);
        }
        if needs_quads {
            return Ok(quads[&corner][(position[0] % 2 + position[1] % 2 * 2) as usize].clone());
        }
        let own = self.shader.run(self.context, primitive, sources, position, |_| false)?;
        // A helper has an outcome only if it makes its quad undefined.
        let lost = quads.get(&corner).into_iter().flatten().flatten().next();
        Ok(lost.or(own[0].as_ref()).cloned())
    }
}

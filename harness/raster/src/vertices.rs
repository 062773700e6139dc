//! From attributes to primitives: the vertex and geometry stages, and what clipping needs of them.

use std::array::from_fn;
use std::cell::Cell;

use shakedown_language::BuiltinVariable;
use shakedown_test_files::{Capability, DrawCall, Observed, PolygonMode, Stop, Topology};

use crate::assembly::{assemble, is_polygonal, vertex_count};
use crate::bounds::{Bounds, weighted};
use crate::context::ROUNDING;
use crate::inputs::Primitive;
use crate::painter::Painter;
use crate::shape::{Corner, Shape};
use crate::{Attributes, Builtin, Context, GeometryLayout, Number, Stages, Strips};

/// What the fixed function passes on unchanged.
const FIXED_OUTPUTS: [(BuiltinVariable, Builtin); 6] = [
    (BuiltinVariable::Vertex, Builtin::ClipVertex),
    (BuiltinVariable::Color, Builtin::FrontColor),
    (BuiltinVariable::Color, Builtin::BackColor),
    (BuiltinVariable::SecondaryColor, Builtin::FrontSecondaryColor),
    (BuiltinVariable::SecondaryColor, Builtin::BackSecondaryColor),
    (BuiltinVariable::FogCoord, Builtin::FogFragCoord),
];
/// What it passes on as the elements of `gl_TexCoord`.
const TEXTURE_COORDINATES: [BuiltinVariable; 8] = [
    BuiltinVariable::MultiTexCoord0,
    BuiltinVariable::MultiTexCoord1,
    BuiltinVariable::MultiTexCoord2,
    BuiltinVariable::MultiTexCoord3,
    BuiltinVariable::MultiTexCoord4,
    BuiltinVariable::MultiTexCoord5,
    BuiltinVariable::MultiTexCoord6,
    BuiltinVariable::MultiTexCoord7,
];
/// The work of a vertex or a primitive, against that of a pixel.
const SET_UP_WORK: usize = 16;
/// Every device that has large points under Vulkan has those up to this size.
const VULKAN_POINT_SIZE: f64 = 63.0;

/// The vertex stage of a program that has no vertex shader.
fn fixed_function<N: Number>(context: &Context, attributes: &Attributes, outputs: &mut [N]) {
    let get = |input| attributes.builtin(input).map(|it| Bounds::exact(it.to_f64()));
    let mut set = |slots: &mut dyn Iterator<Item = usize>, values: [Bounds; 4]| {
        values.into_iter().zip(slots).for_each(|(value, slot)| outputs[slot] = value.to_number());
    };
    for (input, output) in FIXED_OUTPUTS {
        set(&mut output.slots(), get(input));
    }
    let mut coordinates = Builtin::TexCoord.slots();
    for input in TEXTURE_COORDINATES {
        set(&mut coordinates, get(input));
    }
    let position = context.projection()[0].map(|row| dot::<N>(get(BuiltinVariable::Vertex), row));
    set(&mut Builtin::Position.slots(), position);
}

/// A dot product in an implementation's floats. It is exact if it only picks one component.
fn dot<N: Number>(vector: [Bounds; 4], factors: [f64; 4]) -> Bounds {
    let only_picks = factors.iter().filter(|&&it| it != 0.0).map(|it| it.abs()).eq([1.0]);
    let magnitude: f64 = (0..4).map(|at| vector[at].magnitude() * factors[at].abs()).sum();
    weighted(vector, factors).widened::<N>(if only_picks { 0.0 } else { magnitude * ROUNDING })
}

impl<S: Stages> Painter<'_, S> {
    pub(crate) fn draw(&mut self) -> Result<(), Stop> {
        let DrawCall { topology, first, count, instances, state, .. } = *self.call;
        if self.layout.geometry.is_some_and(|geometry| {
            is_polygonal(topology) || vertex_count(topology) != geometry.input_vertices
        }) {
            return Err(Stop::BadScript(
                format!("the geometry shader does not take {topology}").into(),
            ));
        }
        if is_polygonal(topology) && state.polygon_mode.is_some_and(|it| it != PolygonMode::Fill) {
            return Err(Stop::Unsupported(format!("`polygon mode` for {topology}")));
        }
        if is_polygonal(topology) && S::Number::IS_RANGE {
            let why = format!("OpenGL leaves open how {topology} is cut into triangles");
            return Err(Stop::Inconclusive(why));
        }
        let shares_vertices = matches!(
            topology,
            Topology::TriangleStrip | Topology::TriangleFan | Topology::TriangleStripAdjacency
        );
        if state.is_vulkan
            && S::Number::IS_RANGE
            && shares_vertices
            && self.layout.geometry.is_some()
        {
            let why = "Vulkan leaves open which vertex of a strip or a fan is first in `gl_in`";
            return Err(Stop::Inconclusive(why.into()));
        }
        for instance_id in 0..instances {
            let shade = |vertex_id| self.vertex(vertex_id, instance_id);
            let vertices: Vec<_> = (first..first + count).map(shade).collect::<Result<_, _>>()?;
            for indices in assemble(topology, vertices.len(), state.is_vulkan) {
                match self.layout.geometry {
                    Some(geometry) => {
                        let inputs = pick(&vertices, indices.all());
                        self.geometry(geometry, &inputs, indices.id)?;
                    }
                    None => self.primitive(&pick(&vertices, &indices.drawn()), Some(indices.id))?,
                }
            }
        }
        Ok(())
    }

    fn vertex(&mut self, vertex_id: u32, instance_id: u32) -> Result<Vec<S::Number>, Stop> {
        self.spend(SET_UP_WORK)?;
        let attributes =
            Attributes { call: self.call, vertex_id, instance_id, unfed: Cell::new(None) };
        let mut outputs = vec![S::Number::undefined(); self.layout.slots()];
        if self.layout.has_vertex_shader {
            self.shader.stages.vertex(self.context, &attributes, &mut outputs)?;
        } else {
            fixed_function(self.context, &attributes, &mut outputs);
        }
        match attributes.unfed.get() {
            Some(location) => {
                Err(Stop::Undefined(format!("no vertex data feeds location {location}")))
            }
            None => Ok(outputs),
        }
    }

    fn geometry(
        &mut self,
        layout: GeometryLayout,
        inputs: &[&[S::Number]],
        id: u32,
    ) -> Result<(), Stop> {
        for invocation in 0..layout.invocations {
            self.spend(SET_UP_WORK)?;
            let mut strips = Strips(Vec::new());
            self.shader.stages.geometry(self.context, inputs, id, invocation, &mut strips)?;
            let mut allowed = layout.max_vertices as usize;
            for strip in &strips.0 {
                let count = strip.len().min(allowed);
                allowed -= count;
                for indices in assemble(layout.output, count, self.call.state.is_vulkan) {
                    self.primitive(&pick(strip, indices.all()), None)?;
                }
            }
        }
        Ok(())
    }

    /// Draws a point, a line or a triangle. With no `id`, a geometry shader has emitted it.
    fn primitive(&mut self, vertices: &[&[S::Number]], id: Option<u32>) -> Result<(), Stop> {
        self.spend(SET_UP_WORK)?;
        if self.wanted.is_empty() {
            return Ok(());
        }
        let corners: Vec<_> =
            vertices.iter().map(|it| self.corner(it)).collect::<Result<_, _>>()?;
        if self.is_culled(vertices, &corners)? {
            return Ok(());
        }
        let (state, size) = (self.call.state, self.call.size);
        let mut is_front = true;
        let mut parts = vec![(0..corners.len()).collect::<Vec<_>>()];
        let mut face = None;
        if let [first, second, third] = &corners[..] {
            let Some(shape) = Shape::triangle::<S::Number>([first, second, third], size) else {
                return Ok(());
            };
            // Vulkan gives the area the other sign. A triangle that is left open faces the front.
            is_front = shape.is_front != (state.is_vulkan && shape.weights.is_some());
            if !is_front && state.is_enabled(Capability::CullFace) {
                return Ok(());
            }
            match state.polygon_mode {
                Some(PolygonMode::Line) => parts = vec![vec![0, 1], vec![1, 2], vec![2, 0]],
                Some(PolygonMode::Point) => parts = vec![vec![0], vec![1], vec![2]],
                Some(PolygonMode::Fill) | None => face = Some(shape),
            }
        }
        for part in parts {
            let shape = match part[..] {
                [only] => {
                    Shape::point::<S::Number>(&corners[only], self.width(vertices[only])?, size)
                }
                [from, to] => Shape::line::<S::Number>([&corners[from], &corners[to]], size),
                _ => face.take(),
            };
            let Some(shape) = shape else { continue };
            let part: [usize; 3] = from_fn(|at| part[at.min(part.len() - 1)]);
            self.paint(&Primitive {
                shape: &shape,
                vertices: part.map(|at| vertices[at]),
                positions: part.map(|at| corners[at].position),
                provoking: vertices[if state.is_vulkan { 0 } else { vertices.len() - 1 }],
                id,
                is_front,
            })?;
        }
        Ok(())
    }

    /// The bounds of numbers that decide which pixels are drawn.
    fn needed<const COUNT: usize>(
        &self,
        vertex: &[S::Number],
        builtin: Builtin,
        first: usize,
    ) -> Result<[Bounds; COUNT], Stop> {
        Bounds::of_each(&vertex[builtin.slots()][first..]).map_err(|number| {
            match self.shader.stages.explain(number) {
                Observed::Undefined(why) => Stop::Undefined(format!("{why}, in gl_{builtin:?}")),
                Observed::Unknown(why) => Stop::Inconclusive(format!("{why}, in gl_{builtin:?}")),
                known => Stop::Inconclusive(format!(
                    "{} is no float, but {known:?}",
                    builtin.variable().name()
                )),
            }
        })
    }

    fn corner(&self, vertex: &[S::Number]) -> Result<Corner, Stop> {
        let position @ [_, _, z, w] = self.needed(vertex, Builtin::Position, 0)?;
        let (state, layout) = (self.call.state, self.layout);
        let mut distances = vec![if state.is_vulkan { z } else { w + z }, w - z];
        let is_fixed = !layout.has_vertex_shader && layout.geometry.is_none();
        let clips = |plane| {
            if state.is_vulkan { plane < layout.clip_distances } else { state.clips[plane] }
        };
        for plane in (0..state.clips.len()).filter(|&plane| clips(plane)) {
            let equation = state.clip_planes[plane].map(f64::from);
            if plane < layout.clip_distances {
                distances.extend(self.needed::<1>(vertex, Builtin::ClipDistance, plane)?);
            } else if layout.writes_clip_vertex || is_fixed {
                let eye = self.needed(vertex, Builtin::ClipVertex, 0)?;
                distances.push(dot::<S::Number>(eye, equation));
            } else if S::Number::IS_RANGE {
                // GLSL 1.30 then clips the position, and the other versions define nothing.
                let why = format!("no shader writes a distance for the enabled clip plane {plane}");
                return Err(Stop::Inconclusive(why));
            } else if layout.clip_distances == 0 {
                distances.push(weighted(position, equation));
            }
        }
        Ok(Corner { position, distances })
    }

    /// Whether all vertices are outside one plane.
    fn is_culled(&self, vertices: &[&[S::Number]], corners: &[Corner]) -> Result<bool, Stop> {
        let is_outside = |plane: usize| corners.iter().all(|it| it.distances[plane].high < 0.0);
        let mut is_culled = (0..corners[0].distances.len()).any(is_outside);
        for plane in 0..self.layout.cull_distances {
            let (mut must, mut may) = (true, true);
            for vertex in vertices {
                let [distance] = self.needed(vertex, Builtin::CullDistance, plane)?;
                (must, may) = (must && distance.high < 0.0, may && distance.low < 0.0);
            }
            if must != may {
                return Err(Stop::Inconclusive("gl_CullDistance may have either sign".into()));
            }
            is_culled |= must;
        }
        Ok(is_culled)
    }

    /// The size of a point.
    fn width(&self, vertex: &[S::Number]) -> Result<Bounds, Stop> {
        if self.call.state.is_vulkan {
            let [width] = self.needed(vertex, Builtin::PointSize, 0)?;
            if S::Number::IS_RANGE && width.high <= 0.0 {
                return Err(Stop::Undefined("gl_PointSize is not positive".into()));
            } else if S::Number::IS_RANGE && (width.low < 1.0 || width.high > VULKAN_POINT_SIZE) {
                return Err(Stop::Inconclusive("a device may lack points of this size".into()));
            }
            return Ok(width);
        }
        let is_from_shader = match self.layout.is_es {
            true => self.layout.geometry.is_none(),
            false => {
                (self.layout.has_vertex_shader || self.layout.geometry.is_some())
                    && self.call.state.is_enabled(Capability::ProgramPointSize)
            }
        };
        if !is_from_shader {
            return Ok(Bounds::exact(1));
        }
        self.needed(vertex, Builtin::PointSize, 0).map(|[width]| width)
    }
}

fn pick<'a, N>(vertices: &'a [Vec<N>], indices: &[usize]) -> Vec<&'a [N]> {
    indices.iter().map(|&index| &vertices[index][..]).collect()
}

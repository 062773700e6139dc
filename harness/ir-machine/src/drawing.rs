//! The IR interpreter as the stages of the drawing fixture.

use shakedown_ir::interp::{DrawingStage, Host, Lookup, Port};
use shakedown_ir::{
    BuiltinUniform, BuiltinVariable, FloatWidth, Lane, Lanes, Modes, Primitive, Shader, Stage,
    StageLayout,
};
use shakedown_link::{Reflection, Uniform};
use shakedown_raster::{
    Attributes, Context, Fragment, FragmentLayout, GeometryLayout, Layout, Stages, Strips,
};
use shakedown_test_files::{Observed, Pipeline, Stop, Topology};

use crate::setup::setup;
use crate::wiring::{self, Sink, Source, Varyings, builtin_of};
use crate::{Interpreter, UNDEFINED, attribute, look_up, script_kind, stop_for};

/// A 32-bit value, or poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number(pub(crate) Lane);

impl shakedown_raster::Number for Number {
    const IS_RANGE: bool = false;

    fn between(low: f64, _: f64) -> Self {
        Self((low as f32).into())
    }

    fn integer(value: i32) -> Self {
        Self(value.into())
    }

    fn undefined() -> Self {
        Self(Lane::POISON)
    }

    fn unknown() -> Self {
        Self(Lane::POISON)
    }

    fn bounds(self) -> Option<(f64, f64)> {
        float(self.0).map(|value| (value.into(), value.into()))
    }

    fn word(self) -> Option<u32> {
        self.0.word()
    }
}

pub(crate) fn float(lane: Lane) -> Option<f32> {
    lane.word().map(f32::from_bits)
}

/// A stage, with the other end of each of its ports.
struct WiredStage {
    stage: Stage,
    code: DrawingStage,
    sources: Vec<Source>,
    sinks: Vec<Sink>,
}

/// The stages of a program that draws.
pub(crate) struct Drawing {
    stages: Vec<WiredStage>,
    layout: Layout,
}

impl Drawing {
    fn new(
        shaders: &[&Shader],
        reflection: Option<&Reflection>,
        pipeline: Option<&Pipeline>,
    ) -> Result<Self, Stop> {
        let (mut stages, mut layout) = (Vec::new(), Layout::default());
        let mut varyings = Varyings::default();
        for (index, shader) in shaders.iter().enumerate() {
            let (stage, setup) = (shader.stage, pipeline.map(|it| setup(it, shader.stage)));
            let code = DrawingStage::with_setup(shader, setup.as_ref()).map_err(stop_for)?;
            let named =
                reflection.filter(|_| pipeline.is_none()).and_then(|it| it.stages.get(index));
            let sources = code.inputs().iter().map(|port| match stage {
                Stage::Vertex => wiring::vertex_source(port, named.map(|it| &it.inputs[..])),
                _ => varyings.source(port),
            });
            let sources = sources.collect::<Result<_, _>>()?;
            let sinks = code.outputs().iter().map(|port| match stage {
                Stage::Fragment => Ok(wiring::fragment_sink(port)),
                _ => varyings.sink(port),
            });
            let sinks = sinks.collect::<Result<_, _>>()?;
            let wired = WiredStage { stage, code, sources, sinks };
            wired.describe(shader, &mut layout);
            stages.push(wired);
        }
        layout.varying_slots = varyings.slot_count();
        Ok(Self { stages, layout })
    }
}

impl WiredStage {
    /// Adds what this stage decides. A later stage overrides an earlier one.
    fn describe(&self, shader: &Shader, layout: &mut Layout) {
        layout.is_es = shader.version.es;
        if self.stage == Stage::Fragment {
            layout.fragment = Some(self.fragment_layout(shader.layout.modes));
            return;
        }
        let scalars = |builtin| {
            self.code.outputs().iter().filter(|port| builtin_of(port) == Some(builtin)).count()
        };
        layout.has_vertex_shader |= self.stage == Stage::Vertex;
        layout.geometry = geometry_layout(&shader.layout);
        layout.writes_clip_vertex = scalars(BuiltinVariable::ClipVertex) > 0;
        layout.clip_distances = scalars(BuiltinVariable::ClipDistance);
        layout.cull_distances = scalars(BuiltinVariable::CullDistance);
    }

    fn fragment_layout(&self, modes: Modes) -> FragmentLayout {
        let slots = |(port, source): (&Port, &Source)| {
            let Source::Slots { slots, .. } = source else { return None };
            let interpolation = wiring::interpolation(port);
            Some(slots.iter().map(move |slot| (slot, interpolation)))
        };
        let inputs = self.code.inputs().iter().zip(&self.sources);
        let mut integer_colors = [None; shakedown_raster::MAX_COLORS];
        for (port, sink) in self.code.outputs().iter().zip(&self.sinks) {
            if let Sink::Color(Some(location), _) = *sink {
                integer_colors[location] =
                    Some(script_kind(port.kind)).filter(|it| !it.is_floating());
            }
        }
        FragmentLayout {
            inputs: inputs.filter_map(slots).flatten().collect(),
            integer_colors,
            needs_quads: self.code.needs_quads(),
            asks_if_helper: self.code.asks_if_helper(),
            has_side_effects: self.code.has_effects(),
            tests_early: modes.contains(Modes::EARLY_FRAGMENT_TESTS),
            origin_upper_left: modes.contains(Modes::ORIGIN_UPPER_LEFT),
            pixel_center_integer: modes.contains(Modes::PIXEL_CENTER_INTEGER),
            ..FragmentLayout::default()
        }
    }
}

/// `None` for another stage.
fn geometry_layout(layout: &StageLayout) -> Option<GeometryLayout> {
    Some(GeometryLayout {
        input_vertices: layout.input_primitive?.input_vertices()? as usize,
        output: match layout.output_primitive? {
            Primitive::LineStrip => Topology::LineStrip,
            Primitive::TriangleStrip => Topology::TriangleStrip,
            _ => Topology::Points,
        },
        max_vertices: layout.max_vertices?,
        invocations: layout.invocations.unwrap_or(1),
    })
}

/// What one run reads and writes.
enum Work<'a, 'b> {
    Vertex {
        attributes: &'a Attributes<'b>,
        outputs: &'a mut [Number],
    },
    Geometry {
        inputs: &'a [&'b [Number]],
        primitive_id: u32,
        invocation: u32,
        outputs: &'a mut Strips<Number>,
    },
    Fragments(&'a mut [Fragment<Number>]),
}

/// The fixture, as one run sees it.
struct FixtureHost<'a, 'b> {
    work: Work<'a, 'b>,
    context: &'a Context<'a>,
    sources: &'a [Source],
    sinks: &'a [Sink],
    slot_count: usize,
    /// Why a look-up could not be made.
    refusal: Option<Stop>,
}

impl FixtureHost<'_, '_> {
    fn at_center(&self, number: usize, port: usize) -> Lane {
        match (&self.sources[port], &self.work) {
            (&Source::Fixed(value), _) => value,
            (Source::Slots { slots, .. }, Work::Fragments(all)) => slots.read(&all[number].inputs),
            (Source::Slots { vertex, slots }, Work::Geometry { inputs, .. }) => {
                inputs.get(*vertex).map(|vertex| slots.read(vertex)).into()
            }
            (
                Source::Attribute { name, column, location, row, kind },
                Work::Vertex { attributes, .. },
            ) => attribute(attributes.declared(name, *column, Some(*location))[*row], *kind),
            (
                &Source::BuiltinAttribute { variable, row, kind },
                Work::Vertex { attributes, .. },
            ) => attribute(attributes.builtin(variable)[row], kind),
            (&Source::Located { location, row, kind }, Work::Vertex { attributes, .. }) => {
                let at =
                    |location, row| attributes.declared("", 0, Some(location)).get(row).copied();
                let own =
                    at(location, row).map(|it| attribute(it, kind)).filter(|it| !it.is_poison());
                // The column of a vector of 64-bit numbers also feeds the next location.
                let rest = || at(location.checked_sub(1).filter(|_| kind.bits() == 64)?, row + 2);
                own.or_else(|| rest().map(|it| attribute(it, kind))).into()
            }
            (Source::VertexId, Work::Vertex { attributes, .. }) => attributes.vertex_id.into(),
            (Source::InstanceId, Work::Vertex { attributes, .. }) => attributes.instance_id.into(),
            (Source::PrimitiveIdIn, &Work::Geometry { primitive_id, .. }) => primitive_id.into(),
            (Source::InvocationId, &Work::Geometry { invocation, .. }) => invocation.into(),
            _ => Lane::POISON,
        }
    }
}

impl Host for FixtureHost<'_, '_> {
    /// Away from the centre, an input follows its slope across the quad.
    fn input(&mut self, number: usize, port: usize, offset: [f32; 2]) -> Lane {
        if offset == [0.0; 2] {
            return self.at_center(number, port);
        }
        let is_half = matches!(self.sources[port], Source::Slots { slots, .. } if slots.is_half);
        let width = if is_half { FloatWidth::W16 } else { FloatWidth::W32 };
        let value = |number| self.at_center(number, port).real(width).map(|it| it as f32);
        let slope = |bit: usize| Some(value(number | bit)? - value(number & !bit)?);
        let moved = || Some(value(number)? + offset[0] * slope(1)? + offset[1] * slope(2)?);
        moved().map(|it| Lane::from_real(it.into(), width)).into()
    }

    fn output(&mut self, number: usize, stream: u32, values: &[Lane]) {
        let sinks = self.sinks.iter().copied().zip(values.iter().copied());
        let fill = |vertex: &mut [Number]| {
            for (sink, value) in sinks.clone() {
                if let Sink::Slots(slots) = sink {
                    slots.write(vertex, value);
                }
            }
        };
        match &mut self.work {
            Work::Vertex { outputs, .. } => fill(outputs),
            Work::Geometry { outputs, .. } if stream == 0 => {
                let mut vertex = vec![Number(Lane::POISON); self.slot_count];
                fill(&mut vertex);
                outputs.emit(vertex);
            }
            Work::Geometry { .. } => {}
            Work::Fragments(all) => {
                let Fragment { colors, depth, sample_mask, is_discarded, .. } = &mut all[number];
                *is_discarded = false;
                for (sink, value) in sinks.map(|(sink, value)| (sink, Number(value))) {
                    match sink {
                        Sink::Color(Some(location), channel) => colors[location][channel] = value,
                        Sink::HalfColor(location, channel) => {
                            colors[location][channel] = Number(wiring::widened(value.0));
                        }
                        Sink::Color(None, channel) => {
                            colors.iter_mut().for_each(|color| color[channel] = value);
                        }
                        Sink::Depth => *depth = Some(value),
                        Sink::SampleMask => *sample_mask = Some(value),
                        Sink::Slots(_) | Sink::Nowhere => {}
                    }
                }
            }
        }
    }

    fn end_primitive(&mut self, stream: u32) {
        if let (0, Work::Geometry { outputs, .. }) = (stream, &mut self.work) {
            outputs.end_primitive();
        }
    }

    fn look_up(&mut self, number: usize, lookup: &Lookup<&[Lane]>) -> [Lane; 4] {
        let pixel =
            if let Work::Fragments(all) = &self.work { all[number].position } else { [0; 2] };
        look_up(self.context, lookup, pixel, &mut self.refusal)
    }
}

impl Interpreter<'_> {
    fn run(&mut self, stage: Stage, context: &Context, work: Work) -> Result<(), Stop> {
        let Drawing { stages, layout } = self.drawing.as_mut().expect("a draw has begun");
        let wired = stages.iter_mut().find(|it| it.stage == stage);
        let WiredStage { code, sources, sinks, .. } = wired.expect("the layout lists its stages");
        let helpers = match &work {
            Work::Fragments(all) => {
                all.iter().rfold(0, |bits, it| bits << 1 | u8::from(it.is_helper))
            }
            Work::Vertex { .. } | Work::Geometry { .. } => 0,
        };
        let slot_count = layout.slots();
        let mut host = FixtureHost { work, context, sources, sinks, slot_count, refusal: None };
        let outcome = code.run(helpers, &mut self.resources, &mut host, &mut self.fuel);
        host.refusal.map_or(outcome.map_err(stop_for), Err)
    }
}

/// Whether it is a builtin uniform, or an element or a member of one.
fn is_builtin(uniform: &Uniform) -> bool {
    uniform.name.split(['[', '.']).next().and_then(BuiltinUniform::from_name).is_some()
}

impl Stages for Interpreter<'_> {
    type Number = Number;

    fn begin(&mut self, context: &Context) -> Result<Layout, Stop> {
        let drawing = match &mut self.drawing {
            Some(drawing) => drawing,
            none => {
                none.insert(Drawing::new(&self.shaders, self.reflection, self.pipeline.as_ref())?)
            }
        };
        for uniform in
            self.reflection.iter().flat_map(|it| &it.uniforms).filter(|it| is_builtin(it))
        {
            let (Some(first), Some(ty)) = (uniform.location, uniform.ty.numeric()) else {
                continue;
            };
            for element in 0..uniform.array_length.unwrap_or(1) {
                let name = wiring::element_name(&uniform.name, element);
                let value = context.uniform::<Number>(&name).and_then(|numbers| {
                    Lanes::new(ty, &numbers.iter().map(|it| it.0).collect::<Vec<_>>())
                });
                let value = value.ok_or_else(|| Stop::Unsupported(format!("`{name}`")))?;
                self.resources.uniforms.insert(first + element, value);
            }
        }
        drawing.stages.iter_mut().for_each(|it| it.code.begin_draw(&self.resources));
        Ok(drawing.layout.clone())
    }

    fn vertex(
        &mut self,
        context: &Context,
        attributes: &Attributes,
        outputs: &mut [Number],
    ) -> Result<(), Stop> {
        self.run(Stage::Vertex, context, Work::Vertex { attributes, outputs })
    }

    fn geometry(
        &mut self,
        context: &Context,
        inputs: &[&[Number]],
        primitive_id: u32,
        invocation: u32,
        outputs: &mut Strips<Number>,
    ) -> Result<(), Stop> {
        let work = Work::Geometry { inputs, primitive_id, invocation, outputs };
        self.run(Stage::Geometry, context, work)
    }

    fn fragments(&mut self, context: &Context, all: &mut [Fragment<Number>]) -> Result<(), Stop> {
        // Those that live give their outputs.
        all.iter_mut().for_each(|fragment| fragment.is_discarded = true);
        self.run(Stage::Fragment, context, Work::Fragments(all))
    }

    fn explain(&self, _: Number) -> Observed {
        Observed::Undefined(UNDEFINED.into())
    }
}

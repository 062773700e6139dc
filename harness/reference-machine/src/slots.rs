//! Moves the inputs and outputs of the reference's shaders to and from the fixture's slots.
//!
//! A builtin has the fixture's slots for it. Any other output has, after those, the place that it
//! has among the outputs of its stage, and the reference says which output an input reads.

use std::cmp::Ordering;
use std::ops::Range;

use shakedown_raster::{
    Attributes, Builtin, Fragment, FragmentLayout, GeometryLayout, Interpolation, Layout,
    MAX_COLORS, Misuse, Number,
};
use shakedown_reference::Value;
use shakedown_reference::{Doubt, HazardCause, Port, Program, Reason, Shader};
use shakedown_syntax::Span;
use shakedown_test_files::{ScalarType, Stage, Stop, Topology};
use shakedown_typed_tree::{self as tree, Basic, BuiltinVariable, DepthLayout, Modes, Primitive};

use crate::scalars::{input, script_kind};

/// A value of the reference, as the fixture carries it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Carried(pub(crate) Value);

impl Number for Carried {
    const IS_RANGE: bool = true;

    fn between(low: f64, high: f64) -> Self {
        Self(Value::between(low, high))
    }

    fn integer(value: i32) -> Self {
        Self(Value::from_int(value))
    }

    fn undefined() -> Self {
        Self(Value::unset(HazardCause::UnwrittenOutput, Span::default()))
    }

    fn misused(cause: Misuse) -> Self {
        let cause = match cause {
            Misuse::Absent => HazardCause::TextureLookup,
            Misuse::Unfilled => HazardCause::UnfilledTexture,
            Misuse::Sampler => HazardCause::SamplerMismatch,
            Misuse::Offset => HazardCause::TextureOffset,
        };
        Self(Value::unset(cause, Span::default()))
    }

    fn is_undefined(self) -> bool {
        matches!(self.0, Value::Undefined(_))
    }

    fn unknown() -> Self {
        Self(unknown(Reason::Pipeline))
    }

    fn bounds(self) -> Option<(f64, f64)> {
        self.0.bounds()
    }

    fn word(self) -> Option<u32> {
        if let Value::Bits(bits) = self.0 { Some(bits as u32) } else { None }
    }

    fn derived_from(self, source: Self) -> Self {
        Self(self.0.derived_from(source.0))
    }
}

fn unknown(reason: Reason) -> Value {
    Value::Unknown(Doubt { reason, span: Span::default() })
}

/// The slots of a port, given the `scalars` that it is among the outputs if it is no builtin.
fn slots(port: &Port, scalars: Option<&Range<usize>>) -> Option<Range<usize>> {
    let start = match port.builtin {
        Some(builtin) => Builtin::of(builtin)?.slots().start,
        None => Builtin::SLOTS + scalars?.start,
    };
    Some(start..start + port.scalars.len())
}

/// Gives an input the values that the stage before has left in `vertex`.
pub(crate) fn receive(port: &Port, vertex: &[Carried], values: &mut Vec<Value>) {
    match slots(port, port.source.as_ref()) {
        Some(slots) => values.extend(vertex[slots].iter().map(|it| port.received(it.0))),
        None => fill(port, port.builtin.map_or_else(|| port.unmatched(), fixed), values),
    }
}

/// A builtin input that has no slot. A draw has one view, and a pixel one sample at its centre.
fn fixed(builtin: BuiltinVariable) -> Value {
    use BuiltinVariable::{DeviceIndex, SampleId, SampleMaskIn, SamplePosition, ViewIndex};
    match builtin {
        SampleId | ViewIndex | DeviceIndex => Value::from_uint(0),
        SampleMaskIn => Value::from_uint(1),
        SamplePosition => Value::between(0.5, 0.5),
        _ => unknown(Reason::Unsupported),
    }
}

fn fill(port: &Port, value: Value, values: &mut Vec<Value>) {
    values.resize(port.scalars.end, value);
}

pub(crate) fn send(shader: &Shader, outputs: &[Value], vertex: &mut [Carried]) {
    for port in &shader.outputs.ports {
        let slots = slots(port, Some(&port.scalars)).into_iter().flatten();
        slots
            .zip(&outputs[port.scalars.clone()])
            .for_each(|(slot, &it)| vertex[slot] = Carried(it));
    }
}

/// The location of an attribute or a colour. If the shader gives none the linker chooses, and is
/// trusted to start at 0.
fn location(port: &Port, all: &[Port]) -> Option<u32> {
    let is_only = || all.iter().filter(|it| it.is_used && it.builtin.is_none()).count() == 1;
    port.location.or_else(|| is_only().then_some(0))
}

pub(crate) fn receive_attribute(
    port: &Port,
    all: &[Port],
    attributes: &Attributes,
    values: &mut Vec<Value>,
) {
    use BuiltinVariable::{BaseInstance, BaseVertex, DrawId, InstanceId, InstanceIdArb, VertexId};
    use BuiltinVariable::{BaseInstanceArb, BaseVertexArb, DrawIdArb, InstanceIndex, VertexIndex};
    let element = match (port.builtin, port.element) {
        (Some(VertexId | VertexIndex), _) => {
            return values.push(Value::from_uint(attributes.vertex_id));
        }
        (Some(InstanceId | InstanceIdArb | InstanceIndex), _) => {
            return values.push(Value::from_uint(attributes.instance_id));
        }
        (
            Some(DrawId | BaseVertex | BaseInstance | DrawIdArb | BaseVertexArb | BaseInstanceArb),
            _,
        ) => return values.push(Value::from_uint(0)),
        (Some(BuiltinVariable::ViewIndex | BuiltinVariable::DeviceIndex), _) => {
            return values.push(Value::from_uint(0));
        }
        (_, Some(element)) => element,
        (_, None) => return fill(port, port.unmatched(), values),
    };
    let Basic { columns, rows, .. } = element;
    let first = location(port, all);
    for index in 0..(port.scalars.len() / element.components()) as u32 {
        let indexed = port.is_array.then(|| format!("{}[{index}]", port.name));
        for column in 0..columns {
            let location = first.map(|it| it + index * u32::from(columns) + u32::from(column));
            let data = match port.builtin {
                Some(builtin) => attributes.builtin(builtin),
                None => {
                    attributes.declared(indexed.as_ref().unwrap_or(&port.name), column, location)
                }
            };
            let data = data.into_iter().skip(port.component as usize);
            values.extend(data.take(rows.into()).map(|it| port.attribute(input(it))));
        }
    }
}

pub(crate) fn send_fragment(shader: &Shader, outputs: &[Value], fragment: &mut Fragment<Carried>) {
    let all = &shader.outputs.ports;
    for port in all.iter().filter(|port| port.index == 0) {
        let values = &outputs[port.scalars.clone()];
        let (first, repeats) = match (port.builtin, location(port, all)) {
            (Some(BuiltinVariable::FragDepth), _) => {
                fragment.depth = port.is_used.then_some(Carried(values[0]));
                continue;
            }
            (Some(BuiltinVariable::SampleMask), _) => {
                fragment.sample_mask =
                    values.first().filter(|_| port.is_used).copied().map(Carried);
                continue;
            }
            (Some(BuiltinVariable::FragColor), _) if port.is_used => (0, MAX_COLORS),
            (Some(BuiltinVariable::FragData), _) if port.is_used => (0, 1),
            (None, Some(location)) if port.is_used || port.location.is_some() => (location, 1),
            (None, None) if port.is_used => {
                fragment.colors = [[Carried::unknown(); 4]; MAX_COLORS];
                return;
            }
            _ => continue,
        };
        let Some(Basic { scalar, rows, .. }) = port.element else { continue };
        // Every surface of integers has 32 bits.
        let is_stored = integer_kind(scalar).is_none_or(|kind| kind == script_kind(scalar));
        let stored = |value| if is_stored { Carried(value) } else { Carried::unknown() };
        let elements = std::iter::repeat_n(values.chunks(rows.into()), repeats).flatten();
        for (color, element) in fragment.colors.iter_mut().skip(first as usize).zip(elements) {
            let channels = color.iter_mut().skip(port.component as usize);
            channels.zip(element).for_each(|(channel, &value)| *channel = stored(value));
        }
    }
}

/// The type of the surface that an output of integers needs.
fn integer_kind(scalar: tree::Scalar) -> Option<ScalarType> {
    match script_kind(scalar) {
        ScalarType::Signed(_) => Some(ScalarType::INT),
        ScalarType::Unsigned(_) => Some(ScalarType::UINT),
        ScalarType::Floating(_) => None,
    }
}

fn integer_colors(shader: &Shader) -> [Option<ScalarType>; MAX_COLORS] {
    let (all, mut kinds) = (&shader.outputs.ports, [None; MAX_COLORS]);
    let is_sent = |it: &&Port| it.builtin.is_none() && (it.is_used || it.location.is_some());
    for port in all.iter().filter(|port| port.index == 0).filter(is_sent) {
        let Some((first, element)) = location(port, all).zip(port.element) else { continue };
        let own =
            kinds.iter_mut().skip(first as usize).take(port.scalars.len() / element.components());
        own.for_each(|kind| *kind = integer_kind(element.scalar));
    }
    kinds
}

fn geometry_layout(shader: &Shader) -> Option<GeometryLayout> {
    let input_vertices = match shader.layout.input_primitive? {
        Primitive::Points => 1,
        Primitive::Lines => 2,
        Primitive::Triangles => 3,
        Primitive::LinesAdjacency => 4,
        _ => 6,
    };
    let output = match shader.layout.output_primitive? {
        Primitive::Points => Topology::Points,
        Primitive::LineStrip => Topology::LineStrip,
        _ => Topology::TriangleStrip,
    };
    let (max_vertices, invocations) = (shader.layout.max_vertices?, shader.layout.invocations);
    let invocations = invocations.unwrap_or(1);
    let fits = shader.inputs.ports.iter().all(|port| port.vertex < input_vertices);
    fits.then_some(GeometryLayout { input_vertices, output, max_vertices, invocations })
}

/// `before` is the stage that feeds it.
fn fragment_layout(program: &Program, shader: &Shader, before: Option<&Shader>) -> FragmentLayout {
    let mut inputs = Vec::new();
    for port in shader.inputs.ports.iter().filter(|port| port.is_used) {
        let interpolation = match (port.interpolation, port.builtin) {
            (Some(tree::Interpolation::Flat), _) => Interpolation::Flat,
            (Some(tree::Interpolation::NoPerspective), _) => Interpolation::NoPerspective,
            (None, Some(BuiltinVariable::Color | BuiltinVariable::SecondaryColor)) => {
                Interpolation::ShadeModel
            }
            (Some(tree::Interpolation::Smooth) | None, _) => Interpolation::Smooth,
        };
        let slots = slots(port, port.source.as_ref()).into_iter().flatten();
        inputs.extend(slots.map(|slot| (slot, interpolation)));
    }
    // The two ends of a varying need not have the same precision.
    let outputs = before.into_iter().flat_map(|it| &it.outputs.ports);
    let ends = outputs.map(|it| (it, Some(&it.scalars)));
    let ends = ends.chain(shader.inputs.ports.iter().map(|it| (it, it.source.as_ref())));
    FragmentLayout {
        inputs,
        reduced: ends
            .filter(|end| end.0.is_reduced)
            .filter_map(|end| slots(end.0, end.1))
            .collect(),
        integer_colors: integer_colors(shader),
        compares_invocations: program.compares_invocations(Stage::Fragment),
        excluded_depths: match shader.layout.depth {
            Some(DepthLayout::Greater) => &[Ordering::Less],
            Some(DepthLayout::Less) => &[Ordering::Greater],
            Some(DepthLayout::Unchanged) => &[Ordering::Less, Ordering::Greater],
            Some(DepthLayout::Any) | None => &[],
        },
        needs_quads: shader.needs_quads,
        has_side_effects: shader.has_side_effects,
        checks_helpers: program.is_vulkan() && shader.computes_addresses,
        asks_if_helper: shader.asks_if_helper,
        tests_early: shader.layout.modes.contains(Modes::EARLY_FRAGMENT_TESTS),
        origin_upper_left: shader.layout.modes.contains(Modes::ORIGIN_UPPER_LEFT),
        pixel_center_integer: shader.layout.modes.contains(Modes::PIXEL_CENTER_INTEGER),
    }
}

pub(crate) fn layout(program: &Program) -> Result<Layout, Stop> {
    if program.shader(Stage::Compute).is_some() {
        return Err(Stop::BadScript("a compute program cannot draw".into()));
    }
    let [vertex, geometry] = [Stage::Vertex, Stage::Geometry].map(|stage| program.shader(stage));
    let written = |builtin| {
        let mut ports = geometry.or(vertex).into_iter().flat_map(|last| &last.outputs.ports);
        let port = ports.find(|port| port.builtin == Some(builtin) && port.is_used);
        port.map_or(0, |port| port.scalars.len())
    };
    let size = |shader: Option<&Shader>| shader.map_or(0, |shader| shader.outputs.size());
    let unlinked = || Stop::Unsupported(Reason::Unlinked.to_string());
    Ok(Layout {
        has_vertex_shader: vertex.is_some(),
        geometry: geometry.map(|it| geometry_layout(it).ok_or_else(unlinked)).transpose()?,
        fragment: program
            .shader(Stage::Fragment)
            .map(|it| fragment_layout(program, it, geometry.or(vertex))),
        varying_slots: size(vertex).max(size(geometry)),
        writes_clip_vertex: written(BuiltinVariable::ClipVertex) > 0,
        clip_distances: written(BuiltinVariable::ClipDistance),
        cull_distances: written(BuiltinVariable::CullDistance),
        is_es: program.is_es(),
    })
}

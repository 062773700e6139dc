//! Connects the ports of each stage to the slots of the drawing fixture.
//!
//! A varying's slot follows from its location and component alone. If the linker makes two overlap,
//! or gives an input another place than its output, values go astray as they would in a driver.

use std::collections::BTreeMap;

use shakedown_ir::interp::{Port, Wire};
use shakedown_ir::{BuiltinVariable, Lane, Qualifiers, Scalar};
use shakedown_link::Variable;
use shakedown_raster::{Builtin, Interpolation, MAX_COLORS};
use shakedown_test_files::Stop;

use crate::drawing::Number;

/// The slots of one scalar. One of 64 bits has a second one for its high word.
#[derive(Clone, Copy)]
pub(crate) struct Slots(usize, Option<usize>);

impl Slots {
    pub(crate) fn read(self, slots: &[Number]) -> Lane {
        let low = slots[self.0].0;
        self.1.map_or(low, |high| Lane::from_words([low.word(), slots[high].0.word()]))
    }

    pub(crate) fn write(self, slots: &mut [Number], value: Lane) {
        for (slot, word) in self.iter().zip(value.words()) {
            slots[slot] = Number(word.into());
        }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        [self.0].into_iter().chain(self.1)
    }
}

/// Where the value of an input comes from.
pub(crate) enum Source {
    Slots { vertex: usize, slots: Slots },
    Attribute { name: String, column: u8, location: u32, row: usize, kind: Scalar },
    BuiltinAttribute { variable: BuiltinVariable, row: usize, kind: Scalar },
    VertexId,
    InstanceId,
    PrimitiveIdIn,
    InvocationId,
    Fixed(Lane),
}

/// Where the value of an output goes.
#[derive(Clone, Copy)]
pub(crate) enum Sink {
    Slots(Slots),
    /// One channel of the colour at a location, or of all colours.
    Color(Option<usize>, usize),
    Depth,
    Nowhere,
}

/// The slots that have been given to varyings, by location and component.
#[derive(Default)]
pub(crate) struct Varyings(BTreeMap<(u32, u32), usize>);

impl Varyings {
    pub(crate) fn slot_count(&self) -> usize {
        self.0.len()
    }

    fn slots(&mut self, port: &Port) -> Result<Slots, Stop> {
        match port.wire {
            Wire::Builtin { variable, scalar } => Builtin::of(variable)
                .and_then(|builtin| builtin.slots().nth(scalar as usize))
                .map(|slot| Slots(slot, None))
                .ok_or_else(|| lacking(variable)),
            Wire::Located { location, component, .. } => {
                let mut slot = |component| {
                    let next = Builtin::SLOTS + self.0.len();
                    *self.0.entry((location, component)).or_insert(next)
                };
                let low = slot(component);
                Ok(Slots(low, (port.kind.bits() > 32).then(|| slot(component + 1))))
            }
        }
    }

    /// For an input of a geometry or a fragment shader. A pixel has one sample.
    pub(crate) fn source(&mut self, port: &Port) -> Result<Source, Stop> {
        Ok(match builtin_of(port) {
            Some(BuiltinVariable::PrimitiveIdIn) => Source::PrimitiveIdIn,
            Some(BuiltinVariable::InvocationId) => Source::InvocationId,
            Some(BuiltinVariable::SampleId) => Source::Fixed(Lane::ZERO),
            Some(BuiltinVariable::SamplePosition) => Source::Fixed(0.5_f32.into()),
            Some(BuiltinVariable::SampleMaskIn) => Source::Fixed(1.into()),
            _ => Source::Slots { vertex: port.vertex as usize, slots: self.slots(port)? },
        })
    }

    /// For an output of a vertex or a geometry shader.
    pub(crate) fn sink(&mut self, port: &Port) -> Result<Sink, Stop> {
        self.slots(port).map(Sink::Slots)
    }
}

fn lacking(variable: BuiltinVariable) -> Stop {
    Stop::Unsupported(format!("drawing with `{}`", variable.name()))
}

pub(crate) fn builtin_of(port: &Port) -> Option<BuiltinVariable> {
    match port.wire {
        Wire::Builtin { variable, .. } => Some(variable),
        Wire::Located { .. } => None,
    }
}

/// One element of an entry of the reflection, which need not be an array.
pub(crate) fn element_name(name: &str, element: u32) -> String {
    name.strip_suffix("[0]").map_or_else(|| name.into(), |array| format!("{array}[{element}]"))
}

/// For an input of a vertex shader. As an application does, this asks the reflection which
/// attribute belongs at a location.
pub(crate) fn vertex_source(port: &Port, inputs: &[Variable]) -> Result<Source, Stop> {
    let kind = port.kind;
    match port.wire {
        Wire::Builtin { variable, scalar } => Ok(match variable {
            BuiltinVariable::VertexId | BuiltinVariable::VertexIndex => Source::VertexId,
            // No draw has a base instance, so Vulkan's index counts from 0 too.
            BuiltinVariable::InstanceId
            | BuiltinVariable::InstanceIdArb
            | BuiltinVariable::InstanceIndex => Source::InstanceId,
            BuiltinVariable::DrawId
            | BuiltinVariable::BaseVertex
            | BuiltinVariable::BaseInstance
            | BuiltinVariable::DrawIdArb
            | BuiltinVariable::BaseVertexArb
            | BuiltinVariable::BaseInstanceArb => Source::Fixed(Lane::ZERO),
            BuiltinVariable::Vertex
            | BuiltinVariable::Normal
            | BuiltinVariable::Color
            | BuiltinVariable::SecondaryColor
            | BuiltinVariable::FogCoord
            | BuiltinVariable::MultiTexCoord0
            | BuiltinVariable::MultiTexCoord1
            | BuiltinVariable::MultiTexCoord2
            | BuiltinVariable::MultiTexCoord3
            | BuiltinVariable::MultiTexCoord4
            | BuiltinVariable::MultiTexCoord5
            | BuiltinVariable::MultiTexCoord6
            | BuiltinVariable::MultiTexCoord7 => {
                Source::BuiltinAttribute { variable, row: scalar as usize, kind }
            }
            _ => return Err(lacking(variable)),
        }),
        Wire::Located { location, component, .. } => {
            let source = |input: &Variable| {
                let columns = u32::from(input.ty.columns);
                let within = location.checked_sub(input.location?)?;
                let row =
                    component.checked_sub(input.component)? / input.ty.kind.bits().div_ceil(32);
                let (element, column) = (within / columns, (within % columns) as u8);
                if element >= input.array_length.unwrap_or(1) || row >= input.ty.rows.into() {
                    return None;
                }
                let name = element_name(&input.name, element);
                let row = row as usize;
                Some(Source::Attribute { name, column, location, row, kind })
            };
            inputs.iter().find_map(source).ok_or_else(|| {
                Stop::Mismatch(
                    format!("reads location {location}, where the program lists no input").into(),
                )
            })
        }
    }
}

/// Whether the fixture, whose numbers are `float`s, can interpolate it and take it as a colour.
fn is_continuous(scalar: Scalar) -> bool {
    match scalar {
        Scalar::FLOAT => true,
        Scalar::Bool | Scalar::Int(_) | Scalar::Uint(_) | Scalar::FLOAT16 | Scalar::DOUBLE => false,
    }
}

/// For an output of a fragment shader. Nothing blends, and no surface holds integers.
pub(crate) fn fragment_sink(port: &Port) -> Sink {
    match port.wire {
        Wire::Builtin { variable, scalar } => match (variable, scalar as usize) {
            (BuiltinVariable::FragColor, channel) => Sink::Color(None, channel),
            (BuiltinVariable::FragData, scalar) => Sink::Color(Some(scalar / 4), scalar % 4),
            (BuiltinVariable::FragDepth, _) => Sink::Depth,
            _ => Sink::Nowhere,
        },
        Wire::Located { location, component, index: 0 }
            if is_continuous(port.kind) && (location as usize) < MAX_COLORS =>
        {
            Sink::Color(Some(location as usize), component as usize)
        }
        Wire::Located { .. } => Sink::Nowhere,
    }
}

/// How an input of a fragment shader varies.
pub(crate) fn interpolation(port: &Port) -> Interpolation {
    let has = |qualifier| port.qualifiers.contains(qualifier);
    let is_color =
        matches!(builtin_of(port), Some(BuiltinVariable::Color | BuiltinVariable::SecondaryColor));
    if has(Qualifiers::FLAT) || !is_continuous(port.kind) {
        Interpolation::Flat
    } else if has(Qualifiers::NOPERSPECTIVE) {
        Interpolation::NoPerspective
    } else if is_color && !has(Qualifiers::SMOOTH) {
        Interpolation::ShadeModel
    } else {
        Interpolation::Smooth
    }
}

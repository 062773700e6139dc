//! Connects the ports of each stage to the slots of the drawing fixture.
//!
//! A varying's slot follows from its location and component alone. If the linker makes two overlap,
//! or gives an input another place than its output, values go astray as they would in a driver.

use std::collections::BTreeMap;

use shakedown_ir::interp::{Port, Wire};
use shakedown_ir::{BuiltinVariable, FloatWidth, Lane, Qualifiers, Scalar};
use shakedown_link::Variable;
use shakedown_raster::{Builtin, Interpolation, MAX_COLORS};
use shakedown_test_files::Stop;

use crate::drawing::Number;

/// The slots of one scalar.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    low: usize,
    /// For the high word of 64 bits.
    high: Option<usize>,
    /// Its slot holds a `float`, which the fixture can interpolate.
    pub(crate) is_half: bool,
}

impl Slots {
    pub(crate) fn read(self, slots: &[Number]) -> Lane {
        let low = slots[self.low].0;
        match self.high {
            Some(high) => Lane::from_words([low.word(), slots[high].0.word()]),
            None if self.is_half => {
                low.real(FloatWidth::W32).map(|it| Lane::from_real(it, FloatWidth::W16)).into()
            }
            None => low,
        }
    }

    pub(crate) fn write(self, slots: &mut [Number], value: Lane) {
        let value = if self.is_half { widened(value) } else { value };
        for (slot, word) in self.iter().zip(value.words()) {
            slots[slot] = Number(word.into());
        }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        [self.low].into_iter().chain(self.high)
    }
}

/// A `float16_t` as a `float`.
pub(crate) fn widened(half: Lane) -> Lane {
    half.real(FloatWidth::W16).map(|it| it as f32).into()
}

/// Where the value of an input comes from.
pub(crate) enum Source {
    Slots { vertex: usize, slots: Slots },
    Attribute { name: String, column: u8, location: u32, row: usize, kind: Scalar },
    Located { location: u32, row: usize, kind: Scalar },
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
    /// One channel of the colour at a location, given as a `float16_t`.
    HalfColor(usize, usize),
    Depth,
    SampleMask,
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
                .map(|slot| Slots { low: slot, high: None, is_half: false })
                .ok_or_else(|| lacking(variable)),
            Wire::Located { location, component, .. } => {
                let mut slot = |component| {
                    let next = Builtin::SLOTS + self.0.len();
                    *self.0.entry((location, component)).or_insert(next)
                };
                let low = slot(component);
                let high = (port.kind.bits() > 32).then(|| slot(component + 1));
                Ok(Slots { low, high, is_half: port.kind == Scalar::FLOAT16 })
            }
        }
    }

    /// For an input of a geometry or a fragment shader. A pixel has one sample.
    pub(crate) fn source(&mut self, port: &Port) -> Result<Source, Stop> {
        Ok(match builtin_of(port) {
            Some(BuiltinVariable::PrimitiveIdIn) => Source::PrimitiveIdIn,
            Some(BuiltinVariable::InvocationId) => Source::InvocationId,
            Some(
                BuiltinVariable::SampleId
                | BuiltinVariable::ViewIndex
                | BuiltinVariable::DeviceIndex,
            ) => Source::Fixed(Lane::ZERO),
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

/// For an input of a vertex shader. As an application of OpenGL does, this asks the reflection's
/// `inputs` which attribute belongs at a location. Vulkan has only locations.
pub(crate) fn vertex_source(port: &Port, inputs: Option<&[Variable]>) -> Result<Source, Stop> {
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
            | BuiltinVariable::BaseInstanceArb
            | BuiltinVariable::ViewIndex
            | BuiltinVariable::DeviceIndex => Source::Fixed(Lane::ZERO),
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
            let Some(inputs) = inputs else {
                let row = (component / kind.bits().div_ceil(32)) as usize;
                return Ok(Source::Located { location, row, kind });
            };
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

/// Whether the fixture, whose numbers are `float`s, can interpolate it.
fn is_continuous(scalar: Scalar) -> bool {
    match scalar {
        Scalar::FLOAT | Scalar::FLOAT16 => true,
        Scalar::Bool | Scalar::Int(_) | Scalar::Uint(_) | Scalar::DOUBLE => false,
    }
}

/// For an output of a fragment shader. Nothing blends, and every surface of integers has 32 bits.
pub(crate) fn fragment_sink(port: &Port) -> Sink {
    match port.wire {
        Wire::Builtin { variable, scalar } => match (variable, scalar as usize) {
            (BuiltinVariable::FragColor, channel) => Sink::Color(None, channel),
            (BuiltinVariable::FragData, scalar) => Sink::Color(Some(scalar / 4), scalar % 4),
            (BuiltinVariable::FragDepth, _) => Sink::Depth,
            (BuiltinVariable::SampleMask, 0) => Sink::SampleMask,
            _ => Sink::Nowhere,
        },
        Wire::Located { location, component, index: 0 }
            if (is_continuous(port.kind) || port.kind.bits() == 32)
                && (location as usize) < MAX_COLORS =>
        {
            match port.kind {
                Scalar::FLOAT16 => Sink::HalfColor(location as usize, component as usize),
                _ => Sink::Color(Some(location as usize), component as usize),
            }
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

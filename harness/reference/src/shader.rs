//! One stage of a program, with its inputs and outputs.

use std::ops::Range;

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Basic, BuiltinVariable, Interpolation, StageLayout};

use crate::float::Format;
use crate::hazard::{Doubt, HazardCause, Reason};
use crate::scalar::{Integer, ScalarType, format_of, size_of_scalar};
use crate::value::{ExactValue, Value};

/// All objects of one stage.
#[derive(Debug)]
pub struct Shader {
    pub stage: Stage,
    /// What any of the objects declares.
    pub layout: StageLayout,
    pub inputs: Ports,
    pub outputs: Ports,
    /// Whether it takes derivatives, perhaps in a texture look-up.
    pub needs_quads: bool,
    /// Whether it writes to a buffer or an image.
    pub has_side_effects: bool,
    /// Whether it calls `helperInvocationEXT`.
    pub asks_if_helper: bool,
    /// Whether it has an index or follows a reference.
    pub computes_addresses: bool,
    /// Where each invocation starts.
    pub(crate) entry: u32,
}

/// The inputs or the outputs of a stage. Their scalars make one list.
#[derive(Debug, Default)]
pub struct Ports {
    pub ports: Vec<Port>,
    /// Where that list starts in an invocation's memory.
    pub(crate) offset: usize,
}

/// An input or output variable, or one member of a block. An input of a geometry shader is one
/// port for each vertex.
#[derive(Clone, Debug)]
pub struct Port {
    /// That of the variable, or such as `Block[1].member`.
    pub name: String,
    pub builtin: Option<BuiltinVariable>,
    /// Its part of the list of scalars.
    pub scalars: Range<usize>,
    /// Its type or that of its innermost elements, unless that is a struct.
    pub element: Option<Basic>,
    pub is_array: bool,
    /// Its own, or what follows from that of its block. With one it matches by that and not by name.
    pub location: Option<u32>,
    pub component: u32,
    /// The `index` of a fragment output.
    pub index: u32,
    pub interpolation: Option<Interpolation>,
    /// Whether it is `mediump`, `lowp` or of halves, or has such a member.
    pub is_reduced: bool,
    /// The vertex of the primitive, for an input of a geometry shader. Otherwise 0.
    pub vertex: usize,
    /// Whether some expression names an input, or writes an output.
    pub is_used: bool,
    /// For an input that is no builtin: the scalars of the stage before that it gets, if any.
    pub source: Option<Range<usize>>,
    pub(crate) span: Span,
}

impl Ports {
    /// The number of scalars.
    pub fn size(&self) -> usize {
        self.ports.last().map_or(0, |port| port.scalars.end)
    }

    /// The part of an invocation's memory that they take.
    pub(crate) fn cells(&self) -> Range<usize> {
        self.offset..self.offset + self.size()
    }
}

impl Port {
    /// What an input holds for a `value` that the pipeline may have interpolated.
    pub fn received(&self, value: Value) -> Value {
        match value {
            Value::Float(float) => {
                // The pipeline computes with floats.
                let is_half = self.element.is_some_and(|it| it.scalar == ScalarType::FLOAT16);
                let converted = match is_half {
                    true => float.convert(Format::Half),
                    false => Ok(float),
                };
                converted.map_or_else(
                    |fault| Value::from_fault(fault, self.span),
                    |float| Value::Float(float.or_from(Reason::Interpolation, self.span)),
                )
            }
            Value::Unknown(Doubt { reason, span }) if span == Span::default() => {
                Value::Unknown(Doubt { reason, span: self.span })
            }
            _ => value,
        }
    }

    /// What an attribute holds for `data`. Vulkan converts among the widths up to 32 bits, and the
    /// bits of an integer may be read with the other signedness.
    pub fn attribute(&self, data: ExactValue) -> Value {
        let Some(Basic { scalar: kind, .. }) = self.element else { return self.unmatched() };
        let is_wide = |ty| size_of_scalar(ty) > size_of_scalar(ScalarType::INT);
        match (data.into(), kind) {
            _ if is_wide(data.ty) != is_wide(kind)
                || data.ty.is_floating() != kind.is_floating() =>
            {
                self.unmatched()
            }
            (Value::Float(float), ScalarType::Float(width)) => float
                .convert(format_of(width))
                .map_or_else(|fault| Value::from_fault(fault, self.span), Value::Float),
            (Value::Bits(bits), _) if size_of_scalar(data.ty) != size_of_scalar(kind) => {
                let (number, integer) = (Integer::of(data.ty).number(bits), Integer::of(kind));
                match integer.holds(number) {
                    true => Value::Bits(integer.wrap(number)),
                    false => Value::unset(HazardCause::ConversionOutOfRange, self.span),
                }
            }
            (value, _) => value,
        }
    }

    /// What each scalar of an input holds if nothing feeds it.
    pub fn unmatched(&self) -> Value {
        Value::unset(HazardCause::UnmatchedInput, self.span)
    }
}

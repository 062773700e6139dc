//! The reference as a machine.

use std::fmt::Display;

use shakedown_cases::{
    Command, Comparison, Machine, Observed, Scalar, ScalarKind, Section, Stage, Stop,
    TextureFormat, ValueType,
};
use shakedown_front::tree::Unit;
use shakedown_reference as reference;
use shakedown_reference::{
    Binding, Buffer, Doubt, Hazard, Image, ImageFormat, Kind, Options, Program, Reason, Resources,
    Run, Value, Verdict,
};
use shakedown_syntax::{LineIndex, Span};

use crate::unsupported_format;

/// How much of a source line a message quotes, in characters.
const MAX_QUOTE: usize = 120;

/// A checked compute shader on the reference, with its resources.
pub struct ReferenceMachine<'a> {
    section: &'a Section,
    program: Program,
    resources: Resources,
    options: Options,
    last_run: Option<Run>,
}

impl<'a> ReferenceMachine<'a> {
    /// `unit` is the checked `section`. The fuel in `options` has to last for all dispatches.
    pub fn new(section: &'a Section, unit: &Unit, options: Options) -> Result<Self, Stop> {
        if section.stage != Stage::Compute {
            return Err(Stop::Unsupported(format!("a {} shader on the reference", section.stage)));
        }
        let program = Program::new(unit).map_err(|doubt| stop_for(section, doubt))?;
        Ok(Self::with_program(section, program, options))
    }

    /// Like [`Self::new`], for a `program` that has been made from `section` already.
    pub fn with_program(section: &'a Section, program: Program, options: Options) -> Self {
        Self { section, program, resources: Resources::default(), options, last_run: None }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The report of the latest dispatch, however it ended.
    pub fn last_run(&self) -> Option<&Run> {
        self.last_run.as_ref()
    }

    /// The fuel that is left.
    pub fn fuel(&self) -> u64 {
        self.options.fuel
    }

    /// The tightest probes that every conforming implementation passes on one number of a buffer:
    /// one for an exact value, two for an interval, and none if the value is not known.
    pub fn probes(&self, binding: u32, offset: u32, kind: ScalarKind) -> Vec<Command> {
        let probe = |comparison, value| Command::ProbeBuffer { binding, offset, comparison, value };
        match self.read_buffer(binding, offset, kind) {
            Observed::Exact(value) => vec![probe(Comparison::Equal, value)],
            Observed::Range(low, high) => {
                let (low, high) = match kind {
                    ScalarKind::Double => (Scalar::Double(low), Scalar::Double(high)),
                    _ => (Scalar::Float(round_down(low)), Scalar::Float(-round_down(-high))),
                };
                vec![probe(Comparison::GreaterOrEqual, low), probe(Comparison::LessOrEqual, high)]
            }
            Observed::Undefined(_) | Observed::Unknown(_) => Vec::new(),
        }
    }

    fn observe(&self, value: Value, kind: ScalarKind) -> Observed {
        match value {
            Value::Bits(bits) => Observed::Exact(Scalar::from_bits(kind, bits.into())),
            Value::Float(float) => match (float.point(), kind) {
                (Some(point), ScalarKind::Double) => Observed::Exact(Scalar::Double(point)),
                (Some(point), _) => Observed::Exact(Scalar::Float(point as f32)),
                (None, _) => Observed::Range(float.bounds().0, float.bounds().1),
            },
            Value::Unknown(Doubt { reason, span }) => {
                Observed::Unknown(describe(self.section, reason, span))
            }
            Value::Undefined(Hazard { cause, span, .. }) => {
                Observed::Undefined(describe(self.section, cause, span))
            }
        }
    }
}

impl Machine for ReferenceMachine<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        _: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let values: Vec<_> = values.iter().copied().map(input).collect();
        self.program
            .set_uniform(&mut self.resources, name, block_element, &values)
            .map_err(|error| Stop::BadScript(error.to_string()))
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.resources.buffers.insert(Binding::Storage(binding), Buffer::new(size));
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let buffer = self.resources.buffers.entry(Binding::Storage(binding)).or_default();
        buffer.write(offset, input(value));
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarKind) -> Observed {
        let read_as: Kind = input(Scalar::from_bits(kind, 0)).kind();
        self.observe(self.resources.buffers[&Binding::Storage(binding)].read(offset, read_as), kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        size: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        let known = ImageFormat::from_qualifier(format.qualifier());
        let known = known.ok_or_else(|| unsupported_format(format))?;
        let image = Image::new(known, size, texels.map(|texel| texel.map(input)));
        self.resources.images.insert(unit, image);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 2]) -> [Observed; 4] {
        let texel = self.resources.images[&unit].texel(position).expect("the runner checks bounds");
        texel.map(|value| self.observe(value, ScalarKind::Float))
    }

    fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        let run = self.program.dispatch(&mut self.resources, groups, self.options);
        self.options.fuel = self.options.fuel.saturating_sub(run.statistics.steps);
        match self.last_run.insert(run).verdict {
            Verdict::Finished => Ok(()),
            Verdict::Undefined(Hazard { cause, span, .. }) => {
                Err(Stop::Undefined(describe(self.section, cause, span)))
            }
            Verdict::Inconclusive(doubt) => Err(stop_for(self.section, doubt)),
        }
    }
}

fn input(value: Scalar) -> reference::Scalar {
    match value {
        Scalar::Int(value) => reference::Scalar::Int(value),
        Scalar::Uint(value) => reference::Scalar::Uint(value),
        Scalar::Float(value) => reference::Scalar::Float(value),
        Scalar::Double(value) => reference::Scalar::Double(value),
    }
}

fn round_down(bound: f64) -> f32 {
    let nearest = bound as f32;
    if f64::from(nearest) > bound { nearest.next_down() } else { nearest }
}

fn stop_for(section: &Section, Doubt { reason, span }: Doubt) -> Stop {
    let description = describe(section, reason, span);
    match reason {
        Reason::Unsupported => Stop::Unsupported(description),
        _ => Stop::Inconclusive(description),
    }
}

/// Says `what` happened, with the file's line and the text at fault if there is any.
fn describe(section: &Section, what: impl Display, span: Span) -> String {
    let Some(text) = section.source.get(span.range()).filter(|text| !text.is_empty()) else {
        return what.to_string();
    };
    let line = LineIndex::new(&section.source).line(span.start) + section.first_line - 1;
    let quote: String = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let ellipsis = if quote.chars().count() > MAX_QUOTE { "..." } else { "" };
    format!("line {line}: {what}: `{quote:.MAX_QUOTE$}{ellipsis}`")
}

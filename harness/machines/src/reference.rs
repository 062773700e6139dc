//! The reference as a machine.

mod sources;

use shakedown_cases::{
    Command, Comparison, Machine, Observed, Scalar, ScalarKind, Section, Stop, TextureFormat,
    ValueType,
};
use shakedown_front::tree::Unit;
use shakedown_reference as reference;
use shakedown_reference::{
    Binding, Buffer, Image, ImageFormat, Kind, Options, Program, Resources, Run, Value, Verdict,
};

use crate::unsupported_format;
use sources::Sources;

/// A checked program on the reference, with its resources.
pub struct ReferenceMachine<'a> {
    sections: Vec<&'a Section>,
    program: Program,
    resources: Resources,
    options: Options,
    last_run: Option<Run>,
}

impl<'a> ReferenceMachine<'a> {
    /// Each unit is its checked section. The fuel in `options` has to last for the whole script.
    pub fn new(objects: &[(&'a Section, &Unit)], options: Options) -> Result<Self, Stop> {
        let (sections, units): (Vec<_>, Vec<_>) = objects.iter().copied().unzip();
        match Program::new(&units) {
            Ok(program) => Ok(Self::with_program(&sections, program, options)),
            Err(doubt) => {
                let locate = &|span| Program::locate_in(&units, span);
                Err(Sources { sections: &sections, locate }.stop_for(doubt))
            }
        }
    }

    /// Like [`Self::new`], for a `program` that has been made from `sections` already.
    pub fn with_program(sections: &[&'a Section], program: Program, options: Options) -> Self {
        let (sections, resources) = (sections.to_vec(), Resources::default());
        Self { sections, program, resources, options, last_run: None }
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

    fn explain<T>(&self, describe: impl FnOnce(Sources) -> T) -> T {
        describe(Sources { sections: &self.sections, locate: &|span| self.program.locate(span) })
    }

    fn outcome(&self, verdict: Verdict) -> Result<(), Stop> {
        match verdict {
            Verdict::Finished => Ok(()),
            Verdict::Undefined(hazard) => {
                Err(Stop::Undefined(self.explain(|it| it.hazard(hazard))))
            }
            Verdict::Inconclusive(doubt) => Err(self.explain(|it| it.stop_for(doubt))),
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
            Value::Unknown(doubt) => Observed::Unknown(self.explain(|it| it.doubt(doubt))),
            Value::Undefined(hazard) => Observed::Undefined(self.explain(|it| it.hazard(hazard))),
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
        let verdict = self.last_run.insert(run).verdict;
        self.outcome(verdict)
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

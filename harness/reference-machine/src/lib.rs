//! The reference as a machine.
//!
//! This crate is unstable: depend on `shakedown` instead. It judges nothing.

mod pipeline;
mod scalars;
mod slots;
mod sources;
mod stages;
mod textures;

use std::cell::{Cell, OnceCell, RefCell};

use shakedown_raster::{Context, Fixture};
use shakedown_reference as reference;
use shakedown_reference::Value;
use shakedown_reference::{
    Binding, Buffer, Doubt, Drawing, Ending, Float, Image, ImageFormat, Options, Program, Reason,
    Resources, Run, Shading,
};
use shakedown_syntax::{Environment, Span};
use shakedown_test_files::{
    Canvas, Command, Comparison, DrawState, Machine, Observed, Pipeline, Scalar, ScalarType,
    Section, Stop, Texture, ValueType,
};
use shakedown_typed_tree::Unit;

pub use pipeline::{bind, check, checker_options};
pub use scalars::script_kind;
use scalars::{enclosing, input, shader_type};
use sources::Sources;
pub use textures::texture_target;

/// A checked program on the reference, with its resources.
pub struct ReferenceMachine<'a>(Fixture<Interpreter<'a>>);

struct Interpreter<'a> {
    sections: Vec<&'a Section>,
    program: Program,
    resources: Resources,
    /// With the fuel that dispatches have left.
    options: Options,
    /// There from the first draw on.
    drawing: Option<Drawing>,
    /// The latest invocations of a draw, whose allocations the next ones take over.
    shadings: Vec<Shading>,
    /// The report on draws is only made when it is asked for.
    last_run: OnceCell<Run>,
    /// The widest interval among the results that probes have asked for.
    widest_result: Cell<Option<Float>>,
    /// Whether an unknown result or the end of a run has been given its reason.
    has_named_doubt: Cell<bool>,
    spoilers: RefCell<Vec<Value>>,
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
        Self(Fixture::new(Interpreter {
            sections: sections.to_vec(),
            program,
            resources: Resources::default(),
            options,
            drawing: None,
            shadings: Vec::new(),
            last_run: OnceCell::new(),
            widest_result: Cell::new(None),
            has_named_doubt: Cell::new(false),
            spoilers: RefCell::default(),
        }))
    }

    pub fn program(&self) -> &Program {
        &self.0.stages.program
    }

    /// The report of the latest dispatch, however it ended, or that of all draws so far.
    ///
    /// A survey goes on drawing after a guess, so its pixels count only if this says that it
    /// finished.
    pub fn last_run(&self) -> Option<&Run> {
        let Interpreter { program, drawing, last_run, .. } = &self.0.stages;
        match drawing {
            Some(drawing) => Some(last_run.get_or_init(|| drawing.report(program))),
            None => last_run.get(),
        }
    }

    /// Why the least precise of the probed results is an interval. There is nothing to add if a
    /// result was unknown or a run did not finish, since those come with their reason.
    pub fn why_inexact(&self) -> Option<String> {
        let interpreter = &self.0.stages;
        let widest = interpreter.widest_result.get().filter(|_| !interpreter.has_named_doubt.get());
        widest.map(|float| interpreter.words(|it| it.doubt(float.origin())))
    }

    /// The distinct undefined and unknown values among the results that have been read.
    pub fn spoilers(&self) -> Vec<Value> {
        self.0.stages.spoilers.borrow().clone()
    }

    /// The fuel that is left.
    pub fn fuel(&self) -> u64 {
        let Interpreter { options, drawing, .. } = &self.0.stages;
        options.fuel.saturating_sub(drawing.as_ref().map_or(0, Drawing::steps))
    }

    /// The tightest probes that every conforming implementation passes on one number of a buffer:
    /// one for an exact value, two for an interval, and none if the value is not known.
    pub fn probes(&self, binding: u32, offset: u32, kind: ScalarType) -> Vec<Command> {
        let probe = |comparison, value| Command::ProbeBuffer { binding, offset, comparison, value };
        match self.read_buffer(binding, offset, kind) {
            Observed::Exact(value) => vec![probe(Comparison::Equal, value)],
            Observed::Range(low, high) => {
                let [low, high] = enclosing(kind, low, high);
                vec![probe(Comparison::GreaterOrEqual, low), probe(Comparison::LessOrEqual, high)]
            }
            Observed::Undefined(_) | Observed::Unknown(_) => Vec::new(),
        }
    }
}

impl Interpreter<'_> {
    fn words<T>(&self, describe: impl FnOnce(Sources) -> T) -> T {
        describe(Sources { sections: &self.sections, locate: &|span| self.program.locate(span) })
    }

    fn outcome(&self, ending: Ending) -> Result<(), Stop> {
        match ending {
            Ending::Finished => Ok(()),
            Ending::Undefined(hazard) => Err(Stop::Undefined(self.words(|it| it.hazard(hazard)))),
            Ending::Inconclusive(doubt) => {
                self.has_named_doubt.set(true);
                Err(self.words(|it| it.stop_for(doubt)))
            }
        }
    }

    fn note_result(&self, value: Value) {
        let Value::Float(float) = value else { return };
        let width = |float: Float| float.bounds().1 - float.bounds().0;
        let has_origin = float.origin().span != Span::default();
        if has_origin && width(float) > self.widest_result.get().map_or(0.0, width) {
            self.widest_result.set(Some(float));
        }
    }

    fn observe(&self, value: Value, kind: ScalarType) -> Observed {
        self.note_result(value);
        if matches!(value, Value::Unknown(_) | Value::Undefined(_))
            && !self.spoilers.borrow().contains(&value)
        {
            self.spoilers.borrow_mut().push(value);
        }
        match value {
            Value::Bits(bits) => Observed::Exact(Scalar::from_bits(kind, bits)),
            Value::Float(float) => match float.point() {
                Some(point) => Observed::Exact(Scalar::from_f64(kind, point)),
                None => Observed::Range(float.bounds().0, float.bounds().1),
            },
            Value::Pointer(_) => self.observe(
                Value::Unknown(Doubt { reason: Reason::Address, span: Span::default() }),
                kind,
            ),
            Value::Unknown(doubt) => {
                self.has_named_doubt.set(true);
                Observed::Unknown(self.words(|it| it.doubt(doubt)))
            }
            Value::Undefined(hazard) => Observed::Undefined(self.words(|it| it.hazard(hazard))),
        }
    }
}

impl Machine for ReferenceMachine<'_> {
    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Stop> {
        if let Some(module) = pipeline.modules.first() {
            let stage = module.stage;
            return Err(Stop::Unsupported(format!("a {stage} shader in SPIR-V on the reference")));
        }
        let interpreter = &mut self.0.stages;
        interpreter.options.api = Environment::Vulkan;
        pipeline::require_specialized(&interpreter.program, pipeline)
            .and_then(|()| bind(&mut interpreter.program, pipeline))
            .or_else(|doubt| interpreter.outcome(Ending::Inconclusive(doubt)))
    }

    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        _: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let values: Vec<_> = values.iter().copied().map(input).collect();
        let Interpreter { program, resources, .. } = &mut self.0.stages;
        program
            .set_uniform(resources, name, block_element, &values)
            .map_err(|error| Stop::BadScript(error.to_string().into()))
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.0.stages.resources.buffers.insert(Binding::Storage(binding), Buffer::new(size));
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let buffer = self.0.stages.resources.buffers.entry(Binding::Storage(binding)).or_default();
        buffer.write(offset, input(value));
    }

    fn write_address(
        &mut self,
        binding: u32,
        offset: u32,
        target: u32,
        target_offset: u32,
    ) -> Result<(), Stop> {
        self.0.stages.resources.write_address(binding, offset, target, target_offset);
        Ok(())
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        let read_as = shader_type(kind);
        self.0.stages.observe(
            self.0.stages.resources.buffers[&Binding::Storage(binding)].value_at(offset, read_as),
            kind,
        )
    }

    fn set_image(
        &mut self,
        unit: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        let (format, shape) = (&texture.format, textures::image_shape(texture.target));
        let known = ImageFormat::from_qualifier(format.qualifier());
        let known = known.ok_or_else(|| Stop::unsupported_format(format))?;
        let texels = texels.map(|texel| texel.map(input));
        let image = Image::new(known, shape, texture.size(0), texels, texture.is_explicit());
        self.0.stages.resources.images.insert(unit, image);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 3]) -> [Observed; 4] {
        let image = &self.0.stages.resources.images[&unit];
        let texel = image.texel(position).expect("the runner checks bounds");
        texel.map(|value| self.0.stages.observe(value, script_kind(image.format().kind())))
    }

    fn dispatch(&mut self, groups: [u32; 3], state: &DrawState) -> Result<(), Stop> {
        let interpreter = &mut self.0.stages;
        let Interpreter { program, resources, options, last_run, .. } = interpreter;
        let (run, refusal) = textures::with_textures(&Context::new(state), &[], |textures| {
            program.dispatch_with(resources, groups, *options, textures)
        });
        options.fuel = options.fuel.saturating_sub(run.statistics.steps);
        let ending = run.ending;
        *last_run = run.into();
        refusal.map_or_else(|| interpreter.outcome(ending), Err)
    }

    fn create_counters(&mut self, binding: u32, count: u32) {
        let buffer = Buffer::new(count.saturating_mul(4));
        self.0.stages.resources.buffers.insert(Binding::Counters(binding), buffer);
    }

    fn write_counter(&mut self, binding: u32, index: u32, value: u32) -> Result<(), Stop> {
        let buffer = self.0.stages.resources.buffers.entry(Binding::Counters(binding)).or_default();
        buffer.write(index * 4, reference::ExactValue::uint(value));
        Ok(())
    }

    fn read_counter(&self, binding: u32, index: u32) -> Result<Observed, Stop> {
        let buffer = &self.0.stages.resources.buffers[&Binding::Counters(binding)];
        Ok(self
            .0
            .stages
            .observe(buffer.value_at(index * 4, reference::ScalarType::UINT), ScalarType::UINT))
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Ok(&mut self.0)
    }
}

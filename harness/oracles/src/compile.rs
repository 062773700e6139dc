//! From text to a linked program, with the IR validated after each step.

use shakedown_ir::Shader;
use shakedown_ir_fuzz::oracles::validate;
use shakedown_link::{LinkError, Program};
use shakedown_syntax::{
    Environment, Extension, Options, Severity, SourceFile, SourceMap, Version, VulkanVersion,
};
use shakedown_test_files::{Requirement, Section};
use shakedown_typed_tree::{Packing, Storage, Struct, Unit};

use crate::requirements::is_switched_off;
use crate::{Failure, Kind, Observer, Step, Verdict};

/// A shader that the checker accepted.
pub(crate) struct CheckedShader<'a> {
    pub(crate) section: &'a Section,
    pub(crate) options: Options<'static>,
    pub(crate) unit: Unit,
}

impl CheckedShader<'_> {
    /// Whether OpenGL leaves it to the driver where the numbers of a buffer block lie. A lone
    /// scalar or vector can only be at the start.
    pub(crate) fn has_open_layout(&self) -> bool {
        let is_lone = |block: &Struct| matches!(&block.fields[..], [only] if only.ty.basic().is_some_and(|it| !it.is_matrix()));
        self.unit.variables.iter().any(|(_, variable)| {
            let packing = variable.qualifiers.layout.packing;
            variable.storage == Storage::Buffer
                && !matches!(packing, Some(Packing::Std140 | Packing::Std430))
                && self.unit.types.block(variable.ty).is_some_and(|block| !is_lone(block))
        })
    }

    /// Gives `mediump` and `lowp` the meaning that they have for Vulkan, in desktop GLSL too.
    pub(crate) fn relax_for_vulkan(&mut self) {
        let is_relaxed = ["mediump", "lowp"].iter().any(|word| self.section.source.contains(word));
        if !is_relaxed || self.unit.version.is_es() {
            return;
        }
        let options = Options { environment: Environment::Vulkan, ..self.options };
        let (unit, diagnostics) = shakedown_check::analyze(&self.section.source, &options);
        if !diagnostics.has_errors() {
            (self.options, self.unit) = (options, unit);
        }
    }
}

/// Why a step gave no result.
pub(crate) enum Refusal {
    /// The compiler says that the input is wrong, which may be just what a test expects.
    Rejected(Failure),
    /// The verdict, whatever the test expects.
    Other(Verdict),
}

impl<T: Into<Verdict>> From<T> for Refusal {
    fn from(verdict: T) -> Self {
        Self::Other(verdict.into())
    }
}

impl Refusal {
    /// The verdict on input that is valid.
    pub(crate) fn into_verdict(self) -> Verdict {
        match self {
            Self::Rejected(failure) => failure.into(),
            Self::Other(verdict) => verdict,
        }
    }
}

/// How to compile `section` without the extensions that `requirements` rule out.
pub(crate) fn options(
    section: &Section,
    default_version: Option<Version>,
    requirements: &[Requirement],
) -> Options<'static> {
    let is_allowed = |extension: &Extension| !is_switched_off(extension.name(), requirements);
    let mut options = Options::new(section.stage);
    options.default_version = default_version.unwrap_or(options.default_version);
    options.extensions = options.extensions.iter().filter(is_allowed).collect();
    if requirements.iter().any(Requirement::is_vulkan_glsl) {
        (options.environment, options.vulkan) = (Environment::Vulkan, VulkanVersion::V1_4);
    }
    options
}

/// Preprocesses, parses and checks.
pub(crate) fn check<'a>(
    section: &'a Section,
    default_version: Option<Version>,
    requirements: &[Requirement],
    observer: &mut dyn Observer,
) -> Result<CheckedShader<'a>, Refusal> {
    check_with(section, options(section, default_version, requirements), observer)
}

pub(crate) fn check_with<'a>(
    section: &'a Section,
    options: Options<'static>,
    observer: &mut dyn Observer,
) -> Result<CheckedShader<'a>, Refusal> {
    observer.step(&Step::Check);
    let (unit, diagnostics) = shakedown_check::analyze(&section.source, &options);
    if !diagnostics.has_errors() {
        return Ok(CheckedShader { section, options, unit });
    }
    let name = format!("{} shader", section.stage);
    let file = SourceFile::new(&name, &section.source).starting_on_line(section.first_line);
    let rendered = diagnostics.render_in(&SourceMap::new(file));
    let first_error = diagnostics.iter().find(|found| found.severity == Severity::Error);
    let message = first_error.map_or("", |error| &error.message);
    Err(Refusal::Rejected(Failure::new(Kind::Rejected, &Step::Check, rendered).caused_by(message)))
}

pub(crate) fn lower(
    shader: &CheckedShader,
    observer: &mut dyn Observer,
) -> Result<Shader, Refusal> {
    observer.step(&Step::Lower);
    let object = shakedown_lower::lower(&shader.unit);
    validate(&object, &Step::Lower)?;
    Ok(object)
}

/// Lowers and links one shader, whatever other stages a whole program would need beside it.
pub(crate) fn link_alone(
    shader: &CheckedShader,
    observer: &mut dyn Observer,
) -> Result<Program, Refusal> {
    let options = shakedown_link::Options { separable: true, ..Default::default() };
    link_with(std::slice::from_ref(shader), &options, observer)
}

/// Lowers and links.
pub(crate) fn link(
    shaders: &[CheckedShader],
    observer: &mut dyn Observer,
) -> Result<Program, Refusal> {
    link_with(shaders, &shakedown_link::Options::default(), observer)
}

pub(crate) fn link_with(
    shaders: &[CheckedShader],
    options: &shakedown_link::Options,
    observer: &mut dyn Observer,
) -> Result<Program, Refusal> {
    let objects: Vec<Shader> =
        shaders.iter().map(|shader| lower(shader, observer)).collect::<Result<_, _>>()?;
    observer.step(&Step::Link);
    let program = shakedown_link::link_with(&objects.iter().collect::<Vec<_>>(), options)
        .map_err(|error| link_refusal(&error, &Step::Link))?;
    program.stages.iter().try_for_each(|stage| validate(stage, &Step::Link))?;
    Ok(program)
}

pub(crate) fn link_refusal(error: &LinkError, step: &Step) -> Refusal {
    let message = error.to_string();
    let failure = |kind| Failure::new(kind, step, &message).caused_by(&message);
    match error {
        LinkError::InvalidObject(_) => failure(Kind::InvalidIr).into(),
        _ if error.is_unsupported() => Verdict::Skip(message).into(),
        _ => Refusal::Rejected(failure(Kind::Rejected)),
    }
}

//! Reads users' plain shaders as one program, whose texts need no option and no other file.
//!
//! [`Reading::read`] runs Shakedown's compiler, and so belongs in a worker.

mod includes;
mod text;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use shakedown_compiler::unstable::{self, public_stage};
use shakedown_compiler::{
    Diagnostic, Error, LinkOptions, Object, Options, Severity, Stage, TargetEnv, compile, link_with,
};
use shakedown_invent::Plain;
use shakedown_reduce::{Api, Dialect};
use shakedown_syntax::{Environment, Extension, VulkanVersion};
use shakedown_targets::Target;
use shakedown_test_files::{Section, lines, read_text};

pub use includes::IncludeFolders;
use text::Origins;

/// The oldest version of Vulkan comes first, since the most devices have it.
const TARGET_ENVS: [TargetEnv; 6] = [
    TargetEnv::OpenGl,
    TargetEnv::Vulkan,
    TargetEnv::Vulkan1_1,
    TargetEnv::Vulkan1_2,
    TargetEnv::Vulkan1_3,
    TargetEnv::Vulkan1_4,
];
/// What every error about the size of its input says.
const PAST_A_LIMIT: &str = "the limit of";

/// The options that say how to read shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub include_folders: Vec<OsString>,
    pub dialect: Dialect,
    /// The stage of every file, as an extension such as `frag`.
    pub stage: Option<String>,
}

/// One of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// For diagnostics, and for finding its stage and what it includes.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let text = read_text(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, text })
    }
}

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Shaders that compile and link.
#[derive(Debug)]
pub struct Program {
    /// One for each source, in their order.
    pub sections: Vec<Section>,
    pub environment: Environment,
    /// It counts only for that environment.
    pub vulkan: VulkanVersion,
    pub warnings: Vec<Diagnostic>,
    /// The files that the sources include.
    pub(crate) included: Vec<String>,
    origins: Vec<Origins>,
}

impl Program {
    pub(crate) fn plain(&self, target: &Target, subgroup_size: Option<u32>) -> Plain {
        let plain = Plain::new(self.sections.clone(), self.environment);
        let is_vulkan = target.api() == Environment::Vulkan;
        let precision = if is_vulkan { Environment::Vulkan } else { self.environment };
        Plain { precision, vulkan: self.vulkan, subgroup_size, ..plain }
    }

    /// Where a line of one of its sections comes from.
    pub fn place(&self, section: usize, line: u32) -> Option<Place> {
        self.origins.get(section)?.place(line)
    }
}

/// Why some files are no [`Program`].
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("{error}")]
    Invalid { error: Error, environment: Environment },
    /// They may well be valid.
    #[error("{why}")]
    Unsupported { why: String, place: Option<Place> },
    #[error(
        "cannot tell the stage of {0}: end its name in .vert, .comp..., give `--stage`, or add \
         `#pragma shader_stage`"
    )]
    NoStage(String),
}

/// The APIs whose shaders `target` may take, its own first.
pub fn apis_of(target: &Target) -> &'static [Environment] {
    match target.api() {
        Environment::OpenGl if target.is_third_party() => &[Environment::OpenGl],
        Environment::OpenGl => &[Environment::OpenGl, Environment::Vulkan],
        // A compiler that writes no SPIR-V is given no test for Vulkan.
        Environment::Vulkan if !target.has_device() => &[Environment::OpenGl, Environment::Vulkan],
        Environment::Vulkan => &[Environment::Vulkan, Environment::OpenGl],
    }
}

impl Reading {
    /// Reads `sources` for the API of the dialect, or else for the first of `apis` that they are
    /// valid for. If there is none, the errors are those of the API that has the fewest.
    pub fn read(&self, sources: &[Source], apis: &[Environment]) -> Result<Program, Unread> {
        let mut refusals: Vec<Unread> = Vec::new();
        for target_env in self.candidates(apis) {
            match self.read_with(sources, &self.options(target_env)) {
                Ok(program) => return Ok(program),
                Err(refusal) => refusals.push(refusal),
            }
        }
        let weight = |refusal: &Unread| match refusal {
            Unread::NoStage(_) | Unread::Unsupported { .. } => 0,
            Unread::Invalid { error, .. } => errors(error).count(),
        };
        Err(refusals.into_iter().min_by_key(weight).expect("callers name an API"))
    }

    fn candidates(&self, apis: &[Environment]) -> Vec<TargetEnv> {
        let all = || TARGET_ENVS.into_iter().map(|it| (it, unstable::environment(it)));
        if let Some(given) = self.dialect.api {
            let is_given = |(environment, vulkan)| Api::new(environment, vulkan) == given;
            return all().filter(|it| is_given(it.1)).map(|it| it.0).collect();
        }
        let versions = |&api| all().filter(move |it| it.1.0 == api).map(|it| it.0);
        apis.iter().flat_map(versions).collect()
    }

    /// The compiler's options, with a resolver that reads included files from the disk.
    pub fn options(&self, target_env: TargetEnv) -> Options {
        let folders = Vec::from_iter(self.include_folders.iter().map(PathBuf::from));
        let folders = IncludeFolders::new(&folders);
        let mut options = Options::default().target_env(target_env).strict(self.dialect.strict);
        options.defines.clone_from(&self.dialect.defines);
        options.undefines.clone_from(&self.dialect.undefines);
        options.includes(move |include| folders.resolve(include))
    }

    /// The stage of the shader `text` in the file `name`.
    pub fn stage_of(&self, name: &str, text: &str, options: &Options) -> Result<Stage, Unread> {
        let given = self.stage.as_deref().and_then(shakedown_syntax::Stage::from_file_extension);
        if let Some(stage) = given.map(public_stage).or_else(|| Stage::from_path(name)) {
            return Ok(stage);
        }
        let stated = Stage::from_pragma(name, text, options).map_err(|it| invalid(it, options))?;
        stated.ok_or_else(|| Unread::NoStage(name.into()))
    }

    fn read_with(&self, sources: &[Source], options: &Options) -> Result<Program, Unread> {
        let (environment, vulkan) = unstable::environment(options.target_env);
        let (mut objects, mut sections, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for source in sources {
            let stage = self.stage_of(&source.name, &source.text, options)?;
            let refuse = |error| refusal(error, sources, options);
            let object = compile(&source.name, &source.text, stage, options).map_err(refuse)?;
            let (text, lines) = text::self_contained(source, &object, options).map_err(refuse)?;
            sections.push(Section::new(unstable::stage(stage), text));
            origins.push(lines);
            objects.push(object);
        }
        link(&Vec::from_iter(&objects), sources, options)?;
        let warnings = objects.iter().flat_map(Object::warnings).cloned().collect();
        let included = objects.iter().flat_map(Object::included_files).map(Into::into).collect();
        Ok(Program { sections, environment, vulkan, warnings, included, origins })
    }
}

/// Stages may be missing, since those will be supplied. But OpenGL asks more of the stages of a
/// separable program than of a whole one, so a part that links as neither may still be valid.
fn link(objects: &[&Object], sources: &[Source], options: &Options) -> Result<(), Unread> {
    let link =
        |separable| link_with(objects, &LinkOptions::default().separable(separable)).map(drop);
    let has = |stage| objects.iter().any(|it| it.stage() == stage);
    let is_one_stage = objects.iter().all(|it| it.stage() == objects[0].stage());
    let linked = if is_one_stage {
        link(true)
    } else if options.target_env.is_vulkan() {
        // The linker also matches blocks by name, which Vulkan does not ask for.
        let Err(error) = link(true) else { return Ok(()) };
        for stage in objects.iter().map(|it| it.stage()) {
            let own = Vec::from_iter(objects.iter().copied().filter(|it| it.stage() == stage));
            self::link(&own, sources, options)?;
        }
        let why = format!(
            "each stage is valid, but Shakedown cannot link them: {}; check each by itself",
            error.diagnostics()[0].message()
        );
        return Err(Unread::Unsupported { why, place: None });
    } else if has(Stage::Vertex) && has(Stage::Fragment) {
        link(false)
    } else {
        match (link(false), link(true)) {
            (Err(whole), Err(part)) if whole != part => {
                let [whole, part] = [&whole, &part].map(|it| it.diagnostics()[0].message());
                let why = format!(
                    "its stages link neither as a program ({whole}) nor as a part of one ({part})"
                );
                return Err(Unread::Unsupported { why, place: None });
            }
            (whole, part) => whole.or(part),
        }
    };
    linked.map_err(|error| refusal(error, sources, options))
}

fn errors(error: &Error) -> impl Iterator<Item = &Diagnostic> {
    error.diagnostics().iter().filter(|it| it.severity() == Severity::Error)
}

fn invalid(error: Error, options: &Options) -> Unread {
    Unread::Invalid { error, environment: unstable::environment(options.target_env).0 }
}

/// Where it lies in the user's files, unless it is about linking.
pub(crate) fn place_of(diagnostic: &Diagnostic) -> Option<Place> {
    Some(Place { file: diagnostic.file()?.into(), line: diagnostic.line()? })
}

/// Tells what Shakedown's compiler lacks from what is wrong with a shader.
fn refusal(error: Error, sources: &[Source], options: &Options) -> Unread {
    let lack = |it: &Diagnostic| {
        let why = if let Some(name) = unknown_extension(it, sources) {
            format!("it uses the extension {name}, which Shakedown lacks")
        } else if error.is_unsupported() || it.message().contains(PAST_A_LIMIT) {
            format!("Shakedown's compiler cannot take it: {}", it.message())
        } else {
            return None;
        };
        Some(Unread::Unsupported { why, place: place_of(it) })
    };
    let lack = error.diagnostics().iter().find_map(lack);
    lack.unwrap_or_else(|| invalid(error, options))
}

/// The extension that a diagnostic is about, if it is one whose use would cause other errors.
fn unknown_extension(diagnostic: &Diagnostic, sources: &[Source]) -> Option<String> {
    let line = line_at(&place_of(diagnostic)?, sources)?;
    let (name, behavior) = text::extension_of(&line)?;
    let is_unknown = name.starts_with("GL_") && Extension::from_name(name).is_none();
    (is_unknown && !behavior.starts_with("disable")).then(|| name.into())
}

/// The text of a line of one of `sources`, or of a file that they include.
pub(crate) fn line_at(Place { file, line }: &Place, sources: &[Source]) -> Option<String> {
    let find = |text: &str| lines(text).find(|it| it.0 == *line).map(|it| it.1.to_owned());
    match sources.iter().find(|it| it.name == *file) {
        Some(source) => find(&source.text),
        None => find(&read_text(file.as_ref()).ok()?),
    }
}

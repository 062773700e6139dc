//! The files that a user gives, their format, and the test file that a target gets for them.

mod reading;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shakedown_cases::{CfgTest, TestFile};
use shakedown_test_files::{Command, Requirement, Section, ShaderTest, Stage, Version, decode};

use crate::cuts::without;
use crate::dialect::Dialect;
use crate::directives::{directives, stated_stage, stated_version, with_prelude};
use crate::files::Files;
use crate::includes::Includes;
use crate::places::Places;
pub use reading::Locate;

/// A driver need not know these, and inlined headers have no use for them.
const INCLUDE_EXTENSIONS: [&str; 2] =
    ["GL_GOOGLE_include_directive", "GL_ARB_shading_language_include"];

/// What the files of a case hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Format {
    /// One shader in each file, of the stage at this position in [`Stage::ALL`]. Headers may follow.
    Shaders(Vec<usize>),
    ShaderTest,
    Amber,
    CfgTest,
    /// Several files that are not all shaders.
    Text,
}

impl Format {
    /// Whether a file says what to run.
    pub(crate) fn has_script(&self) -> bool {
        matches!(self, Self::ShaderTest | Self::Amber)
    }
}

/// A case to reduce.
#[derive(Clone, Debug)]
pub struct Input {
    /// Those that the user listed.
    pub(crate) files: Files,
    pub(crate) includes: Includes,
    pub(crate) places: Places,
    pub(crate) format: Format,
    /// The extension under which a target reads the lone file, if it is a test as it stands.
    test_extension: Option<&'static str>,
    /// Whether the stage is more than a guess.
    knows_stages: bool,
}

impl Input {
    /// Reads files. `stage` is for those whose name gives none.
    pub fn read(paths: &[PathBuf], stage: Option<Stage>) -> Result<Self> {
        Self::read_including(paths, stage, &|_, _, _| None)
    }

    /// As [`Self::read`], and also the headers that `locate` finds. A test file has none.
    pub fn read_including(paths: &[PathBuf], stage: Option<Stage>, locate: Locate) -> Result<Self> {
        let (files, includes, places) = reading::read_case(paths, locate)?;
        let input = Self::new(files, includes, places, stage);
        if input.is_test() && !input.includes.is_empty() {
            Self::read(paths, stage)
        } else {
            Ok(input)
        }
    }

    /// A test file that is not on disk.
    pub fn of_text(name: OsString, text: String) -> Self {
        let includes = Includes { roots: 1, ..Includes::default() };
        Self::new(Files::single(text), includes, Places::of_name(&name), None)
    }

    fn new(files: Files, includes: Includes, places: Places, stage: Option<Stage>) -> Self {
        let stage_of = |file: usize| {
            Stage::from_path(&places.paths[file]).or(stage).or_else(|| stated_stage(&files.0[file]))
        };
        let stages: Option<Vec<_>> = (0..includes.roots).map(stage_of).collect();
        let shaders =
            |stages: &[Stage]| Format::Shaders(stages.iter().map(|&it| it as _).collect());
        let (format, test_extension) = match &files.0[..includes.roots] {
            [bytes] => {
                let text = decode(bytes);
                let stage = stage_of(0).unwrap_or_else(|| likely_stage(&text));
                match test_extension(&places.paths[0]) {
                    known @ Some(ShaderTest::EXTENSION) => (Format::ShaderTest, known),
                    known @ Some(ShaderTest::AMBER_EXTENSION) => (Format::Amber, known),
                    known @ Some(CfgTest::EXTENSION) => (Format::CfgTest, known),
                    known => {
                        let is_compile_test = stages.is_some() && text.contains("[config]");
                        (
                            shaders(&[stage]),
                            known.or(is_compile_test.then(|| stage.file_extension())),
                        )
                    }
                }
            }
            _ => (stages.as_deref().map_or(Format::Text, shaders), None),
        };
        Self { files, includes, places, format, test_extension, knows_stages: stages.is_some() }
    }

    /// The shaders with their headers and the macros of `dialect` in them, since a target takes neither.
    pub(crate) fn for_target(&self, dialect: &Dialect) -> Result<Self> {
        let (mut input, prelude) = (self.clone(), dialect.prelude());
        if !self.includes.is_empty() {
            let whole = self.includes.all_inlined(&self.files);
            input.files = whole.context("the shaders are too large with their headers in them")?;
            for file in &mut input.files.0 {
                let idle = directives(file).into_iter().filter(|it| {
                    it.name == "extension"
                        && INCLUDE_EXTENSIONS.iter().any(|name| it.rest.starts_with(name))
                });
                *file = without(file, &Vec::from_iter(idle.map(|it| [it.range, 0..0])));
            }
        }
        if !prelude.is_empty() {
            ensure!(
                !self.is_test(),
                "a target runs a test file as it stands, so `-D` cannot apply, nor can `-U`"
            );
            for file in input.files.0.iter_mut().filter(|file| !file.trim_ascii().is_empty()) {
                *file = with_prelude(&decode(file), &prelude).into_bytes();
            }
        }
        Ok(input)
    }

    /// The files that were read, headers too.
    pub fn paths(&self) -> &[PathBuf] {
        &self.places.paths
    }

    /// Whether the names say what the files hold.
    pub fn has_known_format(&self) -> bool {
        self.knows_stages || self.test_extension.is_some()
    }

    /// Whether it is one file that `shakedown test` runs as it stands.
    pub fn is_test(&self) -> bool {
        self.test_extension.is_some()
    }

    /// Whether it is an AmberScript with a shader that is given as SPIR-V.
    pub(crate) fn has_modules(&self) -> bool {
        let test = (self.format == Format::Amber)
            .then(|| ShaderTest::parse_amber(&decode(&self.files.0[0])));
        test.and_then(|test| test.ok()?.pipeline).is_some_and(|it| !it.modules.is_empty())
    }

    /// The extension and the contents of the test file for this case.
    pub fn as_test(&self) -> Result<(&'static str, Vec<u8>)> {
        self.test_of(&self.files)
    }

    /// Plain shaders become a test that they compile and link.
    pub(crate) fn test_of(&self, files: &Files) -> Result<(&'static str, Vec<u8>)> {
        match (self.test_extension, &self.format) {
            (Some(extension), _) => Ok((extension, files.0[0].clone())),
            (None, Format::Shaders(stages)) if self.knows_stages => {
                Ok((ShaderTest::EXTENSION, link_test(stages, files).to_string().into_bytes()))
            }
            _ => bail!(
                "a target takes one test file, or shaders; \
                 if a shader's name does not end in its stage, give `--stage`"
            ),
        }
    }
}

fn test_extension(name: &Path) -> Option<&'static str> {
    let extension = name.extension()?;
    [
        ShaderTest::EXTENSION,
        ShaderTest::AMBER_EXTENSION,
        CfgTest::EXTENSION,
        TestFile::SOURCE_EXTENSION,
    ]
    .into_iter()
    .find(|known| extension.eq_ignore_ascii_case(known))
}

/// A wrong guess costs only time: text that does not compile is still reduced.
fn likely_stage(text: &str) -> Stage {
    const SIGNS: [(&str, Stage); 10] = [
        ("SetMeshOutputsEXT", Stage::Mesh),
        ("EmitMeshTasksEXT", Stage::Task),
        ("reportIntersectionEXT", Stage::Intersection),
        ("ignoreIntersectionEXT", Stage::AnyHit),
        ("callableDataInEXT", Stage::Callable),
        ("rayPayloadInEXT", Stage::ClosestHit),
        ("gl_LaunchIDEXT", Stage::RayGeneration),
        ("local_size", Stage::Compute),
        ("gl_Position", Stage::Vertex),
        ("attribute ", Stage::Vertex),
    ];
    SIGNS
        .into_iter()
        .find_map(|(word, stage)| text.contains(word).then_some(stage))
        .unwrap_or(Stage::Fragment)
}

/// The shaders among plain files, with their positions. A blank file stands for one that is gone.
pub(crate) fn sections(stages: &[usize], files: &Files) -> Vec<(usize, Section)> {
    let section = |(&stage, bytes): (_, &Vec<u8>)| {
        let stage: Stage = Stage::ALL[stage];
        Section::new(stage, decode(bytes).into_owned())
    };
    let all = stages.iter().zip(&files.0).map(section).enumerate();
    all.filter(|(_, section)| !section.source.trim().is_empty()).collect()
}

fn link_test(stages: &[usize], files: &Files) -> ShaderTest {
    let mut shaders: Vec<_> = sections(stages, files).into_iter().map(|it| it.1).collect();
    for shader in &mut shaders {
        // At the start of a line it would open a section.
        shader.source = shader.source.replace("\n[", "\n [");
    }
    let version = shaders.iter().find_map(|shader| stated_version(&shader.source));
    let version = version.unwrap_or(Version::desktop(110));
    let needs_other_stages = |stage: Stage| match stage {
        _ if stage == Stage::Compute || stage.needs_vulkan() => false,
        Stage::Vertex | Stage::Fragment => version.is_es(),
        _ => true,
    };
    let mut requirements = vec![Requirement::Glsl(version)];
    if stages.iter().all(|&it| it == stages[0]) && needs_other_stages(Stage::ALL[stages[0]]) {
        requirements.push(Requirement::Separable);
    }
    let script = vec![Command::Link { succeeds: true }.into()];
    ShaderTest { requirements, shaders, script, ..ShaderTest::default() }
}

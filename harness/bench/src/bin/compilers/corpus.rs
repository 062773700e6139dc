//! The shaders: generated ones, a sample of piglit's, and a project's own.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use arbitrary::Unstructured;
use shakedown_cases::TestFile;
use shakedown_compiler::{IncludedFile, Options, Stage, TargetEnv, preprocess};
use shakedown_generate::{Profile, generate, seed_bytes};
use shakedown_test_files::ShaderTest;
use walkdir::WalkDir;

const SEEDS: usize = 300;
/// From each of piglit's two folders.
const PIGLIT_FILES: usize = 500;

/// A version of Vulkan, for our library and on a command line.
#[derive(Clone, Copy, PartialEq)]
pub struct Vulkan(pub TargetEnv, pub &'static str);

impl Vulkan {
    /// For shaders that are rewritten from OpenGL's GLSL.
    pub const FIRST: Self = Self(TargetEnv::Vulkan, "vulkan1.0");
    const FOR_PROJECTS: Self = Self(TargetEnv::Vulkan1_3, "vulkan1.3");
}

pub struct Shader {
    pub text: String,
    pub stage: Stage,
    /// The version of Vulkan that it is compiled for.
    pub vulkan: Vulkan,
    /// The file extension of its stage.
    extension: &'static str,
}

impl Shader {
    /// Another text of the same stage.
    pub fn with_text(&self, text: String) -> Self {
        Self { text, ..*self }
    }

    /// Writes it into `folder`, under a name that tells its stage.
    pub fn save(&self, folder: &Path, number: usize) -> Result<PathBuf> {
        let path = folder.join(format!("{number}.{}", self.extension));
        fs::write(&path, &self.text)?;
        Ok(path)
    }
}

pub struct Corpus {
    pub name: &'static str,
    /// In an order that makes every prefix a sample of the whole.
    pub shaders: Vec<Shader>,
}

impl Corpus {
    /// The programs of a profile, without the guards that only running them needs.
    pub fn generated(profile: Profile, divisor: usize) -> Self {
        let shader = |seed| {
            let program = generate(&mut Unstructured::new(&seed_bytes(seed)), profile);
            let text = program.listing().text;
            Shader { text, stage: Stage::Compute, vulkan: Vulkan::FIRST, extension: "comp" }
        };
        Self { name: "generated", shaders: (0..).take(SEEDS / divisor).map(shader).collect() }
    }

    pub fn piglit(root: &Path, divisor: usize) -> Result<Self> {
        let mut sample = Vec::new();
        for folder in ["tests", "generated_tests"] {
            let tests = tests_in(&root.join(folder)).context("install piglit, or give --piglit")?;
            let step = tests.len().div_ceil(PIGLIT_FILES / divisor);
            sample.extend(tests.into_iter().step_by(step));
        }
        let shaders = spread(sample).flat_map(|path| shaders_of(&path)).collect();
        Ok(Self { name: "piglit", shaders })
    }

    /// The Vulkan shaders below `folders`, preprocessed, so that every tool gets one same text.
    pub fn project(folders: &[PathBuf], include_folders: &[PathBuf]) -> Result<Self> {
        let (vulkan, include_folders) = (Vulkan::FOR_PROJECTS, include_folders.to_vec());
        let options = Options::default().target_env(vulkan.0).includes(move |include| {
            let beside = Path::new(include.includer).parent();
            let mut folders =
                beside.into_iter().chain(include_folders.iter().map(PathBuf::as_path));
            let found = folders.find_map(|folder| {
                let path = folder.join(include.path);
                Some(IncludedFile::new(path.to_str()?, fs::read_to_string(&path).ok()?))
            });
            found.ok_or_else(|| "there is no such file".into())
        });
        let entries = folders.iter().flat_map(|it| WalkDir::new(it).sort_by_file_name());
        let paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
        let shaders = spread(paths).filter_map(|path| {
            let (stage, source) = (Stage::from_path(&path)?, fs::read_to_string(&path).ok()?);
            let text = preprocess(path.to_str()?, &source, stage, &options).ok()?.text().to_owned();
            let extension = shakedown_test_files::Stage::from_path(&path)?.file_extension();
            Some(Shader { text, stage, vulkan, extension })
        });
        Ok(Self { name: "of the project", shaders: shaders.collect() })
    }
}

/// Puts files in an order that makes every prefix a sample of the whole.
fn spread(paths: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut numbered: Vec<_> = paths.into_iter().enumerate().collect();
    numbered.sort_by_key(|(number, _)| number.reverse_bits());
    numbered.into_iter().map(|(_, path)| path)
}

/// The `.shader_test` files below `folder`, by name.
fn tests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    // `vs_in` holds two gigabytes of near copies of one test.
    let entries = walk.filter_entry(|entry| entry.file_name() != "vs_in");
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == ShaderTest::EXTENSION));
    ensure!(!paths.is_empty(), "{} has no tests", folder.display());
    Ok(paths)
}

/// The GLSL shaders of a test, each with its `#version`.
fn shaders_of(path: &Path) -> Vec<Shader> {
    let Ok(Some(TestFile::Shader(test))) = TestFile::read(path) else { return Vec::new() };
    let Some(version) = test.glsl_version() else { return Vec::new() };
    let profile = if version.is_es() && version.number > 100 { " es" } else { "" };
    let shaders = test.shaders.into_iter().filter_map(|section| {
        let (mut text, extension) = (section.source, section.stage.file_extension());
        if !text.contains("#version") {
            text = format!("#version {}{profile}\n{text}", version.number);
        }
        Some(Shader {
            text,
            stage: Stage::from_extension(extension)?,
            vulkan: Vulkan::FIRST,
            extension,
        })
    });
    shaders.collect()
}

//! A generated test.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use shakedown_cases::TestFile;
use shakedown_generate::seed_bytes;
use shakedown_judge::spirv::SpirvInput;
use shakedown_syntax::Environment;
use shakedown_test_files::decode;
use shakedown_verdict::Verdict;

use crate::Config;

/// A program with its inputs and its expected results. If it [is valid](Self::is_valid), it ends and
/// has no undefined behaviour.
///
/// It displays as a test file, which `shakedown test` runs: see [`extension`](Self::extension).
#[derive(Clone)]
pub struct TestCase(Arc<Parts>);

struct Parts {
    config: Config,
    file: TestFile,
    /// If it is for Vulkan. It always has a test to run.
    vulkan: Option<SpirvInput>,
}

impl TestCase {
    /// The case of a seed, which is the same on every machine. For a plain [`Profile`](crate::Profile)
    /// it is what `shakedown gen --seed` gives.
    pub fn from_seed(config: impl Into<Config>, seed: u64) -> Result<Self, GenerateError> {
        Self::generate(config.into(), seed_bytes(seed))
    }

    /// The case that a fuzzer's input gives. Any bytes will do; fewer give a smaller program.
    pub fn from_bytes(config: impl Into<Config>, bytes: &[u8]) -> Result<Self, GenerateError> {
        Self::generate(config.into(), bytes.to_vec())
    }

    /// Reads the text that a case of this configuration has displayed as, in this release or an earlier one.
    ///
    /// ```
    /// use shakedown::{Profile, TestCase};
    ///
    /// let stored = TestCase::from_seed(Profile::Es, 7)?.to_string();
    /// assert!(TestCase::parse(Profile::Es, &stored)?.self_check().is_pass());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse(config: impl Into<Config>, text: &str) -> Result<Self, ParseCaseError> {
        let config = config.into();
        let file = TestFile::parse(&decode(text.as_bytes()), config.extension());
        let file = file.map_err(|error| ParseCaseError(error.to_string()))?;
        let file = file.ok_or_else(|| ParseCaseError("it has no `[config]` comment".into()))?;
        Self::new(config, file).map_err(|why| ParseCaseError(why.detail()))
    }

    fn generate(config: Config, bytes: Vec<u8>) -> Result<Self, GenerateError> {
        let file = config.choices(bytes).generate_for(config.api, &mut ());
        let case = file.map_err(|draft| draft.verdict).and_then(|file| Self::new(config, file));
        case.map_err(|why| GenerateError(why.detail()))
    }

    fn new(config: Config, mut file: TestFile) -> Result<Self, Verdict> {
        let mut vulkan = None;
        if config.api == Environment::Vulkan {
            let no_results = || Verdict::Inconclusive("the function has no exact results".into());
            let input = vulkan.insert(SpirvInput::new(&file, &mut ())?);
            let rewritten = input.case.as_ref().ok_or_else(no_results)?;
            if let TestFile::Shader(test) = &mut file {
                test.clone_from(&rewritten.test);
            }
        }
        Ok(Self(Arc::new(Parts { config, file, vulkan })))
    }

    /// A case of the same configuration, if `file` is fit for its API.
    pub(crate) fn with_file(&self, file: TestFile) -> Option<Self> {
        Self::new(self.0.config, file).ok()
    }

    pub(crate) fn file(&self) -> &TestFile {
        &self.0.file
    }

    pub(crate) fn config(&self) -> Config {
        self.0.config
    }

    pub(crate) fn api(&self) -> Environment {
        self.0.config.api
    }

    pub(crate) fn vulkan(&self) -> Option<&SpirvInput> {
        self.0.vulkan.as_ref()
    }

    /// The GLSL text of each of its shaders.
    pub fn shaders(&self) -> impl Iterator<Item = &str> {
        self.files().map(|(_, glsl)| glsl)
    }

    /// Each of its [shaders](Self::shaders), after the file extension of its stage, such as `frag`.
    /// A stage may have several.
    ///
    /// ```
    /// use shakedown::{Profile, TestCase};
    ///
    /// let case = TestCase::from_seed(Profile::Graphics, 7)?;
    /// assert!(case.files().any(|(extension, glsl)| extension == "vert" && glsl.contains("gl_Position")));
    /// # Ok::<(), shakedown::GenerateError>(())
    /// ```
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let sections = self.file().shaders().iter();
        sections.map(|section| (section.stage.file_extension(), section.source.as_str()))
    }

    /// Shakedown's unoptimised SPIR-V, if the case is one compute shader
    /// [for Vulkan](Config::target_env). It has the entry point `main`.
    ///
    /// For the profile `Cfg` it is the function of the case's text, changed so that it is defined,
    /// ends, and records its path.
    pub fn spirv(&self) -> Option<&[u32]> {
        match &self.vulkan()?.modules[..] {
            [only] => Some(&only.words),
            _ => None,
        }
    }

    /// Likewise for every stage, in their order, after its file extension. A case for OpenGL has none.
    pub fn modules(&self) -> impl Iterator<Item = (&'static str, &[u32])> {
        let modules = self.vulkan().into_iter().flat_map(|input| &input.modules);
        modules.map(|module| (module.stage.file_extension(), &module.words[..]))
    }

    /// Whether its shaders must compile and link. If not, one or the other must fail. Only the
    /// profiles `Invalid` and `Link` have such cases.
    pub fn is_valid(&self) -> bool {
        match self.file() {
            TestFile::Compile(test) => test.expect_pass,
            TestFile::Shader(test) => !test.expects_link_error(),
            TestFile::Cfg(_) | TestFile::Source(_) => true,
        }
    }

    /// What the name of a file with its text must end in: `shader_test`, `amber`, `cfg_test`, or `comp` for
    /// the profile `Invalid`.
    pub fn extension(&self) -> &'static str {
        self.file().extension()
    }
}

impl fmt::Display for TestCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file().fmt(f)
    }
}

impl fmt::Debug for TestCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The rare input whose program has results that the reference cannot tell. Try another.
#[derive(Clone, Debug)]
pub struct GenerateError(String);

impl fmt::Display for GenerateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for GenerateError {}

/// Why a text is no case of its configuration.
#[derive(Clone, Debug)]
pub struct ParseCaseError(String);

impl fmt::Display for ParseCaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for ParseCaseError {}

//! What to generate.

use shakedown_cases::CfgTest;
use shakedown_compiler::TargetEnv;
use shakedown_generate as generate;
use shakedown_oracles::Choices;
use shakedown_syntax::{Environment, Stage};
use shakedown_test_files::ShaderTest;

use crate::Feature;

/// A kind of program to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// One GLSL 4.50 compute shader.
    Compute,
    /// One compute shader of builtins and operators on constants, to test constant folding.
    Const,
    /// One GLSL ES 3.10 or 3.20 compute shader, with precision qualifiers.
    Es,
    /// One compute shader full of macros and conditional groups.
    Preprocessor,
    /// A vertex, perhaps a geometry, and a fragment stage that draw, in any version.
    Graphics,
    /// One compute shader in the part of GLSL 4.50 that a young compiler such as naga has.
    Basic,
    /// Several objects and stages. Some break a rule of linking: see
    /// [`is_valid`](crate::TestCase::is_valid).
    Link,
    /// One compute shader that breaks one rule of the language.
    Invalid,
    /// A function whose control flow has been edited, and which records the path that it takes. It
    /// has no GLSL, only [SPIR-V](crate::TestCase::spirv) for Vulkan.
    Cfg,
    /// One compute shader in Vulkan's own GLSL, with sized types, subgroups and the other extensions.
    VkCompute,
    /// Likewise for a vertex, perhaps a geometry, and a fragment stage.
    VkGraphics,
}

impl Profile {
    const fn row(self) -> generate::Profile {
        match self {
            Self::Compute => generate::Profile::Compute,
            Self::Const => generate::Profile::Const,
            Self::Es => generate::Profile::Es,
            Self::Preprocessor => generate::Profile::Preprocessor,
            Self::Graphics => generate::Profile::Graphics,
            Self::Basic => generate::Profile::Basic,
            Self::Link => generate::Profile::Link,
            Self::Invalid => generate::Profile::Invalid,
            Self::Cfg => generate::Profile::Cfg,
            Self::VkCompute => generate::Profile::VkCompute,
            Self::VkGraphics => generate::Profile::VkGraphics,
        }
    }
}

/// A [`Profile`], with an API and with limits on what its programs contain.
///
/// A configuration that its profile cannot keep to panics when it is made, so that no fuzzer runs for
/// nothing. In a constant, that is an error at compile time.
///
/// ```
/// use shakedown::{Config, Profile, TargetEnv, TestCase};
///
/// const CONFIG: Config = Config::new(Profile::Basic).target_env(TargetEnv::Vulkan);
/// assert!(TestCase::from_seed(CONFIG, 7)?.spirv().is_some());
/// # Ok::<(), shakedown::GenerateError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Config {
    profile: Profile,
    pub(crate) api: Environment,
    generator: generate::Config,
}

impl Config {
    /// The profile as `shakedown gen` has it. It is for OpenGL, unless it is `Cfg`, `VkCompute` or
    /// `VkGraphics`.
    pub const fn new(profile: Profile) -> Self {
        let api = match profile {
            Profile::Cfg | Profile::VkCompute | Profile::VkGraphics => Environment::Vulkan,
            _ => Environment::OpenGl,
        };
        Self { profile, api, generator: profile.row().config() }
    }

    /// Chooses the API, whose rules the GLSL follows and whose precision the results allow for.
    /// A case for Vulkan has [SPIR-V](crate::TestCase::spirv) too.
    ///
    /// # Panics
    ///
    /// For Vulkan with `Graphics`, `Link` or `Invalid`, and for OpenGL with `Cfg`, `VkCompute` or
    /// `VkGraphics`.
    pub const fn target_env(mut self, target_env: TargetEnv) -> Self {
        self.api = match (target_env.is_vulkan(), self.profile) {
            (true, Profile::Graphics | Profile::Link | Profile::Invalid) => {
                panic!("the profiles `Graphics`, `Link` and `Invalid` are for OpenGL only")
            }
            (true, _) => Environment::Vulkan,
            (_, Profile::Cfg) => panic!("the profile `Cfg` is for Vulkan only"),
            (_, Profile::VkCompute | Profile::VkGraphics) => {
                panic!("this profile is for Vulkan only")
            }
            _ => Environment::OpenGl,
        };
        self
    }

    /// Turns off a feature, and with it those that need it. No program then has it in its text.
    ///
    /// ```
    /// use shakedown::{Config, Feature, Profile, TestCase};
    ///
    /// const CONFIG: Config = Config::new(Profile::Compute).without(Feature::Loops);
    /// let case = TestCase::from_seed(CONFIG, 7)?;
    /// assert!(case.shaders().all(|glsl| !glsl.contains("for (") && !glsl.contains("while (")));
    /// # Ok::<(), shakedown::GenerateError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Unless it [can be turned off](Self::can_turn_off).
    ///
    /// ```compile_fail,E0080
    /// use shakedown::{Config, Feature, Profile};
    ///
    /// const CONFIG: Config = Config::new(Profile::Graphics).without(Feature::Floats);
    /// # let _ = CONFIG;
    /// ```
    #[track_caller]
    pub const fn without(self, feature: Feature) -> Self {
        self.generating(self.generator.without(feature))
    }

    /// Whether [`without`](Self::without) takes this feature.
    ///
    /// `Link`, `Invalid` and `Cfg` can turn off none. `Graphics` always has floats and loose
    /// uniforms, and `Preprocessor` functions and short-circuit operators. A feature also has to
    /// stay if another was [turned on](Self::with) and needs it.
    ///
    /// ```
    /// use shakedown::{Config, Profile};
    ///
    /// let config = Config::new(Profile::Graphics);
    /// assert!(config.can_turn_off("geometry-stage".parse()?));
    /// assert!(!config.can_turn_off("floats".parse()?));
    /// # Ok::<(), shakedown::ParseFeatureError>(())
    /// ```
    pub const fn can_turn_off(self, feature: Feature) -> bool {
        self.generator.without(feature).check().is_ok()
    }

    /// Turns on a feature, and with it those that it needs. Some programs then use it.
    ///
    /// ```
    /// use shakedown::{Config, Feature, Profile};
    ///
    /// const CONFIG: Config = Config::new(Profile::Basic).with(Feature::Atomics);
    /// ```
    ///
    /// # Panics
    ///
    /// If the profile cannot have it, as with doubles in `Es`, or if it needs something that has
    /// been turned off or that a limit rules out.
    #[track_caller]
    pub const fn with(self, feature: Feature) -> Self {
        self.generating(self.generator.with(feature))
    }

    /// Limits the statements of a program, in all its stages together. Braces are none, and each
    /// declared local variable is one. Like every limit, it only makes programs smaller.
    ///
    /// # Panics
    ///
    /// For less than 1, or 2 with `Const`, or 10 with `Graphics`. With `Preprocessor`, `Link`,
    /// `Invalid` and `Cfg`.
    #[track_caller]
    pub const fn max_statements(self, most: u32) -> Self {
        self.generating(self.generator.max_statements(most))
    }

    /// Limits the `if`s, switches and loops around a statement, in its own function.
    ///
    /// # Panics
    ///
    /// With `Link`, `Invalid` and `Cfg`, or if it rules out a feature that was [turned on](Self::with).
    #[track_caller]
    pub const fn max_nesting(self, most: u32) -> Self {
        self.generating(self.generator.max_nesting(most))
    }

    /// Limits the functions besides `main`, in all stages together.
    ///
    /// # Panics
    ///
    /// With `Preprocessor`, `Link`, `Invalid` and `Cfg`, or if it rules out a feature that was
    /// [turned on](Self::with).
    #[track_caller]
    pub const fn max_functions(self, most: u32) -> Self {
        self.generating(self.generator.max_functions(most))
    }

    /// Limits the invocations of a compute shader, in all workgroups together.
    ///
    /// # Panics
    ///
    /// For 0, with `Graphics`, `Link`, `Invalid` and `Cfg`, or if it rules out a feature that was
    /// [turned on](Self::with).
    #[track_caller]
    pub const fn max_invocations(self, most: u32) -> Self {
        self.generating(self.generator.max_invocations(most))
    }

    #[track_caller]
    const fn generating(self, generator: generate::Config) -> Self {
        match generator.check() {
            Ok(()) => Self { generator, ..self },
            Err(error) => panic!("{}", error.reason),
        }
    }

    /// Gives the format of its cases.
    pub(crate) fn extension(self) -> &'static str {
        match self.profile {
            Profile::Cfg => CfgTest::EXTENSION,
            Profile::Invalid => Stage::Compute.file_extension(),
            Profile::VkCompute | Profile::VkGraphics => ShaderTest::AMBER_EXTENSION,
            _ => ShaderTest::EXTENSION,
        }
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.generator.has(feature)
    }

    pub(crate) fn choices(self, bytes: Vec<u8>) -> Choices {
        Choices { config: self.generator, bytes }
    }
}

/// [`Profile::Compute`].
impl Default for Config {
    fn default() -> Self {
        Self::new(Profile::Compute)
    }
}

impl From<Profile> for Config {
    fn from(profile: Profile) -> Self {
        Self::new(profile)
    }
}

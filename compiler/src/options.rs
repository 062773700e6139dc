//! What the caller decides about a shader.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use shakedown_syntax::{self as syntax, VulkanVersion};

use crate::{Include, IncludedFile, Stage};

/// A version of GLSL or GLSL ES.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version(syntax::Version);

impl Version {
    /// The desktop version that `#version NUMBER` selects, if there is one.
    pub fn desktop(number: u16) -> Option<Self> {
        let exists = syntax::Version::DESKTOP_NUMBERS.contains(&number);
        exists.then_some(Self(syntax::Version::desktop(number)))
    }

    /// The version of GLSL ES with this number, such as 310, if there is one.
    pub fn es(number: u16) -> Option<Self> {
        syntax::Version::ES_NUMBERS.contains(&number).then_some(Self(syntax::Version::es(number)))
    }
}

/// The API that shaders are compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TargetEnv {
    /// OpenGL or OpenGL ES.
    #[default]
    OpenGl,
    /// Vulkan 1.0, with the changes that `GL_KHR_vulkan_glsl` makes to the language. SPIR-V 1.0.
    Vulkan,
    /// Vulkan 1.1, with SPIR-V 1.3.
    Vulkan1_1,
    /// Vulkan 1.2, with SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, with SPIR-V 1.6.
    Vulkan1_4,
}

impl TargetEnv {
    /// Whether it is some version of Vulkan.
    pub const fn is_vulkan(self) -> bool {
        !matches!(self, Self::OpenGl)
    }

    pub(crate) const fn inner(self) -> (syntax::Environment, VulkanVersion) {
        let version = match self {
            Self::OpenGl => return (syntax::Environment::OpenGl, VulkanVersion::V1_0),
            Self::Vulkan => VulkanVersion::V1_0,
            Self::Vulkan1_1 => VulkanVersion::V1_1,
            Self::Vulkan1_2 => VulkanVersion::V1_2,
            Self::Vulkan1_3 => VulkanVersion::V1_3,
            Self::Vulkan1_4 => VulkanVersion::V1_4,
        };
        (syntax::Environment::Vulkan, version)
    }
}

/// How to compile. Start from [`Options::default`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Macros to define before the first line, as name and replacement text.
    pub defines: Vec<(String, String)>,
    /// The version of a shader that has no `#version`. `None` is GLSL 1.10, as the language says.
    pub default_version: Option<Version>,
    /// The API to compile for. All objects of a program need the same one.
    pub target_env: TargetEnv,
    /// Macros to undefine after `defines`.
    pub undefines: Vec<String>,
    /// See [`Options::strict`].
    pub strict: bool,
    /// See [`Options::auto_locations`].
    pub auto_locations: bool,
    /// See [`Options::debug`].
    pub debug: bool,
    /// New defaults of specialisation constants, as `constant_id` and value.
    pub spec_constants: Vec<(u32, String)>,
    resolver: Option<Resolver>,
}

impl Options {
    /// Adds a macro, like `-DNAME=VALUE`.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }

    /// Chooses the API to compile for.
    #[must_use]
    pub fn target_env(mut self, target_env: TargetEnv) -> Self {
        self.target_env = target_env;
        self
    }

    /// Undefines a macro, like `-UNAME`. It wins over [`define`](Self::define) in any order.
    #[must_use]
    pub fn undefine(mut self, name: impl Into<String>) -> Self {
        self.undefines.push(name.into());
        self
    }

    /// Says whether to refuse what the specification forbids but glslang accepts. If not, a shader
    /// for Vulkan gets a warning for it. OpenGL is always strict.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Says whether the inputs and outputs of a shader for Vulkan may lack a `location`, as in
    /// OpenGL. The linker then numbers them.
    #[must_use]
    pub fn auto_locations(mut self, auto_locations: bool) -> Self {
        self.auto_locations = auto_locations;
        self
    }

    /// Says whether the IR and SPIR-V keep the source line of each instruction, like `-g`.
    #[must_use]
    pub fn debug(mut self, debug: bool) -> Self {
        self.debug = debug;
        self
    }

    /// Replaces the default of the specialisation constant with this `constant_id`. The value is
    /// text, such as `64`, `0.5` or `true`, and is read as the type of the constant. As in
    /// Vulkan, an ID that the shader lacks is ignored.
    #[must_use]
    pub fn spec_constant(mut self, id: u32, value: impl Into<String>) -> Self {
        self.spec_constants.retain(|&(other, _)| other != id);
        self.spec_constants.push((id, value.into()));
        self
    }

    /// Gives the function that finds the file of each `#include`, or says why there is none.
    /// Without one, `#include` is an error.
    ///
    /// ```
    /// use shakedown_compiler::{IncludedFile, Options, Stage, TargetEnv, compile};
    ///
    /// let options = Options::default().target_env(TargetEnv::Vulkan).includes(|include| {
    ///     match include.path {
    ///         "size.glsl" => Ok(IncludedFile::new("lib/size.glsl", "layout(local_size_x = 8) in;")),
    ///         _ => Err("there is no such file".into()),
    ///     }
    /// });
    /// let source = "#version 450
    ///     #extension GL_GOOGLE_include_directive : require
    ///     #include <size.glsl>
    ///     void main() {}";
    /// let object = compile("a.comp", source, Stage::Compute, &options)?;
    /// assert!(object.included_files().eq(["lib/size.glsl"]));
    /// # Ok::<(), shakedown_compiler::Error>(())
    /// ```
    #[must_use]
    pub fn includes(
        mut self,
        resolver: impl Fn(&Include<'_>) -> Result<IncludedFile, String> + Send + Sync + 'static,
    ) -> Self {
        self.resolver = Some(Resolver(Arc::new(resolver)));
        self
    }

    pub(crate) fn inner(&self, stage: Stage) -> syntax::Options<'_> {
        let standard = syntax::Options::new(stage.inner());
        let (environment, vulkan) = self.target_env.inner();
        syntax::Options {
            environment,
            vulkan,
            lenient: environment == syntax::Environment::Vulkan && !self.strict,
            auto_locations: self.auto_locations,
            defines: &self.defines,
            undefines: &self.undefines,
            includes: self.resolver.as_ref().map(|it| &*it.0),
            specialization: &self.spec_constants,
            default_version: self.default_version.map_or(standard.default_version, |it| it.0),
            ..standard
        }
    }
}

/// Equal only to its own clones.
#[derive(Clone, Debug)]
struct Resolver(Arc<dyn syntax::IncludeResolver>);

impl PartialEq for Resolver {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Resolver {}

// Fuzzers hold `Options` across `catch_unwind`, and the compiler keeps no state in a resolver.
impl UnwindSafe for Resolver {}
impl RefUnwindSafe for Resolver {}

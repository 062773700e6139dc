//! What a script tells its compiler about the shaders, which the quick checks must then assume too.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakedown_syntax::{Environment, Options, Stage, VulkanVersion};

use crate::files::Files;
use crate::includes::{Includes, Resolver};

/// The options of a compiler.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    /// Macros, as name and replacement text.
    pub defines: Vec<(String, String)>,
    /// Macros to undefine after that.
    pub undefines: Vec<String>,
    /// Without it, the shaders are for the API that they compile for.
    pub api: Option<Api>,
    /// Whether Vulkan GLSL must keep the rules that glslang overlooks.
    pub strict: bool,
}

/// OpenGL, or a version of Vulkan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Api {
    /// As a bare `Option`, OpenGL would reach a worker as no API at all.
    vulkan: Option<usize>,
}

impl Api {
    /// `vulkan` counts only for that environment.
    pub fn new(environment: Environment, vulkan: VulkanVersion) -> Self {
        Self { vulkan: (environment == Environment::Vulkan).then_some(vulkan as usize) }
    }

    pub(crate) fn environment(self) -> Environment {
        if self.vulkan.is_some() { Environment::Vulkan } else { Environment::OpenGl }
    }
}

impl Dialect {
    /// Whether the options say if this macro is defined.
    pub(crate) fn settles(&self, name: &str) -> bool {
        self.defines.iter().map(|it| &it.0).chain(&self.undefines).any(|given| given == name)
    }

    /// The macros as directives.
    pub(crate) fn prelude(&self) -> String {
        let defines = self.defines.iter().flat_map(|it| ["#define ", &it.0, " ", &it.1, "\n"]);
        defines.chain(self.undefines.iter().flat_map(|name| ["#undef ", name, "\n"])).collect()
    }
}

/// The options and the headers that all versions of a case are compiled with.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Setup {
    dialect: Dialect,
    /// By the origin of a source.
    resolvers: Vec<Resolver>,
}

impl Setup {
    pub(crate) fn new(dialect: &Dialect, includes: &Includes, files: &Files) -> Self {
        let mut resolvers = Vec::new();
        if !includes.is_empty() {
            let case = Arc::new((includes.clone(), files.clone()));
            resolvers.extend((0..includes.roots).map(|root| Resolver { case: case.clone(), root }));
        }
        Self { dialect: dialect.clone(), resolvers }
    }

    /// For the shaders of an AmberScript.
    pub(crate) fn for_vulkan(version: VulkanVersion, strict: bool) -> Self {
        let api = Some(Api::new(Environment::Vulkan, version));
        Self { dialect: Dialect { api, strict, ..Dialect::default() }, ..Self::default() }
    }

    /// For the source of this origin. The latest version of Vulkan has all that the others have.
    pub(crate) fn options(
        &self,
        origin: usize,
        stage: Stage,
        environment: Environment,
    ) -> Options<'_> {
        let Dialect { defines, undefines, api, strict } = &self.dialect;
        let versions = VulkanVersion::ALL;
        Options {
            environment,
            vulkan: versions[api.and_then(|api| api.vulkan).unwrap_or(versions.len() - 1)],
            lenient: environment == Environment::Vulkan && !strict,
            defines,
            undefines,
            includes: self.resolvers.get(origin).map(|resolver| resolver as _),
            ..Options::new(stage)
        }
    }

    /// The text of the source of this origin with its headers in it, unless that is too large.
    pub(crate) fn with_headers(&self, origin: usize, text: &str) -> Option<String> {
        let (includes, files) = &*self.resolvers.get(origin)?.case;
        let whole = includes.inlined(files, (origin, text.as_bytes()), |_| true)?;
        Some(String::from_utf8_lossy(&whole).into_owned())
    }
}

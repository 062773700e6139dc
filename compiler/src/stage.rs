//! The stages of shaders.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use shakedown_syntax::{self as syntax, SourceFile, SourceMap};

use crate::{Error, Options};

macro_rules! stages {
    ($($variant:ident $doc:literal,)*) => {
        /// A programmable stage.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Stage {
            $(#[doc = $doc] $variant,)*
        }

        impl Stage {
            pub(crate) fn from_syntax(stage: syntax::Stage) -> Self {
                match stage {
                    $(syntax::Stage::$variant => Self::$variant,)*
                }
            }

            pub(crate) fn inner(self) -> syntax::Stage {
                match self {
                    $(Self::$variant => syntax::Stage::$variant,)*
                }
            }
        }
    };
}

stages! {
    Vertex "`.vert`",
    TessControl "`.tesc`",
    TessEvaluation "`.tese`",
    Geometry "`.geom`",
    Fragment "`.frag`",
    Compute "`.comp`",
    Task "`.task`, only for Vulkan.",
    Mesh "`.mesh`, only for Vulkan.",
    RayGeneration "`.rgen`, only for Vulkan.",
    Intersection "`.rint`, only for Vulkan.",
    AnyHit "`.rahit`, only for Vulkan.",
    ClosestHit "`.rchit`, only for Vulkan.",
    Miss "`.rmiss`, only for Vulkan.",
    Callable "`.rcall`, only for Vulkan.",
}

impl Stage {
    /// The stage that a file's name gives. The extension may be in any letter case, and may be
    /// followed by `.glsl`.
    ///
    /// ```
    /// use shakedown_compiler::Stage;
    ///
    /// assert_eq!(Stage::from_path("shaders/blur.COMP.glsl"), Some(Stage::Compute));
    /// assert_eq!(Stage::from_path("common.glsl"), None);
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        syntax::Stage::from_path(path.as_ref()).map(Self::from_syntax)
    }

    /// The stage of a file extension without its dot, such as `frag`, in any letter case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        syntax::Stage::from_file_extension(extension).map(Self::from_syntax)
    }

    /// The stage that `#pragma shader_stage` states in a shader or in what it includes.
    ///
    /// ```
    /// use shakedown_compiler::{Options, Stage};
    ///
    /// let source = "#version 450\n#pragma shader_stage(fragment)";
    /// assert_eq!(Stage::from_pragma("a.glsl", source, &Options::default())?, Some(Stage::Fragment));
    /// # Ok::<(), shakedown_compiler::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the pragma names no stage, if two disagree, or if preprocessing fails without finding one.
    pub fn from_pragma(name: &str, source: &str, options: &Options) -> Result<Option<Self>, Error> {
        let mut sources = SourceMap::new(SourceFile::new(name, source));
        let stated = syntax::stated_stage(&mut sources, &options.inner(Self::Vertex));
        stated.map(|it| it.map(Self::from_syntax)).map_err(|it| Error::in_source(&it, &sources))
    }

    pub(crate) fn from_ir(stage: shakedown_ir::Stage) -> Self {
        Self::from_syntax(stage.into())
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(formatter)
    }
}

//! Shader stages, target environments, language versions and profiles.

use std::fmt;
use std::path::Path;

/// A programmable stage, in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Runs once per vertex.
    Vertex,
    /// Runs once per vertex of an output patch.
    TessControl,
    /// Runs once per tessellated vertex.
    TessEvaluation,
    /// Runs once per primitive.
    Geometry,
    /// Runs once per fragment.
    Fragment,
    /// Runs in work groups, outside the pipeline.
    Compute,
}

impl Stage {
    /// Every stage, in pipeline order.
    pub const ALL: [Self; 6] = [
        Self::Vertex,
        Self::TessControl,
        Self::TessEvaluation,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
    ];

    /// The name used in prose, such as `tessellation control`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    /// The usual file extension, such as `tesc`.
    pub fn file_extension(self) -> &'static str {
        ["vert", "tesc", "tese", "geom", "frag", "comp"][self as usize]
    }

    /// The stage of a file extension, in either case.
    pub fn from_file_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.file_extension().eq_ignore_ascii_case(extension))
    }

    /// The stage that a file's name gives: `a.frag`, `a.FRAG` or `a.frag.glsl`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let is_wrapped = path.extension()?.eq_ignore_ascii_case("glsl");
        let name = if is_wrapped { Path::new(path.file_stem()?) } else { path };
        Self::from_file_extension(name.extension()?.to_str()?)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The API that a shader is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Environment {
    /// OpenGL or OpenGL ES.
    OpenGl,
    /// Vulkan, whose GLSL is that of `GL_KHR_vulkan_glsl`.
    Vulkan,
}

/// The flavour of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    /// Desktop GLSL 1.40 and later, without the fixed-function features.
    Core,
    /// Desktop GLSL with the fixed-function features. Every version before 1.40 has them.
    Compatibility,
    /// GLSL ES.
    Es,
}

/// A language version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// The number as `#version` gives it, such as 450.
    pub number: u16,
    /// The profile, stated or implied.
    pub profile: Profile,
}

impl Version {
    /// The numbers of desktop GLSL.
    pub const DESKTOP_NUMBERS: [u16; 13] =
        [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
    /// The numbers of GLSL ES.
    pub const ES_NUMBERS: [u16; 4] = [100, 300, 310, 320];

    /// Desktop GLSL, in the profile that `#version` implies when it names none.
    pub const fn desktop(number: u16) -> Self {
        Self { number, profile: if number < 140 { Profile::Compatibility } else { Profile::Core } }
    }

    /// GLSL ES.
    pub const fn es(number: u16) -> Self {
        Self { number, profile: Profile::Es }
    }

    /// Whether this is GLSL ES.
    pub const fn is_es(self) -> bool {
        matches!(self.profile, Profile::Es)
    }

    /// Whether this is at least desktop version `desktop` or ES version `es`. See [`NEVER`].
    pub const fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.is_es() { es } else { desktop }
    }

    /// The `#version` line that selects this version, without a line ending.
    pub(crate) fn directive(self) -> String {
        let profile = match self.profile {
            Profile::Es if self.number > 100 => " es",
            Profile::Compatibility if self.number >= 150 => " compatibility",
            Profile::Es | Profile::Compatibility | Profile::Core => "",
        };
        format!("#version {}{profile}", self.number)
    }
}

/// A version number that no version reaches.
pub const NEVER: u16 = u16::MAX;

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = if self.is_es() { "GLSL ES" } else { "GLSL" };
        write!(formatter, "{language} {}.{:02}", self.number / 100, self.number % 100)
    }
}

//! Shader stages, and the APIs that shaders are compiled for.

use std::fmt;
use std::path::Path;

use crate::keywords;

/// A programmable stage: OpenGL's in pipeline order, then those that only Vulkan has.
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
    /// Runs in work groups, and starts those of the mesh stage.
    Task,
    /// Runs in work groups, and makes the primitives for the fragment stage.
    Mesh,
    /// Starts rays.
    RayGeneration,
    /// Tests a ray against a shape of the shader's own.
    Intersection,
    /// Runs for each possible hit of a ray.
    AnyHit,
    /// Runs for the nearest hit of a ray.
    ClosestHit,
    /// Runs for a ray that hits nothing.
    Miss,
    /// Runs when another ray stage calls it.
    Callable,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 14] = [
        Self::Vertex,
        Self::TessControl,
        Self::TessEvaluation,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
        Self::Task,
        Self::Mesh,
        Self::RayGeneration,
        Self::Intersection,
        Self::AnyHit,
        Self::ClosestHit,
        Self::Miss,
        Self::Callable,
    ];

    /// The stages that OpenGL has, in pipeline order.
    pub const OPENGL: [Self; 6] = [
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
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::RayGeneration => "ray generation",
            Self::Intersection => "intersection",
            Self::AnyHit => "any-hit",
            Self::ClosestHit => "closest-hit",
            Self::Miss => "miss",
            Self::Callable => "callable",
        }
    }

    /// The usual file extension, such as `tesc`.
    pub fn file_extension(self) -> &'static str {
        [
            "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint",
            "rahit", "rchit", "rmiss", "rcall",
        ][self as usize]
    }

    /// Whether only Vulkan has it.
    pub const fn needs_vulkan(self) -> bool {
        self as usize >= Self::OPENGL.len()
    }

    /// Whether it runs in work groups, and so has a local size and shared variables.
    pub const fn has_work_groups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    /// Whether it is part of a ray tracing pipeline.
    pub const fn is_ray_tracing(self) -> bool {
        self as usize >= Self::RayGeneration as usize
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

keywords! {
    /// A version of Vulkan, which decides the version of SPIR-V.
    #[derive(Default, PartialOrd, Ord)]
    VulkanVersion {
        #[default]
        V1_0 = "vulkan1.0",
        V1_1 = "vulkan1.1",
        V1_2 = "vulkan1.2",
        V1_3 = "vulkan1.3",
        V1_4 = "vulkan1.4",
    }
}

impl VulkanVersion {
    /// The `N` of the newest SPIR-V 1.`N` that every device of this version takes.
    pub const fn spirv_minor(self) -> u8 {
        match self {
            Self::V1_0 => 0,
            Self::V1_1 => 3,
            Self::V1_2 => 5,
            Self::V1_3 | Self::V1_4 => 6,
        }
    }
}

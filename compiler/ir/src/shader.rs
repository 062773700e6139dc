//! A shader: the owner of types, constants, globals and functions.

use crate::{
    Arena, Constants, Environment, Function, FunctionId, Global, Modes, Operand, StageLayout, Type,
    Types, VulkanVersion,
};
use shakedown_language::keywords;

macro_rules! stages {
    ($($stage:ident = $name:literal,)*) => {
        keywords! {
            /// A stage of a pipeline.
            Stage { $($stage = $name,)* }
        }

        impl From<shakedown_language::Stage> for Stage {
            fn from(stage: shakedown_language::Stage) -> Self {
                match stage {
                    $(shakedown_language::Stage::$stage => Self::$stage,)*
                }
            }
        }

        impl From<Stage> for shakedown_language::Stage {
            fn from(stage: Stage) -> Self {
                match stage {
                    $(Stage::$stage => Self::$stage,)*
                }
            }
        }
    };
}

stages! {
    Vertex = "vertex",
    TessControl = "tess_control",
    TessEvaluation = "tess_evaluation",
    Geometry = "geometry",
    Fragment = "fragment",
    Compute = "compute",
    Task = "task",
    Mesh = "mesh",
    RayGeneration = "ray_generation",
    Intersection = "intersection",
    AnyHit = "any_hit",
    ClosestHit = "closest_hit",
    Miss = "miss",
    Callable = "callable",
}

impl Stage {
    /// Whether it runs in work groups, and so has a local size and shared variables.
    pub fn has_work_groups(self) -> bool {
        shakedown_language::Stage::from(self).has_work_groups()
    }

    /// Whether it is part of a ray tracing pipeline.
    pub fn is_ray_tracing(self) -> bool {
        shakedown_language::Stage::from(self).is_ray_tracing()
    }
}

/// The function in which an object without `main` runs the initialisers of its globals.
pub const INITIALIZER: &str = "gl_initialize";

/// The language version of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// As after `#version`: 450, say.
    pub number: u16,
    /// GLSL ES rather than desktop GLSL.
    pub es: bool,
}

/// One compiled object, or one linked stage.
///
/// It is deliberately not `Clone`: a derived copy would share the owner tags, and a handle into
/// the wrong shader could no longer be seen.
pub struct Shader {
    /// Its stage.
    pub stage: Stage,
    /// The version of its source.
    pub version: Version,
    /// The API that it is for.
    pub environment: Environment,
    /// The version of Vulkan that it is for, which decides that of its SPIR-V.
    pub vulkan: VulkanVersion,
    /// The names of the source files, which the lines of its instructions index.
    pub files: Vec<String>,
    /// The layout of its stage.
    pub layout: StageLayout,
    /// Its interned types, and its specialisation constants.
    pub types: Types,
    /// Its constants.
    pub constants: Constants,
    /// Its global variables, in order of declaration.
    pub globals: Arena<Global>,
    /// Its functions.
    pub functions: Arena<Function>,
    /// `main`, if this shader defines it.
    pub entry_point: Option<FunctionId>,
}

impl Shader {
    /// An empty shader for OpenGL.
    pub fn new(stage: Stage, version: Version) -> Self {
        Self {
            stage,
            version,
            environment: Environment::OpenGl,
            vulkan: VulkanVersion::default(),
            files: Vec::new(),
            layout: StageLayout::default(),
            types: Types::default(),
            constants: Constants::default(),
            globals: Arena::default(),
            functions: Arena::default(),
            entry_point: None,
        }
    }

    /// An empty shader with the stage, versions and environment of this one.
    pub fn empty_like(&self) -> Self {
        Self {
            environment: self.environment,
            vulkan: self.vulkan,
            ..Self::new(self.stage, self.version)
        }
    }

    /// The index of a source file, which is added if it is new.
    pub fn file(&mut self, name: &str) -> u32 {
        let index = self.files.iter().position(|known| known == name).unwrap_or_else(|| {
            let next = self.files.len();
            // No line can name a later file, and a longer list would slow every search.
            if crate::SourceLine::new(next as u32, 1).is_some() {
                self.files.push(name.to_owned());
            }
            next
        });
        index as u32
    }

    /// Whether its invocations run in quads, so that it can take derivatives.
    pub fn has_derivatives(&self) -> bool {
        let grouped = Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR;
        self.stage == Stage::Fragment || self.layout.modes.intersects(grouped)
    }

    /// The type of an operand in `function`.
    #[track_caller]
    #[inline]
    pub fn type_of(&self, function: &Function, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => function[value].ty(),
            Operand::Constant(constant) => self.constants[constant].ty,
        }
    }
}

// The builtin library is one shader, shared by every thread.
const _: () = {
    const fn shared_between_threads<T: Send + Sync>() {}
    shared_between_threads::<Shader>();
};

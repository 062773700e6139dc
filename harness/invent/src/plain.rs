//! The shaders of one program, with no script.

use std::ops::Range;

use shakedown_syntax::{Environment, Stage, VulkanVersion};
use shakedown_test_files::Section;

/// The shaders of one program, and the API that they are for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plain {
    /// Each text is self-contained: it needs no macro from outside, and includes no file.
    pub shaders: Vec<Section>,
    /// OpenGL ES goes by the version of the shaders.
    pub api: Environment,
    /// Whose precision the probes allow for. A target of Vulkan may be given shaders of OpenGL.
    pub precision: Environment,
    /// The version of Vulkan, if that is the API.
    pub vulkan: VulkanVersion,
    /// The size of the target's subgroups, if it is known.
    pub subgroup_size: Option<u32>,
}

impl Plain {
    /// For Vulkan 1.0 if `api` is Vulkan, and for no target in particular.
    pub fn new(shaders: Vec<Section>, api: Environment) -> Self {
        Self { shaders, api, precision: api, vulkan: VulkanVersion::default(), subgroup_size: None }
    }

    pub fn is_vulkan(&self) -> bool {
        self.api == Environment::Vulkan
    }
}

/// A piece of the text of a [`Plain`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The position in [`Plain::shaders`].
    pub shader: usize,
    pub stage: Stage,
    /// The line of that text on which it starts, from 1. `#line` does not count.
    pub line: u32,
    /// Its bytes in that text.
    pub bytes: Range<usize>,
}

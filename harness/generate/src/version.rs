//! The versions of the language, and what each of them has.

use std::fmt;

/// A version of the language. It displays as what follows `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    number: u16,
    is_es: bool,
    is_vulkan: bool,
}

/// The first desktop version and the first version of GLSL ES that have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Since(pub(crate) u16, pub(crate) u16);

const NEVER: u16 = u16::MAX;

impl Since {
    pub(crate) const ALWAYS: Self = Self(110, 100);
    pub(crate) const DESKTOP: Self = Self(110, NEVER);

    /// `uint`, `%`, bit operators, `switch`, and integers of 32 bits that wrap.
    pub(crate) const FULL_INTEGERS: Self = Self(130, 300);
    pub(crate) const DOUBLES: Self = Self(400, NEVER);
    pub(crate) const NON_SQUARE_MATRICES: Self = Self(120, 300);
    /// Arrays as operands, and their `length()`.
    pub(crate) const ARRAY_VALUES: Self = Self(120, 300);
    pub(crate) const ARRAYS_OF_ARRAYS: Self = Self(430, 310);
    /// GLSL ES 1.00 promises only plain `for` loops, and only constants and counters as indices.
    pub(crate) const ANY_LOOP_OR_INDEX: Self = Self(110, 300);
    pub(crate) const CONVERSION_TO_FLOAT: Self = Self(120, NEVER);
    pub(crate) const CONVERSION_TO_UINT: Self = Self(400, NEVER);
    pub(crate) const CONVERSION_ON_RETURN: Self = Self(420, NEVER);
    /// A scalar has swizzles, and a vector or matrix has `length()`.
    pub(crate) const GENERAL_SELECTORS: Self = Self(420, NEVER);
    /// Initialiser lists, and globals and constants whose initialisers are not constant.
    pub(crate) const GENERAL_INITIALIZERS: Self = Self(420, NEVER);
    pub(crate) const PRECISE: Self = Self(400, 320);
    pub(crate) const CONSTANT_CALLS: Self = Self(120, 100);
    pub(crate) const FLOAT_BITS: Self = Self(330, 300);
    pub(crate) const INTEGER_MIX: Self = Self(450, 310);

    pub(crate) const UNIFORM_INITIALIZERS: Self = Self(120, NEVER);
    pub(crate) const UNIFORM_BLOCKS: Self = Self(140, 300);
    pub(crate) const BLOCK_INSTANCES: Self = Self(150, 300);
    /// `offset`, `align` and `component`.
    pub(crate) const ENHANCED_LAYOUTS: Self = Self(440, NEVER);

    /// `in`, `out` and `flat`, where earlier versions have `attribute` and `varying`.
    pub(crate) const IN_AND_OUT: Self = Self(130, 300);
    pub(crate) const ATTRIBUTE_ARRAYS: Self = Self(150, NEVER);
    pub(crate) const ATTRIBUTE_DOUBLES: Self = Self(410, NEVER);
    /// On vertex inputs and fragment outputs.
    pub(crate) const END_LOCATIONS: Self = Self(330, 300);
    pub(crate) const VARYING_LOCATIONS: Self = Self(410, 310);
    pub(crate) const BLOCK_LOCATIONS: Self = Self(440, 320);
    pub(crate) const VARYING_STRUCTS: Self = Self(150, 300);
    pub(crate) const NESTED_VARYINGS: Self = Self(150, NEVER);
    /// The geometry stage, and blocks between stages.
    pub(crate) const GEOMETRY: Self = Self(150, 320);
    pub(crate) const CENTROID: Self = Self(120, 300);
    pub(crate) const NOPERSPECTIVE: Self = Self(130, NEVER);
    pub(crate) const SAMPLE: Self = Self(400, 320);
    /// An output and its input may differ in their interpolation.
    pub(crate) const UNMATCHED_INTERPOLATION: Self = Self(440, NEVER);

    /// Storage buffers, and atomic functions on them.
    pub(crate) const STORAGE: Self = Self(430, 310);
    pub(crate) const BINDINGS: Self = Self(420, 310);
    /// `texture` and its family, with textures of integers and with layers.
    pub(crate) const LOOK_UPS: Self = Self(130, 300);
    pub(crate) const DESKTOP_LOOK_UPS: Self = Self(130, NEVER);
    pub(crate) const VOLUMES: Self = Self(110, 300);
    pub(crate) const GATHER: Self = Self(400, 310);
    /// One that is computed, or one for each texel.
    pub(crate) const GATHER_OFFSETS: Self = Self(400, 320);
    pub(crate) const QUERY_LEVELS: Self = Self(430, NEVER);

    pub(crate) const DERIVATIVES: Self = Self(110, 300);
    pub(crate) const FINE_DERIVATIVES: Self = Self(450, NEVER);
    /// `gl_FragDepth`, and more than one colour.
    pub(crate) const SEVERAL_OUTPUTS: Self = Self(110, 300);
}

impl Version {
    pub(crate) const fn desktop(number: u16) -> Self {
        Self { number, is_es: false, is_vulkan: false }
    }

    pub(crate) const fn es(number: u16) -> Self {
        Self { number, is_es: true, is_vulkan: false }
    }

    pub(crate) const fn vulkan(number: u16) -> Self {
        Self { number, is_es: false, is_vulkan: true }
    }

    /// The value of `__VERSION__`.
    pub fn number(self) -> u16 {
        self.number
    }

    /// Whether it is one of GLSL ES.
    pub fn is_es(self) -> bool {
        self.is_es
    }

    /// Whether it has the changes of `GL_KHR_vulkan_glsl`.
    pub fn is_vulkan(self) -> bool {
        self.is_vulkan
    }

    pub(crate) fn has(self, Since(desktop, es): Since) -> bool {
        self.number >= if self.is_es { es } else { desktop }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, if self.is_es && self.number > 100 { " es" } else { "" })
    }
}

//! The textures that a script can create, and what piglit fills them with.

use std::fmt;

use crate::{Scalar, ScalarKind};

/// A sized internal format, held as the GLSL format qualifier that matches it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextureFormat(String);

impl TextureFormat {
    /// The format for a GLSL qualifier such as `rgba8` or `r32i`.
    pub fn from_qualifier(qualifier: &str) -> Self {
        Self(qualifier.to_owned())
    }

    pub fn qualifier(&self) -> &str {
        &self.0
    }

    /// The kind of value that a shader reads from a texel.
    pub fn kind(&self) -> ScalarKind {
        match self.0.as_bytes() {
            [.., b'u', b'i'] => ScalarKind::Uint,
            [.., b'i'] => ScalarKind::Int,
            _ => ScalarKind::Float,
        }
    }

    pub(crate) fn from_gl_name(name: &str) -> Option<Self> {
        let sized = if name == "GL_RGBA" { "RGBA8" } else { name.strip_prefix("GL_")? };
        Some(Self(sized.to_ascii_lowercase()))
    }
}

impl fmt::Display for TextureFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GL_{}", self.0.to_ascii_uppercase())
    }
}

/// What a new texture holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// `texture rgbw`: red, green, blue and white quadrants.
    Quadrants,
    /// `texture integer`: a mix of each texel's position and two numbers that depends on the format.
    Coordinates { blue: i32, alpha: i32 },
}

/// A 2D texture with one level.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub width: u32,
    pub height: u32,
    pub format: TextureFormat,
    pub pattern: Pattern,
}

impl Texture {
    /// The texel at `(x, y)`, before the format drops or rounds components.
    pub fn texel(&self, x: u32, y: u32) -> [Scalar; 4] {
        match self.pattern {
            Pattern::Quadrants => match (x < self.width / 2, y < self.height / 2) {
                (true, true) => [1.0, 0.0, 0.0, 1.0],
                (false, true) => [0.0, 1.0, 0.0, 1.0],
                (true, false) => [0.0, 0.0, 1.0, 1.0],
                (false, false) => [1.0; 4],
            }
            .map(Scalar::Float),
            Pattern::Coordinates { blue, alpha } => {
                let (x, y) = (x.cast_signed(), y.cast_signed());
                match self.format.qualifier() {
                    "r32i" => [y.wrapping_mul(blue).wrapping_add(x).wrapping_add(alpha), 0, 0, 1],
                    "rg32i" => [x.wrapping_add(blue), y.wrapping_add(alpha), 0, 1],
                    _ => [x, y, blue, alpha],
                }
                .map(Scalar::Int)
            }
        }
    }

    /// Whether piglit can fill this format with this pattern.
    pub(crate) fn pattern_fits_format(&self) -> bool {
        match self.pattern {
            Pattern::Quadrants => self.format.kind() == ScalarKind::Float,
            Pattern::Coordinates { .. } => {
                matches!(self.format.qualifier(), "r32i" | "rg32i" | "rgba32i")
            }
        }
    }

    /// Every texel, row by row.
    pub fn texels(&self) -> impl Iterator<Item = [Scalar; 4]> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| self.texel(x, y)))
    }
}

//! The textures that a script can create, and what they are filled with.

mod format;

use std::sync::Arc;

pub use format::{Channel, TextureFormat};

use crate::words::keywords;
use crate::{Scalar, ScalarType};

/// The colours of the quadrants and of the levels, and then those that a volume has besides.
const COLORS: [[f32; 4]; 8] = [
    [1.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 1.0],
    [1.0, 1.0, 0.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [0.0, 0.0, 0.0, 1.0],
];

keywords! {
    /// The shape of a texture. In OpenGL a unit holds one texture of each.
    TextureTarget {
        D1 "1D",
        D2 "2D",
        D3 "3D",
        Rect "Rect",
        D1Array "1DArray",
        D2Array "2DArray",
        Cube "Cube",
        CubeArray "CubeArray",
        Buffer "Buffer",
        Multisample "2DMS",
    }
}

impl TextureTarget {
    /// Those of a multisampled texel, which all hold its value.
    pub const SAMPLES: u32 = 4;

    /// Whether it has parameters, and can be filtered.
    pub fn is_sampled(self) -> bool {
        !matches!(self, Self::Buffer | Self::Multisample)
    }

    /// The axes of one layer or face. They are those that shrink from level to level.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array | Self::Buffer => 1,
            Self::D2
            | Self::Rect
            | Self::D2Array
            | Self::Cube
            | Self::CubeArray
            | Self::Multisample => 2,
            Self::D3 => 3,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::CubeArray)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

/// What a new texture holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// `texture rgbw`: red, green, blue and white quadrants.
    Quadrants,
    /// `texture integer`: a mix of each texel's position and two numbers that depends on the format.
    Coordinates { blue: i32, alpha: i32 },
    /// `texture checkerboard`: the colour of the lower left and upper right quadrants, and the other.
    Checkerboard([[f32; 4]; 2]),
    /// `texture quads`: rectangles of this size, whose colours repeat every two, lower row first.
    Quads { square: [u32; 2], colors: [[f32; 4]; 4] },
    /// `texture miptree`: a red, a green, a blue and a white level.
    Levels,
    /// `texture rgbw 1D`: a red, a green, a blue and a white texel.
    Stripes,
    /// `texture rgbw 3D`: two layers, with a colour for each octant.
    Octants,
    /// `texture rgbw 1DArray` or `2DArray`: red, green, blue and white layers in turn.
    Layers,
    /// `texture shadow2D` and its like: depths from 0 on the left to 1 on the right.
    Depths,
    /// `texture junk`: undefined texels.
    Junk,
    /// `texture storage`: undefined texels, in levels that count as complete.
    Storage { levels: u32 },
    /// The texels of each level, which piglit cannot give. A short list repeats.
    Texels(Arc<[Vec<[Scalar; 4]>]>),
}

/// A texture as a script creates it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub target: TextureTarget,
    pub width: u32,
    pub height: u32,
    /// The slices of a volume, or the layers of an array, even a 1D one. Each cube has six, in
    /// the order +x, -x, +y, -y, +z, -z.
    pub depth: u32,
    pub format: TextureFormat,
    pub pattern: Pattern,
}

impl Texture {
    /// A 2D texture.
    pub fn flat([width, height]: [u32; 2], format: TextureFormat, pattern: Pattern) -> Self {
        Self { target: TextureTarget::D2, width, height, depth: 1, format, pattern }
    }

    /// One with these texels, as a shader reads them, row by row and layer by layer in each level.
    /// They are rounded to the format.
    pub fn explicit(
        target: TextureTarget,
        [width, height, depth]: [u32; 3],
        format: TextureFormat,
        mut levels: Vec<Vec<[Scalar; 4]>>,
    ) -> Self {
        levels.iter_mut().for_each(|texels| format.round(texels));
        Self { target, width, height, depth, format, pattern: Pattern::Texels(levels.into()) }
    }

    /// One whose levels all start with the same texels, as Amber fills them.
    pub fn from_one_buffer(
        target: TextureTarget,
        size: [u32; 3],
        format: TextureFormat,
        level_count: u32,
        texels: Vec<[Scalar; 4]>,
    ) -> Self {
        let shape = Self::explicit(target, size, format, Vec::new());
        // More levels than this are refused later.
        let levels = (0..level_count.min(u32::BITS + 1))
            .map(|level| texels.iter().copied().take(shape.texel_count(level)).collect());
        Self::explicit(target, size, shape.format.clone(), levels.collect())
    }

    /// Whether [`Self::from_one_buffer`] gives the same levels from the texels of the first.
    pub fn is_from_one_buffer(&self) -> bool {
        (1..self.level_count())
            .all(|level| self.texels(level).eq(self.texels(0).take(self.texel_count(level))))
    }

    pub fn level_count(&self) -> u32 {
        match &self.pattern {
            Pattern::Levels => 4,
            Pattern::Storage { levels } => *levels,
            Pattern::Texels(levels) => levels.len() as u32,
            _ => 1,
        }
    }

    /// The number of levels down to one texel.
    pub fn full_level_count(&self) -> u32 {
        let longest = self.size(0).into_iter().take(self.target.axes()).max();
        u32::BITS - longest.unwrap_or(0).leading_zeros()
    }

    /// The width, height and depth of a level.
    pub fn size(&self, level: u32) -> [u32; 3] {
        let mut size = [self.width, self.height, self.depth];
        for length in size.iter_mut().take(self.target.axes()).filter(|_| level > 0) {
            *length = length.unbounded_shr(level).max(1);
        }
        size
    }

    pub fn texel_count(&self, level: u32) -> usize {
        self.size(level).into_iter().fold(1, |all, length| all.saturating_mul(length as usize))
    }

    /// Whether the script lists its texels, so that a driver is given their very bits.
    pub fn is_explicit(&self) -> bool {
        matches!(self.pattern, Pattern::Texels(_))
    }

    /// The place of a texel of the first level among [`Self::texels`].
    pub fn index(&self, [x, y, z]: [u32; 3]) -> usize {
        (z as usize * self.height as usize + y as usize) * self.width as usize + x as usize
    }

    /// The inverse of [`Self::index`].
    pub fn position(&self, index: usize) -> [u32; 3] {
        let [width, height] = [self.width, self.height].map(|length| length.max(1) as usize);
        [index % width, index / width % height, index / width / height].map(|it| it as u32)
    }

    /// Whether its texels are defined.
    pub fn is_filled(&self) -> bool {
        !matches!(self.pattern, Pattern::Junk | Pattern::Storage { .. })
    }

    /// A texel, before the format drops or rounds components. A depth is the first of them.
    pub fn texel(&self, level: u32, [x, y, z]: [u32; 3]) -> [Scalar; 4] {
        let (right, upper) = (usize::from(x >= self.width / 2), usize::from(y >= self.height / 2));
        match self.pattern {
            Pattern::Quadrants | Pattern::Octants => {
                COLORS[right + 2 * upper + 4 * z as usize].map(Scalar::Float)
            }
            Pattern::Checkerboard(colors) => {
                let squares = x / (self.width / 2).max(1) + y / (self.height / 2).max(1);
                colors[squares as usize % 2].map(Scalar::Float)
            }
            Pattern::Quads { square: [width, height], colors } => {
                colors[(x / width % 2 + y / height % 2 * 2) as usize].map(Scalar::Float)
            }
            Pattern::Stripes => COLORS[x as usize].map(Scalar::Float),
            Pattern::Levels => COLORS[level as usize].map(Scalar::Float),
            Pattern::Layers => COLORS[z as usize % 4].map(Scalar::Float),
            Pattern::Depths => [Scalar::Float(x as f32 / (self.width.max(2) - 1) as f32); 4],
            Pattern::Coordinates { blue, alpha } => {
                let (x, y) = (x.cast_signed(), y.cast_signed());
                match self.format.qualifier() {
                    "r32i" => [y.wrapping_mul(blue).wrapping_add(x).wrapping_add(alpha), 0, 0, 1],
                    "rg32i" => [x.wrapping_add(blue), y.wrapping_add(alpha), 0, 1],
                    _ => [x, y, blue, alpha],
                }
                .map(Scalar::Int)
            }
            Pattern::Junk | Pattern::Storage { .. } => {
                [Scalar::from_f64(self.format.kind(), 0.0); 4]
            }
            Pattern::Texels(ref levels) => {
                let ([width, height, _], texels) = (self.size(level), &levels[level as usize]);
                texels[((z * height + y) * width + x) as usize % texels.len()]
            }
        }
    }

    /// Every texel of a level, row by row and layer by layer.
    pub fn texels(&self, level: u32) -> impl Iterator<Item = [Scalar; 4]> {
        let [width, height, depth] = self.size(level);
        (0..width * height * depth).map(move |index| {
            self.texel(level, [index % width, index / width % height, index / (width * height)])
        })
    }

    /// The same in memory, with no padding, if the format has a [storage](TextureFormat::storage).
    pub fn bytes(&self, level: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.texels(level).for_each(|texel| self.format.encode(texel, &mut bytes));
        bytes
    }

    /// Why no API can create it, if so.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let Self { target, width, height, depth, .. } = *self;
        let has_levels = target.is_sampled() && target != TextureTarget::Rect;
        let most_levels = if has_levels { self.full_level_count() } else { 1 };
        let fits_depth = match target {
            TextureTarget::Cube => depth == 6,
            TextureTarget::CubeArray => depth.is_multiple_of(6),
            _ => depth == 1 || target == TextureTarget::D3 || target.is_array(),
        };
        let kind = self.format.kind();
        if !fits_depth
            || (target.axes() == 1 && height != 1)
            || (target.is_cube() && width != height)
        {
            return Some("a texture of this kind cannot have this size");
        }
        if !(1..=most_levels).contains(&self.level_count()) {
            return Some("a texture of this size cannot have this number of levels");
        }
        if !target.is_sampled() && (!self.is_explicit() || self.format.is_depth()) {
            return Some("a texture of this kind needs a list of colours");
        }
        // It is filled by clearing, which may round any other.
        let is_exact = self.format.storage().is_some_and(|it| it.0.size() == 4);
        if target == TextureTarget::Multisample && !is_exact {
            return Some("a multisampled texture needs channels of 32 bits");
        }
        let wrong_format =
            "`texture rgbw` takes no integer format, `texture integer` only 32-bit signed ones";
        match &self.pattern {
            Pattern::Junk | Pattern::Storage { .. } => None,
            Pattern::Quads { square, .. } => square.contains(&0).then_some("its squares are empty"),
            Pattern::Coordinates { .. } => {
                let fits = kind == ScalarType::INT && self.format.qualifier().ends_with("32i");
                (!fits || self.format.storage().is_none()).then_some(wrong_format)
            }
            Pattern::Texels(levels) => {
                let is_of_format = |texel: &[Scalar; 4]| texel.iter().all(|it| it.kind() == kind);
                let fits = levels.iter().all(|it| !it.is_empty() && it.iter().all(is_of_format));
                (!fits).then_some("each level needs texels of the format's type")
            }
            _ => (!kind.is_floating()).then_some(wrong_format),
        }
    }
}

//! The optional operands of texture look-ups, and which of them each texture takes.

use std::fmt;

use super::{Immediate, Intrinsic};
use crate::{Dimension, ImageShape, Scalar};

bitflags::bitflags! {
    /// The optional operands of a look-up, whose operands come in this order:
    ///
    /// 1. the sampler;
    /// 2. the coordinate, with the layer after the position;
    /// 3. the `float` to compare depths with, if the sampler does that;
    /// 4. the operands of these options, in their order here;
    /// 5. the sample of a multisampled fetch, or the constant component that a gather reads if it
    ///    does not compare.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct TextureOptions: u16 {
        /// No operand: the coordinate has one more component, which divides the others and the
        /// depth to compare with.
        const PROJECTED = 1;
        /// A `float` that is added to the level of detail.
        const BIAS = 1 << 1;
        /// The level of detail: an `int` for a fetch, otherwise a `float`.
        const LEVEL = 1 << 2;
        /// The derivatives of the position in x and in y.
        const GRADIENTS = 1 << 3;
        /// An offset in texels, which is constant except in a gather.
        const OFFSET = 1 << 4;
        /// A constant array with an offset for each of the four texels of a gather.
        const OFFSETS = 1 << 5;
        /// No operand: a comparison gives a `vec4`, as the depth mode of the texture lays it out.
        const COLOR = 1 << 6;
        /// A `float` below which the level of detail does not fall.
        const MIN_LEVEL = 1 << 7;
        /// No operand: the result is a struct of the `int` residency code and the texel.
        const SPARSE = 1 << 8;
    }
}

impl Immediate for TextureOptions {
    fn write(self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter_names().try_for_each(|(name, _)| write!(out, ".{}", name.to_ascii_lowercase()))
    }

    fn parse(words: &str) -> Option<Self> {
        words
            .split_terminator('.')
            .map(|word| Self::from_name(&word.to_ascii_uppercase()))
            .collect()
    }
}

impl ImageShape {
    fn is_filtered(self) -> bool {
        self.dimension != Dimension::Buffer && !self.multisampled
    }

    pub(super) fn has_levels(self) -> bool {
        self.is_filtered() && self.dimension != Dimension::Rect
    }

    /// The number of components in the position of a look-up, which has no layer.
    pub fn position_count(self) -> u8 {
        Self { arrayed: false, ..self }.coordinate_count()
    }
}

impl Intrinsic {
    /// Whether it gives a struct of the residency code and the texel.
    pub fn is_sparse(self) -> bool {
        match self {
            Self::TextureSample(options)
            | Self::TextureFetch(options)
            | Self::TextureGather(options) => options.contains(TextureOptions::SPARSE),
            _ => self == Self::SparseImageLoad,
        }
    }

    /// Whether it applies, with its options, to an image or texture of this shape.
    pub(super) fn suits(self, shape: ImageShape) -> bool {
        use TextureOptions as Options;

        let is_sparse = self.is_sparse();
        if shape.dimension == Dimension::Subpass
            || (is_sparse && matches!(shape.dimension, Dimension::D1 | Dimension::Buffer))
        {
            return false;
        }
        let is_cube = shape.dimension == Dimension::Cube;
        let levels = Options::BIAS | Options::LEVEL | Options::GRADIENTS;
        let offsets = Options::OFFSET | Options::OFFSETS;
        let (applies, options, mut allowed) = match self {
            Self::TextureSample(options) => {
                (shape.is_filtered(), options, Options::PROJECTED | levels | Options::OFFSET)
            }
            Self::TextureFetch(options) => {
                let has_level = options.contains(Options::LEVEL);
                let applies = !is_cube && !shape.shadow && has_level == shape.has_levels();
                (applies, options, Options::LEVEL | Options::OFFSET)
            }
            Self::TextureGather(options) => {
                let is_flat = matches!(shape.dimension, Dimension::D2 | Dimension::Rect);
                (shape.is_filtered() && (is_flat || is_cube), options, offsets)
            }
            Self::TextureLevels | Self::TextureLod => return shape.has_levels(),
            Self::TextureSamples | Self::ImageSamples => return shape.multisampled,
            Self::CombineShadow => return shape.is_filtered() && shape.kind == Scalar::FLOAT,
            _ => return true,
        };
        allowed |= Options::SPARSE;
        if matches!(self, Self::TextureSample(_)) && !options.contains(Options::LEVEL) {
            allowed |= Options::MIN_LEVEL;
        }
        if is_cube || shape.arrayed || is_sparse {
            allowed -= Options::PROJECTED;
        }
        if is_cube || !shape.is_filtered() {
            allowed -= offsets;
        }
        if shape.shadow && matches!(self, Self::TextureSample(_)) {
            allowed |= Options::COLOR;
        }
        if !shape.has_levels() {
            allowed -= Options::BIAS | Options::LEVEL | Options::MIN_LEVEL;
        }
        let at_most_one_of = |group: Options| (options & group).bits().count_ones() <= 1;
        applies && allowed.contains(options) && at_most_one_of(levels) && at_most_one_of(offsets)
    }
}

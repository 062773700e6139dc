//! Texture functions, described by what they do and not by their many names.

use crate::{Dimension, TextureType};

/// What a texture function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureOperation {
    /// A filtered look-up. Where a depth comparison gives a `vec4`, as in `shadow2D`, that is the
    /// result three times and then 1.
    Sample,
    /// `texelFetch`
    Fetch,
    /// `textureGather`
    Gather,
    /// `textureSize`
    Size,
    /// `textureQueryLod`
    QueryLod,
    /// `textureQueryLevels`
    QueryLevels,
    /// `textureSamples`
    QuerySamples,
}

/// What an argument of a texture function means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureArgument {
    /// The sampler.
    Sampler,
    /// The position and then the layer. If a filtered look-up compares depths and has no
    /// [`Reference`](Self::Reference), that follows here, as the third component or the fourth.
    /// In a projected look-up the last component divides the others.
    Coordinate,
    /// The depth to compare with.
    Reference,
    /// The level of detail.
    Level,
    /// A derivative of the position. There are two: in x, then in y.
    Gradient,
    /// An offset in texels.
    Offset,
    /// An array with an offset for each texel of a gather.
    Offsets,
    /// The sample of a multisampled texture.
    Sample,
    /// The lowest level of detail that may be used.
    MinLevel,
    /// The `out` argument of a sparse look-up, which takes what the plain one would return.
    Texel,
    /// What is added to the level of detail; 0 if it is left out.
    Bias,
    /// The component that a gather reads; 0 if it is left out.
    Component,
}

/// A texture function, with its overloads for all samplers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureFunction {
    /// What it does.
    pub operation: TextureOperation,
    /// Whether its name has `Proj`.
    pub is_projected: bool,
    /// [`TextureArgument::Level`] or [`TextureArgument::Gradient`], if its name has `Lod` or `Grad`.
    pub detail: Option<TextureArgument>,
    /// [`TextureArgument::Offset`] or [`TextureArgument::Offsets`], if its name has that word.
    pub offset: Option<TextureArgument>,
    /// Whether its name has `Clamp`, so that it takes a [`TextureArgument::MinLevel`].
    pub is_clamped: bool,
    /// Whether its name has `sparse`. It then gives an `int` residency code, and takes a
    /// [`TextureArgument::Texel`].
    pub is_sparse: bool,
}

impl TextureFunction {
    /// The form of `operation` with no further word in its name.
    pub const fn plain(operation: TextureOperation) -> Self {
        Self {
            operation,
            is_projected: false,
            detail: None,
            offset: None,
            is_clamped: false,
            is_sparse: false,
        }
    }

    /// The meaning of each argument in a call on `sampler`. A call may leave out a bias or a
    /// component, which come last.
    pub fn arguments(self, sampler: TextureType) -> impl Iterator<Item = TextureArgument> + Clone {
        use TextureArgument as Argument;
        use TextureOperation::{Fetch, Gather, QueryLod, Sample, Size};

        let Self { operation, detail, offset, .. } = self;
        // The components that the position, the layer and the depth of a comparison take.
        let packed = sampler.coordinate_count() + u8::from(sampler.shadow);
        let has_reference = sampler.shadow && (operation == Gather || packed > 4);
        let has_level = matches!(operation, Fetch | Size) && sampler.has_levels();
        let has_bias = detail.is_none() && sampler.has_levels();
        let is_multisampled = sampler.dimension == Dimension::Multisample;
        let arguments = [
            Some(Argument::Sampler),
            matches!(operation, Sample | Fetch | Gather | QueryLod).then_some(Argument::Coordinate),
            (matches!(operation, Sample | Gather) && has_reference).then_some(Argument::Reference),
            detail.or(has_level.then_some(Argument::Level)),
            detail.filter(|&detail| detail == Argument::Gradient),
            offset,
            (operation == Fetch && is_multisampled).then_some(Argument::Sample),
            self.is_clamped.then_some(Argument::MinLevel),
            self.is_sparse.then_some(Argument::Texel),
            (operation == Sample && has_bias).then_some(Argument::Bias),
            (operation == Gather && !sampler.shadow).then_some(Argument::Component),
        ];
        arguments.into_iter().flatten()
    }
}

impl TextureType {
    /// The number of components in a position, which has no layer.
    pub fn position_count(self) -> u8 {
        match self.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two
            | Dimension::Rectangle
            | Dimension::Multisample
            | Dimension::Subpass
            | Dimension::SubpassMultisample => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    /// The number of components in a position and a layer.
    pub fn coordinate_count(self) -> u8 {
        self.position_count() + u8::from(self.arrayed)
    }

    /// The number of components in the size.
    pub fn size_count(self) -> u8 {
        self.coordinate_count() - u8::from(self.dimension == Dimension::Cube)
    }

    /// Whether it has levels of detail.
    pub fn has_levels(self) -> bool {
        matches!(
            self.dimension,
            Dimension::One | Dimension::Two | Dimension::Three | Dimension::Cube
        )
    }
}

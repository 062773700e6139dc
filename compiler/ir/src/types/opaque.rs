//! The types whose values only name a resource.

use crate::Scalar;
use shakedown_language::keywords;

/// A type whose values only name a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    /// `image2D` and its kin.
    Image(ImageShape),
    /// `sampler2D` and its kin: a texture with its sampler.
    Sampler(ImageShape),
    /// `texture2D` and its kin: a texture alone. Its shape is never `shadow`.
    Texture(ImageShape),
    /// `sampler` or `samplerShadow`: a sampler alone.
    SamplerState {
        /// It is `samplerShadow`, which changes only the name.
        shadow: bool,
    },
    /// `atomic_uint`.
    AtomicCounter,
    /// `accelerationStructureEXT`.
    AccelerationStructure,
    /// `rayQueryEXT`. Its variables are private globals, and a load gives the query's handle.
    RayQuery,
    /// The format of `debugPrintfEXT`, which is always a constant.
    String,
}

/// What the name of an image, texture or sampler type says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    /// The kind of a texel's components: `float`, or an integer of 32 or 64 bits.
    pub kind: Scalar,
    /// How texels are addressed.
    pub dimension: Dimension,
    /// It has layers.
    pub arrayed: bool,
    /// It has several samples per texel.
    pub multisampled: bool,
    /// Look-ups compare depths.
    pub shadow: bool,
}

impl ImageShape {
    /// The number of components in the coordinate of an image load or store.
    pub fn coordinate_count(self) -> u8 {
        match self.dimension {
            // Face and layer share the third component.
            Dimension::Cube => 3,
            _ => self.size_count(),
        }
    }

    /// The number of components in the image's size.
    pub fn size_count(self) -> u8 {
        let extents = match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2
            | Dimension::Rect
            | Dimension::Cube
            | Dimension::External
            | Dimension::Subpass => 2,
            Dimension::D3 => 3,
        };
        extents + u8::from(self.arrayed)
    }
}

keywords! {
    /// How the texels of an image are addressed.
    Dimension {
        D1 = "1d",
        D2 = "2d",
        D3 = "3d",
        Cube = "cube",
        Rect = "rect",
        Buffer = "buffer",
        External = "external",
        /// An input attachment, which only `subpassLoad` reads.
        Subpass = "subpass",
    }
}

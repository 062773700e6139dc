//! The textures of a program, and how it samples them.

use std::fmt;

use crate::ast::{Program, VariableId};
use crate::descriptors::{Descriptor, DescriptorKind, Slot};
use crate::scalar::{Scalar, Value};

/// The shape of a texture. It displays as in the name of its sampler's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    D1,
    D2,
    D3,
    D1Array,
    D2Array,
    Cube,
    CubeArray,
}

impl Shape {
    /// Those of one layer or face.
    pub(crate) fn axes(self) -> u8 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D2 | Self::D2Array | Self::Cube | Self::CubeArray => 2,
            Self::D3 => 3,
        }
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::CubeArray)
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["1D", "2D", "3D", "1DArray", "2DArray", "Cube", "CubeArray"];
        f.write_str(names[*self as usize])
    }
}

/// What a texture holds. All but the last are patterns of piglit's runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// A colour for each texel of a row or of a volume, for each layer, or for each level.
    Colors,
    /// Four colours of [`Format::texel`], which repeat every two texels.
    Squares,
    /// Each texel's position, and two numbers.
    Positions,
    /// From 0 on the left to 1 on the right.
    Ramp,
    /// [`Format::texel`] throughout.
    Noise,
}

/// A format by its qualifier, and the numbers that a shader reads from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub qualifier: &'static str,
    pub(crate) scalar: Scalar,
    /// Of a channel.
    pub(crate) bits: u32,
}

impl Format {
    pub(crate) const fn new(qualifier: &'static str, scalar: Scalar, bits: u32) -> Self {
        Self { qualifier, scalar, bits }
    }

    pub(crate) fn is_depth(self) -> bool {
        self.qualifier.starts_with("depth")
    }

    /// A texel that the format holds exactly, and that differs with `seed` and `index`.
    pub fn texel(self, seed: u32, index: u32) -> [Value; 4] {
        [0, 1, 2, 3].map(|channel| {
            let mut noise = (index * 4 + channel + 1).wrapping_mul(0x9e37_79b9) ^ seed;
            for _ in 0..2 {
                noise = (noise ^ noise >> 15).wrapping_mul(0x85eb_ca6b);
            }
            // Small numbers go further in a program than large ones, which test the conversion.
            let bits = if noise & 0x300 == 0 { self.bits } else { 5 };
            match self.scalar {
                Scalar::INT => Value::Int(noise.cast_signed() >> (32 - bits)),
                Scalar::UINT => Value::Uint(noise >> (32 - bits)),
                _ if self.is_depth() => Value::Float((noise >> 30) as f32 / 3.0),
                _ if self.bits == 8 => Value::Float((noise >> 24) as f32 / 255.0),
                _ => Value::Float((noise.cast_signed() >> 25) as f32 / 4.0),
            }
        })
    }
}

/// One texture, or an array of them that differ only in their texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub shape: Shape,
    /// The last counts slices or layers, with six for a cube.
    pub size: [u8; 3],
    pub levels: u8,
    pub format: Format,
    pub fill: Fill,
    pub seed: u32,
    /// It is an array of this many, if that is more than one.
    pub count: u8,
    pub sampler: Sampler,
    /// In Vulkan.
    pub(crate) slot: Option<Slot>,
}

/// What lies beyond an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Edge,
    Repeat,
    Border,
    Mirror,
}

/// How a shadow look-up compares, with its reference value on the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// How a texture is sampled. It takes the nearest level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub wrap: [Wrap; 3],
    pub is_linear: bool,
    pub comparison: Option<Comparison>,
    /// In Vulkan, if it has a descriptor apart from its texture's.
    pub(crate) slot: Option<Slot>,
}

/// A texture and the uniforms for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundTexture {
    pub(crate) texture: Texture,
    pub(crate) variable: VariableId,
    /// If the sampler is separate.
    pub(crate) sampler: Option<VariableId>,
}

impl Texture {
    pub(crate) fn is_shadow(self) -> bool {
        self.sampler.comparison.is_some()
    }

    /// The layers of an array, or its cubes.
    pub(crate) fn layers(self) -> u8 {
        self.size[2] / if self.shape.is_cube() { 6 } else { 1 }
    }

    /// The name of its type together with a sampler.
    pub(crate) fn combined_type(self) -> String {
        let shadow = if self.is_shadow() { "Shadow" } else { "" };
        format!("{}sampler{}{shadow}", self.format.scalar.prefix(), self.shape)
    }
}

impl Program {
    /// The type that the texture in `variable` has with its sampler.
    pub(crate) fn combined_type(&self, variable: VariableId) -> String {
        let bound = self.textures.iter().find(|it| it.variable == variable);
        bound.expect("the variable is a texture").texture.combined_type()
    }

    /// The unit of the first element of a texture. Units go on from those of the images.
    pub(crate) fn texture_unit(&self, index: usize) -> u32 {
        let earlier = self.textures[..index].iter().map(|it| u32::from(it.texture.count));
        self.images.len() as u32 + earlier.sum::<u32>()
    }

    /// Each texture has the sampler of its own index.
    pub(crate) fn texture_descriptors(&self) -> Vec<Descriptor> {
        let mut descriptors = Vec::new();
        for (index, BoundTexture { texture, .. }) in self.textures.iter().enumerate() {
            let sampler = index as u32;
            let kind = match texture.sampler.slot {
                Some(slot) => {
                    let (kind, elements) = (DescriptorKind::Sampler, vec![sampler]);
                    descriptors.push(Descriptor { slot, kind, elements });
                    DescriptorKind::SampledImage
                }
                None => DescriptorKind::CombinedImageSampler { sampler },
            };
            let elements = (self.texture_unit(index)..).take(texture.count.into()).collect();
            descriptors.extend(texture.slot.map(|slot| Descriptor { slot, kind, elements }));
        }
        descriptors
    }
}

//! The types of images, samplers and other resources.

use shakedown_ir::{Dimension, ImageFormat, ImageShape, Numeric, Opaque, Type};
use spirv::{Capability, Dim, Op};

use super::{Context, Indexing};
use crate::module::Id;

macro_rules! formats {
    (basic: $($basic:ident)*; extended: $($extended:ident)*;) => {
        /// The format's enumerant, and whether it needs `StorageImageExtendedFormats`.
        fn image_format(format: ImageFormat) -> (spirv::ImageFormat, bool) {
            match format {
                $(ImageFormat::$basic => (spirv::ImageFormat::$basic, false),)*
                $(ImageFormat::$extended => (spirv::ImageFormat::$extended, true),)*
                ImageFormat::Rgb10A2ui => (spirv::ImageFormat::Rgb10a2ui, true),
            }
        }
    };
}

formats! {
    basic: Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rgba32i Rgba16i Rgba8i R32i Rgba32ui Rgba16ui
        Rgba8ui R32ui R64i R64ui;
    extended: Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8 Rgba16Snorm Rg16Snorm
        Rg8Snorm R16Snorm R8Snorm Rg32i Rg16i Rg8i R16i R8i Rg32ui Rg16ui Rg8ui R16ui R8ui;
}

/// The `Sampled` operand of an image type.
#[derive(Clone, Copy, PartialEq)]
enum ImageUse {
    Sampled = 1,
    Storage = 2,
}

impl Context<'_> {
    pub(crate) fn opaque_type(&mut self, opaque: Opaque, format: Option<ImageFormat>) -> Id {
        match opaque {
            Opaque::Image(shape) => self.image_type(shape, ImageUse::Storage, format),
            Opaque::Sampler(shape) if self.lacks_sampler(shape) => self.texture_type(shape),
            Opaque::Sampler(shape) => self.sampled_image_type(shape),
            Opaque::Texture(shape) => self.texture_type(shape),
            Opaque::SamplerState { .. } => self.module.ty(Op::TypeSampler, &[]),
            Opaque::AtomicCounter => self.numeric_type(Numeric::UINT),
            Opaque::AccelerationStructure => {
                if !self.shader.stage.is_ray_tracing() {
                    self.module.require(Capability::RayQueryKHR);
                }
                self.module.ty(Op::TypeAccelerationStructureKHR, &[])
            }
            Opaque::RayQuery => {
                self.module.require(Capability::RayQueryKHR);
                self.module.ty(Op::TypeRayQueryKHR, &[])
            }
            Opaque::String => self.ty(Type::Opaque(opaque)),
        }
    }

    pub(super) fn indexing(&self, opaque: Opaque) -> Indexing {
        use Capability::*;

        let is_buffer =
            |shape: ImageShape| self.is_vulkan() && shape.dimension == Dimension::Buffer;
        let (dynamic, non_uniform) = match opaque {
            Opaque::Image(shape) if shape.dimension == Dimension::Subpass => {
                (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
            }
            Opaque::Image(shape) if is_buffer(shape) => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            Opaque::Sampler(shape) | Opaque::Texture(shape) if is_buffer(shape) => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            Opaque::Image(_) => {
                (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing)
            }
            Opaque::AccelerationStructure => (Shader, Shader),
            _ => (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing),
        };
        Indexing { dynamic, non_uniform }
    }

    /// SPIR-V 1.6 has no sampled image of a buffer, which is never filtered.
    pub(crate) fn lacks_sampler(&self, shape: ImageShape) -> bool {
        shape.dimension == Dimension::Buffer && self.module.is_at_least(6)
    }

    /// The type of a texture with its sampler.
    pub(crate) fn sampled_image_type(&mut self, shape: ImageShape) -> Id {
        let texture = self.texture_type(shape);
        self.module.ty(Op::TypeSampledImage, &[texture])
    }

    /// The type of a texture without its sampler.
    pub(crate) fn texture_type(&mut self, shape: ImageShape) -> Id {
        self.image_type(shape, ImageUse::Sampled, None)
    }

    fn image_type(
        &mut self,
        shape: ImageShape,
        purpose: ImageUse,
        format: Option<ImageFormat>,
    ) -> Id {
        use Capability as Needs;

        let ImageShape { kind, dimension, arrayed, multisampled, shadow } = shape;
        let is_storage = purpose == ImageUse::Storage && dimension != Dimension::Subpass;
        let by_purpose = |sampled, storage| Some(if is_storage { storage } else { sampled });
        let (dimension, for_dimension) = match dimension {
            Dimension::D1 => (Dim::Dim1D, by_purpose(Needs::Sampled1D, Needs::Image1D)),
            Dimension::D2 | Dimension::External => (Dim::Dim2D, None),
            Dimension::Subpass => (Dim::DimSubpassData, Some(Needs::InputAttachment)),
            Dimension::D3 => (Dim::Dim3D, None),
            Dimension::Cube if arrayed => {
                (Dim::DimCube, by_purpose(Needs::SampledCubeArray, Needs::ImageCubeArray))
            }
            Dimension::Cube => (Dim::DimCube, None),
            Dimension::Rect => (Dim::DimRect, by_purpose(Needs::SampledRect, Needs::ImageRect)),
            Dimension::Buffer => {
                (Dim::DimBuffer, by_purpose(Needs::SampledBuffer, Needs::ImageBuffer))
            }
        };
        let (format, is_extended) =
            format.map_or((spirv::ImageFormat::Unknown, false), image_format);
        let capabilities = [
            for_dimension,
            (kind.bits() == 64).then_some(Needs::Int64ImageEXT),
            is_extended.then_some(Needs::StorageImageExtendedFormats),
            (is_storage && multisampled).then_some(Needs::StorageImageMultisample),
            (is_storage && multisampled && arrayed).then_some(Needs::ImageMSArray),
        ];
        capabilities.into_iter().flatten().for_each(|needed| self.module.require(needed));
        let operands = [
            self.numeric_type(Numeric::scalar(kind)),
            dimension as u32,
            shadow.into(),
            arrayed.into(),
            multisampled.into(),
            purpose as u32,
            format as u32,
        ];
        self.module.ty(Op::TypeImage, &operands)
    }
}

//! The types and formats of images.

use shakedown_ir::{self as ir, Dimension, ImageShape, Opaque, Scalar};
use spirv::{Capability, Dim, ImageFormat};

use super::Parsed;
use super::types::{Declared, flag, opaque};
use crate::binary::exactly;
use crate::error::{Read, ensure};
use crate::{Feature, ImageType, Rule, Type, TypeId};

macro_rules! formats {
    ($($is_extended:literal: $($format:ident)*;)*) => {
        /// The format if it is known, and whether it needs `StorageImageExtendedFormats`.
        fn image_format(format: ImageFormat) -> Option<(ir::ImageFormat, bool)> {
            Some(match format {
                ImageFormat::Unknown => return None,
                ImageFormat::Rgb10a2ui => (ir::ImageFormat::Rgb10A2ui, true),
                $($(ImageFormat::$format => (ir::ImageFormat::$format, $is_extended),)*)*
            })
        }
    };
}

formats! {
    false: R32f R32i R32ui Rgba8 Rgba8Snorm Rgba8i Rgba8ui;
    false: Rgba16f Rgba16i Rgba16ui Rgba32f Rgba32i Rgba32ui R64i R64ui;
    true: R8 R8Snorm R8i R8ui R16 R16Snorm R16f R16i R16ui;
    true: Rg8 Rg8Snorm Rg8i Rg8ui Rg16 Rg16Snorm Rg16f Rg16i Rg16ui Rg32f Rg32i Rg32ui;
    true: Rgba16 Rgba16Snorm Rgb10A2 R11fG11fB10f;
}

impl Parsed<'_> {
    pub(super) fn image_type(&self, operands: &[u32]) -> Read<Declared> {
        use Capability as C;

        let [component, dim, depth, arrayed, multisampled, sampled, format] = exactly(operands)?;
        let component = self.numeric(self.ty(component)?).filter(|it| it.is_scalar());
        let kind = component.map(|it| it.kind).filter(|&kind| kind != Scalar::BOOL);
        let kind = kind.ok_or(Rule::MalformedType)?;
        if matches!(kind, Scalar::INT64 | Scalar::UINT64) {
            self.require(C::Int64ImageEXT)?;
        } else {
            ensure(kind.bits() == u32::BITS, Feature::Other("texels of this width"))?;
        }
        ensure(depth <= 2 && sampled <= 2, Rule::Literal)?;
        ensure(sampled != 0, Feature::Other("images whose use is known only at run time"))?;
        let (dimension, needs) = match Dim::from_u32(dim).ok_or(Rule::Literal)? {
            Dim::Dim1D => (Dimension::D1, C::Sampled1D),
            Dim::Dim2D => (Dimension::D2, C::Shader),
            Dim::Dim3D => (Dimension::D3, C::Shader),
            Dim::DimCube => (Dimension::Cube, C::Shader),
            Dim::DimRect => (Dimension::Rect, C::SampledRect),
            Dim::DimBuffer => (Dimension::Buffer, C::SampledBuffer),
            Dim::DimSubpassData => (Dimension::Subpass, C::InputAttachment),
            other => return Err(Feature::Dimension(other).into()),
        };
        self.require(needs)?;
        let format = ImageFormat::from_u32(format).ok_or(Rule::Literal)?;
        if image_format(format).is_some_and(|(_, is_extended)| is_extended) {
            self.require(C::StorageImageExtendedFormats)?;
        }
        let (arrayed, multisampled) = (flag(arrayed)?, flag(multisampled)?);
        let is_layered_volume = arrayed && dimension == Dimension::D3;
        ensure(!is_layered_volume, Feature::Other("layers of 3D images"))?;
        let plain = ImageShape { kind, dimension, arrayed, multisampled, shadow: false };
        let shape = ImageShape { shadow: depth == 1, ..plain };
        let image = ImageType { shape, is_storage: sampled == 2, format };
        let handle = if image.is_storage { Opaque::Image(plain) } else { Opaque::Texture(plain) };
        Ok(opaque(Type::Image(image), handle))
    }

    /// The format of an image, or of each in an array.
    pub(crate) fn format(&self, ty: TypeId) -> Option<ir::ImageFormat> {
        match self.declarations[self.declarations.innermost(ty).0] {
            Type::Image(image) => image_format(image.format).map(|(format, _)| format),
            _ => None,
        }
    }
}

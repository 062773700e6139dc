//! Textures and surfaces. They live in host memory, and are on the device only during one run.

use std::ops::Range;

use ash::prelude::VkResult;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Use};
use shakedown_test_files::{
    Channel, Observed, Pattern, Rect, Scalar, ScalarType, Stop, Texture, TextureFormat,
    TextureTarget,
};

use super::limits::within;
use super::objects::{Buffer, Objects};
use super::unsampled::Filling;
use super::{Vulkan, require};

/// A level starts at a multiple of this in memory, which suits every format.
const LEVEL_ALIGNMENT: usize = 16;

/// What an image may be used for, and what that needs of its format.
const USES: [(Use, Can); 5] = [
    (Use::SAMPLED, Can::SAMPLED_IMAGE),
    (Use::STORAGE, Can::STORAGE_IMAGE),
    (Use::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
    (Use::INPUT_ATTACHMENT, Can::COLOR_ATTACHMENT),
    (Use::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
];

/// The texels that a texture has now.
pub(super) struct Picture {
    pub(super) texture: Texture,
    pub(super) format: vk::Format,
    texel_size: usize,
    /// Where each starts in `bytes`.
    levels: Vec<usize>,
    pub(super) bytes: Vec<u8>,
}

/// A copy of a [`Picture`] on the device.
pub(super) struct Image {
    pub(super) handle: vk::Image,
    pub(super) view: vk::ImageView,
    pub(super) whole: vk::ImageSubresourceRange,
    pub(super) layout: vk::ImageLayout,
    pub(super) is_written: bool,
    /// Its texels pass through this in both directions.
    pub(super) staging: Buffer,
    pub(super) copies: Vec<vk::BufferImageCopy>,
    /// It takes the place of those if the image is multisampled.
    pub(super) filling: Option<Filling>,
}

/// The format of `count` numbers of this type.
pub(super) fn format_of_numbers(kind: ScalarType, count: usize) -> vk::Format {
    use vk::Format as F;
    // Those of one width are in order of their counts, with so many formats for each.
    let (unsigned, step) = match kind.size() {
        1 => ([F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::R8G8B8A8_UINT][count - 1], 0),
        2 => (F::R16_UINT, 7),
        4 => (F::R32_UINT, 3),
        _ => (F::R64_UINT, 3),
    };
    let variant = match kind {
        ScalarType::Unsigned(_) => 0,
        ScalarType::Signed(_) => 1,
        ScalarType::Floating(_) => 2,
    };
    F::from_raw(unsigned.as_raw() + step * (count as i32 - 1) + variant)
}

pub(super) fn format_of(format: &TextureFormat) -> Option<vk::Format> {
    let (channel, count) = format.storage()?;
    let of = |kind| format_of_numbers(kind, count);
    // UNORM comes four places before UINT, and SNORM before SINT.
    let normalized = |kind| vk::Format::from_raw(of(kind).as_raw() - 4);
    Some(match channel {
        Channel::Float32 if format.is_depth() => vk::Format::D32_SFLOAT,
        _ if format.is_depth() => vk::Format::D16_UNORM,
        Channel::Float32 => of(ScalarType::FLOAT),
        Channel::Unorm(8) => normalized(ScalarType::UINT8),
        Channel::Unorm(_) => normalized(ScalarType::UINT16),
        Channel::Snorm(8) => normalized(ScalarType::INT8),
        Channel::Snorm(_) => normalized(ScalarType::INT16),
        Channel::Float16 => of(ScalarType::FLOAT16),
        Channel::Int(8) => of(ScalarType::INT8),
        Channel::Int(16) => of(ScalarType::INT16),
        Channel::Int(_) => of(ScalarType::INT),
        Channel::Uint(8) => of(ScalarType::UINT8),
        Channel::Uint(16) => of(ScalarType::UINT16),
        Channel::Uint(_) => of(ScalarType::UINT),
    })
}

impl Picture {
    pub(super) fn new(texture: &Texture) -> Result<Self, Stop> {
        let mut picture = Self::blank(texture.clone())?;
        for (level, &start) in (0..).zip(&picture.levels) {
            let bytes = texture.bytes(level);
            picture.bytes[start..][..bytes.len()].copy_from_slice(&bytes);
        }
        Ok(picture)
    }

    /// One level in two dimensions, all zeros.
    pub(super) fn flat(size: [u32; 2], format: TextureFormat) -> Result<Self, Stop> {
        Self::blank(Texture::flat(size, format, Pattern::Storage { levels: 1 }))
    }

    /// One level of the shape and the format of `texture`.
    pub(super) fn filled(
        texture: &Texture,
        texels: impl Iterator<Item = [Scalar; 4]>,
    ) -> Result<Self, Stop> {
        let mut picture =
            Self::blank(Texture { pattern: Pattern::Storage { levels: 1 }, ..texture.clone() })?;
        let mut bytes = Vec::new();
        texels.take(texture.texel_count(0)).for_each(|it| texture.format.encode(it, &mut bytes));
        picture.bytes[..bytes.len()].copy_from_slice(&bytes);
        Ok(picture)
    }

    /// The first level of a 2D texture, repeated over a framebuffer of this size.
    pub(super) fn tiled(texture: &Texture, size @ [width, height]: [u32; 2]) -> Result<Self, Stop> {
        let texel = |[x, y]: [u32; 2]| texture.texel(0, [x % texture.width, y % texture.height, 0]);
        let texels = Rect::whole(size).positions().map(texel);
        Self::filled(&Texture { width, height, ..texture.clone() }, texels)
    }

    fn blank(texture: Texture) -> Result<Self, Stop> {
        let known = format_of(&texture.format).zip(texture.format.storage());
        let (format, (channel, count)) =
            known.ok_or_else(|| Stop::unsupported_format(&texture.format))?;
        let (texel_size, mut levels, mut end) = (channel.size() * count, Vec::new(), 0);
        for level in 0..texture.level_count() {
            levels.push(end);
            end += (texture.texel_count(level) * texel_size).next_multiple_of(LEVEL_ALIGNMENT);
        }
        Ok(Self { texture, format, texel_size, levels, bytes: vec![0; end] })
    }

    /// The bytes of some texels of one row of the first level.
    pub(super) fn span(&self, start: [u32; 3], width: u32) -> Range<usize> {
        let first = self.texture.index(start);
        first * self.texel_size..(first + width as usize) * self.texel_size
    }

    /// Each of them in memory.
    pub(super) fn row(&self, start: [u32; 3], width: u32) -> impl Iterator<Item = &[u8]> {
        self.bytes[self.span(start, width)].chunks(self.texel_size)
    }

    pub(super) fn decode(&self, texel: &[u8]) -> [Observed; 4] {
        self.texture.format.decode(texel).map(Observed::Exact)
    }

    pub(super) fn fill(&mut self, start: [u32; 3], width: u32, value: [Scalar; 4]) {
        let (span, mut texel) = (self.span(start, width), Vec::new());
        self.texture.format.encode(value, &mut texel);
        self.bytes[span].copy_from_slice(&texel.repeat(width as usize));
    }

    /// The size of a level, and the number of layers.
    fn extent(&self, level: u32) -> (vk::Extent3D, u32) {
        let [width, height, depth] = self.texture.size(level);
        match self.texture.target {
            TextureTarget::D3 => (vk::Extent3D { width, height, depth }, 1),
            _ => (vk::Extent3D { width, height, depth: 1 }, depth),
        }
    }

    pub(super) fn samples(&self) -> vk::SampleCountFlags {
        let is_multisampled = self.texture.target == TextureTarget::Multisample;
        vk::SampleCountFlags::from_raw(if is_multisampled { TextureTarget::SAMPLES } else { 1 })
    }

    fn info(&self, usage: Use) -> vk::ImageCreateInfo<'static> {
        let (target, (extent, layers)) = (self.texture.target, self.extent(0));
        let types = [vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D];
        vk::ImageCreateInfo::default()
            .flags(match target.is_cube() {
                true => vk::ImageCreateFlags::CUBE_COMPATIBLE,
                false => vk::ImageCreateFlags::empty(),
            })
            .image_type(types[target.axes() - 1])
            .format(self.format)
            .extent(extent)
            .mip_levels(self.levels.len() as u32)
            .array_layers(layers)
            .samples(self.samples())
            .usage(match target {
                TextureTarget::Multisample => usage | Use::COLOR_ATTACHMENT,
                _ => usage | Use::TRANSFER_SRC | Use::TRANSFER_DST,
            })
    }

    fn view_type(&self) -> vk::ImageViewType {
        match self.texture.target {
            TextureTarget::D1 | TextureTarget::Buffer => vk::ImageViewType::TYPE_1D,
            TextureTarget::D2 | TextureTarget::Rect | TextureTarget::Multisample => {
                vk::ImageViewType::TYPE_2D
            }
            TextureTarget::D3 => vk::ImageViewType::TYPE_3D,
            TextureTarget::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
            TextureTarget::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
            TextureTarget::Cube => vk::ImageViewType::CUBE,
            TextureTarget::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        }
    }
}

/// That in which an application would have an image for this use.
pub(super) fn layout_for(usage: Use) -> vk::ImageLayout {
    match usage {
        Use::SAMPLED | Use::INPUT_ATTACHMENT => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        Use::COLOR_ATTACHMENT => vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        Use::DEPTH_STENCIL_ATTACHMENT => vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        _ => vk::ImageLayout::GENERAL,
    }
}

impl Vulkan {
    pub(super) fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the device is the instance's own.
        unsafe { self.instance.get_physical_device_format_properties(self.physical, format) }
    }

    /// Skips a picture that the device cannot use so. It needs `more` of the format too.
    pub(super) fn check_image(&self, picture: &Picture, usage: Use, more: Can) -> Result<(), Stop> {
        let info = picture.info(usage);
        let needed =
            USES.iter().filter(|it| info.usage.contains(it.0)).fold(more, |all, it| all | it.1);
        let lacking = needed & !self.format_properties(picture.format).optimal_tiling_features;
        require(lacking.is_empty(), &format!("{lacking:?} for the format {:?}", picture.format))?;
        let (ty, flags) = (info.image_type, info.flags);
        // SAFETY: the device is the instance's own.
        let most = unsafe {
            (self.instance).get_physical_device_image_format_properties(
                self.physical,
                info.format,
                ty,
                info.tiling,
                info.usage,
                flags,
            )
        };
        let sizes =
            |it: vk::Extent3D, levels, layers| [it.width, it.height, it.depth, levels, layers];
        let wanted = sizes(info.extent, info.mip_levels, info.array_layers);
        let fits = most.is_ok_and(|it| {
            within(wanted, sizes(it.max_extent, it.max_mip_levels, it.max_array_layers))
                && it.sample_counts.contains(info.samples)
        });
        require(fits, "an image of this format and size")
    }
}

impl Objects<'_> {
    /// Of a picture that has been [checked](Vulkan::check_image). Its texels are still to be copied in.
    pub(super) fn image(&mut self, picture: &Picture, usage: Use) -> VkResult<Image> {
        let info = picture.info(usage);
        // SAFETY: the device supports the format and the size.
        let handle =
            unsafe { self.make(|it| it.create_image(&info, None), ash::Device::destroy_image) }?;
        // SAFETY: the image is alive.
        let needs = unsafe { self.device.get_image_memory_requirements(handle) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::empty())?;
        let aspect = match picture.texture.format.is_depth() {
            true => vk::ImageAspectFlags::DEPTH,
            false => vk::ImageAspectFlags::COLOR,
        };
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(picture.view_type())
            .format(picture.format)
            .subresource_range(whole);
        // SAFETY: the memory is new, and as the image needs it.
        let view = unsafe {
            self.device.bind_image_memory(handle, memory, 0)?;
            self.make(|it| it.create_image_view(&info, None), ash::Device::destroy_image_view)?
        };
        let copy = |(level, &start): (u32, &usize)| {
            let (extent, layers) = picture.extent(level);
            let part = vk::ImageSubresourceLayers::default().aspect_mask(aspect).mip_level(level);
            let copy = vk::BufferImageCopy::default().image_subresource(part.layer_count(layers));
            copy.buffer_offset(start as u64).image_extent(extent)
        };
        let is_multisampled = picture.texture.target == TextureTarget::Multisample;
        Ok(Image {
            filling: is_multisampled.then(|| self.filling(picture, view)).transpose()?,
            handle,
            view,
            whole,
            layout: layout_for(usage),
            is_written: !matches!(usage, Use::SAMPLED | Use::INPUT_ATTACHMENT),
            staging: self.buffer(&picture.bytes)?,
            copies: (0..).zip(&picture.levels).map(copy).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_is_the_one_of_its_name() {
        let all = (1..=vk::Format::D32_SFLOAT.as_raw()).map(vk::Format::from_raw);
        let known =
            all.filter_map(|it| Some((it, TextureFormat::from_vulkan_name(&format!("{it:?}"))?)));
        assert!(known.inspect(|(it, ours)| assert_eq!(format_of(ours), Some(*it))).count() > 25);
        assert_eq!(format_of_numbers(ScalarType::FLOAT16, 3), vk::Format::R16G16B16_SFLOAT);
        assert_eq!(format_of_numbers(ScalarType::DOUBLE, 4), vk::Format::R64G64B64A64_SFLOAT);
    }
}

//! A script's samplers, as Vulkan makes them.

use ash::prelude::VkResult;
use ash::vk;
use shakedown_test_files::{CompareFunction, Filter, Sampling, Wrap};

use super::objects::Objects;

/// None if it is not one of the three colours that Vulkan has.
pub(super) fn border(sampling: &Sampling) -> Option<vk::BorderColor> {
    use vk::BorderColor as Color;
    let colors = match sampling.border {
        [0.0, 0.0, 0.0, 0.0] => [Color::FLOAT_TRANSPARENT_BLACK, Color::INT_TRANSPARENT_BLACK],
        [0.0, 0.0, 0.0, 1.0] => [Color::FLOAT_OPAQUE_BLACK, Color::INT_OPAQUE_BLACK],
        [1.0, 1.0, 1.0, 1.0] => [Color::FLOAT_OPAQUE_WHITE, Color::INT_OPAQUE_WHITE],
        _ => return None,
    };
    Some(colors[usize::from(sampling.has_integer_border)])
}

/// Whether it mixes texels or levels, which a device need not do for every format.
pub(super) fn is_linear(Sampling { minify, magnify, .. }: &Sampling) -> bool {
    minify.is_linear() || magnify.is_linear() || minify.between_levels() == Some(true)
}

fn filter(filter: Filter) -> vk::Filter {
    if filter.is_linear() { vk::Filter::LINEAR } else { vk::Filter::NEAREST }
}

fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::MirrorClampToEdge => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    }
}

fn comparison(function: CompareFunction) -> vk::CompareOp {
    match function {
        CompareFunction::Never => vk::CompareOp::NEVER,
        CompareFunction::Less => vk::CompareOp::LESS,
        CompareFunction::Equal => vk::CompareOp::EQUAL,
        CompareFunction::LessOrEqual => vk::CompareOp::LESS_OR_EQUAL,
        CompareFunction::Greater => vk::CompareOp::GREATER,
        CompareFunction::NotEqual => vk::CompareOp::NOT_EQUAL,
        CompareFunction::GreaterOrEqual => vk::CompareOp::GREATER_OR_EQUAL,
        CompareFunction::Always => vk::CompareOp::ALWAYS,
    }
}

impl Objects<'_> {
    pub(super) fn sampler(&mut self, sampling: &Sampling) -> VkResult<vk::Sampler> {
        let [u, v, w] = sampling.wrap.map(address_mode);
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter(sampling.minify))
            .mag_filter(filter(sampling.magnify))
            .mipmap_mode(match sampling.minify.between_levels() {
                Some(true) => vk::SamplerMipmapMode::LINEAR,
                _ => vk::SamplerMipmapMode::NEAREST,
            })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .mip_lod_bias(sampling.level_bias)
            .min_lod(sampling.detail_range[0])
            .max_lod(sampling.detail_range[1])
            .compare_enable(sampling.compares)
            .compare_op(comparison(sampling.compare))
            .border_color(border(sampling).unwrap_or_default())
            .unnormalized_coordinates(!sampling.is_normalized);
        // SAFETY: the runner has refused a sampler that breaks a rule.
        unsafe { self.make(|it| it.create_sampler(&info, None), ash::Device::destroy_sampler) }
    }
}

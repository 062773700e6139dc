//! The texture and the parameters that a sampler names, whether they suit it, and single texels.

use std::array::from_fn;

use shakedown_test_files::{
    Channel, Component, Descriptor, DrawState, Filter, Pattern, Sampling, Stop, Texture,
    TextureTarget, Wrap,
};

use super::{Color, Misuse, Sampler, Shadow};
use crate::Number;
use crate::bounds::Bounds;

/// The error in reading a normalised texel: that of a half float, in which some devices do it.
pub(super) const CONVERSION_ERROR: f64 = 1.0 / 2048.0;

const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;

/// A complete texture. Its levels count from the base level.
pub(super) struct Source<'a> {
    pub(super) texture: &'a Texture,
    pub(super) sampling: &'a Sampling,
    pub(super) is_vulkan: bool,
    base_level: u32,
    pub(super) level_count: u32,
    /// None for a format whose bits are not known.
    channel: Option<Channel>,
    /// The number of components that the format has.
    channels: usize,
}

/// OpenGL's base level and the number of levels from it on, if the texture is complete.
fn complete_levels(texture: &Texture, sampling: &Sampling) -> Option<(u32, u32)> {
    let Sampling { mut base_level, mut max_level, minify, magnify, .. } = *sampling;
    let last = texture.level_count() - 1;
    if matches!(texture.pattern, Pattern::Storage { .. }) {
        base_level = base_level.min(last);
        max_level = max_level.clamp(base_level, last);
    }
    let wanted = max_level.min(texture.full_level_count() - 1);
    let has_levels = minify.between_levels().is_none() || (base_level..=last).contains(&wanted);
    let is_nearest = magnify == Filter::Nearest
        && matches!(minify, Filter::Nearest | Filter::NearestMipmapNearest);
    let is_complete =
        base_level <= last && has_levels && (is_nearest || texture.format.kind().is_floating());
    is_complete.then(|| (base_level, wanted.clamp(base_level, last) - base_level + 1))
}

impl<'a> Source<'a> {
    /// None if the texture is missing or incomplete.
    pub(super) fn find(state: &'a DrawState, sampler: Sampler) -> Option<Self> {
        let is_vulkan = state.is_vulkan;
        let (unit, index) =
            if is_vulkan { Descriptor::split_handle(sampler.unit) } else { (sampler.unit, None) };
        let (texture, own) = state.textures.get(&(unit, sampler.target?))?;
        let (sampling, (base_level, level_count)) = match index {
            Some(index) => (state.samplers.get(index)?, (0, texture.level_count())),
            // A fetch or a query needs no sampler.
            None if is_vulkan || !texture.target.is_sampled() => {
                (&Sampling::VULKAN, (0, texture.level_count()))
            }
            None => (own, complete_levels(texture, own)?),
        };
        let (format, storage) = (&texture.format, texture.format.storage());
        let named = || {
            ['r', 'g', 'b', 'a'].into_iter().filter(|&it| format.qualifier().contains(it)).count()
        };
        let channels =
            storage.map_or_else(|| if format.is_depth() { 1 } else { named() }, |it| it.1);
        let channel = storage.map(|it| it.0);
        Some(Self { texture, sampling, is_vulkan, base_level, level_count, channel, channels })
    }

    pub(super) fn require_supported(
        &self,
        state: &DrawState,
        sampler: Sampler,
    ) -> Result<(), Stop> {
        let format = &self.texture.format;
        let (unit, _) = Descriptor::split_handle(sampler.unit);
        if state.is_overwritten(unit, self.texture) {
            return Err(Stop::Unsupported("sampling an image or a framebuffer's texture".into()));
        }
        if !format.is_depth() && !format.qualifier().starts_with('r') {
            return Err(Stop::Unsupported(format!("sampling a {format} texture")));
        }
        if format.is_depth() && self.sampling.red_source != Component::Red {
            return Err(Stop::Unsupported("`swizzle_r` on a texture of depths".into()));
        }
        Ok(())
    }

    /// Whether any function may read its texels through this sampler.
    pub(super) fn check_texels(&self, sampler: Sampler) -> Result<(), Misuse> {
        let (format, compares) = (&self.texture.format, sampler.shadow != Shadow::No);
        // Vulkan may also read depths as they are.
        let suits = compares == format.is_depth() || (self.is_vulkan && !compares);
        if format.kind() != sampler.kind || !suits {
            return Err(Misuse::Absent);
        }
        self.texture.is_filled().then_some(()).ok_or(Misuse::Unfilled)
    }

    /// Whether its parameters suit a function that filters or gathers.
    pub(super) fn check_sampler(&self, sampler: Sampler, is_plain: bool) -> Result<(), Misuse> {
        let (sampling, is_integer) = (self.sampling, !sampler.kind.is_floating());
        let suits = if self.is_vulkan {
            let is_one_plane = matches!(self.texture.target, TextureTarget::D1 | TextureTarget::D2)
                && self.level_count == 1;
            sampling.compares == (sampler.shadow != Shadow::No)
                && sampling.has_integer_border == is_integer
                && !(is_integer && self.mixes())
                && (sampling.is_normalized || (is_plain && is_one_plane))
        } else {
            // piglit sets a border as floats.
            !is_integer
                || sampling.border == [0.0; 4]
                || !sampling.wrap.contains(&Wrap::ClampToBorder)
        };
        suits.then_some(()).ok_or(Misuse::Sampler)
    }

    /// Whether any of its filters is linear.
    pub(super) fn mixes(&self) -> bool {
        let Sampling { minify, magnify, .. } = *self.sampling;
        minify.is_linear() || magnify.is_linear() || minify.between_levels() == Some(true)
    }

    fn uses_levels(&self) -> bool {
        self.sampling.minify.between_levels().is_some()
    }

    /// The level that a fetch or a query names. In OpenGL, a filter that uses no levels may hide them.
    pub(super) fn named_level<N: Number>(&self, level: i32) -> Option<u32> {
        if self.texture.target == TextureTarget::Multisample {
            return (level.cast_unsigned() < TextureTarget::SAMPLES).then_some(0);
        }
        let is_hidden = N::IS_RANGE && !self.is_vulkan && !self.uses_levels();
        u32::try_from(level).ok().filter(|&it| it < if is_hidden { 1 } else { self.level_count })
    }

    pub(super) fn has_fixed_level_count(&self) -> bool {
        self.is_vulkan
            || self.uses_levels()
            || self.level_count == 1
            || matches!(self.texture.pattern, Pattern::Storage { .. })
    }

    pub(super) fn size(&self, level: u32) -> [u32; 3] {
        self.texture.size(self.base_level + level)
    }

    /// The texels in one unit of a coordinate.
    pub(super) fn scale(&self, level: u32) -> [f64; 3] {
        self.size(level).map(|size| if self.sampling.is_normalized { size.into() } else { 1.0 })
    }

    pub(super) fn is_float(&self) -> bool {
        self.channel == Some(Channel::Float32)
    }

    pub(super) fn texel<N: Number>(&self, level: u32, position: [u32; 3]) -> Color {
        let texel = self.texture.texel(self.base_level + level, position);
        self.stored::<N>(
            texel.map(|value| value.to_f64()),
            self.is_vulkan || self.texture.is_explicit(),
        )
    }

    pub(super) fn border<N: Number>(&self) -> Color {
        self.stored::<N>(self.sampling.border.map(f64::from), false)
    }

    /// What a shader reads of a texel that was given these values. Unless it was given as the
    /// bits that the format holds, the driver has rounded them.
    fn stored<N: Number>(&self, values: [f64; 4], is_encoded: bool) -> Color {
        let format = &self.texture.format;
        let channel = |value: f64| match self.channel {
            Some(Channel::Int(_) | Channel::Uint(_)) => Bounds::exact(value),
            _ if !N::IS_RANGE && self.is_float() => Bounds::exact(value),
            _ if value == 0.0 || value == 1.0 => Bounds::exact(value),
            Some(Channel::Float32) if !value.is_finite() => Bounds::ALL,
            // A denormal may be flushed.
            Some(Channel::Float32) if (value as f32).is_subnormal() => {
                Bounds::exact(value).hull(Bounds::ZERO)
            }
            Some(Channel::Float32) => Bounds::exact(value),
            // Only a border is rounded by the driver, and one of these formats by rules of its own.
            Some(Channel::Float16 | Channel::Snorm(_)) if N::IS_RANGE && !is_encoded => Bounds::ALL,
            Some(Channel::Float16) if N::IS_RANGE && !value.is_finite() => Bounds::ALL,
            Some(Channel::Float16) if N::IS_RANGE && value.abs() < LEAST_NORMAL_HALF => {
                Bounds::exact(value).hull(Bounds::ZERO)
            }
            Some(Channel::Float16) => Bounds::exact(value),
            Some(Channel::Snorm(_)) => {
                Bounds::exact(value).widened::<N>(CONVERSION_ERROR).map(|it| it.clamp(-1.0, 1.0))
            }
            Some(Channel::Unorm(bits)) => {
                let steps = f64::from((1_u32 << bits) - 1);
                let held = match is_encoded {
                    true => Bounds::exact((value * steps).round() / steps),
                    false => Bounds::exact(value).quantized::<N>(bits.into()),
                };
                let error = if format.is_depth() { 1.0 / steps } else { CONVERSION_ERROR };
                held.widened::<N>(error).saturated()
            }
            // The driver chooses how many bits a depth has, from 16 on.
            None if format.is_depth() => {
                Bounds::exact(value).quantized::<N>(if N::IS_RANGE { 16 } else { 24 })
            }
            // Only a border has another value than 0 and 1 in such a format.
            None if N::IS_RANGE => Bounds::ALL,
            None => Bounds::exact(value),
        };
        from_fn(|at| if at < self.channels { channel(values[at]) } else { Bounds::exact(at == 3) })
    }
}

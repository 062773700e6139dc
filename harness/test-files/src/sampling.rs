//! How a texture is sampled, and the `texparameter` commands that change it.

use std::fmt;

use crate::mistake::Mistake;
use crate::words::{Spaced, Words, keywords};
use crate::{Pattern, Texture, TextureTarget};

keywords! {
    /// How texels, and then levels, are chosen.
    Filter {
        Nearest "nearest",
        Linear "linear",
        NearestMipmapNearest "nearest_mipmap_nearest",
        LinearMipmapNearest "linear_mipmap_nearest",
        NearestMipmapLinear "nearest_mipmap_linear",
        LinearMipmapLinear "linear_mipmap_linear",
    }
}

impl Filter {
    /// `between_levels` is as [`Self::between_levels`] gives it.
    pub fn new(is_linear: bool, between_levels: Option<bool>) -> Self {
        match (is_linear, between_levels) {
            (false, None) => Self::Nearest,
            (true, None) => Self::Linear,
            (false, Some(false)) => Self::NearestMipmapNearest,
            (true, Some(false)) => Self::LinearMipmapNearest,
            (false, Some(true)) => Self::NearestMipmapLinear,
            (true, Some(true)) => Self::LinearMipmapLinear,
        }
    }

    /// Whether it mixes the texels of one level.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Linear | Self::LinearMipmapNearest | Self::LinearMipmapLinear)
    }

    /// Whether it mixes two levels. None if it uses only the first.
    pub fn between_levels(self) -> Option<bool> {
        (self > Self::Linear).then_some(self >= Self::NearestMipmapLinear)
    }
}

keywords! {
    /// How a shadow look-up compares, with its reference value on the left.
    CompareFunction {
        Never "never",
        Less "less",
        Equal "equal",
        LessOrEqual "lequal",
        Greater "greater",
        NotEqual "notequal",
        GreaterOrEqual "gequal",
        Always "always",
    }
}

keywords! {
    /// The channels in which a depth texture gives its result.
    DepthMode { Luminance "luminance", Intensity "intensity", Alpha "alpha", Red "red" }
}

keywords! {
    /// What lies beyond the edge of a texture. piglit has no mirrors.
    Wrap {
        ClampToEdge "clamp_to_edge",
        ClampToBorder "clamp_to_border",
        Repeat "repeat",
        MirroredRepeat "mirrored_repeat",
        MirrorClampToEdge "mirror_clamp_to_edge",
    }
}

keywords! {
    /// A component of a texel.
    Component { Red "red", Green "green", Blue "blue", Alpha "alpha" }
}

const WRAP_NAMES: [&str; 3] = ["wrap_s", "wrap_t", "wrap_r"];

/// What follows `texparameter TARGET`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextureParameter {
    Minify(Filter),
    Magnify(Filter),
    Compare(CompareFunction),
    DepthMode(DepthMode),
    /// Along the axis 0, 1 or 2.
    Wrap(usize, Wrap),
    LevelBias(f32),
    BaseLevel(u32),
    MaxLevel(u32),
    Border([f32; 4]),
    RedSource(Component),
}

/// The parameters of a texture of OpenGL, or a sampler of Vulkan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub minify: Filter,
    /// Nearest or linear.
    pub magnify: Filter,
    /// Whether it is for shadow look-ups.
    pub compares: bool,
    pub compare: CompareFunction,
    pub wrap: [Wrap; 3],
    pub border: [f32; 4],
    /// Whether the border is for textures of integers.
    pub has_integer_border: bool,
    pub level_bias: f32,
    /// The least and the greatest level of detail.
    pub detail_range: [f32; 2],
    /// If not, coordinates are in texels.
    pub is_normalized: bool,
    /// Only OpenGL has this and the rest.
    pub depth_mode: DepthMode,
    pub base_level: u32,
    pub max_level: u32,
    /// What a look-up gives as red.
    pub red_source: Component,
}

impl Sampling {
    /// A `SAMPLER` of Amber that says nothing else.
    pub const VULKAN: Self = Self {
        minify: Filter::NearestMipmapNearest,
        magnify: Filter::Nearest,
        compares: false,
        compare: CompareFunction::Never,
        wrap: [Wrap::Repeat; 3],
        border: [0.0; 4],
        has_integer_border: false,
        level_bias: 0.0,
        detail_range: [0.0, 1.0],
        is_normalized: true,
        depth_mode: DepthMode::Red,
        base_level: 0,
        max_level: 1000,
        red_source: Component::Red,
    };

    /// What piglit gives a new texture.
    pub(crate) fn new(texture: &Texture, is_es: bool) -> Self {
        let is_rect = texture.target == TextureTarget::Rect;
        let usual = Self {
            minify: Filter::Nearest,
            compares: texture.is_filled() && texture.format.is_depth(),
            compare: CompareFunction::Greater,
            wrap: [Wrap::ClampToEdge; 3],
            detail_range: [-1000.0, 1000.0],
            is_normalized: !is_rect,
            depth_mode: DepthMode::Luminance,
            ..Self::VULKAN
        };
        match texture.pattern {
            Pattern::Levels => Self { minify: Filter::NearestMipmapNearest, ..usual },
            Pattern::Checkerboard(_) | Pattern::Quads { .. } if !is_es => {
                Self { wrap: [Wrap::ClampToBorder; 3], border: [1.0, 0.0, 0.0, 1.0], ..usual }
            }
            // These keep OpenGL's initial parameters.
            Pattern::Junk | Pattern::Storage { .. } => Self {
                minify: if is_rect { Filter::Linear } else { Filter::NearestMipmapLinear },
                magnify: Filter::Linear,
                wrap: if is_rect { usual.wrap } else { [Wrap::Repeat; 3] },
                ..usual
            },
            _ => usual,
        }
    }

    /// The rule of Vulkan that creating this sampler would break.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let [least, greatest] = self.detail_range;
        let clamps = |wrap: &Wrap| matches!(wrap, Wrap::ClampToEdge | Wrap::ClampToBorder);
        let suits_texels = self.minify == Filter::new(self.magnify.is_linear(), Some(false))
            && self.detail_range == [0.0; 2]
            && self.wrap[..2].iter().all(clamps)
            && !self.compares;
        if least.partial_cmp(&greatest).is_none_or(|order| order.is_gt()) {
            return Some("a sampler's least level of detail is above its greatest");
        }
        (!self.is_normalized && !suits_texels).then_some(
            "a sampler with unnormalised coordinates must clamp, have one filter and one level, \
             and not compare",
        )
    }

    pub(crate) fn change(&mut self, parameter: TextureParameter) {
        match parameter {
            TextureParameter::Minify(filter) => self.minify = filter,
            TextureParameter::Magnify(filter) => self.magnify = filter,
            TextureParameter::Compare(function) => self.compare = function,
            TextureParameter::DepthMode(mode) => self.depth_mode = mode,
            TextureParameter::Wrap(axis, wrap) => self.wrap[axis] = wrap,
            TextureParameter::LevelBias(bias) => self.level_bias = bias,
            TextureParameter::BaseLevel(level) => self.base_level = level,
            TextureParameter::MaxLevel(level) => self.max_level = level,
            TextureParameter::Border(color) => self.border = color,
            TextureParameter::RedSource(component) => self.red_source = component,
        }
    }
}

impl TextureParameter {
    pub(crate) fn parse(name: &str, mut value: Words) -> Result<Option<Self>, Mistake> {
        let within_level = |word| Filter::from_word(word).filter(|&it| it <= Filter::Linear);
        let of_piglit = |word| Wrap::from_word(word).filter(|&it| it <= Wrap::Repeat);
        Ok(Some(match name {
            "min" => Self::Minify(value.next("a filter such as linear", Filter::from_word)?),
            "mag" => Self::Magnify(value.next("nearest or linear", within_level)?),
            "compare_func" => {
                Self::Compare(value.next("a function such as less", CompareFunction::from_word)?)
            }
            "depth_mode" => {
                Self::DepthMode(value.next("a mode such as red", DepthMode::from_word)?)
            }
            "lod_bias" => Self::LevelBias(value.float()?),
            "base_level" => Self::BaseLevel(value.number("a level")?),
            "max_level" => Self::MaxLevel(value.number("a level")?),
            "border_color" => Self::Border(value.floats()?),
            "swizzle_r" => {
                Self::RedSource(value.next("a component such as red", Component::from_word)?)
            }
            _ => match WRAP_NAMES.iter().position(|&wrap| wrap == name) {
                Some(axis) => Self::Wrap(axis, value.next("a mode such as repeat", of_piglit)?),
                None => return Ok(None),
            },
        }))
    }
}

impl fmt::Display for TextureParameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minify(filter) => write!(f, "min {filter}"),
            Self::Magnify(filter) => write!(f, "mag {filter}"),
            Self::Compare(function) => write!(f, "compare_func {function}"),
            Self::DepthMode(mode) => write!(f, "depth_mode {mode}"),
            Self::Wrap(axis, wrap) => write!(f, "{} {wrap}", WRAP_NAMES[*axis]),
            Self::LevelBias(bias) => write!(f, "lod_bias {bias}"),
            Self::BaseLevel(level) => write!(f, "base_level {level}"),
            Self::MaxLevel(level) => write!(f, "max_level {level}"),
            Self::Border(color) => write!(f, "border_color{}", Spaced(color)),
            Self::RedSource(component) => write!(f, "swizzle_r {component}"),
        }
    }
}

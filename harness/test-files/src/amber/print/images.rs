//! Declares textures, attachments and samplers, and probes pixels.

use super::{DEPTHS, Printer, Text, WINDOW};
use crate::amber::MARK;
use crate::amber::data_type::DataType;
use crate::amber::names::{ADDRESS_MODES, BORDERS, COMPARE_FUNCTIONS, IMAGE, WRAPS, word};
use crate::amber::number::{load, spell, step};
use crate::amber::texels::{to_stored, widest};
use crate::runner::MAX_TEXELS;
use crate::words::Spaced;
use crate::{Area, DescriptorKind, Rect, Sampling, Scalar, TexelBounds, Texture, TextureTarget};

pub(super) struct Image<'a> {
    texture: &'a Texture,
    format: String,
    ty: DataType,
    /// Whether it is an attachment whose first texels nothing can see.
    is_cleared: bool,
}

fn float(value: f32) -> String {
    spell(Scalar::Float(value))
}

impl<'a> Printer<'a> {
    pub(super) fn create_image(&mut self, unit: u32, texture: &'a Texture) -> Option<()> {
        let format = texture.format.vulkan_name().filter(|_| !self.has_started)?;
        let is_sound = texture.flaw().is_none() && texture.texel_count(0) as u64 <= MAX_TEXELS;
        (is_sound && texture.is_filled() && texture.target != TextureTarget::Rect).then_some(())?;
        let ty = DataType::parse(&format)?;
        self.images.insert(unit, Image { texture, format, ty, is_cleared: false });
        Some(())
    }

    /// A pipeline has the same attachments for all its commands.
    pub(super) fn attach(&mut self, clears: bool) -> Option<()> {
        if !std::mem::replace(&mut self.has_started, true) && clears {
            for unit in self.draw_units {
                self.images.get_mut(unit)?.is_cleared = true;
            }
        }
        (*self.attachments.get_or_insert(self.draw_units) == self.draw_units).then_some(())
    }

    pub(super) fn attached_units(&self) -> &'a [u32] {
        self.attachments.unwrap_or(self.draw_units)
    }

    fn size_of(&self, unit: Option<u32>) -> [u32; 2] {
        let texture = unit.map(|unit| self.images[&unit].texture);
        texture.map_or(self.test.scene().size, |it| [it.width, it.height])
    }

    pub(super) fn framebuffer_size(&self) -> [u32; 2] {
        self.size_of(self.attached_units().first().copied())
    }

    /// Whether the pipeline has it, so that Amber gives it to the device.
    fn is_bound(&self, unit: u32) -> bool {
        use DescriptorKind::{Sampler, StorageBuffer, UniformBuffer};
        let mut descriptors = self.pipeline.descriptors.iter();
        (self.draws() && self.attached_units().contains(&unit))
            || descriptors.any(|it| {
                !matches!(it.kind, UniformBuffer | StorageBuffer | Sampler)
                    && it.elements.contains(&unit)
            })
    }

    pub(super) fn expect_pixels(&mut self, area: Area, color: &[f32]) -> Option<()> {
        self.has_started = true;
        let size = self.size_of(self.read_unit);
        (area != Area::AllAsWarning && !size.contains(&0)).then_some(())?;
        let (name, ty) = match self.read_unit {
            Some(unit) if self.is_bound(unit) => {
                (format!("{IMAGE}{unit}"), self.images[&unit].ty.clone())
            }
            None if self.draws() && self.attached_units().is_empty() => {
                (WINDOW.into(), DataType::parse(WINDOW_FORMAT)?)
            }
            _ => return None,
        };
        let Rect { x, y, width, height } = area.on(size);
        let is_even = self.tolerance[..color.len()].iter().all(|&it| it == self.tolerance[0]);
        let tolerances = self.tolerance[..if is_even { 1 } else { 4 }].iter().copied().map(float);
        let tolerance = format!("TOLERANCE{}", Spaced(&tolerances.collect::<Vec<_>>()));
        let channels = ty.rows as usize;
        let steps = color.iter().copied().map(step).collect::<Option<Vec<_>>>();
        if let Some(steps) = steps.filter(|_| channels == 4 && (is_even || color.len() == 4)) {
            let (channels, steps) = (&"RGBA"[..color.len()], Spaced(&steps));
            let area = format!("IDX {x} {y} SIZE {width} {height}");
            self.commands
                .line(format_args!("EXPECT {name} {area} EQ_{channels}{steps} {tolerance}"));
            return Some(());
        }
        // The channels that a format lacks are 0, 0 and 1.
        let is_rest_true =
            color.iter().zip([0.0, 0.0, 0.0, 1.0]).skip(channels).all(|(&a, b)| a == b);
        let is_texel = [width, height] == [1, 1] && x < size[0] && y < size[1];
        (is_even && is_rest_true && is_texel).then_some(())?;
        let stored = color.get(..channels)?.iter().copied();
        let (values, tolerance) = if ty.kind.is_floating() {
            (stored.map(float).collect(), tolerance)
        } else {
            let steps = stored.map(|it| Some(step(it)?.to_string())).collect::<Option<Vec<_>>>();
            let allowed = (self.tolerance[0] * 255.0) as u32;
            (steps.filter(|_| ty.kind.size() == 1)?, format!("TOLERANCE {allowed}"))
        };
        let offset = (u64::from(y) * u64::from(size[0]) + u64::from(x)) * u64::from(ty.size());
        self.commands
            .line(format_args!("EXPECT {name} IDX {offset} {tolerance} EQ{}", Spaced(&values)));
        Some(())
    }

    pub(super) fn expect_texel(
        &mut self,
        unit: u32,
        position: [u32; 3],
        bounds: &TexelBounds,
    ) -> Option<()> {
        self.has_started = true;
        let Image { texture, ty, .. } = self.images.get(&unit).filter(|_| self.is_bound(unit))?;
        let (channel, channels) = texture.format.storage()?;
        // The channels that a format lacks are 0, 0 and 1.
        let is_true = |(bounds, value): (&Option<[Scalar; 2]>, Scalar)| {
            bounds
                .is_none_or(|[low, high]| (low.to_f64()..=high.to_f64()).contains(&value.to_f64()))
        };
        let is_rest_true =
            bounds.iter().zip(texture.format.decode(&[])).skip(channels).all(is_true);
        let is_inside = position.into_iter().zip(texture.size(0)).all(|(at, length)| at < length);
        (is_rest_true && is_inside).then_some(())?;
        let start =
            format!("EXPECT {IMAGE}{unit} IDX {}", texture.index(position) * ty.size() as usize);
        let mut expect = |comparison: &str, values: Vec<Scalar>| {
            let words: Vec<_> = values.into_iter().map(spell).collect();
            if !words.is_empty() {
                self.commands.line(format_args!("{start} {comparison}{}", Spaced(&words)));
            }
        };
        let stored =
            |it: &Option<_>| it.map_or(widest(ty.kind), |it| to_stored(channel, ty.kind, it));
        let count = bounds[..channels].iter().rposition(Option::is_some).map_or(1, |last| last + 1);
        let (lows, highs): (Vec<_>, Vec<_>) =
            bounds[..count].iter().map(stored).map(|[low, high]| (low, high)).unzip();
        if lows == highs && !ty.kind.is_floating() && !ty.is_unorm8() {
            expect("EQ", lows);
            return Some(());
        }
        expect("GE", lows);
        expect("LE", highs);
        // To Amber a NaN is within any bounds. No line can leave out a channel before one that it has.
        let numbers = bounds[..count].iter().take_while(|it| it.is_some() && ty.kind.is_floating());
        expect("NE", numbers.map(|_| Scalar::Float(f32::NAN)).collect());
        Some(())
    }

    pub(super) fn expect_depth(&mut self, [x, y]: [u32; 2], depth: f32) -> Option<()> {
        self.has_started = true;
        let [width, height] = self.framebuffer_size();
        (self.test.scene().has_depth && x < width && y < height).then_some(())?;
        let offset = 4 * (u64::from(y) * u64::from(width) + u64::from(x));
        let (tolerance, depth) = (float(self.tolerance[0]), float(depth));
        self.commands
            .line(format_args!("EXPECT {DEPTHS} IDX {offset} TOLERANCE {tolerance} EQ {depth}"));
        Some(())
    }

    pub(super) fn declare_images(&self, text: &mut Text) {
        for (&unit, image) in self.images.iter().filter(|it| self.is_bound(*it.0)) {
            image.declare(&format!("{IMAGE}{unit}"), self.attached_units().contains(&unit), text);
        }
        if self.draws() && self.attached_units().is_empty() {
            text.line(format_args!("BUFFER {WINDOW} FORMAT {WINDOW_FORMAT}"));
        }
        if self.draws() && self.test.scene().has_depth {
            text.line(format_args!("BUFFER {DEPTHS} FORMAT D32_SFLOAT"));
        }
        for (index, sampling) in self.pipeline.samplers.iter().enumerate() {
            declare_sampler(&format!("sampler{index}"), sampling, text);
        }
    }
}

const WINDOW_FORMAT: &str = "R8G8B8A8_UNORM";

impl Image<'_> {
    fn declare(&self, name: &str, is_attached: bool, text: &mut Text) {
        let Self { texture, format, ty, is_cleared } = self;
        if *is_cleared && is_attached {
            return text.line(format_args!("BUFFER {name} FORMAT {format}"));
        }
        let Texture { target, width, height, depth, .. } = **texture;
        let shape = match target {
            TextureTarget::D1 => format!("DIM_1D WIDTH {width}"),
            TextureTarget::D2 => format!("DIM_2D WIDTH {width} HEIGHT {height}"),
            _ => format!("DIM_3D WIDTH {width} HEIGHT {height} DEPTH {depth}"),
        };
        let count = texture.level_count();
        let levels = if count > 1 { format!(" MIP_LEVELS {count}") } else { String::new() };
        let start = format!("IMAGE {name} FORMAT {format}{levels} {shape}");
        let words = |level| {
            let bytes = texture.bytes(level);
            let values = bytes.chunks(ty.kind.size() as usize).map(|it| load(ty.kind, it));
            values.map(spell).collect::<Vec<_>>()
        };
        let line_width = if ty.kind.size() < 4 { 16 } else { 8 };
        if target == TextureTarget::Buffer {
            return text.data(
                "",
                &format!("BUFFER {name} DATA_TYPE {format}"),
                &words(0),
                line_width,
            );
        }
        if texture.bytes(0).iter().all(|&byte| byte == 0) {
            text.line(format_args!("{start} FILL 0"));
        } else {
            text.data("", &start, &words(0), line_width);
        }
        if target.is_array() || target.is_cube() || target == TextureTarget::Multisample {
            text.own_line(format_args!("VIEW {name} {target}"));
        }
        // Amber fills each level from the start of the data, and only halves a width and a height.
        let is_halved = target == TextureTarget::D2 && width.min(height) >> (count - 1) > 0;
        if !is_halved || !texture.is_from_one_buffer() {
            for level in 1..count {
                text.data(MARK, &format!("LEVEL {name} {level}"), &words(level), line_width);
            }
        }
    }
}

fn declare_sampler(name: &str, it: &Sampling, text: &mut Text) {
    let usual = Sampling::VULKAN;
    let Some(border) = word(BORDERS, (it.border, it.has_integer_border)) else {
        return text.unsupported("a border of this colour");
    };
    let options = |options: &[(bool, &str, &str)]| -> String {
        let given = options.iter().filter(|option| option.0);
        given.map(|(_, name, value)| format!(" {name} {value}").trim_end().to_owned()).collect()
    };
    let wrap = |axis: usize| {
        let wrap = it.wrap[axis];
        (wrap != usual.wrap[axis], ADDRESS_MODES[axis], word(WRAPS, wrap).unwrap_or_default())
    };
    let [least, most] = it.detail_range;
    let usual_range = if it.is_normalized { usual.detail_range } else { [0.0; 2] };
    let said = options(&[
        (it.magnify.is_linear(), "MAG_FILTER", "linear"),
        (it.minify.is_linear(), "MIN_FILTER", "linear"),
        wrap(0),
        wrap(1),
        wrap(2),
        (border != BORDERS[0].1, "BORDER_COLOR", border),
        (!it.is_normalized, "UNNORMALIZED_COORDS", ""),
        (least != usual_range[0], "MIN_LOD", &float(least)),
        (most != usual_range[1], "MAX_LOD", &float(most)),
        (it.compares, "COMPARE", "on"),
        (it.compares, "COMPARE_OP", word(COMPARE_FUNCTIONS, it.compare).unwrap_or_default()),
    ]);
    text.line(format_args!("SAMPLER {name}{said}"));
    let own = options(&[
        (it.minify.between_levels() == Some(true), "MIPMAP_MODE", "linear"),
        (it.level_bias != 0.0, "LOD_BIAS", &float(it.level_bias)),
    ]);
    if !own.is_empty() {
        text.own_line(format_args!("SAMPLER {name}{own}"));
    }
}

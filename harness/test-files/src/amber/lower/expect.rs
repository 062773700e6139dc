//! `EXPECT` as probes of buffers, colours and depths.

use super::bounds::{Bound, bounds, simplified};
use super::{Lowered, Lowering, Role, images};
use crate::amber::Lack;
use crate::amber::number::{Number, as_bits, load};
use crate::amber::read::{Buffer, Expectation, Tolerance};
use crate::{
    Area, Command, Comparison, FramebufferRole, Rect, ScalarType, ScriptLine, TextureTarget,
};

/// What Amber allows each channel of a pixel where nothing is said.
const PIXEL_TOLERANCE: f32 = 0.002;

/// What is expected of one number, with the line that says so.
pub(super) struct Place {
    binding: u32,
    offset: u32,
    bounds: Vec<(u32, Bound)>,
}

impl Lowering<'_> {
    pub(super) fn expect(&mut self, line: u32, index: usize, expectation: &Expectation) -> Lowered {
        let role = self.roles.get(&index).copied();
        let is_image = matches!(role, Some(Role::Texture(_) | Role::Window | Role::Depths));
        match *expectation {
            Expectation::Pixels { area, ref color, ref tolerances } if is_image => {
                self.expect_pixels(line, index, area, color, tolerances)
            }
            Expectation::Pixels { .. } => Err(Lack::at(line, "EQ_RGBA on what is no image")),
            Expectation::Values { offset, comparison, tolerance, ref values } if is_image => {
                let is_plain =
                    comparison == Comparison::Equal && !tolerance.is_some_and(|it| it.is_percent);
                let Buffer { ty, target, .. } = self.usable(index)?;
                let is_color = *target == TextureTarget::D2
                    && (ty.is_unorm8() || ty.kind == ScalarType::FLOAT)
                    && values.len().is_multiple_of(ty.rows as usize);
                if let Some(Role::Texture(unit)) = role.filter(|_| !is_plain || !is_color) {
                    let check = (comparison, tolerance);
                    return self.expect_bounds(line, (index, unit), offset, check, values);
                }
                if !is_plain {
                    return Err(Lack::at(line, "EXPECT on an image with other than EQ"));
                }
                self.expect_texels(
                    line,
                    index,
                    offset,
                    tolerance.map_or(0.0, |it| it.amount),
                    values,
                )
            }
            Expectation::Values { offset, comparison, tolerance, ref values } => {
                let (ty, original) = (&self.usable(index)?.ty, self.original(line, index)?);
                let binding = self.buffer(original)?;
                let source = &self.script.buffers[original];
                // To Amber, a copy has as many elements as its original.
                let end =
                    offset as usize / ty.size() as usize + values.len() / ty.components() as usize;
                if ty.size() < source.ty.size()
                    && end > source.bytes.len() / source.ty.size() as usize
                {
                    return Err(Lack::at(line, "EXPECT past the elements of a COPY"));
                }
                self.check_length(line, 2 * values.len())?;
                let place = |(at, &number): (usize, &Number)| {
                    let bounds = bounds(ty.kind, comparison, tolerance, number)?;
                    let bounds = bounds.into_iter().map(|bound| (line, bound)).collect();
                    let offset = offset.saturating_add(ty.offset(at) as u32);
                    Some(Place { binding, offset, bounds })
                };
                let places = values.iter().enumerate().map(place).collect::<Option<_>>();
                let lack = || Lack::at(line, "EXPECT of nan, or with NE on a half or a double");
                self.add_to_group(places.ok_or_else(lack)?);
                Ok(())
            }
            Expectation::Same(other) => self.expect_same(line, [index, other]),
        }
    }

    /// The buffer whose bytes this one holds.
    fn original(&self, line: u32, index: usize) -> Lowered<usize> {
        let original = self.copies.get(&index).copied().unwrap_or(Some(index));
        original.ok_or_else(|| Lack::at(line, "EXPECT on a COPY from before a RUN"))
    }

    /// The bounds of one number stand side by side in a test, and on several lines in a script.
    fn add_to_group(&mut self, places: Vec<Place>) {
        let place = |it: &Place| (it.binding, it.offset);
        let is_short = self.group.first().is_some_and(|it| it.bounds.len() < 4);
        if is_short && places.iter().map(place).eq(self.group.iter().map(place)) {
            self.group.iter_mut().zip(places).for_each(|(old, new)| old.bounds.extend(new.bounds));
        } else {
            self.close_group();
            self.group = places;
        }
    }

    pub(super) fn close_group(&mut self) {
        for Place { binding, offset, bounds } in std::mem::take(&mut self.group) {
            for (comparison, value) in simplified(bounds.iter().map(|it| it.1).collect()) {
                let written = bounds.iter().find(|it| it.1 == (comparison, value));
                let command = Command::ProbeBuffer { binding, offset, comparison, value };
                self.test
                    .script
                    .push(ScriptLine { line: written.unwrap_or(&bounds[0]).0, command });
            }
        }
    }

    /// One of the two must be mere data, which no run can change.
    fn expect_same(&mut self, line: u32, mut pair: [usize; 2]) -> Lowered {
        let is_data = |index| !self.roles.contains_key(&index) && !self.copies.contains_key(&index);
        pair.sort_by_key(|&index| is_data(index));
        let lack = |_| Lack::at(line, "EQ_BUFFER of images, or of two buffers that are in use");
        is_data(pair[1]).then_some(()).ok_or(()).map_err(lack)?;
        let original = self.original(line, pair[0])?;
        let binding = self.buffer(original).map_err(drop).map_err(lack)?;
        let (probed, data) = (self.usable(pair[0])?, self.usable(pair[1])?);
        if probed.ty != data.ty || self.script.buffers[original].bytes.len() != data.bytes.len() {
            return Err(Lack::at(line, "EQ_BUFFER of buffers that differ in type or size"));
        }
        let size = data.ty.kind.size() as usize;
        self.check_length(line, data.bytes.len() / size)?;
        for (offset, bytes) in (0..).step_by(size).zip(data.bytes.chunks(size)) {
            // Bits count, so that 0.0 is not -0.0.
            let (comparison, value) = (Comparison::Equal, as_bits(load(data.ty.kind, bytes)));
            self.emit(line, Command::ProbeBuffer { binding, offset, comparison, value });
        }
        Ok(())
    }

    fn expect_pixels(
        &mut self,
        line: u32,
        index: usize,
        area: Rect,
        color: &[f32],
        tolerances: &[Tolerance],
    ) -> Lowered {
        if tolerances.iter().any(|it| it.is_percent) {
            return Err(Lack::at(line, "TOLERANCE of pixels in percent"));
        }
        if self.usable(index)?.ty.rows != 4 {
            return Err(Lack::at(line, "EQ_RGBA on an image of fewer than four channels"));
        }
        let tolerance = match tolerances {
            [] => [PIXEL_TOLERANCE; 4],
            [r, g, b, a] => [r, g, b, a].map(|it| it.amount as f32),
            [first, ..] => [first.amount as f32; 4],
        };
        self.prepare_to_read(line, index, tolerance);
        let is_pixel = area.width == 1 && area.height == 1;
        let area = if is_pixel { Area::Pixel([area.x, area.y]) } else { Area::Rect(area) };
        self.emit(line, Command::ProbePixels { area, color: color.to_vec() });
        Ok(())
    }

    /// Numbers at an offset of an image.
    fn expect_texels(
        &mut self,
        line: u32,
        index: usize,
        offset: u32,
        tolerance: f64,
        values: &[Number],
    ) -> Lowered {
        let image = self.usable(index)?;
        let (ty, is_depth) = (&image.ty, self.roles[&index] == Role::Depths);
        let is_unorm8 = ty.is_unorm8();
        if !is_unorm8 && ty.kind != ScalarType::FLOAT {
            return Err(Lack::at(line, format!("EXPECT on an image of {}", image.type_name)));
        }
        if !values.len().is_multiple_of(ty.rows as usize) {
            return Err(Lack::at(line, "EXPECT of part of a texel"));
        }
        images::format(image)?;
        self.check_length(line, values.len())?;
        let (scale, tolerance) =
            if is_unorm8 { (255.0, tolerance.floor() + 0.5) } else { (1.0, tolerance) };
        self.prepare_to_read(line, index, [tolerance as f32 / scale; 4]);
        let is_attached = is_depth || self.declared.colors.values().any(|&it| it == index);
        let width = if is_attached { self.declared.size[0] } else { image.size[0] }.max(1);
        for (texel, values) in
            (u64::from(offset / ty.size())..).zip(values.chunks(ty.rows as usize))
        {
            let position = [texel % u64::from(width), texel / u64::from(width)].map(|it| it as u32);
            let stored = values.iter().filter_map(|number| number.to_scalar(ty.kind));
            let mut color: Vec<_> = stored.map(|it| it.to_f64() as f32 / scale).collect();
            // Green and blue are 0 where a format has none.
            color.resize(color.len().max(3), 0.0);
            if ty.is_reversed() {
                color.swap(0, 2);
            }
            let probe = match is_depth {
                true => Command::ProbeDepth { position, depth: color[0] },
                false => Command::ProbePixels { area: Area::Pixel(position), color },
            };
            self.emit(line, probe);
        }
        Ok(())
    }

    fn prepare_to_read(&mut self, line: u32, index: usize, tolerance: [f32; 4]) {
        let unit = match self.roles[&index] {
            Role::Texture(unit) => Some(unit),
            Role::Window => None,
            _ => self.read_unit,
        };
        if std::mem::replace(&mut self.read_unit, unit) != unit {
            let (role, units) = (FramebufferRole::Read, Vec::from_iter(unit));
            self.emit(line, Command::BindFramebuffer { role, units });
        }
        if std::mem::replace(&mut self.tolerance, tolerance) != tolerance {
            self.emit(line, Command::Tolerance(tolerance));
        }
    }
}

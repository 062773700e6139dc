//! The textures on a script's units, and their use as images.

use super::frames::{check_size, unsupported};
use super::{Runner, check_binding, require};
use crate::{
    Pattern, Rect, Sampling, Scalar, Stop, Surface, Texture, TextureParameter, TextureTarget, Visit,
};

/// The 2D or explicit texture on a unit. Its pixels are those of the machine's image until the
/// first draw to it, and from then on those of a surface.
pub(super) struct Unit<'a> {
    pub(super) texture: &'a Texture,
    pub(super) cleared_to: Option<[Scalar; 4]>,
    /// Whether the machine has been given its texels.
    is_on_machine: bool,
    pub(super) is_image: bool,
    pub(super) surface: Option<Surface>,
}

impl<'a> Runner<'a> {
    pub(super) fn create_texture(&mut self, unit: u32, texture: &'a Texture) -> Result<(), Stop> {
        check_binding(unit)?;
        check_size("a texture", &texture.size(0))?;
        if let Some(flaw) = texture.flaw() {
            return Err(Stop::BadScript(flaw.into()));
        }
        let target = texture.target;
        self.frames.active_unit = unit;
        // An explicit texture has its unit to itself.
        let was_explicit = self.state.texture(unit).is_some_and(Texture::is_explicit);
        if texture.is_explicit() || was_explicit {
            self.state.textures.retain(|key, _| key.0 != unit);
        }
        self.state
            .textures
            .insert((unit, target), (texture.clone(), Sampling::new(texture, self.scene.is_es)));
        if target != TextureTarget::D2 && !texture.is_explicit() && !was_explicit {
            return Ok(());
        }
        if self.frames.draw_units.contains(&unit) || self.frames.read_unit == Some(unit) {
            return unsupported("replacing a texture of the framebuffer");
        }
        self.state.overwritten_units.retain(|&other| other != unit);
        let fresh = Unit {
            texture,
            cleared_to: None,
            is_on_machine: false,
            is_image: false,
            surface: None,
        };
        self.frames.units.insert(unit, fresh);
        // Most explicit ones are only sampled, and some have formats that no image has.
        if texture.can_be_image() && !texture.is_explicit() && !self.state.is_vulkan {
            self.unit(unit)?;
        }
        Ok(())
    }

    pub(super) fn set_parameter(
        &mut self,
        target: TextureTarget,
        parameter: TextureParameter,
    ) -> Result<(), Stop> {
        let unit = self.frames.active_unit;
        let Some((_, sampling)) = self.state.textures.get_mut(&(unit, target)) else {
            return Err(Stop::BadScript(format!("unit {unit} has no {target} texture").into()));
        };
        sampling.change(parameter);
        Ok(())
    }

    /// The texture on a unit, to be used as an image or in a framebuffer.
    pub(super) fn unit(&mut self, unit: u32) -> Result<&mut Unit<'a>, Stop> {
        match self.frames.units.get_mut(&unit) {
            Some(found) if found.texture.can_be_image() => {
                if !std::mem::replace(&mut found.is_on_machine, true) {
                    self.machine.set_image(unit, found.texture, &mut found.texture.texels(0))?;
                }
                Ok(found)
            }
            Some(_) => unsupported("a texture of this kind as an image or a framebuffer"),
            None => {
                Err(Stop::BadScript(format!("no `texture` command has filled unit {unit}").into()))
            }
        }
    }

    pub(super) fn overwrite(&mut self, unit: u32) -> Result<&mut Unit<'a>, Stop> {
        if !self.state.overwritten_units.contains(&unit) {
            self.state.overwritten_units.push(unit);
        }
        self.unit(unit)
    }

    /// Returns the texture.
    pub(super) fn bind_image(&mut self, unit: u32) -> Result<&'a Texture, Stop> {
        let unit = self.overwrite(unit)?;
        if unit.surface.is_some() {
            return unsupported("drawing to an image");
        }
        unit.is_image = true;
        Ok(unit.texture)
    }

    pub(super) fn read_texel(
        &mut self,
        unit: u32,
        position @ [x, y, _]: [u32; 3],
        visit: &mut Visit,
    ) -> Result<(), Stop> {
        let &mut Unit { texture, surface, .. } = self.unit(unit)?;
        let size @ [width, height, depth] = texture.size(0);
        require(position.into_iter().zip(size).all(|(at, length)| at < length), || {
            format!("the texture is {width} by {height} by {depth}")
        })?;
        match surface {
            Some(surface) => self.machine.canvas()?.read(surface, Rect::pixel([x, y]), visit),
            None => visit(Rect::pixel([x, y]), &self.machine.read_texel(unit, position)),
        }
    }
}

impl Texture {
    fn can_be_image(&self) -> bool {
        matches!(
            self.pattern,
            Pattern::Quadrants | Pattern::Coordinates { .. } | Pattern::Texels(_)
        ) && self.level_count() == 1
            && self.target != TextureTarget::Multisample
            && !self.format.is_depth()
    }

    /// Rectangles of one colour that cover one that can be an image.
    pub(super) fn patches(&self) -> Vec<(Rect, [Scalar; 4])> {
        let spans = |length: u32| match &self.pattern {
            Pattern::Texels(levels) if levels[0].iter().all(|it| *it == levels[0][0]) => {
                vec![(0, length)]
            }
            Pattern::Texels(_) | Pattern::Coordinates { .. } => {
                (0..length).map(|start| (start, 1)).collect()
            }
            _ => vec![(0, length / 2), (length / 2, length - length / 2)],
        };
        let (mut patches, columns) = (Vec::new(), spans(self.width));
        for (y, height) in spans(self.height) {
            for &(x, width) in &columns {
                patches.push((Rect { x, y, width, height }, self.texel(0, [x, y, 0])));
            }
        }
        patches
    }
}

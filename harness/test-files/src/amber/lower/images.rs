//! Textures, storage images and attachments.

use super::{Lowered, Lowering, Role, number_in};
use crate::amber::Lack;
use crate::amber::names::IMAGE;
use crate::amber::read::Buffer;
use crate::runner::{MAX_ATTACHMENTS, MAX_TEXELS};
use crate::{
    Capability, Command, CompareFunction, FramebufferRole, Requirement, Scalar, Setting, Setup,
    Texture, TextureFormat,
};

impl Lowering<'_> {
    /// Creates the texture unless it is there, and returns its unit.
    pub(super) fn texture(&mut self, index: usize, is_storage: bool) -> Lowered<u32> {
        let (image, is_new) = (self.usable(index)?, !self.roles.contains_key(&index));
        if self.declared.colors.values().any(|&color| color == index) {
            return Err(Lack::at(image.line, "an attachment that a shader also reads"));
        }
        let unit = self.unit(index)?;
        if is_new {
            let texture = texture(image, image.size)?;
            self.emit(image.line, Command::CreateTexture { unit, texture });
        }
        if is_storage {
            self.emit(image.line, Command::BindImage { unit, format: format(image)? });
        }
        Ok(unit)
    }

    pub(super) fn framebuffer(&mut self) -> Lowered {
        let declared = self.declared;
        let (line, size @ [width, height]) = (declared.line, declared.size);
        self.test.requirements.push(Requirement::Setup(Setup::Size(size)));
        if declared.viewport.is_some_and(|it| it != [0.0, 0.0, width as f32, height as f32]) {
            return Err(Lack::at(line, "VIEWPORT"));
        }
        if !declared.colors.keys().copied().eq(0..declared.colors.len() as u32) {
            return Err(Lack::at(line, "a gap between the LOCATIONs of colours"));
        }
        check_size(line, "FRAMEBUFFER_SIZE", [width, height, 1])?;
        if declared.colors.len() > MAX_ATTACHMENTS {
            return Err(Lack::at(line, format!("over {MAX_ATTACHMENTS} colours")));
        }
        let mut units = Vec::new();
        for &index in declared.colors.values() {
            let image = self.usable(index)?;
            if image.level_count > 1 {
                return Err(Lack::at(image.line, "MIP_LEVELS of an attachment"));
            }
            let is_window = declared.colors.len() == 1
                && image.bytes.is_empty()
                && format(image)?.qualifier() == "rgba8"
                && number_in(image.name, IMAGE).is_none();
            if is_window {
                self.give_role(index, Role::Window)?;
                continue;
            }
            let (unit, texture) = (self.unit(index)?, texture(image, [width, height, 1])?);
            self.emit(image.line, Command::CreateTexture { unit, texture });
            units.push(unit);
        }
        if !units.is_empty() {
            self.read_unit = Some(units[0]);
            self.emit(line, Command::BindFramebuffer { role: FramebufferRole::Both, units });
        }
        declared.depths.map_or(Ok(()), |index| self.depths(index))
    }

    fn depths(&mut self, index: usize) -> Lowered {
        let (declared, image) = (self.declared, &self.script.buffers[index]);
        self.give_role(index, Role::Depths)?;
        self.test.requirements.push(Requirement::Setup(Setup::DepthBuffer));
        if !image.bytes.is_empty() {
            return Err(Lack::at(image.line, "a depth buffer with data"));
        }
        let function = declared.depth_function.unwrap_or(CompareFunction::Always);
        match (declared.tests_depth, function, declared.writes_depth) {
            (false, ..) | (_, CompareFunction::Always, false) => {}
            (_, CompareFunction::Less, true) if image.type_name.starts_with("D32_SFLOAT") => {
                self.emit(
                    declared.line,
                    Command::Set(Setting::Enable(Capability::DepthTest, true)),
                );
            }
            (_, CompareFunction::Less, true) => return Err(lacking_format(image)),
            _ => return Err(Lack::at(declared.line, "DEPTH other than `less` with WRITE on")),
        }
        Ok(())
    }
}

fn lacking_format(image: &Buffer) -> Lack {
    Lack::at(image.line, format!("IMAGE FORMAT {}", image.type_name))
}

pub(super) fn format(image: &Buffer) -> Lowered<TextureFormat> {
    image.ty.texture_format().ok_or_else(|| lacking_format(image))
}

fn check_size(line: u32, what: &str, size: [u32; 3]) -> Lowered {
    let count = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let lack = || Lack::at(line, format!("{what} of over {MAX_TEXELS} texels"));
    (count <= MAX_TEXELS).then_some(()).ok_or_else(lack)
}

fn texture(image: &Buffer, size: [u32; 3]) -> Lowered<Texture> {
    check_size(image.line, "IMAGE", size)?;
    let format = format(image)?;
    let texels = |bytes: &[u8]| -> Vec<[Scalar; 4]> {
        let texels = bytes.chunks(image.ty.size() as usize).map(|bytes| format.decode(bytes));
        let ordered = |[r, g, b, a]: [_; 4]| match image.ty.is_reversed() {
            true => [b, g, r, a],
            false => [r, g, b, a],
        };
        texels.map(ordered).collect()
    };
    let zeros = vec![0; image.ty.size() as usize];
    let first = texels(if image.bytes.is_empty() { &zeros } else { &image.bytes });
    let given = image.levels.iter().map(|level| texels(level));
    let texture = match image.levels.len() {
        0 => Texture::from_one_buffer(image.target, size, format.clone(), image.level_count, first),
        _ => {
            let levels = [first].into_iter().chain(given).collect();
            Texture::explicit(image.target, size, format.clone(), levels)
        }
    };
    let mut levels = (0..).zip([&image.bytes].into_iter().chain(&image.levels));
    let is_whole = levels.all(|(level, bytes)| {
        bytes.len() / zeros.len() == texture.texel_count(level) || (level, bytes.len()) == (0, 0)
    });
    let lack = || Lack::at(image.line, "an image whose data is not of its size");
    (is_whole && texture.level_count() == image.level_count).then_some(texture).ok_or_else(lack)
}

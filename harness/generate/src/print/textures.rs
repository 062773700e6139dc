//! Writes the declarations of textures and samplers.

use super::Printer;
use crate::descriptors::Slot;
use crate::textures::BoundTexture;
use crate::version::Since;

impl Printer<'_> {
    pub(super) fn texture(&mut self, index: usize) {
        let program = self.program;
        let BoundTexture { texture, variable, sampler } = program.textures[index];
        // Without bindings there is one texture, on the unit that a sampler starts with.
        if program.version.has(Since::BINDINGS) {
            let unit = Slot { set: 0, binding: program.texture_unit(index) };
            self.show(format_args!("layout({}) ", texture.slot.unwrap_or(unit)));
        }
        self.text(if program.version.is_es() { "uniform highp " } else { "uniform " });
        match sampler {
            Some(_) => self.show(format_args!(
                "{}texture{}",
                texture.format.scalar.prefix(),
                texture.shape
            )),
            None => self.show(texture.combined_type()),
        }
        self.show(format_args!(" {}", program[variable].name));
        self.sizes(program[variable].ty, program[variable].size_style);
        self.text(";\n");
        if let Some((sampler, slot)) = sampler.zip(texture.sampler.slot) {
            let ty = if texture.is_shadow() { "samplerShadow" } else { "sampler" };
            self.show(format_args!("layout({slot}) uniform {ty} {};\n", program[sampler].name));
        }
    }
}

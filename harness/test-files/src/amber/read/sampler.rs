//! `SAMPLER`.

use super::Reader;
use crate::amber::lexer::Parsed;
use crate::amber::names::{ADDRESS_MODES, BORDERS, COMPARE_FUNCTIONS, FILTERS, WRAPS};
use crate::{Filter, Sampling};

impl Reader<'_> {
    pub(super) fn sampler(&mut self) -> Parsed {
        let lexer = &mut self.lexer;
        let (line, name) = (lexer.line, lexer.name("a name")?);
        let mut it = Sampling::VULKAN;
        while let Some(word) = lexer.word() {
            match word {
                "MAG_FILTER" => it.magnify = Filter::new(lexer.choice(FILTERS)?, None),
                "MIN_FILTER" => it.minify = Filter::new(lexer.choice(FILTERS)?, Some(false)),
                "BORDER_COLOR" => (it.border, it.has_integer_border) = lexer.choice(BORDERS)?,
                "MIN_LOD" => it.detail_range[0] = lexer.float()?,
                "MAX_LOD" => it.detail_range[1] = lexer.float()?,
                "NORMALIZED_COORDS" => it.is_normalized = true,
                "UNNORMALIZED_COORDS" => (it.is_normalized, it.detail_range) = (false, [0.0; 2]),
                "COMPARE" => it.compares = lexer.switch()?,
                "COMPARE_OP" => it.compare = lexer.choice(COMPARE_FUNCTIONS)?,
                _ => match ADDRESS_MODES.iter().position(|mode| *mode == word) {
                    Some(axis) => it.wrap[axis] = lexer.choice(WRAPS)?,
                    None => return Err(lexer.unknown("option of a sampler", word)),
                },
            }
        }
        if !it.detail_range.is_sorted() {
            return Err(lexer.error("`MAX_LOD` is below `MIN_LOD`"));
        }
        self.script.samplers.add(line, name, it)
    }

    /// `# shakedown SAMPLER NAME MIPMAP_MODE FILTER LOD_BIAS BIAS`.
    pub(super) fn sampler_details(&mut self) -> Parsed {
        let lexer = &mut self.lexer;
        let index = self.script.samplers.find(lexer)?;
        let it = &mut self.script.samplers[index];
        if lexer.take("MIPMAP_MODE") {
            it.minify = Filter::new(it.minify.is_linear(), Some(lexer.choice(FILTERS)?));
        }
        if lexer.take("LOD_BIAS") {
            it.level_bias = lexer.float()?;
        }
        Ok(())
    }
}

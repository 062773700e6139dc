//! The commands that piglit lacks, and so reads as comments.

use std::fmt;

use super::Command;
use super::texture::{parse_size, stated_lengths};
use crate::mistake::Mistake;
use crate::words::{Listed, Spaced, Words};
use crate::{Directive, Pattern, Scalar, TexelBounds, Texture, TextureTarget, texel_bounds};

/// The word before the texels of a further level.
const NEXT_LEVEL: &str = "/";

impl Command {
    /// Reads a line of a script, if it is such a command.
    pub(crate) fn parse_own(line: &str) -> Result<Option<Self>, Mistake> {
        let comment = line.trim_start().strip_prefix('#').unwrap_or_default();
        let words = comment.split(|c: char| c.is_whitespace() || "(),".contains(c));
        match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            [Directive::MARK, "texture", ref rest @ ..] => parse_texture(Words(rest)).map(Some),
            [Directive::MARK, "probe", "texel", ref rest @ ..] => {
                parse_probe(Words(rest)).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whether it is one of these.
    pub fn is_beyond_piglit(&self) -> bool {
        match self {
            Self::CreateTexture { texture, .. } => texture.is_explicit(),
            other => matches!(other, Self::ProbeTexel { .. }),
        }
    }
}

fn parse_probe(mut words: Words) -> Result<Command, Mistake> {
    let unit = words.number("a unit")?;
    let mut coordinate = || words.number("a coordinate");
    let position = [coordinate()?, coordinate()?, coordinate()?];
    let bounds = texel_bounds::parse(&mut words)?;
    match words.0 {
        [] => Ok(Command::ProbeTexel { unit, position, bounds }),
        [word, ..] => Err(Mistake::unexpected("no more", word)),
    }
}

fn parse_texture(mut words: Words) -> Result<Command, Mistake> {
    let unit = words.number("a unit")?;
    let target = words.next("a target such as 2D", TextureTarget::from_word)?;
    let format = words.format()?;
    let Some((_, channels)) = format.storage() else {
        return Err(Mistake::unexpected("a format such as GL_RGBA32F", &format.to_string()));
    };
    let (size, missing) = (parse_size(target, &mut words)?, format.decode(&[]));
    let mut levels = Vec::new();
    for level in words.0.split(|&word| word == NEXT_LEVEL) {
        let (mut words, mut texels) = (Words(level), Vec::new());
        while texels.is_empty() || !words.0.is_empty() {
            let mut texel = missing;
            for value in &mut texel[..channels] {
                *value = words.scalar(format.kind())?;
            }
            // OpenGL may or may not clamp it.
            if format.is_depth() && !(0.0..=1.0).contains(&texel[0].to_f64()) {
                return Err(Mistake::unexpected("a depth from 0 to 1", &texel[0].to_string()));
            }
            texels.push(texel);
        }
        levels.push(texels);
    }
    Ok(Command::CreateTexture { unit, texture: Texture::explicit(target, size, format, levels) })
}

pub(super) fn write_probe(
    unit: u32,
    position: [u32; 3],
    bounds: &TexelBounds,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    write!(f, "# {} probe texel {unit} {} ", Directive::MARK, Listed(&position))?;
    texel_bounds::write(bounds, f)
}

pub(super) fn write_texture(unit: u32, it: &Texture, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Texture { target, format, pattern, .. } = it;
    write!(f, "# {} texture {unit} {target} {format} ", Directive::MARK)?;
    write!(f, "{}", Listed(&stated_lengths(it)))?;
    let Pattern::Texels(levels) = pattern else { return Ok(()) };
    let channels = format.storage().map_or(4, |it| it.1);
    for (level, texels) in levels.iter().enumerate() {
        if level > 0 {
            write!(f, " {NEXT_LEVEL}")?;
        }
        let mut texels = texels.iter().map(|texel| Spaced::<Scalar>(&texel[..channels]));
        texels.try_for_each(|texel| write!(f, " {texel}"))?;
    }
    Ok(())
}

//! The commands that create textures.

use std::fmt;

use super::Command;
use crate::words::{Listed, Words};
use crate::{Pattern, Texture, TextureFormat, TextureTarget};

/// Reads the words after `texture`.
pub(super) fn parse(kind: &str, mut words: Words) -> Result<Option<Command>, String> {
    let shadow = kind.strip_prefix("shadow").and_then(TextureTarget::from_word);
    let is_volume = kind == "rgbw" && words.take("3D");
    let is_known = matches!(kind, "rgbw" | "integer" | "miptree" | "checkerboard")
        || shadow.is_some_and(|target| target != TextureTarget::D3);
    if !is_known || words.0.first().is_some_and(|target| target.contains('D')) {
        return Ok(None);
    }
    let unit = words.number("a unit")?;
    if kind == "checkerboard" && words.number::<u32>("a level")? != 0 {
        return Ok(None);
    }
    let (width, height) = match (kind, shadow) {
        ("miptree", _) => (8, 8),
        _ if is_volume => (2, 2),
        (_, Some(TextureTarget::D1)) => (words.number("a width")?, 1),
        _ => (words.number("a width")?, words.number("a height")?),
    };
    let pattern = match (kind, shadow) {
        ("integer", _) => {
            Pattern::Coordinates { blue: words.number("blue")?, alpha: words.number("alpha")? }
        }
        ("miptree", _) => Pattern::Levels,
        ("checkerboard", _) => Pattern::Checkerboard([words.floats()?, words.floats()?]),
        (_, Some(target)) => Pattern::Depths(target),
        _ if is_volume => Pattern::Octants,
        _ => Pattern::Quadrants,
    };
    let format = match pattern {
        Pattern::Coordinates { .. } => words.format()?,
        Pattern::Quadrants if !words.0.is_empty() => words.format()?,
        Pattern::Depths(_) => TextureFormat::from_qualifier("depth_component"),
        _ => TextureFormat::from_qualifier("rgba8"),
    };
    Ok(Some(Command::CreateTexture { unit, texture: Texture { width, height, format, pattern } }))
}

pub(super) fn write(unit: u32, texture: &Texture, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Texture { width, height, format, pattern } = texture;
    let size = Listed(&[width, height]);
    match pattern {
        Pattern::Quadrants => write!(f, "texture rgbw {unit} {size} {format}"),
        Pattern::Coordinates { blue, alpha } => {
            write!(f, "texture integer {unit} {size} ({blue}, {alpha}) {format}")
        }
        Pattern::Checkerboard([even, odd]) => {
            write!(f, "texture checkerboard {unit} 0 {size} {} {}", Listed(even), Listed(odd))
        }
        Pattern::Levels => write!(f, "texture miptree {unit}"),
        Pattern::Octants => write!(f, "texture rgbw 3D {unit}"),
        Pattern::Depths(TextureTarget::D1) => write!(f, "texture shadow1D {unit} ({width})"),
        Pattern::Depths(target) => write!(f, "texture shadow{target} {unit} {size}"),
    }
}

//! The commands that create textures.

use std::fmt;

use super::Command;
use crate::mistake::Mistake;
use crate::words::{Listed, Spaced, Words};
use crate::{Pattern, Texture, TextureFormat, TextureTarget};

/// Reads the words after `texture`.
pub(super) fn parse(kind: &str, mut words: Words) -> Result<Option<Command>, Mistake> {
    use TextureTarget::{D1, D1Array, D2, D2Array, D3};

    if kind == "storage" {
        return parse_storage(words).map(Some);
    }
    let shadow = kind.strip_prefix("shadow").and_then(TextureTarget::from_word);
    // A pattern is here if the command says nothing of it, and a size likewise.
    let (target, pattern, size) = match (kind, shadow) {
        ("rgbw", _) if words.take("1D") => (D1, Some(Pattern::Stripes), Some([4, 1, 1])),
        ("rgbw", _) if words.take("3D") => (D3, Some(Pattern::Octants), Some([2; 3])),
        ("rgbw", _) if words.take("1DArray") => (D1Array, Some(Pattern::Layers), None),
        ("rgbw", _) if words.take("2DArray") => (D2Array, Some(Pattern::Layers), None),
        ("rgbw", _) if words.0.first().is_some_and(|it| it.contains('D')) => return Ok(None),
        ("rgbw", _) => (D2, Some(Pattern::Quadrants), None),
        ("junk", _) if words.take("2DArray") => (D2Array, Some(Pattern::Junk), None),
        ("miptree", _) => (D2, Some(Pattern::Levels), Some([8, 8, 1])),
        ("integer" | "checkerboard" | "quads", _) => (D2, None, None),
        (_, Some(target)) if target != D3 && !target.is_cube() && target.is_sampled() => {
            (target, Some(Pattern::Depths), None)
        }
        _ => return Ok(None),
    };
    let unit = words.number("a unit")?;
    if matches!(kind, "checkerboard" | "quads") && words.number::<u32>("a level")? != 0 {
        return Ok(None);
    }
    let [width, height, depth] = size.map_or_else(|| parse_size(target, &mut words), Ok)?;
    let pattern = match pattern {
        Some(pattern) => pattern,
        None if kind == "checkerboard" => Pattern::Checkerboard([words.floats()?, words.floats()?]),
        None if kind == "quads" => Pattern::Quads {
            square: [words.number("a width")?, words.number("a height")?],
            colors: [words.floats()?, words.floats()?, words.floats()?, words.floats()?],
        },
        None => Pattern::Coordinates { blue: words.number("blue")?, alpha: words.number("alpha")? },
    };
    let format = match pattern {
        Pattern::Coordinates { .. } => words.format()?,
        Pattern::Quadrants if !words.0.is_empty() => words.format()?,
        Pattern::Depths => TextureFormat::from_qualifier("depth_component"),
        _ => TextureFormat::from_qualifier("rgba8"),
    };
    let texture = Texture { target, width, height, depth, format, pattern };
    Ok(Some(Command::CreateTexture { unit, texture }))
}

fn parse_storage(mut words: Words) -> Result<Command, Mistake> {
    let unit = words.number("a unit")?;
    let target = words.next("a target such as 2D", TextureTarget::from_word)?;
    let (format, levels) = (words.format()?, words.number("a number of levels")?);
    let [width, height, depth] = parse_size(target, &mut words)?;
    let pattern = Pattern::Storage { levels };
    let texture = Texture { target, width, height, depth, format, pattern };
    Ok(Command::CreateTexture { unit, texture })
}

/// Whether a command gives the width, the height and the depth.
fn stated_axes(target: TextureTarget) -> [bool; 3] {
    [true, target.axes() > 1, target.axes() > 2 || target.is_array()]
}

pub(super) fn parse_size(target: TextureTarget, words: &mut Words) -> Result<[u32; 3], Mistake> {
    let mut size = [1, 1, if target.is_cube() { 6 } else { 1 }];
    for axis in (0..3).filter(|&axis| stated_axes(target)[axis]) {
        size[axis] =
            words.number(["a width", "a height", "a depth or a number of layers"][axis])?;
    }
    Ok(size)
}

/// What [`parse_size`] reads.
pub(super) fn stated_lengths(texture: &Texture) -> Vec<u32> {
    let axes = texture.size(0).into_iter().zip(stated_axes(texture.target));
    axes.filter_map(|(length, is_stated)| is_stated.then_some(length)).collect()
}

pub(super) fn write(unit: u32, texture: &Texture, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Texture { target, format, pattern, .. } = texture;
    let lengths = stated_lengths(texture);
    let size = Listed(&lengths);
    match pattern {
        Pattern::Quadrants => write!(f, "texture rgbw {unit} {size} {format}"),
        Pattern::Coordinates { blue, alpha } => {
            write!(f, "texture integer {unit} {size} ({blue}, {alpha}) {format}")
        }
        Pattern::Checkerboard([even, odd]) => {
            write!(f, "texture checkerboard {unit} 0 {size} {} {}", Listed(even), Listed(odd))
        }
        Pattern::Quads { square, colors } => {
            let colors = colors.each_ref().map(|color| Listed(color));
            write!(f, "texture quads {unit} 0 {size} {}{}", Listed(square), Spaced(&colors))
        }
        Pattern::Levels => write!(f, "texture miptree {unit}"),
        Pattern::Stripes | Pattern::Octants => write!(f, "texture rgbw {target} {unit}"),
        Pattern::Layers => write!(f, "texture rgbw {target} {unit} {size}"),
        Pattern::Junk => write!(f, "texture junk {target} {unit} {size}"),
        Pattern::Depths => write!(f, "texture shadow{target} {unit} {size}"),
        Pattern::Storage { levels } => {
            write!(f, "texture storage {unit} {target} {format} ({levels}{})", Spaced(&lengths))
        }
        Pattern::Texels(_) => super::own::write_texture(unit, texture, f),
    }
}

//! Writes and reads the layout of a stage, which ends the first line.

use std::fmt::{self, Write};

use super::lex::{Parsed, Tokens};
use crate::{DepthLayout, Modes, Primitive, Spacing, StageLayout, Winding, XFB_BUFFERS};

pub(super) fn write(out: &mut String, layout: &StageLayout) -> fmt::Result {
    let &StageLayout {
        local_size,
        // They follow their definitions.
        local_size_ids: _,
        input_primitive,
        output_primitive,
        max_vertices,
        max_primitives,
        invocations,
        vertices,
        spacing,
        winding,
        depth,
        xfb_strides,
        modes,
    } = layout;
    if let Some([x, y, z]) = local_size {
        write!(out, " local_size {x} {y} {z}")?;
    }
    for (word, primitive) in [("in", input_primitive), ("out", output_primitive)] {
        primitive.iter().try_for_each(|primitive| write!(out, " {word} {}", primitive.name()))?;
    }
    for (word, number) in [
        ("max_vertices", max_vertices),
        ("max_primitives", max_primitives),
        ("invocations", invocations),
        ("vertices", vertices),
    ] {
        number.iter().try_for_each(|number| write!(out, " {word} {number}"))?;
    }
    let words =
        [spacing.map(Spacing::name), winding.map(Winding::name), depth.map(DepthLayout::name)];
    words.iter().flatten().try_for_each(|word| write!(out, " {word}"))?;
    for (buffer, stride) in xfb_strides.iter().enumerate() {
        stride.iter().try_for_each(|stride| write!(out, " xfb_stride {buffer} {stride}"))?;
    }
    modes.iter_names().try_for_each(|(name, _)| write!(out, " {}", name.to_ascii_lowercase()))
}

/// The layout, and whether it says `precise`, which gives that flag to all arithmetic.
pub(super) fn read(tokens: &mut Tokens<'_>) -> Parsed<(StageLayout, bool)> {
    let (mut layout, mut is_precise) = (StageLayout::default(), false);
    while !matches!(tokens.peek().text, "file" | "spec" | "struct" | "const" | "global" | "fn" | "")
    {
        let word = tokens.take();
        match word.text {
            "local_size" => {
                layout.local_size = Some([tokens.number()?, tokens.number()?, tokens.number()?]);
            }
            "in" => layout.input_primitive = Some(primitive(tokens)?),
            "out" => layout.output_primitive = Some(primitive(tokens)?),
            "max_vertices" => layout.max_vertices = Some(tokens.number()?),
            "max_primitives" => layout.max_primitives = Some(tokens.number()?),
            "precise" => is_precise = true,
            "invocations" => layout.invocations = Some(tokens.number()?),
            "vertices" => layout.vertices = Some(tokens.number()?),
            "xfb_stride" => {
                let in_range = |text: &str| text.parse().ok().filter(|&it| it < XFB_BUFFERS);
                let buffer: usize = tokens.read("a feedback buffer", in_range)?;
                layout.xfb_strides[buffer] = Some(tokens.number()?);
            }
            text => {
                if let Some(spacing) = Spacing::from_name(text) {
                    layout.spacing = Some(spacing);
                } else if let Some(winding) = Winding::from_name(text) {
                    layout.winding = Some(winding);
                } else if let Some(depth) = DepthLayout::from_name(text) {
                    layout.depth = Some(depth);
                } else {
                    let mode = Modes::from_name(&text.to_ascii_uppercase());
                    layout.modes |=
                        mode.ok_or_else(|| word.unexpected("`struct`, `const`, `global` or `fn`"))?;
                }
            }
        }
    }
    Ok((layout, is_precise))
}

fn primitive(tokens: &mut Tokens<'_>) -> Parsed<Primitive> {
    tokens.read("a primitive", Primitive::from_name)
}

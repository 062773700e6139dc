//! One command in AmberScript's words, for a message.

use super::names::{COMPARISONS, word};
use super::number::{amber_decimal, step};
use crate::words::{Listed, Spaced};
use crate::{Area, Command, Draw, Rect};

impl Command {
    /// How a message quotes it, in a test that has a pipeline or in one that has none. A test keeps
    /// no names, so dots stand for them.
    pub fn quote(&self, is_amber: bool) -> String {
        let pixels = |Rect { x, y, width, height }, color: &[f32]| {
            let start = format!("EXPECT ... IDX {x} {y} SIZE {width} {height}");
            match color.iter().copied().map(step).collect::<Option<Vec<_>>>() {
                Some(steps) => format!("{start} EQ_{}{}", &"RGBA"[..color.len()], Spaced(&steps)),
                None => format!("EXPECT ... EQ{}", Spaced(color)),
            }
        };
        match *self {
            _ if !is_amber => self.to_string(),
            Self::ProbeBuffer { offset, comparison, value, .. } => {
                let comparison = word(COMPARISONS, comparison).unwrap_or_default();
                format!("EXPECT ... IDX {offset} {comparison} {}", amber_decimal(value))
            }
            Self::ProbePixels { area: Area::Pixel(at), ref color } => {
                pixels(Rect::pixel(at), color)
            }
            Self::ProbePixels { area: Area::Rect(rect), ref color } => pixels(rect, color),
            Self::ProbeDepth { depth, .. } => format!("EXPECT ... EQ {depth}"),
            Self::ProbeTexel { position, ref bounds, .. } => {
                let bounds = std::fmt::from_fn(|f| crate::texel_bounds::write(bounds, f));
                format!("EXPECT ... of the texel {}: {bounds}", Listed(&position))
            }
            Self::Compute(groups) => format!("RUN ...{}", Spaced(&groups)),
            Self::Draw(Draw::Arrays { .. }) => "RUN ... DRAW_ARRAY".into(),
            Self::Draw(_) => "RUN ... DRAW_RECT".into(),
            Self::Clear => "CLEAR".into(),
            Self::CreateTexture { .. } => "IMAGE".into(),
            Self::WriteAddress { .. } => "ADDRESS".into(),
            Self::WriteBuffer { .. } => "WRITE".into(),
            _ => self.to_string(),
        }
    }
}

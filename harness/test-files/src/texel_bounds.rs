//! What a probe asks of the channels of one texel.

use std::fmt;

use crate::mistake::Mistake;
use crate::words::Words;
use crate::{Observed, Scalar, ScalarType};

/// For each channel that is probed, its least and its greatest value, as a shader would load them.
pub type TexelBounds = [Option<[Scalar; 2]>; 4];

/// The word for a channel that is not probed.
const ANY: &str = "_";

/// The tightest bounds that every allowed value passes. A channel that is undefined or unknown has
/// none.
pub fn texel_bounds(texel: &[Observed; 4]) -> TexelBounds {
    let below = |bound: f64| match bound as f32 {
        nearest if f64::from(nearest) > bound => nearest.next_down(),
        nearest => nearest,
    };
    texel.each_ref().map(|channel| match *channel {
        Observed::Exact(value) => Some([value; 2]),
        Observed::Range(low, high) => Some([below(low), -below(-high)].map(Scalar::Float)),
        Observed::Undefined(_) | Observed::Unknown(_) => None,
    })
}

/// Reads a type, and then four of `_`, `VALUE` and `LEAST..GREATEST`.
pub(crate) fn parse(words: &mut Words) -> Result<TexelBounds, Mistake> {
    let of_texels = |word| ScalarType::from_name(word).filter(|it| it.size() == 4);
    let kind = words.next("float, int or uint", of_texels)?;
    let channel = |word: &str| {
        if word == ANY {
            return Some(None);
        }
        let (low, high) = word.split_once("..").unwrap_or((word, word));
        Some(Some([Scalar::parse(kind, low)?, Scalar::parse(kind, high)?]))
    };
    let mut bounds = [None; 4];
    for bound in &mut bounds {
        *bound = words.next("a value, a range such as 1..2, or _", channel)?;
    }
    Ok(bounds)
}

/// Writes what [`parse`] reads.
pub(crate) fn write(bounds: &TexelBounds, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, "{}", bounds.iter().flatten().next().map_or(ScalarType::FLOAT, |it| it[0].kind()))?;
    bounds.iter().try_for_each(|channel| match channel {
        None => write!(f, " {ANY}"),
        Some([low, high]) if low == high => write!(f, " {low}"),
        Some([low, high]) => write!(f, " {low}..{high}"),
    })
}

//! Spells outputs of any type as colours of four floats.

use shakedown_typed_tree::{Basic, Scalar};

use super::draw::Attachment;
use super::ports::{Leaf, Port};

/// A float holds this many bits of an integer exactly.
const PART_BITS: u32 = 16;

/// Up to four numbers.
#[derive(Clone, Default)]
pub(super) struct Slot {
    /// Expressions of floats and of their vectors.
    terms: Vec<String>,
    channels: u8,
}

impl Slot {
    pub(super) fn of_float(value: &str) -> Self {
        Self { terms: vec![value.to_owned()], channels: 1 }
    }

    /// An expression of the type `vec4`.
    pub(super) fn value(&self) -> String {
        match (&self.terms[..], self.channels) {
            ([whole], 4) => whole.clone(),
            (terms, channels) => {
                format!("vec4({}{})", terms.join(", "), ", 0.0".repeat(4 - usize::from(channels)))
            }
        }
    }

    pub(super) fn attachment(&self) -> Attachment {
        Attachment { kind: Scalar::FLOAT, channels: (1 << self.channels) - 1 }
    }
}

/// The slots of all that the shader may write of an output.
pub(super) fn of(port: &Port) -> Vec<Slot> {
    let mut slots = Vec::<Slot>::new();
    for (term, channels) in port.used().flat_map(terms) {
        match slots.last_mut().filter(|it| it.channels + channels <= 4) {
            Some(slot) => {
                slot.terms.push(term);
                slot.channels += channels;
            }
            None => slots.push(Slot { terms: vec![term], channels }),
        }
    }
    slots
}

/// Each with its number of floats.
fn terms(leaf: &Leaf) -> Vec<(String, u8)> {
    let Basic { scalar, columns, rows } = leaf.ty;
    let as_floats = |value: String, count: u8| match scalar {
        Scalar::FLOAT => (value, count),
        _ => (format!("{}({value})", Basic::vector(Scalar::FLOAT, count)), count),
    };
    let mut terms = Vec::new();
    for column in 0..columns {
        let path = if columns > 1 { format!("{}[{column}]", leaf.path) } else { leaf.path.clone() };
        let named = (0..rows).filter(|row| leaf.named >> (column * rows + row) & 1 == 1);
        if scalar.is_floating() && named.clone().count() == usize::from(rows) {
            terms.push(as_floats(path, rows));
            continue;
        }
        for row in named.map(usize::from) {
            let value =
                if rows > 1 { format!("{path}.{}", &"xyzw"[row..=row]) } else { path.clone() };
            if scalar.is_floating() || leaf.is_reduced {
                terms.push(as_floats(value, 1));
            } else {
                terms.extend(parts(&value, scalar).map(|it| (it, 1)));
            }
        }
    }
    terms
}

/// An integer as exact floats, the lowest bits first.
fn parts(value: &str, scalar: Scalar) -> impl Iterator<Item = String> {
    (0..scalar.bits()).step_by(PART_BITS as usize).map(move |shift| match shift {
        _ if scalar.is_small() => format!("float(int({value}))"),
        0 => format!("float(int({value}) & 0xffff)"),
        _ => format!("float(int({value} >> {shift}) & 0xffff)"),
    })
}

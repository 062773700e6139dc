//! The spellings that the printer and the parser share.

use std::fmt::{self, Display, Write};

use crate::{Decorations, Lane, Numeric, Opaque, Scalar};

/// The opaque types that are one word.
pub(super) const PLAIN_OPAQUES: [(&str, Opaque); 6] = [
    ("atomic_uint", Opaque::AtomicCounter),
    ("sampler_state", Opaque::SamplerState { shadow: false }),
    ("shadow_state", Opaque::SamplerState { shadow: true }),
    ("acceleration_structure", Opaque::AccelerationStructure),
    ("ray_query", Opaque::RayQuery),
    ("string", Opaque::String),
];

/// The words that say which specialisation constants give the work-group size.
pub(super) const LOCAL_SIZES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

pub(super) fn numeric_named(word: &str) -> Option<Numeric> {
    Scalar::ALL.into_iter().find_map(|kind| {
        let ty = match word.strip_prefix(kind.prefix()).map(str::as_bytes) {
            _ if word == kind.name() => Numeric::scalar(kind),
            Some(&[b'v', b'e', b'c', rows @ b'2'..=b'4']) => Numeric::vector(kind, rows - b'0'),
            Some(&[b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']) => {
                Numeric::matrix(kind, columns - b'0', rows - b'0')
            }
            _ => return None,
        };
        ty.is_valid().then_some(ty)
    })
}

/// What follows the digits of a literal.
fn suffix(kind: Scalar) -> &'static str {
    match kind {
        Scalar::BOOL | Scalar::INT | Scalar::FLOAT => "",
        Scalar::UINT => "u",
        Scalar::FLOAT16 => "hf",
        Scalar::DOUBLE => "lf",
        Scalar::Int(_) | Scalar::Uint(_) => kind.prefix(),
    }
}

/// The literal that gives exactly this component, if there is one: not for poison, a NaN or an
/// infinity.
pub(super) fn literal(kind: Scalar, lane: Lane) -> Option<String> {
    let bits = lane.bits().filter(|bits| bits.unbounded_shr(kind.bits()) == 0)?;
    let digits = match kind {
        Scalar::Bool => (bits < 2).then(|| (bits == 1).to_string())?,
        Scalar::Int(_) | Scalar::Uint(_) => lane.integer(kind)?.to_string(),
        Scalar::Float(width) => {
            let value = lane.real(width).filter(|it| it.is_finite())?;
            if kind == Scalar::DOUBLE {
                format!("{value:?}")
            } else {
                format!("{:?}", value as f32)
            }
        }
    };
    Some(digits + suffix(kind))
}

pub(super) fn parse_literal(word: &str) -> Option<(Scalar, Lane)> {
    if let Ok(value) = word.parse::<bool>() {
        return Some((Scalar::BOOL, value.into()));
    }
    let (digits, written) = word.split_at(word.find(['u', 'i', 'h', 'l']).unwrap_or(word.len()));
    let kind = match written {
        "" if digits.contains(['.', 'e']) => Scalar::FLOAT,
        "" => Scalar::INT,
        _ => Scalar::ALL.into_iter().find(|&kind| suffix(kind) == written)?,
    };
    let Scalar::Float(width) = kind else {
        let number: i128 = digits.parse().ok()?;
        let lane = Lane::from_number(number as i64, kind);
        return (lane.integer(kind) == Some(number)).then_some((kind, lane));
    };
    // By way of a double, a `float` would be rounded twice.
    let lane = match kind {
        Scalar::FLOAT => digits.parse::<f32>().ok()?.into(),
        _ => Lane::from_real(digits.parse().ok()?, width),
    };
    lane.real(width)?.is_finite().then_some((kind, lane))
}

/// The decorations that take a number, by name.
pub(super) fn numbered(decorations: &mut Decorations) -> [(&'static str, &mut Option<u32>); 12] {
    let Decorations {
        set,
        binding,
        location,
        component,
        index,
        offset,
        align,
        stream,
        xfb_buffer,
        xfb_offset,
        input_attachment_index,
        reference_align,
        format: _,
        precision: _,
        qualifiers: _,
        usage: _,
    } = decorations;
    [
        ("set", set),
        ("binding", binding),
        ("location", location),
        ("component", component),
        ("index", index),
        ("offset", offset),
        ("align", align),
        ("stream", stream),
        ("xfb_buffer", xfb_buffer),
        ("xfb_offset", xfb_offset),
        ("input_attachment_index", input_attachment_index),
        ("reference_align", reference_align),
    ]
}

/// A name with each byte outside `[A-Za-z0-9_]` written as `\` and two hex digits.
pub(super) fn escaped(name: &str) -> impl Display {
    fmt::from_fn(move |formatter| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if name.bytes().all(is_plain) {
            return formatter.write_str(name);
        }
        name.bytes().try_for_each(|byte| {
            if is_plain(byte) {
                formatter.write_char(byte.into())
            } else {
                write!(formatter, "\\{byte:02x}")
            }
        })
    })
}

/// Undoes [`escaped`], and drops the `.1` that tells equal names apart.
pub(super) fn unescaped(spelling: &str) -> Option<String> {
    let mut pieces = spelling.split('.').next()?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

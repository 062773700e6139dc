//! Literal arguments: mostly inside a builtin's domain, and otherwise at the edges of their type.

use crate::builtins::Domain;
use crate::choices::Choices;
use crate::scalar::Scalar;
use crate::types::Basic;

const EDGE_WORDS: [u32; 12] = [
    0,
    1,
    31,
    32,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_0001,
    0xffff_ffff,
    0x8000_7fff,
    0x3c00_7bff,
    0x7f80_0000,
    0x0080_0000,
];

/// Magnitudes at which rounding, packing, conversion or range reduction changes course.
const EDGE_REALS: [f64; 16] = [
    0.0,
    1.0,
    0.5,
    1.5,
    2.5,
    0.499_999_97,
    0.999_999_94,
    std::f64::consts::PI,
    127.0,
    65_504.0,
    8_388_607.5,
    16_777_216.0,
    2_147_483_648.0,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    1e-40,
];

pub(super) fn literal(choices: &mut Choices, ty: Basic, domain: Domain) -> String {
    let has_edges = choices.one_in(4);
    let count = if choices.one_in(4) { 1 } else { ty.components() };
    let mut component = || {
        let is_edge = has_edges && (count == 1 || choices.one_in(2));
        match ty.scalar {
            Scalar::BOOL => choices.one_in(2).to_string(),
            Scalar::INT => word(choices, domain, is_edge).cast_signed().to_string(),
            Scalar::UINT => format!("{}u", word(choices, domain, is_edge)),
            Scalar::FLOAT => format!("{:?}", real(choices, domain, is_edge) as f32),
            Scalar::DOUBLE => format!("{:?}lf", real(choices, domain, is_edge)),
            sized => unreachable!("OpenGL has no {sized}"),
        }
    };
    let components = (0..count).map(|_| component()).collect::<Vec<_>>().join(", ");
    if ty.is_scalar() { components } else { format!("{ty}({components})") }
}

fn word(choices: &mut Choices, domain: Domain, is_edge: bool) -> u32 {
    match domain {
        _ if is_edge => choices.pick(&EDGE_WORDS),
        Domain::BitPosition | Domain::Low => choices.below(17),
        Domain::High => 16 + choices.below(200),
        // Normal numbers, as two halves, as a float and as the top of a double.
        Domain::FloatBits => choices.word() & 0x8fff_8fff | 0x3000_3000,
        Domain::Moderate => choices.below(17).wrapping_sub(8),
        _ if choices.one_in(2) => choices.word(),
        _ => choices.below(17).wrapping_sub(4),
    }
}

fn real(choices: &mut Choices, domain: Domain, is_edge: bool) -> f64 {
    let sign = if choices.one_in(3) { -1.0 } else { 1.0 };
    if is_edge {
        return sign * choices.pick(&EDGE_REALS);
    }
    // Sixteenths are exact and twentieths are not.
    let steps = choices.pick(&[16, 16, 20]);
    let fraction = f64::from(1 + choices.below(steps - 1)) / f64::from(steps);
    let whole = f64::from(choices.pick(&[0, 0, 1, 1, 2, 3, 7, 100]));
    match domain {
        Domain::Unit | Domain::Low => sign * fraction,
        Domain::Positive => whole + fraction,
        Domain::AboveOne | Domain::High => 1.0 + whole + fraction,
        Domain::Moderate => sign * (whole % 4.0 + fraction),
        _ => sign * (whole + fraction),
    }
}

//! Between the numbers of a script and those of the reference.

use shakedown_reference as reference;
use shakedown_reference::ExactValue;
use shakedown_test_files::{FloatWidth, Scalar, ScalarType};

pub(crate) fn shader_type(ty: ScalarType) -> reference::ScalarType {
    match ty {
        ScalarType::INT => reference::ScalarType::INT,
        ScalarType::UINT => reference::ScalarType::UINT,
        ScalarType::FLOAT => reference::ScalarType::FLOAT,
        ScalarType::DOUBLE => reference::ScalarType::DOUBLE,
        ScalarType::INT8 => reference::ScalarType::INT8,
        ScalarType::UINT8 => reference::ScalarType::UINT8,
        ScalarType::INT16 => reference::ScalarType::INT16,
        ScalarType::UINT16 => reference::ScalarType::UINT16,
        ScalarType::INT64 => reference::ScalarType::INT64,
        ScalarType::UINT64 => reference::ScalarType::UINT64,
        ScalarType::FLOAT16 => reference::ScalarType::FLOAT16,
    }
}

/// The kind of number that sets or probes a component of this type. A script has no Booleans, and
/// takes an `int` for one.
pub fn script_kind(ty: reference::ScalarType) -> ScalarType {
    ScalarType::ALL.into_iter().find(|&kind| shader_type(kind) == ty).unwrap_or(ScalarType::INT)
}

pub(crate) fn input(value: Scalar) -> ExactValue {
    ExactValue { ty: shader_type(value.kind()), bits: value.to_bits() }
}

/// The closest numbers of a type that have all of its values from `low` to `high` between them.
pub(crate) fn enclosing(ty: ScalarType, low: f64, high: f64) -> [Scalar; 2] {
    match ty {
        ScalarType::Floating(FloatWidth::W32) => {
            [round_down(low), -round_down(-high)].map(Scalar::Float)
        }
        ScalarType::Floating(FloatWidth::W16) => {
            [half_below(low), -half_below(-high)].map(|end| Scalar::from_f64(ty, end))
        }
        ScalarType::Floating(FloatWidth::W64) => [low, high].map(Scalar::Double),
        ScalarType::Signed(_) | ScalarType::Unsigned(_) => {
            [low.floor(), high.ceil()].map(|end| Scalar::from_f64(ty, end))
        }
    }
}

/// The greatest half that is not above `bound`.
fn half_below(bound: f64) -> f64 {
    let nearest = Scalar::from_f64(ScalarType::FLOAT16, bound);
    if nearest.to_f64() <= bound {
        return nearest.to_f64();
    }
    let bits = if nearest.to_f64() > 0.0 {
        nearest.to_bits() - 1
    } else {
        (nearest.to_bits() | 0x8000) + 1
    };
    Scalar::from_bits(ScalarType::FLOAT16, bits).to_f64()
}

fn round_down(bound: f64) -> f32 {
    let nearest = bound as f32;
    if f64::from(nearest) > bound { nearest.next_down() } else { nearest }
}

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
    }
}

/// A script has no Booleans, and takes an `int` for one.
pub(crate) fn script_type(ty: reference::ScalarType) -> ScalarType {
    match ty {
        reference::ScalarType::BOOL | reference::ScalarType::INT => ScalarType::INT,
        reference::ScalarType::UINT => ScalarType::UINT,
        reference::ScalarType::FLOAT => ScalarType::FLOAT,
        reference::ScalarType::DOUBLE => ScalarType::DOUBLE,
        _ => unreachable!("the reference refuses a sampler of such a type"),
    }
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
        ScalarType::Floating(FloatWidth::W64) => [low, high].map(Scalar::Double),
        ScalarType::Signed(_) | ScalarType::Unsigned(_) => {
            [low.floor(), high.ceil()].map(|end| Scalar::from_f64(ty, end))
        }
    }
}

fn round_down(bound: f64) -> f32 {
    let nearest = bound as f32;
    if f64::from(nearest) > bound { nearest.next_down() } else { nearest }
}

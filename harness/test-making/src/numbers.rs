//! GLSL's types and values as a script spells them.

use shakedown_test_files::{Scalar as Number, ScalarType, ValueType};
use shakedown_typed_tree::{Basic, Scalar};

/// The kind of number that sets or probes a component of this type. Scripts lack the widths that
/// only Vulkan has, which get the nearest kind.
pub fn script_kind(scalar: Scalar) -> ScalarType {
    match scalar {
        Scalar::Bool | Scalar::Int(_) => ScalarType::INT,
        Scalar::Uint(_) => ScalarType::UINT,
        Scalar::FLOAT16 | Scalar::FLOAT => ScalarType::FLOAT,
        Scalar::DOUBLE => ScalarType::DOUBLE,
    }
}

/// Whether one number of a script is one component of this type.
pub(crate) fn is_in_scripts(scalar: Scalar) -> bool {
    script_kind(scalar).size() == scalar.bytes()
}

/// The type that a `uniform` command or a column of vertex data gives for a variable of this type.
pub fn script_type(basic: Basic) -> ValueType {
    ValueType { kind: script_kind(basic.scalar), columns: basic.columns, rows: basic.rows }
}

/// `value` for a component of this type.
pub fn script_number(value: f64, scalar: Scalar) -> Number {
    Number::from_f64(script_kind(scalar), value)
}

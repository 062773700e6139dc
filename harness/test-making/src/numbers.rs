//! GLSL's types and values as a script spells them.

pub use shakedown_reference_machine::script_kind;
use shakedown_test_files::{Scalar as Number, ValueType};
use shakedown_typed_tree::{Basic, Scalar};

/// The type that a `uniform` command or a column of vertex data gives for a variable of this type.
pub fn script_type(basic: Basic) -> ValueType {
    ValueType { kind: script_kind(basic.scalar), columns: basic.columns, rows: basic.rows }
}

/// `value` for a component of this type.
pub fn script_number(value: f64, scalar: Scalar) -> Number {
    Number::from_f64(script_kind(scalar), value)
}

//! Tests of the defaults that the options give to specialisation constants.

use shakedown_check::analyze;
use shakedown_syntax::{Diagnostics, Environment, Options, Stage};
use shakedown_typed_tree::{Modes, Unit};

use crate::messages;

fn vulkan(text: &str, values: &[(u32, &str)], lenient: bool) -> (Unit, Diagnostics) {
    let values: Vec<_> = values.iter().map(|&(id, value)| (id, value.to_string())).collect();
    let mut options = Options::new(Stage::Compute);
    (options.environment, options.specialization) = (Environment::Vulkan, &values);
    options.lenient = lenient;
    let head = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    analyze(&format!("{head}{text}"), &options)
}

#[test]
fn a_given_value_is_the_new_default() {
    let cases = [
        ("int", "0x10", 16),
        ("uint", "7u", 7),
        ("bool", "true", 1),
        ("uint8_t", "255", 255),
        ("int16_t", "+3", 3),
        ("uint64_t", "9", 9),
    ];
    for (ty, value, length) in cases {
        let text = format!("layout(constant_id = 3) const {ty} n = {ty}(0); float a[int(n)];");
        let (unit, diagnostics) = vulkan(&text, &[(3, "2"), (3, value), (4, "?")], false);
        assert_eq!(messages(&diagnostics), [""; 0], "{ty}");
        let size = unit.types.array_size(unit[unit.globals[1]].ty).unwrap();
        assert_eq!((size.value, size.specialized.is_some()), (length, true), "{ty}");
    }
}

#[test]
fn a_value_of_another_type_is_refused() {
    let cases = [
        ("int", "1.5"),
        ("int", "2147483648"),
        ("uint", "-1"),
        ("int8_t", "128"),
        ("bool", "2"),
        ("float", "inf"),
        ("float", ""),
        ("float16_t", "1e5"),
    ];
    for (ty, value) in cases {
        let text = format!("layout(constant_id = 0) const {ty} n = {ty}(0);");
        let expected = format!("specialisation constant 0 is given `{value}`, which is no `{ty}`");
        assert_eq!(messages(&vulkan(&text, &[(0, value)], false).1), [expected]);
    }
}

#[test]
fn a_given_value_sizes_the_work_group() {
    let text = "layout(local_size_x_id = 0, local_size_y = 2, local_size_z_id = 1) in;";
    let (unit, _) = vulkan(text, &[(0, "64")], false);
    assert_eq!(unit.local_size, Some([64, 2, 1]));
    assert_eq!(unit.local_size_ids.map(|id| id.is_some()), [true, false, true]);
    let (_, diagnostics) = vulkan(text, &[(1, "0")], false);
    assert_eq!(messages(&diagnostics), ["specialisation constant 1 must be from 1 to 64 here"]);
}

#[test]
fn only_leniency_stands_in_for_a_local_size() {
    for lenient in [false, true] {
        let (unit, diagnostics) = vulkan("void main() {}", &[], lenient);
        assert_eq!(unit.layout.modes.contains(Modes::DEFAULT_LOCAL_SIZE), lenient);
        assert_eq!(messages(&diagnostics).len(), usize::from(lenient));
        assert!(!diagnostics.has_errors());
    }
}

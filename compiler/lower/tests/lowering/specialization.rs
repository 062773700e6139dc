//! Specialisation constants, which the interpreter runs at their defaults.

use shakedown_ir::{Opcode, SpecKind};
use shakedown_syntax::Stage;

use super::{check_vulkan, instructions, run, vulkan, vulkan_program};

const CONSTANTS: &str = "layout(constant_id = 1) const int n = 3;
layout(constant_id = 2) const bool b = true; layout(constant_id = 3) const float x = 1.5;";

#[test]
fn what_spirv_can_express_takes_no_instruction() {
    for (expression, expected) in [
        ("n", 3),
        ("(n * 4 + 1) % 5 << 2", 12),
        ("b && n > 2 ? -n : ~n", -3),
        ("ivec3(n, 1, b).zyx.x + int(uvec2(n) == uvec2(3))", 2),
        ("int[](7, n)[1]", 3),
    ] {
        let source = format!(
            "{CONSTANTS} layout(location = 0) out int o; void main() {{ o = {expression}; }}"
        );
        let shader = vulkan(Stage::Fragment, "", &source);
        let opcodes: Vec<_> = instructions(&shader).map(|it| it.opcode()).collect();
        let [&Opcode::Specialized(spec), Opcode::Store(_)] = opcodes[..] else {
            panic!("{shader}")
        };
        assert_eq!(shader.constants[shader.spec(spec).default].integer(), Some(expected));
        assert_ne!(shader.spec(spec).kind, SpecKind::Constant, "{expression}");
    }
}

#[test]
fn the_rest_is_computed() {
    let derived = format!("{CONSTANTS} const float y = x * 4.0; float z = y + float(n);");
    check_vulkan(
        "",
        &[
            (&derived, "put(y); put(z); put(max(n, 5)); put(int[](4, 5, 6, 7)[n]);", &[6, 9, 5, 7]),
            (&derived, "switch (zero) { case 1: const float w = y * 2.0; case 0: put(w); }", &[12]),
            (&derived, "put(n + 1 + zero + n); put(ivec2(n, 9)[zero + 1]);", &[7, 9]),
        ],
    );
}

#[test]
fn specialised_lengths_size_arrays() {
    check_vulkan(
        "",
        &[(
            CONSTANTS,
            "int a[n * 2]; for (int i = 0; i < a.length(); i++) a[i] = i; put(a[5]); put(a[zero++].x);",
            &[5, 0],
        )],
    );
}

#[test]
fn the_work_group_size_is_made_of_the_constants_of_the_layout() {
    let source = "layout(local_size_x = 4, local_size_x_id = 7, local_size_y = 2) in;
        shared int a[gl_WorkGroupSize.x]; void main() { a[0] = 1; }";
    let shader = vulkan(Stage::Compute, "", source);
    let [(7, leaf)] = shader.spec_leaves()[..] else { panic!("{shader}") };
    assert_eq!(shader.layout.local_size_ids, [Some(leaf), None, None]);
    let (_, array) = shader.globals.iter().find(|(_, global)| global.name == "a").unwrap();
    let element = shakedown_ir::Type::INT;
    let expected = shakedown_ir::Aggregate::SpecializedArray { element, length: leaf };
    assert_eq!(shader.types.aggregate(array.ty), Some(&expected));
}

#[test]
fn long_chains_of_constants_take_linear_time_and_no_stack() {
    let step = |at| {
        format!(
            "const int n{} = n{at} + n{at}; const float x{0} = x{at} + x{at} - x{at};\n",
            at + 1
        )
    };
    let chain: String = (0..3000).map(step).collect();
    let declarations = format!("{CONSTANTS} const int n0 = n; const float x0 = x; {chain}");
    let body = format!("put(n3000); put(x3000 * 2.0); put(n{});", " + 1".repeat(5000));
    assert_eq!(run(&vulkan_program("", &declarations, &body)), [0, 3, 5003]);
}

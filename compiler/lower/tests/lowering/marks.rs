//! Flags, hints and source lines.

use shakedown_ir::{BranchHint, Flags, LoopHint, Op, Opcode, Shader};
use shakedown_syntax::{Options, Stage};

use super::{instructions, vulkan};

fn fragment(declarations: &str, body: &str) -> Shader {
    let source = format!(
        "layout(location = 0) in float a; layout(location = 1) in mediump float m;
        layout(location = 0) out float o; {declarations} void main() {{ {body} }}"
    );
    vulkan(Stage::Fragment, "EXT_control_flow_attributes EXT_control_flow_attributes2", &source)
}

/// The constant right operands of the operations that have `flag`, which tell those apart.
fn marked(shader: &Shader, flag: Flags) -> Vec<u32> {
    let operations = instructions(shader)
        .filter(|it| matches!(it.opcode(), Opcode::Op(_)) && it.flags().contains(flag));
    let number = |it: &shakedown_ir::Instruction| {
        let lane = shader.constants[it.operands().get(1)?.constant()?].lanes()?[0];
        Some(f32::from_bits(lane.bits()? as u32) as u32)
    };
    operations.filter_map(number).collect()
}

#[test]
fn precise_covers_what_feeds_it_and_nothing_else() {
    let cases: &[(&str, &str, &[u32])] = &[
        ("", "precise float p = a * 1. + 2.; o = p * 3.;", &[1, 2]),
        ("precise o;", "float t = a * 1., u = a * 2.; o = t + 3.;", &[1, 3]),
        ("precise o;", "float t = a * 1.; t = a * 2.; o = t; t = a * 3.;", &[2]),
        ("precise o;", "float t = a * 1.; if (a * 2. > 0.) t = a * 3.; o = t;", &[1, 3]),
        ("precise o;", "o = a * 1. > 0. ? a * 2. : a * 3.;", &[2, 3]),
        (
            "precise o;",
            "float t = a, u = a; while (a > 0.) { o = t; t = u * 1.; u = a * 2.; }",
            &[1, 2],
        ),
        ("precise o; struct S { float x, y; };", "S s = S(a * 1., a * 2.), t = s; o = t.y;", &[2]),
        (
            "precise o;",
            "vec3 v; v.x = a * 1.; v.y = a * 2.; v.z = a * 3.; o = dot(v.xz, v.zx);",
            &[1, 3],
        ),
        ("precise o;", "float t[2]; t[0] = a * 1.; t[1] = a * 2.; o = t[int(a * 3.)];", &[1, 2]),
        ("precise o; float f(float x) { return x * 1.; }", "o = f(a * 2.);", &[2]),
        ("precise o; void f(float x, out float y) { y = x * 1.; }", "f(a * 2., o);", &[2]),
        ("void f(precise out float y) { y = a * 1.; }", "f(o); o *= 2.;", &[1]),
        ("struct S { precise float x; float y; };", "S s; s.x = a * 1.; s.y = a * 2.;", &[1]),
        ("struct S { float x; precise float y; };", "S s[1] = S[](S(a * 1., a * 2.));", &[2]),
        (
            "struct S { precise float x; }; struct T { S s; float y; };",
            "T t = T(S(a * 1.), a * 2.);",
            &[1],
        ),
        ("precise float f(float x) { return x * 1.; }", "o = f(a * 2.);", &[1]),
        ("layout(binding = 0) buffer B { precise float p; float q; };", "p += 1.; q += 2.;", &[1]),
    ];
    for &(declarations, body, expected) in cases {
        let shader = fragment(declarations, body);
        assert_eq!(marked(&shader, Flags::PRECISE), expected, "{declarations} {body}");
    }
}

#[test]
fn a_precise_call_of_a_builtin_has_a_body_of_its_own() {
    let shader = fragment("", "precise float p = mix(a, a, a); o = mix(p, a, a);");
    let is_precise = |it: &shakedown_ir::Instruction| {
        let &Opcode::Call(callee) = it.opcode() else { return None };
        let body = shader.functions[callee].value_arena().iter();
        let mut products = body.filter(|(_, it)| *it.opcode() == Opcode::Op(Op::Mul));
        Some(products.all(|(_, it)| it.flags().contains(Flags::PRECISE)))
    };
    assert_eq!(instructions(&shader).filter_map(is_precise).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_search_that_runs_out_of_steps_misses_nothing() {
    let declare: String = (0..1500).map(|at| format!("float t{at} = a; t{at} = a * 1.;")).collect();
    let sum: String = (0..1500).map(|at| format!("o += t{at};")).collect();
    assert_eq!(marked(&fragment("precise o;", &(declare + &sum)), Flags::PRECISE), [1; 1500]);
}

#[test]
fn relaxed_follows_the_precision_of_each_operation() {
    let cases: &[(&str, &str, &[u32])] = &[
        ("", "o = m * 1. + a * 2.;", &[1]),
        ("", "o = (m * 1. * 2. * a) * 3.;", &[1, 2]),
        ("", "mediump float t = a * 1.; t *= 2.; o *= 3.;", &[2]),
        ("mediump float f(float x) { return x * 1.; }", "o = f(a * 2.) * 3.;", &[3]),
    ];
    for &(declarations, body, expected) in cases {
        assert_eq!(marked(&fragment(declarations, body), Flags::RELAXED), expected, "{body}");
    }
}

#[test]
fn nothing_cuts_a_highp_operand_short() {
    for (body, relaxed) in [
        ("mediump float t = m; t += a;", 2),
        ("bitCount(int(a));", 0),
        ("textureProj(s, vec4(a));", 2),
        ("float whole; modf(m, whole);", 1),
    ] {
        let shader = fragment("layout(binding = 0) uniform lowp sampler2D s;", body);
        let main = &shader.functions[shader.entry_point.unwrap()];
        let values = main.values().map(|value| &main[value]);
        let values = values.filter(|it| it.ty() != shakedown_ir::Type::Void);
        let count = values.filter(|it| it.flags().contains(Flags::RELAXED)).count();
        assert_eq!(count, relaxed, "{shader}");
    }
}

#[test]
fn attributes_become_hints() {
    let body = "[[flatten]] if (a > 0.) o = 1.; else [[dont_flatten]] if (a < 0.) o = 2.;
        [[unroll, max_iterations(4)]] for (;;) break;";
    let shader = fragment("", body);
    let main = &shader.functions[shader.entry_point.unwrap()];
    let branches: Vec<_> = main.if_arena().iter().filter_map(|(_, it)| it.hint()).collect();
    assert_eq!(branches, [BranchHint::Flatten, BranchHint::DontFlatten]);
    let loops: Vec<_> = main
        .loop_arena()
        .iter()
        .flat_map(|(_, it)| it.hints().iter().collect::<Vec<_>>())
        .collect();
    assert_eq!(loops, [(LoopHint::Unroll, None), (LoopHint::MaxIterations, Some(4))]);
}

#[test]
fn each_instruction_has_the_line_of_its_expression() {
    let source = "#version 450\nin float a; out float o; void main() {\no =\n-a +\nsin(\na);\n}";
    let (unit, _) = shakedown_check::analyze(source, &Options::new(Stage::Fragment));
    let locate = |offset: u32| ("a.frag", source[..offset as usize].split('\n').count() as u32);
    let shader = shakedown_lower::lower_with_lines(&unit, Some(&locate));
    let lines: Vec<_> = instructions(&shader).map(|it| it.line().unwrap().line()).collect();
    assert_eq!((lines, &shader.files[..]), (vec![4, 4, 6, 5, 4, 3], &["a.frag".to_owned()][..]));
    assert!(instructions(&shakedown_lower::lower(&unit)).all(|it| it.line().is_none()));
}

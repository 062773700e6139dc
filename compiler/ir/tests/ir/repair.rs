//! SSA repair.

use shakedown_ir::{Cursor, Opcode, parse, validate, validate_except_dominance};

use crate::{assert_is, edit, shader};

#[test]
fn a_new_way_out_of_a_loop_gives_the_value_of_the_last_round() {
    let mut shader = shader(
        "fn @f(): int { loop { if true { b: return 0 } %0: int = add 1, 2 \n break } return %0 }",
    );
    let (mut editor, blocks, _) = edit(&mut shader);
    editor.remove_jump(blocks[2]).unwrap();
    editor.add_jump(blocks[2], shakedown_ir::Jump::Break, None).unwrap();
    editor.remove_jump(blocks[4]).unwrap();
    assert_eq!(validate_except_dominance(editor.shader()), Ok(()));
    assert_eq!(validate(editor.shader()).unwrap_err().kind(), "not-dominated");

    assert_eq!((editor.repair_ssa(), editor.repair_ssa()), (Ok(1), Ok(0)));
    assert_is(
        &shader,
        "fn @f(): int { a: loop { %1: int = phi a: int(poison), c: %0
            if true { break } c: %0: int = add 1, 2 } return %1 }",
    );
}

#[test]
fn a_value_made_of_itself_reads_its_previous_round() {
    let mut shader = shader("fn @f() { loop { %0: int = add 1, 2 \n %1: int = add %0, 3 } }");
    let (mut editor, _, values) = edit(&mut shader);
    editor.replace(values[0], values[1].into()).unwrap();
    assert_eq!(editor.repair_ssa(), Ok(1));
    assert_is(
        &shader,
        "fn @f() { a: loop { b: %0: int = phi a: int(poison), b: %1 \n %1: int = add %0, 3 } }",
    );
}

#[test]
fn a_value_of_a_detached_region_is_poison() {
    let mut shader = shader("fn @f(): int { %0: int = add 1, 2 \n return %0 }");
    let (mut editor, _, values) = edit(&mut shader);
    editor.extract(Cursor::Before(values[0]), Cursor::After(values[0])).unwrap();
    assert_eq!(editor.repair_ssa(), Ok(1));
    assert!(matches!(editor.function()[values[0]].opcode(), Opcode::Op(_)));
    assert_is(&shader, "fn @f(): int { return int(poison) }");
}

#[test]
fn a_specialisation_constant_stays_constant() {
    let text = |again: &str, size: &str| {
        format!(
            "spec ^n: uint = id 0 .n 4u
             fn @f() {{
               if true {{ %n: uint = specialized ^n }}
               {again}
               %sum: int = device.subgroupClusteredAdd 1, {size}
             }}"
        )
    };
    let mut shader = parse(&format!("shader compute 450 {}", text("", "%n"))).unwrap();
    assert_eq!(edit(&mut shader).0.repair_ssa(), Ok(1));
    assert_is(&shader, &text("%again: uint = specialized ^n", "%again"));
}

//! The builder that lowering uses.

use shakedown_ir::{Builder, EditError, Function, Jump, Op, Shader, Type, TypeError};

use crate::{assert_is, shader};

fn build(body: impl FnOnce(&mut Builder<'_>)) -> (Shader, Result<(), EditError>) {
    let mut shader = shader("");
    let id = shader.functions.add(Function::new("f", vec![Type::BOOL], Type::INT));
    let mut builder = Builder::new(&mut shader, id);
    body(&mut builder);
    let result = builder.finish();
    (shader, result)
}

#[test]
fn a_list_that_jumps_away_gives_no_phi_source() {
    let (shader, result) = build(|builder| {
        let (one, two) = (builder.int(1), builder.int(2));
        builder.push_loop();
        builder.push_if(builder.parameters()[0]);
        builder.push_else();
        builder.jump(Jump::Break, None);
        let merged = builder.pop_if_with(one, two);
        builder.jump(Jump::Return, Some(merged));
        builder.pop_loop();
    });
    result.unwrap();
    assert_is(
        &shader,
        "fn @f(bool): int { %0: bool = parameter.0
            loop { if %0 { a: } else { break } %1: int = phi a: 1
            return %1 } }",
    );
}

#[test]
fn code_after_a_jump_is_unreachable() {
    let (shader, result) = build(|builder| {
        let one = builder.int(1);
        builder.jump(Jump::Discard, None);
        let splat = builder.swizzle(one, &[0, 0]);
        let component = builder.swizzle(splat, &[1]);
        builder.jump(Jump::Return, Some(component));
    });
    result.unwrap();
    assert_is(
        &shader,
        "fn @f(bool): int { %0: bool = parameter.0
            discard
            if false {}
            %1: ivec2 = construct 1, 1
            %2: int = extract.1 %1
            return %2 }",
    );
}

#[test]
fn the_first_refused_edit_is_reported() {
    let (_, result) = build(|builder| {
        let bad = builder.op(Op::Add, &[builder.parameters()[0]]);
        builder.push_if(bad);
        builder.jump(Jump::Break, None);
        builder.pop_if();
    });
    assert_eq!(result, Err(EditError::Type(TypeError::OperandCount)));
}

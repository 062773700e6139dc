//! Tests of the IR through its public API.

mod behavior;
mod builder;
mod clone;
mod device;
mod edits;
mod intrinsics;
mod layout;
mod repair;
mod scripts;
mod specialization;
mod text;
mod vulkan;

use shakedown_ir::{BlockId, Editor, FunctionId, Shader, Value, parse, validate};

/// A valid compute shader with these declarations.
fn shader(declarations: &str) -> Shader {
    let shader = parse(&format!("shader compute 450\n{declarations}")).unwrap();
    assert_valid(&shader);
    shader
}

#[track_caller]
fn assert_valid(shader: &Shader) {
    if let Err(error) = validate(shader) {
        panic!("{}", error.listing(shader));
    }
}

/// Asserts that `actual` is valid, and is the shader with these declarations.
#[track_caller]
fn assert_is(actual: &Shader, declarations: &str) {
    assert_valid(actual);
    assert_eq!(actual.to_string(), shader(declarations).to_string());
}

fn function_named(shader: &Shader, name: &str) -> FunctionId {
    shader.functions.iter().find(|(_, function)| function.name == name).unwrap().0
}

/// An editor of `@f`, with its blocks and instructions in text order.
fn edit(shader: &mut Shader) -> (Editor<'_>, Vec<BlockId>, Vec<Value>) {
    let editor = Editor::new(shader, function_named(shader, "f"));
    let (blocks, values) =
        (editor.function().blocks().collect(), editor.function().values().collect());
    (editor, blocks, values)
}

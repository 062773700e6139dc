//! Links objects written as text IR.

mod layout;
mod objects;
mod uniforms;

use shakedown_ir::{Shader, parse, validate};
use shakedown_link::{LinkError, Program, link};

fn object(text: &str) -> Shader {
    let shader = parse(text).unwrap();
    validate(&shader).unwrap();
    shader
}

/// Links, and checks that the objects are unchanged and the program valid.
fn link_texts(texts: &[&str]) -> Result<Program, LinkError> {
    let objects: Vec<_> = texts.iter().copied().map(object).collect();
    let print = || objects.iter().map(Shader::to_string).collect::<Vec<_>>();
    let before = print();
    let program = link(&objects.iter().collect::<Vec<_>>());
    assert_eq!(print(), before);
    program.inspect(|program| validate(&program.stages[0]).unwrap())
}

/// Links declarations with an empty `main`.
fn link_declarations(declarations: &str) -> Result<Program, LinkError> {
    link_texts(&[&format!(
        "shader compute 450 local_size 1 1 1\n {declarations}\n fn @main() entry {{\n }}"
    )])
}

fn message(result: Result<Program, LinkError>) -> String {
    result.err().expect("linking fails").to_string()
}

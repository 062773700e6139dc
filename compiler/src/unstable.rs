//! What the crate `shakedown` needs of this one's insides. It is unstable: any release may change it.

use std::fmt::Display;

use shakedown_ir::{BlockId, FunctionId};

use crate::ir::{Block, Cursor, Error, Function, Jump, Shader};

pub fn shader(inner: shakedown_ir::Shader) -> Shader {
    Shader(inner)
}

/// Lends an internal shader to code that takes a public one.
pub fn lend<T>(inner: &mut shakedown_ir::Shader, work: impl FnOnce(&mut Shader) -> T) -> T {
    let mut lent = Shader(std::mem::replace(inner, inner.empty_like()));
    let result = work(&mut lent);
    *inner = lent.0;
    result
}

pub fn function(id: FunctionId) -> Function {
    Function(id)
}

pub fn block(function: FunctionId, id: BlockId) -> Block {
    Block { function, id }
}

pub fn cursor(function: FunctionId, cursor: shakedown_ir::Cursor) -> Cursor {
    Cursor::wrap(function, cursor)
}

pub fn jump(jump: shakedown_ir::Jump) -> Jump {
    Jump::wrap(jump)
}

pub fn error(kind: &'static str, message: impl Display) -> Error {
    Error::new(kind, message)
}

pub fn stage(stage: crate::Stage) -> shakedown_syntax::Stage {
    stage.inner()
}

pub fn syntax_options(
    options: &crate::Options,
    stage: crate::Stage,
) -> shakedown_syntax::Options<'_> {
    options.inner(stage)
}

pub const fn environment(
    target_env: crate::TargetEnv,
) -> (shakedown_syntax::Environment, shakedown_syntax::VulkanVersion) {
    target_env.inner()
}

pub fn public_stage(stage: shakedown_syntax::Stage) -> crate::Stage {
    crate::Stage::from_syntax(stage)
}

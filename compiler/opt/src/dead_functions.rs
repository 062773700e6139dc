//! Removes the functions that the entry point does not reach.

use shakedown_ir::{FunctionId, Shader};

use crate::Fired;

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    // Without an entry point, any function may be called from another object.
    let function_count = shader.functions.len();
    let Some(main) = shader.entry_point.filter(|_| function_count > 1) else { return false };
    if let Ok(reached) = shader.callees_first([main]) {
        keep_only(shader, &reached);
    }
    shader.functions.len() < function_count
}

pub(crate) fn keep_only(shader: &mut Shader, kept: &[FunctionId]) {
    let mut others = vec![None; shader.functions.slot_count()];
    shader.functions.handles().for_each(|id| others[id.index()] = Some(id));
    kept.iter().for_each(|id| others[id.index()] = None);
    for id in others.into_iter().flatten() {
        shader.functions.remove(id).expect("the handle was just listed");
    }
}

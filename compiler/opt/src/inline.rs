//! Replaces calls by copies of their callees, and removes the functions that the entry point does
//! not reach.
//!
//! A function is inlined at all of its calls or at none, so it pays for its copies only once: a
//! call tree grows in proportion to its text, however often the pass runs. The exception is a
//! builtin such as `normalize`, whose call is one instruction to a back end: it is inlined only
//! where it will fold.

mod nesting;
mod returns;
mod size;

use shakedown_ir::{
    BodyRemap, BuiltinFunction, Cursor, Editor, Function, FunctionId, Opcode, Operand, Root,
    Shader, Value,
};

use crate::Fired;
use crate::dead_functions::keep_only;
use crate::fired::rules;
use crate::rewrite::{add_local, allowed};
use nesting::{Call, calls, fits};
use size::Sizes;

/// The most that all copies of a function may measure together, unless it has a single call.
const MAX_COPIED_SIZE: u64 = 2048;
/// Up to this size, a function that calls no other is inlined however many calls it has.
const MAX_LEAF_SIZE: u64 = 32;

rules! {
    OnlyCall = "only-call",
    Small = "small",
    /// A builtin whose arguments are constant.
    ConstantArguments = "constant-arguments",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    if !has_candidate(shader) {
        return false;
    }
    // Without an entry point, any function may be called from another object.
    let is_whole = shader.entry_point.is_some();
    let roots: Vec<FunctionId> = match shader.entry_point {
        Some(main) => vec![main],
        None => shader.functions.handles().collect(),
    };
    let Ok(mut order) = shader.callees_first(roots) else { return false };
    let function_count = shader.functions.len();
    if is_whole {
        keep_only(shader, &order);
        inline_only_calls(shader, &order, fired);
        order.retain(|&id| shader.functions.contains(id));
    }
    let folds = inline_constant_builtins(shader, &order, fired);
    let inlined = inline_small_functions(shader, &order, fired);
    for &id in inlined.iter().filter(|_| is_whole) {
        shader.functions.remove(id).expect("each is listed once");
    }
    folds || !inlined.is_empty() || shader.functions.len() < function_count
}

/// A quick test, since all but the first runs on a shader tend to find nothing.
fn has_candidate(shader: &Shader) -> bool {
    shader.functions.len() > 1
        && shader.functions.iter().any(|(_, function)| {
            function.values().any(|value| {
                called(function, value).is_some_and(|callee| {
                    !is_one_instruction(&shader.functions[callee])
                        || has_constant_arguments(function, value)
                })
            })
        })
}

fn has_constant_arguments(function: &Function, call: Value) -> bool {
    function[call].operands().iter().all(|argument| argument.constant().is_some())
}

fn is_one_instruction(function: &Function) -> bool {
    function.builtin.is_some_and(BuiltinFunction::is_one_instruction)
}

fn inline_constant_builtins(
    shader: &mut Shader,
    callers: &[FunctionId],
    fired: &mut Fired,
) -> bool {
    let mut changed = false;
    for &caller in callers {
        let function = &shader.functions[caller];
        for Call { value: call, callee, .. } in calls(function).into_iter().rev() {
            let body = &shader.functions[callee];
            if body.defined
                && is_one_instruction(body)
                && has_constant_arguments(&shader.functions[caller], call)
            {
                inline(shader, caller, call, callee);
                fired.rule(Rule::ConstantArguments);
                changed = true;
            }
        }
    }
    changed
}

/// The calls of one function.
#[derive(Clone, Copy, Default)]
struct Callers {
    count: u64,
    /// The depth of the deepest.
    depth: u32,
}

/// By the index of the function that is called.
fn callers(shader: &Shader) -> Vec<Callers> {
    let mut all = vec![Callers::default(); shader.functions.slot_count()];
    for call in shader.functions.iter().flat_map(|(_, function)| calls(function)) {
        let known = &mut all[call.callee.index()];
        *known = Callers { count: known.count + 1, depth: known.depth.max(call.depth) };
    }
    all
}

/// Callees go first, so that a function is measured with all that was inlined into it. Returns
/// those that were inlined.
fn inline_small_functions(
    shader: &mut Shader,
    callees_first: &[FunctionId],
    fired: &mut Fired,
) -> Vec<FunctionId> {
    let (sizes, callers) = (Sizes::new(&shader.types), callers(shader));
    let mut is_small = vec![false; callers.len()];
    for &id in callees_first {
        let function = &shader.functions[id];
        for Call { value: call, callee, .. } in calls(function).into_iter().rev() {
            if is_small[callee.index()] {
                inline(shader, id, call, callee);
                fired.rule(Rule::Small);
            }
        }
        let (function, Callers { count, depth }) = (&shader.functions[id], callers[id.index()]);
        if function.defined && count > 0 && !is_one_instruction(function) && fits(function, depth) {
            let size = sizes.function(function);
            is_small[id.index()] = size.saturating_mul(count) <= MAX_COPIED_SIZE
                || (size <= MAX_LEAF_SIZE && function.callees().next().is_none());
        }
    }
    callees_first.iter().copied().filter(|id| is_small[id.index()]).collect()
}

/// Callers go first, so that a long chain of calls is copied once and not once for each link.
fn inline_only_calls(shader: &mut Shader, callees_first: &[FunctionId], fired: &mut Fired) {
    let callers = callers(shader);
    for &caller in callees_first.iter().rev() {
        let Ok(function) = shader.functions.get(caller) else { continue };
        let mut pending = calls(function);
        while let Some(Call { value, callee, depth }) = pending.pop() {
            let body = &shader.functions[callee];
            let is_only_call = callers[callee.index()].count == 1;
            if body.defined && is_only_call && !is_one_instruction(body) && fits(body, depth) {
                fired.rule(Rule::OnlyCall);
                let remap = inline(shader, caller, value, callee);
                let callee = shader.functions.remove(callee).expect("a callee is the shader's");
                pending.extend(calls(&callee).into_iter().filter_map(|inner| {
                    let value = remap.values.get(inner.value)?.value()?;
                    Some(Call { value, depth: depth + inner.depth, ..inner })
                }));
            }
        }
    }
}

fn called(function: &Function, value: Value) -> Option<FunctionId> {
    match *function[value].opcode() {
        Opcode::Call(callee) => Some(callee),
        _ => None,
    }
}

/// Replaces one call, and tells what the callee's handles became.
fn inline(shader: &mut Shader, caller: FunctionId, call: Value, callee: FunctionId) -> BodyRemap {
    let returned = returns::leave_only_at_end(&mut Editor::new(shader, callee));
    let body = shader.functions[callee].body();
    let editor = &mut Editor::new(shader, caller);
    let substitutes = substitutes(editor, call, callee);
    let (region, remap) = editor
        .clone_range(callee, Cursor::Start(body.first), Cursor::BeforeJump(body.last), substitutes)
        .expect("all that a callee does not define has a substitute");
    allowed(editor.reinsert(region, Cursor::Before(call)));

    if !editor.function()[call].uses().is_empty() {
        let result = match returned {
            Some(Operand::Value(value)) => *remap.values.get(value).expect("the body defines it"),
            Some(constant) => constant,
            None => editor.poison(editor.function()[call].ty()),
        };
        allowed(editor.replace_uses(call, result));
    }
    allowed(editor.remove(call));
    remap
}

/// What stands in the caller for the callee's locals and parameters.
fn substitutes(editor: &mut Editor<'_>, call: Value, callee: FunctionId) -> BodyRemap {
    let mut substitutes = BodyRemap::default();
    let function = &editor.shader().functions[callee];
    for value in function.values() {
        if let Opcode::Parameter(index) = *function[value].opcode() {
            substitutes.values.insert(value, editor.function()[call].operands()[index as usize]);
        }
    }
    let locals: Vec<_> = function
        .locals
        .iter()
        .map(|(id, local)| (id, local.name.clone(), local.ty, local.relaxed))
        .collect();
    // No range holds these, and they have no source.
    let entry_phis: Vec<_> =
        function.phis(function.entry()).map(|phi| (phi, function[phi].ty())).collect();
    for (phi, ty) in entry_phis {
        substitutes.values.insert(phi, editor.poison(ty));
    }

    let in_loop = !locals.is_empty()
        && editor.function().enclosing_loop(editor.function()[call].block()).is_some();
    for (id, name, ty, relaxed) in locals {
        let local = add_local(editor, name, ty, relaxed);
        substitutes.locals.insert(id, local);
        // Otherwise it would seem to carry a value from one round of the loop to the next.
        if in_loop {
            let (store, poison) = (Opcode::Store(Root::Local(local)), editor.poison(ty));
            allowed(editor.insert(Cursor::Before(call), store, &[poison]));
        }
    }
    substitutes
}

//! Removes code that cannot run, so that reachability can be read off the tree.
//!
//! In a *tidy* function, a block that cannot run is empty, ends its list, and gives only poison to
//! phis. No arm of an if starts with a phi.

use shakedown_ir::{BlockId, Construct, Cursor, Editor, Function, Parent};
use smallvec::{SmallVec, smallvec};

use super::{construct_around, list_around, phis_of, resolve_phis, source};
use crate::rewrite::allowed;

/// Makes a function tidy, and tells whether it was not.
pub(crate) fn tidy(editor: &mut Editor<'_>) -> bool {
    let (mut next, mut changed) = (Some(editor.function().entry()), false);
    while let Some(block) = next {
        changed |= tidy_block(editor, block);
        next = next_in_text(editor.function(), block);
    }
    changed
}

fn next_in_text(function: &Function, block: BlockId) -> Option<BlockId> {
    match (function[block].next(), function[block].parent()) {
        (Some(Construct::If(id)), _) => Some(function[id].then_list().first),
        (Some(Construct::Loop(id)), _) => Some(function[id].body().first),
        (None, Parent::Then(id)) => Some(function[id].else_list().first),
        (None, _) => construct_around(function, block).map(|it| function.block_after(it)),
    }
}

/// Tidies one block, given that those before it in the text are tidy.
pub(crate) fn tidy_block(editor: &mut Editor<'_>, block: BlockId) -> bool {
    let function = editor.function();
    let mut changed = false;
    if function[block].previous().is_some() {
        if function[block].predecessors().iter().all(|&source| is_dead(function, source)) {
            return clear(editor, block);
        }
    } else if let Some(branch @ Construct::If(_)) = construct_around(function, block)
        && function.phis(block).next().is_some()
    {
        resolve_phis(editor, block, function.block_before(branch));
        changed = true;
    }
    let function = editor.function();
    if function[block].next().is_some() && function.jump(block).is_some() {
        let last = list_around(function, block).last;
        allowed(editor.delete(Cursor::End(block), Cursor::End(last)));
        changed = true;
    }
    changed
}

/// Deletes all from the start of a dead block to the end of its list.
fn clear(editor: &mut Editor<'_>, block: BlockId) -> bool {
    let function = editor.function();
    let mut changed = function[block].first().is_some() || function[block].next().is_some();
    if changed {
        let last = list_around(function, block).last;
        allowed(editor.delete(Cursor::Start(block), Cursor::End(last)));
        for phi in phis_of(editor.function(), block) {
            let poison = editor.poison(editor.function()[phi].ty());
            allowed(editor.replace(phi, poison));
        }
    }
    for target in editor.function()[block].successors() {
        for phi in phis_of(editor.function(), target) {
            let poison = editor.poison(editor.function()[phi].ty());
            if source(editor.function(), phi, block) != Some(poison) {
                allowed(editor.set_phi_source(phi, block, poison));
                changed = true;
            }
        }
    }
    changed
}

/// Whether a block of a tidy function cannot run.
pub(crate) fn is_dead(function: &Function, block: BlockId) -> bool {
    let mut pending: SmallVec<[BlockId; 8]> = smallvec![block];
    while let Some(block) = pending.pop() {
        let block = &function[block];
        if block.first().is_some() || block.next().is_some() || block.previous().is_none() {
            return false;
        }
        pending.extend_from_slice(block.predecessors());
    }
    true
}

//! Flags, lines and hints: what a shader carries beside its meaning.

use shakedown_ir::{BranchHint, Editor, Flags, LoopHint, LoopHints, Shader, SourceLine};

use crate::choices::noise;

/// The hints that promise nothing about a loop, and so are true of any.
const REQUESTS: [LoopHint; 2] = [LoopHint::Unroll, LoopHint::DontUnroll];

/// Gives some instructions, locals, ifs and loops a mark. One seed serves for all, since a case has
/// few bytes to spare.
pub(crate) fn scatter(seed: u64, shader: &mut Shader) {
    let mut draws = noise(seed);
    let mut draw = |limit: u32| draws.next().unwrap_or(0) % limit;
    let file = shader.file("generated");
    for id in shader.functions.handles().collect::<Vec<_>>() {
        let editor = &mut Editor::new(shader, id);
        for value in editor.function().values().collect::<Vec<_>>() {
            editor.set_flags(value, Flags::from_bits(draw(8) as u8).unwrap_or_default());
            editor.set_line(value, SourceLine::new(file, draw(4)));
        }
        for local in editor.function().locals.handles().collect::<Vec<_>>() {
            editor.set_relaxed(local, draw(2) == 0);
        }
        for branch in editor.function().if_arena().handles().collect::<Vec<_>>() {
            editor.set_branch_hint(branch, BranchHint::ALL.get(draw(4) as usize).copied());
        }
        for repeat in editor.function().loop_arena().handles().collect::<Vec<_>>() {
            editor.set_loop_hints(repeat, hints(REQUESTS.get(draw(3) as usize).copied()));
        }
    }
}

/// Removes every mark, or with `keeps_requests` all but the hints that cannot change a result.
pub(crate) fn remove(shader: &mut Shader, keeps_requests: bool) {
    shader.files.clear();
    for id in shader.functions.handles().collect::<Vec<_>>() {
        let editor = &mut Editor::new(shader, id);
        for value in editor.function().value_arena().handles().collect::<Vec<_>>() {
            editor.set_flags(value, Flags::empty());
            editor.set_line(value, None);
        }
        for local in editor.function().locals.handles().collect::<Vec<_>>() {
            editor.set_relaxed(local, false);
        }
        for branch in editor.function().if_arena().handles().collect::<Vec<_>>() {
            editor.set_branch_hint(
                branch,
                editor.function()[branch].hint().filter(|_| keeps_requests),
            );
        }
        for repeat in editor.function().loop_arena().handles().collect::<Vec<_>>() {
            let old = editor.function()[repeat].hints();
            let kept = REQUESTS.into_iter().find(|&hint| keeps_requests && old.contains(hint));
            editor.set_loop_hints(repeat, hints(kept));
        }
    }
}

fn hints(only: Option<LoopHint>) -> LoopHints {
    let mut hints = LoopHints::default();
    if let Some(hint) = only {
        hints.set(hint, 0);
    }
    hints
}

//! Replaces a load by what an earlier load or store has shown the place to hold, and removes a
//! store of what it holds already.

use rustc_hash::FxHashMap;
use shakedown_ir::{Dominance, Editor, Opcode, Operand, ScalarKind, Shader};
use smallvec::SmallVec;

use crate::Fired;
use crate::fired::rules;
use crate::memory::{Access, Space, Timeline, WINDOW, covered_path, is_synchronized, may_overlap};
use crate::rewrite::{allowed, each_function, insert_before};

rules! {
    AfterStore = "after-store",
    AfterLoad = "after-load",
    /// The load reads a part of what the earlier access did.
    Part = "part",
    UnchangedStore = "unchanged-store",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| forward(editor, fired))
}

fn forward(editor: &mut Editor<'_>, fired: &mut Fired) -> bool {
    let timeline = Timeline::of(editor.shader(), editor.function());
    if timeline.accesses.len() < 2 {
        return false;
    }
    let dominance = Dominance::new(editor.function());
    let (mut kept, mut changed) = (FxHashMap::<usize, Vec<&Access>>::default(), false);
    for access in &timeline.accesses {
        let earlier = kept.entry(access.group).or_default();
        let rule = known_content(editor, &dominance, earlier, access)
            .filter(|(source, _)| lasts(editor, &timeline, source, access))
            .and_then(|(source, path)| reuse(editor, source, &path, access));
        match rule {
            Some(rule) => fired.rule(rule),
            None => earlier.push(access),
        }
        changed |= rule.is_some();
    }
    changed
}

type Path = SmallVec<[u32; 4]>;

/// What a load or a store shows its place to hold.
fn content(editor: &Editor<'_>, access: &Access) -> Operand {
    let data = editor.function()[access.instruction].path_and_data().1;
    data.first().copied().unwrap_or(access.instruction.into())
}

/// An access that dominates `access` and covers its place, with no write to that place between
/// them in the text; and the indices that lead from its place to that of `access`.
fn known_content<'a>(
    editor: &Editor<'_>,
    dominance: &Dominance,
    earlier: &[&'a Access],
    access: &Access,
) -> Option<(&'a Access, Path)> {
    let (shader, function) = (editor.shader(), editor.function());
    let instruction = &function[access.instruction];
    let is_plain = |access: &Access| access.reads != access.writes;
    if !is_plain(access) || is_synchronized(shader, instruction) {
        return None;
    }
    for &source in earlier.iter().rev().take(WINDOW) {
        let candidate = &function[source.instruction];
        if is_plain(source)
            && let Some(rest) = covered_path(shader, candidate, instruction)
            && dominance.dominates(candidate.block(), instruction.block())
            && let Some(path) = static_path(editor, content(editor, source), rest)
        {
            return Some((source, path));
        }
        if source.writes && may_overlap(shader, candidate, instruction) {
            return None;
        }
    }
    None
}

/// The indices, if they are constants that pick a part of `whole`.
fn static_path(editor: &Editor<'_>, whole: Operand, indices: &[Operand]) -> Option<Path> {
    let (shader, mut ty) = (editor.shader(), editor.type_of(whole));
    let step = |index: &Operand| {
        let index = u32::try_from(shader.constants[index.constant()?].integer()?).ok()?;
        ty = shader.types.part(ty, index)?;
        Some(index)
    };
    indices.iter().map(step).collect()
}

/// Whether neither a fence nor an earlier round of a loop can change the place after `source`.
fn lasts(editor: &Editor<'_>, timeline: &Timeline, source: &Access, access: &Access) -> bool {
    let (shader, function) = (editor.shader(), editor.function());
    let horizon = timeline.horizon(access, source.time);
    let mut later = timeline.during(access.group, access.time + 1..horizon);
    let overwrites = |other: &Access| {
        other.writes
            && may_overlap(shader, &function[other.instruction], &function[access.instruction])
    };
    !timeline.has_fence(access.space, source.time..horizon)
        && later.len() <= WINDOW
        && !later.any(overwrites)
}

fn reuse(editor: &mut Editor<'_>, source: &Access, path: &[u32], access: &Access) -> Option<Rule> {
    let known = content(editor, source);
    if access.writes {
        // A buffer may hold any word for `true`, and a store makes it 1.
        let keeps_bits = access.space != Space::Buffer
            || editor.type_of(known).numeric().is_some_and(|ty| ty.kind != ScalarKind::Bool);
        let is_unchanged = keeps_bits && path.is_empty() && content(editor, access) == known;
        return is_unchanged.then(|| {
            allowed(editor.remove(access.instruction));
            Rule::UnchangedStore
        });
    }
    let part = path.iter().fold(known, |whole, &index| {
        insert_before(editor, access.instruction, Opcode::Extract(index), &[whole])
    });
    allowed(editor.replace(access.instruction, part));
    Some(match path {
        [] if source.writes => Rule::AfterStore,
        [] => Rule::AfterLoad,
        _ => Rule::Part,
    })
}

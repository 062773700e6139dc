//! Replaces a load by what an earlier load or store has shown the place to hold, and removes a
//! store of what it holds already.

use rustc_hash::FxHashMap;
use shakedown_ir::{Dominance, Editor, Opcode, Operand, Scalar, Shader};
use smallvec::SmallVec;

use crate::Fired;
use crate::fired::rules;
use crate::fold_constants::replace_and_fold;
use crate::memory::{Access, Index, Timeline, WINDOW};
use crate::rewrite::{allowed, each_function, insert_before, sure_part};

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
    let mut timeline = Timeline::of(editor.shader(), editor.function());
    if timeline.accesses.len() < 2 {
        return false;
    }
    let dominance = Dominance::new(editor.function());
    let (mut kept, mut changed) = (FxHashMap::<usize, Vec<usize>>::default(), false);
    for index in 0..timeline.accesses.len() {
        let Access { place, instruction, .. } = &mut timeline.accesses[index];
        place.refresh(editor.shader(), &editor.function()[*instruction]);
        let access = &timeline.accesses[index];
        let earlier = kept.entry(access.group).or_default();
        let nearest = earlier.iter().rev().take(WINDOW).map(|&it| &timeline.accesses[it]);
        let rule = known_content(editor, &dominance, nearest, access)
            .filter(|(source, _)| lasts(&timeline, source, access))
            .and_then(|(source, path)| reuse(editor, source, &path, access));
        match rule {
            Some(rule) => fired.rule(rule),
            None => earlier.push(index),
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
    nearest: impl Iterator<Item = &'a Access>,
    access: &Access,
) -> Option<(&'a Access, Path)> {
    let block = |access: &Access| editor.function()[access.instruction].block();
    let is_plain = |access: &Access| access.reads != access.writes;
    if !is_plain(access) || access.place.is_synchronized {
        return None;
    }
    for source in nearest {
        if is_plain(source)
            && let Some(rest) = source.place.path_to(&access.place)
            && dominance.dominates(block(source), block(access))
            && let Some(path) = static_path(editor, content(editor, source), rest)
        {
            return Some((source, path));
        }
        if source.writes && source.place.may_overlap(&access.place) {
            return None;
        }
    }
    None
}

/// The indices, if they are constants that pick a part of `whole`.
fn static_path(editor: &Editor<'_>, whole: Operand, indices: &[Index]) -> Option<Path> {
    let mut ty = editor.type_of(whole);
    let step = |&index: &Index| {
        let Index::Known(index) = index else { return None };
        let index = u32::try_from(index).ok()?;
        ty = sure_part(editor.shader(), ty, index)?;
        Some(index)
    };
    indices.iter().map(step).collect()
}

/// Whether neither a fence nor an earlier round of a loop can change the place after `source`.
fn lasts(timeline: &Timeline, source: &Access, access: &Access) -> bool {
    let horizon = timeline.horizon(access, source.time);
    let mut later = timeline.during(access.group, access.time + 1..horizon);
    !timeline.has_fence(access.space, source.time..horizon)
        && later.len() <= WINDOW
        && !later.any(|other| other.writes && other.place.may_overlap(&access.place))
}

fn reuse(editor: &mut Editor<'_>, source: &Access, path: &[u32], access: &Access) -> Option<Rule> {
    let known = content(editor, source);
    if access.writes {
        // A buffer may hold any word for `true`, and a store makes it 1.
        let keeps_bits = !access.has_layout()
            || editor.type_of(known).numeric().is_some_and(|ty| ty.kind != Scalar::BOOL);
        let is_unchanged = keeps_bits && path.is_empty() && content(editor, access) == known;
        return is_unchanged.then(|| {
            allowed(editor.remove(access.instruction));
            Rule::UnchangedStore
        });
    }
    let part = path.iter().fold(known, |whole, &index| {
        match whole.constant().and_then(|it| editor.shader_mut().constant_part(it, index)) {
            Some(part) => part.into(),
            None => insert_before(editor, access.instruction, Opcode::Extract(index), &[whole]),
        }
    });
    replace_and_fold(editor, access.instruction, part);
    Some(match path {
        [] if source.writes => Rule::AfterStore,
        [] => Rule::AfterLoad,
        _ => Rule::Part,
    })
}

//! Makes a candidate from a batch of edits, and puts it through all the checks that cost little.

use std::collections::BTreeSet;

use shakedown_glsl_edit::{Changes, Validity};
use shakedown_test_files::Command;
use shakedown_test_making::refit::{PathChange, Refit, drop_unbound, drop_vertices};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::constant::stand_in;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::FailedEdits;
use crate::glsl::size::Size;
use crate::glsl::steps::dead;
use crate::glsl::tester::Precheck;

/// Removing dead code can leave more of it, such as braces around one statement.
const SWEEPS: usize = 3;

pub(crate) struct Candidate {
    pub(crate) case: AnalyzedCase,
    /// Whether dead code went with the edits.
    pub(crate) is_swept: bool,
}

/// Applies `edits`, which fit together. With `sweep`, the code that they leave dead goes too,
/// except what the bug is known to need, or all of it if the precheck needs some. `None` unless the
/// result is below `limit`, compiles as far as `best` does, ends if that ends, and passes the precheck.
pub(crate) fn make(
    best: &AnalyzedCase,
    limit: Size,
    edits: &[&Edit],
    sweep: Option<&FailedEdits>,
    precheck: Precheck,
) -> Option<Candidate> {
    let edited = apply(best, edits)?;
    let mut swept = None;
    for failed in std::iter::repeat_n(sweep, SWEEPS).flatten() {
        match without_dead_code(swept.as_ref().unwrap_or(&edited), failed) {
            Some(smaller) => swept = Some(smaller),
            None => break,
        }
    }
    let paths: Vec<_> = edits.iter().flat_map(|edit| edit.paths.iter().cloned()).collect();
    let finish = |case, is_swept| {
        Some(Candidate { case: check(best, case, &paths, limit, precheck)?, is_swept })
    };
    // What a linker must reject or report is often dead code. What runs never is.
    let has_second_chance = swept.is_none() || best.trace.is_none();
    let swept = swept.and_then(|swept| finish(swept, true));
    swept.or_else(|| finish(Some(edited).filter(|_| has_second_chance)?, false))
}

fn without_dead_code(case: &AnalyzedCase, failed: &FailedEdits) -> Option<AnalyzedCase> {
    let needs = failed.needs(case);
    let dead = dead::in_code(case, &needs);
    let open: Vec<_> = dead.iter().filter(|edit| failed.is_open(edit, &needs)).collect();
    apply(case, Some(&open).filter(|open| !open.is_empty())?)
}

/// Fits the script and vertex data of `new`, which were written for `old`, to its own shaders.
/// `None` if they would no longer mean what they did.
fn refit(old: &AnalyzedCase, new: &mut AnalyzedCase, paths: &[PathChange]) -> Option<()> {
    // Of shaders that do not compile, it is not known what they declare.
    let compiles = old.objects().iter().all(|it| it.validity == Validity::Compiles);
    if let Some(pipeline) = new.pipeline.as_ref().filter(|_| compiles) {
        let (old, units) = (Vec::from_iter(old.units()), Vec::from_iter(new.units()));
        let sources = Vec::from_iter(new.objects().iter().map(|it| it.text.as_str()));
        new.set_pipeline(Refit { old: &old, new: &units, paths }.pipeline(pipeline, &sources)?);
    }
    let (old_units, new_units) = (Vec::from_iter(old.units()), Vec::from_iter(new.units()));
    let refit = Refit { old: &old_units, new: &new_units, paths };
    let mut script = refit.commands(&old.script, &new.script);
    if script.iter().any(|command| matches!(command, Command::CreateBuffer { .. }))
        && let Some(layout) = old.layout()
        && let Some(program) = new.interface()
    {
        script = layout.refit(script, &program, paths)?;
    }
    if let Some(pipeline) = &new.pipeline {
        drop_unbound(pipeline, &mut script);
    }
    if compiles || new.pipeline.is_none() {
        new.vertices = refit.vertices(&new.vertices, &script);
    }
    new.script = script;
    Some(())
}

/// Makes the script follow the shaders, and runs the cheap checks.
fn check(
    best: &AnalyzedCase,
    mut case: AnalyzedCase,
    paths: &[PathChange],
    limit: Size,
    precheck: Precheck,
) -> Option<AnalyzedCase> {
    refit(best, &mut case, paths)?;
    (case.size() < limit).then_some(())?;
    // An endless loop would cost a whole time-out in the slow test.
    let ending = best.trace.as_ref().filter(|trace| !trace.is_out_of_fuel);
    if ending.is_some() || best.trace.is_none() {
        case.run(ending);
    }
    if ending.is_some() && case.trace.as_ref().is_some_and(|trace| trace.is_out_of_fuel) {
        return None;
    }
    // A probe of a pixel that nothing covers any more would pass.
    if case.probes_colors() && best.shades_fragments() && !case.shades_fragments() {
        return None;
    }
    case.script = precheck(case.to_case())?.script;
    (case.size() < limit).then_some(case)
}

fn apply(case: &AnalyzedCase, edits: &[&Edit]) -> Option<AnalyzedCase> {
    let mut changes = Changes::default();
    let mut commands: Vec<_> = case.script.iter().cloned().map(Some).collect();
    let (mut script, mut rows) = (Vec::new(), BTreeSet::new());
    let mut pipeline = case.pipeline.clone();
    for edit in edits.iter().filter(|edit| changes.add(&edit.changes)) {
        for (index, command) in &edit.commands {
            commands[*index].clone_from(command);
        }
        script.extend_from_slice(&edit.inputs);
        rows.extend(&edit.rows);
        if let Some(pipeline) = &mut pipeline {
            edit.pipeline.iter().for_each(|change| change.apply(pipeline));
        }
    }
    script.extend(commands.into_iter().flatten());
    let mut data = case.vertices.clone();
    drop_vertices(&rows, &mut data, &mut script);
    let tree = changes.apply(case, &|node| stand_in(case, node))?;
    let changed = case.successor(tree, script, data, pipeline);
    let is_as_valid = changed.objects().iter().all(|object| {
        let before = case.objects().iter().find(|it| it.origin == object.origin);
        before.is_none_or(|before| object.validity >= before.validity)
    });
    is_as_valid.then_some(changed)
}

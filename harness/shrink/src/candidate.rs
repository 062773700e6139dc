//! Makes a candidate from a batch of edits, and puts it through all the checks that cost little.

use crate::Filter;
use crate::apply::Changes;
use crate::edit::Edit;
use crate::memory::Memory;
use crate::script;
use crate::steps::dead;
use crate::study::{Measure, Study};

/// Removing dead code can leave more of it, such as braces around one statement.
const SWEEPS: usize = 3;

pub(crate) struct Candidate {
    pub(crate) study: Study,
    /// Whether dead code went with the edits.
    pub(crate) is_swept: bool,
}

/// Applies `edits`, which fit together. With a memory, the code that they leave dead goes too,
/// except what the bug is known to need. `None` unless the result is below `limit`, compiles as far as
/// `best` does, ends if that ends, and passes the filter.
pub(crate) fn make(
    best: &Study,
    limit: Measure,
    edits: &[&Edit],
    sweep: Option<&Memory>,
    filter: Filter,
) -> Option<Candidate> {
    let (mut study, mut is_swept) = (apply(best, edits)?, false);
    for memory in std::iter::repeat_n(sweep, SWEEPS).flatten() {
        let needs = memory.needs(&study);
        let dead = dead::in_code(&study, &needs);
        let open: Vec<_> = dead.iter().filter(|edit| memory.is_open(edit, &needs)).collect();
        match Some(open).filter(|it| !it.is_empty()).and_then(|open| apply(&study, &open)) {
            Some(swept) => (study, is_swept) = (swept, true),
            None => break,
        }
    }
    let rules: Vec<_> = edits.iter().flat_map(|edit| edit.rules.iter().cloned()).collect();
    study.script = script::follow(best, &study, &rules)?;
    (study.measure() < limit).then_some(())?;
    // An endless loop would cost a whole time-out in the slow test.
    let ending = best.trace.as_ref().filter(|trace| !trace.is_out_of_fuel);
    if ending.is_some() || best.trace.is_none() {
        study.run(ending);
    }
    if ending.is_some() && study.trace.as_ref().is_some_and(|trace| trace.is_out_of_fuel) {
        return None;
    }
    study.script = filter(study.case())?.script;
    (study.measure() < limit).then_some(Candidate { study, is_swept })
}

fn apply(study: &Study, edits: &[&Edit]) -> Option<Study> {
    let mut changes = Changes::default();
    let mut script: Vec<_> = study.script.iter().cloned().map(Some).collect();
    for edit in edits.iter().filter(|edit| changes.add(edit)) {
        for (index, command) in &edit.commands {
            script[*index].clone_from(command);
        }
    }
    let changed = study.successor(changes.apply(study)?, script.into_iter().flatten().collect());
    let is_as_healthy = changed.objects.iter().all(|object| {
        let before = study.objects.iter().find(|it| it.source.origin == object.source.origin);
        before.is_none_or(|before| object.health >= before.health)
    });
    is_as_healthy.then_some(changed)
}

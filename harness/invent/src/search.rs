//! The search for inputs, over all programs that show the given shaders.

mod breed;
mod choose;
mod climb;
mod tally;

use rustc_hash::FxHashSet;
use shakedown_test_files::{Command, Pipeline, ShaderTest, Stage};
use shakedown_typed_tree::Unit;

use crate::stages::stagings;
use crate::subject::{Lines, Subject, check_all, has_outputs, statement_spans};
use crate::{Checker, Conclusion, Obstacle, Place, Plain, Survey};
use climb::{Found, climb};
use tally::{Tally, merge};

/// How far a search goes. The same effort on the same shaders gives the same survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    pub seed: u64,
    /// The most inputs to try.
    pub inputs: u32,
    /// The most tests to keep, beyond which only those that run more code are kept.
    pub tests: u32,
    /// The steps of the reference, for all inputs together.
    pub fuel: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { seed: 0, inputs: 400, tests: 6, fuel: 48_000_000 }
    }
}

/// Searches for inputs on which `plain` is defined and conclusive, and which run the most code.
pub fn survey(plain: &Plain, effort: Effort, checker: Checker) -> Survey {
    search(plain, effort, checker, false).unwrap_or_else(Survey::untried)
}

/// One test with probes, from a short search, or why there is none.
pub fn one_test(plain: &Plain, seed: u64, checker: Checker) -> Result<ShaderTest, Conclusion> {
    let effort = Effort { seed, inputs: 48, tests: 1, fuel: 12_000_000 };
    let Survey { conclusion, tests, .. } = search(plain, effort, checker, true)?;
    tests.into_iter().next().filter(|_| conclusion == Conclusion::Conclusive).ok_or(conclusion)
}

/// The whole programs that show `lines`, whose checked shaders are `units`.
fn subjects<'a>(
    plain: &Plain,
    lines: &'a Lines,
    units: Vec<Unit>,
    checker: Checker,
) -> Result<Vec<Subject<'a>>, Obstacle> {
    let computing = units.iter().filter(|unit| unit.stage == Stage::Compute).count();
    match computing {
        _ if units.is_empty() => return Err(Obstacle::new("there is no shader")),
        0 => {}
        all if all == units.len() => return Ok(vec![Subject::new(lines, None, units, checker)]),
        _ => {
            return Err(Obstacle::new("a compute shader cannot be in a program with other stages"));
        }
    }
    let subjects = stagings(plain, &units)?.into_iter().map(|staging| {
        let units = check_all(&staging.shaders, api(plain).as_ref(), checker);
        let units = units
            .map_err(|(_, why)| Obstacle::new(format!("no stage could be supplied: {why}")))?;
        Ok(Subject::new(lines, Some(staging), units, checker))
    });
    subjects.collect()
}

fn api(plain: &Plain) -> Option<Pipeline> {
    plain.is_vulkan().then(|| Pipeline { version: plain.vulkan, ..Pipeline::default() })
}

fn search(
    plain: &Plain,
    effort: Effort,
    checker: Checker,
    is_hasty: bool,
) -> Result<Survey, Conclusion> {
    let units = check_all(&plain.shaders, api(plain).as_ref(), checker);
    let units = units.map_err(|(shader, message)| Conclusion::Invalid { shader, message })?;
    let lines = Lines::new(plain);
    let mut statements = Vec::new();
    for (shader, unit) in units.iter().enumerate() {
        let spans = statement_spans(unit).into_keys();
        statements
            .extend(spans.map(|(start, end)| lines.place(shader, start as usize..end as usize)));
    }
    let writes_outputs = units.iter().any(has_outputs);
    let subjects = subjects(plain, &lines, units, checker).map_err(Conclusion::Inconclusive)?;
    let mut survey = Survey::untried(Conclusion::Conclusive);
    survey.build_only = subjects.first().map(|it| ShaderTest {
        script: vec![Command::Link { succeeds: true }.into()],
        ..it.bare.clone()
    });
    let (mut ran, mut tallies, mut idleness) =
        (FxHashSet::<&Place>::default(), Vec::new(), Vec::new());
    let mut is_probed = false;
    for (index, subject) in subjects.iter().enumerate() {
        let (left, all) = ((subjects.len() - index) as u32, subjects.len() as u32);
        let inputs = effort.inputs.saturating_sub(survey.inputs).div_ceil(left);
        let share = Effort {
            inputs,
            tests: effort.tests.div_ceil(all),
            fuel: effort.fuel / u64::from(all),
            ..effort
        };
        let Found { mut pool, idle, tally } = climb(subject, share, is_hasty);
        let is_mute = pool.is_empty() && !writes_outputs && !tally.has_side_effects;
        pool.extend(idle.filter(|_| is_mute));
        let chosen =
            choose::choose(subject, pool, share.tests.max(1) as usize, !is_hasty, effort.fuel);
        let chosen = chosen.map_err(|it| survey.unshown.push(it)).unwrap_or_default();
        if chosen.is_empty() && tally.conclusive == 0 {
            // One that draws with the given positions may well cover no pixel.
            if tally.is_all_idle() { &mut idleness } else { &mut survey.unshown }
                .push(tally.obstacle());
        }
        is_probed |= !is_mute && !chosen.is_empty();
        for trial in &chosen {
            let reached = subject.statements.iter().enumerate().filter(|it| trial.reaches(it.0));
            ran.extend(reached.map(|it| &it.1.place));
            survey.tests.extend(trial.test.clone());
        }
        survey.inputs += tally.inputs;
        survey.conclusive += if chosen.is_empty() { 0 } else { tally.conclusive };
        let (hazards, doubts) = tally.remarks(subject);
        merge(&mut survey.hazards, &hazards);
        merge(&mut survey.doubts, &doubts);
        tallies.push(tally);
        if is_hasty && is_probed {
            break;
        }
    }
    survey.statements = statements.len();
    survey.never_ran = statements.into_iter().filter(|it| !ran.contains(it)).collect();
    let obstacle = survey.unshown.iter().chain(&idleness).next().cloned();
    survey.unshown.dedup();
    survey.unshown.retain(|_| is_probed);
    survey.conclusion = match (blame(&subjects, &tallies), obstacle) {
        (Some(conclusion), _) => conclusion,
        _ if is_probed => Conclusion::Conclusive,
        (None, Some(obstacle)) if survey.tests.is_empty() || writes_outputs => {
            Conclusion::Inconclusive(obstacle)
        }
        (None, _) => Conclusion::NoOutput,
    };
    Ok(survey)
}

/// A stage that is undefined with the inputs of one program may be defined with those of another.
fn blame(subjects: &[Subject], tallies: &[Tally]) -> Option<Conclusion> {
    let all = || subjects.iter().zip(tallies);
    let is_avoided = |place: &Place| {
        all().any(|(subject, tally)| {
            tally.clean.as_ref().is_some_and(|hazardous| !hazardous.contains(place))
                && subject.statements.iter().any(|it| it.place.shader == place.shader)
        })
    };
    let mut blamed = all().filter_map(|(subject, tally)| tally.blame(subject));
    blamed.find(|it| !it.place.as_ref().is_some_and(is_avoided)).cloned().map(Conclusion::Undefined)
}

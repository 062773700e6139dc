//! Tries input after input on one program, each time for something that none has shown yet.
//!
//! A *feature* is a statement or a goal. It is shown by a conclusive input that reaches it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Effort;
use super::breed::Breeder;
use super::tally::Tally;
use crate::flow::Keys;
use crate::inputs::Inputs;
use crate::subject::Subject;
use crate::trial::Trial;

/// The search ends after this many inputs that brought nothing, or twice as many while none is
/// free of undefined behaviour.
const PATIENCE: u32 = 80;
/// It also ends after this many that had all been tried before.
const MAX_REPEATS: u32 = 48;
/// A feature is given up after this many inputs that came no nearer.
const TRIES_PER_FEATURE: u32 = 14;
/// The fuel that an invocation of the first input has. It grows if that is too little.
const FIRST_FUEL: u64 = 6_000;
/// How many conclusive inputs are kept that show nothing new.
const SPARES: usize = 64;
/// With an input of this grade a hasty search ends, and any other spends only half its fuel.
const GOOD_ENOUGH: f64 = 0.3;

#[derive(Clone, Default)]
struct Feature {
    /// That of the best input that shows it.
    grade: f64,
    /// The input that came nearest, and its distance.
    nearest: Option<(f64, Rc<Trial>)>,
    tries: u32,
}

/// What the search of one program has found.
pub(super) struct Found {
    /// Conclusive inputs.
    pub(super) pool: Vec<Rc<Trial>>,
    /// An input that finished and changed nothing.
    pub(super) idle: Option<Rc<Trial>>,
    pub(super) tally: Tally,
}

struct Climb<'a> {
    subject: &'a Subject<'a>,
    breeder: Breeder<'a>,
    features: Vec<Feature>,
    /// The most promising input so far.
    best: Option<Rc<Trial>>,
    top_grade: f64,
    /// The latest input with more room, if that may be all that it lacked.
    roomier: Option<Inputs>,
    found: Found,
}

pub(super) fn climb(subject: &Subject, effort: Effort, is_hasty: bool) -> Found {
    let mut climb = Climb {
        subject,
        breeder: Breeder::new(subject, effort.seed),
        features: vec![Feature::default(); subject.statements.len() + subject.goals.len()],
        best: None,
        top_grade: 0.0,
        roomier: None,
        found: Found { pool: Vec::new(), idle: None, tally: Tally::default() },
    };
    let (mut fuel, mut allowance) = (effort.fuel, first_fuel(subject));
    let mut has_splurged = false;
    let (mut tried, mut repeats, mut fruitless) = (FxHashSet::default(), 0, 0);
    while climb.found.tally.inputs < effort.inputs && fuel > 0 {
        let inputs = climb.next();
        let draft = subject.draft(inputs);
        climb.breeder.learn(&draft.inputs);
        if tried.contains(&draft.inputs.fingerprint) {
            repeats += 1;
            climb.found.tally.is_exhaustive = repeats > MAX_REPEATS;
            if climb.found.tally.is_exhaustive { break } else { continue }
        }
        let mut trial = subject.run(draft, allowance.min(fuel));
        // Once, an input gets much more if it has come to code that no other has finished.
        if trial.is_starved()
            && !climb.found.pool.is_empty()
            && climb.reaches_unshown_code(&trial)
            && !std::mem::replace(&mut has_splurged, true)
        {
            fuel = fuel.saturating_sub(trial.steps);
            trial = subject.run(subject.draft(trial.inputs.child()), fuel / 3);
        }
        fuel = fuel.saturating_sub(trial.steps);
        // An endless loop must not take all fuel, nor a long one go without.
        if trial.is_starved() {
            let may_grow = climb.found.pool.is_empty() || allowance < effort.fuel / 32;
            allowance = allowance.saturating_mul(if may_grow { 2 } else { 1 });
        } else {
            tried.insert(trial.inputs.fingerprint);
            allowance = allowance.max(trial.steps.saturating_mul(2));
        }
        (repeats, fruitless) = (0, if climb.record(trial) { 0 } else { fruitless + 1 });
        let has_clean = climb.found.tally.clean.is_some();
        let is_content = has_clean && climb.top_grade >= GOOD_ENOUGH;
        let patience = match has_clean {
            true if climb.open_features().is_empty() => effort.tests.saturating_mul(2),
            true => PATIENCE.max(effort.inputs / 8),
            false if climb.found.tally.is_blocked() => 0,
            false => (2 * PATIENCE).max(effort.inputs / 4),
        };
        let is_spent = fuel < effort.fuel / 2 || is_hasty && climb.found.tally.inputs > 2;
        if fruitless >= patience || is_content && is_spent {
            break;
        }
    }
    climb.found
}

fn first_fuel(subject: &Subject) -> u64 {
    let local = subject.units.iter().find_map(|unit| unit.local_size).unwrap_or_default();
    local.into_iter().map(u64::from).fold(FIRST_FUEL, u64::saturating_mul).max(64 * FIRST_FUEL)
}

/// Which of two inputs is the better parent.
fn promise(trial: &Trial) -> f64 {
    let reached = (0..trial.approaches.len()).filter(|&it| trial.reaches(it)).count();
    let share = (1 + reached) as f64 / (1 + trial.approaches.len()) as f64;
    if trial.is_conclusive() { 1.0 + share * trial.grade } else { share }
}

impl Climb<'_> {
    /// Those that are not shown well, and that another input might.
    fn open_features(&self) -> Vec<usize> {
        let is_open = |&index: &usize| {
            let Feature { grade, nearest, tries } = &self.features[index];
            let Some((distance, _)) = nearest else { return false };
            let goal =
                index.checked_sub(self.subject.statements.len()).map(|it| &self.subject.goals[it]);
            let can_move = || goal.is_some_and(|it| self.subject.keys_of(it) != Keys::NONE);
            let most_tries =
                if goal.is_none_or(|it| it.decides) { 2 } else { 1 } * TRIES_PER_FEATURE;
            *grade <= self.top_grade * 0.7
                && *tries < most_tries
                && (*distance == 0.0 || can_move())
        };
        (0..self.features.len()).filter(is_open).collect()
    }

    fn reaches_unshown_code(&self, trial: &Trial) -> bool {
        (0..self.subject.statements.len())
            .any(|it| trial.reaches(it) && self.features[it].grade == 0.0)
    }

    fn next(&mut self) -> Inputs {
        if let Some(inputs) = self.roomier.take().filter(|_| self.breeder.random.percent(40)) {
            return inputs;
        }
        let Some(best) = self.best.clone().filter(|_| !self.breeder.is_opening()) else {
            return self.breeder.fresh();
        };
        let (open, has_clean) = (self.open_features(), self.found.tally.clean.is_some());
        let random = &mut self.breeder.random;
        if random.percent(if open.is_empty() { 60 } else { 15 }) {
            return self.breeder.fresh();
        }
        if open.is_empty() || random.percent(if has_clean { 10 } else { 50 }) {
            return self.breeder.repair(&best);
        }
        // Of a few, it takes the one that decides a branch and has had the fewest tries.
        let (statements, goals) = (self.subject.statements.len(), &self.subject.goals);
        let goal = |index: usize| index.checked_sub(statements).map(|it| &goals[it]);
        let cost = |&it: &usize| {
            self.features[it].tries + if goal(it).is_none_or(|it| it.decides) { 0 } else { 4 }
        };
        let index =
            (0..3).filter_map(|_| random.pick(&open).copied()).min_by_key(cost).unwrap_or(open[0]);
        self.features[index].tries += 1;
        let parent = self.features[index].nearest.as_ref().map_or(&best, |it| &it.1);
        match goal(index).zip(parent.approaches.get(index).copied().flatten()) {
            Some((goal, approach)) if approach.distance > 0.0 => {
                self.breeder.steer(parent, goal, approach)
            }
            _ => self.breeder.repair(parent),
        }
    }

    /// Returns whether it is a step forward.
    fn record(&mut self, trial: Trial) -> bool {
        let (trial, had_clean) = (Rc::new(trial), self.found.tally.clean.is_some());
        self.found.tally.add(&trial);
        if trial.test.is_none() && trial.lacks_room() {
            self.roomier.insert(trial.inputs.child()).room += 1;
        }
        let (own, mut is_new, mut is_nearer) = (promise(&trial), false, false);
        let mut promises: Vec<(*const Trial, f64)> = Vec::new();
        let mut promise_of = |other: &Rc<Trial>| {
            let known = promises.iter().find(|it| it.0 == Rc::as_ptr(other)).map(|it| it.1);
            known.unwrap_or_else(|| {
                promises.push((Rc::as_ptr(other), promise(other)));
                promises[promises.len() - 1].1
            })
        };
        for (feature, approach) in self.features.iter_mut().zip(&trial.approaches) {
            let Some(distance) = approach.map(|it| it.distance) else { continue };
            if distance == 0.0 && trial.grade > feature.grade * 1.15 {
                (feature.grade, is_new) = (trial.grade, true);
            }
            let before = feature.nearest.as_ref().map_or(f64::INFINITY, |it| it.0);
            if distance < before * 0.75 {
                (feature.tries, is_nearer) = (feature.tries / 2, is_nearer || distance == 0.0);
            }
            let is_as_good = |it: &(f64, Rc<Trial>)| distance == it.0 && own >= promise_of(&it.1);
            if distance < before || feature.nearest.as_ref().is_some_and(is_as_good) {
                feature.nearest = Some((distance, trial.clone()));
            }
        }
        if self.best.as_deref().is_none_or(|best| own >= promise(best)) {
            self.best = Some(trial.clone());
        }
        is_new |= trial.grade > self.top_grade * 1.15;
        self.top_grade = self.top_grade.max(trial.grade);
        let is_spare = trial.grade >= self.top_grade * 0.6
            && self.found.pool.len() < SPARES
            && trial.inputs.novelty(self.found.pool.iter().map(|it| &it.inputs)) > 0.2;
        let is_best = self.best.as_ref().is_some_and(|it| Rc::ptr_eq(it, &trial));
        if trial.is_conclusive()
            && (is_new || is_spare || is_best && self.found.pool.len() < 2 * SPARES)
        {
            self.found.pool.push(trial);
        } else if trial.is_idle && self.found.idle.is_none() {
            self.found.idle = Some(trial);
        }
        is_new || is_nearer || !had_clean && self.found.tally.clean.is_some()
    }
}

//! Counts what went wrong with inputs, and tells whether the shader is to blame.

use std::collections::BTreeSet;

use shakedown_reference::{HazardCause, Reason};
use shakedown_syntax::Stage;

use crate::flow::Keys;
use crate::resources::has_unbound_blocks;
use crate::subject::Subject;
use crate::trial::Trial;
use crate::{Met, Obstacle, Place};

/// With fewer inputs than this, a hazard that depends on them may be bad luck.
const LEAST_EVIDENCE: u32 = 16;

/// The inputs of one program.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) inputs: u32,
    pub(super) conclusive: u32,
    /// Those that finished and changed nothing, which say nothing of the code that they skip.
    idle: u32,
    /// The features that those have reached.
    reached_idly: BTreeSet<usize>,
    /// The first that was all defined: the places of its harmless hazards.
    pub(super) clean: Option<Vec<Place>>,
    /// Whether no other input can be made.
    pub(super) is_exhaustive: bool,
    pub(super) has_side_effects: bool,
    hazards: Vec<Met<HazardCause>>,
    doubts: Vec<Met<Reason>>,
    obstacles: Vec<(Obstacle, u32)>,
    /// For each input, the hazards that spoilt it, and whether it did its work to the end.
    spoilt: Vec<(Vec<Met<HazardCause>>, bool)>,
    /// The inputs that any hazard came from.
    suspects: Keys,
}

/// Adds `more` to those of `all` that have the same cause and place, and keeps the commonest first.
pub(super) fn merge<Cause: Clone + PartialEq>(all: &mut Vec<Met<Cause>>, more: &[Met<Cause>]) {
    for (index, met) in more.iter().enumerate() {
        let is_same = |it: &Met<Cause>| it.cause == met.cause && it.place == met.place;
        match all.iter_mut().find(|it| is_same(it)) {
            Some(_) if more[..index].iter().any(is_same) => {}
            Some(known) => known.inputs += met.inputs,
            None => all.push(met.clone()),
        }
    }
    all.sort_by_key(|it| std::cmp::Reverse(it.inputs));
}

/// Whether other resources or another draw than those that can be invented might avoid it.
fn is_ours(hazard: &Met<HazardCause>, subject: &Subject) -> bool {
    use HazardCause as Cause;
    let Some(place) = &hazard.place else { return true };
    match hazard.cause {
        Cause::OutsideBuffer
        | Cause::OutsideImage
        | Cause::UnboundDescriptor
        | Cause::ImageFormatMismatch
        | Cause::TextureLookup
        | Cause::UnfilledTexture
        | Cause::SamplerMismatch
        | Cause::TextureOffset
        | Cause::NullReference
        | Cause::InvalidReference
        | Cause::MisalignedReference
        | Cause::RestrictAliased
        | Cause::UniformWritten
        | Cause::EmptyArray
        | Cause::ClusterSize => true,
        // A draw may have a single vertex or fragment.
        Cause::DataRace | Cause::NonUniformIndex | Cause::NonUniformPushIndex => {
            place.stage != Stage::Compute
                || !subject.plain.is_vulkan() && has_unbound_blocks(&subject.units)
        }
        Cause::UnmatchedInput => !subject.plain.shaders.iter().any(|it| it.stage < place.stage),
        // Even `2.0` is beyond the least range of `lowp`, which nearly every shader relies on.
        Cause::PrecisionRange => subject.is_lowp(place),
        Cause::IndexOutOfRange => subject.is_in_open_array(place),
        _ => !hazard.spoils(),
    }
}

impl Tally {
    pub(super) fn add(&mut self, trial: &Trial) {
        self.inputs += 1;
        self.conclusive += u32::from(trial.is_conclusive());
        self.idle += u32::from(trial.is_idle);
        self.reached_idly
            .extend((0..trial.approaches.len()).filter(|&it| trial.is_idle && trial.reaches(it)));
        self.has_side_effects |= trial.has_side_effects;
        if trial.is_clean() && self.clean.is_none() {
            self.clean = Some(trial.hazardous.clone());
        }
        merge(&mut self.hazards, &trial.hazards);
        merge(&mut self.doubts, &trial.doubts);
        self.spoilt.push((trial.hazards.clone(), trial.test.is_some() && !trial.is_idle));
        trial.suspects.iter().for_each(|&it| self.suspects |= it);
        let Some(obstacle) = &trial.obstacle else { return };
        match self.obstacles.iter_mut().find(|it| it.0 == *obstacle) {
            Some(known) => known.1 += 1,
            None => self.obstacles.push((obstacle.clone(), 1)),
        }
    }

    /// The hazard for which the shader is to blame, if no input was free of such a one. A few may
    /// have ended before they got there.
    pub(super) fn blame(&self, subject: &Subject) -> Option<&Met<HazardCause>> {
        self.clean.is_none().then_some(())?;
        let is_passed = |it: &Met<HazardCause>| {
            let statement = it.place.as_ref().and_then(|place| subject.statement_around(place));
            statement.is_some_and(|it| self.reached_idly.contains(&it))
        };
        let theirs: Vec<_> =
            self.hazards.iter().filter(|it| !is_ours(it, subject) && !is_passed(it)).collect();
        let has = |all: &[Met<HazardCause>], one: &Met<HazardCause>| {
            all.iter().any(|it| (it.cause, &it.place) == (one.cause, &one.place))
        };
        let undefined = self.spoilt.iter().filter(|it| theirs.iter().any(|one| has(&it.0, one)));
        (undefined.count() as u32 * 4 >= (self.inputs - self.idle) * 3).then_some(())?;
        // If each of several hazards can be avoided, the search may only have failed to avoid all.
        let is_unavoidable =
            |one: &&Met<HazardCause>| self.spoilt.iter().all(|it| !it.1 || has(&it.0, one));
        let lacks_value = |it: &&Met<HazardCause>| {
            it.declaration.is_some() || it.cause == HazardCause::MissingReturn
        };
        let is_certain = self.is_exhaustive || self.suspects | subject.flow.deciding == Keys::NONE;
        let mut evident = theirs.into_iter().filter(|it| is_certain || it.inputs >= LEAST_EVIDENCE);
        evident.clone().find(is_unavoidable).or_else(|| evident.find(lacks_value))
    }

    /// Whether so many inputs have all met the same obstacle that more would too.
    pub(super) fn is_blocked(&self) -> bool {
        matches!(self.obstacles[..], [(_, count)] if count == self.inputs && count >= LEAST_EVIDENCE)
    }

    /// What the author of the shader may care for. Once an input is conclusive, that is not that
    /// others had too little room or fuel.
    pub(super) fn remarks(&self, subject: &Subject) -> (Vec<Met<HazardCause>>, Vec<Met<Reason>>) {
        let (mut hazards, mut doubts) = (self.hazards.clone(), self.doubts.clone());
        if self.conclusive > 0 {
            hazards.retain(|it| match (it.cause, &it.place) {
                (HazardCause::OutsideBuffer | HazardCause::UnboundDescriptor, _) | (_, None) => {
                    false
                }
                (HazardCause::IndexOutOfRange, Some(place)) => !subject.is_in_open_array(place),
                _ => true,
            });
            doubts.retain(|it| it.cause != Reason::Fuel);
        }
        (hazards, doubts)
    }

    pub(super) fn is_all_idle(&self) -> bool {
        self.idle == self.inputs
    }

    /// What kept the most inputs from being conclusive.
    pub(super) fn obstacle(&self) -> Obstacle {
        let at = |cause: String, place: &Option<Place>| Obstacle { cause, place: place.clone() };
        let hazards = self.hazards.iter().map(|it| {
            (at(format!("with the inputs that were tried, {}", it.cause), &it.place), it.inputs)
        });
        let doubts = self.doubts.iter().map(|it| (at(it.cause.to_string(), &it.place), it.inputs));
        let all = self.obstacles.iter().cloned().chain(hazards).chain(doubts);
        all.min_by_key(|it| std::cmp::Reverse(it.1)).map(|it| it.0).unwrap_or_else(|| {
            Obstacle::new(match self.inputs {
                0 => "no input was tried",
                _ if self.is_all_idle() => "no input that was tried makes it write anything",
                _ => "rounding errors may be as large as every result",
            })
        })
    }
}

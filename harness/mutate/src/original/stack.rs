//! Stacks mutations on a test, and keeps each only if the result is a good test.

use shakedown_generate::Choices;
use shakedown_test_files::{Command, ShaderTest};

use super::{FUEL_FOR_MUTANT, FUEL_FOR_ORIGINAL, Kept, Mutant, Original};
use crate::draft::{Draft, Edit, apply};
use crate::frame::Frame;
use crate::portable::Demands;
use crate::repair::Repairs;
use crate::results::Results;
use crate::variant::{Variant, trace, true_script};
use crate::{Donor, Dropped, Mutation, window};

/// What a draft's node costs to print and check, in steps of the reference.
const FUEL_PER_NODE: u64 = 40;
const MAX_REPAIRS: usize = 4;

/// Those that may be edited. The more of one ran, the likelier it is to come first.
fn objects(frame: &Frame, variant: &Variant, choices: &mut Choices) -> Vec<usize> {
    let mut objects: Vec<_> =
        (0..variant.objects().len()).filter(|&it| !frame.is_passthrough(it)).collect();
    let ranks = variant
        .values()
        .filter_map(|node| objects.iter().position(|&it| it == variant.object_index(node)));
    let first = choices.pick_any(&ranks.collect::<Vec<_>>());
    objects.rotate_left(first.unwrap_or(0));
    objects
}

/// A mutant in the making.
pub(super) struct Stack<'a> {
    original: &'a Original,
    donors: &'a [&'a Donor],
    on_draft: &'a mut dyn FnMut(&ShaderTest),
    latest: Option<Kept>,
    pub(super) mutations: Vec<Mutation>,
    repaired: usize,
    undone: Vec<(Mutation, Dropped)>,
    pub(super) fuel_spent: u64,
}

impl<'a> Stack<'a> {
    pub(super) fn new(
        original: &'a Original,
        donors: &'a [&'a Donor],
        on_draft: &'a mut dyn FnMut(&ShaderTest),
    ) -> Self {
        let (latest, mutations, repaired, undone, fuel_spent) = Default::default();
        Self { original, donors, on_draft, latest, mutations, repaired, undone, fuel_spent }
    }

    pub(super) fn add(&mut self, mutation: Mutation, choices: &mut Choices) {
        let latest = self.latest.take();
        match self.attempt(latest.as_ref().unwrap_or(&self.original.first), mutation, choices) {
            Ok((kept, is_repaired)) => {
                self.latest = Some(kept);
                self.mutations.push(mutation);
                self.repaired += usize::from(is_repaired);
            }
            Err(why) => {
                self.latest = latest;
                self.undone.push((mutation, why));
            }
        }
    }

    /// Also tells whether it took a repair.
    fn attempt(
        &mut self,
        before: &Kept,
        mutation: Mutation,
        choices: &mut Choices,
    ) -> Result<(Kept, bool), Dropped> {
        let (frame, number) = (&self.original.frame, self.mutations.len() + 1);
        let edit = objects(frame, &before.variant, choices).into_iter().find_map(|object| {
            let mut draft = Draft::new(frame, &before.variant, choices, object, number)?;
            mutation.make(&mut draft, self.donors).map(|()| draft.finish())
        });
        let edit = edit.unwrap_or(Err(Dropped::NoPlace))?;
        let fuel =
            (2 * before.variant.trace.fuel_used + mutation.spare_fuel()).min(FUEL_FOR_ORIGINAL);
        let mut variant = self.run(&before.variant, &edit, fuel)?;
        let (mut repairs, mut round) = (Repairs::default(), 0);
        let script = loop {
            let why = match self.probe(&before.variant, &variant, fuel) {
                Ok(script) => break script,
                Err(why) => why,
            };
            let may_repair = round < MAX_REPAIRS
                && why != Dropped::TooLong
                && self.fuel_spent < 2 * FUEL_FOR_MUTANT;
            let edit = may_repair.then(|| repairs.next(frame, &variant, choices)).flatten();
            let Some(edit) = edit else { return Err(why) };
            variant = self.run(&variant, &edit, fuel).map_err(|_| why)?;
            round += 1;
        };
        let results = Results::of(&script, Command::runs_shaders);
        let (showing, wanted) = (results.showing(&self.original.idle), self.original.showing);
        if mutation.changes_results() && !results.differ_from(&before.results) {
            Err(Dropped::Unseen)
        } else if 2 * showing.results < wanted.results
            || 3 * showing.values < wanted.values
            || 3 * variant.trace.statements_run < 2 * before.variant.trace.statements_run
        {
            Err(Dropped::ShowsLittle)
        } else {
            Ok((Kept { variant, script, results }, round > 0))
        }
    }

    fn run(&mut self, before: &Variant, edit: &Edit, fuel: u64) -> Result<Variant, Dropped> {
        let Original { frame, demands, .. } = self.original;
        let tree = apply(before, edit).ok_or(Dropped::NoPlace)?;
        let test = frame.test_of(tree.texts());
        (self.on_draft)(&test);
        self.fuel_spent += FUEL_PER_NODE * tree.node_count() as u64;
        let shaders = frame.front_end.analyze(tree).map_err(Dropped::Invalid)?;
        if let Some(excess) = Demands::of(&shaders, &frame.prefix).excess(demands) {
            return Err(Dropped::Unportable(excess));
        }
        let trace = trace(frame, &test, &shaders, fuel)?;
        self.fuel_spent += trace.fuel_used;
        Ok(Variant::new(shaders, test, trace))
    }

    /// A hazard that reaches no result is refused too: some devices do not confine it.
    fn probe(
        &self,
        before: &Variant,
        variant: &Variant,
        fuel: u64,
    ) -> Result<Vec<Command>, Dropped> {
        if variant.trace.is_out_of_fuel {
            return Err(Dropped::TooLong);
        }
        variant.trace.outcome.clone()?;
        let count =
            |of: &Variant, cause| of.trace.hazards.iter().filter(|it| it.0 == cause).count();
        let mut causes = variant.trace.hazards.iter().map(|it| it.0);
        if let Some(cause) = causes.find(|&cause| count(variant, cause) > count(before, cause)) {
            return Err(Dropped::Undefined(cause.to_string()));
        }
        Ok(true_script(&self.original.frame, &variant.test, variant, fuel)?)
    }

    pub(super) fn finish(mut self) -> Result<Mutant, Dropped> {
        let Some(Kept { variant, mut script, .. }) = self.latest else {
            let reasons = self.undone.drain(..).map(|it| it.1);
            return Err(reasons
                .rev()
                .find(|it| *it != Dropped::NoPlace)
                .unwrap_or(Dropped::NoPlace));
        };
        let mut test = variant.test;
        window::drop_implied(&mut script, test.scene().size);
        test.script = script.into_iter().map(Into::into).collect();
        self.original.frame.restore_passthrough(&mut test);
        let names: Vec<_> = self.mutations.iter().map(Mutation::to_string).collect();
        test.header.push(format!("Mutated by Shakedown: {}.", names.join(", ")));
        Ok(Mutant { test, mutations: self.mutations, repaired: self.repaired, undone: self.undone })
    }
}

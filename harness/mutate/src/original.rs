//! Stacks mutations on a test, and keeps each only if the result is a good test.

use arbitrary::Unstructured;
use shakedown_generate::Choices;
use shakedown_glsl_edit::{AnalyzedShaders, Change, Changes, Kind};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Requirement, ShaderTest, Stop, run_scene};
use shakedown_test_making::Checker;

use crate::draft::{Draft, Edit};
use crate::frame::Frame;
use crate::front_end::FrontEnd;
use crate::portable::Demands;
use crate::repair::Repairs;
use crate::results::{Results, Showing};
use crate::variant::{Variant, trace, true_script};
use crate::{Donor, Dropped, Mutation, Unusable, window};

/// As much as `shakedown test` allows.
const FUEL_FOR_ORIGINAL: u64 = 50_000_000;
/// Once a mutant has taken this much in all, it gets no more mutations.
const FUEL_FOR_MUTANT: u64 = 4_000_000;
/// What a draft's node costs to print and check, in steps of the reference.
const FUEL_PER_NODE: u64 = 40;
/// How many mutations a mutant is meant to have, and how many tries it gets for each.
const STACKS: [usize; 8] = [1, 2, 3, 3, 4, 5, 6, 8];
const TRIES: usize = 6;
const MAX_REPAIRS: usize = 4;

/// What a shader promises of itself, which the reference does not hold it to.
const PROMISES: [&str; 8] = [
    "depth_greater",
    "depth_less",
    "depth_unchanged",
    "dependency_infinite",
    "dependency_length",
    "min_iterations",
    "max_iterations",
    "iteration_multiple",
];

/// A test that has been read and run, for many mutants.
pub struct Original {
    frame: Frame,
    first: Kept,
    demands: Demands,
    /// What its probes would see if no shader ran.
    idle: Results,
    showing: Showing,
}

/// A valid and defined test that is made from another.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// Every conforming implementation passes its probes.
    pub test: ShaderTest,
    /// In the order in which they were made. There is at least one.
    pub mutations: Vec<Mutation>,
    /// How many of those needed a repair.
    pub repaired: usize,
    /// The others that were tried.
    pub undone: Vec<(Mutation, Dropped)>,
}

/// A variant with true probes.
struct Kept {
    variant: Variant,
    script: Vec<Command>,
    results: Results,
}

impl Kept {
    fn new(frame: &Frame, variant: Variant, fuel: u64) -> Result<Self, Stop> {
        variant.trace.outcome.clone()?;
        let script = true_script(frame, &variant.test, &variant, fuel)?;
        Ok(Self { results: Results::of(&script, Command::runs_shaders), script, variant })
    }
}

impl Original {
    /// `api` is the one whose precision the probes allow for. That of an AmberScript is Vulkan.
    pub fn new(test: &ShaderTest, api: Environment, checker: Checker) -> Result<Self, Unusable> {
        refuse_early(test)?;
        let (front_end, shaders) = FrontEnd::read(test, checker).ok_or(Unusable::Invalid)?;
        let shaders = without_promises(&front_end, shaders).ok_or(Unusable::Invalid)?;
        let mut frame = Frame::new(front_end, test, &shaders, api);
        let smaller = window::smaller(&frame.test).find(|it| passes(&frame, it, &shaders).is_ok());
        match smaller {
            Some(smaller) => frame.test = smaller,
            // Probes that are too tight can be renewed, but a false one casts doubt on the reference.
            None => match passes(&frame, &frame.test, &shaders) {
                Ok(()) | Err(Stop::Inconclusive(_)) => {}
                Err(stop) => return Err(stop.into()),
            },
        }
        window::probe_quads(&mut frame.test);
        frame.has_few_fragments = window::has_few_fragments(&frame.test);
        let test = frame.test_of(shaders.tree().texts());
        let trace = trace(&frame, &test, &shaders, FUEL_FOR_ORIGINAL)?;
        let first = Kept::new(&frame, Variant::new(shaders, test, trace), FUEL_FOR_ORIGINAL)?;
        let idle = idle_results(&frame, &first.variant);
        let showing = first.results.showing(&idle);
        if showing.results == 0 {
            return Err(Unusable::ShowsNothing);
        }
        Ok(Self {
            demands: Demands::of(&first.variant, &frame.prefix),
            frame,
            first,
            idle,
            showing,
        })
    }

    /// The mutant that `input` stands for, or why the last mutation that was tried failed.
    ///
    /// `on_draft` sees each draft before the front end does, so that a caller can keep the text that
    /// makes it crash.
    pub fn mutant(
        &self,
        input: &mut Unstructured,
        donors: &[&Donor],
        on_draft: &mut dyn FnMut(&ShaderTest),
    ) -> Result<Mutant, Dropped> {
        let mut choices = Choices(input);
        let wanted = choices.pick(&STACKS);
        // A shader that only says green or red would hide most of what a mutation does.
        let observes = self.showing.values <= 2 && !choices.one_in(4);
        let mut stack = Stack::new(self, donors, on_draft);
        for attempt in 0..(wanted + 1) * TRIES {
            let mutation = match observes && stack.mutations.is_empty() && attempt < 2 {
                true => Mutation::Observe,
                false => Mutation::draw(&mut choices),
            };
            stack.add(mutation, &mut choices);
            let (made, spent) = (stack.mutations.len(), stack.fuel_spent);
            let is_spent = spent > FUEL_FOR_MUTANT && (made > 0 || attempt >= TRIES);
            if made >= wanted + usize::from(observes) || is_spent || choices.is_exhausted() {
                break;
            }
        }
        stack.finish()
    }

    /// Like [`Self::mutant`], but each of `mutations` is tried once, and no other.
    pub fn mutant_by(
        &self,
        mutations: &[Mutation],
        input: &mut Unstructured,
        donors: &[&Donor],
        on_draft: &mut dyn FnMut(&ShaderTest),
    ) -> Result<Mutant, Dropped> {
        let mut stack = Stack::new(self, donors, on_draft);
        mutations.iter().for_each(|&mutation| stack.add(mutation, &mut Choices(input)));
        stack.finish()
    }
}

fn refuse_early(test: &ShaderTest) -> Result<(), Unusable> {
    let has = |holds: fn(&Command) -> bool| test.script.iter().any(|step| holds(&step.command));
    let is_absent = |it: &Requirement| matches!(it, Requirement::Extension { present: false, .. });
    if test.shaders.is_empty()
        || !has(Command::runs_shaders)
        || !has(Command::is_probe)
        || test.expects_link_error()
    {
        Err(Unusable::NoResults)
    } else if let Some((header, _)) = test.other_sections.first() {
        Err(Unusable::Unsupported(format!("the section `[{header}]`")))
    } else if test.requirements.iter().any(is_absent) {
        Err(Unusable::Unsupported("a test that needs an extension to be absent".into()))
    } else {
        Ok(())
    }
}

fn without_promises(front_end: &FrontEnd, shaders: AnalyzedShaders) -> Option<AnalyzedShaders> {
    let promises = shaders.all(Kind::Item).filter(|it| PROMISES.contains(&it.text()));
    let edit: Edit = promises.map(|it| (it.position, Change::Remove)).collect();
    if edit.is_empty() {
        return Some(shaders);
    }
    front_end.analyze(apply(&shaders, &edit)?).ok()
}

fn apply(shaders: &AnalyzedShaders, edit: &Edit) -> Option<shakedown_glsl_edit::Tree> {
    let mut changes = Changes::default();
    changes.add(edit);
    changes.apply(shaders, &|_| None)
}

/// Runs the script of `test` as it is, with the text of `shaders`.
fn passes(frame: &Frame, test: &ShaderTest, shaders: &AnalyzedShaders) -> Result<(), Stop> {
    let sections = frame.test_of(shaders.tree().texts()).shaders;
    let objects: Vec<_> = sections.iter().zip(shaders.units()).collect();
    let mut machine = ReferenceMachine::new(&objects, frame.options(FUEL_FOR_ORIGINAL))?;
    run_scene(test.scene(), &test.script, &mut machine)
}

fn idle_results(frame: &Frame, variant: &Variant) -> Results {
    let mut test = variant.test.clone();
    let runs = test.script.iter_mut().filter(|step| step.command.runs_shaders());
    runs.for_each(|step| step.command = Command::NoEffect(String::new()));
    let was_run = |command: &Command| matches!(command, Command::NoEffect(text) if text.is_empty());
    let script = true_script(frame, &test, variant, FUEL_FOR_ORIGINAL);
    script.map(|script| Results::of(&script, was_run)).unwrap_or_default()
}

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
struct Stack<'a> {
    original: &'a Original,
    donors: &'a [&'a Donor],
    on_draft: &'a mut dyn FnMut(&ShaderTest),
    latest: Option<Kept>,
    mutations: Vec<Mutation>,
    repaired: usize,
    undone: Vec<(Mutation, Dropped)>,
    fuel_spent: u64,
}

impl<'a> Stack<'a> {
    fn new(
        original: &'a Original,
        donors: &'a [&'a Donor],
        on_draft: &'a mut dyn FnMut(&ShaderTest),
    ) -> Self {
        let (latest, mutations, repaired, undone, fuel_spent) = Default::default();
        Self { original, donors, on_draft, latest, mutations, repaired, undone, fuel_spent }
    }

    fn add(&mut self, mutation: Mutation, choices: &mut Choices) {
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

    fn finish(mut self) -> Result<Mutant, Dropped> {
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

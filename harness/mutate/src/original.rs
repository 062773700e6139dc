//! Reads and runs a test once, and chooses the mutations of each mutant.

mod stack;

use arbitrary::Unstructured;
use shakedown_generate::Choices;
use shakedown_glsl_edit::{AnalyzedShaders, Change, Kind};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Requirement, ShaderTest, Stop, run_scene};
use shakedown_test_making::Checker;

use crate::draft::{Edit, apply};
use crate::frame::Frame;
use crate::front_end::FrontEnd;
use crate::portable::Demands;
use crate::results::{Results, Showing};
use crate::variant::{Variant, trace, true_script};
use crate::{Donor, Dropped, Mutation, Unusable, window};
use stack::Stack;

/// As much as `shakedown test` allows.
const FUEL_FOR_ORIGINAL: u64 = 50_000_000;
/// Once a mutant has taken this much in all, it gets no more mutations.
const FUEL_FOR_MUTANT: u64 = 4_000_000;
/// How many mutations a mutant is meant to have, and how many tries it gets for each.
const STACKS: [usize; 8] = [1, 2, 3, 3, 4, 5, 6, 8];
const TRIES: usize = 6;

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

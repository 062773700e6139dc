//! The worker's part: makes tests of the user's files, and mutants of those. No target runs here, so
//! a crash or a hang is Shakedown's own.

use std::path::Path;

use arbitrary::Unstructured;
use serde::{Deserialize, Serialize};
use shakedown_cases::TestFile;
use shakedown_check::analyze;
use shakedown_invent::Conclusion;
use shakedown_mutate::{Donor, Original};
use shakedown_oracles::{Implementation, Observer, Oracle};
use shakedown_syntax::Environment;
use shakedown_targets::Target;
use shakedown_test_files::ShaderTest;
use shakedown_verdict::{Failure, Kind, Step, Verdict};

use super::{Cause, Trouble};
use crate::CaseFile;
use crate::campaign::PlannedTarget;
use crate::plain::{Place, Program, Reading, Source, Unread, apis_of};
use crate::protocol::Message;

/// A file has one test whatever the run's seeds, so that a mutant depends only on its own.
const SEED_OF_INPUTS: u64 = 0;

/// All but a file's text that its test depends on.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(crate) struct Setting {
    reading: Reading,
    target: Target,
    subgroup_size: Option<u32>,
}

impl Setting {
    pub(super) fn of(planned: &PlannedTarget, reading: &Reading) -> Self {
        let (target, subgroup_size) = (planned.target.clone(), planned.subgroup_size);
        Self { reading: reading.clone(), target, subgroup_size }
    }

    fn reference(&self) -> Oracle {
        Oracle { target: Implementation::Reference, api: self.target.api(), ..Oracle::default() }
    }
}

/// Two targets may well want the same tests.
impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        let wishes = |it: &Self| (it.target.api(), apis_of(&it.target), it.subgroup_size);
        self.reading == other.reading && wishes(self) == wishes(other)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub(crate) setting: Setting,
    pub(crate) work: Work,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Work {
    Read(Source),
    Mutate {
        base: CaseFile,
        donors: Vec<CaseFile>,
        seed: u64,
    },
    /// Looks for a fault of the case, on which the target has failed so.
    Vet {
        case: CaseFile,
        failure: Box<Failure>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Answer {
    Read(Read),
    Mutant {
        case: CaseFile,
        mutations: Vec<String>,
    },
    /// By its cause.
    Dropped(String),
    /// Why the failure accuses nobody, if it does not.
    Vetted(Option<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Read {
    /// With the reason, if it can have no mutants.
    pub(crate) test: Result<(CaseFile, Option<Trouble>), Trouble>,
    /// The other files that this depends on.
    pub(crate) included: Vec<String>,
}

impl From<Trouble> for Read {
    fn from(trouble: Trouble) -> Self {
        Self { test: Err(trouble), included: Vec::new() }
    }
}

struct Maker<'a> {
    setting: &'a Setting,
    send: &'a dyn Fn(Message),
}

impl Observer for Maker<'_> {
    /// Only a finding on `self` can need it.
    fn case(&mut self, text: &str, extension: &str) {
        if self.setting.target.is_our_compiler() {
            (self.send)(Message::Case(CaseFile { text: text.into(), extension: extension.into() }));
        }
    }

    fn step(&mut self, step: &Step) {
        (self.send)(Message::Step(step.clone()));
    }
}

impl Request {
    /// It tells the parent of each step through `send`.
    pub(crate) fn answer(&self, send: &dyn Fn(Message)) -> Answer {
        let mut maker = Maker { setting: &self.setting, send };
        maker.step(&Step::Read);
        match &self.work {
            Work::Read(source) => {
                let mut included = Vec::new();
                Answer::Read(Read { test: maker.read(source, &mut included), included })
            }
            Work::Mutate { base, donors, seed } => {
                maker.mutate(base, donors, *seed).unwrap_or_else(|it| Answer::Dropped(it.into()))
            }
            Work::Vet { case, failure } => Answer::Vetted(maker.vet(case, failure)),
        }
    }
}

impl Maker<'_> {
    fn read(
        &mut self,
        source: &Source,
        included: &mut Vec<String>,
    ) -> Result<(CaseFile, Option<Trouble>), Trouble> {
        let extension = TestFile::extension_of(Path::new(&source.name));
        self.case(&source.text, &extension);
        let given = TestFile::parse(&source.text, &extension);
        let mut doubt = None;
        let case = match given.map_err(|error| Cause::BadTest.because(error))? {
            Some(test) => {
                match self.require_sound(&test) {
                    // Its probes may only be too tight, and those of its mutants are new.
                    Err(it) if it.cause == Cause::Inconclusive => doubt = Some(it),
                    soundness => soundness?,
                }
                CaseFile { text: source.text.clone(), extension }
            }
            None => CaseFile::of(&self.invent(source, included)?),
        };
        self.case(&case.text, &case.extension);
        self.step(&Step::Generate);
        let not_mutated = match shader_test(&case) {
            Some(test) => Original::new(&test, self.setting.target.api(), analyze)
                .err()
                .map(|why| Cause::NotMutated.because(why)),
            None => Some(Cause::NotMutated.because("it only compiles a shader")),
        };
        doubt.filter(|_| not_mutated.is_some()).map_or(Ok((case, not_mutated)), Err)
    }

    /// No target can be held to a test that the reference does not pass, or that does not link.
    fn require_sound(&mut self, test: &TestFile) -> Result<(), Trouble> {
        let reference = self.setting.reference();
        let verdict = match (reference.check_file(test, self), test) {
            (Verdict::Pass, TestFile::Shader(test)) => reference.check_links(test, self),
            (verdict, _) => verdict,
        };
        let cause = match &verdict {
            Verdict::Pass => return Ok(()),
            Verdict::Fail(Failure { kind: Kind::Rejected, .. }) => Cause::Invalid,
            Verdict::Fail(Failure { kind: Kind::BadTest, .. }) => Cause::BadTest,
            Verdict::Fail(_) => Cause::ReferenceFails,
            Verdict::Undefined(_) => Cause::Undefined,
            Verdict::Inconclusive(_) | Verdict::BrokenEnvironment(_) => Cause::Inconclusive,
            Verdict::Skip(_) => Cause::Unsupported,
        };
        Err(cause.because(verdict.detail()))
    }

    fn invent(
        &mut self,
        source: &Source,
        included: &mut Vec<String>,
    ) -> Result<ShaderTest, Trouble> {
        self.case(&source.text, TestFile::SOURCE_EXTENSION);
        self.step(&Step::Check);
        let program = self.program(source, included)?;
        included.clone_from(&program.included);
        self.step(&Step::Generate);
        let at = |place: Option<shakedown_invent::Place>, why: String| {
            located(source, place.and_then(|it| program.place(it.shader, it.line)), why)
        };
        let plain = program.plain(&self.setting.target, self.setting.subgroup_size);
        shakedown_invent::one_test(&plain, SEED_OF_INPUTS, analyze).map_err(|why| match why {
            Conclusion::Undefined(it) => {
                Cause::Undefined.because(at(it.place, it.cause.to_string()))
            }
            Conclusion::Inconclusive(it) => Cause::Inconclusive.because(at(it.place, it.cause)),
            Conclusion::Invalid { message, .. } => {
                Cause::Unsupported.because(format!("its test does not compile: {message}"))
            }
            Conclusion::NoOutput | Conclusion::Conclusive => {
                Cause::NoOutput.because("it writes nothing that a test can probe")
            }
        })
    }

    /// A file that an error lies in is `included` too, since mending it changes the outcome.
    fn program(&self, source: &Source, included: &mut Vec<String>) -> Result<Program, Trouble> {
        let Setting { reading, target, .. } = self.setting;
        let read = |apis: &[Environment]| reading.read(std::slice::from_ref(source), apis);
        let apis = apis_of(target);
        let (cause, why, place) = match read(apis) {
            Ok(program) => return Ok(program),
            Err(Unread::NoStage(_)) => {
                let why = "neither its name, `--stage` nor a `#pragma shader_stage` gives one";
                (Cause::NoStage, why.into(), None)
            }
            Err(Unread::Unsupported { why, place }) => (Cause::Unsupported, why, place),
            Err(_)
                if !apis.contains(&Environment::Vulkan) && read(&[Environment::Vulkan]).is_ok() =>
            {
                (Cause::TargetSkips, "it is for Vulkan".into(), None)
            }
            Err(Unread::Invalid { error, .. }) => {
                let first = crate::check::first_error(&error);
                (Cause::Invalid, first.why, first.place)
            }
        };
        included.extend(place.iter().map(|it| it.file.clone()).filter(|it| *it != source.name));
        Err(cause.because(located(source, place, why)))
    }

    fn mutate(
        &mut self,
        base: &CaseFile,
        donors: &[CaseFile],
        seed: u64,
    ) -> Result<Answer, &'static str> {
        self.case(&base.text, &base.extension);
        let base = shader_test(base).ok_or("a stored test that is damaged")?;
        self.step(&Step::Generate);
        let original = Original::new(&base, self.setting.target.api(), analyze);
        let original = original.map_err(|why| why.cause())?;
        let donors = donors.iter().filter_map(shader_test).map(|it| Donor::new(&it, analyze));
        let (donors, bytes) = (Vec::from_iter(donors), shakedown_generate::seed_bytes(seed));
        let mut on_draft = |draft: &ShaderTest| {
            if self.setting.target.is_our_compiler() {
                self.case(&draft.to_string(), draft.extension());
            }
        };
        let mut bytes = Unstructured::new(&bytes);
        let mutant = original.mutant(&mut bytes, &Vec::from_iter(&donors), &mut on_draft);
        let mutant = mutant.map_err(|why| why.cause())?;
        let mutations = mutant.mutations.iter().map(ToString::to_string).collect();
        Ok(Answer::Mutant { case: CaseFile::of(&mutant.test), mutations })
    }

    /// A target that crashes, hangs or refuses has not been held against the reference yet.
    fn vet(&mut self, case: &CaseFile, failure: &Failure) -> Option<String> {
        let test = shader_test(case)?;
        if let Err(Trouble { detail, .. }) = self.require_sound(&TestFile::Shader(test.clone())) {
            return Some(format!("the reference does not pass the case: {detail}"));
        }
        let has_run = matches!(failure.step, Step::Run | Step::VulkanRun | Step::Output);
        let qualified =
            has_run.then(|| self.setting.reference().qualify(&test, failure.clone(), self));
        let doubted = qualified.filter(|it| it.kind == Kind::Mismatch)?;
        doubted.detail.lines().next_back().map(Into::into)
    }
}

/// The reason for a file needs the name only of another.
fn located(source: &Source, place: Option<Place>, why: String) -> String {
    match place {
        Some(place) if place.file == source.name => format!("line {}: {why}", place.line),
        Some(place) => format!("{place}: {why}"),
        None => why,
    }
}

fn shader_test(CaseFile { text, extension }: &CaseFile) -> Option<ShaderTest> {
    match TestFile::parse(text, extension) {
        Ok(Some(TestFile::Shader(test))) => Some(test),
        _ => None,
    }
}

//! Runs a seed of a corpus: its file, if it is the first that has it, and then a mutant.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::{Result, bail};
use shakedown_oracles::Implementation;
use shakedown_targets::lacks_spirv_command;
use shakedown_test_files::{ShaderTest, read_text};
use shakedown_verdict::{Failure, Kind, Step, Verdict};
use shakedown_workers::Pool;

use super::confirm::Repeats;
use super::intake::Ran;
use super::{PerThread, Triager};
use crate::campaign::PlannedTarget;
use crate::check::is_ours;
use crate::corpus::{
    Answer, Base, Cause, CorpusTally, Fit, MUTANT, ORIGINAL, Origin, Request, Shelf, Work, hash_of,
};
use crate::plain::Source;
use crate::question::{self, Question};
use crate::reduction::scratch_file;
use crate::tally::{ONLY_ACCEPTED, is_only_compiled};
use crate::{Case, CaseFile, Job, Outcome, Summary, Undecided};

/// A short `--timeout` is meant for the target, and must not cost files.
const MIN_TIME_TO_MAKE: std::time::Duration = std::time::Duration::from_secs(10);

/// The work on one seed for one target. Each method gives `None` once the pool is stopped.
pub(super) struct Turn<'a, 'b> {
    triager: &'a Triager<'b>,
    shelf: &'a Shelf<'b>,
    target: usize,
    planned: &'a PlannedTarget,
    seed: u64,
    local: &'a mut PerThread,
    ran: Vec<Ran>,
    tally: CorpusTally,
}

/// Leaves the seed unfinished if the pool has been stopped.
macro_rules! unless_stopped {
    ($work:expr) => {
        match $work? {
            Some(done) => done,
            None => return Ok(None),
        }
    };
}

impl<'b> Triager<'b> {
    /// The cases of a seed, which have been stored if they failed; `None` if the pool was stopped.
    pub(super) fn run_from_corpus(
        &self,
        shelf: &Shelf<'b>,
        target: usize,
        seed: u64,
        local: &mut PerThread,
    ) -> Result<Option<(Vec<Ran>, CorpusTally)>> {
        let (planned, ran, tally) = (&self.plan[target], Vec::new(), CorpusTally::default());
        let mut turn = Turn { triager: self, shelf, target, planned, seed, local, ran, tally };
        if shelf.order.runs_original(seed) {
            unless_stopped!(turn.original(shelf.order.home(seed)));
        }
        // A campaign folder has room for one failure of a seed.
        if turn.ran.iter().all(|ran| ran.outcome.failure().is_none()) {
            unless_stopped!(turn.any_mutant());
        }
        Ok(Some((turn.ran, turn.tally)))
    }
}

impl Triager<'_> {
    /// Says what became of the files. A target for which none was of use has not been tested.
    pub(super) fn close_corpus(&self, summary: &mut Summary) -> Result<()> {
        let Some(shelf) = &self.shelf else { return Ok(()) };
        let usage = shelf.usage();
        for (target, files) in &usage.targets {
            if files.read > 0 && !self.state().run.decisions.contains_key(target) {
                let why = match files.read - files.unused_files() {
                    0 if files.read == usage.files => "no file of the corpus can be used",
                    0 => "none of the files that were read can be used",
                    _ => "no case of the corpus has run",
                };
                let (target, why) = (target.clone(), format!("{why}{files}"));
                summary.undecided.push(Undecided { target, why });
            }
        }
        (summary.corpus, summary.unused_list) = (Some(usage), shelf.write_unused()?);
        Ok(())
    }
}

impl<'a> Turn<'a, '_> {
    fn original(&mut self, file: usize) -> Result<Option<()>> {
        let origin = self.origin(file, Vec::new());
        match unless_stopped!(self.base(file)) {
            Base::Test { extension, .. } => {
                let case = self.shelf.test(self.target, file, extension)?;
                let (outcome, repeats) = unless_stopped!(self.run(case));
                let fit = fit_of(&outcome.verdict);
                let is_fit = fit.is_ok();
                self.shelf.fit(self.target, file, || Ok(Some(fit)))?;
                if is_fit { self.keep(ORIGINAL, origin, outcome, repeats) } else { Ok(Some(())) }
            }
            Base::Unused(it) if matches!(it.cause, Cause::Crash | Cause::Timeout) => {
                let Ok(source) = Source::read(self.shelf.path(file)) else { return Ok(Some(())) };
                self.own_failure(ORIGINAL, origin, Work::Read(source))
            }
            Base::Unused(_) => Ok(Some(())),
        }
    }

    /// Mutates the first file that can be.
    fn any_mutant(&mut self) -> Result<Option<()>> {
        for file in self.shelf.order.candidates(self.seed) {
            if self.triager.end.is_some_and(|end| Instant::now() > end) {
                return Ok(Some(()));
            }
            if let Base::Test { extension, not_mutated: None } = unless_stopped!(self.base(file))
                && unless_stopped!(self.fit(file, extension)).is_ok()
            {
                return self.mutant(file, extension);
            }
        }
        if self.shelf.is_exhausted_by(self.target, self.seed)
            && !std::mem::replace(&mut self.triager.state().has_given_up, true)
        {
            self.local.note("no file can be mutated, so no more seeds are run".into());
        }
        Ok(Some(()))
    }

    fn mutant(&mut self, file: usize, extension: &str) -> Result<Option<()>> {
        let mut donors = Vec::new();
        for donor in BTreeSet::from_iter(self.shelf.order.donors(self.seed)) {
            if donor != file
                && let Base::Test { extension, .. } = unless_stopped!(self.base(donor))
            {
                donors.push(self.shelf.test(self.target, donor, extension)?);
            }
        }
        let base = self.shelf.test(self.target, file, extension)?;
        let work = Work::Mutate { base, donors, seed: self.seed };
        let cause = match unless_stopped!(self.ask(work.clone())) {
            Ok(Answer::Mutant { case, mutations }) => {
                let (outcome, repeats) = unless_stopped!(self.run(case));
                return self.keep(MUTANT, self.origin(file, mutations), outcome, repeats);
            }
            Ok(Answer::Dropped(cause)) => cause,
            Ok(other) => bail!("a worker that was asked for a mutant gave {other:?}"),
            Err(failure) => {
                if is_finding_on_self(&failure) {
                    let origin = self.origin(file, vec!["unfinished".into()]);
                    unless_stopped!(self.own_failure(MUTANT, origin, work));
                }
                own_fault(&failure)
            }
        };
        self.tally.dropped.insert(cause, 1);
        Ok(Some(()))
    }

    fn origin(&self, file: usize, mutations: Vec<String>) -> Origin {
        Origin { seed: self.seed, file: self.shelf.path(file).display().to_string(), mutations }
    }

    fn base(&mut self, file: usize) -> Result<Option<&'a Base>> {
        let (shelf, target) = (self.shelf, self.target);
        shelf.base(target, file, || {
            let path = shelf.path(file);
            let text = match read_text(path) {
                Ok(text) => text,
                Err(error) => return Ok(Some((None, Cause::Unreadable.because(error).into()))),
            };
            let hash = hash_of(Some(&text));
            let source = Source { name: path.display().to_string(), text };
            let read = match unless_stopped!(self.ask(Work::Read(source))) {
                Ok(Answer::Read(read)) => read,
                Ok(other) => bail!("a worker that was asked to read a file gave {other:?}"),
                Err(it) if it.kind == Kind::Timeout => Cause::Timeout.because(it).into(),
                Err(it) => Cause::Crash.because(it).into(),
            };
            Ok(Some((hash, read)))
        })
    }

    /// A failure is left to the seed that has the file for its own, and to the mutants.
    fn fit(&mut self, file: usize, extension: &str) -> Result<Option<&'a Fit>> {
        let (shelf, target) = (self.shelf, self.target);
        shelf.fit(target, file, || {
            let case = shelf.test(target, file, extension)?;
            let (job, _file) = self.job(&case)?;
            let worker = self.local.workers.entry(job.target.name().to_owned()).or_default();
            let mut outcome = unless_stopped!(job.run_once(self.triager.pool, worker));
            if let Some(why) = outcome.verdict.breakage() {
                bail!("{why}");
            }
            note_acceptance(&mut outcome.verdict, &case);
            Ok(Some(fit_of(&outcome.verdict)))
        })
    }

    /// The job lasts as long as the file.
    fn job(&self, case: &CaseFile) -> Result<(Job, tempfile::NamedTempFile)> {
        let file = scratch_file(&case.extension, case.text.as_bytes())?;
        let job = Job { case: Case::File(file.path().into()), target: self.planned.target.clone() };
        Ok((job, file))
    }

    /// Runs a case on the target. Its outcome is a failure only if that is the target's.
    fn run(&mut self, case: CaseFile) -> Result<Option<(Outcome, Repeats)>> {
        let (job, _file) = self.job(&case)?;
        let (mut outcome, repeats) = unless_stopped!(self.triager.run(&job, self.seed, self.local));
        if let Some(failure) = outcome.failure()
            && let Some(why) = unless_stopped!(self.excuse(&job, &case, failure))
        {
            outcome.verdict = Verdict::Inconclusive(why);
        }
        note_acceptance(&mut outcome.verdict, &case);
        outcome.case = Some(case);
        Ok(Some((outcome, repeats)))
    }

    /// Why a failure says nothing of the target, if it does not.
    fn excuse(
        &mut self,
        job: &Job,
        case: &CaseFile,
        failure: &Failure,
    ) -> Result<Option<Option<String>>> {
        if matches!(failure.kind, Kind::Mismatch | Kind::BadTest) {
            // A line that gives the reason comes last.
            let why = failure.detail.lines().next_back().unwrap_or_default();
            return Ok(Some(Some(format!("a failure that accuses nobody: {why}"))));
        }
        if !job.target.is_third_party() {
            return Ok(Some(None));
        }
        if is_ours(&self.triager.question_pool(), job, failure)? {
            return Ok(Some(Some(own_fault(failure))));
        }
        if failure.kind == Kind::WrongCode {
            return Ok(Some(None));
        }
        let work = Work::Vet { case: case.clone(), failure: failure.clone().into() };
        let doubt = match unless_stopped!(self.ask(work)) {
            Ok(Answer::Vetted(doubt)) => doubt,
            Ok(other) => bail!("a worker that was asked about a failure gave {other:?}"),
            Err(own) => Some(own_fault(&own)),
        };
        Ok(Some(doubt.map(|why| format!("a {} that accuses nobody: {why}", failure.kind.name()))))
    }

    /// Work that has ended a worker is a case for `self`, and for no other target.
    fn own_failure(
        &mut self,
        profile: &'static str,
        origin: Origin,
        work: Work,
    ) -> Result<Option<()>> {
        if !self.planned.target.is_our_compiler() {
            return Ok(Some(()));
        }
        let ran = self.triager.run(&self.question(work), self.seed, self.local);
        match unless_stopped!(ran) {
            (outcome, repeats) if outcome.failure().is_some_and(is_finding_on_self) => {
                self.keep(profile, origin, outcome, repeats)
            }
            _ => Ok(Some(())),
        }
    }

    fn keep(
        &mut self,
        profile: &'static str,
        origin: Origin,
        outcome: Outcome,
        repeats: Repeats,
    ) -> Result<Option<()>> {
        *if profile == MUTANT { &mut self.tally.mutants } else { &mut self.tally.originals } += 1;
        self.tally.mutations.extend(origin.mutations.iter().map(|name| (name.clone(), 1)));
        let ran = Ran { profile, outcome };
        let is_kept = self.triager.keep(
            self.planned,
            &ran,
            (self.seed, Some(origin)),
            repeats,
            self.local,
        )?;
        self.ran.push(ran);
        Ok(is_kept.then_some(()))
    }

    fn question(&self, work: Work) -> Job {
        let request = Request { setting: self.shelf.setting(self.target).clone(), work };
        let case = Case::Question(Question::Corpus(request).into());
        Job { case, target: Implementation::Compiler.into() }
    }

    /// The inner error is how the worker died or hung.
    fn ask(&mut self, work: Work) -> Result<Option<Result<Answer, Failure>>> {
        let pool = self.triager.pool;
        let pool = Pool { time_limit: pool.time_limit.max(MIN_TIME_TO_MAKE), ..pool.clone() };
        let job = self.question(work);
        let outcome = unless_stopped!(job.run_once(&pool, &mut self.local.feature_worker));
        Ok(match (outcome.verdict, outcome.answer.map(|it| *it)) {
            // A batch system ends a job by signalling all its processes.
            (Verdict::Fail(it), _)
                if it.facts.is_terminated || pool.stop.load(Ordering::Relaxed) =>
            {
                None
            }
            (Verdict::Fail(failure), _) => Some(Err(failure)),
            (_, Some(question::Answer::Corpus(answer))) => Some(Ok(answer)),
            _ => bail!("the worker gave no answer"),
        })
    }
}

fn own_fault(failure: &Failure) -> String {
    format!("Shakedown's own {}", failure.signature())
}

/// Inventing inputs and mutating may just be slow.
fn is_finding_on_self(failure: &Failure) -> bool {
    failure.kind == Kind::Crash || matches!(failure.step, Step::Check | Step::Link)
}

fn fit_of(verdict: &Verdict) -> Fit {
    match verdict {
        Verdict::Skip(why) if !is_only_compiled(verdict) => Err(Cause::TargetSkips.because(why)),
        _ => Ok(()),
    }
}

/// A compiler that can run nothing has done all that it is for if it takes a test's shaders. It is
/// given none that are for Vulkan.
fn note_acceptance(verdict: &mut Verdict, case: &CaseFile) {
    if lacks_spirv_command(verdict) && case.extension == ShaderTest::EXTENSION {
        *verdict = Verdict::Skip(ONLY_ACCEPTED.into());
    }
}

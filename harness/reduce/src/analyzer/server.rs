//! The analyzer's side: answers requests.

use std::cell::Cell;
use std::iter;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;

use crate::glsl::{Analysis, Answer, Case, Limit, Tester, is_editable, shrink};
use anyhow::Result;
use shakedown_workers::MemoryLimit;

use super::cfg;
use super::program::Frame;
use super::protocol::{Reply, Request};
use super::reach::Reach;
use super::rules::{Level, Rules};
use crate::directives::has_unknown_extension;
use crate::files::Files;
use crate::input::Format;

/// Far more than a worker has, so that a case which overflows there may still be parsed here.
pub(super) const STACK_SIZE: usize = 128 << 20;
/// What the typed steps remove at once, unless the failure depends on it.
const PREPROCESSOR_MARKS: [&str; 6] = ["//", "/*", "#define", "#if", "#include", "\\"];

/// Serves a [`Reduction`](crate::Reduction) until standard input ends. The process should then
/// exit, even if it is still at work: its parent has gone.
pub fn serve() -> Result<()> {
    MemoryLimit::AddressSpace.apply();
    shakedown_workers::serve(STACK_SIZE, |requests, parent| {
        answer_all(requests, &|reply| parent.send(&reply));
    })
}

/// Gives `send` a reply to each request, until no more can come.
pub(super) fn answer_all(requests: Receiver<Request>, send: &dyn Fn(Reply)) {
    Reducer { send, requests, has_gone: Cell::new(false) }.answer_all();
}

/// For work on a candidate, where a panic of the compiler only rules that candidate out.
pub(super) fn unless_it_panics<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// The side that asks.
pub(super) struct Reducer<'a> {
    send: &'a dyn Fn(Reply),
    requests: Receiver<Request>,
    /// Whether it left in the middle of a round.
    has_gone: Cell<bool>,
}

impl Reducer<'_> {
    fn answer_all(&self) {
        for request in &self.requests {
            (self.send)(match request {
                Request::Survey(rules, files, level) => {
                    Reply::Surveyed(Box::new(rules.survey(&files, level)))
                }
                Request::Reach(rules, files) => {
                    Reply::Reach(unless_it_panics(|| rules.reach(&files)).unwrap_or(Reach::Text))
                }
                Request::Mend(rules, files) => {
                    Reply::Candidate(unless_it_panics(|| rules.mended(&files)))
                }
                Request::Substitute(rules, files) => {
                    Reply::Substitutes(rules.substitutes(&files), rules.blind_spot(&files))
                }
                Request::Review(rules, files) => Reply::Shortfalls(rules.shortfalls(&files)),
                Request::Tidy(rules, files) => Reply::Tidied(rules.tidy(&files)),
                Request::Admit(rules, files) => {
                    Reply::Candidate(unless_it_panics(|| rules.admit_files(files)))
                }
                Request::Shrink(rules, files) => {
                    let is_minimal = match rules.format {
                        Format::CfgTest => cfg::shrink(&files, self),
                        _ => self.shrink_glsl(&rules, &files),
                    };
                    Reply::Shrunk { is_minimal }
                }
                Request::Next | Request::Chosen(_) => unreachable!("no round has begun"),
            });
        }
    }

    /// Has it find the earliest interesting candidate, and returns its position.
    pub(super) fn round(&self, candidates: &mut dyn Iterator<Item = Files>) -> Option<usize> {
        (self.send)(Reply::Round);
        loop {
            match self.requests.recv() {
                Ok(Request::Next) => (self.send)(Reply::Candidate(candidates.next())),
                Ok(Request::Chosen(position)) => return position,
                _ => {
                    self.has_gone.set(true);
                    return None;
                }
            }
        }
    }

    fn shrink_glsl(&self, rules: &Rules, files: &Files) -> bool {
        let Some((mut frame, case)) = rules.read(files) else { return false };
        let analysis = if rules.is_syntax_only { Analysis::SyntaxOnly } else { Analysis::Full };
        let attempt = |step: fn(&Rules, &Case) -> Option<Case>, case: Case| {
            let is_interesting = |it: &Case| self.round(&mut iter::once(frame.write(it))).is_some();
            step(rules, &case).filter(is_interesting).unwrap_or(case)
        };
        let case = attempt(Rules::with_failed_check, case);
        let strict = unless_it_panics(|| rules.strict_for(&frame, &case));
        let filter =
            |case| unless_it_panics(|| strict.as_ref().unwrap_or(rules).admit(&frame, case));
        let case = shrink(case, analysis, &filter, &mut Framed { reducer: self, frame: &frame });
        let case = attempt(Rules::without_verdict, case);
        self.shrink_frame(rules, &mut frame, &case);
        let is_plain = |text: &str| !PREPROCESSOR_MARKS.iter().any(|mark| text.contains(mark));
        // Such a shader is most likely valid, and cuts would hardly ever leave it so.
        let is_beyond_us = case.sources.iter().any(|source| has_unknown_extension(&source.text));
        (rules.floor >= Level::Compiles || (is_beyond_us && is_editable(&case)))
            && case.sources.iter().all(|source| is_plain(&source.text))
            && !Limit::all_met_by(case).contains(&Limit::Depth)
    }

    fn shrink_frame(&self, rules: &Rules, frame: &mut Frame, case: &Case) {
        loop {
            let mut smaller = frame.smaller(case);
            // Another size of the window may give the probes other values.
            smaller.retain(|it| {
                unless_it_panics(|| rules.admit(it, case.clone())).as_ref() == Some(case)
            });
            match self.round(&mut smaller.iter().map(|frame| frame.write(case))) {
                Some(position) => *frame = smaller.swap_remove(position),
                None => return,
            }
        }
    }
}

/// The reducer as the tester of GLSL that goes into files of this form.
struct Framed<'a> {
    reducer: &'a Reducer<'a>,
    frame: &'a Frame,
}

impl Tester for Framed<'_> {
    fn first_interesting(&mut self, candidates: &mut dyn Iterator<Item = Case>) -> Answer {
        let chosen = self.reducer.round(&mut candidates.map(|case| self.frame.write(&case)));
        let otherwise = if self.reducer.has_gone.get() { Answer::Stop } else { Answer::Nothing };
        chosen.map_or(otherwise, Answer::Interesting)
    }
}

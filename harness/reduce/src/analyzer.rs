//! The analyzer is the process or the thread that parses, checks and runs candidates, and makes the
//! typed ones. This is the reducer's side of it. One that dies or hangs has said no, and the next
//! question starts another.

mod cfg;
mod claims;
mod globals;
mod guard;
mod host;
mod macros;
mod offsets;
mod open_choices;
mod outline;
mod piglit;
mod program;
mod protocol;
mod reach;
mod rules;
mod server;
mod substitutes;

use std::time::Duration;

use anyhow::{Result, bail};

use crate::files::Files;
use crate::input::{Format, Input};
use crate::search::{Clock, Search};
pub(crate) use host::Host;
use host::Instance;
use protocol::{Reply, Request};
pub(crate) use reach::Reach;
use rules::Rules;
pub(crate) use rules::{Demands, Level};
pub use server::serve;

/// For checking one case.
const CHECK_TIME_LIMIT: Duration = Duration::from_secs(10);
/// For finding a candidate, which may take many checks.
const STEP_TIME_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Analyzer<'a> {
    host: Host<'a>,
    clock: Clock<'a>,
    instance: Option<Instance>,
    rules: Rules,
    /// The most that the typed steps have had to work on.
    reach: Reach,
    /// What became of the first instance that did not answer.
    lapse: Option<String>,
}

impl<'a> Analyzer<'a> {
    /// Learns from the original what candidates must be like.
    pub(crate) fn prepare(
        host: Host<'a>,
        clock: Clock<'a>,
        input: &Input,
        demands: Demands,
    ) -> Result<Self> {
        let rules = Rules::new(input.format.clone(), demands);
        let mut analyzer =
            Self { host, clock, instance: None, rules, reach: Reach::Types, lapse: None };
        analyzer.survey(&input.files)?;
        if let Some(objection) = analyzer.rules.objection() {
            bail!(objection);
        }
        Ok(analyzer)
    }

    /// Takes `files` for the original from now on.
    pub(crate) fn survey(&mut self, files: &Files) -> Result<()> {
        self.rules = Rules::new(self.rules.format.clone(), self.rules.demands.clone());
        // One level at a time, so that a crash costs only the levels from there on.
        for level in Level::ABOVE_BYTES {
            let request = Request::Survey(self.rules.clone(), files.clone(), level);
            match self.ask(&request, CHECK_TIME_LIMIT)? {
                Some(Reply::Surveyed(rules)) => self.rules = *rules,
                _ => self.rules.is_syntax_only = level != Level::Links,
            }
            if self.rules.floor < level {
                break;
            }
        }
        Ok(())
    }

    /// How much of `files` the typed steps can work on.
    pub(crate) fn reach(&mut self, files: &Files) -> Result<Reach> {
        if self.floor() < Level::Parses {
            return Ok(Reach::Text);
        }
        let request = Request::Reach(self.rules.clone(), files.clone());
        Ok(match self.ask(&request, CHECK_TIME_LIMIT)? {
            Some(Reply::Reach(reach)) => reach,
            _ => Reach::Text,
        })
    }

    /// Takes note of the case that the steps start from.
    pub(crate) fn start_from(&mut self, files: &Files) -> Result<()> {
        self.reach = Reach::Text;
        self.opens(files).map(drop)
    }

    /// Whether the typed steps can do more with `files` than with any case before. Once a case
    /// compiles, all later candidates must.
    pub(crate) fn opens(&mut self, files: &Files) -> Result<bool> {
        // Asking again after a lapse could cost a whole time limit for each cut.
        if self.reach == Reach::Types || self.lapse.is_some() {
            return Ok(false);
        }
        let reach = self.reach(files)?;
        if reach == Reach::Types && self.floor() < Level::Compiles {
            self.survey(files)?;
        }
        let has_opened = reach > self.reach;
        self.reach = self.reach.max(reach);
        Ok(has_opened)
    }

    /// The original without the lines that keep it from compiling, if they are few.
    pub(crate) fn mended(&mut self, files: &Files) -> Result<Option<Files>> {
        let Rules { floor, is_syntax_only, demands, .. } = &self.rules;
        if *floor != Level::Parses || *is_syntax_only || !demands.should_parse {
            return Ok(None);
        }
        self.candidate(&Request::Mend(self.rules.clone(), files.clone()), CHECK_TIME_LIMIT)
    }

    /// Cases to start from instead of the original, and why it must be one of them, if it must.
    pub(crate) fn substitutes(&mut self, files: &Files) -> Result<(Vec<Files>, Option<String>)> {
        let request = Request::Substitute(self.rules.clone(), files.clone());
        Ok(match self.ask(&request, STEP_TIME_LIMIT)? {
            Some(Reply::Substitutes(cases, blind_spot)) => (cases, blind_spot),
            _ => (Vec::new(), None),
        })
    }

    /// The original as the typed steps write it, if they can, and whether its expected results have
    /// changed.
    pub(crate) fn tidied(&mut self, files: &Files) -> Result<Option<(Files, bool)>> {
        Ok(match self.ask(&Request::Tidy(self.rules.clone(), files.clone()), CHECK_TIME_LIMIT)? {
            Some(Reply::Tidied(tidied)) => tidied,
            _ => None,
        })
    }

    /// What has kept the steps from finishing with this result.
    pub(crate) fn shortfalls(&mut self, result: &Files) -> Result<Vec<String>> {
        self.clock.time = None;
        let request = Request::Review(self.rules.clone(), result.clone());
        if self.lapse.is_none()
            && let Some(Reply::Shortfalls(found)) = self.ask(&request, STEP_TIME_LIMIT)?
        {
            return Ok(found);
        }
        let lapse = self.lapse.iter().map(|lapse| {
            format!("the helper that reads GLSL {lapse}, so some steps were not tried")
        });
        Ok(lapse.collect())
    }

    /// How far the original gets.
    pub(crate) fn floor(&self) -> Level {
        self.rules.floor
    }

    /// Lets candidates have another error than the original, if that was only to save slow tests.
    pub(crate) fn relax(&mut self) -> bool {
        self.rules.relax()
    }

    /// The candidate with its probes brought up to date, unless it is not worth a slow test.
    pub(crate) fn admit(&mut self, files: Files) -> Result<Option<Files>> {
        if self.floor() == Level::Bytes {
            return Ok(Some(files));
        }
        self.candidate(&Request::Admit(self.rules.clone(), files), CHECK_TIME_LIMIT)
    }

    /// Runs the steps that know the language. Tells whether they left nothing to cut as text.
    pub(crate) fn shrink(&mut self, search: &mut Search) -> Result<bool> {
        let needed = if self.rules.format == Format::CfgTest { Level::Read } else { Level::Parses };
        while self.floor() >= needed {
            if let Some(is_minimal) = self.run_rounds(search)? {
                return Ok(is_minimal);
            }
            if std::mem::replace(&mut self.rules.is_syntax_only, true) {
                break;
            }
        }
        Ok(false)
    }

    /// `None` if the analyzer died or hung on the way.
    fn run_rounds(&mut self, search: &mut Search) -> Result<Option<bool>> {
        let mut request = Request::Shrink(self.rules.clone(), search.current.clone());
        loop {
            match self.ask(&request, STEP_TIME_LIMIT)? {
                Some(Reply::Round) => {}
                Some(Reply::Shrunk { is_minimal }) => return Ok(Some(is_minimal)),
                _ => return Ok(None),
            }
            let chosen =
                search.first_interesting(|| self.candidate(&Request::Next, STEP_TIME_LIMIT))?;
            if self.instance.is_none() {
                return Ok(None);
            }
            request = Request::Chosen(chosen);
        }
    }

    fn candidate(&mut self, request: &Request, time_limit: Duration) -> Result<Option<Files>> {
        Ok(match self.ask(request, time_limit)? {
            Some(Reply::Candidate(candidate)) => candidate,
            _ => None,
        })
    }

    /// `None` if the analyzer died or hung.
    fn ask(&mut self, request: &Request, time_limit: Duration) -> Result<Option<Reply>> {
        let mut instance = self.instance.take().map_or_else(|| self.host.start(), Ok)?;
        match instance.ask(request, time_limit, self.clock)? {
            Ok(reply) => {
                self.instance = Some(instance);
                Ok(Some(reply))
            }
            Err(lapse) => {
                self.lapse.get_or_insert(lapse);
                Ok(None)
            }
        }
    }
}

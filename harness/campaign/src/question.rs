//! Work on a user's files that needs Shakedown's front end, and so a worker, but no open target.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakedown_oracles::Implementation;
use shakedown_targets::Target;
use shakedown_verdict::{Failure, Step, Verdict};
use shakedown_workers::Pool;

use crate::check::{Request, Surveyed};
use crate::protocol::Message;
use crate::{Case, CaseFile, Job, Recording, corpus, record};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    Survey(Request),
    Corpus(corpus::Request),
    Record { file: CaseFile, target: Target },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Answer {
    Survey(Surveyed),
    Corpus(corpus::Answer),
    Record(Result<Recording, Verdict>),
}

impl Question {
    /// Has a worker answer it, in no less than `time`. The inner error is how that died or hung.
    pub(crate) fn ask(self, pool: &Pool, time: Duration) -> Result<Result<Answer, Failure>> {
        let pool = Pool { time_limit: pool.time_limit.max(time), ..pool.clone() };
        let job =
            Job { case: Case::Question(self.into()), target: Implementation::Reference.into() };
        let outcome = job.run_once(&pool, &mut None)?.context("interrupted")?;
        match outcome.verdict {
            Verdict::Fail(failure) => Ok(Err(failure)),
            _ => outcome.answer.map(|it| Ok(*it)).context("the worker gave no answer"),
        }
    }

    /// The worker's side. It tells the parent of each step through `send`.
    pub(crate) fn answer(&self, send: &dyn Fn(Message)) -> Answer {
        match self {
            Self::Survey(request) => Answer::Survey(request.survey(&|it| send(Message::Step(it)))),
            Self::Corpus(request) => Answer::Corpus(request.answer(send)),
            Self::Record { file, target } => {
                send(Message::Step(Step::Reference));
                Answer::Record(record::answer(file, target.api()))
            }
        }
    }
}

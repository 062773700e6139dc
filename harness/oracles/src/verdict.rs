//! What an oracle answers.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakedown_cases::CompileTest;

/// The outcome of one case on one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Pass,
    Fail(Failure),
    /// The shader has undefined behaviour: its line and cause.
    Undefined(String),
    /// The specification allows both a pass and a failure, or the run was too long: why.
    Inconclusive(String),
    /// The case needs something that is not implemented: its name.
    Skip(String),
}

impl Verdict {
    /// The `status` of `shakedown test --json`.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail(Failure { kind: Kind::Crash, .. }) => "crash",
            Self::Fail(Failure { kind: Kind::Timeout, .. }) => "timeout",
            Self::Fail(_) => "fail",
            Self::Undefined(_) => "undefined",
            Self::Inconclusive(_) => "inconclusive",
            Self::Skip(_) => "skip",
        }
    }

    /// The `detail` of `shakedown test --json`.
    pub fn detail(&self) -> String {
        match self {
            Self::Pass => String::new(),
            Self::Fail(failure) => failure.to_string(),
            Self::Undefined(why) | Self::Inconclusive(why) | Self::Skip(why) => why.clone(),
        }
    }
}

/// The ways in which a case fails. Their names are stored in campaign folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A valid program was rejected.
    Rejected,
    /// An invalid program was accepted.
    Accepted,
    /// A step broke an invariant of the IR.
    InvalidIr,
    /// A step wrote SPIR-V that `spirv-val` refuses.
    InvalidSpirv,
    /// Printed GLSL or IR did not read back as what was printed.
    RoundTrip,
    /// A copy is not its source's equal, or is not independent of it.
    BadCopy,
    /// A linked program is not what its objects dictate.
    WrongLink,
    /// The passes kept changing the IR.
    NoFixedPoint,
    /// A step's output ran differently from the reference.
    WrongCode,
    /// A probe failed, and the reference does not blame the compiler.
    Mismatch,
    /// The test file itself is wrong.
    BadTest,
    Crash,
    Timeout,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Accepted => "accepted",
            Self::InvalidIr => "invalid-ir",
            Self::InvalidSpirv => "invalid-spirv",
            Self::RoundTrip => "round-trip",
            Self::BadCopy => "bad-copy",
            Self::WrongLink => "wrong-link",
            Self::NoFixedPoint => "no-fixed-point",
            Self::WrongCode => "wrong-code",
            Self::Mismatch => "mismatch",
            Self::BadTest => "bad-test",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
        }
    }
}

/// A failed case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    /// The first step whose output was wrong, or that was running: `check`, `lower`, a pass...
    pub step: String,
    /// What sets this failure apart from others of its kind and step. It holds nothing that is
    /// particular to the case.
    pub cause: String,
    /// What happened in this case.
    pub detail: String,
    /// A unified diff of the IR around the step, or a listing; empty if there is no IR to show.
    pub evidence: String,
    /// The control-flow graph of an invalid function, for Graphviz.
    pub graph: Option<Box<str>>,
}

impl Failure {
    pub fn new(kind: Kind, step: &str, detail: impl Into<String>) -> Self {
        let (cause, evidence) = (String::new(), String::new());
        Self { kind, step: step.to_owned(), cause, detail: detail.into(), evidence, graph: None }
    }

    /// The failure of a compiler that took a shader which `test` expects it to reject. The cause is
    /// the broken rule, if the test names it.
    pub fn accepted(step: &str, test: &CompileTest) -> Self {
        let cause = test.broken_rule().map(|rule| rule.name).unwrap_or_default();
        let separator = if cause.is_empty() { "" } else { ": " };
        let detail = format!("the test expects an error{separator}{cause}");
        Self { cause, ..Self::new(Kind::Accepted, step, detail) }
    }

    /// Takes the cause from `message`.
    pub fn caused_by(self, message: &str) -> Self {
        Self { cause: Self::cause_in(message), ..self }
    }

    /// The first line of `message`, less its numbers and quoted names.
    pub fn cause_in(message: &str) -> String {
        let line = message.lines().next().unwrap_or_default();
        let unquoted = line.split(['`', '"']).step_by(2).collect::<Vec<_>>().join("_");
        let mut cause = String::new();
        for character in unquoted.chars() {
            if !character.is_ascii_digit() {
                cause.push(character);
            } else if !cause.ends_with('#') {
                cause.push('#');
            }
        }
        cause
    }

    pub fn with_evidence(self, evidence: String) -> Self {
        Self { evidence, ..self }
    }

    /// The same for every case that fails in the same way.
    pub fn signature(&self) -> String {
        let separator = if self.cause.is_empty() { "" } else { ": " };
        format!("{} in {}{separator}{}", self.kind.name(), self.step, self.cause)
    }
}

/// One paragraph; the alternate form `{:#}` adds the evidence.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !matches!(self.kind, Kind::Mismatch | Kind::BadTest) {
            write!(f, "{} in {}: ", self.kind.name(), self.step)?;
        }
        f.write_str(self.detail.trim_end())?;
        if f.alternate() && !self.evidence.is_empty() {
            write!(f, "\n\n{}", self.evidence.trim_end())?;
        }
        Ok(())
    }
}

impl From<Failure> for Verdict {
    fn from(failure: Failure) -> Self {
        Self::Fail(failure)
    }
}

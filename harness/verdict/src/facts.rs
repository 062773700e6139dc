//! What reports and the reducer need to know of one failed case.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The particulars of a failure, as data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    /// The line of the test that did not hold.
    pub check: Option<Check>,
    /// The line for a script by which piglit sees a wrong link.
    pub piglit_query: Option<String>,
    /// That of Shakedown's SPIR-V, if a driver ran it wrongly.
    pub level: Option<Level>,
    /// What a failing list has been cut down to.
    pub passes: Option<PassList>,
    /// Whether a process was told to end, as a batch system tells all those of a job.
    pub is_terminated: bool,
    /// The control-flow graph of an invalid function, for Graphviz.
    pub graph: Option<String>,
}

/// A line of a test that states what must hold, as the test prints it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Check {
    Probe(String),
    RelativeProbe(String),
    /// A `# shakedown` line.
    Directive(String),
}

impl Check {
    pub fn line(&self) -> &str {
        let (Self::Probe(line) | Self::RelativeProbe(line) | Self::Directive(line)) = self;
        line
    }
}

/// How far Shakedown's compiler optimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    O0,
    O1,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::O0 => "-O0",
            Self::O1 => "-O1",
        })
    }
}

/// Flags of `spirv-opt`, in order. The last is the guilty pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassList(pub Vec<String>);

impl<'a> FromIterator<&'a str> for PassList {
    fn from_iter<T: IntoIterator<Item = &'a str>>(flags: T) -> Self {
        Self(flags.into_iter().map(str::to_owned).collect())
    }
}

impl fmt::Display for PassList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

/// What went wrong, before any step is blamed for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub text: String,
    pub check: Option<Check>,
}

impl Complaint {
    /// With one more line of text.
    pub fn adding(self, remark: &str) -> Self {
        Self { text: format!("{self}\n{remark}"), ..self }
    }
}

impl<T: Into<String>> From<T> for Complaint {
    fn from(text: T) -> Self {
        Self { text: text.into(), check: None }
    }
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

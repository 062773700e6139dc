//! Why a test has no mutants, and why a mutation is not kept.

use shakedown_test_files::Stop;

/// Why a test cannot be mutated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("it runs no GLSL, or probes nothing")]
    NoResults,
    #[error("a shader is invalid, or too deep to edit")]
    Invalid,
    #[error("mutation does not support {0}")]
    Unsupported(String),
    #[error("its behaviour is undefined: {0}")]
    Undefined(String),
    #[error("the reference cannot tell its results: {0}")]
    Inconclusive(String),
    #[error("it fails on the reference: {0}")]
    Fails(String),
    #[error("its probes would pass if no shader ran")]
    ShowsNothing,
}

impl Unusable {
    /// A few words with nothing particular in them, to count by.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::NoResults => "no results",
            Self::Invalid => "invalid",
            Self::Unsupported(_) => "unsupported",
            Self::Undefined(_) => "undefined",
            Self::Inconclusive(_) => "inconclusive",
            Self::Fails(_) => "fails on the reference",
            Self::ShowsNothing => "shows nothing",
        }
    }
}

impl From<Stop> for Unusable {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Mismatch(why) | Stop::BadScript(why) => Self::Fails(why.text),
            Stop::Undefined(why) => Self::Undefined(why),
            Stop::Inconclusive(why) => Self::Inconclusive(why),
            Stop::Unsupported(what) => Self::Unsupported(what),
        }
    }
}

/// Why a mutation was undone. It is never a finding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dropped {
    #[error("the shader has no place for the mutation")]
    NoPlace,
    #[error("the mutant does not compile: {0}")]
    Invalid(String),
    #[error("an implementation may refuse the mutant: {0}")]
    Unportable(&'static str),
    #[error("the mutant is undefined: {0}")]
    Undefined(String),
    #[error("the reference cannot tell the mutant's results: {0}")]
    Inconclusive(String),
    #[error("the mutant runs too long")]
    TooLong,
    #[error("no probe sees the mutation")]
    Unseen,
    #[error("the mutant runs or shows much less than the original")]
    ShowsLittle,
}

impl Dropped {
    /// A few words with nothing particular in them, to count by.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::NoPlace => "no place",
            Self::Invalid(_) => "invalid",
            Self::Unportable(_) => "not portable",
            Self::Undefined(_) => "undefined",
            Self::Inconclusive(_) => "inconclusive",
            Self::TooLong => "runs too long",
            Self::Unseen => "not seen",
            Self::ShowsLittle => "shows little",
        }
    }
}

impl From<Stop> for Dropped {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Undefined(why) => Self::Undefined(why),
            other => Self::Inconclusive(other.detail().to_owned()),
        }
    }
}

//! Checks that copies never alias, at every size; `docs/copies.md` describes the oracles.
//!
//! Nothing here shares logic with the cloner: copies are compared with their sources side by side,
//! through the IR's public accessors.

mod case;
mod image;
mod ownership;
mod range;
mod swap;
#[cfg(test)]
mod tests;
mod whole;

pub(crate) use case::generate;
pub(crate) use ownership::check_ownership;
pub(crate) use swap::Scrutiny;
pub use swap::{MARKER, checks_copies};

use shakedown_ir::{CloneError, Shader, clone_function, clone_shader};

use crate::behaviour::Behaviour;
use crate::pipeline::diff;
use crate::{Failure, Kind, Observer, Step};

const SHADER_STEP: &Step = &Step::CloneShader;

/// Says why a shader does not run as its source did.
pub(crate) type Run<'a> = &'a dyn Fn(&Shader) -> Result<(), String>;

/// What must hold of a copy. Its name is the cause in a failure's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Every handle belongs to the shader or the function that holds it.
    Ownership,
    /// The remap is one-to-one and complete, and the copy refers to nothing that was copied.
    Freshness,
    /// The copy is valid, and prints and runs as its source.
    Equivalence,
    /// Making, editing or dropping one of the two leaves the other as it was.
    Isolation,
    /// What was compiled before changes neither the output nor the builtin library.
    History,
    /// A builtin's body is copied only for a call that is not folded.
    NeedlessImport,
}

impl Rule {
    fn name(self) -> &'static str {
        match self {
            Self::Ownership => "ownership",
            Self::Freshness => "freshness",
            Self::Equivalence => "equivalence",
            Self::Isolation => "isolation",
            Self::History => "history",
            Self::NeedlessImport => "needless-import",
        }
    }

    pub(crate) fn broken(self, detail: impl std::fmt::Display) -> Broken {
        let detail = format!("{}: {detail}", self.name());
        Broken { rule: self, detail, evidence: String::new() }
    }

    pub(crate) fn require(self, holds: bool, otherwise: &str) -> Checked {
        if holds { Ok(()) } else { Err(self.broken(otherwise)) }
    }

    pub(crate) fn same_text(self, expected: &str, actual: &str, otherwise: &str) -> Checked {
        self.require(expected == actual, otherwise)
            .map_err(|broken| Broken { evidence: diff(expected, actual, self.name()), ..broken })
    }

    /// The shader is valid and prints as `text`.
    fn reads_as(self, shader: &Shader, text: &str, otherwise: &str) -> Checked {
        self.valid(shader)?;
        self.same_text(text, &shader.to_string(), otherwise)
    }

    fn valid(self, shader: &Shader) -> Checked {
        shakedown_ir::validate(shader)
            .map_err(|error| Broken { evidence: error.listing(shader), ..self.broken(error) })
    }

    fn runs(self, shader: &Shader, run: Run) -> Checked {
        run(shader).map_err(|why| self.broken(why).showing(shader))
    }
}

/// A rule that does not hold.
#[derive(Debug)]
pub(crate) struct Broken {
    pub(crate) rule: Rule,
    detail: String,
    evidence: String,
}

impl Broken {
    pub(crate) fn showing(self, shader: &Shader) -> Self {
        Self { evidence: shader.to_string(), ..self }
    }

    pub(crate) fn in_step(self, step: &Step) -> Failure {
        let failure = Failure::new(Kind::BadCopy, step, self.detail);
        failure.caused_by(self.rule.name()).with_evidence(self.evidence)
    }
}

impl From<CloneError> for Broken {
    fn from(error: CloneError) -> Self {
        Rule::Equivalence.broken(format_args!("valid IR was not copied: {error}"))
    }
}

pub(crate) type Checked<T = ()> = Result<T, Broken>;

/// Copies a valid shader at every size, from one instruction up, and checks each copy. Every copy
/// then takes its source's place, so `shader` ends as a copy that prints as before.
pub(crate) fn check(
    shader: &mut Shader,
    run: Run,
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let text = &shader.to_string();
    let mut step = |name: &Step, check: &dyn Fn(&mut Shader) -> Checked| {
        observer.step(name);
        check(shader).map_err(|broken| broken.in_step(name))
    };
    step(&Step::CloneRange, &|shader| range::in_place(shader, text, run))?;
    step(&Step::CloneFunction, &|shader| whole::functions(shader, text, run, clone_function))?;
    step(&Step::CloneBody, &|shader| range::into_other_functions(shader, text))?;
    step(&Step::Import, &|shader| whole::imports(shader, text))?;
    step(SHADER_STEP, &|shader| whole::shader(shader, text, run, clone_shader))
}

/// As [`check`], for a shader that has no script to say how it should run.
pub(crate) fn check_ir(shader: &mut Shader, observer: &mut dyn Observer) -> Result<(), Failure> {
    let behaviour = Behaviour::of(shader);
    // A copy may not even refine poison, or take another number of steps.
    let run = |copy: &Shader| match Behaviour::of(copy) {
        same if same == behaviour => Ok(()),
        other => Err(format!("the source gives {behaviour:?}, but the copy {other:?}")),
    };
    check(shader, &run, observer)
}

/// FNV-1a. It is written out because stored cases must make the same choices in every release.
pub(crate) fn fingerprint(bytes: impl Iterator<Item = u8>) -> u32 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    (bytes.fold(0xcbf2_9ce4_8422_2325, mix) >> 24) as u32
}

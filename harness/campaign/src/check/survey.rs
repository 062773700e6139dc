//! The worker's part of `check`: from the user's files to tests, and what is wrong with the files.

use serde::{Deserialize, Serialize};
use shakedown_compiler::Error;
use shakedown_invent::{Conclusion, Effort, Survey};
use shakedown_reduce::{Api, Dialect};
use shakedown_syntax::{Environment, VulkanVersion};
use shakedown_verdict::Step;

use super::remark::{Lines, Locator, Remark, Topic};
use crate::CaseFile;
use crate::plain::{Place, Program, Reading, Source, Unread, apis_of};

/// Many bugs show only on some values. The target compiles each test anew, so a short program can
/// have more tests in the same time.
const BYTES_FOR_THE_TARGET: usize = 40_000;
const MAX_TESTS: usize = 16;

/// What to survey.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub sources: Vec<Source>,
    pub reading: Reading,
    pub target: shakedown_targets::Target,
    pub seed: u64,
    /// How many inputs to try, all of which are then kept if they are conclusive.
    pub count: Option<u32>,
    pub(super) subgroup_size: Option<u32>,
}

/// What the reference says of the shaders, before the target is asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Standing {
    /// The tests say what the target must give.
    #[default]
    Testable,
    /// They can only show that it runs.
    NoOutput,
    Invalid(Cause),
    Undefined(Cause),
    Untestable(Cause),
    /// The command was used wrongly.
    Misused(String),
}

/// A reason, which has no line and no count in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub why: String,
    pub place: Option<Place>,
}

impl Cause {
    pub(super) fn anywhere(why: impl Into<String>) -> Self {
        Self { why: why.into(), place: None }
    }

    fn of(remark: &Remark) -> Self {
        Self { why: remark.message.clone(), place: remark.place.clone() }
    }
}

/// A survey, in terms of the user's files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Surveyed {
    pub(super) standing: Standing,
    /// What the files were read for, as `--target-env` names it. None if they are not valid.
    pub target_env: Option<String>,
    pub remarks: Vec<Remark>,
    pub tests: Vec<CaseFile>,
    /// A test that runs nothing.
    pub(super) build_only: Option<CaseFile>,
    /// How many inputs the reference tried, and for how many it knew the results.
    pub inputs: u32,
    pub usable: u32,
    pub statements: usize,
    pub statements_never_run: usize,
    pub never_ran: Vec<Lines>,
}

impl Request {
    pub fn new(sources: Vec<Source>, reading: Reading, target: shakedown_targets::Target) -> Self {
        Self { sources, reading, target, seed: 0, count: None, subgroup_size: None }
    }

    /// How many times the usual work it asks for.
    pub(super) fn weight(&self) -> u32 {
        self.count.map_or(1, |count| count.div_ceil(Effort::default().inputs).max(1))
    }

    fn effort(&self, program: &Program) -> Effort {
        let bytes: usize = program.sections.iter().map(|it| it.source.len()).sum();
        let tests = (BYTES_FOR_THE_TARGET / bytes.max(1)).min(MAX_TESTS) as u32;
        let usual = Effort::default();
        let usual = Effort { seed: self.seed, tests: tests.max(usual.tests), ..usual };
        let fuel = usual.fuel.saturating_mul(self.weight().into());
        self.count.map_or(usual, |count| Effort { inputs: count, tests: count, fuel, ..usual })
    }

    pub(crate) fn survey(&self, step: &dyn Fn(Step)) -> Surveyed {
        step(Step::Check);
        let apis = apis_of(&self.target);
        let program = match self.reading.read(&self.sources, apis) {
            Ok(program) => program,
            Err(unread) => return self.refusal(unread),
        };
        let mut remarks = Vec::from_iter(program.warnings.iter().map(Remark::of_compiler));
        if apis[0] == Environment::Vulkan && program.environment != apis[0] {
            remarks.extend(self.why_not_vulkan());
        }
        step(Step::Reference);
        let plain = program.plain(&self.target, self.subgroup_size);
        let survey =
            shakedown_invent::survey(&plain, self.effort(&program), shakedown_check::analyze);
        self.describe(&program, survey, remarks)
    }

    fn describe(&self, program: &Program, survey: Survey, mut remarks: Vec<Remark>) -> Surveyed {
        let locator = Locator { program, sources: &self.sources };
        let (tried, mut hazards) = (survey.inputs, survey.hazards);
        let mut decisive = None;
        let standing = match survey.conclusion {
            Conclusion::Conclusive => Standing::Testable,
            Conclusion::NoOutput => Standing::NoOutput,
            // The files have compiled, so the fault is in how they were made a test.
            Conclusion::Invalid { message, .. } => Standing::Untestable(Cause::anywhere(format!(
                "its test does not compile: {message}"
            ))),
            Conclusion::Undefined(met) => {
                hazards.retain(|it| (it.cause, &it.place) != (met.cause, &met.place));
                Standing::Undefined(Cause::of(decisive.insert(locator.met(
                    Topic::Undefined,
                    &met,
                    tried,
                ))))
            }
            Conclusion::Inconclusive(it) => {
                let remark =
                    locator.remark(Topic::Obstacle, it.cause, it.place.as_ref(), Vec::new());
                Standing::Untestable(Cause::of(decisive.insert(remark)))
            }
        };
        remarks.extend(hazards.iter().map(|it| locator.met(Topic::Hazard, it, tried)));
        remarks.extend(survey.doubts.iter().map(|it| locator.met(Topic::Doubt, it, tried)));
        remarks.extend(survey.unshown.iter().map(|it| {
            let cause = format!("some outputs may not have been compared: {}", it.cause);
            locator.remark(Topic::Doubt, cause, it.place.as_ref(), Vec::new())
        }));
        remarks.extend(decisive);
        Surveyed {
            standing,
            target_env: Some(match program.environment {
                Environment::OpenGl => "opengl".into(),
                Environment::Vulkan => program.vulkan.name().into(),
            }),
            remarks,
            tests: survey.tests.iter().map(CaseFile::of).collect(),
            build_only: survey.build_only.as_ref().map(CaseFile::of),
            inputs: tried,
            usable: survey.conclusive,
            statements: survey.statements,
            statements_never_run: survey.never_ran.len(),
            never_ran: locator.lines_of(&survey.never_ran),
        }
    }

    fn refusal(&self, unread: Unread) -> Surveyed {
        let mut remarks = Vec::new();
        let standing = match unread {
            Unread::NoStage(_) => Standing::Misused(unread.to_string()),
            Unread::Unsupported { why, place } => Standing::Untestable(Cause { why, place }),
            Unread::Invalid { error, environment } => {
                remarks.extend(error.diagnostics().iter().map(Remark::of_compiler));
                remarks.extend(self.other_api(environment));
                Standing::Invalid(first_error(&error))
            }
        };
        Surveyed { standing, remarks, ..Surveyed::default() }
    }

    /// Reads the files for `environment`, whatever `--target-env` says.
    fn read_for(&self, environment: Environment) -> Result<Program, Unread> {
        let dialect = Dialect { api: None, ..self.reading.dialect.clone() };
        Reading { dialect, ..self.reading.clone() }.read(&self.sources, &[environment])
    }

    /// Says so if files that are invalid for `refused` are meant for something else.
    fn other_api(&self, refused: Environment) -> Option<Remark> {
        let given = self.reading.dialect.api;
        let opengl = Api::new(Environment::OpenGl, VulkanVersion::default());
        let advice = match self.read_for(Environment::Vulkan) {
            Ok(_) if refused == Environment::OpenGl && given.is_none() => {
                "Vulkan, which a target such as `vulkan` takes".into()
            }
            Ok(program) => format!("`--target-env {}`", program.vulkan.name()),
            Err(_) if given.is_some_and(|it| it != opengl) => self
                .read_for(Environment::OpenGl)
                .ok()
                .map(|_| "`--target-env opengl`".to_owned())?,
            Err(_) => return None,
        };
        Some(Remark::note(format!("the files are valid for {advice}")))
    }

    fn why_not_vulkan(&self) -> Option<Remark> {
        let Err(Unread::Invalid { error, .. }) = self.read_for(Environment::Vulkan) else {
            return None;
        };
        let cause = first_error(&error);
        Some(Remark::note(format!("read for OpenGL, since it is not valid for Vulkan: {cause}")))
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.why)
    }
}

pub(crate) fn first_error(error: &Error) -> Cause {
    let mut all = error.diagnostics().iter().map(Remark::of_compiler);
    all.find(|it| it.topic == Topic::Error)
        .map_or(Cause::anywhere("it is refused"), |it| Cause::of(&it))
}

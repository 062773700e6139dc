//! How far the front end gets with a case, and for which API it gets furthest.

use serde::{Deserialize, Serialize};
use shakedown_syntax::{Environment, Severity};

use super::program::{Form, Frame};
use super::rules::{Level, Rules, compiles, expects_error, has_syntax_error, options};
use crate::dialect::Api;
use crate::files::Files;
use crate::glsl::{Case, Source, is_editable};
use crate::input::Format;

/// How much of a case the typed steps can work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Reach {
    /// A shader does not parse, or is nested too deep.
    Text,
    Syntax,
    /// It compiles, and is meant to.
    Types,
}

impl Rules {
    /// `None` if the files are no case.
    pub(super) fn reach(&self, files: &Files) -> Option<Reach> {
        let (frame, case) = self.read(files)?;
        let reach = |environment| {
            let case = Case { environment, ..case.clone() };
            if !is_editable(&case) {
                Reach::Text
            } else if self.is_syntax_only
                || expects_error(&frame, &case)
                || !compiles(&frame, &case)
            {
                Reach::Syntax
            } else {
                Reach::Types
            }
        };
        self.environments(&frame).map(reach).max()
    }

    /// A test file is for one API, and a target takes plain shaders as OpenGL's, but a script
    /// may run any compiler.
    pub(super) fn environments(&self, frame: &Frame) -> impl Iterator<Item = Environment> {
        let is_free = matches!(frame.form, Form::Shaders(_)) && !self.demands.on_target;
        let own = (self.format == Format::Amber).then_some(Environment::Vulkan);
        let given = own.or(self.demands.dialect.api.map(Api::environment));
        let other = (is_free && given.is_none()).then_some(Environment::Vulkan);
        [given.unwrap_or(Environment::OpenGl)].into_iter().chain(other)
    }

    /// The API for which `case` has the fewest errors up to `level`.
    pub(super) fn likeliest_environment(
        &self,
        frame: &Frame,
        case: &Case,
        level: Level,
    ) -> Environment {
        let faults = |&environment: &Environment| {
            let case = Case { environment, ..case.clone() };
            let errors = |source: &Source| {
                let (_, found) =
                    shakedown_check::analyze(&source.text, &options(frame, &case, source));
                found.iter().filter(|it| it.severity == Severity::Error).count()
            };
            let checked = case.sources.iter().filter(|_| level >= Level::Compiles);
            (has_syntax_error(frame, &case), checked.map(errors).sum::<usize>())
        };
        match self.environments(frame).collect::<Vec<_>>()[..] {
            [only] => only,
            ref several => several.iter().copied().min_by_key(faults).unwrap_or(case.environment),
        }
    }
}

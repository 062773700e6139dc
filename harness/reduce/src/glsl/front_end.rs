//! Parses and checks the sources of a case, whose bug may be a panic in doing just that.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use shakedown_glsl_edit::{Piece, Validity, import, is_readable};
use shakedown_syntax::{
    Environment, Options, Parsed, SourceFile, SourceMap, Stage, Version, parse_file,
};
use shakedown_test_files::Pipeline;
use shakedown_typed_tree::Unit;

use crate::glsl::{Analysis, Case, Setup};

/// The front end with the options that all sources of a case share. A source's origin says which
/// headers it finds.
#[derive(Clone)]
pub(crate) struct FrontEnd {
    pub(crate) default_version: Version,
    pub(crate) environment: Environment,
    pub(crate) setup: Arc<Setup>,
    analysis: Analysis,
}

impl FrontEnd {
    pub(crate) fn new(case: &Case, analysis: Analysis) -> Self {
        let Case { default_version, environment, .. } = *case;
        Self { default_version, environment, setup: case.setup.clone(), analysis }
    }

    /// `None` if the tree lacks some of the text.
    pub(crate) fn parse<'a>(
        &self,
        origin: usize,
        stage: Stage,
        text: &'a str,
    ) -> Option<(SourceMap<'a>, Parsed)> {
        let options = self.setup.options(origin, stage, self.environment);
        let options = Options { default_version: self.default_version, ..options };
        let mut sources = SourceMap::new(SourceFile::new("", text));
        let parsed = unless_it_panics(|| parse_file(&mut sources, &options))?;
        is_readable(&sources, &parsed).then_some((sources, parsed))
    }

    /// The directives and declarations, with macros and includes expanded.
    pub(crate) fn import(&self, origin: usize, stage: Stage, text: &str) -> Option<Vec<Piece>> {
        let (sources, parsed) = self.parse(origin, stage, text)?;
        import(&sources, &parsed)
    }

    pub(crate) fn check(
        &self,
        origin: usize,
        stage: Stage,
        text: &str,
        pipeline: Option<&Pipeline>,
    ) -> (Validity, Option<Unit>) {
        let Some((_, mut parsed)) = self.parse(origin, stage, text) else {
            return (Validity::Unreadable, None);
        };
        // An unknown extension must not keep the checker from finding the types that it knows.
        let has_errors = std::mem::take(&mut parsed.diagnostics).has_errors();
        let checked = match self.analysis {
            Analysis::Full if pipeline.is_some_and(|it| !it.specializations.is_empty()) => {
                let options = self.setup.options(origin, stage, self.environment);
                unless_it_panics(|| {
                    shakedown_reference_machine::check(
                        text,
                        options,
                        pipeline,
                        shakedown_check::analyze,
                    )
                })
            }
            Analysis::Full => unless_it_panics(|| shakedown_check::check(parsed)),
            Analysis::SyntaxOnly => None,
        };
        let compiles =
            !has_errors && checked.as_ref().is_some_and(|checked| !checked.1.has_errors());
        let validity = if compiles { Validity::Compiles } else { Validity::Parses };
        (validity, checked.map(|checked| checked.0))
    }
}

pub(crate) fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

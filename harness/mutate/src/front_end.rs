//! Reads and checks the shaders of one test.

use std::cell::OnceCell;

use shakedown_glsl_edit::{AnalyzedShaders, Kind, Piece, Tree, Validity, import};
use shakedown_reference_machine::{check, checker_options};
use shakedown_syntax::{Options, Severity, SourceFile, SourceMap, Stage, Version, parse_file};
use shakedown_test_files::{Pipeline, Section, ShaderTest};
use shakedown_test_making::Checker;

pub(crate) struct FrontEnd {
    pub(crate) checker: Checker,
    default_version: Option<Version>,
    pipeline: Option<Pipeline>,
    /// Only a script that relies on what glslang overlooks has mutants that may.
    is_lenient: bool,
}

impl FrontEnd {
    /// The shaders of `test` as a tree, if all of them compile.
    pub(crate) fn read(test: &ShaderTest, checker: Checker) -> Option<(Self, AnalyzedShaders)> {
        let read = |is_lenient| {
            let (default_version, pipeline) = (test.glsl_version(), test.pipeline.clone());
            let front_end = Self { checker, default_version, pipeline, is_lenient };
            let objects =
                test.shaders.iter().enumerate().map(|(origin, it)| front_end.import(origin, it));
            let shaders =
                front_end.analyze(Tree::new(objects.collect::<Option<Vec<_>>>()?)).ok()?;
            Some((front_end, shaders))
        };
        read(false).or_else(|| test.pipeline.as_ref().and_then(|_| read(true)))
    }

    pub(crate) fn options(&self, stage: Stage) -> Options<'static> {
        let options = checker_options(stage, self.pipeline.as_ref());
        let default_version = self.default_version.unwrap_or(options.default_version);
        Options { default_version, lenient: self.is_lenient, ..options }
    }

    fn import(&self, origin: usize, section: &Section) -> Option<Piece> {
        let mut sources = SourceMap::new(SourceFile::new("", section.source.as_str()));
        let parsed = parse_file(&mut sources, &self.options(section.stage));
        (!parsed.diagnostics.has_errors()).then_some(())?;
        Some(Piece::new(Kind::Object { origin, stage: section.stage }, import(&sources, &parsed)?))
    }

    /// It fails with the first error.
    pub(crate) fn analyze(&self, tree: Tree) -> Result<AnalyzedShaders, String> {
        let error = OnceCell::new();
        let shaders = AnalyzedShaders::new(tree, |_, stage, text| {
            let (unit, diagnostics) =
                check(text, self.options(stage), self.pipeline.as_ref(), self.checker);
            let Some(first) = diagnostics.iter().find(|it| it.severity == Severity::Error) else {
                return (Validity::Compiles, Some(unit));
            };
            error.get_or_init(|| first.message.clone());
            (Validity::Parses, None)
        });
        error.into_inner().map_or(Ok(shaders), Err)
    }
}

//! All that is known about one version of a case: its text, types, names and run.

use std::cell::OnceCell;
use std::ops::Deref;

use shakedown_glsl_edit::{AnalyzedShaders, Kind, Object, Piece, Tree, import_verbatim};
use shakedown_reference::Program;
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Pipeline, VertexData};
use shakedown_test_making::refit::BufferLayout;
use shakedown_test_making::trace::Trace;

use crate::glsl::front_end::FrontEnd;
use crate::glsl::{Analysis, Case, Framebuffer, Source};

/// A [`Case`] whose sources are an editable tree. It answers all that [`AnalyzedShaders`] does.
pub(crate) struct AnalyzedCase {
    shaders: AnalyzedShaders,
    pub(crate) script: Vec<Command>,
    pub(crate) vertices: VertexData,
    pub(crate) pipeline: Option<Pipeline>,
    pub(crate) framebuffer: Framebuffer,
    pub(crate) api: Environment,
    pub(crate) front_end: FrontEnd,
    pub(crate) trace: Option<Trace>,
    layout: OnceCell<Option<BufferLayout>>,
}

impl Deref for AnalyzedCase {
    type Target = AnalyzedShaders;

    fn deref(&self) -> &AnalyzedShaders {
        &self.shaders
    }
}

impl AnalyzedCase {
    /// Every object starts verbatim.
    pub(crate) fn of(case: Case, analysis: Analysis) -> Self {
        let front_end = FrontEnd::new(&case, analysis);
        let Case { sources, script, vertices, pipeline, framebuffer, api, .. } = case;
        let objects = sources.into_iter().map(|Source { origin, stage, text }| {
            let verbatim = match front_end.parse(origin, stage, &text) {
                Some((sources, parsed)) => import_verbatim(&sources, &parsed.tree),
                None => Piece::leaf(Kind::Verbatim, &text),
            };
            Piece::new(Kind::Object { origin, stage }, [verbatim])
        });
        let shaders = AnalyzedShaders::new(Tree::new(objects), |origin, stage, text| {
            front_end.check(origin, stage, text, pipeline.as_ref())
        });
        let (trace, layout) = Default::default();
        let mut case = Self {
            shaders,
            script,
            vertices,
            pipeline,
            framebuffer,
            api,
            front_end,
            trace,
            layout,
        };
        if case.pipeline.is_some()
            && let Some(layout) = case.layout()
        {
            case.script = layout.retype(&case.script);
        }
        case
    }

    /// A later version of the case.
    pub(crate) fn successor(
        &self,
        tree: Tree,
        script: Vec<Command>,
        vertices: VertexData,
        pipeline: Option<Pipeline>,
    ) -> Self {
        let shaders = AnalyzedShaders::new(tree, |origin, stage, text| {
            self.front_end.check(origin, stage, text, pipeline.as_ref())
        });
        let (front_end, (trace, layout)) = (self.front_end.clone(), Default::default());
        Self { shaders, script, vertices, pipeline, front_end, trace, layout, ..*self }
    }

    pub(crate) fn to_case(&self) -> Case {
        let source =
            |&Object { origin, stage, ref text, .. }| Source { origin, stage, text: text.clone() };
        let FrontEnd { default_version, environment, ref setup, .. } = self.front_end;
        Case {
            sources: self.objects().iter().map(source).collect(),
            default_version,
            environment,
            setup: setup.clone(),
            api: self.api,
            script: self.script.clone(),
            vertices: self.vertices.clone(),
            pipeline: self.pipeline.clone(),
            framebuffer: self.framebuffer,
        }
    }

    /// Its blocks may have other buffers from now on.
    pub(crate) fn set_pipeline(&mut self, pipeline: Pipeline) {
        (self.pipeline, self.layout) = (Some(pipeline), OnceCell::new());
    }

    /// Its blocks, each with its buffer.
    pub(crate) fn interface(&self) -> Option<Program> {
        let mut program = self.program(Program::of_interface)?;
        if let Some(pipeline) = &self.pipeline {
            shakedown_reference_machine::bind(&mut program, pipeline).ok()?;
        }
        Some(program)
    }

    pub(crate) fn layout(&self) -> Option<&BufferLayout> {
        self.layout.get_or_init(|| BufferLayout::of(&self.interface()?, &self.script)).as_ref()
    }

    pub(crate) fn probes(&self) -> impl Iterator<Item = &Command> {
        self.script.iter().filter(|command| command.is_probe())
    }

    pub(crate) fn has_probes(&self) -> bool {
        self.probes().next().is_some()
    }

    pub(crate) fn draws(&self) -> bool {
        self.script.iter().any(|command| matches!(command, Command::Draw(_)))
    }

    pub(crate) fn probes_colors(&self) -> bool {
        self.script.iter().any(|command| {
            matches!(command, Command::ProbePixels { .. } | Command::ProbeTexel { .. })
        })
    }
}

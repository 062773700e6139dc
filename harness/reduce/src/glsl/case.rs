//! What is made smaller.

use std::sync::Arc;

use shakedown_syntax::Environment;
use shakedown_test_files::{
    Command, Pipeline, Scene, Section, ShaderTest, Stage, Version, VertexData,
};

use crate::dialect::Setup;

/// The attribute that a rectangle fills, in piglit's passthrough shader and in Vulkan's.
pub(crate) const POSITIONS: [&str; 2] = ["piglit_vertex", "rect_corner"];

/// One shader object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The caller's number for it. Objects are dropped and merged, but keep this and their order.
    pub origin: usize,
    /// The stage that it is for.
    pub stage: Stage,
    /// Its GLSL.
    pub text: String,
}

impl Source {
    /// Whether it is what `[vertex shader passthrough]` stands for, with or without its `#if`.
    pub fn is_passthrough(&self) -> bool {
        is_passthrough(self.stage, &self.text)
    }
}

pub(crate) fn is_passthrough(stage: Stage, text: &str) -> bool {
    let original = Section::passthrough();
    let common = original.source.split("#endif").last().unwrap_or_default();
    let mut words = text.split_whitespace();
    let is_expanded =
        matches!(words.next(), Some("in" | "attribute")) && words.eq(common.split_whitespace());
    let is_vulkans =
        text.split_whitespace().eq(Section::vulkan_passthrough().source.split_whitespace());
    stage == original.stage && (is_expanded || is_vulkans || text == original.source)
}

/// What a script draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framebuffer {
    size: [u32; 2],
    has_depth: bool,
    is_es: bool,
}

impl Framebuffer {
    pub(crate) fn scene<'a>(
        self,
        vertices: &'a VertexData,
        pipeline: Option<&'a Pipeline>,
    ) -> Scene<'a> {
        let Self { size, has_depth, is_es } = self;
        Scene { size, has_depth, is_es, vertices: Some(vertices), pipeline }
    }
}

/// Shader objects, with the `[test]` section if they come from a `.shader_test`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// At least one.
    pub sources: Vec<Source>,
    /// The version of a source with no `#version`.
    pub default_version: Version,
    /// The API that all sources are for.
    pub environment: Environment,
    /// The macros, headers and other options that they are compiled with.
    pub setup: Arc<Setup>,
    /// The API whose precision the reference allows for. A target may run OpenGL's GLSL on Vulkan.
    pub api: Environment,
    /// Empty for plain shader files.
    pub script: Vec<Command>,
    /// The `[vertex data]` section, if its types are known.
    pub vertices: VertexData,
    /// That of an AmberScript.
    pub pipeline: Option<Pipeline>,
    /// No step changes it.
    pub framebuffer: Framebuffer,
}

impl From<&ShaderTest> for Case {
    fn from(test: &ShaderTest) -> Self {
        let Scene { size, has_depth, is_es, .. } = test.scene();
        let source = |(origin, section): (usize, &Section)| Source {
            origin,
            stage: section.stage,
            text: section.source.clone(),
        };
        let (environment, setup) = match &test.pipeline {
            Some(pipeline) => (Environment::Vulkan, Setup::for_vulkan(pipeline.version, true)),
            None => (Environment::OpenGl, Setup::default()),
        };
        Self {
            sources: test.shaders.iter().enumerate().map(source).collect(),
            default_version: test.glsl_version().unwrap_or(Version::desktop(110)),
            environment,
            setup: setup.into(),
            api: environment,
            pipeline: test.pipeline.clone(),
            script: test.script.iter().map(|step| step.command.clone()).collect(),
            vertices: test.vertex_data.clone(),
            framebuffer: Framebuffer { size, has_depth, is_es },
        }
    }
}

/// How much of Shakedown may look at the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    /// The parser, the checker and the reference.
    Full,
    /// Only the parser, for a case on which the others crash or hang.
    SyntaxOnly,
}

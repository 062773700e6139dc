//! `#pragma`, and the stage that one may state.

use super::Preprocessor;
use crate::token::Token;
use crate::{Diagnostic, Environment, Options, Pragma, Severity, SourceMap, Span, Stage};

/// The words of `#pragma shader_stage`, which are glslc's.
const STAGES: [(&str, Stage); 14] = [
    ("vertex", Stage::Vertex),
    ("tesscontrol", Stage::TessControl),
    ("tesseval", Stage::TessEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
    ("task", Stage::Task),
    ("mesh", Stage::Mesh),
    ("raygen", Stage::RayGeneration),
    ("intersect", Stage::Intersection),
    ("anyhit", Stage::AnyHit),
    ("closest", Stage::ClosestHit),
    ("miss", Stage::Miss),
    ("callable", Stage::Callable),
];

/// The pragmas of Vulkan's GLSL, each a single word.
const SWITCHES: [&str; 3] =
    ["use_storage_buffer", "use_variable_pointers", "use_vulkan_memory_model"];

/// The stage that `#pragma shader_stage` states in the first file of `sources` or what it includes.
/// The stage of `options` is ignored.
///
/// # Errors
///
/// If such a pragma names no stage, or two disagree. Also if there is none and preprocessing fails,
/// which may have hidden it.
pub fn stated_stage(
    sources: &mut SourceMap<'_>,
    options: &Options<'_>,
) -> Result<Option<Stage>, Diagnostic> {
    let (_, shader) = super::run_as(sources, options, None);
    let mut stated: Option<(Stage, Span)> = None;
    for pragma in &shader.pragmas {
        let Some(stage) = stage_of(pragma).transpose()? else { continue };
        let (first, span) = *stated.get_or_insert((stage, pragma.span));
        if first != stage {
            let error = Diagnostic::error(pragma.span, "the shader states two different stages");
            return Err(error.with_note_at(span, "the first"));
        }
    }
    let first_error = shader.diagnostics.iter().find(|it| it.severity == Severity::Error);
    match (stated, first_error) {
        (None, Some(error)) => Err(error.clone()),
        _ => Ok(stated.map(|(stage, _)| stage)),
    }
}

/// The stage that a pragma with this text states, for one that is found without preprocessing.
pub fn stage_of_pragma(text: &str) -> Option<Stage> {
    let text = text.split_whitespace().collect();
    stage_of(&Pragma { text, span: Span::default() })?.ok()
}

/// The stage of `pragma`, if it is `shader_stage`.
fn stage_of(pragma: &Pragma) -> Option<Result<Stage, Diagnostic>> {
    let argument = pragma.text.strip_prefix("shader_stage(")?;
    let row = STAGES.iter().find(|(word, _)| argument.strip_suffix(')') == Some(word));
    Some(row.map(|&(_, stage)| stage).ok_or_else(|| {
        let words = STAGES.map(|(word, _)| word).join(", ");
        Diagnostic::error(pragma.span, "this `shader_stage` names no stage")
            .with_note(format!("the stages are {words}"))
    }))
}

impl Preprocessor<'_, '_> {
    pub(super) fn pragma(&mut self, span: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let text = self.join(line, false);
        if text == "once" && self.include_only_once() {
            return Ok(());
        }
        let (pragma, stage) = (Pragma { text, span }, self.shader.stage);
        if stage_of(&pragma).is_some_and(|stated| stated != Ok(stage)) {
            let message = format!("this is ignored: the shader is compiled for the {stage} stage");
            self.shader.diagnostics.warning(span, message);
        }
        self.shader.pragmas.push(pragma);
        let is_vulkan = self.shader.environment == Environment::Vulkan;
        match line {
            [name, rest @ ..] if is_vulkan && SWITCHES.contains(&self.text(*name)) => {
                self.expect_end(rest)
            }
            _ => Ok(()),
        }
    }
}

//! `#pragma`, and the stage that one may state.

use super::Preprocessor;
use crate::token::Token;
use crate::{Diagnostic, Environment, Options, Pragma, SourceMap, Span, Stage};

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
/// If such a pragma names no stage, or two disagree.
pub fn stated_stage(
    sources: &mut SourceMap<'_>,
    options: &Options<'_>,
) -> Result<Option<Stage>, Diagnostic> {
    let (_, shader) = super::run_as(sources, options, None);
    let mut stated: Option<(Stage, Span)> = None;
    for pragma in &shader.pragmas {
        let Some(argument) = pragma.text.strip_prefix("shader_stage(") else { continue };
        let row = STAGES.iter().find(|(word, _)| argument.strip_suffix(')') == Some(word));
        let Some(&(_, stage)) = row else {
            let words = STAGES.map(|(word, _)| word).join(", ");
            let error = Diagnostic::error(pragma.span, "this `shader_stage` names no stage");
            return Err(error.with_note(format!("the stages are {words}")));
        };
        let (first, span) = *stated.get_or_insert((stage, pragma.span));
        if first != stage {
            let error = Diagnostic::error(pragma.span, "the shader states two different stages");
            return Err(error.with_note_at(span, "the first"));
        }
    }
    Ok(stated.map(|(stage, _)| stage))
}

impl Preprocessor<'_, '_> {
    pub(super) fn pragma(&mut self, span: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let text = self.join(line, false);
        if text == "once" && self.include_only_once() {
            return Ok(());
        }
        self.shader.pragmas.push(Pragma { text, span });
        let is_vulkan = self.shader.environment == Environment::Vulkan;
        match line {
            [name, rest @ ..] if is_vulkan && SWITCHES.contains(&self.text(*name)) => {
                self.expect_end(rest)
            }
            _ => Ok(()),
        }
    }
}

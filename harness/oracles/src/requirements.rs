//! Skips the tests that ask for what the compiler or the script runner lacks.

use shakedown_ir::limits;
use shakedown_syntax::Extension;
use shakedown_test_files::{Command, Requirement, ShaderTest};

use crate::Verdict;

/// Whether a test needs this extension to be absent.
pub(crate) fn is_switched_off(extension: &str, requirements: &[Requirement]) -> bool {
    requirements.iter().any(|requirement| {
        matches!(requirement, Requirement::Extension { name, present: false } if name == extension)
    })
}

/// Skips a test that needs more than the compiler has.
pub fn require(requirements: &[Requirement]) -> Result<(), Verdict> {
    let is_for_vulkan = requirements.iter().any(Requirement::is_vulkan_glsl);
    let unmet = requirements.iter().find(|requirement| match requirement {
        _ if requirement.is_vulkan_glsl() => false,
        Requirement::Context(_) | Requirement::Glsl(_) | Requirement::Setup(_) => false,
        // One that must be absent is switched off.
        Requirement::Extension { name, present } => {
            let is_known = Extension::ALL.iter().any(|extension| {
                extension.name() == name && (is_for_vulkan || !extension.needs_vulkan())
            });
            *present && (!is_known || is_switched_off(name, requirements))
        }
        Requirement::Limit { name, minimum } => limit(name).is_none_or(|limit| limit < *minimum),
        Requirement::Separable | Requirement::SeparateStages => false,
        Requirement::Other(_) => true,
    });
    match unmet {
        None => Ok(()),
        Some(Requirement::Extension { name, .. }) => {
            Err(Verdict::Skip(format!("the extension `{name}`")))
        }
        Some(other) => Err(Verdict::Skip(format!("the requirement `{other}`"))),
    }
}

/// The compiler's value for a limit of OpenGL, if it has one.
fn limit(name: &str) -> Option<u32> {
    const STAGES: [&str; 6] =
        ["VERTEX_", "TESS_CONTROL_", "TESS_EVALUATION_", "GEOMETRY_", "FRAGMENT_", "COMPUTE_"];
    let name = name.strip_prefix("GL_MAX_")?;
    Some(match STAGES.iter().find_map(|stage| name.strip_prefix(stage)).unwrap_or(name) {
        "ATTRIBS" => limits::MAX_VERTEX_ATTRIBS,
        "VARYING_COMPONENTS" | "INPUT_COMPONENTS" | "OUTPUT_COMPONENTS" => {
            limits::MAX_VARYING_COMPONENTS
        }
        "UNIFORM_COMPONENTS" => limits::MAX_UNIFORM_COMPONENTS,
        "TEXTURE_IMAGE_UNITS" => limits::MAX_SAMPLERS,
        "IMAGE_UNIFORMS" => limits::MAX_IMAGES,
        "ATOMIC_COUNTERS" => limits::MAX_ATOMIC_COUNTERS,
        "ATOMIC_COUNTER_BUFFERS" => shakedown_check::limits::MAX_COUNTER_BINDINGS,
        "UNIFORM_BLOCKS" | "SHADER_STORAGE_BLOCKS" => shakedown_link::MAX_BLOCKS,
        // Only each stage has a limit.
        "COMBINED_SHADER_STORAGE_BLOCKS"
        | "COMBINED_IMAGE_UNIFORMS"
        | "COMBINED_SHADER_OUTPUT_RESOURCES" => u32::MAX,
        _ => return None,
    })
}

/// Skips a test with a section or a command that is not implemented, before any of it runs.
pub fn require_known_commands(test: &ShaderTest) -> Result<(), Verdict> {
    // Vertex data of a type that is not supported matters only to a command that draws it.
    let section = test.other_sections.iter().find(|it| it.0 != "vertex data");
    if let Some((header, _)) = section.filter(|_| test.pipeline.is_none()) {
        return Err(Verdict::Skip(format!("the section `[{header}]`")));
    }
    for step in &test.script {
        if let Command::Unsupported(text) = &step.command {
            return Err(Verdict::Skip(format!("the command `{text}` on line {}", step.line)));
        }
    }
    if test.shaders.is_empty() && test.pipeline.as_ref().is_none_or(|it| it.modules.is_empty()) {
        return Err(Verdict::Skip("a test with no shader".into()));
    }
    Ok(())
}

//! What a test means by piglit's rules, on any target.

use std::borrow::Cow;

use shakedown_syntax::Profile;
use shakedown_test_files::{Command, Requirement, Section, ShaderTest, Version};
use shakedown_verdict::Verdict;

/// Whether the script does no more than say what linking gives.
pub fn only_links(test: &ShaderTest) -> bool {
    test.script.iter().all(|it| matches!(it.command, Command::Link { .. } | Command::Directive(_)))
}

/// A shader with no `#version` takes it from `[require]`.
pub fn with_version(section: &Section, version: Option<Version>) -> Cow<'_, str> {
    let is_version = |rest: &str| rest.trim_start_matches([' ', '\t']).starts_with("version");
    match version {
        Some(version) if !section.source.split('#').skip(1).any(is_version) => {
            format!("{}\n{}", version_line(version), section.source).into()
        }
        _ => section.source.as_str().into(),
    }
}

pub fn version_line(Version { number, profile }: Version) -> String {
    match profile {
        Profile::Es if number >= 300 => format!("#version {number} es"),
        Profile::Compatibility if number >= 150 => format!("#version {number} compatibility"),
        _ => format!("#version {number}"),
    }
}

/// Skips a test with a requirement that is not met.
pub fn require(
    requirements: &[Requirement],
    is_met: impl Fn(&Requirement) -> bool,
) -> Result<(), Verdict> {
    match requirements.iter().find(|requirement| !is_met(requirement)) {
        Some(unmet) => Err(Verdict::Skip(format!("the requirement `{unmet}`"))),
        None => Ok(()),
    }
}

pub fn is_separable(test: &ShaderTest) -> bool {
    test.requirements
        .iter()
        .any(|it| matches!(it, Requirement::Separable | Requirement::SeparateStages))
}

/// A tool cannot be asked what it has. If it lacks a version or an extension, it says so itself,
/// or refuses the trivial program too. Its commands that only check are for OpenGL's GLSL.
pub fn require_of_a_tool(requirements: &[Requirement]) -> Result<(), Verdict> {
    require(requirements, |requirement| {
        use Requirement::{Context, Extension, Glsl};
        matches!(requirement, Context(_) | Glsl(_) | Extension { present: true, .. })
            && !requirement.is_vulkan_glsl()
    })
}

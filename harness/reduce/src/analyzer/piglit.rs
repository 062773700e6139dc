//! Keeps a test file one that piglit reads as Shakedown does. Shakedown's own readers are more
//! lenient, so a candidate that passes them may still be one that piglit refuses. The same goes for
//! Amber.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shakedown_test_files::{Command, Requirement, ShaderTest, decode};

use super::guard::is_run;
use super::program::{config_lines, plain_config};
use crate::directives::stated_version;
use crate::input::Format;

/// The sections that piglit reads line by line.
const STRICT_SECTIONS: [&str; 3] = ["[require]", "[vertex data]", "[test]"];

/// What a candidate's file must have in common with the original's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Conventions {
    is_utf8: bool,
    kind: Option<Kind>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Kind {
    CompileTest {
        /// As the original has it, and as the typed steps write it.
        configs: [Vec<String>; 2],
        /// piglit picks a context for `glsl_version`, which need not take any other version.
        version: Option<u32>,
    },
    ShaderTest {
        requirements: BTreeSet<String>,
        /// Each with the extension that it is needed for, if it is not always needed.
        needed: Vec<(String, Option<String>)>,
        foreign_lines: BTreeSet<String>,
        has_sound_shaders: bool,
    },
    /// With its [traits](amber_traits).
    Amber([bool; 4]),
}

impl Conventions {
    pub(super) fn of(format: &Format, file: &[u8]) -> Self {
        let text = decode(file);
        let kind = match format {
            Format::Shaders(stages) if stages.len() == 1 => {
                config_lines(&text).map(|lines| Kind::CompileTest {
                    configs: [trimmed(&text[lines.clone()]), trimmed(&plain_config(&text[lines]))],
                    version: version_number(&text),
                })
            }
            Format::ShaderTest => ShaderTest::parse(&text).ok().map(|test| Kind::ShaderTest {
                requirements: test.requirements.iter().map(Requirement::to_string).collect(),
                needed: test.requirements.iter().filter_map(|it| need_for(it, &test)).collect(),
                foreign_lines: &foreign_lines(&text, &test)
                    | &foreign_lines(&test.to_string(), &test),
                has_sound_shaders: has_sound_shaders(&text),
            }),
            Format::Amber => amber_traits(&text).map(Kind::Amber),
            _ => None,
        };
        Self { is_utf8: str::from_utf8(file).is_ok(), kind }
    }

    /// `file` is asked for only if the original is a test.
    pub(super) fn are_kept_by<T: AsRef<[u8]>>(&self, file: impl FnOnce() -> T) -> bool {
        let Some(kind) = &self.kind else { return true };
        let file = file();
        let text = decode(file.as_ref());
        let is_alike = match kind {
            Kind::CompileTest { configs, version } => {
                config_lines(&text).is_some_and(|lines| configs.contains(&trimmed(&text[lines])))
                    && (version.is_none() || version_number(&text) == *version)
            }
            Kind::ShaderTest {
                requirements,
                needed,
                foreign_lines: known,
                has_sound_shaders: was,
            } => {
                let Ok(test) = ShaderTest::parse(&text) else { return false };
                let left: BTreeSet<_> =
                    test.requirements.iter().map(Requirement::to_string).collect();
                let is_named =
                    |name: &String| test.shaders.iter().any(|it| it.source.contains(name));
                let is_met = |(line, extension): &(String, Option<String>)| {
                    left.contains(line) || extension.as_ref().is_some_and(|name| !is_named(name))
                };
                left.is_subset(requirements)
                    && needed.iter().all(is_met)
                    && foreign_lines(&text, &test).is_subset(known)
                    && (!was || has_sound_shaders(&text))
            }
            Kind::Amber(had) => amber_traits(&text)
                .is_some_and(|has| has.iter().zip(had).all(|(has, had)| has >= had)),
        };
        is_alike && (!self.is_utf8 || str::from_utf8(file.as_ref()).is_ok())
    }
}

/// What a script has that Amber needs of it. `None` unless we can read all of it.
fn amber_traits(text: &str) -> Option<[bool; 4]> {
    let test = ShaderTest::parse_amber(text).ok().filter(|test| !test.shaders.is_empty())?;
    let is_plain = !test.to_string().contains(ShaderTest::OWN_EXTENSION);
    let gets_no_wrong_verdict = is_plain || text.contains(ShaderTest::OWN_EXTENSION);
    // Amber creates a pipeline only when it runs it.
    let runs = test.script.iter().any(|step| is_run(&step.command));
    Some([text.starts_with("#!amber"), is_plain, gets_no_wrong_verdict, runs])
}

fn trimmed(text: &str) -> Vec<String> {
    text.lines().map(|line| line.trim().to_owned()).collect()
}

fn version_number(source: &str) -> Option<u32> {
    stated_version(source).map(|version| version.number.into())
}

/// piglit takes the API, the profile and the versions from `[require]`, and skips a test whose
/// extension is missing where it would otherwise fail it.
fn need_for(requirement: &Requirement, test: &ShaderTest) -> Option<(String, Option<String>)> {
    let is_implied = |context: &str| {
        let number = context.strip_prefix(">= ").map(|it| it.replace('.', "").parse::<u32>());
        matches!((number, test.glsl_version()), (Some(Ok(number)), Some(glsl))
            if !glsl.is_es() && number <= u32::from(glsl.number) / 10)
    };
    let extension = match requirement {
        Requirement::Context(context) if is_implied(context) => return None,
        Requirement::Extension { name, .. } if name != "GL_ARB_compatibility" => Some(name.clone()),
        Requirement::Context(_)
        | Requirement::Glsl(_)
        | Requirement::Extension { .. }
        | Requirement::Other(_) => None,
        Requirement::Limit { .. }
        | Requirement::Separable
        | Requirement::SeparateStages
        | Requirement::Setup(_) => return None,
    };
    Some((requirement.to_string(), extension))
}

/// The headers and the strictly read lines of `text` that are not as Shakedown writes something
/// which it understands. What piglit makes of a new one is not known.
fn foreign_lines(text: &str, test: &ShaderTest) -> BTreeSet<String> {
    let mut understood = ShaderTest { other_sections: Vec::new(), ..test.clone() };
    understood
        .script
        .retain(|step| !matches!(step.command, Command::Unsupported(_) | Command::NoEffect(_)));
    let written = understood.to_string();
    let written: BTreeSet<_> = strict_lines(&written).collect();
    strict_lines(text).filter(|line| !written.contains(line)).map(str::to_owned).collect()
}

fn strict_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_strict = false;
    let lines = text.lines().filter(move |line| {
        let is_header = line.starts_with('[');
        if is_header {
            is_strict = STRICT_SECTIONS.iter().any(|header| line.starts_with(header));
        }
        is_header || is_strict
    });
    lines.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether piglit gives each shader one `#version`. It adds one unless it finds these very letters
/// anywhere in the rest of the file. It also needs a line after each header.
fn has_sound_shaders(text: &str) -> bool {
    let last_version = text.rfind("#version ");
    let mut starts: Vec<_> = text.match_indices("\n[").map(|(at, _)| at + 1).collect();
    starts.push(text.len());
    starts.windows(2).all(|section| {
        let (start, section) = (section[0], &text[section[0]..section[1]]);
        let (header, source) = section.split_once('\n').unwrap_or((section, ""));
        let is_found = last_version.is_some_and(|at| at > start);
        !header.contains("shader]")
            || (!source.is_empty() && stated_version(source).is_some() == is_found)
    })
}

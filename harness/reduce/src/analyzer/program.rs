//! From files to the case that the typed steps see, and back.

use std::ops::Range;

use crate::glsl::{Case, Source};
use shakedown_oracles::{COPIES_MARKER, checks_copies};
use shakedown_test_files::{Command, CompileTest, Requirement, Section, Setup, ShaderTest, decode};

use crate::directives::version_line;
use crate::files::Files;
use crate::input::{Format, sections};

const CONFIG: [&str; 2] = ["[config]", "[end config]"];
const SCRIPT_HEADER: &str = "\n[test]\n";

/// All that the files hold besides the GLSL, the script and the vertex data.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) requirements: Vec<Requirement>,
    pub(super) form: Form,
    /// The listed headers, which follow the shaders.
    headers: Vec<Vec<u8>>,
    /// The comments at the top of a shader test that are [settings](is_setting).
    settings: Vec<String>,
    /// Whether the first shader has the comment that asks for the oracles for copies.
    pub(super) checks_copies: bool,
    /// What is written before each shader that has no `#version`.
    pub(super) version_line: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// So many plain files.
    Shaders(usize),
    CompileTest {
        expect_pass: bool,
        check_link: bool,
        config: String,
        is_on_top: bool,
    },
    ShaderTest {
        other_sections: Vec<(String, String)>,
        has_script_header: bool,
    },
}

impl Frame {
    /// `None` if the files are malformed, or hold no shader.
    pub(super) fn read(format: &Format, files: &Files) -> Option<(Self, Case)> {
        let mut case = Case::from(&ShaderTest::default());
        let (mut requirements, mut form) = (Vec::new(), Form::Shaders(0));
        let (mut shaders, mut settings, mut headers) = (Vec::new(), Vec::new(), Vec::new());
        match format {
            Format::Shaders(stages) => {
                (form, headers) = (Form::Shaders(stages.len()), files.0[stages.len()..].to_vec());
                shaders = sections(stages, files);
                if let ([(_, shader)], 1) = (&mut shaders[..], files.0.len())
                    && let Ok(Some(test)) = CompileTest::parse(&shader.source, shader.stage)
                {
                    form = take_config(&mut shader.source, &test)?;
                    requirements = test.requirements;
                }
            }
            Format::ShaderTest | Format::Amber => {
                let text = decode(&files.0[0]);
                let is_amber = *format == Format::Amber;
                let test =
                    if is_amber { ShaderTest::parse_amber } else { ShaderTest::parse }(&text)
                        .ok()?;
                case = Case::from(&test);
                shaders.extend(test.shaders.into_iter().enumerate());
                requirements = test.requirements;
                settings.extend(test.header.into_iter().filter(|line| is_setting(line)));
                let has_script_header = !is_amber && text.contains(SCRIPT_HEADER.trim());
                form = Form::ShaderTest { other_sections: test.other_sections, has_script_header };
            }
            Format::CfgTest | Format::Text => {}
        }
        let checks_copies = shaders.iter().any(|it| it.1.source.contains(COPIES_MARKER));
        let sources = shaders.into_iter().map(|(origin, Section { stage, source, .. })| Source {
            origin,
            stage,
            text: source.replace(COPIES_MARKER, ""),
        });
        case.sources = sources.collect();
        let frame =
            Self { requirements, form, headers, settings, checks_copies, version_line: None };
        (!case.sources.is_empty()).then_some((frame, case))
    }

    /// The `#version` line that `source` gets when it is written.
    pub(super) fn missing_line(&self, source: &Source) -> Option<&str> {
        self.version_line.as_deref().filter(|_| version_line(&source.text).is_none())
    }

    pub(super) fn write(&self, case: &Case) -> Files {
        let mut test = self.test(case);
        let text = |(shader, source): (&Section, &Source)| match self.missing_line(source) {
            Some(line) => format!("{line}\n{}", source.text),
            None => shader.source.clone(),
        };
        let mut texts: Vec<_> = test.shaders.iter().zip(&case.sources).map(text).collect();
        if self.checks_copies {
            texts[0] = format!("{}\n{COPIES_MARKER}\n", texts[0].trim_end());
        }
        match &self.form {
            Form::Shaders(count) => {
                let mut files = vec![Vec::new(); *count];
                for (source, text) in case.sources.iter().zip(texts) {
                    files[source.origin] = text.into_bytes();
                }
                files.extend_from_slice(&self.headers);
                Files(files)
            }
            Form::CompileTest { config, is_on_top: true, .. } => {
                Files::single(format!("{config}{}", texts[0]))
            }
            Form::CompileTest { config, .. } => {
                Files::single(format!("{}\n{config}", texts[0].trim_end()))
            }
            Form::ShaderTest { has_script_header, .. } => {
                test.shaders.iter_mut().zip(texts).for_each(|(shader, text)| shader.source = text);
                let text = test.to_string();
                let bare = text.strip_suffix(SCRIPT_HEADER).filter(|_| !has_script_header);
                Files::single(bare.unwrap_or(&text).to_owned())
            }
        }
    }

    /// The case as a shader test, whatever the form of its files.
    pub(super) fn test(&self, case: &Case) -> ShaderTest {
        let requirement = |requirement: &Requirement| match requirement {
            Requirement::Glsl(_) => Requirement::Glsl(case.default_version),
            other => other.clone(),
        };
        let section = |source: &Source| match self.form {
            Form::ShaderTest { .. } if source.is_passthrough() => match case.pipeline {
                Some(_) => Section::vulkan_passthrough(),
                None => Section::passthrough(),
            },
            _ => Section::new(source.stage, source.text.clone()),
        };
        ShaderTest {
            pipeline: case.pipeline.clone(),
            header: self.settings.clone(),
            requirements: self.requirements.iter().map(requirement).collect(),
            shaders: case.sources.iter().map(section).collect(),
            vertex_data: case.vertices.clone(),
            other_sections: match &self.form {
                Form::ShaderTest { other_sections, .. } => other_sections.clone(),
                Form::Shaders(_) | Form::CompileTest { .. } => Vec::new(),
            },
            script: case.script.iter().cloned().map(Into::into).collect(),
        }
    }

    /// The frames with one part less.
    pub(super) fn smaller(&self, case: &Case) -> Vec<Self> {
        let mut frames = Vec::new();
        // Text that is picked by its hash says nothing of whether the failure needs the marker.
        let texts = case.sources.iter().map(|source| source.text.as_str());
        if self.checks_copies && !checks_copies(texts) {
            frames.push(Self { checks_copies: false, ..self.clone() });
        }
        frames.extend(
            each_less_one(&self.settings).map(|settings| Self { settings, ..self.clone() }),
        );
        let Form::ShaderTest { other_sections, has_script_header } = &self.form else {
            return frames;
        };
        let with = |other_sections, has_script_header| Self {
            form: Form::ShaderTest { other_sections, has_script_header },
            ..self.clone()
        };
        frames.extend(each_less_one(other_sections).map(|rest| with(rest, *has_script_header)));
        if *has_script_header && case.script.is_empty() {
            frames.push(with(other_sections.clone(), false));
        }
        // An AmberScript states its size in any case, and piglit draws to a texture with the
        // viewport of its window.
        let binds = case.script.iter().any(|it| matches!(it, Command::BindFramebuffer { .. }));
        let has_size =
            |all: &Vec<_>| all.iter().any(|it| matches!(it, Requirement::Setup(Setup::Size(_))));
        let keeps_size = case.pipeline.is_some() || binds && has_size(&self.requirements);
        let fewer = each_less_one(&self.requirements).filter(|it| !keeps_size || has_size(it));
        frames.extend(fewer.map(|requirements| Self { requirements, ..self.clone() }));
        frames
    }
}

/// Whether a comment at the top of a test may be meant for a target, as `spirv-opt: --ccp` is.
pub(super) fn is_setting(comment: &str) -> bool {
    comment.split_whitespace().next().is_some_and(|word| word.ends_with(':'))
}

fn each_less_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}

/// The whole lines from `[config]` to `[end config]`.
pub(super) fn config_lines(source: &str) -> Option<Range<usize>> {
    let Range { start, end } = config_span(source)?;
    let end = source[end..].find('\n').map_or(source.len(), |length| end + length);
    Some(source[..start].rfind('\n').map_or(0, |at| at + 1)..end)
}

fn config_span(source: &str) -> Option<Range<usize>> {
    let start = source.find(CONFIG[0])?;
    Some(start..start + source[start..].find(CONFIG[1])? + CONFIG[1].len())
}

/// The settings in `source` as line comments.
pub(super) fn plain_config(source: &str) -> String {
    let is_mark = |character: char| character.is_whitespace() || "/*".contains(character);
    let lines = source[config_span(source).unwrap_or_default()].split(['\n', '\r']);
    let lines = lines.map(|line| line.trim_matches(is_mark)).filter(|line| !line.is_empty());
    lines.flat_map(|line| ["// ", line, "\n"]).collect()
}

/// Moves the settings out of their comment, where the typed steps would lose them.
fn take_config(source: &mut String, test: &CompileTest) -> Option<Form> {
    let (span, config) = (config_span(source)?, plain_config(source));
    // Some compilers take no comment before the `#version` of GLSL ES.
    let is_on_top = !source[..span.start].contains("#version");
    source.replace_range(span, "");
    let CompileTest { expect_pass, check_link, .. } = *test;
    Some(Form::CompileTest { expect_pass, check_link, config, is_on_top })
}

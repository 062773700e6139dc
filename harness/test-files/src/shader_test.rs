//! The `.shader_test` format: requirements, shader sections and a script.

use std::fmt;

use shakedown_syntax::{Profile, Stage, Version};

use crate::file::lines;
use crate::mistake::Mistake;
use crate::{Command, Directive, ParseError, Pipeline, Requirement, Setup, VertexData, lacking};

/// What `[vertex shader passthrough]` stands for, in any version.
const PASSTHROUGH: &str = "\
#if __VERSION__ < 130
attribute
#else
in
#endif
vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

const VERTEX_DATA: &str = "vertex data";

/// No driver has it, so piglit gives no verdict on a test that it understands only in part.
const OWN_EXTENSION: &str = "GL_SHAKEDOWN_script_comments";

/// One shader object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub stage: Stage,
    pub source: String,
    /// The line of the file on which `source` starts; 1 if it came from no file.
    pub first_line: u32,
}

impl Section {
    pub fn new(stage: Stage, source: String) -> Self {
        Self { stage, source, first_line: 1 }
    }

    /// `[vertex shader passthrough]`.
    pub fn passthrough() -> Self {
        Self::new(Stage::Vertex, PASSTHROUGH.into())
    }
}

/// A command with its line in the file, or 0 if it came from no file.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptLine {
    pub line: u32,
    pub command: Command,
}

impl From<Command> for ScriptLine {
    fn from(command: Command) -> Self {
        Self { line: 0, command }
    }
}

/// What a script draws with and on, which other sections than its own say.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The window's width and height.
    pub size: [u32; 2],
    pub has_depth: bool,
    pub is_es: bool,
    /// None if the vertex data is of a type that is not supported.
    pub vertices: Option<&'a VertexData>,
    pub pipeline: Option<&'a Pipeline>,
}

impl Default for Scene<'_> {
    fn default() -> Self {
        const NO_VERTICES: &VertexData = &VertexData { columns: Vec::new(), rows: Vec::new() };
        Self {
            size: [250; 2],
            has_depth: false,
            is_es: false,
            vertices: Some(NO_VERTICES),
            pipeline: None,
        }
    }
}

/// A whole `.shader_test` file. `Display` writes it so that piglit's `shader_runner` runs it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShaderTest {
    /// The comment before the first section, without its `#` marks.
    pub header: Vec<String>,
    pub requirements: Vec<Requirement>,
    pub shaders: Vec<Section>,
    pub vertex_data: VertexData,
    /// Sections that are kept but not understood, as header and body.
    pub other_sections: Vec<(String, String)>,
    pub script: Vec<ScriptLine>,
    /// A test that has one is for Vulkan, and its text is AmberScript.
    pub pipeline: Option<Pipeline>,
}

impl ShaderTest {
    /// What the names of these files end in.
    pub const EXTENSION: &str = "shader_test";

    /// Reads a file's text.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let mut test = Self::default();
        let mut lines = lines(text).peekable();
        while let Some((_, line)) = lines.next_if(|(_, line)| !line.starts_with('[')) {
            test.header.extend(line.strip_prefix('#').map(|comment| comment.trim().to_owned()));
        }
        while let Some((number, line)) = lines.next() {
            let Some((header, _)) = line[1..].split_once(']') else {
                return Err(ParseError::at(number, "this section header lacks its `]`"));
            };
            let body = std::iter::from_fn(|| lines.next_if(|(_, line)| !line.starts_with('[')));
            test.add_section(header, number, body)?;
        }
        if test.requirements.is_empty() {
            return Err(ParseError::at(1, "a shader test needs a `[require]` section"));
        }
        Ok(test)
    }

    fn add_section<'a>(
        &mut self,
        header: &str,
        header_line: u32,
        body: impl Iterator<Item = (u32, &'a str)>,
    ) -> Result<(), ParseError> {
        match header {
            "require" => {
                let mut is_in_comment = false;
                for (at, line) in body.filter_map(|(at, line)| Some((at, code(line)?))) {
                    is_in_comment |= line.starts_with("/*");
                    if !is_in_comment && line != OWN_EXTENSION {
                        let parsed = Requirement::parse(line);
                        self.requirements.push(parsed.map_err(|mistake| mistake.at(at))?);
                    }
                    is_in_comment &= !line.ends_with("*/");
                }
            }
            VERTEX_DATA => {
                let lines: Vec<_> = body.filter_map(|(at, line)| Some((at, code(line)?))).collect();
                match VertexData::parse(lines.iter().copied())? {
                    Some(data) => self.vertex_data = data,
                    None => {
                        let text = lines.iter().flat_map(|line| [line.1, "\n"]).collect();
                        self.other_sections.push((header.to_owned(), text));
                    }
                }
            }
            "test" => {
                for (line, text) in body {
                    let commands = script_line(text).map_err(|mistake| mistake.at(line))?;
                    self.script
                        .extend(commands.into_iter().map(|command| ScriptLine { line, command }));
                }
            }
            "vertex shader passthrough" => {
                self.shaders.push(Section::passthrough());
                // The text that follows is no part of the shader.
                body.for_each(drop);
            }
            _ => {
                let source = body.flat_map(|(_, line)| [line, "\n"]).collect();
                match Stage::OPENGL.into_iter().find(|stage| header == format!("{stage} shader")) {
                    Some(stage) => {
                        self.shaders.push(Section { stage, source, first_line: header_line + 1 });
                    }
                    None if lacking::is_section(header) => {
                        self.other_sections.push((header.to_owned(), source));
                    }
                    None => {
                        let why =
                            Mistake::Misspelt { what: "section", text: format!("[{header}]") };
                        return Err(why.at(header_line));
                    }
                }
            }
        }
        Ok(())
    }

    /// The version of shader sections that have no `#version`.
    pub fn glsl_version(&self) -> Option<Version> {
        let is_compatible =
            |it: &_| matches!(it, Requirement::Context(text) if text.starts_with("COMPAT"));
        self.requirements.iter().find_map(|requirement| match requirement {
            // This version has no word for its profile, and takes that of the context.
            Requirement::Glsl(Version { number: 140, .. })
                if self.requirements.iter().any(is_compatible) =>
            {
                Some(Version { number: 140, profile: Profile::Compatibility })
            }
            Requirement::Glsl(version) => Some(*version),
            _ => None,
        })
    }

    /// What [`run_scene`](crate::run_scene) needs besides the script.
    pub fn scene(&self) -> Scene<'_> {
        let is_understood = self.other_sections.iter().all(|section| section.0 != VERTEX_DATA);
        let vertices = is_understood.then_some(&self.vertex_data);
        let is_es = self.glsl_version().is_some_and(|version| version.is_es());
        let mut scene =
            Scene { is_es, vertices, pipeline: self.pipeline.as_ref(), ..Scene::default() };
        for requirement in &self.requirements {
            match requirement {
                Requirement::Setup(Setup::Size(size)) => scene.size = *size,
                Requirement::Setup(Setup::DepthBuffer) => scene.has_depth = true,
                _ => {}
            }
        }
        scene
    }

    /// The `# shakedown` lines of the script that concern linking, with their line numbers.
    pub fn directives(&self) -> impl Iterator<Item = (u32, &Directive)> {
        self.script.iter().filter_map(|step| match &step.command {
            Command::Directive(Directive::Pass(_)) => None,
            Command::Directive(directive) => Some((step.line, directive)),
            _ => None,
        })
    }

    /// What the name of a file that holds it must end in.
    pub fn extension(&self) -> &'static str {
        if self.pipeline.is_some() { Self::AMBER_EXTENSION } else { Self::EXTENSION }
    }

    pub(crate) fn write_header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.header.iter().flat_map(|comment| comment.split('\n'));
        lines.try_for_each(|line| writeln!(f, "{}", format!("# {line}").trim_end()))
    }

    /// Whether it has a command that piglit lacks, so that piglit skips it.
    pub fn is_beyond_piglit(&self) -> bool {
        self.script.iter().any(|step| step.command.is_beyond_piglit())
    }

    /// Whether the script says that the program must not link.
    pub fn expects_link_error(&self) -> bool {
        self.script.iter().any(|step| step.command == Command::Link { succeeds: false })
    }
}

/// What a line holds once its `#` comment is gone, if anything.
fn code(line: &str) -> Option<&str> {
    Some(line.split_once('#').map_or(line, |split| split.0).trim()).filter(|code| !code.is_empty())
}

fn script_line(line: &str) -> Result<Vec<Command>, Mistake> {
    if let Some(command) = Command::parse_own(line)? {
        return Ok(vec![command]);
    }
    match Directive::parse(line)? {
        Some(directive) => Ok(vec![Command::Directive(directive)]),
        None => code(line).map_or(Ok(Vec::new()), Command::parse),
    }
}

impl fmt::Display for ShaderTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(pipeline) = &self.pipeline {
            return crate::amber::print(self, pipeline, f);
        }
        self.write_header(f)?;
        writeln!(f, "[require]")?;
        for requirement in &self.requirements {
            writeln!(f, "{requirement}")?;
        }
        if self.is_beyond_piglit() {
            writeln!(f, "{OWN_EXTENSION}")?;
        }
        for shader in &self.shaders {
            match (shader.stage, shader.source.as_str()) {
                (Stage::Vertex, PASSTHROUGH) => writeln!(f, "\n[vertex shader passthrough]")?,
                (stage, source) => writeln!(f, "\n[{stage} shader]\n{}", source.trim_end())?,
            }
        }
        if !self.vertex_data.columns.is_empty() {
            write!(f, "\n[{VERTEX_DATA}]\n{}", self.vertex_data)?;
        }
        for (header, body) in &self.other_sections {
            writeln!(f, "\n[{header}]\n{}", body.trim_end())?;
        }
        writeln!(f, "\n[test]")?;
        self.script.iter().try_for_each(|step| writeln!(f, "{}", step.command))
    }
}

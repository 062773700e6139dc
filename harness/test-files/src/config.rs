//! Compile tests: a shader whose `[config]` comment says whether it must compile.

use std::ops::Range;

use crate::file::lines;
use crate::requirement::parse_version;
use crate::{ParseError, Requirement, Section, Stage, Version};

/// A shader and the verdict that a compiler must give on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileTest {
    pub shader: Section,
    pub expect_pass: bool,
    /// Whether the verdict includes linking.
    pub check_link: bool,
    /// `glsl_version` and `require_extensions`. The version is never the shader's default.
    pub requirements: Vec<Requirement>,
}

/// The one line that keeps a shader from compiling. The comment under it names the rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenRule {
    pub name: String,
    /// The bytes of the line in the shader.
    pub line: Range<usize>,
    /// The same test with that line mended, which must compile.
    pub twin: CompileTest,
}

impl BrokenRule {
    const MARK: &str = "// shakedown breaks ";
    const SEPARATOR: &str = "; mended:";

    /// The comment that goes under a line which breaks the rule `name`.
    pub fn comment(name: &str, mended_line: &str) -> String {
        format!("{}{name}{} {}", Self::MARK, Self::SEPARATOR, mended_line.trim()).trim_end().into()
    }
}

impl CompileTest {
    /// The `[config]` comment of a shader that must not compile. GLSL ES lets a compiler keep any
    /// error until it links.
    pub fn failing_config(version: Version, is_for_vulkan: bool) -> String {
        let (major, minor, is_es) = (version.number / 100, version.number % 100, version.is_es());
        let vulkan = format!("// require_extensions: {}\n", Requirement::VULKAN_GLSL);
        let vulkan = if is_for_vulkan { &*vulkan } else { "" };
        format!(
            "// [config]\n// expect_result: fail\n// glsl_version: {major}.{minor:02}\n\
             {vulkan}// check_link: {is_es}\n// [end config]\n"
        )
    }

    /// What a `// shakedown breaks` comment says, in a test that expects an error.
    pub fn broken_rule(&self) -> Option<BrokenRule> {
        const LINE_ENDS: [char; 2] = ['\n', '\r'];
        let source = &self.shader.source;
        let (before, rest) = source.split_once(BrokenRule::MARK).filter(|_| !self.expect_pass)?;
        let (comment, after) = rest.split_at(rest.find(LINE_ENDS).unwrap_or(rest.len()));
        let (name, mended) = comment.split_once(BrokenRule::SEPARATOR)?;
        let end = before.trim_end().len();
        let start = before[..end].rfind(LINE_ENDS).map_or(0, |at| at + 1);
        let mut twin = Self { expect_pass: true, ..self.clone() };
        twin.shader.source = format!("{}{}\n{after}", &source[..start], mended.trim());
        Some(BrokenRule { name: name.to_owned(), line: start..end, twin })
    }

    /// Reads a shader's text; `None` if it has no `[config]` comment.
    pub fn parse(text: &str, stage: Stage) -> Result<Option<Self>, ParseError> {
        let mut lines = lines(text).map(|(number, line)| (number, without_comment_marks(line)));
        let marks = ["[config]", "expect_result:", "[end config]"];
        let is_marked = |line: &str| marks.iter().any(|mark| line.starts_with(mark));
        let Some((start, first)) = lines.find(|(_, line)| is_marked(line)) else {
            return Ok(None);
        };
        if !first.starts_with("[config]") {
            return Err(ParseError::at(start, "this line has no `[config]` before it"));
        }
        let (mut expect_pass, mut check_link, mut requirements) = (None, false, Vec::new());
        for (number, line) in lines {
            if line.starts_with("[end config]") {
                let expect_pass = expect_pass
                    .ok_or_else(|| ParseError::at(start, "`[config]` lacks `expect_result`"))?;
                let shader = Section::new(stage, text.to_owned());
                return Ok(Some(Self { shader, expect_pass, check_link, requirements }));
            }
            let expected = |what: &str| {
                let line = line.escape_debug();
                ParseError::at(number, format!("expected {what}, found `{line}`"))
            };
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            match (key.trim(), &value.split_whitespace().collect::<Vec<_>>()[..]) {
                ("", []) => {}
                ("expect_result", [result @ ("pass" | "fail")]) => {
                    expect_pass = Some(*result == "pass");
                }
                ("check_link", [link @ ("true" | "false")]) => check_link = *link == "true",
                ("glsl_version", [version, ..]) => {
                    let version = version.strip_suffix("compatibility").unwrap_or(version);
                    let version =
                        parse_version(version).ok_or_else(|| expected("a version of GLSL"))?;
                    requirements.push(Requirement::Glsl(version));
                }
                ("require_extensions", names) => {
                    requirements.extend(names.iter().copied().map(Requirement::extension));
                }
                ("expect_result", _) => return Err(expected("`pass` or `fail`")),
                ("check_link", _) => return Err(expected("`true` or `false`")),
                _ => return Err(expected("a setting or `[end config]`")),
            }
        }
        Err(ParseError::at(start, "`[config]` has no `[end config]`"))
    }
}

fn without_comment_marks(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '/' || c == '*')
}

//! Compile tests: a shader whose `[config]` comment says whether it must compile.

use crate::file::lines;
use crate::requirement::parse_version;
use crate::{ParseError, Requirement, Section, Stage};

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

impl CompileTest {
    /// Reads a shader's text; `None` if it has no `[config]` comment.
    pub fn parse(text: &str, stage: Stage) -> Result<Option<Self>, ParseError> {
        let mut lines = lines(text).map(|(number, line)| (number, without_comment_marks(line)));
        let Some((start, _)) = lines.find(|(_, line)| line.starts_with("[config]")) else {
            return Ok(None);
        };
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

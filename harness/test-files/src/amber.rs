//! AmberScript, the text of a test for Vulkan. `docs/reference/amber.md` says what each command means.
//!
//! [`read`] gives a script as it is written, and [`lower`] makes a [`ShaderTest`] of that.

mod data_type;
mod lexer;
mod lower;
mod names;
mod number;
mod print;
mod quote;
mod read;
mod texels;

pub use number::amber_decimal;
pub(crate) use print::print;

use crate::file::lines;
use crate::{Command, ParseError, Pipeline, ScriptLine, Section, ShaderTest, Stage};

/// The first line of every script.
const FIRST_LINE: &str = "#!amber";
/// Starts a line that is a comment to Amber and a command to us.
const MARK: &str = "# shakedown ";
/// No device has it, so Amber gives no verdict on a script that it understands only in part.
const OWN_EXTENSION: &str = "SHAKEDOWN_script_comments";
/// The section that keeps the text of a script which cannot be run.
const UNREAD: &str = "amber";

/// What `PASSTHROUGH` stands for.
const PASSTHROUGH: &str = "\
#version 450
layout(location = 0) in vec4 rect_corner;
void main() { gl_Position = rect_corner; }
";

/// Something that Amber has and we lack.
#[derive(Clone, Debug)]
struct Lack {
    line: u32,
    what: String,
}

impl Lack {
    fn at(line: u32, what: impl Into<String>) -> Self {
        Self { line, what: what.into() }
    }
}

impl Section {
    /// AmberScript's `PASSTHROUGH`.
    pub fn vulkan_passthrough() -> Self {
        Self::new(Stage::Vertex, PASSTHROUGH.into())
    }
}

impl ShaderTest {
    /// What the names of AmberScript files end in.
    pub const AMBER_EXTENSION: &str = "amber";

    /// The `DEVICE_EXTENSION` of a script that Amber cannot run.
    pub const OWN_EXTENSION: &str = OWN_EXTENSION;

    /// Reads AmberScript. A script that needs what we lack becomes a test with no shader and one
    /// [`Command::Unsupported`], which prints as the text that it came from.
    pub fn parse_amber(text: &str) -> Result<Self, ParseError> {
        let text: String = lines(text).flat_map(|(_, line)| [line, "\n"]).collect();
        let lowered = lower::lower(&read::read(&text)?);
        Ok(lowered.unwrap_or_else(|Lack { line, what }| Self {
            script: vec![ScriptLine { line, command: Command::Unsupported(what) }],
            other_sections: vec![(UNREAD.into(), text)],
            pipeline: Some(Pipeline::default()),
            ..Self::default()
        }))
    }
}

//! Lines of a `[require]` section.

use std::fmt;

use shakedown_syntax::Version;

use crate::lacking;
use crate::mistake::Mistake;

/// Reads `4.50`. The number alone tells GLSL ES from desktop GLSL.
pub(crate) fn parse_version(text: &str) -> Option<Version> {
    let (major, minor) = text.split_once('.').filter(|(_, minor)| matches!(minor.len(), 1 | 2))?;
    let number = format!("{major}{minor:0<2}").parse().ok()?;
    if Version::ES_NUMBERS.contains(&number) {
        return Some(Version::es(number));
    }
    Version::DESKTOP_NUMBERS.contains(&number).then(|| Version::desktop(number))
}

/// A line that says how to run a test, which any target can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    /// `SIZE WIDTH HEIGHT`, of the window.
    Size([u32; 2]),
    /// `depthbuffer`: the window has one.
    DepthBuffer,
    /// `rlimit BYTES`, which keeps a runaway compiler from the machine's memory. Every worker
    /// has a limit of its own for that.
    MemoryLimit(u64),
}

/// One thing that a test needs from its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// `GL >= 4.5`, `GL CORE >= 3.2` or `GL ES >= 3.1`: the text after `GL`.
    Context(String),
    /// `GLSL >= 4.50`, which is also the version of shaders with no `#version`.
    Glsl(Version),
    /// `GL_ARB_x`, or `!GL_ARB_x` when it must be absent.
    Extension {
        name: String,
        present: bool,
    },
    /// `INT GL_MAX_X >= 8`, with or without `INT`.
    Limit {
        name: String,
        minimum: u32,
    },
    /// `SEPARABLE PROGRAM ENABLED`: the shaders form one separable program.
    Separable,
    /// `SSO ENABLED`: each stage is a separable program of its own.
    SeparateStages,
    Setup(Setup),
    /// Any other requirement of piglit, kept as written.
    Other(String),
}

impl Requirement {
    /// A test that requires this extension is in Vulkan's GLSL.
    pub const VULKAN_GLSL: &str = "GL_KHR_vulkan_glsl";

    /// Whether it asks for [`Self::VULKAN_GLSL`].
    pub fn is_vulkan_glsl(&self) -> bool {
        matches!(self, Self::Extension { name, present: true } if name == Self::VULKAN_GLSL)
    }

    pub(crate) fn parse(line: &str) -> Result<Self, Mistake> {
        match Self::read(line) {
            Self::Other(_) if !lacking::is_requirement(line) => {
                Err(Mistake::Misspelt { what: "requirement", text: line.into() })
            }
            requirement => Ok(requirement),
        }
    }

    fn read(line: &str) -> Self {
        let words: Vec<&str> = line.split_whitespace().collect();
        let other = || Self::Other(line.to_owned());
        match words[..] {
            ["GLSL", ">=", version] | ["GLSL", "ES", ">=", version] => {
                parse_version(version).map_or_else(other, Self::Glsl)
            }
            ["GL", ">=", version] | ["GL", "ES" | "CORE" | "COMPAT", ">=", version]
                if lacking::is_number(version) =>
            {
                Self::Context(words[1..].join(" "))
            }
            ["INT", name, ">=", minimum] | [name, ">=", minimum] if name.starts_with("GL_MAX_") => {
                let limit = |minimum| Self::Limit { name: name.to_owned(), minimum };
                minimum.parse().map_or_else(|_| other(), limit)
            }
            ["SEPARABLE", "PROGRAM", "ENABLED"] => Self::Separable,
            ["SSO", "ENABLED"] => Self::SeparateStages,
            ["SIZE", width, height] => match (width.parse(), height.parse()) {
                (Ok(width), Ok(height)) => Self::Setup(Setup::Size([width, height])),
                _ => other(),
            },
            ["depthbuffer"] => Self::Setup(Setup::DepthBuffer),
            ["rlimit", bytes] => {
                bytes.parse().map_or_else(|_| other(), |it| Self::Setup(Setup::MemoryLimit(it)))
            }
            [word] if word.trim_start_matches('!').starts_with("GL_") => Self::extension(word),
            _ => other(),
        }
    }

    pub(crate) fn extension(word: &str) -> Self {
        let name = word.trim_start_matches('!').to_owned();
        Self::Extension { name, present: !word.starts_with('!') }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Context(rest) => write!(f, "GL {rest}"),
            Self::Glsl(version @ Version { number, .. }) => {
                let es = if version.is_es() { " ES" } else { "" };
                write!(f, "GLSL{es} >= {}.{:02}", number / 100, number % 100)
            }
            Self::Extension { name, present: true } => f.write_str(name),
            Self::Extension { name, present: false } => write!(f, "!{name}"),
            Self::Limit { name, minimum } => write!(f, "INT {name} >= {minimum}"),
            Self::Separable => f.write_str("SEPARABLE PROGRAM ENABLED"),
            Self::SeparateStages => f.write_str("SSO ENABLED"),
            Self::Setup(Setup::Size([width, height])) => write!(f, "SIZE {width} {height}"),
            Self::Setup(Setup::DepthBuffer) => f.write_str("depthbuffer"),
            Self::Setup(Setup::MemoryLimit(bytes)) => write!(f, "rlimit {bytes}"),
            Self::Other(line) => f.write_str(line),
        }
    }
}

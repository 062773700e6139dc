//! `SHADER`.

use super::Reader;
use crate::amber::lexer::Parsed;
use crate::amber::names::{STAGES, meaning};
use crate::amber::{Lack, PASSTHROUGH};
use crate::{ParseError, Stage, VulkanVersion, assemble};

/// Each `TARGET_ENV`, with the minor versions of Vulkan and of SPIR-V that it stands for.
const ENVIRONMENTS: [(&str, usize, u8); 13] = [
    ("spv1.0", 0, 0),
    ("spv1.1", 1, 1),
    ("spv1.2", 1, 2),
    ("spv1.3", 1, 3),
    ("spv1.4", 2, 4),
    ("spv1.5", 2, 5),
    ("spv1.6", 3, 6),
    ("vulkan1.0", 0, 0),
    ("vulkan1.1", 1, 3),
    ("vulkan1.1spv1.4", 2, 4),
    ("vulkan1.2", 2, 5),
    ("vulkan1.3", 3, 6),
    ("vulkan1.4", 4, 6),
];

pub(in crate::amber) enum Code<'a> {
    Glsl { source: &'a str, first_line: u32 },
    Spirv(Vec<u32>),
}

pub(in crate::amber) struct Shader<'a> {
    /// None if its module has several.
    pub(in crate::amber) stage: Option<Stage>,
    pub(in crate::amber) version: VulkanVersion,
    pub(in crate::amber) code: Result<Code<'a>, Lack>,
}

impl<'a> Reader<'a> {
    pub(super) fn shader(&mut self) -> Parsed {
        let line = self.lexer.line;
        let stage = self.lexer.read("a stage such as compute", |word| match word {
            "multi" => Some(None),
            _ => meaning(STAGES, word).map(Some),
        })?;
        let name = self.lexer.name("a name")?;
        let language = self.lexer.name("a format such as GLSL")?;
        let mut environment = ENVIRONMENTS[0];
        if self.lexer.take("TARGET_ENV") {
            let find = |word| ENVIRONMENTS.into_iter().find(|row| row.0 == word);
            environment = self.lexer.read("an environment such as vulkan1.1", find)?;
        }
        let code = match language {
            "PASSTHROUGH" if stage == Some(Stage::Vertex) => {
                Ok(Code::Glsl { source: PASSTHROUGH, first_line: 1 })
            }
            "PASSTHROUGH" => return Err(self.lexer.error("only a vertex shader can pass through")),
            "GLSL" | "SPIRV-HEX" | "SPIRV-ASM" | "SPIRV-BIN" | "HLSL" | "OPENCL-C" => {
                self.code(language, environment.2)?
            }
            _ => return Err(self.lexer.unknown("shader format", language)),
        };
        let version = VulkanVersion::ALL[environment.1];
        self.script.shaders.add(line, name, Shader { stage, version, code })
    }

    fn code(&mut self, language: &str, spirv_minor: u8) -> Parsed<Result<Code<'a>, Lack>> {
        let lack = self.lack(&format!("SHADER {language}"));
        let (first_line, source) = if self.lexer.take("FILE") {
            self.lexer.name("a path")?;
            return Ok(Err(self.lack("SHADER FILE")));
        } else if self.lexer.take("VIRTUAL_FILE") {
            self.files[self.files.find(&mut self.lexer)?]
        } else {
            self.lexer.text()?
        };
        Ok(match language {
            "GLSL" => Ok(Code::Glsl { source, first_line }),
            "SPIRV-HEX" => Ok(Code::Spirv(from_hex(source, first_line)?)),
            "SPIRV-ASM" => Ok(Code::Spirv(assemble(source, first_line, spirv_minor)?)),
            _ => Err(lack),
        })
    }
}

/// The words of a module that is given byte by byte.
fn from_hex(text: &str, first_line: u32) -> Parsed<Vec<u32>> {
    let mut bytes = Vec::new();
    for (line, text) in (first_line..).zip(text.lines()) {
        for word in text.split_whitespace() {
            let byte = u8::from_str_radix(word.strip_prefix("0x").unwrap_or(word), 16);
            let mistake = || crate::mistake::Mistake::unexpected("a byte such as 0x07", word);
            bytes.push(byte.map_err(|_| mistake().at(line))?);
        }
    }
    match bytes.as_chunks() {
        (words @ [_, ..], []) => Ok(words.iter().copied().map(u32::from_le_bytes).collect()),
        _ => Err(ParseError::at(first_line, "a module is a whole number of words of four bytes")),
    }
}

//! A compiler that is run by its command line. A target of this sort is only a [`Compiler`].

mod glslang_log;
mod kind;
mod recipe;
pub(crate) mod runner;

use anyhow::{Result, anyhow};
use shakedown_test_files::{ShaderTest, Stage, VulkanVersion};
use shakedown_verdict::Step;

pub(crate) use kind::CompilerKind;
pub(crate) use runner::CompilerRunner;

use super::{reflection, tool};
use crate::config::Keys;

pub(crate) const INPUT: &str = "{input}";
pub(crate) const OUTPUT: &str = "{output}";
pub(crate) const STAGE: &str = "{stage}";
/// A command that has it takes GLSL for any version of Vulkan, in any stage.
pub(crate) const TARGET_ENV: &str = "{target_env}";

/// A compiler's commands, each a program and its arguments. One that it lacks is empty.
#[derive(Default)]
pub(crate) struct Compiler {
    /// What its failures are blamed on.
    pub(crate) step: Step,
    pub(crate) version: Vec<String>,
    /// Gives OpenGL's verdict on one shader.
    pub(crate) check: Vec<String>,
    /// Gives OpenGL's verdict on a program.
    pub(crate) link: Vec<String>,
    /// The options with which `link` also prints glslang's reflection.
    pub(crate) reflect: Vec<String>,
    /// Turns one shader into SPIR-V for Vulkan.
    pub(crate) spirv: Vec<String>,
    /// The phrases by which it says that it lacks a feature.
    pub(crate) unsupported: Vec<String>,
    /// It takes only the language of the profile `basic`.
    pub(crate) is_basic: bool,
    /// What to do if it is missing.
    pub(crate) remedy: String,
}

pub(crate) fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

impl Compiler {
    /// With what an entry of `shakedown.toml` changes.
    fn with_keys(mut self, keys: &Keys) -> Self {
        if keys.link.is_some() {
            self.reflect.clear();
        }
        for (command, given) in [
            (&mut self.version, &keys.version),
            (&mut self.check, &keys.check),
            (&mut self.link, &keys.link),
            (&mut self.spirv, &keys.spirv),
        ] {
            if let Some(given) = given {
                command.clone_from(given);
            } else if let Some((first, program)) = command.first_mut().zip(keys.program.as_ref()) {
                first.clone_from(program);
            }
        }
        self.unsupported.extend(keys.unsupported.iter().flatten().cloned());
        self
    }

    /// Its version. An error says why it cannot be run.
    fn ask_version(&self) -> Result<String> {
        let log = tool::ask(&self.version).map_err(|why| anyhow!("{why}; {}", self.remedy))?;
        Ok(tool::first_line(&log).to_owned())
    }

    /// Whether it is for the profiles that only Vulkan has.
    fn takes_any_vulkan(&self) -> bool {
        self.spirv.iter().any(|word| word.contains(TARGET_ENV))
    }

    pub(crate) fn spirv_command(&self, version: VulkanVersion) -> Vec<String> {
        self.spirv.iter().map(|word| word.replace(TARGET_ENV, version.name())).collect()
    }

    /// It prints the reflection too if the test says what that must be.
    fn link_command(&self, test: &ShaderTest) -> Vec<String> {
        [&self.link[..], if reflection::is_stated(test) { &self.reflect } else { &[] }].concat()
    }
}

/// What the files of a case's shaders are called.
const STEM: &str = "shader";

fn file_name(stem: &str, index: usize, stage: Stage) -> String {
    format!("{stem}{index}.{}", stage.file_extension())
}

/// Fills in a command. A word that names the input is repeated for each.
fn expand(command: &[String], inputs: &[(String, Stage)], output: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in command {
        let count = if word.contains(INPUT) { inputs.len() } else { 1 };
        words.extend(inputs.iter().take(count).map(|(input, stage)| {
            word.replace(STAGE, stage.file_extension())
                .replace(OUTPUT, output)
                .replace(INPUT, input)
        }));
    }
    words
}

//! The steps of a chain as `shakedown.toml` has them, and whether they fit together.

use std::fmt;

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shakedown_test_files::{Stage, VulkanVersion};
use shakedown_verdict::{Failure, Step, Verdict};

use crate::config::check_name;
use crate::shared::compiler::{INPUT, OUTPUT, STAGE, TARGET_ENV, strings};

/// Stands for the path of a runner's job.
pub(super) const JOB: &str = "{job}";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChainStep {
    pub(super) name: String,
    pub(super) input: Language,
    pub(super) output: Language,
    pub(super) command: Vec<String>,
    /// It is not under test, so its failures are no findings.
    #[serde(default, rename = "helper")]
    pub(super) is_helper: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Language {
    /// One shader, by Vulkan's rules.
    Glsl,
    Spirv,
    /// One that Shakedown cannot read, by the extension of its files.
    Opaque(String),
    /// The reply of a runner.
    Buffers,
}

impl Language {
    /// Tools tell the language of a file by this.
    pub(super) fn extension(&self, stage: Stage) -> &str {
        match self {
            Self::Glsl => stage.file_extension(),
            Self::Spirv => "spv",
            Self::Opaque(extension) => extension,
            Self::Buffers => "txt",
        }
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        for known in [Self::Glsl, Self::Spirv, Self::Buffers] {
            if name == known.to_string() {
                return Ok(known);
            }
            // As an opaque language it would go unchecked.
            let is_misnamed = known != Self::Buffers && name == known.extension(Stage::Compute);
            ensure!(!is_misnamed, "the language of `.{name}` files is called `{known}`");
        }
        let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
        ensure!(
            (1..=16).contains(&name.len()) && name.chars().all(is_plain),
            "a language is `glsl`, `spirv`, `buffers`, or a file extension such as `wgsl`, \
            of up to 16 small letters and digits"
        );
        Ok(Self::Opaque(name))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Glsl => "glsl",
            Self::Spirv => "spirv",
            Self::Opaque(extension) => extension,
            Self::Buffers => "buffers",
        })
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

impl ChainStep {
    /// One that is under test.
    pub(crate) fn new(name: &str, input: Language, output: Language, command: &[&str]) -> Self {
        Self { name: name.into(), input, output, command: strings(command), is_helper: false }
    }

    /// What its own failures are blamed on.
    pub(super) fn step(&self) -> Step {
        Step::named(self.name.clone())
    }

    pub(super) fn is_runner(&self) -> bool {
        self.output == Language::Buffers
    }

    /// Its command for the shader of one stage. `files` are the input, the output and the job.
    pub(super) fn command_for(
        &self,
        stage: Stage,
        version: VulkanVersion,
        [input, output, job]: [&str; 3],
    ) -> Vec<String> {
        let (stage, version) = (stage.file_extension(), version.name());
        let values =
            [(INPUT, input), (OUTPUT, output), (JOB, job), (STAGE, stage), (TARGET_ENV, version)];
        fill_in(&self.command, &values)
    }

    fn check(&self) -> Result<()> {
        check_name(&self.name)?;
        ensure!(
            matches!(self.step(), Step::Other(_) | Step::Compile | Step::Run | Step::SpirvOpt),
            "a step of Shakedown's own has this name"
        );
        ensure!(!self.command.is_empty(), "`command` must name a program");
        let has = |placeholder| self.command.iter().any(|word| word.contains(placeholder));
        for placeholder in [INPUT, OUTPUT].into_iter().chain(self.is_runner().then_some(JOB)) {
            ensure!(has(placeholder), "`command` must have `{placeholder}` in an argument");
        }
        ensure!(self.is_runner() || !has(JOB), "only a step that writes `buffers` gets a `{JOB}`");
        Ok(())
    }
}

/// What a failure is blamed on that any of `steps` may have caused.
pub(super) fn any_of(steps: &[ChainStep]) -> Step {
    Step::named(Vec::from_iter(steps.iter().map(|step| &*step.name)).join(" or "))
}

/// The verdict that takes the place of `failure`, if only helpers among `steps` can have caused it.
pub(super) fn excuse(steps: &[ChainStep], failure: &Failure) -> Option<Verdict> {
    let stretches = (1..=steps.len()).flat_map(|length| steps.windows(length));
    let mut of_helpers = stretches.filter(|stretch| stretch.iter().all(|step| step.is_helper));
    let is_excused = of_helpers.any(|stretch| any_of(stretch) == failure.step);
    is_excused
        .then(|| Verdict::Inconclusive(format!("a helper has failed: {}", failure.signature())))
}

/// `command` with each placeholder's path. A path is never searched for placeholders itself.
pub(super) fn fill_in(command: &[String], paths: &[(&str, &str)]) -> Vec<String> {
    fn fill_word(word: &str, paths: &[(&str, &str)]) -> String {
        let Some(((placeholder, path), others)) = paths.split_first() else { return word.into() };
        Vec::from_iter(word.split(placeholder).map(|part| fill_word(part, others))).join(path)
    }
    command.iter().map(|word| fill_word(word, paths)).collect()
}

/// An error says why `steps` are no chain.
pub(super) fn check(steps: &[ChainStep]) -> Result<()> {
    for (index, step) in steps.iter().enumerate() {
        let ChainStep { name, input, .. } = step;
        step.check().with_context(|| format!("step `{}`", name.escape_debug()))?;
        let earlier = &steps[..index];
        ensure!(earlier.iter().all(|it| it.name != *name), "two steps are called `{name}`");
        match earlier.last() {
            None if matches!(input, Language::Glsl | Language::Spirv) => {}
            None => bail!("a chain starts from `glsl` or `spirv`, but `{name}` reads `{input}`"),
            Some(runner) if runner.is_runner() => {
                bail!("`{}` writes `buffers`, so it must be the last step", runner.name)
            }
            Some(ChainStep { name: before, output, .. }) => ensure!(
                output == input,
                "`{before}` writes `{output}`, but the next step, `{name}`, reads `{input}`"
            ),
        }
    }
    ensure!(steps.iter().any(|it| !it.is_helper), "every step is a helper, so none is tested");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_looks_like_a_placeholder_stays_as_it_is() {
        let command = strings(&["{input}:{output}:{input}", "{other} $(x)"]);
        let filled = fill_in(&command, &[(INPUT, "/{output}/a"), (OUTPUT, "/{input}/b")]);
        assert_eq!(filled, ["/{output}/a:/{input}/b:/{output}/a", "{other} $(x)"]);
    }
}

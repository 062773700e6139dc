//! Command-line compilers: glslang, naga, and those of `shakedown.toml`.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shakedown_cases::{CompileTest, Directive, Requirement, Section, ShaderTest, Stage, Version};
use shakedown_oracles::{Observer, Verdict};

use crate::interface::{self, Reflector};
use crate::modules::{self, Modules};
use crate::own::Module;
use crate::portable::Portable;
use crate::tool::{self, Ran, Scratch};
use crate::{blame, gl};

pub(crate) const INPUT: &str = "{input}";
pub(crate) const OUTPUT: &str = "{output}";
const STAGE: &str = "{stage}";
/// The rules of linking that a compiler need not check, since it may be given any part of a
/// pipeline, and shaders of several.
const RULES_OF_THE_API: [&str; 2] = ["varying-unmatched", "compute-with-graphics"];

/// A compiler's commands, each a program and its arguments. One that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Compiler {
    /// What its failures are blamed on.
    pub(crate) step: String,
    pub(crate) version: Vec<String>,
    /// Gives OpenGL's verdict on one shader.
    pub(crate) check: Vec<String>,
    /// Gives OpenGL's verdict on a program.
    pub(crate) link: Vec<String>,
    /// The options with which `link` also prints glslang's reflection.
    pub(crate) reflect: Vec<String>,
    /// Turns a compute shader into SPIR-V for Vulkan.
    pub(crate) spirv: Vec<String>,
    /// The phrases by which it says that it lacks a feature.
    pub(crate) unsupported: Vec<String>,
    /// It takes only the language of the profile `basic`.
    pub(crate) is_basic: bool,
    /// What to do if it is missing.
    pub(crate) remedy: String,
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

impl Compiler {
    pub(crate) fn glslang() -> Self {
        let program = "glslangValidator";
        Self {
            step: "glslang".into(),
            version: strings(&[program, "--version"]),
            check: strings(&[program, INPUT]),
            link: strings(&[program, "-l", INPUT]),
            reflect: strings(&[
                "-q",
                "--reflect-all-block-variables",
                "--reflect-separate-buffers",
                "--reflect-strict-array-suffix",
                "--reflect-basic-array-suffix",
            ]),
            spirv: strings(&[program, "-V", INPUT, "-o", OUTPUT]),
            unsupported: strings(&[
                "Missing functionality",
                "UNIMPLEMENTED",
                "not implemented",
                "not yet implemented",
                "extension not supported",
                "version not supported",
                "only partially supported",
            ]),
            is_basic: false,
            remedy: "install glslang (Debian: glslang-tools)".into(),
        }
    }

    pub(crate) fn naga() -> Self {
        let program = "naga";
        let input = ["--input-kind", "glsl", "--shader-stage", "compute", INPUT];
        Self {
            step: program.into(),
            version: strings(&[program, "--version"]),
            spirv: strings(&[&[program], &input[..], &[OUTPUT]].concat()),
            unsupported: strings(&[
                "Not implemented",
                "not implemented",
                "not yet implemented",
                "NotSupported",
                "not supported",
                "nsupported",
                "Invalid version",
                "Invalid profile",
            ]),
            is_basic: true,
            remedy: "install it with `cargo install naga-cli`".into(),
            ..Self::default()
        }
    }

    pub(crate) fn commands(&mut self) -> [&mut Vec<String>; 4] {
        [&mut self.version, &mut self.check, &mut self.link, &mut self.spirv]
    }

    /// Its version. An error says why it cannot be run.
    pub(crate) fn ask_version(&self) -> Result<String, String> {
        let log = tool::ask(&self.version).map_err(|why| format!("{why}; {}", self.remedy))?;
        Ok(tool::first_line(&log).to_owned())
    }

    pub(crate) fn compile_test(
        &self,
        test: &CompileTest,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        meet(&test.requirements)?;
        let command = if test.check_link { &self.link } else { &self.check };
        let shaders = std::slice::from_ref(&test.shader);
        let verdict = self.run(command, shaders, None, &Scratch::new()?, observer)?;
        blame::judge_compile_test(verdict, test, &self.step)
    }

    pub(crate) fn shader_test(
        &self,
        modules: &Modules,
        test: &ShaderTest,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        meet(&test.requirements)?;
        let case = match self.spirv[..] {
            [] => Err(Verdict::Skip("running a shader, with no `spirv` command".into())),
            _ => Portable::new(test, observer),
        };
        match case {
            Ok(case) => {
                let module = self.emit(modules, &case, observer)?;
                let outcome = modules.run(&case, &module, observer);
                outcome.map_err(|stop| modules.blame(&case, stop, &self.step, observer))
            }
            Err(_) if gl::only_links(test) => self.link_test(test, observer),
            // It must at least take the program.
            Err(skip) if self.spirv.is_empty() => self.check_each(test, observer).and(Err(skip)),
            Err(skip) if test.shaders.len() > 1 && !self.link.is_empty() => {
                self.link_test(test, observer).and(Err(skip))
            }
            Err(skip) => Err(skip),
        }
    }

    /// Its SPIR-V for `case`, once that is known to be valid.
    pub(crate) fn emit(
        &self,
        modules: &Modules,
        case: &Portable,
        observer: &mut dyn Observer,
    ) -> Result<Module, Verdict> {
        let scratch = Scratch::new()?;
        let verdict = self.run(&self.spirv, &case.test.shaders, None, &scratch, observer)?;
        verdict.map_err(|log| blame::refused_shader(&log, &case.test, &self.step))?;
        let module = modules::read(&output(&scratch), &self.step)?;
        modules.validate(&module, &self.step, observer).map(|()| module)
    }

    fn check_each(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        test.shaders.chunks(1).try_for_each(|one| {
            let scratch = Scratch::new()?;
            let verdict = self.run(&self.check, one, test.glsl_version(), &scratch, observer)?;
            verdict.map_err(|log| blame::refused_shader(&log, test, &self.step))
        })
    }

    fn link_test(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        let binds = test.directives().any(|(_, it)| matches!(it, Directive::Bind { .. }));
        match blame::broken_rule(test) {
            Some(rule) if RULES_OF_THE_API.contains(&rule) => {
                return Err(Verdict::Skip(format!("the rule {rule}, which is OpenGL's to check")));
            }
            None if test.expects_link_error() && binds => {
                return Err(Verdict::Skip("locations that an application binds".into()));
            }
            None if test.expects_link_error() => self.check_each(test, observer)?,
            _ => {}
        }
        let command = self.link_command(test);
        let Ran { status, log } = self.run_for_log(
            &command,
            &test.shaders,
            test.glsl_version(),
            &Scratch::new()?,
            observer,
        )?;
        let (messages, reflection) = interface::split_glslang_log(&log);
        let verdict =
            Ran { status, log: messages.into() }.verdict(&self.unsupported, &self.step)?;
        blame::judge_link(verdict.err().as_deref(), test, &self.step)?;
        let list = |it| Ok(interface::in_glslang_reflection(reflection, it));
        interface::compare(test, Reflector::Tool, &self.step, &list)
    }

    /// It prints the reflection too if the test says what that must be.
    pub(crate) fn link_command(&self, test: &ShaderTest) -> Vec<String> {
        [&self.link[..], if interface::is_stated(test) { &self.reflect } else { &[] }].concat()
    }

    /// Runs one of its commands, and returns its log if it refuses the shaders.
    fn run(
        &self,
        command: &[String],
        shaders: &[Section],
        version: Option<Version>,
        scratch: &Scratch,
        observer: &mut dyn Observer,
    ) -> Result<Result<(), String>, Verdict> {
        self.run_for_log(command, shaders, version, scratch, observer)?
            .verdict(&self.unsupported, &self.step)
    }

    fn run_for_log(
        &self,
        command: &[String],
        shaders: &[Section],
        version: Option<Version>,
        scratch: &Scratch,
        observer: &mut dyn Observer,
    ) -> Result<Ran, Verdict> {
        if command.is_empty() {
            return Err(Verdict::Skip("a test for which this compiler has no command".into()));
        }
        let write = |(index, section): (usize, &Section)| {
            let source = gl::with_version(section, version);
            let path = scratch.write(&file_name(index, section.stage), source.as_bytes());
            path.map(|path| (path.to_string_lossy().into_owned(), section.stage))
        };
        let inputs = shaders.iter().enumerate().map(write).collect::<Result<Vec<_>, _>>()?;
        let words = expand(command, &inputs, &output(scratch).to_string_lossy());
        let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        observer.step(&self.step);
        scratch.run(&words)
    }
}

pub(crate) fn file_name(index: usize, stage: Stage) -> String {
    format!("shader{index}.{}", stage.file_extension())
}

/// Fills in a command. A word that names the input is repeated for each.
pub(crate) fn expand(command: &[String], inputs: &[(String, Stage)], output: &str) -> Vec<String> {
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

fn output(scratch: &Scratch) -> PathBuf {
    scratch.path("output.spv")
}

/// A tool cannot be asked what it has. If it lacks a version or an extension, it says so itself.
fn meet(requirements: &[Requirement]) -> Result<(), Verdict> {
    gl::meet(requirements, |requirement| {
        use Requirement::{Context, Extension, Glsl};
        matches!(requirement, Context(_) | Glsl(_) | Extension { present: true, .. })
    })
}

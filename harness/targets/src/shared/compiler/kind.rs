//! Makes a target of a compiler's commands.

use anyhow::{Result, ensure};
use shakedown_cases::TestFile;
use shakedown_judge::blame::skip_format;
use shakedown_judge::compute_test;
use shakedown_oracles::{Choices, Observer, Pass};
use shakedown_syntax::Environment;
use shakedown_verdict::Verdict;

use super::{Compiler, CompilerRunner, INPUT, OUTPUT, recipe};
use crate::config::Keys;
use crate::description::Abilities;
use crate::kind::TargetKind;
use crate::kinds::vulkan::VulkanDriver;
use crate::recipe::{Bug, Recipe};
use crate::session::check_made;
use crate::shared::spirv::{self, SpirvRunner};
use crate::{Description, Session, Target};

pub(crate) struct CompilerKind {
    pub(crate) name: &'static str,
    /// Its commands, before `shakedown.toml` changes any.
    pub(crate) defaults: fn() -> Compiler,
}

impl CompilerKind {
    fn compiler(&self, keys: &Keys) -> Compiler {
        (self.defaults)().with_keys(keys)
    }
}

impl TargetKind for CompilerKind {
    fn name(&self) -> &'static str {
        self.name
    }

    fn api(&self) -> Environment {
        Environment::Vulkan
    }

    fn open(&self, target: &Target, _: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        let (compiler, runner) = (self.compiler(&target.keys), SpirvRunner::open(target)?);
        let (emits, checks) = (!compiler.spirv.is_empty(), !compiler.check.is_empty());
        let is_full = (emits || checks) && !compiler.is_basic;
        let abilities = Abilities {
            runs_desktop: is_full,
            runs_basic: emits || checks,
            runs_es: is_full,
            runs_vulkan: compiler.takes_any_vulkan(),
            draws_vulkan: compiler.takes_any_vulkan(),
            preprocesses: emits,
            checks,
            links: !compiler.link.is_empty(),
            ..Abilities::default()
        };
        let version = compiler.ask_version()?;
        let version = if emits { runner.describe(&version) } else { version };
        let session = CompilerSession { compiler: CompilerRunner::new(compiler), runner };
        Ok((Box::new(session), abilities.describe(version)))
    }

    fn recipe(&self, bug: &Bug) -> Option<Recipe> {
        let mut recipe = Recipe::in_environment_of(bug.target);
        recipe::add_commands(&mut recipe, self.compiler(&bug.target.keys), bug);
        Some(spirv::recipe::finish(recipe, bug, bug.target.name()))
    }

    fn has_device(&self, target: &Target) -> bool {
        !self.compiler(&target.keys).spirv.is_empty()
    }

    /// `program` replaces the first word of the commands that it comes with.
    fn keys(&self) -> &'static [&'static str] {
        const KEYS: &[&str] =
            &["program", "validator", "version", "check", "link", "spirv", "unsupported"];
        if self.is_built_in() { KEYS } else { &KEYS[1..] }
    }

    fn check_keys(&self, keys: &Keys) -> Result<()> {
        let commands: [(_, _, &[&str]); 4] = [
            ("version", &keys.version, &[]),
            ("check", &keys.check, &[INPUT]),
            ("link", &keys.link, &[INPUT]),
            ("spirv", &keys.spirv, &[INPUT, OUTPUT]),
        ];
        for (key, given, needed) in commands {
            let Some(given) = given else { continue };
            ensure!(!given.is_empty(), "`{key}` must name a program");
            for placeholder in needed {
                let is_there = given.iter().any(|word| word.contains(placeholder));
                ensure!(is_there, "`{key}` must have `{placeholder}` in an argument");
            }
        }
        let Compiler { version, check, link, spirv, unsupported, .. } = self.compiler(keys);
        ensure!(
            !unsupported.contains(&String::new()),
            "an empty phrase in `unsupported` would skip everything"
        );
        ensure!(!version.is_empty(), "it needs `version`, a command that prints its version");
        ensure!(
            [check, link, spirv].iter().any(|it| !it.is_empty()),
            "it needs `check`, `link` or `spirv`"
        );
        Ok(())
    }

    fn words(&self, target: &Target) -> Vec<String> {
        let Compiler { version, check, link, spirv, .. } = self.compiler(&target.keys);
        [vec![spirv::validator(target).into()], version, check, link, spirv].concat()
    }

    fn is_built_in(&self) -> bool {
        !(self.defaults)().version.is_empty()
    }

    fn witness_of_run(&self) -> Option<&'static dyn TargetKind> {
        Some(&VulkanDriver)
    }
}

struct CompilerSession {
    compiler: CompilerRunner,
    runner: SpirvRunner,
}

impl Session for CompilerSession {
    fn check(&mut self, test: &TestFile, _: &str, observer: &mut dyn Observer) -> Verdict {
        let outcome = match test {
            TestFile::Compile(test) => self.compiler.compile_test(test, observer),
            TestFile::Shader(test) => self.compiler.shader_test(&self.runner, test, observer),
            TestFile::Cfg(_) | TestFile::Source(_) => Err(skip_format(test)),
        };
        self.runner.conclude(test, outcome, observer)
    }

    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        check_made(self, compute_test::generate(choices, observer), None, observer)
    }

    fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        self.compiler.check_setup(observer)?;
        if self.compiler.compiler.spirv.is_empty() {
            Ok(())
        } else {
            self.runner.check_validator(observer)
        }
    }
}

//! The targets `gl` and `gles`: GLSL on a driver, through EGL.

mod recipe;
mod run;

use anyhow::{Result, anyhow};
use shakedown_cases::TestFile;
use shakedown_drivers::{Api, Display, Gl};
use shakedown_judge::blame::skip_format;
use shakedown_oracles::{Choices, Observer, Pass};
use shakedown_syntax::Environment;
use shakedown_test_files::{Requirement, Version};
use shakedown_verdict::Verdict;

use crate::description::Abilities;
use crate::kind::TargetKind;
use crate::recipe::{Bug, Recipe};
use crate::session::check_made;
use crate::{Description, Session, Target};
use run::Context;

const INSTALL_EGL: &str = "install EGL and a driver (Debian: libegl1 libegl-mesa0 libgl1-mesa-dri)";

pub(super) const GL: OpenGl = OpenGl { name: "gl", api: Api::Core };
pub(super) const GLES: OpenGl = OpenGl { name: "gles", api: Api::Es };

pub(super) struct OpenGl {
    name: &'static str,
    api: Api,
}

impl TargetKind for OpenGl {
    fn name(&self) -> &'static str {
        self.name
    }

    fn api(&self) -> Environment {
        Environment::OpenGl
    }

    fn open(&self, target: &Target, _: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        let choice = target.device.as_deref();
        let advise = |why| if choice.is_some() { why } else { anyhow!("{why}; {INSTALL_EGL}") };
        let display = Display::open(self.api, choice).map_err(advise)?;
        let gl = Gl::open(&display, self.api).map_err(advise)?;
        let has = |version| gl.meets(&Requirement::Glsl(version));
        let (runs_desktop, runs_es) = (has(Version::desktop(450)), has(Version::es(310)));
        let checks = runs_desktop || runs_es;
        let abilities = Abilities {
            runs_desktop,
            runs_basic: runs_desktop,
            runs_es,
            preprocesses: checks,
            checks,
            links: runs_desktop || has(Version::es(320)),
            draws: has(Version::desktop(110)) || has(Version::es(300)),
            ..Abilities::default()
        };
        let description = abilities.describe(gl.description().to_owned());
        Ok((Box::new(Context::new(display, gl)), description))
    }

    fn recipe(&self, bug: &Bug) -> Option<Recipe> {
        Some(recipe::of(bug, self.api, self.name))
    }

    fn devices(&self) -> Vec<String> {
        Display::list(self.api)
    }
}

impl Session for Context {
    fn check(&mut self, test: &TestFile, _: &str, observer: &mut dyn Observer) -> Verdict {
        let outcome = match test {
            TestFile::Compile(test) => run::compile_test(self, test, observer),
            TestFile::Shader(test) => run::shader_test(self, test, observer),
            TestFile::Cfg(_) | TestFile::Source(_) => Err(skip_format(test)),
        };
        outcome.err().unwrap_or(Verdict::Pass)
    }

    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        let made = choices.in_language(|it| self.has(it)).generate(observer);
        check_made(self, made.map_err(|unfinished| unfinished.verdict), None, observer)
    }
}

//! A target that has been opened: what it is, and its verdict on a case.

use serde::{Deserialize, Serialize};
use shakedown_cases::{Requirement, TestFile, Version};
use shakedown_drivers::{Api, Gl};
use shakedown_oracles::{Choices, Failure, Kind, Observer, Profile, Target as Own, Verdict};

use crate::gl;
use crate::target::{self, Target};

/// What a target turns out to be on this machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    pub version: String,
    profiles: Vec<String>,
}

impl Description {
    fn new(version: String, runs: impl Fn(Profile) -> bool) -> Self {
        let profiles = Profile::ALL.iter().filter(|&&profile| runs(profile));
        Self { version, profiles: profiles.map(|profile| profile.name().into()).collect() }
    }

    /// That of a part of Shakedown.
    pub fn of_own(own: Own) -> Self {
        Self::new(env!("CARGO_PKG_VERSION").into(), |profile| profile.runs_on(own))
    }

    /// Whether the target has the version and the features that the profile's cases use.
    pub fn runs(&self, profile: Profile) -> bool {
        self.profiles.iter().any(|name| name == profile.name())
    }
}

/// An outside target, with its driver loaded and its programs found. A thread can have only one.
pub struct Session(Opened);

enum Opened {
    Gl(Gl),
}

impl Session {
    /// An error says what is missing, and what to do about it.
    pub fn open(target: &Target) -> Result<Self, String> {
        let opened = match &target.kind {
            target::Kind::Own(_) => Err("it needs no session".into()),
            target::Kind::Gl => Gl::open(Api::Desktop).map(Opened::Gl),
            target::Kind::Gles => Gl::open(Api::Es).map(Opened::Gl),
        };
        opened.map(Self).map_err(|why| format!("{why}; {}", target.remedy()))
    }

    pub fn description(&self) -> Description {
        match &self.0 {
            Opened::Gl(gl) => Description::new(gl.description().into(), |profile| match profile {
                Profile::Compute | Profile::Const => {
                    gl.meets(&Requirement::Glsl(Version::desktop(450)))
                }
                Profile::Cfg | Profile::Link => false,
            }),
        }
    }

    /// Runs the text of a test file that has this extension.
    pub fn check(&self, text: &str, extension: &str, observer: &mut dyn Observer) -> Verdict {
        let test = match TestFile::parse(text, extension) {
            Ok(Some(test)) => test,
            Ok(None) => return Verdict::Skip("a file that holds no test".into()),
            Err(error) => return Failure::new(Kind::BadTest, "read", error.to_string()).into(),
        };
        let outcome = match (&self.0, &test) {
            (Opened::Gl(gl), TestFile::Compile(test)) => gl::compile_test(gl, test, observer),
            (Opened::Gl(gl), TestFile::Shader(test)) => gl::shader_test(gl, test, observer),
            _ => Err(Verdict::Skip(format!("`.{extension}` files on this target"))),
        };
        outcome.err().unwrap_or(Verdict::Pass)
    }

    /// Generates a case and runs it. It goes through its text, so that a stored case is exactly
    /// what ran.
    pub fn check_generated(&self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        let test = match choices.generate(observer) {
            Ok(test) => test,
            Err(unfinished) => return unfinished.verdict,
        };
        let text = test.to_string();
        observer.case(&text, test.extension());
        self.check(&text, test.extension(), observer)
    }
}

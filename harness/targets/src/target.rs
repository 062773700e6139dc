//! What a case runs on, as data that a worker can be sent.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use shakedown_oracles::{Implementation, Pass};
use shakedown_syntax::Environment;
use shakedown_verdict::{Failure, Kind, Step};

use crate::config::{self, Keys};
use crate::kind::TargetKind;
use crate::{Description, Session, kinds, library_paths};

/// A cached shader is not compiled again, which would hide a crash when it is replayed.
pub(crate) const NO_SHADER_CACHES: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// A built-in target, or one from `shakedown.toml`. `parse` finds one by its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub(crate) name: String,
    /// The name of a row of [`kinds::ALL`].
    pub(crate) kind: String,
    pub(crate) keys: Keys,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) limits_memory: bool,
    /// The number of the device to use, or a part of its name.
    pub(crate) device: Option<String>,
    /// Whether opening it also lists the devices that it could use.
    pub(crate) lists_devices: bool,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    /// A broken `shakedown.toml` does not stand in the way of a built-in target.
    fn from_str(name: &str) -> Result<Self> {
        if let Some(target) = Self::built_in().find(|target| target.name == name)
            && !config::has_entry(name)
        {
            return Ok(target);
        }
        let all = Self::all()?;
        let names: Vec<_> = all.iter().map(Self::name).collect();
        let unknown = anyhow!("there is no such target [possible values: {}]", names.join(", "));
        all.into_iter().find(|target| target.name == name).ok_or(unknown)
    }
}

impl Target {
    pub(crate) fn of_kind(kind: &dyn TargetKind) -> Self {
        let environment = NO_SHADER_CACHES.map(|(name, value)| (name.into(), value.into())).into();
        Self {
            name: kind.name().to_owned(),
            kind: kind.name().to_owned(),
            keys: Keys::default(),
            environment,
            limits_memory: true,
            device: None,
            lists_devices: false,
        }
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        kinds::ALL.iter().filter(|kind| kind.is_built_in()).map(|&kind| Self::of_kind(kind))
    }

    pub(crate) fn kind(&self) -> &'static dyn TargetKind {
        *kinds::ALL.iter().find(|kind| kind.name() == self.kind).expect("it was made of a kind")
    }

    /// The built-in targets, then those of `shakedown.toml` in the current folder. An entry there
    /// takes the place of its namesake, so that a new built-in target breaks no stored file.
    pub fn all() -> Result<Vec<Self>> {
        let defined = config::read()?;
        let is_free = |target: &Self| defined.iter().all(|it| it.name != target.name);
        let built_in: Vec<_> = Self::built_in().filter(is_free).collect();
        Ok([built_in, defined].concat())
    }

    /// The same target on the device of this number, or with this in its name. Whether there is one
    /// shows when the target is opened.
    pub fn with_device(self, device: &str) -> Result<Self> {
        ensure!(self.has_device(), "the target `{}` uses no device", self.name);
        ensure!(!device.trim().is_empty(), "a device is a number or a part of a name");
        Ok(Self { device: Some(device.to_owned()), ..self })
    }

    /// The same target, whose [`Description`] has its API's devices. Learning
    /// their names loads every driver, which no other worker should do.
    pub fn listing_devices(self) -> Self {
        Self { lists_devices: true, ..self }
    }

    /// Loads its driver or finds its programs, which for a third party's code belongs in a worker.
    /// `passes` is the optimiser of `self`. An error says what is missing, and what to do about it.
    pub fn open(&self, passes: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        library_paths::check(&self.environment)?;
        let devices = if self.lists_devices { self.kind().devices() } else { Vec::new() };
        let (session, mut description) = self.kind().open(self, passes)?;
        description.devices = devices;
        Ok((session, description))
    }

    /// Whether it runs shaders on a driver.
    pub fn has_device(&self) -> bool {
        self.kind().has_device(self)
    }

    pub(crate) fn only_compiles(&self) -> bool {
        self.keys.compile_only == Some(true)
    }

    /// The name on the command line and in campaign folders.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is other people's code, which may be missing, keep state from one case to the
    /// next, and take long over one step.
    pub fn is_third_party(&self) -> bool {
        self.kind().is_third_party()
    }

    /// Whether it is the compiler that the reducer's quick checks run too.
    pub fn is_our_compiler(&self) -> bool {
        self.kind().is_our_compiler()
    }

    /// Whose precision its results are held to.
    pub fn api(&self) -> Environment {
        self.kind().api()
    }

    /// For a hang or a crash while a tool's output ran: the target that gives the same driver
    /// Shakedown's SPIR-V. If that passes the case, the step to blame is [`Step::Output`].
    pub fn witness_of_run(&self, failure: &Failure) -> Option<Self> {
        // A wrong module may do anything: a GPU loses its device, and a software driver crashes.
        let is_fatal = matches!(failure.kind, Kind::Timeout | Kind::Crash);
        let witness =
            self.kind().witness_of_run().filter(|_| is_fatal && failure.step == Step::VulkanRun)?;
        Some(Self { kind: witness.name().to_owned(), ..self.clone() })
    }

    /// For a crash while a shader ran on Vulkan, as a stray access may cause: the target that says
    /// whether that shader is undefined.
    pub fn judge_of_crash(failure: &Failure) -> Option<Self> {
        let is_in_run = failure.kind == Kind::Crash && failure.step == Step::VulkanRun;
        is_in_run.then(|| Implementation::Reference.into())
    }

    /// Whether `failure` is of a tool. That is started afresh for each case, so it cannot be upset
    /// by earlier ones, and its crash leaves the worker sound.
    pub fn fails_outside_worker(&self, failure: &Failure) -> bool {
        self.kind().witness_of_run().is_some()
            && !failure.step.is_in_vulkan_driver()
            && failure.step != Step::Output
    }

    /// The words of its commands, any of which may name one of the user's scripts.
    pub fn words(&self) -> Vec<String> {
        self.kind().words(self)
    }

    /// The variables that its workers get, on top of those that they inherit.
    pub fn environment(&self) -> &BTreeMap<String, String> {
        &self.environment
    }

    /// Whether a worker that allocates without end should be stopped.
    pub fn limits_memory(&self) -> bool {
        self.limits_memory
    }
}

//! What a case runs on, as data that a worker can be sent.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use shakedown_oracles::Target as Own;
use shakedown_syntax::Environment;
use shakedown_verdict::{Cause, Failure, Step};

use crate::compiler::Compiler;
use crate::config;
use crate::modules::VALIDATOR;

/// A cached shader is not compiled again, which would hide a crash when it is replayed.
pub(crate) const NO_SHADER_CACHES: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// A built-in target, or one from `shakedown.toml`. `parse` finds one by its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) limits_memory: bool,
    /// The program that validates SPIR-V.
    pub(crate) validator: String,
    /// The number of the device to use, or a part of its name.
    pub(crate) device: Option<String>,
    /// Whether opening it also lists the devices that it could use.
    pub(crate) lists_devices: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Own(Own),
    Gl,
    Gles,
    Vulkan,
    Compiler(Box<Compiler>),
    /// With its program.
    Optimizer(String),
}

impl From<Own> for Target {
    fn from(own: Own) -> Self {
        Self::new(own.name(), Kind::Own(own))
    }
}

impl FromStr for Target {
    type Err = anyhow::Error;

    /// A broken `shakedown.toml` does not stand in the way of a built-in target.
    fn from_str(name: &str) -> Result<Self> {
        if let Some(target) = Self::built_in().find(|target| target.name == name) {
            return Ok(target);
        }
        let all = Self::all()?;
        let names: Vec<_> = all.iter().map(Self::name).collect();
        let unknown = anyhow!("there is no such target [possible values: {}]", names.join(", "));
        all.into_iter().find(|target| target.name == name).ok_or(unknown)
    }
}

impl Target {
    pub(crate) fn new(name: &str, kind: Kind) -> Self {
        let environment = NO_SHADER_CACHES.map(|(name, value)| (name.into(), value.into())).into();
        Self {
            name: name.to_owned(),
            kind,
            environment,
            limits_memory: true,
            validator: VALIDATOR.into(),
            device: None,
            lists_devices: false,
        }
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        let outside = [
            ("gl", Kind::Gl),
            ("gles", Kind::Gles),
            ("vulkan", Kind::Vulkan),
            ("glslang", Kind::Compiler(Compiler::glslang().into())),
            ("spirv-opt", Kind::Optimizer("spirv-opt".into())),
            ("naga", Kind::Compiler(Compiler::naga().into())),
        ];
        let outside = outside.map(|(name, kind)| Self::new(name, kind));
        Own::ALL.map(Self::from).into_iter().chain(outside)
    }

    /// The built-in targets, then those of `shakedown.toml` in the current folder.
    pub fn all() -> Result<Vec<Self>> {
        Ok(Self::built_in().chain(config::read()?).collect())
    }

    /// The same target on the device of this number, or with this in its name. Whether there is one
    /// shows when the target is opened.
    pub fn with_device(self, device: &str) -> Result<Self> {
        ensure!(self.has_device(), "the target `{}` uses no device", self.name);
        ensure!(!device.trim().is_empty(), "a device is a number or a part of a name");
        Ok(Self { device: Some(device.to_owned()), ..self })
    }

    /// The same target, whose [`Description`](crate::Description) has its API's devices. Learning
    /// their names loads every driver, which no other worker should do.
    pub fn listing_devices(self) -> Self {
        Self { lists_devices: true, ..self }
    }

    /// Whether it runs shaders on a driver.
    pub fn has_device(&self) -> bool {
        match &self.kind {
            Kind::Own(_) => false,
            Kind::Compiler(compiler) => !compiler.spirv.is_empty(),
            Kind::Gl | Kind::Gles | Kind::Vulkan | Kind::Optimizer(_) => true,
        }
    }

    /// The name on the command line and in campaign folders.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which part of Shakedown it is; `None` for other people's code, which needs a
    /// [`Session`](crate::Session).
    pub fn own(&self) -> Option<Own> {
        if let Kind::Own(own) = self.kind { Some(own) } else { None }
    }

    /// Whose precision its results are held to.
    pub fn api(&self) -> Environment {
        match self.kind {
            Kind::Own(_) | Kind::Gl | Kind::Gles => Environment::OpenGl,
            Kind::Vulkan | Kind::Compiler(_) | Kind::Optimizer(_) => Environment::Vulkan,
        }
    }

    /// For a hang while a tool's output ran: the target that gives the same driver Shakedown's
    /// SPIR-V. If that passes the case, the step to blame is [`Step::Output`].
    pub fn witness_of_hang(&self, failure: &Failure) -> Option<Self> {
        let is_tool = matches!(self.kind, Kind::Compiler(_) | Kind::Optimizer(_));
        // A GPU that hangs is reset, and its device is lost.
        let is_hang =
            failure.kind == shakedown_verdict::Kind::Timeout || failure.cause == Cause::DeviceLost;
        (is_tool && is_hang && failure.step == Step::VulkanRun)
            .then(|| Self { kind: Kind::Vulkan, ..self.clone() })
    }

    /// The words of its commands, any of which may name one of the user's scripts.
    pub fn words(&self) -> Vec<&String> {
        let mut words = vec![&self.validator];
        match &self.kind {
            Kind::Compiler(it) => {
                words.extend([&it.version, &it.check, &it.link, &it.spirv].into_iter().flatten())
            }
            Kind::Optimizer(program) => words.push(program),
            Kind::Own(_) | Kind::Gl | Kind::Gles | Kind::Vulkan => {}
        }
        words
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

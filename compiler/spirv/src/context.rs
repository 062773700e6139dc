//! All that lies outside functions. Each thing is declared when it is first used.

mod builtins;
mod color;
mod constants;
mod entry_point;
mod interface;
mod opaque;
mod stored;
mod types;
mod variables;

pub(crate) use stored::Stored;
pub(crate) use variables::Variable;

use shakedown_ir::{Environment, GlobalId, Shader};
use spirv::Capability;

use crate::module::{Id, Module, NO_ID};
use crate::{Cause, Error};

/// A module, and what each part of its shader has become.
pub(crate) struct Context<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) module: Module,
    environment: Environment,

    /// Some output is on another stream than the first.
    pub(crate) has_streams: bool,
    /// `gl_FragColor` or `gl_FragData`, if the stage writes one.
    builtin_color: Option<GlobalId>,
    types: types::Table,
    stored: stored::Table<'a>,
    /// By constant; `NO_ID` until it is used.
    constants: Vec<Id>,
    /// By global.
    variables: Vec<Option<Variable>>,
    variable_count: usize,
    interface: interface::Interface,
    /// The first refusal. Emission goes on to the end of the function, and its words are dropped.
    error: Option<Error>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(shader: &'a Shader, environment: Environment) -> Self {
        let mut module = Module::new();
        module.require(Capability::Shader);
        Self {
            shader,
            module,
            environment,
            has_streams: interface::has_streams(shader),
            builtin_color: color::written_builtin(shader),
            types: types::Table::new(&shader.types),
            stored: stored::Table::new(&shader.types),
            constants: vec![NO_ID; shader.constants.arena().slot_count()],
            variables: vec![None; shader.globals.slot_count()],
            variable_count: 0,
            interface: interface::Interface::default(),
            error: None,
        }
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.environment == Environment::Vulkan
    }

    /// Records that the shader has something that cannot be expressed.
    #[cold]
    pub(crate) fn refuse(&mut self, cause: Cause, name: &str) {
        let environment = self.environment;
        self.error.get_or_insert_with(|| Error { cause, name: name.into(), environment });
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some() || self.module.is_full()
    }

    /// The module whose entry point is the function `main`.
    pub(crate) fn finish(mut self, main: Id) -> Result<Vec<u32>, Error> {
        self.declare_observable_ports();
        self.declare_entry_point(main);
        let Self { module, error, environment, .. } = self;
        let unnamed = |cause| Error { cause, name: String::new(), environment };
        error.map_or_else(|| module.finish().map_err(unnamed), Err)
    }
}

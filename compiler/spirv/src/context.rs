//! All that lies outside functions. Each thing is declared when it is first used.

mod blocks;
mod builtins;
mod color;
mod constants;
mod debug;
mod entry_point;
mod interface;
mod opaque;
mod references;
mod specs;
mod stored;
mod types;
mod variables;
mod widths;

pub(crate) use builtins::is_transposed;
pub(crate) use stored::Stored;
pub(crate) use types::Length;
pub(crate) use variables::{Indexing, Variable};
pub(crate) use widths::{has_narrow_access, widened};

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
    /// The module follows the Vulkan memory model.
    pub(crate) has_memory_model: bool,
    /// Some instruction begins or ends a critical section.
    pub(crate) has_interlock: bool,
    /// `gl_FragColor` or `gl_FragData`, if the stage writes one.
    builtin_color: Option<GlobalId>,
    types: types::Table,
    stored: stored::Table<'a>,
    /// By constant; `NO_ID` until it is used.
    constants: Vec<Id>,
    /// By specialisation constant; `NO_ID` until it is used.
    specs: Vec<Id>,
    /// By source file; `NO_ID` until it is used.
    files: Vec<Id>,
    widths: widths::Widths,
    references: references::References,
    /// By global.
    variables: Vec<Option<Variable>>,
    variable_count: usize,
    interface: interface::Interface,
    /// The first refusal. Emission goes on to the end of the function, and its words are dropped.
    error: Option<Error>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        shader: &'a Shader,
        environment: Environment,
        has_memory_model: bool,
    ) -> Self {
        let is_vulkan = environment == Environment::Vulkan;
        let mut module = Module::new(if is_vulkan { shader.vulkan.spirv_minor() } else { 0 });
        module.require(Capability::Shader);
        if has_memory_model {
            module.require(Capability::VulkanMemoryModel);
        }
        Self {
            shader,
            module,
            environment,
            has_streams: interface::has_streams(shader),
            has_memory_model,
            has_interlock: false,
            builtin_color: color::written_builtin(shader),
            types: types::Table::new(&shader.types),
            stored: stored::Table::new(&shader.types),
            constants: vec![NO_ID; shader.constants.arena().slot_count()],
            specs: vec![NO_ID; shader.types.specs().slot_count()],
            files: vec![NO_ID; shader.files.len()],
            widths: widths::Widths::default(),
            references: references::References::default(),
            variables: vec![None; shader.globals.slot_count()],
            variable_count: 0,
            interface: interface::Interface::default(),
            error: None,
        }
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.environment == Environment::Vulkan
    }

    /// Whether something has turned out to need the Vulkan memory model.
    pub(crate) fn lacks_memory_model(&self) -> bool {
        !self.has_memory_model && self.module.features.has(Capability::VulkanMemoryModel)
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
        self.alias_shared_blocks();
        self.declare_source();
        if let Some((cause, name)) = self.module.features.shortfall() {
            self.refuse(cause, &name);
        }
        let Self { module, error, environment, .. } = self;
        let unnamed = |cause| Error { cause, name: String::new(), environment };
        error.map_or_else(|| module.finish().map_err(unnamed), Err)
    }
}

//! Runs a module on a Vulkan device.

use std::cell::OnceCell;

use anyhow::{Result, anyhow, ensure};
use shakedown_drivers::{Bindings, Device, DriverMachine, Fault, Memory, Vulkan};
use shakedown_ir::interp::Resources;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::spirv::RunsModules;
use shakedown_link::Reflection;
use shakedown_oracles::Observer;
use shakedown_test_files::{Module, Scalar, Stop, ValueType};
use shakedown_verdict::{Step, Verdict};

use crate::Target;
use crate::shared::driver_fault;
use crate::shared::resource_use::ResourceUse;

const INSTALL_VULKAN: &str = "install Vulkan and a driver (Debian: libvulkan1 mesa-vulkan-drivers)";
/// What to do about a device that runs nothing.
pub(crate) const ONLY_COMPILE: &str = "to test its compiler alone, give a target of the kind \
    `vulkan` the key `compile_only = true` in shakedown.toml";

/// A device that has been chosen, or else the first, which is loaded only once it is needed.
pub(crate) struct Driver {
    vulkan: OnceCell<Result<Vulkan>>,
    loss: OnceCell<Verdict>,
    only_compiles: bool,
}

impl Driver {
    /// An error is a choice that matches no device, or one that is of no use.
    pub(super) fn new(target: &Target) -> Result<Self> {
        let only_compiles = target.only_compiles();
        let vulkan = match target.device.as_deref() {
            choice @ Some(_) => Ok(usable(Vulkan::open(choice)?, only_compiles)?).into(),
            None => OnceCell::new(),
        };
        Ok(Self { vulkan, loss: OnceCell::new(), only_compiles })
    }

    /// The device, or why there is none.
    pub(crate) fn load(&self) -> Result<&Vulkan> {
        let open = || Vulkan::open(None).map_err(|why| anyhow!("{why}; {INSTALL_VULKAN}"));
        let vulkan = self.vulkan.get_or_init(|| usable(open()?, self.only_compiles));
        vulkan.as_ref().map_err(|why| anyhow!("{why}"))
    }

    /// Makes a pipeline of a valid module of `case`. Its script plays no part.
    pub(crate) fn create_pipeline(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let module = &modules[0].words;
        observer.step(&Step::Vulkan);
        let skip = |stop: Stop| Verdict::Skip(stop.detail().into());
        let vulkan = self.load_for(case).map_err(skip)?;
        let reflection = &case.program.reflection;
        let bindings = bindings(reflection, &reflection.resources());
        vulkan.check_pipeline(module, &bindings).map_err(skip)?;
        observer.step(&Step::VulkanPipeline);
        let created = vulkan.create_pipeline(module, &bindings);
        created.map_err(|fault| self.verdict_on(&fault, &Step::VulkanPipeline))
    }

    /// The device, if it has room for `case`.
    fn load_for(&self, case: &ComputeTest) -> Result<&Vulkan, Stop> {
        let vulkan = self.load().map_err(|why| Stop::Unsupported(why.to_string()))?;
        if ResourceUse::of(&case.test).shared_bytes() > vulkan.max_shared_bytes() {
            return Err(Stop::Unsupported("so much shared memory, on this Vulkan device".into()));
        }
        Ok(vulkan)
    }

    /// It remembers a lost device.
    fn verdict_on(&self, fault: &Fault, step: &Step) -> Verdict {
        let verdict = driver_fault::verdict(fault, step);
        if let Fault::Lost(_) = fault {
            self.loss.get_or_init(|| verdict.clone());
        }
        verdict
    }

    pub(super) fn loaded(&self) -> Option<&Vulkan> {
        self.vulkan.get()?.as_ref().ok()
    }

    /// The crash in which the device was lost. It outweighs any other verdict on its case, even if
    /// it happened while a failure was being narrowed down.
    pub(super) fn loss(&self) -> Option<Verdict> {
        self.loss.get().cloned()
    }
}

fn usable(vulkan: Vulkan, only_compiles: bool) -> Result<Vulkan> {
    ensure!(
        only_compiles || !vulkan.is_null_device(),
        "the device `{}` cannot run shaders; {ONLY_COMPILE}",
        vulkan.name()
    );
    Ok(vulkan)
}

/// What a program declares, with the contents of its uniform blocks.
fn bindings(reflection: &Reflection, resources: &Resources) -> Bindings {
    let Reflection { uniforms, uniform_blocks, storage_blocks, .. } = reflection;
    let contents = |binding| resources.uniform_buffers[binding].bytes().to_vec();
    Bindings {
        uniform_blocks: uniform_blocks
            .iter()
            .map(|block| (block.bindings[0], block.bindings.iter().map(contents).collect()))
            .collect(),
        storage_blocks: storage_blocks
            .iter()
            .map(|block| (block.bindings[0], vec![block.size; block.bindings.len()]))
            .collect(),
        images: uniforms.iter().filter_map(|image| image.binding).collect(),
    }
}

impl RunsModules for Driver {
    fn description(&self) -> String {
        self.loaded().map(Vulkan::description).unwrap_or_default()
    }

    fn run(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
    ) -> Result<Result<(), Stop>, Verdict> {
        let module = &modules[0].words;
        self.loss().map_or(Ok(()), Err)?;
        observer.step(&Step::Vulkan);
        let vulkan = match self.load_for(case) {
            Ok(vulkan) => vulkan,
            Err(stop) => return Ok(Err(stop)),
        };
        let (reflection, mut failed) = (&case.program.reflection, None);
        let uniforms = reflection.resources();
        let program =
            Program { vulkan, module, reflection, uniforms, observer, failed: &mut failed };
        let outcome = case.run(&mut DriverMachine::new(program));
        let Some((fault, step)) = failed else { return Ok(outcome) };
        Err(self.verdict_on(&fault, &step))
    }
}

/// A module with the contents of its uniform blocks, whose layout GLSL fixes.
struct Program<'a> {
    vulkan: &'a Vulkan,
    module: &'a [u32],
    reflection: &'a Reflection,
    uniforms: Resources,
    observer: &'a mut dyn Observer,
    /// The error of the API that ended the script, and its step.
    failed: &'a mut Option<(Fault, Step)>,
}

impl Device for Program<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let Self { reflection, uniforms, .. } = self;
        shakedown_ir_machine::set_uniform(reflection, uniforms, name, block_element, ty, values)
    }

    fn dispatch(&mut self, groups: [u32; 3], memory: &mut Memory) -> Result<(), Stop> {
        let bindings = bindings(self.reflection, &self.uniforms);
        self.vulkan.check(self.module, &bindings, groups, memory)?;
        let mut step = Step::Unknown;
        let begin = &mut |next: &Step| {
            step = next.clone();
            self.observer.step(next);
        };
        self.vulkan
            .dispatch(self.module, &bindings, groups, memory, begin)
            .map_err(|fault| Stop::Inconclusive(self.failed.insert((fault, step)).0.to_string()))
    }
}

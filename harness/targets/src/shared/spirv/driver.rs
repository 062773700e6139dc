//! Runs modules on a Vulkan device.

use std::cell::OnceCell;

use anyhow::{Result, anyhow, ensure};
use shakedown_drivers::{Fault, Vulkan, VulkanMachine, VulkanProgram};
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::spirv::RunsModules;
use shakedown_oracles::Observer;
use shakedown_test_files::{Module, Stop};
use shakedown_verdict::{Step, Verdict};

use crate::Target;
use crate::shared::driver_fault;

/// How a script ends. The outer error is the verdict on an error of the API.
type Outcome = Result<Result<(), Stop>, Verdict>;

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

    /// Makes the pipelines of valid modules of `case`, and runs nothing. A compute shader that
    /// states no size of subgroup gets one for each size that the device has.
    pub(crate) fn create_pipelines(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
    ) -> Outcome {
        self.with_program(case, modules, observer, |vulkan, program, observer| {
            let outcome = self.drive(vulkan, program, observer, |it| it.create_pipelines())?;
            let sizes = vulkan.subgroup_sizes().into_iter();
            for size in sizes.filter(|&it| outcome.is_ok() && Some(it) != vulkan.subgroup_size()) {
                if program.try_subgroup_size(size) {
                    // The workgroup may be too large for this size.
                    let _skip =
                        self.drive(vulkan, program, observer, |it| it.create_pipelines())?;
                }
            }
            Ok(outcome)
        })
    }

    fn with_program(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
        work: impl FnOnce(&Vulkan, &mut VulkanProgram, &mut dyn Observer) -> Outcome,
    ) -> Outcome {
        self.loss().map_or(Ok(()), Err)?;
        observer.step(&Step::Vulkan);
        let attempt = || {
            let vulkan = self.load().map_err(|why| Stop::Unsupported(why.to_string()))?;
            let test = case.with_pipeline()?;
            Ok(work(vulkan, &mut VulkanProgram::new(&test, modules)?, observer))
        };
        attempt().unwrap_or_else(|stop| Ok(Err(stop)))
    }

    fn drive(
        &self,
        vulkan: &Vulkan,
        program: &VulkanProgram,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut VulkanMachine) -> Result<(), Stop>,
    ) -> Outcome {
        let begin = &mut |step: &Step| observer.step(step);
        let machine = vulkan.machine(program, begin);
        let mut machine = match machine.map_err(|fault| self.verdict_on(&fault, &Step::Vulkan))? {
            Ok(machine) => machine,
            Err(stop) => return Ok(Err(stop)),
        };
        let outcome = work(&mut machine);
        machine.fault().map_or(Ok(outcome), |(fault, step)| Err(self.verdict_on(fault, step)))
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

impl RunsModules for Driver {
    fn description(&self) -> String {
        self.loaded().map(Vulkan::description).unwrap_or_default()
    }

    fn run(&self, case: &ComputeTest, modules: &[Module], observer: &mut dyn Observer) -> Outcome {
        self.with_program(case, modules, observer, |vulkan, program, observer| {
            // A device with several sizes may give any of them to a shader that requires none.
            let may_vary = program.uses_subgroups() && vulkan.subgroup_sizes().len() > 1;
            if let Some(size) = vulkan.subgroup_size().filter(|_| may_vary) {
                program.try_subgroup_size(size);
            }
            self.drive(vulkan, program, observer, |machine| case.run_with_pipeline(machine))
        })
    }
}

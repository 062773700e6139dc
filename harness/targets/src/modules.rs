//! Validates SPIR-V with `spirv-val`, and runs it on Vulkan.

use std::fs;
use std::path::Path;

use shakedown_cases::{Scalar, Stop, ValueType, run_script};
use shakedown_drivers::{Bindings, Device, DriverMachine, Memory, Vulkan};
use shakedown_ir::interp::Resources;
use shakedown_link::Reflection;
use shakedown_oracles::{Failure, Kind, Observer, Verdict};
use shakedown_syntax::Environment;

use crate::blame;
use crate::own::{self, Module};
use crate::portable::Portable;
use crate::tool::{self, Scratch};

/// The step that stands for the Vulkan driver.
pub(crate) const DRIVER: &str = "vulkan";
/// The step of a hang that only a tool's output has.
pub const OUTPUT_STEP: &str = "output";
pub(crate) const INSTALL_TOOLS: &str = "install SPIRV-Tools (Debian: spirv-tools)";
const INSTALL_VULKAN: &str = "install Vulkan and a driver (Debian: libvulkan1 mesa-vulkan-drivers)";
const MAGIC: u32 = 0x0723_0203;
/// `spirv-val`'s oldest Vulkan for each minor version of SPIR-V.
const ENVIRONMENTS: [&str; 7] = [
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1spv1.4",
    "vulkan1.2",
    "vulkan1.3",
];

/// What judges a module. A target may lack either part.
pub(crate) struct Modules {
    /// The program, or why there is none.
    pub(crate) validator: Result<String, String>,
    pub(crate) vulkan: Result<Vulkan, String>,
}

pub(crate) fn bytes(module: &[u32]) -> Vec<u8> {
    module.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// Reads the file that `step` has written.
pub(crate) fn read(path: &Path, step: &str) -> Result<Module, Verdict> {
    let bytes = fs::read(path).unwrap_or_default();
    let (words, rest) = bytes.as_chunks();
    let module: Module = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    if rest.is_empty() && module.first() == Some(&MAGIC) {
        return Ok(module);
    }
    let why = "it reports success, but has written no SPIR-V";
    Err(Failure::new(Kind::InvalidSpirv, step, why).caused_by(why).into())
}

impl Modules {
    pub(crate) fn open(validator: &str) -> Self {
        let validator = tool::ask(&[validator, "--version"]).map(|_| validator.to_owned());
        Self {
            validator: validator.map_err(|why| format!("{why}; {INSTALL_TOOLS}")),
            vulkan: Vulkan::open().map_err(|why| format!("{why}; {INSTALL_VULKAN}")),
        }
    }

    /// `version`, and what its output runs on.
    pub(crate) fn describe(&self, version: &str) -> String {
        match &self.vulkan {
            Ok(vulkan) => format!("{version} (output runs on {})", vulkan.description()),
            Err(why) => format!("{version} (output is not run: {why})"),
        }
    }

    /// Blames `step` if the module is invalid.
    pub(crate) fn validate(
        &self,
        module: &[u32],
        step: &str,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        const STEP: &str = "spirv-val";
        let Ok(validator) = &self.validator else { return Ok(()) };
        observer.step(STEP);
        let minor = module.get(1).map_or(0, |version| version >> 8 & 0xff) as usize;
        let environment = ENVIRONMENTS[minor.min(ENVIRONMENTS.len() - 1)];
        let scratch = Scratch::new()?;
        let file = scratch.write("module.spv", &bytes(module))?;
        let command = [validator.into(), "--target-env".into(), environment.into(), file.into()];
        let verdict = scratch.run(&command)?.verdict(&[""; 0], STEP)?;
        verdict.map_err(|log| blame::with_log(Kind::InvalidSpirv, step, &log).into())
    }

    /// Runs the script of `case` with a valid module as its shader.
    pub(crate) fn run(
        &self,
        case: &Portable,
        module: &[u32],
        observer: &mut dyn Observer,
    ) -> Result<(), Stop> {
        let missing = |why| Stop::Unsupported(format!("running the output: {why}"));
        let vulkan = self.vulkan.as_ref().map_err(missing)?;
        let reflection = &case.program.reflection;
        let uniforms = reflection.resources();
        let program = Program { vulkan, module, reflection, uniforms, observer };
        run_script(&case.test.script, &mut DriverMachine::new(program))
    }

    /// The verdict on `step`, whose module `stop`ped. It is blamed for a wrong result only if the
    /// driver gets Shakedown's SPIR-V of the same program right, at both levels.
    pub(crate) fn blame(
        &self,
        case: &Portable,
        stop: Stop,
        step: &str,
        observer: &mut dyn Observer,
    ) -> Verdict {
        let failure = match blame::judge_run(&case.test, Environment::Vulkan, stop, step, observer)
        {
            Verdict::Fail(failure) if failure.kind == Kind::WrongCode => failure,
            other => return other,
        };
        let plain = own::emit(&case.program.stages[0], observer);
        for module in [plain, own::emit_optimized(&case.test, observer)] {
            let valid = module.and_then(|it| self.validate(&it, "spirv", observer).map(|()| it));
            let (blamed, why) = match valid.map(|module| self.run(case, &module, observer)) {
                Ok(Ok(())) => continue,
                Ok(Err(Stop::Mismatch(_))) => {
                    (DRIVER, "The driver gets Shakedown's SPIR-V wrong too.")
                }
                _ => {
                    (step, "The driver is not cleared, since Shakedown's SPIR-V could not be run.")
                }
            };
            return Failure::new(Kind::WrongCode, blamed, format!("{}\n{why}", failure.detail))
                .into();
        }
        let detail = format!("{}\nThe driver gets Shakedown's SPIR-V right.", failure.detail);
        Failure { detail, ..failure }.into()
    }
}

/// A module with the contents of its uniform blocks, whose layout GLSL fixes.
struct Program<'a> {
    vulkan: &'a Vulkan,
    module: &'a [u32],
    reflection: &'a Reflection,
    uniforms: Resources,
    observer: &'a mut dyn Observer,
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
        shakedown_machines::set_uniform(reflection, uniforms, name, block_element, ty, values)
    }

    fn dispatch(&mut self, groups: [u32; 3], memory: &mut Memory) -> Result<(), Stop> {
        let Reflection { uniforms, uniform_blocks, storage_blocks, .. } = self.reflection;
        let contents = |binding| {
            let words = self.uniforms.uniform_buffers[binding].iter();
            words.flat_map(|word| word.unwrap_or(0).to_ne_bytes()).collect()
        };
        let bindings = Bindings {
            uniform_blocks: uniform_blocks
                .iter()
                .map(|block| (block.bindings[0], block.bindings.iter().map(contents).collect()))
                .collect(),
            storage_blocks: storage_blocks
                .iter()
                .map(|block| (block.bindings[0], vec![block.size; block.bindings.len()]))
                .collect(),
            images: uniforms.iter().filter_map(|image| image.binding).collect(),
        };
        let step = &mut |name: &str| self.observer.step(&format!("{DRIVER}-{name}"));
        self.vulkan.dispatch(self.module, &bindings, groups, memory, step)
    }
}

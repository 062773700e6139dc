//! The commands that make and check SPIR-V in a bug report.

use shakedown_cases::TestFile;
use shakedown_drivers::{Vulkan, VulkanProgram};
use shakedown_ir_fuzz::RunningTest;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_test_files::{Module, ShaderTest, Stage, VulkanVersion};
use shakedown_verdict::{Kind, Step};

use super::validator::{minor_version, options};
use super::{bytes, validator};
use crate::Target;
use crate::recipe::{Bug, Recipe};
use crate::shared::tool::Scratch;

/// What the names of a tool's SPIR-V start with.
pub(crate) const OUTPUT_STEM: &str = "output";
pub(crate) const AMBER: &str = "amber";
const RUN_SCRIPT: &str = "The last script has the very SPIR-V that fails, and needs no other file. \
    Amber (https://github.com/google/amber) runs it, and so does `shakedown test --target vulkan`.";
const BEYOND_AMBER: &str = " But this one has `# shakedown` lines for what Amber cannot set up.";
const BUFFERS_FILE: &str = "buffers.txt";
const WORDS_A_LINE: usize = 32;
const RECORDED_PATHS: &str = "\
Each invocation has 256 words of each buffer. Those of binding 0 steer its branches.
In binding 1 it records its path: a number for each block that it enters, but for some empty ones, and
for each store to the shader's own buffer. The values of the block's phis follow, or what is stored.
`path expected` names these numbers in order, with the values in brackets.
Below, each line has the index of a 32-bit word, and the words from there on. All others are 0.
A `form` line names a way in which the SPIR-V is written, then its place and its variant.";

/// The name of a stage's file. That of a compute shader has no word for the stage.
pub(crate) fn file_of(stem: &str, stage: Stage, extension: &str) -> String {
    match stage {
        Stage::Compute => format!("{stem}.{extension}"),
        _ => format!("{stem}.{}.{extension}", stage.file_extension()),
    }
}

impl Bug<'_> {
    /// Whether it shows only when a driver gets the modules.
    pub(crate) fn needs_driver(&self) -> bool {
        let Self { failure, .. } = self;
        matches!(failure.kind, Kind::WrongCode | Kind::Mismatch)
            || failure.step.is_in_vulkan_driver()
            || failure.step == Step::Output
    }
}

/// Adds the command that validates a module of `case`, if the bug may be in that `file`.
pub(crate) fn validate(recipe: &mut Recipe, bug: &Bug, case: Option<&ComputeTest>, file: &str) {
    if bug.needs_driver() || bug.failure.kind == Kind::InvalidSpirv {
        let options = options(case, case.map_or(0, |case| case.version().spirv_minor()));
        recipe.run(&[&[validator(bug.target)], &options[..], &[file]].concat());
    }
}

/// Adds an AmberScript that runs `case` with these modules, and the command for it.
pub(crate) fn add_script(
    recipe: &mut Recipe,
    stem: &str,
    case: &ComputeTest,
    modules: Vec<Module>,
) -> Option<()> {
    let mut test = ShaderTest { header: Vec::new(), ..case.with_pipeline().ok()?.into_owned() };
    test.shaders.clear();
    let needs = VulkanProgram::new(&test, &modules).ok()?.needs();
    let minor = modules.iter().map(|module| minor_version(&module.words)).max()?;
    let pipeline = test.pipeline.as_mut()?;
    let oldest = VulkanVersion::ALL.iter().find(|version| version.spirv_minor() >= minor)?;
    (pipeline.version, pipeline.needs, pipeline.modules) = (*oldest, needs, modules);

    // Amber asks for its features by the calls of Vulkan 1.1.
    let api = (*oldest).max(VulkanVersion::V1_1).name().trim_start_matches("vulkan");
    let (name, text) = (format!("{stem}.{}", test.extension()), test.to_string());
    let unchecked = case.has_scalar_layout().then_some("--disable-spirv-val");
    recipe.run(&[&[AMBER, "-d", "-v", api], unchecked.as_slice(), &[&name]].concat());
    let caveat = if text.contains(ShaderTest::OWN_EXTENSION) { BEYOND_AMBER } else { "" };
    recipe.remark = Some(format!("{RUN_SCRIPT}{caveat}"));
    recipe.files.push((name, text));
    Some(())
}

/// Adds what is left to say of a run. `target_name` is for a command of Shakedown's.
pub(crate) fn finish(mut recipe: Recipe, bug: &Bug, target_name: &str) -> Recipe {
    let Bug { target, test, file, .. } = *bug;
    if let (true, TestFile::Cfg(test)) = (bug.needs_driver(), test)
        && let Ok(running) = RunningTest::new(test, &mut ())
    {
        recipe.files.insert(0, (BUFFERS_FILE.into(), buffers_file(&running)));
    }
    let device = target.device.as_deref().filter(|_| bug.needs_driver());
    if let Some(vulkan) = device.and_then(|choice| Vulkan::open(Some(choice)).ok()) {
        recipe.run_on_device(target_name, file, &vulkan.name());
    }
    recipe
}

/// Adds a module as text, and the command that makes a binary of it, whose name it returns.
pub(crate) fn assemble(
    recipe: &mut Recipe,
    target: &Target,
    stem: &str,
    module: &Module,
) -> Option<String> {
    let text = disassemble(recipe, target, stem, module)?;
    let binary = file_of(stem, module.stage, "spv");
    let version = format!("spv1.{}", minor_version(&module.words));
    let options = ["--target-env", &version, "--preserve-numeric-ids", &text, "-o", &binary];
    recipe.run(&[&[&*sibling(target, "spirv-as")], &options[..]].concat());
    Some(binary)
}

/// Adds a module as text, and returns the name of that.
pub(crate) fn disassemble(
    recipe: &mut Recipe,
    target: &Target,
    stem: &str,
    module: &Module,
) -> Option<String> {
    let scratch = Scratch::new().ok()?;
    let file = scratch.write("module.spv", &bytes(&module.words)).ok()?;
    let command = [sibling(target, "spirv-dis").into(), "--raw-id".into(), file.into()];
    let listing = scratch.run(&command).ok().filter(|ran| ran.status.success())?.log;
    let name = file_of(stem, module.stage, "spvasm");
    recipe.files.push((name.clone(), listing));
    Some(name)
}

/// Another program of SPIRV-Tools, next to the target's validator.
fn sibling(target: &Target, name: &str) -> String {
    format!("{}{name}", validator(target).strip_suffix("spirv-val").unwrap_or_default())
}

/// What an edited function's module is given, and must leave. A line has the index of a word, and
/// the words from there on.
fn buffers_file(RunningTest { groups: [x, y, z], inputs, expected, .. }: &RunningTest) -> String {
    let mut lines = vec![RECORDED_PATHS.into(), format!("work groups: {x} {y} {z}")];
    for (when, buffers) in [("before", inputs), ("after", expected)] {
        for (binding, words) in buffers {
            lines.push(format!("binding {binding}, {when}: {} words", words.len()));
            for (at, row) in (0..).step_by(WORDS_A_LINE).zip(words.chunks(WORDS_A_LINE)) {
                let Some(last) = row.iter().rposition(|&word| word != 0) else { continue };
                let shown: Vec<_> = row[..=last].iter().map(u32::to_string).collect();
                lines.push(format!("  {at}: {}", shown.join(" ")));
            }
        }
    }
    lines.join("\n") + "\n"
}

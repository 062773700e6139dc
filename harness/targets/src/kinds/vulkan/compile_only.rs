//! The target `vulkan` with `compile_only`: it creates pipelines, and runs none.

use shakedown_judge::compute_test::ComputeTest;
use shakedown_oracles::Observer;
use shakedown_test_files::Module;
use shakedown_verdict::{Step, Verdict};

use super::at_each_level;
use crate::recipe::{Bug, Recipe};
use crate::shared::spirv::SpirvRunner;
use crate::shared::spirv::recipe::AMBER;
use crate::{Target, config};

const ONLY_COMPILED: &str = "running a shader, with `compile_only`: its pipeline was created";
const CREATE: &str = "To see it, create the pipelines of the last script, which has the very SPIR-V \
    that fails. Nothing needs to run. An error that the driver reports comes through \
    `VK_EXT_debug_report`, and it is Shakedown that then aborts. The last command does all this.";

/// Whether the case is skipped because the target only creates pipelines, and did so without fault.
/// No result was checked, but the target has done all that it is for.
pub fn is_only_compiled(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Skip(why) if why == ONLY_COMPILED)
}

/// The verdict is never a pass. `plain` has the modules of `case` at `-O0`.
pub(super) fn check(
    runner: &SpirvRunner,
    case: &ComputeTest,
    plain: &[Module],
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    at_each_level(runner, case, plain, observer, |modules, level, observer| {
        match runner.driver.create_pipelines(case, modules, observer) {
            Ok(outcome) => outcome.map_err(|stop| case.verdict_on(stop, &Step::Vulkan, observer)),
            Err(Verdict::Fail(failure)) => Err(failure.at_level(level).into()),
            Err(other) => Err(other),
        }
    })?;
    Err(Verdict::Skip(ONLY_COMPILED.into()))
}

/// Adds to a `recipe` that has the modules how to see the bug without running them.
pub(super) fn finish(mut recipe: Recipe, &Bug { target, file, failure, .. }: &Bug) -> Recipe {
    if failure.step.is_in_vulkan_driver() {
        // On a device that runs nothing, Amber crashes with any script.
        recipe.commands.retain(|command| command[0] != AMBER);
        let Target { name, device, .. } = target;
        let entry = format!(
            "format_version = 1\n[targets.'{name}']\nkind = 'vulkan'\ncompile_only = true\n"
        );
        recipe.files.push((config::FILE.into(), entry));
        let mut command = vec!["shakedown", "test", file, "--target", name];
        command.extend(device.iter().flat_map(|device| ["--device", device]));
        recipe.run(&command);
        recipe.remark = Some(CREATE.into());
    }
    recipe
}

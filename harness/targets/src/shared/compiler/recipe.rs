//! The commands with which a compiler shows its failure.

use shakedown_cases::TestFile;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::piglit;
use shakedown_test_files::{Section, Stage, Version};
use shakedown_verdict::Kind;

use super::{Compiler, CompilerRunner, STEM, expand, file_name};
use crate::recipe::{Bug, Recipe};
use crate::shared::spirv::recipe::{OUTPUT_STEM, add_script, file_of, validate};

/// For a command that only checks, and yet names an output.
const OUTPUT_FILE: &str = "output.spv";

pub(super) fn add_commands(recipe: &mut Recipe, compiler: Compiler, bug: &Bug) {
    let Bug { test, file, failure, .. } = *bug;
    let test = match test {
        TestFile::Compile(test) => {
            let command = if test.check_link { &compiler.link } else { &compiler.check };
            let inputs = [(file.to_owned(), test.shader.stage)];
            return recipe.commands.push(expand(command, &inputs, OUTPUT_FILE));
        }
        TestFile::Shader(test) => test,
        TestFile::Cfg(_) | TestFile::Source(_) => return,
    };
    if let Some(case) =
        ComputeTest::for_vulkan(test, &mut ()).ok().filter(|_| !compiler.spirv.is_empty())
    {
        return emit(recipe, compiler, bug, &case);
    }
    let inputs = add_shaders(recipe, &test.shaders, test.glsl_version());
    if !compiler.check.is_empty() && failure.kind != Kind::Accepted {
        let check = |input| expand(&compiler.check, input, OUTPUT_FILE);
        recipe.commands.extend(inputs.chunks(1).map(check));
    }
    if !compiler.link.is_empty() {
        recipe.commands.push(expand(&compiler.link_command(test), &inputs, OUTPUT_FILE));
    }
}

fn emit(recipe: &mut Recipe, compiler: Compiler, bug: &Bug, case: &ComputeTest) {
    let command = compiler.spirv_command(case.version());
    for input in add_shaders(recipe, &case.test.shaders, None).chunks(1) {
        let output = file_of(OUTPUT_STEM, input[0].1, "spv");
        recipe.commands.push(expand(&command, input, &output));
        validate(recipe, bug, Some(case), &output);
    }
    if bug.needs_driver()
        && let Ok(modules) = CompilerRunner::new(compiler).emit(case, &mut ())
    {
        add_script(recipe, OUTPUT_STEM, case, modules);
    }
}

/// Adds each shader as a file, and returns their names and stages.
fn add_shaders(
    recipe: &mut Recipe,
    shaders: &[Section],
    version: Option<Version>,
) -> Vec<(String, Stage)> {
    let add = |(index, shader): (_, &Section)| {
        let name = file_name(STEM, index, shader.stage);
        recipe.files.push((name.clone(), piglit::with_version(shader, version).into_owned()));
        (name, shader.stage)
    };
    shaders.iter().enumerate().map(add).collect()
}

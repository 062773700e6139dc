//! The commands of every step of a chain, for a bug report.

use shakedown_judge::dispatch;
use shakedown_verdict::Kind;

use super::session::ChainSession;
use super::start::Start;
use super::steps::any_of;
use super::{Chain, ChainStep, Language, glsl, job};
use crate::recipe::{Bug, Recipe};
use crate::shared::spirv::SpirvRunner;
use crate::shared::spirv::recipe::{OUTPUT_STEM, add_script, assemble, file_of, finish, validate};

const JOB_FILE: &str = "job.txt";
const READ_REPLY: &str = "The job is the test's first dispatch. The last command writes the \
    storage buffers as they are after it, in hexadecimal.";

pub(super) fn new(chain: &Chain, bug: &Bug) -> Option<Recipe> {
    let Bug { target, test, failure, .. } = *bug;
    let start = Start::new(&chain.steps[0].input, test, &mut ()).ok()?;
    let mut recipe = Recipe::in_environment_of(target);
    let (case, version) = (start.case(), start.version());
    for (index, (stage, first)) in start.program().into_iter().enumerate() {
        let mut input = match &start {
            Start::Spirv(input) => assemble(&mut recipe, target, "input", &input.modules[index])?,
            Start::Glsl(_) => {
                let name = format!("input.{}", stage.file_extension());
                recipe.files.push((name.clone(), String::from_utf8(first).ok()?));
                name
            }
        };
        for (number, step) in (1..).zip(&chain.steps) {
            let (stem, extension) = (format!("step{number}"), step.output.extension(stage));
            let output = match step.output {
                Language::Glsl => format!("{stem}.{extension}"),
                _ => file_of(&stem, stage, extension),
            };
            recipe.commands.push(step.command_for(stage, version, [&input, &output, JOB_FILE]));
            match (failure.kind, &step.output) {
                _ if failure.step != step.step() => {}
                (Kind::InvalidSpirv, Language::Spirv) => validate(&mut recipe, bug, case, &output),
                (Kind::RoundTrip, Language::Glsl) => {
                    recipe.commands.push(glsl::glslang_command(version, &output, "checked.spv"));
                }
                _ => {}
            }
            input = output;
        }
    }
    let is_named = |step: &ChainStep| failure.step.name().split(" or ").last() == Some(&step.name);
    let guilty = chain.steps.iter().position(is_named).unwrap_or(chain.steps.len() - 1);
    if let Some(case) =
        case.filter(|_| bug.needs_driver() && chain.steps[guilty].output == Language::Spirv)
    {
        let session = ChainSession { chain: chain.clone(), spirv: SpirvRunner::open(target).ok()? };
        add_script(&mut recipe, OUTPUT_STEM, case, session.modules_after(guilty, &start)?);
    }
    let mut recipe = finish(recipe, bug, target.name());
    if chain.steps.iter().any(ChainStep::is_runner) {
        recipe.files.extend(first_job(&start).map(|job| (JOB_FILE.into(), job)));
        if (0..chain.steps.len()).any(|first| any_of(&chain.steps[first..]) == failure.step) {
            recipe.remark = Some(READ_REPLY.into());
        }
    }
    Some(recipe)
}

fn first_job(start: &Start) -> Option<String> {
    Some(job::text(&dispatch::first_job(start.case()?).ok()?).to_string())
}

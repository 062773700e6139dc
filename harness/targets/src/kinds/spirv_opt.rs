//! The target `spirv-opt`: lists of its passes on Shakedown's SPIR-V.

mod optimizer;
mod passes;

use std::collections::BTreeSet;

use anyhow::Result;
use arbitrary::Unstructured;
use shakedown_cases::TestFile;
use shakedown_judge::compute_test;
use shakedown_oracles::{Choices, Observer, Pass};
use shakedown_syntax::Environment;
use shakedown_verdict::{Cause, Kind, Verdict};

use super::vulkan::VulkanDriver;
use crate::description::Abilities;
use crate::kind::TargetKind;
use crate::recipe::{Bug, Recipe};
use crate::session::check_made_with;
use crate::shared::spirv::recipe::{OUTPUT_STEM, add_script, assemble, file_of, finish, validate};
use crate::shared::spirv::{self, SpirvInput, SpirvRunner};
use crate::{Description, Session, Target};
use optimizer::Optimizer;

/// A list of passes is chosen by this many bytes from the end of a case's choices.
const BYTES_FOR_PASSES: usize = 32;

pub(super) struct SpirvOpt;

fn program(target: &Target) -> &str {
    target.keys.program.as_deref().unwrap_or("spirv-opt")
}

impl TargetKind for SpirvOpt {
    fn name(&self) -> &'static str {
        "spirv-opt"
    }

    fn api(&self) -> Environment {
        Environment::Vulkan
    }

    fn open(&self, target: &Target, _: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        let optimizer = Optimizer::open(program(target))?;
        let runner = SpirvRunner::open(target)?;
        let abilities = Abilities {
            takes_ir: true,
            runs_vulkan: true,
            draws_vulkan: true,
            ..runner.abilities()
        };
        let description = abilities.describe(runner.describe(&optimizer.version));
        Ok((
            Box::new(OptimizerSession { optimizer, runner, familiar: BTreeSet::new() }),
            description,
        ))
    }

    fn recipe(&self, bug: &Bug) -> Option<Recipe> {
        let Bug { target, test, text, failure, .. } = *bug;
        let mut recipe = Recipe::in_environment_of(target);
        let input = SpirvInput::new(test, &mut ()).ok()?;
        let (case, passes) = (input.case.as_ref(), optimizer::passes_of(failure, text));
        let options = [&passes[..], spirv::layout_option(case).as_slice()].concat();
        for module in &input.modules {
            let file = assemble(&mut recipe, target, "input", module)?;
            let output = file_of(OUTPUT_STEM, module.stage, "spv");
            recipe.run(&[&[program(target)], &options[..], &[&file, "-o", &output]].concat());
            validate(&mut recipe, bug, case, &output);
        }
        if let Some(case) = case.filter(|_| bug.needs_driver()) {
            let optimizer = Optimizer::open(program(target)).ok()?;
            let modules = optimizer.optimize(&input.modules, &passes, &mut ()).ok()?;
            add_script(&mut recipe, OUTPUT_STEM, case, modules);
        }
        Some(finish(recipe, bug, target.name()))
    }

    fn keys(&self) -> &'static [&'static str] {
        &["program", "validator"]
    }

    fn words(&self, target: &Target) -> Vec<String> {
        vec![spirv::validator(target).into(), program(target).into()]
    }

    fn witness_of_run(&self) -> Option<&'static dyn TargetKind> {
        Some(&VulkanDriver)
    }
}

struct OptimizerSession {
    optimizer: Optimizer,
    runner: SpirvRunner,
    /// The signatures of the generated cases that have failed.
    familiar: BTreeSet<String>,
}

impl OptimizerSession {
    fn optimize(
        &self,
        test: &TestFile,
        text: &str,
        familiar: &BTreeSet<String>,
        observer: &mut dyn Observer,
    ) -> Verdict {
        let outcome = SpirvInput::new(test, observer)
            .and_then(|input| self.optimizer.check(&self.runner, &input, text, familiar, observer));
        self.runner.conclude(test, outcome, observer)
    }
}

impl Session for OptimizerSession {
    fn check(&mut self, test: &TestFile, text: &str, observer: &mut dyn Observer) -> Verdict {
        self.optimize(test, text, &BTreeSet::new(), observer)
    }

    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        let tail = &choices.bytes[choices.bytes.len().saturating_sub(BYTES_FOR_PASSES)..];
        let passes = passes::random_comment(&mut Unstructured::new(tail));
        let made = compute_test::generate(choices, observer);
        let verdict = check_made_with(made, Some(passes), observer, |test, text, observer| {
            self.optimize(test, text, &self.familiar, observer)
        });
        // A driver may yet confirm an undefined value, which changes the signature.
        if let Verdict::Fail(failure) = &verdict
            && (failure.kind != Kind::WrongCode || failure.cause == Cause::None)
        {
            self.familiar.insert(failure.signature());
        }
        verdict
    }

    fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        self.optimizer.check_setup(observer)?;
        self.runner.check_validator(observer)
    }
}

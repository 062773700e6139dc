//! Tests whose stages are each a program of their own.

use shakedown_test_files::{Command, Directive, Requirement, ShaderTest, Stage};

use crate::{Failure, Kind, Observer, Oracle, Verdict};

impl Oracle {
    /// Makes each stage a separable program. `link error` holds if it holds for any of them.
    /// Several stages then run as one program, which is the same if they can be linked so.
    pub(super) fn separate_stages(
        &self,
        test: &ShaderTest,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let mut whole = test.clone();
        whole.requirements.retain(|it| *it != Requirement::SeparateStages);
        let program = |stage| {
            let mut program = whole.clone();
            program.requirements.push(Requirement::Separable);
            program.shaders.retain(|section| section.stage == stage);
            program.script.retain(|step| {
                matches!(
                    step.command,
                    Command::Link { .. } | Command::Directive(Directive::Pass(_))
                )
            });
            Some(program).filter(|program| !program.shaders.is_empty())
        };
        let programs: Vec<_> = Stage::OPENGL.into_iter().filter_map(program).collect();
        let mut outcome = Ok(());
        for program in &programs {
            outcome = self.shader_test(program, observer);
            let links = match &outcome {
                Ok(()) => !test.expects_link_error(),
                Err(verdict) => matches!(verdict, Verdict::Fail(it) if it.kind == Kind::Accepted),
            };
            if !links {
                return outcome;
            }
        }
        outcome?;
        if programs.iter().all(|program| program.script.len() == test.script.len()) {
            return Ok(());
        }
        whole.requirements.extend((programs.len() == 1).then_some(Requirement::Separable));
        self.shader_test(&whole, observer).map_err(|verdict| match verdict {
            Verdict::Fail(Failure { kind: Kind::Rejected, detail, .. }) => Verdict::Skip(format!(
                "running separable programs that do not link as one: {detail}"
            )),
            other => other,
        })
    }
}

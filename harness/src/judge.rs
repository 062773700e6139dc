//! Verdicts on the user's compiler.

use shakedown_cases::TestFile;
use shakedown_judge::spirv::SpirvJudge;
use shakedown_judge::{blame, dispatch, piglit};
use shakedown_test_files::{Module, Stop};
use shakedown_verdict::{Kind, Log, Step, Verdict};

use crate::{Buffer, Outcome, TestCase};

fn step() -> Step {
    Step::named("your-compiler")
}

/// Only a verdict that accuses the compiler is a failure.
fn conclude(checked: Result<(), Verdict>) -> Outcome {
    Outcome::of(match checked {
        Ok(()) => Verdict::Pass,
        Err(Verdict::Fail(open)) if matches!(open.kind, Kind::Mismatch | Kind::BadTest) => {
            Verdict::Inconclusive(open.detail)
        }
        Err(verdict) => verdict,
    })
}

impl TestCase {
    /// Judges what your compiler said when it compiled and linked the shaders: `Ok`, or its message.
    ///
    /// It fails as `rejected` or as `accepted`. It is inconclusive where the specification allows
    /// either answer, and for `Ok` on a case with no GLSL.
    ///
    /// ```
    /// use shakedown::{Profile, TestCase};
    ///
    /// let case = TestCase::from_seed(Profile::Invalid, 7)?;
    /// assert!(case.judge_build(Err("error: no such type")).is_pass());
    /// assert_eq!(case.judge_build(Ok(())).failure().map(|it| it.kind()), Some("accepted"));
    /// # Ok::<(), shakedown::GenerateError>(())
    /// ```
    pub fn judge_build(&self, answer: Result<(), &str>) -> Outcome {
        conclude(match self.file() {
            TestFile::Compile(test) => {
                blame::judge_compile_test(answer.map_err(|log| Log(log.into())), test, &step())
            }
            TestFile::Shader(test) if piglit::is_separable(test) => {
                Err(Verdict::Skip("separable programs, which have rules of their own".into()))
            }
            TestFile::Shader(test) => blame::require_no_api(test)
                .and_then(|()| blame::judge_link(answer.err(), test, &step())),
            TestFile::Cfg(_) | TestFile::Source(_) => Err(match answer {
                Ok(()) => Verdict::Inconclusive("the case has no GLSL to build".into()),
                Err(log) => blame::rejected(log, &step()),
            }),
        })
    }

    /// Judges the module that your compiler has made of the case's GLSL or [SPIR-V](Self::spirv).
    /// It runs in this process, on Shakedown's interpreter.
    ///
    /// It fails as `wrong-code`, or as `invalid-spirv` if the module breaks a rule that Shakedown's
    /// reader checks, which is less than `spirv-val` does. It is inconclusive if the module has
    /// something that the reader lacks, or if doing nothing would pass too.
    /// The module must keep the entry point `main`, the size of the work group, and the
    /// sets, bindings, kinds and layouts of the blocks that it uses, but not their names.
    ///
    /// ```
    /// use shakedown::{Config, Profile, TargetEnv, TestCase};
    ///
    /// let config = Config::new(Profile::Compute).target_env(TargetEnv::Vulkan);
    /// let [case, other] = [1, 2].map(|seed| TestCase::from_seed(config, seed).unwrap());
    /// assert!(case.judge_spirv(case.spirv().unwrap()).is_pass());
    /// assert!(!case.judge_spirv(other.spirv().unwrap()).is_pass());
    /// ```
    ///
    /// # Panics
    ///
    /// If the case is not [for Vulkan](crate::Config::target_env), since none of its kind could be judged.
    /// If it has several stages, which need [`judge_modules`](Self::judge_modules).
    #[track_caller]
    pub fn judge_spirv(&self, module: &[u32]) -> Outcome {
        self.judge_modules(&[module])
    }

    /// As [`judge_spirv`](Self::judge_spirv), with a module for each of the case's
    /// [stages](Self::modules), in their order.
    ///
    /// # Panics
    ///
    /// If the case is not for Vulkan, or has another number of stages.
    #[track_caller]
    pub fn judge_modules(&self, modules: &[impl AsRef<[u32]>]) -> Outcome {
        let input = self.vulkan().expect("`judge_spirv` needs a case for `TargetEnv::Vulkan`");
        assert_eq!(modules.len(), input.modules.len(), "each stage needs one module");
        let stages = input.modules.iter().zip(modules);
        let modules =
            Vec::from_iter(stages.map(|(ours, it)| Module::new(ours.stage, it.as_ref().into())));
        let case = input.case.as_ref();
        let judged = SpirvJudge::ALONE.verdict(case, &modules, &step(), &mut ());
        conclude(judged.and_then(|()| match case {
            Some(case) => case.require_work(),
            None => Err(Verdict::Inconclusive("the case cannot be run".into())),
        }))
    }

    /// Judges the storage buffers of its [dispatch](Self::dispatch), in any order, after you have run it.
    ///
    /// Only the [expected](crate::Dispatch::expected) numbers count, and no other byte.
    /// It fails as `wrong-code`. It is inconclusive if a buffer is missing or has another size, or
    /// if the results are right although no buffer has changed.
    pub fn judge_buffers(&self, storage: &[Buffer]) -> Outcome {
        let judged = self.with_compute_test(|test| {
            let outcome = dispatch::run(test, &mut |job| {
                job.storage.iter().map(|given| contents(given, storage)).collect()
            });
            conclude(outcome.map_err(|stop| test.verdict_on(stop, &step(), &mut ())))
        });
        judged.unwrap_or_else(|error| Outcome::Inconclusive(error.to_string()))
    }
}

/// What has come back of the buffer that was `given`.
fn contents(given: &dispatch::Buffer, returned: &[Buffer]) -> Result<Vec<u8>, Stop> {
    let &dispatch::Buffer { set, binding, element, .. } = given;
    let mut same =
        returned.iter().filter(|it| (it.set, it.binding, it.element) == (set, binding, element));
    let trouble = match (same.next(), same.next()) {
        (Some(buffer), None) if buffer.bytes.len() == given.bytes.len() => {
            return Ok(buffer.bytes.clone());
        }
        (Some(_), None) => "has another size",
        (Some(_), Some(_)) => "is there twice",
        (None, _) => "is missing",
    };
    Err(Stop::Inconclusive(format!(
        "the storage buffer at binding {binding}, element {element}, {trouble}"
    )))
}

//! What a consumer of SPIR-V is given.

use shakedown_cases::TestFile;
use shakedown_ir_fuzz::{EditedShader, RunningTest, Unfit};
use shakedown_oracles::Observer;
use shakedown_test_files::Module;
use shakedown_verdict::{Level, Verdict};

use crate::blame::skip_format;
use crate::compute_test::ComputeTest;
use crate::our_compiler;

/// Shakedown's SPIR-V for a test, at `-O0`.
pub struct SpirvInput {
    /// One for each stage.
    pub modules: Vec<Module>,
    /// What they and any modules made of them must pass; `None` if they can only be validated.
    pub case: Option<ComputeTest>,
}

impl SpirvInput {
    pub fn new(test: &TestFile, observer: &mut dyn Observer) -> Result<Self, Verdict> {
        match test {
            TestFile::Shader(test) => {
                let case = ComputeTest::for_our_compiler(test, observer)?;
                Self::of(case, observer)
            }
            TestFile::Cfg(test) => match RunningTest::new(test, observer) {
                Ok(running) => Self::of(ComputeTest::of_edited(running, observer)?, observer),
                Err(Unfit::Inexact(_) | Unfit::NoRun(_) | Unfit::NotCompute) => {
                    let shader = EditedShader::finished(test).expect("it has just been edited");
                    Ok(Self { modules: vec![our_compiler::emit(&shader, observer)?], case: None })
                }
                Err(unfit @ (Unfit::Script(_) | Unfit::BackEnd(_))) => {
                    Err(Verdict::Skip(unfit.to_string()))
                }
            },
            TestFile::Compile(_) | TestFile::Source(_) => Err(skip_format(test)),
        }
    }

    fn of(case: ComputeTest, observer: &mut dyn Observer) -> Result<Self, Verdict> {
        Ok(Self { modules: case.modules(Level::O0, observer)?, case: Some(case) })
    }
}

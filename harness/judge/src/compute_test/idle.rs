//! Tests that a shader passes by doing nothing, and that so cannot clear a tool.

use shakedown_ir::{Builder, Function, Shader, Type};
use shakedown_verdict::Verdict;

use super::ComputeTest;

/// For the invocations of an empty `main`. A script that needs more is taken to need its shader.
const FUEL: u64 = 1 << 20;

impl ComputeTest {
    /// For a test that has passed: inconclusive if it would have with an empty `main` too.
    pub fn require_work(&self) -> Result<(), Verdict> {
        let idle = Vec::from_iter(self.program.stages.iter().map(emptied));
        if idle.is_empty() {
            return Ok(());
        }
        match self.run(&mut self.interpreter(&Vec::from_iter(&idle), FUEL)) {
            Ok(()) => Err(Verdict::Inconclusive("a shader that does nothing passes too".into())),
            Err(_) => Ok(()),
        }
    }

    /// Likewise, but a test with no probe passes: it states only that its shader builds and runs.
    pub fn require_work_if_probed(&self) -> Result<(), Verdict> {
        let is_probed = self.test.script.iter().any(|line| line.command.is_probe());
        if is_probed { self.require_work() } else { Ok(()) }
    }
}

fn emptied(stage: &Shader) -> Shader {
    let mut idle = stage.empty_like();
    idle.layout.local_size = stage.layout.local_size.and(Some([1; 3]));
    let main = idle.functions.add(Function::new("main", Vec::new(), Type::Void));
    Builder::new(&mut idle, main).finish().expect("nothing has been added");
    idle.entry_point = Some(main);
    idle
}

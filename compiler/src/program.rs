//! Links objects, and optimises the result.

use shakedown_ir::Shader;
use std::fmt;

use crate::reflection::Reflection;
use crate::{Error, Object};

/// Links objects into a program, which shares nothing with them.
///
/// # Errors
///
/// If the objects do not form a valid program. Stages other than compute are
/// [not supported yet](Error::is_unsupported).
pub fn link(objects: &[&Object]) -> Result<Program, Error> {
    let shaders: Vec<_> = objects.iter().map(|object| &object.shader).collect();
    let linked = shakedown_link::link(&shaders).map_err(|error| Error::from_link(&error))?;
    Ok(Program { reflection: Reflection::new(&linked.reflection), stages: linked.stages })
}

/// A linked program.
pub struct Program {
    stages: Vec<Shader>,
    reflection: Reflection,
}

impl Program {
    /// Runs the optimiser on every stage. The reflection does not change.
    pub fn optimize(&mut self) {
        for stage in &mut self.stages {
            shakedown_opt::optimize(stage);
        }
    }

    /// The IR of every stage, as text for people to read. The format may change in any release.
    pub fn ir(&self) -> String {
        self.stages.iter().map(Shader::to_string).collect::<Vec<_>>().join("\n")
    }

    /// Its uniforms and blocks, as an application sees them.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut program = formatter.debug_struct("Program");
        program.field("reflection", &self.reflection).finish_non_exhaustive()
    }
}

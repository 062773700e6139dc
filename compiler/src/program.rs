//! Links objects, optimises the result, and emits it.

use std::fmt;
use std::sync::OnceLock;

use shakedown_ir::Shader;
use shakedown_link::OutputLocation;

use crate::reflection::Reflection;
use crate::{Error, Object, Stage, places};

/// Links objects into a program, which shares nothing with them. It is [`link_with`] the default
/// options.
///
/// # Errors
///
/// If the objects do not form a valid program.
pub fn link(objects: &[&Object]) -> Result<Program, Error> {
    link_with(objects, &LinkOptions::default())
}

/// Links objects into a program, which shares nothing with them.
///
/// # Errors
///
/// If the objects do not form a valid program, or a bound location does not fit.
pub fn link_with(objects: &[&Object], options: &LinkOptions) -> Result<Program, Error> {
    let shaders = objects.iter().map(|object| object.lower()).collect();
    let linked = shakedown_link::link_or_explain(shaders, &options.inner)
        .map_err(|refusal| Error::from_link(&refusal.error, &places::of(&refusal, objects)))?;
    Ok(Program {
        stages: linked.stages,
        resources: linked.reflection,
        reflection: OnceLock::new(),
        auto_locations: options.auto_locations,
    })
}

/// What an application sets on a program before it links it. Start from [`LinkOptions::default`].
///
/// A location in a shader's text wins over one bound here. A name that the program does not
/// declare is ignored, and binding a name again replaces its location.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkOptions {
    inner: shakedown_link::Options,
    auto_locations: bool,
}

impl LinkOptions {
    /// Says whether the program may be one part of a pipeline, like `GL_PROGRAM_SEPARABLE`. If so,
    /// it needs no particular stage.
    #[must_use]
    pub fn separable(mut self, separable: bool) -> Self {
        self.inner.separable = separable;
        self
    }

    /// Lets [`Program::spirv`] number the varyings that have no `location` and whose other stage is
    /// not in the program, in order of declaration. SPIR-V matches varyings by location alone, so
    /// the other stage must declare the same ones in the same order.
    #[must_use]
    pub fn auto_locations(mut self, auto_locations: bool) -> Self {
        self.auto_locations = auto_locations;
        self
    }

    /// Gives a vertex input its location, like `glBindAttribLocation`.
    #[must_use]
    pub fn bind_vertex_input(mut self, name: impl Into<String>, location: u32) -> Self {
        self.inner.input_locations.insert(name.into(), location);
        self
    }

    /// Gives a fragment output its location and index, like `glBindFragDataLocationIndexed`. The
    /// index is 0, except for the second source of blending.
    #[must_use]
    pub fn bind_fragment_output(
        mut self,
        name: impl Into<String>,
        location: u32,
        index: u32,
    ) -> Self {
        self.inner.output_locations.insert(name.into(), OutputLocation { location, index });
        self
    }
}

/// A linked program.
pub struct Program {
    stages: Vec<Shader>,
    resources: shakedown_link::Reflection,
    reflection: OnceLock<Reflection>,
    auto_locations: bool,
}

impl Program {
    /// Runs the optimiser on every stage. The reflection does not change.
    pub fn optimize(&mut self) {
        for stage in &mut self.stages {
            shakedown_opt::optimize(stage);
        }
    }

    /// The IR of every stage, as text for people to read. The format may change in any release.
    /// Code should use [`Program::shader`].
    pub fn ir(&self) -> String {
        self.stages.iter().map(Shader::to_string).collect::<Vec<_>>().join("\n")
    }

    /// A copy of the [IR](crate::ir) of one stage. Editing it does not change the program.
    ///
    /// ```
    /// use shakedown_compiler::{Options, Stage, compile, link};
    ///
    /// let source = "#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}";
    /// let program = link(&[&compile("empty.comp", source, Stage::Compute, &Options::default())?])?;
    /// assert_eq!(program.shader(Stage::Compute)?.local_size(), Some([8, 1, 1]));
    /// # Ok::<(), shakedown_compiler::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the program has no such stage.
    pub fn shader(&self, stage: Stage) -> Result<crate::ir::Shader, Error> {
        let copy = shakedown_ir::clone_shader(&self.stages[self.position_of(stage)?]);
        copy.map(|(copy, _)| crate::ir::Shader(copy)).map_err(|error| Error::without_place(&error))
    }

    fn position_of(&self, stage: Stage) -> Result<usize, Error> {
        let position = self.stages.iter().position(|it| Stage::from_ir(it.stage) == stage);
        let missing = || Error::without_place(&format_args!("the program has no {stage} shader"));
        position.ok_or_else(missing)
    }

    /// The words of a SPIR-V module for one stage, for the [API](crate::TargetEnv) that the objects
    /// were compiled for. Its entry point is `main`, and its locations and bindings are those of the reflection.
    ///
    /// ```
    /// use shakedown_compiler::{Options, Stage, TargetEnv, compile, link};
    ///
    /// let source = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}";
    /// let options = Options::default().target_env(TargetEnv::Vulkan);
    /// let program = link(&[&compile("empty.comp", source, Stage::Compute, &options)?])?;
    /// assert_eq!(program.spirv(Stage::Compute)?[0], 0x0723_0203);
    /// # Ok::<(), shakedown_compiler::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the program has no such stage, or the stage uses something that SPIR-V cannot express for
    /// that API. Also if it has a varying with no `location` whose other stage is not in the
    /// program, unless [`LinkOptions::auto_locations`] allows that.
    pub fn spirv(&self, stage: Stage) -> Result<Vec<u32>, Error> {
        let position = self.position_of(stage)?;
        if let Some(name) = &self.resources.stages[position].unmatched_varying
            && !self.auto_locations
        {
            return Err(Error::unlocated(name));
        }
        let shader = &self.stages[position];
        shakedown_spirv::emit(shader, shader.environment)
            .map_err(|error| Error::without_place(&error))
    }

    /// Its inputs, outputs, uniforms and blocks, as an application sees them.
    pub fn reflection(&self) -> &Reflection {
        self.reflection.get_or_init(|| Reflection::new(&self.resources))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut program = formatter.debug_struct("Program");
        program.field("reflection", self.reflection()).finish_non_exhaustive()
    }
}

//! Runs single invocations of the stages that draw, for a pipeline that someone else provides.

use shakedown_syntax::{Span, Stage};

use super::journal::Journal;
use super::races::{Contended, Races};
use super::{Flow, Machine, Pause, State, Textures};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::program::Program;
use crate::resources::Resources;
use crate::run::{Ending, Options, Run};
use crate::shader::Shader;
use crate::value::Value;

/// One run of a vertex, geometry or fragment shader.
#[derive(Clone, Debug, Default)]
pub struct Shading {
    /// The scalars of [`Shader::inputs`].
    pub inputs: Vec<Value>,
    /// Whether it runs only for the derivatives of its neighbours, and so writes no memory.
    pub is_helper: bool,
    /// Is filled with what it gives: one vertex or fragment, none after `discard`, or all that a
    /// geometry shader emits to stream 0.
    pub results: Vec<Shaded>,
}

/// What an invocation hands to the pipeline.
#[derive(Clone, Debug, PartialEq)]
pub enum Shaded {
    /// The scalars of [`Shader::outputs`].
    Outputs(Vec<Value>),
    EndOfPrimitive,
}

/// The draws of one program, which share their fuel and their report.
#[derive(Debug)]
pub struct Drawing {
    journal: Journal,
    /// How the first invocation that did not finish ended.
    ending: Flow,
    state: State,
}

impl Drawing {
    pub fn new(program: &Program, options: Options) -> Self {
        let journal = Journal::new(options, program);
        Self { journal, ending: Ok(()), state: State::new(Self::races()) }
    }

    /// Nothing orders the invocations of a draw, so each counts as a workgroup.
    fn races() -> Races {
        Races::new(true, false, Contended::default())
    }

    /// Starts a draw with the uniforms as they are now. `builtin` gives the scalars of a name such
    /// as `gl_Fog.color`, if it knows them.
    pub fn begin(
        &mut self,
        program: &Program,
        resources: &mut Resources,
        builtin: &dyn Fn(&str) -> Option<Vec<Value>>,
    ) -> Result<(), Ending> {
        resources.provide_buffers(program.blocks());
        self.state = State::new(Self::races());
        self.on_machine(program, resources, Machine::set_constants)?;
        let mut members = Vec::new();
        for uniform in program.interface.uniforms.iter().filter(|it| it.name.starts_with("gl_")) {
            let name = uniform.name.clone();
            program.interface.flatten(uniform.shape, name, uniform.offset, 0, &mut members);
        }
        let unknown = Value::from_fault(Fault::Open(Reason::Unsupported), Span::default());
        for member in members {
            let mut values = builtin(&member.name).into_iter().flatten();
            for offset in member.offsets() {
                self.state.constants[offset as usize] = values.next().unwrap_or(unknown);
            }
        }
        Ok(())
    }

    /// Runs one invocation. A shader that [needs quads](Shader::needs_quads) takes four fragments:
    /// lower left, lower right, upper left, upper right. Of a helper by itself, only the addresses
    /// are checked.
    pub fn shade(
        &mut self,
        program: &Program,
        resources: &mut Resources,
        textures: &Textures,
        shader: &Shader,
        shadings: &mut [Shading],
    ) -> Result<(), Ending> {
        self.on_machine(program, resources, |machine| {
            (machine.stage, machine.textures) = (shader.stage, textures);
            machine.races.order.start_group();
            match shadings {
                [vertex] if shader.stage != Stage::Fragment => machine.run_vertices(shader, vertex),
                [helper] if helper.is_helper => machine.run_lone_helper(shader, helper),
                fragments => machine.run_fragments(shader, fragments),
            }
        })
    }

    /// The fuel that all draws have used.
    pub fn steps(&self) -> u64 {
        self.journal.steps()
    }

    /// The report on all invocations so far.
    pub fn report(&self, program: &Program) -> Run {
        self.journal.clone().finish(self.ending, &program.code.statements)
    }

    fn on_machine<'a>(
        &'a mut self,
        program: &'a Program,
        resources: &'a mut Resources,
        work: impl FnOnce(&mut Machine<'a>) -> Flow,
    ) -> Flow {
        let state = std::mem::replace(&mut self.state, State::new(Self::races()));
        let mut machine = Machine::new(program, resources, state, &mut self.journal);
        let ending = work(&mut machine);
        self.state = machine.into_state();
        self.ending = self.ending.and(ending);
        ending
    }
}

impl Machine<'_> {
    /// Makes the current invocation a new one with these inputs.
    pub(super) fn start_shading(&mut self, shader: &Shader, index: usize, shading: &mut Shading) {
        self.start(index as u32, shader.entry);
        (self.current.is_helper, self.current.is_demoted) = (shading.is_helper, false);
        self.journal.charge(shading.inputs.len() as u32);
        self.current.memory[shader.inputs.cells()].copy_from_slice(&shading.inputs);
        shading.results.clear();
    }

    pub(super) fn outputs(&mut self, shader: &Shader) -> Shaded {
        self.journal.charge(shader.outputs.size() as u32);
        let mut outputs = self.current.memory[shader.outputs.cells()].to_vec();
        for value in &mut outputs {
            if matches!(value, Value::Undefined(it) if it.cause == HazardCause::InactiveLane)
                && !self.current.is_helper
            {
                *value = self.journal.expose(*value);
            }
        }
        Shaded::Outputs(outputs)
    }

    /// Runs a vertex or geometry shader.
    fn run_vertices(&mut self, shader: &Shader, shading: &mut Shading) -> Flow {
        self.start_shading(shader, 0, shading);
        let mut emitted = 0;
        loop {
            let pause = self.execute()?;
            if !matches!(pause, Pause::Emit | Pause::EndPrimitive) {
                break;
            }
            let is_drawn = self.pop_decided()? == 0;
            if pause == Pause::EndPrimitive {
                let follows_vertex = matches!(shading.results.last(), Some(Shaded::Outputs(_)));
                shading
                    .results
                    .extend((is_drawn && follows_vertex).then_some(Shaded::EndOfPrimitive));
                continue;
            }
            if Some(emitted) >= shader.layout.max_vertices {
                self.journal.damage(HazardCause::TooManyVertices, self.span())?;
            } else if is_drawn {
                shading.results.push(self.outputs(shader));
            }
            emitted += 1;
            self.unset_outputs(shader);
        }
        if shader.stage == Stage::Vertex {
            shading.results.push(self.outputs(shader));
        }
        Ok(())
    }
}

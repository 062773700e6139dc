//! The machine, and how it runs the workgroups of a dispatch: one invocation at a time, from
//! barrier to barrier.

mod aliases;
mod atomic;
mod cell;
mod drawing;
mod execute;
mod images;
mod instances;
mod journal;
mod memory;
mod order;
mod quads;
mod races;
mod textures;

use rustc_hash::FxHashSet;
use shakedown_syntax::{Span, Stage};

use crate::buffer::Buffer;
use crate::code::{MAX_CELLS, Shared, Writes};
use crate::hazard::{HazardCause, Reason};
use crate::image::Image;
use crate::program::Program;
use crate::resources::{Resources, Uniforms};
use crate::run::{Ending, Options, Run};
use crate::value::Value;
use aliases::Aliases;
use cell::Cell;
pub use drawing::{Drawing, Shaded, Shading};
use instances::Instances;
use journal::Journal;
use order::OperandLog;
use races::{Contended, Races};
pub use textures::{Lookup, Textures};

/// `Err` ends the dispatch or the draw.
type Flow<T = ()> = Result<T, Ending>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frame {
    return_to: usize,
    /// How many loops enclose the call.
    loops: usize,
}

/// The state of one invocation.
#[derive(Debug, Default)]
struct Invocation {
    /// Its `gl_LocalInvocationIndex`, or its place in a quad.
    index: u32,
    is_helper: bool,
    /// The position of its next instruction.
    next: usize,
    stack: Vec<Value>,
    memory: Vec<Value>,
    frames: Vec<Frame>,
    /// Where each enclosing loop starts and the iteration that it is in, if invocations can meet.
    iterations: Vec<[u32; 2]>,
    operands: OperandLog,
    pending: Writes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pause {
    /// It waits for other invocations, at a barrier or a derivative.
    Barrier,
    Emit,
    EndPrimitive,
    Discard,
    Halt,
}

/// What a machine hands on to the next one.
#[derive(Debug)]
struct State {
    constants: Vec<Value>,
    current: Invocation,
    spare: Vec<Invocation>,
    races: Races,
    instances: Instances,
    aliases: Aliases,
}

impl State {
    fn new(races: Races) -> Self {
        Self {
            constants: Vec::new(),
            current: Invocation::default(),
            spare: Vec::new(),
            races,
            instances: Instances::default(),
            aliases: Aliases::default(),
        }
    }
}

struct Machine<'a> {
    program: &'a Program,
    stage: Stage,
    groups: [u32; 3],
    group: [u32; 3],
    constants: Vec<Value>,
    shared: Vec<Value>,
    uniforms: &'a Uniforms,
    buffers: Vec<&'a mut Buffer>,
    /// By block: its position in `buffers`. Several blocks may share a buffer.
    slots: Vec<Option<usize>>,
    images: Vec<(u32, &'a mut Image)>,
    textures: &'a Textures<'a>,
    /// The invocation that is running.
    current: Invocation,
    /// Finished invocations, whose allocations the next ones take over.
    spare: Vec<Invocation>,
    /// The cells that the output arguments of the current call have written.
    copied_out: FxHashSet<Cell>,
    races: Races,
    instances: Instances,
    aliases: Aliases,
    journal: &'a mut Journal,
}

pub(crate) fn dispatch(
    program: &Program,
    resources: &mut Resources,
    groups: [u32; 3],
    options: Options,
    textures: &Textures,
) -> Run {
    resources.provide_buffers(program.blocks());
    let is_parallel = (program.local_size, groups) != ([1; 3], [1; 3]);
    let before = (is_parallel && program.code.uses_atomic_results).then(|| resources.clone());
    let mut contended = Contended::default();
    let mut journal = Journal::new(options, program);
    // The first invocation cannot know that a later one competes for an atomic's result. If one
    // did, the dispatch starts again with that knowledge.
    loop {
        let state = State::new(Races::new(is_parallel, groups == [1; 3], contended));
        let mut machine = Machine::new(program, resources, state, &mut journal);
        machine.textures = textures;
        let ending = machine.run_groups(groups);
        contended = machine.races.contended;
        let must_repeat = std::mem::take(&mut contended.gave_wrong_result);
        match &before {
            Some(before) if must_repeat && ending.is_ok() => resources.clone_from(before),
            _ => return journal.finish(ending, &program.code.statements),
        }
        journal.restart();
    }
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program,
        resources: &'a mut Resources,
        State { constants, current, spare, races, instances, aliases }: State,
        journal: &'a mut Journal,
    ) -> Self {
        let Resources { buffers, images, uniforms } = resources;
        let slot = |binding| buffers.keys().position(|&bound| bound == binding);
        Self {
            program,
            stage: Stage::Compute,
            groups: [0; 3],
            group: [0; 3],
            constants,
            shared: Vec::new(),
            uniforms,
            slots: program.blocks().iter().map(|block| slot(block.binding)).collect(),
            buffers: buffers.values_mut().collect(),
            images: images.iter_mut().map(|(&unit, image)| (unit, image)).collect(),
            textures: &|_| None,
            current,
            spare,
            copied_out: FxHashSet::default(),
            races,
            instances,
            aliases,
            journal,
        }
    }

    fn into_state(self) -> State {
        let Self { constants, current, spare, races, instances, aliases, .. } = self;
        State { constants, current, spare, races, instances, aliases }
    }

    /// Computes the constants, and gives each uniform its initial value or the one that was set.
    fn set_constants(&mut self) -> Flow {
        let Program { code, interface, .. } = self.program;
        self.constants.clone_from(&code.constants);
        for &setup in &code.setups {
            self.start(0, setup);
            self.execute()?;
        }
        for uniform in &interface.uniforms {
            let size = interface.shapes[uniform.shape].size;
            let set = self.uniforms.get(&uniform.name);
            for (&index, &scalar) in set.iter().flat_map(|set| set.range(..size)) {
                self.constants[(uniform.offset + index) as usize] = scalar.into();
            }
        }
        Ok(())
    }

    fn run_groups(&mut self, groups: [u32; 3]) -> Flow {
        let Some(shader) = self.program.shader(Stage::Compute) else {
            return Err(self.journal.give_up(Reason::Unlinked, Span::default()));
        };
        self.groups = groups;
        self.set_constants()?;
        if groups.contains(&0) {
            return Ok(());
        }
        for z in 0..groups[2] {
            for y in 0..groups[1] {
                for x in 0..groups[0] {
                    self.group = [x, y, z];
                    self.run_group(shader.entry)?;
                }
            }
        }
        Ok(())
    }

    /// The span of the instruction that is running.
    fn span(&self) -> Span {
        self.program.code.spans[self.current.next - 1]
    }

    /// Makes the current invocation a new one. The code itself takes the values of its variables.
    fn start(&mut self, index: u32, entry: u32) {
        let current = &mut self.current;
        (current.index, current.next, current.pending) = (index, entry as usize, Writes::default());
        // `discard` leaves these as they are.
        current.stack.clear();
        current.frames.clear();
        current.iterations.clear();
        current.operands.clear();
        current.memory.resize(self.program.code.private_size as usize, Value::ZERO);
    }

    fn run_group(&mut self, entry: u32) -> Flow {
        let code = &self.program.code;
        self.shared.clear();
        for &Shared { span, shape, end, is_zeroed } in &code.shared {
            self.journal.burn(end - self.shared.len() as u32, span)?;
            if is_zeroed {
                self.shared.extend(self.program.interface.shapes.zeros(shape));
            } else {
                self.shared
                    .resize(end as usize, Value::unset(HazardCause::UninitializedShared, span));
            }
        }
        self.races.start_group();
        self.instances = Instances::default();
        let count = self.program.local_size.into_iter().fold(1, u32::saturating_mul);
        let mut waiting = Vec::new();
        for index in 0..count {
            self.start(index, entry);
            self.run_to_barrier(&mut waiting)?;
        }
        let mut running = count as usize;
        while let Some(first) = waiting.first() {
            let elsewhere = |other: &Invocation| {
                (other.next, &other.frames, &other.iterations)
                    != (first.next, &first.frames, &first.iterations)
            };
            if waiting.len() < running || waiting.iter().any(elsewhere) {
                self.journal.damage(HazardCause::DivergentBarrier, code.spans[first.next - 1])?;
            }
            running = waiting.len();
            self.races.pass_barrier(waiting.iter().map(|invocation| invocation.pending));
            for invocation in std::mem::take(&mut waiting) {
                self.spare.push(std::mem::replace(&mut self.current, invocation));
                self.run_to_barrier(&mut waiting)?;
            }
        }
        Ok(())
    }

    fn run_to_barrier(&mut self, waiting: &mut Vec<Invocation>) -> Flow {
        if self.execute()? == Pause::Barrier { self.set_aside(waiting) } else { Ok(()) }
    }

    /// Moves the current invocation to those that wait.
    fn set_aside(&mut self, waiting: &mut Vec<Invocation>) -> Flow {
        let size = self.current.memory.len() + self.current.stack.len();
        if (waiting.len() + 1) * size > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, self.span()));
        }
        let next = self.spare.pop().unwrap_or_default();
        waiting.push(std::mem::replace(&mut self.current, next));
        Ok(())
    }
}

//! The machine, which runs one invocation at a time until it needs the others.

mod aliases;
mod arrangement;
mod atomic;
mod ballots;
mod cell;
mod dispatch;
mod drawing;
mod exchange;
mod execute;
mod helpers;
mod images;
mod indices;
mod instances;
mod journal;
mod memory;
mod order;
mod phases;
mod quads;
mod races;
mod references;
mod stack;
mod textures;
mod ways;
mod workgroup;

use rustc_hash::FxHashSet;
use shakedown_syntax::{Span, Stage};

use crate::buffer::Buffer;
use crate::code::MAX_CELLS;
use crate::hazard::Reason;
use crate::image::Image;
use crate::program::Program;
use crate::resources::{Binding, Resources, Uniforms};
use crate::run::Ending;
use crate::value::Value;
use aliases::Aliases;
use arrangement::Arrangement;
use cell::Cell;
pub(crate) use dispatch::dispatch;
pub use drawing::{Drawing, Shaded, Shading};
use instances::Instances;
use journal::Journal;
use order::OperandLog;
use races::Races;
use references::References;
pub use textures::{Lookup, Textures};
use workgroup::Pending;

/// `Err` ends the dispatch or the draw.
type Flow<T = ()> = Result<T, Ending>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frame {
    return_to: usize,
    /// How many loops enclose the call.
    loops: usize,
}

/// A loop or a switch that an invocation is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Nest {
    start: u32,
    iteration: u32,
    /// A switch's selector, or a hash of a loop's `continue`s. Invocations that differ in it may
    /// not be running together.
    way: u64,
}

/// The state of one invocation.
#[derive(Clone, Debug, Default)]
struct Invocation {
    /// Its place in the workgroup, subgroup after subgroup, or its place in a quad.
    index: u32,
    is_helper: bool,
    is_demoted: bool,
    /// The position of its next instruction.
    next: usize,
    stack: Vec<Value>,
    memory: Vec<Value>,
    frames: Vec<Frame>,
    /// The enclosing loops, if invocations can meet, and switches, if subgroups can.
    iterations: Vec<Nest>,
    operands: OperandLog,
    pending: Pending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pause {
    /// It waits for other invocations, at a barrier, a derivative or a subgroup operation.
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
    references: References,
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
            references: References::default(),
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
    shared_block: Buffer,
    arrangement: Arrangement,
    uniforms: &'a Uniforms,
    buffers: Vec<&'a mut Buffer>,
    /// By block: its position in `buffers`. Several blocks may share a buffer.
    slots: Vec<Option<u16>>,
    /// Those of `buffers`, if the program follows references.
    bindings: Vec<Binding>,
    references: References,
    images: Vec<(u32, &'a mut Image)>,
    textures: &'a Textures<'a>,
    /// The invocation that is running.
    current: Invocation,
    /// Whether that is a helper which runs without its quad.
    is_lone_helper: bool,
    /// Finished invocations, whose allocations the next ones take over.
    spare: Vec<Invocation>,
    /// The cells that the output arguments of the current call have written.
    copied_out: FxHashSet<Cell>,
    races: Races,
    instances: Instances,
    aliases: Aliases,
    journal: &'a mut Journal,
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program,
        resources: &'a mut Resources,
        State { constants, current, spare, races, instances, aliases, references }: State,
        journal: &'a mut Journal,
    ) -> Self {
        let Resources { buffers, images, uniforms, .. } = resources;
        let slot = |binding| buffers.keys().position(|&bound| bound == binding).map(|it| it as u16);
        Self {
            program,
            stage: Stage::Compute,
            groups: [0; 3],
            group: [0; 3],
            constants,
            shared: Vec::new(),
            shared_block: Buffer::default(),
            arrangement: Arrangement::default(),
            references,
            bindings: match program.code.follows_references {
                true => buffers.keys().copied().collect(),
                false => Vec::new(),
            },
            uniforms,
            slots: program.blocks().iter().map(|block| slot(block.binding)).collect(),
            buffers: buffers.values_mut().collect(),
            images: images.iter_mut().map(|(&unit, image)| (unit, image)).collect(),
            textures: &|_| None,
            current,
            is_lone_helper: false,
            spare,
            copied_out: FxHashSet::default(),
            races,
            instances,
            aliases,
            journal,
        }
    }

    fn into_state(self) -> State {
        let Self { constants, current, spare, races, instances, aliases, references, .. } = self;
        State { constants, current, spare, races, instances, aliases, references }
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

    /// The span of the instruction that is running.
    fn span(&self) -> Span {
        self.program.code.spans[self.current.next - 1]
    }

    /// Makes the current invocation a new one. The code itself takes the values of its variables.
    fn start(&mut self, index: u32, entry: u32) {
        let current = &mut self.current;
        (current.index, current.next, current.pending) =
            (index, entry as usize, Pending::default());
        // `discard` leaves these as they are.
        current.stack.clear();
        current.frames.clear();
        current.iterations.clear();
        current.operands.clear();
        current.memory.resize(self.program.code.private_size as usize, Value::ZERO);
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

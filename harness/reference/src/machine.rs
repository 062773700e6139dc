//! Runs the workgroups of a dispatch, one invocation at a time from barrier to barrier.

mod atomic;
mod execute;
mod images;
mod journal;
mod memory;
mod order;
mod races;

use rustc_hash::FxHashSet;
use shakedown_syntax::Span;

use crate::code::{MAX_CELLS, Writes};
use crate::hazard::{Cause, Hazard, Reason};
use crate::image::Image;
use crate::program::Program;
use crate::resources::{Binding, Buffer, Resources};
use crate::run::{Options, Run, Verdict};
use crate::value::Value;
use journal::Journal;
use memory::Cell;
use order::OperandLog;
use races::{Contended, Races};

/// `Err` ends the dispatch.
type Flow<T = ()> = Result<T, Verdict>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frame {
    return_to: usize,
    /// How many loops enclose the call.
    loops: usize,
}

/// The state of one invocation.
#[derive(Debug, Default)]
struct Invocation {
    /// Its `gl_LocalInvocationIndex`.
    index: u32,
    /// The position of its next instruction.
    next: usize,
    stack: Vec<Value>,
    memory: Vec<Value>,
    frames: Vec<Frame>,
    /// The iteration that each enclosing loop is in, if the program has barriers.
    iterations: Vec<u32>,
    operands: OperandLog,
    pending: Writes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pause {
    Barrier,
    Halt,
}

struct Machine<'a> {
    program: &'a Program,
    groups: [u32; 3],
    group: [u32; 3],
    constants: Vec<Value>,
    shared: Vec<Value>,
    buffers: Vec<&'a mut Buffer>,
    /// By block: its position in `buffers`. Several blocks may share a buffer.
    slots: Vec<Option<usize>>,
    images: Vec<(u32, &'a mut Image)>,
    /// The invocation that is running.
    current: Invocation,
    /// Finished invocations, whose allocations the next ones take over.
    spare: Vec<Invocation>,
    /// The cells that the output arguments of the current call have written.
    copied_out: FxHashSet<Cell>,
    races: Races<'a>,
    journal: &'a mut Journal,
}

pub(crate) fn dispatch(
    program: &Program,
    resources: &mut Resources,
    groups: [u32; 3],
    options: Options,
) -> Run {
    for block in program.blocks() {
        if !matches!(block.binding, Binding::Storage(_)) {
            let buffer = resources.buffers.entry(block.binding);
            let buffer = buffer.or_insert_with(|| Buffer::new(block.size));
            // Several uniforms share a buffer of counters.
            if matches!(block.binding, Binding::Counters(_)) && buffer.size() < block.size {
                buffer.words.resize(block.size as usize / 4, Value::ZERO);
            }
        }
    }
    let is_parallel = (program.local_size, groups) != ([1; 3], [1; 3]);
    let before = (is_parallel && program.code.uses_atomic_results).then(|| resources.clone());
    let mut contended = Contended::default();
    let mut journal = Journal::new(options, &program.code);
    // The first invocation cannot know that a later one competes for an atomic's result. If one
    // did, the dispatch starts again with that knowledge.
    loop {
        let races = Races::new(is_parallel, groups == [1; 3], &mut contended);
        let ending = run_once(program, resources, groups, races, &mut journal);
        let must_repeat = std::mem::take(&mut contended.gave_wrong_result);
        match &before {
            Some(before) if must_repeat && ending.is_ok() => resources.clone_from(before),
            _ => return journal.finish(ending, &program.code.statements),
        }
        journal.restart();
    }
}

fn run_once<'a>(
    program: &'a Program,
    resources: &'a mut Resources,
    groups: [u32; 3],
    races: Races<'a>,
    journal: &'a mut Journal,
) -> Flow {
    let Resources { buffers, images, uniforms } = resources;
    let slot = |binding| buffers.keys().position(|&bound| bound == binding);
    let mut machine = Machine {
        program,
        groups,
        group: [0; 3],
        constants: program.code.constants.clone(),
        shared: Vec::new(),
        slots: program.blocks().iter().map(|block| slot(block.binding)).collect(),
        buffers: buffers.values_mut().collect(),
        images: images.iter_mut().map(|(&unit, image)| (unit, image)).collect(),
        current: Invocation::default(),
        spare: Vec::new(),
        copied_out: FxHashSet::default(),
        races,
        journal,
    };
    machine.start(0, 0);
    machine.execute()?;
    for uniform in &program.interface.uniforms {
        let size = program.interface.shapes[uniform.shape].size;
        for (&index, scalar) in uniforms.get(&uniform.name).iter().flat_map(|set| set.range(..size))
        {
            machine.constants[(uniform.offset + index) as usize] =
                scalar.value().unwrap_or_else(|fault| Value::from_fault(fault, Span::default()));
        }
    }
    if groups.contains(&0) {
        return Ok(());
    }
    for z in 0..groups[2] {
        for y in 0..groups[1] {
            for x in 0..groups[0] {
                machine.group = [x, y, z];
                machine.run_group()?;
            }
        }
    }
    Ok(())
}

impl Machine<'_> {
    /// The span of the instruction that is running.
    fn span(&self) -> Span {
        self.program.code.spans[self.current.next - 1]
    }

    /// Makes the current invocation a new one. The code itself takes the values of its variables.
    fn start(&mut self, index: u32, entry: u32) {
        let current = &mut self.current;
        (current.index, current.next, current.pending) = (index, entry as usize, Writes::default());
        current.memory.resize(self.program.code.private_size as usize, Value::ZERO);
    }

    fn run_group(&mut self) -> Flow {
        let code = &self.program.code;
        self.shared.clear();
        for &(span, end) in &code.shared {
            self.journal.burn(end - self.shared.len() as u32, span)?;
            let unset = Hazard { cause: Cause::UninitializedShared, span, declaration: None };
            self.shared.resize(end as usize, Value::Undefined(unset));
        }
        self.races.start_group();
        let count = self.program.local_size.into_iter().fold(1, u32::saturating_mul);
        let mut waiting = Vec::new();
        for index in 0..count {
            self.start(index, code.entry);
            self.run_to_barrier(&mut waiting)?;
        }
        let mut running = count as usize;
        while let Some(first) = waiting.first() {
            let elsewhere = |other: &Invocation| {
                (other.next, &other.frames, &other.iterations)
                    != (first.next, &first.frames, &first.iterations)
            };
            if waiting.len() < running || waiting.iter().any(elsewhere) {
                self.journal.damage(Cause::DivergentBarrier, code.spans[first.next - 1])?;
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
        if self.execute()? == Pause::Barrier {
            let size = self.current.memory.len() + self.current.stack.len();
            if (waiting.len() + 1) * size > MAX_CELLS as usize {
                return Err(self.journal.give_up(Reason::Memory, self.span()));
            }
            let next = self.spare.pop().unwrap_or_default();
            waiting.push(std::mem::replace(&mut self.current, next));
        }
        Ok(())
    }
}

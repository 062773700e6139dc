//! Translates functions to flat code: slots for values, and jumps for control flow.

mod descriptor;
mod device;
mod instruction;
mod place;
mod ports;
mod request;
mod sizes;
mod specialized;
mod subgroup;
mod transfer;
mod variable;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::code::{Action, BufferKind, Code, INPUT_STRIDE, INPUTS, LaneRange, Request, Slot};
use super::{MAX_LANES, Setup, Trap};
use crate::{
    BlockId, ConstantId, Construct, Field, Function, FunctionId, GlobalId, Jump, Lane, Layouts,
    Operand, Shader, SpecId, Storage, Type, Value,
};
use descriptor::Marked;
use sizes::Sizes;
use variable::Variable;

type Translated<T = ()> = Result<T, Trap>;

/// How to call a function that has been translated.
#[derive(Clone, Copy)]
struct Callable {
    start: u32,
    /// All of them, end to end.
    parameters: LaneRange,
    result: LaneRange,
    /// Whether invocations meet in it.
    has_meetings: bool,
}

/// What lasts from one function to the next. Constants and globals get slots on first use.
struct Translator<'a> {
    shader: &'a Shader,
    setup: Option<&'a Setup>,
    code: Code,
    sizes: Sizes<'a>,
    /// Made when the first block is met.
    layouts: OnceCell<Layouts<'a>>,
    /// For shared variables, which grow with their specialised lengths.
    shared_layouts: OnceCell<Layouts<'a>>,
    /// Where all shared blocks start, once one is met.
    shared_blocks: Option<u32>,
    callables: FxHashMap<FunctionId, Callable>,
    specs: FxHashMap<SpecId, LaneRange>,
    constants: FxHashMap<ConstantId, LaneRange>,
    variables: FxHashMap<GlobalId, Variable>,
    /// The first of the scalar places of each kind of field, keyed with offset 0.
    first_places: FxHashMap<(BufferKind, Field), u32>,
    /// Whether a pipeline binds arrays of images or samplers, so that a handle may not be uniform.
    has_arrays_of_handles: bool,
    /// Gives private variables and outputs their first values.
    prologue: Vec<Action>,
    /// The slots so far. The code's frame catches up only when a constant is put in it.
    frame_size: u32,
    /// Lanes and scalar places so far, to be kept below [`MAX_LANES`].
    reserved: usize,
}

/// Code that calls `root` and halts.
pub(super) fn translate(
    shader: &Shader,
    root: FunctionId,
    setup: Option<&Setup>,
) -> Translated<Code> {
    let mut translator = Translator {
        shader,
        setup,
        code: Code::default(),
        sizes: Sizes::new(shader, setup.map_or(&[], |it| &it.specializations))?,
        shared_layouts: OnceCell::new(),
        shared_blocks: None,
        specs: FxHashMap::default(),
        has_arrays_of_handles: setup.is_some()
            && shader.globals.iter().any(|(_, it)| {
                it.storage == Storage::Uniform && shader.types.array_element(it.ty).is_some()
            }),
        layouts: OnceCell::new(),
        callables: FxHashMap::default(),
        constants: FxHashMap::default(),
        variables: FxHashMap::default(),
        first_places: FxHashMap::default(),
        prologue: Vec::new(),
        frame_size: 0,
        reserved: 0,
    };
    translator.allocate((INPUTS.len() * INPUT_STRIDE) as u32)?;
    let functions = shader.callees_first([root]).map_err(|_| Trap::Malformed("it is recursive"))?;
    translator.code.local_size = translator.local_size()?;
    // Most values take an action or two, and as many slots.
    let values: usize = functions.iter().map(|&id| shader.functions[id].value_arena().len()).sum();
    translator.code.actions.reserve(2 * values);
    translator.code.frame.reserve(2 * values);
    for id in functions {
        let callable = Body::new(&mut translator, &shader.functions[id])?.translate()?;
        translator.callables.insert(id, callable);
    }
    translator.fill_frame();
    let Callable { start, parameters, result, .. } = translator.callables[&root];
    let mut code = Code { entry: translator.position(), parameters, result, ..translator.code };
    code.actions.extend(translator.prologue);
    code.actions.extend([Action::Call(start), Action::Halt]);
    Ok(code)
}

impl Translator<'_> {
    fn position(&self) -> u32 {
        self.code.actions.len() as u32
    }

    fn local_size(&self) -> Translated<Option<[u32; 3]>> {
        let mut sizes = self.shader.layout.local_size;
        for (size, id) in sizes.iter_mut().flatten().zip(self.shader.layout.local_size_ids) {
            *size = id.map_or(Ok(*size), |id| self.sizes.spec_size(self.shader, id))?;
        }
        Ok(sizes)
    }

    fn reserve(&mut self, count: u32) -> Translated {
        self.reserved = self.reserved.saturating_add(count as usize);
        if self.reserved > MAX_LANES { Err(Trap::TooLarge) } else { Ok(()) }
    }

    /// New slots in the frame.
    fn allocate(&mut self, count: u32) -> Translated<LaneRange> {
        self.reserve(count)?;
        let span = LaneRange { start: self.frame_size, count };
        self.frame_size += count;
        Ok(span)
    }

    /// Makes the code's frame as long as the slots that have been given out.
    fn fill_frame(&mut self) {
        self.code.frame.resize(self.frame_size as usize, Lane::POISON);
    }

    fn allocate_for(&mut self, types: impl Iterator<Item = Type>) -> Translated<LaneRange> {
        self.allocate(types.map(|ty| self.sizes.lanes(ty)).fold(0, u32::saturating_add))
    }

    /// A slot that always holds `lane`.
    fn literal(&mut self, lane: Lane) -> Translated<Slot> {
        let slot = self.allocate(1)?.start;
        self.fill_frame();
        self.code.frame[slot as usize] = lane;
        Ok(slot)
    }
}

fn copy(to: Slot, from: LaneRange) -> Action {
    if from.count == 1 { Action::Move { to, from: from.start } } else { Action::Copy { to, from } }
}

/// What the translation knows of one block.
#[derive(Clone, Default)]
struct BlockInfo {
    start: u32,
    /// For the first block of a loop in which invocations meet, where jumps back to it go.
    latch: Option<u32>,
    /// The slots of all its phis.
    phis: LaneRange,
    /// The phis of its successors, each with what it takes from this block.
    feeds: Vec<(Value, Operand)>,
}

/// Translates one function.
struct Body<'t, 'a> {
    outer: &'t mut Translator<'a>,
    function: &'a Function,
    callable: Callable,
    /// By index of parameter, local, value and block.
    parameters: Vec<LaneRange>,
    locals: Vec<LaneRange>,
    values: Vec<Option<LaneRange>>,
    blocks: Vec<BlockInfo>,
    /// Actions whose target is the start of a block, to be filled in at the end.
    jumps: Vec<(u32, BlockId)>,
    /// The latest action at which invocations meet, or that calls a function where they do.
    last_meeting: Option<u32>,
    marked: Marked,
}

impl<'t, 'a> Body<'t, 'a> {
    fn new(outer: &'t mut Translator<'a>, function: &'a Function) -> Translated<Self> {
        if !function.defined {
            return Err(Trap::Malformed("it calls a function that has no body"));
        }
        let callable = Callable {
            start: outer.position(),
            parameters: outer.allocate_for(function.parameters.iter().copied())?,
            result: outer.allocate(outer.sizes.lanes(function.result))?,
            has_meetings: false,
        };
        let all_locals = outer.allocate_for(function.locals.iter().map(|(_, local)| local.ty))?;
        if all_locals.count > 0 {
            outer.code.actions.push(Action::Poison(all_locals));
        }
        let mut locals = vec![LaneRange::default(); function.locals.slot_count()];
        let mut next_local = outer.sizes.splitter(all_locals);
        for (id, local) in function.locals.iter() {
            locals[id.index()] = next_local(local.ty);
        }
        drop(next_local);
        let parameters = function.parameters.iter().copied();
        Ok(Self {
            parameters: parameters.map(outer.sizes.splitter(callable.parameters)).collect(),
            outer,
            function,
            callable,
            locals,
            values: vec![None; function.value_arena().slot_count()],
            blocks: vec![BlockInfo::default(); function.block_arena().slot_count()],
            jumps: Vec::new(),
            last_meeting: None,
            marked: Marked::default(),
        })
    }

    fn translate(mut self) -> Translated<Callable> {
        let function = self.function;
        self.refuse_cooperative_matrices()?;
        function.blocks().try_for_each(|block| self.place_phis(block))?;
        let mut blocks = function.blocks().peekable();
        while let Some(block) = blocks.next() {
            if let Some(header) = self.loop_to_latch(block) {
                self.add_latch(header);
            }
            self.blocks[block.index()].start = self.outer.position();
            // The block before an if has two ways out, so their copies wait until here.
            if let &[before] = function[block].predecessors()
                && function[before].successors().count() == 2
            {
                self.feed_phis(before, block)?;
            }
            function.instructions(block).try_for_each(|value| self.instruction(value))?;
            // A latch may come between two blocks.
            let following = blocks.peek().copied().filter(|&it| self.loop_to_latch(it).is_none());
            self.leave(block, following)?;
        }
        for (position, block) in self.jumps {
            if let Action::Goto(target) | Action::Branch { otherwise: target, .. } =
                &mut self.outer.code.actions[position as usize]
            {
                let BlockInfo { start, latch, .. } = self.blocks[block.index()];
                *target = latch.filter(|_| start <= position).unwrap_or(start);
            }
        }
        Ok(Callable { has_meetings: self.last_meeting.is_some(), ..self.callable })
    }

    /// The first block of the loop just before `block`, if invocations meet in that loop.
    fn loop_to_latch(&self, block: BlockId) -> Option<BlockId> {
        let meeting = self.last_meeting?;
        let Construct::Loop(id) = self.function[block].previous()? else { return None };
        Some(self.function[id].body().first).filter(|it| self.blocks[it.index()].start <= meeting)
    }

    /// Ends a loop with the one way back to its start, so that all begin each round together.
    fn add_latch(&mut self, header: BlockId) {
        self.blocks[header.index()].latch = Some(self.outer.position());
        self.ask(Request::Wait);
        let start = self.blocks[header.index()].start;
        self.emit(Action::Goto(start));
        self.outer.code.loops.push(start..self.outer.position());
    }

    fn emit(&mut self, action: Action) {
        self.outer.code.actions.push(action);
    }

    fn emit_jump(&mut self, action: Action, target: BlockId) {
        self.jumps.push((self.outer.position(), target));
        self.emit(action);
    }

    /// The slots of an operand.
    #[inline]
    fn span(&mut self, operand: Operand) -> Translated<LaneRange> {
        match operand {
            Operand::Constant(constant) => self.outer.constant(constant),
            Operand::Value(value) => match self.values[value.index()] {
                Some(span) => Ok(span),
                None => self.place_value(value),
            },
        }
    }

    fn place_value(&mut self, value: Value) -> Translated<LaneRange> {
        let span = self.outer.allocate(self.outer.sizes.lanes(self.function[value].ty()))?;
        self.values[value.index()] = Some(span);
        Ok(span)
    }

    fn slot(&mut self, operand: Operand) -> Translated<Slot> {
        Ok(self.span(operand)?.start)
    }

    fn type_of(&self, operand: Operand) -> Type {
        self.outer.shader.type_of(self.function, operand)
    }

    fn place_phis(&mut self, block: BlockId) -> Translated {
        let function = self.function;
        let all = self.outer.allocate_for(function.phis(block).map(|phi| function[phi].ty()))?;
        self.blocks[block.index()].phis = all;
        let mut next_phi = self.outer.sizes.splitter(all);
        for phi in function.phis(block) {
            self.values[phi.index()] = Some(next_phi(function[phi].ty()));
            for (predecessor, source) in function[phi].phi_sources() {
                self.blocks[predecessor.index()].feeds.push((phi, source));
            }
        }
        Ok(())
    }

    /// The copies of one edge. Phis change all at once, so a source that is itself a phi of the
    /// target is saved before any is written.
    fn feed_phis(&mut self, from: BlockId, target: BlockId) -> Translated {
        let written = self.blocks[target.index()].phis.range();
        let mut copies = Vec::new();
        for index in 0..self.blocks[from.index()].feeds.len() {
            let (phi, source) = self.blocks[from.index()].feeds[index];
            if self.function[phi].block() != target || source == phi.into() {
                continue;
            }
            let mut source = self.span(source)?;
            if written.contains(&(source.start as usize)) {
                let saved = self.outer.allocate(source.count)?;
                self.emit(copy(saved.start, source));
                source = saved;
            }
            copies.push(copy(self.slot(phi.into())?, source));
        }
        self.outer.code.actions.extend(copies);
        Ok(())
    }

    /// Takes control from the end of `block`, which the code of `following` comes after.
    fn leave(&mut self, block: BlockId, following: Option<BlockId>) -> Translated {
        let function = self.function;
        match (function.jump(block), function[block].next()) {
            (Some(Jump::Return), _) => self.emit(Action::Return),
            (Some(Jump::Discard), _) => self.emit(Action::Discard),
            (None, Some(Construct::If(id))) => {
                let condition = self.slot(function[id].condition())?;
                let branch = Action::Branch { condition, otherwise: 0 };
                self.emit_jump(branch, function[id].else_list().first);
            }
            (Some(Jump::Break | Jump::Continue) | None, _) => {
                let target = function[block].successors().next();
                let target = target.ok_or(Trap::Malformed("a block has no successor"))?;
                self.feed_phis(block, target)?;
                if target == function.exit() {
                    self.emit(Action::Poison(self.callable.result));
                    self.emit(Action::Return);
                } else if Some(target) != following {
                    self.emit_jump(Action::Goto(0), target);
                }
            }
        }
        Ok(())
    }
}

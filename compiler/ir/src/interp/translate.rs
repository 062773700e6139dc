//! Translates functions to flat code: slots for values, and jumps for control flow.

mod control;
mod descriptor;
mod device;
mod instruction;
mod intrinsic;
mod place;
mod ports;
mod request;
mod shared;
mod sizes;
mod specialized;
mod subgroup;
mod transfer;
mod variable;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::code::{Action, BufferKind, Code, INPUT_STRIDE, INPUTS, LaneRange, Slot};
use super::{MAX_LANES, Setup, Trap};
use crate::{
    BlockId, ConstantId, Field, Function, FunctionId, GlobalId, Lane, Layouts, Operand, Shader,
    SpecId, Storage, Type, Value,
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
}

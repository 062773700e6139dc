//! Finds the operations that feed a `precise` variable, by following values backwards through a
//! lowered function.
//!
//! As GLSL says, that stays within the function, and leaves out conditions and indices. It goes
//! through a call to its arguments.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_ir::{BlockId, Function, Instruction, Opcode, Operand, Root, Shader, Value};
use smallvec::{SmallVec, smallvec};

/// The steps that the search may take for each instruction. After those it no longer tells parts
/// apart, nor which stores reach a load, so it stays near linear and only finds more.
const STEPS_PER_INSTRUCTION: usize = 256;

/// A part of a value or variable. `None` stands for any index.
pub(crate) type Part = SmallVec<[Option<u32>; 4]>;

struct Search<'a> {
    shader: &'a Shader,
    function: &'a Function,
    steps_left: usize,
    stores: FxHashMap<Root, Vec<Value>>,
    pending: Vec<(Value, Part)>,
    seen: FxHashSet<(Value, Part)>,
    /// The parts of variables that are wanted at the end of a block, or with `None` everywhere.
    wanted: FxHashSet<(Root, Part, Option<BlockId>)>,
}

/// The instructions that compute something for these parts of values, in order.
pub(crate) fn feeders(
    shader: &Shader,
    function: &Function,
    stored: Vec<(Operand, Part)>,
) -> Vec<Value> {
    let mut search = Search {
        shader,
        function,
        steps_left: function.value_arena().len() * STEPS_PER_INSTRUCTION,
        stores: FxHashMap::default(),
        pending: Vec::new(),
        seen: FxHashSet::default(),
        wanted: FxHashSet::default(),
    };
    for (value, instruction) in function.value_arena().iter() {
        if let &Opcode::Store(root) = instruction.opcode() {
            search.stores.entry(root).or_default().push(value);
        }
    }
    stored.into_iter().for_each(|(operand, part)| search.want(operand, part));
    let mut is_feeder = vec![false; function.value_arena().slot_count()];
    while let Some((value, part)) = search.pending.pop() {
        is_feeder[value.index()] |= search.follow(value, part);
    }
    function.value_arena().handles().filter(|value| is_feeder[value.index()]).collect()
}

impl Search<'_> {
    fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn want(&mut self, operand: Operand, part: Part) {
        let Operand::Value(value) = operand else { return };
        let part = if self.step() { part } else { Part::new() };
        if self.seen.insert((value, part.clone())) {
            self.pending.push((value, part));
        }
    }

    /// Wants what `part` of `value` is made from. True if that computes, and does not just copy.
    fn follow(&mut self, value: Value, part: Part) -> bool {
        let instruction = &self.function[value];
        let operands = instruction.operands();
        let inside = |index| [index].into_iter().chain(part.iter().copied()).collect();
        let picked = part.first().copied().flatten();
        let is_picked = |index| picked.is_none_or(|picked| picked as usize == index);
        let has_part_for_each_operand =
            || self.shader.types.part_count(instruction.ty()) == Some(operands.len() as u32);
        match instruction.opcode() {
            &Opcode::Load(root) => {
                let place = self.path(instruction).chain(part).collect();
                self.want_stored(value, root, &place);
            }
            &Opcode::Extract(index) => self.want(operands[0], inside(Some(index))),
            Opcode::ExtractDynamic => self.want(operands[0], inside(None)),
            Opcode::Shuffle(swizzle) => {
                for (index, &source) in swizzle.components().iter().enumerate() {
                    if is_picked(index) {
                        self.want(operands[0], smallvec![Some(source.into())]);
                    }
                }
            }
            Opcode::Construct if !part.is_empty() && has_part_for_each_operand() => {
                for (_, &operand) in operands.iter().enumerate().filter(|it| is_picked(it.0)) {
                    self.want(operand, part[1..].into());
                }
            }
            Opcode::Phi(_) => operands.iter().for_each(|&it| self.want(it, part.clone())),
            Opcode::Parameter(_) | Opcode::Specialized(_) | Opcode::ArrayLength(_) => {}
            opcode => {
                let data =
                    if opcode.root().is_some() { instruction.path_and_data().1 } else { operands };
                data.iter().for_each(|&operand| self.want(operand, Part::new()));
                return *opcode != Opcode::Construct;
            }
        }
        false
    }

    fn path<'b>(&'b self, access: &'b Instruction) -> impl Iterator<Item = Option<u32>> + 'b {
        let known =
            |index: &Operand| self.shader.constants[index.constant()?].integer()?.try_into().ok();
        access.path_and_data().0.iter().map(known)
    }

    /// Wants what the stores that reach `load` put in `place`.
    fn want_stored(&mut self, load: Value, root: Root, place: &Part) {
        let function = self.function;
        let has_choice = self.stores.get(&root).is_some_and(|stores| stores.len() > 1);
        let mut starts = vec![(function[load].block(), function[load].previous())];
        'paths: while let Some((block, mut next)) = starts.pop() {
            if !has_choice || !self.step() {
                return self.want_every_store(root, place);
            }
            while let Some(value) = next {
                self.step();
                if *function[value].opcode() == Opcode::Store(root) && self.meet(value, place) {
                    continue 'paths;
                }
                next = function[value].previous();
            }
            for &before in function[block].predecessors() {
                if self.wanted.insert((root, place.clone(), Some(before))) {
                    starts.push((before, function[before].last()));
                }
            }
        }
    }

    fn want_every_store(&mut self, root: Root, place: &Part) {
        let place = if self.step() { place.clone() } else { Part::new() };
        if self.wanted.insert((root, place.clone(), None)) {
            for store in self.stores.get(&root).cloned().unwrap_or_default() {
                self.meet(store, &place);
            }
        }
    }

    /// Wants what `store` may put in `place`. True if it is sure to replace all of that.
    fn meet(&mut self, store: Value, place: &Part) -> bool {
        let store = &self.function[store];
        let written: Part = self.path(store).collect();
        let pairs = || written.iter().zip(place).map(|(&written, &read)| written.zip(read));
        if pairs().flatten().any(|(written, read)| written != read) {
            return false;
        }
        self.want(store.path_and_data().1[0], place.get(written.len()..).unwrap_or(&[]).into());
        written.len() <= place.len() && pairs().all(|pair| pair.is_some())
    }
}

//! Runs a loop on what is constant in it, to count its rounds and to measure what their copies
//! would cost once folded. Unlike a formula, this follows any counter, flag and exit.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_ir::{
    BlockId, Construct, Editor, Function, IfId, Lane, Lanes, LoopHint, LoopId, Op, Opcode, Operand,
    Root, Shader, Type, Value, WalkStep,
};
use smallvec::SmallVec;

use super::Rule;
use crate::control::{back_edges, falls_through};
use crate::rewrite::has_effect;

/// Bounds the time spent on running a loop with its constants.
const MAX_ROUNDS: usize = 64;
/// The most that all copies may cost before they are folded.
const MAX_COPIED_COST: usize = 4096;
/// The most that they may cost after that, unless the loop was as large.
const MAX_COST_FOR_INDICES: usize = 128;
/// Costs are counted in instructions of SPIR-V, with its labels, merges and branches.
const IF_COST: usize = 5;
const LOOP_COST: usize = 7;

/// The ifs whose outcome is known in one round.
pub(super) type Outcomes = Vec<(IfId, bool)>;

pub(super) struct Rounds {
    /// One entry for each round that may start.
    pub(super) outcomes: Vec<Outcomes>,
    pub(super) rule: Rule,
}

impl Rounds {
    pub(super) fn worth_unrolling(editor: &Editor<'_>, id: LoopId) -> Option<Self> {
        let (shader, function) = (editor.shader(), editor.function());
        let (body, before) = (function[id].body(), function.block_before(Construct::Loop(id)));
        let mut run = Run::new(shader, function, id);
        run.reached.insert(before);
        let mut inputs = run.inputs();
        if back_edges(function, id).next().is_none()
            || inputs.iter().all(|&input| input == Known::Nothing)
        {
            return None;
        }
        let (rolled, has_inner_loop) = measure(function, id)?;
        let has_continue =
            !falls_through(function, body) || back_edges(function, id).any(|it| it != body.last);
        let must_stay = has_continue || function[id].hints().contains(LoopHint::DontUnroll);
        // Without its branches a loop is worth being a little larger.
        let small = rolled + rolled / 4;
        let mut outcomes = Vec::new();
        loop {
            outcomes.push(run.round(&inputs));
            // Copies of inner loops could each be unrolled in turn, level after level.
            let for_indices = run.has_constant_index && !has_inner_loop;
            if run.cost > small.max(if for_indices { MAX_COST_FOR_INDICES } else { 0 }) {
                return None;
            }
            if !function[body.first].predecessors().iter().any(|it| run.reached.contains(it)) {
                break;
            }
            let previous = std::mem::replace(&mut inputs, run.inputs());
            let is_long =
                outcomes.len() == MAX_ROUNDS || (outcomes.len() + 1) * rolled > MAX_COPIED_COST;
            if must_stay || is_long || previous == inputs {
                return None;
            }
        }
        let rule = match outcomes.len() {
            1 => Rule::FirstRound,
            _ if run.cost <= small => Rule::Small,
            _ => Rule::ConstantIndex,
        };
        Some(Self { outcomes, rule })
    }
}

/// The cost of a loop and whether it holds another, unless it is too large to be copied.
fn measure(function: &Function, id: LoopId) -> Option<(usize, bool)> {
    let (mut total, mut has_inner_loop) = (LOOP_COST, false);
    for step in function.walk(function[id].body()) {
        has_inner_loop |= matches!(step, WalkStep::Loop(_));
        total += match step {
            WalkStep::Block(block) => {
                function.instructions(block).map(|it| cost(function, it)).sum()
            }
            WalkStep::If(_) => IF_COST,
            WalkStep::Loop(_) => LOOP_COST,
            WalkStep::Else(_) | WalkStep::End(_) => 0,
        };
        if total > MAX_COPIED_COST {
            return None;
        }
    }
    Some((total, has_inner_loop))
}

fn cost(function: &Function, value: Value) -> usize {
    let instruction = &function[value];
    usize::from(!matches!(instruction.opcode(), Opcode::Specialized(_)))
        + usize::from(
            instruction.opcode().root().is_some() && !instruction.path_and_data().0.is_empty(),
        )
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Nothing,
    /// It will fold, but its value is not followed.
    Constant,
    Scalar(Lane),
}

impl Known {
    fn truth(self) -> Option<bool> {
        match self {
            Self::Scalar(lane) => lane.bits().map(|bits| bits != 0),
            Self::Nothing | Self::Constant => None,
        }
    }
}

struct Run<'a> {
    shader: &'a Shader,
    function: &'a Function,
    id: LoopId,
    values: FxHashMap<Value, Known>,
    /// The blocks that this round may run.
    reached: FxHashSet<BlockId>,
    /// Of all rounds so far.
    cost: usize,
    has_constant_index: bool,
}

impl<'a> Run<'a> {
    fn new(shader: &'a Shader, function: &'a Function, id: LoopId) -> Self {
        let (values, reached) = Default::default();
        Self { shader, function, id, values, reached, cost: 0, has_constant_index: false }
    }

    /// What the header's phis give to the next round.
    fn inputs(&self) -> SmallVec<[Known; 8]> {
        let phis = self.function.phis(self.function[self.id].body().first);
        phis.map(|phi| self.merge(phi).0).collect()
    }

    fn round(&mut self, inputs: &[Known]) -> Outcomes {
        let (function, mut outcomes) = (self.function, Outcomes::new());
        let body = function[self.id].body();
        self.values.extend(function.phis(body.first).zip(inputs.iter().copied()));
        self.reached.clear();
        self.reached.insert(body.first);
        for block in function.blocks_in(body) {
            if !self.reached.contains(&block) {
                continue;
            }
            for value in function.instructions(block) {
                if block != body.first || !function[value].is_phi() {
                    let known = self.instruction(value);
                    self.values.insert(value, known);
                }
            }
            let mut skipped = None;
            match function[block].next() {
                Some(Construct::If(id)) => match self.get(function[id].condition()).truth() {
                    Some(outcome) => {
                        outcomes.push((id, outcome));
                        skipped = function[block].successors().nth(outcome.into());
                    }
                    None => self.cost += IF_COST,
                },
                Some(Construct::Loop(_)) => self.cost += LOOP_COST,
                None => {}
            }
            self.reached.extend(function[block].successors().filter(|&it| Some(it) != skipped));
        }
        outcomes
    }

    fn get(&self, operand: Operand) -> Known {
        match operand {
            Operand::Value(value) => self.values.get(&value).copied().unwrap_or(Known::Nothing),
            Operand::Constant(constant) => match self.shader.constants[constant].lanes() {
                Some(lanes) if lanes.len() == 1 => Known::Scalar(lanes[0]),
                _ => Known::Constant,
            },
        }
    }

    /// What a phi gives by the edges that were reached, and whether there is only one.
    fn merge(&self, phi: Value) -> (Known, bool) {
        let sources = self.function[phi].phi_sources();
        let mut sources = sources.filter(|(block, _)| self.reached.contains(block));
        let first = sources.next().map_or(Known::Nothing, |(_, operand)| self.get(operand));
        sources.fold((first, true), |(so_far, _), (_, operand)| {
            let agrees = so_far != Known::Constant && so_far == self.get(operand);
            (if agrees { so_far } else { Known::Nothing }, false)
        })
    }

    /// What is known of a result. Adds the instruction's cost, unless it will go.
    fn instruction(&mut self, value: Value) -> Known {
        let (function, instruction) = (self.function, &self.function[value]);
        let operands = instruction.operands();
        let (known, goes) = match instruction.opcode() {
            // The back edges of an inner loop have not been followed yet.
            Opcode::Phi(_) if function[instruction.block()].previous().is_none() => {
                (Known::Nothing, false)
            }
            Opcode::Phi(_) => self.merge(value),
            Opcode::Choose => match self.get(operands[0]).truth() {
                Some(first) => (self.get(operands[if first { 1 } else { 2 }]), true),
                None => (Known::Nothing, false),
            },
            &Opcode::Op(op) => self.operation(op, operands, instruction.ty()),
            Opcode::Construct
            | Opcode::Extract(_)
            | Opcode::Insert(_)
            | Opcode::ExtractDynamic
            | Opcode::InsertDynamic
            | Opcode::Shuffle(_)
                if self.are_constant(operands) =>
            {
                (Known::Constant, true)
            }
            call @ Opcode::Call(_)
                if !has_effect(self.shader, call) && self.are_constant(operands) =>
            {
                (Known::Constant, true)
            }
            Opcode::Load(Root::Local(_)) | Opcode::Store(Root::Local(_)) => {
                let path = instruction.path_and_data().0;
                self.has_constant_index |=
                    path.iter().any(|index| index.value().is_some()) && self.are_constant(path);
                (Known::Nothing, false)
            }
            _ => (Known::Nothing, false),
        };
        if !goes && known == Known::Nothing {
            self.cost += cost(function, value);
        }
        known
    }

    fn are_constant(&self, operands: &[Operand]) -> bool {
        operands.iter().all(|&operand| self.get(operand) != Known::Nothing)
    }

    fn operation(&self, op: Op, operands: &[Operand], ty: Type) -> (Known, bool) {
        if ty == Type::BOOL && matches!(op, Op::LogicalAnd | Op::LogicalOr) {
            let [left, right] = [operands[0], operands[1]].map(|operand| self.get(operand));
            for (one, other) in [(left, right), (right, left)] {
                if let Some(truth) = one.truth() {
                    return (if truth == (op == Op::LogicalOr) { one } else { other }, true);
                }
            }
        }
        if !self.are_constant(operands) {
            return (Known::Nothing, false);
        }
        let scalars = operands.iter().map(|&operand| match self.get(operand) {
            Known::Scalar(lane) => {
                Lanes::new(self.shader.type_of(self.function, operand).numeric()?, &[lane])
            }
            Known::Nothing | Known::Constant => None,
        });
        let scalars: Option<SmallVec<[Lanes; Op::MAX_ARITY]>> = scalars.collect();
        let result = scalars.and_then(|it| op.evaluate(&it)).filter(|lanes| lanes.len() == 1);
        (result.map_or(Known::Constant, |lanes| Known::Scalar(lanes[0])), true)
    }
}

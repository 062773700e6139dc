//! Moves what is the same in every round of a loop to before it, out of as many loops as it can.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use shakedown_ir::{
    BlockId, Construct, Cursor, Editor, Function, Opcode, Operand, Root, Shader, Storage, Value,
    WalkStep,
};

use crate::Fired;
use crate::control::{Positions, back_edges, tidy};
use crate::fired::rules;
use crate::rewrite::{each_function, has_effect, move_to};
use crate::speculation::{can_move, can_speculate};

rules! {
    /// An operation that does no harm if the loop would not have run it.
    Operation = "operation",
    /// Such a load, of a variable that the loop does not write.
    Load = "load",
    /// An instruction that may go wrong, but that the loop runs before any branch or effect.
    AlwaysRun = "always-run",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| {
        !editor.function().loop_arena().is_empty() && (tidy(editor) | hoist(editor, fired))
    })
}

/// A loop that can repeat, around the instruction at hand.
struct EnclosingLoop {
    before: BlockId,
    header: BlockId,
    positions: RangeInclusive<u32>,
}

fn hoist(editor: &mut Editor<'_>, fired: &mut Fired) -> bool {
    let function = editor.function();
    let (writes, mut loops, mut changed) =
        (Writes::new(editor.shader(), function), Vec::<EnclosingLoop>::new(), false);
    for step in function.walk(function.body()).collect::<Vec<_>>() {
        let function = editor.function();
        match step {
            WalkStep::Loop(id) if back_edges(function, id).next().is_some() => {
                let (body, before) =
                    (function[id].body(), function.block_before(Construct::Loop(id)));
                let positions = writes.positions.range(body);
                loops.push(EnclosingLoop { before, header: body.first, positions });
            }
            WalkStep::End(construct) => {
                loops.pop_if(|innermost| innermost.before == function.block_before(construct));
            }
            WalkStep::Block(block) if !loops.is_empty() => {
                let mut is_always_run = loops.last().is_some_and(|it| it.header == block);
                let mut next = function[block].first();
                while let Some(value) = next {
                    let instruction = &editor.function()[value];
                    next = instruction.next();
                    is_always_run &= !has_effect(editor.shader(), instruction.opcode());
                    if let Some((to, rule)) = target(editor, value, &loops, &writes, is_always_run)
                    {
                        move_to(editor, value, Cursor::End(to));
                        fired.rule(rule);
                        changed = true;
                    }
                }
            }
            _ => {}
        }
    }
    changed
}

/// The block before the outermost of `loops` that an instruction can leave.
fn target(
    editor: &Editor<'_>,
    value: Value,
    loops: &[EnclosingLoop],
    writes: &Writes,
    is_always_run: bool,
) -> Option<(BlockId, Rule)> {
    let (shader, function) = (editor.shader(), editor.function());
    if !can_move(shader, function, value) {
        return None;
    }
    let operands = function[value].operands().iter().copied().filter_map(Operand::value);
    let latest = operands.map(|it| writes.positions.of(function[it].block())).max().unwrap_or(0);
    let root = function[value].opcode().root();
    let varying = loops.partition_point(|around| {
        latest >= *around.positions.start()
            || root.is_some_and(|root| writes.may_change(shader, root, &around.positions))
    });
    let outermost = loops.get(varying)?;
    if can_speculate(shader, function, value) {
        return Some((outermost.before, if root.is_some() { Rule::Load } else { Rule::Operation }));
    }
    loops.last().filter(|_| is_always_run).map(|innermost| (innermost.before, Rule::AlwaysRun))
}

/// The positions of the blocks that write variables, in order.
struct Writes {
    positions: Positions,
    by_root: FxHashMap<Root, Vec<u32>>,
    calls: Vec<u32>,
}

impl Writes {
    fn new(shader: &Shader, function: &Function) -> Self {
        let positions = Positions::new(function);
        let (mut by_root, mut calls) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for value in function.values() {
            let opcode = function[value].opcode();
            let list = match (opcode, opcode.root()) {
                _ if !has_effect(shader, opcode) => continue,
                (_, Some(root)) => by_root.entry(root).or_default(),
                (Opcode::Call(_), _) => &mut calls,
                _ => continue,
            };
            list.push(positions.of(function[value].block()));
        }
        Self { positions, by_root, calls }
    }

    fn may_change(&self, shader: &Shader, root: Root, range: &RangeInclusive<u32>) -> bool {
        let any_in_range = |list: &Vec<u32>| {
            let first = list.partition_point(|position| position < range.start());
            list.get(first).is_some_and(|position| range.contains(position))
        };
        let callees_write =
            matches!(root, Root::Global(it) if shader.globals[it].storage == Storage::Private);
        self.by_root.get(&root).is_some_and(any_in_range)
            || (callees_write && any_in_range(&self.calls))
    }
}

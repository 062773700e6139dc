//! Checks copies of instructions, blocks, regions and bodies.

use shakedown_ir::{
    BlockId, BodyRemap, Cursor, EditError, Editor, Function, FunctionId, List, Opcode, Operand,
    RegionId, Shader, Value,
};

use super::Rule::{Equivalence, Isolation};
use super::side_by_side::{Item, Side, SideBySide, items};
use super::whole::defined;
use super::{Checked, Run, check_ownership, fingerprint};

#[derive(Clone, Copy)]
pub(super) enum Size {
    Body,
    Instruction,
    Block,
    Region,
}

/// One range of each function is copied for each of these.
const SIZES: [Size; 5] = [Size::Body, Size::Instruction, Size::Block, Size::Region, Size::Region];

/// A range of one list, which never starts at a phi.
#[derive(Clone, Copy)]
pub(super) struct Range {
    blocks: List,
    /// Its first instruction; `None` if it starts at the end of a block that holds only phis.
    from: Option<Value>,
    /// The instruction after it; `None` if it ends with its last block.
    until: Option<Value>,
}

impl Range {
    /// A range of this size, if `choice` leads to one.
    pub(super) fn pick(function: &Function, size: Size, mut choice: u32) -> Option<Self> {
        let mut below = |limit: usize| {
            choice = fingerprint(choice.to_le_bytes().into_iter());
            choice as usize % limit.max(1)
        };
        let code = |block| -> Vec<Value> {
            function.instructions(block).filter(|&value| !function[value].is_phi()).collect()
        };
        let whole =
            |blocks: List| Self { blocks, from: code(blocks.first).first().copied(), until: None };
        let blocks: Vec<BlockId> = function.blocks().collect();
        Some(match size {
            Size::Body => whole(function.body()),
            Size::Block => {
                let block = blocks[below(blocks.len())];
                whole(List { first: block, last: block })
            }
            Size::Instruction => {
                let values: Vec<Value> = blocks.into_iter().flat_map(code).collect();
                let &value = values.get(below(values.len()))?;
                let (block, until) = (function[value].block(), function[value].next());
                Self { blocks: List { first: block, last: block }, from: Some(value), until }
            }
            Size::Region => {
                let next = |&block: &BlockId| Some(function.block_after(function[block].next()?));
                let starts: Vec<_> = blocks.into_iter().filter(|it| next(it).is_some()).collect();
                let &first = starts.get(below(starts.len()))?;
                let ends: Vec<BlockId> = std::iter::successors(next(&first), next).collect();
                let last = ends[below(ends.len())];
                let (head, tail) = (code(first), code(last));
                let from = head.get(below(head.len())).copied();
                let until = tail.get(below(tail.len() + 1)).copied();
                Self { blocks: List { first, last }, from, until }
            }
        })
    }

    pub(super) fn cursors(self) -> (Cursor, Cursor) {
        let start = self.from.map_or(Cursor::End(self.blocks.first), Cursor::Before);
        (start, self.until.map_or(Cursor::End(self.blocks.last), Cursor::Before))
    }

    pub(super) fn items(self, function: &Function) -> Vec<Item> {
        let mut items = items(function, self.blocks);
        let position =
            |value| items.iter().position(|&item| Some(item) == Option::map(value, Item::Value));
        let (from, until) = (position(self.from), position(self.until));
        items.truncate(until.unwrap_or(items.len()));
        items.drain(1..from.unwrap_or(1 + function.phis(self.blocks.first).count()));
        items
    }
}

/// Replaces ranges of every function by their copies, which must change nothing.
pub(super) fn in_place(shader: &mut Shader, text: &str, run: Run) -> Checked {
    let mut choice = fingerprint(text.bytes());
    for size in SIZES {
        for id in defined(shader) {
            choice = choice.wrapping_add(1);
            let Some(range) = Range::pick(&shader.functions[id], size, choice) else { continue };
            let (start, end) = range.cursors();
            let editor = &mut Editor::new(shader, id);
            let (region, remap) = editor.clone_range(id, start, end, BodyRemap::default())?;
            check_region(editor.shader(), (id, range), (id, region), &remap, 0)?;
            replace(editor, range, region, &remap).map_err(|error| Equivalence.broken(error))?;
        }
        check_ownership(shader)?;
        Equivalence.reads_as(shader, text, "a copy cannot take the place of its source")?;
    }
    Equivalence.runs(shader, run)
}

pub(super) fn check_region(
    shader: &Shader,
    (source, range): (FunctionId, Range),
    (copy, region): (FunctionId, RegionId),
    body: &BodyRemap,
    substitutes: usize,
) -> Checked {
    let (source, copy) = (&shader.functions[source], &shader.functions[copy]);
    let mut copied = range.items(source);
    copied.retain(|&item| match item {
        Item::Value(value) => substitutes == 0 || !is_parameter(source, value),
        Item::Step(_) => true,
    });
    let source = Side { shader, function: source, items: copied };
    let copy = Side { shader, function: copy, items: items(copy, copy[region].list()) };
    SideBySide { source, copy, body, substitutes, across: None }.check()
}

/// Puts a copy where its source is, and deletes the source.
fn replace(
    editor: &mut Editor<'_>,
    range: Range,
    copy: RegionId,
    remap: &BodyRemap,
) -> Result<(), EditError> {
    for (old, &new) in remap.values.pairs() {
        if !editor.function()[old].uses().is_empty() {
            editor.replace_uses(old, new)?;
        }
    }
    let (start, end) = range.cursors();
    let source = editor.extract(start, end)?;
    editor.reinsert(copy, range.until.map_or(Cursor::End(range.blocks.first), Cursor::Before))?;
    editor.delete_region(source)
}

fn is_parameter(function: &Function, value: Value) -> bool {
    matches!(function[value].opcode(), Opcode::Parameter(_))
}

/// Copies each body into a new function, with substitutes for what it cannot share, as inlining
/// does. Then edits and drops the copies.
pub(super) fn into_other_functions(shader: &mut Shader, text: &str) -> Checked {
    let mut copies = Vec::new();
    for id in defined(shader) {
        let source = &shader.functions[id];
        let range = Range::pick(source, Size::Body, 0).expect("a function has a body");
        let mut host = Function::new("host", Vec::new(), source.result);
        host.defined = true;
        let mut substitutes = BodyRemap::default();
        for (local, declared) in source.locals.iter().rev() {
            let stand_in = shakedown_ir::Local::new("", declared.ty);
            substitutes.locals.insert(local, host.locals.add(stand_in));
        }
        let parameters = source.values().filter(|&value| is_parameter(source, value));
        for value in parameters.chain(source.phis(source.entry())) {
            let poison = shader.constants.poison(source[value].ty());
            substitutes.values.insert(value, Operand::Constant(poison));
        }
        let (count, host) = (substitutes.values.pairs().len(), shader.functions.add(host));
        let (start, end) = range.cursors();
        let (region, remap) = Editor::new(shader, host).clone_range(id, start, end, substitutes)?;
        copies.push((id, range, host, region, remap, count));
    }
    check_ownership(shader)?;
    for (id, range, host, region, remap, count) in &copies {
        check_region(shader, (*id, *range), (*host, *region), remap, *count)?;
        let editor = &mut Editor::new(shader, *host);
        let entry = Cursor::End(editor.function().entry());
        editor.reinsert(*region, entry).map_err(|error| Equivalence.broken(error))?;
    }
    Equivalence.valid(shader)?;
    for &(_, _, host, ..) in &copies {
        super::whole::empty(shader, host)?;
        shader.functions.remove(host).expect("it was added above");
    }
    Isolation.reads_as(shader, text, "deleting a copy changed its source")
}

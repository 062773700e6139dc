//! The steps that make a test smaller: fewer edits and forms, and less in the shader.

use std::iter::successors;
use std::ops::Range;

use shakedown_ir::{
    BlockId, Construct, Cursor, EditError, Editor, Function, Jump, List, Opcode, Operand, Type,
    Value, validate,
};
use shakedown_spirv::Subject;

use crate::translate::ScriptTranslator;
use crate::{CfgTest, EditedShader, PlanChoice, PlanLine, RunPlan, marks};

/// One way to make a test smaller, for [`CfgTest::simplified`].
#[derive(Clone, Debug)]
pub struct Simplification(Way);

#[derive(Clone, Debug)]
enum Way {
    /// Makes all edits, and the repairs after them, part of the shader.
    Finish,
    KeepFirstEdits(usize),
    /// Makes the others part of the shader.
    KeepLastEdits(usize),
    DropEdits(Range<usize>),
    /// With no edits, any function can be the one to edit, and the old one can go.
    EditOther(String),
    /// With no edits, the function at this position can take the place of the entry point.
    MakeEntry(usize),
    SkipCopies,
    /// Flags, lines and hints.
    DropMarks,
    DropPasses(Range<usize>),
    DropPlanLines(Range<usize>),
    /// Of the line of the plan at this position.
    FirstVariant(usize),
    Inputs(u32),
    /// Declarations, which no edit names by position.
    DropLines(Range<usize>),
    /// Of the function at this position.
    Change(usize, Change),
}

/// Blocks and instructions go by their positions in the text.
#[derive(Clone, Copy, Debug)]
enum Change {
    /// Deletes from the start of one block to the end of another in its list.
    Delete(usize, usize),
    /// Removes the construct after a block.
    RemoveConstruct(usize),
    /// Puts the list at this position of the construct after a block in its place, up to this
    /// cursor in its last block.
    Unwrap(usize, usize, fn(BlockId) -> Cursor),
    Remove(usize, Substitute),
}

/// What the uses of a removed instruction read instead.
#[derive(Clone, Copy, Debug)]
enum Substitute {
    Constant,
    Operand,
}

impl CfgTest {
    /// Whether its shader is valid before any edit.
    pub fn starts_valid(&self) -> bool {
        EditedShader::new(self).is_ok_and(|edited| validate(&edited.shader).is_ok())
    }

    /// What might make it smaller, large steps first.
    pub fn simplifications(&self) -> Vec<Simplification> {
        let Ok(EditedShader { shader, .. }) = EditedShader::new(self) else { return Vec::new() };
        let count = self.steps.len();
        let planned = self.plan.lines.len();
        let mut ways = vec![Way::DropPlanLines(0..planned), Way::Finish];
        ways.extend((0..count).map(Way::KeepFirstEdits));
        ways.extend((0..count).map(Way::KeepLastEdits));
        for length in (1..=count.min(2)).rev() {
            ways.extend((0..=count - length).map(|start| Way::DropEdits(start..start + length)));
        }
        ways.extend([Way::SkipCopies, Way::DropMarks]);
        let passes = self.pass_order.len();
        ways.extend((0..passes).map(|kept| Way::DropPasses(kept..passes)));
        ways.extend((0..passes).map(|index| Way::DropPasses(index..index + 1)));
        for length in
            successors(Some(planned / 2), |length| Some(length / 2)).take_while(|&it| it > 0)
        {
            let starts = (0..planned).step_by(length);
            ways.extend(starts.map(|start| Way::DropPlanLines(start..planned.min(start + length))));
        }
        if count == 0 {
            ways.extend((0..shader.functions.len()).map(Way::MakeEntry));
            ways.extend(shader.functions.iter().map(|it| Way::EditOther(it.1.name.clone())));
        }
        ways.extend(declarations(&self.shader).into_iter().rev().map(Way::DropLines));
        for changes in [changes_of_structure, changes_of_instructions] {
            for (position, (_, function)) in shader.functions.iter().enumerate() {
                ways.extend(changes(function).into_iter().map(|it| Way::Change(position, it)));
            }
        }
        // Last, since with fewer inputs a smaller shader is less likely to show the failure.
        ways.extend((1..self.plan.inputs).map(Way::Inputs));
        ways.extend((0..planned).map(Way::FirstVariant));
        ways.into_iter().map(Simplification).collect()
    }

    /// The test after one step, if that makes it smaller and leaves its shader valid.
    pub fn simplified(&self, Simplification(way): &Simplification) -> Option<Self> {
        let mut test = self.clone();
        match way {
            Way::Finish => {
                test.shader = EditedShader::finished(self).ok()?.to_string().trim().into();
                test.steps.clear();
            }
            Way::KeepFirstEdits(count) => test.steps.truncate(*count),
            Way::KeepLastEdits(count) => test = test.with_last_edits(*count),
            Way::DropEdits(dropped) => {
                test.steps = ScriptTranslator::new(self)?.translate(self, dropped)?
            }
            Way::EditOther(name) => {
                let old = format!("fn @{}(", self.function);
                let starts_old = |it: &Range<usize>| {
                    self.shader.lines().nth(it.start).is_some_and(|line| line.starts_with(&old))
                };
                let lines = declarations(&self.shader).into_iter().find(starts_old)?;
                (test.shader, test.function) = (without(&self.shader, &lines), name.clone());
            }
            Way::MakeEntry(position) => {
                let mut shader = EditedShader::new(self).ok()?.shader;
                let id = shader.functions.handles().nth(*position)?;
                let old = shader.entry_point.replace(id).filter(|&old| old != id)?;
                drop_signature(&mut Editor::new(&mut shader, id)).ok()?;
                shader.functions.remove(old).ok()?;
                validate(&shader).ok()?;
                test.function = shader.functions[id].name.clone();
                test.shader = shader.to_string().trim().into();
            }
            Way::DropMarks => {
                let mut shader = EditedShader::new(self).ok()?.shader;
                marks::remove(&mut shader, false);
                test.shader = shader.to_string().trim().into();
            }
            Way::SkipCopies => test.checks_copies = false,
            Way::DropPasses(dropped) => drop(test.pass_order.drain(dropped.clone())),
            Way::DropPlanLines(dropped) => drop(test.plan.lines.drain(dropped.clone())),
            Way::FirstVariant(position) => {
                if let PlanChoice::Form(_, variant) = &mut test.plan.lines[*position].choice {
                    *variant = 0;
                }
            }
            Way::Inputs(count) => test.plan.inputs = *count,
            Way::DropLines(lines) => test.shader = without(&self.shader, lines),
            Way::Change(function, change) => {
                let mut twins = ScriptTranslator::new(self)?;
                let shader = &mut twins.changed.shader;
                let id = shader.functions.handles().nth(*function)?;
                let before = anchors(&shader.functions[id]);
                apply(*change, &mut Editor::new(shader, id)).ok()?;
                // After edits, the plan counts blocks that are not here yet.
                if self.steps.is_empty() || shader.functions[id].name != self.function {
                    renumber(&mut test.plan, &before, &shader.functions[id]);
                }
                test.shader = shader.to_string().trim().into();
                test.steps = twins.translate(self, &(0..0))?;
            }
        }
        let shader = EditedShader::new(&test).ok()?.shader;
        test.plan.lines.retain(|line| line.function_in(&shader).is_some());
        (test.weight() < self.weight() && validate(&shader).is_ok()).then_some(test)
    }

    fn weight(&self) -> (usize, bool, usize, u32) {
        let lines = self.shader.lines().count() + self.pass_order.len() + self.plan.lines.len();
        let marks = self.shader.matches('!').count() as u32;
        let variants = self.plan.lines.iter().map(|line| match line.choice {
            PlanChoice::Form(_, variant) => variant,
            PlanChoice::Keep => 0,
        });
        (
            self.steps.len(),
            self.checks_copies,
            lines,
            self.plan.inputs + marks + variants.sum::<u32>(),
        )
    }
}

/// What a line of a plan holds on to while its function changes: each block, and what follows it.
fn anchors(function: &Function) -> Vec<(BlockId, Option<Construct>)> {
    function.blocks().map(|block| (block, function[block].next())).collect()
}

/// Makes the lines for a changed function follow their subjects, and drops those that have none.
fn renumber(plan: &mut RunPlan, before: &[(BlockId, Option<Construct>)], function: &Function) {
    let after = anchors(function);
    let number_of = |line: &PlanLine| {
        let &(block, next) = before.get(line.block)?;
        let of_construct = after.iter().position(|it| next.is_some() && it.1 == next);
        let of_block = after.iter().position(|it| it.0 == block);
        match line.choice {
            PlanChoice::Form(form, _) if form.subject() == Subject::Function => Some(0),
            _ => of_construct.or(of_block),
        }
    };
    plan.lines.retain_mut(|line| {
        line.function != function.name || number_of(line).map(|it| line.block = it).is_some()
    });
}

/// The lines of each function, local and other declaration of a printed shader.
fn declarations(shader: &str) -> Vec<Range<usize>> {
    let (mut found, mut function_start) = (Vec::new(), 0);
    for (number, line) in shader.lines().enumerate() {
        match line.split_whitespace().next() {
            Some("fn") if line.ends_with('{') => function_start = number,
            Some("fn" | "local" | "global" | "struct" | "spec" | "file") => {
                found.push(number..number + 1)
            }
            _ if line == "}" => found.push(function_start..number + 1),
            _ => {}
        }
    }
    found
}

fn without(text: &str, dropped: &Range<usize>) -> String {
    let kept = text.lines().enumerate().filter(|(number, _)| !dropped.contains(number));
    let mut lines: Vec<_> = kept.map(|(_, line)| line).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim().into()
}

fn changes_of_structure(function: &Function) -> Vec<Change> {
    let blocks: Vec<_> = function.blocks().collect();
    let mut changes = Vec::new();
    for (position, &block) in blocks.iter().enumerate() {
        let is_in_list = |other: &BlockId| function[*other].parent() == function[block].parent();
        let last = blocks.iter().rposition(is_in_list).unwrap_or(position);
        changes.push(Change::Delete(position, last));
        if let Some(construct) = function[block].next() {
            changes.extend([Change::RemoveConstruct(position), Change::Delete(position, position)]);
            let lists = lists(function, construct);
            let unwrap = |list, end: fn(BlockId) -> Cursor| Change::Unwrap(position, list, end);
            changes.extend((0..lists.len()).map(|list| unwrap(list, Cursor::BeforeJump)));
            let jumping =
                (0..lists.len()).filter(|&list| function.jump(lists[list].last).is_some());
            changes.extend(jumping.map(|list| unwrap(list, Cursor::End)));
        }
    }
    changes
}

fn changes_of_instructions(function: &Function) -> Vec<Change> {
    let both = |at| [Substitute::Constant, Substitute::Operand].map(|it| Change::Remove(at, it));
    (0..function.values().count()).rev().flat_map(both).collect()
}

fn lists(function: &Function, construct: Construct) -> Vec<List> {
    match construct {
        Construct::If(id) => vec![function[id].then_list(), function[id].else_list()],
        Construct::Loop(id) => vec![function[id].body()],
    }
}

fn apply(change: Change, editor: &mut Editor) -> Result<(), EditError> {
    let function = editor.function();
    let block = |position| function.blocks().nth(position).expect("it was counted");
    let construct = |position| function[block(position)].next().expect("it was seen");
    match change {
        Change::Delete(first, last) => {
            editor.delete(Cursor::Start(block(first)), Cursor::End(block(last)))
        }
        Change::RemoveConstruct(before) => editor.remove_construct(construct(before)),
        Change::Unwrap(before, list, end) => {
            let construct = construct(before);
            let List { first, last } = lists(function, construct)[list];
            let region = editor.extract(Cursor::Start(first), end(last))?;
            let place = Cursor::BeforeJump(editor.function().block_before(construct));
            editor.reinsert(region, place)?;
            editor.remove_construct(construct)
        }
        Change::Remove(position, substitute) => {
            let value = function.values().nth(position).expect("it was counted");
            remove(editor, value, substitute)
        }
    }
}

/// Makes a function take nothing and return nothing.
fn drop_signature(editor: &mut Editor) -> Result<(), EditError> {
    let id = editor.function_id();
    let function = &mut editor.shader_mut().functions[id];
    (function.parameters, function.passing, function.result) = (Vec::new(), Vec::new(), Type::Void);
    for value in editor.function().values().collect::<Vec<_>>() {
        let block = editor.function()[value].block();
        match editor.function()[value].opcode() {
            Opcode::Parameter(_) => remove(editor, value, Substitute::Constant)?,
            Opcode::Jump(Jump::Return) => {
                editor.remove_jump(block)?;
                editor.add_jump(block, Jump::Return, None)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn remove(editor: &mut Editor, value: Value, substitute: Substitute) -> Result<(), EditError> {
    let instruction = &editor.function()[value];
    let ty = instruction.ty();
    if instruction.uses().is_empty() {
        return editor.remove(value);
    }
    let fits = |operand: &Operand| editor.type_of(*operand) == ty && *operand != value.into();
    let operand = instruction.operands().iter().copied().find(fits);
    let replacement = match (substitute, operand, ty) {
        (Substitute::Operand, Some(operand), _) => operand,
        (Substitute::Operand, None, Type::BOOL) => editor.shader_mut().constants.bool(false).into(),
        (_, _, Type::BOOL) => editor.shader_mut().constants.bool(true).into(),
        (_, _, Type::INT) => editor.shader_mut().constants.int(1).into(),
        _ => editor.poison(ty),
    };
    editor.replace(value, replacement)
}

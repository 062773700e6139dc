//! Writes the body of a function. Values and blocks are numbered in text order.

use std::fmt::{self, Write};

use super::{Printer, Spellings};
use crate::{
    BlockId, Function, Instruction, LocalId, LoopHints, Opcode, Operand, Root, Site, Type, Value,
    WalkStep,
};

/// Deeper code is indented no further, so that the text stays linear in the function's size.
const WIDEST_INDENT: &str = "                                                                ";

/// The spellings of one function's contents.
pub(super) struct Body<'a> {
    function: &'a Function,
    locals: Spellings<'a, LocalId>,
    value_numbers: Vec<Option<u32>>,
    block_numbers: Vec<Option<u32>>,
}

impl<'a> Body<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let mut body = Self {
            function,
            locals: Spellings::new('$'),
            value_numbers: vec![None; function.values.slot_count()],
            block_numbers: vec![None; function.blocks.slot_count()],
        };
        for (id, local) in function.locals.iter() {
            body.locals.add(id, &local.name);
        }
        for (number, block) in (0..).zip(function.blocks()) {
            body.block_numbers[block.index()] = Some(number);
        }
        for (number, value) in
            (0..).zip(function.values().filter(|&it| function[it].ty != Type::Void))
        {
            body.value_numbers[value.index()] = Some(number);
        }
        body
    }

    fn block_number(&self, block: BlockId) -> Option<u32> {
        self.function.blocks.get(block).ok().and_then(|_| self.block_numbers[block.index()])
    }

    pub(super) fn label(&self, block: BlockId) -> String {
        let mut label = String::new();
        self.push_label(&mut label, block);
        label
    }

    fn push_label(&self, out: &mut String, block: BlockId) {
        match self.block_number(block) {
            Some(number) => push_numbered(out, 'b', number),
            None if block == self.function.exit => out.push_str("exit"),
            None => out.push('?'),
        }
    }

    fn push_value(&self, out: &mut String, value: Value) {
        match self.function.values.get(value).ok().and_then(|_| self.value_numbers[value.index()]) {
            Some(number) => push_numbered(out, '%', number),
            None => out.push_str("%?"),
        }
    }
}

/// Most of a listing is these, and `write!` takes several times as long over them.
fn push_numbered(out: &mut String, sigil: char, number: u32) {
    fn push_digits(out: &mut String, number: u32) {
        if number >= 10 {
            push_digits(out, number / 10);
        }
        out.push(char::from(b'0' + (number % 10) as u8));
    }
    out.push(sigil);
    push_digits(out, number);
}

impl<'a> Printer<'a> {
    pub(super) fn body(&mut self, function: &'a Function) -> fmt::Result {
        let body = &Body::new(function);
        for (id, local) in function.locals.iter() {
            write!(self.out, "  local {}: ", body.locals.get(id))?;
            self.ty(local.ty)?;
            self.out.push_str(if local.relaxed { " !relaxed\n" } else { "\n" });
        }
        let mut depth = 1;
        for step in function.walk(function.body) {
            depth -= usize::from(matches!(step, WalkStep::Else(_) | WalkStep::End(_)));
            self.indent(depth - usize::from(matches!(step, WalkStep::Block(_))));
            match step {
                WalkStep::Block(block) => self.block(body, block, depth)?,
                WalkStep::If(id) => {
                    self.out.push_str("if ");
                    self.operands(body, function[id].condition.list())?;
                    if let Some(hint) = function[id].hint {
                        write!(self.out, " !{}", hint.name())?;
                    }
                    self.out.push_str(" {");
                    self.end_body_line(body, Site::If(id))?;
                }
                WalkStep::Else(_) => self.out.push_str("} else {\n"),
                WalkStep::Loop(id) => self.loop_header(function[id].hints)?,
                WalkStep::End(_) => self.out.push_str("}\n"),
            }
            depth += usize::from(matches!(
                step,
                WalkStep::If(_) | WalkStep::Else(_) | WalkStep::Loop(_)
            ));
        }
        if self.error.is_some_and(|error| error.site == Site::Block(function.exit)) {
            self.block(body, function.exit, 1)?;
        }
        Ok(())
    }

    fn loop_header(&mut self, hints: LoopHints) -> fmt::Result {
        self.out.push_str("loop");
        for (hint, count) in hints.iter() {
            write!(self.out, " !{}", hint.name())?;
            count.iter().try_for_each(|count| write!(self.out, " {count}"))?;
        }
        self.out.write_str(" {\n")
    }

    fn marks(&mut self, instruction: &Instruction) -> fmt::Result {
        for (name, _) in instruction.flags().iter_names() {
            write!(self.out, " !{}", name.to_ascii_lowercase())?;
        }
        instruction
            .line()
            .iter()
            .try_for_each(|it| write!(self.out, " !line {} {}", it.file(), it.line()))
    }

    fn indent(&mut self, depth: usize) {
        self.out.push_str(&WIDEST_INDENT[..WIDEST_INDENT.len().min(2 * depth)]);
    }

    fn end_body_line(&mut self, body: &Body<'_>, site: Site) -> fmt::Result {
        let far_end = self.error.and_then(|error| error.violation.far_end());
        self.end_line(
            site,
            &far_end.map(|block| format!(": {}", body.label(block))).unwrap_or_default(),
        )
    }

    pub(super) fn block(&mut self, body: &Body<'_>, id: BlockId, depth: usize) -> fmt::Result {
        let block = &body.function[id];
        let mut predecessors = block.predecessors.clone();
        predecessors.sort_by_key(|&block| body.block_number(block));
        body.push_label(&mut self.out, id);
        self.out.push_str(": //");
        self.out.push_str(if predecessors.is_empty() { "" } else { " from" });
        for predecessor in predecessors {
            self.out.push(' ');
            body.push_label(&mut self.out, predecessor);
        }
        self.out.push_str(" to");
        for successor in block.successors() {
            self.out.push(' ');
            body.push_label(&mut self.out, successor);
        }
        self.end_body_line(body, Site::Block(id))?;
        for value in body.function.instructions(id) {
            self.indent(depth);
            self.instruction(body, value)?;
            self.marks(&body.function[value])?;
            self.end_body_line(body, Site::Instruction(value))?;
        }
        Ok(())
    }

    fn instruction(&mut self, body: &Body<'_>, value: Value) -> fmt::Result {
        let instruction = &body.function[value];
        if instruction.ty != Type::Void {
            body.push_value(&mut self.out, value);
            self.out.push_str(": ");
            self.ty(instruction.ty)?;
            self.out.push_str(" = ");
        }
        self.opcode(&instruction.opcode)?;
        if let Some(root) = instruction.opcode.root() {
            let (path, data) = instruction.path_and_data();
            self.place(body, root, path)?;
            self.out.push_str(if data.is_empty() { "" } else { ", " });
            return self.operands(body, data);
        }
        self.out.push_str(if instruction.operands().is_empty() { "" } else { " " });
        if !instruction.is_phi() {
            return self.operands(body, instruction.operands());
        }
        let mut sources: Vec<_> = instruction.phi_sources().collect();
        sources.sort_by_key(|&(block, _)| body.block_number(block));
        self.separated(sources, |printer, (block, operand)| {
            body.push_label(&mut printer.out, block);
            printer.out.push_str(": ");
            printer.operands(body, &[operand])
        })
    }

    fn opcode(&mut self, opcode: &Opcode) -> fmt::Result {
        match *opcode {
            // Most instructions are these, and `write!` is slow.
            Opcode::Op(op) => self.out.write_str(op.name()),
            Opcode::Call(callee) => write!(self.out, "{opcode} {}", self.functions.get(callee)),
            Opcode::Specialized(spec) => {
                write!(self.out, "{opcode} ")?;
                self.spec(spec)
            }
            _ => write!(self.out, "{opcode}"),
        }
    }

    fn place(&mut self, body: &Body<'_>, root: Root, path: &[Operand]) -> fmt::Result {
        self.out.push(' ');
        self.out.push_str(match root {
            Root::Global(global) => self.globals.get(global),
            Root::Local(local) => body.locals.get(local),
        });
        path.iter().try_for_each(|&index| {
            self.out.push('[');
            self.operands(body, &[index])?;
            self.out.write_str("]")
        })
    }

    fn operands(&mut self, body: &Body<'_>, operands: &[Operand]) -> fmt::Result {
        self.separated(operands, |printer, &operand| match operand {
            Operand::Value(value) => {
                body.push_value(&mut printer.out, value);
                Ok(())
            }
            Operand::Constant(constant) => printer.constant(constant),
        })
    }
}

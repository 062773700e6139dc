//! Reads the body of a function.

use super::marks::{branch_hint, loop_hints, marks};
use super::terms::TypeScope;
use super::{Names, Parser};
use crate::edit::Assembler;
use crate::text::lex::{Parsed, Token, Tokens};
use crate::{
    BlockId, Construct, Flags, FunctionId, IfId, Local, LocalId, Opcode, Operand, Root, Type, Value,
};

impl<'a> Parser<'a> {
    /// Reads up to and including the brace that closes the function.
    pub(super) fn body(&mut self, tokens: &mut Tokens<'a>, id: FunctionId) -> Parsed {
        let body = BodyParser {
            tokens,
            assembler: Assembler::body(&mut self.shader.functions[id], &mut self.shader.constants),
            scope: &mut self.scope,
            common_flags: self.common_flags,
            functions: &self.functions,
            locals: Names::default(),
            values: Names::default(),
            blocks: Names::default(),
            phis: Vec::new(),
        };
        body.run()
    }
}

struct BodyParser<'a, 'p> {
    tokens: &'p mut Tokens<'a>,
    assembler: Assembler<'p>,
    scope: &'p mut TypeScope<'a>,
    common_flags: Flags,
    functions: &'p Names<'a, FunctionId>,
    locals: Names<'a, LocalId>,
    values: Names<'a, Value>,
    blocks: Names<'a, BlockId>,
    phis: Vec<(Value, Vec<PhiSource<'a>>)>,
}

/// A label and an operand, either of which may be defined further down.
type PhiSource<'a> = (Token<'a>, Deferred<'a>);

enum Deferred<'a> {
    Constant(Operand),
    Value(Token<'a>),
}

/// A list whose closing brace is still to come.
enum OpenList {
    Then(IfId),
    Last(Construct),
}

impl<'a> BodyParser<'a, '_> {
    fn run(mut self) -> Parsed {
        let mut open = Vec::new();
        loop {
            if self.tokens.eat("}") {
                match open.pop() {
                    None => return self.complete_phis(),
                    Some(OpenList::Then(id)) if self.tokens.eat("else") => {
                        self.tokens.expect("{")?;
                        self.assembler.open_else(id);
                        open.push(OpenList::Last(Construct::If(id)));
                    }
                    Some(OpenList::Then(id)) => self.assembler.close(Construct::If(id)),
                    Some(OpenList::Last(construct)) => self.assembler.close(construct),
                }
            } else if self.tokens.eat("if") {
                let (condition, hint) = (self.operand()?, branch_hint(self.tokens)?);
                self.tokens.expect("{")?;
                open.push(OpenList::Then(self.assembler.open_if(condition, hint)));
            } else if self.tokens.eat("loop") {
                let hints = loop_hints(self.tokens)?;
                self.tokens.expect("{")?;
                open.push(OpenList::Last(Construct::Loop(self.assembler.open_loop(hints))));
            } else if self.tokens.eat("local") {
                let (spelling, name) = (self.tokens.peek(), self.tokens.name('$')?);
                let ty = self.scope.annotation(self.tokens)?;
                let local = Local { name, ty, relaxed: self.tokens.eat("!relaxed") };
                self.locals.define(spelling, self.assembler.function.locals.add(local))?;
            } else if self.tokens.peek().text.starts_with('%') {
                let name = self.tokens.take();
                let ty = self.scope.annotation(self.tokens)?;
                self.tokens.expect("=")?;
                let value = self.instruction(ty)?;
                self.values.define(name, value)?;
            } else if self.tokens.look_ahead(1).text == ":" {
                self.label()?;
            } else {
                self.instruction(Type::Void)?;
            }
        }
    }

    fn label(&mut self) -> Parsed {
        let (label, block) = (self.tokens.take(), self.assembler.block);
        self.tokens.expect(":")?;
        if self.assembler.function[block].first().is_some() {
            return Err(label.error("a label must come first in its block"));
        }
        self.blocks.define(label, block)
    }

    fn complete_phis(mut self) -> Parsed {
        for (phi, sources) in self.phis {
            let sources = sources.into_iter().map(|(label, operand)| {
                let operand = match operand {
                    Deferred::Constant(constant) => constant,
                    Deferred::Value(name) => self.values.get(name, "a value")?.into(),
                };
                Ok((self.blocks.get(label, "a block's label")?, operand))
            });
            self.assembler.complete_phi(phi, &sources.collect::<Parsed<Vec<_>>>()?);
        }
        Ok(())
    }

    fn instruction(&mut self, ty: Type) -> Parsed<Value> {
        let value = self.unmarked_instruction(ty)?;
        let instruction = &mut self.assembler.function.values[value];
        let is_arithmetic = matches!(instruction.opcode, Opcode::Op(_) | Opcode::Call(_));
        let common = if is_arithmetic { self.common_flags } else { Flags::empty() };
        instruction.marks = marks(self.tokens, common)?;
        Ok(value)
    }

    fn unmarked_instruction(&mut self, ty: Type) -> Parsed<Value> {
        let word = self.tokens.take();
        if word.text == "phi" {
            let sources = self.rest_of_line(word, Self::phi_source)?;
            let phi = self.assembler.reserve_phi(ty);
            self.phis.push((phi, sources));
            return Ok(phi);
        }
        let mut operands = Vec::new();
        let opcode = self.opcode(word, &mut operands)?;
        if opcode.root().is_some() {
            while self.tokens.eat(",") {
                operands.push(self.operand()?);
            }
        } else {
            operands = self.rest_of_line(word, Self::operand)?;
        }
        Ok(self.assembler.append(opcode, ty, &operands))
    }

    /// Items with commas between them; none unless the first is on the line of `word`.
    fn rest_of_line<T>(
        &mut self,
        word: Token<'_>,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let (first, mut items) = (self.tokens.peek(), Vec::new());
        if first.line == word.line && first.text != "}" && !first.text.starts_with('!') {
            items.push(item(self)?);
            while self.tokens.eat(",") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Reads what belongs to the opcode, and the path of its place if it has one.
    fn opcode(&mut self, word: Token<'_>, path: &mut Vec<Operand>) -> Parsed<Opcode> {
        if word.text == "call" {
            return self.functions.get(self.tokens.take(), "a function").map(Opcode::Call);
        }
        if word.text == "specialized" {
            return self.scope.spec(self.tokens).map(Opcode::Specialized);
        }
        match Opcode::access_named(word.text) {
            Some(access) => self.place(path).map(access),
            None => Opcode::named(word.text).ok_or_else(|| word.unexpected("an instruction")),
        }
    }

    fn place(&mut self, path: &mut Vec<Operand>) -> Parsed<Root> {
        let name = self.tokens.take();
        let root = if name.text.starts_with('$') {
            Root::Local(self.locals.get(name, "a declared variable")?)
        } else {
            Root::Global(self.scope.globals.get(name, "a declared variable")?)
        };
        while self.tokens.eat("[") {
            path.push(self.operand()?);
            self.tokens.expect("]")?;
        }
        Ok(root)
    }

    fn phi_source(&mut self) -> Parsed<PhiSource<'a>> {
        let label = self.tokens.take();
        self.tokens.expect(":")?;
        if self.tokens.peek().text.starts_with('%') {
            return Ok((label, Deferred::Value(self.tokens.take())));
        }
        Ok((label, Deferred::Constant(self.operand()?)))
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.tokens.peek().text.starts_with('%') {
            self.values.get(self.tokens.take(), "a value defined above").map(Operand::Value)
        } else {
            self.scope.constant(self.tokens, self.assembler.constants).map(Operand::Constant)
        }
    }
}

//! Writes a program as several objects that, once linked, do what it does.

use arbitrary::Unstructured;

use super::{Part, Printer};
use crate::ast::{Op, Program, Storage, VariableId};
use crate::choices::Choices;
use crate::{Stage, Version};

/// The object that holds each part of a program. The others declare only what they use.
#[derive(Clone, Debug)]
pub struct Spread {
    count: u8,
    /// Each function, block and variable outside a function takes one entry, by its index.
    homes: Vec<u8>,
    /// One object has every initialiser, since those of different objects run in no set order.
    initializers: u8,
    layouts: u8,
    /// Every declaration of a uniform has its initialiser.
    repeats_uniforms: bool,
}

impl Spread {
    /// A spread over two to four objects, which suits any program.
    pub fn new(input: &mut Unstructured) -> Self {
        let mut choices = Choices(input);
        let count = choices.within(2..=4);
        let mut object = || choices.within(0..=count - 1);
        let (initializers, layouts) = (object(), object());
        let homes = (0..7).map(|_| object()).collect();
        Self { count, initializers, layouts, homes, repeats_uniforms: false }
    }

    /// Mostly a spread, if the language allows one. Stages share so many uniforms that a linker which
    /// mishandles a lone initialiser would fail on every program, so that is kept for a few.
    pub fn for_graphics(input: &mut Unstructured, version: Version) -> Option<Self> {
        let draw = Choices(input).below(24);
        (!version.is_es() && !version.is_vulkan() && draw >= 8)
            .then(|| Self { repeats_uniforms: draw > 8, ..Self::new(input) })
    }

    /// Neighbours are apart even when the input has run out.
    fn home(&self, index: usize) -> u8 {
        ((usize::from(self.homes[index % self.homes.len()]) + index) % usize::from(self.count))
            as u8
    }
}

impl Program {
    /// The source of each object of a stage.
    pub fn objects(&self, stage: Stage, spread: &Spread) -> Vec<String> {
        (0..spread.count).filter_map(|object| self.object(stage, spread, object)).collect()
    }

    /// Printed from the end, since what comes later says what must be declared before it.
    fn object(&self, stage: Stage, spread: &Spread, object: u8) -> Option<String> {
        let mut printer = Printer::new(self, stage);
        let mut pieces = Vec::new();
        let functions = printer.code.functions();
        for id in functions.clone().filter(|id| spread.home(id.0 as usize) == object) {
            pieces.push(printer.piece(|printer| printer.function(id)) + "\n");
        }
        for id in functions {
            if printer.mentions(|op| matches!(op, Op::Call(callee) if callee == id)) {
                pieces.push(printer.piece(|printer| printer.signature(id)) + ";\n");
            }
        }
        for id in self.globals_of(&printer.code).into_iter().rev() {
            let initializes = object == spread.initializers && self[id].initializer.is_some();
            let repeats = spread.repeats_uniforms && self[id].storage == Storage::Uniform;
            if initializes || printer.uses(id) || spread.home(id.0 as usize) == object {
                pieces.push(
                    printer.piece(|printer| printer.shared_global(id, initializes || repeats)),
                );
            }
        }
        for (unit, (id, _)) in self.images.iter().enumerate() {
            if printer.uses(*id) || printer.code.uses(*id) && spread.home(id.0 as usize) == object {
                pieces.push(printer.piece(|printer| printer.image(unit)));
            }
        }
        for (index, bound) in self.textures.iter().enumerate() {
            if printer.uses(bound.variable) {
                pieces.push(printer.piece(|printer| printer.texture(index)));
            }
        }
        for (index, block) in self.blocks.iter().enumerate().rev() {
            let is_home = printer.code.declares(block) && spread.home(index) == object;
            if is_home || block.members.iter().any(|&member| printer.uses(member)) {
                pieces.push(printer.piece(|printer| printer.block(index, block)));
            }
        }
        pieces.push(printer.piece(Printer::structs));
        let needs_size = pieces.iter().any(|piece| piece.contains("gl_WorkGroupSize"));
        let all = needs_size || object == spread.layouts || pieces.iter().all(String::is_empty);
        pieces.push(printer.piece(|printer| printer.stage_layouts(all)));
        if pieces.iter().all(String::is_empty) {
            return None;
        }
        pieces.push(printer.piece(Printer::version));
        Some(pieces.into_iter().rev().collect())
    }
}

impl Printer<'_> {
    /// Takes the text that `print` writes.
    fn piece(&mut self, print: impl FnOnce(&mut Self)) -> String {
        print(self);
        std::mem::take(&mut self.listing.text)
    }

    /// Whether any piece so far has such an operation.
    fn mentions(&self, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.listing.parts.iter().any(
            |(_, part)| matches!(*part, Part::Expression(id) if is_wanted(self.program[id].op)),
        )
    }

    fn uses(&self, variable: VariableId) -> bool {
        self.mentions(|op| matches!(op, Op::Variable(used) if used == variable))
    }

    fn shared_global(&mut self, id: VariableId, initializes: bool) {
        let variable = &self.program[id];
        if initializes || variable.initializer.is_none() || variable.storage == Storage::Const {
            self.declaration(&[id]);
        } else {
            self.storage(variable);
            self.ty(variable.ty);
            self.show(format_args!(" {}", variable.name));
        }
        self.text(";\n");
    }
}

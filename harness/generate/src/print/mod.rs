//! Writes a program as GLSL, and remembers which part of the tree each piece of text came from.

mod declaration;
mod expression;
mod objects;
mod pools;
mod ports;
mod statement;
mod textures;

use std::fmt::{Display, Write};
use std::ops::Range;

use crate::ast::{Block, BlockKind, ExprId, FunctionId, Placement, Program, SizeStyle, VariableId};
use crate::descriptors::Slot;
use crate::drawing::{Stage, StageCode};
use crate::pool::Reach;
use crate::precision::Holder;
use crate::type_table::Member;

pub use objects::Spread;

/// A part of a program that can be repaired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub(crate) Part);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Expression(ExprId),
    Declaration(VariableId),
    Function(FunctionId),
}

/// The text of a program.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The shader, from `#version` on.
    pub text: String,
    /// Inner parts come before the parts that contain them.
    pub(crate) parts: Vec<(Range<usize>, Part)>,
    pub(crate) branches: Vec<Branch>,
}

/// Where the arms of an `if` are, or the body of a loop that may not be entered.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub(crate) condition: ExprId,
    pub(crate) start: usize,
    pub(crate) then: Range<usize>,
    /// Empty, at the end of `then`, if there is no `else`.
    pub(crate) otherwise: Range<usize>,
    /// The first arm ends with a jump.
    pub(crate) then_jumps: bool,
}

impl Listing {
    /// The innermost site whose text covers the bytes of `range`.
    pub fn site(&self, range: Range<usize>) -> Option<Site> {
        self.covering(range).next().map(Site)
    }

    /// The parts whose text covers the bytes of `range`, from the innermost.
    pub(crate) fn covering(&self, range: Range<usize>) -> impl Iterator<Item = Part> {
        let covers = move |text: &Range<usize>| text.start <= range.start && range.end <= text.end;
        self.parts.iter().filter(move |(text, _)| covers(text)).map(|&(_, part)| part)
    }
}

impl Program {
    /// A compute program as GLSL.
    pub fn listing(&self) -> Listing {
        self.stage_listing(Stage::Compute)
    }

    /// One of its stages as one object.
    pub fn stage_listing(&self, stage: Stage) -> Listing {
        let mut printer = Printer::new(self, stage);
        printer.program();
        printer.listing
    }
}

struct Printer<'a> {
    program: &'a Program,
    code: StageCode,
    listing: Listing,
    depth: usize,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, stage: Stage) -> Self {
        let listing = Listing { text: String::new(), parts: Vec::new(), branches: Vec::new() };
        Self { program, code: program.code_of(stage), listing, depth: 0 }
    }

    fn text(&mut self, text: &str) {
        self.listing.text.push_str(text);
    }

    fn show(&mut self, value: impl Display) {
        write!(self.listing.text, "{value}").expect("writing to a string cannot fail");
    }

    fn new_line(&mut self) {
        self.listing.text.push('\n');
        self.listing.text.extend(std::iter::repeat_n("  ", self.depth));
    }

    /// Records what `print` writes as the text of `part`.
    fn part(&mut self, part: Part, print: impl FnOnce(&mut Self)) {
        let text = self.measured(print);
        self.listing.parts.push((text, part));
    }

    /// The bytes that `print` writes.
    fn measured(&mut self, print: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.listing.text.len();
        print(self);
        start..self.listing.text.len()
    }

    fn separated<T: Copy>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, T)) {
        for (index, &item) in items.iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " });
            print(self, item);
        }
    }

    fn version(&mut self) {
        self.show(format_args!("#version {}\n", self.program.version));
        for extension in self.program.needs.extensions(self.code.stage) {
            self.show(format_args!("#extension {extension} : require\n"));
        }
        // Only there do the defaults of the language differ from `highp`.
        let needs_all = self.program.version.is_es() && self.code.stage == Stage::Fragment;
        for (ty, precision) in self.program.precisions.statements(needs_all) {
            self.show(format_args!("precision {precision} {ty};\n"));
        }
    }

    /// The layouts of the whole stage. One object has to have `all`; any may need that of the input.
    fn stage_layouts(&mut self, all: bool) {
        match self.code.layouts {
            Some([input, output]) if all => {
                self.show(format_args!("layout({input}) in;\nlayout({output}) out;\n"))
            }
            Some([input, _]) => self.show(format_args!("layout({input}) in;\n")),
            None if all && self.code.stage == Stage::Compute => self.local_size(),
            None => {}
        }
    }

    fn local_size(&mut self) {
        let mut qualifiers = Vec::new();
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let specialized = self.program.specialized_size.filter(|it| it.axis == axis);
            let size = specialized.map_or(self.program.local_size[axis], |it| it.default);
            if size > 1 || axis == 0 && specialized.is_none() {
                qualifiers.push(format!("local_size_{name} = {size}"));
            }
            qualifiers.extend(specialized.map(|it| format!("local_size_{name}_id = {}", it.id)));
        }
        self.show(format_args!("layout({}) in;\n\n", qualifiers.join(", ")));
    }

    fn structs(&mut self) {
        for (index, record) in (0..).zip(&self.program.types.structs) {
            self.show(format_args!("struct {} {{ ", record.name));
            for (at, member) in (0..).zip(&record.members) {
                self.member(member, Holder::Member(index, at));
            }
            self.text("};\n");
        }
    }

    /// One member of a struct, or of a block between stages.
    fn member(&mut self, member: &Member, holder: Holder) {
        self.precision(member.ty, [holder]);
        self.base(member.ty.base);
        self.show(format_args!(" {}", member.name));
        self.sizes(member.ty, SizeStyle::AfterName);
        self.text("; ");
    }

    fn image(&mut self, unit: usize) {
        let (variable, image) = &self.program.images[unit];
        let slot = image.slot.unwrap_or(Slot { set: 0, binding: unit as u32 });
        self.show(format_args!("layout({}, {slot}) ", image.format.qualifier));
        self.text(if image.is_read_only { "readonly " } else { "" });
        self.declaration(&[*variable]);
        self.text(";\n");
    }

    fn program(&mut self) {
        let program = self.program;
        self.version();
        self.stage_layouts(true);
        self.announce_nodes();
        self.structs();
        for (index, block) in program.blocks.iter().enumerate() {
            // Other blocks may hold references to nodes, which take no descriptor.
            if self.code.declares(block) || program.nodes(index).is_some() {
                self.block(index, block);
            }
        }
        for (unit, (variable, _)) in program.images.iter().enumerate() {
            if self.code.uses(*variable) {
                self.image(unit);
            }
        }
        for (index, bound) in program.textures.iter().enumerate() {
            if self.code.uses(bound.variable) {
                self.texture(index);
            }
        }
        for global in program.globals_of(&self.code) {
            self.declaration(&[global]);
            self.text(";\n");
        }
        let functions = self.code.functions();
        let (late, early): (Vec<_>, Vec<_>) = functions.partition(|&id| program[id].has_prototype);
        for &function in &late {
            self.signature(function);
            self.text(";\n");
        }
        for function in early.into_iter().chain(late.into_iter().rev()) {
            self.text("\n");
            self.part(Part::Function(function), |printer| printer.function(function));
            self.text("\n");
        }
    }

    fn block(&mut self, index: usize, block: &Block) {
        let slot = block.slot.unwrap_or(Slot { set: 0, binding: self.program.binding(index) });
        self.show(format_args!("layout({}", block.packing.qualifier()));
        self.text(if block.is_row_major { ", row_major" } else { "" });
        if let Some(align) = block.align {
            self.show(format_args!(", align = {align}"));
        }
        match block.kind {
            _ if self.program.nodes(index).is_some() => self.node_qualifiers(index),
            // piglit's runner binds uniform blocks by itself.
            BlockKind::Uniform if block.slot.is_none() => self.text(") uniform"),
            BlockKind::Uniform => self.show(format_args!(", {slot}) uniform")),
            BlockKind::PushConstants => self.text(", push_constant) uniform"),
            _ => self.show(format_args!(", {slot}) {}buffer", block.qualifier)),
        }
        self.show(format_args!(" {} {{\n", block.name));
        for &member in &block.members {
            self.text("  ");
            let Placement { offset, align, .. } = self.program[member].placement;
            for (name, value) in [("offset", offset), ("align", align)] {
                value.inspect(|value| self.show(format_args!("layout({name} = {value}) ")));
            }
            self.declaration(&[member]);
            self.text(";\n");
        }
        match &block.instance {
            Some(instance)
                if matches!(
                    self.program.reach(index),
                    Some(Reach::Descriptors { is_unsized: true })
                ) =>
            {
                self.show(format_args!("}} {instance}[];\n"));
            }
            Some(instance) if block.count > 1 => {
                self.show(format_args!("}} {instance}[{}];\n", block.count));
            }
            Some(instance) => self.show(format_args!("}} {instance};\n")),
            None => self.text("};\n"),
        }
    }

    fn signature(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.precision(function.result, [Holder::Result(id)]);
        self.ty(function.result);
        self.show(format_args!(" {}(", function.name));
        self.separated(&function.parameters, |printer, id| printer.declaration(&[id]));
        self.text(")");
    }

    fn function(&mut self, id: FunctionId) {
        let program = self.program;
        self.signature(id);
        self.text(if program[id].name == "main" { program.main_attribute } else { "" });
        self.text(" {");
        self.depth += 1;
        for parameter in program[id].parameters.iter().map(|&id| &program[id]) {
            if let Some(value) = parameter.initializer {
                self.new_line();
                self.show(format_args!("{} = ", parameter.name));
                self.argument(value);
                self.text(";");
            }
        }
        self.depth -= 1;
        self.rest_of_block(&program[id].body);
    }
}

//! Translates a typed tree to [`Code`]: variables, functions and what the other modules share.

mod call;
mod counter;
mod effects;
mod expr;
mod place;
mod precision;
mod stmt;

use shakedown_front::tree::{
    Builtin, Callee, ExprId, ExprKind, Function, Mode, Packing, Precision, Storage, Type, TypeId,
    Unit, VariableId,
};
use shakedown_syntax::Span;

use crate::code::{Address, Code, Instruction, MAX_CELLS, Space};
use crate::hazard::{Cause, Doubt, Reason};
use crate::interface::{Block, Interface, Uniform};
use crate::layout::{Form, OFFSET_BITS, Rules, ShapeId};
use crate::resources::Binding;
use crate::value::Value;
use effects::Effects;
use place::Place;

/// The most buffers of one program: their slots have to fit above the offset in an address.
const MAX_BLOCKS: usize = (1 << (32 - OFFSET_BITS)) - 1;

struct Compiler<'a> {
    unit: &'a Unit,
    code: Code,
    interface: Interface,
    /// By variable.
    places: Vec<Place>,
    /// By expression.
    effects: Vec<Effects>,
    /// By expression: its own, or the one that it has inherited so far.
    precisions: Vec<Option<Precision>>,
    function: Option<&'a Function>,
    /// The jumps that wait for the end of each enclosing loop or switch, and of each loop body.
    breaks: Vec<Vec<u32>>,
    continues: Vec<Vec<u32>>,
    /// Set when the program outgrows [`MAX_CELLS`]. The code is then useless.
    too_large: Option<Span>,
}

pub(crate) fn compile(unit: &Unit, is_traced: bool) -> Result<(Code, Interface), Doubt> {
    let main = unit.main.ok_or(Doubt { reason: Reason::Unsupported, span: Span::default() })?;
    let mut compiler = Compiler {
        unit,
        code: Code { traced: if is_traced { unit.exprs.len() } else { 0 }, ..Code::default() },
        interface: Interface::default(),
        places: Vec::with_capacity(unit.variables.len()),
        effects: effects::survey(unit),
        precisions: unit.exprs.iter().map(|(_, expr)| expr.precision).collect(),
        function: None,
        breaks: Vec::new(),
        continues: Vec::new(),
        too_large: None,
    };
    compiler.code.has_barriers = unit.exprs.iter().any(|(_, expr)| {
        matches!(expr.kind, ExprKind::Call { callee: Callee::Builtin(Builtin::Barrier), .. })
    });
    for variable in unit.variables.ids() {
        compiler.allocate(variable)?;
    }
    compiler.constants();
    compiler.code.entry = compiler.here();
    unit.globals.iter().for_each(|&global| compiler.start_global(global));
    compiler.emit(Instruction::Call(main.index() as u32), unit[main].span);
    compiler.emit(Instruction::Halt, unit[main].span);
    unit.functions.iter().for_each(|(_, function)| compiler.function(function));
    match compiler.too_large {
        Some(span) => Err(Doubt { reason: Reason::Memory, span }),
        None => Ok((compiler.code, compiler.interface)),
    }
}

impl<'a> Compiler<'a> {
    fn here(&self) -> u32 {
        self.code.instructions.len() as u32
    }

    /// Returns the position of the instruction.
    fn emit(&mut self, instruction: Instruction, span: Span) -> u32 {
        self.code.instructions.push(instruction);
        self.code.spans.push(span);
        self.here() - 1
    }

    /// Makes the jump at `position` go to the next instruction.
    fn land(&mut self, position: u32) {
        let here = self.here();
        if let Instruction::Jump(target)
        | Instruction::Branch { target, .. }
        | Instruction::Case(target) = &mut self.code.instructions[position as usize]
        {
            *target = here;
        }
    }

    fn flat_shape(&mut self, ty: TypeId) -> ShapeId {
        self.interface.shapes.of(self.unit, ty, Rules::Flat)
    }

    /// The number of scalars in a value.
    fn size(&mut self, ty: TypeId) -> u32 {
        if let Some(basic) = ty.basic() {
            return basic.components() as u32;
        }
        let shape = self.flat_shape(ty);
        self.interface.shapes[shape].size
    }

    /// Whether `more` cells fit beside `used` ones.
    fn fits(&mut self, used: usize, more: u32, span: Span) -> bool {
        let fits = used as u64 + u64::from(more) <= MAX_CELLS.into();
        if !fits {
            self.too_large.get_or_insert(span);
        }
        fits
    }

    /// Reserves `size` cells of each invocation's memory.
    fn reserve(&mut self, size: u32, span: Span) -> u32 {
        let offset = self.code.private_size;
        if self.fits(offset as usize, size, span) {
            self.code.private_size += size;
        }
        offset
    }

    /// Whether an expression may write to anything.
    fn has_effects(&self, id: ExprId) -> bool {
        self.effects[id.index()] != Effects::None
    }

    fn allocate(&mut self, id: VariableId) -> Result<(), Doubt> {
        let variable = &self.unit[id];
        if self.unit.types.block(variable.ty).is_some()
            && matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        {
            return self.allocate_block(id);
        }
        if variable.storage == Storage::Uniform && self.is_counter(variable.ty) {
            return self.allocate_counters(id);
        }
        let (shape, size) = (self.flat_shape(variable.ty), self.size(variable.ty));
        let (space, used) = match variable.storage {
            Storage::Const | Storage::Uniform | Storage::Buffer => {
                (Space::Constant, self.code.constants.len() as u32)
            }
            Storage::Shared => (Space::Shared, self.code.shared.last().map_or(0, |last| last.1)),
            Storage::Local | Storage::Parameter(_) => (Space::Local, self.code.private_size),
            Storage::Global | Storage::In | Storage::Out => (Space::Global, self.code.private_size),
        };
        if !self.fits(used as usize, size, variable.span) {
            return Err(Doubt { reason: Reason::Memory, span: variable.span });
        }
        match space {
            Space::Constant if variable.storage == Storage::Uniform => {
                self.allocate_uniform(id, shape);
            }
            Space::Constant => self.code.constants.resize((used + size) as usize, Value::ZERO),
            Space::Shared => self.code.shared.push((variable.span, used + size)),
            _ => self.code.private_size += size,
        }
        self.places.push(Place::new(Address::new(space, used), shape));
        Ok(())
    }

    /// A uniform starts as zero, and an image as its binding.
    fn allocate_uniform(&mut self, id: VariableId, shape: ShapeId) {
        let variable = &self.unit[id];
        let name = variable.name.map_or("", |name| self.unit.name(name)).to_owned();
        let offset = self.code.constants.len() as u32;
        self.interface.uniforms.push(Uniform { name, shape, offset });
        let mut parts = Vec::new();
        self.interface.shapes.parts(shape, 0, None, &mut parts);
        self.code.constants.extend(parts.iter().map(
            |part| match variable.qualifiers.layout.binding {
                Some(binding) => Value::Bits(binding.saturating_add(part.offset)),
                None => Value::zero_or_one(false, part.kind),
            },
        ));
    }

    fn allocate_block(&mut self, id: VariableId) -> Result<(), Doubt> {
        let (unit, variable) = (self.unit, &self.unit[id]);
        let layout = variable.qualifiers.layout;
        let is_tight =
            variable.storage == Storage::Buffer && layout.packing != Some(Packing::Std140);
        let rules = if is_tight { Rules::Std430 } else { Rules::Std140 };
        let shapes = &mut self.interface.shapes;
        let shape = shapes.of(unit, variable.ty, rules);
        let (mut body, mut count) = (shape, 1_usize);
        while let Form::Array { element, length, .. } = shapes[body].form {
            (body, count) = (element, count.saturating_mul(length.unwrap_or(1) as usize));
        }
        let first = self.interface.blocks.len();
        if first.saturating_add(count) > MAX_BLOCKS || shapes[body].size > MAX_CELLS {
            return Err(Doubt { reason: Reason::Memory, span: variable.span });
        }
        let block = unit.types.block(variable.ty);
        let (name, last) = (block.and_then(|it| it.name), block.and_then(|it| it.fields.last()));
        let has_runtime_array =
            last.is_some_and(|last| matches!(unit[last.ty], Type::Array { length: None, .. }));
        for element in 0..count as u32 {
            let number = layout.binding.map(|binding| binding.saturating_add(element));
            let binding = match (variable.storage, number) {
                (Storage::Buffer, _) => Binding::Storage(number.unwrap_or(0)),
                (_, Some(number)) => Binding::Uniform(number),
                (_, None) => Binding::Unbound(first as u32 + element),
            };
            self.interface.blocks.push(Block {
                name: name.map_or("", |name| unit.name(name)).to_owned(),
                has_runtime_array,
                has_instance_name: variable.name.is_some(),
                element,
                binding,
                size: shapes[body].size * 4,
                shape: body,
            });
        }
        let address = Address::new(Space::Buffer, (first as u32) << OFFSET_BITS);
        self.places.push(Place::new(address, shape).qualified(variable.qualifiers));
        Ok(())
    }

    /// The code that runs once per dispatch. A constant may depend on any with a lower id.
    fn constants(&mut self) {
        for storage in [Storage::Const, Storage::Uniform] {
            for (id, variable) in self.unit.variables.iter() {
                if variable.storage == storage && variable.initializer.is_some() {
                    self.declare(id);
                }
            }
        }
        self.emit(Instruction::Halt, Span::default());
    }

    fn start_global(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        match (variable.storage, variable.builtin) {
            (Storage::In, Some(builtin)) => {
                self.emit(Instruction::Input(builtin), variable.span);
                self.store(self.places[id.index()], false, variable.span);
            }
            (Storage::Global | Storage::In | Storage::Out, _) => self.declare(id),
            _ => {}
        }
    }

    fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        match variable.initializer {
            Some(initializer) => {
                self.inherit(initializer, variable.qualifiers.precision);
                self.value(initializer);
                self.store(self.places[id.index()], false, variable.span);
            }
            None => self.unset(id, Cause::UninitializedVariable),
        }
    }

    fn unset(&mut self, id: VariableId, cause: Cause) {
        let (offset, count) = (self.places[id.index()].address.offset, self.size(self.unit[id].ty));
        self.emit(Instruction::Unset { offset, count, cause }, self.unit[id].span);
    }

    /// A function pops its input arguments, and pushes its result and then its output arguments.
    fn function(&mut self, function: &'a Function) {
        self.code.functions.push(self.here());
        let Some(body) = function.body else {
            self.emit(Instruction::Unsupported, function.span);
            return;
        };
        self.function = Some(function);
        for &parameter in function.parameters.iter().rev() {
            if self.unit[parameter].storage == Storage::Parameter(Mode::Out) {
                self.unset(parameter, Cause::UnwrittenOutParameter);
            } else {
                self.store(self.places[parameter.index()], false, self.unit[parameter].span);
            }
        }
        self.statement(body);
        if self.unit[function.return_type] != Type::Void {
            let count = self.size(function.return_type);
            self.fits(0, count, function.span);
            self.emit(Instruction::MissingReturn(count), function.span);
        }
        self.leave(function.span);
    }

    fn leave(&mut self, span: Span) {
        for &parameter in self.function.into_iter().flat_map(|function| &function.parameters) {
            let variable = &self.unit[parameter];
            if variable.storage != Storage::Parameter(Mode::In) {
                self.load(self.places[parameter.index()], variable.span);
                self.narrow(variable.ty, variable.qualifiers.precision, variable.span);
            }
        }
        self.emit(Instruction::Return, span);
    }
}

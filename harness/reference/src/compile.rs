//! Translates typed trees to [`Code`]: objects, functions and what the other modules share.

mod call;
mod counter;
mod device;
mod effects;
mod expr;
mod globals;
mod open;
mod place;
mod precision;
mod reference;
mod stages;
mod stmt;
mod texture;
mod uniformity;
mod variables;

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    Builtin, Callee, ExprId, ExprKind, Function, Modes, Passing, Precision, Storage, Type, TypeId,
    Unit, VariableId,
};

use crate::code::{Code, Instruction, MAX_CELLS, Uniformity};
use crate::hazard::{Doubt, Fault, HazardCause, Reason};
use crate::interface::Interface;
use crate::layout::{Rules, ShapeId};
use crate::object::Object;
use crate::shader::Shader;
pub(crate) use call::derivative;
pub(crate) use device::is_known_function;
use effects::Effects;
use globals::Declaration;
use place::Place;

/// What is made of all objects together.
#[derive(Debug, Default)]
pub(crate) struct Compiled {
    pub(crate) code: Code,
    pub(crate) interface: Interface,
    /// In the order of their stages.
    pub(crate) shaders: Vec<Shader>,
}

/// A variable that several objects may declare, as one of them sees it.
#[derive(Clone, Copy)]
struct Global {
    place: Place,
    /// Whether this is the declaration that gives it its first value.
    is_owner: bool,
}

/// By the position of an object, and its variable.
type Globals = FxHashMap<(usize, VariableId), Global>;

/// The translation of one object.
struct Compiler<'a> {
    object: Object<'a>,
    unit: &'a Unit,
    code: &'a mut Code,
    interface: &'a mut Interface,
    /// The position of the object's first function in [`Code::functions`].
    first_function: usize,
    /// By variable.
    places: Vec<Place>,
    /// By expression.
    effects: Vec<Effects>,
    /// By expression: its own, or the one that it has inherited so far.
    precisions: Vec<Option<Precision>>,
    /// The `Index` expressions on which the invocations are compared.
    checked_indices: FxHashMap<ExprId, Uniformity>,
    /// Whether invocations meet, and so have to tell one iteration of a loop from another.
    counts_iterations: bool,
    tangles: Tangles,
    /// The switches that are open within the innermost loop, if they are noted.
    open_switches: usize,
    function: Option<&'a Function>,
    /// The jumps that wait for the end of each enclosing loop or switch, and of each loop body.
    breaks: Vec<Vec<u32>>,
    continues: Vec<Vec<u32>>,
    /// Set when the program outgrows [`MAX_CELLS`]. The code is then useless.
    too_large: Option<Span>,
}

/// What a stage promises of the invocations that run a subgroup operation together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tangles {
    /// It has no such operation.
    Unused,
    /// All of them, where control flow is uniform.
    Uniform,
    Maximal,
}

/// Where the code of one object is.
struct Translation {
    instructions: std::ops::Range<usize>,
    first_function: usize,
    /// The functions that start its globals: those with constant values, and then the others.
    initializers: [u32; 2],
}

pub(crate) fn compile(objects: &[Object], is_traced: bool) -> Result<Compiled, Doubt> {
    let mut compiled = Compiled::default();
    if is_traced {
        compiled.code.traced = objects.iter().map(|object| object.unit.exprs.len()).collect();
    }
    compiled.shaders = stages::shaders(objects)?;
    let globals = compiled.allocate_globals(objects)?;
    compiled.code.blocks_share_a_buffer = compiled.interface.blocks_share_a_buffer();
    let checked: Vec<_> = objects.iter().map(|it| uniformity::checked_indices(it.unit)).collect();
    // A loop in one object may call a function of another.
    let invocations_meet = checked.iter().any(|indices| !indices.is_empty())
        || objects.iter().any(|object| has_barriers(object.unit));
    let translations = (objects.iter().zip(checked))
        .map(|(&object, checked)| {
            let tangles = tangles(objects, object.unit.stage);
            compiled.translate(object, &globals, checked, invocations_meet, tangles)
        })
        .collect::<Result<Vec<_>, _>>()?;
    for [prototype, definition] in globals::resolve_prototypes(objects)? {
        let position =
            |(object, function): (usize, usize)| translations[object].first_function + function;
        compiled.code.functions[position(prototype)] =
            compiled.code.functions[position(definition)];
    }
    compiled.finish_stages(objects, &translations)?;
    compiled.code.cell_size = compiled.interface.shapes.smallest_scalar();
    Ok(compiled)
}

/// The uniforms and blocks of objects that need not make a program.
pub(crate) fn interface(objects: &[Object]) -> Result<Compiled, Doubt> {
    let mut compiled = Compiled::default();
    compiled.allocate_globals(objects)?;
    Ok(compiled)
}

fn has_barriers(unit: &Unit) -> bool {
    unit.exprs.iter().any(|(_, expr)| {
        matches!(expr.kind, ExprKind::Call { callee: Callee::Builtin(Builtin::Barrier), .. })
    })
}

fn tangles(objects: &[Object], stage: Stage) -> Tangles {
    let mut units = objects.iter().map(|object| object.unit).filter(|unit| unit.stage == stage);
    if !units.clone().any(device::has_tangles) {
        Tangles::Unused
    } else if units.any(|unit| unit.layout.modes.contains(Modes::MAXIMAL_RECONVERGENCE)) {
        Tangles::Maximal
    } else {
        Tangles::Uniform
    }
}

impl Compiled {
    fn allocate_globals(&mut self, objects: &[Object]) -> Result<Globals, Doubt> {
        let mut globals = Globals::default();
        for declarations in globals::gather(objects) {
            let (place, shape) = self.allocate(&declarations)?;
            self.add_ports(&declarations, shape, place.address.offset as usize)?;
            let owner = declarations.iter().position(|it| it.variable.initializer.is_some());
            for (position, Declaration { object, id, .. }) in declarations.into_iter().enumerate() {
                let is_owner = position == owner.unwrap_or(0);
                globals.insert((object.position, id), Global { place, is_owner });
            }
        }
        Ok(globals)
    }

    fn translate(
        &mut self,
        object: Object,
        globals: &Globals,
        checked_indices: FxHashMap<ExprId, Uniformity>,
        invocations_meet: bool,
        tangles: Tangles,
    ) -> Result<Translation, Doubt> {
        let unit = object.unit;
        let global = |id| globals.get(&(object.position, id));
        let mut places = Vec::with_capacity(unit.variables.len());
        for (id, variable) in unit.variables.iter() {
            places.push(match global(id) {
                Some(global) => global.place,
                None => self.allocate(&[Declaration { object, id, variable }])?.0,
            });
        }
        self.code.comparing_stages.extend((!checked_indices.is_empty()).then_some(unit.stage));
        let (start, first_function) = (self.code.instructions.len(), self.code.functions.len());
        let mut compiler = Compiler {
            object,
            unit,
            code: &mut self.code,
            interface: &mut self.interface,
            first_function,
            places,
            effects: effects::survey(unit),
            precisions: unit.exprs.iter().map(|(_, expr)| expr.precision).collect(),
            checked_indices,
            counts_iterations: invocations_meet
                || unit.stage == Stage::Fragment
                || tangles != Tangles::Unused,
            tangles,
            open_switches: 0,
            function: None,
            breaks: Vec::new(),
            continues: Vec::new(),
            too_large: None,
        };
        let is_owned = |&id: &VariableId| global(id).is_none_or(|global| global.is_owner);
        compiler.constants(unit.variables.ids().filter(is_owned));
        unit.functions.iter().for_each(|(_, function)| compiler.function(function));
        let owned = unit.globals.iter().copied().filter(is_owned);
        let initializers = [
            compiler.initializer(owned.clone(), Compiler::start_global),
            compiler.initializer(owned, Compiler::compute_global),
        ];
        if let Some(span) = compiler.too_large {
            return Err(Doubt { reason: Reason::Memory, span: object.span(span) });
        }
        let instructions = start..self.code.instructions.len();
        Ok(Translation { instructions, first_function, initializers })
    }
}

impl<'a> Compiler<'a> {
    fn here(&self) -> u32 {
        self.code.instructions.len() as u32
    }

    /// Returns the position of the instruction.
    fn emit(&mut self, instruction: Instruction, span: Span) -> u32 {
        self.code.emit(instruction, self.object.span(span))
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
        self.interface.shapes.of(self.object, ty, Rules::Flat)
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

    /// The code that runs once per dispatch or draw. A constant may depend on any with a lower id.
    fn constants(&mut self, variables: impl Iterator<Item = VariableId>) {
        self.code.setups.push(self.here());
        let unit = self.unit;
        let (constants, uniforms): (Vec<_>, Vec<_>) = variables
            .filter(|&id| matches!(unit[id].storage, Storage::Const | Storage::Uniform))
            .filter(|&id| unit[id].initializer.is_some())
            .partition(|&id| unit[id].storage == Storage::Const);
        constants.into_iter().chain(uniforms).for_each(|id| self.declare(id));
        unit.types.specialized_lengths().into_iter().for_each(|size| self.require_positive(size));
        self.emit(Instruction::Halt, Span::default());
    }

    /// Adds a function that does `each` to the globals, and returns its position.
    fn initializer(
        &mut self,
        globals: impl Iterator<Item = VariableId>,
        each: fn(&mut Self, VariableId),
    ) -> u32 {
        self.code.functions.push(self.here());
        globals.for_each(|id| each(self, id));
        self.emit(Instruction::Return, Span::default());
        self.code.functions.len() as u32 - 1
    }

    /// Whether a global's initialiser may look at others, in any object.
    fn is_computed(&self, id: VariableId) -> bool {
        self.unit[id].initializer.is_some_and(|initializer| !self.unit[initializer].is_fixed())
    }

    fn start_global(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        match (variable.storage, variable.builtin) {
            (Storage::In, Some(builtin)) if self.unit.stage == Stage::Compute => {
                self.emit(Instruction::Input(builtin), variable.span);
                self.store(self.places[id.index()], false, variable.span);
            }
            (Storage::In, Some(builtin)) if device::is_of_subgroups(builtin) => {
                self.push_neighbours(variable.ty, variable.span);
                self.store(self.places[id.index()], false, variable.span);
            }
            (Storage::Out, _) => self.unset(id, HazardCause::UnwrittenOutput),
            (Storage::Global, _) if self.is_computed(id) => {
                self.unset(id, HazardCause::UninitializedVariable);
            }
            (Storage::Global, _) => self.declare(id),
            _ => {}
        }
    }

    fn compute_global(&mut self, id: VariableId) {
        if self.is_computed(id) {
            self.declare(id);
        }
    }

    fn declare(&mut self, id: VariableId) {
        let variable = &self.unit[id];
        match variable.initializer {
            Some(_) if self.is_limit(id) => self.declare_limit(id),
            Some(initializer) => {
                self.inherit(initializer, variable.qualifiers.precision);
                self.value(initializer);
                self.store(self.places[id.index()], false, variable.span);
            }
            None => self.unset(id, HazardCause::UninitializedVariable),
        }
    }

    fn unset(&mut self, id: VariableId, cause: HazardCause) {
        let span = self.unit[id].span;
        let access = self.access(self.places[id.index()], span);
        let (offset, count) = (access.address.offset as u32, access.count);
        self.emit(Instruction::Unset { offset, count, cause }, span);
    }

    /// A function pops its input arguments, and pushes its result and then its output arguments.
    fn function(&mut self, function: &'a Function) {
        self.code.functions.push(self.here());
        let Some(body) = function.body else {
            self.emit(Instruction::GiveUp(Reason::Unlinked), function.span);
            return;
        };
        self.function = Some(function);
        for &parameter in function.parameters.iter().rev() {
            if self.unit[parameter].storage == Storage::Parameter(Passing::Out) {
                self.unset(parameter, HazardCause::UnwrittenOutParameter);
            } else {
                self.store(self.places[parameter.index()], false, self.unit[parameter].span);
            }
        }
        self.statement(body);
        if self.unit[function.return_type] != Type::Void {
            let count = self.size(function.return_type);
            self.fits(0, count, function.span);
            let fault = Fault::Undefined(HazardCause::MissingReturn);
            self.emit(Instruction::PushFault { fault, count }, function.span);
        }
        self.leave(function.span);
    }

    fn leave(&mut self, span: Span) {
        for &parameter in self.function.into_iter().flat_map(|function| &function.parameters) {
            let variable = &self.unit[parameter];
            if variable.storage != Storage::Parameter(Passing::In) {
                self.load(self.places[parameter.index()], variable.span);
                self.narrow(variable.ty, variable.qualifiers.precision, variable.span);
            }
        }
        self.emit(Instruction::Return, span);
    }
}

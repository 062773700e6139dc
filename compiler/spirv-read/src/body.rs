//! Translates the functions that the entry point reaches.

mod arithmetic;
mod atomic;
mod bits;
mod buffer;
mod call;
mod composite;
mod control;
mod conversion;
mod cooperative;
mod device;
mod extended;
mod formulas;
mod globals;
mod image;
mod look_up;
mod memory;
mod ordering;
mod stage;
mod subgroup;
mod values;

pub(crate) use device::has_result;

use rustc_hash::FxHashMap;
use shakedown_ir::{
    self as ir, Builder, Cursor, DeviceFunction, Editor, Flags, FunctionId, Intrinsic, Lane,
    LocalId, Numeric, Opcode, Operand, Root, Shader, Stage, Value,
};
use smallvec::SmallVec;
use spirv::{Decoration, Op};

use crate::binary::{Id, Instruction, leading};
use crate::error::{Read, ensure};
use crate::limits::Budget;
use crate::module::{Function, Parsed};
use crate::{Feature, Rule, TypeId};
use call::Instance;
use values::{Defined, Held, Scope};

type Operands = SmallVec<[Operand; 4]>;

/// What lasts from one function to the next.
struct Progress {
    budget: Budget,
    instances: FxHashMap<Instance, FunctionId>,
    /// Instances that are called and have no body yet.
    waiting: Vec<(Instance, FunctionId)>,
    /// By variable.
    variables: Vec<globals::Made>,
    uncontracted: usize,
}

/// What the code that can be reached adds to the declarations.
pub(crate) struct Seen {
    /// By variable, whether the code names it.
    pub(crate) used: Vec<bool>,
    pub(crate) uncontracted: usize,
}

/// Translates one instance of a function.
struct Body<'a> {
    module: &'a Parsed<'a>,
    progress: &'a mut Progress,
    builder: Builder<'a>,
    function: &'a Function,
    function_index: u32,
    /// The block of the module that is being translated.
    block: u32,
    /// By slot.
    values: Vec<Option<Defined>>,
    /// The lists of the IR that are open, outermost first.
    scopes: Vec<Scope>,
    scope_count: u32,
    /// Values that are used outside the list that defines them, and the locals that carry them.
    carriers: FxHashMap<Value, LocalId>,
    /// The same, in the order in which they were met.
    carried: Vec<(Value, LocalId)>,
    /// By slot of a phi: the local that its predecessors write.
    phi_locals: Vec<Option<LocalId>>,
    /// By block: each phi of a successor, with its value from this block.
    feeds: Vec<Vec<control::Feed>>,
    /// Holds the target of the last branch that was noted.
    target: Option<LocalId>,
    /// The copies of what the caller passes by pointer, which are returned with the result.
    copies: Vec<LocalId>,
}

pub(crate) fn translate(module: &Parsed<'_>, shader: &mut Shader) -> Read<Seen> {
    let mut progress = Progress {
        budget: module.budget,
        instances: FxHashMap::default(),
        waiting: Vec::new(),
        variables: vec![globals::Made::default(); module.globals.len()],
        uncontracted: 0,
    };
    let main = Instance { function: module.main, parameters: Vec::new() };
    let main = progress.instantiate(main, module, shader)?;
    shader.entry_point = Some(main);
    while let Some((instance, id)) = progress.waiting.pop() {
        let function = &module.functions[instance.function];
        let (blocks, slots) = (function.blocks.len(), function.slot_count as usize);
        progress.budget.spend(blocks + slots)?;
        let mut body = Body {
            module,
            progress: &mut progress,
            builder: Builder::new(shader, id),
            function,
            function_index: instance.function as u32,
            block: 0,
            values: vec![None; slots],
            scopes: vec![Scope::OUTERMOST],
            scope_count: 0,
            carriers: FxHashMap::default(),
            carried: Vec::new(),
            phi_locals: vec![None; slots],
            feeds: vec![Vec::new(); blocks],
            target: None,
            copies: Vec::new(),
        };
        body.builder.reserve(slots + 2 * blocks);
        body.receive_parameters(&instance)?;
        if id == main {
            body.declare_all()?;
            body.initialize_globals()?;
        }
        body.follow_plan()?;
        let Body { builder, carried, .. } = body;
        builder.finish().map_err(|_| Rule::OperandType)?;
        let mut editor = Editor::new(shader, id);
        for (value, local) in carried {
            let store = Opcode::Store(Root::Local(local));
            let stored = editor.insert(Cursor::After(value), store, &[value.into()]);
            stored.map_err(|_| Rule::OperandType)?;
        }
    }
    shader.callees_first([main]).map_err(|_| Rule::Recursion)?;
    let Progress { variables, uncontracted, .. } = progress;
    let used = variables.iter().map(|variable| variable.note_use(shader)).collect();
    Ok(Seen { used, uncontracted })
}

impl Body<'_> {
    fn instruction(&mut self, Instruction { site, operands }: Instruction<'_>) -> Read {
        self.progress.budget.spend(1 + operands.len())?;
        match site.op {
            Op::Nop | Op::Line | Op::NoLine => Ok(()),
            Op::Store | Op::CopyMemory => self.write(site.op, operands),
            Op::AtomicStore => self.atomic_store(operands),
            Op::ImageWrite => self.image_write(operands),
            Op::ControlBarrier | Op::MemoryBarrier => self.barrier(site.op, operands),
            Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => {
                self.geometry_output(site.op, operands)
            }
            op if has_result(op) == Some(false) => self.device_statement(op, operands),
            op => {
                let ([ty, id], operands) = leading(operands)?;
                let ty = self.module.ty(ty)?;
                let held = self.flagged_result(op, ty, id, operands)?;
                self.define(id, ty, held)
            }
        }
    }

    fn flagged_result(&mut self, op: Op, ty: TypeId, id: Id, operands: &[u32]) -> Read<Held> {
        let is_precise = self.module.has_decoration(id, Decoration::NoContraction);
        self.progress.uncontracted += usize::from(is_precise && arithmetic::is_contractible(op));
        let first_new = self.builder.function().value_arena().slot_count();
        self.builder.set_flags(if is_precise { Flags::PRECISE } else { Flags::empty() });
        let held = self.result(op, ty, id, operands)?;
        self.builder.set_flags(Flags::empty());
        // The steps towards a result may have a wider range than it has, so only the last is relaxed.
        if let Held::Plain(result @ Operand::Value(value)) = held
            && value.index() >= first_new
            && self.module.has_decoration(id, Decoration::RelaxedPrecision)
        {
            self.builder.add_flags(result, Flags::RELAXED);
        }
        Ok(held)
    }

    fn result(&mut self, op: Op, ty: TypeId, id: Id, operands: &[u32]) -> Read<Held> {
        let operand = match op {
            Op::Variable => return self.local_variable(ty, id, operands),
            Op::AccessChain | Op::InBoundsAccessChain => return self.access_chain(ty, operands),
            Op::CopyObject => return self.copy_object(ty, operands),
            Op::FunctionCall => return self.call(ty, operands),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return self.extended(ty, operands),
            Op::SampledImage => return self.sampled_image(ty, operands),
            Op::Image => return self.image_of(ty, operands),
            Op::ImageTexelPointer => return self.texel_pointer(ty, operands),
            Op::Phi => self.phi(ty, id)?,
            Op::Undef => self.value_type(ty).map(|ty| self.builder.poison(ty))?,
            Op::Load => self.read(ty, operands)?,
            Op::ArrayLength => self.array_length(ty, operands)?,
            _ => {
                let families = [
                    Self::cooperative,
                    Self::arithmetic,
                    Self::composite,
                    Self::conversion,
                    Self::image,
                    Self::atomic,
                    Self::across_invocations,
                    Self::subgroup,
                    Self::device_result,
                ];
                let found = families.iter().find_map(|it| it(self, op, ty, operands).transpose());
                found.ok_or(Feature::Instruction(op))??
            }
        };
        self.plain(ty, operand)
    }

    /// A result, which must have the stated type.
    fn plain(&self, ty: TypeId, operand: Operand) -> Read<Held> {
        ensure(self.builder.type_of(operand) == self.value_type(ty)?, Rule::ResultType)?;
        Ok(Held::Plain(operand))
    }

    fn value_type(&self, ty: TypeId) -> Read<ir::Type> {
        self.module.value_type(ty, self.builder.shader())
    }

    fn result_numeric(&self, ty: TypeId) -> Read<Numeric> {
        Ok(self.module.numeric(ty).ok_or(Rule::ResultType)?)
    }

    fn numeric_of(&self, operand: Operand) -> Read<Numeric> {
        Ok(self.builder.type_of(operand).numeric().ok_or(Rule::OperandType)?)
    }

    fn require_stage(&self, stage: Stage) -> Read {
        ensure(self.builder.shader().stage == stage, Rule::Stage)
    }

    fn require_derivatives(&self) -> Read {
        ensure(self.builder.shader().has_derivatives(), Rule::Stage)
    }

    /// Where the IR's typing is as strict as SPIR-V's, its refusal is the check of the operands.
    fn accepted(&mut self, result: Operand) -> Read<Operand> {
        self.progress.budget.spend(1)?;
        ensure(result.value().is_some(), Rule::OperandType).map(|()| result)
    }

    fn append(&mut self, opcode: Opcode, operands: &[Operand]) -> Read<Operand> {
        let result = self.builder.append(opcode, operands);
        self.accepted(result)
    }

    fn op(&mut self, op: ir::Op, operands: &[Operand]) -> Read<Operand> {
        self.append(Opcode::Op(op), operands)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Read<Operand> {
        self.append(Opcode::Intrinsic(intrinsic), operands)
    }

    fn device(
        &mut self,
        function: DeviceFunction,
        arguments: &[Operand],
        ty: ir::Type,
    ) -> Read<Operand> {
        let result = self.builder.device(function, arguments, ty);
        self.accepted(result)
    }

    fn extract(&mut self, whole: Operand, index: u32) -> Read<Operand> {
        self.append(Opcode::Extract(index), &[whole])
    }

    /// A scalar is made of itself.
    fn construct(&mut self, ty: impl Into<ir::Type>, parts: &[Operand]) -> Read<Operand> {
        let ty = ty.into();
        if let (Some(true), &[scalar]) = (ty.numeric().map(Numeric::is_scalar), parts) {
            return Ok(scalar);
        }
        let types = &self.builder.shader().types;
        let is_specialized = types.array_element(ty).is_some() && types.part_count(ty).is_none();
        ensure(!is_specialized, Feature::Other("building an array whose length is specialised"))?;
        let result = self.builder.construct(ty, parts);
        self.accepted(result)
    }

    /// The columns of a matrix, the components of a vector, or a scalar itself.
    fn parts(&mut self, whole: Operand) -> Read<Operands> {
        match self.builder.shader().types.part_count(self.numeric_of(whole)?.into()) {
            Some(count) => (0..count).map(|index| self.extract(whole, index)).collect(),
            None => Ok(Operands::from_slice(&[whole])),
        }
    }

    fn splat(&mut self, ty: Numeric, lane: Lane) -> Operand {
        self.builder.shader_mut().constants.splat(ty, lane).into()
    }

    fn uint(&mut self, value: u32) -> Operand {
        self.splat(Numeric::UINT, value.into())
    }

    /// `value`, but poison in the components where `is_undefined` holds.
    fn undefined_if(&mut self, is_undefined: Operand, value: Operand) -> Read<Operand> {
        let poison = self.builder.poison(self.builder.type_of(value));
        let result = self.builder.select(is_undefined, poison, value);
        self.accepted(result)
    }
}

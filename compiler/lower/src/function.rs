//! Lowers a function's entry and exit: parameters, locals and returns.

use shakedown_ir::{Builder, FunctionId, Jump, Operand, Root, Shader, Type};
use shakedown_typed_tree::{
    self as tree, Modifiers, Passing, StmtId, Storage, TypeId, Unit, VariableId,
};
use smallvec::SmallVec;

use crate::marks::flags_for;
use crate::place::{Access, Place, VariableHome};
use crate::precise::Part;
use crate::statement::Breakable;
use crate::{Context, is_ray_query, outputs};

/// How much source text gives one instruction, in dense code.
const BYTES_PER_INSTRUCTION: usize = 6;

/// The state of lowering one function.
pub(crate) struct FunctionLowering<'a, 'unit> {
    pub(crate) unit: &'unit Unit,
    pub(crate) context: &'a mut Context<'unit>,
    pub(crate) builder: Builder<'a>,
    /// The loops and switches around the current statement, innermost last.
    pub(crate) enclosing: Vec<Breakable>,
    /// The parameters that a return copies out.
    outputs: Vec<VariableId>,
    /// What has been stored in `precise` places.
    pub(crate) precise: Vec<(Operand, Part)>,
    returns_precise: bool,
}

impl<'a, 'unit> FunctionLowering<'a, 'unit> {
    fn new(context: &'a mut Context<'unit>, shader: &'a mut Shader, function: FunctionId) -> Self {
        let builder = Builder::new(shader, function);
        Self {
            unit: context.unit,
            context,
            builder,
            enclosing: Vec::new(),
            outputs: Vec::new(),
            precise: Vec::new(),
            returns_precise: false,
        }
    }

    /// Lowers `function` with `emit`.
    pub(crate) fn run(
        context: &mut Context<'unit>,
        shader: &mut Shader,
        function: FunctionId,
        emit: impl FnOnce(&mut FunctionLowering<'_, 'unit>),
    ) {
        let mut lowering = FunctionLowering::new(context, shader, function);
        emit(&mut lowering);
        let FunctionLowering { builder, precise, .. } = lowering;
        builder.finish().expect("a checked function lowers to well-typed IR");
        if !precise.is_empty() {
            context.mark_precise(shader, function, precise);
        }
    }

    pub(crate) fn ty(&mut self, ty: TypeId) -> Type {
        self.context.ty(self.builder.shader_mut(), ty)
    }

    /// Runs the initialisers of these globals.
    pub(crate) fn initialize(&mut self, globals: &[VariableId]) {
        for &global in globals {
            if let Some(initializer) = self.unit[global].initializer {
                self.move_to(self.unit[global].span);
                let value = self.value(initializer);
                let global = self.variable(global);
                self.write(&global, value);
            }
        }
    }

    pub(crate) fn define(&mut self, function: &tree::Function, body: StmtId) {
        let span = self.unit[body].span;
        let estimate = span.end.saturating_sub(span.start) as usize / BYTES_PER_INSTRUCTION;
        self.builder.reserve(estimate.min(self.unit.exprs.len()));
        self.move_to(function.span);
        self.returns_precise = function.returns_precise;
        self.outputs = outputs(self.unit, function).collect();
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let argument = self.builder.parameters()[index];
            self.builder.add_flags(argument, flags_for(self.unit[parameter].qualifiers.precision));
            if let Type::Opaque(_) = self.builder.type_of(argument) {
                self.context.variables[parameter.index()] = Some(VariableHome::Argument(argument));
                continue;
            }
            let local = self.variable(parameter);
            if self.unit[parameter].storage != Storage::Parameter(Passing::Out) {
                self.write(&local, argument);
            }
        }
        self.statement(body);
        if !self.outputs.is_empty() && !self.builder.has_jumped() {
            let ty = self.ty(function.return_type);
            let missing = (ty != Type::Void).then(|| self.builder.poison(ty));
            self.leave(missing);
        }
    }

    pub(crate) fn declare(&mut self, variable: VariableId) {
        let &tree::Variable { storage, initializer, ty, .. } = &self.unit[variable];
        if storage == Storage::Const || is_ray_query(self.unit, ty) {
            return;
        }
        let local = self.variable(variable);
        let value = match initializer {
            Some(initializer) => self.value(initializer),
            // Every local starts as poison; in a loop, this drops the last iteration's value.
            None if self.enclosing.contains(&Breakable::Loop) => {
                let ty = self.ty(ty);
                self.builder.poison(ty)
            }
            None => return,
        };
        self.write(&local, value);
    }

    /// Returns `value`, together with the parameters that are copied out.
    pub(crate) fn leave(&mut self, mut value: Option<Operand>) {
        if let Some(value) = value {
            self.note_precise(value, self.returns_precise);
        }
        if !self.outputs.is_empty() {
            let mut results: SmallVec<[_; 4]> = value.into_iter().collect();
            for index in 0..self.outputs.len() {
                let parameter = self.variable(self.outputs[index]);
                results.push(self.read(&parameter));
            }
            let ty = self.builder.function().result;
            value = Some(self.builder.construct(ty, &results));
        }
        self.builder.jump(Jump::Return, value);
    }

    /// Where a variable is. A local is made at its first mention, which may precede its
    /// declaration: the step of a loop can be emitted above the condition that declares one.
    pub(crate) fn variable(&mut self, variable: VariableId) -> Access {
        let home = self.context.variables[variable.index()].unwrap_or_else(|| self.local(variable));
        let modifiers = self.unit[variable].qualifiers.modifiers;
        match home {
            VariableHome::Memory(root) => Access::Place(Place { modifiers, ..Place::new(root) }),
            VariableHome::Argument(value) => {
                Access::Value(self.nonuniform_if(modifiers.contains(Modifiers::NONUNIFORM), value))
            }
        }
    }

    fn local(&mut self, id: VariableId) -> VariableHome {
        let variable = &self.unit[id];
        if variable.storage == Storage::Local && is_ray_query(self.unit, variable.ty) {
            return self.context.declare_hidden(self.builder.shader_mut(), id);
        }
        let ty = self.ty(variable.ty);
        let local = self.builder.local(self.context.name(variable.name), ty);
        self.builder.set_relaxed(local, !flags_for(variable.qualifiers.precision).is_empty());
        *self.context.variables[id.index()].insert(VariableHome::Memory(Root::Local(local)))
    }
}

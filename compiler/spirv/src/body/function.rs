//! Functions and calls.
//!
//! A function that takes samplers, images or counters is emitted once for each choice of uniforms
//! that it is called with, because a SPIR-V type says more about a resource than the IR's does.

use rustc_hash::FxHashMap;
use shakedown_ir::{
    BlockId, Flags, Function, FunctionId, Jump, Numeric, Opcode, Operand, Stage, Type,
};
use smallvec::SmallVec;
use spirv::{Decoration, FunctionControl, Op, StorageClass};

use super::Body;
use super::resources::Resource;
use crate::context::{Context, Stored, Variable};
use crate::instructions::library_instruction;
use crate::module::{Extension, Id, NO_ID, Section, Target, Words};
use crate::{Cause, FormRequest};

const MAX_PARAMETERS: usize = 255;

/// A function, and the uniforms behind the parameters that hold resources. An index that is known
/// only at run time has no id here; it is passed after the other arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: FunctionId,
    resources: SmallVec<[(u32, Resource); 1]>,
}

#[derive(Default)]
pub(super) struct Calls {
    instances: FxHashMap<Instance, Id>,
    waiting: Vec<(Instance, Id)>,
    /// Those of the function that is being emitted, with the flags of what has named each.
    parameters: Vec<(Id, Option<Flags>)>,
    /// Only a fragment shader has `OpKill`. In another, a function that discards sets this variable
    /// and returns, and so does each of its callers.
    discarded: Option<Id>,
    /// While `main` is emitted: `gl_FragColor`, and the outputs that get its last value.
    broadcast: Option<(Variable, Vec<Id>)>,
    /// The instruction that ends the invocation in place of the `discard` that comes next.
    pub(super) terminator: Option<(Op, Words)>,
}

/// Emits `main` and all that it calls, and gives its id.
pub(crate) fn emit_functions(
    context: &mut Context,
    main: FunctionId,
    forms: &mut [FormRequest],
) -> Id {
    let shader = context.shader;
    let mut body = Body {
        context,
        function: &shader.functions[main],
        calls: Calls::default(),
        variables: Section::roomy(),
        prologue: Section::roomy(),
        code: Section::roomy(),
        values: Vec::new(),
        flow: Default::default(),
        marks: Default::default(),
        memory: Default::default(),
        resources: Default::default(),
        shared: Default::default(),
        converters: Default::default(),
        forms,
    };
    let mut callees = shader.functions.iter().filter(|&(id, _)| id != main);
    if shader.stage != Stage::Fragment && callees.any(|(_, callee)| discards(callee)) {
        body.calls.discarded = Some(body.declare_discarded());
    }
    body.calls.broadcast = body.context.declare_broadcast();
    let entry_point = body.instance(Instance { function: main, resources: SmallVec::new() });
    while let Some((instance, id)) = body.calls.waiting.pop()
        && !body.context.has_failed()
    {
        body.emit_function(instance, id);
        body.calls.broadcast = None;
    }
    body.emit_converters();
    entry_point
}

fn discards(function: &Function) -> bool {
    let ends = function[function.exit()].predecessors();
    let has_terminator = |block: BlockId| {
        let before = function[block].last().and_then(|jump| function[jump].previous());
        let opcode = before.map(|value| function[value].opcode());
        matches!(opcode, Some(Opcode::Device(device)) if device.ends_invocation())
    };
    ends.iter().any(|&block| function.jump(block) == Some(Jump::Discard) && !has_terminator(block))
}

impl Body<'_, '_> {
    pub(super) fn parameter(&mut self, index: u32) -> Id {
        let (id, flags) = &mut self.calls.parameters[index as usize];
        *flags = Some(flags.map_or(self.marks.flags, |known| known.merged(self.marks.flags)));
        *id
    }

    /// Several instructions may name one parameter, and all must allow it.
    fn relax_parameters(&mut self) {
        for (&(id, flags), &ty) in self.calls.parameters.iter().zip(&self.function.parameters) {
            if flags.is_some_and(|flags| flags.contains(Flags::RELAXED)) {
                self.context.relax(Target::Whole(id), ty);
            }
        }
    }

    fn instance(&mut self, instance: Instance) -> Id {
        *self.calls.instances.entry(instance).or_insert_with_key(|instance| {
            let id = self.context.module.fresh_id();
            self.calls.waiting.push((instance.clone(), id));
            id
        })
    }

    fn emit_function(&mut self, instance: Instance, id: Id) {
        let function = &self.context.shader.functions[instance.function];
        if !function.defined {
            return self.context.refuse(Cause::MissingBody, &function.name);
        }
        self.function = function;
        self.values.clear();
        self.values.resize(function.value_arena().slot_count(), NO_ID);
        self.memory.reset(function);
        self.marks.reset();
        let start = self.context.module.functions.words.len();
        self.emit_header(instance, id);
        let entry = self.context.module.fresh_id();
        self.emit_blocks(entry);
        self.relax_parameters();
        if !self.forms.is_empty() {
            self.rewrite_in_forms(entry, start);
        }
        self.end_function(entry);
    }

    /// Moves the code after the function's header, with `entry` as the label of its first block.
    pub(super) fn end_function(&mut self, entry: Id) {
        let functions = &mut self.context.module.functions;
        functions.push(Op::Label, &[entry]);
        for section in [&mut self.variables, &mut self.prologue, &mut self.code] {
            functions.append(section);
        }
        functions.push(Op::FunctionEnd, &[]);
    }

    fn emit_header(&mut self, Instance { mut resources, .. }: Instance, id: Id) {
        let (function, context) = (self.function, &mut *self.context);
        let mut signature = Words::from_slice(&[context.ty(function.result)]);
        let mut ids = Words::new();
        let mut declare = |context: &mut Context, ty| {
            signature.push(context.ty(ty));
            let id = context.module.fresh_id();
            if context.shader.types.referenced_block(ty).is_some() {
                context.module.decorate(Target::Whole(id), Decoration::Aliased, &[]);
            }
            ids.push(id);
            id
        };
        self.calls.parameters.clear();
        for &ty in &function.parameters {
            let is_passed = !context.contents(ty).is_only_resources();
            let id = if is_passed { declare(context, ty) } else { NO_ID };
            self.calls.parameters.push((id, None));
        }
        for (index, ty) in resources.iter_mut().flat_map(|(_, it)| it.computed_indices()) {
            *index = declare(context, ty);
        }
        self.resources.reset(resources);
        if ids.len() > MAX_PARAMETERS {
            context.refuse(Cause::ManyParameters, &function.name);
        }
        self.begin_function(id, &function.name, &signature, &ids);
    }

    /// `signature` has the type of the result, and then those of the `parameters`.
    pub(super) fn begin_function(
        &mut self,
        id: Id,
        name: &str,
        signature: &[Id],
        parameters: &[Id],
    ) {
        let module = &mut self.context.module;
        let ty = module.ty(Op::TypeFunction, signature);
        module.name(Target::Whole(id), name);
        module.functions.push(Op::Function, &[signature[0], id, FunctionControl::NONE.bits(), ty]);
        for (&ty, &id) in signature[1..].iter().zip(parameters) {
            module.functions.push(Op::FunctionParameter, &[ty, id]);
        }
    }

    pub(super) fn call(&mut self, ty: Type, callee: FunctionId, arguments: &[Operand]) -> Id {
        if let Some(form) = library_instruction(&self.context.shader.functions[callee]) {
            let arguments = self.operands(arguments);
            return self.emit_form(form, ty, &arguments);
        }
        let mut instance = Instance { function: callee, resources: SmallVec::new() };
        let mut words = Words::from_slice(&[NO_ID]);
        for (position, &argument) in (0..).zip(arguments) {
            let contents = self.context.contents(self.type_of(argument));
            if contents.has_resources {
                instance.resources.extend(self.resource(argument).map(|it| (position, it)));
            }
            if !contents.is_only_resources() {
                words.push(self.operand(argument));
            }
        }
        for (index, _) in instance.resources.iter_mut().flat_map(|(_, it)| it.computed_indices()) {
            words.push(std::mem::replace(index, NO_ID));
        }
        words[0] = self.instance(instance);
        let result = self.emit(Op::FunctionCall, ty, &words);
        if let Some(discarded) = self.calls.discarded {
            let condition = self.emit(Op::Load, Type::BOOL, &[discarded]);
            self.return_if(condition);
        }
        result
    }

    fn declare_discarded(&mut self) -> Id {
        let flag = Stored::plain(Type::BOOL);
        let initial = self.context.splat(Numeric::BOOL, false.into());
        self.context.declare("discarded", StorageClass::Private, flag, Some(initial)).id
    }

    pub(super) fn discard(&mut self) {
        let terminator = self.calls.terminator.take().or_else(|| {
            // SPIR-V 1.6 deprecates `OpKill`.
            let is_new = self.context.module.is_at_least(6);
            let op = if is_new { Op::TerminateInvocation } else { Op::Kill };
            (self.context.shader.stage == Stage::Fragment).then(|| (op, Words::new()))
        });
        if let Some((op, operands)) = terminator {
            if op == Op::TerminateInvocation {
                self.context.module.features.extend(Extension::Terminate);
            }
            return self.leave(op, &operands);
        }
        if let Some(discarded) = self.calls.discarded {
            let set = self.context.splat(Numeric::BOOL, true.into());
            self.emit_effect(Op::Store, &[discarded, set]);
        }
        self.return_poison();
    }

    pub(super) fn return_nothing(&mut self) {
        if let Some((color, copies)) = self.calls.broadcast.clone() {
            let value = self.emit(Op::Load, color.stored.ty, &[color.id]);
            copies.into_iter().for_each(|copy| self.code.push(Op::Store, &[copy, value]));
        }
        self.leave(Op::Return, &[]);
    }

    pub(super) fn return_poison(&mut self) {
        if self.function.result == Type::Void {
            return self.return_nothing();
        }
        let poison = self.context.undefined(self.function.result);
        self.leave(Op::ReturnValue, &[poison]);
    }
}

//! Calls, and the functions that are made for them. A function can call only those that are
//! complete, so there is no recursion.

use super::conditions::Leaning;
use super::lanes::Lanes;
use super::places::Place;
use super::scope::{Accesses, Facts};
use super::{Builder, Frame};
use crate::ast::{ExprId, Function, FunctionId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::types::Type;
use crate::version::Since;

const MAX_FUNCTIONS: usize = 7;
const MAX_CALL_DEPTH: u8 = 3;

/// What a caller has to know of a function beyond its signature.
#[derive(Default)]
pub(super) struct Summary {
    /// Its accesses to global variables, with those of its callees.
    globals: Accesses,
    /// The work of one call.
    cost: u32,
    /// It may share its name, so calls must match its parameters exactly.
    is_overloadable: bool,
    relies_on: Lanes,
}

impl Builder<'_, '_> {
    /// A call that gives `result`, or anything if that is `None`.
    pub(super) fn call(&mut self, result: Option<Type>, depth: u8) -> Option<ExprId> {
        let functions = (self.first_function() as u32..self.summaries.len() as u32).map(FunctionId);
        let gives_result =
            |&id: &FunctionId| result.is_none_or(|result| self.program[id].result == result);
        let callable: Vec<_> =
            functions.filter(gives_result).filter(|&id| self.may_call(id)).collect();
        let (function, arguments, outputs) =
            if self.may_define() && (callable.is_empty() || self.choices.one_in(3)) {
                self.call_new_function(result, depth)
            } else {
                let function = self.choices.pick_any(&callable)?;
                let (arguments, outputs) = self.arguments(function, depth)?;
                self.work += self.summaries[function.0 as usize].cost * self.frame.flow.repeats;
                (function, arguments, outputs)
            };
        Some(self.call_of(function, arguments, outputs))
    }

    /// The first of the current stage.
    fn first_function(&self) -> usize {
        self.program.stages.last().map_or(0, |code| code.functions.end)
    }

    fn may_define(&self) -> bool {
        self.summaries.len() - self.first_function() < MAX_FUNCTIONS
            && self.limits.functions.is_none_or(|most| self.function_count < most)
            && self.frame.call_depth < MAX_CALL_DEPTH
            && self.has_room()
    }

    /// `a = g; f(x[g]); b = g;` where `f` changes `g`, so that no read may move or stand for another.
    pub(super) fn watched_call(&mut self, out: &mut Vec<Statement>) {
        if !self.may_define() {
            return;
        }
        self.function_count += 1;
        let start = self.program.number(Type::INT, self.choices.below(2));
        let global = self.holding("g", start, Storage::Plain, Facts::mutable());
        self.program.globals.push(global);
        self.globals.push(global);
        let before = self.read(global);
        self.keep(Some(before), out);
        self.sequence_point();
        let place =
            if self.permits(Ingredient::OutParameter) { self.element_at(global) } else { None };
        let arguments = Vec::from_iter(place.map(|place| place.expression));
        let parameter =
            |&argument: &ExprId| self.output_parameter(self.program[argument].ty, false);
        let parameters = arguments.iter().map(parameter).collect();
        let frame = Frame { assignee: Some(global), ..self.callee_frame(Type::VOID) };
        let function = self.define(frame, parameters, false);
        let outputs = Vec::from_iter(place.map(|place| place.root));
        out.push(Statement::Expression(self.call_of(function, arguments, outputs)));
        self.sequence_point();
        let after = self.read(global);
        self.keep(Some(after), out);
    }

    /// A place in an array, a vector or a matrix, at the index that a variable holds.
    fn element_at(&mut self, index: VariableId) -> Option<Place> {
        let wholes = self.targets(|builder, id| {
            let variable = &builder.program[id];
            variable.storage == Storage::Plain
                && variable.ty.indexed().is_some_and(|(element, _)| builder.is_value(element))
                && builder.allows(Since::ANY_LOOP_OR_INDEX)
        });
        let root = self.choices.pick_recent(&wholes)?;
        let (whole, index) = (self.read(root), self.read(index));
        Some(Place { root, expression: self.program.index(Op::Index, whole, index) })
    }

    fn callee_frame(&self, result: Type) -> Frame {
        let mut frame = Frame::new(result, self.frame.call_depth + 1, self.frame.flow.repeats);
        frame.flow.lanes = self.lanes();
        Frame { callers: self.frame.callers.clone(), ..frame }
    }

    fn call_of(
        &mut self,
        function: FunctionId,
        arguments: Vec<ExprId>,
        outputs: Vec<VariableId>,
    ) -> ExprId {
        let Summary { globals, relies_on, .. } = &self.summaries[function.0 as usize];
        self.frame.relies_on = self.frame.relies_on.max(*relies_on);
        let Accesses { reads, writes } = globals.clone();
        reads.into_iter().for_each(|variable| self.note_read(variable));
        writes.into_iter().chain(outputs).for_each(|variable| self.note_write(variable));
        self.program.add(Op::Call(function), self.program[function].result, arguments)
    }

    /// Arguments are evaluated before the body, so only the rest of the statement can conflict.
    fn may_call(&self, function: FunctionId) -> bool {
        let Summary { globals, cost, relies_on, .. } = &self.summaries[function.0 as usize];
        self.can_afford(*cost)
            && *relies_on <= self.lanes()
            && globals.reads.iter().all(|&variable| self.may_read(variable))
            && globals.writes.iter().all(|&variable| self.may_write(variable))
    }

    /// A place for an `out` argument, in a new result if no variable has one.
    pub(super) fn output_place(&mut self, ty: Type) -> Option<Place> {
        self.place(ty).or_else(|| self.open_result(ty).map(|result| self.place_in(result, ty)))
    }

    /// The arguments for a function, and the variables that it writes through them.
    fn arguments(
        &mut self,
        function: FunctionId,
        depth: u8,
    ) -> Option<(Vec<ExprId>, Vec<VariableId>)> {
        let may_convert = !self.summaries[function.0 as usize].is_overloadable;
        let (mut arguments, mut outputs) = (Vec::new(), Vec::new());
        for parameter in self.program[function].parameters.clone() {
            arguments.push(match self.program[parameter].storage {
                Storage::Out | Storage::InOut => {
                    let place = self.output_place(self.program[parameter].ty)?;
                    outputs.push(place.root);
                    place.expression
                }
                _ => self.input_argument(parameter, may_convert, depth),
            });
        }
        Some((arguments, outputs))
    }

    fn input_argument(&mut self, parameter: VariableId, may_convert: bool, depth: u8) -> ExprId {
        let ty = self.program[parameter].ty;
        match self.facts(parameter).below {
            Some(limit) => self.small_of(ty, limit),
            None if may_convert => self.converted(ty, depth),
            None => self.expression(ty, depth),
        }
    }

    /// Picks the arguments first, so that there is a place for each `out` parameter.
    fn call_new_function(
        &mut self,
        result: Option<Type>,
        depth: u8,
    ) -> (FunctionId, Vec<ExprId>, Vec<VariableId>) {
        self.function_count += 1;
        let mut callers = self.frame.callers.clone();
        callers.extend(&self.frame.unordered);
        let is_overloadable = self.chance(Ingredient::Overload);
        let (mut parameters, mut arguments, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.choices.pick(&[1, 1, 2, 2, 2, 3, 4, 0]) {
            let place = if self.chance(Ingredient::OutParameter) { self.any_place() } else { None };
            if let Some(place) = place {
                parameters.push(
                    self.output_parameter(self.program[place.expression].ty, !is_overloadable),
                );
                arguments.push(place.expression);
                outputs.push(place.root);
            } else {
                let parameter = self.input_parameter();
                parameters.push(parameter);
                arguments.push(self.input_argument(parameter, !is_overloadable, depth));
            }
        }
        let result = result
            .unwrap_or_else(|| if self.choices.one_in(2) { self.any_type() } else { Type::VOID });
        let is_pure = self.frame.is_pure || result != Type::VOID && self.choices.one_in(3);
        let frame = Frame { callers, is_pure, ..self.callee_frame(result) };
        (self.define(frame, parameters, is_overloadable), arguments, outputs)
    }

    fn input_parameter(&mut self) -> VariableId {
        if let Some(ty) = self.reference_type() {
            return self.variable("at", ty, Storage::Plain, Facts::mutable());
        }
        let storage = self.choices.pick(&[
            Storage::Plain,
            Storage::Plain,
            Storage::Plain,
            Storage::In,
            Storage::Const,
        ]);
        let below = self.choices.one_in(5).then(|| self.choices.within(2..=4));
        let ty = if below.is_some() { self.integer_type() } else { self.any_type() };
        self.variable(
            "p",
            ty,
            storage,
            Facts { is_writable: storage != Storage::Const, below, ..Facts::mutable() },
        )
    }

    fn output_parameter(&mut self, argument: Type, may_convert: bool) -> VariableId {
        let storage = self.choices.pick(&[Storage::InOut, Storage::Out]);
        let ty = if storage == Storage::Out && may_convert {
            self.convertible_to(argument)
        } else {
            argument
        };
        self.variable("p", ty, storage, Facts::mutable())
    }

    fn define(
        &mut self,
        frame: Frame,
        parameters: Vec<VariableId>,
        is_overloadable: bool,
    ) -> FunctionId {
        let caller = std::mem::replace(&mut self.frame, frame);
        let (work_before, outer_limit) = (self.work, self.size_limit);
        self.size_limit = outer_limit.min(self.size() + self.choices.pick(&[20, 50, 100, 180]));
        let body = self.function_body(&parameters);
        self.size_limit = outer_limit;
        self.leave(0);
        let Frame { result, touched: mut globals, flow, relies_on, .. } =
            std::mem::replace(&mut self.frame, caller);
        globals.reads.retain(|&id| !self.facts(id).is_local);
        globals.writes.retain(|&id| !self.facts(id).is_local);
        let id = FunctionId(self.summaries.len() as u32);
        let shared_name = if is_overloadable { self.name_to_overload(&parameters) } else { None };
        let name = shared_name.unwrap_or_else(|| format!("f{}", id.0));
        let has_prototype = self.chance(Ingredient::Prototype);
        self.program.functions.push(Function { name, result, parameters, body, has_prototype });
        self.summaries.push(Summary {
            globals,
            cost: (self.work - work_before) / flow.repeats,
            is_overloadable,
            relies_on,
        });
        id
    }

    /// The name of an earlier function that has no overload with these parameter types.
    fn name_to_overload(&self, parameters: &[VariableId]) -> Option<String> {
        let types = |parameters: &[VariableId]| -> Vec<Type> {
            parameters.iter().map(|&id| self.program[id].ty).collect()
        };
        let functions = &self.program.functions;
        let (candidate, _) =
            functions.iter().zip(&self.summaries).rfind(|pair| pair.1.is_overloadable)?;
        let clashes = |other: &Function| {
            other.name == candidate.name && types(&other.parameters) == types(parameters)
        };
        (!functions.iter().any(clashes)).then(|| candidate.name.clone())
    }

    fn function_body(&mut self, parameters: &[VariableId]) -> Vec<Statement> {
        let mut body = Vec::new();
        let (outputs, inputs): (Vec<_>, Vec<_>) =
            parameters.iter().partition(|&&id| self.program[id].storage == Storage::Out);
        inputs.into_iter().for_each(|parameter| self.enter(parameter));
        for output in outputs {
            self.sequence_point();
            let value = self.expression(self.program[output].ty, 1);
            self.enter(output);
            if !self.choices.one_in(6) {
                body.push(self.set(output, value));
            }
        }
        if let Some(global) = self.frame.assignee {
            let place = self.place_in(global, self.program[global].ty);
            body.push(Statement::Expression(self.update(place, 1)));
        }
        while self.has_room() && !self.choices.one_in(6) {
            self.statement(&mut body);
        }
        if self.frame.result != Type::VOID || self.choices.one_in(4) {
            self.last_return(&mut body);
        }
        self.observe_scope(&mut body);
        body
    }

    /// The return at the end may be the only one and still be nested.
    fn last_return(&mut self, out: &mut Vec<Statement>) {
        // The other forms may fail to return, and no repair can make up a reference.
        let draw = match self.program.holds_reference(self.frame.result) {
            true => self.choices.pick(&[0, 6]),
            false => self.choices.below(8),
        };
        if draw < 5 || !self.has_levels(1) {
            return self.end_with_return(out);
        }
        self.observe_scope(out);
        if draw == 5 && self.may_loop() && self.allows(Since::ANY_LOOP_OR_INDEX) {
            return out.push(self.loop_ending_with(Self::end_with_return).into());
        }
        let has_else = draw == 6;
        let condition = self.condition(if has_else { Leaning::Both } else { Leaning::True });
        let mut arm = || {
            let statements = self.scoped(Self::end_with_return);
            self.arm(statements)
        };
        out.push(Statement::If { condition, then: arm(), otherwise: has_else.then(arm) });
    }
}

//! Calls of user and builtin functions.

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident};
use smallvec::SmallVec;

use super::opaque::SINGLE_WORD_FORMATS;
use super::overload::{Candidate, Choice};
use super::scope::Meaning;
use super::types::Contents;
use super::{Checked, Checker};
use crate::builtins::{self, Overload, ResultPrecision};
use crate::features::Feature;
use crate::tree::{
    Argument, Builtin, Callee, Expr, ExprId, ExprKind, FunctionId, Memory, Mode, Storage, Type,
};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        name: Ident,
        arguments: syntax::List<syntax::ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let meaning = self.scopes.meaning(name.symbol);
        if let Some(Meaning::Struct(ty)) = meaning {
            return self.constructor(Ok(ty), arguments, span);
        }
        if let Some(ty) = self.builtin_type_named(name) {
            return self.constructor(ty, arguments, span);
        }
        let arguments = self.each(&self.tree[arguments], Self::expression);
        let text = self.unit.name(name.symbol);
        let is_user = self.overloads.contains_key(&name.symbol);
        let builtin = Builtin::from_name(text)
            .filter(|_| !is_user || self.has(Feature::OverloadsKeepBuiltins, span));
        let is_known = is_user || builtin.is_some();
        match meaning {
            Some(Meaning::Function) | None if is_known => {}
            Some(Meaning::Variable(_)) if is_known && !self.has(Feature::OneNameSpace, span) => {}
            None if builtins::is_pending_function(text) => {
                return self.unsupported(name.span, format!("the function `{text}`"));
            }
            _ => return self.misused(name, "function"),
        }
        let arguments = arguments?;
        let candidate = self.resolve(name, builtin, &arguments, span)?;
        let arguments = arguments
            .iter()
            .enumerate()
            .map(|(position, &expr)| self.pass(expr, candidate, position));
        let arguments = arguments.collect::<Checked<SmallVec<[Argument; 4]>>>()?;
        match candidate {
            Candidate::User(function) => self.user_call(function, &arguments, span),
            Candidate::Builtin(builtin, overload) => {
                self.builtin_call(builtin, overload, &arguments, span)
            }
        }
    }

    fn resolve(
        &mut self,
        name: Ident,
        builtin: Option<Builtin>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Candidate> {
        let types: SmallVec<[Type; 4]> =
            arguments.iter().map(|&argument| self.unit.type_of(argument)).collect();
        let users =
            self.overloads.get(&name.symbol).into_iter().flatten().map(|&id| Candidate::User(id));
        let builtins = builtin.into_iter().flat_map(|builtin| {
            builtins::overloads(builtin)
                .iter()
                .map(move |overload| Candidate::Builtin(builtin, overload))
        });
        let available = builtins.clone().filter(|candidate| {
            matches!(candidate, Candidate::Builtin(_, overload) if self.has(overload.feature, span))
        });
        let problem = match self.choose(users.chain(available), &types, span) {
            Choice::One(candidate) => return Ok(candidate),
            Choice::Ambiguous => "more than one overload of",
            Choice::NoMatch => match self.choose(builtins, &types, span) {
                // It is of another version, which `builtin_call` will say.
                Choice::One(candidate) => return Ok(candidate),
                _ => "no overload of",
            },
        };
        let names: Vec<_> =
            arguments.iter().map(|&argument| self.unit.type_name(self.unit[argument].ty)).collect();
        let text = self.unit.name(name.symbol);
        self.fail(
            span,
            format!("{problem} `{text}` matches the arguments `({})`", names.join(", ")),
        )
    }

    fn pass(
        &mut self,
        mut expr: ExprId,
        candidate: Candidate,
        position: usize,
    ) -> Checked<Argument> {
        let (parameter, mode) = self.parameter_of(candidate, position);
        if mode != Mode::Out {
            self.check_readable(expr)?;
        }
        if mode != Mode::In {
            self.check_writable(expr)?;
        } else if let Type::Basic(basic) = parameter {
            expr = self.convert(expr, basic.scalar);
        }
        Ok(Argument { expr, mode, parameter_type: self.unit.types.intern(parameter) })
    }

    fn user_call(
        &mut self,
        function: FunctionId,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<ExprId> {
        for (position, argument) in arguments.iter().enumerate() {
            if self.holds(argument.parameter_type, Contents::OPAQUE)
                && let Some(place) = self.place(argument.expr)
            {
                let kept = self.unit[self.unit[function].parameters[position]].qualifiers.memory;
                let lost = place.memory - kept - Memory::RESTRICT;
                let message = "the parameter lacks a memory qualifier that this image has";
                self.ensure(lost.is_empty(), self.unit[argument.expr].span, message)?;
            }
        }
        if let Some(caller) = self.body.function {
            self.calls[caller.index()].push((function, span));
        }
        let arguments = self.unit.arguments.push_list(arguments.iter().copied());
        Ok(self.add(Expr {
            kind: ExprKind::Call { callee: Callee::User(function), arguments },
            ty: self.unit[function].return_type,
            span,
            precision: self.unit[function].return_precision,
            is_constant: false,
        }))
    }

    fn builtin_call(
        &mut self,
        builtin: Builtin,
        overload: &Overload,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<ExprId> {
        let (signature, name) = (overload.signature, builtin.name());
        self.require_for(overload.feature, span, |_| format!("this form of `{name}`"))?;
        if let Some(stage) = signature.stage.filter(|&stage| stage != self.unit.stage) {
            return self.fail(span, format!("`{name}` is only for {stage} shaders"));
        }
        if !signature.forbidden.is_empty() {
            self.check_memory_argument(name, arguments[0], signature.forbidden)?;
        }
        let values = arguments.iter().map(|argument| &self.unit[argument.expr]);
        let is_constant = signature.is_constant
            && values.clone().all(|value| value.is_constant)
            && self.has(Feature::ConstantBuiltinCalls, span);
        let precision = match signature.precision {
            ResultPrecision::Arguments(count) => {
                values.take(count).filter_map(|value| value.precision).max()
            }
            ResultPrecision::Fixed(precision) => self.unit.version.is_es().then_some(precision),
        };
        let ty = self.unit.types.intern(overload.result);
        let arguments = self.unit.arguments.push_list(arguments.iter().copied());
        let kind = ExprKind::Call { callee: Callee::Builtin(builtin), arguments };
        Ok(self.add(Expr { kind, ty, span, precision, is_constant }))
    }

    /// Checks the image or variable that an image or atomic function works on.
    fn check_memory_argument(
        &mut self,
        name: &str,
        argument: Argument,
        forbidden: Memory,
    ) -> Checked<()> {
        let span = self.unit[argument.expr].span;
        let Some(place) = self.place(argument.expr) else { return Ok(()) };
        let variable = &self.unit[place.root];
        let is_atomic = forbidden.contains(Memory::READONLY | Memory::WRITEONLY);
        let format = variable.qualifiers.layout.format;
        let problem = if argument.mode == Mode::InOut {
            if matches!(variable.storage, Storage::Buffer | Storage::Shared) {
                return Ok(());
            }
            "needs a buffer or shared variable"
        } else if place.memory.intersects(forbidden & Memory::READONLY) {
            "cannot write a `readonly` image"
        } else if place.memory.intersects(forbidden) {
            "cannot read a `writeonly` image"
        } else if is_atomic && !format.is_some_and(|format| SINGLE_WORD_FORMATS.contains(&format)) {
            "needs an image with the format `r32i`, `r32ui` or `r32f`"
        } else {
            return Ok(());
        };
        self.fail(span, format!("`{name}` {problem}"))
    }
}

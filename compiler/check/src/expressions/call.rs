//! Calls of user and builtin functions.

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_typed_tree::{
    Argument, Callee, ExprId, ExprKind, Function, FunctionId, Memory, Passing, Type,
};
use smallvec::SmallVec;

use crate::builtins::{self, Overload};
use crate::checker::{Checked, Checker};
use crate::declarations::scope::Meaning;
use crate::expressions::device_call::unlisted_function;
use crate::expressions::overload::{Candidate, Choice};
use crate::features::Feature;
use crate::types::facts::Contents;

/// The qualifiers `memory`, with those that promise less.
fn implied_by(memory: Memory) -> Memory {
    const WIDEST_FIRST: [Memory; 4] = [
        Memory::COHERENT.union(Memory::DEVICE_COHERENT),
        Memory::QUEUE_FAMILY_COHERENT,
        Memory::WORKGROUP_COHERENT,
        Memory::SUBGROUP_COHERENT,
    ];
    let narrower = WIDEST_FIRST.into_iter().skip_while(|&scope| !memory.intersects(scope));
    narrower.fold(memory | Memory::NONPRIVATE, Memory::union)
}

impl Checker<'_> {
    pub(crate) fn call(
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
        if let Some(variable) = self.subroutine_variable(name) {
            let selector = self.variable_use(variable, name.span);
            return self.subroutine_call(name, selector, arguments, span);
        }
        let text = self.unit.name(name.symbol);
        let is_user = self.overloads.contains_key(&name.symbol);
        let builtin = builtins::function(text)
            .filter(|_| !is_user || self.has(Feature::OverloadsKeepBuiltins));
        if builtin.is_none()
            && let Some((function, feature)) = unlisted_function(text)
            && (meaning.is_none() || (is_user && self.has(feature)))
        {
            self.require_for(feature, span, |_| format!("`{}`", function.name()))?;
            return self.unlisted_call(function, &self.tree[arguments], span);
        }
        let arguments = self.check_each(&self.tree[arguments], Self::expression);
        let is_known = is_user || builtin.is_some();
        match meaning {
            Some(Meaning::Function) | None if is_known => {}
            Some(Meaning::Variable(_)) if is_known && !self.has(Feature::OneNameSpace) => {}
            _ => return self.report_misused_name(name, "function"),
        }
        let arguments = arguments?;
        let candidate = self.resolve(name, builtin.unwrap_or_default(), &arguments, span)?;
        let mut arguments = self.pass_all(&arguments, candidate)?;
        match candidate {
            Candidate::User(function) => {
                self.user_call(function, Callee::User(function), &arguments, span)
            }
            Candidate::Builtin(overload) => {
                self.builtin_call(name.symbol, overload, &mut arguments, span)
            }
        }
    }

    fn resolve(
        &mut self,
        name: Ident,
        builtins: &'static [Overload],
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Candidate> {
        let types: SmallVec<[Type; 4]> =
            arguments.iter().map(|&argument| self.unit.type_of(argument)).collect();
        let users = self.overloads.get(&name.symbol).into_iter().flatten();
        let users =
            users.filter(|&&id| self.has_array_types(id, arguments)).map(|&id| Candidate::User(id));
        let is_exact = |overload: &&Overload| {
            let parameters = &overload.parameters;
            parameters.len() == types.len()
                && parameters.iter().zip(&types).all(|(it, ty)| it.0 == *ty)
        };
        // The usual case, which needs no ranking. An extension's overload counts even if that is not enabled: a conversion must not hide it.
        let is_meant = |it: &&Overload| self.is_available(it) || !it.further.is_empty();
        if users.clone().next().is_none()
            && let Some(overload) = builtins.iter().filter(is_exact).find(is_meant)
        {
            return Ok(Candidate::Builtin(overload));
        }
        // Those that need more than one feature come last, and OpenGL has none of them.
        let common = builtins.partition_point(|overload| overload.further.is_empty());
        let possible = if self.is_vulkan() { builtins } else { &builtins[..common] };
        let available = possible.iter().filter(|overload| self.is_available(overload));
        let (available, builtins) =
            (available.map(Candidate::Builtin), builtins.iter().map(Candidate::Builtin));
        let problem = match self.best_overload(users.chain(available), &types) {
            Choice::One(candidate) => return Ok(candidate),
            Choice::Ambiguous => "more than one overload of",
            Choice::NoMatch => match self.best_overload(builtins, &types) {
                // It is of another version or stage, which `builtin_call` will say.
                Choice::One(candidate) => return Ok(candidate),
                _ => "no overload of",
            },
        };
        self.report_no_match(problem, name, arguments, span)
    }

    /// Whether each array among `arguments` has the type of its parameter. Overloads are chosen by
    /// types that are taken apart, which do not tell a specialised size from its default.
    fn has_array_types(&self, function: FunctionId, arguments: &[ExprId]) -> bool {
        self.unit[function].parameters.iter().zip(arguments).all(|(&parameter, &argument)| {
            let ty = self.unit[argument].ty;
            ty == self.unit[parameter].ty || !matches!(self.unit[ty], Type::Array { .. })
        })
    }

    /// Reports that `problem`, such as "no overload of", holds for `name` and `arguments`.
    pub(crate) fn report_no_match<T>(
        &mut self,
        problem: &str,
        name: Ident,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<T> {
        let names: Vec<_> =
            arguments.iter().map(|&argument| self.unit.type_name(self.unit[argument].ty)).collect();
        let text = self.unit.name(name.symbol);
        self.fail(
            span,
            format!("{problem} `{text}` matches the arguments `({})`", names.join(", ")),
        )
    }

    pub(crate) fn pass_all(
        &mut self,
        arguments: &[ExprId],
        candidate: Candidate,
    ) -> Checked<SmallVec<[Argument; 4]>> {
        let mut passed = SmallVec::new();
        for (position, &expr) in arguments.iter().enumerate() {
            passed.push(self.pass(expr, candidate, position)?);
        }
        Ok(passed)
    }

    fn pass(
        &mut self,
        mut expr: ExprId,
        candidate: Candidate,
        position: usize,
    ) -> Checked<Argument> {
        let (parameter, mode) = self.parameter_of(candidate, position);
        if let Candidate::Builtin(overload) = candidate {
            self.require_arithmetic(self.unit[expr].ty, self.unit[expr].span)?;
            if position == 0 && !overload.properties.forbidden.is_empty() {
                // The memory of an atomic is not copied, and has rules of its own.
                return Ok(self.as_argument(expr, mode));
            }
        }
        if mode != Passing::Out {
            self.check_readable(expr)?;
        }
        if mode != Passing::In {
            self.check_writable(expr)?;
        } else if let Type::Basic(basic) = parameter {
            expr = self.convert(expr, basic.scalar);
        }
        let parameter_type =
            if let Type::Basic(basic) = parameter { basic.id() } else { self.unit[expr].ty };
        Ok(Argument { expr, mode, parameter_type })
    }

    /// A call of `callee`, which has the parameters and the result of `function`.
    pub(crate) fn user_call(
        &mut self,
        function: FunctionId,
        callee: Callee,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<ExprId> {
        for (position, argument) in arguments.iter().enumerate() {
            if self.holds(argument.parameter_type, Contents::OPAQUE)
                && let Some(place) = self.place(argument.expr)
            {
                let kept = self.unit[self.unit[function].parameters[position]].qualifiers.memory;
                let mut lost = place.memory - implied_by(kept);
                if self.has(Feature::DroppingRestrict) {
                    lost -= Memory::RESTRICT;
                }
                let message = "the parameter lacks a memory qualifier that this image has";
                self.ensure(lost.is_empty(), self.unit[argument.expr].span, message)?;
            }
        }
        if let Some(caller) = self.current_function.id {
            self.calls[caller.index()].push((function, span));
        }
        let arguments = self.unit.arguments.push_list(arguments.iter().copied());
        let Function { return_type, return_precision, .. } = self.unit[function];
        Ok(self.add_dynamic(
            ExprKind::Call { callee, arguments },
            return_type,
            span,
            return_precision,
        ))
    }
}

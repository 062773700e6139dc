//! What the functions that only a device can run demand beyond the types of their arguments.

use shakedown_syntax::tree as syntax;
use shakedown_syntax::{Span, string_value};
use shakedown_typed_tree::{
    Argument, Callee, DeviceFunction, Expr, ExprId, ExprKind, Modifiers, Passing, Storage, Type,
    TypeId, VulkanVersion,
};

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

/// The function called `name` and what provides it, if no table can list its overloads.
pub(super) fn unlisted_function(name: &str) -> Option<(DeviceFunction, Feature)> {
    use DeviceFunction::{CoopMatLoad, CoopMatMulAdd, CoopMatStore, DebugPrintf};
    match DeviceFunction::from_name(name)? {
        it @ (CoopMatLoad | CoopMatStore | CoopMatMulAdd) => {
            Some((it, Feature::CooperativeMatrices))
        }
        DebugPrintf => Some((DebugPrintf, Feature::DebugPrintf)),
        _ => None,
    }
}

impl Checker<'_> {
    /// An argument for a parameter of its own type.
    pub(crate) fn as_argument(&self, expr: ExprId, mode: Passing) -> Argument {
        Argument { expr, mode, parameter_type: self.unit[expr].ty }
    }

    /// Adds a call that has been checked. Its result has the precision of its first argument.
    pub(crate) fn add_device_call(
        &mut self,
        function: DeviceFunction,
        arguments: &[Argument],
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let precision = arguments.first().and_then(|first| self.unit[first.expr].precision);
        let arguments = self.unit.arguments.push_list(arguments.iter().copied());
        let kind = ExprKind::Call { callee: Callee::Device(function), arguments };
        self.add_dynamic(kind, ty, span, precision)
    }

    pub(super) fn unlisted_call(
        &mut self,
        function: DeviceFunction,
        arguments: &[syntax::ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        if function == DeviceFunction::DebugPrintf {
            return self.debug_printf(arguments, span);
        }
        let arguments = self.check_each(arguments, Self::expression)?;
        match function {
            DeviceFunction::CoopMatMulAdd => self.cooperative_product(&arguments, span),
            _ => self.cooperative_transfer(function, &arguments, span),
        }
    }

    fn debug_printf(&mut self, arguments: &[syntax::ExprId], span: Span) -> Checked<ExprId> {
        let Some(syntax::Expr { kind: syntax::ExprKind::String(written), span: format_span }) =
            arguments.first().map(|&first| self.tree[first])
        else {
            return self.fail(span, "the first argument of `debugPrintfEXT` must be a string");
        };
        let Some(text) = string_value(self.unit.name(written)) else {
            return self
                .fail(format_span, "this string has an escape sequence that does not exist");
        };
        let (text, rest) = text.split_at(text.find('\0').unwrap_or(text.len()));
        self.expect(rest.is_empty(), format_span, "the character 0 ends a format early")?;
        let kind = ExprKind::String(self.unit.interner.intern(text));
        let format = self.add_dynamic(kind, TypeId::VOID, format_span, None);
        let mut passed = self.check_each(&arguments[1..], |checker, argument| {
            let value = checker.value(argument)?;
            let Expr { ty, span, .. } = checker.unit[value];
            checker.ensure(ty != TypeId::VOID, span, "`void` cannot be printed")?;
            checker.check_copyable(ty, span, "printed")?;
            Ok(checker.as_argument(value, Passing::In))
        })?;
        passed.insert(0, self.as_argument(format, Passing::In));
        Ok(self.add_device_call(DeviceFunction::DebugPrintf, &passed, TypeId::VOID, span))
    }

    /// `nonuniformEXT(value)`
    pub(super) fn nonuniform(&mut self, value: syntax::ExprId, span: Span) -> Checked<ExprId> {
        let value = self.expression(value)?;
        self.require(Feature::NonUniform, span)?;
        let Expr { kind, ty, .. } = self.unit[value];
        // A block or an image has to stay a place, so its index takes the mark.
        if self.holds(ty, Contents::BLOCK) || matches!(self.unit[ty], Type::Image(_)) {
            let ExprKind::Index { base, index } = kind else { return Ok(value) };
            let kind =
                ExprKind::Index { base, index: self.mark_nonuniform(index, self.unit[index].span) };
            return Ok(self.add_side_effect(kind, value, span));
        }
        self.check_readable(value)?;
        self.ensure(ty != TypeId::VOID, span, "`nonuniformEXT` needs a value")?;
        Ok(self.mark_nonuniform(value, span))
    }

    fn mark_nonuniform(&mut self, value: ExprId, span: Span) -> ExprId {
        let argument = self.as_argument(value, Passing::In);
        self.add_device_call(DeviceFunction::NonUniform, &[argument], argument.parameter_type, span)
    }

    /// Checks a call whose overload is chosen, and puts a payload in the place of its location.
    pub(super) fn check_device_arguments(
        &mut self,
        function: DeviceFunction,
        arguments: &mut [Argument],
    ) -> Checked<()> {
        use DeviceFunction::*;
        match (function, arguments) {
            (SubgroupBroadcast | SubgroupQuadBroadcast, [_, invocation])
                if self.unit.vulkan < VulkanVersion::V1_2 =>
            {
                self.constant_value(invocation.expr, "before Vulkan 1.2 the invocation")?;
            }
            (
                SubgroupClusteredAdd
                | SubgroupClusteredMul
                | SubgroupClusteredMin
                | SubgroupClusteredMax
                | SubgroupClusteredAnd
                | SubgroupClusteredOr
                | SubgroupClusteredXor
                | SubgroupClusteredRotate,
                [.., size],
            ) => {
                // Only the rotation's extension lets a specialisation constant give it.
                let value = match function {
                    SubgroupClusteredRotate => self.default_value(size.expr, "a cluster size")?,
                    _ => self.constant_value(size.expr, "a cluster size")?,
                };
                let message = "a cluster size must be a power of two";
                self.ensure(value.count_ones() == 1, self.unit[size.expr].span, message)?;
            }
            (ControlBarrier, [execution, ..]) => self.check_scope(execution.expr)?,
            (TraceRay, [.., location]) => {
                *location = self.payload(location.expr, Storage::RayPayload, "ray payload")?;
            }
            (ExecuteCallable, [.., location]) => {
                *location = self.payload(location.expr, Storage::CallableData, "callable data")?;
            }
            (_, [query, committed, ..])
                if self.unit[query.parameter_type] == Type::RayQuery
                    && committed.parameter_type == TypeId::BOOL =>
            {
                let Expr { is_constant, span, .. } = self.unit[committed.expr];
                self.ensure(is_constant, span, "`committed` must be a constant expression")?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The outgoing or incoming variable of the kind `storage`, which is `what`, that has this location.
    fn payload(&mut self, location: ExprId, storage: Storage, what: &str) -> Checked<Argument> {
        let span = self.unit[location].span;
        let wanted = self.constant_value(location, "the location of a payload")?;
        let found = u32::try_from(wanted).ok().and_then(|it| self.payload_at(storage, it));
        let Some(variable) = found else {
            return self.fail(span, format!("no {what} has the location {wanted}"));
        };
        self.mark(variable, Modifiers::WRITTEN);
        let place = self.variable_use(variable, span);
        Ok(self.as_argument(place, Passing::InOut))
    }
}

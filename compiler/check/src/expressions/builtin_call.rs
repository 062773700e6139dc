//! What a call of a builtin function demands beyond the types of its arguments.

use std::ops::RangeInclusive;

use shakedown_fold::FoldError;
use shakedown_syntax::tree::Ident;
use shakedown_syntax::{Span, Stage, Symbol};
use shakedown_typed_tree::{
    Argument, Basic, BinaryOp, Builtin, BuiltinUniform, BuiltinVariable, Callee, Expr, ExprId,
    ExprKind, Modes, Precision, Scalar, Storage, TextureArgument, TextureFunction,
    TextureOperation, Type, Unit,
};

use crate::builtins::{self, Overload, ResultPrecision, Stages};
use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::limits::{GATHER_OFFSETS, TEXEL_OFFSETS};

impl Checker<'_> {
    pub(crate) fn is_available(&self, overload: &Overload) -> bool {
        self.is_in_stage(overload.properties.stages) && overload.features().all(|it| self.has(it))
    }

    fn is_in_stage(&self, stages: Stages) -> bool {
        let groups = Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR;
        stages.contains(self.unit.stage)
            || (matches!(stages, Stages::WithDerivatives)
                && self.unit.layout.modes.intersects(groups))
    }

    pub(crate) fn builtin_call(
        &mut self,
        name: Symbol,
        overload: &Overload,
        arguments: &mut [Argument],
        span: Span,
    ) -> Checked<ExprId> {
        let Overload { callee, properties, .. } = overload;
        self.require_stage_of(name, overload, span)?;
        let subject = |unit: &Unit| format!("this form of `{}`", unit.name(name));
        self.require_for(properties.feature, span, subject)?;
        for &feature in &overload.further {
            match feature {
                // glslang asks for this one only where the source names such a type.
                Feature::Int64 => self.tolerate_without(feature, span)?,
                _ => self.require_for(feature, span, subject)?,
            }
        }
        match *callee {
            Callee::Texture(function) => self.check_texture_arguments(function, arguments)?,
            Callee::Device(function) => self.check_device_arguments(function, arguments)?,
            Callee::Builtin(Builtin::Ftransform) => return self.fixed_transform(span),
            Callee::Builtin(Builtin::EmitStreamVertex | Builtin::EndStreamPrimitive) => {
                // Which streams there are is for the linker to say.
                self.require_constant_in(arguments[0].expr, "a stream", i32::MIN..=i32::MAX)?;
            }
            Callee::Builtin(
                Builtin::InterpolateAtCentroid
                | Builtin::InterpolateAtSample
                | Builtin::InterpolateAtOffset,
            ) => self.check_interpolant(arguments[0].expr)?,
            Callee::Builtin(builtin) if !properties.forbidden.is_empty() => {
                self.check_memory_argument(builtin, arguments[0], properties.forbidden)?;
            }
            _ => {}
        }
        if properties.scope_parameters > 0 {
            let first = arguments.len() - properties.scope_parameters;
            self.check_scope_and_semantics(*callee, &arguments[first..])?;
        }
        let values = arguments.iter().map(|argument| argument.expr);
        let folds = properties.is_constant && self.has(Feature::ConstantBuiltinCalls);
        let (is_constant, is_specialized) =
            if folds { self.constancy(values.clone()) } else { (false, false) };
        let precision = match properties.precision {
            ResultPrecision::Arguments(count) => {
                values.take(count).filter_map(|value| self.unit[value].precision).max()
            }
            ResultPrecision::Fixed(precision) if self.unit.version.is_es() => Some(precision),
            ResultPrecision::Fixed(_) => self.has(Feature::Precisions).then_some(Precision::High),
        };
        let ty = self.unit.types.intern(overload.result);
        let arguments = self.unit.arguments.push_list(arguments.iter().copied());
        let kind = ExprKind::Call { callee: *callee, arguments };
        let call = self.add_expr(Expr { kind, ty, span, precision, is_constant, is_specialized });
        if properties.is_constant && !folds {
            self.unfolded_calls.insert(call);
        }
        self.note_placement(*callee, call, span)?;
        Ok(call)
    }

    fn require_stage_of(&mut self, name: Symbol, overload: &Overload, span: Span) -> Checked<()> {
        if self.is_in_stage(overload.properties.stages) {
            return Ok(());
        }
        let name = self.unit.name(name);
        let namesakes = builtins::function(name).unwrap_or_default().iter();
        let alike = namesakes.filter(|other| other.parameters == overload.parameters);
        let has_it = |stage: &Stage| {
            (self.is_vulkan() || !stage.needs_vulkan())
                && alike.clone().any(|other| other.properties.stages.contains(*stage))
        };
        let stages: Vec<_> = Stage::ALL.into_iter().filter(has_it).map(Stage::name).collect();
        let mut stages = match stages.split_last() {
            None => "Vulkan".into(),
            Some((only, [])) => format!("{only} shaders"),
            Some((last, others)) => format!("{} and {last} shaders", others.join(", ")),
        };
        let takes_groups = matches!(overload.properties.stages, Stages::WithDerivatives);
        if takes_groups && self.is_vulkan() && self.unit.stage.has_work_groups() {
            stages += ", and for work groups with a derivative group";
        }
        self.fail(span, format!("this form of `{name}` is only for {stages}"))
    }

    fn check_texture_arguments(
        &mut self,
        function: TextureFunction,
        arguments: &[Argument],
    ) -> Checked<()> {
        let (Type::Sampler(sampler) | Type::Texture(sampler)) =
            self.unit[arguments[0].parameter_type]
        else {
            unreachable!("a texture function takes a sampler or a texture first")
        };
        let is_gather = function.operation == TextureOperation::Gather;
        for (meaning, &Argument { expr, .. }) in function.arguments(sampler).zip(arguments) {
            let Expr { span, is_constant, is_specialized, .. } = self.unit[expr];
            match meaning {
                TextureArgument::Offset if is_gather && !is_constant => {
                    self.require(Feature::GatherOffsets, span)?;
                }
                TextureArgument::Offset if is_specialized => {
                    self.require_expressible(expr, "a texel offset")?;
                }
                TextureArgument::Offset | TextureArgument::Offsets => {
                    let range = if is_gather { GATHER_OFFSETS } else { TEXEL_OFFSETS };
                    self.require_constant_in(expr, "a texel offset", range)?;
                }
                TextureArgument::Component => {
                    self.require_constant_in(expr, "the component of a gather", 0..=3)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks that `expr` is a constant expression whose integers are all in `range`.
    fn require_constant_in(
        &mut self,
        expr: ExprId,
        what: &str,
        range: RangeInclusive<i32>,
    ) -> Checked<()> {
        let values = match self.unit[expr].is_constant {
            true => self.folder.integers(&self.unit, expr),
            false => Err(FoldError::NotConstant),
        };
        let is_outside = |&value: &i128| !i32::try_from(value).is_ok_and(|it| range.contains(&it));
        let problem = match values.map(|values| values.into_iter().find(is_outside)) {
            Ok(None) => return Ok(()),
            Ok(Some(value)) => {
                format!("must be from {} to {}, not {value}", range.start(), range.end())
            }
            Err(error) => return self.report_unfolded(expr, what, error),
        };
        self.fail(self.unit[expr].span, format!("{what} {problem}"))
    }

    fn check_interpolant(&mut self, mut expr: ExprId) -> Checked<()> {
        let span = self.unit[expr].span;
        let is_input = self.place(expr).is_some_and(|it| it.storage == Storage::In);
        self.ensure(is_input, span, "only an input, or a part of one, can be interpolated")?;
        loop {
            expr = match self.unit[expr].kind {
                ExprKind::Index { base, .. } => base,
                ExprKind::Swizzle { base, .. } => {
                    self.require(Feature::InterpolatedSwizzle, span)?;
                    base
                }
                ExprKind::Field { base, .. } => {
                    let is_bare = matches!(self.unit[base].kind,
                        ExprKind::Variable(block) if self.unit[block].name.is_none());
                    if !is_bare {
                        self.require(Feature::InterpolatedMember, span)?;
                    }
                    base
                }
                _ => return Ok(()),
            };
        }
    }

    /// `ftransform()` becomes the product that it stands for.
    fn fixed_transform(&mut self, span: Span) -> Checked<ExprId> {
        let names =
            [BuiltinUniform::ModelViewProjectionMatrix.name(), BuiltinVariable::Vertex.name()];
        let [left, right] = names.map(|name| {
            let symbol = self.unit.interner.intern(name);
            self.scopes.make_room_for(symbol);
            let variable = self.builtin_variable(Ident { symbol, span })?;
            Ok(self.variable_use(variable, span))
        });
        let (left, right) = (left?, right?);
        let kind = ExprKind::Binary { op: BinaryOp::MatrixMultiply, left, right };
        Ok(self.add_operation(kind, Basic::vector(Scalar::FLOAT, 4).id(), span, &[left, right]))
    }
}

//! Constructors and initialiser lists.

use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{Basic, Expr, ExprId, ExprKind, TextureType, Type, TypeId};
use smallvec::SmallVec;

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

impl Checker<'_> {
    pub(crate) fn constructor(
        &mut self,
        ty: Checked<TypeId>,
        arguments: syntax::List<syntax::ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let arguments = self.check_each(&self.tree[arguments], Self::operand);
        let (ty, arguments) = (ty?, arguments?);
        match self.unit[ty] {
            Type::Basic(basic) if !arguments.first().is_some_and(|&it| self.is_reference(it)) => {
                self.check_components(basic, &arguments, span)?;
                if !basic.is_scalar() && arguments.len() > 1 {
                    self.require_arithmetic(ty, span)?;
                }
                Ok(self.construct(ty, &arguments, span))
            }
            Type::Basic(_) | Type::Reference(_) | Type::AccelerationStructure => {
                self.address_constructor(ty, &arguments, span)
            }
            Type::CooperativeMatrix(id) => {
                self.cooperative_constructor(ty, self.unit[id], &arguments, span)
            }
            Type::Array { .. } | Type::Struct(_) if !self.holds(ty, Contents::OPAQUE) => {
                if let Type::Array { .. } = self.unit[ty] {
                    self.require(Feature::ArrayValues, span)?;
                }
                self.aggregate(ty, &arguments, span, |checker, argument, part| {
                    checker.coerce(argument, part, "this argument")
                })
            }
            Type::Sampler(sampler) if self.is_vulkan() => {
                self.sampler_constructor(sampler, &arguments, span)
            }
            Type::Texture(_) => {
                let name = self.unit.type_name(ty);
                self.fail(span, format!("in Vulkan `{name}` is a type; the function is `texture`"))
            }
            _ => self.fail(span, format!("`{}` has no constructor", self.unit.type_name(ty))),
        }
    }

    pub(crate) fn construct(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        let list = self.unit.expr_lists.push_list(arguments.iter().copied());
        self.add_operation(ExprKind::Construct(list), ty, span, arguments)
    }

    /// Checks the arguments that construct a scalar, vector or matrix.
    fn check_components(&mut self, target: Basic, arguments: &[ExprId], span: Span) -> Checked<()> {
        let wanted = target.components();
        let mut given = 0;
        for &argument in arguments {
            let Expr { ty, span, .. } = self.unit[argument];
            let Some(basic) = ty.basic() else {
                let name = self.unit.type_name(ty);
                return self.fail(span, format!("`{target}` cannot be constructed from `{name}`"));
            };
            self.check_convertible(argument, target.scalar)?;
            if given >= wanted {
                return self.fail(span, format!("`{target}` is complete without this argument"));
            }
            if target.is_matrix() && basic.is_matrix() {
                let message = "a matrix that constructs a matrix must be the only argument";
                self.ensure(arguments.len() == 1, span, message)?;
                return self.require(Feature::MatrixFromMatrix, span);
            }
            given += basic.components();
        }
        if given == 1 || given >= wanted {
            return Ok(());
        }
        self.fail(span, format!("`{target}` needs {wanted} components, but has {given}"))
    }

    /// Builds a composite from one item per element, member, column or component.
    fn aggregate<T: Copy>(
        &mut self,
        ty: TypeId,
        items: &[T],
        span: Span,
        mut check: impl FnMut(&mut Self, T, TypeId) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        self.refuse_specialized_size(ty, span, "constructed")?;
        self.require_arithmetic(ty, span)?;
        // For an array, the first element fills in any sizes that the others must then have.
        let (mut part, wanted) = match (self.unit[ty], self.elements(ty)) {
            (Type::Struct(id), _) => (ty, self.unit[id].fields.len()),
            (_, Some((element, length))) => {
                (element, length.map_or(items.len().max(1), |length| length as usize))
            }
            _ => {
                let name = self.unit.type_name(ty);
                return self.fail(span, format!("`{name}` cannot be initialised with a list"));
            }
        };
        if items.len() != wanted {
            let (name, given) = (self.unit.type_name(ty), items.len());
            return self
                .fail(span, format!("`{name}` is made of {wanted} parts, but has {given} here"));
        }
        let mut parts = SmallVec::<[ExprId; 8]>::new();
        for (position, &item) in items.iter().enumerate() {
            if let Type::Struct(id) = self.unit[ty] {
                part = self.unit[id].fields[position].ty;
            }
            let value = check(self, item, part)?;
            part = self.unit[value].ty;
            parts.push(value);
        }
        let ty = match self.unit[ty] {
            Type::Array { .. } => self.array_of(part, Some(wanted as u32), span)?,
            _ => ty,
        };
        self.limit_value_size(ty, span)?;
        Ok(self.construct(ty, &parts, span))
    }

    /// `{}`
    fn null(&mut self, ty: TypeId, span: Span) -> Checked<ExprId> {
        self.require(Feature::NullInitializer, span)?;
        if self.holds(ty, Contents::OPAQUE | Contents::REFERENCE | Contents::UNSIZED) {
            let name = self.unit.type_name(ty);
            return self.fail(span, format!("`{name}` cannot be initialised with `{{}}`"));
        }
        Ok(self.add_operation(ExprKind::Null, ty, span, &[]))
    }

    /// A constructor such as `sampler2D(t, s)`.
    fn sampler_constructor(
        &mut self,
        sampler: TextureType,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let ty = self.opaque_type(Type::Sampler(sampler), span)?;
        let wanted =
            self.opaque_type(Type::Texture(TextureType { shadow: false, ..sampler }), span)?;
        if let &[texture, state] = arguments
            && self.unit[texture].ty == wanted
            && matches!(self.unit.type_of(state), Type::SamplerState { .. })
        {
            let kind = ExprKind::Construct(self.unit.expr_lists.push_list([texture, state]));
            return Ok(self.add_dynamic(kind, ty, span, self.unit[texture].precision));
        }
        let (name, texture) = (self.unit.type_name(ty), self.unit.type_name(wanted));
        self.fail(
            span,
            format!("`{name}` is made of a `{texture}` and a `sampler` or `samplerShadow`"),
        )
    }

    /// Checks an initialiser for `ty`. Its own type has any array sizes that `ty` lacks.
    pub(crate) fn initializer(&mut self, id: syntax::ExprId, ty: TypeId) -> Checked<ExprId> {
        let syntax::Expr { kind, span } = self.tree[id];
        if let syntax::ExprKind::InitializerList(items) = kind {
            if items.is_empty() {
                return self.null(ty, span);
            }
            self.require(Feature::InitializerList, span)?;
            return self.aggregate(ty, &self.tree[items], span, |checker, item, part| {
                let syntax::Expr { kind, span } = checker.tree[item];
                let is_null =
                    matches!(kind, syntax::ExprKind::InitializerList(it) if it.is_empty());
                checker.ensure(!is_null, span, "`{}` can only be a whole initialiser")?;
                checker.initializer(item, part)
            });
        }
        let value = self.operand(id)?;
        self.refuse_specialized_size(self.unit[value].ty, span, "an initialiser")?;
        self.coerce(value, ty, "the initialiser")
    }
}

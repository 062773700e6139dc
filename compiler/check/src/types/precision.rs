//! Precision qualifiers, and the defaults that stand in for them.

use shakedown_syntax::tree as syntax;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Basic, Dimension, Precision, Scalar, TextureType, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::features::Feature;

impl Checker<'_> {
    /// The type whose default precision applies to `ty`, if `ty` can have a precision. Of the
    /// scalar types only `int`, `uint` and `float` can: the name of any other fixes its width.
    pub(crate) fn precision_key(&self, ty: TypeId) -> Option<TypeId> {
        let ty = self.unit.types.innermost(ty);
        match self.unit[ty] {
            Type::Basic(Basic { scalar: Scalar::INT | Scalar::UINT, .. }) => Some(TypeId::INT),
            Type::Basic(Basic { scalar: Scalar::FLOAT, .. }) => Some(TypeId::FLOAT),
            Type::Sampler(_)
            | Type::Image(_)
            | Type::Texture(_)
            | Type::SamplerState { .. }
            | Type::AtomicCounter => Some(ty),
            Type::Void
            | Type::Basic(_)
            | Type::Array { .. }
            | Type::Struct(_)
            | Type::Subroutine(_)
            | Type::Reference(_)
            | Type::CooperativeMatrix(_)
            | Type::AccelerationStructure
            | Type::RayQuery => None,
        }
    }

    /// The precision of a declaration of type `ty`.
    pub(crate) fn precision(
        &mut self,
        written: Option<Precision>,
        ty: TypeId,
        span: Span,
    ) -> Checked<Option<Precision>> {
        if let Some(precision) = written {
            self.check_opaque_precision(precision, ty, span)?;
        }
        match (self.precision_key(ty), written) {
            // The device chooses the precision of a cooperative matrix.
            (None, Some(_)) if !matches!(self.element_kind(ty), Type::CooperativeMatrix(_)) => {
                self.fail(span, format!("`{}` cannot have a precision", self.unit.type_name(ty)))
            }
            (Some(key), _) if self.has(Feature::Precisions) => {
                let precision = written
                    .or_else(|| self.scopes.precision(key))
                    .or_else(|| self.predeclared_precision(key));
                if precision.is_none() {
                    // One error is enough for all the declarations of this type.
                    self.scopes.set_precision(key, Precision::High);
                    let name = self.unit.type_name(key);
                    return self.fail(span, format!("`{name}` has no default precision here"));
                }
                Ok(precision)
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn predeclare_precisions(&mut self) {
        if self.unit.stage == Stage::Fragment && self.unit.version.is_es() {
            self.scopes.set_precision(TypeId::INT, Precision::Medium);
        } else {
            self.scopes.set_precision(TypeId::INT, Precision::High);
            self.scopes.set_precision(TypeId::FLOAT, Precision::High);
        }
    }

    pub(crate) fn default_precision(
        &mut self,
        precision: Precision,
        specifier: syntax::TypeId,
    ) -> Checked<()> {
        let ty = self.existing_type(specifier, "a precision statement")?;
        let message = "a default precision is only for `int`, `float` and opaque types";
        self.ensure(self.precision_key(ty) == Some(ty), self.tree[specifier].span, message)?;
        self.check_opaque_precision(precision, ty, self.tree[specifier].span)?;
        self.scopes.set_precision(ty, precision);
        let lowest = match ty.basic().map(|basic| basic.scalar) {
            Some(Scalar::INT) => &mut self.unit.lowest_defaults.int,
            Some(Scalar::FLOAT) => &mut self.unit.lowest_defaults.float,
            _ => return Ok(()),
        };
        *lowest = Some(lowest.map_or(precision, |earlier| earlier.min(precision)));
        Ok(())
    }

    /// The precision of a type for which no `precision` statement is in force.
    fn predeclared_precision(&self, ty: TypeId) -> Option<Precision> {
        match self.unit[ty] {
            _ if !self.unit.version.is_es() => Some(Precision::High),
            Type::Sampler(texture) | Type::Texture(texture) => {
                let TextureType { scalar, dimension, arrayed, shadow } = texture;
                let is_plain = scalar == Scalar::FLOAT && !arrayed && !shadow;
                let has_default = is_plain && matches!(dimension, Dimension::Two | Dimension::Cube);
                has_default.then_some(Precision::Low)
            }
            Type::AtomicCounter => Some(Precision::High),
            _ => None,
        }
    }

    /// Checks a precision that is written for `ty`, in a declaration or a `precision` statement.
    fn check_opaque_precision(
        &mut self,
        precision: Precision,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let is_counter = self.unit.version.is_es() && self.element_kind(ty) == Type::AtomicCounter;
        self.ensure(!is_counter || precision == Precision::High, span, "a counter must be `highp`")
    }
}

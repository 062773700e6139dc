//! Declares builtin constants where they are first used.

use shakedown_syntax::tree::Ident;
use shakedown_typed_tree::{
    Basic, BuiltinConstant, ExprId, Literal, Modes, Modifiers, Precision, Storage, Variable,
};
use smallvec::SmallVec;

use crate::builtins;
use crate::checker::{Checked, Checker};
use crate::features::Feature;

impl Checker<'_> {
    pub(super) fn builtin_constant(
        &mut self,
        constant: BuiltinConstant,
        name: Ident,
    ) -> Checked<Variable> {
        let Some((values, feature)) = builtins::limit(constant) else {
            return self.work_group_size(name);
        };
        self.require_builtin(name, feature)?;
        let is_small = matches!(values, &[value] if i16::try_from(value).is_ok());
        let precision = if is_small { Precision::Medium } else { Precision::High };
        let components: SmallVec<[ExprId; 3]> =
            values.iter().map(|&value| self.literal(Literal::Int(value), name.span)).collect();
        Ok(self.constant_variable(name, &components, precision))
    }

    /// A constant such as `gl_ScopeDevice`. glslang has most of them without their extension.
    pub(super) fn enumerant(
        &mut self,
        value: Literal,
        feature: Feature,
        name: Ident,
    ) -> Checked<Variable> {
        if feature == Feature::PrimitiveCulling {
            self.require_builtin(name, feature)?;
            self.unit.layout.modes |= Modes::PRIMITIVE_CULLING;
        } else {
            self.tolerate_without(feature, name.span)?;
        }
        let value = self.literal(value, name.span);
        Ok(self.constant_variable(name, &[value], Precision::High))
    }

    fn work_group_size(&mut self, name: Ident) -> Checked<Variable> {
        if !self.unit.stage.has_work_groups() {
            return self.absent_from_stage(name);
        }
        let components = self.local_size_components(name.span)?;
        Ok(self.constant_variable(name, &components, Precision::High))
    }

    fn constant_variable(
        &mut self,
        name: Ident,
        components: &[ExprId],
        precision: Precision,
    ) -> Variable {
        let value = match self.unit[components[0]].ty.basic() {
            Some(Basic { scalar, .. }) if components.len() > 1 => {
                let ty = Basic::vector(scalar, components.len() as u8).id();
                self.construct(ty, components, name.span)
            }
            _ => components[0],
        };
        let mut variable = self.predeclared(name, self.unit[value].ty, Storage::Const, precision);
        variable.qualifiers.modifiers = Modifiers::CONST;
        variable.qualifiers.modifiers.set(Modifiers::SPECIALIZED, self.unit[value].is_specialized);
        Variable { initializer: Some(value), ..variable }
    }
}

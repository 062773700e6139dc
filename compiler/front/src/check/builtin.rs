//! Declares builtin variables and constants where they are first used.

use shakedown_syntax::Stage;
use shakedown_syntax::tree::Ident;
use smallvec::SmallVec;

use super::{Checked, Checker};
use crate::builtins;
use crate::features::Feature;
use crate::tree::{
    Basic, BuiltinVariable, ExprId, Literal, Modifiers, Precision, Qualifiers, Storage, TypeId,
    Variable, VariableId,
};

impl Checker<'_> {
    /// The variable for a name that the shader has not declared.
    pub(super) fn builtin_variable(&mut self, name: Ident) -> Checked<VariableId> {
        if let Some(&id) = self.builtin_variables.get(&name.symbol) {
            return Ok(id);
        }
        let text = self.unit.name(name.symbol);
        let variable = if let Some(builtin) = BuiltinVariable::from_name(text) {
            self.builtin_in_out(builtin, name)?
        } else if let Some((components, feature)) = builtins::constant(text) {
            self.require_builtin(name, feature, None)?;
            self.builtin_constant(name, components.iter().map(|&value| Literal::Int(value)))
        } else if text == "gl_WorkGroupSize" {
            self.require_builtin(name, Feature::ComputeStage, Some(Stage::Compute))?;
            let Some(size) = self.unit.local_size else {
                return self.fail(
                    name.span,
                    "`gl_WorkGroupSize` needs the local size to be declared first",
                );
            };
            self.builtin_constant(name, size.into_iter().map(Literal::Uint))
        } else if builtins::is_pending_variable(text, self.unit.stage, self.unit.version) {
            return self.unsupported(name.span, format!("the variable `{text}`"));
        } else {
            return self.misused(name, "variable");
        };
        let id = self.add_variable(variable);
        self.unit.globals.push(id);
        self.builtin_variables.insert(name.symbol, id);
        Ok(id)
    }

    fn require_builtin(
        &mut self,
        name: Ident,
        feature: Feature,
        stage: Option<Stage>,
    ) -> Checked<()> {
        if let Some(stage) = stage.filter(|&stage| stage != self.unit.stage) {
            let text = self.unit.name(name.symbol);
            return self.fail(name.span, format!("`{text}` is only for {stage} shaders"));
        }
        self.require_for(feature, name.span, |unit| format!("`{}`", unit.name(name.symbol)))
    }

    fn builtin_in_out(&mut self, builtin: BuiltinVariable, name: Ident) -> Checked<Variable> {
        let declaration = builtins::variable(builtin);
        self.require_builtin(name, declaration.feature, Some(declaration.stage))?;
        let ty = match declaration.length {
            None => declaration.ty,
            length => self.array_of(declaration.ty, length, name.span)?,
        };
        let variable = self.predeclared(name, ty, declaration.storage, declaration.precision);
        Ok(Variable { builtin: Some(builtin), ..variable })
    }

    fn builtin_constant(
        &mut self,
        name: Ident,
        components: impl Iterator<Item = Literal>,
    ) -> Variable {
        let span = name.span;
        let components: SmallVec<[ExprId; 3]> =
            components.map(|value| self.literal(value, span)).collect();
        let (value, precision) = match self.unit[components[0]].ty.basic() {
            Some(Basic { scalar, .. }) if components.len() > 1 => {
                let ty = Basic::vector(scalar, components.len() as u8).id();
                (self.construct(ty, &components, span), Precision::High)
            }
            _ => (components[0], Precision::Medium),
        };
        let mut variable = self.predeclared(name, self.unit[value].ty, Storage::Const, precision);
        variable.qualifiers.modifiers = Modifiers::CONST;
        Variable { initializer: Some(value), ..variable }
    }

    fn predeclared(
        &self,
        name: Ident,
        ty: TypeId,
        storage: Storage,
        precision: Precision,
    ) -> Variable {
        let has_precision = self.unit.version.is_es() && self.precision_key(ty).is_some();
        Variable {
            name: Some(name.symbol),
            span: name.span,
            ty,
            storage,
            qualifiers: Qualifiers {
                precision: has_precision.then_some(precision),
                ..Qualifiers::default()
            },
            initializer: None,
            builtin: None,
        }
    }

    /// Vertex and fragment shaders may redeclare some builtin variables, which is not covered.
    pub(super) fn refuse_builtin_redeclaration(&mut self, name: Ident) -> Checked<()> {
        let text = self.unit.name(name.symbol);
        if text.starts_with("gl_") && self.scopes.is_global() && self.unit.stage != Stage::Compute {
            return self.unsupported(name.span, format!("redeclaring `{text}`"));
        }
        Ok(())
    }
}

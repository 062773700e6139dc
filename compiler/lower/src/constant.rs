//! Turns constant expressions into constants of the shader. Only final values enter it.

use shakedown_fold::{Folded, literal_value};
use shakedown_ir::{ConstantId, Global, GlobalId, Shader, Storage, Type};
use shakedown_typed_tree::{self as tree, ExprId, ExprKind, VariableId};

use crate::Context;

impl Context<'_> {
    /// The value of `expr`, if it is a constant expression.
    #[inline]
    pub(crate) fn constant(&mut self, shader: &mut Shader, expr: ExprId) -> Option<ConstantId> {
        if self.unit[expr].is_constant { self.default_value(shader, expr) } else { None }
    }

    /// The value of `expr` if no specialisation constant is set.
    pub(crate) fn default_value(
        &mut self,
        shader: &mut Shader,
        expr: ExprId,
    ) -> Option<ConstantId> {
        if let ExprKind::Literal(literal) = self.unit[expr].kind {
            let (ty, lane) = literal_value(literal);
            return Some(shader.constants.splat(ty, lane));
        }
        let folded = self.folder.fold(self.unit, expr).ok()?;
        let ty = self.ty(shader, self.unit[expr].ty);
        Some(self.intern(shader, folded, ty))
    }

    /// Gives a nameless global to each `const` variable that takes instructions to compute, such
    /// as a product of a specialised `float`. Returns them in the order of their dependence.
    pub(crate) fn declare_computed_constants(&mut self, shader: &mut Shader) -> Vec<VariableId> {
        let unit = self.unit;
        let mut computed = Vec::new();
        for (id, variable) in
            unit.variables.iter().filter(|it| it.1.storage == tree::Storage::Const)
        {
            let is_known = match variable.is_specialized() {
                true => self.specialized_variable(shader, id).is_some(),
                false => self.folder.variable(unit, id).is_ok(),
            };
            if !is_known {
                self.declare_hidden(shader, id);
                computed.push(id);
            }
        }
        computed
    }

    /// A nameless global that holds `constant`, so that indexing it needs no copy.
    pub(crate) fn table(&mut self, shader: &mut Shader, constant: ConstantId) -> GlobalId {
        *self.tables.entry(constant).or_insert_with(|| {
            let global = Global::new("", shader.constants[constant].ty, Storage::Private);
            shader.globals.add(Global { initializer: Some(constant), ..global })
        })
    }

    fn intern(&mut self, shader: &mut Shader, folded: Folded, ty: Type) -> ConstantId {
        let values = self.folder.values();
        let parts = match (folded, self.aggregates.get(&folded)) {
            (_, Some(&known)) => return known,
            (Folded::Number(number), _) => return shader.constants.numeric(values.lanes(number)),
            (Folded::Null, _) => return shader.constants.null(ty),
            (Folded::Undefined, _) => return shader.constants.poison(ty),
            (Folded::Aggregate(parts), _) => values.parts(parts).to_vec(),
        };
        let parts = (0..).zip(parts).map(|(index, part)| {
            let part_type = shader.types.part(ty, index).expect("a value has its type's parts");
            self.intern(shader, part, part_type)
        });
        let parts: Vec<_> = parts.collect();
        let constant = shader.constants.aggregate(ty, parts);
        self.aggregates.insert(folded, constant);
        constant
    }
}

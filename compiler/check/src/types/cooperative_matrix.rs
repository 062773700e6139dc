//! The type `coopmat<...>`.

use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{Basic, CooperativeMatrix, Scalar, TypeId};

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::{Contents, TypeFacts};

impl Checker<'_> {
    pub(super) fn cooperative_matrix_type(
        &mut self,
        component: syntax::TypeId,
        [scope, rows, columns]: [syntax::ExprId; 3],
        usage: syntax::ExprId,
        span: Span,
    ) -> Checked<TypeId> {
        self.require(Feature::CooperativeMatrices, span)?;
        let ty = self.existing_type(component, "a cooperative matrix")?;
        let is_number = |basic: &Basic| basic.is_scalar() && basic.scalar != Scalar::BOOL;
        let Some(basic) = ty.basic().filter(is_number) else {
            let message = "the components of a cooperative matrix must be numeric scalars";
            return self.fail(self.tree[component].span, message);
        };
        let matrix = CooperativeMatrix {
            component: basic.scalar,
            scope: self.positive_size(scope, "a scope", true)?,
            rows: self.positive_size(rows, "a number of rows", true)?,
            columns: self.positive_size(columns, "a number of columns", true)?,
            usage: self.matrix_use(usage)?,
        };
        self.use_vulkan_memory_model();
        // How many components an invocation holds is up to the device.
        let mut facts = TypeFacts::of_basic(basic);
        facts.contents |= Contents::COOPERATIVE_MATRIX;
        let ty = self.unit.types.cooperative_matrix_type(matrix);
        self.intern(ty, facts, span)
    }

    fn matrix_use(&mut self, usage: syntax::ExprId) -> Checked<u32> {
        match self.constant_integer(usage, "the use of a matrix")? {
            (_, value @ 0..=2) => Ok(value as u32),
            _ => self.fail(
                self.tree[usage].span,
                "this must be `gl_MatrixUseA`, `gl_MatrixUseB` or `gl_MatrixUseAccumulator`",
            ),
        }
    }
}

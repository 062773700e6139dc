//! Turns specialised expressions into the shader's specialisation constants, where SPIR-V can
//! express them. The others are left to instructions.

use shakedown_fold::operations::{Arithmetic, numeric};
use shakedown_ir::{Lanes, Numeric, Op, Opcode, Shader, SpecId, Swizzle, Type};
use shakedown_typed_tree::{ExprId, ExprKind, LogicalOp, Size, TypeId, VariableId};
use smallvec::SmallVec;

use crate::Context;

impl Context<'_> {
    /// Adds every specialisation constant, used or not, and all that follows from them.
    pub(crate) fn declare_specializations(&mut self, shader: &mut Shader) {
        let unit = self.unit;
        let mut is_specialized = false;
        for (id, variable) in unit.variables.iter() {
            if variable.qualifiers.layout.constant_id.is_some() {
                is_specialized = true;
                self.specialized_variable(shader, id);
            }
        }
        if !is_specialized {
            return;
        }
        // Operands come before their users, so in this order nothing recurses deeply.
        for (id, _) in unit.exprs.iter().filter(|(_, expr)| expr.is_specialized) {
            self.specialized(shader, id);
        }
        shader.layout.local_size_ids =
            unit.local_size_ids.map(|id| self.specialized_variable(shader, id?));
    }

    /// A number in a type.
    pub(crate) fn size(&mut self, shader: &mut Shader, size: Size) -> SpecId {
        match size.specialized {
            Some(expr) => self.specialized(shader, expr).expect("the checker allows no other size"),
            None => {
                let number = shader.constants.uint(size.value);
                shader.spec_constant(number)
            }
        }
    }

    pub(crate) fn specialized_variable(
        &mut self,
        shader: &mut Shader,
        id: VariableId,
    ) -> Option<SpecId> {
        let variable = &self.unit[id];
        let Some(constant_id) = variable.qualifiers.layout.constant_id else {
            return self.specialized(shader, variable.initializer?);
        };
        let default = self.default_value(shader, variable.initializer?)?;
        Some(shader.spec_leaf(constant_id, self.name(variable.name), default))
    }

    /// What an expression is in the table, if it can be there.
    pub(crate) fn specialized(&mut self, shader: &mut Shader, expr: ExprId) -> Option<SpecId> {
        if !self.unit[expr].is_specialized {
            return self.constant(shader, expr).map(|constant| shader.spec_constant(constant));
        }
        if let Some(&known) = self.specs.get(&expr) {
            return known;
        }
        let spec = self.specialize(shader, expr);
        self.specs.insert(expr, spec);
        spec
    }

    fn specialize(&mut self, shader: &mut Shader, expr: ExprId) -> Option<SpecId> {
        let unit = self.unit;
        let ty = unit[expr].ty;
        match unit[expr].kind {
            ExprKind::Variable(variable) => self.specialized_variable(shader, variable),
            ExprKind::Field { base, field } => {
                self.spec_opcode(shader, Opcode::Extract(field), &[base], ty)
            }
            ExprKind::Index { base, index } => {
                let index = self.constant(shader, index)?;
                let index = shader.constants[index].integer()?.try_into().ok()?;
                self.spec_opcode(shader, Opcode::Extract(index), &[base], ty)
            }
            ExprKind::Swizzle { base, swizzle } => self
                .compute(shader, &[base], |table, base| table.pick(base[0], swizzle.components())),
            ExprKind::Length(array) => match unit.types.specialized_length(unit[array].ty) {
                Some(length) => self.spec_construct(shader, TypeId::INT, &[length]),
                None => self.default_value(shader, expr).map(|it| shader.spec_constant(it)),
            },
            ExprKind::Convert(operand) => self.spec_construct(shader, ty, &[operand]),
            ExprKind::Construct(arguments) => self.spec_construct(shader, ty, &unit[arguments]),
            ExprKind::Unary { op, operand } => {
                self.compute(shader, &[operand], |table, operand| table.unary(op, operand[0]))
            }
            ExprKind::Binary { op, left, right } => {
                self.compute(shader, &[left, right], |table, pair| {
                    table.binary(op, pair[0], pair[1])
                })
            }
            ExprKind::Logical { op, left, right } => {
                let op = if op == LogicalOp::And { Op::LogicalAnd } else { Op::LogicalOr };
                self.spec_opcode(shader, Opcode::Op(op), &[left, right], ty)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.spec_opcode(shader, Opcode::Choose, &[condition, then, otherwise], ty)
            }
            _ => None,
        }
    }

    fn spec_construct(
        &mut self,
        shader: &mut Shader,
        ty: TypeId,
        arguments: &[ExprId],
    ) -> Option<SpecId> {
        match numeric(ty) {
            Some(ty) => {
                self.compute(shader, arguments, |table, parts| table.constructor(ty, parts))
            }
            None => self.spec_opcode(shader, Opcode::Construct, arguments, ty),
        }
    }

    fn spec_operands(
        &mut self,
        shader: &mut Shader,
        operands: &[ExprId],
    ) -> Option<SmallVec<[SpecId; 4]>> {
        operands.iter().map(|&operand| self.specialized(shader, operand)).collect()
    }

    fn spec_opcode(
        &mut self,
        shader: &mut Shader,
        opcode: Opcode,
        operands: &[ExprId],
        ty: TypeId,
    ) -> Option<SpecId> {
        let (operands, ty) = (self.spec_operands(shader, operands)?, self.ty(shader, ty));
        shader.spec_operation(opcode, &operands, ty).ok()
    }

    /// What `operation` makes of scalars, vectors and matrices.
    fn compute(
        &mut self,
        shader: &mut Shader,
        operands: &[ExprId],
        operation: impl FnOnce(&mut Table, &[SpecId]) -> SpecId,
    ) -> Option<SpecId> {
        operands.iter().try_for_each(|&operand| numeric(self.unit[operand].ty).map(drop))?;
        let operands = self.spec_operands(shader, operands)?;
        let mut table = Table { shader, has_failed: false };
        Some(operation(&mut table, &operands)).filter(|_| !table.has_failed)
    }
}

/// Computes by adding to the table of specialisation constants.
struct Table<'a> {
    shader: &'a mut Shader,
    /// Some step could not be expressed, and poison stands for it.
    has_failed: bool,
}

impl Table<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[SpecId], ty: Numeric) -> SpecId {
        self.shader.spec_operation(opcode, operands, Type::from(ty)).unwrap_or_else(|_| {
            self.has_failed = true;
            let poison = self.shader.constants.poison(ty.into());
            self.shader.spec_constant(poison)
        })
    }
}

impl Arithmetic for Table<'_> {
    type Value = SpecId;

    fn shape(&self, value: SpecId) -> Numeric {
        self.shader.spec(value).ty.numeric().expect("arithmetic has numeric operands")
    }

    fn constant(&mut self, lanes: Lanes) -> SpecId {
        let constant = self.shader.constants.numeric(lanes);
        self.shader.spec_constant(constant)
    }

    fn apply(&mut self, op: Op, operands: &[SpecId]) -> SpecId {
        let shapes: SmallVec<[_; Op::MAX_ARITY]> =
            operands.iter().map(|&it| self.shape(it)).collect();
        let ty = op.result_type(&shapes).expect("the checker has typed the operands");
        self.add(Opcode::Op(op), operands, ty)
    }

    fn join(&mut self, ty: Numeric, parts: &[SpecId]) -> SpecId {
        self.add(Opcode::Construct, parts, ty)
    }

    fn column(&mut self, matrix: SpecId, index: u8) -> SpecId {
        self.add(Opcode::Extract(index.into()), &[matrix], self.shape(matrix).column())
    }

    fn pick(&mut self, source: SpecId, components: &[u8]) -> SpecId {
        let shape = self.shape(source);
        let ty = Numeric::vector(shape.kind, components.len() as u8);
        match (shape.is_scalar(), Swizzle::new(components)) {
            (true, None) => source,
            (true, Some(_)) => self.join(ty, &[source; 4][..components.len()]),
            (false, None) => self.add(Opcode::Extract(components[0].into()), &[source], ty),
            (false, Some(swizzle)) => self.add(Opcode::Shuffle(swizzle), &[source], ty),
        }
    }
}

//! Lowers expressions, evaluating operands from left to right.

use shakedown_fold::operations::Arithmetic;
use shakedown_fold::static_length;
use shakedown_ir::{DeviceFunction, Intrinsic, Op, Opaque, Opcode, Operand, Root, Scalar, Type};
use shakedown_typed_tree::{Callee, ExprId, ExprKind, TypeId};
use smallvec::SmallVec;

use crate::function::FunctionLowering;
use crate::place::Access;

impl FunctionLowering<'_, '_> {
    /// The value of an expression. If its type is `void`, the result must not be used.
    pub(crate) fn value(&mut self, expr: ExprId) -> Operand {
        self.fixed(expr).unwrap_or_else(|| self.as_part_of(expr, |this| this.computed(expr)))
    }

    /// The value of `expr`, if it is a constant or a specialisation constant.
    #[inline]
    pub(crate) fn fixed(&mut self, expr: ExprId) -> Option<Operand> {
        if self.unit[expr].is_specialized {
            let spec = self.context.specialized(self.builder.shader_mut(), expr)?;
            return Some(self.as_part_of(expr, |this| this.builder.specialized(spec)));
        }
        self.context.constant(self.builder.shader_mut(), expr).map(Operand::from)
    }

    fn computed(&mut self, expr: ExprId) -> Operand {
        let unit = self.unit;
        match unit[expr].kind {
            ExprKind::Literal(_) | ExprKind::Null => unreachable!("it is a constant expression"),
            ExprKind::String(text) => {
                self.builder.shader_mut().constants.string(unit.name(text)).into()
            }
            ExprKind::Variable(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Call { callee: Callee::Device(DeviceFunction::NonUniform), .. } => {
                let access = self.computed_access(expr);
                self.read(&access)
            }
            ExprKind::Length(operand) => self.length(operand),
            ExprKind::Convert(operand) => self.construct(unit[expr].ty, &[operand]),
            ExprKind::Construct(arguments) => self.construct(unit[expr].ty, &unit[arguments]),
            ExprKind::Unary { op, operand } => self.unary(op, operand),
            ExprKind::Binary { .. } | ExprKind::Logical { .. } => self.chain(expr),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise)
            }
            ExprKind::Sequence(operands) => {
                let (&last, others) = unit[operands].split_last().expect("a comma has operands");
                others.iter().for_each(|&operand| self.effects(operand));
                self.value(last)
            }
            ExprKind::Assign { op, target, value } => self.assign(op, target, value),
            ExprKind::Increment { target, decrement, postfix } => {
                let [old, new] = self.increment(target, if decrement { Op::Sub } else { Op::Add });
                if postfix { old } else { new }
            }
            ExprKind::Call { callee, arguments } => self.call(callee, &unit[arguments], expr),
        }
    }

    /// Evaluates an expression whose value is not wanted, so a place is not read.
    pub(crate) fn effects(&mut self, expr: ExprId) {
        self.access(expr);
    }

    fn length(&mut self, operand: ExprId) -> Operand {
        let (access, ty) = (self.access(operand), self.unit[operand].ty);
        if let Some(length) = self.unit.types.specialized_length(ty) {
            let length = self.value(length);
            return self.builder.convert(length, Scalar::INT);
        }
        if self.unit.types.cooperative_matrix(ty).is_some() {
            // Only the type matters, and the matrix may not have a value yet.
            let ty = self.ty(ty);
            let matrix = self.builder.shader_mut().constants.null(ty).into();
            return self.builder.device(DeviceFunction::CoopMatLength, &[matrix], Type::INT);
        }
        let Access::Place(array) = access else {
            unreachable!("a length is constant unless its array is a place")
        };
        // Linking may still enlarge an implicitly sized global, but not a local.
        if let (Root::Local(_), Some(length)) = (array.root, static_length(self.unit, operand)) {
            return self.builder.int(length);
        }
        self.builder.append(Opcode::ArrayLength(array.root), &array.path)
    }

    fn construct(&mut self, ty: TypeId, arguments: &[ExprId]) -> Operand {
        let arguments: SmallVec<[_; 4]> = arguments.iter().map(|&it| self.value(it)).collect();
        self.construct_from(ty, &arguments)
    }

    pub(crate) fn construct_from(&mut self, ty: TypeId, arguments: &[Operand]) -> Operand {
        let (ty, source) = (self.ty(ty), self.builder.type_of(arguments[0]));
        let types = &self.builder.shader().types;
        let is_address = |ty| types.referenced_block(ty).is_some();
        let is_matrix = |ty| types.cooperative_component(ty).is_some();
        match ty {
            Type::Numeric(ty) if !is_address(source) => self.builder.constructor(ty, arguments),
            Type::Opaque(Opaque::Sampler(shape)) => {
                let combine =
                    if shape.shadow { Intrinsic::CombineShadow } else { Intrinsic::Combine };
                self.builder.intrinsic(combine, arguments)
            }
            _ if ty == source => arguments[0],
            Type::Aggregate(_) if is_matrix(ty) && is_matrix(source) => {
                self.builder.device(DeviceFunction::CoopMatConvert, arguments, ty)
            }
            Type::Aggregate(_) if !is_address(ty) => self.builder.construct(ty, arguments),
            _ => self.builder.reinterpret(ty, arguments[0]),
        }
    }

    fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Operand {
        let condition = self.value(condition);
        self.builder.push_if(condition);
        let if_true = self.value(then);
        self.builder.push_else();
        let if_false = self.value(otherwise);
        if self.unit[then].ty == TypeId::VOID {
            self.builder.pop_if();
            return if_true;
        }
        self.builder.pop_if_with(if_true, if_false)
    }
}

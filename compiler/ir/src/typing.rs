//! The typing rule of every opcode.

mod memory;

use crate::{
    Function, HandleError, Jump, Numeric, Op, Opaque, Opcode, Operand, Scalar, Shader, Swizzle,
    Type, Types,
};

/// Why an instruction does not fit its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    /// It holds a bad handle.
    #[error(transparent)]
    Handle(#[from] HandleError),
    /// It has too few or too many operands.
    #[error("the number of operands is wrong")]
    OperandCount,
    /// An operand has the wrong type.
    #[error("the type of an operand does not fit")]
    OperandType,
    /// A constant index is out of range, or a member's index is not constant.
    #[error("an index names no part")]
    Index,
    /// It writes a uniform or an input.
    #[error("the variable is read-only")]
    ReadOnly,
    /// It is an atomic operation outside shared and buffer memory.
    #[error("an atomic operation needs shared or buffer memory")]
    AtomicStorage,
    /// The place of a device function is in memory that the function cannot use.
    #[error("the function cannot use a variable of this storage")]
    Storage,
    /// It interpolates a variable that is not an input.
    #[error("only an input can be interpolated")]
    NotAnInput,
    /// An operand that must be a constant is the result of an instruction.
    #[error("an operand must be a constant")]
    NotConstant,
    /// It belongs to another stage.
    #[error("this stage does not have the instruction")]
    Stage,
    /// Its result would be void where a value is needed, or would hold a run-time sized array.
    #[error("no value can have this type")]
    NotAValue,
    /// Its stated type is not the one that its operands give.
    #[error("the type of the result does not follow from the operands")]
    ResultType,
}

pub(crate) type Typed<T = Type> = Result<T, TypeError>;

/// Types instructions of one function. It never panics, whatever handles it meets.
#[derive(Clone, Copy)]
pub(crate) struct Typing<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) function: &'a Function,
}

pub(crate) fn require(holds: bool, error: TypeError) -> Typed<()> {
    if holds { Ok(()) } else { Err(error) }
}

fn exactly<const N: usize>(operands: &[Operand]) -> Typed<[Operand; N]> {
    operands.try_into().map_err(|_| TypeError::OperandCount)
}

impl Types {
    /// `ty`, if a value can have it.
    #[inline]
    pub fn value_type(&self, ty: Type) -> Result<Type, TypeError> {
        self.check_owner(ty)?;
        let well_formed = !matches!(ty, Type::Void | Type::Opaque(Opaque::String))
            && ty.numeric().is_none_or(Numeric::is_valid);
        require(well_formed && self.is_sized(ty), TypeError::NotAValue)?;
        Ok(ty)
    }
}

impl Typing<'_> {
    /// The type of an instruction's result. `stated` is needed where the operands leave that open.
    pub(crate) fn result(
        self,
        opcode: &Opcode,
        operands: &[Operand],
        stated: Option<Type>,
    ) -> Typed {
        let ty = self.infer(opcode, operands, stated)?;
        require(stated.is_none_or(|stated| stated == ty), TypeError::ResultType)?;
        Ok(ty)
    }

    fn infer(self, opcode: &Opcode, operands: &[Operand], stated: Option<Type>) -> Typed {
        let types = &self.shader.types;
        match *opcode {
            Opcode::Parameter(index) => {
                let [] = exactly(operands)?;
                self.function.parameters.get(index as usize).copied().ok_or(TypeError::Index)
            }
            Opcode::Op(op) => self.operation(op, operands),
            Opcode::Construct => self.construct(stated.ok_or(TypeError::ResultType)?, operands),
            Opcode::Extract(index) => {
                let [whole] = exactly(operands)?;
                types.part(self.operand(whole)?, index).ok_or(TypeError::Index)
            }
            Opcode::Insert(index) => {
                let [whole, part] = exactly(operands)?;
                let whole = self.operand(whole)?;
                self.expect(part, types.part(whole, index).ok_or(TypeError::Index)?)?;
                Ok(whole)
            }
            Opcode::ExtractDynamic => {
                let [vector, index] = exactly(operands)?;
                self.expect_index(index)?;
                Ok(Type::scalar(self.vector(vector)?.kind))
            }
            Opcode::InsertDynamic => {
                let [vector, component, index] = exactly(operands)?;
                let vector = self.vector(vector)?;
                self.expect(component, Type::scalar(vector.kind))?;
                self.expect_index(index)?;
                Ok(vector.into())
            }
            Opcode::Shuffle(swizzle) => self.shuffle(swizzle, operands),
            Opcode::Choose => {
                let [condition, if_true, if_false] = exactly(operands)?;
                let ty = self.operand(if_true)?;
                self.expect(condition, Type::BOOL)?;
                self.expect(if_false, ty)?;
                self.value_type(ty)
            }
            Opcode::Load(root)
            | Opcode::Store(root)
            | Opcode::Atomic(_, root)
            | Opcode::ScopedAtomic(_, root)
            | Opcode::ArrayLength(root) => self.memory(opcode, root, operands),
            Opcode::Interpolate(point, root) => self.interpolate(point, root, operands),
            Opcode::Call(callee) => {
                let callee = self.shader.functions.get(callee)?;
                self.expect_all(operands, &callee.parameters)?;
                Ok(callee.result)
            }
            Opcode::Phi(ref blocks) => {
                let ty = self.value_type(stated.ok_or(TypeError::ResultType)?)?;
                require(blocks.len() == operands.len(), TypeError::OperandCount)?;
                operands.iter().try_for_each(|&operand| self.expect(operand, ty))?;
                Ok(ty)
            }
            Opcode::Intrinsic(intrinsic) => self.intrinsic(intrinsic, operands, stated),
            Opcode::Specialized(spec) => {
                let [] = exactly(operands)?;
                Ok(types.specs().get(spec)?.ty)
            }
            Opcode::Reinterpret => {
                let [value] = exactly(operands)?;
                self.reinterpret(self.operand(value)?, stated.ok_or(TypeError::ResultType)?)
            }
            Opcode::Device(function) => self.device(function, None, operands, stated),
            Opcode::DeviceAccess(function, root) => {
                self.device(function, Some(root), operands, stated)
            }
            Opcode::Jump(jump) => {
                let result = Some(self.function.result);
                let result = result.filter(|&ty| jump == Jump::Return && ty != Type::Void);
                self.expect_all(operands, result.as_slice())?;
                Ok(Type::Void)
            }
        }
    }

    #[inline]
    pub(crate) fn operand(self, operand: Operand) -> Result<Type, HandleError> {
        match operand {
            Operand::Value(value) => Ok(self.function.values.get(value)?.ty),
            Operand::Constant(constant) => Ok(self.shader.constants.arena().get(constant)?.ty),
        }
    }

    #[inline]
    pub(crate) fn expect(self, operand: Operand, ty: Type) -> Typed<()> {
        require(self.operand(operand)? == ty, TypeError::OperandType)
    }

    #[inline]
    pub(crate) fn value_type(self, ty: Type) -> Typed {
        self.shader.types.value_type(ty)
    }

    fn expect_all(self, operands: &[Operand], types: &[Type]) -> Typed<()> {
        require(operands.len() == types.len(), TypeError::OperandCount)?;
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.expect(operand, ty))
    }

    #[inline]
    fn expect_index(self, operand: Operand) -> Typed<()> {
        require(matches!(self.operand(operand)?, Type::INT | Type::UINT), TypeError::OperandType)
    }

    pub(crate) fn numeric(self, operand: Operand) -> Typed<Numeric> {
        self.operand(operand)?.numeric().ok_or(TypeError::OperandType)
    }

    fn vector(self, operand: Operand) -> Typed<Numeric> {
        Some(self.numeric(operand)?).filter(|ty| ty.is_vector()).ok_or(TypeError::OperandType)
    }

    fn operation(self, op: Op, operands: &[Operand]) -> Typed {
        require(operands.len() == op.arity(), TypeError::OperandCount)?;
        let mut types = [Numeric::BOOL; Op::MAX_ARITY];
        for (ty, &operand) in types.iter_mut().zip(operands) {
            *ty = self.numeric(operand)?;
        }
        op.result_type(&types[..operands.len()]).map(Type::Numeric).ok_or(TypeError::OperandType)
    }

    /// The number of components in scalars and vectors of `kind` laid end to end.
    fn total_components(self, kind: Scalar, operands: &[Operand]) -> Typed<usize> {
        operands.iter().try_fold(0, |total, &operand| {
            let ty = self.numeric(operand)?;
            require(ty.kind == kind && !ty.is_matrix(), TypeError::OperandType)?;
            Ok(total + ty.components())
        })
    }

    fn construct(self, ty: Type, parts: &[Operand]) -> Typed {
        let types = &self.shader.types;
        if let Some(component) = types.cooperative_component(ty) {
            return self.expect_all(parts, &[Type::scalar(component)]).map(|()| ty);
        }
        let count = types.part_count(self.value_type(ty)?).ok_or(TypeError::ResultType)? as usize;
        if let Some(vector) = ty.numeric().filter(|ty| ty.is_vector()) {
            require(self.total_components(vector.kind, parts)? == count, TypeError::OperandCount)?;
        } else {
            require(parts.len() == count, TypeError::OperandCount)?;
            for (index, &part) in (0..).zip(parts) {
                self.expect(part, types.part(ty, index).ok_or(TypeError::Index)?)?;
            }
        }
        Ok(ty)
    }

    fn shuffle(self, swizzle: Swizzle, operands: &[Operand]) -> Typed {
        let (&[first] | &[first, _]) = operands else { return Err(TypeError::OperandCount) };
        let kind = self.vector(first)?.kind;
        self.vector(operands[operands.len() - 1])?;
        let available = self.total_components(kind, operands)?;
        let picked = swizzle.components();
        require(picked.iter().all(|&index| usize::from(index) < available), TypeError::Index)?;
        Ok(Type::vector(kind, picked.len() as u8))
    }

    /// The operand is a constant, or a specialisation constant.
    pub(crate) fn expect_constant(self, operand: Operand) -> Typed<()> {
        let Operand::Value(value) = operand else { return Ok(()) };
        let opcode = &self.function.values.get(value)?.opcode;
        require(matches!(opcode, Opcode::Specialized(_)), TypeError::NotConstant)
    }

    fn reinterpret(self, from: Type, to: Type) -> Typed {
        const ADDRESSES: [Type; 2] = [Type::scalar(Scalar::UINT64), Type::vector(Scalar::UINT, 2)];
        let is_address =
            |ty| ADDRESSES.contains(&ty) || self.shader.types.referenced_block(ty).is_some();
        let fits = match (from, self.value_type(to)?) {
            (Type::Numeric(from), Type::Numeric(to)) => from.can_be_reinterpreted_as(to),
            (_, Type::Opaque(Opaque::AccelerationStructure)) => ADDRESSES.contains(&from),
            _ => is_address(from) && is_address(to),
        };
        require(fits && from != to, TypeError::OperandType).map(|()| to)
    }
}

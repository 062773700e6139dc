//! Builds composites and takes them apart.
//!
//! One SPIR-V instruction often does the work of several of the IR: it reaches a nested part, or
//! scales by a scalar. A value whose users all do so is *absorbed*, and gets no instruction.

use shakedown_ir::{
    Instruction, Numeric, Op as Operation, Opcode, Operand, Properties, Swizzle, Type, User, Value,
};
use spirv::Op;

use super::Body;
use crate::module::{Id, NO_ID, Words};

impl<'a> Body<'_, 'a> {
    #[inline]
    pub(super) fn is_absorbed(&self, value: Value) -> bool {
        match self.function[value].opcode() {
            Opcode::Construct => self.all_uses(value, Self::absorbs_construct),
            Opcode::Extract(_) => self.all_uses(value, Self::absorbs_extract),
            Opcode::Insert(_) => self.is_nested_insert(value),
            _ => false,
        }
    }

    /// Whether `holds` for `value`, each instruction that uses it, and the position of the operand.
    fn all_uses(&self, value: Value, holds: impl Fn(&Self, Value, Value, u32) -> bool) -> bool {
        self.function[value].uses().iter().all(|used| match used.user {
            User::Instruction(user) => holds(self, value, user, used.index),
            User::If(_) => false,
        })
    }

    fn absorbs_construct(&self, value: Value, user: Value, position: u32) -> bool {
        let is_matrix = self.function[value].ty().numeric().is_some_and(Numeric::is_matrix);
        match self.function[user].opcode() {
            Opcode::Op(op) if is_matrix => op.properties().contains(Properties::COMPONENTWISE),
            Opcode::Construct if self.function[user].ty().numeric().is_some() => {
                self.all_uses(user, Self::is_scale)
            }
            _ => self.is_scale(value, user, position),
        }
    }

    fn is_scale(&self, _: Value, user: Value, position: u32) -> bool {
        let product = &self.function[user];
        let is_product = *product.opcode() == Opcode::Op(Operation::Mul);
        let ty = product.ty().numeric().filter(|_| is_product);
        let scaling = ty.and_then(|ty| self.scaling(ty, product.operands()));
        scaling.is_some_and(|(at, _)| at == position as usize)
    }

    fn absorbs_extract(&self, _: Value, user: Value, position: u32) -> bool {
        match self.function[user].opcode() {
            Opcode::Extract(_) => true,
            Opcode::Insert(_) => position == 0 && self.is_nested_insert(user),
            _ => false,
        }
    }

    /// Whether `inner` changes a part that is taken from a whole, only to be put back in its place.
    fn is_nested_insert(&self, inner: Value) -> bool {
        let inner = &self.function[inner];
        let (Some(only), Some(taken)) = (inner.uses().only(), self.definition(inner.operands()[0]))
        else {
            return false;
        };
        let (User::Instruction(outer), &Opcode::Extract(index)) = (only.user, taken.opcode())
        else {
            return false;
        };
        let outer = &self.function[outer];
        *outer.opcode() == Opcode::Insert(index)
            && only.index == 1
            && outer.operands()[0] == taken.operands()[0]
    }

    fn definition(&self, operand: Operand) -> Option<&'a Instruction> {
        operand.value().map(|value| &self.function[value])
    }

    /// The instruction behind an operand that has been absorbed.
    fn absorbed(&self, operand: Operand) -> Option<&'a Instruction> {
        operand.value().filter(|it| self.values[it.index()] == NO_ID).map(|it| &self.function[it])
    }

    /// For a product of reals one of whose factors repeats a scalar: which factor, and the scalar.
    pub(super) fn scaling(&self, ty: Numeric, factors: &[Operand]) -> Option<(usize, Operand)> {
        if !ty.kind.is_floating() || ty.is_scalar() {
            return None;
        }
        (0..2).rev().find_map(|at| Some((at, self.repeated_scalar(factors[at])?)))
    }

    fn repeated_scalar(&self, operand: Operand) -> Option<Operand> {
        let built = self.definition(operand).filter(|it| *it.opcode() == Opcode::Construct)?;
        let (&first, rest) = built.operands().split_first()?;
        if rest.iter().any(|&part| part != first) {
            return None;
        }
        if self.type_of(first).numeric()?.is_scalar() {
            Some(first)
        } else {
            self.repeated_scalar(first)
        }
    }

    pub(super) fn construct(&mut self, ty: Type, parts: &[Operand]) -> Id {
        match *parts {
            [only] if self.type_of(only) == ty => self.operand(only),
            [Operand::Constant(fill)] if self.is_cooperative(ty) => {
                let (ty, fill) = (self.context.ty(ty), self.context.constant(fill));
                self.context.module.constant(Op::ConstantComposite, ty, &[fill])
            }
            _ => self.apply(Op::CompositeConstruct, ty, parts),
        }
    }

    fn is_cooperative(&self, ty: Type) -> bool {
        self.context.shader.types.cooperative_component(ty).is_some()
    }

    pub(super) fn extract(&mut self, ty: Type, mut whole: Operand, index: u32) -> Id {
        let mut words = Words::from_slice(&[index]);
        while let Some(outer) = self.absorbed(whole)
            && let Opcode::Extract(index) = *outer.opcode()
        {
            words.push(index);
            whole = outer.operands()[0];
        }
        words.push(self.operand(whole));
        words.reverse();
        self.emit(Op::CompositeExtract, ty, &words)
    }

    pub(super) fn insert(&mut self, ty: Type, whole: Operand, index: u32, mut part: Operand) -> Id {
        let mut words = Words::from_slice(&[NO_ID, self.operand(whole), index]);
        while let Some(inner) = self.absorbed(part)
            && let Opcode::Insert(index) = *inner.opcode()
            && !self.context.contents(inner.ty()).is_only_resources()
        {
            words.push(index);
            part = inner.operands()[1];
        }
        words[0] = self.operand(part);
        self.emit(Op::CompositeInsert, ty, &words)
    }

    /// Column `index` of a matrix, which has the type `ty`.
    pub(super) fn column(&mut self, ty: Numeric, matrix: Operand, index: u8) -> Id {
        let index = usize::from(index);
        if let Some(built) = self.definition(matrix).filter(|it| *it.opcode() == Opcode::Construct)
        {
            return self.operand(built.operands()[index]);
        }
        let constants = &self.context.shader.constants;
        match matrix.constant().and_then(|constant| constants[constant].lanes()) {
            Some(lanes) => {
                self.context.numbers(ty, &lanes[index * ty.components()..][..ty.components()])
            }
            None => self.extract(ty.into(), matrix, index as u32),
        }
    }

    pub(super) fn shuffle(&mut self, ty: Type, vectors: &[Operand], swizzle: Swizzle) -> Id {
        let mut words = self.operands(vectors);
        words.resize(2, words[0]);
        words.extend(swizzle.components().iter().map(|&component| component.into()));
        self.emit(Op::VectorShuffle, ty, &words)
    }

    pub(super) fn choose(&mut self, ty: Type, operands: &[Operand]) -> Id {
        let mut ids = self.operands(operands);
        let takes_any = self.context.module.is_at_least(4) && !self.is_cooperative(ty);
        if takes_any || self.context.shader.types.referenced_block(ty).is_some() {
            return self.emit(Op::Select, ty, &ids);
        }
        let Some(numeric) = ty.numeric().filter(|ty| !ty.is_matrix()) else {
            return self.choose_by_branching(ty, ids[0], [ids[1], ids[2]]);
        };
        if numeric.is_vector() {
            let bools = self.context.numeric_type(Numeric { rows: numeric.rows, ..Numeric::BOOL });
            ids[0] =
                self.shared(Op::CompositeConstruct, bools, &[ids[0]; 4][..numeric.components()]);
        }
        self.emit(Op::Select, ty, &ids)
    }
}

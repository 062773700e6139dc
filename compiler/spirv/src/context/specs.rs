//! Specialisation constants. Like all else, each is declared when it is first used.

use shakedown_ir::{Lane, Numeric, Opcode, Scalar, SpecId, SpecKind, Type};
use spirv::{Decoration, Op};

use super::Context;
use crate::conversion;
use crate::instructions::{Form, form};
use crate::module::{Id, NO_ID, Target, Words};

impl Context<'_> {
    pub(crate) fn specialized(&mut self, spec: SpecId) -> Id {
        if self.specs[spec.index()] != NO_ID {
            return self.specs[spec.index()];
        }
        // Constants that are each made of the last can be too many for recursion.
        let mut pending = vec![(spec, false)];
        while let Some((next, has_operands)) = pending.pop() {
            match &self.shader.spec(next).kind {
                _ if self.specs[next.index()] != NO_ID => {}
                SpecKind::Operation { operands, .. } if !has_operands => {
                    pending.push((next, true));
                    pending.extend(operands.iter().rev().map(|&operand| (operand, false)));
                }
                _ => self.specs[next.index()] = self.declare_spec(next),
            }
        }
        self.specs[spec.index()]
    }

    /// A scalar, converted to `kind`.
    pub(crate) fn specialized_as(&mut self, spec: SpecId, kind: Scalar) -> Id {
        let id = self.specialized(spec);
        let ty = self.shader.spec(spec).ty.numeric();
        ty.map_or(id, |ty| self.convert_spec(ty, kind, id))
    }

    fn declare_spec(&mut self, id: SpecId) -> Id {
        let spec = self.shader.spec(id);
        let (opcode, operands) = match &spec.kind {
            SpecKind::Constant => return self.constant(spec.default),
            SpecKind::Leaf { id: number, name } => return self.declare_leaf(id, *number, name),
            SpecKind::Operation { opcode, operands } => (opcode, operands),
        };
        let mut words: Words = operands.iter().map(|it| self.specs[it.index()]).collect();
        let op = match (opcode, self.shader.spec(operands[0]).ty) {
            (&Opcode::Op(op), Type::Numeric(first)) => match op.conversion_target() {
                Some(kind) => return self.convert_spec(first, kind, words[0]),
                None => match form(op, first.kind) {
                    Form::Core(op) => op,
                    Form::Extended(_) => unreachable!("no such operation is specialisable"),
                },
            },
            (&Opcode::Extract(index), _) => {
                words.push(index);
                Op::CompositeExtract
            }
            (&Opcode::Insert(index), _) => {
                words = Words::from_slice(&[words[1], words[0], index]);
                Op::CompositeInsert
            }
            (Opcode::Shuffle(swizzle), _) => {
                words.resize(2, words[0]);
                words.extend(swizzle.components().iter().map(|&component| component.into()));
                Op::VectorShuffle
            }
            _ => {
                let ty = self.ty(spec.ty);
                return self.module.constant(Op::SpecConstantComposite, ty, &words);
            }
        };
        self.spec_operation(op, spec.ty, words)
    }

    fn declare_leaf(&mut self, leaf: SpecId, number: u32, name: &str) -> Id {
        let spec = self.shader.spec(leaf);
        let default = self.shader.constants[spec.default].lanes().expect("a leaf is a scalar");
        let (op, words) = match self.literal(default.ty().kind, default[0]) {
            (Op::ConstantTrue, words) => (Op::SpecConstantTrue, words),
            (Op::ConstantFalse, words) => (Op::SpecConstantFalse, words),
            (_, words) => (Op::SpecConstant, words),
        };
        let (ty, id) = (self.ty(spec.ty), self.module.fresh_id());
        self.module.declarations.push_joined(op, &[ty, id], &words);
        self.module.name(Target::Whole(id), name);
        self.module.decorate(Target::Whole(id), Decoration::SpecId, &[number]);
        id
    }

    fn spec_operation(&mut self, op: Op, ty: Type, mut operands: Words) -> Id {
        let ty = self.ty(ty);
        operands.insert(0, op as u32);
        self.module.constant(Op::SpecConstantOp, ty, &operands)
    }

    fn convert_spec(&mut self, from: Numeric, to: Scalar, mut id: Id) -> Id {
        for (op, kind) in conversion::steps(from.kind, to) {
            let ty = from.with_kind(kind);
            // A constant cannot be an `OpBitcast`, nor an `OpUConvert` before SPIR-V 1.4.
            let (op, operands) = match op {
                Op::Bitcast => (Op::IAdd, Words::from_slice(&[id, self.splat(ty, Lane::ZERO)])),
                Op::UConvert if !self.module.is_at_least(4) => {
                    let extended =
                        self.spec_operation(Op::SConvert, ty.into(), Words::from_slice(&[id]));
                    let ones = (1_u64 << from.kind.bits().min(kind.bits())) - 1;
                    let mask = self.splat(ty, Lane::from_bits(ones));
                    (Op::BitwiseAnd, Words::from_slice(&[extended, mask]))
                }
                _ => (op, self.conversion_operands(op, from, ty, id)),
            };
            id = self.spec_operation(op, ty.into(), operands);
        }
        id
    }
}

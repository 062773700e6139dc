//! Translates buffer references, which are 64-bit integers until they are followed.

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Basic, BinaryOp, Builtin, Expr, ExprId, Referent, Storage, Type, TypeId,
};

use super::Compiler;
use super::place::Place;
use crate::arithmetic::{Function, Operation};
use crate::code::{Address, Instruction, MAX_BLOCK_SIZE, Space};
use crate::layout::{Rules, ShapeId};
use crate::scalar::ScalarType;
use crate::value::Value;

const ADDRESS: Basic = Basic::scalar(ScalarType::INT64);

impl Compiler<'_> {
    /// The block that a value of this type refers to, if it is a reference.
    pub(super) fn referent(&self, ty: TypeId) -> Option<Referent> {
        let Type::Reference(body) = self.unit[ty] else { return None };
        self.unit[body].referent
    }

    fn referent_shape(&mut self, referent: Referent, span: Span) -> ShapeId {
        let rules = Rules::of_block(Storage::Buffer, referent.qualifiers.layout.packing);
        let shape = self.interface.shapes.of(self.object, referent.ty, rules);
        if self.interface.shapes[shape].size > MAX_BLOCK_SIZE {
            self.too_large.get_or_insert(span);
        }
        shape
    }

    /// The block that `reference` points to. The access at `span` takes the blame if there is none.
    pub(super) fn follow(&mut self, reference: ExprId, referent: Referent, span: Span) -> Place {
        self.value(reference);
        self.code.follows_references = true;
        let shape = self.referent_shape(referent, span);
        // Vulkan wants each scalar aligned, whatever the block says.
        let packed = self.interface.shapes.of(self.object, referent.ty, Rules::Scalar);
        let alignment = referent.alignment.max(self.interface.shapes[packed].alignment);
        let temporary = self.reserve(1, span);
        self.emit(Instruction::Dereference { shape, alignment, temporary }, span);
        let address = Address { indexed_by: Some(temporary), ..Address::new(Space::Buffer, 0) };
        Place::new(address, shape).qualified(referent.qualifiers)
    }

    /// A constructor that takes or makes a reference.
    pub(super) fn convert_reference(&mut self, expr: &Expr, operand: ExprId) {
        self.value(operand);
        let halves = |ty: TypeId| ty.basic().filter(|it| it.is_vector());
        let operation = match (halves(self.unit[operand].ty), halves(expr.ty)) {
            (Some(from), _) => {
                Operation::new(Function::Builtin(Builtin::PackUint2x32), &[from], ADDRESS)
            }
            (_, Some(to)) => {
                Operation::new(Function::Builtin(Builtin::UnpackUint2x32), &[ADDRESS], to)
            }
            (None, None) => return,
        };
        self.emit(Instruction::Compute(operation), expr.span);
    }

    /// Finishes `+` or `-` on a reference and a number of blocks, or `-` on two references.
    pub(super) fn count_blocks(
        &mut self,
        op: BinaryOp,
        referent: Referent,
        right: TypeId,
        span: Span,
    ) {
        let shape = self.referent_shape(referent, span);
        let size = u64::from(self.interface.shapes[shape].size);
        let size = Instruction::Push(Value::Bits(size.next_multiple_of(referent.alignment.into())));
        let compute =
            |op| Instruction::Compute(Operation::new(Function::Binary(op), &[ADDRESS; 2], ADDRESS));
        let instructions = match self.referent(right) {
            Some(_) => [compute(op), size, compute(BinaryOp::Divide)],
            None => [size, compute(BinaryOp::Multiply), compute(op)],
        };
        for instruction in instructions {
            self.emit(instruction, span);
        }
    }
}

//! Lowers buffer references: the blocks that they point to, and their arithmetic.

use shakedown_fold::operations::Arithmetic;
use shakedown_ir::{
    Global, GlobalId, InterfaceBlock, Layouts, Numeric, Op, Operand, Qualifiers, Root, Scalar,
    Shader, Storage, Type, Usage,
};
use shakedown_typed_tree::{BinaryOp, ExprId, ExprKind, Memory, Referent, Struct, StructId, Unit};

use crate::Context;
use crate::function::FunctionLowering;
use crate::global::{decorations, memory_qualifiers};
use crate::place::Place;

const ADDRESS: Numeric = Numeric::scalar(Scalar::UINT64);
const DISTANCE: Numeric = Numeric::scalar(Scalar::INT64);

/// A block that is only announced has no members, and nothing refers to it.
fn defined_referent(block: &Struct) -> Option<Referent> {
    block.referent.filter(|_| !block.fields.is_empty())
}

/// The memory qualifiers of the variable or member that `expr` is, or is an element of.
fn holder_memory(unit: &Unit, expr: ExprId) -> Memory {
    match unit[expr].kind {
        ExprKind::Variable(variable) => unit[variable].qualifiers.memory,
        ExprKind::Index { base, .. } => holder_memory(unit, base),
        ExprKind::Field { base, field } => match unit.types.fields_of(unit[base].ty) {
            Some(id) if unit[id].is_block => unit[id].fields[field as usize].qualifiers.memory,
            _ => holder_memory(unit, base),
        },
        _ => Memory::empty(),
    }
}

impl Context<'_> {
    /// Adds a global for each referenced block. It has no type yet, since blocks may refer to
    /// each other.
    pub(crate) fn declare_referents(&mut self, shader: &mut Shader) {
        for (id, _) in self.unit.types.structs.iter().filter(|it| defined_referent(it.1).is_some())
        {
            let global = shader.globals.add(Global::new("", Type::Void, Storage::Referenced));
            self.referents.insert(id, global);
        }
    }

    pub(crate) fn define_referents(&mut self, shader: &mut Shader) {
        for (id, block) in self.unit.types.structs.iter() {
            let Some(referent) = defined_referent(block) else { continue };
            let ty = self.ty(shader, referent.ty);
            let global = &mut shader.globals[self.referents[&id]];
            (global.ty, global.block) = (ty, self.block(referent.ty, &referent.qualifiers));
            global.decorations = decorations(&referent.qualifiers, Usage::empty());
            global.decorations.reference_align = Some(referent.alignment);
        }
    }

    /// A nameless twin of `block` whose members also have `memory`, unless they have that already.
    fn with_memory(
        &mut self,
        shader: &mut Shader,
        block: GlobalId,
        memory: Qualifiers,
    ) -> GlobalId {
        *self.qualified_referents.entry((block, memory)).or_insert_with(|| {
            let global = &shader.globals[block];
            let mut twin = Global { name: String::new(), block: global.block.clone(), ..*global };
            let Some(InterfaceBlock { name, members, .. }) = &mut twin.block else { return block };
            if members.iter().all(|member| member.qualifiers.contains(memory)) {
                return block;
            }
            name.clear();
            members.iter_mut().for_each(|member| member.qualifiers |= memory);
            twin.decorations.qualifiers |= memory;
            shader.globals.add(twin)
        })
    }

    /// The bytes from one block to the next: its end, rounded up to its alignment.
    fn stride(&mut self, shader: &Shader, block: GlobalId) -> i64 {
        *self.strides.entry(block).or_insert_with(|| {
            let (layouts, global) = (Layouts::new(&shader.types), &shader.globals[block]);
            let end = layouts.members(global).into_iter().map(|it| layouts.end(it)).max();
            let alignment = global.decorations.reference_align.unwrap_or(1);
            u64::from(end.unwrap_or(1)).next_multiple_of(alignment.into()).cast_signed()
        })
    }
}

impl FunctionLowering<'_, '_> {
    /// The block that the expression `reference` points to. As with glslang, a `coherent` or
    /// `volatile` variable or member passes that on to what is reached through it.
    pub(crate) fn dereference(&mut self, reference: ExprId, block: StructId) -> Place {
        let (mut block, mut address) = (self.context.referents[&block], self.value(reference));
        let passed = Qualifiers::ANY_COHERENT | Qualifiers::VOLATILE | Qualifiers::NONPRIVATE;
        let memory = memory_qualifiers(holder_memory(self.unit, reference)) & passed;
        if !memory.is_empty() {
            block = self.context.with_memory(self.builder.shader_mut(), block, memory);
            let ty = self.builder.shader_mut().types.reference(block);
            address = self.builder.reinterpret(ty, address);
        }
        Place::new(Root::Global(block)).with(address)
    }

    /// `+` or `-` on a reference to `block`, and an integer or another reference.
    pub(crate) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        block: GlobalId,
        [left, right]: [Operand; 2],
    ) -> Operand {
        let stride = self.context.stride(self.builder.shader(), block);
        let builder = &mut self.builder;
        let address = builder.reinterpret(ADDRESS.into(), left);
        if builder.type_of(right).numeric().is_none() {
            let other = builder.reinterpret(ADDRESS.into(), right);
            let bytes = builder.op(Op::Sub, &[address, other]);
            let operands =
                [builder.convert(bytes, DISTANCE.kind), builder.number(DISTANCE, stride)];
            return builder.op(Op::Div, &operands);
        }
        let factors = [builder.convert(right, ADDRESS.kind), builder.number(ADDRESS, stride)];
        let bytes = builder.op(Op::Mul, &factors);
        let moved = builder.binary(op, address, bytes);
        builder.reinterpret(builder.type_of(left), moved)
    }
}

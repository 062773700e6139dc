//! Gives constants and global variables their memory and their first values.

use std::rc::Rc;

use smallvec::SmallVec;

use super::sizes::Sizes;
use super::{Translated, Translator, copy};
use crate::interp::Trap;
use crate::interp::code::{
    Action, BufferKind, INPUT_STRIDE, INPUTS, LaneRange, Space, UniformLeaf, buffer_address,
};
use crate::interp::seat::Seat;
use crate::{
    Aggregate, BuiltinVariable, ConstantId, ConstantValue, Constants, Field, Global, GlobalId,
    Lane, Opaque, Scalar, SpecId, Stage, Storage, Type,
};

/// Where the blocks of one variable start.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// At consecutive bindings from this one. Without a binding, all are at 0.
    Binding(Option<u32>),
    /// At the addresses in these slots.
    Listed(LaneRange),
    /// Where the first operand of the path points.
    Reference,
    /// At this byte of shared memory.
    Offset(u32),
}

/// Where a variable lives.
#[derive(Clone)]
pub(super) enum Variable {
    Lanes(Space, LaneRange),
    Shared(Field),
    /// A block or an array of blocks.
    Block {
        kind: BufferKind,
        start: Start,
        members: Rc<[Field]>,
    },
}

impl Translator<'_> {
    pub(super) fn constant(&mut self, id: ConstantId) -> Translated<LaneRange> {
        if let Some(&span) = self.constants.get(&id) {
            return Ok(span);
        }
        let span = self.allocate(self.sizes.lanes(self.shader.constants[id].ty))?;
        self.fill_frame();
        write_constant(&self.shader.constants, &self.sizes, id, &mut self.code.frame[span.range()]);
        self.constants.insert(id, span);
        Ok(span)
    }

    pub(super) fn spec(&mut self, id: SpecId) -> Translated<LaneRange> {
        let Some(count) = self.sizes.specs.get(&id).map(Vec::len) else {
            return self.constant(self.shader.spec(id).default);
        };
        if let Some(&span) = self.specs.get(&id) {
            return Ok(span);
        }
        let span = self.allocate(count as u32)?;
        self.fill_frame();
        self.code.frame[span.range()].copy_from_slice(&self.sizes.specs[&id]);
        self.specs.insert(id, span);
        Ok(span)
    }

    pub(super) fn variable(&mut self, id: GlobalId) -> Translated<Variable> {
        if let Some(variable) = self.variables.get(&id) {
            return Ok(variable.clone());
        }
        let global = &self.shader.globals[id];
        let is_unbounded = matches!(
            self.shader.types.aggregate(global.ty),
            Some(Aggregate::Array { length: None, .. })
        );
        let binding = Start::Binding(global.decorations.binding);
        let variable = match global.storage {
            Storage::UniformBlock | Storage::BufferBlock if let Some(setup) = self.setup => {
                let start = Start::Listed(self.bound_buffers(global, setup)?);
                self.block(global, BufferKind::Storage, start)
            }
            Storage::Uniform
                if let Some(setup) = self.setup
                    && self.holds_handles(global.ty) =>
            {
                Variable::Lanes(Space::Frame, self.bound_handles(global, setup)?)
            }
            Storage::Uniform | Storage::UniformBlock | Storage::BufferBlock if is_unbounded => {
                return Err(Trap::Unsupported("arrays of descriptors without a size"));
            }
            Storage::Shared if global.block.is_some() => {
                let start = Start::Offset(self.shared_block(global)?);
                self.block(global, BufferKind::SharedBlock, start)
            }
            Storage::Referenced => self.block(global, BufferKind::Storage, Start::Reference),
            Storage::RayPayload
            | Storage::IncomingRayPayload
            | Storage::HitAttribute
            | Storage::CallableData
            | Storage::IncomingCallableData
            | Storage::ShaderRecord
            | Storage::TaskPayload => {
                return Err(Trap::Unsupported("the variables of ray tracing and task shaders"));
            }
            Storage::Private => Variable::Lanes(Space::Frame, self.private(global)?),
            Storage::Shared => Variable::Shared(self.shared(global)?),
            Storage::Uniform => Variable::Lanes(Space::Uniforms, self.uniform(global)?),
            Storage::Subroutine => return Err(Trap::Unsupported("subroutines")),
            Storage::UniformBlock => self.block(global, BufferKind::Uniform, binding),
            Storage::BufferBlock => self.block(global, BufferKind::Storage, binding),
            Storage::Builtin if let Some(builtin) = self.of_subgroups(global) => {
                let span = self.allocate(self.sizes.lanes(global.ty))?;
                self.code.subgroup_inputs.push((builtin, span));
                Variable::Lanes(Space::Frame, span)
            }
            Storage::Builtin if self.shader.stage == Stage::Compute => {
                Variable::Lanes(Space::Frame, self.input(global)?)
            }
            Storage::Input | Storage::Output | Storage::Builtin | Storage::BuiltinOutput => {
                let span = self.port(global)?;
                if global.builtin() == Some(BuiltinVariable::HelperInvocation) {
                    self.code.helper_input = Some(span.start);
                }
                Variable::Lanes(Space::Frame, span)
            }
        };
        self.variables.insert(id, variable.clone());
        Ok(variable)
    }

    fn of_subgroups(&self, global: &Global) -> Option<BuiltinVariable> {
        self.setup.and(global.builtin()).filter(|&it| Seat::ANY.builtin(it).is_some())
    }

    fn private(&mut self, global: &Global) -> Translated<LaneRange> {
        let span = self.allocate(self.sizes.lanes(global.ty))?;
        let reset = match global.initializer {
            Some(initializer) => copy(span.start, self.constant(initializer)?),
            None => Action::Poison(span),
        };
        self.prologue.push(reset);
        Ok(span)
    }

    fn input(&self, global: &Global) -> Translated<LaneRange> {
        let count = self.sizes.lanes(global.ty);
        let builtin = global.builtin();
        let index = INPUTS.iter().position(|&it| Some(it) == builtin);
        let index = index.filter(|_| count as usize <= INPUT_STRIDE);
        let index = index
            .ok_or(Trap::Unsupported(builtin.map_or("this builtin variable", |it| it.name())))?;
        Ok(LaneRange { start: (index * INPUT_STRIDE) as u32, count })
    }

    fn block(&self, global: &Global, kind: BufferKind, start: Start) -> Variable {
        Variable::Block { kind, start, members: self.layouts(kind).members(global).into() }
    }

    /// Each scalar, vector, matrix or handle in a uniform takes the next location.
    fn uniform(&mut self, global: &Global) -> Translated<LaneRange> {
        let count = self.sizes.lanes(global.ty);
        self.reserve(count)?;
        let span = LaneRange { start: self.code.uniforms.len() as u32, count };
        self.code.uniforms.resize(span.range().end, Lane::ZERO);
        if let Some(initializer) = global.initializer {
            let lanes = &mut self.code.uniforms[span.range()];
            write_constant(&self.shader.constants, &self.sizes, initializer, lanes);
        }
        let types = &self.shader.types;
        let mut next = self.sizes.splitter(span);
        let (mut pending, mut leaves) = (vec![global.ty], 0);
        while let Some(ty) = pending.pop() {
            if let Type::Aggregate(_) = ty {
                let parts = (0..self.sizes.part_count(ty).unwrap_or(0)).rev();
                pending.extend(parts.filter_map(|index| types.part(ty, index)));
                continue;
            }
            let span = next(ty);
            if let Type::Opaque(opaque) = ty {
                self.code.uniforms[span.start as usize] = default_handle(global, opaque, leaves);
            }
            if let Some(location) = global.decorations.location {
                let location = location.saturating_add(leaves);
                self.code.uniform_leaves.push(UniformLeaf { location, span });
            }
            leaves += 1;
        }
        Ok(span)
    }
}

/// Fills `lanes`, which are as many as the constant has.
pub(super) fn write_constant(
    constants: &Constants,
    sizes: &Sizes<'_>,
    id: ConstantId,
    lanes: &mut [Lane],
) {
    let mut next = sizes.splitter(LaneRange { start: 0, count: lanes.len() as u32 });
    let mut pending = SmallVec::<[ConstantId; 8]>::from_slice(&[id]);
    while let Some(id) = pending.pop() {
        let constant = &constants[id];
        match &constant.value {
            ConstantValue::Poison => lanes[next(constant.ty).range()].fill(Lane::POISON),
            ConstantValue::Null | ConstantValue::String(_) => {
                lanes[next(constant.ty).range()].fill(Lane::ZERO)
            }
            ConstantValue::Numeric(value) => {
                lanes[next(constant.ty).range()].copy_from_slice(value)
            }
            ConstantValue::Aggregate(parts) => pending.extend(parts.iter().rev().copied()),
        }
    }
}

/// The unit of an image or a sampler, or the address of a counter, at `element` of a uniform.
fn default_handle(global: &Global, opaque: Opaque, element: u32) -> Lane {
    let binding = global.decorations.binding;
    match opaque {
        Opaque::Image(_)
        | Opaque::Sampler(_)
        | Opaque::Texture(_)
        | Opaque::SamplerState { .. } => {
            binding.map_or(0, |first| first.saturating_add(element)).into()
        }
        // Whatever could use one is refused.
        Opaque::AccelerationStructure | Opaque::RayQuery | Opaque::String => Lane::POISON,
        Opaque::AtomicCounter => {
            let first = u64::from(global.decorations.offset.unwrap_or(0));
            let offset = first + u64::from(element) * u64::from(Scalar::UINT.bytes());
            Lane::from_bits(buffer_address(binding.unwrap_or(0), offset))
        }
    }
}

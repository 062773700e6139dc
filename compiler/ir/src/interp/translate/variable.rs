//! Gives constants and global variables their memory and their first values.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Translated, Translator, copy, grow};
use crate::interp::Trap;
use crate::interp::code::{
    Action, BINDING_STRIDE, BufferKind, INPUT_STRIDE, INPUTS, Space, Span, UniformLeaf,
};
use crate::{
    ConstantId, ConstantValue, Field, Global, GlobalId, Lane, Opaque, Stage, Storage, Type,
};

/// Where a variable lives.
#[derive(Clone)]
pub(super) enum Variable {
    Lanes(Space, Span),
    /// A block or an array of blocks, with its first binding if it declares one.
    Block {
        kind: BufferKind,
        binding: Option<u32>,
        members: Rc<[Field]>,
    },
}

impl Translator<'_> {
    pub(super) fn constant(&mut self, id: ConstantId) -> Translated<Span> {
        if let Some(&span) = self.constants.get(&id) {
            return Ok(span);
        }
        let span = self.allocate(self.sizes.lanes(self.shader.constants[id].ty))?;
        self.write_constant(id, Space::Frame, span);
        self.constants.insert(id, span);
        Ok(span)
    }

    fn write_constant(&mut self, id: ConstantId, space: Space, span: Span) {
        let memory = match space {
            Space::Frame => &mut self.code.frame,
            Space::Shared => &mut self.code.shared,
            Space::Uniforms => &mut self.code.uniforms,
        };
        let mut next = self.sizes.splitter(span);
        let mut pending = SmallVec::<[ConstantId; 8]>::from_slice(&[id]);
        while let Some(id) = pending.pop() {
            let constant = &self.shader.constants[id];
            match &constant.value {
                ConstantValue::Poison => memory[next(constant.ty).range()].fill(Lane::POISON),
                ConstantValue::Numeric(lanes) => {
                    memory[next(constant.ty).range()].copy_from_slice(lanes);
                }
                ConstantValue::Aggregate(parts) => pending.extend(parts.iter().rev().copied()),
            }
        }
    }

    pub(super) fn variable(&mut self, id: GlobalId) -> Translated<Variable> {
        if let Some(variable) = self.variables.get(&id) {
            return Ok(variable.clone());
        }
        let global = &self.shader.globals[id];
        let variable = match global.storage {
            Storage::Private => Variable::Lanes(Space::Frame, self.private(global)?),
            Storage::Shared => Variable::Lanes(Space::Shared, self.shared(global)?),
            Storage::Uniform => Variable::Lanes(Space::Uniforms, self.uniform(global)?),
            Storage::Subroutine => return Err(Trap::Unsupported("subroutines")),
            Storage::UniformBlock => self.block(global, BufferKind::Uniform),
            Storage::BufferBlock => self.block(global, BufferKind::Storage),
            Storage::Builtin if self.shader.stage == Stage::Compute => {
                Variable::Lanes(Space::Frame, self.input(global)?)
            }
            Storage::Input | Storage::Output | Storage::Builtin | Storage::BuiltinOutput => {
                Variable::Lanes(Space::Frame, self.port(global)?)
            }
        };
        self.variables.insert(id, variable.clone());
        Ok(variable)
    }

    fn private(&mut self, global: &Global) -> Translated<Span> {
        let span = self.allocate(self.sizes.lanes(global.ty))?;
        let reset = match global.initializer {
            Some(initializer) => copy(span.start, self.constant(initializer)?),
            None => Action::Poison(span),
        };
        self.prologue.push(reset);
        Ok(span)
    }

    fn shared(&mut self, global: &Global) -> Translated<Span> {
        let count = self.sizes.lanes(global.ty);
        self.reserve(count)?;
        let span = grow(&mut self.code.shared, count, Lane::POISON);
        if let Some(initializer) = global.initializer {
            self.write_constant(initializer, Space::Shared, span);
        }
        Ok(span)
    }

    fn input(&self, global: &Global) -> Translated<Span> {
        let count = self.sizes.lanes(global.ty);
        let index = INPUTS.iter().position(|&name| name == global.name);
        let index = index.filter(|_| count as usize <= INPUT_STRIDE);
        let index = index.ok_or(Trap::Unsupported("builtin variables of other stages"))?;
        Ok(Span { start: (index * INPUT_STRIDE) as u32, count })
    }

    fn block(&self, global: &Global, kind: BufferKind) -> Variable {
        let members = self.layouts().members(global).into();
        Variable::Block { kind, binding: global.decorations.binding, members }
    }

    /// Each scalar, vector, matrix or handle in a uniform takes the next location.
    fn uniform(&mut self, global: &Global) -> Translated<Span> {
        let count = self.sizes.lanes(global.ty);
        self.reserve(count)?;
        let span = grow(&mut self.code.uniforms, count, Lane::ZERO);
        if let Some(initializer) = global.initializer {
            self.write_constant(initializer, Space::Uniforms, span);
        }
        let types = &self.shader.types;
        let mut next = self.sizes.splitter(span);
        let (mut pending, mut leaves) = (vec![global.ty], 0);
        while let Some(ty) = pending.pop() {
            if let Type::Aggregate(_) = ty {
                let parts = (0..types.part_count(ty).unwrap_or(0)).rev();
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
        Opaque::AtomicCounter => {
            let word = global.decorations.offset.unwrap_or(0) / 4 + element;
            Lane::from_bits(u64::from(binding.unwrap_or(0)) * BINDING_STRIDE + u64::from(word))
        }
    }
}

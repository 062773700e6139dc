//! Finds what a pipeline binds to each variable, and has a subgroup agree on each descriptor that
//! is not marked with `nonuniformEXT`.

use rustc_hash::FxHashSet;

use super::{Body, Translated, Translator};
use crate::interp::code::{LaneRange, NOWHERE, Request, buffer_address};
use crate::interp::setup::NON_UNIFORM;
use crate::interp::{Setup, Trap};
use crate::{
    DeviceFunction, Global, Lane, Op, Opcode, Operand, Qualifiers, Root, Scalar, Storage, Type,
    Value,
};

/// What in one function is computed from a `nonuniformEXT`.
#[derive(Default)]
pub(super) struct Marked {
    values: FxHashSet<Value>,
    variables: FxHashSet<Root>,
}

impl Marked {
    fn has(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.values.contains(&value))
    }
}

fn key(global: &Global) -> (u32, u32) {
    (global.decorations.set.unwrap_or(0), global.decorations.binding.unwrap_or(0))
}

fn unbound(global: &Global) -> Trap {
    let (set, binding) = key(global);
    Trap::Unbound { set, binding }
}

impl Translator<'_> {
    /// The descriptors in a variable. An array without a size has as many as are bound.
    fn descriptor_count(&self, mut ty: Type, bound: usize) -> u32 {
        let mut count = 1_u32;
        while let Some(element) = self.shader.types.array_element(ty) {
            let Some(length) = self.sizes.part_count(ty) else { return bound as u32 };
            (count, ty) = (count.saturating_mul(length), element);
        }
        count
    }

    /// Slots with the address of the buffer of each block in `global`.
    pub(super) fn bound_buffers(
        &mut self,
        global: &Global,
        setup: &Setup,
    ) -> Translated<LaneRange> {
        let buffers = if global.decorations.qualifiers.contains(Qualifiers::PUSH_CONSTANT) {
            std::slice::from_ref(setup.push_constants.as_ref().ok_or(Trap::NoPushConstants)?)
        } else {
            let fits = setup.buffer_kinds.get(&key(global)).is_none_or(|&it| it == global.storage);
            setup.buffers.get(&key(global)).filter(|_| fits).ok_or(unbound(global))?
        };
        let table = self.allocate(self.descriptor_count(global.ty, buffers.len()))?;
        self.fill_frame();
        for (at, lane) in self.code.frame[table.range()].iter_mut().enumerate() {
            *lane = Lane::from_bits(buffers.get(at).map_or(NOWHERE, |&it| buffer_address(it, 0)));
        }
        Ok(table)
    }

    /// Slots with the images, textures or samplers of `global`.
    pub(super) fn bound_handles(
        &mut self,
        global: &Global,
        setup: &Setup,
    ) -> Translated<LaneRange> {
        let handles = setup.handles.get(&key(global)).ok_or(unbound(global))?;
        let table = self.allocate(self.descriptor_count(global.ty, handles.len()))?;
        self.fill_frame();
        for (lane, handle) in self.code.frame[table.range()].iter_mut().zip(handles) {
            *lane = (*handle).into();
        }
        Ok(table)
    }

    pub(super) fn holds_handles(&self, ty: Type) -> bool {
        matches!(self.shader.types.without_arrays(ty), Type::Opaque(_))
    }
}

impl Body<'_, '_> {
    /// Follows the marks through an instruction that has been translated. A handle takes its mark
    /// along at run time, since it may be used in another function.
    #[inline]
    pub(super) fn spread_marks(&mut self, value: Value, to: LaneRange) -> Translated {
        let instruction = &self.function[value];
        let is_mark = matches!(instruction.opcode(), Opcode::Device(DeviceFunction::NonUniform));
        if !is_mark && self.marked.values.is_empty() || self.outer.setup.is_none() {
            return Ok(());
        }
        let depends = instruction.operands().iter().any(|&it| self.marked.has(it));
        let is_handle = self.outer.holds_handles(instruction.ty());
        let inherits = match *instruction.opcode() {
            Opcode::Store(root) => {
                self.marked.variables.extend(depends.then_some(root));
                false
            }
            // What is read through a marked descriptor needs a mark of its own.
            Opcode::Load(Root::Global(id))
                if self.outer.shader.globals[id].storage != Storage::Private =>
            {
                depends && is_handle
            }
            Opcode::Load(root) => depends || self.marked.variables.contains(&root),
            Opcode::Device(_) => is_mark,
            Opcode::Call(_) | Opcode::Intrinsic(_) => false,
            _ => depends,
        };
        self.marked.values.extend(inherits.then_some(value));
        if inherits && is_handle && (is_mark || matches!(instruction.opcode(), Opcode::Load(_))) {
            let mark = self.outer.literal(Lane::from_bits(NON_UNIFORM))?;
            for handle in (0..to.count).map(|at| to.part(at, 1)) {
                self.scalar(Op::BitOr, Scalar::UINT64, handle, [handle.start, mark, 0])?;
            }
        }
        Ok(())
    }

    /// For an index that picks a block, before memory is accessed through it.
    pub(super) fn require_uniform_index(&mut self, index: Operand) -> Translated {
        if self.known_index(index, u32::MAX).is_none() && !self.marked.has(index) {
            let slot = self.slot(index)?;
            self.meet(Request::SameDescriptor(slot));
        }
        Ok(())
    }

    /// For an image or a sampler, before memory is accessed through it.
    pub(super) fn require_uniform_handle(&mut self, handle: Operand) -> Translated {
        if self.outer.has_arrays_of_handles && !self.is_settled(handle) {
            let slot = self.slot(handle)?;
            self.meet(Request::SameDescriptor(slot));
        }
        Ok(())
    }

    /// Whether a handle is plainly either uniform or marked.
    fn is_settled(&self, handle: Operand) -> bool {
        let Some(value) = handle.value().filter(|_| !self.marked.has(handle)) else { return true };
        let (opcode, operands) = (self.function[value].opcode(), self.function[value].operands());
        matches!(*opcode, Opcode::Load(Root::Global(_)))
            && operands.iter().all(|&it| self.known_index(it, u32::MAX).is_some())
    }

    /// A texture with a sampler, which is marked if either is.
    pub(super) fn combine(&mut self, to: LaneRange, operands: &[Operand]) -> Translated {
        if self.outer.setup.is_none() {
            return Err(Trap::Unsupported("separate textures and samplers"));
        }
        let operands = self.slots(operands)?;
        self.scalar(Op::BitOr, Scalar::UINT64, to, operands)
    }
}

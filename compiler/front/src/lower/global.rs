//! Lowers global variables and interface blocks, with their qualifiers.

use bitflags::Flags;
use shakedown_ir::{
    Decorations, Global, ImageFormat, InterfaceBlock, Packing, Precision, Qualifiers, Root, Shader,
    Storage, Usage,
};

use super::Context;
use super::place::{Access, Place};
use crate::tree::{self, Interpolation, MatrixOrder, Memory, Modifiers, Variable, VariableId};

impl Context<'_> {
    /// Adds every global, and returns those whose initialisers have to run before `main`.
    pub(super) fn declare_globals(&mut self, shader: &mut Shader) -> Vec<VariableId> {
        let unit = self.unit;
        let mut pending = Vec::new();
        for &id in &unit.globals {
            let variable = &unit[id];
            let block = self.block(variable);
            let Some(storage) = storage(variable, block.is_some()) else {
                self.record_constant(shader, variable);
                continue;
            };
            let is_subroutine =
                matches!(unit[unit.types.innermost(variable.ty)], tree::Type::Subroutine(_));
            let storage = if is_subroutine { Storage::Subroutine } else { storage };
            let initializer = variable.initializer.and_then(|value| self.constant(shader, value));
            let is_internal = matches!(storage, Storage::Private | Storage::Shared);
            let kept = if is_internal { Usage::IMPLICITLY_SIZED } else { Usage::all() };
            let mut decorations = decorations(&variable.qualifiers, kept);
            if initializer.is_none() && variable.initializer.is_some() {
                decorations.usage |= Usage::COMPUTED_INITIALIZER;
                pending.push(id);
            }
            let global = Global {
                name: self.name(variable.name).into(),
                ty: self.ty(&mut shader.types, variable.ty),
                storage,
                initializer,
                decorations,
                block,
            };
            let place = Place::new(Root::Global(shader.globals.add(global)));
            self.variables[id.index()] = Some(Access::Place(place));
        }
        pending
    }

    /// Code reads the value of a `const` global, never its name. The linker needs both.
    fn record_constant(&mut self, shader: &mut Shader, variable: &Variable) {
        let name = self.name(variable.name);
        let value = variable.initializer.filter(|_| !name.starts_with("gl_"));
        let Some(value) = value.and_then(|value| self.constant(shader, value)) else { return };
        let mut global = Global::new(name, shader.constants[value].ty, Storage::Private);
        (global.initializer, global.decorations.usage) = (Some(value), Usage::CONSTANT);
        shader.globals.add(global);
    }

    fn block(&self, variable: &Variable) -> Option<InterfaceBlock> {
        let block = self.unit.types.block(variable.ty)?;
        let packing = match variable.qualifiers.layout.packing {
            Some(tree::Packing::Shared) | None => Packing::Shared,
            Some(tree::Packing::Packed) => Packing::Packed,
            Some(tree::Packing::Std140) => Packing::Std140,
            Some(tree::Packing::Std430) => Packing::Std430,
        };
        let members =
            block.fields.iter().map(|field| decorations(&field.qualifiers, Usage::all())).collect();
        Some(InterfaceBlock { name: self.name(block.name).into(), packing, members })
    }
}

/// `None` for a constant, which needs no memory.
fn storage(variable: &Variable, is_block: bool) -> Option<Storage> {
    Some(match variable.storage {
        tree::Storage::Const | tree::Storage::Local | tree::Storage::Parameter(_) => return None,
        tree::Storage::In if variable.builtin.is_some() => Storage::Builtin,
        tree::Storage::Out if variable.builtin.is_some() => Storage::BuiltinOutput,
        tree::Storage::Global => Storage::Private,
        tree::Storage::In => Storage::Input,
        tree::Storage::Out => Storage::Output,
        tree::Storage::Uniform if is_block => Storage::UniformBlock,
        tree::Storage::Uniform => Storage::Uniform,
        tree::Storage::Buffer => Storage::BufferBlock,
        tree::Storage::Shared => Storage::Shared,
    })
}

/// Of what the source does with the name, only `kept` is recorded.
fn decorations(source: &tree::Qualifiers, kept: Usage) -> Decorations {
    let &tree::Qualifiers { precision, interpolation, memory, modifiers, layout } = source;
    let usage = [
        (modifiers.contains(Modifiers::USED), Usage::USED),
        (modifiers.contains(Modifiers::WRITTEN), Usage::WRITTEN),
        (modifiers.contains(Modifiers::IMPLICITLY_SIZED), Usage::IMPLICITLY_SIZED),
        (modifiers.contains(Modifiers::REDECLARED), Usage::REDECLARED),
        (modifiers.contains(Modifiers::IN_PER_VERTEX), Usage::IN_PER_VERTEX),
    ];
    let flags = [
        (layout.matrix_order == Some(MatrixOrder::RowMajor), Qualifiers::ROW_MAJOR),
        (memory.contains(Memory::COHERENT), Qualifiers::COHERENT),
        (memory.contains(Memory::VOLATILE), Qualifiers::VOLATILE),
        (memory.contains(Memory::RESTRICT), Qualifiers::RESTRICT),
        (memory.contains(Memory::READONLY), Qualifiers::READONLY),
        (memory.contains(Memory::WRITEONLY), Qualifiers::WRITEONLY),
        (interpolation == Some(Interpolation::Flat), Qualifiers::FLAT),
        (interpolation == Some(Interpolation::NoPerspective), Qualifiers::NOPERSPECTIVE),
        (modifiers.contains(Modifiers::CENTROID), Qualifiers::CENTROID),
        (modifiers.contains(Modifiers::SAMPLE), Qualifiers::SAMPLE),
        (modifiers.contains(Modifiers::PATCH), Qualifiers::PATCH),
        (modifiers.contains(Modifiers::INVARIANT), Qualifiers::INVARIANT),
        (interpolation == Some(Interpolation::Smooth), Qualifiers::SMOOTH),
        (modifiers.contains(Modifiers::PRECISE), Qualifiers::PRECISE),
        (layout.is_push_constant, Qualifiers::PUSH_CONSTANT),
    ];
    Decorations {
        set: layout.set,
        binding: layout.binding,
        location: layout.location,
        component: layout.component,
        index: layout.index,
        offset: layout.offset,
        align: layout.align,
        format: layout.format.and_then(|format| ImageFormat::from_name(format.name())),
        qualifiers: those_set(flags),
        stream: layout.stream,
        xfb_buffer: layout.xfb_buffer,
        xfb_offset: layout.xfb_offset,
        precision: precision.and_then(|precision| Precision::from_name(precision.text())),
        usage: kept & those_set(usage),
    }
}

/// The union of the flags that are paired with `true`.
#[inline]
fn those_set<F: Flags + Copy, const N: usize>(flags: [(bool, F); N]) -> F {
    flags
        .iter()
        .fold(F::empty(), |all, &(is_set, flag)| all.union(if is_set { flag } else { F::empty() }))
}

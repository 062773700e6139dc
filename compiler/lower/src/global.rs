//! Lowers global variables and interface blocks, with their qualifiers.

use shakedown_ir::{
    Decorations, Global, InterfaceBlock, Packing, Qualifiers, Root, Shader, Storage, Usage,
};
use shakedown_typed_tree::{
    self as tree, Interpolation, MatrixOrder, Modifiers, TypeId, Variable, VariableId,
};

use crate::Context;
use crate::place::VariableHome;

impl Context<'_> {
    /// Adds every global, and lists in `pending` those whose initialisers run before `main`.
    pub(crate) fn declare_globals(&mut self, shader: &mut Shader, pending: &mut Vec<VariableId>) {
        let unit = self.unit;
        for &id in &unit.globals {
            let variable = &unit[id];
            let block = self.block(variable.ty, &variable.qualifiers);
            let Some(storage) = storage(variable, block.is_some()) else {
                self.record_constant(shader, id);
                continue;
            };
            let is_subroutine =
                matches!(unit[unit.types.innermost(variable.ty)], tree::Type::Subroutine(_));
            let storage = if is_subroutine { Storage::Subroutine } else { storage };
            let initializer = variable.initializer.and_then(|value| self.constant(shader, value));
            let is_internal = matches!(storage, Storage::Private | Storage::Shared);
            let kept = if is_internal { Usage::IMPLICITLY_SIZED } else { Usage::all() };
            let mut decorations = decorations(&variable.qualifiers, kept);
            if let tree::Type::Reference(_) = unit[unit.types.innermost(variable.ty)] {
                // They are about what it points to.
                decorations.qualifiers -= memory_qualifiers(variable.qualifiers.memory);
            }
            if initializer.is_none() && variable.initializer.is_some() {
                decorations.usage |= Usage::COMPUTED_INITIALIZER;
                pending.push(id);
            }
            let global = Global {
                name: self.name(variable.name).into(),
                ty: self.ty(shader, variable.ty),
                storage,
                initializer,
                decorations,
                block,
            };
            let root = Root::Global(shader.globals.add(global));
            self.variables[id.index()] = Some(VariableHome::Memory(root));
        }
    }

    /// Keeps a variable in a private global, which has no name for another object to share.
    pub(crate) fn declare_hidden(&mut self, shader: &mut Shader, id: VariableId) -> VariableHome {
        let mut global = Global::new("", self.ty(shader, self.unit[id].ty), Storage::Private);
        global.decorations.precision = self.unit[id].qualifiers.precision;
        let root = Root::Global(shader.globals.add(global));
        *self.variables[id.index()].insert(VariableHome::Memory(root))
    }

    /// Code reads the value of a `const` global, never its name. The linker needs both.
    fn record_constant(&mut self, shader: &mut Shader, id: VariableId) {
        let variable = &self.unit[id];
        let name = self.name(variable.name);
        let value = variable
            .initializer
            .filter(|_| !variable.is_specialized() && self.unit.builtin_constant(id).is_none());
        let Some(value) = value.and_then(|value| self.constant(shader, value)) else { return };
        let mut global = Global::new(name, shader.constants[value].ty, Storage::Private);
        (global.initializer, global.decorations.usage) = (Some(value), Usage::CONSTANT);
        shader.globals.add(global);
    }

    pub(crate) fn block(
        &self,
        ty: TypeId,
        qualifiers: &tree::Qualifiers,
    ) -> Option<InterfaceBlock> {
        let block = self.unit.types.block(ty)?;
        let packing = qualifiers.layout.packing.unwrap_or(Packing::Shared);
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
        tree::Storage::RayPayload => Storage::RayPayload,
        tree::Storage::IncomingRayPayload => Storage::IncomingRayPayload,
        tree::Storage::HitAttribute => Storage::HitAttribute,
        tree::Storage::CallableData => Storage::CallableData,
        tree::Storage::IncomingCallableData => Storage::IncomingCallableData,
        tree::Storage::ShaderRecord => Storage::ShaderRecord,
        tree::Storage::TaskPayload => Storage::TaskPayload,
    })
}

/// The tree and the IR give these the same names.
#[inline]
pub(crate) fn memory_qualifiers(memory: tree::Memory) -> Qualifiers {
    if memory.is_empty() {
        return Qualifiers::empty();
    }
    memory.iter_names().filter_map(|(name, _)| Qualifiers::from_name(name)).collect()
}

/// Of what the source does with the name, only `kept` is recorded.
pub(crate) fn decorations(source: &tree::Qualifiers, kept: Usage) -> Decorations {
    let &tree::Qualifiers { precision, interpolation, memory, modifiers, layout } = source;
    let mut usage = Usage::empty();
    usage.set(Usage::USED, modifiers.contains(Modifiers::USED));
    usage.set(Usage::WRITTEN, modifiers.contains(Modifiers::WRITTEN));
    usage.set(Usage::IMPLICITLY_SIZED, modifiers.contains(Modifiers::IMPLICITLY_SIZED));
    usage.set(Usage::REDECLARED, modifiers.contains(Modifiers::REDECLARED));
    usage.set(Usage::IN_PER_VERTEX, modifiers.contains(Modifiers::IN_PER_VERTEX));
    let mut qualifiers = memory_qualifiers(memory);
    qualifiers.set(Qualifiers::ROW_MAJOR, layout.matrix_order == Some(MatrixOrder::RowMajor));
    qualifiers.set(Qualifiers::FLAT, interpolation == Some(Interpolation::Flat));
    qualifiers.set(Qualifiers::NOPERSPECTIVE, interpolation == Some(Interpolation::NoPerspective));
    qualifiers.set(Qualifiers::CENTROID, modifiers.contains(Modifiers::CENTROID));
    qualifiers.set(Qualifiers::SAMPLE, modifiers.contains(Modifiers::SAMPLE));
    qualifiers.set(Qualifiers::PATCH, modifiers.contains(Modifiers::PATCH));
    qualifiers.set(Qualifiers::INVARIANT, modifiers.contains(Modifiers::INVARIANT));
    qualifiers.set(Qualifiers::SMOOTH, interpolation == Some(Interpolation::Smooth));
    qualifiers.set(Qualifiers::PRECISE, modifiers.contains(Modifiers::PRECISE));
    qualifiers.set(Qualifiers::PER_VERTEX, modifiers.contains(Modifiers::PER_VERTEX));
    qualifiers.set(Qualifiers::PER_PRIMITIVE, modifiers.contains(Modifiers::PER_PRIMITIVE));
    qualifiers.set(Qualifiers::PUSH_CONSTANT, layout.is_push_constant);
    Decorations {
        set: layout.set,
        binding: layout.binding,
        location: layout.location,
        component: layout.component,
        index: layout.index,
        offset: layout.offset,
        align: layout.align,
        format: layout.format,
        qualifiers,
        stream: layout.stream,
        xfb_buffer: layout.xfb_buffer,
        xfb_offset: layout.xfb_offset,
        input_attachment_index: layout.input_attachment_index,
        reference_align: None,
        precision,
        usage: kept & usage,
    }
}

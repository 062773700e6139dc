//! Makes the globals of the IR, each when code first needs it.

use shakedown_ir::{
    self as ir, BuiltinVariable, Global, GlobalId, InterfaceBlock, Member, Opaque, Packing,
    Qualifiers, Root, Scalar, Shader, Storage, Usage,
};
use smallvec::SmallVec;
use spirv::{Decoration, StorageClass};

use super::Body;
use crate::error::{Read, ensure};
use crate::module::{Definition, Memory, holder, translate, translate_member};
use crate::{Rule, Type, TypeId};

/// What has been made of one variable of the module.
#[derive(Clone, Default)]
pub(super) struct Made {
    pub(super) is_used: bool,
    globals: SmallVec<[(Aspect, GlobalId); 1]>,
}

/// Tells apart the globals that stand for one variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aspect {
    Whole,
    Member(u32),
    View(Scalar),
}

impl Made {
    /// Gives its globals what lowering would, and tells whether code names it.
    pub(super) fn note_use(&self, shader: &mut Shader) -> bool {
        for &(_, id) in &self.globals {
            shader.globals[id].decorations.usage.set(Usage::USED, self.is_used);
        }
        self.is_used
    }
}

impl Body<'_> {
    pub(super) fn mark_used(&mut self, variable: usize) -> Read {
        if std::mem::replace(&mut self.progress.variables[variable].is_used, true) {
            return Ok(());
        }
        self.module.check_use(variable, self.builder.shader().stage)
    }

    /// The next stage or the application may count on a variable that no code names.
    pub(super) fn declare_all(&mut self) -> Read {
        let module = self.module;
        let variables = module.declarations.variables.iter().zip(&module.globals).enumerate();
        for (index, (variable, global)) in variables.filter(|_| module.is_rewritten()) {
            let is_port = matches!(variable.class, StorageClass::Input | StorageClass::Output);
            let declared = match global.memory {
                _ if is_port && !variable.is_listed => Ok(()),
                Memory::Builtins { is_per_vertex, is_block } => {
                    self.declare_captured(index, is_block, is_per_vertex)
                }
                _ => self.locate(&self.whole_variable(index)).map(drop),
            };
            declared.map_err(|error| error.at(global.site))?;
        }
        Ok(())
    }

    fn declare_captured(&mut self, variable: usize, is_block: bool, is_per_vertex: bool) -> Read {
        let declared = &self.module.declarations.variables[variable];
        let members = (0..).map(Some).zip(self.module.declarations.members(declared.ty));
        let members = members.map(|(index, member)| (index, &member.decorations));
        let all = members.chain((!is_block).then_some((None, &declared.decorations)));
        let mut captured = all.filter(|(_, decorations)| decorations.has(Decoration::Offset));
        captured.try_for_each(|(member, _)| {
            self.builtin_global(variable, member, is_per_vertex).map(drop)
        })
    }

    /// `complete` gets a global with the variable's name and decorations, and no type.
    fn global(
        &mut self,
        variable: usize,
        aspect: Aspect,
        storage: Storage,
        complete: impl FnOnce(&mut Self, &mut Global) -> Read,
    ) -> Read<Root> {
        let made = &self.progress.variables[variable].globals;
        self.progress.budget.spend(made.len())?;
        if let Some(&(_, known)) = made.iter().find(|(it, _)| *it == aspect) {
            return Ok(Root::Global(known));
        }
        let declared = &self.module.declarations.variables[variable];
        self.progress.budget.spend(declared.name.len())?;
        // To the IR, a name like these is a builtin.
        let name = Some(&*declared.name).filter(|&it| BuiltinVariable::from_name(it).is_none());
        let mut global = Global::new(name.unwrap_or_default(), ir::Type::Void, storage);
        global.decorations = translate(&declared.decorations, storage);
        global
            .decorations
            .qualifiers
            .set(Qualifiers::PUSH_CONSTANT, declared.class == StorageClass::PushConstant);
        complete(self, &mut global)?;
        let id = self.builder.shader_mut().globals.add(global);
        self.progress.variables[variable].globals.push((aspect, id));
        Ok(Root::Global(id))
    }

    /// `inner` in the arrays that `ty` has.
    fn in_arrays_of(&mut self, ty: TypeId, inner: ir::Type) -> ir::Type {
        let Type::Array { element, length, .. } = self.module.declarations[ty] else {
            return inner;
        };
        let element = self.in_arrays_of(element, inner);
        let (outer, types) = (self.module.data_type(ty), &mut self.builder.shader_mut().types);
        match outer.ok().and_then(|it| types.aggregate(it)) {
            Some(&ir::Aggregate::SpecializedArray { length, .. }) => {
                types.specialized_array(element, length)
            }
            _ => types.array(element, length),
        }
    }

    /// Makes `global` a block of one member, and gives the type of that block.
    fn wrap(&mut self, global: &mut Global, name: &str, ty: ir::Type) -> ir::Type {
        let members = vec![ir::Decorations { location: None, ..global.decorations }];
        global.block =
            Some(InterfaceBlock { name: String::new(), packing: Packing::Std430, members });
        self.builder.shader_mut().types.structure("", vec![Member { name: name.into(), ty }])
    }

    pub(super) fn plain_global(&mut self, variable: usize, storage: Storage) -> Read<Root> {
        self.global(variable, Aspect::Whole, storage, |body, global| {
            let (module, ty) = (body.module, body.module.declarations.variables[variable].ty);
            let may_be_unsized = matches!(module.globals[variable].memory, Memory::Block(_))
                || storage == Storage::Uniform;
            global.ty = if may_be_unsized { module.data_type(ty)? } else { body.value_type(ty)? };
            global.decorations.format = module.format(ty);
            if let Some(id) =
                module.globals[variable].initializer.filter(|_| storage != Storage::Output)
                && let Definition::Constant(_, constant) = module.definition(id)?
            {
                global.initializer = Some(constant);
            }
            let members = module.declarations.members(ty);
            body.progress.budget.spend(members.len())?;
            global.block.clone_from(&module.globals[variable].block);
            // The members of a plain struct may have qualifiers too, which only a block's can keep.
            let is_qualified = |it: &crate::Member| {
                it.decorations.iter().any(|it| it.0 != Decoration::RelaxedPrecision)
            };
            let is_block = !module.is_rewritten()
                || members.iter().any(is_qualified)
                || module.is_decorated(module.declarations.innermost(ty).0, Decoration::Block);
            if matches!(storage, Storage::Input | Storage::Output)
                && !members.is_empty()
                && is_block
            {
                let members =
                    members.iter().map(|it| translate_member(&it.decorations, global)).collect();
                let name =
                    if module.is_rewritten() { module.declarations.struct_name(ty) } else { "" };
                global.block =
                    Some(InterfaceBlock { name: name.into(), packing: Packing::Shared, members });
            }
            Ok(())
        })
    }

    pub(super) fn counters(&mut self, variable: usize) -> Read<Root> {
        self.global(variable, Aspect::Whole, Storage::Uniform, |body, global| {
            let declared = &body.module.declarations.variables[variable];
            body.value_type(declared.ty)?;
            global.ty = body.in_arrays_of(declared.ty, ir::Type::Opaque(Opaque::AtomicCounter));
            Ok(())
        })
    }

    pub(super) fn view(&mut self, variable: usize, storage: Storage, kind: Scalar) -> Read<Root> {
        self.global(variable, Aspect::View(kind), storage, |body, global| {
            let declared = &body.module.declarations.variables[variable];
            let cells = body.builder.shader_mut().types.array(ir::Type::scalar(kind), None);
            // The views of one block alias.
            global.decorations.qualifiers -= Qualifiers::RESTRICT;
            let block = body.wrap(global, "cells", cells);
            global.ty = body.in_arrays_of(declared.ty, block);
            Ok(())
        })
    }

    /// A builtin that has an element for each vertex becomes a `gl_in`, or the like, of its own.
    pub(super) fn builtin_global(
        &mut self,
        variable: usize,
        member: Option<u32>,
        is_per_vertex: bool,
    ) -> Read<Root> {
        let (module, declared) = (self.module, &self.module.declarations.variables[variable]);
        let storage = if declared.class == StorageClass::Input {
            Storage::Builtin
        } else {
            Storage::BuiltinOutput
        };
        let aspect = member.map_or(Aspect::Whole, Aspect::Member);
        self.global(variable, aspect, storage, |body, global| {
            let of_vertex = module.element(declared.ty).filter(|_| is_per_vertex);
            let (mut ty, mut decorations) =
                (of_vertex.unwrap_or(declared.ty), &declared.decorations);
            if let Some(member) = member {
                let member = &module.declarations.members(ty)[member as usize];
                (ty, decorations) = (member.ty, &member.decorations);
                global.decorations = translate_member(decorations, global);
            }
            let builtin =
                decorations.builtin().ok_or(Rule::MissingDecoration(Decoration::BuiltIn))?;
            let stage = body.builder.shader().stage;
            let name = module.builtin(builtin, ty, declared.class, stage)?.name();
            let holder = holder(builtin, declared.class, stage);
            ensure(holder.is_some() == is_per_vertex, Rule::BuiltinType)?;
            (global.name, global.ty) = (name.into(), body.value_type(ty)?);
            if let Some(holder) = holder {
                let vertex = body.wrap(global, name, global.ty);
                let count = module.part_count(declared.ty);
                global.ty = body.builder.shader_mut().types.array(vertex, count);
                global.name = holder.name().into();
            }
            Ok(())
        })
    }
}

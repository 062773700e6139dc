//! Global variables: private and shared ones, payloads and uniforms.

use shakedown_ir::{
    BuiltinUniform, Dimension, Global, GlobalId, Opaque, Qualifiers, Storage, Type,
};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Context, Length, Stored};
use crate::Cause;
use crate::module::{Id, Target};

const MAX_GLOBALS: usize = 65_535;

const MEMORY_QUALIFIERS: [(Qualifiers, Decoration); 5] = [
    (Qualifiers::ANY_COHERENT.union(Qualifiers::VOLATILE), Decoration::Coherent),
    (Qualifiers::VOLATILE, Decoration::Volatile),
    (Qualifiers::RESTRICT, Decoration::Restrict),
    (Qualifiers::READONLY, Decoration::NonWritable),
    (Qualifiers::WRITEONLY, Decoration::NonReadable),
];

/// What it takes to pick one of an array of descriptors at run time.
#[derive(Clone, Copy)]
pub(crate) struct Indexing {
    pub(crate) dynamic: Capability,
    /// If invocations pick different ones.
    pub(crate) non_uniform: Capability,
}

/// An `OpVariable`.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    pub(crate) stored: Stored,
    /// How many dimensions of the IR's array its one dimension stands for; 0 if it is as in the IR.
    pub(crate) flattened: usize,
    /// Present if it is one or more descriptors.
    pub(crate) indexing: Option<Indexing>,
    pub(crate) qualifiers: Qualifiers,
}

impl Variable {
    pub(crate) fn new(id: Id, class: StorageClass, stored: Stored) -> Self {
        Self { id, class, stored, flattened: 0, indexing: None, qualifiers: Qualifiers::empty() }
    }
}

impl Context<'_> {
    #[inline]
    pub(crate) fn variable(&mut self, id: GlobalId) -> Variable {
        self.variables[id.index()].unwrap_or_else(|| {
            let mut variable = self.declare_global(id);
            variable.qualifiers |= self.shader.globals[id].decorations.qualifiers;
            *self.variables[id.index()].insert(variable)
        })
    }

    fn declare_global(&mut self, id: GlobalId) -> Variable {
        let global = &self.shader.globals[id];
        self.check_depth(global.ty);
        let (name, plain) = (&*global.name, Stored::plain(global.ty));
        match (global.storage, &global.block) {
            _ if self.is_displaced_color(id) => {
                self.declare(name, StorageClass::Private, plain, None)
            }
            (Storage::Private, _) if self.shader.is_ray_query(global) => {
                let stored = self.stored_uniform(global.ty, None);
                self.declare(name, StorageClass::Private, stored, None)
            }
            (Storage::Referenced, _) => self.referenced(id),
            (
                Storage::UniformBlock
                | Storage::BufferBlock
                | Storage::ShaderRecord
                | Storage::Shared,
                Some(block),
            ) => self.declare_block(global, block),
            (Storage::Private, _) => self.declare_plain(global, StorageClass::Private),
            (Storage::Shared, _) => self.declare_plain(global, StorageClass::Workgroup),
            (Storage::TaskPayload, _) => {
                self.declare_plain(global, StorageClass::TaskPayloadWorkgroupEXT)
            }
            (Storage::RayPayload, _) => self.declare_plain(global, StorageClass::RayPayloadKHR),
            (Storage::IncomingRayPayload, _) => {
                self.declare_plain(global, StorageClass::IncomingRayPayloadKHR)
            }
            (Storage::HitAttribute, _) => self.declare_plain(global, StorageClass::HitAttributeKHR),
            (Storage::CallableData, _) => self.declare_plain(global, StorageClass::CallableDataKHR),
            (Storage::IncomingCallableData, _) => {
                self.declare_plain(global, StorageClass::IncomingCallableDataKHR)
            }
            (
                Storage::Uniform
                | Storage::UniformBlock
                | Storage::BufferBlock
                | Storage::ShaderRecord,
                _,
            ) => self.declare_uniform(global),
            (Storage::Subroutine, _) => self.refuse_variable(Cause::Subroutine, name, global.ty),
            (Storage::Input, _) => self.declare_port(global, StorageClass::Input),
            (Storage::Output, _) => self.declare_port(global, StorageClass::Output),
            (Storage::Builtin | Storage::BuiltinOutput, _) => self.declare_builtin(global),
        }
    }

    /// Declares a variable that has the type of its values.
    fn declare_plain(&mut self, global: &Global, class: StorageClass) -> Variable {
        let (stored, constants) = (Stored::plain(global.ty), &self.shader.constants);
        let initializer = match global.initializer.filter(|&it| !constants[it].is_poison()) {
            Some(_) if class == StorageClass::Workgroup => self.null_initializer(global, stored),
            other => other.map(|constant| self.constant(constant)),
        };
        let variable = self.declare(&global.name, class, stored, initializer);
        self.decorate_precision(Target::Whole(variable.id), global.ty, &global.decorations);
        variable
    }

    /// Shared memory can start only as zeros, and only in this spelling of them.
    pub(super) fn null_initializer(&mut self, global: &Global, stored: Stored) -> Option<Id> {
        global.initializer?;
        if self.contents(global.ty).has_references {
            self.refuse(Cause::NullReference, &global.name);
        }
        let ty = self.stored_type(stored);
        Some(self.module.constant(Op::ConstantNull, ty, &[]))
    }

    /// Refuses a variable, and gives one that stands in for it until emission ends.
    pub(super) fn refuse_variable(&mut self, cause: Cause, name: &str, ty: Type) -> Variable {
        self.refuse(cause, name);
        Variable::new(self.module.fresh_id(), StorageClass::Private, Stored::plain(ty))
    }

    pub(crate) fn declare(
        &mut self,
        name: &str,
        class: StorageClass,
        stored: Stored,
        initializer: Option<Id>,
    ) -> Variable {
        self.variable_count += 1;
        if self.variable_count > MAX_GLOBALS {
            self.refuse(Cause::ManyVariables, name);
        }
        let pointee = self.stored_type(stored);
        let (ty, id) = (self.module.pointer_type(class, pointee), self.module.fresh_id());
        let head = [ty, id, class as u32];
        self.module.declarations.push_joined(Op::Variable, &head, initializer.as_slice());
        self.module.name(Target::Whole(id), name);
        self.decorate_aliasing(id, stored.ty);
        if matches!(class, StorageClass::Input | StorageClass::Output) || self.module.is_at_least(4)
        {
            self.interface.variables.push(id);
        }
        Variable::new(id, class, stored)
    }

    fn declare_uniform(&mut self, global: &Global) -> Variable {
        let Global { name, ty, decorations, .. } = global;
        let innermost = self.dimensions(*ty).0;
        if let Some(cause) = self.obstacle(name, innermost) {
            return self.refuse_variable(cause, name, *ty);
        }
        let Type::Opaque(opaque) = innermost else {
            let stored = self.stored_uniform(*ty, decorations.format);
            let initializer = global.initializer.map(|it| self.stored_constant(it, stored));
            let variable = self.declare(name, StorageClass::UniformConstant, stored, initializer);
            let target = Target::Whole(variable.id);
            self.decorate_if(target, Decoration::Location, decorations.location);
            self.decorate_precision(target, *ty, decorations);
            return variable;
        };
        let stored = self.stored_uniform(innermost, decorations.format);
        if opaque == Opaque::AtomicCounter {
            self.module.require(Capability::AtomicStorage);
            let variable = self.declare_resource(global, StorageClass::AtomicCounter, stored, None);
            let offset = decorations.offset.unwrap_or(0);
            self.module.decorate(Target::Whole(variable.id), Decoration::Offset, &[offset]);
            return variable;
        }
        let indexing = self.indexing(opaque);
        let variable =
            self.declare_resource(global, StorageClass::UniformConstant, stored, Some(indexing));
        let target = Target::Whole(variable.id);
        self.decorate_memory(target, decorations.qualifiers);
        self.decorate_precision(target, *ty, decorations);
        self.decorate_if(
            target,
            Decoration::InputAttachmentIndex,
            decorations.input_attachment_index,
        );
        if !self.is_vulkan() {
            self.decorate_if(target, Decoration::Location, decorations.location);
        }
        variable
    }

    /// Why the environment cannot have a uniform that is, or is an array of, `innermost`.
    fn obstacle(&self, name: &str, innermost: Type) -> Option<Cause> {
        match innermost {
            _ if BuiltinUniform::from_name(name).is_some() => Some(Cause::BuiltinUniform),
            _ if !self.is_vulkan() => None,
            Type::Opaque(Opaque::AtomicCounter) => Some(Cause::AtomicCounter),
            Type::Opaque(Opaque::Image(shape) | Opaque::Sampler(shape))
                if shape.dimension == Dimension::Rect =>
            {
                Some(Cause::Rectangle)
            }
            Type::Opaque(_) => None,
            _ => Some(Cause::LooseUniform),
        }
    }

    /// Declares something that has a binding, or an array of such things.
    pub(super) fn declare_resource(
        &mut self,
        global: &Global,
        class: StorageClass,
        innermost: Stored,
        indexing: Option<Indexing>,
    ) -> Variable {
        let (element, dimensions) = self.dimensions(global.ty);
        // Vulkan has no arrays of arrays of descriptors, and `spirv-val` refuses memory qualifiers
        // on an array of arrays of images.
        let needs_one_dimension =
            self.is_vulkan() || matches!(element, Type::Opaque(Opaque::Image(_)));
        let flattened = if needs_one_dimension && dimensions > 1 { dimensions } else { 0 };
        let is_unsized = matches!(self.array(global.ty), Some((_, Length::RunTime)));
        if is_unsized {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        let stored = if flattened > 0 {
            if self.contents(global.ty).has_specialized_length {
                self.refuse(Cause::SpecializedGrid, &global.name);
            }
            let count = Length::Known(self.element_count(global.ty));
            self.stored_array(
                global.ty,
                innermost,
                if is_unsized { Length::RunTime } else { count },
            )
        } else {
            self.within_arrays(global.ty, innermost)
        };
        let variable = self.declare(&global.name, class, stored, None);
        let target = Target::Whole(variable.id);
        if self.is_vulkan() {
            let set = global.decorations.set.unwrap_or(0);
            self.module.decorate(target, Decoration::DescriptorSet, &[set]);
        }
        let binding = global.decorations.binding.unwrap_or(0);
        self.module.decorate(target, Decoration::Binding, &[binding]);
        Variable { flattened, indexing, ..variable }
    }

    /// The product of the lengths of an array of arrays.
    pub(crate) fn element_count(&self, ty: Type) -> u32 {
        match self.array(ty) {
            Some((element, Length::Known(length))) => {
                self.element_count(element).saturating_mul(length)
            }
            _ => 1,
        }
    }

    pub(super) fn decorate_memory(&mut self, target: Target, mut qualifiers: Qualifiers) {
        // That model has these on each access.
        if self.has_memory_model {
            qualifiers -= Qualifiers::ANY_COHERENT | Qualifiers::VOLATILE;
        }
        for (_, decoration) in MEMORY_QUALIFIERS.iter().filter(|row| qualifiers.intersects(row.0)) {
            self.module.decorate(target, *decoration, &[]);
        }
    }

    /// Adds a decoration if there is a value for it.
    pub(super) fn decorate_if(
        &mut self,
        target: Target,
        decoration: Decoration,
        value: Option<u32>,
    ) {
        if let Some(value) = value {
            self.module.decorate(target, decoration, &[value]);
        }
    }
}

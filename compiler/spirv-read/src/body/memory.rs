//! Pointers, loads and stores. A pointer is a variable and the indices that lead into it.

use shakedown_ir::{
    self as ir, DeviceFunction, Global, GlobalId, LocalId, Opcode, Operand, Root, Storage,
};
use spirv::{Decoration, Op, StorageClass};

use super::values::Held;
use super::{Body, Operands};
use crate::binary::{Id, leading};
use crate::error::{Read, ensure};
use crate::module::{Definition, Memory};
use crate::{Feature, Rule, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Local(LocalId),
    /// A global variable of the module.
    Variable(usize),
    /// A local ray query of this type, which the IR has as a private global.
    Query(GlobalId, TypeId),
    /// A block in physical storage. The path starts with its address.
    Referenced(GlobalId),
}

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) base: Base,
    pub(super) class: StorageClass,
    pub(super) pointee: TypeId,
    pub(super) path: Operands,
    /// It may pick another resource in each invocation.
    pub(super) is_non_uniform: bool,
}

impl Pointer {
    pub(super) fn new(base: Base, class: StorageClass, pointee: TypeId) -> Self {
        Self { base, class, pointee, path: Operands::new(), is_non_uniform: false }
    }
}

/// Where the IR has what a pointer points at.
pub(super) enum Location {
    Place(Root, Operands),
    Buffer(super::buffer::Address),
    /// Each of its parts is somewhere else.
    Scattered,
}

impl Body<'_> {
    pub(super) fn local_variable(&mut self, ty: TypeId, id: Id, operands: &[u32]) -> Read<Held> {
        let ([class], initializer) = leading(operands)?;
        let (pointed_class, pointee) = self.module.pointer_type(ty).ok_or(Rule::ResultType)?;
        let fits = pointed_class == StorageClass::Function && class == pointed_class as u32;
        ensure(fits, Rule::StorageClass)?;
        let (name, held) = (self.module.kept_name(id, None), self.value_type(pointee)?);
        self.progress.budget.spend(name.len())?;
        let base = if self.builder.shader().types.without_arrays(held)
            == ir::Type::Opaque(ir::Opaque::RayQuery)
        {
            Base::Query(
                self.builder.shader_mut().globals.add(Global::new("", held, Storage::Private)),
                pointee,
            )
        } else {
            let local = self.builder.local(name, held);
            self.builder
                .set_relaxed(local, self.module.has_decoration(id, Decoration::RelaxedPrecision));
            Base::Local(local)
        };
        let pointer = Pointer::new(base, pointed_class, pointee);
        match *initializer {
            [] => {}
            [id] => {
                self.module.constant_type(id)?;
                self.value_of_type(id, pointee).and_then(|value| self.store(&pointer, value))?;
            }
            _ => return Err(Rule::WordCount.into()),
        }
        Ok(Held::Pointer(pointer))
    }

    pub(super) fn access_chain(&mut self, ty: TypeId, operands: &[u32]) -> Read<Held> {
        let ([base], indices) = leading(operands)?;
        let mut pointer = self.pointer(base)?;
        for &index in indices {
            let index = self.value(index).and_then(|it| self.index(it))?;
            self.descend(&mut pointer, index)?;
        }
        let fits = self.module.pointer_type(ty) == Some((pointer.class, pointer.pointee));
        ensure(fits, Rule::ResultType).map(|()| Held::Pointer(pointer))
    }

    pub(super) fn descend(&self, pointer: &mut Pointer, index: Operand) -> Read {
        let ty = self.numeric_of(index)?;
        ensure(ty.is_scalar() && ty.kind.is_integer(), Rule::OperandType)?;
        pointer.pointee = match self.module.element(pointer.pointee) {
            Some(element) => element,
            None => self.module.part(pointer.pointee, self.known(index).ok_or(Rule::Index)?)?,
        };
        pointer.path.push(index);
        Ok(())
    }

    pub(super) fn locate(&mut self, pointer: &Pointer) -> Read<Location> {
        self.progress.budget.spend(pointer.path.len())?;
        let variable = match pointer.base {
            Base::Local(local) => {
                return Ok(Location::Place(Root::Local(local), pointer.path.clone()));
            }
            Base::Query(global, _) | Base::Referenced(global) => {
                return Ok(Location::Place(Root::Global(global), pointer.path.clone()));
            }
            Base::Variable(variable) => variable,
        };
        match self.module.globals[variable].memory {
            Memory::Plain(storage) | Memory::Block(storage) => {
                let root = self.plain_global(variable, storage)?;
                self.marked_path(variable, pointer).map(|path| Location::Place(root, path))
            }
            Memory::Counters => Ok(Location::Place(self.counters(variable)?, pointer.path.clone())),
            Memory::Buffer { arrays, .. } if pointer.path.len() < arrays => Ok(Location::Scattered),
            Memory::Buffer { storage, arrays } => {
                let path = self.marked_path(variable, pointer)?;
                self.address(variable, storage, arrays, &path).map(Location::Buffer)
            }
            Memory::Builtins { is_per_vertex, is_block } => {
                let selectors = usize::from(is_per_vertex) + usize::from(is_block);
                let Some((selectors, rest)) = pointer.path.split_at_checked(selectors) else {
                    return Ok(Location::Scattered);
                };
                let member = selectors.last().filter(|_| is_block).and_then(|&it| self.known(it));
                let root = self.builtin_global(variable, member, is_per_vertex)?;
                let mut path = Operands::new();
                if is_per_vertex {
                    path.extend([selectors[0], self.uint(0)]);
                }
                path.extend_from_slice(rest);
                Ok(Location::Place(root, path))
            }
        }
    }

    /// The path, in which each index that picks a resource is marked if it may not be uniform.
    fn marked_path(&mut self, variable: usize, pointer: &Pointer) -> Read<Operands> {
        use StorageClass::{StorageBuffer, Uniform, UniformConstant};

        let (declarations, mut path) = (&self.module.declarations, pointer.path.clone());
        if pointer.is_non_uniform
            && matches!(pointer.class, Uniform | UniformConstant | StorageBuffer)
        {
            let arrays = declarations.innermost(declarations.variables[variable].ty).1;
            for index in path.iter_mut().take(arrays).filter(|it| it.value().is_some()) {
                *index = self.device(
                    DeviceFunction::NonUniform,
                    &[*index],
                    self.builder.type_of(*index),
                )?;
            }
        }
        Ok(path)
    }

    fn part_pointer(&mut self, whole: &Pointer, index: u32) -> Read<Pointer> {
        let (mut part, index) = (whole.clone(), self.uint(index));
        self.descend(&mut part, index).map(|()| part)
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Read<Operand> {
        let ty = self.value_type(pointer.pointee)?;
        let is_counter = pointer.class == StorageClass::AtomicCounter;
        ensure(!is_counter, Feature::Other("plain loads of atomic counters"))?;
        match self.locate(pointer)? {
            Location::Place(root, path) => self.append(Opcode::Load(root), &path),
            Location::Buffer(address) => self.load_buffer(&address),
            Location::Scattered => {
                let mut parts = Operands::new();
                for index in 0..self.module.part_count(pointer.pointee).unwrap_or(0) {
                    let part = self.part_pointer(pointer, index)?;
                    parts.push(self.load(&part)?);
                }
                self.construct(ty, &parts)
            }
        }
    }

    pub(super) fn require_writable(&self, pointer: &Pointer) -> Read {
        let Base::Variable(variable) = pointer.base else { return Ok(()) };
        let is_writable = match self.module.globals[variable].memory {
            Memory::Plain(storage) | Memory::Block(storage) | Memory::Buffer { storage, .. } => {
                Storage::is_writable(storage)
            }
            Memory::Builtins { .. } => pointer.class == StorageClass::Output,
            Memory::Counters => true,
        };
        ensure(is_writable, Rule::ReadOnly)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: Operand) -> Read {
        self.require_writable(pointer)?;
        let is_counter = pointer.class == StorageClass::AtomicCounter;
        ensure(!is_counter, Feature::Other("plain stores to atomic counters"))?;
        match self.locate(pointer)? {
            Location::Place(root, mut path) => {
                path.push(value);
                self.append(Opcode::Store(root), &path).map(drop)
            }
            Location::Buffer(address) => self.store_buffer(&address, value),
            Location::Scattered => (0..self.module.part_count(pointer.pointee).unwrap_or(0))
                .try_for_each(|index| {
                    let part = self.part_pointer(pointer, index)?;
                    self.extract(value, index).and_then(|value| self.store(&part, value))
                }),
        }
    }

    pub(super) fn read(&mut self, ty: TypeId, operands: &[u32]) -> Read<Operand> {
        let ([pointer], access) = leading(operands)?;
        let pointer = self.pointer(pointer)?;
        ensure(pointer.pointee == ty, Rule::ResultType)?;
        self.keep_access(&pointer, access)?;
        self.load(&pointer)
    }

    pub(super) fn write(&mut self, op: Op, operands: &[u32]) -> Read {
        let ([target, source], access) = leading(operands)?;
        let target = self.pointer(target)?;
        let second = self.keep_access(&target, access)?;
        let value = if op == Op::Store {
            self.value_of_type(source, target.pointee)?
        } else {
            let source = self.pointer(source)?;
            ensure(source.pointee == target.pointee, Rule::OperandType)?;
            self.keep_access(&source, if second.is_empty() { access } else { second })?;
            self.load(&source)?
        };
        self.store(&target, value)
    }

    /// The IR's outputs start as poison, and its initialisers are plain constants.
    pub(super) fn initialize_globals(&mut self) -> Read {
        let module = self.module;
        for (index, (variable, global)) in
            module.declarations.variables.iter().zip(&module.globals).enumerate()
        {
            let Some(id) = global.initializer else { continue };
            let needs_store = match variable.class {
                StorageClass::Output => variable.is_listed,
                _ => !matches!(module.definition(id)?, Definition::Constant(..)),
            };
            if needs_store {
                let pointer = self.whole_variable(index);
                let stored = self.value(id).and_then(|value| self.store(&pointer, value));
                stored.map_err(|error| error.at(global.site))?;
            }
        }
        Ok(())
    }

    pub(super) fn interpolate(
        &mut self,
        point: ir::SamplePoint,
        input: &Pointer,
        extra: Option<Operand>,
    ) -> Read<Operand> {
        ensure(input.class == StorageClass::Input, Rule::StorageClass)?;
        let Location::Place(root, mut operands) = self.locate(input)? else {
            return Err(Rule::OperandType.into());
        };
        operands.extend(extra);
        self.append(Opcode::Interpolate(point, root), &operands)
    }
}

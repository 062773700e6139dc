//! Calls, in an IR that passes only values.
//!
//! A callee cannot reach its caller's locals but through its parameters, so what those point at is
//! copied in and out. For pointers into globals, it is translated once for each choice of places.

use shakedown_ir::{self as ir, FunctionId, Jump, Member, Opcode, Operand, Root, Shader};
use smallvec::SmallVec;
use spirv::StorageClass;

use super::memory::{Base, Pointer};
use super::values::Held;
use super::{Body, Operands, Progress};
use crate::binary::leading;
use crate::error::{Read, ensure};
use crate::module::{Definition, Parsed};
use crate::{Feature, Rule, Type, TypeId};

/// A function of the module, with the way in which it gets each parameter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub(super) function: usize,
    pub(super) parameters: Vec<Passed>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Passed {
    Value(TypeId),
    /// What a pointer into a local points at.
    Copy(TypeId),
    /// A pointer into a global. Each index that is not a member's is a parameter of its own.
    Place {
        base: Base,
        members: SmallVec<[Option<u32>; 2]>,
        is_non_uniform: bool,
    },
}

impl Progress {
    pub(super) fn instantiate(
        &mut self,
        instance: Instance,
        module: &Parsed<'_>,
        shader: &mut Shader,
    ) -> Read<FunctionId> {
        if let Some(&known) = self.instances.get(&instance) {
            return Ok(known);
        }
        let function = &module.functions[instance.function];
        self.budget.spend(function.name.len())?;
        let (mut parameters, mut results) = (Vec::new(), Vec::new());
        if module.declarations[function.result] != Type::Void {
            results.push(module.value_type(function.result, shader)?);
        }
        for passed in &instance.parameters {
            match *passed {
                Passed::Value(ty) => parameters.push(module.value_type(ty, shader)?),
                Passed::Copy(ty) => {
                    parameters.push(module.value_type(ty, shader)?);
                    results.extend(parameters.last());
                }
                Passed::Place { ref members, .. } => parameters
                    .extend(members.iter().filter(|it| it.is_none()).map(|_| ir::Type::UINT)),
            }
        }
        let result = match results[..] {
            [] => ir::Type::Void,
            [only] => only,
            _ => {
                let members = results.iter().map(|&ty| Member { name: String::new(), ty });
                shader.types.structure("", members.collect())
            }
        };
        let id = shader.functions.add(ir::Function::new(&function.name, parameters, result));
        self.instances.insert(instance.clone(), id);
        self.waiting.push((instance, id));
        Ok(id)
    }
}

impl Body<'_> {
    pub(super) fn receive_parameters(&mut self, instance: &Instance) -> Read {
        let mut arguments = self.builder.parameters().to_vec().into_iter();
        let mut next = || arguments.next().ok_or(Rule::WordCount);
        for (slot, passed) in instance.parameters.iter().enumerate() {
            let held = match *passed {
                Passed::Value(_) => Held::Plain(next()?),
                Passed::Copy(ty) => {
                    let local = self.builder.local("copy", self.value_type(ty)?);
                    self.append(Opcode::Store(Root::Local(local)), &[next()?])?;
                    self.copies.push(local);
                    Held::Pointer(Pointer::new(Base::Local(local), StorageClass::Function, ty))
                }
                Passed::Place { base, ref members, is_non_uniform } => {
                    let mut pointer = Pointer { is_non_uniform, ..self.whole_global(base)? };
                    for &member in members {
                        let index = member.map_or_else(&mut next, |it| Ok(self.uint(it)))?;
                        self.descend(&mut pointer, index)?;
                    }
                    Held::Pointer(pointer)
                }
            };
            self.define_slot(slot, self.function.parameters[slot], held);
        }
        Ok(())
    }

    pub(super) fn leave_function(&mut self, value: Option<Operand>) -> Read {
        let mut results: Operands = value.into_iter().collect();
        for index in 0..self.copies.len() {
            results.push(self.append(Opcode::Load(Root::Local(self.copies[index])), &[])?);
        }
        let result = match results[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.construct(self.builder.function().result, &results)?),
        };
        self.builder.jump(Jump::Return, result);
        Ok(())
    }

    pub(super) fn call(&mut self, ty: TypeId, operands: &[u32]) -> Read<Held> {
        let (module, ([callee], ids)) = (self.module, leading(operands)?);
        let Definition::Function(function) = module.definition(callee)? else {
            return Err(Rule::IdKind.into());
        };
        let callee = &module.functions[function];
        ensure(function != module.main, Rule::Recursion)?;
        ensure(callee.result == ty, Rule::ResultType)?;
        ensure(callee.parameters.len() == ids.len(), Rule::WordCount)?;
        let (mut parameters, mut arguments, mut copied) = (vec![], Operands::new(), vec![]);
        for (&id, &parameter) in ids.iter().zip(&callee.parameters) {
            let is_logical = |it: &(StorageClass, _)| it.0 != StorageClass::PhysicalStorageBuffer;
            let Some(wanted) = module.pointer_type(parameter).filter(is_logical) else {
                arguments.push(self.value_of_type(id, parameter)?);
                parameters.push(Passed::Value(parameter));
                continue;
            };
            let pointer = self.pointer(id)?;
            ensure((pointer.class, pointer.pointee) == wanted, Rule::OperandType)?;
            parameters.push(match pointer.base {
                Base::Local(..) => {
                    self.progress.budget.spend(copied.len())?;
                    let is_alone = !copied.iter().any(|other| self.may_overlap(&pointer, other));
                    ensure(is_alone, Feature::Other("passing one local to a call twice"))?;
                    arguments.push(self.load(&pointer)?);
                    copied.push(pointer);
                    Passed::Copy(wanted.1)
                }
                _ => self.pass_place(&pointer, &mut arguments)?,
            });
        }
        let instance = Instance { function, parameters };
        let callee = self.progress.instantiate(instance, module, self.builder.shader_mut())?;
        let returned = self.append(Opcode::Call(callee), &arguments)?;
        let first_copy = u32::from(module.declarations[ty] != Type::Void);
        let is_bundle = first_copy as usize + copied.len() > 1;
        let result =
            |body: &mut Self, at| if is_bundle { body.extract(returned, at) } else { Ok(returned) };
        for (index, pointer) in (first_copy..).zip(&copied) {
            let value = result(self, index)?;
            self.store(pointer, value)?;
        }
        if first_copy == 0 { Ok(Held::Nothing) } else { result(self, 0).map(Held::Plain) }
    }

    fn whole_global(&self, base: Base) -> Read<Pointer> {
        match base {
            Base::Variable(variable) => Ok(self.whole_variable(variable)),
            Base::Query(_, ty) => Ok(Pointer::new(base, StorageClass::Function, ty)),
            Base::Local(_) | Base::Referenced(_) => Err(Rule::OperandType.into()),
        }
    }

    fn pass_place(&mut self, pointer: &Pointer, arguments: &mut Operands) -> Read<Passed> {
        let (mut prefix, mut members) = (self.whole_global(pointer.base)?, SmallVec::new());
        for &index in &pointer.path {
            let is_member = self.module.element(prefix.pointee).is_none();
            members.push(self.known(index).filter(|_| is_member));
            if !is_member {
                arguments.push(self.unsigned(index)?);
            }
            self.descend(&mut prefix, index)?;
        }
        Ok(Passed::Place { base: pointer.base, members, is_non_uniform: pointer.is_non_uniform })
    }

    fn may_overlap(&self, one: &Pointer, other: &Pointer) -> bool {
        let differ = |(&a, &b)| self.known(a).zip(self.known(b)).is_some_and(|(a, b)| a != b);
        one.base == other.base && !one.path.iter().zip(&other.path).any(differ)
    }
}

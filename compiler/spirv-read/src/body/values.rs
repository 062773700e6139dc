//! What the ids of a function stand for, and how a use gets at its definition.

use shakedown_ir::{Operand, Root};
use spirv::{Op, StorageClass};

use super::memory::{Base, Pointer};
use super::{Body, Operands};
use crate::binary::{Id, Instruction, exactly};
use crate::error::{Read, ensure};
use crate::module::Definition;
use crate::{Feature, Rule, TypeId};

/// The IR has no pointers, and combines a texture with a sampler only at a look-up.
#[derive(Clone)]
pub(super) enum Held {
    Nothing,
    Plain(Operand),
    Pointer(Pointer),
    /// The image, the coordinate and perhaps the sample.
    Texel(Operands),
    /// A texture with a sampler of its own.
    Combined([Operand; 2]),
    /// The texture of this sampler of the IR, which cannot be taken out of it.
    TextureOf(Operand),
}

impl Held {
    fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Self::Nothing => &mut [],
            Self::Plain(operand) | Self::TextureOf(operand) => std::slice::from_mut(operand),
            Self::Pointer(Pointer { path: operands, .. }) | Self::Texel(operands) => operands,
            Self::Combined(operands) => operands,
        }
    }
}

/// A list of the IR. While it is open, what it has defined dominates what comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope {
    depth: u32,
    serial: u32,
}

impl Scope {
    pub(super) const OUTERMOST: Self = Self { depth: 0, serial: 0 };
}

#[derive(Clone)]
pub(super) struct Defined {
    ty: TypeId,
    held: Held,
    scope: Scope,
}

impl Body<'_> {
    pub(super) fn open_scope(&mut self) {
        self.scope_count += 1;
        self.scopes.push(Scope { depth: self.scopes.len() as u32, serial: self.scope_count });
    }

    pub(super) fn close_scope(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn slot(&self, id: Id) -> Read<usize> {
        match self.module.definition(id)? {
            Definition::Local { slot, .. } => Ok(slot as usize),
            _ => Err(Rule::IdKind.into()),
        }
    }

    pub(super) fn define(&mut self, id: Id, ty: TypeId, held: Held) -> Read {
        self.slot(id).map(|slot| self.define_slot(slot, ty, held))
    }

    pub(super) fn define_slot(&mut self, slot: usize, ty: TypeId, held: Held) {
        let scope = self.scopes[self.scopes.len() - 1];
        self.values[slot] = Some(Defined { ty, held, scope });
    }

    /// An id that the current block uses, with its type.
    pub(super) fn held(&mut self, id: Id) -> Read<(Held, TypeId)> {
        match self.module.definition(id)? {
            Definition::Constant(ty, constant) => Ok((Held::Plain(constant.into()), ty)),
            Definition::Specialized(ty, spec) => {
                self.progress.budget.spend(1)?;
                Ok((Held::Plain(self.builder.specialized(spec)), ty))
            }
            Definition::Computed { ty, instruction, .. } => {
                let instruction = self.module.instructions[instruction as usize];
                let held = self.compute(ty, id, instruction);
                Ok((held.map_err(|error| error.at(instruction.site))?, ty))
            }
            Definition::Variable(index) => {
                self.mark_used(index)?;
                Ok((Held::Pointer(self.whole_variable(index)), self.module.globals[index].pointer))
            }
            Definition::Local { function, block, slot, .. } => {
                let is_dominated = function == self.function_index
                    && (block == self.block
                        || block == 0
                        || self.function.graph.dominates(block, self.block));
                ensure(is_dominated, Rule::NotDominated)?;
                let Defined { ty, mut held, scope } =
                    self.values[slot as usize].clone().ok_or(Rule::NotDominated)?;
                self.progress.budget.spend(held.operands_mut().len())?;
                if self.scopes.get(scope.depth as usize) != Some(&scope) {
                    for operand in held.operands_mut() {
                        *operand = self.carry(*operand);
                    }
                }
                Ok((held, ty))
            }
            _ => Err(Rule::IdKind.into()),
        }
    }

    fn compute(&mut self, ty: TypeId, id: Id, constant: Instruction<'_>) -> Read<Held> {
        self.progress.budget.spend(constant.operands.len())?;
        let (op, operands) = match (constant.site.op, &constant.operands[2..]) {
            (Op::SpecConstantOp, [op, operands @ ..]) => {
                (Op::from_u32(*op).ok_or(Rule::Literal)?, operands)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                (Op::CompositeConstruct, parts)
            }
            (_, part) => (Op::CompositeConstructReplicateEXT, part),
        };
        self.result(op, ty, id, operands)
    }

    /// Brings a value out of a list that has been closed, through a local.
    fn carry(&mut self, operand: Operand) -> Operand {
        let Operand::Value(value) = operand else { return operand };
        let local = *self.carriers.entry(value).or_insert_with(|| {
            let local = self.builder.local("carried", self.builder.type_of(operand));
            self.carried.push((value, local));
            local
        });
        self.builder.load(Root::Local(local), &[])
    }

    pub(super) fn whole_variable(&self, index: usize) -> Pointer {
        let variable = &self.module.declarations.variables[index];
        Pointer::new(Base::Variable(index), variable.class, variable.ty)
    }

    pub(super) fn typed(&mut self, id: Id) -> Read<(Operand, TypeId)> {
        match self.held(id)? {
            (Held::Plain(operand), ty) => Ok((operand, ty)),
            (Held::Combined(_) | Held::TextureOf(_), _) => {
                Err(Feature::Other("passing on the result of OpSampledImage or OpImage").into())
            }
            (Held::Pointer(Pointer { class: StorageClass::PhysicalStorageBuffer, .. }), _) => {
                Err(Feature::Other("addresses of the parts of a block").into())
            }
            (Held::Nothing | Held::Pointer(_) | Held::Texel(_), _) => Err(Rule::OperandType.into()),
        }
    }

    pub(super) fn value(&mut self, id: Id) -> Read<Operand> {
        Ok(self.typed(id)?.0)
    }

    pub(super) fn value_of_type(&mut self, id: Id, ty: TypeId) -> Read<Operand> {
        let (operand, found) = self.typed(id)?;
        ensure(found == ty, Rule::OperandType).map(|()| operand)
    }

    /// Exactly `N` operands.
    pub(super) fn operands<const N: usize>(&mut self, ids: &[Id]) -> Read<[Operand; N]> {
        exactly::<N>(ids)?;
        let values = self.values_of(ids)?;
        Ok(std::array::from_fn(|index| values[index]))
    }

    pub(super) fn values_of(&mut self, ids: &[Id]) -> Read<Operands> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    pub(super) fn pointer(&mut self, id: Id) -> Read<Pointer> {
        let (held, ty) = self.held(id)?;
        self.as_pointer(id, held, ty)
    }

    pub(super) fn as_pointer(&self, id: Id, held: Held, ty: TypeId) -> Read<Pointer> {
        let mut pointer = match (held, self.module.pointer_type(ty)) {
            (Held::Pointer(pointer), _) => pointer,
            (Held::Plain(reference), Some((class, pointee))) => {
                let block =
                    self.builder.shader().types.referenced_block(self.builder.type_of(reference));
                let base = Base::Referenced(block.ok_or(Rule::OperandType)?);
                Pointer {
                    path: Operands::from_slice(&[reference]),
                    ..Pointer::new(base, class, pointee)
                }
            }
            (Held::Texel(_), _) => {
                return Err(Feature::Other("plain accesses through texel pointers").into());
            }
            _ => return Err(Rule::OperandType.into()),
        };
        pointer.is_non_uniform |= self.module.is_non_uniform(id);
        Ok(pointer)
    }

    pub(super) fn copy_object(&mut self, ty: TypeId, operands: &[u32]) -> Read<Held> {
        let (held, found) = self.held(exactly::<1>(operands)?[0])?;
        ensure(found == ty, Rule::ResultType).map(|()| held)
    }

    /// The value of an integer operand, if it is a constant that is neither poison nor negative.
    pub(super) fn known(&self, operand: Operand) -> Option<u32> {
        self.builder.shader().constants[operand.constant()?].integer()?.try_into().ok()
    }
}

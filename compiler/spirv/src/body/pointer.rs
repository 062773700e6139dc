//! Turns places into pointers.

use shakedown_ir::{Function, Global, GlobalId, Numeric, Operand, Qualifiers, Root, Storage, Type};
use smallvec::SmallVec;
use spirv::{Op, StorageClass};

use super::Body;
use super::share::Reach;
use crate::Cause;
use crate::context::{Indexing, Stored, Variable, is_transposed};
use crate::module::{Id, NO_ID, Target, Words};

const MAX_LOCALS: usize = 524_287;
/// Of a referenced block that states none.
const DEFAULT_ALIGNMENT: u32 = 16;

/// One step of a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Index {
    /// Past `i32::MAX`, and so in no range, if it is negative or poison.
    Known(u32),
    Computed {
        id: Id,
        ty: Numeric,
        is_non_uniform: bool,
    },
}

impl Index {
    /// Which member it picks of a struct. All parts of any other type are alike.
    pub(super) fn member(self) -> u32 {
        if let Self::Known(known) = self { known } else { 0 }
    }
}

pub(super) type Path = SmallVec<[Index; 4]>;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) id: Id,
    pub(super) class: StorageClass,
    pub(super) stored: Stored,
    /// Those of its variable and of its member of a block.
    pub(super) qualifiers: Qualifiers,
    /// Through a reference: a number whose lowest set bit is the alignment.
    pub(super) alignment: u32,
}

impl From<Variable> for Pointer {
    fn from(Variable { id, class, stored, qualifiers, .. }: Variable) -> Self {
        Self { id, class, stored, qualifiers, alignment: 0 }
    }
}

#[derive(Default)]
pub(super) struct Memory {
    /// By local; `NO_ID` until it is used.
    locals: Vec<Id>,
    variable_count: usize,
}

impl Memory {
    pub(super) fn reset(&mut self, function: &Function) {
        self.locals.clear();
        self.locals.resize(function.locals.slot_count(), NO_ID);
        self.variable_count = 0;
    }
}

impl Body<'_, '_> {
    /// Declares a variable of the function.
    pub(super) fn temporary(&mut self, ty: Type) -> Pointer {
        self.memory.variable_count += 1;
        if self.memory.variable_count > MAX_LOCALS {
            self.context.refuse(Cause::ManyVariables, &self.function.name);
        }
        let (pointee, class) = (self.context.ty(ty), StorageClass::Function);
        let module = &mut self.context.module;
        let (pointer_type, id) = (module.pointer_type(class, pointee), module.fresh_id());
        self.variables.push(Op::Variable, &[pointer_type, id, class as u32]);
        self.context.decorate_aliasing(id, ty);
        Variable::new(id, class, Stored::plain(ty)).into()
    }

    pub(super) fn path(&mut self, operands: &[Operand]) -> Path {
        let mut index = |&operand: &Operand| match operand {
            Operand::Constant(constant) if self.type_of(operand).numeric().is_some() => {
                let known = self.context.shader.constants[constant].integer();
                Index::Known(known.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX))
            }
            _ => {
                let index = self.computed_index(operand);
                // A value may need no instruction and turn out constant, as a phi of equal sources.
                let Index::Computed { id, .. } = index else { return index };
                self.context.module.constant_bits(id).map_or(index, Index::Known)
            }
        };
        let mut path = Path::new();
        operands.iter().for_each(|operand| path.push(index(operand)));
        path
    }

    /// An index, a reference or an address as one step.
    pub(super) fn computed_index(&mut self, operand: Operand) -> Index {
        Index::Computed {
            id: self.operand(operand),
            ty: self.type_of(operand).numeric().unwrap_or(Numeric::UINT),
            is_non_uniform: self.marks.is_non_uniform(operand),
        }
    }

    pub(super) fn is_referenced(&self, root: Root) -> bool {
        let globals = &self.context.shader.globals;
        matches!(root, Root::Global(id) if globals[id].storage == Storage::Referenced)
    }

    pub(super) fn place(&mut self, root: Root, path: &[Operand]) -> Option<Pointer> {
        if path.is_empty() {
            return self.pointer(root, &[]);
        }
        let path = self.path(path);
        self.pointer(root, &path)
    }

    /// `None` if an index is known to be out of range.
    pub(super) fn pointer(&mut self, root: Root, path: &[Index]) -> Option<Pointer> {
        let id = match root {
            Root::Global(id) => id,
            Root::Local(id) => {
                let local = &self.function[id];
                if self.memory.locals[id.index()] == NO_ID {
                    let variable = self.temporary(local.ty).id;
                    self.context.module.name(Target::Whole(variable), &local.name);
                    if local.relaxed {
                        self.context.relax(Target::Whole(variable), local.ty);
                    }
                    self.memory.locals[id.index()] = variable;
                }
                let (id, stored) = (self.memory.locals[id.index()], Stored::plain(local.ty));
                return self.access(Variable::new(id, StorageClass::Function, stored), path);
            }
        };
        let global = &self.context.shader.globals[id];
        if let (Storage::Builtin | Storage::BuiltinOutput, &[vertex, Index::Known(member), ..]) =
            (global.storage, path)
            && global.block.is_some()
        {
            let variable = self.context.per_vertex_member(global, member as usize);
            let path: Path = [vertex].iter().chain(&path[2..]).copied().collect();
            return self.access(variable, &path);
        }
        let variable = match global.storage {
            Storage::Referenced => return self.dereference(id, path),
            Storage::Builtin if is_transposed(global) => self.transposed_copy(id),
            _ => self.context.variable(id),
        };
        let pointer = self.access(variable, path)?;
        Some(self.with_member_qualifiers(pointer, global, path))
    }

    fn with_member_qualifiers(&self, pointer: Pointer, global: &Global, path: &[Index]) -> Pointer {
        let Some(block) = global.block.as_ref().filter(|_| self.context.has_memory_model) else {
            return pointer;
        };
        let member = path.get(self.context.dimensions(global.ty).1);
        let own = member.map(|index| block.members[index.member() as usize].qualifiers);
        Pointer { qualifiers: pointer.qualifiers | own.unwrap_or_default(), ..pointer }
    }

    /// A place in a referenced block, whose path starts with the reference.
    fn dereference(&mut self, block: GlobalId, path: &[Index]) -> Option<Pointer> {
        let (&Index::Computed { id, .. }, path) = path.split_first()? else { return None };
        let (global, variable) =
            (&self.context.shader.globals[block], self.context.variable(block));
        let pointer = self.access(Variable { id, ..variable }, path)?;
        let start = global.decorations.reference_align.unwrap_or(DEFAULT_ALIGNMENT);
        let (mut alignment, mut whole) = (start, variable.stored);
        for &index in path {
            alignment |= match index {
                Index::Known(known) => self.context.distance(whole, known),
                Index::Computed { .. } => self.context.distance(whole, 1),
            };
            whole = self.context.stored_part(whole, index.member());
        }
        Some(self.with_member_qualifiers(Pointer { alignment, ..pointer }, global, path))
    }

    /// SPIR-V has the matrices of an instance only with four columns.
    fn transposed_copy(&mut self, id: GlobalId) -> Variable {
        let (ty, original) = (self.context.shader.globals[id].ty, self.context.variable(id));
        let loaded = self.read(original.into());
        let (transposed, copy) = (self.emit(Op::Transpose, ty, &[loaded]), self.temporary(ty));
        self.write(copy, transposed);
        Variable::new(copy.id, copy.class, copy.stored)
    }

    fn access(&mut self, variable: Variable, mut path: &[Index]) -> Option<Pointer> {
        let Variable { id, class, mut stored, flattened, indexing, .. } = variable;
        if path.is_empty() {
            return Some(variable.into());
        }
        let is_known = |index: &Index| matches!(index, Index::Known(_));
        let is_fixed = class != StorageClass::PhysicalStorageBuffer && path.iter().all(is_known);
        let mut reach = if is_fixed { Reach::Function } else { Reach::Dominated };
        let is_non_uniform = indexing.is_some_and(|it| self.pick_descriptor(it, stored.ty, path));
        let mut words = Words::from_slice(&[id]);
        if flattened > 0 {
            let (leading, rest) = path.split_at_checked(flattened)?;
            words.push(self.flat_index(stored.ty, leading)?);
            (stored, path) = (self.context.stored_part(stored, 0), rest);
        }
        for &index in path {
            // A chain past the end of a run-time array is undefined even if nothing uses it.
            if self.context.shader.types.part_count(stored.ty).is_none() {
                reach = Reach::Dominated;
            }
            words.push(self.index(stored.ty, index)?);
            stored = self.context.stored_part(stored, index.member());
        }
        let id = self
            .shared_within(reach, Op::AccessChain, &words, |body| body.pointer_type(class, stored));
        if is_non_uniform {
            self.decorate_non_uniform(id);
        }
        Some(Pointer { id, stored, ..variable.into() })
    }

    /// Declares what `path` needs to pick from the descriptors `ty`. Gives whether it may differ
    /// between invocations.
    fn pick_descriptor(&mut self, indexing: Indexing, ty: Type, path: &[Index]) -> bool {
        let mut differs = false;
        for &index in path.iter().take(self.context.dimensions(ty).1) {
            let Index::Computed { id, is_non_uniform, .. } = index else { continue };
            let needed = if is_non_uniform { indexing.non_uniform } else { indexing.dynamic };
            self.context.module.require(needed);
            if is_non_uniform {
                self.decorate_non_uniform(id);
                differs = true;
            }
        }
        differs
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, stored: Stored) -> Id {
        let pointee = self.context.stored_type(stored);
        self.context.module.pointer_type(class, pointee)
    }

    fn is_in_range(&self, whole: Type, index: u32) -> bool {
        index < self.context.shader.types.part_count(whole).unwrap_or(i32::MAX as u32)
    }

    fn index(&mut self, whole: Type, index: Index) -> Option<Id> {
        match index {
            Index::Known(known) => self.is_in_range(whole, known).then(|| self.context.int(known)),
            Index::Computed { id, .. } => Some(id),
        }
    }

    /// The position of an element of the array of arrays `ty`, with the last index changing fastest.
    fn flat_index(&mut self, mut ty: Type, indices: &[Index]) -> Option<Id> {
        let (types, int) = (&self.context.shader.types, self.context.ty(Type::INT));
        let (mut known_sum, mut terms) = (0, Words::new());
        for &index in indices {
            let element = types.element(ty)?;
            match (index, self.context.element_count(element)) {
                (Index::Known(known), _) if !self.is_in_range(ty, known) => return None,
                (Index::Known(known), stride) => {
                    known_sum = known.saturating_mul(stride).saturating_add(known_sum)
                }
                (Index::Computed { id, .. }, 1) => terms.push(id),
                (Index::Computed { id, .. }, stride) => {
                    let stride = self.context.int(stride);
                    terms.push(self.shared(Op::IMul, int, &[id, stride]));
                }
            }
            ty = element;
        }
        if known_sum > 0 || terms.is_empty() {
            terms.push(self.context.int(known_sum));
        }
        terms.into_iter().reduce(|sum, term| self.shared(Op::IAdd, int, &[sum, term]))
    }
}

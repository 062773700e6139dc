//! Shares the instructions that the back end adds, such as access chains, among their users.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Body;
use super::control::Scope;
use crate::module::{Id, Words};

/// By operands and opcode, each such instruction and where it is.
pub(super) type Shared = FxHashMap<Words, (Id, Scope)>;

/// Which users an instruction can serve.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those in its block, as SPIR-V demands of images and samplers.
    Block,
    Dominated,
    /// All: it is always defined and reads only variables and constants, so it goes at the start
    /// of the function.
    Function,
}

impl Body<'_, '_> {
    /// Emits a pure instruction, unless an equal one dominates this point.
    pub(super) fn shared(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.shared_within(Reach::Dominated, op, operands, |_| ty)
    }

    /// Emits an instruction that gives an image or a sampler, unless this block has an equal one.
    pub(super) fn shared_in_block(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.shared_within(Reach::Block, op, operands, |_| ty);
        self.inherit_non_uniform(id, operands)
    }

    /// `ty` is called only if the instruction is new.
    pub(super) fn shared_within(
        &mut self,
        reach: Reach,
        op: Op,
        operands: &[u32],
        ty: impl Fn(&mut Self) -> Id,
    ) -> Id {
        let mut key = Words::from_slice(operands);
        if reach == Reach::Block {
            // One texture and sampler can make a shadow sampler and a plain one.
            let ty = ty(self);
            key.extend([ty, self.flow.current_label()]);
        }
        key.push(op as u32);
        if let Some(&(id, scope)) = self.shared.get(&key)
            && self.flow.is_within(scope)
        {
            return id;
        }
        let (ty, id) = (ty(self), self.context.module.fresh_id());
        let (section, scope) = match reach {
            Reach::Function => (&mut self.prologue, self.flow.outermost_scope()),
            Reach::Block | Reach::Dominated => (&mut self.code, self.flow.scope()),
        };
        section.push_joined(op, &[ty, id], operands);
        self.shared.insert(key, (id, scope));
        id
    }
}

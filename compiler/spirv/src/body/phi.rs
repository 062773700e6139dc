//! Phis. Edges that cannot be reached give no source, and all back edges meet before the header.

use shakedown_ir::{BlockId, Operand, Type, Value};
use spirv::Op;

use super::Body;
use crate::module::{Id, NO_ID, Words};

/// A phi of a loop's header, which waits for the loop's end.
pub(super) struct OpenPhi {
    value: Value,
    /// Where the source and the label of its back edge go; `None` if it has no instruction.
    back_edge: Option<usize>,
}

impl Body<'_, '_> {
    /// Emits a phi all of whose sources have been emitted.
    pub(super) fn merging_phi(&mut self, phi: Value) {
        let contents = self.context.contents(self.function[phi].ty());
        self.begin_marks(phi);
        if contents.has_resources {
            self.trace(phi);
        }
        if !contents.is_only_resources() {
            self.values[phi.index()] = self.merge_sources(phi, None);
        }
    }

    /// What `phi` is worth over the edges that have been reached, but for the one from `except`.
    fn merge_sources(&mut self, phi: Value, except: Option<BlockId>) -> Id {
        let (instruction, mut pairs) = (&self.function[phi], Words::new());
        for (block, source) in instruction.phi_sources().filter(|pair| Some(pair.0) != except) {
            if let Some(label) = self.flow.exit_label(block) {
                pairs.extend([self.operand(source), label]);
            }
        }
        match pairs.first() {
            None => self.context.undefined(instruction.ty()),
            Some(&first) if pairs.iter().step_by(2).all(|&source| source == first) => first,
            Some(_) => {
                let id = self.emit(Op::Phi, instruction.ty(), &pairs);
                self.marks.flags = instruction.flags();
                self.relax_result(id, instruction.ty());
                id
            }
        }
    }

    /// Emits the phis of a loop's `header`, which is entered from the block `before`.
    pub(super) fn open_phis(&mut self, header: BlockId, before: BlockId) -> Vec<OpenPhi> {
        let function = self.function;
        let label = self.flow.exit_label(before).expect("the loop has been reached");
        let open = |value: Value| {
            let ty = function[value].ty();
            let contents = self.context.contents(ty);
            self.begin_marks(value);
            if contents.has_resources {
                self.trace(value);
            }
            if contents.is_only_resources() {
                return OpenPhi { value, back_edge: None };
            }
            let initial = self.operand(source_from(function[value].phi_sources(), before));
            let (id, back_edge) = self.open_phi(ty, initial, label);
            self.values[value.index()] = id;
            self.relax_result(id, ty);
            OpenPhi { value, back_edge: Some(back_edge) }
        };
        function.phis(header).map(open).collect()
    }

    /// Emits a phi that leaves room for a back edge, and gives it with the place of that room.
    pub(super) fn open_phi(&mut self, ty: Type, initial: Id, before: Id) -> (Id, usize) {
        let id = self.emit(Op::Phi, ty, &[initial, before, NO_ID, NO_ID]);
        (id, self.code.words.len() - 2)
    }

    /// Completes the phis of a loop's header, from its continue target.
    pub(super) fn close_phis(&mut self, phis: &[OpenPhi], before: BlockId) {
        for &OpenPhi { value, back_edge } in phis {
            if self.context.contents(self.function[value].ty()).has_resources {
                self.check_loop_resource(value);
            }
            if let Some(word) = back_edge {
                let source = self.merge_sources(value, Some(before));
                self.set_back_edge(word, source);
            }
        }
    }
}

fn source_from(mut sources: impl Iterator<Item = (BlockId, Operand)>, block: BlockId) -> Operand {
    sources.find(|pair| pair.0 == block).expect("a phi has a source for each predecessor").1
}

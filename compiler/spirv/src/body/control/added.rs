//! The selections and loops that the back end adds to those of the IR.

use shakedown_ir::{LoopHints, Type};
use spirv::{Op, SelectionControl};

use crate::body::Body;
use crate::module::Id;

impl Body<'_, '_> {
    /// Emits a selection with one arm, which `fill` fills. Gives the labels of the arm and the header.
    fn when(&mut self, condition: Id, fill: impl FnOnce(&mut Self)) -> [Id; 2] {
        let [arm, merge] = [(); 2].map(|()| self.context.module.fresh_id());
        let header = self.select(condition, [arm, merge], merge, SelectionControl::NONE);
        self.begin_arm(arm, merge);
        fill(self);
        self.end_arm(merge);
        self.begin_merge(merge);
        [arm, header]
    }

    pub(in crate::body) fn return_if(&mut self, condition: Id) {
        self.when(condition, Self::return_poison);
    }

    /// Picks one of two values of a type that `OpSelect` does not take.
    pub(in crate::body) fn choose_by_branching(
        &mut self,
        ty: Type,
        condition: Id,
        values: [Id; 2],
    ) -> Id {
        let labels = self.when(condition, |_| {});
        self.emit(Op::Phi, ty, &[values[0], labels[0], values[1], labels[1]])
    }

    /// Emits a loop that runs the code of `each` for every `int` below `count`.
    pub(in crate::body) fn repeat(&mut self, count: Id, each: impl FnOnce(&mut Self, Id)) {
        let [zero, one] = [0, 1].map(|number| self.context.int(number));
        let before = self.flow.current_label();
        self.open_loop(LoopHints::default());
        let (index, back_edge) = self.open_phi(Type::INT, zero, before);
        let is_below = self.emit(Op::ULessThan, Type::BOOL, &[index, count]);
        let (inside, merge) = (self.context.module.fresh_id(), self.flow.innermost_loop().merge);
        self.end_block(Op::BranchConditional, &[is_below, inside, merge]);
        self.begin_block(inside);
        each(self, index);
        self.close_loop(true, |body, _| {
            let next = body.emit(Op::IAdd, Type::INT, &[index, one]);
            body.set_back_edge(back_edge, next);
        });
        self.begin_merge(merge);
    }

    /// Fills in the two words that [`Self::open_phi`] left, for the edge from this block.
    pub(in crate::body) fn set_back_edge(&mut self, word: usize, source: Id) {
        self.code.words[word..][..2].copy_from_slice(&[source, self.flow.current_label()]);
    }
}

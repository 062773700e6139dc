//! The headers, continue targets and back edges of loops.

use shakedown_ir::{Construct, LoopHints, LoopId};

use super::OpenLoop;
use crate::body::Body;
use crate::body::phi::OpenPhi;
use crate::module::Id;

impl Body<'_, '_> {
    pub(super) fn begin_loop(&mut self, id: LoopId) {
        let (first, before) =
            (self.function[id].body().first, self.function.block_before(Construct::Loop(id)));
        self.open_loop(self.function[id].hints());
        let phis = self.open_phis(first, before);
        self.flow.loops.last_mut().expect("it was just opened").phis = phis;
    }

    pub(super) fn open_loop(&mut self, hints: LoopHints) {
        let [header, merge, continue_target] = [(); 3].map(|()| self.context.module.fresh_id());
        self.branch(header);
        self.begin_block(header);
        self.enter_scope();
        let (phis, scope) = (Vec::new(), self.flow.scope());
        let open =
            OpenLoop { header, merge, continue_target, continue_word: None, hints, phis, scope };
        self.flow.loops.push(open);
    }

    pub(super) fn end_loop(&mut self, id: LoopId) {
        let function = self.function;
        let (body, before) = (function[id].body(), function.block_before(Construct::Loop(id)));
        let predecessors = function[body.first].predecessors().iter();
        let mut back_edges =
            predecessors.filter(|&&block| block != before && self.flow.exit_label(block).is_some());
        let is_only_back_edge = self.flow.label.is_some() && back_edges.nth(1).is_none();
        let merge = self.close_loop(is_only_back_edge, |body, phis| body.close_phis(phis, before));
        self.begin_block_after(Construct::Loop(id), merge);
    }

    /// Ends the innermost loop, and gives its merge label. `at_back_edge` runs in the continue target.
    pub(super) fn close_loop(
        &mut self,
        is_only_back_edge: bool,
        at_back_edge: impl FnOnce(&mut Self, &[OpenPhi]),
    ) -> Id {
        let &OpenLoop { header, merge, mut continue_target, .. } = self.flow.innermost_loop();
        match self.flow.label {
            // The body's last block serves as the continue target, unless it has a role already.
            Some(label) if is_only_back_edge && !self.flow.is_merge => continue_target = label,
            Some(_) => {
                self.branch(continue_target);
                self.begin_block(continue_target);
            }
            None => self.begin_block(continue_target),
        }
        let phis = self.flow.loops.last_mut().map(|open| std::mem::take(&mut open.phis));
        at_back_edge(self, &phis.unwrap_or_default());
        self.branch(header);
        let word = self.flow.loops.pop().and_then(|open| open.continue_word);
        self.code.words[word.expect("the header has ended")] = continue_target;
        self.flow.scopes.pop();
        merge
    }
}

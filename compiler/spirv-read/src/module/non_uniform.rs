//! Finds the pointers that may pick another resource in each invocation.
//!
//! A module may decorate an index, a pointer, or any handle that comes of it. The IR marks the index.

use spirv::{Capability, Decoration, Op};

use super::Parsed;
use crate::binary::Id;

impl Parsed<'_> {
    pub(super) fn find_non_uniform(&mut self) {
        if !self.has(Capability::ShaderNonUniform) {
            return;
        }
        let is_decorated = |&id: &Id| self.annotations.has(id, Decoration::NonUniform);
        for instruction in self.instructions.iter().rev() {
            let &[_, result, ref operands @ ..] = instruction.operands else { continue };
            let (sources, indices) = match instruction.site.op {
                Op::AccessChain | Op::InBoundsAccessChain => (0, operands),
                Op::Load | Op::CopyObject | Op::Image | Op::ImageTexelPointer => (1, &[][..]),
                Op::SampledImage => (2, &[][..]),
                _ => continue,
            };
            if self.non_uniform.contains(&result)
                || is_decorated(&result)
                || indices.iter().any(is_decorated)
            {
                self.non_uniform.insert(result);
                self.non_uniform.extend(operands.iter().take(sources));
            }
        }
    }

    pub(crate) fn is_non_uniform(&self, pointer: Id) -> bool {
        !self.non_uniform.is_empty() && self.non_uniform.contains(&pointer)
    }
}

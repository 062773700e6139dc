//! Writes `buffer_reference` blocks, and the ways to the members of pools.

use super::Printer;
use crate::ast::{ExprId, Op};

impl Printer<'_> {
    /// Structs and blocks may hold references to a block that comes later.
    pub(super) fn announce_nodes(&mut self) {
        for (index, block) in self.program.blocks.iter().enumerate() {
            if self.program.nodes(index).is_some() {
                self.show(format_args!("layout(buffer_reference) buffer {};\n", block.name));
            }
        }
    }

    /// What comes between the packing of such a block and its name.
    pub(super) fn node_qualifiers(&mut self, index: usize) {
        self.text(", buffer_reference");
        if let Some(alignment) = self.program.nodes(index).and_then(|nodes| nodes.alignment) {
            self.show(format_args!(", buffer_reference_align = {alignment}"));
        }
        self.show(format_args!(") {}buffer", self.program.blocks[index].qualifier));
    }

    pub(super) fn pooled(&mut self, copy: ExprId, member: ExprId) {
        let Op::Variable(member) = self.program[member].op else {
            unreachable!("nothing changes the name of a member");
        };
        match &self.program.blocks[self.program.block_of(member)].instance {
            Some(instance) => {
                self.show(format_args!("{instance}["));
                self.expression(copy);
                self.text("].");
            }
            None => self.suffixed(copy, "."),
        }
        self.text(&self.program[member].name);
    }
}

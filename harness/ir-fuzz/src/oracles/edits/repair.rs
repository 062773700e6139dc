//! Checks an SSA repair by searching paths: a changed use must still get its value's last
//! definition, wherever one can have run.

use std::collections::HashSet;

use shakedown_ir::{BlockId, Construct, Function, Opcode, Operand, Shader, User, Value};

use super::dominance::reached;
use super::finding;
use shakedown_verdict::{Failure, Kind};

/// Every operand of the body before the repair.
pub(super) struct Reads {
    reads: Vec<Read>,
    /// Values from this index on are the repair's own.
    first_new_value: usize,
}

struct Read {
    user: User,
    index: usize,
    /// For a phi, the predecessor.
    block: BlockId,
    operand: Operand,
}

impl Reads {
    pub(super) fn of(function: &Function) -> Self {
        let mut reads = Vec::new();
        for block in function.blocks() {
            for value in function.instructions(block) {
                let mut sources = function[value].phi_sources();
                for (index, &operand) in function[value].operands().iter().enumerate() {
                    let block = sources.next().map_or(block, |source| source.0);
                    reads.push(Read { user: User::Instruction(value), index, block, operand });
                }
            }
            if let Some(Construct::If(id)) = function[block].next() {
                let operand = function[id].condition();
                reads.push(Read { user: User::If(id), index: 0, block, operand });
            }
        }
        Self { reads, first_new_value: function.value_arena().slot_count() }
    }

    /// The function is valid by now.
    pub(super) fn check_repaired(
        &self,
        shader: &Shader,
        function: &Function,
    ) -> Result<(), Failure> {
        let reachable = reached(function, [function.entry()], None);
        let wrong = |detail| Err(finding(Kind::WrongCode, "repair", detail));
        // What was wanted at the start of a block, and what stands for it.
        let mut pending = Vec::new();
        for &Read { user, index, block, operand } in &self.reads {
            let now = match user {
                User::Instruction(value) => function[value].operands()[index],
                User::If(id) => function[id].condition(),
            };
            match operand {
                _ if operand == now => {}
                Operand::Value(wanted) => pending.push((wanted, block, now)),
                Operand::Constant(_) => return wrong("a constant operand was changed"),
            }
        }

        let mut seen = HashSet::new();
        while let Some((wanted, block, operand)) = pending.pop() {
            if operand == Operand::Value(wanted) || !reachable[block.index()] {
                continue;
            }
            let home = function[wanted].block();
            let arrives = |avoided| {
                let onward = reached(function, function[home].successors(), avoided);
                reachable[home.index()] && onward[block.index()]
            };
            match operand {
                Operand::Constant(constant) if shader.constants[constant].is_poison() => {
                    if arrives(None) {
                        return wrong("a use got poison, though its definition can reach it");
                    }
                }
                Operand::Value(phi) if self.is_new_phi(function, phi) => {
                    if arrives(Some(function[phi].block())) {
                        return wrong("a definition can reach its use without passing the new phi");
                    }
                    for (source, given) in function[phi].phi_sources() {
                        if source == home && given != Operand::Value(wanted) {
                            return wrong("a new phi misses the definition in its predecessor");
                        }
                        pending.extend(
                            seen.insert((wanted, phi, source)).then_some((wanted, source, given)),
                        );
                    }
                }
                // A specialisation constant is the same wherever it is read.
                Operand::Value(again)
                    if matches!(function[again].opcode(), Opcode::Specialized(_))
                        && function[again].opcode() == function[wanted].opcode() => {}
                _ => return wrong("a use got an unrelated value"),
            }
        }
        Ok(())
    }

    fn is_new_phi(&self, function: &Function, value: Value) -> bool {
        value.index() >= self.first_new_value && function[value].is_phi()
    }
}

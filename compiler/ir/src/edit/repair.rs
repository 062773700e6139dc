//! Restores SSA form after edits that left a use out of its definition's reach.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dominance::Frontiers;
use crate::{
    BlockId, Construct, Cursor, Dominance, EditError, Editor, Function, Opcode, Operand, Use, User,
    Value,
};

impl Editor<'_> {
    /// Makes every definition dominate its uses again, and returns how many uses it changed.
    ///
    /// Such a use gets the value that the definition gave last, through new phis where paths meet.
    /// It gets poison by a path on which the definition has not run, in unreachable code, and if
    /// the definition is in a detached region. A specialisation constant is read again where an
    /// operand may have to be constant. Unlike the other edits this walks the whole function, so
    /// call it once after a series of them.
    ///
    /// ```
    /// # use shakedown_ir::{Editor, parse, validate};
    /// let mut shader = parse(
    ///     "shader compute 450
    ///      fn @f(): int { if true { %0: int = add 1, 2 } else { } return %0 }",
    /// )?;
    /// assert_eq!(validate(&shader).unwrap_err().kind(), "not-dominated");
    ///
    /// let id = shader.functions.handles().next().unwrap();
    /// assert_eq!(Editor::new(&mut shader, id).repair_ssa()?, 1);
    /// assert!(shader.to_string().contains("%1: int = phi b1: %0, b2: int(poison)"));
    /// validate(&shader)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn repair_ssa(&mut self) -> Result<usize, EditError> {
        let function = self.function();
        let dominance = Dominance::new(function);
        let mut pending = broken_reads(function, &dominance);
        let count = pending.len();
        if count == 0 {
            return Ok(0);
        }
        let mut merges = Merges::new(function, dominance);
        let mut phis = FxHashMap::default();
        while let Some(Read { value, at, block }) = pending.pop() {
            let (home, ty) = (self.function()[value].block, self.function()[value].ty);
            let opcode = self.function()[value].opcode();
            if let (&Opcode::Specialized(spec), User::Instruction(user)) = (opcode, at.user)
                && self.function()[user].opcode().may_need_constant()
            {
                let again = self.insert(Cursor::Before(user), Opcode::Specialized(spec), &[])?;
                self.parts().0.write_operand(at, again.into());
                continue;
            }
            let operand = match merges.origin(home, block) {
                Origin::Nowhere => self.poison(ty),
                Origin::Definition => value.into(),
                Origin::Merge(merge) if phis.contains_key(&(value, merge)) => phis[&(value, merge)],
                Origin::Merge(merge) => {
                    let phi = self.insert_phi(merge, ty)?;
                    let user = User::Instruction(phi);
                    for (index, source) in (0..).zip(self.function()[merge].predecessors.clone()) {
                        let at = Use { user, index };
                        if source == home {
                            self.parts().0.write_operand(at, value.into());
                        } else {
                            pending.push(Read { value, at, block: source });
                        }
                    }
                    *phis.entry((value, merge)).or_insert(Operand::Value(phi))
                }
            };
            self.parts().0.write_operand(at, operand);
        }
        Ok(count)
    }
}

/// An operand that needs what `value` holds at the start of `block`.
struct Read {
    value: Value,
    at: Use,
    block: BlockId,
}

/// The operands of the body that their definitions do not precede or do not dominate.
fn broken_reads(function: &Function, dominance: &Dominance) -> Vec<Read> {
    let mut is_above = vec![false; function.values.slot_count()];
    let mut broken = Vec::new();
    let mut check = |is_above: &[bool], operand: Operand, user, index, block| {
        let Operand::Value(value) = operand else { return };
        let is_sound = is_above[value.index()]
            && (dominance.dominates(function[value].block, block)
                || !dominance.is_reachable(block));
        if !is_sound {
            broken.push(Read { value, at: Use { user, index }, block });
        }
    };
    // A phi reads at the end of its predecessor, so its operands are filed under that block.
    let mut phi_reads = vec![Vec::new(); function.blocks.slot_count()];
    for phi in function.blocks().flat_map(|block| function.phis(block)) {
        for (index, (source, operand)) in (0..).zip(function[phi].phi_sources()) {
            phi_reads[source.index()].push((operand, User::Instruction(phi), index));
        }
    }
    for block in function.blocks() {
        for value in function.instructions(block) {
            if !function[value].is_phi() {
                for (index, &operand) in (0..).zip(function[value].operands()) {
                    check(&is_above, operand, User::Instruction(value), index, block);
                }
            }
            is_above[value.index()] = true;
        }
        if let Some(Construct::If(id)) = function[block].next {
            check(&is_above, function[id].condition(), User::If(id), 0, block);
        }
        for &(operand, user, index) in &phi_reads[block.index()] {
            check(&is_above, operand, user, index, block);
        }
    }
    broken
}

/// Where the value that a block starts with was made.
enum Origin {
    Nowhere,
    Definition,
    Merge(BlockId),
}

/// Finds the blocks where a definition meets paths that lack it, or its own earlier round.
struct Merges {
    dominance: Dominance,
    frontiers: Frontiers,
    /// By block of a definition: its iterated dominance frontier.
    known: FxHashMap<BlockId, Vec<BlockId>>,
}

impl Merges {
    fn new(function: &Function, dominance: Dominance) -> Self {
        Self { frontiers: dominance.frontiers(function), dominance, known: FxHashMap::default() }
    }

    /// For a value defined in `home`, at the start of `block`.
    fn origin(&mut self, home: BlockId, block: BlockId) -> Origin {
        let Self { dominance, frontiers, known } = self;
        if !dominance.is_reachable(home) || !dominance.is_reachable(block) {
            return Origin::Nowhere;
        }
        if home != block && dominance.dominates(home, block) {
            return Origin::Definition;
        }
        let merges = known.entry(home).or_insert_with(|| {
            let (mut merges, mut seen, mut pending) =
                (Vec::new(), FxHashSet::default(), vec![home]);
            while let Some(next) = pending.pop() {
                for &merge in frontiers[next.index()].iter().filter(|&&it| seen.insert(it)) {
                    merges.push(merge);
                    pending.push(merge);
                }
            }
            merges
        });
        let above = merges.iter().copied().filter(|&merge| dominance.dominates(merge, block));
        let nearest =
            above.reduce(|one, other| if dominance.dominates(one, other) { other } else { one });
        nearest.map_or(Origin::Nowhere, Origin::Merge)
    }
}

//! Checks that copied code is the image of its source under the remap table, by reading the two
//! side by side.

mod terms;

use shakedown_ir::{
    Arena, BodyRemap, Construct, Function, Handle, HandleMap, Instruction, List, Opcode, Operand,
    Remap, Root, Shader, Type, Value, WalkStep,
};

use super::Checked;
use super::Rule::{Equivalence, Freshness};

/// One thing that a range holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Step(WalkStep),
    Value(Value),
}

/// All that a list holds, in text order.
pub(super) fn items(function: &Function, list: List) -> Vec<Item> {
    let mut items = Vec::new();
    for step in function.walk(list) {
        items.push(Item::Step(step));
        if let WalkStep::Block(block) = step {
            items.extend(function.instructions(block).map(Item::Value));
        }
    }
    items
}

/// A source or a copy.
pub(super) struct Side<'a> {
    pub(super) shader: &'a Shader,
    pub(super) function: &'a Function,
    pub(super) items: Vec<Item>,
}

impl<'a> Side<'a> {
    pub(super) fn body(shader: &'a Shader, function: &'a Function) -> Self {
        Self { shader, function, items: items(function, function.body()) }
    }

    fn line(&self, instruction: &Instruction) -> Option<(&str, u32)> {
        instruction.line().map(|it| (&*self.shader.files[it.file() as usize], it.line()))
    }
}

/// A copy whose handles are known to be its owners'.
pub(super) struct SideBySide<'a> {
    pub(super) source: Side<'a>,
    pub(super) copy: Side<'a>,
    pub(super) body: &'a BodyRemap,
    /// How many entries for values `body` had before the copy was made.
    pub(super) substitutes: usize,
    /// `None` inside one shader, where globals and callees stand for themselves.
    pub(super) across: Option<&'a Remap>,
}

impl SideBySide<'_> {
    /// Checks the copy of a whole function, with its signature and locals.
    pub(super) fn check_function(&self) -> Checked {
        let (source, copy) = (self.source.function, self.copy.function);
        check_table(&source.locals, &copy.locals, &self.body.locals)?;
        let types = |function: &Function| -> Vec<Type> {
            let locals = function.locals.iter().map(|(_, local)| local.ty);
            function.parameters.iter().copied().chain([function.result]).chain(locals).collect()
        };
        let is_alike = (&source.name, &source.builtin, &source.passing, source.defined)
            == (&copy.name, &copy.builtin, &copy.passing, copy.defined)
            && source
                .locals
                .iter()
                .map(|it| it.1.relaxed)
                .eq(copy.locals.iter().map(|it| it.1.relaxed))
            && pairwise(&types(source), &types(copy), |&a, &b| self.same_type(a, b));
        Equivalence.require(is_alike, "the copy is declared differently")?;
        self.check()
    }

    pub(super) fn check(&self) -> Checked {
        self.check_pairing().map_err(|broken| broken.showing(self.source.shader))?;
        let (source, copy) = (self.source.function, self.copy.function);
        let mut pairs = self.source.items.iter().zip(&self.copy.items);
        let checked = pairs.try_for_each(|pair| match pair {
            (&Item::Value(old), &Item::Value(new)) => self.instruction(&source[old], &copy[new]),
            (&Item::Step(WalkStep::If(old)), &Item::Step(WalkStep::If(new))) => {
                Equivalence
                    .require(source[old].hint() == copy[new].hint(), "an if has another hint")?;
                self.operand(source[old].condition(), copy[new].condition())
            }
            (&Item::Step(WalkStep::Loop(old)), &Item::Step(WalkStep::Loop(new))) => Equivalence
                .require(source[old].hints() == copy[new].hints(), "a loop has other hints"),
            _ => Ok(()),
        });
        checked.map_err(|broken| broken.showing(self.source.shader))
    }

    /// The remap takes each item to the one at the same place of the copy, and nothing else.
    fn check_pairing(&self) -> Checked {
        let Self { source, copy, body, .. } = self;
        Equivalence.require(source.items.len() == copy.items.len(), "the copy has another size")?;
        let mut expected_entries = self.substitutes;
        for (&old, &new) in source.items.iter().zip(&copy.items) {
            Freshness.require(self.remapped(old) == Some(new), "the remap misses a copy")?;
            let was_there = old == new || self.remapped(new).is_some();
            Freshness.require(!was_there, "the copy shares a part with its source")?;
            expected_entries +=
                usize::from(!matches!(old, Item::Step(WalkStep::Else(_) | WalkStep::End(_))));
        }
        let BodyRemap { locals: _, values, blocks, ifs, loops } = body;
        let entries =
            values.pairs().len() + blocks.pairs().len() + ifs.pairs().len() + loops.pairs().len();
        Freshness.require(entries == expected_entries, "the remap holds what was not copied")
    }

    fn remapped(&self, item: Item) -> Option<Item> {
        let BodyRemap { locals: _, values, blocks, ifs, loops } = self.body;
        Some(Item::Step(match item {
            Item::Value(value) => return values.get(value)?.value().map(Item::Value),
            Item::Step(WalkStep::Block(id)) => WalkStep::Block(*blocks.get(id)?),
            Item::Step(WalkStep::If(id)) => WalkStep::If(*ifs.get(id)?),
            Item::Step(WalkStep::Else(id)) => WalkStep::Else(*ifs.get(id)?),
            Item::Step(WalkStep::Loop(id)) => WalkStep::Loop(*loops.get(id)?),
            Item::Step(WalkStep::End(Construct::If(id))) => {
                WalkStep::End(Construct::If(*ifs.get(id)?))
            }
            Item::Step(WalkStep::End(Construct::Loop(id))) => {
                WalkStep::End(Construct::Loop(*loops.get(id)?))
            }
        }))
    }

    fn instruction(&self, old: &Instruction, new: &Instruction) -> Checked {
        let is_alike = self.same_type(old.ty(), new.ty())
            && old.flags() == new.flags()
            && self.source.line(old) == self.copy.line(new)
            && old.operands().len() == new.operands().len()
            && self.same_opcode(old.opcode(), new.opcode());
        Equivalence.require(is_alike, "an instruction differs from its copy")?;
        if !old.is_phi() {
            return (old.operands().iter().zip(new.operands()))
                .try_for_each(|(&old, &new)| self.operand(old, new));
        }
        let mut sources: Vec<_> = new.phi_sources().collect();
        sources.sort_by_key(|(block, _)| block.index());
        for (block, operand) in old.phi_sources() {
            let block = self.body.blocks.get(block).map(|block| block.index());
            match sources.binary_search_by_key(&block, |(block, _)| Some(block.index())) {
                Ok(found) => self.operand(operand, sources[found].1)?,
                Err(_) => return Err(Freshness.broken("a phi lacks the copy of a source block")),
            }
        }
        Ok(())
    }

    fn same_opcode(&self, old: &Opcode, new: &Opcode) -> bool {
        let same_root = match (old.root(), new.root()) {
            (Some(Root::Local(old)), Some(Root::Local(new))) => {
                stands_for(Some(&self.body.locals), old, new)
            }
            (Some(Root::Global(old)), Some(Root::Global(new))) => {
                stands_for(self.across.map(|remap| &remap.globals), old, new)
            }
            _ => false,
        };
        match (old, new) {
            (Opcode::Phi(_), Opcode::Phi(_)) => true,
            (&Opcode::Call(old), &Opcode::Call(new)) => {
                stands_for(self.across.map(|remap| &remap.functions), old, new)
            }
            (&Opcode::Specialized(old), &Opcode::Specialized(new)) => self.same_spec(old, new),
            // Its word has all of an opcode but the variable.
            _ if old.root().is_some() => same_root && old.to_string() == new.to_string(),
            _ => old == new,
        }
    }

    fn operand(&self, old: Operand, new: Operand) -> Checked {
        let is_stale = new.value().is_some_and(|value| self.body.values.get(value).is_some());
        Freshness.require(!is_stale, "the copy reads a value that its source defines")?;
        let is_alike = match (old, new) {
            (Operand::Value(value), _) => *self.body.values.get(value).unwrap_or(&old) == new,
            (Operand::Constant(old), Operand::Constant(new)) => self.same_constant(old, new),
            (Operand::Constant(_), Operand::Value(_)) => false,
        };
        Equivalence.require(is_alike, "an operand differs from its copy")
    }
}

/// Whether `new` is what the table makes of `old`, which stands for itself if it has no entry.
fn stands_for<T>(table: Option<&HandleMap<T>>, old: Handle<T>, new: Handle<T>) -> bool {
    *table.and_then(|table| table.get(old)).unwrap_or(&old) == new
}

fn pairwise<T>(old: &[T], new: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new))
}

/// The table pairs the items of two arenas one to one, and no handle is valid in both.
pub(super) fn check_table<T>(source: &Arena<T>, copy: &Arena<T>, table: &HandleMap<T>) -> Checked {
    let pairs = table.pairs();
    let mut copies: Vec<Handle<T>> = pairs.iter().map(|&(_, &new)| new).collect();
    copies.sort_by_key(|new| new.index());
    let is_one_to_one =
        pairs.iter().map(|&(old, _)| old).eq(source.handles()) && copy.handles().eq(copies);
    Freshness.require(is_one_to_one, "the remap does not pair the declarations one to one")?;
    let is_shared = copy.handles().any(|new| source.contains(new));
    Freshness.require(!is_shared, "the copy has the owner tag of its source")
}

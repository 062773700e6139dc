//! Checks a routine of a user's that copies a list of code within its function. That is where a copy
//! can still share with its source: owners' tags are equal there, so no edit refuses a stale value.
//!
//! The end of a body is first moved into the then list of a new if. The routine copies that list
//! into the empty else list.

use std::collections::HashSet;

use shakedown_ir::{
    BlockId, BodyRemap, Cursor, EditError, Editor, Function, FunctionId, IfId, List, Operand,
    Shader, WalkStep, clone_shader,
};
use shakedown_verdict::{Failure, Step, Verdict};

use super::Rule::{Equivalence, Freshness, Isolation};
use super::side_by_side::{Item, items};
use super::whole::defined;
use super::{Checked, check_ownership};
use crate::oracles::diff;
use crate::oracles::evidence::labelled_diff;

const SURE: &str = "the editor and the cloner can do this to any valid function";

/// Where the code to copy starts. It ends with the body.
#[derive(Clone, Copy)]
enum Start {
    Body,
    /// So that it reads values from outside.
    FirstConstruct,
}

/// `copy` gets the first block of the source, and the empty block to fill.
pub fn check_outside_copy(
    source: &Shader,
    mut copy: impl FnMut(&mut Shader, FunctionId, [BlockId; 2]) -> Result<(), Failure>,
) -> Verdict {
    let mut verdict = Verdict::Inconclusive("the shader has no code to copy".into());
    for position in 0..defined(source).len() {
        for start in [Start::Body, Start::FirstConstruct] {
            let prepare = || Arms::new(source, position, start);
            let Some(arms) = prepare() else { continue };
            let expected = || prepare().expect(SURE).text_with_right_copy();
            if let Err(failure) = arms.check(&mut copy, expected) {
                return Verdict::Fail(Failure { step: Step::named("copy"), ..failure });
            }
            verdict = Verdict::Pass;
        }
    }
    verdict
}

/// A shader with an if whose then list is to be copied into its else list.
struct Arms {
    shader: Shader,
    id: FunctionId,
    branch: IfId,
}

impl Arms {
    /// `None` if there would be nothing to copy.
    fn new(source: &Shader, position: usize, start: Start) -> Option<Self> {
        let (mut shader, _) = clone_shader(source).expect(SURE);
        // The routine answers for meaning, which no mark has.
        crate::marks::remove(&mut shader, false);
        let (id, yes) = (defined(&shader)[position], shader.constants.bool(true));
        let function = &shader.functions[id];
        let entry = function.entry();
        let has_code = function.instructions(entry).any(|it| !function[it].is_phi());
        let at = match (start, has_code, function[entry].next().is_some()) {
            (Start::Body, true, _) | (Start::Body, _, true) => Cursor::Start(entry),
            (Start::FirstConstruct, true, true) => Cursor::BeforeJump(entry),
            _ => return None,
        };
        let editor = &mut Editor::new(&mut shader, id);
        let branch = editor.insert_if(at, yes.into()).expect(SURE);
        let function = editor.function();
        let first = function.block_after(shakedown_ir::Construct::If(branch));
        let ((start, end), then) =
            (bounds(List { first, last: function.body().last }), function[branch].then_list());
        let code = editor.extract(start, end).expect(SURE);
        editor.reinsert(code, Cursor::Start(then.first)).expect(SURE);
        Some(Self { shader, id, branch })
    }

    fn lists(&self) -> [List; 2] {
        let branch = &self.shader.functions[self.id][self.branch];
        [branch.then_list(), branch.else_list()]
    }

    /// Only for a failure to show. No verdict rests on Shakedown's cloner.
    fn text_with_right_copy(mut self) -> String {
        let [source, target] = self.lists();
        let ((start, end), editor) = (bounds(source), &mut Editor::new(&mut self.shader, self.id));
        let (copy, _) = editor.clone_range(self.id, start, end, BodyRemap::default()).expect(SURE);
        editor.reinsert(copy, Cursor::Start(target.first)).expect(SURE);
        self.shader.to_string()
    }

    fn check(
        mut self,
        copy: impl FnOnce(&mut Shader, FunctionId, [BlockId; 2]) -> Result<(), Failure>,
        expected: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        let (before, firsts) = (self.shader.to_string(), self.lists().map(|list| list.first));
        let copied = copy(&mut self.shader, self.id, firsts);
        let after = self.shader.to_string();
        copied.map_err(|failure| failure.with_evidence(diff(&before, &after, "the copy")))?;
        self.check_rules(&before).map_err(|broken| {
            let evidence = labelled_diff(("a right copy", &expected()), ("your copy", &after));
            broken.in_step(&Step::Unknown).with_evidence(evidence)
        })
    }

    fn check_rules(&mut self, before: &str) -> Checked {
        let function = self.shader.functions.get(self.id);
        let is_there = function.is_ok_and(|it| it.if_arena().contains(self.branch));
        Isolation.require(is_there, "the if around the source is gone")?;
        check_ownership(&self.shader)?;

        let (function, [source, copy]) = (&self.shader.functions[self.id], self.lists());
        let defined: HashSet<_> =
            function.blocks_in(source).flat_map(|block| function.instructions(block)).collect();
        let is_stale = |read: Operand| read.value().is_some_and(|it| defined.contains(&it));
        let shares = reads(function, copy).any(is_stale);
        Freshness.require(!shares, "the copy reads a value that its source defines")?;

        let refused = |error: EditError| Equivalence.broken(error);
        let (editor, (start, end)) = (&mut Editor::new(&mut self.shader, self.id), bounds(copy));
        let copy = editor.extract(start, end).map_err(refused)?;
        let is_untouched = editor.shader().to_string() == before;
        Isolation.require(is_untouched, "without the copy, the shader is not as it was")?;

        let (start, end) = bounds(source);
        editor.delete(start, end).and_then(|()| editor.reinsert(copy, start)).map_err(refused)?;
        Equivalence.reads_as(&self.shader, before, "the copy differs from its source")
    }
}

fn bounds(list: List) -> (Cursor, Cursor) {
    (Cursor::Start(list.first), Cursor::End(list.last))
}

fn reads(function: &Function, list: List) -> impl Iterator<Item = Operand> {
    items(function, list).into_iter().flat_map(|item| match item {
        Item::Value(value) => function[value].operands().to_vec(),
        Item::Step(WalkStep::If(id)) => vec![function[id].condition()],
        Item::Step(_) => Vec::new(),
    })
}

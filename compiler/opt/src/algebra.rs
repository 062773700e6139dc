//! Rewrites operations by the rules of a table.

mod pattern;
mod replacement;
mod rule;
mod table;

use std::sync::LazyLock;

use shakedown_ir::{Editor, Flags, Modes, Op, Operand, Qualifiers, Shader, Value};

pub use rule::{Domain, Rule, Term};
pub(crate) use table::NAMES;
pub use table::RULES;

use crate::Fired;
use crate::rewrite::{each_function, replace_each};
use pattern::Subject;

/// How often one run rewrites one instruction. Rules that undo each other then show as a missing
/// fixed point, and not as a hang.
const MAX_STREAK: u32 = 16;

/// By operation: the indices of the rules whose patterns start with it.
static BY_OPERATION: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
    let mut lists = vec![Vec::new(); Op::ALL.len()];
    for (index, rule) in RULES.iter().enumerate() {
        if let Term::Apply(op, _) = rule.pattern {
            lists[op as usize].push(index);
        }
    }
    lists
});

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    let (is_strict, by_operation) = (is_strict(shader), &*BY_OPERATION);
    each_function(shader, |editor| {
        let (old_slots, mut streak) = (editor.function().value_arena().slot_count(), 0);
        replace_each(editor, |editor, value| {
            streak = if value.index() < old_slots { 0 } else { streak + 1 };
            let subject = Subject::of(editor, value).filter(|_| streak < MAX_STREAK)?;
            by_operation[subject.op as usize].iter().find_map(|&index| {
                rewrite(editor, &RULES[index], &subject, is_strict).inspect(|_| fired.rule(index))
            })
        })
    })
}

impl Rule {
    /// Applies this rule alone, as the pass would, and tells whether it fired. It need not be one
    /// of [`RULES`].
    pub fn apply(&self, shader: &mut Shader) -> bool {
        let is_strict = is_strict(shader);
        let simplify = |editor: &mut Editor<'_>, value: Value| {
            rewrite(editor, self, &Subject::of(editor, value)?, is_strict)
        };
        each_function(shader, |editor| replace_each(editor, simplify))
    }
}

/// Whether all reals have to keep their bits. With an `invariant` output they do, since the
/// same expression may meet other rules in another shader.
fn is_strict(shader: &Shader) -> bool {
    let mut decorations = shader.globals.iter().flat_map(|(_, global)| {
        global.block.iter().flat_map(|block| &block.members).chain([&global.decorations])
    });
    shader.layout.modes.contains(Modes::INVARIANT_ALL)
        || decorations.any(|it| it.qualifiers.contains(Qualifiers::INVARIANT))
}

fn rewrite(
    editor: &mut Editor<'_>,
    rule: &Rule,
    subject: &Subject,
    is_strict: bool,
) -> Option<Operand> {
    let found = pattern::find(editor, &rule.pattern, subject, &|found| {
        let kind = found.operand(0).and_then(|x| editor.type_of(x).numeric()).map(|ty| ty.kind);
        let is_strict = is_strict || found.flags.contains(Flags::PRECISE);
        kind.is_some_and(|kind| rule.domain.allows(kind, is_strict))
            && replacement::is_usable(editor, rule, found, subject.value)
    })?;
    replacement::insert(editor, &rule.replacement, &found, subject.value)
}

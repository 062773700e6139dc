//! Changes the types of operations and of local variables.

use shakedown_glsl_edit::{Change, Kind, Node, Piece};
use shakedown_typed_tree::{Basic, Scalar};

use crate::draft::{Draft, literal};

/// Another type of number, which has `operator`.
fn other_scalar(draft: &mut Draft, old: Scalar, operator: &str) -> Option<Scalar> {
    let needs_bits = operator.contains(['%', '&', '|', '^'])
        || operator.contains("<<")
        || operator.contains(">>");
    let mut scalars = draft.scalars();
    scalars.retain(|&it| it != old && it != Scalar::BOOL && (it.is_integer() || !needs_bits));
    draft.choices.pick_any(&scalars)
}

pub(super) fn operation(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let number = |it: Node| of.basic(it).filter(|ty| !ty.is_matrix() && ty.scalar != Scalar::BOOL);
    let binary = draft.pick_value(|it, _| {
        matches!(it.kind(), Kind::Binary { .. }) && it.children().all(|it| number(it).is_some())
    });
    let Some((node, ty)) = binary.filter(|_| !draft.choices.one_in(4)) else {
        let (node, ty) = draft.pick_value(|it, _| number(it).is_some() && !it.is(Kind::Literal))?;
        let other = ty.with_scalar(other_scalar(draft, ty.scalar, "")?);
        draft.replace(node, &format!("{ty}({other}({node}))"));
        return Some(());
    };
    let (left, right, operator) = (node.child(0), node.child(1), node.text());
    let (first, second) = (number(left)?, number(right)?);
    let text = if first == ty && second == ty && ty.rows < 4 && draft.choices.one_in(3) {
        let (wider, one) = (Basic::vector(ty.scalar, ty.rows + 1), literal(ty.scalar, 1.0));
        format!(
            "({wider}({one}, {left}) {operator} {wider}({one}, {right})).{}",
            &"yzw"[..ty.rows.into()]
        )
    } else {
        let scalar = other_scalar(draft, first.scalar, operator)?;
        format!(
            "{ty}({}({left}) {operator} {}({right}))",
            first.with_scalar(scalar),
            second.with_scalar(scalar)
        )
    };
    draft.replace(node, &text);
    Some(())
}

/// A local scalar, vector or matrix that has a declaration of its own.
struct Local<'a> {
    line: Node<'a>,
    name: &'a str,
    ty: Basic,
    uses: Vec<Node<'a>>,
}

impl<'a> Local<'a> {
    fn pick(draft: &mut Draft<'a, '_>) -> Option<Self> {
        let (of, scalars) = (draft.of, draft.scalars());
        let local = |position| {
            let line = of.tree().at(position);
            let is_plain =
                line.is(Kind::Variables) && line.child(0).children().all(Node::is_precision);
            let declarator = line.get(2).filter(|it| {
                is_plain && it.is_last() && it.get(1).is_none_or(|it| !it.is(Kind::List))
            })?;
            let uses: Vec<_> = of.uses(of.entity(declarator)?).collect();
            let ty = of.basic(*uses.first()?).filter(|it| scalars.contains(&it.scalar))?;
            Some(Self { line, name: declarator.text(), ty, uses })
        };
        local(
            draft
                .pick_statement(|it| {
                    it.parent().is(Kind::Compound) && local(it.position).is_some()
                })?
                .position,
        )
    }

    /// Has it live at `place`, which `declaration` makes.
    fn move_to(&self, draft: &mut Draft, declaration: &str, place: &str) {
        let first = self.line.child(2).get(1).map(|value| format!("{place} = {value};"));
        draft.replace(self.line, &format!("{declaration} {}", first.unwrap_or_default()));
        self.uses.iter().for_each(|&it| draft.replace(it, place));
    }

    /// Converts what is read and written. `None` if it is written otherwise than whole, by a statement.
    fn convert(&self, draft: &mut Draft) -> Option<()> {
        let (Self { line, name, ty, .. }, of) = (self, draft.of);
        let writes: Vec<_> =
            self.uses.iter().filter(|&&it| of.is_written(it)).map(|it| it.parent()).collect();
        let is_whole = |it: &Node| {
            it.is_discarded()
                && !it.is(Kind::Call)
                && it.get(1).is_none_or(|it| of.basic(it).is_some_and(|it| !it.is_matrix()))
        };
        (writes.iter().all(is_whole) && ty.scalar != Scalar::BOOL && !ty.is_matrix())
            .then_some(())?;
        let operators: String = writes.iter().flat_map(|it| [it.text(), " "]).collect();
        let new = ty.with_scalar(other_scalar(draft, ty.scalar, &operators)?);
        let first = line.child(2).get(1).map(|value| format!("= {new}({value})"));
        draft.replace(*line, &format!("{} {name} {};", draft.ty(new), first.unwrap_or_default()));
        for &used in &self.uses {
            match used.parent() {
                _ if !of.is_written(used) => draft.replace(used, &format!("{ty}({used})")),
                write if write.is(Kind::Assign) => {
                    draft.replace(
                        write,
                        &format!("{used} {} {new}({})", write.text(), write.child(1)),
                    );
                }
                _ => {}
            }
        }
        Some(())
    }
}

pub(super) fn variable(draft: &mut Draft) -> Option<()> {
    let local = Local::pick(draft)?;
    let (ty, home) = (local.ty, draft.name(local.name.trim_matches('_')));
    let spelled = draft.ty(ty);
    match draft.choices.below(7) {
        0 | 1 if local.convert(draft).is_some() => {}
        2 if spelled.starts_with("highp") => {
            let word = if local.line.has_qualifier("mediump") { "highp" } else { "mediump" };
            let qualifiers = Piece::new(Kind::Qualifiers, [Piece::leaf(Kind::Word, word)]);
            draft.change(local.line.child(0), Change::Replace(vec![qualifiers]));
        }
        3 if !ty.is_matrix() && ty.rows < 4 => {
            let whole = draft.ty(Basic::vector(ty.scalar, 4));
            local.move_to(
                draft,
                &format!("{whole} {home};"),
                &format!("{home}.{}", &"wyx"[..ty.rows.into()]),
            );
        }
        4 => {
            let name = draft.name("Box");
            draft.declare(&format!("struct {name} {{ bool before; {spelled} values[2]; }};"));
            local.move_to(draft, &format!("{name} {home};"), &format!("{home}.values[1]"));
        }
        _ => {
            let index = match draft.choices.one_in(2) {
                _ if !draft.has_any_loop() => "2".to_owned(),
                true => draft.lane(),
                false => draft.zero(),
            };
            local.move_to(draft, &format!("{spelled} {home}[4];"), &format!("{home}[{index}]"));
        }
    }
    Some(())
}

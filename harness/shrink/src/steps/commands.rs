//! Steps on the `[test]` section.

use shakedown_cases::{Command, Directive};
use shakedown_front::tree::Scalar;

use crate::constant::literal;
use crate::edit::Edit;
use crate::memory::Needs;
use crate::study::{Study, is_probe};
use crate::tree::Kind;

fn is_check(command: &Command) -> bool {
    is_probe(command)
        || matches!(
            command,
            Command::Directive(Directive::Expect { .. } | Directive::Absent { .. })
        )
}

/// Drops all probes and expectations, which a crash does not need.
pub(super) fn checks(study: &Study, _: &Needs) -> Vec<Edit> {
    let mut edit = Edit::new("checks");
    let checks = study.script.iter().enumerate().filter(|(_, command)| is_check(command));
    edit.commands.extend(checks.map(|(index, _)| (index, None)));
    vec![edit]
}

/// Runs one work group, of one invocation or else of two.
pub(super) fn invocations(study: &Study, _: &Needs) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, command) in study.script.iter().enumerate() {
        if matches!(command, Command::Compute(groups) if *groups != [1; 3]) {
            let mut edit = Edit::new(("groups", command.to_string()));
            edit.commands.push((index, Some(Command::Compute([1; 3]))));
            edits.push(edit);
        }
    }
    for size in [1, 2] {
        for item in study.all(Kind::Item).filter(|item| item.text().starts_with("local_size_")) {
            let larger =
                item.get(0).filter(|it| it.text().parse().map_or(true, |now: u8| now > size));
            let piece = literal(Scalar::Int, size.into());
            edits.extend(larger.map(|value| Edit::replacing(("size", size), value, piece)));
        }
    }
    edits
}

/// An edit for each of the chosen commands. The two bounds of a probe go together.
fn dropping(study: &Study, is_chosen: fn(&Command) -> bool) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for (index, command) in study.script.iter().enumerate().rev().filter(|it| is_chosen(it.1)) {
        let mut edit = match *command {
            Command::ProbeBuffer { binding, offset, .. }
            | Command::WriteBuffer { binding, offset, .. } => {
                // Names of members stay when their offsets change.
                match study.layout().and_then(|layout| layout.name(binding, offset)) {
                    Some(name) => Edit::new((is_probe(command), name)),
                    None => Edit::new((is_probe(command), binding, offset)),
                }
            }
            Command::CreateBuffer { binding, .. } => Edit::new(("buffer", binding)),
            _ => Edit::new(command.to_string()),
        };
        edit.commands.push((index, None));
        match edits.last_mut() {
            Some(last) if last.key == edit.key => last.commands.append(&mut edit.commands),
            _ => edits.push(edit),
        }
    }
    edits
}

/// Drops probes and expectations. Had the bug needed none, [`checks`] would have dropped the last.
pub(super) fn probes(study: &Study, _: &Needs) -> Vec<Edit> {
    Some(dropping(study, is_check)).filter(|edits| edits.len() > 1).unwrap_or_default()
}

/// Drops inputs and other commands, but nothing that the probes are sure to need.
pub(super) fn commands(study: &Study, _: &Needs) -> Vec<Edit> {
    let mut edits = dropping(study, |command| match command {
        Command::Link { succeeds } => *succeeds,
        Command::Compute(_) | Command::CreateBuffer { .. } => false,
        _ => !is_check(command),
    });
    if !study.has_probes() {
        edits.extend(dropping(study, |it| {
            matches!(it, Command::Compute(_) | Command::CreateBuffer { .. })
        }));
    }
    edits
}

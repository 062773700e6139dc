//! Steps on the `[test]` section.

use shakedown_glsl_edit::{Kind, Node, Piece};
use shakedown_test_files::{Command, Directive};
use shakedown_test_making::numbers::script_number;
use shakedown_test_making::trace::number;
use shakedown_typed_tree::Scalar;

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

/// Whether a command is a probe, or an `expect` or `absent` line.
pub fn is_check(command: &Command) -> bool {
    command.is_probe()
        || matches!(
            command,
            Command::Directive(Directive::Expect { .. } | Directive::Absent { .. })
        )
}

/// Drops all probes and expectations, which a crash does not need. One that shows the run is an edit
/// of its own, since the precheck may want such a one.
pub(super) fn checks(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let shows_run = |&(index, _): &(usize, _)| match case.script[index] {
        Command::ProbeBuffer { binding, offset, value, .. } => {
            let written = Command::WriteBuffer { binding, offset, value };
            value.to_f64().abs() >= 1.0 && !case.script.contains(&written)
        }
        _ => true,
    };
    let mut checks = Vec::from_iter(dropping(case, is_check).into_iter().map(|edit| edit.commands));
    let showing = checks.iter().position(|commands| commands.iter().all(shows_run));
    let (mut others, mut last) = (Edit::new("checks"), Edit::new("last check"));
    if !checks.is_empty() {
        last.commands = checks.remove(showing.unwrap_or(0));
    }
    others.commands = checks.concat();
    vec![others, last]
}

pub(super) fn is_local_size(item: Node) -> bool {
    item.text().starts_with("local_size_") && !item.text().ends_with("_id")
}

/// Runs one work group, of one invocation or subgroup, or else of two.
pub(super) fn invocations(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, command) in case.script.iter().enumerate() {
        if matches!(command, Command::Compute(groups) if *groups != [1; 3]) {
            let mut edit = Edit::new(("groups", command.to_string()));
            edit.commands.push((index, Some(Command::Compute([1; 3]))));
            edits.push(edit);
        }
    }
    // Subgroup operations need whole subgroups.
    let subgroup = case.pipeline.as_ref().and_then(|it| it.subgroup_size());
    for size in [1, 2].into_iter().chain(subgroup.into_iter().flat_map(|it| [it, 2 * it])) {
        for item in case.all(Kind::Item).filter(|&item| is_local_size(item)) {
            let larger =
                item.get(0).filter(|it| it.text().parse().map_or(true, |now: u32| now > size));
            let piece = Piece::literal(Scalar::INT, size.into());
            edits.extend(larger.map(|value| Edit::replacing(("size", size), value, piece)));
        }
    }
    edits
}

/// An edit for each of the chosen commands. The two bounds of a probe go together.
pub(super) fn dropping(case: &AnalyzedCase, is_chosen: fn(&Command) -> bool) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for (index, command) in case.script.iter().enumerate().rev().filter(|it| is_chosen(it.1)) {
        let mut edit = match *command {
            Command::ProbeBuffer { binding, offset, .. }
            | Command::WriteBuffer { binding, offset, .. } => {
                // Names of members stay when their offsets change.
                match case.layout().and_then(|layout| layout.name(binding, offset)) {
                    Some(name) => Edit::new((command.is_probe(), name)),
                    None => Edit::new((command.is_probe(), binding, offset)),
                }
            }
            Command::CreateBuffer { binding, .. } => Edit::new(("buffer", binding)),
            Command::ProbePixels { area, .. } => Edit::new(format!("{area:?}")),
            Command::ProbeTexel { unit, position, .. } => Edit::new(("texel", unit, position)),
            Command::ProbeDepth { position, .. } => Edit::new(("depth", position)),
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
pub(super) fn probes(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    Some(dropping(case, is_check)).filter(|edits| edits.len() > 1).unwrap_or_default()
}

/// Drops inputs and other commands, but nothing that the probes are sure to need.
pub(super) fn commands(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = dropping(case, |command| match command {
        Command::Link { succeeds } => *succeeds,
        // A target may go by the rule that is broken.
        Command::Directive(Directive::Breaks(_)) => false,
        Command::Compute(_) | Command::CreateBuffer { .. } => false,
        _ => !is_check(command),
    });
    if !case.has_probes() {
        edits.extend(dropping(case, |it| {
            matches!(it, Command::Compute(_) | Command::CreateBuffer { .. })
        }));
    }
    // What a pipeline binds goes with its descriptor.
    let is_bound = |&(index, _): &(usize, _)| {
        use Command::{BindImage, CreateBuffer, CreateTexture};
        matches!(case.script[index], CreateBuffer { .. } | CreateTexture { .. } | BindImage { .. })
    };
    edits.retain(|edit| case.pipeline.is_none() || !edit.commands.iter().any(is_bound));
    edits
}

/// Replaces an expression by the one input in it, and gives that input the expression's value.
pub(super) fn inputs(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, command) in case.script.iter().enumerate() {
        let name = match command {
            Command::Uniform { name, .. } => Some(name.as_str()),
            &Command::WriteBuffer { binding, offset, .. } => {
                case.layout().and_then(|layout| layout.name(binding, offset)).map(|it| it.0)
            }
            _ => None,
        };
        for input in case.all(Kind::Name).filter(|it| Some(it.text()) == name) {
            let is_alone =
                |outer: &Node| outer.subtree().filter(|it| it.is(Kind::Name)).count() == 1;
            let around =
                input.ancestry().skip(1).take_while(|it| it.kind().is_expression() && is_alone(it));
            edits.extend(around.filter_map(|outer| {
                let basic = case
                    .basic(outer)
                    .filter(|&it| it.is_scalar() && Some(it) == case.basic(input))?;
                let traced = number(*case.value(outer).first()?, basic.scalar)?;
                let mut changed = command.clone();
                if let Command::Uniform { values, .. } = &mut changed {
                    values.fill(script_number(traced, basic.scalar));
                } else if let Command::WriteBuffer { value, .. } = &mut changed {
                    *value = script_number(traced, basic.scalar);
                }
                let mut edit = Edit::replacing("input", outer, input.moved());
                edit.commands.push((index, Some(changed)));
                Some(edit)
            }));
        }
    }
    edits
}

/// In a script that runs the program again and again, drops a run with its probes and with the
/// uniforms that the next run sets anew.
pub(super) fn runs(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let starts_with = |command: &Command, words: &[&str]| matches!(command, Command::Unsupported(line) if words.iter().any(|it| line.starts_with(it)));
    let is_end = |command: &Command| {
        command.is_probe() || starts_with(command, &["probe", "relative probe"])
    };
    let numbered: Vec<_> = case.script.iter().enumerate().collect();
    let runs: Vec<_> =
        numbered.chunk_by(|left, right| !is_end(left.1) || is_end(right.1)).collect();
    let edits = runs.iter().enumerate().rev().filter(|_| runs.len() > 1).map(|(number, run)| {
        let mut edit = Edit::new(run.iter().map(|it| it.1.to_string()).collect::<Vec<_>>());
        let own = run.iter().filter(|(_, command)| match (command, runs.get(number + 1)) {
            (Command::Uniform { name, .. }, Some(next)) => next
                .iter()
                .any(|it| matches!(it.1, Command::Uniform { name: set, .. } if set == name)),
            (Command::Uniform { .. } | Command::Compute(_) | Command::Draw(_), _) => true,
            _ => is_end(command) || starts_with(command, &["draw"]),
        });
        edit.commands.extend(own.map(|&(index, _)| (index, None)));
        edit
    });
    edits.collect()
}

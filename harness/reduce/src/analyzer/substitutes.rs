//! Cases that may take the original's place, where the quick checks cannot work on it as it is.

use std::collections::BTreeSet;

use crate::glsl::{Case, Source};
use shakedown_syntax::{FileId, Severity, SourceFile, SourceMap};
use shakedown_test_files::{Command, Requirement};

use super::macros;
use super::program::{Form, Frame};
use super::rules::{Demands, Level, Rules, expects_error, options};
use crate::directives::with_prelude;
use crate::files::Files;

/// A shader with more lines that do not compile is not taken for a nearly valid one.
const MAX_BAD_LINES: usize = 16;

impl Rules {
    /// Whether the quick checks vouch for what another compiler gets, and so must see all of it.
    pub(super) fn must_see_all(&self) -> bool {
        let Demands { guard, valid, invalid, hang, .. } = self.demands;
        (guard && self.runs_anything) || valid || invalid || hang
    }

    /// The macros that decide what code `source` has, and that the slow test may define otherwise.
    pub(super) fn open_macros(
        &self,
        frame: &Frame,
        case: &Case,
        source: &Source,
    ) -> BTreeSet<String> {
        let demands = &self.demands;
        if demands.on_our_compiler {
            return BTreeSet::new();
        }
        // Only a script that gets plain shaders has a way to pass macros of its own.
        let may_be_given = !demands.on_target && matches!(frame.form, Form::Shaders(_));
        let known = shakedown_syntax::Options::new(source.stage).extensions;
        let is_required = |wanted: &str| {
            frame.requirements.iter().any(|it| {
                matches!(it, Requirement::Extension { name, present } if name == wanted
                    && (!present || known.iter().any(|it| it.name() == wanted)))
            })
        };
        let whole = case.setup.with_headers(source.origin, &source.text);
        let mut names = macros::unsettled(whole.as_ref().unwrap_or(&source.text));
        names.retain(|name| {
            (may_be_given || macros::is_of_implementation(name))
                && !is_required(name)
                && !demands.dialect.settles(name)
        });
        names
    }

    /// Why no change to the original can be vouched for, unless a substitute is interesting.
    pub(super) fn blind_spot(&self, files: &Files) -> Option<String> {
        let (frame, case) = self.read(files)?;
        let open = case.sources.iter().flat_map(|source| self.open_macros(&frame, &case, source));
        let open = Vec::from_iter(BTreeSet::from_iter(open));
        if self.must_see_all() && !open.is_empty() {
            let advice = if open.iter().all(|name| macros::is_of_implementation(name)) {
                "`--test` without `--guard` reduces it all the same"
            } else {
                "give `reduce` each `-D` that the test gives its compiler"
            };
            return Some(format!(
                "the failure needs code that the guard cannot see, under a condition on {}. Any \
                 change could make that code wrong, so the case is left alone; {advice}",
                open.join(", ")
            ));
        }
        self.may_loop_unnoticed().then(|| {
            format!(
                "it hangs only when it runs, and the reference cannot tell that from an endless \
                 loop, so the case is left alone: {}",
                self.obstacle()
            )
        })
    }

    /// Whether the failure is a hang in a program that the reference does not see to its end.
    pub(super) fn may_loop_unnoticed(&self) -> bool {
        self.demands.hang && self.runs_anything && self.floor < Level::Defined
    }

    /// The original with its open macros settled, and for a hang with nothing to run. Best first.
    pub(super) fn substitutes(&self, files: &Files) -> Vec<Files> {
        let Some((frame, case)) = self.read(files) else { return Vec::new() };
        let settled = |settle: &dyn Fn(&Source, BTreeSet<String>) -> String| {
            let mut settled = case.clone();
            for source in &mut settled.sources {
                let open = self.open_macros(&frame, &case, source);
                if !open.is_empty() {
                    source.text = settle(source, open);
                }
            }
            settled
        };
        let expanded = settled(&|source, _| {
            shakedown_syntax::preprocess(&source.text, &options(&frame, &case, source)).0
        });
        let undefined = settled(&|source, open| {
            let lines: String = open.iter().flat_map(|name| ["#undef ", name, "\n"]).collect();
            with_prelude(&source.text, &lines)
        });
        let mut cases = vec![expanded];
        cases.extend(self.must_see_all().then_some(undefined));
        if self.demands.hang {
            let mut idle = cases.clone();
            for case in &mut idle {
                case.script.retain(|it| matches!(it, Command::Link { .. } | Command::Directive(_)));
            }
            cases.splice(0..0, idle);
        }
        cases.dedup();
        let changed = cases.into_iter().filter(|it| *it != case);
        changed.filter_map(|it| Some(frame.write(&self.admit(&frame, it)?))).collect()
    }

    /// The original without the few lines that keep it from compiling. If those are beside the
    /// point, the typed steps save most of the slow tests.
    pub(super) fn mended(&self, files: &Files) -> Option<Files> {
        let (frame, original) = self.read(files).filter(|it| !expects_error(&it.0, &it.1))?;
        let mended = self.environments(&frame).filter_map(|environment| {
            let (mut case, mut lost) = (Case { environment, ..original.clone() }, 0);
            for index in 0..case.sources.len() {
                while let Some(line) = first_bad_line(&frame, &case, &case.sources[index]) {
                    lost += 1;
                    (lost <= MAX_BAD_LINES && !line.is_empty()).then_some(())?;
                    case.sources[index].text.replace_range(line, "");
                }
            }
            Some((lost, case))
        });
        let (_, case) = mended.min_by_key(|(lost, _)| *lost)?;
        Some(frame.write(&self.admit(&frame, case)?))
    }
}

/// It is empty if the error is in a header.
fn first_bad_line(frame: &Frame, case: &Case, source: &Source) -> Option<std::ops::Range<usize>> {
    let mut sources = SourceMap::new(SourceFile::new("", &source.text));
    let parsed = shakedown_syntax::parse_file(&mut sources, &options(frame, case, source));
    let (_, found) = shakedown_check::check(parsed);
    let error = found.iter().find(|diagnostic| diagnostic.severity == Severity::Error)?;
    let line = sources.line_around(error.span.start);
    let (file, start) = sources.position(line.start);
    Some(if file == FileId::FIRST { start..start + line.range().len() } else { 0..0 })
}

//! The quick checks that keep hopeless and untrue candidates from the slow test.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::glsl::{Case, Limit, Source, is_check};
use serde::{Deserialize, Serialize};
use shakedown_glsl_edit::is_readable;
use shakedown_link::LinkError;
use shakedown_oracles::{checks_copies, link_options};
use shakedown_syntax::{
    Diagnostic, Environment, Extension, Options, Severity, SourceFile, SourceMap,
};
use shakedown_test_files::{Command, Comparison, Directive, Requirement, Stop, decode};
use shakedown_test_making::refit::sets_idle_uniform;
use shakedown_typed_tree::Unit;
use shakedown_verdict::Cause;

use super::claims::Claims;
use super::guard::{Effort, is_run};
use super::open_choices::OpenChoices;
use super::outline::LinkOutline;
use super::piglit::Conventions;
use super::program::{Form, Frame};
use super::{cfg, guard};
use crate::dialect::{Dialect, Setup};
use crate::files::Files;
use crate::includes::Includes;
use crate::input::Format;

/// How far a case gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Level {
    /// It is not even a file of its format.
    Bytes,
    Read,
    /// The parser returns, with or without errors.
    Parses,
    Compiles,
    Links,
    /// The reference knows its results.
    Defined,
}

impl Level {
    pub(super) const ABOVE_BYTES: [Self; 5] =
        [Self::Read, Self::Parses, Self::Compiles, Self::Links, Self::Defined];
}

/// Why a case does not reach the next [`Level`].
#[derive(Debug, thiserror::Error)]
enum Obstacle {
    #[error("{}", .0.message)]
    Compile(Box<Diagnostic>),
    #[error(transparent)]
    Link(Box<LinkError>),
    #[error("{}", guard::describe(.0))]
    Reference(Stop),
}

/// What the kind of test and of failure ask of every candidate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Demands {
    /// If it runs anything, it must be defined.
    pub(crate) guard: bool,
    /// The failure is that it is accepted, so it must stay invalid.
    pub(crate) invalid: bool,
    /// The failure is that another compiler rejects it, so it must stay valid.
    pub(crate) valid: bool,
    /// The failure is that a driver or a tool hangs, so it must end.
    pub(crate) hang: bool,
    /// No script vouches for it, so it must stay as true a test as the original. A target links
    /// even a lone shader, and runs only what a script of commands says.
    pub(crate) on_target: bool,
    /// That target checks the copies of some cases only.
    pub(crate) on_our_compiler: bool,
    /// That target runs it on Vulkan, whose precision differs from OpenGL's.
    pub(crate) on_vulkan: bool,
    /// Its name says that it is GLSL, and the failure is not of Shakedown's own parser.
    pub(crate) should_parse: bool,
    /// The options and the headers that the script gives its compiler.
    pub(crate) dialect: Dialect,
    pub(crate) includes: Includes,
    /// The one probe or `expect` line that it probably needs.
    pub(crate) failed_check: Option<String>,
    /// Its user may judge its results whatever the failure, so it keeps a run and a probe of it.
    pub(crate) stays_judged: bool,
    /// For each shader that loses its own, since no runner will add one.
    pub(crate) version_line: Option<String>,
}

/// What has been learnt from the original.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rules {
    pub(super) format: Format,
    pub(super) demands: Demands,
    /// The original's level, which candidates must reach.
    pub(super) floor: Level,
    /// Whether the checker or the reference may end the analyzer.
    pub(super) is_syntax_only: bool,
    /// Whether the original is taken for Vulkan GLSL.
    is_for_vulkan: bool,
    /// Whether it is an AmberScript that breaks a rule which glslang overlooks.
    needs_leniency: bool,
    /// Why the original gets no further.
    obstacle: Option<String>,
    /// The error that it expects and gets, less what is particular to the case.
    expected_error: Option<String>,
    pub(super) runs_anything: bool,
    has_syntax_error: bool,
    /// Whether a probe makes piglit wait for its last draw or dispatch.
    is_awaited: bool,
    /// Whether it must stay judged, and an implementation that runs nothing fails a probe.
    shows_its_run: bool,
    conventions: Conventions,
    choices: OpenChoices,
    claims: Claims,
    /// Only on a target.
    outline: Option<LinkOutline>,
    effort: Effort,
}

impl Rules {
    pub(super) fn new(format: Format, demands: Demands) -> Self {
        Self {
            format,
            demands,
            floor: Level::Bytes,
            is_syntax_only: false,
            is_for_vulkan: false,
            needs_leniency: false,
            obstacle: None,
            expected_error: None,
            runs_anything: false,
            has_syntax_error: false,
            is_awaited: false,
            shows_its_run: false,
            conventions: Conventions::default(),
            choices: OpenChoices::default(),
            claims: Claims::default(),
            outline: None,
            effort: Effort::default(),
        }
    }

    /// As [`Frame::read`], for the API, the macros and the headers of the original.
    pub(super) fn read(&self, files: &Files) -> Option<(Frame, Case)> {
        let (mut frame, mut case) = Frame::read(&self.format, files)?;
        frame.version_line.clone_from(&self.demands.version_line);
        if self.is_for_vulkan {
            case.environment = Environment::Vulkan;
        }
        if self.demands.on_vulkan {
            case.api = Environment::Vulkan;
        }
        case.setup = Arc::new(match &case.pipeline {
            Some(pipeline) => Setup::for_vulkan(pipeline.version, !self.needs_leniency),
            None => Setup::new(&self.demands.dialect, &self.demands.includes, files),
        });
        Some((frame, case))
    }

    /// The case with only the probe or `expect` line that went wrong. Finding that by halves would
    /// take several of the slowest tests, those of the whole program.
    pub(super) fn with_failed_check(&self, case: &Case) -> Option<Case> {
        let failed = self.demands.failed_check.as_ref()?;
        let has_failed = |command: &Command| {
            let mut equal = command.clone();
            // The guard may have spelled it as two bounds.
            if let Command::ProbeBuffer { comparison, .. } = &mut equal {
                *comparison = Comparison::Equal;
            }
            [command, &equal].iter().any(|it| it.quote(case.pipeline.is_some()) == *failed)
        };
        let mut smaller = case.clone();
        smaller.script.retain(|command| !is_check(command) || has_failed(command));
        (smaller != *case && smaller.script.iter().any(has_failed)).then_some(smaller)
    }

    /// The rules under which no probe comes to rest on a generous bound of the reference's own, if
    /// none of `case` does. That would be a weaker report than the original.
    pub(super) fn strict_for(&self, frame: &Frame, case: &Case) -> Option<Self> {
        (self.demands.guard && self.floor == Level::Defined).then_some(())?;
        let strict = Self { effort: self.effort.strict(), ..self.clone() };
        (strict.admit(frame, case.clone())? == *case).then_some(strict)
    }

    /// The case without its `link error`, if only a script says what that must be.
    pub(super) fn without_verdict(&self, case: &Case) -> Option<Case> {
        let mut smaller = case.clone();
        smaller.script.retain(|command| !is_verdict(command));
        (smaller != *case && !self.demands.on_target && self.expected_error.is_none())
            .then_some(smaller)
    }

    /// Why no smaller case could be trusted, once the survey is over.
    pub(super) fn objection(&self) -> Option<String> {
        if self.demands.invalid && self.expected_error.is_none() && self.format != Format::CfgTest {
            return Some(
                "it fails by being accepted, and Shakedown's compiler does not reject it either, so \
                 nothing could tell whether a smaller case is still invalid; use `--test` with a \
                 script that also asks a compiler that rejects it"
                    .into(),
            );
        }
        if self.demands.valid && self.floor < Level::Compiles && self.format != Format::CfgTest {
            return Some(
                "it fails by being rejected, and Shakedown's compiler does not accept it either, so \
                 it may be invalid; `--test` reduces it all the same"
                    .into(),
            );
        }
        let is_unread = self.floor == Level::Bytes && self.format != Format::CfgTest;
        let is_unknown = is_unread || (self.runs_anything && self.floor < Level::Defined);
        (self.demands.guard && is_unknown).then(|| {
            let why = self.obstacle();
            format!(
                "the reference cannot vouch for the input, and so for no smaller case: {why}\n\
                 `--test` without `--guard` reduces it all the same"
            )
        })
    }

    pub(super) fn obstacle(&self) -> &str {
        self.obstacle.as_deref().unwrap_or("Shakedown crashes or hangs on it")
    }

    /// What has kept the steps from finishing with this result.
    pub(super) fn shortfalls(&self, files: &Files) -> Vec<String> {
        let only_cut = |what| vec![format!("Shakedown cannot {what}, so it was only cut as text")];
        let Some((frame, case)) = self.read(files) else {
            let is_unread = self.floor == Level::Bytes && self.demands.should_parse;
            return if is_unread { only_cut("read the test") } else { Vec::new() };
        };
        let is_unparsed = self.has_syntax_error && has_syntax_error(&frame, &case);
        if is_unparsed && self.demands.should_parse && !expects_error(&frame, &case) {
            return only_cut("parse the shader");
        }
        let units = (self.floor == Level::Defined).then(|| compile(&frame, &case).ok()).flatten();
        let unseen = units.and_then(|it| guard::unseen_fragments(&frame, &case, &it, self.effort));
        Limit::all_met_by(case).iter().map(Limit::to_string).chain(unseen).collect()
    }

    /// Tells whether there was an error to keep that a script can judge by itself.
    pub(super) fn relax(&mut self) -> bool {
        !self.demands.on_target && self.expected_error.take().is_some()
    }

    /// Raises the floor to `level` if the original, which has all lower ones, gets there.
    pub(super) fn survey(mut self, files: &Files, level: Level) -> Self {
        let Some((frame, mut case)) = self.read(files) else {
            if self.format == Format::CfgTest && level == Level::Read && cfg::read(files).is_some()
            {
                self.floor = level;
            } else {
                self.obstacle = Some("it is neither shaders nor a well-formed test".into());
            }
            return self;
        };
        if level == Level::Compiles
            && case.pipeline.is_some()
            && !self.needs_leniency
            && !compiles(&frame, &case)
        {
            return Self { needs_leniency: true, ..self }.survey(files, level);
        }
        if matches!(level, Level::Parses | Level::Compiles) {
            case.environment = self.likeliest_environment(&frame, &case, level);
            self.is_for_vulkan = case.environment == Environment::Vulkan;
        }
        let outcome = match level {
            Level::Bytes | Level::Read => {
                let is_only_compiled = self.demands.on_target && !self.format.has_script();
                self.runs_anything = !is_only_compiled && guard::runs_anything(&frame, &case);
                self.is_awaited = is_awaited(&case.script);
                self.conventions = Conventions::of(&self.format, &files.0[0]);
                Ok(())
            }
            Level::Parses => {
                self.has_syntax_error = has_syntax_error(&frame, &case);
                Ok(())
            }
            Level::Compiles => compile(&frame, &case).map(|units| {
                self.claims = Claims::of(&case, &units);
                self.choices = OpenChoices::of(&units);
                let links = !matches!(frame.form, Form::CompileTest { check_link: false, .. });
                self.outline = (self.demands.on_target && links).then(|| LinkOutline::of(&units));
            }),
            Level::Links => compile(&frame, &case).and_then(|units| {
                self.link(&frame, &case, &units).map_err(|error| {
                    if let Some(outline) = &mut self.outline {
                        outline.note_error(&units, &error, expects_error(&frame, &case));
                    }
                    Obstacle::Link(error.into())
                })
            }),
            Level::Defined
                if self.runs_anything && (self.demands.guard || self.demands.on_target) =>
            {
                compile(&frame, &case).and_then(|units| {
                    self.effort = guard::effort_for(&frame, &case, &units, self.demands.hang)
                        .map_err(Obstacle::Reference)?;
                    self.shows_its_run = self.demands.stays_judged
                        && guard::shows_its_run(&frame, &case, &units, self.effort);
                    Ok(())
                })
            }
            Level::Defined => return self,
        };
        match outcome {
            Ok(()) => self.floor = level,
            Err(obstacle) => {
                let why = obstacle.to_string();
                let is_expected = level < Level::Defined && expects_error(&frame, &case);
                self.expected_error = is_expected.then(|| Cause::gist(&why));
                self.obstacle = Some(why);
            }
        }
        self
    }

    /// The original as the typed steps write it, and whether its expected results have changed.
    pub(super) fn tidy(&self, files: &Files) -> Option<(Files, bool)> {
        if self.format == Format::CfgTest {
            return cfg::read(files).map(|test| (cfg::write(&test, files), false));
        }
        let (mut frame, case) = self.read(files)?;
        let texts = case.sources.iter().map(|source| source.text.as_str());
        frame.checks_copies |=
            self.demands.on_our_compiler && self.floor >= Level::Compiles && checks_copies(texts);
        let admitted = self.admit(&frame, case.clone())?;
        let checks = |case: Case| case.script.into_iter().filter(is_check);
        Some((frame.write(&admitted), checks(admitted).ne(checks(case))))
    }

    /// As [`Rules::admit`], but keeps the bytes as they are if it can.
    pub(super) fn admit_files(&self, files: Files) -> Option<Files> {
        if self.format == Format::CfgTest {
            return cfg::read(&files).map(|_| files);
        }
        let (frame, mut case) = self.read(&files)?;
        if let Form::CompileTest { .. } = frame.form {
            // A cut may have taken the comment marks from its settings.
            case.sources[0].text = decode(&files.0[0]).into_owned();
        }
        self.conventions.are_kept_by(|| &files.0[0]).then_some(())?;
        let admitted = self.with_true_script(&frame, case.clone())?;
        let is_whole = case.sources.iter().all(|source| frame.missing_line(source).is_none());
        Some(if is_whole && admitted.script == case.script {
            files
        } else {
            frame.write(&admitted)
        })
    }

    /// The candidate with the results that it should give, if it is as good a test as the original.
    pub(super) fn admit(&self, frame: &Frame, case: Case) -> Option<Case> {
        let case = self.with_true_script(frame, case)?;
        self.conventions.are_kept_by(|| frame.write(&case).0.swap_remove(0)).then_some(case)
    }

    /// `None` unless the candidate gets as far as the original, and all of it is seen on the way.
    fn with_true_script(&self, frame: &Frame, mut case: Case) -> Option<Case> {
        let has_unseen_code = |source| !self.open_macros(frame, &case, source).is_empty();
        if (self.must_see_all() && case.sources.iter().any(has_unseen_code))
            || (self.may_loop_unnoticed() && guard::runs_anything(frame, &case))
            || (self.demands.hang && self.is_awaited && !is_awaited(&case.script))
            || (self.demands.stays_judged && self.runs_anything && !probes_a_run(&case.script))
        {
            return None;
        }
        let expected_error = self.expected_error.as_ref();
        // Without its verdict, a test would say that an invalid program must link.
        let has_verdict = expected_error.is_none() || expects_error(frame, &case);
        let Demands { guard, valid, invalid, on_our_compiler, .. } = self.demands;
        if (guard || valid || invalid) && !on_our_compiler && lines_may_move(frame, &case) {
            return None;
        }
        let is_expected = |message: Option<String>| {
            has_verdict && message.as_deref().map(Cause::gist).as_ref() == expected_error
        };
        if self.floor < Level::Compiles {
            return (expected_error.is_none()
                || is_expected(compile(frame, &case).err().map(|it| it.to_string())))
            .then_some(case);
        }
        let units = compile(frame, &case).ok()?;
        let trusts_linker = self.floor >= Level::Links || expected_error.is_some();
        let error = trusts_linker.then(|| self.link(frame, &case, &units).err()).flatten();
        let fits = |outline: &LinkOutline| outline.fits(&units, error.as_ref());
        self.outline.as_ref().is_none_or(fits).then_some(())?;
        if !is_expected(error.as_ref().map(LinkError::to_string)) {
            // A crash need not depend on the program's fault.
            let may_be_valid =
                self.demands.on_target && !invalid && self.format == Format::ShaderTest;
            (error.is_none() && may_be_valid && !self.runs_anything).then_some(())?;
            case.script.retain(|command| !is_verdict(command));
        }
        if OpenChoices::of(&units).exceed(&self.choices, &case.script) {
            return None;
        }
        self.claims.update(&mut case, &units);
        if self.demands.guard || self.demands.on_target {
            // piglit fails on a uniform that is not active.
            case.script.retain(|command| !sets_idle_uniform(command, &units));
        }
        if valid && self.format == Format::ShaderTest && case.script.is_empty() {
            // With no script, piglit passes a program that does not link.
            case.script.push(Command::Link { succeeds: true });
        }
        if self.floor == Level::Defined {
            case.script = guard::true_script(frame, &case, &units, self.effort).ok()?;
        }
        (!self.shows_its_run || guard::shows_its_run(frame, &case, &units, self.effort))
            .then_some(case)
    }

    /// Links what the test would link.
    fn link(&self, frame: &Frame, case: &Case, units: &[Unit]) -> Result<(), LinkError> {
        let is_one_stage = case.sources.iter().all(|it| it.stage == case.sources[0].stage);
        let separable = match frame.form {
            Form::Shaders(1) if !self.demands.on_target => return Ok(()),
            Form::CompileTest { check_link: false, .. } => return Ok(()),
            Form::Shaders(_) | Form::CompileTest { .. } => is_one_stage,
            Form::ShaderTest { .. } => [Requirement::Separable, Requirement::SeparateStages]
                .iter()
                .any(|requirement| frame.requirements.contains(requirement)),
        };
        let objects: Vec<_> = units.iter().map(shakedown_lower::lower).collect();
        let mut options = link_options(&frame.test(case));
        options.separable = separable;
        shakedown_link::link_with(&objects.iter().collect::<Vec<_>>(), &options).map(drop)
    }
}

/// A runner puts a `#version` line before a shader that has none, which changes `__LINE__`.
fn lines_may_move(frame: &Frame, case: &Case) -> bool {
    let may_move = |source: &Source| {
        let text = source.text.replace("\\\n", "");
        text.contains("__LINE__") && !text.contains("version")
    };
    matches!(frame.form, Form::ShaderTest { .. }) && case.sources.iter().any(may_move)
}

/// Whether a probe follows all draws and dispatches. Without one, piglit may pass before they end.
fn is_awaited(script: &[Command]) -> bool {
    let mut last = script.iter().rev().take_while(|command| !command.is_probe());
    !last.any(is_run)
}

fn probes_a_run(script: &[Command]) -> bool {
    script.iter().skip_while(|command| !is_run(command)).any(Command::is_probe)
}

pub(super) fn has_syntax_error(frame: &Frame, case: &Case) -> bool {
    case.sources.iter().any(|source| {
        let mut sources = SourceMap::new(SourceFile::new("", &source.text));
        let parsed = shakedown_syntax::parse_file(&mut sources, &options(frame, case, source));
        !is_readable(&sources, &parsed)
    })
}

/// Whether a command says that the program must not link, or why.
fn is_verdict(command: &Command) -> bool {
    matches!(command, Command::Link { succeeds: false } | Command::Directive(Directive::Breaks(_)))
}

pub(super) fn expects_error(frame: &Frame, case: &Case) -> bool {
    matches!(frame.form, Form::CompileTest { expect_pass: false, .. })
        || case.script.contains(&Command::Link { succeeds: false })
}

pub(super) fn options<'a>(frame: &Frame, case: &'a Case, source: &Source) -> Options<'a> {
    let is_allowed = |extension: &Extension| {
        !frame.requirements.iter().any(|requirement| {
            matches!(requirement, Requirement::Extension { name, present: false } if name == extension.name())
        })
    };
    let mut options = case.setup.options(source.origin, source.stage, case.environment);
    options.default_version = case.default_version;
    options.extensions = options.extensions.iter().filter(is_allowed).collect();
    options
}

pub(super) fn compiles(frame: &Frame, case: &Case) -> bool {
    compile(frame, case).is_ok()
}

/// The first error is the obstacle.
fn compile(frame: &Frame, case: &Case) -> Result<Vec<Unit>, Obstacle> {
    let compile = |source: &Source| {
        let check = |pipeline| {
            let (options, checker) = (options(frame, case, source), shakedown_check::analyze);
            let (unit, found) =
                shakedown_reference_machine::check(&source.text, options, pipeline, checker);
            let error = found.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            error.map_or(Ok(unit), |error| Err(Obstacle::Compile(error.clone().into())))
        };
        // A compiler sees the defaults, and the reference the specialised values.
        let specialized = case.pipeline.as_ref().filter(|it| !it.specializations.is_empty());
        check(None).and_then(|unit| specialized.map_or(Ok(unit), |it| check(Some(it))))
    };
    case.sources.iter().map(compile).collect()
}

//! One whole program that inputs are sought for.

use std::collections::BTreeMap;

use shakedown_reference_machine::{check, checker_options};
use shakedown_syntax::{Severity, Span};
use shakedown_test_files::{Pipeline, Section, ShaderTest, lines};
use shakedown_typed_tree::{ExprKind, Modifiers, Precision, StmtKind, Storage, Type, Unit};

use crate::flow::{Flow, Keys};
use crate::goals::{self, Goal};
use crate::resources::bare_test;
use crate::stages::Staging;
use crate::{Checker, Place, Plain};

/// The given shaders, or a [`Staging`] of them.
pub(crate) struct Subject<'a> {
    pub(crate) plain: &'a Plain,
    lines: &'a Lines<'a>,
    pub(crate) staging: Option<Staging>,
    pub(crate) checker: Checker,
    /// Its shaders and needs.
    pub(crate) bare: ShaderTest,
    /// With the defaults of their specialisation constants.
    pub(crate) units: Vec<Unit>,
    pub(crate) flow: Flow,
    pub(crate) goals: Vec<Goal>,
    /// Those of the given code.
    pub(crate) statements: Vec<Statement>,
}

/// The statements at one place. A macro may make several.
pub(crate) struct Statement {
    pub(crate) position: usize,
    pub(crate) span: Span,
    pub(crate) count: usize,
    pub(crate) place: Place,
}

/// The units of `shaders`, or the position and the first error of one that is refused.
pub(crate) fn check_all(
    shaders: &[Section],
    pipeline: Option<&Pipeline>,
    checker: Checker,
) -> Result<Vec<Unit>, (usize, String)> {
    let unit = |(position, shader): (usize, &Section)| {
        let options = checker_options(shader.stage, pipeline);
        let (unit, diagnostics) = check(&shader.source, options, pipeline, checker);
        match diagnostics.iter().find(|it| it.severity == Severity::Error) {
            Some(error) => Err((position, error.message.clone())),
            None => Ok(unit),
        }
    };
    shaders.iter().enumerate().map(unit).collect()
}

/// The spans of a unit's statements, with how many have each.
pub(crate) fn statement_spans(unit: &Unit) -> BTreeMap<(u32, u32), usize> {
    let mut spans = BTreeMap::new();
    for (_, stmt) in unit.stmts.iter().filter(|it| !matches!(it.1.kind, StmtKind::Block(_))) {
        *spans.entry((stmt.span.start, stmt.span.end)).or_default() += 1;
    }
    spans
}

/// Finds the lines of a [`Plain`].
pub(crate) struct Lines<'a> {
    plain: &'a Plain,
    /// By shader: where each line starts.
    starts: Vec<Vec<usize>>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(plain: &'a Plain) -> Self {
        let starts = |Section { source, .. }: &Section| {
            lines(source).map(|(_, line)| line.as_ptr().addr() - source.as_ptr().addr()).collect()
        };
        Self { plain, starts: plain.shaders.iter().map(starts).collect() }
    }

    pub(crate) fn place(&self, shader: usize, bytes: std::ops::Range<usize>) -> Place {
        let line = self.starts[shader].partition_point(|&it| it <= bytes.start).max(1) as u32;
        Place { shader, stage: self.plain.shaders[shader].stage, line, bytes }
    }
}

impl<'a> Subject<'a> {
    /// `units` are the checked shaders of the staging, or of `plain` if there is none.
    pub(crate) fn new(
        lines: &'a Lines,
        staging: Option<Staging>,
        units: Vec<Unit>,
        checker: Checker,
    ) -> Self {
        let plain = lines.plain;
        let shaders = staging.as_ref().map_or(&plain.shaders, |it| &it.shaders);
        let (bare, flow) = (bare_test(plain, shaders, &units), Flow::new(&units));
        let (goals, statements) = (Vec::new(), Vec::new());
        let mut subject =
            Self { plain, lines, staging, checker, bare, units, flow, goals, statements };
        subject.goals = subject.goals_of(&subject.units);
        for position in 0..subject.units.len() {
            for ((start, end), count) in statement_spans(&subject.units[position]) {
                let span = Span::new(start, end);
                let place = subject.place(position, span);
                subject.statements.extend(place.map(|place| Statement {
                    position,
                    span,
                    count,
                    place,
                }));
            }
        }
        subject
    }

    /// None if it is empty or in supplied code.
    pub(crate) fn place(&self, position: usize, span: Span) -> Option<Place> {
        (span != Span::default()).then_some(())?;
        let (shader, bytes) = match &self.staging {
            Some(staging) => staging.origin(position, span.range())?,
            None => (position, span.range()),
        };
        Some(self.lines.place(shader, bytes))
    }

    /// Those of the given code in `units`, which are its own or a specialisation of them.
    pub(crate) fn goals_of(&self, units: &[Unit]) -> Vec<Goal> {
        let mut goals = Vec::new();
        units
            .iter()
            .enumerate()
            .for_each(|(position, unit)| goals::find(unit, position, &mut goals));
        goals.retain(|goal| {
            goal.exprs()
                .all(|id| self.place(goal.position, units[goal.position][id].span).is_some())
        });
        goals
    }

    /// Whether `place` indexes an array whose length was invented.
    pub(crate) fn is_in_open_array(&self, place: &Place) -> bool {
        self.units.iter().enumerate().any(|(position, unit)| {
            unit.exprs.iter().any(|(_, expr)| {
                let ExprKind::Index { base, index } = expr.kind else { return false };
                let is_open = matches!(unit.type_of(base), Type::Array { length: None, .. })
                    || unit.types.specialized_length(unit[base].ty).is_some();
                let is_here = |span| self.place(position, span).as_ref() == Some(place);
                is_open && (is_here(expr.span) || is_here(unit[index].span))
            })
        })
    }

    /// Whether the expression at `place` is `lowp`.
    pub(crate) fn is_lowp(&self, place: &Place) -> bool {
        self.units.iter().enumerate().any(|(position, unit)| {
            let mut low = unit.exprs.iter().filter(|it| it.1.precision == Some(Precision::Low));
            low.any(|(id, expr)| {
                let operands = unit.value_operands(id).into_iter().map(|it| unit[it].span);
                operands
                    .chain([expr.span])
                    .any(|span| self.place(position, span).as_ref() == Some(place))
            })
        })
    }

    /// The position of the innermost statement around `place`.
    pub(crate) fn statement_around(&self, place: &Place) -> Option<usize> {
        let around =
            self.statements.iter().map(|it| &it.place).enumerate().filter(|(_, it)| {
                it.shader == place.shader && it.bytes.contains(&place.bytes.start)
            });
        around.min_by_key(|it| it.1.bytes.len()).map(|it| it.0)
    }

    pub(crate) fn keys_of(&self, goal: &Goal) -> Keys {
        goal.exprs().fold(Keys::NONE, |all, id| all | self.flow.of(goal.position, id))
    }
}

/// Whether a shader writes an output of its stage, or discards.
pub(crate) fn has_outputs(unit: &Unit) -> bool {
    let mut globals = unit.globals.iter().map(|&id| &unit[id]);
    globals.any(|it| {
        it.storage == Storage::Out && it.qualifiers.modifiers.contains(Modifiers::WRITTEN)
    }) || unit.stmts.iter().any(|it| matches!(it.1.kind, StmtKind::Discard))
}

//! The steps, in the order in which they are tried. Each lists the edits of one kind.

pub(crate) mod commands;
mod control;
pub(crate) mod dead;
mod declarations;
mod details;
mod draws;
mod expressions;
mod inline;
mod merge;
mod objects;
mod pipeline;
mod rename;
mod stages;
#[cfg(test)]
mod tests;
mod types;
mod varyings;

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

/// How the edits of a step are put in batches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BatchSize {
    /// One test of all of them.
    AllOrNothing,
    /// The first batch suits a case whose bug is lost by about `needed` of them.
    Halving { needed: usize },
}

pub(crate) struct Step {
    /// An edit that includes another comes after it, unless it is of verbatim text.
    pub(crate) edits: fn(&AnalyzedCase, &NeededNodes) -> Vec<Edit>,
    pub(crate) batch_size: BatchSize,
    /// Whether the code that the edits leave dead goes in the same candidate.
    pub(crate) sweeps: bool,
    /// Whether an edit is left out if it changes what a probe expects.
    pub(crate) keeps_results: bool,
}

const fn once(edits: fn(&AnalyzedCase, &NeededNodes) -> Vec<Edit>) -> Step {
    Step { edits, batch_size: BatchSize::AllOrNothing, sweeps: false, keeps_results: false }
}

const fn halving(edits: fn(&AnalyzedCase, &NeededNodes) -> Vec<Edit>, needed: usize) -> Step {
    Step { batch_size: BatchSize::Halving { needed }, ..once(edits) }
}

impl Step {
    const fn sweeping(self) -> Self {
        Self { sweeps: true, ..self }
    }

    const fn keeping_results(self) -> Self {
        Self { keeps_results: true, ..self }
    }
}

pub(crate) const DEAD_CODE: Step = halving(dead::everywhere, 0);

/// Bold guesses, each of which settles much with one test.
pub(crate) const OPENING: &[Step] = &[
    halving(objects::expand, 0),
    once(commands::checks),
    halving(commands::runs, 1),
    once(draws::idle).keeping_results(),
    halving(draws::one_color, 1).sweeping(),
    halving(stages::fragment_alone, 0).sweeping(),
    once(commands::invocations),
    once(control::all_bodies),
    once(control::never_ran),
];

/// Repeated until the case stays the same.
pub(crate) const ROUND: &[Step] = &[
    halving(objects::expand, 0),
    halving(objects::stages, 1),
    halving(stages::fragment_alone, 0).sweeping(),
    halving(objects::objects, 1),
    halving(objects::verbatim_parts, 3),
    DEAD_CODE,
    halving(declarations::results, 1).sweeping(),
    halving(control::statements, 2).sweeping(),
    halving(control::unwrap, 1).sweeping(),
    halving(commands::invocations, 0).sweeping(),
    halving(draws::primitives, 0),
    halving(draws::one_color, 1).sweeping(),
    halving(pipeline::specializations, 0),
    halving(expressions::constants, 2).sweeping(),
    halving(expressions::tables, 1),
    halving(expressions::operands, 1).sweeping(),
    DEAD_CODE,
    halving(varyings::uniforms, 1).sweeping(),
    halving(declarations::declarations, 0).sweeping(),
    halving(inline::functions, 0).sweeping(),
    halving(inline::variables, 0).sweeping(),
    halving(types::aggregates, 0).sweeping(),
    halving(varyings::components, 0).sweeping(),
    halving(expressions::conversions, 1).sweeping(),
    halving(types::narrower, 0).sweeping(),
    halving(expressions::elements, 1),
    halving(merge::containers, 0),
    halving(stages::fewer, 1).sweeping(),
    halving(objects::plainer_stages, 1),
    halving(merge::variables, 1).sweeping(),
    halving(commands::probes, 1),
    halving(commands::commands, 0),
    halving(pipeline::resources, 0),
    halving(control::last_cases, 0).sweeping(),
    halving(details::details, 0),
    halving(details::optional_arguments, 0).sweeping(),
    halving(commands::inputs, 0).sweeping(),
    halving(details::spellings, 0).sweeping(),
];

/// For the reader.
pub(crate) const CLOSING: &[Step] = &[
    halving(objects::blanks, 0),
    halving(expressions::literals, 0),
    once(merge::neighbours),
    once(rename::names),
];

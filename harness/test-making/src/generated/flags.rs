//! Maps what the reference flagged to the generator's sites and flaws.

use std::ops::Range;

use shakedown_generate::{Flaw, Listing, Program};
use shakedown_reference::{HazardCause, Reason, Run};
use shakedown_syntax::Span;

/// A run of the reference on one listing for each stage.
#[derive(Clone, Copy)]
pub(crate) struct Flags<'a> {
    pub(crate) listings: &'a [Listing],
    pub(crate) reference: &'a shakedown_reference::Program,
    pub(crate) run: &'a Run,
}

impl Flags<'_> {
    /// Repairs each flagged site once. Returns whether the program changed.
    pub(crate) fn repair(self, program: &mut Program) -> bool {
        let Run { hazards, doubts, .. } = self.run;
        // Such values spoil what is computed from them, so they come first.
        let certain = hazards.iter().filter(|it| it.cause == HazardCause::PrecisionRange);
        let possible =
            doubts.iter().filter(|it| it.reason == Reason::Possibly(HazardCause::PrecisionRange));
        let out_of_range = certain.map(|it| it.span).chain(possible.map(|it| it.span));
        if self.change_each_stage(out_of_range, |listing, places| program.widen(listing, places)) {
            return true;
        }
        let hazards = hazards
            .iter()
            .map(|hazard| (hazard.declaration.unwrap_or(hazard.span), flaw_for(hazard.cause)));
        let doubts =
            doubts.iter().filter_map(|doubt| Some((doubt.span, flaw_for_doubt(doubt.reason)?)));
        let site = |span| {
            let (stage, span) = self.reference.locate(span);
            self.listings[stage].site(span.range())
        };
        let mut flags: Vec<_> =
            hazards.chain(doubts).filter_map(|(span, flaw)| Some((site(span)?, flaw))).collect();
        flags.sort_unstable();
        flags.dedup_by_key(|&mut (site, _)| site);
        flags.into_iter().fold(false, |changed, (site, flaw)| program.repair(site, flaw) | changed)
    }

    /// Negates conditions that kept statements from running. Returns whether the program changed.
    pub(crate) fn revive(self, program: &mut Program) -> bool {
        let never_ran = self.run.statistics.never_ran.iter().copied();
        self.change_each_stage(never_ran, |listing, places| program.revive(listing, places))
    }

    /// Gives `change` each listing with those of `spans` that are in it. Returns whether any call
    /// returned true.
    fn change_each_stage(
        self,
        spans: impl Iterator<Item = Span>,
        mut change: impl FnMut(&Listing, std::vec::IntoIter<Range<usize>>) -> bool,
    ) -> bool {
        let mut places = vec![Vec::new(); self.listings.len()];
        for (stage, span) in spans.map(|span| self.reference.locate(span)) {
            places[stage].push(span.range());
        }
        let stages = self.listings.iter().zip(places);
        stages.fold(false, |changed, (listing, own)| change(listing, own.into_iter()) | changed)
    }
}

fn flaw_for(cause: HazardCause) -> Flaw {
    match cause {
        HazardCause::Overflow | HazardCause::InfiniteOperand | HazardCause::PrecisionRange => {
            Flaw::TooLarge
        }
        _ => Flaw::Undefined,
    }
}

/// `None` if no change at one place would help.
fn flaw_for_doubt(reason: Reason) -> Option<Flaw> {
    match reason {
        Reason::Comparison | Reason::Rounding | Reason::Bits => Some(Flaw::Open),
        Reason::Possibly(cause) => Some(flaw_for(cause)),
        Reason::NoPrecision | Reason::WideInterval => Some(Flaw::TooLarge),
        Reason::MissingTexel | Reason::SwitchTangle | Reason::Address => Some(Flaw::Undefined),
        Reason::GenerousBound
        | Reason::Inexact
        | Reason::Interpolation
        | Reason::InvocationOrder
        | Reason::Pipeline
        | Reason::SubgroupOrder
        | Reason::SubgroupSize
        | Reason::Neighbours
        | Reason::Fuel
        | Reason::Memory
        | Reason::Unsupported
        | Reason::Unlinked => None,
    }
}

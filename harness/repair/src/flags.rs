//! Maps what the reference flagged to the generator's sites and flaws.

use shakedown_generate::{Flaw, Listing, Program};
use shakedown_reference::{Cause, Reason, Run};

/// Repairs each flagged site once. Returns whether the program changed.
pub(crate) fn repair(program: &mut Program, listing: &Listing, run: &Run) -> bool {
    // Such values spoil what is computed from them, so they come first.
    let certain =
        run.hazards.iter().filter(|it| it.cause == Cause::PrecisionRange).map(|it| it.span);
    let possible =
        run.doubts.iter().filter(|it| it.reason == Reason::Possibly(Cause::PrecisionRange));
    if program.widen(listing, certain.chain(possible.map(|it| it.span)).map(|span| span.range())) {
        return true;
    }
    let hazards = run
        .hazards
        .iter()
        .map(|hazard| (hazard.declaration.unwrap_or(hazard.span), flaw_for(hazard.cause)));
    let doubts =
        run.doubts.iter().filter_map(|doubt| Some((doubt.span, flaw_for_doubt(doubt.reason)?)));
    let mut flags: Vec<_> = hazards
        .chain(doubts)
        .filter_map(|(span, flaw)| Some((listing.site(span.range())?, flaw)))
        .collect();
    flags.sort_unstable();
    flags.dedup_by_key(|&mut (site, _)| site);
    flags.into_iter().fold(false, |changed, (site, flaw)| program.repair(site, flaw) | changed)
}

/// Negates conditions that kept statements from running. Returns whether the program changed.
pub(crate) fn revive(program: &mut Program, listing: &Listing, run: &Run) -> bool {
    program.revive(listing, run.statistics.never_ran.iter().map(|span| span.range()))
}

fn flaw_for(cause: Cause) -> Flaw {
    match cause {
        Cause::Overflow | Cause::InfiniteOperand | Cause::PrecisionRange => Flaw::TooLarge,
        Cause::RoundingTie => Flaw::Open,
        _ => Flaw::Undefined,
    }
}

/// `None` if no change at one place would help.
fn flaw_for_doubt(reason: Reason) -> Option<Flaw> {
    match reason {
        Reason::Comparison | Reason::Rounding | Reason::Bits => Some(Flaw::Open),
        Reason::Possibly(cause) => Some(flaw_for(cause)),
        Reason::NoPrecision | Reason::WideInterval => Some(Flaw::TooLarge),
        Reason::MissingTexel => Some(Flaw::Undefined),
        Reason::InvocationOrder
        | Reason::Pipeline
        | Reason::Fuel
        | Reason::Memory
        | Reason::Unsupported
        | Reason::Unlinked => None,
    }
}

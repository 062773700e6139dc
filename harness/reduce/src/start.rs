//! The way from the original to the case that the steps start from.

use anyhow::{Result, ensure};

use crate::analyzer::{Analyzer, Level};
use crate::cuts::CutUnit;
use crate::order::{Outcome, cut, inline_headers};
use crate::search::Search;
use crate::slow_test::TestRun;

/// What the steps start from.
#[derive(PartialEq, Eq)]
pub(crate) enum Start {
    /// A case as the typed steps write it.
    Tidy,
    AsWritten,
    /// No change could be vouched for, for this reason.
    Nowhere(String),
}

/// Goes from the original to the best case to start from. The original runs again only if none is
/// interesting.
pub(crate) fn begin(search: &mut Search, analyzer: &mut Analyzer) -> Result<Start> {
    // What keeps a shader from compiling may be in a header, where it could not be mended.
    if analyzer.floor() < Level::Compiles && inline_headers(search, analyzer)? {
        analyzer.survey(&search.current)?;
    }
    let mut mended = analyzer.mended(&search.current)?;
    if search.first_interesting(|| Ok(mended.take()))?.is_some() {
        analyzer.survey(&search.current)?;
    }
    let (substitutes, blind_spot) = analyzer.substitutes(&search.current)?;
    let (has_substitutes, mut substitutes) = (!substitutes.is_empty(), substitutes.into_iter());
    if search.first_interesting(|| Ok(substitutes.next()))?.is_some() {
        return Ok(Start::Tidy);
    }
    if has_substitutes && blind_spot.is_none() {
        // The test takes other groups than the quick checks. They must come into view before what
        // they use is dropped as idle.
        while cut(CutUnit::Conditionals, search, analyzer)? != Outcome::Unchanged {}
    }
    let original = search.current.clone();
    let tidied = analyzer.tidied(&original)?;
    let has_new_probes = tidied.as_ref().is_some_and(|(_, has_new_probes)| *has_new_probes);
    if let Some((tidied, _)) = tidied {
        let (run, _) = search.test(&tidied)?;
        if run.symptom == search.wanted || tidied == original {
            check_repeats("the input", &run, search)?;
            if has_new_probes && search.short_limit.is_none() {
                // True probes matter more than size.
                search.store(tidied.clone())?;
            }
            search.accept(tidied)?;
            return Ok(Start::Tidy);
        }
    }
    let (run, _) = search.test(&original)?;
    check_repeats("the input", &run, search)?;
    ensure!(
        !has_new_probes,
        "the input is no longer interesting once its script expects the right results, so \
         the test is at fault; see `shakedown test --target reference`"
    );
    Ok(blind_spot.map_or(Start::AsWritten, Start::Nowhere))
}

pub(crate) fn check_repeats(what: &str, run: &TestRun, search: &Search) -> Result<()> {
    ensure!(
        run.symptom == search.wanted,
        "the test is flaky: {what} was interesting at first, but not on a second run. Use a script \
         that tries several times. This time {}",
        run.report
    );
    Ok(())
}

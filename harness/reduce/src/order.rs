//! The order of the kinds of step: those that know the language first, and then cutting text.

use anyhow::Result;

use crate::analyzer::{Analyzer, Level, Reach};
use crate::cuts::{CutUnit, without};
use crate::files::Files;
use crate::search::Search;

/// What came of cutting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unchanged,
    Smaller,
    /// It stopped early, since the typed steps can now do more than before.
    Opened,
}

/// Takes steps until none helps. `is_tidy` says that the case is as the typed steps write it.
pub(crate) fn take_steps(
    search: &mut Search,
    analyzer: &mut Analyzer,
    is_tidy: bool,
) -> Result<()> {
    analyzer.start_from(&search.current)?;
    let mut is_minimal = is_tidy && analyzer.shrink(search)?;
    if analyzer.relax() && is_tidy {
        is_minimal = analyzer.shrink(search)?;
    }
    let mut fewest_tokens = search.includes.size(&search.current).tokens;
    while !is_minimal {
        let uncut = search.current.clone();
        let has_opened = analyzer.opens(&uncut)? || cut_coarsely(search, analyzer)?;
        let tokens = search.includes.size(&search.current).tokens;
        if !has_opened && tokens >= fewest_tokens && !cut_bytes(search, analyzer)? {
            break;
        }
        fewest_tokens = fewest_tokens.min(tokens);
        // The failure may depend on something that the typed steps cannot write.
        let before = search.current.clone();
        is_minimal = analyzer.shrink(search)? && (search.current != before || before == uncut);
    }
    Ok(())
}

/// Tells whether it has opened the case to the typed steps.
fn cut_coarsely(search: &mut Search, analyzer: &mut Analyzer) -> Result<bool> {
    if inline_headers(search, analyzer)? && analyzer.opens(&search.current)? {
        return Ok(true);
    }
    for unit in CutUnit::coarse() {
        if cut(unit, search, analyzer)? == Outcome::Opened {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Tells whether it has opened the case to the typed steps.
fn cut_bytes(search: &mut Search, analyzer: &mut Analyzer) -> Result<bool> {
    // In a program that parses, bytes could only spoil the layout.
    if analyzer.floor() >= Level::Compiles || analyzer.reach(&search.current)? > Reach::Text {
        return Ok(false);
    }
    loop {
        let outcome = cut(CutUnit::Bytes, search, analyzer)?;
        if outcome != Outcome::Smaller {
            return Ok(outcome == Outcome::Opened);
        }
        if cut(CutUnit::Tokens, search, analyzer)? == Outcome::Opened {
            return Ok(true);
        }
    }
}

/// Puts headers in the place of all directives that include them, or else of one at a time. Tells
/// whether any could go.
pub(crate) fn inline_headers(search: &mut Search, analyzer: &mut Analyzer) -> Result<bool> {
    let (includes, start) = (search.includes, search.current.clone());
    loop {
        let base = &search.current.clone();
        let sites = (0..includes.roots).flat_map(|root| {
            includes.sites(root, &base.0[root]).into_iter().map(move |site| (root, site.0.start))
        });
        let singly = sites.map(|(root, start)| {
            let mut files = base.clone();
            files.0[root] = includes.inlined(base, (root, &base.0[root]), |at| at == start)?;
            Some(files)
        });
        let all = includes.all_inlined(base).filter(|all| all != base);
        let mut candidates = [all].into_iter().chain(singly).flatten();
        let next = || candidates.find_map(|files| analyzer.admit(files).transpose()).transpose();
        if search.first_interesting(next)?.is_none() {
            return Ok(*base != start);
        }
    }
}

/// Cuts runs of one unit out of each file, long runs first.
pub(crate) fn cut(unit: CutUnit, search: &mut Search, analyzer: &mut Analyzer) -> Result<Outcome> {
    let mut outcome = Outcome::Unchanged;
    for file in 0..search.current.0.len() {
        for (length, stride) in unit.runs(unit.cuts(&search.current.0[file]).len()) {
            let mut resume_at = Some(0);
            while let Some(first) = resume_at {
                let base = search.current.clone();
                let cuts = unit.cuts(&base.0[file]);
                let (mut starts, mut offered) = ((first..cuts.len()).step_by(stride), Vec::new());
                let chosen = search.first_interesting(|| {
                    for start in &mut starts {
                        let mut candidate = base.clone();
                        let run = &cuts[start..cuts.len().min(start + length)];
                        candidate.0[file] = without(&base.0[file], run);
                        // New probes can undo a cut, and the search must end.
                        let is_smaller = |it: &Files| it.0[file].len() < base.0[file].len();
                        if let Some(admitted) = analyzer.admit(candidate)?.filter(is_smaller) {
                            offered.push(start);
                            return Ok(Some(admitted));
                        }
                    }
                    Ok(None)
                })?;
                resume_at = chosen.map(|position| offered[position]);
                if chosen.is_some() {
                    if analyzer.opens(&search.current)? {
                        return Ok(Outcome::Opened);
                    }
                    outcome = Outcome::Smaller;
                }
            }
        }
    }
    Ok(outcome)
}

//! What became of the files of a corpus.

use maud::{Markup, html};
use shakedown_campaign::{CorpusTally, CorpusUse, Run, Troubled};

use super::date;

/// Runs have a table each, since shards may have read the same files.
pub(super) fn section(runs: &[Run], tally: &CorpusTally) -> Markup {
    let corpora = Vec::from_iter(runs.iter().filter_map(|run| Some((run, run.corpus.as_ref()?))));
    let counts = |counts: &std::collections::BTreeMap<String, u64>| {
        Vec::from_iter(counts.iter().map(|(name, count)| format!("{name} ({count})"))).join(", ")
    };
    html! {
        @if !corpora.is_empty() {
            h2 { "Corpus" }
            dl.facts {
                dt { "originals" } dd { (tally.originals) }
                dt { "mutants" } dd { (tally.mutants) }
                @if !tally.mutations.is_empty() { dt { "mutations" } dd { (counts(&tally.mutations)) } }
                @if !tally.dropped.is_empty() { dt { "dropped" } dd { (counts(&tally.dropped)) } }
            }
            @for (run, corpus) in &corpora {
                details open[corpora.len() == 1] {
                    summary {
                        (corpus.paths.join(", ")) ": " (corpus.files) " files "
                        span.quiet { "run of " (date(run.started)) ", shard " (run.seeds.shard) }
                    }
                    (causes(corpus))
                }
            }
        }
    }
}

fn causes(corpus: &CorpusUse) -> Markup {
    html! {
        table {
            tr { th { "target" } th.number { "files" } th { "outcome" } th { "such as" } }
            @for (target, files) in &corpus.targets {
                @let used = files.read.saturating_sub(files.unused_files());
                tr { td { (target) } td.number { (used) } td { "used" } td {} }
                @for Troubled { count, meaning, example, detail, .. } in files.causes() {
                    tr {
                        td { (target) } td.number { (count) } td { (meaning) }
                        td { (example) ": " (detail) }
                    }
                }
            }
        }
    }
}

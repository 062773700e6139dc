//! The HTML page. It has no script, and loads nothing.

mod bucket;
mod corpus;
mod coverage;
mod graph;
mod highlight;
mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, UNIX_EPOCH};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use shakedown_campaign::{Merged, MergedBucket, Reason, Run, Tally};

use crate::printable;

/// The last second of the year 9999, after which no date can be written.
const LAST_SECOND: u64 = 253_402_300_799;

/// The whole page for these campaign folders.
pub fn page(merged: &Merged) -> String {
    let (Merged { runs, buckets, damage }, tally) = (merged, merged.tally());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Shakedown report" }
                style { (PreEscaped(include_str!("page/style.css"))) }
            }
            body {
                h1 { "Shakedown report" }
                (totals(merged, &tally))
                @if !damage.is_empty() {
                    h2 { "Damaged, and left out" }
                    ul { @for why in damage { li { (why) } } }
                }
                @if buckets.is_empty() {
                    p { "Nothing was found" @if !damage.is_empty() { " in the rest" } "." }
                } @else {
                    div.overview {
                        section { h2 { "Buckets by target and kind" } (overview(buckets)) }
                        (timeline::section(merged))
                    }
                    h2 { "Buckets" }
                    @for (index, bucket) in buckets.iter().enumerate() {
                        (bucket::details(index, bucket))
                    }
                }
                @if !tally.reasons.is_empty() { h2 { "Neither passed nor failed" } (reasons(&tally)) }
                (corpus::section(runs, &tally.corpus))
                (coverage::sections(&tally))
                @if !runs.is_empty() { h2 { "Runs" } (run_table(runs)) }
            }
        }
    };
    // Markup has no control characters of its own, so this changes only users' text.
    printable(&page.into_string().replace("\r\n", "\n"))
}

fn totals(Merged { runs, buckets, .. }: &Merged, tally: &Tally) -> Markup {
    let failed: u64 = buckets.iter().map(|bucket| bucket.finding.count).sum();
    html! {
        dl.totals {
            div { dt { "buckets" } dd { (buckets.len()) } }
            div { dt { "failed cases" } dd { (failed) } }
            @if !runs.is_empty() {
                div { dt { "programs" } dd { (tally.programs) } }
                div { dt { "conclusive" } dd { (percent(tally.conclusive, tally.programs)) } }
                @if tally.only_compiled > 0 {
                    div { dt { "only compiled" } dd { (percent(tally.only_compiled, tally.programs)) } }
                }
                div {
                    dt { "time of all runs" }
                    dd { (length(runs.iter().map(|run| run.seconds as u64).sum())) }
                }
            }
        }
    }
}

/// Each number links to the first of its buckets.
fn overview(buckets: &[MergedBucket]) -> Markup {
    let mut targets = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (index, MergedBucket { finding, .. }) in buckets.iter().enumerate() {
        let kinds = targets.entry(&finding.target).or_default();
        kinds.entry(finding.kind.name()).or_default().push(index);
    }
    let kinds: BTreeSet<_> = targets.values().flat_map(BTreeMap::keys).collect();
    html! {
        table {
            tr { th { "target" } @for kind in &kinds { th.number { (kind) } } }
            @for (target, found) in &targets {
                tr {
                    th { (target) }
                    @for kind in &kinds {
                        td.number {
                            @if let Some(indices) = found.get(*kind) {
                                a href={ "#" (bucket::anchor(indices[0])) } { (indices.len()) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn reasons(tally: &Tally) -> Markup {
    html! {
        table {
            tr { th { "target" } th.number { "cases" } th { "status" } th { "such as" } }
            @for (target, reasons) in &tally.reasons {
                @for Reason { count, status, example } in reasons.sorted() {
                    tr { td { (target) } td.number { (count) } td { (status) } td { (example) } }
                }
            }
        }
    }
}

fn run_table(runs: &[Run]) -> Markup {
    html! {
        table {
            tr {
                th { "started" } th { "targets" } th.number { "first seed" } th.number { "shard" }
                th.number { "programs" } th.number { "time" }
            }
            @for Run { started, seconds, targets, seeds, tally, corpus, .. } in runs {
                tr {
                    td { (date(*started)) }
                    td {
                        @for target in targets {
                            div {
                                b { (target.name) } " " (target.version) " "
                                span.quiet { (target.profiles.join(", ")) }
                            }
                        }
                        @if let Some(corpus) = corpus { div.quiet { (corpus.paths.join(", ")) } }
                    }
                    td.number { (seeds.first) }
                    td.number { (seeds.shard) }
                    td.number { (tally.programs) }
                    td.number { (length(*seconds as u64)) }
                }
            }
        }
    }
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn length(seconds: u64) -> String {
    humantime::format_duration(Duration::from_secs(seconds)).to_string()
}

fn date(seconds: u64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_SECOND));
    humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC")
}

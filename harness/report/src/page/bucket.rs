//! One bucket of the page.

use maud::{Markup, html};
use shakedown_campaign::{Finding, MergedBucket, Origin, Reduced};

use super::{date, graph, highlight};

const MAX_SEEDS: usize = 10;
/// A longer text is cut, so that unreduced cases do not make the page too heavy to open.
const MAX_LINES: usize = 1000;

pub(super) fn anchor(index: usize) -> String {
    format!("bucket-{}", index + 1)
}

pub(super) fn details(index: usize, bucket: &MergedBucket) -> Markup {
    let MergedBucket { finding, case, failure, graph, bug_report, .. } = bucket;
    html! {
        details.bucket id=(anchor(index)) open[index == 0] {
            summary {
                span.target { (finding.target) }
                span.signature {
                    (finding.signature)
                    @if let Some(features) = &finding.features { " " span.quiet { (features) } }
                    @for mark in marks(finding) { " " span.mark { (mark) } }
                }
                span.quiet { (finding.count) @if finding.count == 1 { " case" } @else { " cases" } }
            }
            div.columns {
                @if let Some(case) = case {
                    section { h3 { "Case" } (excerpt(&case.text, highlight::case)) }
                }
                section {
                    h3 { "What happened" }
                    (excerpt(failure.as_ref().unwrap_or(&finding.detail), highlight::failure))
                    (facts(bucket))
                }
            }
            @if let Some(graph) = graph {
                h3 { "Control-flow graph" }
                div.scroll { (graph::draw(graph)) }
            }
            @if let Some(report) = bug_report {
                details {
                    summary { "Bug report, to paste" }
                    (excerpt(report, |text| html! { (text) }))
                }
            }
        }
    }
}

fn marks(finding: &Finding) -> impl Iterator<Item = &'static str> {
    let marks = [
        (finding.flaky, "flaky"),
        (finding.unconfirmed, "did not fail again"),
        (finding.unsorted, "unsorted: may be several bugs"),
        (finding.reduced == Some(Reduced::Partly), "partly reduced"),
        (matches!(finding.reduced, Some(Reduced::NotYet | Reduced::Refused)), "not reduced"),
    ];
    marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark))
}

fn facts(MergedBucket { finding, folders, .. }: &MergedBucket) -> Markup {
    let seeds: Vec<_> = finding.seeds.iter().take(MAX_SEEDS).map(u64::to_string).collect();
    let other_files = Origin::files(&finding.origins, finding.origin());
    html! {
        dl.facts {
            dt { "version" } dd { (finding.target_version) }
            dt { "profile" } dd { (finding.profile) }
            @if let Some(origin) = finding.origin() { dt { "from" } dd { (origin) } }
            @if !other_files.is_empty() {
                dt { "also from" } dd { @for file in other_files { div { (file) } } }
            }
            dt { "seeds" }
            dd { (seeds.join(", ")) @if finding.seeds.len() > MAX_SEEDS { ", …" } }
            @if let Some(found) = finding.found { dt { "found" } dd { (date(found)) } }
            dt { "in" } dd { @for folder in folders { div { (folder.display()) } } }
        }
    }
}

fn excerpt(text: &str, show: impl Fn(&str) -> Markup) -> Markup {
    let shown: usize = text.split_inclusive('\n').take(MAX_LINES).map(str::len).sum();
    let (head, rest) = text.split_at(shown);
    html! {
        pre { code { (show(head)) } }
        @if !rest.is_empty() {
            p.quiet { "The bucket's folder has " (rest.lines().count()) " more lines." }
        }
    }
}

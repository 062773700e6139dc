//! The chart of buckets over time.

use maud::{Markup, html};
use shakedown_campaign::Merged;

use super::{date, length};

const WIDTH: f64 = 500.0;
const HEIGHT: f64 = 110.0;

/// Nothing, for folders so old that they have no times.
pub(super) fn section(Merged { runs, buckets, .. }: &Merged) -> Markup {
    let mut found: Vec<_> =
        buckets.iter().filter_map(|it| Some((it.finding.found?, &it.finding.signature))).collect();
    found.sort();
    let (Some(first), Some(last)) = (found.first(), found.last()) else { return html! {} };
    let start = runs.iter().map(|run| run.started).fold(first.0, u64::min);
    let span = runs.iter().map(|run| run.updated).fold(last.0, u64::max) - start;
    let x = |time: u64| (WIDTH * (time - start) as f64 / span.max(1) as f64).round();
    let y = |count: usize| (HEIGHT * (1.0 - count as f64 / found.len() as f64)).round();
    let steps = (1..).zip(&found).map(|(count, it)| format!("H{}V{}", x(it.0), y(count)));
    html! {
        section {
            h2 { "Findings over time" }
            svg.timeline viewBox={ "-40 -10 " (WIDTH + 50.0) " " (HEIGHT + 35.0) } role="img"
                aria-label={ (found.len()) " buckets in " (length(span)) } {
                path.axis d={ "M0 0V" (HEIGHT) "H" (WIDTH) } {}
                path.steps d={ "M0 " (HEIGHT) (steps.collect::<String>()) "H" (WIDTH) } {}
                @for (count, (time, signature)) in (1..).zip(&found) {
                    circle cx=(x(*time)) cy=(y(count)) r="3" { title { (signature) } }
                }
                text x="-8" y="4" text-anchor="end" { (found.len()) }
                text x="-8" y=(HEIGHT + 4.0) text-anchor="end" { "0" }
                text y=(HEIGHT + 20.0) { (date(start)) }
                text x=(WIDTH) y=(HEIGHT + 20.0) text-anchor="end" { (length(span)) " later" }
            }
        }
    }
}

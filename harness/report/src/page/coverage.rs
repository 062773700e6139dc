//! What the programs were made of, and what the optimiser did to them.

use std::cmp::Reverse;

use maud::{Markup, html};
use shakedown_campaign::{Firings, Tally};
use shakedown_oracles::PASSES;

use super::percent;

pub(super) fn sections(tally: &Tally) -> Markup {
    html! {
        @if tally.sampled > 0 { h2 { "Feature coverage" } (features(tally)) }
        @if !tally.passes.is_empty() { h2 { "Pass coverage" } (passes(&tally.passes)) }
    }
}

fn features(Tally { sampled, features, .. }: &Tally) -> Markup {
    let mut features: Vec<_> = features.iter().collect();
    features.sort_by_key(|&(_, count)| Reverse(count));
    html! {
        p { "The share of " (sampled) " sampled programs that has each feature." }
        ul.features {
            @for (name, &count) in features {
                li style={ "--share:" (percent(count, *sampled)) } {
                    span { (name) } span.quiet { (percent(count, *sampled)) }
                }
            }
        }
    }
}

fn passes(firings: &Firings) -> Markup {
    html! {
        table {
            tr {
                th { "pass" } th.number { "changed a shader" } th.number { "rules that fired" }
                th { "never fired" }
            }
            @for pass in PASSES {
                @let idle: Vec<_> =
                    firings.of_rules(pass).filter(|it| it.1 == 0).map(|it| it.0).collect();
                tr {
                    th { (pass.name) }
                    td.number { (firings.of_pass(pass)) }
                    td.number {
                        @if !pass.rules.is_empty() {
                            (pass.rules.len() - idle.len()) " of " (pass.rules.len())
                        }
                    }
                    td.quiet { (idle.join(", ")) }
                }
            }
        }
    }
}

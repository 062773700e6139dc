//! JUnit's XML, in the form that Jenkins and GitLab read.

use std::time::Duration;

use maud::{Markup, PreEscaped, html};

use crate::printable;

/// One `<testcase>`.
pub struct TestResult {
    pub target: String,
    pub name: String,
    pub ending: Ending,
}

pub enum Ending {
    Passed,
    /// The first line of `text` is its message.
    Failed {
        kind: &'static str,
        text: String,
    },
    Skipped {
        why: String,
    },
    /// The run as a whole cannot be trusted. The first line of `why` is its message.
    Undecided {
        why: String,
    },
}

/// How many results have each ending.
#[derive(Default)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    undecided: usize,
}

impl Counts {
    pub fn of(results: &[TestResult]) -> Self {
        let mut counts = Self::default();
        for result in results {
            match result.ending {
                Ending::Passed => counts.passed += 1,
                Ending::Failed { .. } => counts.failed += 1,
                Ending::Skipped { .. } => counts.skipped += 1,
                Ending::Undecided { .. } => counts.undecided += 1,
            }
        }
        counts
    }
}

/// A document with one suite.
pub fn junit(suite: &str, results: &[TestResult], time: Duration) -> String {
    let Counts { failed, skipped, undecided, .. } = Counts::of(results);
    let time = format!("{:.3}", time.as_secs_f64());
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites {
            testsuite name=(suite) tests=(results.len()) failures=(failed) errors=(undecided)
                skipped=(skipped) time=(time) {
                @for result in results { "\n" (test_case(result)) }
                "\n"
            }
        }
        "\n"
    };
    document.into_string()
}

fn test_case(TestResult { target, name, ending }: &TestResult) -> Markup {
    let message = |text: &str| printable(text.lines().next().unwrap_or_default());
    html! {
        testcase classname=(printable(target)) name=(printable(name)) {
            @match ending {
                Ending::Passed => {}
                Ending::Failed { kind, text } => {
                    failure type=(kind) message=(message(text)) { (printable(text)) }
                }
                Ending::Skipped { why } => skipped message=(message(why)) {
                    @if why.contains('\n') { (printable(why)) }
                }
                Ending::Undecided { why } => {
                    error type="undecided" message=(message(why)) { (printable(why)) }
                }
            }
        }
    }
}

//! A bucket's bug report, in Markdown. Text from a case or a tool appears only as code.

mod reduced;

use std::fmt::{self, Display, Formatter};

use shakedown_ir_fuzz::CfgTest;
use shakedown_targets::Recipe;
use shakedown_verdict::{Check, Failure, Kind};

use crate::store::Finding;
use crate::triage::GIVEN_PROFILE;
use crate::{CaseFile, Reduced};
pub use reduced::{report_on_command, report_on_target};

/// Issue trackers limit the size of a report, and `failure.txt` has all of it.
const MAX_OUTPUT_LINES: usize = 40;
const NOT_FULLY_REDUCED: &str = "- The reproducer is not fully reduced.\n";

pub(crate) struct Report<'a> {
    pub(crate) finding: &'a Finding,
    /// That of `case`.
    pub(crate) failure: &'a Failure,
    pub(crate) case: Option<&'a CaseFile>,
    pub(crate) recipe: Option<Recipe>,
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Finding { target_version, features, profile, flaky, reduced, .. } = self.finding;
        write!(f, "# {}", span(&self.finding.key().signature))?;
        if let Some(features) = features {
            write!(f, " with {}", span(&features.to_string()))?;
        }
        writeln!(f, "\n\n- Version: {}", span(target_version))?;
        f.write_str(&system())?;
        let (version, seed) = (env!("CARGO_PKG_VERSION"), self.finding.seed());
        match profile.as_str() {
            reduced::PROFILE => writeln!(f, "- Reduced by: Shakedown {version}")?,
            GIVEN_PROFILE => writeln!(f, "- Found by: Shakedown {version}, in a user's shader")?,
            _ => writeln!(
                f,
                "- Found by: Shakedown {version}, profile {}, seed {seed}",
                span(profile)
            )?,
        }
        if let Some(origin) = self.finding.origin() {
            writeln!(f, "- Made from: {}", origin.describe(span))?;
        }
        if *flaky {
            writeln!(
                f,
                "- **Flaky:** it does not fail on every run, and may need earlier shaders."
            )?;
        }
        if reduced.is_some_and(|it| it != Reduced::Fully) {
            f.write_str(NOT_FULLY_REDUCED)?;
        }
        self.results(f)?;
        self.reproducer(f)
    }
}

impl Report<'_> {
    fn results(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Failure { kind, detail, facts, .. } = self.failure;
        writeln!(f, "\n## Expected\n\n{}", expectation(*kind))?;
        if let Some(Check::Probe(probe) | Check::RelativeProbe(probe)) = &facts.check {
            write!(f, "\n{}", block("text", probe))?;
        }
        if *kind == Kind::Accepted {
            return writeln!(f, "\n## Actual\n\nIt is accepted.");
        }
        let lines: Vec<_> = detail.lines().take(MAX_OUTPUT_LINES).collect();
        write!(f, "\n## Actual\n\n{}", block("text", &lines.join("\n")))
    }

    fn reproducer(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(CaseFile { text, extension }) = self.case else { return Ok(()) };
        let name = format!("{}.{extension}", Recipe::STEM);
        let language = if extension == CfgTest::EXTENSION { "text" } else { "glsl" };
        write!(f, "\n## Reproducer\n\n{}:\n\n{}", span(&name), block(language, text))?;
        let Some(Recipe { files, environment, commands, remark }) = &self.recipe else {
            return Ok(());
        };
        for (name, text) in files {
            write!(f, "\n{}:\n\n{}", span(name), block("text", text))?;
        }
        let settings = environment
            .iter()
            .map(|(name, value)| format!("export {}={}", quote(name), quote(value)));
        let commands = commands
            .iter()
            .map(|words| words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "));
        let script = settings.chain(commands).collect::<Vec<_>>().join("\n");
        write!(f, "\n## Commands\n\n{}", block("sh", &script))?;
        remark.iter().try_for_each(|remark| writeln!(f, "\n{remark}"))
    }
}

fn system() -> String {
    format!("- System: {} on {}\n", std::env::consts::OS, std::env::consts::ARCH)
}

fn expectation(kind: Kind) -> &'static str {
    match kind {
        Kind::Rejected => "The program is valid, and is accepted.",
        Kind::Accepted => "The program breaks a rule of GLSL, and is rejected.",
        Kind::InvalidIr => "Each step leaves valid IR.",
        Kind::InvalidSpirv => "The output passes `spirv-val`.",
        Kind::RoundTrip => "Printed text reads back as what was printed.",
        Kind::BadCopy => "A copy equals its source, and is independent of it.",
        Kind::WrongLink => "The linked program is what its objects dictate.",
        Kind::NoFixedPoint => "The passes stop changing the IR.",
        Kind::WrongCode => {
            "The program has no undefined behaviour, and compiling it keeps its meaning."
        }
        Kind::Mismatch | Kind::BadTest => "The test passes. It may be the test that is wrong.",
        Kind::Crash => "No crash.",
        Kind::Timeout => "Compiling and running both end.",
    }
}

/// One word for a shell. No word that a program can be given has a zero byte.
fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).expect("it has no zero byte").into_owned()
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// `text` with the control characters escaped that are not in `kept`.
fn visible(text: &str, kept: &[char]) -> String {
    let show = |it: char| match it.is_control() && !kept.contains(&it) {
        true => it.escape_default().to_string(),
        false => it.to_string(),
    };
    text.chars().map(show).collect()
}

fn span(text: &str) -> String {
    let (fence, space) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{}{space}{fence}", visible(text, &[]))
}

fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    let text = visible(text.trim_end_matches('\n'), &['\n', '\r', '\t']);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

#[cfg(test)]
mod tests {
    use shakedown_verdict::{Complaint, Step};

    use super::*;
    use crate::Key;

    #[test]
    fn a_failed_probe_of_any_form_is_what_was_expected() {
        for check in [
            Check::Probe("probe all rgb 1 1 1".into()),
            Check::RelativeProbe("relative probe rgb (0, 0) (1, 1, 1)".into()),
        ] {
            let expected = format!("{}\n## Actual", block("text", check.line()));
            let complaint = Complaint { text: "saw 0".into(), check: Some(check) };
            let failure = &Failure::new(Kind::WrongCode, &Step::Run, complaint);
            let finding = &Finding::new(&Key::of("gl", failure), "1.0", failure, "graphics", 0);
            let report = Report { finding, failure, case: None, recipe: None }.to_string();
            assert!(report.contains(&expected), "{report}");
        }
    }

    #[test]
    fn text_cannot_end_its_quotation() {
        assert_eq!(span("a ``b`\n# c"), "``` a ``b`\\n# c ```");
        assert_eq!(block("glsl", "```\n\x1b<b>\n"), "````glsl\n```\n\\u{1b}<b>\n````\n");
        for word in ["$(exit) ; *", "it's `x`", "", "a\nb"] {
            assert_eq!(shlex::split(&quote(word)).unwrap(), [word]);
        }
    }
}

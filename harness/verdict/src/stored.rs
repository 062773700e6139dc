//! Reads a failure from a `finding.json`, which has its cause and its facts only as text.
//!
//! That text is therefore a stored format, and this is its one reader. The tests hold it to what
//! the first release wrote.

use crate::cause::{DEVICE_LOST, NO_MESSAGE, NO_PIPELINE};
use crate::{Cause, Check, Facts, Failure, Kind, Level, PassList, Step};

impl Failure {
    /// It has no evidence and no graph.
    pub fn from_stored(kind: Kind, step: &Step, signature: &str, detail: &str) -> Self {
        let cause = cause(kind, signature.split_once(": ").map_or("", |split| split.1));
        let quoted = || detail.split('`');
        let facts = Facts {
            check: quoted().find_map(check),
            piglit_query: quoted()
                .find(|part| part.starts_with("verify program_interface_query"))
                .map(str::to_owned),
            level: [Level::O0, Level::O1]
                .into_iter()
                .find(|level| detail.starts_with(&format!("at {level}"))),
            passes: passes(detail),
            ..Facts::default()
        };
        Self { cause, facts: facts.into(), ..Self::new(kind, step, detail) }
    }
}

fn cause(kind: Kind, text: &str) -> Cause {
    let silent_ending = text.strip_suffix(NO_MESSAGE).and_then(|rest| rest.strip_suffix(": "));
    match (kind, silent_ending, text.strip_prefix(NO_PIPELINE)) {
        (Kind::Crash, ..) if text == DEVICE_LOST => Cause::DeviceLost,
        (Kind::Crash, ..) if text.starts_with("signal:") => Cause::Signal(text.into()),
        (Kind::Crash, Some(ending), _) => Cause::SilentDeath(ending.into()),
        (Kind::Rejected, _, Some(error)) => Cause::NoPipeline(error.into()),
        _ if text == NO_MESSAGE => Cause::NoMessage,
        _ => Cause::verbatim(text.into()),
    }
}

fn check(quoted: &str) -> Option<Check> {
    let variant = match quoted.split(' ').collect::<Vec<_>>()[..] {
        ["probe" | "EXPECT", _, ..] => Check::Probe,
        ["relative", "probe", _, ..] => Check::RelativeProbe,
        ["#", "shakedown", _, ..] => Check::Directive,
        _ => return None,
    };
    Some(variant(quoted.into()))
}

fn passes(detail: &str) -> Option<PassList> {
    let (list, _) = detail.strip_prefix("with `spirv-opt")?.split_once('`')?;
    Some(list.split_whitespace().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Complaint;

    #[test]
    fn each_cause_is_stored_as_released_and_reads_back() {
        let aborted = "it ended with signal: # (SIGABRT)";
        for (kind, cause, stored) in [
            (Kind::Timeout, Cause::None, "timeout in run"),
            (Kind::Rejected, Cause::Message("error: _".into()), "rejected in run: error: _"),
            (Kind::Rejected, Cause::NoMessage, "rejected in run: no message"),
            (
                Kind::Rejected,
                Cause::NoPipeline("VK_ERROR_UNKNOWN".into()),
                "rejected in run: the driver makes no pipeline: VK_ERROR_UNKNOWN",
            ),
            (Kind::Crash, Cause::DeviceLost, "crash in run: the device is lost"),
            (
                Kind::Crash,
                Cause::Signal("signal: # (SIGSEGV)".into()),
                "crash in run: signal: # (SIGSEGV)",
            ),
            (
                Kind::Crash,
                Cause::SilentDeath(aborted.into()),
                "crash in run: it ended with signal: # (SIGABRT): no message",
            ),
        ] {
            let failure = Failure { cause, ..Failure::new(kind, &Step::Run, "") };
            assert_eq!(failure.signature(), stored);
            assert_eq!(Failure::from_stored(kind, &Step::named("run"), stored, ""), failure);
        }
    }

    #[test]
    fn each_fact_is_stored_as_released_and_reads_back() {
        const PROBE: &str = "probe ssbo int 0 4 == 7";
        const RELATIVE: &str = "relative probe rgb (0, 0) (1, 1, 1)";
        const EXPECT: &str = "# shakedown expect uniform u offset=4";
        const QUERY: &str = "verify program_interface_query GL_UNIFORM u GL_OFFSET 4";
        let failed = |check: Check| {
            let text = format!("line 9: `{}` saw 5", check.line());
            Failure::new(Kind::WrongCode, &Step::Run, Complaint { text, check: Some(check) })
        };
        let probe = || failed(Check::Probe(PROBE.into()));
        let saw = format!("line 9: `{PROBE}` saw 5");
        for (failure, stored) in [
            (probe().at_level(Level::O0), format!("at -O0, {saw}")),
            (probe().at_level(Level::O1), format!("at -O1, {saw}")),
            (
                probe().with_passes(["--ccp", "--loop-fission=4"].into_iter().collect()),
                format!("with `spirv-opt --ccp --loop-fission=4`: {saw}"),
            ),
            (failed(Check::RelativeProbe(RELATIVE.into())), format!("line 9: `{RELATIVE}` saw 5")),
            (
                failed(Check::Directive(EXPECT.into())).with_piglit_query(QUERY.into()),
                format!("line 9: `{EXPECT}` saw 5\nIn piglit: `{QUERY}`"),
            ),
        ] {
            assert_eq!(failure.detail, stored);
            let read = Failure::from_stored(failure.kind, &Step::Run, "wrong-code in run", &stored);
            assert_eq!(read, failure);
        }
    }
}

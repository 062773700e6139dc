//! What `shakedown check` prints.

use std::time::Duration;

use serde_json::json;
use shakedown_campaign::check::{Checked, Lines, Remark, Request, Ruling, Topic};
use shakedown_campaign::{Bucket, Reduced, best_case};
use shakedown_verdict::{Failure, Kind};

use crate::results::bucket_as_json;

/// Of hazards, of doubts and of runs of lines, only so many are shown to people.
const MAX_NOTES: usize = 4;
const MAX_RUNS: usize = 20;
/// `failure.txt` has the rest.
const MAX_DETAIL_LINES: usize = 8;

/// What goes to standard error. A doubt matters only if it stood in the way.
pub(super) fn diagnostics(checked: &Checked) -> Vec<String> {
    let all = &checked.survey.remarks;
    let is_stuck = matches!(checked.ruling, Ruling::Inconclusive(_));
    let is_repeated = |it: &Remark| {
        it.topic == Topic::Obstacle
            && (it.place.is_none()
                || all.iter().any(|met| met.inputs.is_some() && met.place == it.place))
    };
    let (mut texts, mut hazards, mut doubts) = (Vec::new(), 0, 0);
    for remark in all.iter().filter(|it| !is_repeated(it)) {
        hazards += usize::from(remark.topic == Topic::Hazard);
        doubts += usize::from(remark.topic == Topic::Doubt);
        match remark.topic {
            Topic::Hazard if hazards == MAX_NOTES + 1 => {
                texts.push("note: there are more such hazards; `--json` lists all".into());
            }
            Topic::Hazard if hazards > MAX_NOTES => {}
            Topic::Doubt if doubts > MAX_NOTES || !is_stuck => {}
            _ => texts.push(remark.text.clone()),
        }
    }
    texts
}

/// The verdict is its first word.
pub(super) fn as_text(request: &Request, checked: &Checked) -> String {
    let Checked { ruling, survey, passed, failed, .. } = checked;
    let target = request.target.name();
    let mut more = Vec::new();
    let answer = match ruling {
        Ruling::Agrees => {
            format!("on {}, {target} gives what the reference allows", inputs(*passed))
        }
        Ruling::NothingToCompare => format!("{target} runs it, but it has no output to compare"),
        Ruling::Invalid(cause) => {
            more.push(cause.to_string());
            "it is your shader, which is not valid".into()
        }
        Ruling::Undefined(cause) => {
            more.push(cause.to_string());
            "it is your shader, which is undefined on every input tried".into()
        }
        Ruling::Target(failure) => {
            more.extend(failure.to_string().lines().take(MAX_DETAIL_LINES).map(String::from));
            format!("it is not your shader: {target} {}", offence(failure, *failed, *passed))
        }
        Ruling::Inconclusive(cause) => cause.to_string().replace('\n', "\n  "),
    };
    if request.target.is_third_party()
        && !matches!(ruling, Ruling::Invalid(_) | Ruling::Undefined(_))
    {
        more.push(format!("{target} is {}", checked.version));
    }
    if passed + failed > 0 {
        let ran = survey.statements.saturating_sub(survey.statements_never_run);
        more.push(format!(
            "of {} tried, those chosen run {ran} of {} statements",
            inputs(survey.inputs as usize),
            survey.statements
        ));
        more.extend(never_ran(&survey.never_ran));
    }
    more.extend(checked.buckets.iter().flat_map(files_of));
    more.iter().fold(format!("{}: {answer}", ruling.name()), |text, line| text + "\n  " + line)
}

fn inputs(count: usize) -> String {
    format!("{count} input{}", if count == 1 { "" } else { "s" })
}

fn offence(failure: &Failure, failed: usize, passed: usize) -> String {
    match failure.kind {
        Kind::WrongCode if failed > 0 => {
            format!("gives a wrong result on {failed} of {}", inputs(failed + passed))
        }
        Kind::Crash => "crashes".into(),
        Kind::Timeout => "hangs".into(),
        Kind::Rejected => "refuses it, although it is valid".into(),
        _ => "compiles it wrongly".into(),
    }
}

/// As in `never ran: a.frag:3, 7-9; b.glsl:2`.
fn never_ran(runs: &[Lines]) -> Option<String> {
    let (mut text, mut last_file) = (String::from("never ran:"), None);
    for Lines { file, line, last_line } in runs.iter().take(MAX_RUNS) {
        text += &match last_file.replace(file) {
            Some(last) if last == file => format!(", {line}"),
            Some(_) => format!("; {file}:{line}"),
            None => format!(" {file}:{line}"),
        };
        text.extend((last_line > line).then(|| format!("-{last_line}")));
    }
    text.extend((runs.len() > MAX_RUNS).then_some(" and more, which `--json` lists"));
    last_file.map(|_| text)
}

fn files_of(bucket: &Bucket) -> Vec<String> {
    let label = match bucket.reduced {
        _ if bucket.key.flaky => "case, which does not always fail",
        Reduced::Fully => "reduced case",
        Reduced::Partly => "partly reduced case",
        Reduced::NotYet | Reduced::Refused => "case, not reduced",
    };
    let case = best_case(&bucket.folder).ok().flatten();
    let case = case.map(|path| format!("{label}: {}", path.display()));
    let report = format!("bug report: {}", bucket.folder.join("report.md").display());
    let others = bucket.folder.join("others");
    let shared = others.exists().then(|| {
        format!(
            "those are of the first case that failed like this; later ones are in {}",
            others.display()
        )
    });
    case.into_iter().chain([report]).chain(shared).collect()
}

pub(super) fn as_json(request: &Request, checked: &Checked, elapsed: Duration) -> String {
    let Checked { ruling, survey, passed, failed, .. } = checked;
    let (reason, place) = match ruling {
        Ruling::Agrees => (None, None),
        Ruling::NothingToCompare => (Some("it has no output to compare".into()), None),
        Ruling::Target(failure) => (Some(failure.to_string()), None),
        Ruling::Invalid(it) | Ruling::Undefined(it) | Ruling::Inconclusive(it) => {
            (Some(it.why.clone()), it.place.as_ref())
        }
    };
    let remark = |it: &Remark| {
        json!({
            "kind": it.topic,
            "message": it.message,
            "file": it.place.as_ref().map(|it| &it.file),
            "line": it.place.as_ref().map(|it| it.line),
            "inputs": it.inputs,
        })
    };
    json!({
        "verdict": ruling.name(),
        "reason": reason,
        "file": place.map(|it| &it.file),
        "line": place.map(|it| it.line),
        "inputs": survey.inputs,
        "usable": survey.usable,
        "conclusive": passed + failed,
        "failed": failed,
        "diagnostics": Vec::from_iter(survey.remarks.iter().map(remark)),
        "statements": survey.statements,
        "statements_never_run": survey.statements_never_run,
        "never_ran": survey.never_ran,
        "buckets": Vec::from_iter(checked.buckets.iter().map(bucket_as_json)),
        "target": request.target.name(),
        "version": checked.version,
        "target_env": survey.target_env,
        "seed": request.seed,
        "seconds": elapsed.as_secs_f64(),
    })
    .to_string()
}

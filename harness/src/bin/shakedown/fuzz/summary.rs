//! What `shakedown fuzz` prints at its end.

use serde_json::json;
use shakedown_campaign::{Bucket, FindingStatus, Reduced, Summary, Tally, Undecided};
use shakedown_report::{Ending, TestResult};
use shakedown_targets::Target;

use super::corpus;
use crate::results::{WHOLE_RUN, bucket_as_json, reasons_as_json};
use crate::{firings, printable};

/// One line, which also shows the progress.
pub(super) fn tally(summary: &Summary) -> String {
    let Summary { tally: Tally { programs, conclusive, edits, .. }, buckets, elapsed, .. } =
        summary;
    let seconds = elapsed.as_secs_f64();
    let rate = if seconds > 0.0 { *programs as f64 / seconds } else { 0.0 };
    let share = 100.0 * *conclusive as f64 / (*programs).max(1) as f64;
    let plural = if buckets.len() == 1 { "" } else { "s" };
    let only_compiled = match summary.tally.only_compiled {
        0 => String::new(),
        count => format!("{count} only compiled, "),
    };
    let edits = match edits.applied + edits.refused {
        0 => String::new(),
        all => format!("{all} edits ({:.1}% applied), ", 100.0 * edits.applied as f64 / all as f64),
    };
    let new = match new_findings(summary) {
        new if new == buckets.len() => String::new(),
        new => format!(" ({new} new)"),
    };
    format!(
        "{programs} programs in {seconds:.1} s ({rate:.0} a second), \
         {conclusive} conclusive ({share:.1}%), {only_compiled}{edits}{} finding{plural}{new}",
        buckets.len()
    )
}

fn new_findings(summary: &Summary) -> usize {
    summary.buckets.iter().filter(|bucket| bucket.status() == FindingStatus::New).count()
}

fn unsorted_cases(summary: &Summary) -> u64 {
    summary.buckets.iter().filter(|bucket| bucket.is_unsorted).map(Bucket::count).sum()
}

fn describe(bucket: &Bucket) -> String {
    let mut marks = Vec::new();
    marks.extend(bucket.key.flaky.then_some("flaky"));
    marks.extend(match bucket.status() {
        FindingStatus::New => None,
        FindingStatus::Known => Some("known"),
        FindingStatus::Unconfirmed => Some("did not fail again, so it does not count"),
    });
    marks.extend(bucket.is_unsorted.then_some("unsorted, so it may be several bugs"));
    marks.extend(match bucket.reduced {
        Reduced::Fully => None,
        Reduced::Partly => Some("partly reduced"),
        Reduced::NotYet | Reduced::Refused => Some("not reduced"),
    });
    let features = bucket.key.features.as_ref().map(|it| format!("  features: {it}\n"));
    format!(
        "{}\n{}{}  cases: {}, first at seed {}{}\n  {}\n\n",
        bucket.failure,
        features.unwrap_or_default(),
        corpus::origins(bucket),
        bucket.count(),
        bucket.seed,
        marks.iter().flat_map(|mark| ["; ", mark]).collect::<String>(),
        bucket.folder.display()
    )
}

pub(super) fn as_text(summary: &Summary) -> String {
    let mut buckets: Vec<_> = summary.buckets.iter().collect();
    // What matters most is nearest to the prompt.
    buckets.sort_by_key(|bucket| bucket.status());
    let mut text: String = buckets.into_iter().map(describe).collect();
    if let unsorted @ 1.. = unsorted_cases(summary) {
        text += &format!(
            "cases left unsorted: {unsorted}; the same command with `--count 0 --reduce-share 100` \
             goes on with them\n"
        );
    }
    if let cut_short @ 1.. = summary.cut_short.len() {
        text += &format!("slow cases cut short, as hangs took too much time: {cut_short}\n");
    }
    text += &corpus::as_text(summary);
    for (target, reasons) in &summary.tally.reasons {
        text += &format!("neither passed nor failed on {target}: {}{reasons}\n", reasons.cases);
    }
    text.extend(firings::as_text(&summary.tally.passes).map(|line| line + "\n"));
    printable(&(text + &tally(summary)))
}

/// With the target's commonest reasons for not deciding.
pub(super) fn explain(Undecided { target, why }: &Undecided, summary: &Summary) -> String {
    let reasons = summary.tally.reasons.get(target).map(ToString::to_string);
    format!("cannot vouch for {target}: {why}{}", reasons.unwrap_or_default())
}

/// One for each bucket and each doubt, one for each target's skipped cases, and one that passes for
/// each target that has neither a bucket nor a doubt.
pub(super) fn as_results(
    summary: &Summary,
    targets: &[Target],
    all_known: bool,
) -> Vec<TestResult> {
    let of_bucket = |bucket: &Bucket| {
        let name = bucket.folder.file_name().unwrap_or_default().display().to_string();
        let ending = match bucket.status() {
            FindingStatus::New if !all_known => {
                Ending::Failed { kind: bucket.failure.kind.name(), text: describe(bucket) }
            }
            FindingStatus::New => Ending::Skipped { why: "added to the baseline".into() },
            other => Ending::Skipped { why: other.name().into() },
        };
        TestResult { target: bucket.key.target.clone(), name, ending }
    };
    let is_clean = |target: &&Target| {
        summary.buckets.iter().all(|it| it.target != **target)
            && summary.undecided.iter().all(|it| it.target != target.name())
    };
    let undecided = summary.undecided.iter().map(|it| TestResult {
        target: it.target.clone(),
        name: WHOLE_RUN.into(),
        ending: Ending::Undecided { why: explain(it, summary) },
    });
    let skipped = summary.tally.reasons.iter().map(|(target, reasons)| TestResult {
        target: target.clone(),
        name: "neither passed nor failed".into(),
        ending: Ending::Skipped { why: format!("cases: {}{reasons}", reasons.cases) },
    });
    let clean = targets.iter().filter(is_clean).map(|target| TestResult {
        target: target.name().to_owned(),
        name: "no findings".into(),
        ending: match summary.tally.programs {
            0 => Ending::Skipped { why: "no case has run".into() },
            _ => Ending::Passed,
        },
    });
    summary
        .buckets
        .iter()
        .map(of_bucket)
        .chain(undecided)
        .chain(clean)
        .chain(skipped)
        .chain(corpus::as_results(summary))
        .collect()
}

pub(super) fn as_json(summary: &Summary, interrupted: bool) -> String {
    let buckets = summary.buckets.iter().map(bucket_as_json);
    let undecided =
        summary.undecided.iter().map(|it| json!({ "target": it.target, "why": it.why }));
    json!({
        "programs": summary.tally.programs,
        "conclusive": summary.tally.conclusive,
        "only_compiled": summary.tally.only_compiled,
        "reasons": reasons_as_json(&summary.tally),
        "undecided": undecided.collect::<Vec<_>>(),
        "damaged": summary.damage,
        "corpus": corpus::as_json(summary),
        "edits": summary.tally.edits.applied + summary.tally.edits.refused,
        "edits_applied": summary.tally.edits.applied,
        "findings": summary.buckets.len(),
        "new_findings": new_findings(summary),
        "unsorted": unsorted_cases(summary),
        "cut_short": summary.cut_short,
        "seconds": summary.elapsed.as_secs_f64(),
        "seconds_reducing": summary.reducing.as_secs_f64(),
        "seed": summary.first_seed,
        "interrupted": interrupted,
        "passes": firings::as_json(&summary.tally.passes),
        "buckets": buckets.collect::<Vec<_>>(),
    })
    .to_string()
}

//! Re-runs, buckets, baselines and bug reports, on a compiler that is a mock.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::tools::MOCK;
use crate::{Folder, Ran};

/// It counts its runs, and then does what the variable `BUG` says.
const COMPILER: &str = r#"
echo >>runs
runs=$(wc -l <runs)
case $BUG in
first) [ "$runs" = 1 ] && kill -SEGV $$ ;;
odd) [ $((runs % 2)) = 1 ] && kill -SEGV $$ ;;
stall) [ "$runs" = 1 ] && sleep 600 ;;
slow) sleep 4 ;;
hang) sleep 600 ;;
message) printf 'Assertion ``` | # "\033 failed\n'; kill -ABRT $$ ;;
*) grep -q -e "$BUG" "$1" && kill -SEGV $$ ;;
esac
exit 0
"#;

fn mock() -> Folder {
    let config = format!("{MOCK}check = ['./tool', '{{input}}', \"it's $(exit)\"]");
    Folder::with_tool(&config, COMPILER, &[])
}

impl Folder {
    fn campaign(&self, bug: &str, options: &str) -> Ran {
        let arguments = format!("fuzz --target mock --seed 1 --jobs 1 {options}");
        self.command(&arguments).env("BUG", bug).output().unwrap().into()
    }

    /// The summary of a campaign of small programs.
    #[track_caller]
    fn summary(&self, bug: &str, options: &str, status: i32) -> Value {
        let options = format!("--profile const --timeout 1h --reduce-time 1h --json {options}");
        self.campaign(bug, &options).exits(status).json_lines().remove(0)
    }

    fn folders_in(&self, parent: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path().join("shakedown-out").join(parent));
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn file_of(&self, bucket: &Value, name: &str) -> String {
        self.read(&format!("{}/{name}", bucket["folder"].as_str().unwrap()))
    }

    fn finding(&self, bucket: &Value) -> Value {
        serde_json::from_str(&self.file_of(bucket, "finding.json")).unwrap()
    }
}

#[track_caller]
fn only_bucket(summary: &Value) -> &Value {
    let [bucket] = &summary["buckets"].as_array().unwrap()[..] else { panic!("{summary}") };
    bucket
}

#[test]
fn a_failure_counts_only_if_it_happens_again() {
    for (bug, status, standing) in [("first", 0, "unconfirmed"), ("odd", 1, "new")] {
        let folder = mock();
        let summary = folder.summary(bug, "--count 1", status);
        let bucket = only_bucket(&summary);
        assert!(bucket["flaky"] == true && bucket["status"] == standing, "{bucket}");
        assert_eq!(folder.finding(bucket)["flaky"], true);
        assert!(folder.file_of(bucket, "report.md").contains("**Flaky:**"));
    }
}

#[test]
fn a_stalled_or_slow_case_is_no_hang() {
    for bug in ["stall", "slow"] {
        let folder = mock();
        let ran = folder.campaign(bug, "--profile const --count 1 --timeout 3s");
        let ran = ran.exits(2).says("1 skip: running a shader");
        assert!(ran.stdout.contains(" 0 findings"), "{}", ran.stdout);
        assert_eq!(folder.read("runs").len(), 2, "the first run passes the limit");
    }
}

#[test]
fn bugs_with_one_signal_get_a_bucket_each() {
    let folder = mock();
    let options =
        "--profile basic --count 8 --timeout 1h --reduce-time 1h --reduce-share 100 --json";
    for (bug, feature) in [("switch", "switch"), ("<<", "shift")] {
        let summary = folder.campaign(bug, options).exits(1).json_lines().remove(0);
        let bucket = only_bucket(&summary);
        assert!(bucket["count"].as_u64() > Some(1) && bucket["reduced"] == "fully", "{bucket}");
        assert!(bucket["features"].as_array().unwrap().contains(&feature.into()), "{bucket}");
        assert_eq!(folder.finding(bucket)["count"], bucket["count"]);
        assert!(folder.file_of(bucket, "reduced.shader_test").lines().count() < 20);
    }
    assert_eq!((folder.folders_in("findings").len(), folder.folders_in("waiting").len()), (2, 0));
}

#[test]
fn a_frequent_bug_is_reduced_a_few_times_and_no_case_is_lost() {
    let folder = mock();
    let summary = folder.summary("main", "--count 12 --reduce-share 1", 1);
    let waiting = folder.folders_in("waiting").len();
    assert!(waiting >= 6 && summary["unsorted"] == waiting, "{summary}");
    let buckets = summary["buckets"].as_array().unwrap();
    let unsorted = buckets.iter().find(|bucket| bucket["unsorted"] == true).unwrap();
    assert_eq!(folder.finding(unsorted)["seeds"].as_array().unwrap().len(), waiting);

    let summary = folder.summary("main", "--count 0 --reduce-share 100", 1);
    assert_eq!(folder.finding(only_bucket(&summary))["count"], 12);
    assert_eq!((folder.folders_in("findings").len(), folder.folders_in("waiting").len()), (1, 0));
}

#[test]
fn a_frequent_hang_is_cut_short() {
    let options = "--profile const --count 3 --timeout 3s --reduce-time 0 --json";
    let summary = mock().campaign("hang", options).exits(1).json_lines().remove(0);
    assert_eq!(
        (&only_bucket(&summary)["count"], &summary["cut_short"]),
        (&json!(1), &json!([2, 3]))
    );
}

#[test]
fn a_baseline_excuses_its_buckets_and_no_others() {
    let folder = mock();
    let path = folder.path().join("known.toml");
    let status = |bug, options: &str, exit| {
        let options = format!("--count 1 --baseline known.toml {options}");
        only_bucket(&folder.summary(bug, &options, exit))["status"].clone()
    };
    assert_eq!(status("message", "--update-baseline", 0), "new");
    let edited = format!("\u{feff}# Ours.\n{}", folder.read("known.toml").trim_end());
    fs::write(&path, edited.replace('\n', "\r\n")).unwrap();
    assert_eq!(status("message", "", 0), "known");
    assert_eq!(status("main", "", 1), "new");
    status("main", "--update-baseline", 0);
    let text = folder.read("known.toml");
    assert!(text.starts_with("# Ours.\r\n") && text.matches("\r\n[[known]]\r\n").count() == 2);
    assert_eq!(status("main", "--update-baseline --out fresh", 0), "known");
    assert_eq!(folder.read("known.toml"), text);
    assert_eq!(status("vec", "", 1), "new", "the signature alone excuses nothing");

    let options = "--profile const --count 1 --reduce-time 0 --baseline known.toml";
    assert!(folder.campaign("main", options).exits(1).stdout.contains("unsorted"));
    for (text, error) in [
        ("", "format_version"),
        ("format_version = 2\nlater = 1", "format 2"),
        ("format_version = 1\n[[known]]\ntarget = 'a'\nsignature = 'b'\nfeature = []", "line 5"),
    ] {
        fs::write(&path, text).unwrap();
        folder.campaign("main", options).exits(2).says("known.toml").says(error);
    }
}

#[test]
fn a_report_quotes_its_text_and_its_command_fails() {
    let folder = mock();
    let summary = folder.summary("message", "--count 2", 1);
    let bucket = only_bucket(&summary);
    assert!(bucket["features"].is_null() && bucket["count"] == 2, "{bucket}");
    let report = folder.file_of(bucket, "report.md");
    assert!(report.contains("`mock 1.0`") && !report.contains('\x1b'), "{report}");
    assert!(report.contains("````text\nit ended with signal: 6 (SIGABRT)"), "{report}");
    assert!(report.contains(&folder.file_of(bucket, "reduced.shader_test")), "{report}");

    let block = |start| report.split(start).nth(1).unwrap().split("\n```\n").next().unwrap();
    fs::write(folder.path().join("shader0.comp"), block("`shader0.comp`:\n\n```text\n")).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", block("```sh\n")]).env("BUG", "message").current_dir(folder.path());
    assert!(shell.output().unwrap().stdout.starts_with(b"Assertion"), "{report}");
}

/// `finding.json` as the first release writes it.
const FIRST_FORMAT: &str = r#"{
  "format_version": 1,
  "target": "mock",
  "target_version": "mock 0.9",
  "kind": "crash",
  "step": "compile",
  "signature": "crash in compile: signal: # (SIGSEGV)",
  "detail": "it ended with signal: 11 (SIGSEGV): no message",
  "profile": "const",
  "seeds": [
    1,
    77
  ],
  "count": 5
}
"#;

#[test]
fn a_folder_of_the_first_release_stays_whole() {
    const BUCKET: &str = "shakedown-out/findings/mock-crash-compile-4c0f4118";
    let files =
        [("finding.json", FIRST_FORMAT), ("original.shader_test", "old"), ("failure.txt", "old")];
    let folder = mock();
    fs::create_dir_all(folder.path().join(BUCKET)).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(BUCKET).join(name), text).unwrap();
    }
    folder.summary("main", "--count 1", 1);
    for (name, text) in files {
        assert_eq!(folder.read(&format!("{BUCKET}/{name}")), text);
    }

    let options = "--profile const --count 2 --reduce-time 0 --json";
    let summary = folder.campaign("main", options).exits(1).json_lines().remove(0);
    let mut expected: Value = serde_json::from_str(FIRST_FORMAT).unwrap();
    (expected["count"], expected["seeds"]) = (json!(7), json!([1, 77, 2]));
    let mut finding = folder.finding(only_bucket(&summary));
    finding.as_object_mut().unwrap().remove("runs").unwrap();
    assert_eq!(finding, expected);
}

//! Campaigns that are killed, run out of space, share a folder, or are split into shards.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::tools::MOCK;
use crate::{Folder, Ran, interrupt};

/// It has two bugs. At its run `KILL_AT` it waits for `PAUSE` seconds and kills the campaign.
const COMPILER: &str = r#"
echo >>runs
if [ "$(wc -l <runs)" = "$KILL_AT" ]; then sleep "$PAUSE"; kill -KILL "$(cat pid)"; exit 0; fi
grep -q dmat "$1" && kill -SEGV $$
echo 'it is too hard'; exit 1
"#;

const CAMPAIGN: &str = "fuzz --target mock --profile const --seed 1 --count 6 --jobs 1 \
    --timeout 1h --reduce-time 1h --reduce-share 100 --json";

fn mock() -> Folder {
    Folder::with_tool(&format!("{MOCK}check = ['./tool', '{{input}}']"), COMPILER, &[])
}

impl Folder {
    /// Runs the campaign in the process of a shell, after `preparation`.
    fn campaign_after(&self, preparation: &str, options: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{preparation}; exec \"$0\" {CAMPAIGN} {options}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_shakedown")]).current_dir(self.path());
        shell
    }

    /// What must not depend on how the campaign was run.
    fn outcome_of(&self, folders: &str) -> Value {
        let merged = self.run(&format!("report {folders} --json")).exits(0).json_lines().remove(0);
        let essence = |bucket: &Value| {
            let mut seeds: Vec<u64> = serde_json::from_value(bucket["seeds"].clone()).unwrap();
            seeds.sort();
            let fields = ["signature", "features", "count", "reduced"].map(|name| &bucket[name]);
            json!([fields, seeds])
        };
        let buckets: Vec<_> = merged["buckets"].as_array().unwrap().iter().map(essence).collect();
        json!({ "programs": merged["programs"], "buckets": buckets })
    }
}

/// The programs of a summary, and the cases of each bucket.
fn counts(ran: Ran) -> (Value, Vec<String>) {
    let summary = ran.exits(1).json_lines().remove(0);
    let count = |bucket: &Value| format!("{} {}", bucket["signature"], bucket["count"]);
    let mut buckets: Vec<_> = summary["buckets"].as_array().unwrap().iter().map(count).collect();
    buckets.sort();
    (summary["programs"].clone(), buckets)
}

#[test]
fn however_a_campaign_is_run_it_finds_the_same() {
    let whole = mock();
    let summary = counts(whole.run(CAMPAIGN));
    let (outcome, runs) = (whole.outcome_of("shakedown-out"), whole.read("runs").len());
    assert_eq!((&outcome["programs"], summary.1.len()), (&json!(6), 2), "{outcome}");
    let resumes_alike = |folder: &Folder| {
        assert_eq!(counts(folder.run(&format!("{CAMPAIGN} --resume"))), summary);
        assert_eq!(folder.outcome_of("shakedown-out"), outcome);
    };

    // An ended run has nothing left to do, and ends as it did.
    resumes_alike(&whole);
    assert_eq!(whole.read("runs").len(), runs);

    // A pause lets it write a checkpoint first.
    for (kill_at, pause) in [(runs / 2, 0), (runs - 1, 3)] {
        let killed = mock();
        let preparation = format!("echo $$ >pid; export KILL_AT={kill_at} PAUSE={pause}");
        let status = killed.campaign_after(&preparation, "--resume").output().unwrap().status;
        assert_eq!(status.signal(), Some(9));
        resumes_alike(&killed);
    }

    // The first limit stops the campaign's own files, the second those for the tool.
    let full = mock();
    for (blocks, message) in [(0, "cannot write"), (2, "the environment is broken")] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        Ran::from(full.campaign_after(&limit, "--resume").output().unwrap()).exits(2).says(message);
    }
    resumes_alike(&full);

    let sharded = mock();
    for shard in 1..=2 {
        sharded.run(&format!("{CAMPAIGN} --shard {shard}/2 --out {shard}")).exits(1);
    }
    assert_eq!(sharded.outcome_of("2 1 ./1"), outcome);

    let shared = mock();
    let start = |shard| shared.command(&format!("{CAMPAIGN} --shard {shard}/2")).spawn().unwrap();
    for campaign in [1, 2].map(start) {
        Ran::from(campaign.wait_with_output().unwrap()).exits(1);
    }
    assert_eq!(shared.outcome_of("shakedown-out"), outcome);
}

#[test]
fn a_resumed_run_counts_its_own_failures_and_no_others() {
    let tool = "\n[ -e mended ] || kill -SEGV $$";
    let folder = Folder::with_tool(&format!("{MOCK}check = ['./tool', '{{input}}']"), tool, &[]);
    let fuzz = |options: &str| {
        folder.run(&format!("fuzz --target mock --profile const --reduce-time 0 --json {options}"))
    };
    let cases = |options| fuzz(options).exits(1).json_lines()[0]["buckets"][0]["count"].clone();

    // The first run fills the bucket's list of seeds.
    assert_eq!(cases("--seed 0 --count 102"), 102);
    assert_eq!(cases("--seed 0 --count 102 --resume"), 102);
    assert_eq!(cases("--seed 500 --count 3"), 3);
    fuzz("--count 0").exits(0);
    assert_eq!(cases("--count 3 --resume"), 3);
    assert_eq!(cases("--count 0 --resume"), 3);
    assert_eq!(cases("--count 1 --resume"), 3);

    fs::write(folder.path().join("mended"), "").unwrap();
    // This tool cannot run a program, so one that it accepts is a skip.
    fuzz("--seed 1 --count 2").exits(2).says("no case passed or failed");
    fuzz("--seed 1 --count 2 --resume").exits(2).says("resuming after 2 programs");

    let mut copy = Command::new("cp");
    copy.args(["-r", "shakedown-out", "copy"]).current_dir(folder.path()).status().unwrap();
    let merged = folder.outcome_of("shakedown-out copy");
    assert_eq!((&merged["programs"], &merged), (&json!(107), &folder.outcome_of("copy")));
}

#[test]
fn a_resumed_run_reduces_what_another_left_waiting() {
    let tool = "\nkill -SEGV $$";
    let folder = Folder::with_tool(&format!("{MOCK}check = ['./tool', '{{input}}']"), tool, &[]);
    for options in ["--seed 9 --reduce-time 0", "--seed 0 --reduce-time 0", "--resume"] {
        let fuzz = "fuzz --target mock --profile const --count 1 --reduce-share 100";
        folder.run(&format!("{fuzz} {options}")).exits(1);
    }
    assert_eq!(fs::read_dir(folder.path().join("shakedown-out/waiting")).unwrap().count(), 0);
}

#[test]
fn only_a_run_of_the_same_command_that_has_stopped_is_resumed() {
    let folder = Folder::with(&[]);
    let mut running = folder.command("fuzz --profile cfg --time 1h --jobs 1").spawn().unwrap();
    let mut headline = String::new();
    BufReader::new(running.stderr.as_mut().unwrap()).read_line(&mut headline).unwrap();
    folder.run("fuzz --profile cfg --resume").exits(2).says("runs/1 is still running");
    interrupt(&running);
    running.wait().unwrap();

    let resumed = folder.run("fuzz --profile cfg --resume --count 1 --jobs 1").exits(0);
    resumed.says(&format!("{}, resuming after", headline.trim_end()));
    for other in ["--profile const", "--profile cfg --seed 1", "--profile cfg --shard 2/2"] {
        let ran = folder.run(&format!("fuzz {other} --resume --count 0")).exits(0);
        assert!(!ran.stderr.contains("resuming"), "{other}");
    }

    let record = folder.path().join("shakedown-out/runs/1/run.json");
    fs::write(record, "{\"format_version\": 2}").unwrap();
    for command in ["fuzz --resume", "report shakedown-out"] {
        folder.run(command).exits(2).says("format 2, from a newer Shakedown");
    }
}

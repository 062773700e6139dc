//! A campaign with a baseline passes only if it has examined every failure.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::tools::MOCK;
use crate::{Folder, Ran, interrupt};

const SEGFAULT: &str = "format_version = 1\n[[known]]\ntarget = 'mock'\n\
    signature = 'crash in compile: signal: # (SIGSEGV)'\n";

/// It crashes on each pattern in the file `bugs`.
fn mock(bugs: &str, baseline: &str) -> Folder {
    let config = format!("{MOCK}check = ['./tool', '{{input}}']");
    let tool = "\ngrep -q -f bugs \"$1\" && kill -SEGV $$\nexit 0";
    Folder::with_tool(&config, tool, &[("bugs", bugs), ("known.toml", baseline)])
}

impl Folder {
    #[track_caller]
    fn gate(&self, options: &str, status: i32) -> Value {
        let fuzz = "fuzz --target mock --jobs 1 --timeout 1h --baseline known.toml --json";
        self.run(&format!("{fuzz} {options}")).exits(status).json_lines().remove(0)
    }

    fn put(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }
}

#[test]
fn a_new_bug_cannot_hide_behind_a_frequent_one() {
    let folder = mock("buffer", "format_version = 1\n");
    let options = "--profile const --seed 1 --count 8 --reduce-share 1 --reduce-time 1h";
    folder.gate(&format!("{options} --update-baseline"), 0);
    assert_eq!(folder.gate(options, 0)["unsorted"], 0);

    // Only the last case meets the new bug, and it has all the features of the old one.
    let text = |seed| folder.run(&format!("gen --profile const --seed {seed}")).exits(0).stdout;
    let (others, last): (String, _) = ((1..8).map(text).collect(), text(8));
    let mut calls = last.split_inclusive('(').filter_map(|it| it.rsplit([' ', '(']).nth(1));
    let is_own = |name: &&str| name.chars().all(char::is_alphabetic) && !others.contains(name);
    let call = calls.find(is_own).expect("it calls a builtin that no other does");
    let switch = format!("grep -qw {call} \"$1\" && echo '{call}(' >bugs\ngrep -q -f");
    folder.put("tool", &folder.read("tool").replace("grep -q -f", &switch));
    let summary = folder.gate(&format!("{options} --out second"), 1);
    assert!(summary["new_findings"] == 1 && summary["unsorted"] == 0, "{summary}");
}

#[test]
fn a_case_that_is_not_reduced_is_excused_only_by_name() {
    for baseline in [SEGFAULT.to_owned(), format!("{SEGFAULT}features = []\n")] {
        let folder = mock("buffer", &baseline);
        let options = "--profile const --seed 1 --reduce-time 0";
        folder.gate(&format!("{options} --count 2"), 1);
        folder.gate(&format!("{options} --count 2 --update-baseline"), 0);
        assert!(folder.read("known.toml").contains("cases = [\"const-1-"));
        folder.gate(&format!("{options} --count 2"), 0);
        folder.gate(&format!("{options} --count 2 --resume"), 0);
        folder.gate(&format!("{options} --count 3"), 1);
    }
}

#[test]
fn the_last_failure_is_examined_after_the_time_is_up() {
    let folder = mock("buffer", "format_version = 1\n");
    folder.gate("--profile const --seed 1 --count 1 --update-baseline", 0);
    let summary = folder.gate("--profile const --seed 1 --time 1ns --out second", 0);
    assert!(summary["programs"] == 1 && summary["buckets"][0]["status"] == "known", "{summary}");
}

#[test]
fn no_hang_is_cut_short() {
    let folder = mock("buffer", "format_version = 1\n");
    folder.put("tool", &folder.read("tool").replace("kill -SEGV $$", "sleep 600"));
    let fuzz = "fuzz --target mock --profile const --seed 1 --count 2 --jobs 1 --timeout 1100ms \
        --reduce-time 0 --baseline known.toml --json";
    assert_eq!(folder.run(fuzz).exits(1).json_lines()[0]["buckets"][0]["count"], 2);
}

#[test]
fn an_interrupt_before_a_failure_has_run_again_is_no_pass() {
    let config = format!("{MOCK}check = ['./tool', '{{input}}']");
    let tool = "\ngrep -q buffer \"$1\" || exit 0\n\
        [ -e failed ] && echo >again && sleep 600\n: >failed; kill -SEGV $$";
    let folder = Folder::with_tool(&config, tool, &[]);
    let again = folder.path().join("again");
    assert!(std::process::Command::new("mkfifo").arg(&again).status().unwrap().success());
    let fuzz = "fuzz --target mock --profile const --count 1 --timeout 1h";
    let child = folder.command(fuzz).spawn().unwrap();
    BufReader::new(fs::File::open(again).unwrap()).read_line(&mut String::new()).unwrap();
    interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).exits(2).says("interrupted before it ran again");
}

#[test]
fn a_damaged_bucket_is_reported_and_kept_and_blocks_nothing() {
    let folder = mock("buffer", "format_version = 1\n");
    let options = "--profile const --seed 1 --count 1";
    let summary = folder.gate(&format!("{options} --update-baseline"), 0);
    let bucket = summary["buckets"][0]["folder"].as_str().unwrap();
    folder.put(&format!("{bucket}/finding.json"), "{\"format_ver");
    let reduced = folder.read(&format!("{bucket}/reduced.shader_test"));
    let other = "--profile const --seed 2 --count 1 --reduce-time 0";
    assert!(folder.gate(other, 1)["damaged"][0].as_str().unwrap().contains(bucket));

    let report = folder.run("report shakedown-out --json").exits(0).says(bucket).json_lines();
    assert_eq!(report[0]["findings"], 1);
    assert!(folder.read("report.html").contains("Damaged"));
    // Its failure must not vanish from the run that found it.
    folder.gate(&format!("{options} --resume --reduce-time 0"), 2);

    folder.gate(&format!("{options} --update-baseline"), 0);
    let aside = bucket.replace("findings", "damaged") + "-1";
    assert_eq!(folder.read(&format!("{aside}/reduced.shader_test")), reduced);
}

#[test]
fn a_known_case_that_an_earlier_run_left_waiting_passes() {
    let folder = mock("buffer", "format_version = 1\n");
    let options = "--profile const --seed 1 --count 1";
    folder.gate(&format!("{options} --update-baseline --out first"), 0);
    folder.gate(&format!("{options} --reduce-time 0"), 1);
    // One job reduces the old case while the other meets it again.
    let fuzz = "fuzz --target mock --jobs 2 --timeout 1h --baseline known.toml";
    folder.run(&format!("{fuzz} {options}")).exits(0);
}

#[test]
fn a_resumed_run_does_not_forget_a_failure_whose_record_is_gone() {
    let folder = mock("buffer", "format_version = 1\n");
    let options = "--profile const --seed 1 --count 1 --resume";
    let bucket = folder.gate(options, 1)["buckets"][0]["folder"].as_str().unwrap().to_owned();
    fs::remove_file(folder.path().join(&bucket).join("finding.json")).unwrap();
    assert!(folder.gate(options, 2)["damaged"][0].as_str().unwrap().contains(&bucket));
}

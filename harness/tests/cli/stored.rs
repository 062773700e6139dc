//! What the first release stored opens whole. `stored/format-1` is as commit 0b0994a wrote it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::Folder;

const FUZZ: &str = "fuzz --target cc --profile const --jobs 1 --out night --timeout 1h --json";

fn stored() -> Folder {
    let (folder, from) = (Folder::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut copy = Command::new("cp");
    copy.arg("-r").arg(from.join("tests/stored/format-1/.")).arg(folder.path());
    assert!(copy.status().unwrap().success());
    folder
}

fn field_of_buckets(summary: &Value, field: &str) -> Value {
    summary["buckets"].as_array().unwrap().iter().map(|bucket| bucket[field].clone()).collect()
}

#[test]
fn a_campaign_folder_is_reported_whole() {
    let merged = stored().run("report night --json").exits(0).json_lines().remove(0);
    assert_eq!((&merged["programs"], &merged["damaged"]), (&json!(5), &json!([])));
    assert_eq!(field_of_buckets(&merged, "seeds"), json!([[3], [3], [1, 2, 5]]));
    assert_eq!(field_of_buckets(&merged, "features"), json!([["double", "matrix"], null, null]));
}

#[test]
fn its_run_resumes_and_its_waiting_case_is_sorted_into_the_baseline() {
    let folder = stored();
    let options = "--seed 1 --count 3 --resume --reduce-share 100 --baseline known.toml";
    let ran = folder.run(&format!("{FUZZ} {options}")).exits(0).says("resuming after 3 programs");
    let summary = ran.json_lines().remove(0);
    assert_eq!(field_of_buckets(&summary, "status"), json!(["known", "known"]));
    assert_eq!(folder.path().join("night/waiting").read_dir().unwrap().count(), 0);
}

#[test]
fn an_edit_script_passes() {
    assert_eq!(
        stored().run("test edits.cfg_test").exits(0).stdout,
        "1 passed, 0 failed, 0 skipped\n"
    );
}

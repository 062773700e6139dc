use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::{Folder, Ran, interrupt, signal};

#[test]
fn a_campaign_ends_with_its_summary() {
    let folder = Folder::with(&[]);
    let summary = folder.run("fuzz --seed 1 --count 9 --shard 1/2 --json").exits(0).json_lines();
    let [summary] = &summary[..] else { panic!("{summary:?}") };
    assert_eq!([&summary["programs"], &summary["conclusive"], &summary["findings"]], [5, 5, 0]);
    assert!(summary["seconds"].as_f64().unwrap() > 0.0);
    let pass = &summary["passes"]["dead-control-flow"];
    assert!(pass["fired"].as_u64() > Some(0) && pass["rules"]["single-trip"].is_u64(), "{pass}");

    let text =
        folder.run("fuzz --seed 1 --count 2 --target self --target reference").exits(0).stdout;
    let (fired, tally) = text.split_once('\n').unwrap();
    assert!(tally.starts_with("4 programs in ") && tally.ends_with("0 findings\n"), "{text}");
    assert!(fired.contains(" rules fired; never: "), "{text}");
}

#[test]
fn findings_make_it_exit_1() {
    // No case ends in a nanosecond.
    let ran = Folder::with(&[]).run("fuzz --seed 1 --count 1 --timeout 1ns --json").exits(1);
    assert_eq!(ran.json_lines()[0]["buckets"][0]["kind"], "timeout");
}

#[test]
fn an_interrupt_ends_it_with_a_summary() {
    let folder = Folder::with(&[]);
    let mut child = folder.command("fuzz --seed 1 --time 1h --json").spawn().unwrap();
    // The first line comes once the signal is handled.
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    interrupt(&child);
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0).says("interrupted");
    assert_eq!(ran.json_lines()[0]["interrupted"], true);
}

#[test]
fn a_signal_that_is_ignored_stays_so() {
    for name in ["HUP", "INT", "TERM"] {
        for (option, is_ignored) in [("--ignore-signal", true), ("--default-signal", false)] {
            let config = format!("{}check = ['./tool', '{{input}}']", crate::tools::MOCK);
            let tool = "\ngrep -q buffer \"$1\" || exit 0\nwhile [ -e hold ]; do sleep 0.02; done";
            let folder = Folder::with_tool(&config, tool, &[("hold", "")]);
            let mut command = Command::new("env");
            command.args([&format!("{option}={name}"), env!("CARGO_BIN_EXE_shakedown")]);
            command.args("fuzz --target mock --profile const --count 2 --json".split(' '));
            command.current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            signal(&child, name);
            if is_ignored {
                fs::remove_file(folder.path().join("hold")).unwrap();
            }
            let summary = Ran::from(child.wait_with_output().unwrap()).json_lines().remove(0);
            assert_eq!(summary["interrupted"], !is_ignored, "{name}");
            assert_eq!(summary["programs"], if is_ignored { 2 } else { 0 }, "{name}");
        }
    }
}

#[test]
fn generated_files_pass_and_fail_with_a_wrong_probe() {
    let folder = Folder::with(&[]);
    folder.run("gen --seed 5 --count 3 --profile compute --out made").exits(0);
    assert_eq!(folder.run("test made").exits(0).stdout, "3 passed, 0 failed, 0 skipped\n");
    let text = folder.read("made/compute-6.shader_test");
    assert_eq!(folder.run("gen --seed 6 --profile compute").exits(0).stdout, text);

    let (before, after) = text.rsplit_once(" == ").unwrap();
    let wrong = Folder::with(&[("wrong.shader_test", &format!("{before} != {after}"))]);
    for target in ["self", "reference"] {
        let ran = wrong.run(&format!("test . --json --target {target}")).exits(1);
        assert_eq!(ran.json_lines()[0]["status"], "fail");
    }
}

#[test]
fn gen_writes_edit_scripts_only_when_asked() {
    let folder = Folder::with(&[]);
    folder.run("gen --seed 1 --count 16 --out all").exits(0);
    let files = fs::read_dir(folder.path().join("all")).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.filter(|file| file.extension().unwrap() == "shader_test").count(), 16);
    folder.run("gen --seed 1 --profile cfg --out cfg").exits(0);
    folder.run("test cfg/cfg-1.cfg_test").exits(0);
}

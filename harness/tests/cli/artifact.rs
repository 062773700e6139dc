use shakedown_oracles::FuzzTarget;

use crate::Folder;

#[test]
fn an_artifact_of_any_target_becomes_a_test_that_replays() {
    for FuzzTarget { name, .. } in FuzzTarget::ALL {
        let artifact = format!("artifacts/{name}/crash-1");
        let folder = Folder::with(&[(&artifact, &"Any bytes at all will do. 0189".repeat(9))]);
        let written = folder.run(&format!("artifact {artifact}")).exits(0).stdout;
        assert!(written.starts_with(&format!("{artifact}.")), "{written}");
        let replayed = folder.run(&format!("test {written}")).exits(0).stdout;
        assert_eq!(replayed, "1 passed, 0 failed, 0 skipped\n", "{name}");
    }
}

#[test]
fn the_target_is_named_by_the_folder_or_by_an_option() {
    let folder = Folder::with(&[("crash-1", "void main() {}")]);
    folder.run("artifact crash-1").exits(2).says("--fuzz-target");
    folder.run("artifact crash-1 --fuzz-target source --out tests").exits(0);
    assert_eq!(folder.read("tests/crash-1.source_test"), "void main() {}");
}

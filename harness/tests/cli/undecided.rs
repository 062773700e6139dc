//! A run that checked nothing does not pass.

use crate::Folder;
use crate::tools::MOCK;

/// It takes so many generated programs, and calls the rest unsupported.
fn mock(supported: u32) -> Folder {
    let config = format!(
        "{MOCK}check = ['./tool', '{{input}}']\nlink = ['./tool', '{{input}}']\nunsupported = ['no licence']"
    );
    let tool = format!(
        "\ngrep -q 'shakedown breaks' \"$1\" || exit 0\necho >>runs\n\
         [ $(wc -l <runs) -le {supported} ] && echo error || echo 'no licence'\nexit 1"
    );
    Folder::with_tool(&config, &tool, &[])
}

const FUZZ: &str = "fuzz --target mock --profile invalid --seed 1 --jobs 1 --junit results.xml";

#[track_caller]
fn junit_error(folder: &Folder) -> String {
    let xml = folder.read("results.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(xml.contains("errors=\"1\"") && !xml.contains("no findings"), "{xml}");
    document.descendants().find(|it| it.has_tag_name("error")).unwrap().text().unwrap().into()
}

#[test]
fn a_campaign_that_decides_nothing_exits_2_for_any_of_its_targets() {
    let folder = mock(0);
    let ran = folder.run(&format!("{FUZZ} --count 3 --json")).exits(2).says("no licence");
    assert_eq!(ran.json_lines()[0]["reasons"]["mock"][0]["count"], 3);
    assert!(junit_error(&folder).contains("no licence"));
    folder.run(&format!("{FUZZ} --count 3 --resume")).exits(2).says("resuming");
    folder.run(&format!("{FUZZ} --count 3 --target self")).exits(2).says("cannot vouch for mock");
    folder.run("report shakedown-out").exits(0);
    assert!(folder.read("report.html").contains("no licence"));
}

#[test]
fn a_campaign_ends_when_its_target_stops_deciding() {
    let folder = mock(20);
    let ran = folder.run(&format!("{FUZZ} --count 1000 --json")).exits(2).says("stopped deciding");
    // The twenty, three among them that are for Vulkan and so skipped, and fifty more.
    assert_eq!(ran.json_lines()[0]["programs"], 73);
    assert!(junit_error(&folder).contains("no licence"));
}

#[test]
fn a_summary_names_the_target_and_says_why_cases_were_skipped() {
    let ran = mock(3).run(&format!("{FUZZ} --count 5")).exits(0).says("mock: mock 1.0");
    assert!(ran.stdout.contains("on mock: 2\n  2 skip, such as: "), "{}", ran.stdout);
}

#[test]
fn tests_that_are_all_skipped_exit_2() {
    let test = "[require]\nGLSL >= 4.50\nGL_NONE_such\n[compute shader]\nvoid main() {}\n";
    let folder = Folder::with(&[("a.shader_test", test), ("b.shader_test", test)]);
    let ran = folder.run("test . --junit results.xml").exits(2).says("2 skip, such as: the ext");
    assert!(ran.stdout.ends_with("0 passed, 0 failed, 2 skipped\n"));
    assert!(junit_error(&folder).contains("GL_NONE_such"));
    folder.run("test absent --junit results.xml").exits(2);
    assert_eq!(folder.read("results.xml"), "");
}

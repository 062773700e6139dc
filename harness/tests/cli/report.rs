//! The HTML page, and JUnit's XML.

use roxmltree::Document;
use serde_json::json;

use crate::Folder;
use crate::tools::{MOCK, PRODUCT};

const MARKUP: &str = "</pre><img src=x onerror='alert(1)'>\"&\u{1b}\u{ffff}]]>";

fn finding(seed: u64, features: &[&str]) -> String {
    let finding = json!({
        "format_version": 1, "target": MARKUP, "target_version": MARKUP, "kind": "wrong-code",
        "step": "run", "signature": MARKUP, "detail": MARKUP, "profile": MARKUP,
        "seeds": [seed], "count": 1, "features": features, "found": u64::MAX - seed,
    });
    finding.to_string()
}

#[test]
fn all_that_a_folder_holds_stays_text() {
    let graph = format!("\"a\" [label=\"{}\"]", MARKUP.replace('"', "\\\""));
    let folder = Folder::with(&[
        ("out/findings/<img>/finding.json", &finding(1, &[MARKUP])),
        ("out/findings/<img>/reduced.shader_test", &format!("// {MARKUP}\n{MARKUP}")),
        ("out/findings/<img>/failure.txt", &format!("@@ {MARKUP}\n+{MARKUP}")),
        ("out/findings/<img>/graph.dot", &graph),
        ("out/findings/<img>/report.md", MARKUP),
    ]);
    folder.run("report out").exits(0);
    let page = folder.read("report.html");
    assert!(!page.contains("<img") && !page.contains('\u{1b}'), "{page}");
    for part in ["\"comment\">// &lt;/pre&gt;&lt;img", "\"added\">+&lt;", "<svg class=\"graph\""] {
        assert!(page.contains(part), "no `{part}` in {page}");
    }
}

#[test]
fn buckets_that_are_alike_merge_under_the_first_and_show_the_smallest_case() {
    let folder = Folder::with(&[
        ("a/findings/1/finding.json", &finding(3, &["ldexp()", "loop"])),
        ("a/findings/1/reduced.shader_test", "small"),
        ("a/findings/2/finding.json", &finding(5, &["swap"])),
        ("b/findings/1/finding.json", &finding(2, &["ldexp()"])),
        ("b/findings/1/reduced.shader_test", "far larger"),
    ]);
    let merged = folder.run("report a b -o both.html --json").exits(0).json_lines().remove(0);
    let [first, second] = &merged["buckets"].as_array().unwrap()[..] else { panic!("{merged}") };
    assert_eq!([&first["features"], &second["features"]], [&json!(["ldexp()"]), &json!(["swap"])]);
    assert_eq!(first["folders"], json!(["a/findings/1", "b/findings/1"]));
    assert_eq!(first["count"], 2);
    let page = folder.read("both.html");
    assert!(page.contains("small") && !page.contains("far larger"));
}

#[test]
fn a_clean_campaign_shows_its_coverage() {
    let folder = Folder::with(&[]);
    folder.run("fuzz --seed 1 --count 3 --profile compute").exits(0);
    folder.run("report shakedown-out").exits(0);
    let page = folder.read("report.html");
    for part in ["Nothing was found", "of 3 sampled", "<span>loop</span>", "dead-control-flow"] {
        assert!(page.contains(part), "no `{part}` in {page}");
    }
}

/// The suite's counts of tests, failures and skips; and each case's name and the element in it.
fn read_junit(xml: &str) -> ([u32; 3], Vec<(String, String)>) {
    let document = Document::parse(xml).unwrap();
    let suite = document.root_element().first_element_child().unwrap();
    let counts = ["tests", "failures", "skipped"].map(|it| suite.attribute(it).unwrap().parse());
    let cases = suite.children().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let ending = case.first_element_child().map_or("", |node| node.tag_name().name());
        (case.attribute("name").unwrap().to_owned(), ending.to_owned())
    });
    (counts.map(Result::unwrap), cases.collect())
}

#[test]
fn test_writes_a_junit_case_for_each_file() {
    let folder = Folder::with(&[
        ("a<\"&.shader_test", PRODUCT),
        ("b.shader_test", &PRODUCT.replace("42", "41")),
        ("c.shader_test", &format!("{PRODUCT}texcoord {MARKUP}\n")),
    ]);
    folder.run("test . --junit results.xml").exits(1);
    let expected = [("a<\"&", ""), ("b", "failure"), ("c", "skipped")]
        .map(|(name, ending)| (format!("./{name}.shader_test"), ending.to_owned()));
    assert_eq!(read_junit(&folder.read("results.xml")), ([3, 1, 1], expected.into()));
}

#[test]
fn fuzz_writes_a_junit_failure_for_each_new_bucket() {
    let config = format!("{MOCK}check = ['./tool', '{{input}}']");
    let folder = Folder::with_tool(&config, "\nprintf '<\\033]]>'; exit 1", &[]);
    let campaign = "fuzz --target mock --target self --profile const --seed 1 --count 1 \
        --reduce-time 0 --junit results.xml";
    let known = "--baseline known.toml";
    for (options, status, counts) in [
        ("", 1, [2, 1, 0]),
        (&format!("{known} --update-baseline"), 0, [2, 0, 1]),
        (known, 0, [2, 0, 1]),
    ] {
        folder.run(&format!("{campaign} {options}")).exits(status);
        assert_eq!(read_junit(&folder.read("results.xml")).0, counts, "{options}");
    }
}

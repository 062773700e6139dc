//! `fuzz --corpus`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::Folder;
use crate::tools::{MOCK, PRODUCT, compile_test};

const FUZZ: &str = "fuzz --corpus in --timeout 1h --jobs 2";

fn compute(body: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 4) in;\n\
         layout(std430, binding = 0) buffer Io {{ uint v[4]; }};\n\
         void main() {{\n    uint i = gl_LocalInvocationIndex;\n    {body}\n}}\n"
    )
}

/// With a compiler that runs nothing, and crashes if the shell's `condition` holds.
fn mock(condition: &str, files: &[(&str, &str)]) -> Folder {
    let config = format!("{MOCK}check = ['./tool', '{{input}}']");
    let crash = "echo \"Assertion 'ok' failed\"; kill -ABRT $$";
    Folder::with_tool(&config, &format!("\nif {condition}; then {crash}; fi"), files)
}

impl Folder {
    #[track_caller]
    fn corpus(&self, options: &str, status: i32) -> Value {
        self.run(&format!("{FUZZ} --json {options}")).exits(status).json_lines().remove(0)
    }

    /// The cause and the file of each line.
    fn unused(&self) -> Vec<String> {
        let list = self.read("shakedown-out/runs/1/unused.tsv");
        let line = |line: &str| Vec::from_iter(line.split('\t').step_by(2)).join(" ");
        list.lines().skip(1).map(line).collect()
    }
}

/// A mutant may be dropped, but each seed tries one.
fn tried_mutants(summary: &Value) -> u64 {
    let dropped = summary["corpus"]["dropped"].as_object().unwrap().values();
    dropped.chain([&summary["corpus"]["mutants"]]).filter_map(Value::as_u64).sum()
}

#[test]
fn each_file_runs_once_and_each_seed_gives_a_mutant() {
    let shader =
        compute("v[i] = twice(v[i]) + STEP;").replace("void main", "#include <lib.h>\nvoid main");
    let shader = shader.replace("450\n", "450\n#extension GL_GOOGLE_include_directive : require\n");
    let folder = Folder::with(&[
        ("in/a/plain.comp", &shader),
        ("in/product.shader_test", PRODUCT),
        ("in/broken.comp", "nonsense"),
        ("include/lib.h", "uint twice(uint x) { return x * 2u; }\n"),
    ]);
    // The campaign folder lies in the corpus, and the second run must not take it in.
    for _ in 0..2 {
        let summary = folder.corpus("-I include -D STEP=3u --seed 77 --count 6 --out in/out", 0);
        let corpus = &summary["corpus"];
        assert_eq!((&corpus["files"], &corpus["originals"]), (&json!(3), &json!(2)), "{summary}");
        assert_eq!(tried_mutants(&summary), 6, "{summary}");
        assert!(summary["conclusive"].as_u64() > Some(4), "{summary}");
    }
    // One line for what each file gives, whichever of the workers has met it first.
    assert_eq!(folder.read("in/out/runs/1/corpus.jsonl").matches("{\"base\"").count(), 3);
}

#[test]
fn a_faulty_file_is_listed_by_its_cause_and_accuses_nobody() {
    let unlinked = "[require]\nGLSL >= 1.30\n[vertex shader]\nout vec4 c;\n\
        void main() { c = gl_Position = vec4(0); }\n[fragment shader]\nin vec3 c;\n\
        void main() { gl_FragColor = c.xyzz; }\n[test]\nlink success\n";
    let folder = mock(
        "true",
        &[
            ("in/README", "Our shaders."),
            ("in/common.glsl", "float half_of(float x) { return x / 2.0; }"),
            ("in/typo.comp", &compute("v[i] = j;")),
            ("in/unlinked.shader_test", unlinked),
            ("in/torn.shader_test", "[test]\nprobe ssbo int"),
            ("in/stray.comp", &compute("uint unset; v[i] = unset;")),
            ("in/zero.shader_test", &PRODUCT.replace("*= factor", "/= factor - 7")),
            ("in/wrong.shader_test", &PRODUCT.replace("== 42", "== 43")),
        ],
    );
    let ran = folder.run(&format!("{FUZZ} --target mock --junit results.xml")).exits(2);
    let ran = ran.says("no file of the corpus can be used").says("2 invalid, such as");
    assert!(folder.read("shakedown-out/runs/1/unused.tsv").contains("typo.comp\tline 6: "));
    assert!(ran.stdout.contains("0 used, 7 not used") && ran.stdout.contains("0 findings"));
    assert_eq!(
        folder.unused(),
        [
            "not-a-shader in/README",
            "no-stage in/common.glsl",
            "invalid in/typo.comp",
            "invalid in/unlinked.shader_test",
            "bad-test in/torn.shader_test",
            "undefined in/stray.comp",
            "undefined in/zero.shader_test",
            "reference-fails in/wrong.shader_test",
        ]
    );
    assert!(folder.read("results.xml").contains("errors=\"1\""));
    folder.run("report shakedown-out").exits(0);
    assert!(folder.read("report.html").contains("failed by the reference"));

    let empty = Folder::with(&[("in/README", "")]);
    empty.run(FUZZ).exits(2).says("found no shader or test in in");
}

#[test]
fn a_finding_is_reduced_and_names_its_file() {
    let shader = compute("v[i] += 2u;\n    v[i] = bitfieldReverse(v[i]);\n    v[i] *= 3u;");
    let folder = mock("grep -q bitfieldReverse \"$1\"", &[("in/sub/flip.comp", &shader)]);
    let options = "--target mock --count 1 --baseline known.toml";
    let ran = folder.run(&format!("{FUZZ} {options} --seed 4 --update-baseline")).exits(0);
    assert!(ran.stdout.contains("\n  from: in/sub/flip.comp\n"), "{}", ran.stdout);

    let merged = folder.run("report shakedown-out --json").exits(0).json_lines().remove(0);
    let bucket = &merged["buckets"][0];
    assert_eq!(bucket["origins"], json!([{ "seed": 4, "file": "in/sub/flip.comp" }]));
    let file = |name| folder.read(&format!("{}/{name}", bucket["folders"][0].as_str().unwrap()));
    assert!(file("report.md").contains("- Made from: `in/sub/flip.comp`"));
    assert!(!file("reduced.shader_test").contains("*="));
    assert!(folder.read("report.html").contains("<dt>from</dt><dd>in/sub/flip.comp</dd>"));

    let again = folder.corpus(&format!("{options} --seed 9 --reduce-time 0"), 0);
    assert_eq!(again["buckets"][0]["status"], "known");
}

#[test]
fn a_baseline_excuses_a_file_under_any_seed() {
    let config = format!("{MOCK}check = ['./tool', '{{input}}']");
    let folder = Folder::with_tool(&config, "\nkill -SEGV $$", &[("in/a.shader_test", PRODUCT)]);
    let options = "--target mock --count 1 --reduce-time 0 --baseline known.toml";
    folder.corpus(&format!("{options} --seed 1 --update-baseline"), 0);
    folder.corpus(&format!("{options} --seed 2"), 0);
    fs::write(
        folder.path().join("in/a.shader_test"),
        PRODUCT.replace("x *= factor", "x = factor * x"),
    )
    .unwrap();
    folder.corpus(&format!("{options} --seed 2"), 1);
}

#[test]
fn a_seed_gives_the_same_mutant_alone_in_a_shard_and_after_resuming() {
    let other = PRODUCT.replace("*= factor", "+= factor").replace("== 42", "== 13");
    let folder = mock(
        "cksum <\"$1\" >>seen; false",
        &[("in/a.shader_test", PRODUCT), ("in/b.shader_test", &other), ("in/c.comp", "nonsense")],
    );
    let seen = |runs: &[&str]| {
        let run = |options| folder.corpus(&format!("--target mock {options}"), 0);
        let programs = Vec::from_iter(runs.iter().map(|it| run(it)["only_compiled"].as_u64()));
        let seen = BTreeSet::from_iter(folder.read("seen").lines().map(String::from));
        fs::remove_file(folder.path().join("seen")).unwrap();
        (seen, programs)
    };
    let (whole, programs) = seen(&["--seed 10 --count 6 --out whole"]);
    assert!(whole.len() > 4, "{whole:?}");
    let (shards, parts) =
        seen(&["--seed 10 --count 6 --shard 1/2", "--seed 10 --count 6 --shard 2/2"]);
    assert_eq!((&shards, parts.into_iter().sum::<Option<u64>>()), (&whole, programs[0]));
    let (resumed, totals) = seen(&["--seed 10 --count 2 --out r", "--count 6 --out r --resume"]);
    assert_eq!((&resumed, totals[1]), (&whole, programs[0]));
    assert!(seen(&["--seed 15 --count 1"]).0.is_subset(&whole));
}

#[test]
fn a_finding_in_a_mutant_says_so() {
    let folder = mock("[ $(wc -c <\"$1\") -gt 200 ]", &[("in/a.shader_test", PRODUCT)]);
    let options = "--target mock --seed 1 --count 4 --reduce-time 0";
    let summary = folder.corpus(options, 1);
    let origin = &summary["buckets"][0]["origins"][0];
    assert!(
        origin["file"] == "in/a.shader_test" && origin["mutations"][0].is_string(),
        "{summary}"
    );
    let resumed = folder.run(&format!("{FUZZ} {options} --resume")).exits(1).says("resuming");
    assert!(resumed.stdout.contains("from: a mutant of in/a.shader_test ("), "{}", resumed.stdout);
}

#[test]
fn a_changed_corpus_is_not_resumed() {
    let shader = compute("#include \"body.h\"")
        .replace("450\n", "450\n#extension GL_GOOGLE_include_directive : require\n");
    let folder = Folder::with(&[("in/a.comp", &shader), ("in/body.h", "v[i] += 1u;\n")]);
    let resume = |options| folder.run(&format!("{FUZZ} --count 1 --resume {options}")).exits(0);
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    resume("");
    resume("").says("resuming after");
    write("in/body.h", "v[i] += 2u;\n");
    assert!(!resume("").says("in/body.h differs").stderr.contains("resuming"));
    write("in/a.comp", &shader.replace("x = 4", "x = 2"));
    resume("").says("runs/2 is not resumed").says("in/a.comp differs");
    write("in/b.comp", "");
    resume("").says("the names or sizes of its files");
    resume("-D A").says("runs/4 is not resumed");
}

#[test]
fn a_short_run_reads_little_of_a_large_corpus() {
    let names = Vec::from_iter((0..2000).map(|it| format!("in/{}/{it}.shader_test", it % 20)));
    let folder = Folder::with(&Vec::from_iter(names.iter().map(|name| (&**name, PRODUCT))));
    let summary = folder.corpus("--seed 5 --count 3", 0);
    assert_eq!((&summary["corpus"]["originals"], tried_mutants(&summary)), (&json!(3), 3));
    assert!(summary["corpus"]["targets"]["self"]["read"].as_u64() < Some(10), "{summary}");
}

#[test]
fn a_corpus_with_nothing_to_mutate_ends_after_its_files() {
    let (good, bad) = (compile_test("pass", "void main() {}"), compile_test("fail", "nonsense"));
    let folder = Folder::with(&[("in/good.frag", &good), ("in/bad.frag", &bad)]);
    assert_eq!(folder.corpus("--time 1h", 0)["conclusive"], 2);
    assert_eq!(folder.unused(), ["not-mutated in/bad.frag", "not-mutated in/good.frag"]);
}

#[test]
fn a_file_that_the_target_skips_is_not_used() {
    let for_vulkan = compute("v[i] += p.step;")
        .replace("void main", "layout(push_constant) uniform P { uint step; } p;\nvoid main");
    let folder = mock("false", &[("in/a.comp", &for_vulkan)]);
    folder
        .run(&format!("{FUZZ} --target mock"))
        .exits(2)
        .says("1 skipped by the target: in/a.comp");
}

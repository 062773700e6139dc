//! Chains of steps, and users' runners, as mocks. The built-in chains are in `translators.rs`.

use std::fs;

use crate::Folder;
use crate::tools::{MOCK, NO_VULKAN, PRODUCT};

/// `./tool NAME INPUT OUTPUT [JOB]` copies its input, unless that has a comment `NAME:FAULT`. With
/// a job it is a runner, which does what the one statement of `PRODUCT` would.
const TOOL: &str = r#"
name=$1 input=$2 output=$3 job=$4
[ -e "$name.broken" ] && { echo "no licence"; exit 1; }
text=$(tr -d '\0' <"$input")
case $text in
*$name:refuse*) echo "error: no \`name$$\` here"; exit 1 ;;
*$name:lack*) echo "sorry, to do"; exit 1 ;;
*$name:crash*) kill -SEGV $$ ;;
*$name:hang*) exec sleep 600 ;;
*$name:mute*) exit ;;
*$name:break*) touch "$name.broken"; exit 1 ;;
*$name:wrong*) edit='s/x \*= /x += /' ;;
*$name:rename*) edit='s/factor/other/g' ;;
*$name:undefined*) edit='s/x \*= /int unset; x = unset + /' ;;
*$name:vague*) edit='s/x \*= factor/x = int(float(x * factor * 3) \/ 3.0)/' ;;
*$name:set*) edit='s/binding/set = 1, &/' ;;
*$name:binding*) edit='s/binding = 0/binding = 9/' ;;
*$name:kind*) edit='s/) uniform/) readonly buffer/' ;;
*$name:spare*) edit='s/^void/layout(set = 1, binding = 9) buffer Spare { int y; }; &/' ;;
*$name:entry*) edit='s/main/main0/' ;;
*$name:size*) edit='s/layout(local_size_x = 1) in;//' ;;
*$name:body*) edit='s/void main() {/void f(); & f();/' ;;
*$name:server*) (while [ -e tool ]; do sleep 1; done) & ;;
*$name:invalid*) edit='s/x \*= /x = absent + /' ;;
esac
[ "$job" ] || exec sed "$edit" "$input" >"$output"
factor=7
while read -r word set binding element bytes; do
    case $word in
    storage) x=$((0x${bytes%??????})) place="$set $binding $element" ;;
    uniform) factor=$((0x${bytes%"${bytes#??}"})) ;;
    esac
done <"$job"
case $text in
*$name:idle*) ;;
*$name:short*) exec echo "storage $place 2a" >"$output" ;;
*$name:mark*) exec printf '\357\273\277storage %s 2a000000' "$place" >"$output" ;;
*$name:wide*) { printf '\377\376'; printf 'storage %s 2a000000' "$place" | sed 's/./&_/g' | tr _ '\0'; } >"$output"; exit ;;
*$name:echo*) exec cp "$job" "$output" ;;
*"x += "*) x=$((x + factor)) ;;
*) x=$((x * factor)) ;;
esac
printf 'storage %s %02x000000\n' "$place" $x >"$output"
"#;

/// Each step is `NAME INPUT OUTPUT`, and is a helper if its name starts with `help`.
fn config(steps: &[&str]) -> String {
    let mut config = format!(
        "[targets.mock]\nkind = 'chain'\nversion = ['echo', 'mock 1.0']\nvalidator = 'true'\n\
        unsupported = ['to do']\nenv = {{ {NO_VULKAN} }}\n"
    );
    for step in steps {
        let [name, input, output] = Vec::from_iter(step.split(' '))[..] else { panic!("{step}") };
        let job = if output == "buffers" { ", '{job}'" } else { "" };
        config += &format!(
            "[[targets.mock.steps]]\nname = '{name}'\ninput = '{input}'\noutput = '{output}'\n\
            command = ['./tool', '{name}', '{{input}}', '{{output}}'{job}]\nhelper = {}\n",
            name.starts_with("help")
        );
    }
    config
}

fn product_with(faults: &str) -> String {
    PRODUCT.replace("void main", &format!("// {faults}\nvoid main"))
}

/// Writes `right.spv`, which passes `PRODUCT`, and `wrong.spv`.
fn add_modules(folder: &Folder) {
    for (name, factor) in [("right", 7), ("wrong", 8)] {
        let shader = format!(
            "#version 450\nlayout(local_size_x = 1) in;\n\
            layout(std430, binding = 0) buffer Io {{ int x; }};\nvoid main() {{ x *= {factor}; }}"
        );
        fs::write(folder.path().join("a.comp"), shader).unwrap();
        folder
            .run(&format!("compile a.comp --target-env vulkan --emit spirv -o {name}.spv"))
            .exits(0);
    }
}

/// Each case has its faults, its status, and a part of its detail.
#[track_caller]
fn expect(steps: &[&str], cases: &[(&str, &str, &str)]) {
    let folder = Folder::with_bare_tool(&config(steps), TOOL, &[]);
    for (index, (faults, ..)) in cases.iter().enumerate() {
        let path = folder.path().join(format!("{index:02}.shader_test"));
        fs::write(path, product_with(faults)).unwrap();
    }
    let expected = Vec::from_iter(cases.iter().map(|case| (case.1, case.2)));
    folder.expect(". --target mock --timeout 4s", &expected);
}

#[test]
fn the_first_step_that_fails_is_blamed() {
    expect(
        &["one glsl glsl", "two glsl glsl"],
        &[
            ("", "pass", ""),
            ("one:rename", "pass", ""),
            ("one:server", "pass", ""),
            ("one:refuse", "fail", "rejected in one: error: no"),
            ("two:refuse", "fail", "rejected in two: error: no"),
            ("two:mute", "fail", "rejected in two: it reports success, but writes nothing"),
            ("two:lack", "skip", "two says: sorry, to do"),
            ("two:crash", "crash", "crash in two"),
            ("two:hang", "timeout", "timeout in two"),
            ("one:wrong two:crash", "fail", "wrong-code in one: line"),
            ("two:wrong", "fail", "wrong-code in two: line"),
        ],
    );
}

#[test]
fn a_chain_may_start_from_spirv() {
    for (second, status, part) in [
        ("cp $2 $3", "pass", ""),
        ("cp swapped.spv $3", "pass", ""),
        ("cp wrong.spv $3", "fail", "wrong-code in two"),
        ("echo garbage >$3", "fail", "invalid-spirv in two"),
    ] {
        let tool = format!("\ncase $1:$2 in two:*/input.spv) {second} ;; *) cp $2 $3 ;; esac");
        let config = config(&["one spirv spirv", "two spirv spirv", "three spirv spirv"]);
        let folder = Folder::with_bare_tool(&config, &tool, &[("a.shader_test", PRODUCT)]);
        add_modules(&folder);
        let mut swapped = fs::read(folder.path().join("right.spv")).unwrap();
        swapped.chunks_mut(4).for_each(<[u8]>::reverse);
        fs::write(folder.path().join("swapped.spv"), swapped).unwrap();
        folder.expect("a.shader_test --target mock", &[(status, part)]);
    }
}

#[test]
fn a_module_that_may_not_fit_reaches_no_runner() {
    // The last word is an instruction that the reader does not know.
    let tool = r"
case $1:$2 in
one:*/input.spv) cp unfit.spv $3; printf '\377\177\001\000' >>$3 ;;
one:*) cp $2 $3 ;;
*/trivial.spv) echo storage 0 0 0 2a000000 >$3 ;;
*) kill -SEGV $$ ;;
esac";
    let shader = "#version 450\nlayout(local_size_x = 1) in;\n\
        layout(binding = 9) buffer Io { int x; };\nvoid main() { x = 42; }";
    let config = config(&["one spirv spirv", "phone spirv buffers"]);
    let files = [("a.shader_test", PRODUCT), ("a.comp", shader)];
    let folder = Folder::with_bare_tool(&config, tool, &files);
    folder.run("compile a.comp --target-env vulkan --emit spirv -o unfit.spv").exits(0);
    folder.expect("a.shader_test --target mock", &[("inconclusive", "at binding 9")]);
}

#[test]
fn glsl_must_be_a_whole_program_with_the_interface_of_the_test() {
    expect(
        &["one glsl glsl"],
        &[
            ("one:spare", "pass", ""),
            ("one:set", "fail", "in set 1, where"),
            (
                "one:binding",
                "fail",
                "wrong-code in one: its output has a storage buffer at binding 9",
            ),
            ("one:kind", "fail", "where the test has a uniform buffer"),
            ("one:entry", "fail", "round-trip in one: its GLSL is no whole program"),
            ("one:size", "fail", "round-trip in one: its GLSL is no whole program"),
            ("one:body", "fail", "`f` is called but never defined"),
        ],
    );
}

#[test]
fn a_tool_that_is_too_slow_for_a_trivial_program_is_refused() {
    let command = format!("{MOCK}check = ['./tool', '{{input}}']");
    for config in [config(&["phone glsl buffers"]), command] {
        let folder = Folder::with_bare_tool(&config, "\nexec sleep 30", &[]);
        let ran = folder.run("fuzz --target mock --count 1 --timeout 300ms").exits(2);
        ran.says("is unusable: even on a trivial program").says("`--timeout`");
    }
}

#[test]
fn only_self_reports_on_the_passes() {
    let folder = Folder::with_bare_tool(&config(&["copy spirv spirv"]), "\ncp $2 $3", &[]);
    let has_fired = |target| {
        let fuzz = format!("fuzz --target {target} --profile const --seed 1 --count 3 --json");
        let summary = &folder.run(&fuzz).exits(0).json_lines()[0];
        summary["passes"].as_object().unwrap().values().any(|pass| pass["fired"] != 0)
    };
    assert!(has_fired("self") && !has_fired("mock"));
}

#[test]
fn the_report_on_an_edited_function_explains_its_numbers() {
    let tool = "\ncase $2 in */trivial.spv) cp $2 $3 ;; *) cp wrong.spv $3 ;; esac";
    let config = config(&["one spirv spirv"]).replace("'true'", "'./spirv-val'");
    let folder = Folder::with_bare_tool(&config, tool, &[]);
    add_modules(&folder);
    for name in ["spirv-val", "spirv-dis"] {
        std::os::unix::fs::symlink("/usr/bin/true", folder.path().join(name)).unwrap();
    }
    folder.run("fuzz --target mock --profile cfg --seed 1 --count 1 --reduce-time 0").exits(1);
    let report = read_finding(&folder, "report.md");
    assert!(
        report.contains("```text\ncfg_test") && report.contains("records its path"),
        "{report}"
    );
}

#[test]
fn edited_functions_run_after_a_chain_and_on_a_runner() {
    // It does the trivial job, and leaves the buffers of any other as they are.
    let tool = r#"
case $1:$2 in
copy:*) cp $2 $3 ;;
*/trivial.spv) echo storage 0 0 0 2a000000 >$3 ;;
*) grep ^storage $4 >$3 ;;
esac"#;
    let fuzz = "fuzz --target mock --profile cfg --seed 1 --count 3 --jobs 1 --reduce-time 0";
    Folder::with_bare_tool(&config(&["copy spirv spirv"]), tool, &[]).run(fuzz).exits(0);
    let folder =
        Folder::with_bare_tool(&config(&["copy spirv spirv", "idle spirv buffers"]), tool, &[]);
    let ran = folder.run(fuzz).exits(1);
    assert!(ran.stdout.contains("wrong-code in idle"), "{}", ran.stdout);
}

#[test]
fn glsl_that_the_reference_cannot_judge_accuses_nobody() {
    expect(
        &["one glsl glsl"],
        &[
            ("one:undefined", "inconclusive", "in the GLSL of one"),
            ("one:vague", "inconclusive", "in the GLSL of one"),
        ],
    );
}

/// With a chain of one step, and a glslang that does no more than `glslang`.
fn with_glslang(glslang: &str, step: &str, tool: &str) -> Folder {
    let path = format!("env = {{ PATH = '.:{}', ", std::env::var("PATH").unwrap());
    let config = config(&[step]).replace("env = { ", &path);
    let tool = format!("\ncase $0 in *glslangValidator) {glslang} ;; esac{tool}");
    let test = product_with("one:invalid");
    let folder = Folder::with_bare_tool(&config, &tool, &[("a.shader_test", &test)]);
    add_modules(&folder);
    std::os::unix::fs::symlink("tool", folder.path().join("glslangValidator")).unwrap();
    folder
}

#[test]
fn undefined_glsl_for_an_edited_function_is_wrong_if_a_second_run_fails() {
    let tool = r"
printf '#version 450\nlayout(local_size_x = 8) in;\nvoid main() { bool b; if (b) return; }' >$3";
    let fuzz = "fuzz --target mock --profile cfg --seed 1 --count 1 --reduce-time 0";
    let ran = with_glslang("exec cp wrong.spv $6", "one spirv glsl", tool).run(fuzz).exits(1);
    assert!(ran.stdout.contains("The reference says, in the GLSL of one"), "{}", ran.stdout);
    with_glslang("exit 127", "one spirv glsl", tool).run(fuzz).exits(2);
}

#[test]
fn glsl_is_invalid_only_if_glslang_says_so_too() {
    for (glslang, status, part) in [
        ("echo 'ERROR: 0:1: no'; exit 1", "fail", "round-trip in one: its GLSL is invalid"),
        ("exec cp right.spv $6", "pass", ""),
        ("exec cp wrong.spv $6", "fail", "as glslang compiles it, which may be at fault"),
        ("exit 0", "inconclusive", "has written no SPIR-V"),
        ("exit 127", "inconclusive", "no second opinion"),
    ] {
        let folder = with_glslang(glslang, "one glsl glsl", TOOL);
        folder.expect("a.shader_test --target mock", &[(status, part)]);
    }
}

#[test]
fn across_opaque_text_each_step_that_may_be_guilty_is_named() {
    expect(
        &["one glsl glsl", "out glsl text", "back text glsl"],
        &[
            ("", "pass", ""),
            ("one:wrong", "fail", "wrong-code in one: "),
            ("out:wrong", "fail", "wrong-code in out or back: "),
            ("back:wrong", "fail", "could not judge the `text` that out wrote"),
            ("out:refuse", "fail", "rejected in out: "),
            ("back:refuse", "fail", "rejected in out or back: "),
            ("back:crash", "crash", "crash in back: "),
        ],
    );
    expect(&["out glsl text"], &[("", "skip", "running `text`, with no runner")]);
}

#[test]
fn a_helper_is_not_under_test() {
    expect(
        &["help1 glsl glsl", "out glsl text", "help2 text glsl"],
        &[
            ("", "pass", ""),
            ("help1:refuse", "skip", "the helper help1 refuses it"),
            ("help1:crash", "inconclusive", "a helper has failed: crash in help1"),
            ("help1:wrong", "inconclusive", "a helper has failed: wrong-code in help1"),
            ("help1:hang", "inconclusive", "a helper has failed: timeout in help1"),
            ("help2:refuse", "skip", "the helper help2 refuses it"),
            ("help2:crash", "inconclusive", "a helper has failed: crash in help2"),
            ("out:crash", "crash", "crash in out"),
            ("out:wrong", "fail", "wrong-code in out or help2"),
        ],
    );
}

#[test]
fn a_runner_passes_only_by_returning_the_right_buffers() {
    expect(
        &["out glsl text", "phone text buffers"],
        &[
            ("", "pass", ""),
            (
                "out:wrong",
                "fail",
                "wrong-code in out or phone: line 14: `probe ssbo int 0 0 == 42`",
            ),
            ("phone:mark", "pass", ""),
            ("phone:wide", "pass", ""),
            ("phone:idle", "fail", "wrong-code in out or phone"),
            ("phone:mute", "inconclusive", "it lacks `storage 0 0 0`"),
            ("phone:short", "inconclusive", "line 1: it has 2 digits, not 8"),
            ("phone:echo", "inconclusive", "line 1: it is not `storage"),
            ("phone:refuse", "fail", "rejected in out or phone"),
            ("phone:crash", "crash", "crash in phone"),
            ("phone:hang", "timeout", "timeout in out or phone"),
        ],
    );
    let twice =
        PRODUCT.replace("compute 1 1 1", "compute 1 1 1\nuniform int factor 2\ncompute 1 1 1");
    let files = [
        ("a.shader_test", &*twice.replace("42", "84")),
        ("b.shader_test", &product_with("phone:idle").replace("42", "6").replace("r 7", "r 1")),
        ("c.shader_test", &PRODUCT.replace("42", "43")),
    ];
    Folder::with_bare_tool(&config(&["phone glsl buffers"]), TOOL, &files).expect(
        ". --target mock",
        &[
            ("pass", ""),
            ("inconclusive", "no buffer has changed"),
            ("fail", "reference fails it too"),
        ],
    );
}

#[test]
fn a_chain_that_fails_on_a_trivial_program_gives_no_verdict() {
    let steps = config(&["out glsl text", "phone text buffers"]);
    for (tool, why) in [
        ("\necho 'bad option'; exit 1", "rejected in out: bad option"),
        ("\n[ $1 = phone ] || cp $2 $3", "it lacks `storage 0 0 0`"),
        ("\ngrep ^storage $4 $2 -h >$3 || cp $2 $3", "`probe ssbo int 0 0 == 42` saw 6"),
    ] {
        let folder = Folder::with_bare_tool(&steps, tool, &[("a.shader_test", PRODUCT)]);
        folder.run("test . --target mock").exits(2).says("is unusable: the chain fails").says(why);
    }
    let test = product_with("out:break");
    let folder = Folder::with_bare_tool(&steps, TOOL, &[("a.shader_test", &test)]);
    folder.expect(". --target mock", &[("inconclusive", "no licence")]);
}

#[test]
fn steps_that_do_not_fit_are_refused_at_once() {
    let one = config(&["one glsl glsl"]);
    for (config, why) in [
        (config(&[]), "it needs `steps`"),
        (
            config(&["a glsl wgsl", "b msl spirv"]),
            "`a` writes `wgsl`, but the next step, `b`, reads",
        ),
        (config(&["a wgsl spirv"]), "a chain starts from `glsl` or `spirv`"),
        (config(&["a glsl buffers", "b buffers glsl"]), "it must be the last step"),
        (config(&["a glsl glsl", "a glsl glsl"]), "two steps are called `a`"),
        (config(&["help glsl glsl"]), "every step is a helper"),
        (config(&["a glsl spv"]), "is called `spirv`"),
        (config(&["a glsl SPIR-V"]), "a language is `glsl`, `spirv`"),
        (config(&["a glsl ../x"]), "a language is `glsl`, `spirv`"),
        (config(&["a/b glsl glsl"]), "step `a/b`: a name has"),
        (config(&["reference glsl glsl"]), "a step of Shakedown's own has this name"),
        (config(&["a glsl buffers"]).replace(", '{job}'", ""), "must have `{job}`"),
        (one.replace("'{output}'", "'-'"), "must have `{output}`"),
        (one.replace("'./tool'", "'{job}'"), "only a step that writes `buffers`"),
        (one.replace("helper", "assistant"), "unknown field `assistant`"),
        (one.replace("version = ['echo', 'mock 1.0']", ""), "it needs `version`"),
        (one.replace("'chain'", "'naga-wgsl'"), "takes no `steps`"),
    ] {
        Folder::with_bare_tool(&config, TOOL, &[]).run("fuzz --target mock").exits(2).says(why);
    }
}

#[test]
fn the_report_on_a_runner_has_its_job() {
    let tool = format!("\ncase $2 in */input.comp) exit 1 ;; esac{TOOL}");
    let folder = Folder::with_bare_tool(&config(&["phone glsl buffers"]), &tool, &[]);
    folder.run("fuzz --target mock --profile basic --seed 3 --count 1 --reduce-time 0").exits(1);
    let report = read_finding(&folder, "report.md");
    for part in ["shakedown-job 1\nlocal_size ", "./tool phone input.comp step1.txt job.txt\n"] {
        assert!(report.contains(part), "{report}");
    }
}

/// A file of the only bucket.
fn read_finding(folder: &Folder, name: &str) -> String {
    let mut buckets = fs::read_dir(folder.path().join("shakedown-out/findings")).unwrap();
    fs::read_to_string(buckets.next().unwrap().unwrap().path().join(name)).unwrap()
}

#[test]
fn a_finding_is_reduced_and_its_report_repeats_every_step() {
    let tool = format!("\ncase $1 in back) grep -q ' & ' $2 && exit 1 ;; esac{TOOL}");
    let config = config(&["out glsl text", "back text glsl"]);
    let config = config.replace("'{output}']", "'{output}', '', '$(touch x); y']");
    let folder = Folder::with_bare_tool(&config, &tool, &[]);
    folder.run("fuzz --target mock --profile basic --seed 3 --count 1 --jobs 1").exits(1);
    let read = |name| read_finding(&folder, name);
    assert!(read("reduced.shader_test").len() * 10 < read("original.shader_test").len());
    let report = read("report.md");
    let commands = "./tool out input.comp step1.text '' '$(touch x); y'\n\
        ./tool back step1.text step2.comp '' '$(touch x); y'\n";
    assert!(report.contains("rejected in out or back") && report.contains(commands), "{report}");
    assert!(!folder.path().join("x").exists());
}

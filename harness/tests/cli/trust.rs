//! When a tool's exit status is taken for a verdict, and what is kept of its crash.

use crate::Folder;
use crate::drivers::{TEST, expect};
use crate::tools::{MOCK, NO_VULKAN, PRODUCT, compile_test};

const CHECK: &str = "check = ['./tool', '{input}']";

fn checker(script: &str) -> Folder {
    Folder::with_bare_tool(&format!("{MOCK}{CHECK}"), script, &[])
}

#[test]
fn a_command_that_refuses_everything_is_an_error() {
    let spirv = "spirv = ['./tool', '{input}', '{output}']";
    let usage =
        "\n[ \"$1\" = --version ] || [ \"$1\" = --help ] || { echo 'Usage: tool'; exit 1; }";
    for (lines, script, said) in [
        (format!("{MOCK}{CHECK}"), usage, "Usage: tool"),
        (
            format!("{MOCK}check = ['true', '{{input}}']\nlink = ['./tool', '{{input}}']"),
            usage,
            "Usage",
        ),
        (format!("{MOCK}{spirv}"), usage, "Usage: tool"),
        (format!("{MOCK}{spirv}"), "\nexit 0", "It writes no SPIR-V"),
        ("[targets.mock]\nkind = 'spirv-opt'\nprogram = './tool'".into(), usage, "Usage: tool"),
    ] {
        let folder = Folder::with_bare_tool(&lines, script, &[]);
        let fuzz = folder.run("fuzz --target mock --profile invalid --count 1").exits(2);
        fuzz.says("does not take a trivial").says(said);
    }
}

#[test]
fn a_validator_must_be_there_and_take_a_valid_module() {
    let script = "\n[ \"$1\" = --version ] || { echo 'unknown option'; exit 1; }";
    for (validator, said) in [("./tool", "unknown option"), ("./absent", "spirv-tools")] {
        let config = crate::devices::target("mock", "vulkan", "", "");
        let config = config.replace("'true'", &format!("'{validator}'"));
        let folder = Folder::with_bare_tool(&config, script, &[("a.shader_test", PRODUCT)]);
        folder.run("test a.shader_test --target mock").exits(2).says(said);
    }
}

#[test]
fn a_refusal_counts_only_in_a_language_that_the_tool_takes() {
    let script = "\ncase $1 in *.comp) grep -q '310 es' \"$1\" && ! grep -q wrong \"$1\" ;; *) exit 1 ;; esac";
    let desktop = |result| compile_test(result, "wrong");
    let es = |result| desktop(result).replace("450", "310 es");
    let cases = [
        ("comp", &*es("fail"), "pass", ""),
        ("comp", &es("pass"), "fail", "rejected in compile"),
        ("frag", &es("fail"), "skip", "a trivial fragment shader with `#version 310 es`"),
        ("comp", &desktop("fail"), "skip", "a trivial compute shader with `#version 450`"),
        ("comp", &desktop("pass"), "skip", "refuses even"),
    ];
    expect(&checker(script), "mock", &cases);

    let extended = compile_test("fail", "#extension GL_ARB_gpu_shader5 : require")
        .replace("// [end", "// require_extensions: GL_ARB_gpu_shader5\n// [end");
    let cases = [("frag", &*extended, "skip", "`#extension GL_ARB_gpu_shader5 : require`")];
    expect(&checker("\n! grep -q '^#extension' \"$1\""), "mock", &cases);

    let crashes_on_the_rest = checker("\ngrep -q wrong \"$1\" && exit 1; kill -SEGV $$");
    expect(&crashes_on_the_rest, "mock", &[("frag", &desktop("fail"), "inconclusive", "SIGSEGV")]);
}

#[test]
fn only_a_verdict_passes_for_a_rejection() {
    let summary = "SUMMARY: AddressSanitizer: heap-use-after-free ir.c:9 in fold";
    let leak = "SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).";
    let test = compile_test("fail", "wrong");
    for (script, status, detail) in [
        ("./absent".into(), "inconclusive", "did not start, with exit status: 127"),
        ("./shakedown.toml".into(), "inconclusive", "did not start, with exit status: 126"),
        ("exit 124".into(), "timeout", "its wrapper ended it"),
        (format!("echo '{summary}'; echo ==1==ABORTING; exit 1"), "crash", summary),
        (format!("echo '{leak}'; exit 1"), "pass", ""),
    ] {
        let folder = Folder::with_tool(&format!("{MOCK}{CHECK}"), &format!("\n{script}"), &[]);
        expect(&folder, "mock", &[("frag", &test, status, detail)]);
    }
}

#[test]
fn a_link_whose_reflection_is_missing_does_not_pass() {
    let config = format!(
        "[targets.mock]\nkind = 'glslang'\nprogram = './tool'\nvalidator = 'true'\nenv = {{ {NO_VULKAN} }}"
    );
    let script = "\n[ \"$1\" = -V ] && printf '\\003\\002#\\007' >\"$6\"; exit 0";
    let test = "[require]\nGLSL >= 4.50\n[vertex shader]\nuniform B { int a; };\nvoid main() {}\n\
        [test]\n# shakedown expect uniform a offset=0\n";
    let folder = Folder::with_bare_tool(&config, script, &[]);
    expect(&folder, "mock", &[(TEST, test, "inconclusive", "no reflection")]);
}

#[test]
fn a_wrapper_changes_neither_the_detail_nor_the_signature_of_a_crash() {
    let finding = |crash: &str, wrapper: &str| {
        let folder = checker(&format!("\n{wrapper}"));
        std::fs::write(folder.path().join("crash"), crash).unwrap();
        let fuzz = "fuzz --target mock --profile invalid --seed 1 --count 1 --reduce-time 0 --json";
        let bucket = folder.run(fuzz).exits(1).json_lines()[0]["buckets"][0].clone();
        let detail = folder.read(&format!("{}/failure.txt", bucket["folder"].as_str().unwrap()));
        (bucket["signature"].as_str().unwrap().to_owned(), detail)
    };
    let assertion = r#"echo "cc: emit.c:7: emit: Assertion \`is_ok' failed."; echo Stack dump"#;
    for (words, signal, kept) in [
        (assertion, "ABRT", "is_ok' failed."),
        ("yes | head -c 3000000; echo 'out of registers'", "ABRT", "out of registers"),
        ("echo 'assertion x failed'; echo 'out of registers'", "ABRT", "out of registers"),
        ("echo 'Assertion op != Abort failed.'", "ABRT", "op != Abort"),
        ("echo compiling", "SEGV", "SIGSEGV"),
    ] {
        let crash = format!("{words}; kill -{signal} $$");
        let plain = finding(&crash, "exec sh ./crash");
        assert!(plain.0.contains(kept) && plain.1.contains(kept), "{plain:?}");
        let wrapped = finding(&crash, "sh ./crash\nstatus=$?; echo cleaning up; exit $status");
        assert_eq!(wrapped.0, plain.0);
        assert!(wrapped.1.contains(kept), "{wrapped:?}");
    }
}

#[test]
fn a_tool_that_breaks_partway_does_not_pass() {
    let test = compile_test("fail", "wrong");
    for (breakage, said) in
        [("exit 127", "did not start"), ("{ echo no licence; exit 1; }", "no licence")]
    {
        let folder = checker(&format!(
            "\necho >>runs; [ $(wc -l <runs) -gt 6 ] && {breakage}\n! grep -q 'wrong\\|breaks' \"$1\""
        ));
        for index in 0..9 {
            std::fs::write(folder.path().join(format!("{index}.frag")), &test).unwrap();
        }
        let ran = folder.run("test . --target mock --jobs 1").exits(2).says(said);
        assert!(!ran.stdout.contains("0 passed"), "{}", ran.stdout);
    }
}

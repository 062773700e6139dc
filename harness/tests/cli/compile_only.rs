//! A Vulkan target that only creates pipelines, and devices that can do no more.

use crate::Folder;
use crate::devices::{failing, listing, mock, mock_spirv_tools};
use crate::drivers::{RESOURCES, TEST, expect};
use crate::tools::PRODUCT;
use crate::vulkan::{AMBER, COMPUTING, DRAWING};

const OPTION: &str = "compile_only = true";
const CREATED: &str = "with `compile_only`: its pipeline was created";

#[test]
fn nothing_runs_and_nothing_passes() {
    let cases = [
        ("vkAllocateMemory_crash", "skip", CREATED),
        ("vkCreateComputePipelines_crash", "crash", "crash in vulkan-pipeline"),
        ("vkCreateComputePipelines_report", "crash", "reports an error: Bad operand: `Bad"),
        ("vkCreateComputePipelines_13", "fail", "rejected in vulkan-pipeline: at -O0"),
        ("vkCreateComputePipelines_4", "crash", "the device is lost"),
        ("vkCreateComputePipelines_1", "inconclusive", "out of memory"),
        ("vkQueueSubmit_crash", "skip", CREATED),
    ]
    .map(|(how, status, detail)| (failing(how), status, detail));
    let folder = mock("vulkan", OPTION, "");
    expect(&folder, "mock", &cases.each_ref().map(|it| (TEST, &*it.0, it.1, it.2)));
    let ran = folder.run("test a.shader_test --target mock").exits(0);
    assert!(ran.stdout.ends_with("0 passed, 0 failed, 1 skipped\n"), "{}", ran.stdout);
    // Here no pipeline is made at all.
    folder.run("test 5.shader_test --target mock").exits(2).says("no test passed or failed");
    assert!(listing(&folder).contains("4090 (only creates pipelines)"));
}

#[test]
fn a_campaign_counts_what_it_only_compiled() {
    let folder = mock("vulkan", OPTION, "");
    let fuzz = "fuzz --target mock --seed 1 --count 2 --jobs 1 --profile";
    let text = folder.run(&format!("{fuzz} basic")).exits(0).stdout;
    assert!(text.contains("0 conclusive (0.0%), 2 only compiled, 0 findings"), "{text}");
    for (command, count) in [(&*format!("{fuzz} cfg"), 2), ("report shakedown-out", 4)] {
        let summary = folder.run(&format!("{command} --json")).exits(0).json_lines().remove(0);
        assert!(summary["only_compiled"] == count && summary["conclusive"] == 0, "{summary}");
    }
}

#[test]
fn a_reported_error_is_a_finding_with_its_rule() {
    let error = r#", REPORT = "ACO ERROR:\n In file a.cpp:1\n Too many SGPRs: v1: %7 = v_add""#;
    let folder = mock("vulkan", OPTION, error);
    mock_spirv_tools(&folder);
    let fuzz = "fuzz --target mock --profile cfg --seed 1 --count 1 --reduce-time 0 --json";
    let bucket = folder.run(fuzz).exits(1).json_lines()[0]["buckets"][0].clone();
    let signature = bucket["signature"].as_str().unwrap();
    assert!(signature.ends_with("the driver reports an error: Too many SGPRs: _"), "{signature}");
    let report = folder.read(&format!("{}/report.md", bucket["folder"].as_str().unwrap()));
    for part in ["%7 = v_add", "`plain.spvasm`", OPTION, "shakedown test bug.cfg_test --target"] {
        assert!(report.contains(part), "no `{part}` in {report}");
    }
    assert!(report.contains("`plain.amber`") && !report.contains("amber -d"), "{report}");
}

#[test]
fn a_reported_error_is_reduced() {
    let folder = mock("vulkan", OPTION, "");
    let test = failing("vkCreateComputePipelines_report").replace("42;", "42; int spare = 1;");
    std::fs::write(folder.path().join("b.shader_test"), test).unwrap();
    folder.run("reduce b.shader_test --target mock --jobs 1 -o small.shader_test").exits(0);
    assert!(!folder.read("small.shader_test").contains("spare"));
    folder.expect("small.shader_test --target mock", &[("crash", "Bad operand")]);
}

#[test]
fn an_error_that_is_not_the_compilers_is_no_finding() {
    for variables in
        [", REPORT = 'VUID-1', REPORTER = 'Validation'", ", REPORT = 'VK_ERROR_OUT_OF_HOST_MEMORY'"]
    {
        mock("vulkan", OPTION, variables)
            .expect("a.shader_test --target mock", &[("skip", CREATED)]);
    }
}

#[test]
fn a_device_that_runs_nothing_needs_the_option() {
    for lines in ["", "compile_only = false"] {
        let folder = mock("vulkan", lines, ", IDLE = '1'");
        folder.run("fuzz --target mock").exits(2).says("a trivial shader wrong").says(OPTION);
    }
    mock("gl", OPTION, "").run("targets").exits(2).says("takes no `compile_only`");
}

#[test]
#[ignore = "needs Mesa and SPIRV-Tools"]
fn aco_compiles_with_no_gpu() {
    let entry = |name, kind, line| {
        format!(
            "[targets.{name}]\nkind = '{kind}'\ndevice = 'radv navi21'\n{line}\n\
            env = {{ RADV_FORCE_FAMILY = 'navi21', ACO_DEBUG = 'validateir,validatera' }}\n"
        )
    };
    let config = [
        entry("aco", "vulkan", OPTION),
        entry("null", "vulkan", ""),
        entry("opt", "spirv-opt", ""),
    ];
    let folder = Folder::with_tool(&config.concat(), "", &[]);
    expect(&folder, "aco", &[PRODUCT, RESOURCES].map(|test| (TEST, test, "skip", CREATED)));
    expect(&folder, "aco", &[COMPUTING, DRAWING].map(|test| (AMBER, test, "skip", CREATED)));
    let fuzz = "fuzz --seed 1 --count 2 --jobs 1 --timeout 60s --json --profile cfg --target";
    assert_eq!(folder.run(&format!("{fuzz} aco")).exits(0).json_lines()[0]["only_compiled"], 2);
    for target in ["null", "opt"] {
        folder.run(&format!("{fuzz} {target}")).exits(2).says("cannot run shaders").says(OPTION);
    }
}

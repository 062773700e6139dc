//! Cases for Vulkan on the target `vulkan`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::thread;

use crate::Folder;
use crate::devices::mock;
use crate::drivers::{RESOURCES, TEST, expect};

pub(crate) const AMBER: &str = "amber";
pub(crate) const COMPUTING: &str = include_str!("scripts/resources.amber");
pub(crate) const DRAWING: &str = include_str!("scripts/drawing.amber");

const PLAIN: &str = "#!amber\nSHADER compute shader GLSL\n#version 450\nlayout(local_size_x = 8) in;\n\
    layout(binding = 0) buffer Io { int x; };\nvoid main() { x = 42; }\nEND\n\
    BUFFER io DATA_TYPE int32 DATA 0 END\nPIPELINE compute pipeline\nATTACH shader\n\
    BIND BUFFER io AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n\
    RUN pipeline 1 1 1\nEXPECT io IDX 0 EQ 42\n";

#[test]
fn what_a_device_lacks_is_skipped_by_name_and_a_misfit_never_reaches_it() {
    let crashing = PLAIN.replace(" x; ", " x, FAIL_vkCreateComputePipelines_crash; ");
    let wide = "layout(constant_id = 0) const double WIDE = 1;\nvoid main() { x = int(WIDE);";
    let cases = [
        (PLAIN.into(), "pass", ""),
        (crashing.clone(), "crash", "crash in vulkan-pipeline"),
        (crashing.replace("= 42;", "= int(double(x) / 3);"), "skip", "shaderFloat64, on this"),
        (crashing.replace("amber\n", "amber\nDEVICE_FEATURE wideLines\n"), "skip", "wideLines"),
        (crashing.replace("GLSL\n", "GLSL TARGET_ENV vulkan1.2\n"), "skip", "Vulkan 1.2"),
        (crashing.replace("AS storage", "AS uniform"), "fail", "the script binds UniformBuffer"),
        (crashing.replace("BINDING 0", "BINDING 1"), "fail", "the script binds nothing"),
        (
            (crashing.replace("void main() {", wide))
                .replace("ATTACH shader", "ATTACH shader SPECIALIZE 0 AS float 2.0"),
            "fail",
            "32 bits for a constant of 64",
        ),
    ];
    let cases = cases.each_ref().map(|it| (AMBER, &*it.0, it.1, it.2));
    expect(&mock("vulkan", "", ""), "mock", &cases);
}

/// It declares no local size, as many scripts do not.
const INDEXING: &str = include_str!("scripts/indexing.amber");

#[test]
fn the_interpreters_know_what_a_script_binds_and_asks_for() {
    let stray = INDEXING.replace("DATA 1 5", "DATA 9 5");
    let robust = stray.replace("amber\n", "amber\nDEVICE_FEATURE robustBufferAccess\n");
    let uniform = INDEXING.replace("AS storage", "AS uniform");
    let cases = [
        (AMBER, INDEXING, "pass", ""),
        (AMBER, &stray, "undefined", "an index is out of range"),
        (AMBER, &robust, "skip", "robust access"),
        (AMBER, &uniform, "undefined", ""),
    ];
    for target in ["self", "reference"] {
        expect(&Folder::with(&[]), target, &cases);
    }
}

#[test]
fn stages_must_match_only_if_a_script_draws() {
    let clearing = "SHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n#version 450\n\
        layout(location = 0) in vec4 i;\nlayout(location = 0) out vec4 o;\nvoid main() { o = i; }\nEND\n\
        PIPELINE graphics p\nATTACH v\nATTACH f\nEND\nCLEAR p\n";
    let drawing = format!("{clearing}RUN p DRAW_RECT POS 0 0 SIZE 1 1\n");
    let cases = [(AMBER, clearing, "skip", "never run"), (AMBER, &drawing, "fail", "no output")];
    expect(&Folder::with(&[]), "self", &cases);
}

#[test]
fn a_driver_is_not_blamed_for_a_crash_that_the_script_allows() {
    let failing = |call| INDEXING.replace("int x[]", &format!("int FAIL_{call}_crash; int x[]"));
    let [compiling, running] = ["vkCreateComputePipelines", "vkQueueSubmit"]
        .map(|call| failing(call).replace("DATA 1", "DATA 0 1").replace("IDX 0", "IDX 4"));
    let high = "BINDING 0\nBIND BUFFER io AS storage DESCRIPTOR_SET 0 BINDING 65536";
    let cases = [
        (compiling.replace("int32 3", "int32 -1"), "undefined", "as specialised, an array size"),
        (compiling.replace("BINDING 0", high), "skip", "so high a binding"),
        (running.clone(), "crash", "crash in vulkan-run"),
        (running.replace("DATA 0 1", "DATA 0 9"), "undefined", "the driver crashes"),
    ];
    let cases = cases.each_ref().map(|it| (AMBER, &*it.0, it.1, it.2));
    expect(&mock("vulkan", "", ""), "mock", &cases);
}

#[test]
#[ignore = "needs glslang"]
fn a_tool_is_not_blamed_for_what_a_script_does_not_bind() {
    let unbound = INDEXING.replace("BINDING 0", "BINDING 1");
    let cases = [(AMBER, &*unbound, "fail", "its compute shader has a storage buffer")];
    expect(&Folder::with(&[]), "glslang", &cases);
}

/// All that the validation layer says while `work` uses the target `checked`.
fn messages_during(work: impl FnOnce(&Folder)) -> String {
    const LAST_LINE: &str = "that is all";
    let folder = Folder::with(&[]);
    let [settings, log] = ["vk_layer_settings.txt", "log"].map(|it| folder.path().join(it));
    let lines = [
        "debug_action = VK_DBG_LAYER_ACTION_LOG_MSG",
        "report_flags = error,warn",
        "enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        // The layer takes no account of a specialised workgroup, which the target checks itself.
        "message_id_filter = VUID-VkPipelineShaderStageCreateInfo-pNext-02757",
        &format!("log_filename = {}", log.display()),
    ];
    fs::write(&settings, lines.map(|it| format!("khronos_validation.{it}\n")).concat()).unwrap();
    let config = format!(
        "format_version = 1\n[targets.checked]\nkind = 'vulkan'\ndevice = 'llvmpipe'\nenv = {{ \
        VK_INSTANCE_LAYERS = 'VK_LAYER_KHRONOS_validation', VK_LAYER_SETTINGS_PATH = {settings:?} }}\n"
    );
    fs::write(folder.path().join("shakedown.toml"), config).unwrap();
    // Each worker would empty a plain file.
    assert!(Command::new("mkfifo").arg(&log).status().unwrap().success());
    let mut pipe = File::options().read(true).write(true).open(&log).unwrap();
    let lines = BufReader::new(pipe.try_clone().unwrap()).lines().map(Result::unwrap);
    let reader = thread::spawn(|| lines.take_while(|it| it != LAST_LINE).collect::<Vec<_>>());
    work(&folder);
    writeln!(pipe, "{LAST_LINE}").unwrap();
    reader.join().unwrap().join("\n")
}

#[test]
#[ignore = "needs Mesa and the validation layers"]
fn the_validation_layer_has_nothing_to_say() {
    let messages = messages_during(|folder| {
        let behind = DRAWING.replace("COMPARE_OP less", "COMPARE_OP less\nTEST off");
        let cases = [
            (AMBER, COMPUTING, "pass", ""),
            (AMBER, DRAWING, "pass", ""),
            (AMBER, &behind, "fail", "The reference fails it too"),
            (TEST, RESOURCES, "pass", ""),
        ];
        expect(folder, "checked", &cases);
        let options = "--seed 1 --count 6 --jobs 1 --timeout 60s --reduce-time 0 --json";
        let fuzz =
            format!("fuzz --target checked --profile vk-compute --profile vk-graphics {options}");
        assert!(folder.run(&fuzz).json_lines()[0]["conclusive"].as_u64().unwrap() > 2);
    });
    assert_eq!(messages, "");

    let filters_integers =
        COMPUTING.replace("SAMPLER nearest BORDER", "SAMPLER nearest MAG_FILTER linear BORDER");
    let messages = messages_during(|folder| {
        fs::write(folder.path().join("a.amber"), filters_integers).unwrap();
        folder.run("test a.amber --target checked --timeout 60s");
    });
    assert!(messages.contains("VUID-vkCmdDispatch-magFilter"), "{messages}");
}

//! The real tools on AmberScript, and the scripts in bug reports.

use crate::Folder;
use crate::drivers::expect;

const DRAWING: &str = "\
#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment paint GLSL TARGET_ENV vulkan1.1
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(constant_id = 3) const int factor = 1;
layout(set = 1, binding = 2, scalar) uniform Colour { int red; ivec3 rest; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(red * factor == 42, rest); }
END
BUFFER values DATA_TYPE int32 DATA 6 0 0 1 END
BUFFER frame FORMAT R8G8B8A8_UNORM
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH paint SPECIALIZE 3 AS int32 7
  FRAMEBUFFER_SIZE 2 2
  BIND BUFFER frame AS color LOCATION 0
  BIND BUFFER values AS uniform DESCRIPTOR_SET 1 BINDING 2
END
RUN pipeline DRAW_RECT POS 0 0 SIZE 2 2
EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGBA 255 0 0 255
";

/// Runs the real tool, and then changes its output as `EDIT` says.
const SPOILER: &str = r#"
"$REAL" "$@" || exit
for output; do :; done
case $output in *.spv) ;; *) exit 0 ;; esac
version=$(spirv-dis "$output" | sed -n 's/^; Version: //p')
spirv-dis "$output" | sed "$EDIT" | spirv-as --target-env "spv$version" - -o "$output.new"
mv "$output.new" "$output"
"#;

fn with_spoilt(kind: &str, real: &str, edit: &str) -> Folder {
    let config = format!(
        "[targets.spoilt]\nkind = '{kind}'\nprogram = './tool'\nenv = {{ REAL = '{real}', EDIT = '{edit}' }}"
    );
    Folder::with_bare_tool(&config, SPOILER, &[])
}

#[test]
#[ignore = "needs Mesa, glslang, SPIRV-Tools and SPIRV-Cross"]
fn each_tool_takes_stages_that_draw() {
    for target in ["glslang", "spirv-opt", "spirv-cross"] {
        let wrong = DRAWING.replace("EQ_RGBA 255", "EQ_RGBA 0");
        let cases =
            [("amber", DRAWING, "pass", ""), ("amber", &wrong, "fail", "reference fails it too")];
        expect(&Folder::with(&[]), target, &cases);
    }
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn a_tool_is_blamed_for_one_stage_of_several() {
    for (edit, detail) in [
        ("s/OpIMul/OpIAdd/", "A driver confirms it"),
        ("/SpecId/d", "wrong-code in glslang"),
        ("s/DescriptorSet 1/DescriptorSet 2/", "in set 2"),
        ("s/OpIMul/OpFMul/", "invalid-spirv in glslang"),
    ] {
        let folder = with_spoilt("glslang", "glslangValidator", edit);
        expect(&folder, "spoilt", &[("amber", DRAWING, "fail", detail)]);
    }
}

#[test]
#[ignore = "needs glslang"]
fn a_command_gets_later_versions_of_vulkan_only_if_it_takes_one() {
    let config = "[targets.old]\nkind = 'command'\nversion = ['glslangValidator', '--version']\n\
        spirv = ['glslangValidator', '-V', '{input}', '-o', '{output}']";
    let folder = Folder::with(&[("shakedown.toml", &format!("format_version = 1\n{config}"))]);
    expect(&folder, "old", &[("amber", DRAWING, "skip", "{target_env}")]);
    folder.run("fuzz --target old --profile vk-compute").exits(2).says("cannot run this profile");
}

#[test]
#[ignore = "needs Mesa and SPIRV-Tools"]
fn the_script_in_a_report_has_the_module_that_fails() {
    for profile in ["compute", "vk-compute"] {
        // An old driver skips many programs.
        assert!((1..30).any(|seed| report_has_script_that_fails(profile, seed)), "{profile}");
    }
}

fn report_has_script_that_fails(profile: &str, seed: u32) -> bool {
    let folder = with_spoilt("spirv-opt", "spirv-opt", "s/OpIAdd/OpISub/");
    let options = format!("--profile {profile} --seed {seed} --count 1 --reduce-time 0 --json");
    let summary = folder.run(&format!("fuzz --target spoilt --timeout 2m {options}")).json_lines();
    let Some(bucket) = summary[0]["buckets"][0]["folder"].as_str() else { return false };
    let report = folder.read(&format!("{bucket}/report.md"));
    if !report.contains("A driver confirms it") {
        return false;
    }
    let (_, listed) = report.split_once("`output.amber`:\n\n```text\n").expect(&report);
    let (script, _) = listed.split_once("```").unwrap();
    assert!(script.contains("SPIRV-HEX") && !script.contains("#version"), "{script}");
    assert!(report.contains("\namber -d -v 1."), "{report}");
    expect(&folder, "vulkan", &[("amber", script, "fail", " saw ")]);
    true
}

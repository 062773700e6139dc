//! The built-in chains.

use crate::Folder;
use crate::tools::PRODUCT;

#[test]
#[ignore = "needs spirv-cross, spirv-val and glslangValidator"]
fn spirv_cross_passes_and_is_blamed_once_its_glsl_is_spoilt() {
    let config = "[targets.spoilt]\nkind = 'spirv-cross'\nprogram = './tool'";
    let tool = r#"
spirv-cross "$@" || exit
for output; do :; done
[ "$output" = --revision ] || sed -i "$(cat edit)" "$output""#;
    for (edit, status, part) in [
        ("s/ \\*= / += /", "fail", "wrong-code in spirv-cross"),
        ("s/ \\*= / = absent + /", "fail", "round-trip in spirv-cross"),
        ("1a #extension GL_EXT_control_flow_attributes : require", "pass", ""),
    ] {
        let folder =
            Folder::with_bare_tool(config, tool, &[("a.shader_test", PRODUCT), ("edit", edit)]);
        folder.expect("a.shader_test --target spirv-cross", &[("pass", "")]);
        folder.expect("a.shader_test --target spoilt", &[(status, part)]);
    }
}

#[test]
#[ignore = "needs spirv-cross and spirv-val"]
fn spirv_cross_passes_generated_programs_and_edited_functions() {
    for profile in ["basic", "cfg"] {
        let fuzz = format!("fuzz --target spirv-cross --profile {profile} --seed 1 --count 2");
        Folder::with(&[]).run(&fuzz).exits(0);
    }
}

#[test]
fn naga_is_run_once_for_each_step() {
    let tool = r#"
[ $1 = --version ] && exec echo 1.0
case $1 in */input.*) echo "${1##*.} to ${2##*.}" >>calls ;; esac
cp "$1" "$2""#;
    for (kind, calls) in
        [("naga-spirv", "spv to spv\n"), ("naga-wgsl", "spv to wgsl\nwgsl to spv\n")]
    {
        let config =
            format!("[targets.mock]\nkind = '{kind}'\nprogram = './tool'\nvalidator = 'true'");
        let folder = Folder::with_bare_tool(&config, tool, &[("a.shader_test", PRODUCT)]);
        folder.expect("a.shader_test --target mock", &[("pass", "")]);
        assert_eq!(folder.read("calls"), calls);
    }
}

const DOT_PRODUCT: &str = "\
#!amber
SHADER compute product GLSL TARGET_ENV vulkan1.1
#version 450
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(scalar, binding = 0) buffer Io { int x; ivec2 v; };
void main() { x = dotEXT(v, v); }
END
BUFFER io DATA_TYPE int32 DATA 0 3 4 END
PIPELINE compute pipeline
  ATTACH product
  BIND BUFFER io AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT io IDX 0 EQ 25
";

#[test]
fn a_refusal_counts_unless_the_tool_lacks_what_the_module_uses() {
    // It is the validator too, and then wants to be told of the scalar layout.
    let tool = r#"
case $* in
--version) exec echo 1.0 ;;
--target-env*/trivial.spv | --target-env*--scalar-block-layout*) exit ;;
--target-env*) echo "error: a member is not aligned"; exit 1 ;;
*/trivial.spv*) grep -q "$LACKED" "$1" || exec cp "$1" "$2" ;;
esac
echo "$MESSAGE"; exit 1"#;
    for (lacked, message, status, part) in [
        ("nothing", "no type", "fail", "rejected in naga: no type"),
        ("integer_dot_product", "no type", "skip", "one use of GL_EXT_integer_dot_product"),
        ("nothing", "invalid type width %2", "skip", "naga says: invalid type width"),
    ] {
        let config = format!(
            "[targets.mock]\nkind = 'naga-spirv'\nprogram = './tool'\nvalidator = './tool'\n\
            env = {{ LACKED = '{lacked}', MESSAGE = '{message}' }}"
        );
        let folder = Folder::with_bare_tool(&config, tool, &[("a.amber", DOT_PRODUCT)]);
        folder.expect("a.amber --target mock", &[(status, part)]);
    }
}

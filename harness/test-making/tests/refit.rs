//! Which buffers have members that writes and probes can follow.

use shakedown_reference::Program;
use shakedown_syntax::{Environment, Options, Stage};
use shakedown_test_making::refit::BufferLayout;

#[test]
fn a_buffer_with_a_type_that_scripts_lack_has_no_layout() {
    let mut options = Options::new(Stage::Compute);
    options.environment = Environment::Vulkan;
    for (ty, has_layout) in [
        ("bool", true),
        ("double", true),
        ("uint8_t", false),
        ("int64_t", false),
        ("float16_t", false),
    ] {
        let source = format!(
            "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(binding = 0) buffer B {{ int a; {ty} b; }};"
        );
        let (unit, diagnostics) = shakedown_check::analyze(&source, &options);
        assert!(!diagnostics.has_errors(), "{source}");
        let program = Program::of_interface(&[&unit]).unwrap();
        assert_eq!(BufferLayout::of(&program, &[]).is_some(), has_layout, "{ty}");
    }
}

use shakedown_cases::TestFile;
use shakedown_oracles::{Choices, Implementation, Oracle, Profile};
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, ShaderTest};
use shakedown_verdict::Verdict;

use super::ComputeTest;

const START: &str = "#version 450\nlayout(local_size_x = 1) in;\n";
const OUT: &str = "layout(std430, binding = 0) buffer Out { int x; };\n";

fn rewrite(declarations: &str, script: &str) -> Result<ShaderTest, Verdict> {
    let text = format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\n{START}{OUT}{declarations}\nvoid main() {{}}\n\
         [test]\n{script}"
    );
    ComputeTest::for_vulkan(&ShaderTest::parse(&text).unwrap(), &mut ())
        .map(|rewritten| rewritten.test)
}

#[test]
fn declarations_are_rewritten_in_place() {
    for (before, after) in [
        ("uniform int a = 1, b = 2;", "int a = 1, b = 2;"),
        (
            "uniform int a;\nconst int n = 2;\nuniform vec2 b[2], c;\nuniform int d[n];",
            "layout(std140, binding = 1) uniform Loose1 { int a; vec2 b[2], c; };\n\
             const int n = 2;\n\nlayout(std140, binding = 2) uniform Loose2 { int d[n]; };",
        ),
        ("uniform U { int u; };", "layout(std140) layout(binding = 1) uniform U { int u; };"),
        (
            "layout(std140, binding = 0) uniform U { int u; } all[2];\nuniform int a;",
            "layout(std140, binding = 1) uniform U { int u; } all[2];\n\
             layout(std140, binding = 3) uniform Loose3 { int a; };",
        ),
        (
            "layout(binding = 1) buffer B { int b[2]; };",
            "layout(std140, binding = 1) buffer B { int b[2]; };",
        ),
        (
            "layout(std430) buffer;\nlayout(binding = 1) buffer B { int b[2]; };",
            "layout(std430) buffer;\nlayout(binding = 1) buffer B { int b[2]; };",
        ),
    ] {
        let source = &rewrite(before, "").unwrap().shaders[0].source;
        assert_eq!(*source, format!("{START}{OUT}{after}\nvoid main() {{}}\n"));
    }
}

#[test]
fn an_image_takes_its_texture_along() {
    let script = "texture rgbw 0 (2, 2) GL_RGBA8\nimage texture 0 GL_RGBA8\nuniform int picture 0";
    let text = rewrite("layout(rgba8) uniform image2D picture;", script).unwrap().to_string();
    assert!(text.contains("layout(binding = 1, rgba8) uniform image2D picture;"), "{text}");
    assert!(text.ends_with("texture rgbw 1 (2, 2) GL_RGBA8\nimage texture 1 GL_RGBA8\n"), "{text}");
}

#[test]
fn what_vulkan_cannot_express_is_skipped() {
    for (declarations, script) in [
        ("uniform sampler2D picture;", ""),
        ("layout(binding = 0) uniform atomic_uint counter;", ""),
        ("uniform int a[2] = {1, 2};", "uniform int a[0] 3"),
        ("layout(std430, binding = 0) buffer Alias { int y; };", ""),
        ("#define TWO uniform int a; uniform int b;\nTWO", "uniform int a 1"),
    ] {
        assert!(matches!(rewrite(declarations, script), Err(Verdict::Skip(_))), "{declarations}");
    }
}

#[test]
fn generated_tests_keep_their_results_and_are_rewritten_once() {
    let reference =
        Oracle { target: Implementation::Reference, api: Environment::Vulkan, ..Oracle::default() };
    let mut changed = 0;
    for seed in 0..24 {
        let choices = Choices::for_seed(&[Profile::Compute, Profile::Const, Profile::Basic], seed);
        let Ok(TestFile::Shader(original)) = choices.generate_for(Environment::Vulkan, &mut ())
        else {
            continue;
        };
        let once = ComputeTest::for_vulkan(&original, &mut ()).unwrap().test;
        assert_eq!(reference.check_shader_test(&once, &mut ()), Verdict::Pass, "{once}");
        assert_eq!(ComputeTest::for_vulkan(&once, &mut ()).unwrap().test, once);
        changed += usize::from(once != original);
    }
    assert!(changed >= 8, "{changed}");
}

#[test]
fn a_driver_gets_a_buffer_that_holds_its_whole_block() {
    let text = format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\n{START}buffer B {{ int a; int b[1]; }};\n\
        void main() {{ a = b[0]; }}\n[test]\nssbo 0 8\ncompute 1 1 1"
    );
    let case = ComputeTest::for_vulkan(&ShaderTest::parse(&text).unwrap(), &mut ()).unwrap();
    let first = case.with_pipeline().unwrap().script[0].command.clone();
    assert_eq!(first, Command::CreateBuffer { binding: 0, size: 32 });
}

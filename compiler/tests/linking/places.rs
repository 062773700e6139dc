//! The source lines that link errors quote.

use super::objects;

#[test]
fn an_error_quotes_its_declarations_and_no_namesakes() {
    // `!` marks each line that must be quoted.
    for program in [
        "450 <vert> in int v0;\nout vec2 v; //!\n <frag> in vec3 v; //!\n",
        "450 <vert> in vec4 v;\n <frag> in vec4 v; //!\nvoid main() { v; }",
        "450 <vert> uniform int u; //!\n <frag> uniform uint u; //!\n <geom> POINTS int u;\n",
        "450 <vert> int g; //!\n <vert> uint g; //!\n <frag> int g;\n",
        "450 <vert> uniform B {\nint a;\nint b; //!\n}; <frag> uniform B {\nint a;\nuint b; //!\n};",
        "450 <vert> void f() {} //!\n <vert> void f() {} //!\n <vert> void f();\n <frag> void f() {}\n",
        "450 <vert> layout(location = 0) out vec4 a[2]; //!\nlayout(location = 1) out vec4 b; //!\n <frag> in vec4 b;\n",
        "vulkan 450 <vert> layout(constant_id = 1) const int n = 1; //!\n <vert> layout(constant_id = 2) const int n = 1; //!\n",
    ] {
        let objects = objects(program);
        let error =
            shakedown_compiler::link(&objects.iter().collect::<Vec<_>>()).unwrap_err().to_string();
        let quoted: Vec<_> =
            error.lines().filter(|line| line.contains(';') || line.contains('{')).collect();
        assert_eq!(quoted.len(), program.matches("//!").count(), "{error}");
        assert!(quoted.iter().all(|line| line.ends_with("//!")), "{error}");
    }
}

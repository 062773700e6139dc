use shakedown_test_files::{
    Command, CompileTest, ParseError, Requirement, Scalar, ShaderTest, Stage, Version,
};

const EVERY_COMMAND: &str = include_str!("every_command.txt");

fn commands(script: &str) -> Result<Vec<Command>, ParseError> {
    let test = ShaderTest::parse(&format!("[require]\nGLSL >= 4.50\n[test]\n{script}"));
    Ok(test?.script.into_iter().map(|step| step.command).collect())
}

#[test]
fn every_command_is_understood_and_written_back() {
    let test = ShaderTest::parse(EVERY_COMMAND).unwrap();
    assert_eq!(test.to_string(), EVERY_COMMAND);
    assert_eq!(test.glsl_version(), Some(Version::es(310)));
    assert_eq!(test.shaders[0].first_line, 10);
    let unsupported =
        test.script.iter().filter(|step| matches!(step.command, Command::Unsupported(_)));
    assert_eq!(unsupported.map(|step| step.line).collect::<Vec<_>>(), [89]);
}

#[test]
fn numbers_are_read_as_piglit_reads_them() {
    let write = |offset, value| Command::WriteBuffer { binding: 0, offset, value };
    for (line, expected) in [
        ("ssbo 0 subdata int 0 0xffffffff", vec![write(0, Scalar::Int(-1))]),
        ("ssbo 0 subdata int 0 4294967294 # wraps", vec![write(0, Scalar::Int(-2))]),
        (
            "ssbo 0 subdata int 0 -0x10 7u",
            vec![write(0, Scalar::Int(-16)), write(4, Scalar::Int(7))],
        ),
        ("ssbo 0 subdata float 4 0x3f800000", vec![write(4, Scalar::Float(1.0))]),
        (
            "ssbo 0 subdata double 8 1 -inf",
            vec![write(8, Scalar::Double(1.0)), write(16, Scalar::Double(f64::NEG_INFINITY))],
        ),
    ] {
        assert_eq!(commands(line), Ok(expected), "{line}");
    }
}

#[test]
fn a_malformed_command_is_an_error_with_its_line() {
    for (line, error) in [
        ("compute 1 1", "a number of work groups is missing"),
        ("uniform vec2 v 1.0 x", "expected a value of type float, found `x`"),
        ("ssbo 0 subdata int 0 4294967296", "expected a value of type int, found `4294967296`"),
        ("ssbo 0 subdata float 0 1,5", "expected a value of type float, found `1,5`"),
        ("probe ssbo int 0 0 == 1 2", "a probe takes one value; give each its own line"),
        ("probe ssbo int 0 0 = 1", "expected a comparison such as ==, found `=`"),
        ("draw rect -1 -1 2", "a value of type float is missing"),
        ("draw arrays GL_TRIS 0 3", "expected a primitive such as GL_TRIANGLES, found `GL_TRIS`"),
        ("probe rgb -1 0 0 0 0", "expected a coordinate, found `-1`"),
        (
            "texparameter 2D mag linear_mipmap_linear",
            "expected nearest or linear, found `linear_mipmap_linear`",
        ),
        ("fb tex 2d", "a unit is missing"),
    ] {
        assert_eq!(commands(line).unwrap_err().to_string(), format!("line 4: {error}"));
    }
    assert!(ShaderTest::parse("").is_err());
    assert_eq!(ShaderTest::parse("[require]\nGL >= 2.0\n[test\n").unwrap_err().line, 3);
}

#[test]
fn malformed_vertex_data_is_an_error_with_its_line() {
    let header = "expected a header such as `name/float/vec2`, found";
    for (data, error) in [
        ("p/float/5", format!("line 4: {header} `p/float/5`")),
        ("m/float/mat2/2", format!("line 4: {header} `m/float/mat2/2`")),
        ("p/float/2\n# A comment.\n0 0\n1", "line 7: a value of type float is missing".into()),
        ("i/int/1\n0.5", "line 5: expected a value of type int, found `0.5`".into()),
    ] {
        let test = ShaderTest::parse(&format!("[require]\nGL >= 2.0\n[vertex data]\n{data}"));
        assert_eq!(test.unwrap_err().to_string(), error);
    }
}

#[test]
fn only_glsl_1_40_takes_its_profile_from_the_context() {
    for (context, number, is_plain) in
        [("COMPAT", 140, false), ("CORE", 140, true), ("COMPAT", 150, true)]
    {
        let text = format!("[require]\nGL {context} >= 3.2\nGLSL >= 1.{}", number - 100);
        let version = ShaderTest::parse(&text).unwrap().glsl_version();
        assert_eq!(version == Some(Version::desktop(number)), is_plain, "{text}");
    }
}

#[test]
fn a_comment_is_no_requirement() {
    let test =
        ShaderTest::parse("[require]\n/* One,\n two. */\nGLSL >= 1.10\n/* Three. */").unwrap();
    assert_eq!(test.requirements, [Requirement::Glsl(Version::desktop(110))]);
}

#[test]
fn a_config_version_may_name_the_compatibility_profile() {
    let text =
        "// [config]\n// expect_result: pass\n// glsl_version: 1.50compatibility\n// [end config]";
    let test = CompileTest::parse(text, Stage::Vertex).unwrap().unwrap();
    assert_eq!(test.requirements, [Requirement::Glsl(Version::desktop(150))]);
}

#[test]
fn a_config_comment_is_read_in_either_comment_style() {
    let settings =
        ["expect_result: fail", "glsl_version: 3.00 es", "require_extensions: GL_A !GL_B"];
    for (open, mark) in [("//", "//"), ("/*", " *")] {
        let body = settings.map(|line| format!("{mark} {line}\n")).concat();
        let text = format!("{open} [config]\n{body}{mark}\n{mark} [end config]\n");
        let test = CompileTest::parse(&text, Stage::Fragment).unwrap().unwrap();
        assert!(!test.expect_pass && !test.check_link);
        assert_eq!(
            test.requirements,
            [
                Requirement::Glsl(Version::es(300)),
                Requirement::Extension { name: "GL_A".into(), present: true },
                Requirement::Extension { name: "GL_B".into(), present: false },
            ]
        );
    }
    assert_eq!(CompileTest::parse("void main() {}", Stage::Vertex), Ok(None));
    for broken in ["// [config]\n// [end config]", "// [config]\n// expect_result: maybe"] {
        assert!(CompileTest::parse(broken, Stage::Vertex).is_err(), "{broken}");
    }
}

#[test]
fn directives_are_written_as_they_were_read() {
    let text = |script: &str| format!("[require]\nGLSL >= 4.50\n\n[test]\n{script}\n");
    let every_directive = text(
        "# shakedown bind frag.out color 2\n\
         # shakedown expect tesc.in corner\n\
         # shakedown expect buffer B.m[0] offset=16 length=2 array_stride=32 matrix_stride=16\n\
         verify program_interface_query GL_UNIFORM a[0] GL_OFFSET 4\n\
         verify program_interface_query GL_UNIFORM a[0] GL_TYPE GL_INT\n\
         # shakedown absent comp.global total\n\
         # shakedown breaks recursion\n\
         # shakedown pass inline\n\
         # shakedown split",
    );
    let test = ShaderTest::parse(&every_directive).unwrap();
    assert_eq!((test.directives().count(), test.to_string()), (7, every_directive));
    for comment in ["# expect nothing", "# shakedown", "link success # shakedown split"] {
        assert_eq!(ShaderTest::parse(&text(comment)).unwrap().directives().count(), 0);
    }
    let malformed = [
        "expects vert.in a",
        "expect vertex.in a",
        "expect vert.in",
        "expect vert.in a location",
        "expect vert.in a place=1",
        "bind geom.in a 1",
        "bind vert.in a -1",
        "split twice",
    ];
    for words in malformed {
        assert!(ShaderTest::parse(&text(&format!("# shakedown {words}"))).is_err(), "{words}");
    }
}

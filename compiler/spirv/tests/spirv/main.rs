//! What the back end emits and refuses. `spirv-val` judges the same cases in the oracles' tests.

mod extensions;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use rspirv::binary::Disassemble;
use shakedown_compiler::{LinkOptions, Options, Program, Stage, TargetEnv, compile, link_with};
use shakedown_ir::{Environment, Shader, parse, validate};
use shakedown_spirv::{Cause, Form, FormRequest, emit, emit_in_forms};
use spirv::Op;

fn files_in(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let folder =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    folder.map(|entry| entry.unwrap().path()).map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        (path, text)
    })
}

/// The comments of the form `// VERB: TEXT`.
fn claims(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": "))
}

fn program(source: &str, stage: Stage, target_env: TargetEnv) -> Program {
    let object = compile("case", source, stage, &Options::default().target_env(target_env));
    let object = object.unwrap_or_else(|error| panic!("{error}"));
    link_with(&[&object], &LinkOptions::default().separable(true).auto_locations(true)).unwrap()
}

/// The disassembly, in which names, scalar types and scalar constants stand for their ids.
/// Any other id is `#` and its number if `is_numbered`, and else a bare `%`.
fn listing(words: &[u32], is_numbered: bool) -> String {
    // `rspirv` takes a mode with ids only under the older opcode.
    let with_sizes = |op: Op| 6 << 16 | op as u32;
    let respell = |&word| {
        if word == with_sizes(Op::ExecutionModeId) { with_sizes(Op::ExecutionMode) } else { word }
    };
    let text = rspirv::dr::load_words(words.iter().map(respell).collect::<Vec<_>>())
        .unwrap()
        .disassemble();
    let lines = text.lines().filter(|line| !line.starts_with(';'));
    let lines: Vec<Vec<_>> = lines.map(|line| line.split_whitespace().collect()).collect();
    let mut names = HashMap::new();
    for line in &lines {
        let (id, name) = match line[..] {
            ["OpName", id, name] => (id, name.trim_matches('"').to_owned()),
            [id, _, "OpTypeInt", "32", signed] => {
                (id, if signed == "1" { "int" } else { "uint" }.into())
            }
            [id, _, "OpConstant", ty, value] => {
                let is_unsigned = names.get(ty).is_some_and(|name| name == "%uint");
                (id, format!("{value}{}", if is_unsigned { "u" } else { "" }))
            }
            _ => continue,
        };
        names.insert(id, format!("%{name}"));
    }
    let word = |word: &&str| match (names.get(word), word.strip_prefix('%')) {
        (Some(name), _) => name.clone(),
        (None, Some(number)) if is_numbered => format!("#{number}"),
        (None, Some(_)) => "%".into(),
        (None, None) => word.to_string(),
    };
    lines.iter().map(|line| line.iter().map(word).collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// Each case says in `// has:` and `// lacks:` lines what its listing holds.
#[test]
fn shaders_get_their_instructions_and_decorations() {
    let mut wrong = Vec::new();
    for (path, source) in files_in("cases") {
        let Some(stage) = Stage::from_path(&path) else { continue };
        let is_vulkan = path.file_name().unwrap().to_string_lossy().starts_with("vulkan");
        let target_env = if is_vulkan { TargetEnv::Vulkan } else { TargetEnv::OpenGl };
        let listing = listing(&program(&source, stage, target_env).spirv(stage).unwrap(), false);
        let claims: Vec<_> = claims(&source).collect();
        assert!(!claims.is_empty(), "{path:?} expects nothing");
        for (verb, text) in
            claims.into_iter().filter(|&(verb, text)| listing.contains(text) != (verb == "has"))
        {
            wrong.push(format!("{path:?} {verb}: {text}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// What the lines `// form NAME BLOCK VARIANT` ask of the entry point.
fn requests(text: &str, shader: &Shader) -> Vec<FormRequest> {
    let request = |line: &str| {
        let [name, block, variant] = line.split(' ').collect::<Vec<_>>().try_into().unwrap();
        let mut blocks = shader.functions[shader.entry_point.unwrap()].blocks();
        FormRequest {
            form: *Form::ALL.iter().find(|form| form.name() == name).unwrap(),
            variant: variant.parse().unwrap(),
            block: blocks.nth(block[1..].parse().unwrap()).unwrap(),
            is_met: false,
        }
    };
    text.lines().filter_map(|line| line.strip_prefix("// form ")).map(request).collect()
}

/// `UPDATE_EXPECT=1` rewrites the listings.
#[test]
fn functions_give_their_listings() {
    for (path, text) in files_in("cases").filter(|(path, _)| path.extension().unwrap() == "ir") {
        let shader = parse(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        validate(&shader).unwrap();
        let mut forms = requests(&text, &shader);
        let words = emit_in_forms(&shader, Environment::OpenGl, &mut forms).unwrap();
        assert!(forms.iter().all(|request| request.is_met), "{path:?}: {forms:?}");
        let listing = listing(&words, true);
        let code = listing.split_inclusive('\n').skip_while(|line| !line.contains("OpFunction "));
        expect_file![path.with_extension("txt")].assert_eq(&code.collect::<String>());
    }
}

#[test]
fn what_an_environment_lacks_is_named() {
    use Environment::{OpenGl, Vulkan};
    use Stage::{Fragment, Vertex};

    let subroutine = "subroutine void T(); subroutine(T) void g() {} subroutine uniform T x;";
    let aliases = "layout(location = 1) in vec4 a; layout(location = 1) in vec4 x;";
    let wide = "layout(location = 0) in dvec4 a; layout(location = 1) in vec4 x;";
    let many = "struct S { float a[33]; }; out S x;";
    for (environment, stage, declarations, statement, message) in [
        (OpenGl, Vertex, subroutine, "x()", "a subroutine uniform: `x`"),
        (OpenGl, Vertex, "", "gl_Position = gl_Vertex", "no decoration for: `gl_Vertex`"),
        (OpenGl, Fragment, "", "gl_FragDepth = gl_DepthRange.far", "uniform: `gl_DepthRange`"),
        (OpenGl, Vertex, many, "x.a[0] = 1.0", "does not fit in 32 locations: `x`"),
        (Vulkan, Vertex, "", "gl_PointSize = gl_InstanceID", "`gl_InstanceID`"),
        (Vulkan, Vertex, "uniform vec4 x;", "gl_Position = x", "a uniform outside a block: `x`"),
        (
            Vulkan,
            Vertex,
            "layout(binding = 0) uniform atomic_uint x;",
            "atomicCounter(x)",
            "counter: `x`",
        ),
        (
            Vulkan,
            Vertex,
            "uniform sampler2DRect x;",
            "textureSize(x)",
            "rectangle texture or image: `x`",
        ),
        (Vulkan, Vertex, aliases, "gl_Position = a + x", "shares a location with another: `x`"),
        (Vulkan, Vertex, wide, "gl_Position = vec4(a) + x", "shares a location with another: `x`"),
        (
            Vulkan,
            Fragment,
            "layout(pixel_center_integer) in vec4 gl_FragCoord;",
            "",
            "pixel_center",
        ),
    ] {
        let source =
            format!("#version 450 compatibility\n{declarations} void main() {{ {statement}; }}");
        let shader = parse(&program(&source, stage, TargetEnv::OpenGl).ir()).unwrap();
        let error = emit(&shader, environment).expect_err(&source).to_string();
        assert!(error.contains(message), "{source}\n{error}");
        assert!(environment == OpenGl || emit(&shader, OpenGl).is_ok(), "{source}");
    }
}

#[test]
fn what_passes_a_limit_of_spirv_is_refused() {
    let nest = |depth| {
        format!("fn @main() entry {{\n{}{}}}", "loop {\n".repeat(depth), "}\n".repeat(depth))
    };
    let using = |declaration: String| {
        format!("{declaration}\nfn @main() entry {{\n%0: int = load @x[0]\n}}")
    };
    let table = |length| {
        using(format!(
            "global private @x: [int; {length}] = [int; {length}]({}1)",
            "0, ".repeat(length - 1)
        ))
    };
    let members = |count| {
        using(format!(
            "struct #S {{ {}.z: int }}\nglobal private @x: #S",
            ".a: int, ".repeat(count - 1)
        ))
    };
    let deep = |depth: usize| {
        let ty = format!("{}int{}", "[".repeat(depth), "; 1]".repeat(depth));
        format!("global private @x: {ty}\nfn @main() entry {{\n%0: {ty} = load @x\n}}")
    };
    let parameters = |count: usize| {
        let (types, zeros) = (vec!["int"; count].join(", "), vec!["0"; count].join(", "));
        format!("fn @f({types}) {{\n}}\nfn @main() entry {{\ncall @f {zeros}\n}}")
    };
    let limits: [(&dyn Fn(usize) -> String, _, _); 5] = [
        (&nest, 1023, Cause::DeepControlFlow),
        (&table, 65_532, Cause::LongInstruction),
        (&members, 16_383, Cause::ManyMembers),
        (&deep, 255, Cause::DeepType),
        (&parameters, 255, Cause::ManyParameters),
    ];
    for (text, limit, cause) in limits {
        let refusal = |size| {
            let shader = parse(&format!("shader compute 450 local_size 1 1 1\n{}", text(size)));
            emit(&shader.unwrap(), Environment::OpenGl).err().map(|error| error.cause)
        };
        assert_eq!([refusal(limit), refusal(limit + 1)], [None, Some(cause)]);
    }
}

#[test]
fn a_sampler_that_control_flow_picks_is_refused() {
    let shader = parse(
        "shader fragment 450
        global uniform @a: sampler<float 2d>
        global uniform @b: sampler<float 2d>
        fn @main() entry {
            %a: sampler<float 2d> = load @a
            %b: sampler<float 2d> = load @b
            %either: sampler<float 2d> = choose true, %a, %b
            %levels: int = texture_levels %either
        }",
    );
    let error = emit(&shader.unwrap(), Environment::OpenGl).unwrap_err();
    assert_eq!(error.cause, Cause::UntracedResource);
}

#[test]
fn copying_a_larger_array_takes_no_more_code() {
    let size = |length: u32| {
        let source = format!(
            "#version 450\nlayout(local_size_x = 1) in;
            buffer Data {{ bool a[{length}], b[{length}]; }};
            void main() {{ a = b; }}"
        );
        program(&source, Stage::Compute, TargetEnv::Vulkan).spirv(Stage::Compute).unwrap().len()
    };
    assert_eq!(size(100), size(100_000));
}

/// A shader that compares and copies a struct of `count` members, `count` times.
fn wide_struct(count: usize, last_member: &str) -> Program {
    let members: String = (0..count).map(|at| format!("int m{at}; ")).collect();
    let copies: String = (0..count).map(|at| format!("if (a[{at}] != b) a[{at}] = b;")).collect();
    let source = format!(
        "#version 450\nlayout(local_size_x = 1) in;
        struct S {{ {members}{last_member} }};
        buffer Data {{ S b, a[]; }};
        void main() {{ {copies} }}"
    );
    program(&source, Stage::Compute, TargetEnv::OpenGl)
}

#[test]
fn copies_of_a_wide_struct_share_their_code() {
    let size = |count| wide_struct(count, "bool last[2];").spirv(Stage::Compute).unwrap().len();
    assert_eq!(size(200) - size(100), size(300) - size(200));
}

#[test]
fn copies_stop_at_the_limit_on_results() {
    // They would be 400 million instructions.
    let error = wide_struct(8000, "int last[99];").spirv(Stage::Compute).unwrap_err();
    assert!(error.to_string().contains("more than 4,194,302 results"), "{error}");
}

#[test]
fn long_chains_of_calls_compile_at_both_levels() {
    for link in ["if (a > 0) @(a + d[0]);", "if (a == 0) return; @(a + d[0]); d[1] += a;"] {
        let function =
            |at| format!("void f{}(int a) {{ {} }}", at + 1, link.replace('@', &format!("f{at}")));
        let source = format!(
            "#version 450\nlayout(local_size_x = 1) in; buffer Data {{ int d[]; }};
            void f0(int a) {{ d[2] = a; }} {} void main() {{ f1030(d[3]); }}",
            (0..1030).map(function).collect::<String>()
        );
        let mut program = program(&source, Stage::Compute, TargetEnv::OpenGl);
        let unoptimized = program.spirv(Stage::Compute).unwrap();
        program.optimize();
        assert!(program.spirv(Stage::Compute).unwrap().len() < unoptimized.len());
    }
}

#[test]
fn the_last_value_of_gl_frag_color_reaches_every_draw_buffer() {
    let source = "#version 140
        void paint() { gl_FragColor = gl_FragCoord; }
        void main() { paint(); if (gl_FrontFacing) return; gl_FragColor.y += 1.0; }";
    let names = ["", "1", "2", "3", "4", "5", "6", "7"].map(|it| format!("%gl_FragColor{it}"));
    let stores: String = names[1..].iter().map(|name| format!("OpStore {name} %\n")).collect();
    let exit = format!("% = OpLoad % %gl_FragColor\n{stores}OpReturn\n");
    for target_env in [TargetEnv::OpenGl, TargetEnv::Vulkan] {
        let mut program = program(source, Stage::Fragment, target_env);
        for _level in 0..2 {
            let listing = listing(&program.spirv(Stage::Fragment).unwrap(), false);
            for (location, name) in names.iter().enumerate() {
                assert!(listing.contains(&format!("OpDecorate {name} Location {location}\n")));
            }
            let (main, others) = listing.split_once("OpFunctionEnd").unwrap();
            assert!(main.contains(&exit) && !others.contains(&names[1]), "{listing}");
            assert_eq!(main.matches("OpReturn").count(), main.matches(&exit).count(), "{listing}");
            program.optimize();
        }
    }
}

#[test]
fn a_stage_that_the_program_lacks_is_an_error() {
    let program = program("void main() {}", Stage::Fragment, TargetEnv::OpenGl);
    let error = program.spirv(Stage::Vertex).unwrap_err();
    assert_eq!(error.to_string(), "error: the program has no vertex shader");
}

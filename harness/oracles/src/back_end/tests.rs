//! Modules that are spoilt on their way from the back end.

use std::cell::{Cell, RefCell};

use shakedown_cases::TestFile;
use shakedown_ir::{Environment, Shader};
use shakedown_spirv::{Cause, Error, emit};
use shakedown_spirv_read::spirv::{Decoration, Op};
use shakedown_test_files::ShaderTest;

use super::Writer;
use crate::pipeline::Pipeline;
use crate::run::{Fuel, Script};
use crate::{Choices, PASSES, Profile, Step, Verdict, compile, link};

const HEADER_WORDS: usize = 5;

const COMPUTE: &str = "[require]\nGLSL >= 4.50\n[compute shader]
    layout(local_size_x = 2, local_size_y = 3) in;
    struct S { float f; mat2x3 m[2]; };
    layout(std430, binding = 0) buffer Io { int a; volatile int b; writeonly float c; };
    layout(std140, binding = 2, row_major) uniform U { bool on; S s[2]; } u[2];
    layout(binding = 1, rg16f) restrict readonly uniform image2D picture;
    layout(binding = 1, offset = 8) uniform atomic_uint counter;
    uniform int shift;
    void main() {
        if (gl_LocalInvocationIndex != 0u) return;
        precise float sum = u[1].s[shift].m[1][0].x + float(atomicCounter(counter));
        if (u[0].on) c = sum + imageLoad(picture, ivec2(0)).x;
        b = a >> shift;
    }\n[test]
    ssbo 0 12\nssbo 0 subdata int 0 -6\nuniform int shift 1\ncompute 1 1 1
    probe ssbo int 0 4 == -3";

const FIVE_STAGES: &str = "[require]\nGLSL >= 4.50\n[vertex shader]
    layout(location = 2, component = 1) in vec2 at;
    invariant gl_Position;
    out float v;
    void main() { gl_Position = at.xyxy; v = gl_VertexID; }\n[tessellation control shader]
    layout(vertices = 3) out;
    in float v[];
    patch out float p;
    void main() { p = v[0]; gl_TessLevelInner[0] = 1.0; }\n[tessellation evaluation shader]
    layout(quads, fractional_odd_spacing, cw, point_mode) in;
    patch in float p;
    void main() { gl_Position = vec4(p); }\n[geometry shader]
    layout(points, invocations = 2) in;
    layout(points, max_vertices = 4) out;
    out Block { flat float f; noperspective centroid vec2 n; };
    layout(stream = 1, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 16) out float captured;
    void main() { f = gl_in[0].gl_Position.x; EmitVertex(); }\n[fragment shader]
    layout(origin_upper_left) in vec4 gl_FragCoord;
    layout(depth_less) out float gl_FragDepth;
    layout(early_fragment_tests) in;
    in Block { flat float f; noperspective centroid vec2 n; };
    layout(binding = 3) uniform sampler2D tex;
    layout(location = 0, index = 1) out vec4 color;
    void main() { color = texture(tex, n); gl_FragDepth = f; }\n[test]\nlink success";

const VULKAN: &str = "[require]\nGLSL >= 4.60\nGL_KHR_vulkan_glsl\n[compute shader]
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_maximal_reconvergence : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x_id = 1, local_size_y = 2) in;
    layout(constant_id = 7) const int SHIFT = 1;
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, scalar) buffer Node { Node next; vec3 at[2]; };
    layout(scalar, binding = 0) buffer Io { int a; int b; uint8_t bytes[SHIFT + 2]; int64_t wide; } io;
    layout(set = 1, binding = 2) readonly buffer Roots { Node root; float16_t scale; } roots[];
    void far() {
        float x = roots[io.a].root.next.at[1].x;
        io.b = subgroupAdd(int(x));
    }
    void main() [[maximally_reconverges]] {
        if (gl_LocalInvocationIndex > 0u) return;
        io.bytes[1] = uint8_t(io.a);
        io.wide = int64_t(io.bytes[1]) << 32;
        io.b = int(io.wide >> (32 + SHIFT));
        FAR
    }\n[test]
    ssbo 0 24\nssbo 0 subdata int 0 262\ncompute 1 1 1\nprobe ssbo int 0 4 == 3";

fn check(test: &ShaderTest, writer: Writer) -> Result<(), Verdict> {
    check_edited(test, writer, |_| {})
}

/// As if lowering had ended with `edit`.
fn check_edited(
    test: &ShaderTest,
    writer: Writer,
    edit: impl Fn(&mut Shader),
) -> Result<(), Verdict> {
    let check = |it| compile::check(it, test.glsl_version(), &test.requirements, &mut ()).ok();
    let shaders: Vec<_> = test.shaders.iter().map(|it| check(it).unwrap()).collect();
    let pipeline = Pipeline {
        shaders: &shaders,
        link_options: link::model::options(test),
        script: Script { scene: test.scene(), steps: &test.script },
        passes: PASSES,
        writer,
        fuel: Fuel::FOR_TESTS,
        api: Environment::OpenGl,
    };
    let mut program = compile::link_with(&shaders, &pipeline.link_options, &mut ()).ok().unwrap();
    program.stages.iter_mut().for_each(edit);
    pipeline.check_linked(program, &mut ())
}

fn signature(text: &str, writer: Writer) -> String {
    match check(&ShaderTest::parse(text).unwrap(), writer) {
        Ok(()) => "pass".into(),
        Err(Verdict::Fail(failure)) => failure.signature(),
        Err(other) => other.status().into(),
    }
}

/// The module after `change` has had each instruction.
fn rewritten(
    shader: &Shader,
    api: Environment,
    change: impl Fn(Op, &mut Vec<u32>),
) -> Result<Vec<u32>, Error> {
    let words = emit(shader, api)?;
    let (mut result, mut rest) = (words[..HEADER_WORDS].to_vec(), &words[HEADER_WORDS..]);
    while let Some(&first) = rest.first() {
        let mut instruction = rest.split_off(..first as usize >> 16).unwrap().to_vec();
        change(Op::from_u32(first & 0xFFFF).unwrap(), &mut instruction);
        result.extend(instruction);
    }
    Ok(result)
}

fn replacing(from: Op, to: Op) -> impl Fn(&Shader, Environment) -> Result<Vec<u32>, Error> {
    move |shader, api| {
        rewritten(shader, api, |op, words| {
            if op == from {
                words[0] = words[0] & !0xFFFF | to as u32;
            }
        })
    }
}

#[test]
fn a_wrong_or_invalid_instruction_is_blamed_on_the_back_end() {
    assert_eq!(signature(COMPUTE, &emit), "pass");
    let logical = replacing(Op::ShiftRightArithmetic, Op::ShiftRightLogical);
    assert_eq!(signature(COMPUTE, &logical), "wrong-code in spirv");
    let real = replacing(Op::ShiftRightArithmetic, Op::FAdd);
    assert_eq!(signature(COMPUTE, &real), "invalid-spirv in spirv: operand-type");
}

#[test]
fn new_widths_and_specialised_constants_are_run_and_what_only_a_device_can_is_no_pass() {
    let near = VULKAN.replace("FAR", "");
    assert_eq!(signature(&near, &emit), "pass");
    assert_eq!(signature(&VULKAN.replace("FAR", "far();"), &emit), "skip");
    let wrong = replacing(Op::ShiftLeftLogical, Op::ShiftRightLogical);
    assert_eq!(signature(&near, &wrong), "wrong-code in spirv");
}

#[test]
fn what_the_reader_lacks_is_no_pass() {
    let unknown = replacing(Op::ShiftRightArithmetic, Op::SatConvertSToU);
    assert_eq!(signature(COMPUTE, &unknown), "inconclusive");
}

#[test]
fn a_refusal_needs_a_cause_in_the_source() {
    let refusing = |cause| {
        signature(COMPUTE, &|_, environment| {
            Err(Error { cause, name: "shift".into(), environment })
        })
    };
    assert_eq!(refusing(Cause::LooseUniform), "rejected in spirv: a uniform outside a block");
    assert_eq!(refusing(Cause::ManyIds), "inconclusive");
}

#[test]
fn a_result_that_only_the_ir_fixes_accuses_nobody() {
    let crossed = COMPUTE.replace("a >> shift", "int(smoothstep(float(shift), 0.0, 0.0)) - 4");
    assert_eq!(signature(&crossed, &emit), "undefined");
}

#[test]
fn no_decoration_or_mode_can_be_dropped_or_changed() {
    let spoilers: [fn(&mut Vec<u32>); 2] = [Vec::clear, |words| *words.last_mut().unwrap() += 1];
    let vulkan = VULKAN.replace("FAR", "far();");
    let vulkan = format!("{}[test]\nlink success", vulkan.split_once("[test]").unwrap().0);
    for (text, spoil) in
        [COMPUTE, FIVE_STAGES, &vulkan].into_iter().flat_map(|it| spoilers.map(|by| (it, by)))
    {
        assert_eq!(signature(text, &emit), "pass");
        let test = ShaderTest::parse(text).unwrap();
        for victim in 0.. {
            let (count, spoilt) = (Cell::new(0), RefCell::new(None));
            let change = |op, words: &mut Vec<u32>| {
                let is_declaration =
                    matches!(op, Op::Decorate | Op::MemberDecorate | Op::ExecutionMode);
                if is_declaration && count.replace(count.get() + 1) == victim {
                    spoilt.replace(Some((op, words.clone())));
                    spoil(words);
                }
            };
            let outcome = check(&test, &|shader, api| rewritten(shader, api, change));
            let Some((op, words)) = spoilt.take() else {
                assert!(victim > 20, "{victim}");
                break;
            };
            let is_caught = match &outcome {
                Err(Verdict::Fail(failure)) => failure.step == Step::Spirv,
                // The next number may be that of something that the reader lacks.
                Err(Verdict::Inconclusive(_)) => true,
                _ => false,
            };
            let decoration =
                Decoration::from_u32(words[if op == Op::MemberDecorate { 3 } else { 2 }]);
            assert!(is_caught, "{op:?} {words:?} {decoration:?}: {outcome:?}");
        }
    }
}

/// How many of the flags `precise` in the IR of `code` are missed when each is lost in turn, and the
/// verdict when none is.
fn losing_precise_flags(code: &str) -> (usize, Result<(), Verdict>) {
    const FLAG: &str = " !precise";
    let text = format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\nlayout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Io {{ float a, b, c; int i; precise float kept; }};
        precise float exact(float x) {{ return x * x + a; }}
        void unused() {{ kept = a * b; }}
        void main() {{ precise float p; {code} }}\n[test]\nlink success"
    );
    let test = ShaderTest::parse(&text).unwrap();
    let flags = Cell::new(0);
    let whole = check_edited(&test, &emit, |it| flags.set(it.to_string().matches(FLAG).count()));
    let is_noticed = |&victim: &usize| {
        let outcome = check_edited(&test, &emit, |shader| {
            let mut text = shader.to_string();
            let (at, _) = text.match_indices(FLAG).nth(victim).unwrap();
            text.replace_range(at..at + FLAG.len(), "");
            *shader = shakedown_ir::parse(&text).unwrap();
        });
        matches!(outcome, Err(Verdict::Fail(failure))
            if failure.signature() == "wrong-code in spirv: decoration NoContraction")
    };
    ((0..flags.get()).filter(is_noticed).count(), whole)
}

#[test]
fn a_precise_flag_that_lowering_loses_is_missed() {
    for (code, operators) in [
        ("p = a * b + c;", 2),
        ("precise float q = -(a / b) - c;", 2),
        ("p = a; p *= b + c; p++;", 3),
        ("kept = a * b; c = a + b;", 1),
        ("precise vec2 v[2]; v[i].yx = vec2(a * b, abs(a - c));", 2),
        ("float t = a * b, u = t + t; p = u; kept = u;", 2),
        ("c = exact(a);", 2),
        ("c = b * (p = i > 0 ? a * b : a + b);", 2),
        ("for (p = a; p < b; p += c) if (i > 0) return; else kept = a * b; p = a / c;", 3),
        ("do { p = a * b; } while (i > 0); p = a + b;", 2),
        ("switch (i) { case 0: p = a * b; break; case 1: return; } p = a + b;", 2),
    ] {
        assert_eq!(losing_precise_flags(code), (operators, Ok(())), "{code}");
    }
}

#[test]
fn no_flag_is_demanded_of_what_is_folded_never_reached_or_feeds_nothing() {
    for code in [
        "const float k = 2.0 * 3.0; p = k + 1.0;",
        "return; p = a * b; unused();",
        "if (i > 0) return; else return; p = a * b;",
        "for (;;) { return; } p = a * b;",
        "for (;; p += a) break;",
        "do return; while ((p = a * b) > c); p = a * b;",
        "switch (i) { default: return; } p = a * b;",
        "float t = a * b; t = c; p = t;",
        "p = a * b > c ? a : b;",
        "p = float(vec2(a, b * c));",
        "vec2 t = vec2(a, b * c); p = t.x;",
        "precise float q[2]; q[int(a * b)] = c;",
        "p = float(i * i);",
    ] {
        assert_eq!(losing_precise_flags(code), (0, Ok(())), "{code}");
    }
}

#[test]
fn nearly_all_generated_programs_are_read_back_for_both_apis() {
    const SEEDS: u64 = 40;
    for profile in [Profile::Compute, Profile::Es, Profile::Basic, Profile::Graphics] {
        let is_read_back = |&seed: &u64| {
            let Ok(TestFile::Shader(test)) = Choices::for_seed(&[profile], seed).generate(&mut ())
            else {
                return false;
            };
            let (apis, is_refused) = (RefCell::new(Vec::new()), Cell::new(false));
            let outcome = check(&test, &|shader, api| {
                apis.borrow_mut().push(api);
                emit(shader, api).inspect_err(|_| is_refused.set(true))
            });
            let has_both =
                [Environment::OpenGl, Environment::Vulkan].map(|it| apis.borrow().contains(&it));
            outcome.is_ok() && has_both == [true; 2] && !is_refused.get()
        };
        let count = (0..SEEDS).filter(is_read_back).count() as u64;
        assert!(count >= SEEDS * 9 / 10, "{profile:?}: {count}");
    }
}

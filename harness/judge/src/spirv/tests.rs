use std::cell::Cell;

use shakedown_spirv_read::spirv::{ExecutionMode, ExecutionModel, Op};
use shakedown_test_files::{ShaderTest, Stage};

use super::*;
use crate::our_compiler;

const IO: &str = "layout(std430, binding = 0) buffer Io { int a; int b; };";
const RESOURCES: &str = "layout(std140, binding = 1) uniform U { int u; } us[2];
    layout(r32i, binding = 4) uniform iimage2D picture;";
/// An instruction that the reader does not know.
const UNKNOWN: u32 = 0x0001_7fff;

fn test(source: &str) -> ShaderTest {
    let script = "ssbo 0 8\nssbo 0 subdata int 0 4\ncompute 1 1 1\nprobe ssbo int 0 4 == 7";
    let text = format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\n#version 450\nlayout(local_size_x = 1) in;\n\
        {source}\n[test]\n{script}"
    );
    ShaderTest::parse(&text).unwrap()
}

fn compile(source: &str) -> Vec<u32> {
    let program = our_compiler::link(&test(source), shakedown_syntax::Environment::Vulkan).unwrap();
    our_compiler::emit(&program.stages[0], &mut ()).unwrap().words
}

fn with_main(declarations: &str, body: &str) -> Vec<u32> {
    compile(&format!("{declarations} void main() {{ {body} }}"))
}

/// Lets `change` edit the operands of the first instruction `op`.
fn edit(module: &mut Vec<u32>, op: Op, change: impl FnOnce(&mut Vec<u32>)) {
    replace(module, op, op, change);
}

/// Likewise, and makes it a `new_op`.
fn replace(module: &mut Vec<u32>, op: Op, new_op: Op, change: impl FnOnce(&mut Vec<u32>)) {
    let mut at = 5;
    while module[at] & 0xffff != op as u32 {
        at += module[at] as usize >> 16;
    }
    let mut operands = Vec::from_iter(module.drain(at + 1..at + (module[at] as usize >> 16)));
    change(&mut operands);
    module[at] = (operands.len() as u32 + 1) << 16 | new_op as u32;
    module.splice(at + 1..at + 1, operands);
}

/// It passes every module, and notes that it was given one.
#[derive(Default)]
struct Lenient(Cell<bool>);

impl RunsModules for Lenient {
    fn run(
        &self,
        _: &ComputeTest,
        _: &[Module],
        _: &mut dyn Observer,
    ) -> Result<Result<(), Stop>, Verdict> {
        self.0.set(true);
        Ok(Ok(()))
    }

    fn description(&self) -> String {
        String::new()
    }
}

/// The signature or the status, and whether the driver got the module.
fn judge(module: &[u32]) -> (String, bool) {
    let source = format!("{IO} {RESOURCES} void main() {{ b = a + 3; }}");
    let case = ComputeTest::for_vulkan(&test(&source), &mut ()).unwrap();
    let driver = Lenient::default();
    let judge = SpirvJudge { validator: None, driver: &driver };
    let said = match judge.verdict(
        Some(&case),
        &[Module::new(Stage::Compute, module.into())],
        &Step::Compile,
        &mut (),
    ) {
        Ok(()) => "pass".into(),
        Err(Verdict::Fail(failure)) => failure.signature(),
        Err(other) => other.status().into(),
    };
    (said, driver.0.get())
}

fn accused(cause: &str) -> (String, bool) {
    (format!("wrong-code in compile: {cause}"), false)
}

#[test]
fn a_resource_that_does_not_fit_counts_if_it_is_used_and_never_reaches_a_driver() {
    let (block, image) = ("x.y", "imageSize(x).x");
    for (declaration, usage, cause) in [
        ("layout(set = 1, binding = 1) uniform X { int y; } x", block, "another set"),
        ("layout(binding = 9) buffer X { int y; } x", block, "another binding"),
        ("layout(binding = 2) uniform X { int y; } x", block, "another binding"),
        ("layout(binding = 1) buffer X { int y; } x", block, "another kind of resource"),
        ("layout(binding = 4) uniform X { int y; } x", block, "another kind of resource"),
        ("layout(push_constant) uniform X { int y; } x", block, "another kind of resource"),
        ("layout(r32i, binding = 1) uniform iimage2D x", image, "another kind of resource"),
        (
            "layout(binding = 4) uniform sampler2D x",
            "textureSize(x, 0).x",
            "another kind of resource",
        ),
        ("layout(binding = 1) uniform X { int y; } x[3]", "x[0].y", "a longer array of resources"),
    ] {
        let declarations = format!("{IO} {declaration};");
        let mut module = with_main(&declarations, &format!("a = {usage}; b = 7;"));
        assert_eq!(judge(&module), accused(cause), "{declaration}");
        let swapped = Vec::from_iter(module.iter().map(|word| word.swap_bytes()));
        assert_eq!(judge(&swapped), accused(cause), "{declaration}");
        module.push(UNKNOWN);
        assert_eq!(judge(&module), ("inconclusive".into(), false), "{declaration}");
        assert_eq!(judge(&with_main(&declarations, "b = 7;")).0, "pass", "{declaration}");
    }
}

#[test]
fn resources_may_be_dropped_renamed_wrapped_or_shortened() {
    for (declarations, body) in [
        (IO, "b = 7;"),
        (&format!("{IO} {RESOURCES}"), "b = us[1].u + 7;"),
        (&format!("{IO} layout(binding = 1) uniform V {{ int v; }} vs[1];"), "b = vs[0].v + 7;"),
        ("struct S { int c, d; }; layout(binding = 0) buffer W { S s; };", "s.d = 7;"),
    ] {
        let mut module = with_main(declarations, body);
        assert_eq!(judge(&module), ("pass".into(), false), "{declarations}");
        module.push(UNKNOWN);
        assert_eq!(judge(&module), ("pass".into(), true), "{declarations}");
    }
}

#[test]
fn the_entry_point_is_a_compute_shader_called_main() {
    for tail in [&[][..], &[UNKNOWN]] {
        let [mut renamed, mut restaged] = [(); 2].map(|()| with_main(IO, "b = 7;"));
        edit(&mut renamed, Op::EntryPoint, |it| it[2] = u32::from_le_bytes(*b"work"));
        renamed.extend(tail);
        assert_eq!(judge(&renamed), accused("another name of the entry point"));
        edit(&mut restaged, Op::EntryPoint, |it| it[0] = ExecutionModel::Fragment as u32);
        let origin = ExecutionMode::OriginUpperLeft as u32;
        edit(&mut restaged, Op::ExecutionMode, |it| *it = vec![it[0], origin]);
        restaged.extend(tail);
        assert_eq!(judge(&restaged), accused("another stage"));
    }
}

#[test]
fn an_undefined_value_accuses_only_if_it_can_change_a_result() {
    let declarations = format!("{IO} int global; shared int common_[40];");
    let said = |expression| {
        let body = format!("int x, y; bool c; float f; b = {expression};");
        judge(&with_main(&declarations, &body)).0
    };
    for harmless in [
        "7 + (x & (a - 4))",
        "7 + global * (a - 4)",
        "(common_[a + 30] | (3 - a)) + 8",
        "mix(a + 3, 11 - a, c)",
        "all(bvec2(c, a == 0)) ? 0 : 7",
        "bitfieldInsert(x, a + 3, 0, 32)",
    ] {
        assert_eq!(said(harmless), "inconclusive", "{harmless}");
    }
    for harmful in [
        "7 + x",
        "7 + x - y",
        "7 | global",
        "7 & common_[a + 30]",
        "c ? 7 : 0",
        "c ? 0 : 7",
        "f > 100.0 ? 0 : 7",
        "7 << (a + 28)",
    ] {
        assert_eq!(said(harmful), accused(UNDEFINED_VALUE).0, "{harmful}");
    }
}

#[test]
fn an_operand_that_decides_hides_an_undef_on_either_side() {
    for (op, deciding, other, arms) in
        [(Op::LogicalAnd, "a < 0", "a > 0", "0 : 7"), (Op::LogicalOr, "a > 0", "a < 0", "7 : 0")]
    {
        let said = |left, right| {
            let mut module = with_main(IO, &format!("b = ({left} ^^ {right}) ? {arms};"));
            replace(&mut module, Op::IEqual, Op::Undef, |it| it.truncate(2));
            replace(&mut module, Op::LogicalNotEqual, op, |_| {});
            judge(&module).0
        };
        let undef = "a == 1";
        assert_eq!(said(deciding, undef), "pass", "{op:?}");
        assert_eq!(said(undef, deciding), "inconclusive", "{op:?}");
        assert_eq!(said(undef, other), accused(UNDEFINED_VALUE).0, "{op:?}");
    }
}

#[test]
fn the_size_of_the_work_group_is_kept_even_where_no_probe_shows_it() {
    for tail in [&[][..], &[UNKNOWN]] {
        let mut module = with_main(IO, "b = 7;");
        edit(&mut module, Op::ExecutionMode, |it| it[3] = 2);
        module.extend(tail);
        assert_eq!(judge(&module), accused("another size of the work group"));
    }
}

#[test]
fn the_size_of_the_work_group_may_come_from_constants() {
    use shakedown_spirv_read::spirv::{BuiltIn, Decoration, MAGIC_NUMBER};

    let size = |instructions: &[(Op, &[u32])]| {
        let mut module = vec![MAGIC_NUMBER, 0x1_0600, 0, 9, 0];
        let entry_point = (Op::EntryPoint, &[ExecutionModel::GLCompute as u32, 1, 0][..]);
        let constants = [(Op::Constant, &[2, 3, 1][..]), (Op::SpecConstant, &[2, 4, 8])];
        for (op, operands) in [&[entry_point], &constants[..], instructions].concat() {
            module.push((operands.len() as u32 + 1) << 16 | op as u32);
            module.extend(operands);
        }
        declared::Declared::scan(&module).unwrap().entry_points[0].local_size
    };
    let by_ids = (Op::ExecutionModeId, &[1, ExecutionMode::LocalSizeId as u32, 3, 4, 3][..]);
    assert_eq!(size(&[by_ids]), Some([1, 8, 1]));
    let builtin = [5, Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
    let overriding = (Op::SpecConstantComposite, &[6, 5, 4, 4, 3][..]);
    assert_eq!(size(&[by_ids, (Op::Decorate, &builtin), overriding]), Some([8, 8, 1]));
}

#[test]
fn probes_that_hold_with_an_empty_main_clear_no_tool() {
    let needs_work = |script: &str| {
        let text = format!(
            "[require]\nGLSL >= 4.50\n[compute shader]\n#version 450\nlayout(local_size_x = 1) in;\n\
            {IO} layout(rgba8, binding = 1) uniform image2D picture;\n\
            void main() {{ b = 2 * a; imageStore(picture, ivec2(0), vec4(a, 0, 0, 1)); }}\n\
            [test]\nssbo 0 8\ntexture rgbw 1 (2, 2) GL_RGBA8\nimage texture 1 GL_RGBA8\n{script}"
        );
        let case = ComputeTest::for_vulkan(&ShaderTest::parse(&text).unwrap(), &mut ()).unwrap();
        (case.require_work().is_ok(), case.require_work_if_probed().is_ok())
    };
    for (script, expected) in [
        ("ssbo 0 subdata int 0 3\ncompute 1 1 1\nprobe ssbo int 0 4 == 6", (true, true)),
        ("compute 1 1 1\nprobe ssbo int 0 4 == 0", (false, false)),
        ("ssbo 0 subdata int 0 3\nprobe ssbo int 0 0 == 3", (false, false)),
        ("compute 1 1 1\nfb tex 2d 1\nprobe rgba 0 0 0.0 0.0 0.0 1.0", (true, true)),
        ("compute 1 1 1\nfb tex 2d 1\nprobe rgba 1 1 1.0 1.0 1.0 1.0", (false, false)),
        ("compute 1 1 1", (false, true)),
    ] {
        assert_eq!(needs_work(script), expected, "{script}");
    }
}

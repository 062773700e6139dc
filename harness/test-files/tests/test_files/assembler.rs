use std::io::Write;
use std::process::{Command, Stdio};

use shakedown_test_files::assemble;

/// Every kind of operand. It is no valid module, which an assembler does not ask for.
const TEXT: &str = r#"
OpCapability Shader ; a comment
%glsl = OpExtInstImport "GLSL.std.450"
OpEntryPoint GLCompute %main "ma\"in;" %9 %3
OpExecutionMode %main LocalSize 1 2 0x3
OpSource GLSL 450 %file "two
lines"
OpDecorate %9 BuiltIn WorkgroupSize OpDecorate %9 NonUniformEXT
OpDecorate %9 FPFastMathMode NotNaN|NSZ
OpGroupMemberDecorate %3 %9 1 %9 2
%i8 = OpTypeInt 8 1  %u16 = OpTypeInt 16 0  %i64 = OpTypeInt 64 1
%f16 = OpTypeFloat 16  %f32 = OpTypeFloat 32  %f64 = OpTypeFloat 64
%image = OpTypeImage %f32 2D 0 0 0 2 Rgba8
%a = OpConstant %i8 -2  %b = OpConstant %i8 0xfe  %c = OpConstant %u16 65535
%d = OpConstant %i64 -5000000000
%e = OpConstant %f16 1.0009  %f = OpConstant %f16 -0x1.8p+16  %g = OpConstant %f16 0x1p-24
%h = OpConstant %f32 1e-3  %i = OpConstant %f32 0x1.4p-140  %j = OpConstant %f64 -0x1p+1024
%k = OpSpecConstantOp %i8 CompositeExtract %a 1 2
%main = OpFunction %void Inline|Pure %type
%l = OpExtInst %f32 %glsl FMix %h %h %i
%m = OpLoad %i64 %9 Volatile|Aligned|MakePointerVisible 8 %a
%n = OpImageSampleExplicitLod %f32 %l %h Grad|ConstOffset %h %h %a
%o = OpPhi %f32 %h %3 %i %9
%p = OpSDotKHR %i8 %a %a PackedVectorFormat4x8Bit
OpLoopMerge %3 %9 DependencyLength|MaxIterations 4 5
OpSwitch %m %3 -1 %9 4294967296 %3
"#;

#[test]
fn a_number_takes_the_form_of_its_type() {
    let rows: [(&str, &str, Option<&[u32]>); 12] = [
        ("Int 8 1", "-2", Some(&[0xffff_fffe])),
        ("Int 8 1", "0xfe", Some(&[0xffff_fffe])),
        ("Int 8 1", "128", None),
        ("Int 16 0", "-1", None),
        ("Int 64 0", "4294967298", Some(&[2, 1])),
        ("Float 16", "1.0009", Some(&[0x3c00])),
        ("Float 16", "-0x1.8p+16", Some(&[0xfe00])),
        ("Float 32", "-0", Some(&[0x8000_0000])),
        ("Float 32", "0x1p-149", Some(&[1])),
        ("Float 32", "0x1p+129", None),
        ("Float 32", "inf", None),
        ("Float 64", "0x1p+1024", Some(&[0, 0x7ff0_0000])),
    ];
    for (ty, number, expected) in rows {
        let module = assemble(&format!("%t = OpType{ty} %c = OpConstant %t {number}"), 1, 0).ok();
        // The header, the type, and the start of the constant.
        let start = 5 + (ty.split(' ').count() + 1) + 3;
        assert_eq!(module.as_ref().map(|words| &words[start..]), expected, "{ty} {number}");
    }
}

#[test]
fn a_mistake_has_its_line_and_no_text_panics() {
    for (text, expected) in [
        ("\nOpCapability Shaders", "line 4: expected a Capability, found `Shaders`"),
        ("OpTypeVoid", "line 3: `OpTypeVoid` needs `%name =`"),
        ("OpName %a", "line 3: an operand of `OpName` (LiteralString) is missing"),
        ("OpReturn\n%a", "line 4: expected the next instruction, found `%a`"),
        ("OpName %a \"b", "line 3: this string lacks its `\"`"),
    ] {
        assert_eq!(assemble(text, 3, 0).unwrap_err().to_string(), expected);
    }
    let whole = assemble(TEXT, 1, 0).unwrap().len();
    for end in 0..TEXT.len() {
        assert!(assemble(&TEXT[..end], 1, 0).map_or(0, |words| words.len()) <= whole);
    }
}

#[test]
#[ignore = "needs spirv-as"]
fn the_words_are_those_of_spirv_as() {
    let mut command = Command::new("spirv-as");
    command.args(["--target-env", "spv1.6", "-o", "-", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(TEXT.as_bytes()).unwrap();
    let bytes = child.wait_with_output().unwrap().stdout;
    let mut theirs: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    // The number of the generator.
    theirs[2] = 0;
    assert_eq!(assemble(TEXT, 1, 6).unwrap(), theirs);
}

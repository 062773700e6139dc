//! One change to a valid module for each rule, and for each kind of feature that is lacking.

use shakedown_ir::Environment;
use shakedown_spirv_read::spirv::{Capability, Decoration, Op};
use shakedown_spirv_read::{Cause, Feature, Rule, read, read_bytes};

use crate::{assemble, refusal};

pub(crate) const FRAGMENT: &str = "Capability Capability.Shader
    MemoryModel 0 1
    EntryPoint ExecutionModel.Fragment %main \"main\" %in %out %facing
    ExecutionMode %main ExecutionMode.OriginUpperLeft
    Name %in \"count\"
    Decorate %in Decoration.Location 3; Decorate %in Decoration.Flat
    Decorate %out Decoration.Location 0; Decorate %facing Decoration.BuiltIn BuiltIn.FrontFacing
    %void = TypeVoid; %action = TypeFunction %void
    %bool = TypeBool; %int = TypeInt 32 1; %float = TypeFloat 32; %one = Constant %int 1
    %In = TypePointer StorageClass.Input %int; %in = Variable %In StorageClass.Input
    %Flag = TypePointer StorageClass.Input %bool; %facing = Variable %Flag StorageClass.Input
    %Out = TypePointer StorageClass.Output %float; %out = Variable %Out StorageClass.Output
    %main = Function %void 0 %action
    %entry = Label; %x = Load %int %in; %front = Load %bool %facing
    SelectionMerge %end 0; BranchConditional %front %then %else
    %then = Label; %y = IAdd %int %x %one; Branch %end
    %else = Label; Branch %end
    %end = Label; %z = Phi %int %y %then %x %else
    %real = ConvertSToF %float %z; %slope = DPdx %float %real; Store %out %slope; Return
    FunctionEnd";

fn changed(from: &str, to: &str) -> Option<Cause> {
    assert!(FRAGMENT.contains(from), "{from}");
    refusal(&FRAGMENT.replacen(from, to, 1))
}

#[test]
fn each_broken_rule_is_named() {
    assert_eq!(refusal(FRAGMENT), None);
    let missing = Rule::MissingDecoration;
    let cases = [
        ("%x %one", "%x %one %one", Rule::WordCount),
        ("TypeInt 32 1", "TypeInt 32 2", Rule::Literal),
        ("%void = TypeVoid", "%void = TypeVoid; Name %void \"v\"", Rule::SectionOrder),
        ("MemoryModel 0 1", "", Rule::MemoryModel),
        ("%void 0 %action", "%int 0 %action", Rule::ResultType),
        ("OriginUpperLeft", "OriginLowerLeft", Rule::ExecutionMode),
        ("Return", "TerminateInvocation", Rule::Version),
        ("DPdx", "DPdxFine", Rule::MissingCapability(Capability::DerivativeControl)),
        ("TypeFloat 32", "TypeFloat 64", Rule::MissingCapability(Capability::Float64)),
        ("TypeFloat 32", "TypeFloat 16", Rule::MissingCapability(Capability::Float16)),
        ("TypeInt 32 1", "TypeInt 64 1", Rule::MissingCapability(Capability::Int64)),
        ("IAdd", "GroupNonUniformAll", Rule::MissingCapability(Capability::GroupNonUniformVote)),
        ("%x %one", "%x 900", Rule::IdBound),
        ("%slope =", "%y =", Rule::IdRedefined),
        ("%x %one", "%x %nothing", Rule::IdUndefined),
        ("Name %in", "Name %nothing", Rule::IdUndefined),
        ("%x %one", "%x %int", Rule::IdKind),
        ("%float %z", "%float %y", Rule::NotDominated),
        ("%x %one", "%y %one", Rule::NotDominated),
        ("%y %then %x %else", "%x %then %y %else", Rule::NotDominated),
        ("%bool = TypeBool", "%bool = TypeBool; %v = TypeVector %bool 5", Rule::MalformedType),
        ("%bool = TypeBool", "%bool = TypeBool; %again = TypeBool", Rule::DuplicateType),
        ("IAdd", "FAdd", Rule::OperandType),
        ("Store %out %slope", "Store %out %z", Rule::OperandType),
        ("BranchConditional %front", "BranchConditional %x", Rule::OperandType),
        ("IAdd %int", "IAdd %float", Rule::ResultType),
        ("IAdd %int %x %one", "CompositeExtract %int %x 0", Rule::Index),
        ("%Out StorageClass.Output", "%Out StorageClass.Private", Rule::StorageClass),
        ("Store %out %slope", "Store %in %z", Rule::ReadOnly),
        ("Return", "EmitVertex; Return", Rule::Stage),
        ("Return", "%r = FunctionCall %void %main; Return", Rule::Recursion),
        ("Decoration.Flat", "Decoration.Location 4", Rule::ConflictingDecorations),
        ("Decorate %in Decoration.Flat", "", missing(Decoration::Flat)),
        ("Decorate %out Decoration.Location 0", "", missing(Decoration::Location)),
        ("Decorate %out", "Decorate %out Decoration.Flat; Decorate %out", Rule::Environment),
        (
            "Decorate %out",
            "Decorate %facing Decoration.Location 1; Decorate %out",
            Rule::Environment,
        ),
        ("BuiltIn.FrontFacing", "BuiltIn.FragCoord", Rule::BuiltinType),
        ("%in %out %facing", "%in %facing", Rule::Interface),
        ("%z = Phi", "%w = IAdd %int %x %x; %z = Phi", Rule::BlockShape),
        ("Label; Branch %end", "Label", Rule::BlockShape),
        ("Label; Branch %end", "Label; Branch %entry", Rule::BranchToEntry),
        ("%x %else", "", Rule::PhiParents),
        ("%x %else", "%x %entry", Rule::PhiParents),
    ];
    for (from, to, rule) in cases {
        assert_eq!(changed(from, to), Some(Cause::Invalid(rule)), "{from} to {to}");
    }
}

#[test]
fn what_is_lacking_is_not_called_invalid() {
    let cases = [
        ("TypeInt 32 1", "TypeInt 128 1", Feature::IntegerWidth(128)),
        ("TypeFloat 32", "TypeFloat 128", Feature::FloatWidth(128)),
        ("Capability.Shader", "Capability.Kernel", Feature::Capability(Capability::Kernel)),
        ("IAdd", "SubgroupBallotKHR", Feature::Instruction(Op::SubgroupBallotKHR)),
    ];
    for (from, to, feature) in cases {
        assert_eq!(changed(from, to), Some(Cause::Unsupported(feature)));
    }
}

#[test]
fn either_byte_order_and_each_version_reads_alike() {
    let mut words = assemble(FRAGMENT);
    let expected = read(&words, Environment::Vulkan).unwrap().shader.to_string();
    for minor in 0..=6 {
        words[1] = 0x0001_0000 | minor << 8;
        for order in [u32::to_le_bytes, u32::to_be_bytes] {
            let bytes: Vec<_> = words.iter().copied().flat_map(order).collect();
            let module = read_bytes(&bytes, Environment::Vulkan).unwrap();
            assert_eq!(module.shader.to_string(), expected);
            assert_eq!(module.declarations.variables[0].name, "count");
        }
    }
    words[1] = 0x0001_0700;
    let error = read(&words, Environment::Vulkan).err().unwrap();
    assert_eq!(error.to_string(), "the SPIR-V reader does not support SPIR-V 1.7");
}

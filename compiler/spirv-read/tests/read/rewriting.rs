//! What a module keeps when it is read for the back end, and what is refused so as not to lose it.

use shakedown_ir::{
    BranchHint, Environment, Flags, LoopHint, Op, Opcode, Packing, Qualifiers, Shader,
};
use shakedown_spirv_read::spirv::Decoration;
use shakedown_spirv_read::{Cause, Feature, read_to_rewrite};

use crate::{assemble, module, refusal, run_shader, to_rewrite};

fn kept(text: &str) -> Shader {
    to_rewrite(&assemble(text)).shader
}

/// Of a module that can be run.
fn refusal_to_rewrite(text: &str) -> Option<Cause> {
    assert_eq!(refusal(text), None);
    read_to_rewrite(&assemble(text), Environment::Vulkan).err().map(|error| error.cause)
}

#[test]
fn a_block_gets_the_packing_that_has_its_strides() {
    let text = |stride| {
        let decorations = format!(
            "Decorate %list Decoration.ArrayStride {stride}
             Decorate %B Decoration.BufferBlock; MemberDecorate %B 0 Decoration.Offset 16
             Decorate %b Decoration.DescriptorSet 0; Decorate %b Decoration.Binding 1"
        );
        let globals =
            "%triple = TypeVector %uint 3; %list = TypeArray %triple %2; %B = TypeStruct %list
            %P = TypePointer StorageClass.Uniform %B; %b = Variable %P StorageClass.Uniform";
        module(&decorations, globals, "Return")
    };
    for (stride, packing) in [(12, Packing::Scalar), (16, Packing::Std430)] {
        let shader = kept(&text(stride));
        let block = shader.globals.iter().last().unwrap().1.block.clone().unwrap();
        assert_eq!((block.packing, block.members[0].offset), (packing, Some(16)));
    }
    assert!(matches!(refusal_to_rewrite(&text(32)), Some(Cause::Unsupported(Feature::Other(_)))));
}

#[test]
fn what_would_be_lost_is_refused() {
    let text = module(
        "Decorate %half Decoration.FPRoundingMode 1",
        "",
        "%x = Load %uint %p0; %half = ConvertUToF %float %x; Return",
    );
    let lost = Feature::Decoration(Decoration::FPRoundingMode);
    assert_eq!(refusal_to_rewrite(&text), Some(Cause::Unsupported(lost)));
    let aliased = module("Decorate %data Decoration.Aliased", "", "Return");
    let lost = Feature::Decoration(Decoration::Aliased);
    assert_eq!(refusal_to_rewrite(&aliased), Some(Cause::Unsupported(lost)));
    let renamed = module("", "", "Return").replace("\"main\"", "\"work\"");
    assert!(matches!(refusal_to_rewrite(&renamed), Some(Cause::Unsupported(Feature::Other(_)))));
}

#[test]
fn flags_go_to_their_own_instructions() {
    let decorations =
        "Decorate %sum Decoration.RelaxedPrecision; Decorate %copy Decoration.RelaxedPrecision
        Decorate %product Decoration.NoContraction";
    let body = "%x = Load %uint %p0; %copy = CopyObject %uint %x; %real = ConvertSToF %float %copy
        %sum = FAdd %float %real %real; %product = FMul %float %sum %sum; Return";
    let shader = kept(&module(decorations, "", body));
    let main = &shader.functions[shader.entry_point.unwrap()];
    let flagged = main.values().map(|it| (main[it].opcode().clone(), main[it].flags()));
    let expected = [(Opcode::Op(Op::Add), Flags::RELAXED), (Opcode::Op(Op::Mul), Flags::PRECISE)];
    assert_eq!(Vec::from_iter(flagged.filter(|it| !it.1.is_empty())), expected);
}

#[test]
fn hints_keep_their_counts() {
    let body = "Branch %head; %head = Label; LoopMerge %end %next 10 6; Branch %body
        %body = Label; SelectionMerge %join 2; BranchConditional %true %then %join
        %then = Label; Store %p0 %1; Branch %join; %join = Label; Branch %next
        %next = Label; BranchConditional %false %head %end; %end = Label; Return";
    let text = kept(&module("", "", body)).to_string();
    for hint in [
        BranchHint::DontFlatten.name(),
        LoopHint::DontUnroll.name(),
        LoopHint::DependencyLength.name(),
    ] {
        assert!(text.contains(hint), "{text}");
    }
    assert!(text.lines().any(|line| line.contains("loop") && line.contains('6')), "{text}");
}

#[test]
fn the_order_of_memory_is_kept() {
    let model = |body| {
        let text = module("", "%5 = Constant %uint 5; %acquire = Constant %uint 66", body);
        kept(&format!(
            "Capability Capability.VulkanMemoryModel; {}",
            text.replace("MemoryModel 0 1", "MemoryModel 0 3")
        ))
    };
    let qualifiers = |shader: Shader| {
        shader.globals.iter().next().unwrap().1.block.as_ref().unwrap().members[0].qualifiers
    };
    assert_eq!(qualifiers(model("Store %p0 %1; Return")), Qualifiers::empty());
    let available = qualifiers(model("Store %p0 %1 40 %5; Return"));
    assert_eq!(available, Qualifiers::QUEUE_FAMILY_COHERENT | Qualifiers::NONPRIVATE);
    let text = model("%x = AtomicLoad %uint %p0 %5 %acquire; Return").to_string();
    assert!(text.contains("5, 64, 2"), "{text}");
}

#[test]
fn any_decorated_step_makes_the_index_of_a_resource_non_uniform() {
    let marks = |decorated: &str| {
        let decorations = format!(
            "Decorate %all Decoration.DescriptorSet 0; Decorate %all Decoration.Binding 1
             Decorate {decorated} Decoration.NonUniform"
        );
        let globals = "%four = TypeArray %Data %4; %P = TypePointer StorageClass.Uniform %four
            %all = Variable %P StorageClass.Uniform";
        let body =
            "%i = Load %uint %p0; %j = Load %uint %p1; %one = AccessChain %DataPointer %all %i
            %at = AccessChain %word %one %0 %0; %x = Load %uint %at; Return";
        let text = format!(
            "Capability Capability.ShaderNonUniform; {}",
            module(&decorations, globals, body)
        );
        kept(&text).to_string().matches("nonuniformEXT").count()
    };
    assert_eq!(["%i", "%one", "%at", "%x", "%j"].map(marks), [1, 1, 1, 1, 0]);
}

#[test]
fn an_initialiser_may_be_specialised_and_a_bound_hides_a_nan() {
    let globals = "%a = SpecConstant %float 1077936128; %nan = Constant %float 2143289344
        %P = TypePointer StorageClass.Private %float; %g = Variable %P StorageClass.Private %a";
    let body = "%x = Load %float %g; %y = ExtInst %float %glsl GlslStd450Op.NMin %nan %x
        %n = ConvertFToU %uint %y; Store %p0 %n; Return";
    let shader = kept(&module("Decorate %a Decoration.SpecId 0", globals, body));
    assert_eq!(run_shader(&shader, &[0]).unwrap(), [Some(3)]);
    assert!(shader.to_string().contains("is_nan"));
}

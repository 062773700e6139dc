//! Damaged modules, and ones that are made to cost much.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use shakedown_ir::{Environment, validate};
use shakedown_spirv_read::limits::{MAX_NESTING, MAX_TYPE_DEPTH};
use shakedown_spirv_read::{Cause, Feature, read, read_to_rewrite};

use crate::{assemble, control, module, refusal, rules, run, vulkan, written};

static SEEDS: LazyLock<Vec<Vec<u32>>> = LazyLock::new(|| {
    let texts = [rules::FRAGMENT.into(), control::graph(control::FORMS[17])];
    written::modules()
        .into_iter()
        .chain(vulkan::modules())
        .chain(texts.iter().map(|text| assemble(text)))
        .collect()
});

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_module_gives_an_error_or_valid_ir(
        seed in any::<Index>(),
        changes in prop::collection::vec((any::<Index>(), any::<Index>(), 0..8_u8), 1..4),
    ) {
        let mut words = seed.get(&SEEDS).clone();
        for (place, other, kind) in changes {
            let (at, word) = (place.index(words.len()), *other.get(&words));
            match kind {
                0 => words[at] = word,
                1 => words[at] ^= 1 << other.index(32),
                2 => words[at] = words[at].wrapping_add(1),
                3 => words[at] = words[at].wrapping_sub(1),
                4 => words.truncate(at + 1),
                // Keeps the length of an instruction, and gives another opcode or id.
                _ => words[at] = words[at] & !0xFFFF | other.index(192) as u32,
            }
        }
        for module in [read, read_to_rewrite].iter().flat_map(|it| it(&words, Environment::Vulkan)) {
            prop_assert_eq!(validate(&module.shader).map_err(|error| error.kind()), Ok(()));
        }
    }
}

fn nested_ifs(depth: u32) -> String {
    let open =
        |n| format!("SelectionMerge %m{n} 0; BranchConditional %true %t{n} %m{n}; %t{n} = Label\n");
    let close = |n| format!("Branch %m{n}; %m{n} = Label\n");
    let (start, end): (String, String) =
        ((0..depth).map(open).collect(), (0..depth).rev().map(close).collect());
    module("", "", &format!("{start} Store %p0 %4; {end} Return"))
}

#[test]
fn control_flow_nests_up_to_its_limit() {
    assert_eq!(run(&nested_ifs(MAX_NESTING), &[0]), [Some(4)]);
    assert_eq!(refusal(&nested_ifs(MAX_NESTING + 1)), Some(Cause::Unsupported(Feature::Nesting)));
}

#[test]
fn many_breaks_in_a_row_do_not_nest() {
    let exits: String = (0..2 * MAX_NESTING)
        .map(|n| format!("BranchConditional %false %end %b{n}; %b{n} = Label\n"))
        .collect();
    let body = format!(
        "Branch %head; %head = Label; LoopMerge %end %next 0; {exits} Store %p0 %4; Branch %end
         %next = Label; Branch %head; %end = Label; Return"
    );
    assert_eq!(run(&module("", "", &body), &[0]), [Some(4)]);
}

/// Loads a block of structs that are `depth` deep, with `width` members each.
fn nested_block(depth: u32, width: u32) -> String {
    let (mut decorations, mut types) = (String::new(), String::from("%s0 = TypeStruct %uint\n"));
    decorations += "MemberDecorate %s0 0 Decoration.Offset 0\n";
    for level in 1..depth {
        types += &format!(
            "%s{level} = TypeStruct{}\n",
            format!(" %s{}", level - 1).repeat(width as usize)
        );
        for member in 0..width {
            let offset = member * 4 * width.pow(level - 1);
            decorations +=
                &format!("MemberDecorate %s{level} {member} Decoration.Offset {offset}\n");
        }
    }
    let top = format!("%s{}", depth - 1);
    decorations += &format!(
        "Decorate {top} Decoration.BufferBlock
         Decorate %b Decoration.DescriptorSet 0; Decorate %b Decoration.Binding 0"
    );
    types += &format!(
        "%P = TypePointer StorageClass.Uniform {top}; %b = Variable %P StorageClass.Uniform"
    );
    module(&decorations, &types, &format!("%all = Load {top} %b; Store %b %all; Return"))
}

#[test]
fn types_nest_up_to_their_limit() {
    assert_eq!(run(&nested_block(MAX_TYPE_DEPTH, 1), &[7]), [Some(7)]);
    let too_deep = refusal(&nested_block(MAX_TYPE_DEPTH + 1, 1));
    assert_eq!(too_deep, Some(Cause::Unsupported(Feature::TypeDepth)));
}

#[test]
fn a_small_module_cannot_become_huge() {
    let replicated = "%many = Constant %uint -1; %array = TypeArray %uint %many
        %n = ConstantCompositeReplicateEXT %array %1";
    let doubling: String = (1..=40)
        .map(|n| format!("%q{n} = SpecConstantOp %float Op.FAdd %q{0} %q{0}\n", n - 1))
        .collect();
    let doubling = format!(
        "%f = Constant %float 0; %q0 = SpecConstantOp %float Op.QuantizeToF16 %f; {doubling}"
    );
    for text in [
        nested_block(28, 2),
        module("", replicated, "Return"),
        module("", &doubling, "%x = FNegate %float %q40; Return"),
    ] {
        assert_eq!(refusal(&text), Some(Cause::Unsupported(Feature::Growth)));
    }
}

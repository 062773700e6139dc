//! What the generators give, over fixed inputs.

use std::collections::{BTreeSet, HashSet};

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use shakedown_ir::interp::{ByteBuffer, Executable, Resources, Trap};
use shakedown_ir::{Dominance, Function, Jump, Operand, Parent, Shader, validate};
use shakedown_ir_fuzz::{CfgTest, EditedShader, generate_shader};

pub(crate) fn bytes(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

fn shaders(length: usize) -> impl Iterator<Item = Shader> {
    (0..100).map(move |seed| generate_shader(&mut Unstructured::new(&bytes(seed, length))))
}

#[test]
fn any_bytes_give_a_valid_shader_and_fewer_a_smaller_one() {
    let size = |shader: Shader| {
        assert_eq!(validate(&shader), Ok(()), "{shader}");
        shader.to_string().len()
    };
    let sizes = [0, 8, 64, 512].map(|length| shaders(length).map(size).sum::<usize>());
    assert!(sizes.is_sorted_by(|fewer, more| fewer < more), "{sizes:?}");
    for byte in 0..=u8::MAX {
        size(generate_shader(&mut Unstructured::new(&[byte; 256])));
    }
}

#[test]
fn most_shaders_run_to_a_defined_result() {
    let is_defined = |shader: &Shader| {
        let mut resources = Resources::default();
        resources.storage_buffers.bind(0, ByteBuffer::from_words(&[Some(1); 4]));
        match Executable::new(shader).unwrap().dispatch(&mut resources, [1; 3], 2_000) {
            Ok(_) => {
                resources.storage_buffers[&0].words().any(|word| word.is_some_and(|it| it != 1))
            }
            Err(Trap::OutOfFuel | Trap::BranchOnPoison | Trap::WriteAtPoison) => false,
            Err(trap) => panic!("{trap}\n{shader}"),
        }
    };
    let defined = shaders(1024).filter(is_defined).count();
    assert!(defined > 50, "{defined}");
}

fn odd_shapes(function: &Function) -> Vec<&'static str> {
    let (dominance, mut shapes) = (Dominance::new(function), Vec::new());
    for block in function.blocks() {
        let is_whole_loop = matches!(function[block].parent(), Parent::Loop(id) if function[id].body().first == block)
            && function[block].next().is_none();
        let length = function.instructions(block).count();
        let feeds =
            |from, to: shakedown_ir::Value| function[to].operands().contains(&Operand::Value(from));
        let has_cycle = function.phis(block).any(|one| {
            function.phis(block).any(|other| one != other && feeds(one, other) && feeds(other, one))
        });
        let found = [
            ("endless loop", function[block].successors().eq([block])),
            ("unreachable code", !dominance.is_reachable(block) && length > 0),
            (
                "lone break",
                is_whole_loop && length == 1 && function.jump(block) == Some(Jump::Break),
            ),
            ("phis that feed each other", has_cycle),
            (
                "phi without sources",
                function.phis(block).any(|it| function[it].operands().is_empty()),
            ),
        ];
        shapes.extend(found.iter().filter(|shape| shape.1).map(|shape| shape.0));
    }
    shapes
}

#[test]
fn shaders_have_shapes_that_no_source_gives() {
    let mut shapes = BTreeSet::new();
    for shader in shaders(1024) {
        shapes.extend(shader.functions.iter().flat_map(|(_, function)| odd_shapes(function)));
    }
    assert_eq!(shapes.len(), 5, "{shapes:?}");
}

#[test]
fn some_shaders_have_each_thing_that_only_vulkan_has() {
    let text: String = shaders(1024).map(|shader| shader.to_string()).collect();
    let widths = "to_int8 to_uint8 to_int16 to_uint16 to_int64 to_uint64 to_float16 reinterpret";
    let others = "specialized !relaxed !precise !line !flatten !dont_flatten !unroll !dont_unroll";
    for word in widths.split(' ').chain(others.split(' ')) {
        assert!(text.contains(word), "{word}");
    }
}

#[test]
fn scripts_read_back_cover_every_edit_and_mostly_apply() {
    let (mut made, mut refusals) = (HashSet::new(), BTreeSet::new());
    let (mut applied, mut all) = (0, 0);
    for seed in 0..200 {
        let test = CfgTest::generate(&mut Unstructured::new(&bytes(seed, 1024)), &mut |_| {});
        assert_eq!(CfgTest::parse(&test.to_string()).unwrap(), test);
        let mut edited = EditedShader::new(&test).unwrap();
        for step in &test.steps {
            let edit = edited.read(&step.line).unwrap();
            let outcome = edited.apply(&edit);
            assert_eq!(outcome.is_err(), step.must_be_refused, "{step} in\n{test}");
            match outcome {
                Ok(()) => drop(made.insert(step.name().to_owned())),
                Err(error) => drop(refusals.insert(error.to_string())),
            }
            (applied, all) = (applied + usize::from(!step.must_be_refused), all + 1);
        }
    }
    assert_eq!(made, CfgTest::edit_names().map(str::to_owned).collect());
    // Each variant of `EditError`, and two kinds of type error.
    assert_eq!(refusals.len(), 12, "{refusals:#?}");
    assert!((80..95).contains(&(100 * applied / all)), "{applied} of {all}");
}

#[test]
fn a_script_that_starts_later_ends_alike() {
    let ending = |test: &CfgTest| {
        let mut edited = EditedShader::new(test).unwrap();
        for step in &test.steps {
            let edit = edited.read(&step.line).unwrap();
            assert_eq!(edited.apply(&edit).is_err(), step.must_be_refused, "{step} in\n{test}");
        }
        edited.shader.to_string()
    };
    let mut shortened = 0;
    for seed in 0..30 {
        let test = CfgTest::generate(&mut Unstructured::new(&bytes(seed, 512)), &mut |_| {});
        let short = test.clone().with_last_edits(2);
        assert_eq!(ending(&short), ending(&test));
        shortened += usize::from(short.steps.len() == 2 && test.steps.len() > 2);
    }
    assert!(shortened > 10, "{shortened}");
}

//! Writes as the members of a block have them.

use shakedown_reference::Program;
use shakedown_syntax::{Environment, Options, Stage};
use shakedown_test_files::{Command, Descriptor, DescriptorKind, Pipeline, Scalar};
use shakedown_test_making::refit::BufferLayout;

#[test]
fn words_become_the_members_that_they_hold() {
    let source = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer B { int8_t a, b; int64_t c; float d; };";
    let options = Options { environment: Environment::Vulkan, ..Options::new(Stage::Compute) };
    let (unit, _) = shakedown_check::analyze(source, &options);
    let mut program = Program::of_interface(&[&unit]).unwrap();
    let kind = DescriptorKind::StorageBuffer;
    let descriptor = Descriptor { set: 0, binding: 0, kind, elements: vec![5], sampler: None };
    let pipeline = Pipeline { descriptors: vec![descriptor], ..Pipeline::default() };
    shakedown_reference_machine::bind(&mut program, &pipeline).unwrap();
    let script = |values: &[(u32, Scalar)]| -> Vec<_> {
        let write = |&(offset, value)| Command::WriteBuffer { binding: 5, offset, value };
        let create = Command::CreateBuffer { binding: 5, size: 32 };
        [create].into_iter().chain(values.iter().map(write)).collect()
    };
    // The second word is padding.
    let words = [(0, 0xff00), (4, 7), (12, 1), (16, 0x3f80_0000)];
    let given = script(&words.map(|(offset, word)| (offset, Scalar::Uint(word))));
    let members = [(1, Scalar::Int8(-1)), (8, Scalar::Int64(1 << 32)), (16, Scalar::Float(1.0))];
    assert_eq!(BufferLayout::of(&program, &given).unwrap().retype(&given), script(&members));
}

//! What only Vulkan's programs have comes up, and keeps to what every device allows.

use std::sync::LazyLock;

use arbitrary::Unstructured;

use crate::ast::{Op, Program};
use crate::builtins::VULKAN_BUILTINS;
use crate::{Config, DeviceNeed, Feature, Interface, Profile, generate, seed_bytes};

/// Pieces of text, separated by `|`.
const TEXTS: &[&str] = &[
    "int8_t v|u8vec3 v|i16vec2 v|uint16_t p|int64_t v|u64vec4 |float16_t v|f16mat|for (uint8_t|us;|ul;|hf",
    "constant_id|const bool K|const float K|const int16_t K|\nconst uint K|local_size_x_id|[K|[gl_WorkGroupSize.x];",
    "push_constant|layout(scalar, push|layout(scalar, set = |layout(offset = 32)|precise |mediump ",
    "[[unroll]] for|[[dont_unroll]] |peel_count|[[flatten]] if|]] switch| = {};|] = {};",
];

fn programs(config: Config, count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(move |seed| generate(&mut Unstructured::new(&seed_bytes(seed)), config))
}

/// Without subgroups, whose large workgroups leave little room for anything else.
static SAMPLE: LazyLock<Vec<(Program, String, Interface)>> = LazyLock::new(|| {
    let config = Profile::VkCompute.config().without(Feature::Subgroups);
    let parts = |program: Program| {
        let (text, interface) = (program.listing().text, program.interface());
        (program, text, interface)
    };
    programs(config, 500).map(parts).collect()
});

#[test]
fn every_form_and_nearly_every_builtin_comes_up() {
    let mut texts: Vec<&str> = TEXTS.iter().flat_map(|line| line.split('|')).collect();
    let mut names: Vec<_> = VULKAN_BUILTINS.iter().map(|builtin| builtin.name).collect();
    for (program, text, _) in &*SAMPLE {
        texts.retain(|piece| !text.contains(piece));
        for node in &program.expressions {
            if let Op::Builtin(builtin) = node.op {
                names.retain(|&name| name != builtin.name || !text.contains(name));
            }
        }
    }
    assert_eq!(texts, [""; 0]);
    // A few need two types that only one program in sixteen has.
    assert!(names.len() * 10 < VULKAN_BUILTINS.len(), "{names:?}");
}

#[test]
fn resources_keep_to_the_least_limits() {
    for (_, text, interface) in &*SAMPLE {
        let pushed =
            interface.buffers.iter().find(|it| Some(it.binding) == interface.push_constants);
        assert_eq!(pushed.is_some(), text.contains("push_constant"), "{text}");
        assert!(pushed.is_none_or(|buffer| buffer.size <= 128), "{text}");
        let mut slots: Vec<_> =
            interface.descriptors.iter().map(|it| (it.slot.set, it.slot.binding)).collect();
        slots.sort_unstable();
        assert!(slots.is_sorted_by(|one, next| one < next && next.0 < 4), "{text}");
        assert!(interface.uniforms.is_empty(), "{text}");
    }
}

#[test]
fn a_program_says_what_it_needs() {
    for (_, text, interface) in &*SAMPLE {
        for (piece, need) in [
            ("types_int8 ", DeviceNeed::Feature("Float16Int8Features.shaderInt8")),
            ("int64_t", DeviceNeed::Feature("shaderInt64")),
            ("double", DeviceNeed::Feature("shaderFloat64")),
            ("16bit_storage", DeviceNeed::Extension("VK_KHR_16bit_storage")),
            ("layout(scalar", DeviceNeed::Extension("VK_EXT_scalar_block_layout")),
            ("dotEXT", DeviceNeed::Extension("VK_KHR_shader_integer_dot_product")),
        ] {
            assert!(!text.contains(piece) || interface.needs.contains(&need), "{text}{need:?}");
        }
    }
}

#[test]
fn storage_needs_no_arithmetic() {
    let config = Profile::VkCompute.config();
    let config = config.without(Feature::Int8).without(Feature::Int16).without(Feature::Float16);
    let texts: Vec<_> = programs(config, 100).map(|program| program.listing().text).collect();
    for (name, extension) in
        [("int8_t", "types_int8"), ("int16_t", "types_int16"), ("f16vec", "types_float16")]
    {
        assert!(texts.iter().any(|text| text.contains(name)), "{name}");
        assert!(!texts.iter().any(|text| text.contains(extension)), "{extension}");
    }
}

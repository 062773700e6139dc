//! What a module needs of a Vulkan device and of its script, with no device.

use shakedown_drivers::VulkanProgram;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_test_files::{
    Descriptor, DescriptorKind as Kind, DeviceNeed, Module, Pipeline, Scalar, Section, ShaderTest,
    Specialization, Stage, Stop, Subgroups, VulkanVersion,
};
use shakedown_verdict::Level;

const EXTENSIONS: &str = "EXT_scalar_block_layout EXT_shader_explicit_arithmetic_types \
    KHR_shader_subgroup_vote EXT_shader_subgroup_extended_types_int64 EXT_shader_atomic_int64";
const VERTEX: &str = "void main() { gl_Position = vec4(0); }";

/// It binds two storage buffers at 0, and a uniform buffer at 1.
fn compiled(stage: Stage, text: &str) -> (ShaderTest, Vec<Module>) {
    let enable = |name| format!("#extension GL_{name} : enable\n");
    let head: String = EXTENSIONS.split(' ').map(enable).collect();
    let section = |stage, text| Section::new(stage, format!("#version 450\n{head}{text}\n"));
    let vertex = (stage == Stage::Fragment).then(|| section(Stage::Vertex, VERTEX));
    let bind =
        |binding, kind, elements| Descriptor { set: 0, binding, kind, elements, sampler: None };
    let descriptors =
        vec![bind(0, Kind::StorageBuffer, vec![0, 1]), bind(1, Kind::UniformBuffer, vec![2])];
    let test = ShaderTest {
        shaders: vertex.into_iter().chain([section(stage, text)]).collect(),
        pipeline: Some(Pipeline {
            version: VulkanVersion::V1_1,
            descriptors,
            ..Pipeline::default()
        }),
        ..ShaderTest::default()
    };
    let case =
        ComputeTest::for_vulkan(&test, &mut ()).unwrap_or_else(|it| panic!("{text}: {it:?}"));
    (test, case.modules(Level::O0, &mut ()).unwrap())
}

fn compute(declarations: &str, body: &str) -> (ShaderTest, Vec<Module>) {
    let text = format!("layout(local_size_x = 8, local_size_x_id = 3) in;\n{declarations}");
    compiled(Stage::Compute, &format!("{text}\nvoid main() {{ {body} }}"))
}

fn needs((test, modules): &(ShaderTest, Vec<Module>)) -> String {
    let name = |need| match need {
        DeviceNeed::Feature(name) | DeviceNeed::Extension(name) => name,
        DeviceNeed::InstanceExtension(name) => panic!("{name}"),
    };
    let all = VulkanProgram::new(test, modules).unwrap().needs();
    all.into_iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_layout_needs_a_feature_only_if_it_breaks_the_usual_rules() {
    const SCALAR: &str = "VK_EXT_scalar_block_layout";
    for (layout, members, expected) in [
        ("std430) buffer", "vec3 a; float b; mat3 c[2]; S d[2];", ""),
        ("scalar) buffer", "vec4 a; vec3 b; float c; float d[3];", ""),
        ("scalar) buffer", "vec3 a; vec3 b;", SCALAR),
        ("scalar) buffer", "vec3 a[2];", SCALAR),
        ("scalar) buffer", "mat2x3 a;", SCALAR),
        ("scalar, row_major) buffer", "mat2x3 a;", ""),
        ("scalar) buffer", "S a; float b;", SCALAR),
        ("std140) uniform", "float a[2]; mat2 b; S c; float d;", ""),
        ("std430) uniform", "float a[2];", "VK_KHR_uniform_buffer_standard_layout"),
    ] {
        let text = format!(
            "struct S {{ vec2 v; float f; }};\nshared float x;\n\
            layout(binding = {}, {layout} B {{ {members} float last; }};",
            u8::from(layout.ends_with("uniform"))
        );
        assert_eq!(needs(&compute(&text, "x = last;")), expected, "{layout} {members}");
    }
}

#[test]
fn instructions_need_what_no_capability_tells_of() {
    const VOTES: &str = "SubgroupSupportedOperations.vote SubgroupSupportedStages.compute";
    const EXTENDED: &str = "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes";
    for (body, expected) in [
        ("b[1].i = 1;", String::new()),
        ("b[b[0].i].i = 1;", "shaderStorageBufferArrayDynamicIndexing".into()),
        ("b[0].i = int(subgroupAllEqual(b[1].i));", VOTES.into()),
        (
            "b[0].i = int(subgroupAllEqual(int64_t(b[1].i)));",
            format!("{EXTENDED} {VOTES} shaderInt64"),
        ),
    ] {
        let block = "layout(binding = 0) buffer B { int i; } b[2];";
        assert_eq!(needs(&compute(block, body)), expected, "{body}");
    }
    let atomic = compute("shared int64_t s;", "atomicAdd(s, 1l);");
    assert_eq!(needs(&atomic), "shaderInt64 VK_KHR_shader_atomic_int64");
}

#[test]
fn a_block_that_can_be_written_needs_the_stores_of_its_stage() {
    for (stage, qualifier, expected) in [
        (Stage::Vertex, "", "vertexPipelineStoresAndAtomics"),
        (Stage::Fragment, "", "fragmentStoresAndAtomics"),
        (Stage::Fragment, "readonly", ""),
    ] {
        let text = format!(
            "layout(binding = 0) {qualifier} buffer B {{ vec4 v; }};\n\
            layout(location = 0) out vec4 o;\nvoid main() {{ o = v; }}"
        );
        assert_eq!(needs(&compiled(stage, &text)), expected);
    }
}

fn refusal((test, modules): &(ShaderTest, Vec<Module>)) -> Option<String> {
    match VulkanProgram::new(test, modules).err()? {
        Stop::BadScript(why) => Some(why.text),
        other => panic!("{other:?}"),
    }
}

#[test]
fn what_a_module_uses_must_be_bound_as_it_is_declared() {
    for (declaration, expected) in [
        ("layout(binding = 2) buffer B { int i; } b[1];", "the script binds nothing"),
        ("layout(set = 1, binding = 0) buffer B { int i; } b[1];", "of set 1"),
        ("layout(binding = 1) buffer B { int i; } b[1];", "the script binds UniformBuffer"),
        ("layout(binding = 0) buffer B { int i; } b[3];", "2 of its 3 elements"),
    ] {
        let text = format!("{declaration}\nvoid f() {{ b[0].i = 1; }}");
        assert!(refusal(&compute(&text, "f();")).unwrap().contains(expected), "{declaration}");
        assert_eq!(refusal(&compute(&text, "")), None);
    }
    let pushed = compute("layout(push_constant) uniform P { int i; };\nshared int s;", "s = i;");
    assert!(refusal(&pushed).unwrap().contains("push constants"));
}

#[test]
fn an_input_needs_an_output_even_if_no_linker_has_seen_both() {
    let joined = |output: &str, input: &str| {
        let (test, mut modules) = compiled(Stage::Vertex, &format!("{output}\n{VERTEX}"));
        let text = format!(
            "layout(location = 1) flat in {input} i; void main() {{ if (i.x > 0) discard; }}"
        );
        let shaders = vec![Section::new(Stage::Fragment, format!("#version 450\n{text}"))];
        let alone = ComputeTest::for_vulkan(&ShaderTest { shaders, ..test.clone() }, &mut ());
        modules.extend(alone.unwrap().modules(Level::O0, &mut ()).unwrap());
        (test, modules)
    };
    let vector = "layout(location = 1) out vec3 o;";
    assert_eq!(needs(&joined(vector, "vec3")), "");
    assert!(needs(&joined(vector, "vec2")).contains("maintenance4"));
    assert_eq!(needs(&joined("out B { layout(location = 1) vec3 o; };", "vec3")), "");
    for (output, input) in [("", "vec3"), (vector, "ivec3"), (vector, "vec4")] {
        assert!(refusal(&joined(output, input)).unwrap().contains("at location 1"), "{input}");
    }
}

#[test]
fn a_specialised_size_must_be_positive() {
    for (id, size) in [(0, 0), (0, -1), (3, 0)] {
        let mut case =
            compute("layout(constant_id = 0) const int N = 2;\nshared int s[N];", "s[0] = 1;");
        assert_eq!(refusal(&case), None);
        let given = Specialization { stage: Stage::Compute, id, value: Scalar::Int(size) };
        case.0.pipeline.as_mut().unwrap().specializations.push(given);
        assert!(refusal(&case).unwrap().contains("below 1"), "{id} {size}");
    }
}

#[test]
fn full_subgroups_must_fill_the_specialised_workgroup() {
    let mut case = compute("", "");
    let pipeline = case.0.pipeline.as_mut().unwrap();
    pipeline.subgroups = Some(Subgroups { size: Some(16), is_full: true });
    assert!(refusal(&case).unwrap().contains("a row of 8 invocations"));
    let wider = Specialization { stage: Stage::Compute, id: 3, value: Scalar::Uint(32) };
    case.0.pipeline.as_mut().unwrap().specializations.push(wider);
    let both = "SubgroupSizeControl.computeFullSubgroups SubgroupSizeControl.subgroupSizeControl";
    assert_eq!(needs(&case), both);
}

#[test]
fn no_word_of_a_module_causes_a_panic() {
    let block = "struct S { mat2 m[2]; };\nlayout(binding = 0) buffer B { S s; int i[]; } b[2];";
    let (test, modules) = compute(block, "atomicAdd(b[b[0].i[0]].i[1], 1);");
    let mut refused = 0;
    for index in 0..modules[0].words.len() {
        for word in [0, 1, 7, 1 << 16 | 30, u32::MAX] {
            let mut broken = modules.clone();
            broken[0].words[index] = word;
            refused += usize::from(VulkanProgram::new(&test, &broken).is_err());
        }
    }
    assert!(refused > 0);
}

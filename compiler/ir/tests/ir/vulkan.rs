//! The text form, copies and validation of what only Vulkan has.

use proptest::prelude::*;
use shakedown_ir::{
    Cloner, Flags, Remap, Shader, Storage, Type, clone_shader, parse, parse_constant, parse_type,
    print_type, validate, validate_except_dominance,
};

use crate::scripts::config;
use crate::{assert_valid, function_named, shader};

/// Every such construct, as the printer writes it.
const VULKAN: &str = include_str!("vulkan.ir");

fn sample() -> Shader {
    parse(VULKAN).unwrap()
}

#[test]
fn everything_round_trips_and_is_cloned() {
    let shader = sample();
    assert_valid(&shader);
    assert_eq!(shader.to_string(), VULKAN);
    let (copy, _) = clone_shader(&shader).unwrap();
    drop(shader);
    assert_valid(&copy);
    assert_eq!(copy.to_string(), VULKAN);
}

#[test]
fn the_mode_precise_gives_that_flag_to_all_arithmetic() {
    let old = "shader vertex 450 vulkan precise
        fn @f(float): float { %0: float = parameter.0
          %1: float = mul %0, %0
          return %1 }";
    let shader = parse(old).unwrap();
    let function = &shader.functions[function_named(&shader, "f")];
    let flags: Vec<_> = function.values().map(|value| function[value].flags()).collect();
    assert_eq!(flags, [Flags::empty(), Flags::PRECISE, Flags::empty()]);
    assert!(shader.to_string().starts_with("shader vertex 450 vulkan\n"));
}

#[test]
fn an_import_renumbers_files_and_brings_the_blocks_of_references() {
    let source = sample();
    let (mut target, mut remap) = (source.empty_like(), Remap::default());
    target.file("common.glsl");
    let mut cloner = Cloner::new(&source, &mut target, &mut remap);
    for (id, _) in source.globals.iter().filter(|it| it.1.storage != Storage::Referenced) {
        cloner.global(id).unwrap();
    }
    cloner.import_function(function_named(&source, "main")).unwrap();
    assert_valid(&target);
    assert_eq!(target.files, ["common.glsl", "main.rchit"]);
    let text = target.to_string();
    assert!(text.contains("load @record[0] !line 1 3") && text.contains("!precise !line 0 7"));
    assert_eq!(text.matches("global referenced").count(), 1);
}

#[test]
fn long_chains_of_references_and_constants_need_no_deep_stack() {
    let mut text = String::from("spec ^0: int = id 0 .n 1\n");
    for n in 1..20_000 {
        text += &format!(
            "spec ^{n}: int = add ^{}, ^0
             struct #B{n} {{ .next: ref<@b{}> }}
             global referenced @b{n}: #B{n} block .B std430 {{ () }}\n",
            n - 1,
            n % 19_999 + 1
        );
    }
    let source = shader(&(text + "global private @first: [ref<@b1>; ^19999]"));
    let (mut target, mut remap) = (source.empty_like(), Remap::default());
    let first = source.globals.handles().last().unwrap();
    let copy = Cloner::new(&source, &mut target, &mut remap).global(first).unwrap();
    assert_valid(&target);
    assert_eq!(target.types.default_part_count(target.globals[copy].ty), Some(20_000));
    assert_eq!(target.to_string().lines().count(), source.to_string().lines().count());
}

#[test]
fn each_type_is_read_back_from_its_spelling() {
    let mut shader = sample();
    for id in shader.types.aggregates().handles().collect::<Vec<_>>() {
        let spelling = print_type(&shader, Type::Aggregate(id));
        assert_eq!(parse_type(&mut shader, &spelling), Ok(Type::Aggregate(id)), "{spelling}");
    }
    assert!(parse_type(&mut shader, "ref<@payload>").is_err());
    assert!(parse_type(&mut shader, "[int; ^1]").is_err());
    assert!(parse_constant(&mut shader, "#Record(null)").is_ok());
    assert_eq!(shader.to_string(), VULKAN);
}

#[test]
fn literals_must_fit_their_width() {
    let mut shader = sample();
    for text in ["128i8", "-1u8", "65536u16", "9223372036854775808i64", "65520.0hf", "1i", "1.0u8"]
    {
        assert!(parse_constant(&mut shader, text).is_err(), "{text}");
    }
}

#[test]
fn the_validator_names_what_is_wrong_with_each_construct() {
    for (old, new, kind) in [
        ("load @Node[%0][0]", "load @Node[0][0]", "operand-type"),
        ("load @Node[%0][0]", "load @Node", "operand-count"),
        ("global referenced @Node", "global buffer_block @Node", "malformed-type"),
        (" block .Record scalar { (), () }", "", "malformed-block"),
        ("store $matrix, %17", "store @record[0], %0", "read-only"),
        ("store $matrix, %17", "store @query, %12", "read-only"),
        ("global private @query", "global uniform @query", "malformed-type"),
        ("local $colour: vec4", "local $colour: ray_query", "malformed-type"),
        ("local $colour: vec4", "local $colour: string", "malformed-type"),
        ("local $colour: vec4", "local $colour: [int; ^1]", "malformed-specialization"),
        (
            "local $colour: vec4",
            "local $colour: coopmat<float, ^4, ^5, ^0, ^2>",
            "malformed-specialization",
        ),
        ("local $colour: vec4", "local $colour: coopmat<bool, ^4, ^0, ^0, ^2>", "malformed-type"),
        ("local $colour: vec4", "local $colour: sampler<float subpass>", "malformed-type"),
        ("local $colour: vec4", "local $colour: image<uint8_t 2d>", "malformed-type"),
        ("local_size_x ^0", "local_size_x ^1", "malformed-specialization"),
        (
            "bool = id 7 .unused true",
            "ivec2 = id 7 .unused ivec2(1, 2)",
            "malformed-specialization",
        ),
        ("i8vec2(-128i8, 127i8)", "i8vec2(0x100, 0x0)", "malformed-constant"),
        ("%11, 0u, 255u", "acceleration_structure(null), 0u, 255u", "malformed-constant"),
        ("%5: uint = specialized ^3", "%5: uint = specialized ^1", "result-type"),
        ("uint64_t = reinterpret %1", "uint64_t = reinterpret %3", "operand-type"),
        ("uint64_t = reinterpret %1", "uint64_t = reinterpret 1u64", "operand-type"),
        ("structure = reinterpret %10", "structure = reinterpret %1", "operand-type"),
        ("%2, 1, 64, 0", "%2, %3, 64, 0", "not-constant"),
        ("%2, 1, 64, 0", "%2, 1, 64, 0.0", "operand-type"),
        ("scoped_atomic.add", "scoped_atomic.xor", "operand-type"),
        ("store @tile[0][0][0], 1u, %5", "store @argument, 1, %5", "atomic-storage"),
        (
            "scoped_atomic.store @tile[0][0][0], 1u, %5, 256, 4",
            "atomic.store @tile[0][0][0], 1u",
            "operand-count",
        ),
        ("1, 2048, 0, 0, 0", "1, 2048, 0", "operand-count"),
        ("1, 2048, 0, 0, 0", "%3, 2048, 0, 0, 0", "not-constant"),
        ("traceRayEXT @payload", "traceRayEXT @hit", "wrong-storage"),
        ("traceRayEXT @payload", "traceRayEXT @payload[0]", "operand-count"),
        ("coopMatStore @tile[0]", "coopMatStore @tile[0][0]", "operand-type"),
        ("shader closest_hit", "shader any_hit", "wrong-stage"),
        ("construct %8", "construct %8, %8", "operand-count"),
        ("%22: # =", "%22: vec4 =", "result-type"),
        ("vec2(0.0, 1.0), 2.0", "vec2(0.0, 1.0)", "operand-count"),
        ("!line 0 3", "!line 2 3", "unknown-file"),
    ] {
        assert!(VULKAN.contains(old), "{old}");
        let broken = parse(&VULKAN.replacen(old, new, 1)).unwrap();
        assert_eq!(validate(&broken).map_err(|error| error.kind()), Err(kind), "{new}");
    }
}

#[test]
fn handles_of_another_shader_are_found_in_types_and_the_layout() {
    let other = sample();
    let spec = other.spec_leaves()[0].1;
    let block = other.globals.handles().nth(1).unwrap();
    let faults: [&dyn Fn(&mut Shader); 3] = [
        &|shader| shader.layout = other.layout,
        &|shader| _ = shader.types.specialized_array(Type::INT, spec),
        &|shader| _ = shader.types.reference(block),
    ];
    for fault in faults {
        let mut shader = sample();
        fault(&mut shader);
        assert_eq!(validate(&shader).unwrap_err().kind(), "foreign-handle");
    }
}

#[test]
fn a_discard_must_follow_what_ends_the_invocation() {
    for (stage, instruction) in [
        ("fragment", "terminateInvocation"),
        ("any_hit", "ignoreIntersectionEXT"),
        ("any_hit", "terminateRayEXT"),
        ("task", "EmitMeshTasksEXT 1u, 1u, 1u"),
    ] {
        let followed_by = |rest: &str| {
            parse(&format!("shader {stage} 460 vulkan fn @f() {{ device.{instruction}\n{rest} }}"))
                .unwrap()
        };
        assert_valid(&followed_by("discard"));
        for rest in ["", "return", "memory_barrier\ndiscard", "if true { discard }"] {
            assert_eq!(validate(&followed_by(rest)).unwrap_err().kind(), "missing-discard");
            assert_eq!(validate_except_dominance(&followed_by(rest)), Ok(()));
        }
    }
}

proptest! {
    #![proptest_config(config(512))]

    #[test]
    fn no_mix_of_words_panics_and_what_is_valid_round_trips(
        swaps in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..3)
    ) {
        let mut words: Vec<_> = VULKAN.split_inclusive([' ', '\n', '<', '[', '(']).collect();
        for [to, from] in swaps {
            *to.get_mut(&mut words) = *from.get(&words);
        }
        if let Ok(shader) = parse(&words.concat()) {
            let text = shader.to_string();
            if validate(&shader).is_ok() {
                prop_assert_eq!(&parse(&text).unwrap().to_string(), &text);
                prop_assert_eq!(clone_shader(&shader).unwrap().0.to_string(), text);
            }
        }
    }
}

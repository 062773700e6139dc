//! Descriptors, specialisation, references and shared blocks.

use super::*;

const BLOCKS: &str = "
    struct #B { .word: uint }
    global builtin @gl_LocalInvocationIndex: uint
    global uniform_block @many: [#B] (set 1, binding 0) block .B std140 { () }
    global uniform_block @pushed: #B (push_constant) block .P std430 { () }
    global uniform @textures: [texture<uint 2d>; 2] (binding 1)
    global uniform @state: sampler_state (binding 2)
    fn @fetch(texture<uint 2d>): uint {
      %0: texture<uint 2d> = parameter.0
      %1: sampler_state = load @state
      %2: sampler<uint 2d> = combine %0, %1
      %3: uvec4 = texture_fetch.level %2, ivec2(0, 0), 0
      %4: uint = extract.0 %3
      return %4
    }";

/// The `%r` of two invocations, whose index is `%i`.
fn pair(main: &str, change: impl FnOnce(&mut Setup)) -> Result<Words, Trap> {
    let main = format!("%i: uint = load @gl_LocalInvocationIndex {main} store @out[0][%i], %r");
    let (mut setup, mut resources) = (setup(), with_out(vec![None; 2]));
    setup.buffers.insert((1, 0), vec![7, 5, 7]);
    setup.handles = [((0, 1), vec![3, 4]), ((0, 2), vec![64])].into();
    setup.push_constants = Some(5);
    change(&mut setup);
    resources.storage_buffers.bind(5, buffer(&[50]));
    resources.storage_buffers.bind(7, buffer(&[70]));
    dispatch_in(&setup, &shader("2 1 1", BLOCKS, &main), &mut resources)
}

#[test]
fn a_descriptor_may_differ_within_a_subgroup_only_if_it_is_marked() {
    let block = "%r: uint = load @many[%k][0]";
    let texture = "%t: texture<uint 2d> = load @textures[%k]  %r: uint = call @fetch %t";
    for (access, expected) in [(block, [70, 50]), (texture, [67, 68])] {
        let marked = format!("%j: uint = device.nonuniformEXT %i  %k: uint = add %j, 0u {access}");
        assert_eq!(pair(&marked, |_| {}), Ok(defined(&expected)));
        let bare = format!("%k: uint = add %i, 0u {access}");
        assert_eq!(pair(&bare, |_| {}), Err(Trap::DivergentDescriptor));
        assert_eq!(pair(&bare, |it| it.subgroup_size = Some(1)), Ok(defined(&expected)));
        let uniform = format!("%k: uint = device.subgroupMax %i {access}");
        assert_eq!(pair(&uniform, |_| {}), Ok(defined(&[expected[1]; 2])));
    }
}

#[test]
fn what_is_not_bound_is_named_or_out_of_range() {
    assert_eq!(pair("%r: uint = load @many[2][0]", |_| {}), Ok(defined(&[70; 2])));
    assert_eq!(pair("%r: uint = load @many[3][0]", |_| {}), Ok(vec![None; 2]));
    let unbound = pair("%r: uint = load @many[0][0]", |it| drop(it.buffers.remove(&(1, 0))));
    assert_eq!(unbound, Err(Trap::Unbound { set: 1, binding: 0 }));
    let pushed = "%r: uint = load @pushed[0]";
    assert_eq!(pair(pushed, |_| {}), Ok(defined(&[50; 2])));
    assert_eq!(pair(pushed, |it| it.push_constants = None), Err(Trap::NoPushConstants));
}

#[test]
fn specialisation_sets_values_lengths_and_the_local_size_but_no_offsets() {
    let declarations = "
        spec ^n: uint = id 4 .n 1u
        spec ^twice: uint = add ^n, ^n
        struct #Gap { .some: [uint; ^n], .after: uint }
        global buffer_block @gap: #Gap (binding 0) block .Gap std430 { (), () }
        global shared @rows: [[uint; ^twice]; 2] = [[uint; ^twice]; 2](null)
        global shared @last: uint = 9u";
    let main = "
        store @rows[0][5], 8u
        %row: uint = load @rows[1][3]
        %last: uint = load @last
        %length: int = array_length @rows[0]
        %count: uint = to_uint %length
        store @out[0][0], %count
        store @gap[1], %last
        store @out[0][2], %row
        %old: uint = atomic.add @out[0][3], 1u";
    let mut shader = shader("1 1 1", declarations, main);
    shader.layout.local_size_ids[1] = Some(shader.spec_leaves()[0].1);
    let run = |value| {
        let setup = Setup { specializations: vec![(4, value)], ..setup() };
        dispatch_in(&setup, &shader, &mut with_out(vec![Some(100); 4]))
    };
    assert_eq!(run(3), Ok(defined(&[6, 9, 0, 103])));
    assert_eq!(run(0), Err(Trap::BadSize));
    assert_eq!(run(1 << 30), Err(Trap::TooLarge));
}

#[test]
fn references_follow_addresses_and_a_null_one_strays() {
    let declarations = "
        struct #Node { .next: ref<@node>, .word: uint }
        global referenced @node: #Node block .Node std430 { (), () }";
    let shader = |last: &str| {
        let main = format!(
            "%first: ref<@node> = reinterpret {}u64
             %second: ref<@node> = load @node[%first][0]
             store @node[%second][1], 5u
             {last}",
            device_address(3, 4)
        );
        shader("1 1 1", declarations, &main)
    };
    let null = "%null: ref<@node> = reinterpret 0u64  %0: uint = load @node[%null][1]";
    for (last, strays) in [("", false), (null, true)] {
        let (mut resources, next) = (with_out(vec![Some(0); 4]), device_address(0, 4));
        resources.storage_buffers.bind(3, buffer(&[0, next as u32, (next >> 32) as u32]));
        assert_eq!(
            dispatch_in(&setup(), &shader(last), &mut resources),
            Ok(defined(&[0, 0, 0, 5]))
        );
        assert_eq!(resources.has_indexed_out_of_range, strays);
    }
}

#[test]
fn shared_blocks_lie_over_each_other() {
    let declarations = "
        struct #Bytes { .first: uint8_t, .second: uint8_t }
        struct #Words { .words: [uint; 2] }
        global shared @bytes: #Bytes block .Bytes std430 { (), () }
        global shared @words: #Words block .Words std430 { () } = #Words(null)";
    let main = "
        store @bytes[1], 3u8
        %all: [uint; 2] = load @words[0]
        %0: uint = extract.0 %all
        %1: uint = extract.1 %all
        store @out[0][0], %0
        store @out[0][1], %1";
    assert_eq!(run(declarations, main, 2), Ok(defined(&[0x300, 0])));
}

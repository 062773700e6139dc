//! Variables, uniforms, blocks and atomic operations.

use super::*;
use crate::{Lanes, Numeric};

#[test]
fn an_index_out_of_range_never_reaches_a_neighbour() {
    for variable in ["global private @a", "global shared @a"] {
        let declaration = format!("{variable}: [uvec2; 2]");
        let main = "
            store @a, [uvec2; 2](uvec2(1u, 2u), uvec2(3u, 4u))
            store @a[0][2], 0u
            store @a[1][-1], 0u
            %beyond: uint = load @a[0][2]
            %unknown: uint = load @a[int(poison)][0]
            %one: int = add 0, 1
            %second: uint = load @a[0][%one]
            %third: uint = load @a[%one][0]
            store @out[0][0], %beyond
            store @out[0][1], %unknown
            store @out[0][2], %second
            store @out[0][3], %third
            store @out[0][4], 0u
            store @out[0][-1], 0u";
        assert_eq!(run(&declaration, main, 4), Ok(vec![None, None, Some(2), Some(3)]));
    }
}

/// Copies a member from a row-major std140 block to a column-major std430 one.
#[test]
fn a_copy_between_blocks_follows_both_layouts() {
    let blocks = "
        struct #S { .flag: bool, .m: mat2x2, .d: double }
        struct #B { .s: #S }
        global uniform_block @from: #B (binding 1) block .From std140 { (row_major) }
        global buffer_block @to: #B block .To std430 { () }";
    let main = "
        %s: #S = load @from[0]
        store @to[0], %s
        %one: int = add 0, 1
        %column: vec2 = load @from[0][1][%one]
        %bits: uvec2 = bitcast_uint %column
        %below: uint = extract.1 %bits
        store @out[0][8], %below";
    let mut resources = with_out(vec![Some(99); 9]);
    resources.uniform_buffers.insert(1, (100..116).map(Some).collect());
    assert_eq!(
        dispatch(&shader("1 1 1", blocks, main), &mut resources, [1; 3]),
        Ok(defined(&[1, 99, 104, 108, 105, 109, 112, 113, 109]))
    );
}

#[test]
fn each_block_of_an_array_has_its_own_buffer_and_length() {
    let blocks = "
        struct #B { .head: uint, .tail: [uvec3] }
        global buffer_block @b: [[#B; 2]; 2] (binding 2) block .B std430 { (), () }";
    let main = "
        %one: int = add 0, 1
        %length: int = array_length @b[%one][0][1]
        %unbound: int = array_length @b[0][0][1]
        %beyond: int = array_length @b[0][2][1]
        %all: ivec3 = construct %length, %unbound, %beyond
        %words: uvec3 = to_uint %all
        store @b[%one][0][1][%one], %words
        %past_the_end: uint = load @b[1][0][1][3][0]
        store @b[1][0][0], %past_the_end";
    let mut resources = with_out(vec![]);
    resources.storage_buffers.insert(4, vec![Some(9); 14]);
    dispatch(&shader("1 1 1", blocks, main), &mut resources, [1; 3]).unwrap();
    let mut expected = vec![Some(9); 14];
    expected[0] = None;
    expected[8..11].copy_from_slice(&[Some(2), Some(0), None]);
    assert_eq!(resources.storage_buffers[&4], expected);
}

#[test]
fn a_uniform_is_what_was_set_or_its_initialiser_or_zero() {
    let uniforms = "
        struct #S { .v: vec3, .n: [uint; 2] }
        global uniform @s: #S (location 4) = #S(vec3(0.0, 0.0, 0.0), [uint; 2](7u, 8u))
        global uniform @plain: uint (location 7)";
    let main = "
        %a: uint = load @s[1][0]
        %b: uint = load @s[1][1]
        %c: uint = load @plain
        store @out[0][0], %a
        store @out[0][1], %b
        store @out[0][2], %c";
    let mut resources = with_out(vec![None; 3]);
    resources.uniforms.insert(6, Lanes::new(Numeric::UINT, &[5.into()]).unwrap());
    let words = dispatch(&shader("1 1 1", uniforms, main), &mut resources, [1; 3]);
    assert_eq!(words, Ok(defined(&[7, 5, 0])));
}

#[test]
fn atomics_give_the_old_value_and_leave_the_new() {
    for (update, left) in [
        ("add @out[0][0], 1u", 100),
        ("min @out[0][0], 4294967295u", 99),
        ("max @out[0][0], 4294967295u", u32::MAX),
        ("and @out[0][0], 6u", 2),
        ("or @out[0][0], 6u", 103),
        ("xor @out[0][0], 6u", 101),
        ("exchange @out[0][0], 6u", 6),
        ("compare_exchange @out[0][0], 99u, 6u", 6),
        ("compare_exchange @out[0][0], 98u, 6u", 99),
    ] {
        let main = format!("%old: uint = atomic.{update}\n store @out[0][1], %old");
        assert_eq!(run("", &main, 2), Ok(defined(&[left, 99])), "{update}");
    }
}

#[test]
fn counters_live_at_their_binding_and_offset() {
    let counters = "global uniform @c: [atomic_uint; 2] (binding 3, offset 4)";
    let main = "
        %first: atomic_uint = load @c[0]
        %second: atomic_uint = load @c[1]
        %before: uint = counter_increment %first
        %after: uint = counter_decrement %second
        %now: uint = counter_load %first
        store @out[0][0], %before
        store @out[0][1], %after
        store @out[0][2], %now";
    let mut resources = with_out(vec![None; 3]);
    resources.counter_buffers.insert(3, defined(&[10, 20, 30]));
    let words = dispatch(&shader("1 1 1", counters, main), &mut resources, [1; 3]);
    assert_eq!(words, Ok(defined(&[20, 29, 21])));
    assert_eq!(resources.counter_buffers[&3], defined(&[10, 21, 29]));
}

//! Subgroup operations, and which invocations do them together.

use super::*;

const P: u32 = 0xdead;

/// The `%r` of each invocation of a work group, with [`P`] for poison. `%i` is its index.
fn results(group: u32, subgroup: u32, declarations: &str, main: &str) -> Vec<u32> {
    let declarations = format!("global builtin @gl_LocalInvocationIndex: uint\n{declarations}");
    let main = format!(
        "local $r: uint
         %i: uint = load @gl_LocalInvocationIndex
         %low: uint = bit_and %i, 1u
         %odd: bool = eq %low, 1u
         {main}
         store @out[0][%i], %r"
    );
    let shader = shader(&format!("{group} 1 1"), &declarations, &main);
    let setup = Setup { subgroup_size: Some(subgroup), ..setup() };
    let words = dispatch_in(&setup, &shader, &mut with_out(vec![None; group as usize]));
    words.unwrap().into_iter().map(|word| word.unwrap_or(P)).collect()
}

#[test]
fn each_operation_gives_its_result_in_full_and_partial_subgroups() {
    const MAX: u32 = u32::MAX;
    for (operation, expected) in [
        ("Add %i", [6, 6, 6, 6, 9, 9]),
        ("InclusiveMul %i", [0, 0, 0, 0, 4, 20]),
        ("ExclusiveMin %i", [MAX, 0, 0, 0, MAX, 4]),
        ("ExclusiveAnd %i", [MAX, 0, 0, 0, MAX, 4]),
        ("ExclusiveXor %i", [0, 0, 1, 3, 0, 4]),
        ("ClusteredMax %i, 2u", [1, 1, 3, 3, 5, 5]),
        ("ClusteredOr %i, 8u", [P; 6]),
        ("BroadcastFirst %i", [0, 0, 0, 0, 4, 4]),
        ("Broadcast %i, 2u", [2, 2, 2, 2, P, P]),
        ("Broadcast %i, %low", [P; 6]),
        ("Shuffle %i, %low", [0, 1, 0, 1, 4, 5]),
        ("ShuffleXor %i, 3u", [3, 2, 1, 0, P, P]),
        ("ShuffleUp %i, 1u", [P, 0, 1, 2, P, 4]),
        ("ShuffleDown %i, 1u", [1, 2, 3, P, 5, P]),
        ("Rotate %i, 7u", [3, 0, 1, 2, P, 4]),
        ("ClusteredRotate %i, 1u, 2u", [1, 0, 3, 2, 5, 4]),
        ("QuadSwapVertical %i", [2, 3, 0, 1, P, P]),
        ("QuadBroadcast %i, 1u", [1, 1, 1, 1, 5, 5]),
        ("BallotBitCount uvec4(254u, poison, 1u, 1u)", [3; 6]),
        ("BallotExclusiveBitCount uvec4(5u, 0u, 0u, 0u)", [0, 1, 1, 2, 0, 1]),
        ("BallotInclusiveBitCount uvec4(5u, 0u, 0u, 0u)", [1, 1, 2, 2, 1, 1]),
        ("BallotFindMSB uvec4(22u, 0u, 0u, 0u)", [2; 6]),
        ("BallotFindLSB uvec4(16u, 0u, 0u, 0u)", [P; 6]),
    ] {
        let main = format!("%r: uint = device.subgroup{operation}");
        assert_eq!(results(6, 4, "", &main), expected, "{operation}");
    }
    for (operation, expected) in [
        ("Elect", [1, 0, 0, 0, 1]),
        ("Any %odd", [1, 1, 1, 1, 0]),
        ("All %odd", [0; 5]),
        ("AllEqual %i", [0, 0, 0, 0, 1]),
        ("ExclusiveAnd %odd", [1, 0, 0, 0, 1]),
        ("InverseBallot uvec4(6u, 0u, 0u, 0u)", [0, 1, 1, 0, 0]),
        ("BallotBitExtract uvec4(25u, 0u, 0u, 0u), %i", [1, 0, 0, 1, P]),
    ] {
        let main = format!("%b: bool = device.subgroup{operation}\n%r: uint = to_uint %b");
        assert_eq!(results(5, 4, "", &main), expected, "{operation}");
    }
}

#[test]
fn a_narrow_scan_starts_from_the_extreme_of_its_own_type() {
    let main = "
        %narrow: int8_t = to_int8 %i
        %most: int8_t = device.subgroupExclusiveMax %narrow
        %wide: int = to_int %most
        %r: uint = to_uint %wide";
    assert_eq!(results(3, 4, "", main), [0xffff_ff80, 0, 1]);
}

#[test]
fn ballots_and_masks_fill_all_four_words() {
    let main = "
        %ballot: uvec4 = device.subgroupBallot %odd
        %above: uvec4 = load @gl_SubgroupGtMask
        %both: uvec4 = bit_and %ballot, %above
        %r: uint = device.subgroupBallotBitCount %both";
    let all = results(130, 128, "global builtin @gl_SubgroupGtMask: uvec4", main);
    assert_eq!([0, 63, 126, 127, 128, 129].map(|at| all[at]), [64, 32, 1, 0, 1, 0]);
}

#[test]
fn the_arms_of_an_if_are_apart_even_in_one_callee_and_meet_after_it() {
    let callee = "fn @sum(uint): uint { %0: uint = parameter.0\n%1: uint = device.subgroupAdd %0\nreturn %1 }";
    let main = "
        if %odd { %a: uint = call @sum %i  store $r, %a } else { %b: uint = call @sum %i  store $r, %b }
        %own: uint = load $r
        %all: uint = device.subgroupAdd 100u
        %r: uint = add %own, %all";
    assert_eq!(results(4, 4, callee, main), [402, 404, 402, 404]);
}

#[test]
fn each_round_of_a_loop_is_apart_and_all_meet_after_it() {
    // Invocation `i` skips `i / 2` rounds, which takes it past the operation without a pause.
    let main = "
        store $r, 0u
        %skips: uint = div %i, 2u
        loop {
          %round: uint = load $r
          %next: uint = add %round, 1u
          store $r, %next
          %early: bool = lt %round, %skips
          if %early { continue }
          %together: uint = device.subgroupAdd %i
          store $r, %together
          break
        }
        %own: uint = load $r
        %all: uint = device.subgroupAdd 100u
        %r: uint = add %own, %all";
    assert_eq!(results(6, 8, "", main), [601, 601, 605, 605, 609, 609]);
}

#[test]
fn subgroups_exchange_their_sums_across_a_barrier() {
    let declarations = "
        global builtin @gl_SubgroupID: uint
        global builtin @gl_NumSubgroups: uint
        global shared @sums: [uint; 2]";
    let main = "
        %id: uint = load @gl_SubgroupID
        %sum: uint = device.subgroupAdd %i
        store @sums[%id], %sum
        control_barrier
        %count: uint = load @gl_NumSubgroups
        %next: uint = add %id, 1u
        %other: uint = rem %next, %count
        %theirs: uint = load @sums[%other]
        %r: uint = device.subgroupInclusiveAdd %theirs";
    assert_eq!(results(6, 4, declarations, main), [9, 18, 27, 36, 6, 12]);
}

#[test]
fn a_barrier_of_a_subgroup_orders_its_accesses() {
    let main = "
        store @cells[%i], %i
        device.subgroupBarrier
        %other: uint = bit_xor %i, 1u
        %r: uint = load @cells[%other]";
    assert_eq!(results(4, 2, "global shared @cells: [uint; 4]", main), [1, 0, 3, 2]);
}
